// Matrix products and their loads. The factors of a warp's products are small whole numbers, so that sums are
// exact and every GPU must agree. Those of sm_90a's `wgmma` are any bits.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "products.cuh"

__device__ __forceinline__ float small(const Thread &t, int salt) { return (int)(mixed(t, salt) % 7) - 3; }

template <class T, int N> struct Fragment {
    union { T elements[N * 4 / sizeof(T)]; u32 r[N]; float f[N]; double d[(N + 1) / 2]; };
    __device__ __forceinline__ Fragment(const Thread &t, int salt) {
#pragma unroll
        for (int at = 0; at < N * 4 / sizeof(T); ++at) elements[at] = T(small(t, 40 * salt + at));
    }
    __device__ __forceinline__ void put(Thread &t) {
#pragma unroll
        for (u32 word : r) t.put(word);
    }
};
template <int N> struct Bits {
    u32 r[N];
    __device__ __forceinline__ Bits(const Thread &t, int salt) {
#pragma unroll
        for (int at = 0; at < N; ++at) r[at] = mixed(t, 9 * salt + at) * 0x85ebca6bu;
    }
};

#define OUT2 "+r"(c.r[0]), "+r"(c.r[1])
#define OUT4 OUT2, "+r"(c.r[2]), "+r"(c.r[3])
#define IN "r"(a.r[0]), "r"(a.r[1]), "r"(a.r[2]), "r"(a.r[3]), "r"(b.r[0]), "r"(b.r[1]), "r"(b.r[2]), "r"(b.r[3]), "r"(e)
#define A1 "{%4}"
#define A2 "{%4,%5}"
#define A4 "{%4,%5,%6,%7}"
#define B1 "{%8}"
#define B2 "{%8,%9}"
#define B4 "{%8,%9,%10,%11}"
#define C2 "{%0,%1}"
#define PRODUCT(name, C, D, A, B, more) { Fragment<C, 4> c(t, 3); asm volatile("mma" name " " D ", " A ", " B ", " D more ";" : OUT4 : IN); c.put(t); }
#define DENSE(name, C, D, A, B) PRODUCT(".sync.aligned." name, C, D, A, B, "")
#define SPARSE(name, C, D, A, B, selector) PRODUCT(".sp::ordered_metadata.sync.aligned." name, C, D, A, B, ", %12, " #selector)

#define QUADS(orders) \
    DENSE("m8n8k4." orders ".f16.f16.f16.f16", half, C4, A2, B2) \
    { Fragment<float, 8> c(t, 4); \
      asm volatile("mma.sync.aligned.m8n8k4." orders ".f32.f16.f16.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, {%12,%13}, {%0,%1,%2,%3,%4,%5,%6,%7};" \
                   : OUT4, "+r"(c.r[4]), "+r"(c.r[5]), "+r"(c.r[6]), "+r"(c.r[7]) : IN); c.put(t); }

KERNEL(products_of_four_lanes) {
    Fragment<half, 4> a(t, 1), b(t, 2);
    u32 e = 0;
    QUADS("row.col") QUADS("row.row") QUADS("col.col") QUADS("col.row")
    Fragment<half, 4> h(t, 5);
    Fragment<float, 8> c(t, 4);
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, {%12,%13}, {%17,%18,%19,%20};"
                 : OUT4, "+r"(c.r[4]), "+r"(c.r[5]), "+r"(c.r[6]), "+r"(c.r[7]) : IN, "r"(h.r[0]), "r"(h.r[1]), "r"(h.r[2]), "r"(h.r[3]));
    c.put(t);
}

#ifndef VOLTA
KERNEL(products_from_sm75) {
    u32 e = 0;
    { Fragment<half, 4> a(t, 1), b(t, 2);
      DENSE("m16n8k8.row.col.f32.f16.f16.f32", float, C4, A2, B1) DENSE("m16n8k8.row.col.f16.f16.f16.f16", half, C2, A2, B1) }
    Bits<4> a(t, 1), b(t, 2);
    DENSE("m8n8k16.row.col.s32.s8.u8.s32", int, C2, A1, B1) DENSE("m8n8k16.row.col.satfinite.s32.s8.s8.s32", int, C2, A1, B1)
    DENSE("m8n8k32.row.col.s32.s4.u4.s32", int, C2, A1, B1) DENSE("m8n8k128.row.col.s32.b1.b1.s32.xor.popc", int, C2, A1, B1)
}

