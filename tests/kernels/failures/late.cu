// Kernels that fail for one reason each, which benchmarks/failures/late.py names. The first argument chooses one.
#include <cassert>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cuda/barrier>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <string>
#include <vector>
#define T ((int)threadIdx.x)
#define X ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define Y ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#define EACH(i, n) for (int i = X; i < (n); i += gridDim.x * blockDim.x)
using bf16 = __nv_bfloat16;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ float warp_total(float x) {
    for (int step = 16; step; step /= 2) x += __shfl_down_sync(~0u, x, step);
    return x;
}

// Null pointers. Symmetric weights have no zero points.
struct Quantized { const unsigned* packed; const half *scales, *offsets; int rows, words; };
__global__ void dequantize(half* out, Quantized w) {
    if (X >= w.words || Y >= w.rows) return;
    unsigned word = w.packed[Y * w.words + X];
    int group = Y * (w.words / 16) + X / 16;
    half scale = w.scales[group], offset = w.offsets[group];
#pragma unroll
    for (int k = 0; k < 8; k++) out[(Y * w.words + X) * 8 + k] = (__int2half_rn(word >> 4 * k & 15) - offset) * scale;
}
// A frozen parameter has no gradient.
struct Tensors { float* data[12]; int sizes[12]; };
__global__ void clip_gradients(Tensors list, const float* norm, float limit) {
    float *gradient = list.data[blockIdx.y], factor = fminf(1, limit / (*norm + 1e-6f));
    EACH(i, list.sizes[blockIdx.y]) gradient[i] *= factor;
}
// A key that is absent runs off the end of its chain.
struct Entry { long long key; float value; Entry* next; };
__global__ void join_probe(float* out, const Entry* heads, const long long* keys, int n, int mask) {
    EACH(i, n) {
        const Entry* entry = heads + (keys[i] & mask);
        while (entry->key != keys[i]) entry = entry->next;
        out[i] = entry->value;
    }
}
// The workspace could not be allocated.
__global__ void split_dot(float* workspace, const float4* a, const float4* b, int n) {
    float sum = 0;
    EACH(i, n) {
        float4 p = a[blockIdx.y * n + i], q = b[i];
        sum += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
    }
    sum = warp_total(sum);
    if (T % 32 == 0) workspace[(blockIdx.y * gridDim.x + blockIdx.x) * 4 + T / 32] = sum;
}

// Products that wrap.
struct Video { const unsigned char* pixels; int height, width, channels; };
__global__ void crop_frames(half* out, Video v, int first, int every, int size) {
    int frame = first + blockIdx.z * every;
    if (X >= size || Y >= size) return;
    for (int c = 0; c < v.channels; c++) {
        float value = v.pixels[((frame * v.height + Y) * v.width + X) * v.channels + c];
        out[((blockIdx.z * v.channels + c) * size + Y) * size + X] = __float2half(value / 127.5f - 1);
    }
}
__global__ void add_ridge(float* gram, int n, float ridge) {
    EACH(i, n) gram[(size_t)(i * n) + i] += ridge;
}
template <int DIM> __global__ void rerank(float* scores, const bf16* corpus, const float* query, const int* candidates, int n, int pitch) {
    __shared__ float cached[DIM];
    for (int k = T; k < DIM; k += blockDim.x) cached[k] = query[k];
    __syncthreads();
    int which = X / 32;
    if (which >= n) return;
    long long start = candidates[which] * pitch;
    float sum = 0;
#pragma unroll
    for (int k = 0; k < DIM; k += 32) sum += cached[k + T % 32] * __bfloat162float(corpus[start + k + T % 32]);
    sum = warp_total(sum);
    if (T % 32 == 0) scores[which] = sum;
}

