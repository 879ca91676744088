// Clusters, TMA and wgmma.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include "hopper.cuh"
#define KERNEL extern "C" __global__ void

// C = A × Bᵀ. One warp loads tiles into three stages, and a warpgroup multiplies them.
KERNEL specialised_gemm(const __grid_constant__ Map a, const __grid_constant__ Map b, const __grid_constant__ Map c, int tiles) {
  constexpr int STAGES = 3;
  __shared__ __align__(1024) half as[STAGES][64 * 64], bs[STAGES][16 * 64];
  __shared__ __align__(128) float cs[64][16];
  __shared__ uint64_t full[STAGES], empty[STAGES];
  if (threadIdx.x < STAGES) init(full + threadIdx.x, 1), init(empty + threadIdx.x, 1), proxy_fence();
  __syncthreads();
  if (threadIdx.x >= 128) {
    for (int i = 0; i < tiles && threadIdx.x == 128; i++) {
      int stage = i % STAGES;
      wait(empty + stage, i / STAGES & 1 ^ 1);
      expect(full + stage, sizeof as[0] + sizeof bs[0]);
      tile_in(as[stage], &a, i * 64, blockIdx.y * 64, full + stage);
      tile_in(bs[stage], &b, i * 64, blockIdx.x * 16, full + stage);
    }
    return;
  }
  float sum[8] = {};
  for (int i = 0; i < tiles; i++) {
    int stage = i % STAGES;
    wait(full + stage, i / STAGES & 1);
    products_begin();
    for (int k = 0; k < 64; k += 16) product(sum, descriptor(as[stage] + k), descriptor(bs[stage] + k));
    products_commit();
    products_wait();
    if (threadIdx.x == 64) arrive(empty + stage);
  }
  int row = threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4, column = threadIdx.x % 4 * 2;
  for (int i = 0; i < 8; i++) cs[row + (i & 2) * 4][column + i % 2 + i / 4 * 8] = sum[i];
  proxy_fence();
  asm volatile("bar.sync 1, 128;" ::: "memory");
  if (!threadIdx.x) tile_out(&c, blockIdx.x * 16, blockIdx.y * 64, cs), bulk_wait();
}
KERNEL ragged_tiles(float* out, const Map* map) {
  __shared__ __align__(128) float tile[8][16];
  __shared__ uint64_t full;
  if (!threadIdx.x) {
    init(&full, 1), proxy_fence(), expect(&full, sizeof tile);
    tile_in(tile, map, blockIdx.x * 16 - 4, blockIdx.y * 8 - 1, &full);
  }
  __syncthreads();
  wait(&full, 0);
  out[(blockIdx.y * gridDim.x + blockIdx.x) * 128 + threadIdx.x] = tile[threadIdx.x % 8][threadIdx.x / 8];
}
KERNEL neighbours(int* out, const int* x) {
  __shared__ int own[64], total;
  auto cluster = cooperative_groups::this_cluster();
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * 64 + threadIdx.x;
  own[threadIdx.x] = x[i];
  if (!threadIdx.x) total = 0;
  cluster.sync();
  int next = cluster.map_shared_rank(own, (cluster.block_rank() + 1) % cluster.num_blocks())[63 - threadIdx.x];
  atomicAdd(cluster.map_shared_rank(&total, 0), next);
  cluster.sync();
  dim3 place = cluster.block_index(), which = cooperative_groups::this_grid().cluster_index();
  out[i] = next + total + 1000 * (place.x + 10 * place.y + 100 * which.x + 1000 * which.y);
}
