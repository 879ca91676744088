// CUB's sorts and scans, and libcu++'s barrier.
#include <cub/agent/single_pass_scan_operators.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cuda/barrier>
#define KERNEL extern "C" __global__ void
constexpr int THREADS = 128, ITEMS = 4, TILE = THREADS * ITEMS;

KERNEL radix_sort(float* keys) {
  using Load = cub::BlockLoad<float, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<float, THREADS, ITEMS>;
  using Store = cub::BlockStore<float, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ union { Load::TempStorage load; Sort::TempStorage sort; Store::TempStorage store; } room;
  float own[ITEMS];
  Load(room.load).Load(keys + blockIdx.x * TILE, own);
  __syncthreads();
  Sort(room.sort).Sort(own);
  __syncthreads();
  Store(room.store).Store(keys + blockIdx.x * TILE, own);
}
KERNEL merge_sort(int* keys) {
  using Sort = cub::BlockMergeSort<int, THREADS, ITEMS>;
  __shared__ Sort::TempStorage room;
  int own[ITEMS];
  cub::LoadDirectBlocked(threadIdx.x, keys + blockIdx.x * TILE, own);
  Sort(room).Sort(own, cuda::std::less<int>());
  cub::StoreDirectBlocked(threadIdx.x, keys + blockIdx.x * TILE, own);
}
KERNEL raking_scan(float* out, const float* x) {
  using Scan = cub::BlockScan<float, THREADS, cub::BLOCK_SCAN_RAKING>;
  __shared__ Scan::TempStorage room;
  float own[ITEMS];
  cub::LoadDirectBlocked(threadIdx.x, x + blockIdx.x * TILE, own);
  Scan(room).InclusiveSum(own, own);
  cub::StoreDirectBlocked(threadIdx.x, out + blockIdx.x * TILE, own);
}
KERNEL sorted_histogram(unsigned* bins, const unsigned char* x) {
  using Histogram = cub::BlockHistogram<unsigned char, THREADS, ITEMS, 256, cub::BLOCK_HISTO_SORT>;
  __shared__ Histogram::TempStorage room;
  __shared__ unsigned own[256];
  unsigned char items[ITEMS];
  cub::LoadDirectBlocked(threadIdx.x, x, items);
  Histogram(room).Histogram(items, own);
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += THREADS) bins[i] = own[i];
}
using Tiles = cub::ScanTileState<int>;
KERNEL clear_tiles(Tiles tiles, int count) { tiles.InitializeStatus(count); }
// The whole grid scans in one pass, as DeviceScan does: each block looks back at those before it.
KERNEL look_back_scan(int* out, const int* x, Tiles tiles) {
  using Scan = cub::BlockScan<int, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
  using Prefix = cub::TilePrefixCallbackOp<int, cuda::std::plus<>, Tiles>;
  __shared__ Scan::TempStorage room;
  __shared__ Prefix::TempStorage prefix_room;
  int own[ITEMS], total;
  cub::LoadDirectBlocked(threadIdx.x, x + blockIdx.x * TILE, own);
  if (blockIdx.x) {
    Prefix prefix(tiles, prefix_room, {}, blockIdx.x);
    Scan(room).InclusiveSum(own, own, prefix);
  } else {
    Scan(room).InclusiveSum(own, own, total);
    if (!threadIdx.x) tiles.SetInclusive(0, total);
  }
  cub::StoreDirectBlocked(threadIdx.x, out + blockIdx.x * TILE, own);
}
#pragma nv_diag_suppress static_var_with_dynamic_init
KERNEL barrier_copy(int* out, const int* x) {
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  __shared__ alignas(16) int staged[THREADS];
  if (!threadIdx.x) init(&ready, THREADS);
  __syncthreads();
  int sum = 0;
  for (int i = 0; i < 3; i++) {
    cuda::memcpy_async(staged + threadIdx.x, x + i * THREADS + threadIdx.x, cuda::aligned_size_t<4>(4), ready);
    ready.arrive_and_wait();
    sum = 5 * sum + staged[THREADS - 1 - threadIdx.x];
    ready.arrive_and_wait();
  }
  out[threadIdx.x] = sum;
}