// Bad indices. The mesh has a restart marker.
__global__ void face_areas(float* areas, const float3* points, const uint3* faces, int n) {
    if (X >= n) return;
    uint3 face = faces[X];
    float3 a = points[face.x], b = points[face.y], c = points[face.z];
    float3 u{b.x - a.x, b.y - a.y, b.z - a.z}, v{c.x - a.x, c.y - a.y, c.z - a.z};
    areas[X] = norm3df(u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x) / 2;
}
// A feature's hash was not reduced to the table's size.
__global__ void bag_backward(float* table, const float* gradients, const int* starts, const long long* features, int width) {
    int first = starts[blockIdx.x], last = starts[blockIdx.x + 1];
    for (int k = first; k < last; k++)
        for (int j = T; j < width; j += blockDim.x)
            atomicAdd(table + features[k] * width + j, gradients[blockIdx.x * width + j] / (last - first));
}
// An atom has left the box.
struct Box { float3 low; float inverse; int3 cells; };
__device__ int cell_of(float4 p, const Box& box) {
    int x = (p.x - box.low.x) * box.inverse, y = (p.y - box.low.y) * box.inverse, z = (p.z - box.low.z) * box.inverse;
    return (z * box.cells.y + y) * box.cells.x + x;
}
__global__ void bin_atoms(int* counts, int2* places, const float4* atoms, Box box, int n) {
    EACH(i, n) {
        int cell = cell_of(atoms[i], box);
        places[i] = make_int2(cell, atomicAdd(counts + cell, 1));
    }
}
// A point that is not a number has no nearest centre.
template <int DIM> __global__ void kmeans(float* sums, const float* points, const float* centres, int n, int count) {
    if (X >= n) return;
    int nearest = INT_MAX;
    float least = INFINITY;
    for (int c = 0; c < count; c++) {
        float distance = 0;
        for (int k = 0; k < DIM; k++) {
            float d = points[X * DIM + k] - centres[c * DIM + k];
            distance += d * d;
        }
        if (distance < least) least = distance, nearest = c;
    }
    for (int k = 0; k < DIM; k++) atomicAdd(sums + (size_t)nearest * DIM + k, points[X * DIM + k]);
}
// The last step reads the one after it.
__global__ void advantages(float* out, const float* rewards, const float* values, int steps, int actors, float gamma) {
    if (X >= actors) return;
    float running = 0;
    for (int t = steps - 1; t >= 0; t--) {
        int at = t * actors + X;
        out[at] = running = rewards[at] + gamma * values[at + actors] - values[at] + 0.95f * gamma * running;
    }
}
// The first sample has none before it.
__global__ void emphasize(float* out, const short* audio, unsigned n, float factor) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = (audio[i] - factor * audio[i - 1]) / 32768;
}

// Misaligned offsets. The header takes six bytes.
__global__ void unpack_samples(float2* out, const char* packets, int bytes, int header, int samples, float gain) {
    const short2* payload = (const short2*)(packets + blockIdx.x * bytes + header);
    for (int k = T; k < samples; k += blockDim.x) {
        short2 sample = payload[k];
        out[blockIdx.x * samples + k] = make_float2(sample.x * gain, sample.y * gain);
    }
}
// The rows are not a multiple of sixteen bytes long.
__global__ void column_energy(float* out, const half* matrix, int rows, int pitch) {
    __shared__ __align__(16) half tile[16][64];
    float sum = 0;
    for (int first = 0; first < rows; first += 16) {
        __pipeline_memcpy_async(&tile[T / 8][T % 8 * 8], matrix + (first + T / 8) * pitch + blockIdx.x * 64 + T % 8 * 8, 16);
        __pipeline_commit(), __pipeline_wait_prior(0);
        __syncthreads();
        for (int r = T / 64; r < 16; r += 2) sum += __half2float(tile[r][T % 64] * tile[r][T % 64]);
        __syncthreads();
    }
    atomicAdd(out + blockIdx.x * 64 + T % 64, sum);
}
// A parameter starts at an odd place of the flat buffer.
__global__ void moving_average(float* flat, const float4* weights, int start, int n, float decay) {
    float4* own = (float4*)(flat + start);
    EACH(i, n / 4) {
        float4 a = own[i], w = weights[i];
        own[i] = make_float4(w.x + decay * (a.x - w.x), w.y + decay * (a.y - w.y), w.z + decay * (a.z - w.z), w.w + decay * (a.w - w.w));
    }
}

