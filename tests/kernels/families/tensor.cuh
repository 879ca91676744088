// %0 to %7 accumulate, %8 to %15 are inputs, %16 and %17 are the same in every thread, and %18 is 64 bits of that.
#define MMA(text)                                                                                       \
    asm volatile("{" text "}"                                                                           \
                 : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3]), "+r"(c[4]), "+r"(c[5]), "+r"(c[6]),  \
                   "+r"(c[7])                                                                           \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(a[4]), "r"(a[5]), "r"(a[6]), "r"(a[7]), \
                   "r"(first), "r"(second), "l"(descriptor)                                             \
                 : "memory");
#define C2 "{%0,%1}"
#define C4 "{%0,%1,%2,%3}"
#define C8 "{%0,%1,%2,%3,%4,%5,%6,%7}"
#define A1 "{%8}"
#define A2 "{%8,%9}"
#define A4 "{%8,%9,%10,%11}"
#define B1 "{%12}"
#define B2 "{%12,%13}"
#define B4 "{%12,%13,%14,%15}"
#define DENSE(form, C, A, B) MMA("mma.sync.aligned." form " " C "," A "," B "," C ";")
#define SPARSE(form, C, A, B) MMA("mma.sp::ordered_metadata.sync.aligned." form " " C "," A "," B "," C ", %15, 0;")
#define BEGIN_TILE(name)                                                    \
    KERNEL(name)(u32 *data, u32 first, u32 second, u64 descriptor) {        \
        u32 a[8], c[8];                                                     \
        for (int i = 0; i < 8; i++) a[i] = data[threadIdx.x + 32 * i], c[i] = data[threadIdx.x + 512 + 32 * i];
#define END_TILE                                                 \
    for (int i = 0; i < 8; i++) data[threadIdx.x + 32 * i] = c[i]; \
    }

