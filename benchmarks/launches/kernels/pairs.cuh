// What the kernels with a fault and their twins share.
#include <cstdio>
#include "../wide_product.cuh"
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)
#define BOTH(name, parameters, arguments) \
  KERNEL name parameters { name##_<false> arguments; } \
  KERNEL name##_mended parameters { name##_<true> arguments; }

D float warp_sum(float x) {
  for (int by = 16; by; by /= 2) x += __shfl_xor_sync(~0u, x, by);
  return x;
}
