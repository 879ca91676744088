// Producers and consumers that meet at barriers in shared memory. The barriers lie side by side, as real ones do.
#define KERNEL extern "C" __global__ void __launch_bounds__(192)
#define DO(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")

struct Shared {
    unsigned long long full[4], empty[4], done;
    alignas(128) float tiles[4][128];
};

__device__ unsigned at(const void* place) { return __cvta_generic_to_shared(place); }
__device__ void arrive(const void* barrier) {
    DO("{ .reg .b64 state; mbarrier.arrive.shared.b64 state, [%0]; }", "r"(at(barrier)));
}

__device__ void wait(const void* barrier, int parity) {
    DO("{ .reg .pred p; again: mbarrier.test_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }",
       "r"(at(barrier)), "r"(parity));
}

__device__ void fill(float* tile, const float* in, const void* full) {
#if __CUDA_ARCH__ >= 900
    if (threadIdx.x) return;
    DO("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 512;", "r"(at(full)));
    DO("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 512, [%2];",
       "r"(at(tile)), "l"(in), "r"(at(full)));
#else
    DO("cp.async.ca.shared.global [%0], [%1], 16;", "r"(at(tile + 4 * threadIdx.x)), "l"(in + 4 * threadIdx.x));
    DO("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", "r"(at(full)));
#endif
}

// Warp 0 fills the tiles, warp 1 has nothing to do, and the others add them up.
__device__ __forceinline__ void run(const float* in, float* out, int n, int stages) {
    __shared__ Shared s;
    if (threadIdx.x == 0) {
        for (int i = 0; i < 4; ++i) DO("mbarrier.init.shared.b64 [%0], 1;", "r"(at(s.full + i)));
        for (int i = 0; i < 4; ++i) DO("mbarrier.init.shared.b64 [%0], 128;", "r"(at(s.empty + i)));
        DO("mbarrier.init.shared.b64 [%0], 64;", "r"(at(&s.done)));
    }
    __syncthreads();
    int stage = 0, phase = 0, warp = __shfl_sync(~0u, threadIdx.x / 32, 0);
    if (warp == 0) {
#pragma unroll 1
        for (int k = 0; k < n; ++k) {
            wait(s.empty + stage, phase ^ 1);
            fill(s.tiles[stage], in + 128 * k, s.full + stage);
            if (++stage == stages) stage = 0, phase ^= 1;
        }
        wait(&s.done, 0);
    } else if (warp >= 2) {
        float sum = 0;
#pragma unroll 1
        for (int k = 0; k < n; ++k) {
            wait(s.full + stage, phase);
            sum = sum * 0.5f + s.tiles[stage][threadIdx.x - 64];
            arrive(s.empty + stage);
            if (++stage == stages) stage = 0, phase ^= 1;
        }
        out[threadIdx.x] = sum;
        arrive(&s.done);
    }
}

KERNEL fixed_stages(const float* in, float* out, int n) { run(in, out, n, 4); }
KERNEL given_stages(const float* in, float* out, int n, int stages) { run(in, out, n, stages); }

// The barrier that is waited for is read from memory.
KERNEL hidden(void* const* barriers) {
    __shared__ unsigned long long own;
    arrive(&own);
    wait(*barriers, 0);
}

// Each half of the block waits at the barrier at which the other arrives.
KERNEL hand_over(float* out) {
    __shared__ float tile[96];
    if (threadIdx.x < 96) {
        tile[threadIdx.x] = out[threadIdx.x];
        DO("bar.arrive 1, 192;", );
        DO("bar.sync 2, 192;", );
        out[threadIdx.x] = 0;
    } else {
        DO("bar.sync 1, 192;", );
        out[threadIdx.x] = tile[threadIdx.x - 96];
        DO("bar.arrive 2, 192;", );
    }
}

// The first wait lets the second group run on.
KERNEL two_groups(const float4* a, const float4* b, float4* out) {
    __shared__ float4 tiles[2][192];
    DO("cp.async.ca.shared.global [%0], [%1], 16; cp.async.commit_group;", "r"(at(tiles[0] + threadIdx.x)), "l"(a));
    DO("cp.async.ca.shared.global [%0], [%1], 16; cp.async.commit_group;", "r"(at(tiles[1] + threadIdx.x)), "l"(b));
    DO("cp.async.wait_group 1;", );
    out[0] = tiles[0][threadIdx.x];
    DO("cp.async.wait_group 0;", );
    out[1] = tiles[1][threadIdx.x];
}
