// Integers, floats and conversions, written so that every GPU must give the same bits.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

#include "samples.cuh"

template <class S, class U> __device__ __forceinline__ void integers(Thread &t, U a, U b, U c) {
    constexpr int BITS = 8 * sizeof(U);
    U count = b % BITS, divisor = b | (b == 0);
    t.put(a + b, a - b, a + b + c, a - b - c, -a, a * b, a * b + c, a * 12 + c, (a << 5) + b, b - (a << 3));
    t.put(a + 0x7654321, a - 7, a & b, a | ~b, (a ^ b) & c, (a & b) | (~a & c), a << count, a >> count, (S)a >> count);
    t.put(a >> 7, (S)a >> (BITS - 3), a << (BITS - 9), min(a, b), max(a, b), min((S)a, (S)b), max((S)a, (S)b));
    t.put(min(a, (U)1000), max((S)a, (S)-5), min(min(a, b), c), max((S)(a + b), (S)c), (S)a < 0 ? -a : a);
    t.put(a < b ? c : a, (S)a <= (S)b ? b : (U)0x123456789abcdef, a == b, a != c && (S)a > (S)b, a >= b || b > c);
    t.put(a / 7, (S)a / 10, a % 1000, a / divisor, a % divisor, (S)(a | 1) / (S)divisor);
}

KERNEL(integers32) {
    u32 a = t.a<u32>(), b = t.b<u32>(), c = t.c<u32>(), field;
    integers<int, u32>(t, a, b, c);
    t.put(__umulhi(a, b), __mulhi(a, b), (u64)a * b + t.c<u64>(), (s64)(int)a * (int)b + t.c<s64>(), __mul24(a, b));
    t.put(t.c<s64>() + 4ll * (int)a, t.c<u64>() + ((u64)a << 4), t.c<u64>() - 8ll * (int)a);
    t.put(__clz(a), __ffs(a), __popc(a), __brev(a), __byte_perm(a, b, c), __byte_perm(a, b, 0x5162));
    t.put(__funnelshift_l(a, b, c), __funnelshift_lc(a, b, c), __funnelshift_r(a, b, c), __funnelshift_rc(a, b, c));
    t.put(__sad(a, b, c), __usad(a, b, c), __dp4a(a, b, c), __dp4a((int)a, (int)b, (int)c), __dp2a_lo(a, b, c));
    t.put(__dp2a_hi((int)a, (int)b, (int)c), (int)(signed char)a, (int)(short)(a >> 16), __hadd((int)a, (int)b));
    asm("bfe.s32 %0, %1, %2, %3;" : "=r"(field) : "r"(a), "r"(b & 31), "r"(c & 15)); t.put(field);
    asm("bfi.b32 %0, %1, %2, %3, 9;" : "=r"(field) : "r"(a), "r"(b), "r"(c & 31)); t.put(field);
    asm("bfind.s32 %0, %1;" : "=r"(field) : "r"(a)); t.put(field);
    asm("shl.b32 %0, %1, %2;" : "=r"(field) : "r"(a), "r"(b)); t.put(field);
    asm("shr.s32 %0, %1, %2;" : "=r"(field) : "r"(a), "r"(b)); t.put(field);
    asm("cvt.sat.u8.s32 %0, %1;" : "=r"(field) : "r"(a)); t.put(field);
    asm("cvt.sat.s16.s32 %0, %1;" : "=r"(field) : "r"(a)); t.put(field);
#ifndef VOLTA
    asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, %3;" : "=r"(field) : "r"(a), "r"(b), "r"(c)); t.put(field);
    asm("cvt.pack.sat.u16.s32 %0, %1, %2;" : "=r"(field) : "r"(a), "r"(b)); t.put(field);
#endif
}

KERNEL(integers64) {
    u64 a = t.a<u64>(), b = t.b<u64>(), c = t.c<u64>();
    integers<s64, u64>(t, a, b, c);
    t.put(__umul64hi(a, b), __mul64hi(a, b), __clzll(a), __popcll(a), __brevll(a));
    unsigned __int128 x = t.a<unsigned __int128>(), y = t.b<unsigned __int128>();
    t.put(x + y, x - y, x * y, x < y);
}

