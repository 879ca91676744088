// One asm statement whose operands are all loaded first and stored afterwards, so that none is optimised away.
// %0 to %3 are results, %4 is the texture, %5 to %12 are floats, and %13 to %16 are integers.
#define FETCH(channels, text)                                                                              \
    {                                                                                                      \
        float r[4];                                                                                        \
        asm volatile(text                                                                                  \
                     : "=f"(r[0]), "=f"(r[1]), "=f"(r[2]), "=f"(r[3])                                      \
                     : "l"(t), "f"(f[0]), "f"(f[1]), "f"(f[2]), "f"(f[3]), "f"(f[4]), "f"(f[5]), "f"(f[6]), \
                       "f"(f[7]), "r"(n[0]), "r"(n[1]), "r"(n[2]), "r"(n[3]));                             \
        for (int c = 0; c < 4; c++)                                                                        \
            if (channels >> c & 1) f[c] += r[c];                                                            \
    }
#define RGBA " {%0,%1,%2,%3}, [%4, "
#define EVERY_LEVEL(shape, at, more)                              \
    FETCH(15, "tex." shape ".v4.f32.f32" RGBA at "]" more ";")     \
    FETCH(1, "tex.level." shape ".v4.f32.f32" RGBA at "], %9" more ";") \
    FETCH(7, "tex.level." shape ".v4.f32.f32" RGBA at "], 0f00000000" more ";")
#define GRADIENT(shape, at, slope, more) \
    FETCH(15, "tex.grad." shape ".v4.f32.f32" RGBA at "], " slope ", " slope more ";")
#define TEXEL(shape, at, more)                              \
    FETCH(15, "tex." shape ".v4.f32.s32" RGBA at "]" more ";") \
    FETCH(3, "tex.level." shape ".v4.f32.s32" RGBA at "], %16" more ";")

__device__ __forceinline__ void sample(u64 t, float *f, int *n) {
    FETCH(15, "tex.level.2d.v4.f32.f32" RGBA "{%5,%6}], %9, {%14,%15};")
    EVERY_LEVEL("1d", "{%5}", "")
    EVERY_LEVEL("2d", "{%5,%6}", "")
    EVERY_LEVEL("3d", "{%5,%6,%7,%7}", "")
    EVERY_LEVEL("a1d", "{%13,%5}", "")
    EVERY_LEVEL("a2d", "{%13,%5,%6,%6}", "")
    EVERY_LEVEL("cube", "{%5,%6,%7,%7}", "")
    EVERY_LEVEL("acube", "{%13,%5,%6,%7}", "")
    EVERY_LEVEL("2d", "{%5,%6}", ", {%14,%15}")
    EVERY_LEVEL("2d", "{%5,%6}", ", %10")
    EVERY_LEVEL("a2d", "{%13,%5,%6,%6}", ", {%14,%15}, %10")
    GRADIENT("1d", "{%5}", "{%9}", "")
    GRADIENT("2d", "{%5,%6}", "{%9,%10}", "")
    GRADIENT("2d", "{%5,%6}", "{%9,%10}", ", {%14,%15}")
    GRADIENT("a1d", "{%13,%5}", "{%9}", "")
    GRADIENT("a2d", "{%13,%5,%6,%6}", "{%9,%10}", "")
    GRADIENT("a2d", "{%13,%5,%6,%6}", "{%9,%10}", ", {%14,%15}")
    GRADIENT("3d", "{%5,%6,%7,%7}", "{%9,%10,%11,%11}", "")
    TEXEL("1d", "{%13}", "")
    TEXEL("2d", "{%13,%14}", "")
    TEXEL("2d", "{%13,%14}", ", {%15,%16}")
    TEXEL("3d", "{%13,%14,%15,%15}", "")
    TEXEL("a1d", "{%13,%14}", "")
    TEXEL("a2d", "{%13,%14,%15,%15}", "")
    FETCH(15, "tex.2dms.v4.f32.s32" RGBA "{%13,%14,%15,%15}];")
    FETCH(15, "tex.a2dms.v4.f32.s32" RGBA "{%13,%14,%15,%16}];")
    FETCH(15, "tld4.r.2d.v4.f32.f32" RGBA "{%5,%6}];")
    FETCH(5, "tld4.g.2d.v4.f32.f32" RGBA "{%5,%6}], {%14,%15};")
    FETCH(15, "tld4.r.2d.v4.f32.f32" RGBA "{%5,%6}], {%14,%15}, %10;")
    FETCH(15, "tld4.b.a2d.v4.f32.f32" RGBA "{%13,%5,%6,%6}];")
    FETCH(15, "tld4.a.cube.v4.f32.f32" RGBA "{%5,%6,%7,%7}];")
    FETCH(15, "tld4.r.acube.v4.f32.f32" RGBA "{%13,%5,%6,%7}];")
    FETCH(1, "txq.width.b32 %0, [%4];")
    FETCH(2, "txq.level.height.b32 %1, [%4], %13;")
    FETCH(1, "txq.num_mipmap_levels.b32 %0, [%4];")
#if __CUDA_ARCH__ >= 600
    FETCH(3, "{.reg .b32 a, b; tex.2d.v2.f16x2.f32 {a,b}, [%4, {%5,%6}]; mov.b32 %0, a; mov.b32 %1, b;}")
    FETCH(15, "{.reg .pred p; tex.2d.v4.f32.f32 {%0,%1,%2,%3}|p, [%4, {%5,%6}]; @p mov.f32 %0, %7;}")
#endif
}

