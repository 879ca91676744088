// Barriers that count bytes, bulk copies, tiles and clusters, from sm_90 on. benchmarks/gpu/sources.py has the maps.
#include "samples.cuh"

#if __CUDA_ARCH__ >= 900
#define DO(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")
constexpr int TILE_WORDS = 512;

__device__ __forceinline__ void wait(u32 barrier, u32 parity) {
    DO("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }", "r"(barrier), "r"(parity));
}

__device__ __forceinline__ void sync_cluster() { DO("barrier.cluster.arrive; barrier.cluster.wait;"); }

struct Tile {
    u32 *words, at, barrier, phase;
    __device__ __forceinline__ Tile() : phase(0) {
        __shared__ __align__(1024) u32 memory[TILE_WORDS + 2];
        words = memory, at = in_shared(memory), barrier = at + 4 * TILE_WORDS;
        if (!threadIdx.x) DO("mbarrier.init.shared.b64 [%0], 1;", "r"(barrier));
    }
    __device__ __forceinline__ void fill(const Thread &t) {
        ((uint4 *)words)[threadIdx.x] = t.c<uint4>();
        DO("fence.proxy.async;");
        __syncthreads();
    }
    __device__ __forceinline__ void receive(Thread &t, u32 bytes) {
        if (!threadIdx.x) DO("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", "r"(barrier), "r"(bytes));
        wait(barrier, phase), phase ^= 1;
        t.put(((uint4 *)words)[threadIdx.x]);
        __syncthreads();
    }
};

// One thread takes a barrier through its states, and puts out the upper word of each, which is all that an arrival writes.
KERNEL(barrier_states) {
    __shared__ u64 barrier;
    if (threadIdx.x) return;
    u32 at = in_shared(&barrier), count = 9 + blockIdx.x, done;
    u64 state = 0;
#define STEP(text, operand) \
    asm volatile(text : "+l"(state) : "r"(at), "r"(operand) : "memory"); \
    asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }" : "=r"(done) : "r"(at) : "memory"); \
    t.put((u32)(state >> 32), done);
    STEP("mbarrier.init.shared.b64 [%1], %2;", count)
    STEP("mbarrier.arrive.shared.b64 %0, [%1];", 0)
    STEP("mbarrier.arrive.shared.b64 %0, [%1], %2;", 3)
    STEP("mbarrier.expect_tx.shared.b64 [%1], %2;", 100 + blockIdx.x)
    STEP("mbarrier.arrive.expect_tx.shared.b64 %0, [%1], %2;", 28)
    STEP("mbarrier.arrive_drop.shared.b64 %0, [%1];", 0)
    STEP("mbarrier.arrive.noComplete.shared.b64 %0, [%1], %2;", 2)
    STEP("mbarrier.complete_tx.shared.b64 [%1], %2;", 64)
    STEP("mbarrier.arrive.shared.b64 %0, [%1], %2;", count - 8)
    STEP("mbarrier.complete_tx.shared.b64 [%1], %2;", 64 + blockIdx.x)
    STEP("mbarrier.arrive.shared.b64 %0, [%1], %2;", count - 2)
    STEP("mbarrier.arrive.shared.b64 %0, [%1];", 0)
    STEP("mbarrier.arrive.shared.b64 %0, [%1];", 0)
}

#define STORE(text, ...) \
    tile.fill(t); \
    if (!threadIdx.x) { DO(text, __VA_ARGS__); DO("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"); } \
    __syncthreads(); t.put(__ldcg(own + threadIdx.x)); __syncthreads();
#define REDUCE(how) \
    own[threadIdx.x] = t.a<uint4>(); __threadfence(); \
    STORE("cp.reduce.async.bulk.global.shared::cta.bulk_group." how " [%0], [%1], 1024;", "l"(own), "r"(tile.at))