#define MATRICES(name, registers) \
    { uint4 x = {}; asm volatile("ldmatrix.sync.aligned.m8n8." name ".shared.b16 " registers ", [%4];" \
                                 : "+r"(x.x), "+r"(x.y), "+r"(x.z), "+r"(x.w) : "r"(row) : "memory"); t.put(x); }

KERNEL(matrix_loads) {
    __shared__ uint4 rows[THREADS];
    rows[threadIdx.x] = t.a<uint4>();
    __syncthreads();
    u32 row = in_shared(rows + t.random() % THREADS), moved;
    MATRICES("x1", "{%0}") MATRICES("x2", C2) MATRICES("x4", C4) MATRICES("x1.trans", "{%0}") MATRICES("x2.trans", C2) MATRICES("x4.trans", C4)
    asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(moved) : "r"(t.b<u32>()));
    t.put(moved);
}
#endif

#if __CUDA_ARCH__ >= 800
KERNEL(products_from_sm80) {
    u32 e = sparsity(t, false);
    { Fragment<half, 4> a(t, 1), b(t, 2);
      DENSE("m16n8k16.row.col.f32.f16.f16.f32", float, C4, A4, B2) DENSE("m16n8k16.row.col.f16.f16.f16.f16", half, C2, A4, B2)
      SPARSE("m16n8k16.row.col.f32.f16.f16.f32", float, C4, A2, B2, 2) SPARSE("m16n8k32.row.col.f16.f16.f16.f16", half, C2, A4, B4, 1) }
    { Fragment<nv_bfloat16, 4> a(t, 1), b(t, 2);
      DENSE("m16n8k8.row.col.f32.bf16.bf16.f32", float, C4, A2, B1) DENSE("m16n8k16.row.col.f32.bf16.bf16.f32", float, C4, A4, B2)
      SPARSE("m16n8k32.row.col.f32.bf16.bf16.f32", float, C4, A4, B4, 0) }
    { Bits<4> a(t, 1), b(t, 2);
      DENSE("m16n8k16.row.col.s32.u8.s8.s32", int, C4, A2, B1) DENSE("m16n8k32.row.col.s32.s8.s8.s32", int, C4, A4, B2)
      DENSE("m16n8k32.row.col.s32.s4.s4.s32", int, C4, A2, B1) DENSE("m16n8k64.row.col.s32.u4.s4.s32", int, C4, A4, B2)
      DENSE("m16n8k128.row.col.s32.b1.b1.s32.and.popc", int, C4, A2, B1) DENSE("m16n8k256.row.col.s32.b1.b1.s32.and.popc", int, C4, A4, B2)
      SPARSE("m16n8k32.row.col.s32.s8.u8.s32", int, C4, A2, B2, 1) SPARSE("m16n8k64.row.col.s32.s8.s8.s32", int, C4, A4, B4, 0) }
    { Fragment<float, 4> a(t, 1), b(t, 2);
      e = sparsity(t, true);
      DENSE("m16n8k4.row.col.f32.tf32.tf32.f32", float, C4, A2, B1) DENSE("m16n8k8.row.col.f32.tf32.tf32.f32", float, C4, A4, B2)
      SPARSE("m16n8k8.row.col.f32.tf32.tf32.f32", float, C4, A2, B2, 3) SPARSE("m16n8k16.row.col.f32.tf32.tf32.f32", float, C4, A4, B4, 1) }
    double x = small(t, 1), y = small(t, 2);
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+d"(x), "+d"(y) : "d"((double)small(t, 3)), "d"((double)small(t, 4)));
    t.put(x, y);
}
#endif

#if __CUDA_ARCH__ >= 890
KERNEL(products_from_sm89) {
    Fragment<__nv_fp8_e4m3, 4> a(t, 1);
    Fragment<__nv_fp8_e5m2, 4> b(t, 2);
    u32 e = sparsity(t, false);
    DENSE("m16n8k32.row.col.f32.e4m3.e5m2.f32", float, C4, A4, B2) SPARSE("m16n8k64.row.col.f32.e4m3.e5m2.f32", float, C4, A4, B4, 0)
}
#endif

#if __CUDA_ARCH__ >= 900
#define STORES(name, registers) \
    { uint4 x = t.b<uint4>(); rows[threadIdx.x] = t.a<uint4>(); __syncwarp(); \
      asm volatile("stmatrix.sync.aligned.m8n8." name ".shared.b16 [%4], " registers ";" :: "r"(x.x), "r"(x.y), "r"(x.z), "r"(x.w), "r"(row) : "memory"); \
      __syncwarp(); t.put(rows[threadIdx.x]); __syncwarp(); }