// Too little shared memory. The size is of floats, the type is double.
template <class Number> __global__ void autocorrelate(Number* out, const Number* series, int n, int lags) {
    extern __shared__ __align__(16) char raw[];
    Number* window = (Number*)raw;
    for (int k = T; k < n; k += blockDim.x) window[k] = series[blockIdx.x * n + k];
    __syncthreads();
    if (T >= lags) return;
    Number sum = 0;
    for (int k = T; k < n; k++) sum += window[k] * window[k - T];
    out[blockIdx.x * lags + T] = sum / (n - T);
}
// There is room for one warp's counters.
__global__ void digit_counts(unsigned* out, const unsigned* keys, int n, int shift, int bits) {
    extern __shared__ unsigned counters[];
    int bins = 1 << bits, warps = blockDim.x / 32;
    unsigned* own = counters + T / 32 * bins;
    for (int k = T % 32; k < bins; k += 32) own[k] = 0;
    __syncwarp();
    EACH(i, n) atomicAdd(own + (keys[i] >> shift & bins - 1), 1);
    __syncthreads();
    for (int k = T; k < bins; k += blockDim.x) {
        unsigned total = 0;
        for (int w = 0; w < warps; w++) total += counters[w * bins + k];
        out[k * gridDim.x + blockIdx.x] = total;
    }
}

// Missing barriers. There is one per stage, not one per step.
template <int N> __global__ void bitonic(float* keys) {
    __shared__ float own[N];
    own[T] = keys[blockIdx.x * N + T];
    for (int size = 2; size <= N; size *= 2) {
        __syncthreads();
        for (int step = size / 2; step; step /= 2) {
            int other = T ^ step;
            if (other < T) continue;
            float a = own[T], b = own[other];
            if ((a > b) == !(T & size)) own[T] = b, own[other] = a;
        }
    }
    __syncthreads();
    keys[blockIdx.x * N + T] = own[T];
}
// The next tiles are stored while these are still read.
__global__ void min_plus(float* out, const float* a, const float* b, int n) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    float best = INFINITY;
    for (int first = 0; first < n; first += 16) {
        left[y][x] = a[Y * n + first + x], right[y][x] = b[(first + y) * n + X];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 16; k++) best = fminf(best, left[y][k] + right[k][x]);
    }
    out[Y * n + X] = best;
}
// The scale is read before it is known.
__global__ void quantize_rows(signed char* out, const float* in, int width) {
    __shared__ float peaks[4], scale;
    float peak = 1e-6f;
    for (int k = T; k < width; k += 128) peak = fmaxf(peak, fabsf(in[blockIdx.x * width + k]));
    for (int step = 16; step; step /= 2) peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, step));
    if (T % 32 == 0) peaks[T / 32] = peak;
    __syncthreads();
    if (!T) scale = 127 / fmaxf(fmaxf(peaks[0], peaks[1]), fmaxf(peaks[2], peaks[3]));
    for (int k = T; k < width; k += 128) out[blockIdx.x * width + k] = __float2int_rn(in[blockIdx.x * width + k] * scale);
}
// The wait leaves the last group, the samples, in flight.
__global__ void fir_filter(float* out, const float* samples, const float* taps) {
    __shared__ float weights[64], window[128];
    __pipeline_memcpy_async(weights + T, taps + T, 4), __pipeline_commit();
    for (int k = T; k < 128; k += 64) __pipeline_memcpy_async(window + k, samples + blockIdx.x * 64 + k, 4);
    __pipeline_commit(), __pipeline_wait_prior(1);
    __syncthreads();
    float sum = 0;
#pragma unroll 4
    for (int k = 0; k < 64; k++) sum += weights[k] * window[T + k];
    out[X] = sum;
}

// Divergent barriers. Rays leave the loop one by one.
__global__ void march_rays(float* out, const float* density, int slabs) {
    __shared__ float slab[128];
    float light = 1;
    for (int s = 0; s < slabs; s++) {
        slab[T] = density[s * 128 + T];
        __syncthreads();
        light *= __expf(-0.75f * slab[T] - 0.25f * slab[T ^ 32]);
        __syncthreads();
        if (light < 0.01f) break;
    }
    light = warp_total(light);
    if (T % 32 == 0) atomicAdd(out + blockIdx.x, light);
}
// A warp with no row skips its group's barrier.
__global__ void centre_rows(float* out, const float* in, int rows) {
    __shared__ float tile[8][32];
    int warp = T / 32, lane = T % 32, row = blockIdx.x * 8 + warp, group = warp / 4;
    float value = 0;
    if (row < rows) {
        tile[warp][lane] = value = in[row * 32 + lane];
        asm volatile("bar.sync %0, 128;" ::"r"(1 + group) : "memory");
        int count = min(4, rows - row / 4 * 4);
        for (int k = 0; k < count; k++) value -= tile[group * 4 + k][lane] / count;
    }
    __syncthreads();
    tile[warp][lane] = value;
    __syncthreads();
    if (blockIdx.x * 8 + T % 8 < rows) out[T / 8 * rows + blockIdx.x * 8 + T % 8] = tile[T % 8][T / 8];
}

