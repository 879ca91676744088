// For the benchmarks: a giant kernel whose rows are inlined many calls deep.
#include <cub/cub.cuh>

template <int kPass>
__device__ __forceinline__ void pass(double* keys, long* values, void* scratch) {
    constexpr int kItems = 8 + kPass % 3, kStart = kPass * 4096;
    using Sort = cub::BlockRadixSort<double, 128, kItems, long>;
    using Scan = cub::BlockScan<double, 128>;
    double key[kItems];
    long value[kItems];
    cub::LoadDirectBlocked(threadIdx.x, keys + kStart, key);
    cub::LoadDirectBlocked(threadIdx.x, values + kStart, value);
    Sort(*static_cast<typename Sort::TempStorage*>(scratch)).Sort(key, value);
    __syncthreads();
    Scan(*static_cast<typename Scan::TempStorage*>(scratch)).InclusiveSum(key, key);
    for (double& each : key) each = exp(each) + kPass;
    cub::StoreDirectBlocked(threadIdx.x, keys + kStart, key);
    cub::StoreDirectBlocked(threadIdx.x, values + kStart, value);
    __syncthreads();
    if constexpr (kPass > 0) pass<kPass - 1>(keys, values, scratch);
}

extern "C" __global__ void sorts(double* keys, long* values) {
    extern __shared__ char scratch[];
    pass<50>(keys, values, scratch);
}
