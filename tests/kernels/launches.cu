// Launches whose work can be counted on paper, and faults beside their mended twins.
#include <cstdio>
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL copy(float* out, const float* in, int n) {
  if (int i = THREAD; i < n) out[i] = in[i];
}
KERNEL strided(float* out, const float* in, int stride) { out[THREAD] = in[(size_t)THREAD * stride]; }
KERNEL striding(float* out, const float* in, long long n) {
  for (long long i = THREAD; i < n; i += gridDim.x * blockDim.x) out[i] = in[i];
}
KERNEL chain(float* out, int trips) {
  float x = THREAD;
#pragma unroll 1
  for (int i = 0; i < trips; i++) x = x * x + 0.5f;
  out[THREAD] = x;
}
KERNEL scan(int* out, const unsigned char* in, int n) {
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; i++) sum += in[(size_t)THREAD * n + i];
  out[THREAD] = sum;
}
KERNEL triangle(float* out, const float* in) {
  float sum = 0;
  for (int i = 0; i <= blockIdx.x; i++) sum += in[i * blockDim.x + threadIdx.x];
  out[THREAD] = sum;
}
KERNEL gather(float* out, const float* table, const int* index) { out[THREAD] = table[index[THREAD]]; }
KERNEL sparse(float* out, const float* in, const int* starts) {
  float sum = 0;
  for (int i = starts[THREAD]; i < starts[THREAD + 1]; i++) sum += in[i];
  out[THREAD] = sum;
}
KERNEL unless(float* out, const float* in, int off) {
  if (!off) out[THREAD] = in[THREAD];
}
KERNEL queue(float* out, int* next, int n) {
  __shared__ int ticket;
  for (;;) {
    if (!threadIdx.x) ticket = atomicAdd(next, 1);
    __syncthreads();
    int own = ticket;
    __syncthreads();
    if (own >= n) return;
    out[own * 256 + threadIdx.x] = 1;
  }
}
KERNEL prints(int n) { printf("%d\n", n + THREAD); }

KERNEL half_waits(float* out) {
  __shared__ float tile[256];
  if (threadIdx.x < 48) {
    tile[threadIdx.x] = out[THREAD];
    __syncthreads();
  }
  out[THREAD] = tile[threadIdx.x ^ 1];
}
KERNEL half_waits_mended(float* out) {
  __shared__ float tile[256];
  if (threadIdx.x < 48) tile[threadIdx.x] = out[THREAD];
  __syncthreads();
  out[THREAD] = tile[threadIdx.x ^ 1];
}
KERNEL uneven(float* out, int n) {
  __shared__ float tile[256];
#pragma unroll 1
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    tile[threadIdx.x] = out[i];
    __syncthreads();
    out[i] = tile[threadIdx.x ^ 1];
  }
  __syncthreads();
  out[THREAD] = tile[0];
}
KERNEL leaves_early(float* out, int n) {
  __shared__ float tile[256];
  if (THREAD >= n) return;
  tile[threadIdx.x] = out[THREAD];
  __syncthreads();
  out[THREAD] = tile[threadIdx.x ^ 1];
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ int summed(int n) {
  int a = 0, b = 1;
  while (n--) b += a, a = b - a;
  return a;
}
KERNEL recursive(int* out) { out[THREAD] = fibonacci(out[THREAD]); }
KERNEL recursive_mended(int* out) { out[THREAD] = summed(out[THREAD]); }
