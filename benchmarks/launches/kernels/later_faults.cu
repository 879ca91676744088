// More kernels with one fault each, and their twins.
#include <cuda_fp16.h>
#include "pairs.cuh"

template <bool MENDED> D void row_major_gemm_(float* c, const float* a, const float* b, int n) {
  int row = blockIdx.y * 32 + (MENDED ? threadIdx.y : threadIdx.x), column = blockIdx.x * 32 + (MENDED ? threadIdx.x : threadIdx.y);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
BOTH(row_major_gemm, (float* c, const float* a, const float* b, int n), (c, a, b, n))

template <bool MENDED> D void channel_bias_(__half* image, const __half* bias, int channels, int pixels) {
  int channel = MENDED ? THREAD / pixels : THREAD % channels, pixel = MENDED ? THREAD % pixels : THREAD / channels;
  image[channel * pixels + pixel] += bias[channel];
}
BOTH(channel_bias, (__half* image, const __half* bias, int channels, int pixels), (image, bias, channels, pixels))

template <bool MENDED> D void heat_(double* out, const double* in, int n) {
  int x = MENDED ? THREAD : blockIdx.z, y = blockIdx.y, z = MENDED ? blockIdx.z : THREAD, i = (z * n + y) * n + x;
  if (min(x, min(y, z)) < 1 || max(x, max(y, z)) > n - 2) return;
  out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]) * 0.125 + in[i] * 0.25;
}
BOTH(heat, (double* out, const double* in, int n), (out, in, n))

template <bool MENDED> D void own_chunk_(int* out, const int* in, int each) {
  for (int k = 0; k < each; k++) {
    int i = MENDED ? k * THREADS + THREAD : THREAD * each + k;
    out[i] = in[i] * 3 ^ 5;
  }
}
BOTH(own_chunk, (int* out, const int* in, int each), (out, in, each))

template <bool MENDED> D void row_prefix_(float* data) {
  __shared__ float tile[128][64 + MENDED];
  data += blockIdx.x * 128 * 64;
  for (int i = threadIdx.x; i < 128 * 64; i += 128) tile[i / 64][i % 64] = data[i];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 64; k++) tile[threadIdx.x][k] = sum += tile[threadIdx.x][k];
  __syncthreads();
  for (int i = threadIdx.x; i < 128 * 64; i += 128) data[i] = tile[i / 64][i % 64];
}
BOTH(row_prefix, (float* data), (data))

template <bool MENDED> D void small_matrices_(double* out, const double* in, int powers) {
  __shared__ double held[128 * 32];
  auto cell = [&](int k) -> double& { return held[MENDED ? k * 128 + threadIdx.x : threadIdx.x * 32 + k]; };
  for (int k = 0; k < 32; k++) cell(k) = in[k * THREADS + THREAD];
  double sum = 0;
  for (int i = 0; i < powers; i++) cell(i % 32) = sum = sum * 0.5 + cell((i * 5 + 3) % 32);
  out[THREAD] = sum;
}
BOTH(small_matrices, (double* out, const double* in, int powers), (out, in, powers))

template <bool MENDED> D void distances_(float* out, const float* points, int tiles) {
  __shared__ float tile[64][16 + MENDED];
  float least = 1e30f;
  for (int t = 0; t < tiles; t++) {
    for (int i = threadIdx.x; i < 1024; i += 256) tile[i / 16][i % 16] = points[t * 1024 + i];
    __syncthreads();
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < 16; k++) sum += fabsf(tile[threadIdx.x % 64][k] - tile[(threadIdx.x / 64 + blockIdx.x) % 64][k]);
    least = fminf(least, sum);
    __syncthreads();
  }
  out[THREAD] = least;
}
BOTH(distances, (float* out, const float* points, int tiles), (out, points, tiles))

