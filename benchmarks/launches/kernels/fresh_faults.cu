// More everyday kernels with one fault each, and their twins, written without sight of the estimate.
#include <type_traits>
#include "pairs.cuh"
#define IN const float* __restrict__
#define OUT float* __restrict__

// Uncoalesced accesses.
template <bool MENDED> D void batch_norm_apply_(OUT out, IN in, IN scale, IN shift, int pixels) {
  for (int k = threadIdx.y; k < 32; k += 8) {
    int pixel = blockIdx.x * 32 + (MENDED ? threadIdx.x : k), channel = blockIdx.y * 32 + (MENDED ? k : threadIdx.x);
    out[channel * pixels + pixel] = fmaxf(in[channel * pixels + pixel] * scale[channel] + shift[channel], 0);
  }
}
BOTH(batch_norm_apply, (OUT out, IN in, IN scale, IN shift, int pixels), (out, in, scale, shift, pixels))

// A table of twelve fields, kept by rows or by columns.
template <bool MENDED> D void order_revenue_(OUT out, IN table, float before) {
  auto field = [&](int k) { return table[MENDED ? k * THREADS + THREAD : THREAD * 12 + k]; };
  float price = field(2), discount = field(5), tax = field(7), shipped = field(10);
  out[THREAD] = price * (1 - discount) * (1 + tax) * (shipped < before);
}
BOTH(order_revenue, (OUT out, IN table, float before), (out, table, before))

template <bool MENDED> D void cosine_scores_(OUT out, IN rows, IN query, int length) {
  float dot = 0, square = 0;
  if (MENDED) {
    int lane = threadIdx.x % 32;
    for (int r = 0; r < 32; r++) {
      const float* row = rows + (THREAD - lane + r) * length;
      float d = 0, s = 0;
      for (int k = lane; k < length; k += 32) d += row[k] * query[k], s += row[k] * row[k];
      d = warp_sum(d), s = warp_sum(s);
      if (lane == r) dot = d, square = s;
    }
  } else {
    const float* row = rows + THREAD * length;
    for (int k = 0; k < length; k++) dot += row[k] * query[k], square += row[k] * row[k];
  }
  out[THREAD] = dot * rsqrtf(square);
}
BOTH(cosine_scores, (OUT out, IN rows, IN query, int length), (out, rows, query, length))

template <bool MENDED> D void acoustic_step_(OUT next, IN now, IN last, IN speed, int n) {
  int a = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.z * blockDim.z + threadIdx.z;
  int x = MENDED ? a : c, z = MENDED ? c : a, i = (z * n + y) * n + x;
  if (min(x, min(y, z)) < 1 || max(x, max(y, z)) > n - 2) return;
  float around = now[i - 1] + now[i + 1] + now[i - n] + now[i + n] + now[i - n * n] + now[i + n * n];
  next[i] = 2 * now[i] - last[i] + speed[i] * (around - 6 * now[i]);
}
BOTH(acoustic_step, (OUT next, IN now, IN last, IN speed, int n), (next, now, last, speed, n))

// Each document's weighted score over its features.
template <bool MENDED> D void naive_bayes_(OUT out, IN counts, IN weights, int features) {
  float score[3] = {};
  for (int k = 0; k < features; k++) {
    float x = __log2f(1 + counts[MENDED ? k * THREADS + THREAD : THREAD * features + k]);
#pragma unroll
    for (int c = 0; c < 3; c++) score[c] += x * weights[c * features + k];
  }
  out[THREAD] = fmaxf(score[0], fmaxf(score[1], score[2]));
}
BOTH(naive_bayes, (OUT out, IN counts, IN weights, int features), (out, counts, weights, features))

