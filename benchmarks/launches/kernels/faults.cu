// Kernels with one fault each. A name that ends in _mended does the same work, after the advice.
#include "pairs.cuh"

template <bool MENDED> D void tile_transpose_(float* out, const float* in, int n) {
  __shared__ float tile[32][32 + MENDED];
  for (int y = threadIdx.y; y < 32; y += 8) tile[y][threadIdx.x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) out[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][y];
}
BOTH(tile_transpose, (float* out, const float* in, int n), (out, in, n))

template <bool MENDED> D void transpose_(float* out, const float* in, int n) {
  if constexpr (MENDED) tile_transpose_<true>(out, in, n);
  else for (int k = 0, x = THREAD, y = blockIdx.y * 32 + threadIdx.y; k < 32; k += 8) out[x * n + y + k] = in[(y + k) * n + x];
}
BOTH(transpose, (float* out, const float* in, int n), (out, in, n))

template <bool MENDED> D void gemv_(float* y, const float* a, const float* x, int n) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[MENDED ? (size_t)k * THREADS + THREAD : (size_t)THREAD * n + k] * x[k];
  y[THREAD] = sum;
}
BOTH(gemv, (float* y, const float* a, const float* x, int n), (y, a, x, n))

template <bool MENDED> D void matrix_add_(float* c, const float* a, const float* b, int n) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y, i = MENDED ? y * n + x : x * n + y;
  c[i] = a[i] + b[i];
}
BOTH(matrix_add, (float* c, const float* a, const float* b, int n), (c, a, b, n))

template <bool MENDED> D void particles_(float* p, float step) {
  auto field = [&](int k) -> float& { return p[MENDED ? (size_t)k * THREADS + THREAD : (size_t)THREAD * 16 + k]; };
  float moved[3];
  for (int k = 0; k < 3; k++) moved[k] = field(k) + step * field(8 + k);
  for (int k = 0; k < 3; k++) field(k) = moved[k];
}
BOTH(particles, (float* p, float step), (p, step))

template <bool MENDED> D void gram_(float* c, const float* a, int n) {
  __shared__ float left[32][32], right[32][32 + MENDED];
  int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k += 32) {
    left[y][x] = a[(blockIdx.y * 32 + y) * n + k + x], right[y][x] = a[(blockIdx.x * 32 + y) * n + k + x];
    __syncthreads();
    for (int j = 0; j < 32; j++) sum += left[y][j] * right[x][j];
    __syncthreads();
  }
  c[(blockIdx.y * 32 + y) * n + THREAD] = sum;
}
BOTH(gram, (float* c, const float* a, int n), (c, a, n))

template <bool MENDED> D void own_bins_(int* out, int rounds) {
  __shared__ int bins[256 * 16];
  auto bin = [&](int k) -> int& { return bins[MENDED ? k * 256 + threadIdx.x : threadIdx.x * 16 + k]; };
  for (int k = 0; k < 16; k++) bin(k) = 0;
  for (int i = 0; i < rounds; i++) bin((i * 7 + blockIdx.x) % 16) += i;
  out[THREAD] = bin(rounds % 16);
}
BOTH(own_bins, (int* out, int rounds), (out, rounds))

__constant__ float curve[512];
template <bool MENDED> D void look_up_(float* out, const float* copy, int rounds) {
  float sum = 0;
  for (int i = 0; i < rounds; i++) sum += (MENDED ? copy : curve)[(threadIdx.x + 3 * i) % 512] * i;
  out[THREAD] = sum;
}
BOTH(look_up, (float* out, const float* __restrict__ copy, int rounds), (out, copy, rounds))

template <bool MENDED> D void swapped_sum_(double* total, const double* in) {
  double own = in[THREAD];
  if (MENDED) return void(atomicAdd(total, own));
  auto word = (unsigned long long*)total;
  for (auto guess = *word;;) {
    auto found = atomicCAS(word, guess, __double_as_longlong(__longlong_as_double(guess) + own));
    if (found == guess) return;
    guess = found;
  }
}
BOTH(swapped_sum, (double* total, const double* in), (total, in))

template <bool MENDED> D void atomic_sum_(float* total, const float* in) {
  __shared__ float parts[32];
  if (!MENDED) return void(atomicAdd(total, in[THREAD]));
  float sum = warp_sum(in[THREAD]);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) sum = warp_sum(threadIdx.x < blockDim.x / 32 ? parts[threadIdx.x] : 0);
  if (!threadIdx.x) atomicAdd(total, sum);
}
BOTH(atomic_sum, (float* total, const float* in), (total, in))

template <bool MENDED> D void histogram_(int* counts, const unsigned char* in, int n) {
  __shared__ int own[256];
  if (MENDED) own[threadIdx.x] = 0, __syncthreads();
  for (int i = THREAD; i < n; i += THREADS) atomicAdd((MENDED ? own : counts) + in[i], 1);
  if (MENDED) __syncthreads(), atomicAdd(counts + threadIdx.x, own[threadIdx.x]);
}
BOTH(histogram, (int* counts, const unsigned char* in, int n), (counts, in, n))

struct Knots { float heights[96]; };
__device__ __noinline__ float between(const Knots& knots, float x) {
  int i = x * 95;
  return knots.heights[i] + (x * 95 - i) * (knots.heights[i + 1] - knots.heights[i]);
}
KERNEL spline(float* data, Knots knots) { data[THREAD] = between(knots, data[THREAD]); }
KERNEL spline_mended(float* data, const __grid_constant__ Knots knots) { data[THREAD] = between(knots, data[THREAD]); }

