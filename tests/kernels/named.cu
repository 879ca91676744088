// Parameters and variables whose names and places the tests know.
#include <cstdint>
#include <cuda_fp16.h>

#define RANK 3
typedef long long index_t;

struct Extent { int rows, columns; };

struct Problem {
    char flag;  // padding follows
    const __half *input;
    Extent extent;
    index_t strides[RANK];
    float scale = 1.0f;
    __device__ int area() const { return extent.rows * extent.columns; }
};

struct Packed { unsigned low : 3, high : 9; int count; };

extern "C" __global__ void scale_rows(const Problem problem, float *__restrict__ out /* , int gone */,
                                      Packed packed, unsigned short, float4 bias)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= problem.area() + packed.count) return;
    out[row] = __half2float(problem.input[row * problem.strides[2]]) * problem.scale + bias.z + problem.flag;
}

__device__ __forceinline__ float warp_sum(float part)
{
    for (int step = 16; step > 0; step /= 2)
        part += __shfl_xor_sync(0xffffffff, part, step);
    return part;
}

template <typename T>
__global__ void dot_rows(const T *matrix, const T *vector, T *out, int width, T gain)
{
    int lane = threadIdx.x & 31;
    int row = blockIdx.x * 8 + threadIdx.y;
    const T *start = matrix + (size_t)row * width;
    float sum = 0;
#pragma unroll 1
    for (int k = lane; k < width; k += 32) {
        float weight = vector[k];
        sum += start[k] * weight;
    }
    float total = warp_sum(sum);
    float fused = total * gain;
    float shifted = fused +
                    width;
    out[row] = shifted;
}
template __global__ void dot_rows(const float *, const float *, float *, int, float);

// None of these variables has a register of its own.
extern "C" __global__ void traps(const int *in, int *out, int n)
{
    __shared__ int tile[1024];
    int next = blockIdx.x * n + threadIdx.x + 1;
    int slot = threadIdx.x * 3;
    tile[slot] = in[next];
    __syncthreads();
    int first = tile[n], second = tile[n + 5];
    out[threadIdx.x] = first ^ second;
}

// Has the parameters of a Triton kernel, with the two scratch pointers at the end.
extern "C" __global__ void twice(float *x, int n, void *, void *)
{
    x[n] =
        x[threadIdx.x];
}