// Bank conflicts.
template <bool MENDED> D void american_puts_(OUT out, IN strikes, int steps) {
  __shared__ float values[128][48 + MENDED];
  float* own = values[threadIdx.x];
  float strike = 80 + 40 * strikes[THREAD], lowest = 100 * __powf(0.98f, steps), price = lowest;
  for (int k = 0; k <= steps; k++) own[k] = fmaxf(strike - price, 0), price *= 1.04123f;
  for (int step = steps; step > 0; step--) {
    price = lowest *= 1.02041f;
    for (int k = 0; k < step; k++) own[k] = fmaxf(0.497f * own[k] + 0.502f * own[k + 1], strike - price), price *= 1.04123f;
  }
  out[THREAD] = own[0];
}
BOTH(american_puts, (OUT out, IN strikes, int steps), (out, strikes, steps))

// A warp factors a matrix, with a row to each lane.
template <bool MENDED> D void batched_cholesky_(OUT out, IN in, int n) {
  __shared__ float matrices[4][32][32 + MENDED];
  auto a = matrices[threadIdx.x / 32];
  int lane = threadIdx.x % 32, first = THREAD / 32 * 1024 + lane;
  for (int r = 0; r < 32; r++) a[r][lane] = in[first + r * 32] + (r == lane ? 32 : 0);
  __syncwarp();
  for (int column = 0; column < n; column++) {
    float sum = a[lane][column];
    for (int k = 0; k < column; k++) sum -= a[lane][k] * a[column][k];
    sum *= rsqrtf(__shfl_sync(~0u, sum, column));
    a[lane][column] = lane >= column ? sum : 0;
    __syncwarp();
  }
  for (int r = 0; r < 32; r++) out[first + r * 32] = a[r][lane];
}
BOTH(batched_cholesky, (OUT out, IN in, int n), (out, in, n))

template <bool MENDED> D void chamfer_tiles_(OUT out, IN in, int width) {
  __shared__ float tile[64][64 + MENDED];
  int t = threadIdx.x, first = blockIdx.y * 64 * width + blockIdx.x * 64 + t;
  for (int r = 0; r < 64; r++) tile[r][t] = 64 * in[first + r * width];
  __syncthreads();
  float best = 1e9f;
#pragma unroll 1
  for (int k = 0; k < 64; k++) tile[t][k] = best = fminf(best + 1, tile[t][k]);
#pragma unroll 1
  for (int k = 63; k >= 0; k--) tile[t][k] = best = fminf(best + 1, tile[t][k]);
  __syncthreads();
  best = 1e9f;
  for (int k = 0; k < 64; k++) tile[k][t] = best = fminf(best + 1, tile[k][t]);
  for (int k = 63; k >= 0; k--) out[first + k * width] = best = fminf(best + 1, tile[k][t]);
}
BOTH(chamfer_tiles, (OUT out, IN in, int width), (out, in, width))

// Three stages of a Walsh-Hadamard transform of 2048 values, held in bit-reversed order.
template <bool MENDED> D void walsh_spectrum_(OUT out, IN in) {
  __shared__ float s[2048 + 64];
  auto at = [&](int i) -> float& { return s[MENDED ? i + (i >> 6) : i]; };
  int t = threadIdx.x, first = blockIdx.x * 2048;
  for (int j = 0, i = t; j < 8; j++, i += 256) at(__brev(i) >> 21) = in[first + i];
  __syncthreads();
  for (int half = 256; half < 2048; half *= 2) {
    for (int j = 0, k = t; j < 4; j++, k += 256) {
      int i = 2 * k - (k & half - 1);
      float a = at(i), b = at(i + half);
      at(i) = a + b, at(i + half) = a - b;
    }
    __syncthreads();
  }
  for (int j = 0, i = t; j < 8; j++, i += 256) out[first + i] = at(__brev(i) >> 21);
}
BOTH(walsh_spectrum, (OUT out, IN in), (out, in))

// Contended atomics.
template <bool MENDED> D void kinetic_energy_(double* total, const float4* __restrict__ bodies) {
  float4 b = bodies[THREAD];
  double energy = 0.5f * b.w * (b.x * b.x + b.y * b.y + b.z * b.z);
  if (MENDED) {
    for (int by = 16; by; by /= 2) energy += __shfl_xor_sync(~0u, energy, by);
    if (threadIdx.x % 32) return;
  }
  atomicAdd(total, energy);
}
BOTH(kinetic_energy, (double* total, const float4* __restrict__ bodies), (total, bodies))