__constant__ unsigned substitutions[256];
template <bool MENDED> D void substitute_(unsigned* data, int rounds) {
  __shared__ unsigned copy[256];
  if (MENDED) copy[threadIdx.x] = substitutions[threadIdx.x], __syncthreads();
  unsigned x = data[THREAD];
  for (int i = 0; i < rounds; i++) x = (x * 2654435761u + i) ^ (MENDED ? copy : substitutions)[x >> 24];
  data[THREAD] = x;
}
BOTH(substitute, (unsigned* data, int rounds), (data, rounds))

__constant__ float weights[64 * 9];
template <bool MENDED> D void depthwise_(float* out, const float* in, const float* __restrict__ copy) {
  float sum = 0;
  for (int k = 0; k < 9; k++) sum += in[THREAD + 64 * k] * (MENDED ? copy : weights)[k * 64 + threadIdx.x % 64];
  out[THREAD] = sum;
}
BOTH(depthwise, (float* out, const float* in, const float* __restrict__ copy), (out, in, copy))

template <bool MENDED> D void bucket_sums_(float* sums, const float* in) {
  float own = in[THREAD], *sum = sums + THREAD % 64 * 32;
  if (MENDED) return void(atomicAdd(sum, own));
  for (int seen = *(int*)sum, guess = ~seen; seen != guess;)
    guess = seen, seen = atomicCAS((int*)sum, guess, __float_as_int(__int_as_float(guess) + own));
}
BOTH(bucket_sums, (float* sums, const float* in), (sums, in))

template <bool MENDED> D void squared_norm_(double* total, const double* in, int n) {
  __shared__ double parts[32];
  double sum = 0;
  for (int i = THREAD; i < n; i += THREADS) sum += in[i] * in[i];
  if (!MENDED) return void(atomicAdd(total, sum));
  for (int by = 16; by; by /= 2) sum += __shfl_xor_sync(~0u, sum, by);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x) return;
  for (int warp = 1; warp < blockDim.x / 32; warp++) sum += parts[warp];
  atomicAdd(total, sum);
}
BOTH(squared_norm, (double* total, const double* in, int n), (total, in, n))

template <bool MENDED> D void class_counts_(int* counts, const int* labels, int n) {
  __shared__ int own[16];
  if (MENDED) threadIdx.x < 16 ? own[threadIdx.x] = 0 : 0, __syncthreads();
  for (int i = THREAD; i < n; i += THREADS) atomicAdd((MENDED ? own : counts) + labels[i] % 16u, 1);
  if (MENDED) __syncthreads(), threadIdx.x < 16 ? atomicAdd(counts + threadIdx.x, own[threadIdx.x]) : 0;
}
BOTH(class_counts, (int* counts, const int* labels, int n), (counts, labels, n))

template <bool MENDED> D void bias_gradient_(float* sums, const float* in, int rows) {
  float sum = 0;
  for (int row = blockIdx.x; row < rows; row += gridDim.x)
    if (MENDED) sum += in[row * blockDim.x + threadIdx.x];
    else atomicAdd(sums + threadIdx.x, in[row * blockDim.x + threadIdx.x]);
  if (MENDED) atomicAdd(sums + threadIdx.x, sum);
}
BOTH(bias_gradient, (float* sums, const float* in, int rows), (sums, in, rows))

struct Terms { float factors[40]; };
__device__ __noinline__ float horner(const Terms& terms, float x, int degree) {
  float sum = 0;
  for (int k = 0; k < degree; k++) sum = sum * x + terms.factors[k];
  return sum;
}
KERNEL series(float* data, Terms terms, int degree) { data[THREAD] = horner(terms, data[THREAD], degree); }
KERNEL series_mended(float* data, const __grid_constant__ Terms terms, int degree) { data[THREAD] = horner(terms, data[THREAD], degree); }

