// What the kernels of matrix products share.
#include "samples.cuh"

__device__ __forceinline__ u32 mixed(const Thread &t, int salt) { return (t.random(salt & 3) + salt) * 0x9e3779b9u >> 7; }

// Sparsity data: each four bits name two places in rising order, or for TF32 one of two pairs.
__device__ __forceinline__ u32 sparsity(const Thread &t, bool pairs) {
    u32 found = 0;
    for (int at = 0; at < 8; ++at) found |= (pairs ? mixed(t, at) & 1 ? 0x4 : 0xe : 0x489cde >> 4 * (mixed(t, at) % 6) & 15) << 4 * at;
    return found;
}

#define C4 "{%0,%1,%2,%3}"

#if __CUDA_ARCH_SPECIFIC__ == 900 || defined(__CUDA_ARCH_FEAT_SM90_ALL)
__device__ __forceinline__ u64 descriptor(u32 address, u32 leading, u32 stride, u64 swizzle) {
    return (address >> 4 & 0x3fff) | leading >> 4 << 16 | (u64)(stride >> 4) << 32 | swizzle << 62;
}

#define D8 "{%0,%1,%2,%3,%4,%5,%6,%7}"
#define GROUP(name, D, A, more) \
    { u32 c[8]; \
      _Pragma("unroll") for (int at = 0; at < 8; ++at) c[at] = t.c<u32>(at); \
      asm volatile("{ .reg .pred p; setp.ne.u32 p, %15, 0; wgmma.fence.sync.aligned; wgmma.mma_async" name " " D ", " A ", %9, " more ";" \
                   "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }" \
                   : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3]), "+r"(c[4]), "+r"(c[5]), "+r"(c[6]), "+r"(c[7]) \
                   : "l"(a), "l"(b), "r"(x.x), "r"(x.y), "r"(x.z), "r"(x.w), "r"(e), "r"(adds) : "memory"); \
      _Pragma("unroll") for (u32 word : c) t.put(word); }
#define WHOLE(name, D, A, more) GROUP(".sync.aligned." name, D, A, more)
#define HELD "{%10,%11,%12,%13}"

__device__ __forceinline__ u32 filled(const u32 *in) {
    __shared__ __align__(1024) u32 words[8192];
    for (int at = threadIdx.x; at < 8192; at += THREADS) words[at] = in[(blockIdx.x * PER_KIND + at / 32) * WORDS + at % 32];
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    return in_shared(words);
}
#endif