KERNEL(packed_integers) {
    u32 a = t.a<u32>(), b = t.b<u32>(), c = t.c<u32>();
    bool upper, lower;
    t.put(__vadd2(a, b), __vadd4(a, b), __vsub2(a, b), __vsub4(a, b), __vneg2(a), __vabs4(a), __vabsdiffu4(a, b));
    t.put(__vabsdiffs4(a, b), __vabsdiffu2(a, b), __vsadu4(a, b), __vsads4(a, b), __vavgu4(a, b), __vhaddu2(a, b));
    t.put(__vaddss2(a, b), __vaddus2(a, b), __vaddss4(a, b), __vaddus4(a, b), __vsubss2(a, b), __vsubus4(a, b));
    t.put(__vmaxs2(a, b), __vminu2(a, b), __vmaxs4(a, b), __vminu4(a, b), __vcmpeq4(a, b), __vcmplts2(a, b));
    t.put(__vimax3_s32(a, b, c), __vimin3_u32(a, b, c), __vimax3_s16x2(a, b, c), __vimin3_u16x2(a, b, c));
    t.put(__vimax_s32_relu(a, b), __vimin_s16x2_relu(a, b), __vimin3_s32_relu(a, b, c), __viaddmax_s32(a, b, c));
    t.put(__viaddmin_u32(a, b, c), __viaddmax_s16x2_relu(a, b, c), __viaddmin_u16x2(a, b, c));
    t.put(__vibmax_s32(a, b, &lower)), t.put(lower), t.put(__vibmin_u32(a, b, &lower)), t.put(lower);
    t.put(__vibmax_s16x2(a, b, &upper, &lower)), t.put(upper, lower);
}

__device__ __forceinline__ void floats(Thread &t, float a, float b, float c) {
    t.put(__fadd_rn(a, b), __fadd_rz(a, -b), __fadd_ru(fabsf(a), b), __fadd_rd(a, b), __fmul_rn(a, b), __fmul_rd(a, b));
    t.put(__fmaf_rn(a, b, c), __fmaf_rz(-a, b, c), __fmaf_ru(a, 1.5f, -c), __saturatef(__fadd_rn(a, b)));
    t.put(plain(fminf(a, b)), plain(fmaxf(fmaxf(a, b), c)), a < b, !(a >= b), a != b, a > c ? b : 2.5f, isnan(a));
    t.put(plain(rintf(a)), plain(floorf(a)), plain(truncf(a)), (int)a, __float2uint_ru(a), __float2int_rd(a));
    t.put((float)as<int>(a), __uint2float_ru(as<u32>(b)), (float)(short)as<int>(a), (float)(as<u32>(c) >> 24));
}

KERNEL(singles) {
    float a = t.a<float>(), b = t.b<float>(), c = t.c<float>(), flushed;
    floats(t, a, b, c);
    t.put(plain(__fdiv_rn(a, b)), plain(__fsqrt_rn(a)), plain(__frcp_rn(a)), plain(__fdiv_rz(a, b)));
    asm("fma.rn.ftz.f32 %0, %1, %2, %3;" : "=f"(flushed) : "f"(a), "f"(b), "f"(c)); t.put(flushed);
    float2 x = t.a<float2>(), y = t.b<float2>(), z = t.c<float2>(), same = {b, b}, crossed = {-x.y, x.x};
#if __CUDA_ARCH__ >= 1000
    t.put(__fadd2_rn(x, y), __fmul2_rd(x, same), __ffma2_rn(x, y, z), __ffma2_rn(crossed, same, z));
#else
    t.put(__fadd_rn(x.x, y.x), __fadd_rn(x.y, y.y), __fmul_rd(x.x, b), __fmul_rd(x.y, b));
    t.put(fmaf(x.x, y.x, z.x), fmaf(x.y, y.y, z.y), fmaf(crossed.x, same.x, z.x), fmaf(crossed.y, same.y, z.y));
#endif
    float mixed = __fadd_rn(__half2float(t.a<half>(1)), c);
    float fused = fmaf(__bfloat162float(t.a<nv_bfloat16>()), __bfloat162float(t.b<nv_bfloat16>(1)), c);
#if __CUDA_ARCH__ >= 1000
    asm("add.f32.f16 %0, %1, %2;" : "=f"(mixed) : "h"((short)(t.a<u32>() >> 16)), "f"(c));
    asm("fma.rn.f32.bf16 %0, %1, %2, %3;" : "=f"(fused) : "h"(t.a<short>()), "h"(t.b<short>(1)), "f"(c));
#endif
    t.put(mixed, fused);
}

