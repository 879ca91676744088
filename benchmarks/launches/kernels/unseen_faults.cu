// Everyday kernels with one fault each, and their twins, written without sight of the estimate.
#include <type_traits>
#include "pairs.cuh"

// Uncoalesced accesses.
template <bool MENDED> D void sobel_edges_(float* out, const float* in, int width, int height) {
  int x = blockIdx.x * 16 + (MENDED ? threadIdx.x : threadIdx.y), y = blockIdx.y * 16 + (MENDED ? threadIdx.y : threadIdx.x);
  if (x < 1 || y < 1 || x > width - 2 || y > height - 2) return;
  auto p = [&](int dx, int dy) { return in[(y + dy) * width + x + dx]; };
  float gx = p(1, -1) + 2 * p(1, 0) + p(1, 1) - p(-1, -1) - 2 * p(-1, 0) - p(-1, 1);
  float gy = p(-1, 1) + 2 * p(0, 1) + p(1, 1) - p(-1, -1) - 2 * p(0, -1) - p(1, -1);
  out[y * width + x] = fabsf(gx) + fabsf(gy);
}
BOTH(sobel_edges, (float* out, const float* in, int width, int height), (out, in, width, height))

template <bool MENDED> D void lattice_collide_(float* out, const float* in, float omega) {
  const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  auto place = [&](int q) { return MENDED ? q * THREADS + THREAD : THREAD * 9 + q; };
  float own[9], mass = 0, ux = 0, uy = 0;
#pragma unroll
  for (int q = 0; q < 9; q++) own[q] = in[place(q)], mass += own[q], ux += cx[q] * own[q], uy += cy[q] * own[q];
  ux = __fdividef(ux, mass), uy = __fdividef(uy, mass);
#pragma unroll
  for (int q = 0; q < 9; q++) {
    float along = 3 * (cx[q] * ux + cy[q] * uy), weight = q == 0 ? 4.f / 9 : q < 5 ? 1.f / 9 : 1.f / 36;
    out[place(q)] = own[q] + omega * (weight * mass * (1 + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy)) - own[q]);
  }
}
BOTH(lattice_collide, (float* out, const float* in, float omega), (out, in, omega))

template <bool MENDED> D void thomas_sweep_(float* __restrict__ upper, float* __restrict__ out, const float* __restrict__ diagonal, const float* __restrict__ right, int n) {
  float c = 0, d = 0;
  for (int k = 0; k < n; k++) {
    int i = MENDED ? k * THREADS + THREAD : THREAD * n + k;
    float scale = __fdividef(1, 2.5f + diagonal[i] + c);
    upper[i] = c = -scale, out[i] = d = (right[i] + d) * scale;
  }
}
BOTH(thomas_sweep, (float* __restrict__ upper, float* __restrict__ out, const float* __restrict__ diagonal, const float* __restrict__ right, int n), (upper, out, diagonal, right, n))

template <bool MENDED> D void banded_product_(double* y, const double* bands, const double* x, int width) {
  double sum = 0;
  for (int k = 0; k < width; k++) sum += bands[MENDED ? k * THREADS + THREAD : THREAD * width + k] * x[THREAD + k];
  y[THREAD] = sum;
}
BOTH(banded_product, (double* y, const double* bands, const double* x, int width), (y, bands, x, width))

D float uniform(unsigned& state) { return (state = state * 1664525u + 1013904223u) * 0x1p-32f + 0x1p-33f; }
template <bool MENDED> D void price_paths_(float* paths, int days) {
  unsigned state = THREAD * 2654435761u;
  float price = 100;
  for (int day = 0; day < days; day++) {
    float radius = __log2f(uniform(state)) * -1.386294f + 1e-6f;
    price *= __expf(0.0002f + 0.012f * radius * rsqrtf(radius) * __cosf(6.283185f * uniform(state)));
    paths[MENDED ? day * THREADS + THREAD : THREAD * days + day] = price;
  }
}
BOTH(price_paths, (float* paths, int days), (paths, days))