KERNEL(bulk_copies) {
    Tile tile;
    uint4 *own = (uint4 *)scratch + blockIdx.x * THREADS;
    u32 bytes = 16 * (3 + blockIdx.x), elected, lane = 0;
    tile.fill(t);
    if (!threadIdx.x) {
        DO("cp.async.bulk.prefetch.L2.global [%0], %1;", "l"(in), "r"(bytes));
        DO("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];", "r"(tile.at + 32), "l"(t.sample), "r"(bytes), "r"(tile.barrier));
    }
    tile.receive(t, bytes);
    STORE("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;", "l"(own + 1), "r"(tile.at + 64), "r"(bytes))
    REDUCE("add.u32") REDUCE("min.s32") REDUCE("max.u64") REDUCE("inc.u32") REDUCE("xor.b64") REDUCE("add.f32")
    REDUCE("add.noftz.f16") REDUCE("max.bf16") REDUCE("add.f64")
    asm volatile("{ .reg .pred p; elect.sync %1|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(elected), "=r"(lane));
    t.put(elected, lane);
}

#define LOAD(shape, map, bytes, coordinates, ...) \
    tile.fill(t); \
    if (!threadIdx.x) DO("cp.async.bulk.tensor." shape ".shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, " coordinates ";", \
                         "r"(tile.at), "l"(maps + map), "r"(tile.barrier), __VA_ARGS__); \
    tile.receive(t, bytes);

KERNEL(tiles) {
    Tile tile;
    uint4 *own = (uint4 *)scratch + blockIdx.x * THREADS;
    int n = blockIdx.x, x = 4 * n - 8, y = 7 * n - 3;
    if (!threadIdx.x) DO("prefetch.tensormap [%0]; cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {%1, %2}];", "l"(maps + 1), "r"(x), "r"(y));
    LOAD("1d", 0, 256, "{%3}], [%2]", "r"(64 * n))
    LOAD("2d", 1, 512, "{%3, %4}], [%2]", "r"(x), "r"(y))
    LOAD("2d", 2, 2048, "{%3, %4}], [%2]", "r"(x), "r"(y))
    LOAD("2d", 3, 1024, "{%3, %4}], [%2]", "r"(x), "r"(y))
    LOAD("2d", 4, 512, "{%3, %4}], [%2]", "r"(x), "r"(y))
    LOAD("3d", 5, 256, "{%3, %4, %5}], [%2]", "r"(2 * x), "r"(n % 9), "r"(n))
    LOAD("4d", 6, 256, "{%3, %4, %5, %6}], [%2]", "r"(4 * x), "r"(n % 3), "r"(n % 5), "r"(n / 4))
    LOAD("5d", 7, 256, "{%3, %4, %5, %6, %7}], [%2]", "r"(x), "r"(n % 3), "r"(n % 4), "r"(n / 8), "r"(n % 2))
    LOAD("4d.im2col", 8, 1024, "{%3, %4, %5, %6}], [%2], {%7, %8}", "r"(4 * (n % 3)), "r"(n % 4 - 1), "r"(n % 5 - 1), "r"(n / 2), "h"((short)(n % 3)), "h"((short)(n % 2)))
    LOAD("3d.im2col", 10, 512, "{%3, %4, %5}], [%2], {%6}", "r"(4 * (n % 3)), "r"(n % 4 - 1), "r"(n / 2), "h"((short)(n % 3)))
    LOAD("5d.im2col", 11, 512, "{%3, %4, %5, %6, %7}], [%2], {%8, %9, %10}", "r"(4), "r"(n % 3 - 1), "r"(n % 2), "r"(n / 8), "r"(n % 3), "h"((short)(n % 3)), "h"((short)(n % 2)), "h"((short)1))
    STORE("cp.async.bulk.tensor.5d.global.shared::cta.bulk_group [%0, {8, 0, 1, 0, %2}], [%1];", "l"(maps + 12), "r"(tile.at), "r"(n))
    STORE("cp.async.bulk.tensor.4d.im2col_no_offs.global.shared::cta.bulk_group [%0, {4, 1, 0, %2}], [%1];", "l"(maps + 13), "r"(tile.at), "r"(n))
    STORE("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%2, %3}], [%1];", "l"(maps + 9), "r"(tile.at), "r"(4 * (n % 8)), "r"(16 * n + 2))
    STORE("cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%0, {%2, %3}], [%1];", "l"(maps + 9), "r"(tile.at), "r"(8), "r"(16 * n + 5))
    STORE("cp.reduce.async.bulk.tensor.2d.global.shared::cta.max.bulk_group [%0, {%2, %3}], [%1];", "l"(maps + 9), "r"(tile.at), "r"(4), "r"(16 * n))
}

#ifdef __CUDA_ARCH_FAMILY_SPECIFIC__
ANY_KERNEL(hand_overs, __maxnreg__(64)) {
    DO("griddepcontrol.wait; setmaxnreg.dec.sync.aligned.u32 40;");
    t.put(t.a<u32>());
    DO("bar.sync 0; setmaxnreg.inc.sync.aligned.u32 64; griddepcontrol.launch_dependents;");
    t.put(t.b<u32>());
}
#endif

__device__ __forceinline__ u32 in_block(u32 address, u32 rank) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

ANY_KERNEL(clusters, __cluster_dims__(2, 1, 1)) {
    Tile tile;
    u32 rank, word;
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
    u32 theirs = in_block(tile.at, rank ^ 1), barrier = in_block(tile.barrier, rank ^ 1), cell = theirs + 16 * threadIdx.x;
    tile.fill(t), sync_cluster();
    asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(word) : "r"(cell) : "memory");
    DO("st.shared::cluster.u32 [%0+4], %1; red.shared::cluster.add.u32 [%0+8], %1;", "r"(cell), "r"(t.a<u32>()));
    sync_cluster(), t.put(rank, word, ((uint4 *)tile.words)[threadIdx.x]), sync_cluster();
    DO("st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];", "r"(cell), "l"(t.b<u64>()), "r"(barrier));
    DO("st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0+8], %1, [%2];", "r"(cell), "r"(t.c<u32>(5)), "r"(barrier));
    DO("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.max.s32 [%0+12], %1, [%2];", "r"(cell), "r"(t.a<u32>()), "r"(barrier));
    tile.receive(t, 16 * THREADS), tile.fill(t), sync_cluster();
    if (!threadIdx.x) DO("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], 512, [%2];", "r"(theirs), "r"(tile.at + 1024), "r"(barrier));
    tile.receive(t, 512), sync_cluster();
    if (!threadIdx.x) DO("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];", "r"(barrier));
    wait(tile.barrier, tile.phase), tile.phase ^= 1;
    sync_cluster();
}