// What is equal in a warp is worked out on uniform registers, as far as the GPU can.
__constant__ u32 seeds[19] = {0x9e3779b9, 0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f, 0x3f800001, 0, 0x7fffffff, 0x80000000, 0xc0490fdb, 1,
                              0xffffffff, 0x4b000001, 0x7f800000, 0x3fc00000, 0x00000021, 0xbf000000, 0x165667b1, 0x40200000, 7};

KERNEL(uniform) {
    u32 a = seeds[blockIdx.x], b = seeds[blockIdx.x + 1], c = seeds[blockIdx.x + 3];
    integers<int, u32>(t, a, b, c);
    integers<s64, u64>(t, (u64)a << 32 | b, (u64)b << 32 | c, (u64)c << 32 | a);
    floats(t, as<float>(a), as<float>(b), as<float>(c));
    // A loop's bound is kept uniform.
    u32 sum = 0;
    float x = fmaf((int)a * 1e-9f, 2.5f, (float)(b & 7)) + (blockIdx.x > 3 ? 1.5f : (float)(short)c);
    for (int trip = (int)fminf(x < 2 ? 3 : truncf(x), 9); trip > 0; --trip) sum += in[trip + threadIdx.x];
    t.put(sum);
}

KERNEL(doubles) {
    double a = t.a<double>(), b = t.b<double>(), c = t.c<double>();
    t.put(plain(__dadd_rn(a, b)), plain(__dadd_ru(a, -b)), plain(__dmul_rn(a, b)), plain(__dmul_rz(a, b)));
    t.put(plain(fma(a, b, c)), plain(__fma_rd(a, 0.1, c)), plain(fmin(a, b)), plain(fmax(a, b)), a < b, !(a <= c));
    t.put(plain(a / b), plain(sqrt(a)), plain(1 / a), plain(rint(a)), plain(ceil(a)), plain((float)a));
    t.put(plain(__double2float_ru(a)), plain((double)t.a<float>()), (int)plain(a), (u64)plain(a), (s64)plain(t.a<float>()));
    t.put((double)t.a<s64>(), __ull2double_rz(t.a<u64>()), (float)t.a<s64>(), __ull2float_ru(t.a<u64>()), (double)t.a<int>());
}

template <class Pair> __device__ __forceinline__ u32 plain_pair(Pair pair) {
    return as<u32>(pair) & __heq2_mask(pair, pair);
}

template <class Pair> __device__ __forceinline__ void pairs(Thread &t) {
    Pair a = t.a<Pair>(), b = t.b<Pair>(), c = t.c<Pair>();
    t.put(plain_pair(__hadd2_rn(a, b)), plain_pair(__hsub2_rn(a, Pair(b.x, b.x))), plain_pair(__hmul2_rn(__habs2(a), b)));
    t.put(plain_pair(__hmin2(a, b)), plain_pair(__hmax2_nan(a, b)), __hlt2_mask(a, b), __hgeu2_mask(a, c));
    t.put(__hle2(a, b), __hbne2(a, b), __hgt(a.y, b.x), plain((float)a.y), plain((float)__hadd_rn(a.x, b.y)));
}

KERNEL(halves) {
    pairs<half2>(t);
    half2 a = t.a<half2>(), b = t.b<half2>(), c = t.c<half2>();
    float x = t.a<float>(), y = t.b<float>();
    t.put(plain_pair(__hfma2(a, b, c)), __hfma2_sat(a, __float2half2_rn(0.3f), c), plain_pair(__floats2half2_rn(x, y)));
    t.put(__float2half_rz(plain(x)), __float2half_ru(plain(x)), __double2half(plain(t.a<double>())));
    t.put(__half2int_rn(a.y), __half2ushort_rz(a.x), __int2half_rn(t.a<int>()), __short2half_rd(t.a<short>(1)));
    t.put(plain_pair(h2floor(a)), plain_pair(h2rint(a)));
}