template <bool MENDED> D void hourly_traffic_(unsigned* totals, const int* __restrict__ seconds, const unsigned char* __restrict__ packets, int n) {
  __shared__ unsigned own[24];
  if (MENDED) {
    if (threadIdx.x < 24) own[threadIdx.x] = 0;
    __syncthreads();
  }
  for (int i = THREAD; i < n; i += THREADS) atomicAdd((MENDED ? own : totals) + unsigned(seconds[i]) / 3600 % 24, packets[i]);
  if (MENDED) {
    __syncthreads();
    if (threadIdx.x < 24) atomicAdd(totals + threadIdx.x, own[threadIdx.x]);
  }
}
BOTH(hourly_traffic, (unsigned* totals, const int* __restrict__ seconds, const unsigned char* __restrict__ packets, int n), (totals, seconds, packets, n))

template <bool MENDED> D void norm_weight_slope_(float* slope, IN above, IN normed, int rows) {
  float sum = 0;
  for (int row = blockIdx.x * blockDim.y + threadIdx.y; row < rows; row += gridDim.x * blockDim.y) {
    float term = above[row * 64 + threadIdx.x] * normed[row * 64 + threadIdx.x];
    if (MENDED) sum += term;
    else atomicAdd(slope + threadIdx.x, term);
  }
  if (MENDED) atomicAdd(slope + threadIdx.x, sum);
}
BOTH(norm_weight_slope, (float* slope, IN above, IN normed, int rows), (slope, above, normed, rows))

// Small grids: the twin is a wider launch.
KERNEL tone_map(uchar4* __restrict__ out, const float4* __restrict__ in, int n, float exposure) {
  auto curve = [&](float x) { return x *= exposure, (unsigned char)(255 * __powf(__fdividef(x, 1 + x), 0.4545f)); };
  for (int i = THREAD; i < n; i += THREADS) {
    float4 p = in[i];
    out[i] = make_uchar4(curve(p.x), curve(p.y), curve(p.z), 255);
  }
}

KERNEL kernel_density(OUT out, IN points, IN samples, int n, int count) {
  for (int i = THREAD; i < n; i += THREADS) {
    float x = points[i], sum = 0;
    for (int k = 0; k < count; k++) sum += __expf(-50 * (x - samples[k]) * (x - samples[k]));
    out[i] = sum;
  }
}

KERNEL row_entropy(OUT out, IN chances, int rows, int length) {
  for (int row = THREAD / 32; row < rows; row += THREADS / 32) {
    float sum = 0;
    for (int k = threadIdx.x % 32; k < length; k += 32) {
      float p = chances[row * length + k];
      sum -= p * __log2f(p + 1e-9f);
    }
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) out[row] = sum;
  }
}

// Local arrays and spills.
template <bool MENDED> D void biquad_cascade_(OUT out, IN in, int samples, int sections) {
  float first[8] = {}, second[8] = {};
  for (int t = 0; t < samples; t++) {
    float x = in[t * THREADS + THREAD];
    auto section = [&](int s) {
      float y = 0.2f * x + first[s];
      first[s] = 0.4f * x + 0.37f * y + second[s], second[s] = 0.2f * x - 0.19f * y, x = y;
    };
    if (MENDED) {
#pragma unroll
      for (int s = 0; s < 8; s++)
        if (s < sections) section(s);
    } else {
#pragma unroll 1
      for (int s = 0; s < sections; s++) section(s);
    }
    out[t * THREADS + THREAD] = x;
  }
}
BOTH(biquad_cascade, (OUT out, IN in, int samples, int sections), (out, in, samples, sections))

template <bool MENDED> D void orientation_bins_(OUT out, IN angles, IN strengths, int pixels) {
  float bins[9] = {};
  for (int k = 0; k < pixels; k++) {
    int bin = min(int(angles[k * THREADS + THREAD] * 9), 8);
    float strength = strengths[k * THREADS + THREAD];
    if (MENDED) {
#pragma unroll
      for (int b = 0; b < 9; b++) bins[b] += b == bin ? strength : 0;
    } else {
      bins[bin] += strength;
    }
  }
#pragma unroll
  for (int b = 0; b < 9; b++) out[b * THREADS + THREAD] = bins[b];
}
BOTH(orientation_bins, (OUT out, IN angles, IN strengths, int pixels), (out, angles, strengths, pixels))

