// Loads, stores and atomics in every space, work across lanes, barriers and control flow.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "samples.cuh"

struct __align__(32) Eight { u32 words[8]; };
__constant__ u32 table[16] = {0x80c0e0f0, 1, 0xfffe, 0x7f, 4, 0x8000, 6, 7, 0xdeadbeef, 9, 10, 11, 12, 13, 14, 0xffffffff};

// A pointer of which the compiler cannot tell the space.
template <class T> __device__ __forceinline__ T *generic(T *pointer) {
    asm("mov.b64 %0, %0;" : "+l"(pointer));
    return pointer;
}

__device__ __forceinline__ void widths(Thread &t, u32 *cell) {
    int at = t.random() & 3;
    ((uint4 *)cell)[0] = t.a<uint4>(), ((uint4 *)cell)[1] = t.b<uint4>();
    ((char *)cell)[at] = t.c<char>(), ((short *)cell)[2 + at] = t.c<short>(1), cell[4 + at] = t.c<u32>(1);
    ((u64 *)cell)[t.random(2) & 3] = t.c<u64>(1);
    asm volatile("" ::: "memory");
    at = t.random(1) & 3;
    t.put((int)((signed char *)cell)[at], (int)((unsigned char *)cell)[at + 5], (int)((short *)cell)[at]);
    t.put((int)((unsigned short *)cell)[at + 1], cell[at + 3], ((u64 *)cell)[at], ((uint4 *)cell)[at & 1]);
}

KERNEL(spaces) {
    __shared__ Eight shared[THREADS];
    Eight local, *global = (Eight *)scratch + blockIdx.x * THREADS + threadIdx.x;
    widths(t, global->words), widths(t, shared[threadIdx.x].words), widths(t, local.words);
    u32 *any = generic(threadIdx.x % 3 == 0 ? global : threadIdx.x % 3 == 1 ? shared + threadIdx.x : &local)->words;
    widths(t, any);
    t.put(__isGlobal(any), __isShared(any), __isLocal(any));
    int at = t.random() & 7;
    t.put(table[at], (int)((signed char *)table)[at], (int)((unsigned short *)table)[at], table[blockIdx.x]);
    t.put((int)((unsigned char *)table)[at], (int)((signed char *)table)[blockIdx.x], (int)((unsigned short *)table)[blockIdx.x]);
    t.put(__ldg(in + at), __ldcs((const u64 *)in + at), __ldcv(in + 2 * at + 1));
}

KERNEL(wide_accesses) {
    Eight value = ((const Eight *)in)[blockIdx.x * THREADS + threadIdx.x], *cells = (Eight *)scratch + blockIdx.x * THREADS;
    t.put(value);
#pragma unroll
    for (int at = 0; at < 8; ++at) value.words[at] += at;
    cells[threadIdx.x] = value;
    __syncthreads();
    t.put(cells[threadIdx.x ^ 1].words[t.random() & 7]);
}

#define UPDATE(T, call) \
    { T *p = (T *)cell; *p = t.a<T>(); __threadfence_block(); T b = t.b<T>(), c = t.c<T>(); (void)c; \
      T old = call; __threadfence_block(); t.put(old, *p); }

__device__ __forceinline__ void updates(Thread &t, uint4 *cell) {
    UPDATE(u32, atomicAdd(p, b)) UPDATE(u32, atomicMin(p, b)) UPDATE(int, atomicMax(p, b)) UPDATE(u32, atomicInc(p, b))
    UPDATE(u32, atomicDec(p, b)) UPDATE(u32, atomicAnd(p, b)) UPDATE(u32, atomicOr(p, b)) UPDATE(u32, atomicXor(p, b))
    UPDATE(u32, atomicExch(p, b)) UPDATE(u32, atomicCAS(p, b, c)) UPDATE(u64, atomicAdd(p, b)) UPDATE(u64, atomicMax(p, b))
    UPDATE(s64, atomicMin(p, b)) UPDATE(u64, atomicXor(p, b)) UPDATE(u64, atomicExch(p, b)) UPDATE(u64, atomicCAS(p, b, c))
    UPDATE(int, (atomicMin(p, b), 0)) UPDATE(u64, (atomicAdd(p, b), 0))
    UPDATE(float, atomicAdd(p, b)) UPDATE(double, atomicAdd(p, b))
    UPDATE(float, (atomicAdd(p, b), 0)) UPDATE(double, (atomicAdd(p, b), 0))
}

__device__ __forceinline__ uint4 *own_cell(u32 *scratch) { return (uint4 *)scratch + blockIdx.x * THREADS + threadIdx.x; }

