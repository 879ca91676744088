// Kernels as people write them. benchmarks/gpu/launches.py has a launch for each.
#include <cassert>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>
namespace cg = cooperative_groups;
#define KERNEL extern "C" __global__ void
#define INDEX int(blockIdx.x * blockDim.x + threadIdx.x)

KERNEL saxpy(float* y, const float* x, float a, int n) {
  if (INDEX < n) y[INDEX] = a * x[INDEX] + y[INDEX];
}
KERNEL strided_vectors(float4* y, const float4* x, int n) {
  for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) {
    float4 v = x[i];
    y[i] = {v.w * v.x, v.y + v.z, fminf(v.x, v.y), -v.z};
  }
}
KERNEL tree_sum(float* out, const float* x, int n) {
  extern __shared__ float partial[];
  partial[threadIdx.x] = INDEX < n ? x[INDEX] : 0;
  __syncthreads();
  for (int step = blockDim.x / 2; step; step /= 2) {
    if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
    __syncthreads();
  }
  if (!threadIdx.x) out[blockIdx.x] = partial[0];
}
KERNEL shuffled_sum(double* out, const double* x, int n) {
  __shared__ double warps[32];
  double v = INDEX < n ? x[INDEX] * x[INDEX] : 0;
  for (int step = 16; step; step /= 2) v += __shfl_down_sync(~0u, v, step);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  v = warps[threadIdx.x];  // most of these are unset, and are dropped
  v = threadIdx.x < blockDim.x / 32 ? v : 0;
  for (int step = 16; step; step /= 2) v += __shfl_xor_sync(~0u, v, step);
  if (!threadIdx.x) out[blockIdx.x] = v;
}
KERNEL warp_tail(int* out, const int* x) {
  __shared__ int s[64];
  int t = threadIdx.x, v = s[t] = x[INDEX];
  __syncthreads();
  if (t >= 32) return;
  for (int step = 32; step; step /= 2) {
    v += s[t + step];
    __syncwarp();
    s[t] = v;
    __syncwarp();
  }
  if (!t) out[blockIdx.x] = v;
}
KERNEL last_block_sum(float* out, float* partial, unsigned* done, const float* x) {
  __shared__ bool is_last;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  float v = cg::reduce(warp, x[INDEX], cg::plus<float>());
  if (!warp.thread_rank()) partial[INDEX / 32] = v;
  __threadfence();
  __syncthreads();
  if (!threadIdx.x) is_last = atomicInc(done, gridDim.x - 1) == gridDim.x - 1;
  __syncthreads();
  if (is_last && !threadIdx.x)
    for (int i = 0; i < gridDim.x * blockDim.x / 32; i++) *out += partial[i];
}
KERNEL transpose(float* out, const float* in, int width, int height) {
  __shared__ float tile[32][33];
  int x = blockIdx.x * 32, y = blockIdx.y * 32, tx = threadIdx.x;
  for (int j = threadIdx.y; j < 32; j += 8)
    if (x + tx < width && y + j < height) tile[j][tx] = in[(y + j) * width + x + tx];
  __syncthreads();
  for (int j = threadIdx.y; j < 32; j += 8)
    if (y + tx < height && x + j < width) out[(x + j) * height + y + tx] = tile[tx][j];
}
KERNEL tiled_gemm(float* c, const float* a, const float* b, int n) {
  __shared__ float as[16][16], bs[16][16];
  int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; k += 16) {
    as[threadIdx.y][threadIdx.x] = a[row * n + k + threadIdx.x];
    bs[threadIdx.y][threadIdx.x] = b[(k + threadIdx.y) * n + column];
    __syncthreads();
    for (int j = 0; j < 16; j++) sum += as[threadIdx.y][j] * bs[j][threadIdx.x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}
KERNEL fragment_gemm(float* c, const half* a, const half* b, int n) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) half staged[4][256];
  fragment<matrix_a, 16, 16, 16, half, row_major> x;
  fragment<matrix_b, 16, 16, 16, half, row_major> y;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  int warp = threadIdx.x / 32, row = blockIdx.x * 16;
  for (int k = 0; k < n; k += 16) {
    for (int i = threadIdx.x % 32; i < 256; i += 32) staged[warp][i] = b[(k + i / 16) * n + warp * 16 + i % 16];
    __syncwarp();
    load_matrix_sync(x, a + row * n + k, n);
    load_matrix_sync(y, staged[warp], 16);
    mma_sync(sum, x, y, sum);
    __syncwarp();
  }
  store_matrix_sync(c + row * n + warp * 16, sum, n, mem_row_major);
}
__constant__ float weights[7] = {.05f, .1f, .2f, .3f, .2f, .1f, .05f};
KERNEL stencil(float* out, const float* in, int n) {
  int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
  if (min(x, min(y, z)) < 1 || max(x, max(y, z)) >= n - 1) return;
  int i = (z * n + y) * n + x, steps[] = {-n * n, -n, -1, 0, 1, n, n * n};
  float sum = 0;
  for (int k = 0; k < 7; k++) sum += weights[(k + x) % 7] * in[i + steps[k]];
  out[i] = sum;
}
KERNEL histogram(unsigned* bins, const unsigned char* x, int n) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) atomicAdd(own + x[i], 1);
  __syncthreads();
  atomicAdd(bins + threadIdx.x, own[threadIdx.x]);
}
KERNEL float_atomics(float* sums, const float* x) {
  __shared__ float own[4];
  if (threadIdx.x < 4) own[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(own + threadIdx.x % 4, x[INDEX]);
  __syncthreads();
  if (threadIdx.x < 4) atomicAdd(sums + threadIdx.x, own[threadIdx.x]);
  atomicAdd(sums + 4, x[INDEX]);
}
KERNEL swap_maximum(float* most, const float* x) {
  int *word = (int*)most, old = *word, seen;
  do old = atomicCAS(word, seen = old, __float_as_int(fmaxf(x[INDEX], __int_as_float(old))));
  while (old != seen);
}
KERNEL locked(int* total, int* lock, const int* x) {
  if (threadIdx.x % 16) return;
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence();
  *total += x[INDEX];
  __threadfence();
  atomicExch(lock, 0);
}
KERNEL bitonic(int* keys) {
  __shared__ int s[256];
  int t = threadIdx.x;
  s[t] = keys[INDEX];
  __syncthreads();
  for (int k = 2; k <= 256; k *= 2)
    for (int j = k / 2; j; j /= 2) {
      if (int other = t ^ j; other > t && (s[t] > s[other]) == !(t & k)) {
        int own = s[t];
        s[t] = s[other], s[other] = own;
      }
      __syncthreads();
    }
  keys[INDEX] = s[t];
}
KERNEL sparse_rows(float* y, const int* starts, const int* columns, const float* values, const float* x) {
  float sum = 0;
  for (int i = starts[INDEX]; i < starts[INDEX + 1]; i++) sum += values[i] * x[columns[i]];
  y[INDEX] = sum;
}
KERNEL mandelbrot(unsigned short* out) {
  float cx = threadIdx.x / 20.f - 2.2f, cy = blockIdx.x / 8.f - 1, x = 0, y = 0;
  int i = 0;
  for (; i < 200 && x * x + y * y < 4; i++) {
    float next = fmaf(x, x, fmaf(-y, y, cx));
    y = fmaf(2 * x, y, cy), x = next;
  }
  out[INDEX] = i;
}
KERNEL divisions(long long* out, const long long* x, const int* y) {
  long long a = x[INDEX];
  int b = y[INDEX] | 1;
  out[INDEX] = a / b + a % (x[INDEX ^ 1] >> 20 | 1) + int(a) / b + unsigned(a) % b + a / 1000;
}
KERNEL exact_maths(double* out, const float* x) {
  float a = x[INDEX], b = x[INDEX ^ 1] * (INDEX % 5 ? 1 : 1e-38f);
  out[INDEX] = double(b / a) + sqrtf(fabsf(b)) + sqrt(fabs(double(a))) / (b + 3.0);
}
KERNEL library_maths(double* out, const double* x) {
  double a = x[INDEX];
  out[INDEX] = sin(a * (INDEX % 7 ? 3 : 1e9)) + exp(a) + sinf(float(a) * (INDEX % 3 ? 2 : 1e6f));
}
KERNEL softmax(float* out, const float* x) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  float v = x[INDEX], e = expf(v - cg::reduce(warp, v, cg::greater<float>()));
  out[INDEX] = e / cg::reduce(warp, e, cg::plus<float>());
}
KERNEL halves(half2* out, const half2* x) {
  half2 v = x[INDEX];
  out[INDEX] = __hfma2(v, __lowhigh2highlow(v), __floats2half2_rn(__low2float(v) * 3.1f, INDEX));
}
KERNEL bytes_in_place(unsigned char* text, int n) {
  if (INDEX < n && text[INDEX] >= 'a') text[INDEX] -= 32;
}
KERNEL compact(int* out, int* counts, const int* x) {
  int v = x[INDEX];
  unsigned keep = __ballot_sync(~0u, v & 1), same = __match_any_sync(~0u, v & 7), lane = threadIdx.x % 32;
  if (v & 1) out[INDEX - lane + __popc(keep & ((1u << lane) - 1))] = v + __popc(same);
  int count = __syncthreads_count(v & 2);
  if (!threadIdx.x) counts[blockIdx.x] = count;
}
KERNEL insertion_sort(int* out, const int* x, int n) {
  int own[12];
  for (int i = 0; i < n; i++) {
    int v = x[INDEX * n + i], j = i;
    for (; j && own[j - 1] > v; j--) own[j] = own[j - 1];
    own[j] = v;
  }
  out[INDEX] = own[n / 2];
}
__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
KERNEL recursion(int* out, const int* x) { out[INDEX] = fibonacci(x[INDEX] & 7); }