template <bool MENDED> D void diffuse_(float* data, int rounds) {
  extern __shared__ char room[];
  auto line = (float*)(MENDED ? room + (-at(room) & 63) : (char*)(size_t(room) + 63 & ~size_t(63)));
  float own = data[THREAD];
  for (int i = 0; i < rounds; i++) {
    line[threadIdx.x] = own;
    __syncthreads();
    own = 0.5f * (line[(threadIdx.x + 1) % 256] + line[(threadIdx.x + 255) % 256]);
    __syncthreads();
  }
  data[THREAD] = own;
}
BOTH(diffuse, (float* data, int rounds), (data, rounds))

template <bool MENDED> D void chained_(float* out, int trips) {
  __shared__ __align__(1024) short tiles[2][64 * 64];
  float sum[8] = {};
#pragma unroll 1
  for (int i = 0; i < trips; i++) {
    products_begin();
    for (int k = 0; k < 8; k++) product(sum, descriptor(tiles[0] + k % 4 * 16), descriptor(tiles[1] + k % 4 * 16));
    products_commit();
    products_wait();
  }
  if (!MENDED && trips < 0) printf("%d trips\n", trips);
  for (int i = 0; i < 8; i++) out[i * THREADS + THREAD] = sum[i];
}
BOTH(chained, (float* out, int trips), (out, trips))

// These two are mended by their launch.
KERNEL few_blocks(float* y, const float* x, float a, int n) {
  for (int i = THREAD; i < n; i += THREADS) y[i] += a * x[i];
}
KERNEL few_roots(float* data, int n) {
  for (int i = THREAD; i < n; i += THREADS) {
    float x = data[i], root = 1;
    for (int k = 0; k < 40; k++) root = root * (1.5f - 0.5f * x * root * root);
    data[i] = root;
  }
}

D void waves(float* data, int rounds) {
  float held[48];
#pragma unroll
  for (int k = 0; k < 48; k++) held[k] = data[(size_t)k * THREADS + THREAD];
#pragma unroll 1
  for (int i = 0; i < rounds; i++)
#pragma unroll
    for (int k = 0; k < 48; k++) held[k] = 0.5f * held[k] + 0.25f * (held[(k + 1) % 48] + held[(k + 29) % 48]);
#pragma unroll
  for (int k = 0; k < 48; k++) data[(size_t)k * THREADS + THREAD] = held[k];
}
KERNEL __launch_bounds__(256, 8) crowded(float* data, int rounds) { waves(data, rounds); }
KERNEL __launch_bounds__(256) crowded_mended(float* data, int rounds) { waves(data, rounds); }

template <bool MENDED> D void window_(float* data, int rounds) {
  float last[16];
  for (int k = 0; k < 16; k++) last[k] = data[THREAD] + k;
  for (int i = 0; i < rounds; i++)
#pragma unroll(MENDED ? 16 : 2)
    for (int k = 0; k < 16; k++) last[k] = last[k] * 0.75f + last[(k + 5) % 16];
  data[THREAD] = last[0];
}
BOTH(window, (float* data, int rounds), (data, rounds))

template <bool MENDED> D void logistic_(float* data, int rounds) {
  float x = data[THREAD];
  for (int i = 0; i < rounds; i++) x = MENDED ? 3.7f * x * (1.0f - x) : 3.7 * x * (1.0 - x);
  data[THREAD] = x;
}
BOTH(logistic, (float* data, int rounds), (data, rounds))

template <bool MENDED> D void fraction_(float* data, int rounds) {
  float x = data[THREAD] + 1, sum = 1;
  for (int i = 0; i < rounds; i++) sum = MENDED ? 1 + __fdividef(x, sum) : 1 + x / sum;
  data[THREAD] = sum;
}
BOTH(fraction, (float* data, int rounds), (data, rounds))

template <bool MENDED> D void by_kind_(float* data, int rounds) {
  float x = data[THREAD];
  switch ((MENDED ? threadIdx.x / 32 : threadIdx.x) % 4) {
    case 0: for (int i = 0; i < rounds; i++) x = x * x * 0.5f + 0.1f; break;
    case 1: for (int i = 0; i < rounds; i++) x = x * 0.9f + x * x * 0.05f; break;
    case 2: for (int i = 0; i < rounds; i++) x = (1 - x) * x * 2.5f; break;
    default: for (int i = 0; i < rounds; i++) x = fabsf(x - 0.4f) * 1.5f;
  }
  data[THREAD] = x;
}
BOTH(by_kind, (float* data, int rounds), (data, rounds))

template <bool MENDED> D void quads_(float* out, const float* __restrict__ weights, int n) {
  const float* own = weights + threadIdx.x * 4;
  float sum = 0;
#pragma unroll 2
  for (int i = 0; i < n; i++, own += 1024 * (i % 8 ? 1 : -7)) {
    float4 w = MENDED ? *(float4*)own : float4{own[0], own[1], own[2], own[3]};
    sum = sum * w.x + w.y * w.z + w.w;
  }
  out[THREAD] = sum;
}
BOTH(quads, (float* out, const float* __restrict__ weights, int n), (out, weights, n))

template <bool MENDED> D void one_at_a_time_(float* out, const float* __restrict__ in, int n) {
  float most = 0;
#pragma unroll(MENDED ? 8 : 1)
  for (int i = 0; i < n; i++) most = fmaxf(most, in[(size_t)i * THREADS + THREAD]);
  out[THREAD] = most;
}
BOTH(one_at_a_time, (float* out, const float* __restrict__ in, int n), (out, in, n))