// A min-plus product, with 8 by 8 results a thread.
D void shortest_hops_(OUT out, IN from, IN to, int n, int depth) {
  __shared__ float a[8][128], b[8][128];
  int x = threadIdx.x % 16, y = threadIdx.x / 16;
  float best[8][8];
#pragma unroll
  for (int i = 0; i < 64; i++) best[i / 8][i % 8] = 1e30f;
  for (int first = 0; first < depth; first += 8) {
    for (int i = threadIdx.x; i < 1024; i += 256) {
      int at = (first + i / 128) * n + i % 128;
      a[i / 128][i % 128] = from[at + blockIdx.y * 128], b[i / 128][i % 128] = to[at + blockIdx.x * 128];
    }
    __syncthreads();
#pragma unroll 1
    for (int k = 0; k < 8; k++)
#pragma unroll
      for (int i = 0; i < 64; i++) best[i / 8][i % 8] = fminf(best[i / 8][i % 8], a[k][i / 8 * 16 + y] + b[k][i % 8 * 16 + x]);
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 64; i++) out[(blockIdx.y * 128 + i / 8 * 16 + y) * n + blockIdx.x * 128 + i % 8 * 16 + x] = best[i / 8][i % 8];
}
KERNEL __launch_bounds__(256, 4) shortest_hops(OUT out, IN from, IN to, int n, int depth) { shortest_hops_(out, from, to, n, depth); }
KERNEL __launch_bounds__(256, 2) shortest_hops_mended(OUT out, IN from, IN to, int n, int depth) { shortest_hops_(out, from, to, n, depth); }

// Stray doubles: literals without their suffix.
#define LITERAL(x) std::conditional_t<MENDED, float, double>(x)
template <bool MENDED> D void spiking_neurons_(OUT spikes, IN currents, int steps) {
  float v = -65, u = -13, current = 20 * currents[THREAD], count = 0;
  for (int t = 0; t < steps; t++) {
    v += LITERAL(0.25) * (LITERAL(0.04) * v * v + 5 * v + 140 - u + current);
    u += LITERAL(0.005) * (LITERAL(0.2) * v - u);
    bool fired = v >= 30;
    count += fired, u += fired ? 8 : 0, v = fired ? -65 : v;
  }
  spikes[THREAD] = count;
}
BOTH(spiking_neurons, (OUT spikes, IN currents, int steps), (spikes, currents, steps))

template <bool MENDED> D void dew_points_(OUT out, IN warmth, IN humidity) {
  float t = 40 * warmth[THREAD];
  float g = log(LITERAL(0.01) + humidity[THREAD]) + LITERAL(17.62) * t / (LITERAL(243.12) + t);
  float vapour = LITERAL(6.112) * exp(LITERAL(1.0) * g);
  out[THREAD] = LITERAL(243.12) * g / (LITERAL(17.62) - g) + LITERAL(0.5555) * (vapour - 10);
}
BOTH(dew_points, (OUT out, IN warmth, IN humidity), (out, warmth, humidity))

// Divergence. Three kinds of voice alternate; the twin gives each warp one kind.
template <bool MENDED> D void voice_power_(OUT out, IN pitches, int samples) {
  int i = MENDED ? blockIdx.x * 96 + threadIdx.x % 32 * 3 + threadIdx.x / 32 : THREAD;
  float step = 0.05f * pitches[i], phase = 0, low = 0, band = 0, sum = 0;
  if (i % 3 == 0) {
    for (int t = 0; t < samples; t++) phase += step, low = __sinf(phase + 0.3f * low), sum += low * low;
  } else if (i % 3 == 1) {
    for (int t = 0; t < samples; t++) {
      phase += step, phase -= phase > 1 ? 2 : 0;
      low += 0.1f * band, band += 0.1f * (phase - low - 0.7f * band), sum += low * low;
    }
  } else {
    unsigned noise = i + 1;
    for (int t = 0; t < samples; t++) noise = noise * 69069 + 1, low += step * (int(noise) * 0x1p-31f - low), sum += low * low;
  }
  out[i] = sum;
}
BOTH(voice_power, (OUT out, IN pitches, int samples), (out, pitches, samples))

