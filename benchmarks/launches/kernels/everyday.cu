// Ordinary kernels, whose launches judge the estimate of a launch's time.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>
#include "../wide_product.cuh"
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)

D float warp_sum(float x) {
  for (int by = 16; by; by /= 2) x += __shfl_xor_sync(~0u, x, by);
  return x;
}
template <class F> D float block_fold(float x, F fold) {
  __shared__ float parts[32];
  for (int by = 16; by; by /= 2) x = fold(x, __shfl_xor_sync(~0u, x, by));
  __syncthreads();
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = x;
  __syncthreads();
  x = parts[0];
  for (int i = 1; i < blockDim.x / 32; i++) x = fold(x, parts[i]);
  return x;
}
D float block_sum(float x) { return block_fold(x, [](float a, float b) { return a + b; }); }

KERNEL vector_add(float* c, const float* a, const float* b, int n) {
  if (int i = THREAD; i < n) c[i] = a[i] + b[i];
}
KERNEL triad(double2* c, const double2* a, const double2* b, double s, long long n) {
  for (long long i = THREAD; i < n; i += THREADS) c[i] = {a[i].x + s * b[i].x, a[i].y + s * b[i].y};
}
KERNEL fill(float* out, int n) {
  if (int i = THREAD; i < n) out[i] = i;
}
KERNEL shifted_copy(float* out, const float* in, int shift, int n) {
  if (int i = THREAD; i < n) out[i] = in[i + shift];
}
KERNEL strided_read(float* out, const float* in, int stride, int n) {
  if (int i = THREAD; i < n) out[i] = in[(size_t)i * stride];
}
KERNEL gather(float* out, const float* table, const int* index, int n) {
  if (int i = THREAD; i < n) out[i] = table[index[i]];
}
KERNEL scatter(float* out, const float* in, const int* index, int n) {
  if (int i = THREAD; i < n) out[index[i]] = in[i];
}
KERNEL embedding(float4* out, const float4* table, const int* ids, int width) {
  const float4* row = table + (size_t)ids[blockIdx.x] * width;
  for (int i = threadIdx.x; i < width; i += blockDim.x) out[(size_t)blockIdx.x * width + i] = row[i];
}
KERNEL to_grey(unsigned char* out, const unsigned char* rgb, int w, int h) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * w + x;
  if (x < w && y < h) out[i] = 0.3f * rgb[3 * i] + 0.59f * rgb[3 * i + 1] + 0.11f * rgb[3 * i + 2];
}
KERNEL gelu(half2* out, const half2* in, int n) {
  auto one = [](float x) { return 0.5f * x * (1 + tanhf(0.79788f * (x + 0.044715f * x * x * x))); };
  if (int i = THREAD; i < n) out[i] = __floats2half2_rn(one(__low2float(in[i])), one(__high2float(in[i])));
}
KERNEL adam(float* p, float* m, float* v, const float* g, float rate, int n) {
  for (int i = THREAD; i < n; i += THREADS) {
    float first = m[i] = 0.9f * m[i] + 0.1f * g[i], second = v[i] = 0.99f * v[i] + 0.01f * g[i] * g[i];
    p[i] -= rate * first / (sqrtf(second) + 1e-8f);
  }
}
KERNEL tree_sum(float* out, const float* in, int n) {
  extern __shared__ float held[];
  held[threadIdx.x] = THREAD < n ? in[THREAD] : 0;
  for (int by = blockDim.x / 2; by; by /= 2) {
    __syncthreads();
    if (threadIdx.x < by) held[threadIdx.x] += held[threadIdx.x + by];
  }
  if (!threadIdx.x) out[blockIdx.x] = held[0];
}
KERNEL interleaved_sum(float* out, const float* in) {
  __shared__ float held[1024];
  held[threadIdx.x] = in[THREAD];
  for (int by = 1; by < blockDim.x; by *= 2) {
    __syncthreads();
    if (threadIdx.x % (2 * by) == 0) held[threadIdx.x] += held[threadIdx.x + by];
  }
  if (!threadIdx.x) out[blockIdx.x] = held[0];
}
KERNEL dot(float* out, const float* a, const float* b, int n) {
  float sum = 0;
  for (int i = THREAD; i < n; i += THREADS) sum += a[i] * b[i];
  if (sum = block_sum(sum); !threadIdx.x) atomicAdd(out, sum);
}
KERNEL column_sums(float* out, const float* in, int rows, int columns) {
  float sum = 0;
  for (int row = 0; row < rows; row++) sum += in[(size_t)row * columns + THREAD];
  out[THREAD] = sum;
}
KERNEL softmax(float* out, const float* in, int n) {
  in += (size_t)blockIdx.x * n, out += (size_t)blockIdx.x * n;
  float most = -1e30f, sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) most = fmaxf(most, in[i]);
  most = block_fold(most, [](float a, float b) { return fmaxf(a, b); });
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += __expf(in[i] - most);
  sum = 1 / block_sum(sum);
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = __expf(in[i] - most) * sum;
}
KERNEL rms_norm(half* out, const half* in, const half* gain, int n) {
  size_t row = (size_t)(THREAD / 32) * n;
  float sum = 0;
  for (int i = threadIdx.x % 32; i < n; i += 32) sum += float(in[row + i]) * float(in[row + i]);
  float scale = rsqrtf(warp_sum(sum) / n + 1e-6f);
  for (int i = threadIdx.x % 32; i < n; i += 32) out[row + i] = float(in[row + i]) * scale * float(gain[i]);
}
KERNEL block_scan(int* out, const int* in) {
  __shared__ int held[2][1024];
  int side = 0, t = threadIdx.x;
  held[0][t] = in[THREAD];
  for (int by = 1; by < blockDim.x; by *= 2, side ^= 1) {
    __syncthreads();
    held[side ^ 1][t] = held[side][t] + (t >= by ? held[side][t - by] : 0);
  }
  out[THREAD] = held[side][t];
}
KERNEL bitonic(float* data) {
  __shared__ float held[1024];
  int t = threadIdx.x, n = 2 * blockDim.x;
  data += blockIdx.x * n;
  held[t] = data[t], held[t + n / 2] = data[t + n / 2];
  for (int size = 2; size <= n; size *= 2)
    for (int by = size / 2; by; by /= 2) {
      __syncthreads();
      int i = 2 * t - (t & by - 1);
      float a = held[i], b = held[i + by];
      held[i] = i & size ? fmaxf(a, b) : fminf(a, b), held[i + by] = i & size ? fminf(a, b) : fmaxf(a, b);
    }
  __syncthreads();
  data[t] = held[t], data[t + n / 2] = held[t + n / 2];
}
KERNEL jacobi(float* out, const float* in, int w, int h) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * w + x;
  if (x > 0 && y > 0 && x < w - 1 && y < h - 1) out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - w] + in[i + w]);
}
KERNEL laplace(double* out, const double* in, int n) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
  size_t plane = n * n, i = z * plane + y * n + x;
  if (min(x, min(y, z)) > 0 && max(x, max(y, z)) < n - 1)
    out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - plane] + in[i + plane] - 6 * in[i];
}
KERNEL blur(float* out, const float* __restrict__ in, const float* __restrict__ weights, int w, int h, int r) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = -r; dy <= r; dy++)
    for (int dx = -r; dx <= r; dx++)
      sum += *weights++ * in[min(max(y + dy, 0), h - 1) * w + min(max(x + dx, 0), w - 1)];
  out[y * w + x] = sum;
}
__constant__ float taps[64];
KERNEL fir(float* out, const float* in) {
  __shared__ float held[256 + 64];
  for (int i = threadIdx.x; i < 256 + 64; i += 256) held[i] = in[blockIdx.x * 256 + i];
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 64; k++) sum += taps[k] * held[threadIdx.x + k];
  out[THREAD] = sum;
}
KERNEL sparse_rows(float* y, const int* starts, const int* columns, const float* values, const float* x) {
  float sum = 0;
  for (int i = starts[THREAD]; i < starts[THREAD + 1]; i++) sum += values[i] * x[columns[i]];
  y[THREAD] = sum;
}
KERNEL binary_search(int* out, const int* sorted, const int* keys, int n) {
  int low = 0, high = n, key = keys[THREAD];
  while (low < high)
    if (int middle = (low + high) / 2; sorted[middle] < key) low = middle + 1;
    else high = middle;
  out[THREAD] = low;
}
KERNEL follow_links(int* out, const int* next, int hops) {
  int at = THREAD;
  for (int i = 0; i < hops; i++) at = next[at];
  out[THREAD] = at;
}
KERNEL recurrence(float* out, const float* a, const float* b, int steps) {
  float state = 0;
#pragma unroll 1
  for (size_t i = THREAD; i < (size_t)steps * THREADS; i += THREADS) out[i] = state = a[i] * state + b[i];
}