// Missing arrivals. Two copies are expected, but one is optional.
__device__ void bulk_copy(void* to, const void* from, int bytes, unsigned barrier) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::"r"((unsigned)__cvta_generic_to_shared(to)), "l"(from), "r"(bytes), "r"(barrier) : "memory");
}
__global__ void residual_relu(float* out, const float* x, const float* skip, bool has_skip) {
    __shared__ __align__(128) float tiles[2][512];
    __shared__ uint64_t loaded;
    unsigned barrier = __cvta_generic_to_shared(&loaded), done = 0;
    if (!T) asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
    __syncthreads();
    if (!T) {
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"((int)sizeof tiles) : "memory");
        bulk_copy(tiles[0], x + blockIdx.x * 512, 2048, barrier);
        if (has_skip) bulk_copy(tiles[1], skip + blockIdx.x * 512, 2048, barrier);
    }
    while (!done)
        asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p;}" : "=r"(done) : "r"(barrier) : "memory");
    for (int k = T; k < 512; k += blockDim.x) out[blockIdx.x * 512 + k] = fmaxf(0, tiles[0][k] + (has_skip ? tiles[1][k] : 0));
}
// Threads without a node return, but the barrier counts them.
__global__ void price_options(float* prices, const float* spots, int steps, float strike, float up) {
    __shared__ Barrier barrier;
    __shared__ float values[2][129];
    if (!T) init(&barrier, blockDim.x);
    __syncthreads();
    if (T > steps) return;
    values[steps & 1][T] = fmaxf(spots[blockIdx.x] * __powf(up, 2 * T - steps) - strike, 0);
    for (int level = steps; level > 0; level--) {
        barrier.arrive_and_wait();
        if (T < level) values[~level & 1][T] = 0.499f * (values[level & 1][T] + values[level & 1][T + 1]);
    }
    if (!T) prices[blockIdx.x] = values[0][0];
}

// A ray between two mirrors has no limit to its depth.
struct Wall { float place, glow, mirror; };
__device__ __noinline__ float radiance(const Wall* walls, float2 from, float2 towards) {
    Wall wall = walls[towards.x > 0];
    float2 hit{wall.place, from.y + towards.y * (wall.place - from.x) / towards.x};
    if (fabsf(hit.y) > 10) return 0.2f;
    return wall.glow + wall.mirror * sqrtf(radiance(walls, hit, {-towards.x, towards.y}));
}
__global__ void mirrors(float* image, const Wall* walls, int n) {
    if (X < n) image[X] = radiance(walls, {0, 0}, {1, (X - n / 2) / 16.f});
}

// Assertions. A matrix is not positive definite; a sequence is longer than the table of angles.
template <int N> __global__ void cholesky(float* matrices, int count) {
    if (X >= count) return;
    float* m = matrices + X * N * N;
    for (int j = 0; j < N; j++) {
        for (int k = 0; k < j; k++)
            for (int i = j; i < N; i++) m[i * N + j] -= m[i * N + k] * m[j * N + k];
        assert(m[j * N + j] > 0);
        float inverse = rsqrtf(m[j * N + j]);
        for (int i = j; i < N; i++) m[i * N + j] *= inverse;
    }
}
__global__ void rotate_heads(half2* q, const float2* angles, const int* positions, int longest) {
    int position = positions[blockIdx.x], at = (blockIdx.x * gridDim.y + blockIdx.y) * blockDim.x + T;
    assert(position >= 0 && position < longest);
    float2 v = __half22float2(q[at]), turn = angles[position * blockDim.x + T];
    q[at] = __floats2half2_rn(v.x * turn.x - v.y * turn.y, v.x * turn.y + v.y * turn.x);
}