// Bank conflicts.
template <bool MENDED> D void warp_distance_(float* out, const float* a, const float* b, int tiles) {
  __shared__ float cost[33][33 + MENDED], other[32];
  int row = threadIdx.x;
  float own = a[THREAD], total = 0;
  cost[0][row + 1] = cost[row + 1][0] = row + 1, cost[0][0] = 0;
  for (int t = 0; t < tiles; t++) {
    other[row] = b[t * 32 + row];
    __syncwarp();
    for (int diagonal = 0; diagonal < 63; diagonal++) {
      int column = diagonal - row;
      if (column >= 0 && column < 32)
        cost[row + 1][column + 1] = fabsf(own - other[column]) + fminf(cost[row][column], fminf(cost[row][column + 1], cost[row + 1][column]));
      __syncwarp();
    }
    total += cost[32][row + 1];
  }
  out[THREAD] = total;
}
BOTH(warp_distance, (float* out, const float* a, const float* b, int tiles), (out, a, b, tiles))

template <bool MENDED> D void blelloch_(int* out, const int* in) {
  __shared__ int tree[1024 + 32];
  auto node = [&](int i) -> int& { return tree[MENDED ? i + (i >> 5) : i]; };
  int t = threadIdx.x, base = blockIdx.x * 1024;
  node(t) = in[base + t], node(t + 512) = in[base + t + 512];
  for (int step = 1; step < 1024; step *= 2) {
    __syncthreads();
    if (t < 512 / step) node(step * (2 * t + 2) - 1) += node(step * (2 * t + 1) - 1);
  }
  if (!t) node(1023) = 0;
  for (int step = 512; step; step /= 2) {
    __syncthreads();
    if (t < 512 / step) {
      int &left = node(step * (2 * t + 1) - 1), &right = node(step * (2 * t + 2) - 1), old = left, sum = right;
      left = sum, right = sum + old;
    }
  }
  __syncthreads();
  out[base + t] = node(t), out[base + t + 512] = node(t + 512);
}
BOTH(blelloch, (int* out, const int* in), (out, in))

template <bool MENDED> D void linear_layer_(float* out, const float* x, const float* w, int depth, int width) {
  __shared__ float left[32][64 + MENDED], right[32][64 + MENDED];
  int t = threadIdx.x;
  float sum[4][4] = {};
  for (int start = 0; start < depth; start += 32) {
#pragma unroll
    for (int j = 0; j < 8; j++) {
      int row = j * 8 + t / 32;
      left[t % 32][row] = x[(blockIdx.y * 64 + row) * depth + start + t % 32];
      right[t % 32][row] = w[(blockIdx.x * 64 + row) * depth + start + t % 32];
    }
    __syncthreads();
#pragma unroll 8
    for (int k = 0; k < 32; k++)
#pragma unroll
      for (int i = 0; i < 16; i++) sum[i / 4][i % 4] += left[k][i / 4 * 16 + t / 16] * right[k][i % 4 * 16 + t % 16];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 16; i++) out[(blockIdx.y * 64 + i / 4 * 16 + t / 16) * width + blockIdx.x * 64 + i % 4 * 16 + t % 16] = sum[i / 4][i % 4];
}
BOTH(linear_layer, (float* out, const float* x, const float* w, int depth, int width), (out, x, w, depth, width))

template <bool MENDED> D void decimate_(float* out, const float* in, const float* __restrict__ taps, int n) {
  __shared__ float samples[1200];
  auto sample = [&](unsigned i) -> float& { return samples[MENDED ? i + i / 32 : i]; };
#pragma unroll
  for (int j = 0; j < 9; j++) sample(j * 128 + threadIdx.x) = in[blockIdx.x * 1024 + j * 128 + threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < n; k++) sum += taps[k] * sample(threadIdx.x * 8 + k);
  out[THREAD] = sum;
}
BOTH(decimate, (float* out, const float* in, const float* __restrict__ taps, int n), (out, in, taps, n))

// Contended atomics.
template <bool MENDED> D void palette_sums_(unsigned* sums, const uchar4* pixels, int n) {
  __shared__ unsigned own[256];
  if (MENDED) own[threadIdx.x] = 0, __syncthreads();
  for (int i = THREAD; i < n; i += THREADS) {
    uchar4 p = pixels[i];
    unsigned* bin = (MENDED ? own : sums) + (p.x / 64 * 16 + p.y / 64 * 4 + p.z / 64);
    atomicAdd(bin, p.x), atomicAdd(bin + 64, p.y), atomicAdd(bin + 128, p.z), atomicAdd(bin + 192, 1);
  }
  if (MENDED) __syncthreads(), atomicAdd(sums + threadIdx.x, own[threadIdx.x]);
}
BOTH(palette_sums, (unsigned* sums, const uchar4* pixels, int n), (sums, pixels, n))