// The twin takes the loans in order of their terms.
template <bool MENDED> D void loan_losses_(OUT out, IN rates, const int* __restrict__ terms, const int* __restrict__ order) {
  int i = MENDED ? order[THREAD] : THREAD, months = terms[i];
  float rate = 0.01f * rates[i], balance = 1, alive = 1, loss = 0, payment = rate + __fdividef(0.5f, months);
  for (int m = 0; m < months; m++) {
    float hazard = __fdividef(0.004f, 1 + __expf(3 - 4 * balance));
    loss += alive * hazard * balance, alive -= alive * hazard, balance = fmaxf(balance + balance * rate - payment, 0);
  }
  out[i] = loss;
}
BOTH(loan_losses, (OUT out, IN rates, const int* __restrict__ terms, const int* __restrict__ order), (out, rates, terms, order))

// A table in constant memory.
struct Remainders {
  unsigned of[256];
  constexpr Remainders() : of() {
    for (unsigned i = 0; i < 256; i++) {
      of[i] = i;
      for (int bit = 0; bit < 8; bit++) of[i] = of[i] >> 1 ^ (of[i] & 1 ? 0xEDB88320 : 0);
    }
  }
};
__constant__ Remainders remainders = Remainders();
template <bool MENDED> D void packet_crc_(unsigned* __restrict__ out, const unsigned* __restrict__ words, int count) {
  __shared__ unsigned table[256];
  if (MENDED) {
    table[threadIdx.x] = remainders.of[threadIdx.x];
    __syncthreads();
  }
  unsigned crc = ~0u;
  for (int k = 0; k < count; k++) {
    crc ^= words[k * THREADS + THREAD];
#pragma unroll
    for (int b = 0; b < 4; b++) crc = crc >> 8 ^ (MENDED ? table[crc & 255] : remainders.of[crc & 255]);
  }
  out[THREAD] = ~crc;
}
BOTH(packet_crc, (unsigned* __restrict__ out, const unsigned* __restrict__ words, int count), (out, words, count))

// A minimum by compare-and-swap. Positive floats order as their bits do.
template <bool MENDED> D void depth_splat_(int* depths, const float4* __restrict__ points, int side) {
  float4 p = points[THREAD];
  int* pixel = depths + min(int(p.y * side), side - 1) * side + min(int(p.x * side), side - 1);
  if (MENDED) {
    atomicMin(pixel, __float_as_int(p.z));
  } else {
    int seen = *pixel, expected;
    do expected = seen, seen = atomicCAS(pixel, expected, __float_as_int(fminf(p.z, __int_as_float(expected))));
    while (seen != expected);
  }
}
BOTH(depth_splat, (int* depths, const float4* __restrict__ points, int side), (depths, points, side))

// A parameter whose address is taken.
struct Calibration { float terms[4][8]; };
__device__ __noinline__ float calibrated(const Calibration& c, int sensor, float x) {
  float y = 0;
  for (int k = 0; k < 8; k++) y = y * x + c.terms[sensor][k];
  return y;
}
KERNEL sensor_readings(OUT out, IN in, const Calibration c) { out[THREAD] = calibrated(c, blockIdx.x % 4, in[THREAD]); }
KERNEL sensor_readings_mended(OUT out, IN in, const __grid_constant__ Calibration c) { out[THREAD] = calibrated(c, blockIdx.x % 4, in[THREAD]); }

