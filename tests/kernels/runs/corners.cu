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