template <bool MENDED> D void image_loss_(float* losses, const float* guess, const float* truth) {
  int i = blockIdx.y * THREADS + THREAD;
  float loss = -truth[i] * __logf(guess[i] + 1e-6f) - (1 - truth[i]) * __logf(1.000001f - guess[i]);
  if (MENDED) loss = warp_sum(loss);
  if (!MENDED || threadIdx.x % 32 == 0) atomicAdd(losses + blockIdx.y, loss);
}
BOTH(image_loss, (float* losses, const float* guess, const float* truth), (losses, guess, truth))

template <bool MENDED> D void line_fit_(float* moments, const float2* points, int n) {
  __shared__ float parts[5][32];
  float sum[5] = {};
  for (int i = THREAD; i < n; i += THREADS) {
    float2 p = points[i];
    sum[0] += p.x, sum[1] += p.y, sum[2] += p.x * p.x, sum[3] += p.x * p.y, sum[4] += p.y * p.y;
  }
#pragma unroll
  for (int k = 0; k < 5; k++)
    if (!MENDED) atomicAdd(moments + k, sum[k]);
    else if (sum[k] = warp_sum(sum[k]); threadIdx.x % 32 == 0) parts[k][threadIdx.x / 32] = sum[k];
  if (!MENDED) return;
  __syncthreads();
  if (threadIdx.x >= 5) return;
  float total = 0;
  for (int warp = 0; warp < blockDim.x / 32; warp++) total += parts[threadIdx.x][warp];
  atomicAdd(moments + threadIdx.x, total);
}
BOTH(line_fit, (float* moments, const float2* points, int n), (moments, points, n))

// These three are mended by their launch.
KERNEL momentum_step(float4* weights, float4* speeds, const float4* slopes, int n) {
  for (int i = THREAD; i < n; i += THREADS) {
    float4 w = weights[i], v = speeds[i], g = slopes[i];
    speeds[i] = v = {0.9f * v.x + g.x, 0.9f * v.y + g.y, 0.9f * v.z + g.z, 0.9f * v.w + g.w};
    weights[i] = {w.x - 0.01f * v.x, w.y - 0.01f * v.y, w.z - 0.01f * v.z, w.w - 0.01f * v.w};
  }
}
KERNEL bond_values(float* out, const float* yields, int n, int coupons) {
  for (int i = THREAD; i < n; i += THREADS) {
    float rate = yields[i] * 0.1f, value = 0;
    for (int k = 1; k <= coupons; k++) value += 2.5f * __expf(-(rate + 0.0002f * k) * 0.5f * k);
    out[i] = value;
  }
}
KERNEL max_pool(float* out, const float2* in, int rows, int width) {
  for (int row = blockIdx.x; row < rows; row += gridDim.x)
    for (int x = threadIdx.x; x < width; x += blockDim.x) {
      float2 top = in[2 * row * width + x], bottom = in[(2 * row + 1) * width + x];
      out[row * width + x] = fmaxf(fmaxf(top.x, top.y), fmaxf(bottom.x, bottom.y));
    }
}

// Local arrays.
template <bool MENDED> D void bezier_points_(float* out, const float* in, const float* __restrict__ controls, int order) {
  int n = MENDED ? 8 : order;
  float t = in[THREAD], points[32];
#pragma unroll(MENDED ? 8 : 1)
  for (int k = 0; k < n; k++) points[k] = controls[blockIdx.x * 8 + k];
#pragma unroll(MENDED ? 8 : 1)
  for (int level = 1; level < n; level++)
    for (int k = 0; k < n - level; k++) points[k] += t * (points[k + 1] - points[k]);
  out[THREAD] = points[0];
}
BOTH(bezier_points, (float* out, const float* in, const float* __restrict__ controls, int order), (out, in, controls, order))

