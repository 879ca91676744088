// More patterns for count.py, launched as those of patterns.cu are: generic addresses, few lanes with wide
// accesses, packed reductions, and indices that need rounding or a sign. Also built with -G.
#define KERNEL(name) extern "C" __global__ void name(float* in, float* out, int n, int stride)
#define T threadIdx.x

// The compiler cannot see through this, so the accesses stay generic.
template <class P>
__device__ __forceinline__ P* hidden(P* pointer) {
    asm volatile("" : "+l"(pointer)::"memory");
    return pointer;
}
#define GENERIC(name, at, on)                                                \
    KERNEL(name) {                                                           \
        __shared__ float4 tile[2048];                                        \
        unsigned t = T;                                                      \
        float sum = 0;                                                       \
        if (on) {                                                            \
            hidden((float*)tile)[at] = in[t];                                \
            sum += hidden((float*)tile)[at];                                 \
            hidden((float2*)tile)[at] = make_float2(sum, 1);                 \
            float2 pair = hidden((float2*)tile)[at];                         \
            hidden(tile)[at] = make_float4(pair.x, pair.y, 1, 2);            \
            float4 quad = hidden(tile)[at];                                  \
            sum = quad.x + quad.y + quad.z + quad.w;                         \
        }                                                                    \
        hidden(out)[t] = sum;                                                \
    }
GENERIC(generic_unit, t, true)
GENERIC(generic_column, t % 32 * 32, true)
GENERIC(generic_by_6, 6 * t, true)
GENERIC(generic_pairs, t / 2, true)
GENERIC(generic_two_lanes, t / 16, t % 16 == 0)
GENERIC(generic_one_bank, t, t % 8 == 0)

#define WIDE(name, at, on)                                     \
    KERNEL(name) {                                             \
        __shared__ float4 tile[1024];                          \
        unsigned t = T;                                        \
        if (on) tile[at] = ((float4*)in)[t];                   \
        __syncthreads();                                       \
        if (on) ((float4*)out)[t] = tile[at];                  \
        __syncthreads();                                       \
        if (on) ((float2*)out)[t] = ((float2*)tile)[at];       \
    }
WIDE(two_lanes, t / 16, t % 16 == 0)
WIDE(two_lanes_padded, t / 16 * 9, t % 16 == 0)
WIDE(four_lanes, t / 8, t % 8 == 0)
WIDE(four_lanes_one_bank, t, t % 8 == 0)
WIDE(every_third, t / 3, t % 3 == 0)
WIDE(both_ends, t % 32 ? 1 : 0, (t + 1) % 32 < 2)
WIDE(near_lanes_one_bank, t * 8, t % 32 < 2)

#define INDEXED(name, at)                                \
    KERNEL(name) {                                       \
        __shared__ float tile[4096];                     \
        tile[T] = in[T];                                 \
        __syncthreads();                                 \
        out[T] = tile[at];                               \
    }
// The block has 64 threads, so these are 31.7 and 32.5, which the compiler cannot know.
#define BITS(number) __uint_as_float(__float_as_uint(number) + blockDim.x - 64)
INDEXED(rounded_up, T * __float2int_rn(BITS(31.7f)))
INDEXED(rounded_to_even, T * __float2int_rn(BITS(32.5f)))
INDEXED(truncated, T * __float2int_rz(BITS(31.7f)))
__device__ __forceinline__ int leading(int x) {
    asm("bfind.s32 %0, %0;" : "+r"(x));
    return x;
}
INDEXED(signed_leading_bit, T * leading(61 - (int)blockDim.x))  // of -3, which is 1
INDEXED(unsigned_leading_bit, T * (32 - __clz(61 - blockDim.x)))  // 32

KERNEL(generic_local) {
    float own[32];
    for (int i = 0; i < 32; ++i) hidden(own)[i] = i;
    out[T] = hidden(own)[T % 4];
}

#if __CUDA_ARCH__ >= 900
#define REDUCE(name, type, form)                                                      \
    KERNEL(name) { asm volatile("red.global.add" form ::"l"((type*)out + T), "r"(n), "h"(short(n)), "f"(1.f)); }
REDUCE(two_halves, float, ".noftz.f16x2 [%0], %1;")
REDUCE(four_halves, float2, ".noftz.v4.f16 [%0], {%2,%2,%2,%2};")
REDUCE(eight_halves, float4, ".noftz.v4.f16x2 [%0], {%1,%1,%1,%1};")
REDUCE(four_bfloats, float2, ".noftz.v2.bf16x2 [%0], {%1,%1};")
REDUCE(eight_bfloats, float4, ".noftz.v4.bf16x2 [%0], {%1,%1,%1,%1};")
REDUCE(four_floats, float4, ".v4.f32 [%0], {%3,%3,%3,%3};")
#endif