// None of the causes fits these. The matrix is in the host's memory.
__global__ void grade_colours(float4* pixels, const float* matrix, int n) {
    if (X >= n) return;
    float4 p = pixels[X];
    auto row = [&](int r) { return __saturatef(matrix[3 * r] * p.x + matrix[3 * r + 1] * p.y + matrix[3 * r + 2] * p.z); };
    pixels[X] = make_float4(row(0), row(1), row(2), p.w);
}
// A level was freed, but is still in the table.
struct Level { const float* texels; int width; };
__global__ void sample_levels(float* out, const Level* levels, int count, int size) {
    float sum = 0;
    for (int k = 0; k < count; k++) {
        Level level = levels[k];
        sum += level.texels[Y * level.width / size * level.width + X * level.width / size];
    }
    out[Y * size + X] = sum / count;
}
// The search stops advancing when one place is left.
__global__ void find_bins(int* bins, const float* edges, const float* values, int count) {
    int low = 0, high = count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (__ldcv(edges + middle) <= values[X]) low = middle;
        else high = middle - 1;
    }
    bins[X] = low;
}
// The depth test needs an atomic.
__global__ void splat_depth(float* out, const float2* points, int n) {
    __shared__ float depth[128];
    depth[T] = INFINITY;
    __syncthreads();
    for (int i = T; i < n; i += 128) {
        int pixel = (int)points[i].x & 127;
        depth[pixel] = fminf(depth[pixel], points[i].y);
    }
    __syncthreads();
    out[T] = depth[T];
}
// Nothing is wrong: it only takes long.
__global__ void ising(int* out, long long sweeps, unsigned threshold) {
    __shared__ int spins[256];
    unsigned state = X * 747796405u + 1;
    spins[2 * T] = spins[2 * T + 1] = 1;
    for (long long sweep = 0; sweep < sweeps; sweep++) {
        __syncthreads();
        int site = 2 * T + (sweep & 1), field = spins[site + 1 & 255] + spins[site - 1 & 255];
        state = state * 1664525 + 1013904223;
        if (field * spins[site] <= 0 || state < threshold) spins[site] *= -1;
    }
    out[X] = spins[2 * T] + spins[2 * T + 1];
}

template <class Number = float> Number* zeros(size_t count) {
    Number* data = nullptr;
    if (cudaMalloc(&data, count * sizeof(Number)) == cudaSuccess) cudaMemset(data, 0, count * sizeof(Number));
    return data;
}
template <class Number, class Rule> Number* made(int count, Rule rule) {
    std::vector<Number> values;
    for (int k = 0; k < count; k++) values.push_back(rule(k));
    Number* data = zeros<Number>(count);
    cudaMemcpy(data, values.data(), count * sizeof(Number), cudaMemcpyHostToDevice);
    return data;
}
#define MADE(Number, count, ...) made<Number>(count, [&](int k) { return __VA_ARGS__; })