template <bool MENDED> D void moving_mean_(float* __restrict__ out, const float* __restrict__ in, int days) {
  float ring[30] = {}, sum = 0;
  auto step = [&](int day, int slot) {
    float x = in[day * THREADS + THREAD];
    sum += x - ring[slot], ring[slot] = x;
    out[day * THREADS + THREAD] = sum * (1.f / 30);
  };
  if (MENDED)
    for (int day = 0; day < days; day += 30)
#pragma unroll
      for (int slot = 0; slot < 30; slot++) step(day + slot, slot);
  else
    for (int day = 0; day < days; day++) step(day, day % 30);
}
BOTH(moving_mean, (float* __restrict__ out, const float* __restrict__ in, int days), (out, in, days))

// Spills.
D void attend(float* out, const float* queries, const float4* __restrict__ keys, const float4* __restrict__ values, int n) {
  float q[32], sum[32] = {}, total = 0;
#pragma unroll
  for (int k = 0; k < 32; k++) q[k] = queries[k * THREADS + THREAD];
#pragma unroll 1
  for (int j = 0; j < n; j++) {
    float score = 0;
#pragma unroll
    for (int k = 0; k < 8; k++) {
      float4 key = keys[j * 8 + k];
      score += q[4 * k] * key.x + q[4 * k + 1] * key.y + q[4 * k + 2] * key.z + q[4 * k + 3] * key.w;
    }
    total += score = __expf(score * 0.177f);
#pragma unroll
    for (int k = 0; k < 8; k++) {
      float4 v = values[j * 8 + k];
      sum[4 * k] += score * v.x, sum[4 * k + 1] += score * v.y, sum[4 * k + 2] += score * v.z, sum[4 * k + 3] += score * v.w;
    }
  }
#pragma unroll
  for (int k = 0; k < 32; k++) out[k * THREADS + THREAD] = __fdividef(sum[k], total);
}
KERNEL __launch_bounds__(128, 8) row_attention(float* out, const float* q, const float4* __restrict__ k, const float4* __restrict__ v, int n) { attend(out, q, k, v, n); }
KERNEL __launch_bounds__(128) row_attention_mended(float* out, const float* q, const float4* __restrict__ k, const float4* __restrict__ v, int n) { attend(out, q, k, v, n); }

D void lorenz_steps(double* state, int steps) {
  constexpr int N = 14;
  double x[N], half[N];
#pragma unroll
  for (int k = 0; k < N; k++) x[k] = state[k * THREADS + THREAD];
#pragma unroll 1
  for (int i = 0; i < steps; i++) {
#pragma unroll
    for (int k = 0; k < N; k++) half[k] = x[k] + 0.0025 * ((x[(k + 1) % N] - x[(k + N - 2) % N]) * x[(k + N - 1) % N] - x[k] + 8);
#pragma unroll
    for (int k = 0; k < N; k++) x[k] += 0.005 * ((half[(k + 1) % N] - half[(k + N - 2) % N]) * half[(k + N - 1) % N] - half[k] + 8);
  }
#pragma unroll
  for (int k = 0; k < N; k++) state[k * THREADS + THREAD] = x[k];
}
KERNEL __maxnreg__(40) lorenz_ensemble(double* state, int steps) { lorenz_steps(state, steps); }
KERNEL lorenz_ensemble_mended(double* state, int steps) { lorenz_steps(state, steps); }

// Stray doubles. Real is the type of the literals.
template <bool MENDED> D void to_luma_chroma_(uchar4* out, const uchar4* in) {
  using Real = std::conditional_t<MENDED, float, double>;
  uchar4 p = in[THREAD];
  float r = p.x * (1.f / 255), g = p.y * (1.f / 255), b = p.z * (1.f / 255);
  float y = Real(0.299) * r + Real(0.587) * g + Real(0.114) * b;
  float u = Real(0.564) * (b - y) + Real(0.5), v = Real(0.713) * (r - y) + Real(0.5);
  out[THREAD] = make_uchar4(y * 255, u * 255, v * 255, p.w);
}
BOTH(to_luma_chroma, (uchar4* out, const uchar4* in), (out, in))

template <bool MENDED> D void lennard_jones_(float4* forces, const float4* __restrict__ atoms, int n) {
  using Real = std::conditional_t<MENDED, float, double>;
  float4 own = atoms[THREAD], sum = {};
  for (int j = 0; j < n; j++) {
    float4 other = atoms[blockIdx.x * blockDim.x + j];
    float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
    float r2 = __fdividef(1, dx * dx + dy * dy + dz * dz + 0.5f), r6 = r2 * r2 * r2;
    float push = Real(48.0) * r6 * (r6 - Real(0.5)) * r2;
    sum.x += push * dx, sum.y += push * dy, sum.z += push * dz;
  }
  forces[THREAD] = sum;
}
BOTH(lennard_jones, (float4* forces, const float4* __restrict__ atoms, int n), (forces, atoms, n))