KERNEL(matrix_stores) {
    __shared__ uint4 rows[THREADS];
    u32 row = in_shared(rows + (threadIdx.x ^ 5));
    STORES("x1", "{%0}") STORES("x2", C2) STORES("x4", C4) STORES("x2.trans", C2) STORES("x4.trans", C4)
}

// Blackwell moves matrices of bytes too. For sm_90 that is spelled out as the PTX manual defines it.
#if __CUDA_ARCH__ == 900 || defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
KERNEL(byte_matrices) {
    __shared__ uint4 rows[THREADS];
    [[maybe_unused]] const unsigned char *bytes = (unsigned char *)(rows + threadIdx.x / 32 * 32);
    [[maybe_unused]] u32 lane = threadIdx.x % 32, row = in_shared(rows + threadIdx.x), x[4] = {}, four = 0, six = 0;
    rows[threadIdx.x] = t.a<uint4>();
    __syncwarp();
#if __CUDA_ARCH__ == 900
    for (int at = 0; at < 16; ++at)
        x[at / 4] |= bytes[16 * (16 * (at / 8) + 4 * (lane % 4) + at % 4) + lane / 4 + 8 * (at / 4 % 2)] << 8 * (at % 4);
    for (int at = 0; at < 4; ++at) {
        unsigned __int128 packed = *(const unsigned __int128 *)(bytes + 16 * (lane / 4));
        four |= (u32)(packed >> 4 * (4 * (lane % 4) + at) & 15) << 8 * at;
        six |= (u32)(packed >> 6 * (4 * (lane % 4) + at) & 63) << 8 * at;
    }
#else
    asm volatile("ldmatrix.sync.aligned.m16n16.x2.trans.shared.b8 " C4 ", [%4];" : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3]) : "r"(row) : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n16.x1.shared.b8x16.b4x16_p64 {%0}, [%1];" : "=r"(four) : "r"(row) : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n16.x1.shared.b8x16.b6x16_p32 {%0}, [%1];" : "=r"(six) : "r"(row) : "memory");
#endif
    t.put(x[0], x[1], x[2], x[3], four, six);
    __syncwarp();
#if __CUDA_ARCH__ == 900
    for (int at = 0; at < 4; ++at)
        ((unsigned char *)bytes)[16 * (2 * (lane % 4) + at % 2) + lane / 4 + 8 * (at / 2)] = t.b<u32>() >> 8 * at;
#else
    asm volatile("stmatrix.sync.aligned.m16n8.x1.trans.shared.b8 [%0], {%1};" ::"r"(row), "r"(t.b<u32>()) : "memory");
#endif
    __syncwarp();
    t.put(rows[threadIdx.x]);
}
#endif

// Only sm_120 has these products. For sm_90 they are spelled out as the PTX manual defines them.
__device__ __forceinline__ float fp4(u32 bits) { return (bits & 8 ? -0.5f : 0.5f) * (0xc8643210u >> 4 * (bits & 7) & 15); }

template <int BITS, int SCALES, class Element, class Scale>
__device__ __forceinline__ void scaled(Thread &t, const u32 *a, const u32 *b, u32 of_a, u32 of_b, Element element, Scale scale) {
    constexpr int EACH = 32 / BITS, K = 8 * EACH;
    Fragment<float, 4> c(t, 3);
#pragma unroll
    for (int at = 0; at < 4; ++at) {
        int group = threadIdx.x % 32 / 4, column = threadIdx.x % 4 * 2 + at % 2;
        u32 row_scales = __shfl_sync(~0u, of_a, 4 * group + at / 2), column_scales = __shfl_sync(~0u, of_b, 4 * column);
#pragma unroll 1
        for (int k = 0; k < K; ++k) {
            u32 x = __shfl_sync(~0u, k < K / 2 ? a[at / 2] : a[2 + at / 2], 4 * group + k / EACH % 4) >> k % EACH * BITS;
            u32 y = __shfl_sync(~0u, k < K / 2 ? b[0] : b[1], 4 * column + k / EACH % 4) >> k % EACH * BITS;
            int byte = 8 * (k * SCALES / K);
            c.f[at] += element(x) * element(y) * scale(row_scales >> byte & 255) * scale(column_scales >> byte & 255);
        }
    }
    c.put(t);
}