KERNEL(global_atomics) {
    uint4 *cell = own_cell(scratch);
    updates(t, cell);
    UPDATE(half2, atomicAdd(p, b)) UPDATE(u32, atomicMax(p, b))
#define REDUCE(how, T, letter) \
    UPDATE(T, ({ asm volatile("red.global." how " [%0], %1;" ::"l"(p), letter(b) : "memory"); 0; }))
    REDUCE("add.s32", int, "r") REDUCE("add.u64", u64, "l") REDUCE("add.f32", float, "f") REDUCE("add.f64", double, "d")
    REDUCE("max.u32", u32, "r") REDUCE("max.s32", int, "r") REDUCE("max.u64", u64, "l") REDUCE("max.s64", s64, "l")
    REDUCE("min.u32", u32, "r") REDUCE("min.s32", int, "r") REDUCE("min.u64", u64, "l") REDUCE("or.b32", u32, "r")
    REDUCE("add.noftz.f16x2", u32, "r")
}

KERNEL(shared_atomics) {
    __shared__ uint4 cells[THREADS];
    updates(t, cells + threadIdx.x);
}

KERNEL(generic_atomics) {
    __shared__ uint4 cells[THREADS];
    updates(t, generic(threadIdx.x & 1 ? cells + threadIdx.x : own_cell(scratch)));
}

KERNEL(contended_atomics) {
    __shared__ u32 counts[16];
    __shared__ float sums[4];
    u32 *totals = scratch + 8 * blockIdx.x;
    if (threadIdx.x < 16) counts[threadIdx.x] = 0, sums[threadIdx.x & 3] = 0;
    __syncthreads();
    atomicAdd(counts + (t.random() & 7), 1), atomicMax(counts + 8 + (t.random() & 7), t.a<u32>());
    atomicAdd(sums + (t.random() & 3), (float)(t.random(1) & 255)), atomicAdd(totals + (t.random(2) & 3), t.b<u32>());
    atomicAdd(totals + 4, 3);
    __syncthreads();
    t.put(counts[threadIdx.x & 15], sums[threadIdx.x & 3], __ldcg(totals + (threadIdx.x & 7)));
}

#if __CUDA_ARCH__ >= 900
struct __align__(16) Four { u64 low, high; };

#define VECTOR(operation, kind) \
    { *cell = t.a<uint4>(); uint4 b = t.b<uint4>(), old; __threadfence_block(); \
      asm volatile("atom.global." operation ".noftz.v4." kind " {%0,%1,%2,%3}, [%4], {%5,%6,%7,%8};" \
                   : "=r"(old.x), "=r"(old.y), "=r"(old.z), "=r"(old.w) : "l"(cell), "r"(b.x), "r"(b.y), "r"(b.z), "r"(b.w) : "memory"); \
      __threadfence_block(); t.put(old, *cell); }

KERNEL(vector_atomics) {
    __shared__ uint4 cells[THREADS];
    uint4 *cell = own_cell(scratch);
    UPDATE(float2, atomicAdd(p, b)) UPDATE(float4, atomicAdd(p, b)) UPDATE(nv_bfloat162, atomicAdd(p, b))
    UPDATE(Four, atomicExch(p, b)) UPDATE(Four, atomicCAS(p, b, c))
    VECTOR("add", "f16x2") VECTOR("min", "f16x2") VECTOR("max", "bf16x2") VECTOR("add", "bf16x2")
    cell = cells + threadIdx.x;
    UPDATE(Four, atomicExch(p, b)) UPDATE(Four, atomicCAS(p, b, c))
}
#endif

KERNEL(across_lanes) {
    u32 a = t.a<u32>(), b = t.random(), all = ~0u;
    t.put(__shfl_sync(all, a, b), __shfl_up_sync(all, a, 3), __shfl_down_sync(all, a, b & 7, 8), __shfl_xor_sync(all, a, 5, 16));
    t.put(__ballot_sync(all, b & 1), __any_sync(all, a == 1), __all_sync(all, a), __uni_sync(all, a > 9));
    int same;
    t.put(__match_any_sync(all, b & 3), __match_any_sync(all, t.a<u64>()), __match_all_sync(all, a >> 30, &same)), t.put(same);
    u32 group = __match_any_sync(all, b & 1), sum = 0;
    if (b & 1) sum = __shfl_sync(group, a, __ffs(group) - 1);
    else sum = __ballot_sync(group, a & 4);
    t.put(sum);
}

#if __CUDA_ARCH__ >= 800
KERNEL(reductions) {
    u32 a = t.a<u32>(), all = ~0u, group = __match_any_sync(all, t.random() & 1);
    t.put(__reduce_add_sync(all, a), __reduce_min_sync(all, a), __reduce_max_sync(all, (int)a), __reduce_and_sync(all, a));
    t.put(__reduce_or_sync(all, a), __reduce_xor_sync(all, a), __reduce_add_sync(group, a));
    float least = t.a<float>(), largest = fabsf(least);
#if __CUDA_ARCH_FAMILY_SPECIFIC__ == 1000
    asm("redux.sync.min.f32 %0, %1, 0xffffffff;" : "=f"(least) : "f"(t.a<float>()));
    asm("redux.sync.max.abs.f32 %0, %1, 0xffffffff;" : "=f"(largest) : "f"(t.a<float>()));
#else
    for (int step = 1; step < 32; step *= 2)
        least = fminf(least, __shfl_xor_sync(all, least, step)), largest = fmaxf(largest, __shfl_xor_sync(all, largest, step));
#endif
    t.put(plain(least), plain(largest));
}
#endif