// Divergence. The twins give whole warps the same kind of work.
template <bool MENDED> D void rate_models_(float* out, const float* in, int steps) {
  unsigned state = THREAD * 2654435761u, model = (MENDED ? THREAD / 32 : THREAD) % 3;
  float rate = in[THREAD] * 0.1f + 0.01f, sum = 0;
  if (model == 0)
    for (int i = 0; i < steps; i++) sum += rate += 0.02f * (0.04f - rate) + 0.004f * (uniform(state) - 0.5f);
  else if (model == 1)
    for (int i = 0; i < steps; i++) sum += rate = fmaxf(1e-5f, rate + 0.02f * (0.04f - rate) + 0.02f * rate * rsqrtf(rate) * (uniform(state) - 0.5f));
  else
    for (int i = 0; i < steps; i++) sum += rate *= __expf(0.05f * (uniform(state) - 0.5f));
  out[THREAD] = __expf(-sum * 0.01f);
}
BOTH(rate_models, (float* out, const float* in, int steps), (out, in, steps))

template <bool MENDED> D void substeps_(float4* out, const float4* in, int least) {
  int steps = least << (MENDED ? blockIdx.x : threadIdx.x) % 4;
  float4 p = in[THREAD];
  float dt = __fdividef(1, steps);
  for (int i = 0; i < steps; i++) {
    float near = rsqrtf(p.x * p.x + p.y * p.y + 0.1f), pull = dt * near * near * near;
    p.z -= pull * p.x, p.w -= pull * p.y, p.x += dt * p.z, p.y += dt * p.w;
  }
  out[THREAD] = p;
}
BOTH(substeps, (float4* out, const float4* in, int least), (out, in, least))

// Divergent reads of constant memory.
__constant__ float four_bit_levels[16];
template <bool MENDED> D void four_bit_dot_(float* out, const unsigned* packed, const float4* __restrict__ x, int words) {
  __shared__ float copy[16];
  if (MENDED) {
    if (threadIdx.x < 16) copy[threadIdx.x] = four_bit_levels[threadIdx.x];
    __syncthreads();
  }
  float sum = 0;
  for (int j = 0; j < words; j++) {
    unsigned word = packed[j * THREADS + THREAD];
    auto level = [&](int k) { return (MENDED ? copy : four_bit_levels)[word >> 4 * k & 15]; };
    float4 a = x[2 * j], b = x[2 * j + 1];
    sum += level(0) * a.x + level(1) * a.y + level(2) * a.z + level(3) * a.w + level(4) * b.x + level(5) * b.y + level(6) * b.z + level(7) * b.w;
  }
  out[THREAD] = sum;
}
BOTH(four_bit_dot, (float* out, const unsigned* packed, const float4* __restrict__ x, int words), (out, packed, x, words))

__constant__ float quantiser_steps[64];
template <bool MENDED> D void quantise_blocks_(short* out, const float* in, const float* __restrict__ copy) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * THREADS + x;
  out[i] = __float2int_rn(in[i] * (MENDED ? copy : quantiser_steps)[y % 8u * 8 + x % 8u]);
}
BOTH(quantise_blocks, (short* out, const float* in, const float* __restrict__ copy), (out, in, copy))

// One each of the rest.
D void add_by_swapping(double* to, double x) {
  auto word = (unsigned long long*)to;
  unsigned long long old = *word, assumed;
  do assumed = old, old = atomicCAS(word, assumed, __double_as_longlong(x + __longlong_as_double(assumed)));
  while (assumed != old);
}
template <bool MENDED> D void deposit_charge_(double* mesh, const float* places, int cells) {
  float x = places[THREAD] * cells;
  int cell = min(int(x), cells - 1);
  double part = x - cell;
  if (MENDED) atomicAdd(mesh + cell, 1 - part), atomicAdd(mesh + cell + 1, part);
  else add_by_swapping(mesh + cell, 1 - part), add_by_swapping(mesh + cell + 1, part);
}
BOTH(deposit_charge, (double* mesh, const float* places, int cells), (mesh, places, cells))