#if __CUDA_ARCH__ >= 700
BEGIN_TILE(warp_products)
#if __CUDA_ARCH__ < 800
DENSE("m8n8k4.row.col.f32.f16.f16.f32", C8, A2, B2)
DENSE("m8n8k4.col.row.f16.f16.f16.f16", C4, A2, B2)
MMA("mma.sync.aligned.m8n8k4.row.row.f32.f16.f16.f16 " C8 "," A2 "," B2 "," C4 ";")
#endif
#if __CUDA_ARCH__ >= 750
MMA("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%4,%5,%6,%7}, [%0]; movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;")
DENSE("m16n8k8.row.col.f16.f16.f16.f16", C2, A2, B1)
DENSE("m8n8k16.row.col.satfinite.s32.s8.u8.s32", C2, A1, B1)
DENSE("m8n8k32.row.col.s32.s4.s4.s32", C2, A1, B1)
DENSE("m8n8k128.row.col.s32.b1.b1.s32.xor.popc", C2, A1, B1)
#endif
#if __CUDA_ARCH__ >= 800
DENSE("m16n8k16.row.col.f32.bf16.bf16.f32", C4, A4, B2)
DENSE("m16n8k4.row.col.f32.tf32.tf32.f32", C4, A2, B1)
DENSE("m16n8k32.row.col.s32.s8.s8.s32", C4, A4, B2)
DENSE("m16n8k256.row.col.s32.b1.b1.s32.and.popc", C4, A4, B2)
SPARSE("m16n8k32.row.col.f32.f16.f16.f32", C4, A4, B4)
SPARSE("m16n8k8.row.col.f32.tf32.tf32.f32", C4, A2, B2)
SPARSE("m16n8k64.row.col.s32.u8.s8.s32", C4, A4, B4)
MMA(".reg .f64 x, y, z; mov.b64 x, " C2 "; mov.b64 y, {%2,%3}; mov.b64 z, " A2 ";"
    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {x,y}, {z}, {z}, {x,y}; mov.b64 " C2 ", x; mov.b64 {%2,%3}, y;")
#endif
#if __CUDA_ARCH__ >= 890
DENSE("m16n8k32.row.col.f32.e4m3.e5m2.f32", C4, A4, B2)
#endif
#if __CUDA_ARCH__ >= 900
MMA("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%8], " C2 ";")
#endif
#ifdef __CUDA_ARCH_FEAT_SM120_ALL
#define SCALES ", %14, {0,0}, %15, {0,0};"
DENSE("kind::f8f6f4.m16n8k32.row.col.f16.e2m1.e3m2.f16", C2, A4, B2)
MMA("mma.sync.aligned.kind::mxf8f6f4.block_scale.m16n8k32.row.col.f32.e4m3.e2m1.f32.ue8m0 " C4 "," A4 "," B2 "," C4 SCALES)
MMA("mma.sync.aligned.kind::mxf4nvf4.block_scale.scale_vec::4X.m16n8k64.row.col.f32.e2m1.e2m1.f32.ue4m3 " C4 "," A4 "," B2 "," C4 SCALES)
MMA("mma.sp::ordered_metadata.sync.aligned.kind::mxf4.block_scale.m16n8k128.row.col.f32.e2m1.e2m1.f32.ue8m0 " C4 "," A4 "," B4 "," C4 ", %7, 0" SCALES)
MMA("stmatrix.sync.aligned.m16n8.x4.trans.shared.b8 [%9], " C4 "; ldmatrix.sync.aligned.m16n16.x2.trans.shared.b8 " C4 ", [%8];")
MMA("ldmatrix.sync.aligned.m8n16.x2.shared.b8x16.b4x16_p64 {%4,%5}, [%8];")
#endif
END_TILE
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define WARPGROUP(text)                                                                        \
    MMA(".reg .pred p; setp.ne.u32 p, %16, 0; wgmma.fence.sync.aligned; wgmma.mma_async." text \
        "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;")
BEGIN_TILE(warpgroup_products)
WARPGROUP("sync.aligned.m64n16k16.f32.bf16.bf16 " C8 ", %18, %18, p, 1, 1, 0, 1")
WARPGROUP("sync.aligned.m64n16k16.f16.f16.f16 " C4 "," A4 ", %18, p, 1, -1, 0")
WARPGROUP("sync.aligned.m64n8k8.f32.tf32.tf32 {%4,%5,%6,%7}," A4 ", %18, 0, 1, 1")
WARPGROUP("sync.aligned.m64n16k32.f32.e4m3.e5m2 " C8 ", %18, %18, p, 1, 1")
WARPGROUP("sync.aligned.m64n16k32.s32.s8.u8 " C8 "," A4 ", %18, p")
WARPGROUP("sync.aligned.m64n16k256.s32.b1.b1.and.popc " C8 ", %18, %18, p")
WARPGROUP("sp.sync.aligned.m64n16k32.f32.f16.f16 " C8 ", %18, %18, %15, 0, p, 1, 1, 0, 0")
WARPGROUP("sp.sync.aligned.m64n16k32.f32.f16.f16 " C8 "," A4 ", %18, %15, 0, p, 1, 1, 0")
END_TILE
#endif

#ifdef __CUDA_ARCH_FEAT_SM100_ALL
#define PRODUCT(text) MMA(".reg .pred p; setp.ne.u32 p, %16, 0; tcgen05.mma." text ";")
BEGIN_TILE(tensor_memory)
MMA("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%16], 64; tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;")
MMA("tcgen05.st.sync.aligned.32x32b.x4.b32 [%16], " A4 "; tcgen05.st.sync.aligned.16x128b.x1.unpack::16b.b32 [%17], " B2 "; tcgen05.wait::st.sync.aligned;")
MMA("tcgen05.cp.cta_group::1.128x256b [%16], %18; tcgen05.cp.cta_group::1.32x128b.warpx4 [%17], %18; tcgen05.shift.cta_group::1.down [%16];")
PRODUCT("cta_group::1.kind::f16 [%16], %18, %18, %17, p")
PRODUCT("cta_group::1.kind::tf32 [%16], [%17], %18, %17, {%16,%17,%16,%17}, p")
PRODUCT("cta_group::1.kind::i8.collector::a::fill [%16], %18, %18, %17, p")
PRODUCT("sp.cta_group::1.kind::f8f6f4 [%16], %18, %18, [%17], %17, p")
PRODUCT("ws.cta_group::1.kind::f16 [%16], %18, %18, %17, p, %18")
PRODUCT("cta_group::1.kind::mxf8f6f4.block_scale [%16], %18, %18, %17, [%16], [%17], p")
PRODUCT("cta_group::1.kind::mxf4nvf4.block_scale.scale_vec::4X [%16], %18, %18, %17, [%16], [%17], p")
MMA("tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [%17]; tcgen05.fence::after_thread_sync;")
MMA("tcgen05.ld.sync.aligned.16x256b.x2.b32 " C8 ", [%16]; tcgen05.wait::ld.sync.aligned;")
MMA("tcgen05.ld.sync.aligned.16x32bx2.x2.b32 " C2 ", [%16], 8; tcgen05.ld.sync.aligned.16x64b.x1.pack::16b.b32 {%2}, [%17];")
MMA("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %16, 64;")
END_TILE

BEGIN_TILE(tensor_memory_of_two_blocks)
MMA("tcgen05.alloc.cta_group::2.sync.aligned.shared::cta.b32 [%16], 64;")
PRODUCT("cta_group::2.kind::f16 [%16], %18, %18, %17, {%16,%17,%16,%17,%16,%17,%16,%17}, p")
MMA(".reg .b16 m; cvt.u16.u32 m, %16; tcgen05.commit.cta_group::2.mbarrier::arrive::one.shared::cluster.multicast::cluster.b64 [%17], m;")
END_TILE
#endif
