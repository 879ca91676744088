// Hangs and rarer faults, whose dumps are in tests/recorded/crashes. The first argument chooses one.
#include <cooperative_groups.h>

#include <cstdio>
#include <string>
#define T threadIdx.x

// The last warp waits for a flag that the others set only after the barrier.
__global__ void deadlock(volatile int* flag) {
    if (T >= 96)
        while (!*flag) {}
    __syncthreads();
    *flag = 1;
}

// The barrier expects one arrival more than it gets.
__global__ void __cluster_dims__(2) one_short(float* out) {
    __shared__ unsigned long long barrier;
    unsigned address = __cvta_generic_to_shared(&barrier), thread = T + threadIdx.y * blockDim.x, done;
    if (thread == 0) asm volatile("mbarrier.init.shared.b64 [%0], 65;" ::"r"(address) : "memory");
    __syncthreads();
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address) : "memory");
    do
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(address) : "memory");
    while (!done);
    out[thread] = 0;
}

__global__ void spin(volatile int* flag) {
    while (!*flag) {}
}

__global__ void trapping(int* out, int which) {
    if (T == which) __trap();
    out[T] = T;
}

__device__ __noinline__ int descend(volatile int* out, int depth) {
    volatile int frame[16];
    frame[depth % 16] = depth;
    return depth ? descend(out, depth - 1) * frame[*out] + 1 : 0;
}
__global__ void recursing(int* out, int depth) { out[T] = descend(out, depth); }

__global__ void ones(float4* out) { out[T] = make_float4(1, 1, 1, 1); }

__global__ void jumping(int* out, int (*function)(int)) { out[T] = function(T); }

// Only one thread of one block goes wrong, and many come before it.
__global__ void gather(float* out, const float* table, long long stride) {
    int at = blockIdx.x * blockDim.x + T;
    out[T] = table[at == 733 ? stride : T];
}

__global__ void __cluster_dims__(2) neighbour(float* out, int at) {
    __shared__ float tile[64];
    auto cluster = cooperative_groups::this_cluster();
    tile[T] = T;
    cluster.sync();
    out[T] = cluster.map_shared_rank(tile, cluster.block_rank() ^ 1)[T + at];
    cluster.sync();
}

int main(int, char** arguments) {
    std::string fault = arguments[1];
    int* data;
    cudaStream_t first, second;
    cudaMalloc(&data, 4096), cudaMemset(data, 0, 4096), cudaDeviceSynchronize();
    cudaStreamCreate(&first), cudaStreamCreate(&second);
    if (fault == "deadlock") deadlock<<<3, 128>>>(data);
    if (fault == "two_kernels") {
        cudaFuncAttributes loaded;  // loading a kernel would wait for the one that runs
        cudaFuncGetAttributes(&loaded, spin);
        one_short<<<4, dim3(32, 2), 4096, first>>>((float*)data);
        spin<<<1, 32, 0, second>>>(data);
    }
    if (fault == "crowd") spin<<<1000, 1024>>>(data);
    if (fault == "trap") trapping<<<1, 64>>>(data, 37);
    if (fault == "stack") recursing<<<1, 32>>>(data, 100000);
    if (fault == "ones") ones<<<1, 32>>>(nullptr);
    if (fault == "jump") jumping<<<1, 32>>>(data, (int (*)(int))0x1230);
    if (fault == "gather") gather<<<4, 256>>>((float*)data, (float*)data, 1ll << 36);
    if (fault == "cluster") neighbour<<<2, 32>>>((float*)data, 100000);
    std::puts("launched"), std::fflush(stdout);
    std::puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