struct Frustum { float planes[6][4]; };
__device__ __noinline__ float clearance(const Frustum& frustum, float4 ball) {
  float least = 1e30f;
  for (auto& p : frustum.planes) least = fminf(least, p[0] * ball.x + p[1] * ball.y + p[2] * ball.z + p[3] + ball.w);
  return least;
}
KERNEL cull_spheres(bool* seen, const float4* balls, Frustum frustum) { seen[THREAD] = clearance(frustum, balls[THREAD]) > 0; }
KERNEL cull_spheres_mended(bool* seen, const float4* balls, const __grid_constant__ Frustum frustum) { seen[THREAD] = clearance(frustum, balls[THREAD]) > 0; }

template <bool MENDED> D void match_pattern_(float* out, const float* signal, int length, int fits) {
  __shared__ float staged[512];
  const float* from = signal + blockIdx.x * 192;
  if (MENDED || fits) {
    for (int i = threadIdx.x; i < 192 + length; i += 192) staged[i] = from[i];
    __syncthreads();
    from = staged;
  }
  float sum = 0;
  for (int k = 0; k < length; k++) sum += fabsf(from[threadIdx.x + k] - from[k]);
  out[THREAD] = sum;
}
BOTH(match_pattern, (float* out, const float* signal, int length, int fits), (out, signal, length, fits))

template <bool MENDED> D void checked_projection_(float* out, const int4* in, int tiles) {
  __shared__ __align__(1024) short left[64 * 64], right[128 * 64];
  float sum[64] = {};
  if (!MENDED && tiles <= 0) printf("nothing to project in block %d\n", blockIdx.x);
  for (int i = threadIdx.x; i < 1024; i += 128) ((int4*)right)[i] = in[i];
#pragma unroll 1
  for (int t = 0; t < tiles; t++) {
    for (int j = 0; j < 4; j++) ((int4*)left)[j * 128 + threadIdx.x] = in[t * 512 + j * 128 + threadIdx.x];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    products_begin();
    for (int k = 0; k < 4; k++) product(sum, descriptor(left + k * 16), descriptor(right + k * 16));
    products_commit();
    products_wait();
    __syncthreads();
  }
  for (int i = 0; i < 64; i++) out[i * THREADS + THREAD] = sum[i];
}
BOTH(checked_projection, (float* out, const int4* in, int tiles), (out, in, tiles))

template <bool MENDED> D void lehmer_draws_(float* out, unsigned modulus, int draws) {
  unsigned long long state = THREAD + 1;
  float sum = 0;
  for (int i = 0; i < draws; i++) {
    state = state * 48271 % (MENDED ? 2147483647ull : modulus);
    sum += fmaxf(unsigned(state) * 0x1p-31f - 0.5f, 0);
  }
  out[THREAD] = sum;
}
BOTH(lehmer_draws, (float* out, unsigned modulus, int draws), (out, modulus, draws))

template <bool MENDED> D void flatten_layers_(float4* out, const float* __restrict__ layers, int n) {
  float4 sum = {};
  for (int k = 0; k < n; k++) {
    const float* own = layers + ((size_t)k * THREADS + THREAD) * 4;
    float4 p = MENDED ? *(const float4*)own : float4{own[0], own[1], own[2], own[3]};
    sum = {sum.x + p.w * (p.x - sum.x), sum.y + p.w * (p.y - sum.y), sum.z + p.w * (p.z - sum.z), sum.w + p.w * (1 - sum.w)};
  }
  out[THREAD] = sum;
}
BOTH(flatten_layers, (float4* out, const float* __restrict__ layers, int n), (out, layers, n))

D void discount(float* returns, const float* rewards, int steps) {
  float sum = 0;
#pragma unroll 8
  for (int t = 0; t < steps; t++) returns[(size_t)t * THREADS + THREAD] = sum = 0.99f * sum + rewards[(size_t)t * THREADS + THREAD];
}
KERNEL running_returns(float* returns, const float* rewards, int steps) { discount(returns, rewards, steps); }
KERNEL running_returns_mended(float* __restrict__ returns, const float* __restrict__ rewards, int steps) { discount(returns, rewards, steps); }