struct Shape { __device__ virtual int area(int x) const = 0; };
struct Square : Shape { __device__ int area(int x) const override { return x * x; } };
struct Strip : Shape { __device__ int area(int x) const override { return 3 * x; } };
__device__ int twice(int x) { return 2 * x; }
__device__ int flipped(int x) { return ~x; }
__device__ int (*actions[])(int) = {twice, flipped};
__device__ int primes[] = {2, 3, 5, 7}, *second = primes + 1;
KERNEL dispatch(int* out, const int* x) {
  Square square;
  Strip strip;
  const Shape* volatile shape = x[INDEX] & 2 ? (Shape*)&square : &strip;
  int v = shape->area(actions[x[INDEX] & 1](x[INDEX])) + second[INDEX % 3];
  switch (x[INDEX] >> 2 & 7) {
    case 0: v += 11; break;
    case 1: v *= x[0]; break;
    case 2: v ^= x[1]; break;
    case 3: v -= x[2]; break;
    case 4: v |= x[3]; break;
    case 5: v &= x[4]; break;
    case 6: v >>= x[5] & 7; break;
  }
  out[INDEX] = v;
}
struct Settings { float scale; int shift; const float* in; float table[4]; };
KERNEL by_value(float* out, Settings settings) {
  out[INDEX] = settings.in[INDEX + settings.shift] * settings.scale + settings.table[INDEX % 4];
}
KERNEL heap(int* out, const int* x) {
  int* own = (int*)malloc(16);
  assert(own);
  for (int i = 0; i < 4; i++) own[i] = x[INDEX] + i;
  out[INDEX] = own[x[INDEX] & 3];
  free(own);
}
KERNEL printing(const float* x) {
  if (INDEX == 3)
    printf("%d|%5u|%-4x|%c|%s|%.3f|%e|%lld|%g|%%|%08.2f\n", -INDEX, 7u, 255, 'k', "text", x[3], x[4], 1ll << 40, 1e-5, 2.5);
}
KERNEL producers(int* out, const int* x, int rounds) {
  __shared__ int slot[32];
  int lane = threadIdx.x % 32, sum = 0;
  for (int i = 0; i < rounds; i++)
    if (threadIdx.x < 32) {
      if (i) asm volatile("bar.sync 2, 64;" ::: "memory");
      slot[lane] = x[i * 32 + lane];
      asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      sum = 3 * sum + slot[31 - lane];
      if (i + 1 < rounds) asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  out[INDEX] = sum;
}
KERNEL two_stages(float* out, const float4* x, int tiles) {
  __shared__ float4 stages[2][64];
  float sum = 0;
  __pipeline_memcpy_async(&stages[0][threadIdx.x], x + threadIdx.x, 16);
  __pipeline_commit();
  for (int i = 0; i < tiles; i++) {
    if (i + 1 < tiles) __pipeline_memcpy_async(&stages[~i & 1][threadIdx.x], x + (i + 1) * 64 + threadIdx.x, 16);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    sum += stages[i & 1][63 - threadIdx.x].y;
    __syncthreads();
  }
  out[INDEX] = sum;
}
KERNEL whole_grid(int* out, int* between, const int* x) {
  between[INDEX] = 2 * x[INDEX];
  cg::this_grid().sync();
  out[INDEX] = between[gridDim.x * blockDim.x - 1 - INDEX];
}
KERNEL wide_tiles(int* out, const int* x) {
  __shared__ cg::block_tile_memory<256> scratch;
  auto tile = cg::tiled_partition<64>(cg::this_thread_block(scratch));
  out[INDEX] = cg::reduce(tile, x[INDEX], cg::plus<int>());
}