#if __CUDA_ARCH__ < 1200
ANY_KERNEL(multicasts, __cluster_dims__(2, 1, 1)) {
    Tile tile;
    u32 rank = blockIdx.x % 2;
    tile.fill(t), sync_cluster();
    if (!threadIdx.x && rank) DO("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 256, [%2], %3;", "r"(tile.at), "l"(t.sample), "r"(tile.barrier), "h"((short)3));
    tile.receive(t, 256), sync_cluster();
    if (!threadIdx.x && !rank) DO("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1, {4, %4}], [%2], %3;", "r"(tile.at), "l"(maps + 1), "r"(tile.barrier), "h"((short)3), "r"(blockIdx.x));
    tile.receive(t, 512), sync_cluster();
    if (!threadIdx.x && !rank) DO("cp.async.bulk.tensor.4d.im2col.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1, {4, 0, 1, %4}], [%2], {%5, %6}, %3;", "r"(tile.at), "l"(maps + 8), "r"(tile.barrier), "h"((short)3), "r"(blockIdx.x / 2), "h"((short)2), "h"((short)1));
    tile.receive(t, 1024), sync_cluster();
}
#endif
#endif

// Blackwell copies only some of each 16 bytes. For sm_90 that is spelled out as the PTX manual defines it.
KERNEL(masked_copy) {
    __shared__ uint4 rows[THREADS];
    uint4 *target = (uint4 *)scratch + blockIdx.x * THREADS;
    u32 mask = in[blockIdx.x * PER_KIND * WORDS + 32] & 0xffff;
    rows[threadIdx.x] = t.a<uint4>();
    target[threadIdx.x] = t.b<uint4>();
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
#if __CUDA_ARCH__ == 900
    for (int at = 0; at < 16; ++at)
        if (mask >> at & 1) ((char *)(target + threadIdx.x))[at] = ((char *)(rows + threadIdx.x))[at];
#else
    if (threadIdx.x == 0)
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group.cp_mask [%0], [%1], 2048, %2;"
                     "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(target), "r"(in_shared(rows)), "h"((unsigned short)mask) : "memory");
#endif
    __syncthreads();
    t.put(__ldcg(target + threadIdx.x));
}

KERNEL(cache_priorities) {
    asm volatile("prefetch.global.L2::evict_last [%0]; applypriority.global.L2::evict_normal [%0], 128;" ::"l"(in + 32 * threadIdx.x) : "memory");
    t.put(in[32 * threadIdx.x]);
}
