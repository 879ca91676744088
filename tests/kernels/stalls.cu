// Each kernel waits in one way. Their profile is in tests/recorded/profiles.
#include <cstdint>

extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

#define T threadIdx.x
#define KERNEL(name) extern "C" __global__ void name(float* out, int rounds)
#define ROUNDS _Pragma("unroll 1") for (int round = 0; round < rounds; ++round)

__constant__ float table[1024];

__device__ uint32_t address_of(void* shared) { return __cvta_generic_to_shared(shared); }

KERNEL(products) {
    __shared__ __align__(1024) char tiles[16384];
    uint64_t tile = address_of(tiles) >> 4 | 8ull << 16 | 16ull << 32;
    float d[8] = {};
    ROUNDS {
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int step = 0; step < 4; ++step)
            asm volatile(
                "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 "
                "{%0, %1, %2, %3, %4, %5, %6, %7}, %8, %8, 1, 1, 1, 0, 0;"
                : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
                : "l"(tile + 2 * step));
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
        asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    }
    for (int k = 0; k < 8; ++k) out[k * 256 + T] = d[k];
}

KERNEL(copies) {
    __shared__ float4 tile[256];
    ROUNDS {
        float* from = out + 1024 * (round * gridDim.x + blockIdx.x) % (1 << 24) + 4 * T;
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address_of(tile + T)), "l"(from));
        asm volatile("cp.async.wait_all;" ::: "memory");
    }
    out[T] = tile[T].x;
}

KERNEL(bulk_copies) {
    __shared__ __align__(128) float tile[1024];
    __shared__ uint64_t barrier;
    uint32_t at = address_of(&barrier);
    if (!T) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(at));
    ROUNDS {
        __syncthreads();
        if (!T) {
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 4096;" ::"r"(at));
            asm volatile(
                "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 4096, [%2];"
                ::"r"(address_of(tile)), "l"(out + 1024 * (round * gridDim.x + blockIdx.x) % (1 << 24)), "r"(at));
        }
        asm volatile(
            "{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }"
            ::"r"(at), "r"(round & 1) : "memory");
    }
    out[T] = tile[T];
}

KERNEL(doubles) {
    double a = T, b = T + 1, c = T + 2, d = T + 3;
    ROUNDS for (int k = 0; k < 4; ++k) a = a * a + 1, b = b * b + 1, c = c * c + 1, d = d * d + 1;
    out[T] = a + b + c + d;
}

KERNEL(sines) {
    float a = T, b = T + 1, c = T + 2, d = T + 3;
    ROUNDS a = __sinf(a), b = __sinf(b), c = __sinf(c), d = __sinf(d);
    out[T] = a + b + c + d;
}

KERNEL(constants) {
    float sum = 0;
    ROUNDS sum += table[(T + round) % 1024];
    out[T] = sum;
}

KERNEL(fences) {
    ROUNDS {
        out[blockIdx.x * blockDim.x + T] = round;
        __threadfence();
    }
}

KERNEL(atomics) {
    float sum = 0;
    ROUNDS sum += atomicAdd(out + blockIdx.x * blockDim.x + T, sum);
    out[T] = sum;
}

KERNEL(naps) {
    ROUNDS __nanosleep(200);
}

extern "C" __global__ void __cluster_dims__(2, 1, 1) clusters(float* out, int rounds) {
    ROUNDS asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

int main(int arguments, char**) {
    float* out;
    cudaMalloc(&out, 128 << 20);
    cudaMemset(out, 0, 128 << 20);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    if (arguments > 1) {  // a graph, and then a kernel by itself
        cudaGraph_t graph;
        cudaGraphExec_t ready;
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        for (auto kernel : {sines, doubles}) kernel<<<528, 256, 0, stream>>>(out, 100);
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiate(&ready, graph);
        cudaProfilerStart();
        cudaGraphLaunch(ready, stream);
        atomics<<<528, 256, 0, stream>>>(out, 100);
        cudaProfilerStop();
    } else {
        for (auto kernel : {products, copies, bulk_copies, doubles, sines, constants, fences, atomics, naps, clusters})
            kernel<<<528, 256, 0, stream>>>(out, 100);
    }
    return cudaDeviceSynchronize();
}
