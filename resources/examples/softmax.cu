// Row softmax, y = exp(x - max(x)) / sum(exp(x - max(x))), with one block for each row.
//
// The first pass finds a row's maximum and sum together ("online" softmax), and the second
// writes the result. Launch with a multiple of 32 threads.
#include <cuda_fp16.h>

#include <cfloat>

constexpr int kWarpSize = 32;
constexpr int kMaxWarps = 32;
constexpr int kItems = 8;  // loads in flight for each thread, to hide memory latency

// The sum of exp(x - max) over part of a row.
struct Partial {
    float max;
    float sum;
};

__device__ __forceinline__ Partial merge(Partial a, Partial b) {
    float max = fmaxf(a.max, b.max);
    return {max, a.sum * __expf(a.max - max) + b.sum * __expf(b.max - max)};
}

__device__ __forceinline__ Partial warp_reduce(Partial mine) {
#pragma unroll 1
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
        Partial other = {__shfl_xor_sync(~0u, mine.max, distance), __shfl_xor_sync(~0u, mine.sum, distance)};
        mine = merge(mine, other);
    }
    return mine;
}

// Every thread of the block gets the result.
__device__ __forceinline__ Partial block_reduce(Partial mine) {
    __shared__ Partial per_warp[kMaxWarps];
    int lane = threadIdx.x % kWarpSize;

    mine = warp_reduce(mine);
    if (lane == 0) per_warp[threadIdx.x / kWarpSize] = mine;
    __syncthreads();
    mine = lane < blockDim.x / kWarpSize ? per_warp[lane] : Partial{-FLT_MAX, 0.0f};
    return warp_reduce(mine);
}

template <typename T>
__global__ void softmax(const T* __restrict__ input, T* __restrict__ output, int columns, float scale) {
    const T* x = input + size_t(blockIdx.x) * columns;
    T* y = output + size_t(blockIdx.x) * columns;
    int threads = blockDim.x;

    Partial row = {-FLT_MAX, 0.0f};
    for (int first = threadIdx.x; first < columns; first += threads * kItems) {
        float items[kItems];
        Partial tile = {-FLT_MAX, 0.0f};
#pragma unroll
        for (int i = 0; i < kItems; ++i) {
            int column = first + i * threads;
            items[i] = column < columns ? float(x[column]) * scale : -INFINITY;
            tile.max = fmaxf(tile.max, items[i]);
        }
#pragma unroll
        for (int i = 0; i < kItems; ++i) tile.sum += __expf(items[i] - tile.max);
        row = merge(row, tile);
    }

    row = block_reduce(row);
    float normaliser = __fdividef(1.0f, row.sum);

    for (int first = threadIdx.x; first < columns; first += threads * kItems) {
        float items[kItems];
#pragma unroll
        for (int i = 0; i < kItems; ++i) {
            int column = first + i * threads;
            items[i] = column < columns ? float(x[column]) * scale : 0.0f;
        }
#pragma unroll
        for (int i = 0; i < kItems; ++i) {
            int column = first + i * threads;
            if (column < columns) y[column] = T(__expf(items[i] - row.max) * normaliser);
        }
    }
}

template __global__ void softmax<float>(const float*, float*, int, float);
template __global__ void softmax<__half>(const __half*, __half*, int, float);