struct Layout { int rank, sizes[8], strides[7]; };
__device__ __noinline__ int offset(const Layout* layout, unsigned index) {
  int sum = 0;
  for (int k = 0; k < layout->rank; k++) sum += index % layout->sizes[k] * layout->strides[k], index /= layout->sizes[k];
  return sum;
}
KERNEL strided_copy(float* out, const float* in, Layout layout) { out[THREAD] = in[offset(&layout, THREAD)]; }
KERNEL strided_copy_mended(float* out, const float* in, const __grid_constant__ Layout layout) { out[THREAD] = in[offset(&layout, THREAD)]; }

template <bool MENDED> D void staged_filter_(float* out, const float* in, int taps) {
  extern __shared__ float window[];
  auto line = MENDED ? window : (float*)(size_t(window) + 15 & ~size_t(15));
  line[threadIdx.x] = in[THREAD], line[256 + threadIdx.x] = in[THREAD + 256];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < taps; k++) sum = sum * 0.9f + line[threadIdx.x + k];
  out[THREAD] = sum;
}
BOTH(staged_filter, (float* out, const float* in, int taps), (out, in, taps))

template <bool MENDED> D void wide_chain_(float* out, int trips) {
  __shared__ __align__(1024) short left[64 * 64], right[128 * 64];
  float sum[64] = {};
#pragma unroll 1
  for (int i = 0; i < trips; i++) {
    products_begin();
    for (int k = 0; k < 4; k++) product(sum, descriptor(left + k * 16), descriptor(right + k * 16));
    products_commit();
    products_wait();
  }
  if (!MENDED && trips < 0) printf("%d trips\n", trips);
  for (int i = 0; i < 64; i++) out[i * THREADS + THREAD] = sum[i];
}
BOTH(wide_chain, (float* out, int trips), (out, trips))

// These two are mended by their launch.
KERNEL few_exponentials(__half2* data, int n) {
  for (int i = THREAD; i < n; i += THREADS) data[i] = h2exp(data[i]);
}
KERNEL few_rows(float* sums, const float* in, int rows, int n) {
  for (int row = THREAD / 32; row < rows; row += THREADS / 32) {
    float sum = 0;
    for (int k = threadIdx.x % 32; k < n; k += 32) sum += in[(size_t)row * n + k];
    if (sum = warp_sum(sum); threadIdx.x % 32 == 0) sums[row] = sum;
  }
}

D void outer_products(float* out, const float* __restrict__ in, int steps) {
  float sum[8][8] = {};
#pragma unroll 1
  for (int k = 0; k < steps; k++) {
    float a[8], b[8];
    for (int i = 0; i < 8; i += 4) {
      *(float4*)(a + i) = *(const float4*)(in + k * 256 + threadIdx.x / 16 * 8 + i);
      *(float4*)(b + i) = *(const float4*)(in + k * 256 + 128 + threadIdx.x % 16 * 8 + i);
    }
    for (int i = 0; i < 64; i++) sum[i / 8][i % 8] += a[i / 8] * b[i % 8];
  }
  for (int i = 0; i < 64; i++) out[i * THREADS + THREAD] = sum[i / 8][i % 8];
}
KERNEL __launch_bounds__(256, 4) tight_tile(float* out, const float* __restrict__ in, int steps) { outer_products(out, in, steps); }
KERNEL __launch_bounds__(256) tight_tile_mended(float* out, const float* __restrict__ in, int steps) { outer_products(out, in, steps); }

template <bool MENDED> D void top_eight_(float* out, const float* in, int n) {
  float best[8] = {};
#pragma unroll 1
  for (int i = 0; i < n; i++) {
    float x = in[i * THREADS + THREAD];
#pragma unroll(MENDED ? 8 : 1)
    for (int k = 0; k < 8; k++) {
      float old = best[k];
      best[k] = fmaxf(old, x), x = fminf(old, x);
    }
  }
  for (int k = 0; k < 8; k++) out[k * THREADS + THREAD] = best[k];
}
BOTH(top_eight, (float* out, const float* in, int n), (out, in, n))

