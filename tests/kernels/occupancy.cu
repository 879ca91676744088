// Kernels that each run out of a different resource.

template <int N> __forceinline__ __device__ void through(float (&tile)[N], float* data) {
    tile[threadIdx.x % N] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[(threadIdx.x * 7) % N];
}

extern "C" {
__global__ void none(float* data) { data[threadIdx.x] += 1; }
__global__ void small(float* data) { __shared__ float tile[25]; through(tile, data); }
__global__ void large(float* data) { __shared__ float tile[10000]; through(tile, data); }
__global__ void __launch_bounds__(128) bounded(float* data) { data[threadIdx.x] *= 2; }

__global__ void dynamic(float* data) {
    extern __shared__ float rest[];
    rest[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = rest[threadIdx.x ^ 1];
}

__global__ void barriers(float* data) {
    data[threadIdx.x] += 1;
    asm volatile("bar.sync 10;" ::: "memory");
    data[threadIdx.x ^ 1] *= 2;
}

__global__ void __maxnreg__(72) hungry(float* data, int rounds) {
    float held[80];
#pragma unroll
    for (int i = 0; i < 80; i++) held[i] = data[threadIdx.x + 1024 * i];
    while (rounds--) {
#pragma unroll
        for (int i = 0; i < 80; i++) held[i] += held[(i + 1) % 80] * held[(i + 9) % 80];
    }
#pragma unroll
    for (int i = 0; i < 80; i++) data[threadIdx.x + 1024 * i] = held[i];
}
}