#if __CUDA_ARCH__ >= 800
KERNEL(bfloats) {
    pairs<nv_bfloat162>(t);
    nv_bfloat162 a = t.a<nv_bfloat162>(), b = t.b<nv_bfloat162>(), c = t.c<nv_bfloat162>();
    float x = plain(t.a<float>()), y = plain(t.b<float>());
    u32 rounded;
    t.put(plain_pair(__hfma2(a, b, c)), plain_pair(__hfma2_relu(a, b, c)), __floats2bfloat162_rn(x, y));
    t.put(plain_pair(__hfma2_relu(t.a<half2>(), t.b<half2>(), t.c<half2>())), __float2bfloat16_rz(x));
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x)); t.put(rounded >> 13);
    asm("cvt.rn.relu.f16x2.f32 %0, %1, %2;" : "=r"(rounded) : "f"(x), "f"(y)); t.put(rounded);
}
#endif

// CUDA's headers do these in software where the GPU has no instruction for them.
KERNEL(narrow_floats) {
    float2 x = {plain(t.a<float>()), plain(t.b<float>())};
    __half2_raw pair = as<half2>(plain_pair(t.a<half2>()));
    unsigned short bytes = t.random() >> 16;
    for (auto kind : {__NV_E4M3, __NV_E5M2}) {
        t.put(__nv_cvt_float2_to_fp8x2(x, __NV_SATFINITE, kind), __nv_cvt_halfraw2_to_fp8x2(pair, __NV_SATFINITE, kind));
        t.put(plain_pair(half2(__nv_cvt_fp8x2_to_halfraw2(bytes, kind))));
    }
    for (auto kind : {__NV_E2M3, __NV_E3M2})
        t.put(__nv_cvt_float2_to_fp6x2(x, kind, cudaRoundNearest), __nv_cvt_fp6x2_to_halfraw2(bytes & 0x3f3f, kind));
    t.put(__nv_cvt_float2_to_fp4x2(x, __NV_E2M1, cudaRoundNearest), __nv_cvt_fp4x2_to_halfraw2(bytes >> 8, __NV_E2M1));
    t.put(__nv_cvt_float2_to_e8m0x2(x, __NV_SATFINITE, cudaRoundPosInf), __nv_cvt_float2_to_e8m0x2(x, __NV_NOSAT, cudaRoundZero));
    t.put(plain_pair(nv_bfloat162(__nv_cvt_e8m0x2_to_bf162raw(bytes))));
    t.put(__nv_fp8x4_e4m3(float4{x.x, x.y, -x.x, 3 * x.y}), __nv_fp4x4_e2m1(float4{x.x, x.y, -x.x, 3 * x.y}));
}

#ifndef VOLTA
KERNEL(saturated_integers) {
    int a = t.a<int>(), b = t.b<int>(), c = t.c<int>(), x;
    asm("add.sat.s32 %0, %1, %2;" : "=r"(x) : "r"(a), "r"(b));
    t.put(x);
    asm("sub.sat.s32 %0, %1, %2;" : "=r"(x) : "r"(a), "r"(b));
    t.put(x);
#define NARROWED(type) asm("cvt.pack.sat." type ".s32.b32 %0, %1, %2, %3;" : "=r"(x) : "r"(a), "r"(b >> 28), "r"(c)); t.put(x);
    NARROWED("u4") NARROWED("s4") NARROWED("u2") NARROWED("s2")
}
#endif

// Only sm_100 rounds at random. For sm_90 that is spelled out as the PTX manual defines it.
#if __CUDA_ARCH__ == 900 || __CUDA_ARCH_SPECIFIC__ == 1000
__device__ __forceinline__ u32 at_random(float value, u32 random, bool clamps) {
    u32 bits = as<u32>(value), kept = (bits >> 16 & 0x7fff) + ((bits & 0xffff) + random > 0xffff);
    if (value != value) return 0x7fff;
    return clamps ? bits >> 31 ? 0 : min(kept, 0x7f7f) : kept | bits >> 31 << 15;
}

KERNEL(stochastic_rounding) {
    float a = t.a<float>(), b = t.b<float>();
    u32 random = t.random(), x, y;
#if __CUDA_ARCH__ == 900
    x = at_random(a, random >> 16, false) << 16 | at_random(b, random & 0xffff, false);
    y = at_random(a, random >> 16, true) << 16 | at_random(b, random & 0xffff, true);
#else
    asm("cvt.rs.bf16x2.f32 %0, %1, %2, %3;" : "=r"(x) : "f"(a), "f"(b), "r"(random));
    asm("cvt.rs.relu.satfinite.bf16x2.f32 %0, %1, %2, %3;" : "=r"(y) : "f"(a), "f"(b), "r"(random));
#endif
    t.put(x, y);
}
#endif