int main(int, char** arguments) {
    std::string name = arguments[1];
    float *a = zeros(1 << 16), *b = zeros(1 << 16), *c = zeros(1 << 16);
    std::vector<float> on_host(9, 0.3f);
#define CASE(x) if (name == #x)
    CASE(dequantize) dequantize<<<dim3(2, 8), dim3(32, 4)>>>((half*)a, {(unsigned*)b, (half*)c, nullptr, 30, 64});
    CASE(clip_gradients) {
        Tensors list;
        for (int k = 0; k < 12; k++) list.data[k] = k == 7 ? nullptr : a + k * 4096, list.sizes[k] = 1000 + k * 200;
        clip_gradients<<<dim3(2, 12), 128>>>(list, b, 1);
    }
    CASE(join_probe) {
        Entry* tails = MADE(Entry, 64, Entry{k + 64, 2, nullptr});
        join_probe<<<2, 128>>>(a, MADE(Entry, 64, Entry{k, 1, tails + k}), MADE(long long, 500, k == 333 ? 901 : k % 128), 500, 63);
    }
    CASE(split_dot) split_dot<<<dim3(4, 6), 128>>>(nullptr, (float4*)a, (float4*)b, 2000);
    CASE(crop_frames) crop_frames<<<dim3(2, 2, 8), dim3(16, 16)>>>((half*)a, {zeros<unsigned char>(400ull * 1080 * 1920 * 3), 1080, 1920, 3}, 10, 50, 28);
    CASE(add_ridge) add_ridge<<<16, 128>>>(zeros(47000ull * 47000), 47000, 0.01f);
    CASE(rerank) rerank<256><<<8, 128>>>(a, zeros<bf16>(3000000ull * 768), b, MADE(int, 30, k == 19 ? 2912345 : k * 70001), 30, 768);
    CASE(face_areas) face_areas<<<4, 128>>>(a, (float3*)b, MADE(uint3, 500, make_uint3(k, k + 1, k == 271 ? ~0u : k + 2)), 500);
    CASE(bag_backward) bag_backward<<<16, 64>>>(a, b, MADE(int, 17, k * 5), MADE(long long, 80, k == 42 ? 918273645 : k * 7 % 500), 96);
    CASE(bin_atoms) bin_atoms<<<4, 128>>>((int*)a, (int2*)b, MADE(float4, 2000, make_float4(k % 31, k % 29, k == 1500 ? 7.3e6f : k % 23, 1)), {{0, 0, 0}, 0.5f, {16, 16, 16}}, 2000);
    CASE(kmeans) kmeans<4><<<4, 128>>>(a, MADE(float, 2000, k == 801 ? NAN : k % 17), MADE(float, 40, k % 13), 500, 10);
    CASE(advantages) advantages<<<1, 64>>>(a, b, zeros(50 * 48), 50, 48, 0.99f);
    CASE(emphasize) emphasize<<<32, 256>>>(a, (short*)b, 8000, 0.97f);
    CASE(unpack_samples) unpack_samples<<<8, 128>>>((float2*)a, (char*)b, 1472, 6, 360, 0.01f);
    CASE(column_energy) column_energy<<<3, 128>>>(a, (half*)b, 64, 196);
    CASE(moving_average) moving_average<<<4, 128>>>(a, (float4*)b, 4106, 8192, 0.999f);
    CASE(autocorrelate) autocorrelate<double><<<4, 128, 3000 * sizeof(float)>>>((double*)a, (double*)b, 3000, 100);
    CASE(digit_counts) digit_counts<<<4, 256, 1024 * 4>>>((unsigned*)a, MADE(unsigned, 9000, k * 2654435761u), 9000, 10, 10);
    CASE(bitonic) bitonic<128><<<1, 128>>>(MADE(float, 128, k * 53 % 127));
    CASE(min_plus) min_plus<<<dim3(2, 2), dim3(16, 16)>>>(a, MADE(float, 1024, k % 19), MADE(float, 1024, k % 23), 32);
    CASE(quantize_rows) quantize_rows<<<2, 128>>>((signed char*)a, MADE(float, 600, k % 41 - 20), 300);
    CASE(fir_filter) fir_filter<<<1, 64>>>(a, MADE(float, 128, k + 1), MADE(float, 64, 1.f / (k + 1)));
    CASE(march_rays) march_rays<<<2, 128>>>(a, MADE(float, 128 * 40, k % 8 == 3 ? 0.9f : 0.02f), 40);
    CASE(centre_rows) centre_rows<<<3, 256>>>(a, b, 22);
    CASE(residual_relu) residual_relu<<<4, 128>>>(a, b, c, false);
    CASE(price_options) price_options<<<4, 128>>>(a, MADE(float, 4, 95 + k), 100, 100, 1.02f);
    CASE(mirrors) mirrors<<<1, 64>>>(a, MADE(Wall, 2, Wall{2.f * k - 1, 0.1f, 0.9f}), 64);
    CASE(cholesky) cholesky<4><<<2, 64>>>(MADE(float, 1600, k % 16 % 5 == 0 ? 2 : k / 16 == 77 ? 3 : 0.1f), 100);
    CASE(rotate_heads) rotate_heads<<<dim3(8, 4), 32>>>((half2*)a, (float2*)b, MADE(int, 8, 505 + k), 512);
    CASE(grade_colours) grade_colours<<<8, 128>>>((float4*)a, on_host.data(), 1000);
    CASE(sample_levels) {
        float* finest = zeros(1 << 20);
        Level* levels = MADE(Level, 3, k == 0 ? Level{b, 64} : k == 1 ? Level{c, 256} : Level{finest, 1024});
        cudaFree(finest), sample_levels<<<dim3(2, 2), dim3(16, 16)>>>(a, levels, 3, 32);
    }
    CASE(find_bins) find_bins<<<2, 64>>>((int*)a, MADE(float, 100, k), MADE(float, 128, k * 0.7f), 100);
    CASE(splat_depth) splat_depth<<<1, 128>>>(a, MADE(float2, 300, make_float2(k * 7 % 90, 500 - k)), 300);
    CASE(ising) ising<<<4, 128>>>((int*)a, 1ll << 36, 1u << 28);
    std::puts("launched"), std::fflush(stdout);
    std::puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