#if __CUDA_ARCH__ == 900 || __CUDA_ARCH_FAMILY_SPECIFIC__ == 1200
KERNEL(scaled_products) {
    Bits<4> a(t, 1), b(t, 2);
    u32 powers[] = {0x7e7e7e7e + (t.random() & 0x01030103), 0x7d7d7d7d + (t.random(1) & 0x03010301)};
    u32 floats[] = {0x30303030 + (t.random(2) & 0x0c0c0c0c), 0x38383838 + (t.random(3) & 0x04040404)};
#if __CUDA_ARCH__ == 900
    auto power = [](u32 bits) { return as<float>(bits << 23); };
    auto e4m3 = [](u32 bits) { return (float)as<__nv_fp8_e4m3>((unsigned char)bits); };
    scaled<4, 2>(t, a.r, b.r, powers[0], powers[1], fp4, power);
    scaled<4, 4>(t, a.r, b.r, floats[0], floats[1], fp4, e4m3);
    scaled<8, 1>(t, a.r, b.r, powers[0], powers[1], [](u32 bits) { return fp4(bits >> 2); }, power);
#else
#define SCALED(name, scales) \
    { Fragment<float, 4> c(t, 3); u32 e = scales[0]; \
      asm volatile("mma.sync.aligned." name " " C4 ", " A4 ", " B2 ", " C4 ", %12, {0, 0}, %13, {0, 0};" : OUT4 : IN, "r"(scales[1])); c.put(t); }
    SCALED("m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0", powers)
    SCALED("m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3", floats)
    for (int at = 0; at < 4; ++at) a.r[at] &= 0x3c3c3c3c, b.r[at] &= 0x3c3c3c3c;
    SCALED("m16n8k32.row.col.kind::mxf8f6f4.block_scale.f32.e2m1.e2m1.f32.ue8m0", powers)
#endif
}

// A sparse A, where two bits of `e` place each byte, with scales from the lanes and bytes that selectors name.
template <int BITS, int SCALES, class Element, class Scale>
__device__ __forceinline__ void sparse(Thread &t, const u32 *a, const u32 *b, u32 e, u32 of_a, u32 of_b, int4 from, Element element, Scale scale) {
    Fragment<float, 4> c(t, 3);
#pragma unroll
    for (int at = 0; at < 4; ++at) {
        int group = threadIdx.x % 32 / 4, column = threadIdx.x % 4 * 2 + at % 2;
        u32 row_scales = __shfl_sync(~0u, of_a, 4 * group + 2 * from.y + at / 2) >> 8 * from.x;
        u32 column_scales = __shfl_sync(~0u, of_b, 4 * column + from.w) >> 8 * from.z;
#pragma unroll 1
        for (int stored = 0; stored < 32; ++stored) {
            int k = stored / 2 * 4 + (__shfl_sync(~0u, e, 4 * group + stored / 16 * 2 + at / 2) >> stored % 16 * 2 & 3);
            u32 x = __shfl_sync(~0u, stored < 16 ? a[at / 2] : a[2 + at / 2], 4 * group + stored / 4 % 4) >> stored % 4 * 8;
            u32 y = __shfl_sync(~0u, stored < 8 ? b[0] : stored < 16 ? b[1] : stored < 24 ? b[2] : b[3], 4 * column + k / 4 % 4) >> k % 4 * 8;
            int byte = 8 * (k * SCALES / 64);
            for (int bit = 0; bit < 8; bit += BITS)
                c.f[at] += element(x >> bit) * element(y >> bit) * scale(row_scales >> byte & 255) * scale(column_scales >> byte & 255);
        }
    }
    c.put(t);
}