// A pointer to shared memory if the edges fit there, and otherwise to global memory.
template <bool MENDED> D void fence_margins_(OUT out, const float2* __restrict__ places, const float* edges, int count) {
  __shared__ __align__(16) float staged[4 * 256];
  bool fits = count <= 256;
  if (fits)
    for (int i = threadIdx.x; i < 4 * count; i += blockDim.x) staged[i] = edges[i];
  __syncthreads();
  float2 p = places[THREAD];
  auto margin = [&](const float* e) {
    float least = 1e30f;
    for (int k = 0; k < count; k++) least = fminf(least, (e[4 * k] * p.x + e[4 * k + 1] * p.y - e[4 * k + 2]) * e[4 * k + 3]);
    return least;
  };
  if (MENDED) out[THREAD] = fits ? margin(staged) : margin(edges);
  else out[THREAD] = margin(fits ? staged : edges);
}
BOTH(fence_margins, (OUT out, const float2* __restrict__ places, const float* edges, int count), (out, places, edges, count))

// Exact division.
template <bool MENDED> D void chi_square_(OUT out, IN histograms, IN models, int count) {
  float own[16], least = 1e30f;
#pragma unroll
  for (int b = 0; b < 16; b++) own[b] = histograms[b * THREADS + THREAD] + 1e-3f;
  for (int m = 0; m < count; m++) {
    float sum = 0;
#pragma unroll
    for (int b = 0; b < 16; b++) {
      float apart = own[b] - models[m * 16 + b], both = own[b] + models[m * 16 + b];
      sum += MENDED ? __fdividef(apart * apart, both) : apart * apart / both;
    }
    least = fminf(least, sum);
  }
  out[THREAD] = least;
}
BOTH(chi_square, (OUT out, IN histograms, IN models, int count), (out, histograms, models, count))

// Scalar loads.
template <bool MENDED> D void frame_change_(int* __restrict__ out, const unsigned char* __restrict__ now, const unsigned char* __restrict__ last) {
  alignas(16) unsigned char a[16], b[16];
  if (MENDED) {
    *(uint4*)a = ((const uint4*)now)[THREAD], *(uint4*)b = ((const uint4*)last)[THREAD];
  } else {
#pragma unroll
    for (int k = 0; k < 16; k++) a[k] = now[size_t(THREAD) * 16 + k], b[k] = last[size_t(THREAD) * 16 + k];
  }
  int sum = 0;
#pragma unroll
  for (int k = 0; k < 16; k++) sum += abs(a[k] - b[k]);
  out[THREAD] = sum;
}
BOTH(frame_change, (int* __restrict__ out, const unsigned char* __restrict__ now, const unsigned char* __restrict__ last), (out, now, last))

// Waiting for loads.
template <bool MENDED> D void composite_rays_(OUT out, IN volume, int slices) {
  float light = 0, clear = 1;
#pragma unroll(MENDED ? 8 : 1)
  for (int z = 0; z < slices; z++) {
    float density = volume[z * THREADS + THREAD], opacity = 0.01f * density;
    light += clear * opacity * density, clear -= clear * opacity;
  }
  out[THREAD] = light;
}
BOTH(composite_rays, (OUT out, IN volume, int slices), (out, volume, slices))

// Each thread follows one frequency. The twin fetches the next samples while it works on these.
template <bool MENDED> D void goertzel_bank_(OUT out, IN signals, int tiles) {
  __shared__ __align__(16) float tile[64];
  const float* own = signals + blockIdx.x * tiles * 64 + threadIdx.x;
  float twice = 2 * __cosf(0.045f * (threadIdx.x + 1)), a = 0, b = 0, next = MENDED ? *own : 0;
#pragma unroll 1
  for (int t = 0; t < tiles; t++) {
    tile[threadIdx.x] = MENDED ? next : own[t * 64];
    __syncthreads();
    if (MENDED && t + 1 < tiles) next = own[(t + 1) * 64];
#pragma unroll
    for (int k = 0; k < 64; k++) {
      float c = twice * a + (tile[k] - b);
      b = a, a = c;
    }
    __syncthreads();
  }
  out[THREAD] = a * a + b * b - twice * a * b;
}
BOTH(goertzel_bank, (OUT out, IN signals, int tiles), (out, signals, tiles))
