// A vector add after another kernel, with a[i] = i and b[i] = 1000 + i.
#include <cstdio>

__global__ void fill(float* a, float* b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = i;
    b[i] = 1000 + i;
}

__device__ __noinline__ float twice(float x) { return x + x; }

__global__ void vector_add(const float* a, const float* b, float* sum) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // This line has no code.
    sum[i] = a[i] + b[i];
}

__global__ void show(const float* sum) { printf("%f\n", twice(sum[blockIdx.x * 32 + threadIdx.x])); }

int main() {
    float* data;
    cudaMalloc(&data, 3 * 128 * sizeof(float));
    fill<<<4, 32>>>(data, data + 128);
    vector_add<<<4, 32>>>(data, data + 128, data + 256);
    show<<<4, 8>>>(data + 256);
    return cudaDeviceSynchronize();
}
