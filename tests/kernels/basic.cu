// Built both by nvcc and by NVRTC, which has no headers and takes no host code.
#ifndef __CUDACC_RTC__
#include <cassert>
#include <cstdio>
#endif

extern "C" __global__ void vector_add(const float* a, const float* b, float* sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
}

template <typename T>
__global__ void reduce(const T* in, T* out, int n) {
    __shared__ T partial[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    partial[threadIdx.x] = i < n ? in[i] : T(0);
    __syncthreads();
    for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}

template __global__ void reduce<float>(const float*, float*, int);
template __global__ void reduce<double>(const double*, double*, int);

__device__ __noinline__ int scramble(int value, int salt) {
    return (value * 31 + salt) ^ (value >> 3);
}

extern "C" __global__ void nested(const int* in, int* out, int rows, int columns) {
    int total = 0;
    // Not unrolled, so that the graph has exactly these two loops.
#pragma unroll 1
    for (int row = 0; row < rows; ++row) {
#pragma unroll 1
        for (int column = 0; column < columns; ++column) {
            int value = in[row * columns + column + threadIdx.x];
            if (value < 0) continue;
            if (value == 42) break;
            total += scramble(value, row);
        }
        if (total > 1000000) break;
    }
    out[threadIdx.x] = total;
}

extern "C" __global__ void chatty(const int* in, int n) {
    assert(n > 0);
    printf("thread %u has %d\n", threadIdx.x, in[threadIdx.x]);
}

#ifndef __CUDACC_RTC__
int main() {
    vector_add<<<1, 32>>>(nullptr, nullptr, nullptr, 0);
    std::printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
    return 0;
}
#endif