KERNEL(barriers) {
    __shared__ u32 passed[THREADS];
    t.put(__syncthreads_count(t.random() & 1), __syncthreads_or(t.a<u32>() == 1), __syncthreads_and(t.a<u32>() != 2));
    // The upper warps give to the lower ones, each pair through a barrier of its own.
    u32 warp = threadIdx.x / 32, barrier = 1 + warp % 2, count = blockDim.x / 2, got = 0;
    if (warp >= 2) {
        passed[threadIdx.x - 64] = t.b<u32>();
        asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "r"(count) : "memory");
        asm volatile("bar.sync 3, %0;" ::"r"(count) : "memory");
    } else {
        asm volatile("bar.sync %0, 64;" ::"r"(barrier) : "memory");
        got = passed[threadIdx.x];
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; bar.red.popc.u32 %0, 4, 64, p; }" : "+r"(got)::"memory");
    }
    t.put(got);
    __threadfence(), __nanosleep(20);
}

__device__ __noinline__ u32 recursive(u32 depth, u32 seed) { return depth ? recursive(depth - 1, seed * 3) ^ recursive(depth / 2, seed + 1) * 5 : seed; }
__device__ __noinline__ u32 twice(u32 x) { return 2 * x; }
__device__ __noinline__ u32 reversed(u32 x) { return __brev(x); }

KERNEL(control) {
    u32 a = t.a<u32>(), b = t.random(), sum = 0;
    for (u32 trip = 0; trip < (b & 15); ++trip) {
        if (a >> trip & 1) continue;
        for (u32 inner = 0; inner < trip; ++inner)
            if ((sum = sum * 3 + in[inner]) % 7 == 0) goto done;
    }
done:
    t.put(sum, __ballot_sync(~0u, sum & 1));
    switch (b >> 8 & 7) {
    case 0: sum = in[a & 63]; break;
    case 1: sum = __popc(a) * in[1]; break;
    case 2: sum = a / (in[2] | 1); break;
    case 3: sum = in[in[3] & 31]; break;
    case 4: sum = a % (in[4] | 1); break;
    case 5: sum = in[5] ^ in[b & 15]; break;
    case 6: sum = in[6] - in[a & 7] * b; break;
    }
    t.put(sum, recursive(b >> 16 & 3, a), (*generic(b & 32 ? twice : reversed))(a));
    asm volatile("{ places: .branchtargets first, second, third, fourth, fifth; brx.idx %1, places;"
                 "first: add.u32 %0, %0, 1; second: mul.lo.u32 %0, %0, 3; bra fifth; third: not.b32 %0, %0;"
                 "fourth: brev.b32 %0, %0; fifth: }" : "+r"(a) : "r"(b % 5));
    t.put(a);
    for (u32 trip = 0; trip < 2; ++trip)
        if ((threadIdx.x & 1) == trip) sum += __shfl_xor_sync(0x55555555u << trip, sum, 2);
    t.put(sum);
}

#if __CUDA_ARCH__ >= 800
#define COPY(how, size, more, ...) \
    asm volatile("cp.async." how ".shared.global [%0], [%1], " #size more ";" ::"r"(in_shared(cell)), "l"(t.sample), ##__VA_ARGS__ : "memory"); \
    asm volatile("cp.async.wait_all;" ::: "memory"); t.put(*cell); *cell = t.b<uint4>();

KERNEL(asynchronous_copies) {
    __shared__ uint4 cells[THREADS];
    uint4 *cell = cells + threadIdx.x;
    *cell = t.c<uint4>();
    COPY("ca", 4, "") COPY("ca", 8, "") COPY("cg", 16, "") COPY("cg", 16, ", %2", "r"(t.random() % 17))
    COPY("ca", 8, ", %2", "r"(t.random() % 9)) COPY("ca", 4, ", %2", "r"(t.random() % 5))
    COPY("cg", 16, ", %2", "r"(t.random() & 1 ? 16 : 0)) COPY("ca", 16, "") COPY("ca", 16, ", %2", "r"(t.random() % 17))
}

KERNEL(mbarriers) {
    __shared__ u64 barrier;
    __shared__ u32 words[THREADS];
    u32 at = in_shared(&barrier), done;
    u64 state;
    if (!threadIdx.x) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(at), "r"(THREADS) : "memory");
    __syncthreads();
    for (int phase = 0; phase < 3; ++phase) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(in_shared(words + threadIdx.x)), "l"(t.sample + phase) : "memory");
        if (phase == 1) asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(at) : "memory");
        else {
            asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(at) : "memory");
            asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(at) : "memory");
        }
        do {
            if (phase == 1) asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 1; selp.u32 %0, 1, 0, p; }" : "=r"(done) : "r"(at) : "memory");
            else asm volatile("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" : "=r"(done) : "r"(at), "l"(state) : "memory");
        } while (!done);
        t.put(words[THREADS - 1 - threadIdx.x]);
        __syncthreads();
    }
}
#endif