#define SURFACE(shape, at)                                               \
    FETCH(1, "suld.b." shape ".b32.trap {%0}, [%4, " at "];")            \
    FETCH(3, "suld.b." shape ".v2.b32.clamp {%0,%1}, [%4, " at "];")     \
    FETCH(15, "suld.b." shape ".v4.b32.zero" RGBA at "];")               \
    FETCH(0, "sust.b." shape ".b32.trap [%4, " at "], {%5};")            \
    FETCH(0, "sust.b." shape ".v4.b32.zero [%4, " at "], {%5,%6,%7,%8};")

__device__ __forceinline__ void draw(u64 t, float *f, int *n) {
    SURFACE("1d", "{%13}")
    SURFACE("2d", "{%13,%14}")
    SURFACE("3d", "{%13,%14,%15,%15}")
    SURFACE("a1d", "{%13,%14}")
    SURFACE("a2d", "{%13,%14,%15,%15}")
    FETCH(0, "sust.p.2d.v4.b32.trap [%4, {%13,%14}], {%5,%6,%7,%8};")
    FETCH(0, "sust.p.2d.v2.b32.trap [%4, {%13,%14}], {%5,%6};")
    FETCH(0, "sured.b.add.2d.u32.trap [%4, {%13,%14}], %15;")
    FETCH(0, "sured.b.add.1d.u64.trap [%4, {%13}], %4;")
    FETCH(1, "suq.width.b32 %0, [%4];")
}

// A handle that is a parameter is encoded in the instruction; one for each thread takes a register.
#define WITH_HANDLE(name, body, handle)                      \
    KERNEL(name)(u64 t, u64 *each, float *data, int *index) { \
        float f[8];                                          \
        int n[4];                                            \
        for (int i = 0; i < 8; i++) f[i] = data[threadIdx.x + 64 * i]; \
        for (int i = 0; i < 4; i++) n[i] = index[threadIdx.x + 64 * i]; \
        body(handle, f, n);                                  \
        for (int i = 0; i < 4; i++) data[threadIdx.x + 64 * i] = f[i]; \
    }
WITH_HANDLE(one_texture, sample, t)
WITH_HANDLE(texture_per_thread, sample, each[threadIdx.x])
WITH_HANDLE(one_surface, draw, t)
WITH_HANDLE(surface_per_thread, draw, each[threadIdx.x])
