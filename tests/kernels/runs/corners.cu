// Correct kernels that look like faults, and faults that look like something else.
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda_pipeline.h>
#define KERNEL extern "C" __global__ void

struct alignas(8) Padded { char tag; int value; };
KERNEL padding(Padded* out) {
  __shared__ Padded s[64];
  s[threadIdx.x].tag = 1, s[threadIdx.x].value = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = s[63 - threadIdx.x];
}
KERNEL sine(double* out) { out[threadIdx.x] = sin(threadIdx.x * 0.25); }
KERNEL scratch(int* out) {
  auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
  out[threadIdx.x] = tile.shfl(threadIdx.x, 40);
}
KERNEL block_scope(int* out) { atomicAdd_block(out, 1); }
KERNEL chatter(int*) {
  while (true) printf("again\n");
}
KERNEL barrier_before_wait(int* out) {
  __shared__ int s[64];
  __pipeline_memcpy_async(s + threadIdx.x, out + threadIdx.x, 4);
  __pipeline_commit();
  __syncthreads();
  __pipeline_wait_prior(0);
  out[64 + threadIdx.x] = s[63 - threadIdx.x];
}
#if __CUDA_ARCH__ == 900
#include "hopper.cuh"
KERNEL set_up_and_arrive(int* out) {
  __shared__ uint64_t full;
  if (!threadIdx.x) init(&full, 1), expect(&full, 0);
  __syncthreads();
  wait(&full, 0);
  out[threadIdx.x] = 1;
}
KERNEL __cluster_dims__(2) arrival_after_exit(int*) {
  __shared__ uint64_t done;
  if (!threadIdx.x) init(&done, 1);
  cooperative_groups::this_cluster().sync();
  if (blockIdx.x && !threadIdx.x)
    asm volatile("{.reg .b32 a; mapa.shared::cluster.u32 a, %0, 0; mbarrier.arrive.shared::cluster.b64 _, [a];}" ::"r"(at(&done)));
}
#endif
#if __CUDA_ARCH__ == 900
// The first block copies to the first and the third of its cluster.
KERNEL __cluster_dims__(4) some_blocks(int* out) {
  __shared__ __align__(16) int s[4];
  __shared__ uint64_t full;
  bool gets = blockIdx.x % 2 == 0;
  if (!threadIdx.x) s[0] = -1, init(&full, 1), expect(&full, 16 * gets), proxy_fence();
  cooperative_groups::this_cluster().sync();
  if (!blockIdx.x && !threadIdx.x)
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 16, [%2], %3;"
                 ::"r"(at(s)), "l"(out + 64), "r"(at(&full)), "h"((unsigned short)5) : "memory");
  wait(&full, 0);
  if (!threadIdx.x) out[blockIdx.x] = s[0];
  cooperative_groups::this_cluster().sync();
}
#endif
KERNEL assumed(int* out, const int* indices, const float* values, float** rows) {
  int i = threadIdx.x * 1000;
  out[threadIdx.x] = indices[i];
  ((float*)out)[64 + threadIdx.x] = values[i];
  rows[threadIdx.x][0] = i;
}
KERNEL formats(int*) {
  if (!threadIdx.x) printf("%hhd %hu %*d|%-*d|%.*f %#x %#o %+d %.2s %p %a %G", 255, -1, 4, 7, 3, 8, 1, .25, 26, 8, 3, "abc", nullptr, 3., 1e-9);
}