KERNEL(sparse_scaled_products) {
    Bits<4> a(t, 1), b(t, 2);
    u32 e = sparsity(t, false);
    u32 powers[] = {0x7e7e7e7e + (t.random() & 0x03010103), 0x7d7d7d7d + (t.random(1) & 0x03010301)};
    u32 floats[] = {0x30303030 + (t.random(2) & 0x0c0c0c0c), 0x38383838 + (t.random(3) & 0x04040404)};
#if __CUDA_ARCH__ == 900
    auto power = [](u32 bits) { return as<float>(bits << 23); };
    auto e4m3 = [](u32 bits) { return (float)as<__nv_fp8_e4m3>((unsigned char)bits); };
    auto padded = [](u32 bits) { return fp4(bits >> 2); };
    sparse<4, 2>(t, a.r, b.r, e, powers[0], powers[1], {2, 0, 0, 3}, fp4, power);
    sparse<4, 4>(t, a.r, b.r, e, floats[0], floats[1], {0, 1, 0, 1}, fp4, e4m3);
    sparse<8, 1>(t, a.r, b.r, e, powers[0], powers[1], {0, 0, 0, 0}, padded, power);
    sparse<8, 1>(t, a.r, b.r, e, powers[0], powers[1], {3, 1, 1, 2}, padded, power);
#else
#define SPARSE_SCALED(name, scales, of_a, of_b) \
    { Fragment<float, 4> c(t, 3); \
      asm volatile("mma.sp::ordered_metadata.sync.aligned." name " " C4 ", " A4 ", " B4 ", " C4 ", %12, 0, %13, " of_a ", %14, " of_b ";" \
                   : OUT4 : IN, "r"(scales[0]), "r"(scales[1])); c.put(t); }
    SPARSE_SCALED("m16n8k128.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0", powers, "{2, 0}", "{0, 3}")
    SPARSE_SCALED("m16n8k128.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3", floats, "{0, 1}", "{0, 1}")
    for (int at = 0; at < 4; ++at) a.r[at] &= 0x3c3c3c3c, b.r[at] &= 0x3c3c3c3c;
    SPARSE_SCALED("m16n8k64.row.col.kind::mxf8f6f4.block_scale.f32.e2m1.e2m1.f32.ue8m0", powers, "{0, 0}", "{0, 0}")
    SPARSE_SCALED("m16n8k64.row.col.kind::mxf8f6f4.block_scale.f32.e2m1.e2m1.f32.ue8m0", powers, "{3, 1}", "{1, 2}")
#endif
}
#endif
#endif

#if __CUDA_ARCH_SPECIFIC__ == 900 || defined(__CUDA_ARCH_FEAT_SM90_ALL)
KERNEL(group_product_types) {
    u32 start = filled(in), e = sparsity(t, false), adds = 1;
    u64 a = descriptor(start, 128, 512, 0), b = descriptor(start + 16384, 128, 512, 0);
    uint4 x = t.a<uint4>();
    WHOLE("m64n16k16.f32.f16.f16", D8, "%8", "p, 1, 1, 0, 0") WHOLE("m64n32k16.f16.f16.f16", D8, HELD, "p, 1, -1, 0")
    WHOLE("m64n16k16.f32.bf16.bf16", D8, HELD, "p, -1, 1, 0") WHOLE("m64n8k8.f32.tf32.tf32", C4, "%8", "p, -1, 1")
    WHOLE("m64n16k8.f32.tf32.tf32", D8, HELD, "p, 1, 1") WHOLE("m64n16k32.f32.e4m3.e5m2", D8, "%8", "p, 1, 1")
    WHOLE("m64n16k32.f32.e4m3.e4m3", D8, HELD, "p, 1, 1") WHOLE("m64n16k32.f16.e5m2.e4m3", C4, "%8", "p, 1, 1")
    WHOLE("m64n16k32.s32.s8.u8", D8, "%8", "p") WHOLE("m64n16k32.satfinite.s32.s8.s8", D8, HELD, "p")
    WHOLE("m64n16k32.s32.s8.s8", D8, "%8", "p") WHOLE("m64n16k256.s32.b1.b1.and.popc", D8, "%8", "p")
    GROUP(".sp.sync.aligned.m64n16k32.f32.f16.f16", D8, "%8", "%14, 1, p, 1, 1, 0, 0")
    GROUP(".sp.sync.aligned.m64n16k64.s32.s8.s8", D8, HELD, "%14, 0, p")
    adds = blockDim.x > THREADS;
    WHOLE("m64n16k16.f32.bf16.bf16", D8, "%8", "p, 1, 1, 0, 0")
}

KERNEL(group_product_layouts) {
    u32 start = filled(in), e = 0, adds = 1;
    uint4 x = {};
#pragma unroll
    for (u32 swizzle = 0; swizzle < 4; ++swizzle) {
        u64 a = descriptor(start + 32 * (swizzle == 1), 2048, 1024, swizzle), b = descriptor(start + 16384, 1024, 2048, swizzle);
        WHOLE("m64n16k16.f32.f16.f16", D8, "%8", "p, 1, 1, 0, 0")
        a = descriptor(start, 2048, 1024, swizzle);
        WHOLE("m64n32k16.f16.f16.f16", D8, "%8", "p, 1, 1, 1, 1")
    }
}
#endif