KERNEL naive_gemm(float* c, const float* a, const float* b, int n) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}
// Tiles of 128 × 128, and 8 × 8 sums for each of 256 threads.
KERNEL __launch_bounds__(256) blocked_gemm(float* c, const float* a, const float* b, int n) {
  __shared__ __align__(16) float as[8][128], bs[8][128];
  int t = threadIdx.x, tx = t % 16 * 4, ty = t / 16 * 4;
  float sum[8][8] = {}, x[8], y[8];
  for (int k = 0; k < n; k += 8) {
    float4 own = *(float4*)(a + (blockIdx.y * 128 + t / 2) * n + k + t % 2 * 4);
    for (int i = 0; i < 4; i++) as[t % 2 * 4 + i][t / 2] = (&own.x)[i];
    *(float4*)&bs[t / 32][t % 32 * 4] = *(float4*)(b + (k + t / 32) * n + blockIdx.x * 128 + t % 32 * 4);
    __syncthreads();
#pragma unroll
    for (int j = 0; j < 8; j++) {
      for (int i = 0; i < 8; i++) y[i] = as[j][ty + i % 4 + i / 4 * 64], x[i] = bs[j][tx + i % 4 + i / 4 * 64];
      for (int i = 0; i < 64; i++) sum[i / 8][i % 8] += y[i / 8] * x[i % 8];
    }
    __syncthreads();
  }
  for (int i = 0; i < 16; i++)
    *(float4*)(c + (blockIdx.y * 128 + ty + i / 2 % 4 + i / 8 * 64) * n + blockIdx.x * 128 + tx + i % 2 * 64) =
        {sum[i / 2][i % 2 * 4], sum[i / 2][i % 2 * 4 + 1], sum[i / 2][i % 2 * 4 + 2], sum[i / 2][i % 2 * 4 + 3]};
}
using namespace nvcuda::wmma;
KERNEL fragment_gemm(float* c, const half* a, const half* b, int n) {
  int x = THREAD / 32 * 16, y = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 16)
    load_matrix_sync(left, a + y * n + k, n), load_matrix_sync(right, b + x * n + k, n), mma_sync(sum, left, right, sum);
  store_matrix_sync(c + y * n + x, sum, n, mem_row_major);
}
// Tiles of 128 × 128 × 32 in three stages of cp.async, for eight warps.
KERNEL __launch_bounds__(256) staged_gemm(float* c, const half* a, const half* b, int n) {
  extern __shared__ __align__(128) half stages[][2][128][40];
  int t = threadIdx.x, y = t / 64 * 32, x = t / 32 % 2 * 64;
  auto fetch = [&](int k) {
    for (int row = t / 4; row < 128 && k * 32 < n; row += 64) {
      __pipeline_memcpy_async(&stages[k % 3][0][row][t % 4 * 8], a + (blockIdx.y * 128 + row) * n + k * 32 + t % 4 * 8, 16);
      __pipeline_memcpy_async(&stages[k % 3][1][row][t % 4 * 8], b + (blockIdx.x * 128 + row) * n + k * 32 + t % 4 * 8, 16);
    }
    __pipeline_commit();
  };
  fragment<matrix_a, 16, 16, 16, half, row_major> left[2];
  fragment<matrix_b, 16, 16, 16, half, col_major> right[4];
  fragment<accumulator, 16, 16, 16, float> sum[8];
  for (auto& each : sum) fill_fragment(each, 0);
  fetch(0), fetch(1);
  for (int k = 0; k < n / 32; k++) {
    __pipeline_wait_prior(1);
    __syncthreads();
    fetch(k + 2);
#pragma unroll
    for (int j = 0; j < 32; j += 16) {
      for (int i = 0; i < 2; i++) load_matrix_sync(left[i], &stages[k % 3][0][y + 16 * i][j], 40);
      for (int i = 0; i < 4; i++) load_matrix_sync(right[i], &stages[k % 3][1][x + 16 * i][j], 40);
      for (int i = 0; i < 8; i++) mma_sync(sum[i], left[i / 4], right[i % 4], sum[i]);
    }
  }
#pragma unroll
  for (int i = 0; i < 8; i++)
    store_matrix_sync(c + (blockIdx.y * 128 + y + i / 4 * 16) * n + blockIdx.x * 128 + x + i % 4 * 16, sum[i], n, mem_row_major);
}
// One warp copies tiles, which lie packed in memory, and two warpgroups multiply them.
KERNEL __launch_bounds__(288) specialised_gemm(float* c, const half* a, const half* b, int tiles, int count) {
  extern __shared__ __align__(1024) half ring[][2][128 * 64];
  __shared__ uint64_t full[8], empty[8];
  int t = threadIdx.x;
  if (t < count) init(full + t, 1), init(empty + t, 2), proxy_fence();
  __syncthreads();
  float sum[64] = {};
  if (t == 256)
    for (int i = 0, stage = 0, phase = 1; i < tiles; i++) {
      wait(empty + stage, phase);
      expect(full + stage, sizeof ring[0]);
      bulk_in(ring[stage][0], a + ((size_t)blockIdx.y * tiles + i) * 8192, 16384, full + stage);
      bulk_in(ring[stage][1], b + ((size_t)blockIdx.x * tiles + i) * 8192, 16384, full + stage);
      if (++stage == count) stage = 0, phase ^= 1;
    }
  if (t >= 256) return;
  for (int i = 0, stage = 0, phase = 0; i < tiles; i++) {
    wait(full + stage, phase);
    products_begin();
    for (int k = 0; k < 64; k += 16) product(sum, descriptor(ring[stage][0] + t / 128 * 4096 + k), descriptor(ring[stage][1] + k));
    products_commit();
    products_wait();
    if (t % 128 == 0) arrive(empty + stage);
    if (++stage == count) stage = 0, phase ^= 1;
  }
  for (int i = 0; i < 64; i++) c[((size_t)(blockIdx.y * gridDim.x + blockIdx.x) * 64 + i) * 256 + t] = sum[i];
}
KERNEL nbody(float4* force, const float4* bodies, int n) {
  extern __shared__ float4 tile[];
  float4 own = bodies[THREAD], sum = {};
  for (int first = 0; first < n; first += blockDim.x) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int i = 0; i < blockDim.x; i++) {
      float x = tile[i].x - own.x, y = tile[i].y - own.y, z = tile[i].z - own.z;
      float near = rsqrtf(x * x + y * y + z * z + 1e-4f), pull = tile[i].w * near * near * near;
      sum.x += x * pull, sum.y += y * pull, sum.z += z * pull;
    }
    __syncthreads();
  }
  force[THREAD] = sum;
}
KERNEL nearest_centre(int* out, const float* points, const float* __restrict__ centres, int count) {
  float own[16], best = 1e30f;
  int which = 0;
  for (int d = 0; d < 16; d++) own[d] = points[(size_t)d * THREADS + THREAD];
  for (int k = 0; k < count; k++) {
    float sum = 0;
    for (int d = 0; d < 16; d++) sum += (own[d] - centres[16 * k + d]) * (own[d] - centres[16 * k + d]);
    if (sum < best) best = sum, which = k;
  }
  out[THREAD] = which;
}
KERNEL mandelbrot(int* out, int size, int most) {
  int column = THREAD, row = blockIdx.y * blockDim.y + threadIdx.y, i = 0;
  float a = 3.f * column / size - 2, b = 3.f * row / size - 1.5f;
  for (float x = 0, y = 0; i < most && x * x + y * y < 4; i++) {
    float next = x * x - y * y + a;
    y = 2 * x * y + b, x = next;
  }
  out[row * size + column] = i;
}
KERNEL option_prices(float* out, const float* spot, const float* strike, const float* years, int n) {
  if (int i = THREAD; i < n) {
    float s = 5 + 25 * spot[i], k = 1 + 99 * strike[i], t = 0.25f + 9 * years[i];
    float spread = 0.3f * sqrtf(t), d = (logf(s / k) + 0.065f * t) / spread;
    out[i] = s * normcdff(d) - k * expf(-0.02f * t) * normcdff(d - spread);
  }
}
KERNEL monte_carlo(int* out, int draws) {
  unsigned state = THREAD * 2654435761u + 1;
  auto draw = [&] { return state ^= state << 13, state ^= state >> 17, (state ^= state << 5) * 0x1p-32f; };
  int inside = 0;
  for (int i = 0; i < draws; i++) {
    float x = draw(), y = draw();
    inside += x * x + y * y < 1;
  }
  out[THREAD] = inside;
}
KERNEL hash_rounds(unsigned long long* data, int rounds) {
  unsigned long long x = data[THREAD];
  for (int i = 0; i < rounds; i++) x = (x ^ x >> 29) * 0x9E3779B97F4A7C15ull + i;
  data[THREAD] = x;
}
KERNEL pendulums(double* angles, int steps) {
  double angle = angles[THREAD], speed = 0;
  for (int i = 0; i < steps; i++) speed -= 0.01 * sin(angle), angle += 0.01 * speed;
  angles[THREAD] = angle;
}
KERNEL fourier(float2* out, const float* __restrict__ in, int n) {
  float2 sum = {};
  for (int i = 0; i < n; i++) {
    float turn = 6.2831853f / n * (i * THREAD & n - 1);
    sum.x += in[i] * __cosf(turn), sum.y -= in[i] * __sinf(turn);
  }
  out[THREAD] = sum;
}
KERNEL lower_triangle(float* y, const float* a, const float* x, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i <= blockIdx.x; i += blockDim.x) sum += a[(size_t)blockIdx.x * n + i] * x[i];
  if (sum = block_sum(sum); !threadIdx.x) y[blockIdx.x] = sum;
}
KERNEL scatter_add(float* out, const float* in, const int* index, int n) {
  if (int i = THREAD; i < n) atomicAdd(out + index[i], in[i]);
}