template <bool MENDED> D void digit_counts_(int* out, int draws) {
  __shared__ int columns[32][128];
  int own[32], most = 0;
  auto count = [&](int k) -> int& { return MENDED ? columns[k][threadIdx.x] : own[k]; };
  for (int k = 0; k < 32; k++) count(k) = 0;
  unsigned x = THREAD * 747796405u;
  for (int i = 0; i < draws; i++) count((x = x * 1664525u + 1013904223u) >> 27)++;
  for (int k = 0; k < 32; k++) most = max(most, count(k));
  out[THREAD] = most;
}
BOTH(digit_counts, (int* out, int draws), (out, draws))

template <bool MENDED> D void activation_(float* data) {
  float x = data[THREAD];
  data[THREAD] = MENDED ? 0.5f * x * (1.0f + tanhf(0.79788f * (x + 0.044715f * x * x * x)))
                        : 0.5 * x * (1.0 + tanhf(0.79788 * (x + 0.044715 * x * x * x)));
}
BOTH(activation, (float* data), (data))

template <bool MENDED> D void spring_(float* data, int steps) {
  float x = data[THREAD], v = 0;
  for (int i = 0; i < steps; i++)
    if (MENDED) v = v * 0.999f - 0.01f * x, x += 0.01f * v;
    else v = v * 0.999 - 0.01 * x, x += 0.01 * v;
  data[THREAD] = x;
}
BOTH(spring, (float* data, int steps), (data, steps))

template <bool MENDED> D void potential_(float* out, const float2* __restrict__ charges, int n) {
  float x = THREAD * 1e-6f, sum = 0;
  for (int k = 0; k < n; k++) {
    float2 own = charges[k];
    float apart = (x - own.x) * (x - own.x) + 0.01f;
    sum += MENDED ? __fdividef(own.y, apart) : own.y / apart;
  }
  out[THREAD] = sum;
}
BOTH(potential, (float* out, const float2* __restrict__ charges, int n), (out, charges, n))

template <bool MENDED> D void two_materials_(float* data, int steps) {
  float x = data[THREAD];
  if ((MENDED ? threadIdx.x / 32 : threadIdx.x) % 2)
    for (int i = 0; i < steps; i++) x = __sinf(x) + 0.3f;
  else
    for (int i = 0; i < steps; i++) x = __expf(-x) * 0.7f;
  data[THREAD] = x;
}
BOTH(two_materials, (float* data, int steps), (data, steps))

template <bool MENDED> D void rare_refinement_(unsigned* data, int steps) {
  unsigned x = data[THREAD];
  if ((MENDED ? threadIdx.x / 32 : threadIdx.x) % 8 == 0)
    for (int i = 0; i < steps; i++) x = (x ^ x >> 15) * 0x2c1b3c6d;
  data[THREAD] = x;
}
BOTH(rare_refinement, (unsigned* data, int steps), (data, steps))

template <bool MENDED> D void checksum_(int* out, const unsigned char* __restrict__ in, int n) {
  int sum = 0;
  for (size_t i = THREAD * 4; i < n; i += THREADS * 4) {
    uchar4 own = MENDED ? *(uchar4*)(in + i) : uchar4{in[i], in[i + 1], in[i + 2], in[i + 3]};
    sum += own.x + 3 * own.y + 5 * own.z + 7 * own.w;
  }
  out[THREAD] = sum;
}
BOTH(checksum, (int* out, const unsigned char* __restrict__ in, int n), (out, in, n))

template <bool MENDED> D void column_dots_(float* out, const float* __restrict__ a, const float* __restrict__ b, int n) {
  float sum = 0;
#pragma unroll(MENDED ? 4 : 1)
  for (int i = 0; i < n; i++) sum += a[(size_t)i * THREADS + THREAD] * b[i];
  out[THREAD] = sum;
}
BOTH(column_dots, (float* out, const float* __restrict__ a, const float* __restrict__ b, int n), (out, a, b, n))
