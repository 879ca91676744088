// Larger kernels that fail for one reason each, which benchmarks/failures/middle.py names. The first argument chooses one.
#include <cassert>
#include <cooperative_groups.h>
#include <cstdint>
#include <cstdio>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <string>
#include <vector>
namespace cg = cooperative_groups;
#define T ((int)threadIdx.x)
#define GRID_STRIDE(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += gridDim.x * blockDim.x)
#define SHARED(x) (unsigned)__cvta_generic_to_shared(x)

__device__ float warp_sum(float x) {
#pragma unroll
    for (int step = 16; step; step /= 2) x += __shfl_xor_sync(~0u, x, step);
    return x;
}
__device__ float block_sum(float x) {
    __shared__ float parts[32];
    x = warp_sum(x);
    __syncthreads();
    if (T % 32 == 0) parts[T / 32] = x;
    __syncthreads();
    return warp_sum(T % 32 < blockDim.x / 32 ? parts[T % 32] : 0);
}

// Null pointers. An adapter was never loaded; a layer has no shift.
struct Adapter { const half* down; int rank; float scale; };
__global__ void lora_shrink(float* out, const half* x, const Adapter* adapters, const int* chosen, int hidden) {
    int token = blockIdx.x, which = chosen[token];
    if (which < 0) return;
    Adapter adapter = adapters[which];
    for (int r = T / 32; r < adapter.rank; r += blockDim.x / 32) {
        float sum = 0;
        for (int k = T % 32; k < hidden; k += 32)
            sum += __half2float(x[token * hidden + k]) * __half2float(adapter.down[r * hidden + k]);
        sum = warp_sum(sum);
        if (T % 32 == 0) out[token * 16 + r] = sum * adapter.scale;
    }
}
template <class Number> struct Norm { const Number *x, *gain, *shift; Number* out; int width; float epsilon; };
template <class Number> __global__ void layer_norm(Norm<Number> p) {
    const Number* row = p.x + (size_t)blockIdx.x * p.width;
    float sum = 0, squares = 0;
    for (int k = T; k < p.width; k += blockDim.x) {
        float value = row[k];
        sum += value, squares += value * value;
    }
    float mean = block_sum(sum) / p.width;
    float scale = rsqrtf(block_sum(squares) / p.width - mean * mean + p.epsilon);
    for (int k = T; k < p.width; k += blockDim.x)
        p.out[(size_t)blockIdx.x * p.width + k] = ((float)row[k] - mean) * scale * (float)p.gain[k] + (float)p.shift[k];
}

// Products that wrap: page * page_stride, z * plane, and batch * stride.
template <int HEAD, int PAGE>
__global__ void paged_scores(float* scores, const half* queries, const half* keys, const int* table, const int* lengths, int most, int page_stride) {
    int head = blockIdx.x, sequence = blockIdx.y, length = lengths[sequence];
    __shared__ float query[HEAD];
    for (int k = T; k < HEAD; k += blockDim.x) query[k] = queries[(sequence * gridDim.x + head) * HEAD + k];
    __syncthreads();
    for (int token = T / 32; token < length; token += blockDim.x / 32) {
        int page = table[sequence * most + token / PAGE];
        const half* key = keys + page * page_stride + (head * PAGE + token % PAGE) * HEAD;
        float dot = 0;
#pragma unroll
        for (int k = 0; k < HEAD; k += 32) dot += query[k + T % 32] * __half2float(key[k + T % 32]);
        dot = warp_sum(dot);
        if (T % 32 == 0) scores[(sequence * gridDim.x + head) * most * PAGE + token] = dot * rsqrtf(HEAD);
    }
}
__global__ void probe_laplacian(float* out, const float* field, int3 size, int3 corner, int depth) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
    int x = corner.x + i, y = corner.y + j, plane = size.x * size.y;
    if (x < 1 || y < 1 || x >= size.x - 1 || y >= size.y - 1) return;
    for (int k = blockIdx.z; k < depth; k += gridDim.z) {
        int z = min(corner.z + k, size.z - 2);
        const float* centre = field + (z * plane + y * size.x + x);
        out[(k * 32 + j) * 32 + i] = centre[-1] + centre[1] + centre[-size.x] + centre[size.x] + centre[-plane] + centre[plane] - 6 * *centre;
    }
}
template <int TILE> __global__ void strided_gemm(half* c, const float* a, const float* b, int n, int inner, int stride) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int batch = blockIdx.z, x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    size_t start = batch * stride;
    float sum = 0;
    for (int k = 0; k < inner; k += TILE) {
        left[y][x] = row < n && k + x < inner ? a[(batch * n + row) * inner + k + x] : 0;
        right[y][x] = column < n && k + y < inner ? b[(k + y) * n + column] : 0;
        __syncthreads();
#pragma unroll
        for (int j = 0; j < TILE; j++) sum += left[y][j] * right[j][x];
        __syncthreads();
    }
    if (row < n && column < n) c[start + row * n + column] = sum;
}

// Bad indices: a column never written, a padding slot, and rows clamped to the width.
struct Csr { int rows; const int *starts, *columns; const float* values; };
__global__ void spmv(Csr m, const float* __restrict__ x, float* y, float alpha, float beta) {
    auto group = cg::tiled_partition<8>(cg::this_thread_block());
    int row = (blockIdx.x * blockDim.x + T) / 8;
    if (row >= m.rows) return;
    float sum = 0;
    for (int k = m.starts[row] + group.thread_rank(); k < m.starts[row + 1]; k += 8) sum += m.values[k] * x[m.columns[k]];
    for (int step = 4; step; step /= 2) sum += group.shfl_down(sum, step);
    if (!group.thread_rank()) y[row] = alpha * sum + beta * y[row];
}
__device__ __noinline__ void store_rotated(half2* to, const half2* from, float position, int pairs) {
    for (int k = T; k < pairs; k += blockDim.x) {
        float angle = position * __powf(10000, -(float)k / pairs), c = __cosf(angle), s = __sinf(angle);
        float2 v = __half22float2(from[k]);
        to[k] = __floats2half2_rn(v.x * c - v.y * s, v.x * s + v.y * c);
    }
}
__global__ void append_keys(half2* cache, const half2* keys, const long long* slots, const int* positions, int pairs) {
    long long slot = slots[blockIdx.x];
    if (slot < 0) return;
    for (int head = 0; head < 4; head++)
        store_rotated(cache + (slot * 4 + head) * pairs, keys + (blockIdx.x * 4 + head) * pairs, positions[blockIdx.x], pairs);
}
__global__ void blur(float* out, const uchar4* image, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            uchar4 pixel = image[min(max(y + dy, 0), width - 1) * width + min(max(x + dx, 0), width - 1)];
            sum += 0.3f * pixel.x + 0.59f * pixel.y + 0.11f * pixel.z;
        }
    out[y * width + x] = sum / 9;
}

// Misaligned: the second half of a row, and doubles that follow an odd number of ints.
__global__ void silu_gate(half* out, const half* in, int width, int pitch) {
    const half* row = in + (size_t)blockIdx.x * pitch;
    for (int k = T * 8; k + 8 <= width; k += blockDim.x * 8) {
        uint4 gates = *(const uint4*)(row + k), ups = *(const uint4*)(row + width + k), result;
#pragma unroll
        for (int j = 0; j < 4; j++) {
            float2 g = __half22float2(((half2*)&gates)[j]);
            ((half2*)&result)[j] = __hmul2(__floats2half2_rn(g.x / (1 + __expf(-g.x)), g.y / (1 + __expf(-g.y))), ((half2*)&ups)[j]);
        }
        *(uint4*)(out + (size_t)blockIdx.x * pitch + k) = result;
    }
}
__global__ void group_means(double* out, const float* values, const int* groups, int n, int count) {
    extern __shared__ __align__(16) char arena[];
    int* sizes = (int*)arena;
    double* sums = (double*)(sizes + count);
    for (int k = T; k < count; k += blockDim.x) sizes[k] = 0, sums[k] = 0;
    __syncthreads();
    GRID_STRIDE(i, n) atomicAdd(sizes + groups[i], 1), atomicAdd(sums + groups[i], (double)values[i]);
    __syncthreads();
    for (int k = T; k < count; k += blockDim.x) out[blockIdx.x * count + k] = sums[k] / max(sizes[k], 1);
}

// Too little shared memory: elements given for bytes, and a tile that was not counted.
__global__ void cached_softmax(half* out, const half* logits, int width, float temperature) {
    extern __shared__ float weights[];
    float sum = 0;
    for (int k = T; k < width; k += blockDim.x) sum += weights[k] = __expf(__half2float(logits[blockIdx.x * width + k]) / temperature);
    sum = block_sum(sum);
    for (int k = T; k < width; k += blockDim.x) out[blockIdx.x * width + k] = weights[k] / sum;
}
template <int HEAD> __global__ void tiled_attention(float* out, const float* q, const float* k, const float* v, int length, int tile) {
    extern __shared__ float tiles[];
    float *keys = tiles, *values = tiles + tile * HEAD, total = 0, sum[HEAD] = {};
    int row = blockIdx.x * blockDim.x + T;
    for (int first = 0; first < length; first += tile) {
        for (int i = T; i < tile * HEAD; i += blockDim.x) keys[i] = k[first * HEAD + i], values[i] = v[first * HEAD + i];
        __syncthreads();
        for (int j = 0; j < tile && first + j <= row; j++) {
            float dot = 0;
            for (int d = 0; d < HEAD; d++) dot += q[row * HEAD + d] * keys[j * HEAD + d];
            total += dot = __expf(dot);
            for (int d = 0; d < HEAD; d++) sum[d] += dot * values[j * HEAD + d];
        }
        __syncthreads();
    }
    for (int d = 0; d < HEAD; d++) out[row * HEAD + d] = sum[d] / total;
}

// Races: no barrier between steps, a wait that leaves one copy too many, and no barrier after the warps' totals.
__global__ void heat_steps(float* field, int width, int steps, float rate) {
    __shared__ float cells[2][18][18];
    int x = threadIdx.x + 1, y = threadIdx.y + 1, at = (blockIdx.y * 16 + y) * width + blockIdx.x * 16 + x;
    for (int k = threadIdx.y * 16 + T; k < 18 * 18; k += 256)
        cells[0][k / 18][k % 18] = cells[1][k / 18][k % 18] = field[(blockIdx.y * 16 + k / 18) * width + blockIdx.x * 16 + k % 18];
    __syncthreads();
    for (int step = 0; step < steps; step++) {
        auto old = cells[step & 1];
        cells[~step & 1][y][x] = old[y][x] + rate * (old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1] - 4 * old[y][x]);
    }
    field[at] = cells[steps & 1][y][x];
}
__global__ void prefetched_gemv(float* out, const float* matrix, const float4* x, int tiles) {
    __shared__ float4 stages[2][64];
    __pipeline_memcpy_async(&stages[0][T], x + T, 16), __pipeline_commit();
    float sum = 0;
    for (int tile = 0; tile < tiles; tile++) {
        if (tile + 1 < tiles) __pipeline_memcpy_async(&stages[~tile & 1][T], x + (tile + 1) * 64 + T, 16), __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < 256; k++) sum += ((float*)stages[tile & 1])[k] * matrix[(tile * 256 + k) * 64 + T];
        __syncthreads();
    }
    out[T] = sum;
}
__global__ void compact(int* kept, const float* scores, int n, float threshold) {
    __shared__ int totals[32];
    int i = blockIdx.x * blockDim.x + T;
    bool keep = i < n && scores[i] >= threshold;
    unsigned votes = __ballot_sync(~0u, keep);
    if (T % 32 == 0) totals[T / 32] = __popc(votes);
    int place = __popc(votes & (1u << T % 32) - 1);
    for (int warp = 0; warp < T / 32; warp++) place += totals[warp];
    if (keep) kept[blockIdx.x * blockDim.x + place] = i;
}

// Barriers that part of a warp skips: a ragged last trip, and a bounds check around the tiles.
__global__ void total_variation(float* out, const float* signal, int n) {
    __shared__ float window[128];
    float sum = 0;
    for (int i = T; i < n; i += blockDim.x) {
        window[T] = signal[blockIdx.x * n + i];
        __syncthreads();
        if (T) sum += fabsf(window[T] - window[T - 1]);
        __syncthreads();
    }
    sum = warp_sum(sum);
    if (T % 32 == 0) atomicAdd(out + blockIdx.x, sum);
}
__global__ void potentials(float* out, const float4* bodies, int n, int padded) {
    __shared__ float4 tile[128];
    int i = blockIdx.x * blockDim.x + T;
    float energy = 0;
    if (i < n) {
        float4 own = bodies[i];
        for (int first = 0; first < padded; first += 128) {
            tile[T] = bodies[first + T];
            cg::this_thread_block().sync();
            for (int j = 0; j < min(128, n - first); j++)
                energy -= tile[j].w * rnorm4df(tile[j].x - own.x, tile[j].y - own.y, tile[j].z - own.z, 0.01f);
            cg::this_thread_block().sync();
        }
    }
    energy = warp_sum(energy);
    if (T % 32 == 0) atomicAdd(out, energy);
}

// Arrivals that never come.
__device__ void init(uint64_t* barrier, int count) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(SHARED(barrier)), "r"(count) : "memory");
}
__device__ void arrive(uint64_t* barrier) { asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(SHARED(barrier)) : "memory"); }
__device__ void wait(uint64_t* barrier, int phase) {
    for (int done = 0; !done;)
        asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p;}"
                     : "=r"(done) : "r"(SHARED(barrier)), "r"(phase) : "memory");
}
__device__ void fetch(void* to, const void* from, int bytes, uint64_t* barrier, int expected) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(SHARED(barrier)), "r"(expected) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::"r"(SHARED(to)), "l"(from), "r"(bytes), "r"(SHARED(barrier)) : "memory");
}
// A ragged last tile still expects a whole one. A tile whose weight is zero is not released.
template <int STAGES, int TILE>
__global__ void streamed_norm(float* out, const float* x, const float* weights, int n, long long passes) {
    __shared__ __align__(128) float stages[STAGES][TILE];
    __shared__ uint64_t full[STAGES], empty[STAGES];
    if (T < STAGES) init(full + T, 1), init(empty + T, 4);
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    int tiles = (n + TILE - 1) / TILE;
    float sum = 0;
    if (T == 128) {
        for (long long k = 0; k < passes * tiles; k++) {
            int stage = k % STAGES, first = k % tiles * TILE;
            wait(empty + stage, (k / STAGES & 1) ^ 1);
            fetch(stages[stage], x + blockIdx.x * n + first, min(TILE, n - first) * 4, full + stage, TILE * 4);
        }
    } else if (T < 128) {
        for (long long k = 0; k < passes * tiles; k++) {
            int stage = k % STAGES, tile = k % tiles;
            wait(full + stage, k / STAGES & 1);
            if (weights[tile] == 0) continue;
            for (int j = T; j < min(TILE, n - tile * TILE); j += 128) sum += weights[tile] * stages[stage][j] * stages[stage][j];
            __syncwarp();
            if (T % 32 == 0) arrive(empty + stage);
        }
        sum = warp_sum(sum);
        if (T % 32 == 0) atomicAdd(out + blockIdx.x, sum);
    }
}
// A block with no work returns before the grid's barrier.
__device__ __noinline__ void grid_barrier(unsigned* count, unsigned goal) {
    __syncthreads();
    if (!T) {
        __threadfence(), atomicAdd(count, 1);
        while (atomicAdd(count, 0) < goal) __nanosleep(100);
    }
    __syncthreads();
}
__global__ void jacobi(float* x, float* next, const float* source, int n, int sweeps, unsigned* count) {
    if (blockIdx.x * blockDim.x >= n) return;
    for (int sweep = 1; sweep <= sweeps; sweep++) {
        GRID_STRIDE(i, n) if (i > 0 && i < n - 1) next[i] = (__ldcg(x + i - 1) + __ldcg(x + i + 1) - source[i]) / 2;
        grid_barrier(count, sweep * gridDim.x);
        float* old = x;
        x = next, next = old;
    }
}

// Sorted input makes the recursion as deep as the list is long.
__device__ __noinline__ void quicksort(float* keys, int* ids, int low, int high) {
    if (low >= high) return;
    float pivot = keys[high];
    int split = low;
    for (int k = low; k <= high; k++)
        if (keys[k] <= pivot) {
            float key = keys[k];
            int id = ids[k];
            keys[k] = keys[split], ids[k] = ids[split], keys[split] = key, ids[split++] = id;
        }
    quicksort(keys, ids, low, split - 2);
    quicksort(keys, ids, split, high);
}
__global__ void sort_segments(float* keys, int* ids, int segments, int length) {
    GRID_STRIDE(segment, segments) {
        for (int k = 0; k < length; k++) ids[segment * length + k] = k;
        quicksort(keys, ids, segment * length, (segment + 1) * length - 1);
    }
}

// An expert is given more tokens than it has room for.
template <int EXPERTS> __global__ void route_tokens(int* lists, int* counts, const float* logits, int tokens, int capacity) {
    GRID_STRIDE(token, tokens) {
        int best = 0;
#pragma unroll
        for (int e = 1; e < EXPERTS; e++)
            if (logits[token * EXPERTS + e] > logits[token * EXPERTS + best]) best = e;
        int place = atomicAdd(counts + best, 1);
        assert(place < capacity && "the expert is full");
        lists[best * capacity + place] = token;
    }
}

// None of the causes fits these. An object built on the host has the host's table of methods.
struct Activation {
    float slope = 0.1f;
    __host__ __device__ virtual float of(float x) const { return x > 0 ? x : slope * x; }
};
__global__ void dense_layer(float* out, const float* x, const float* weights, const Activation* activation, int inputs, int outputs) {
    GRID_STRIDE(i, outputs) {
        float sum = 0;
        for (int k = 0; k < inputs; k++) sum += x[k] * weights[k * outputs + i];
        out[i] = activation->of(sum);
    }
}
// One of its buffers was freed.
struct Adam { float *weights, *mean, *variance; const float* gradients; float rate, beta1, beta2; };
__global__ void adam_step(Adam p, int n) {
    GRID_STRIDE(i, n) {
        float g = p.gradients[i];
        float m = p.mean[i] = p.beta1 * p.mean[i] + (1 - p.beta1) * g;
        float v = p.variance[i] = p.beta2 * p.variance[i] + (1 - p.beta2) * g * g;
        p.weights[i] -= p.rate * m / (sqrtf(v) + 1e-8f);
    }
}
// A full bucket stays locked.
__global__ void hash_insert(int* slots, volatile int* sizes, int* locks, const int* keys, int n, int buckets) {
    GRID_STRIDE(i, n) {
        int bucket = (keys[i] * 2654435761u >> 16) % buckets;
        while (atomicCAS(locks + bucket, 0, 1)) {}
        __threadfence();
        int size = sizes[bucket];
        if (size == 8) continue;
        slots[bucket * 8 + size] = keys[i], sizes[bucket] = size + 1;
        __threadfence(), atomicExch(locks + bucket, 0);
    }
}
// The deposit needs an atomic.
__global__ void deposit_charge(float* density, const float2* particles, int n) {
    __shared__ float cells[64];
    if (T < 64) cells[T] = 0;
    __syncthreads();
    GRID_STRIDE(i, n) {
        float2 particle = particles[i];
        cells[min(max((int)(particle.x * 64), 0), 63)] += particle.y;
    }
    __syncthreads();
    if (T < 64) atomicAdd(density + T, cells[T]);
}

template <class Number = float> Number* zeros(size_t count) {
    Number* data;
    cudaMalloc(&data, count * sizeof(Number)), cudaMemset(data, 0, count * sizeof(Number));
    return data;
}
template <class Number, class Rule> Number* made(int count, Rule rule) {
    std::vector<Number> values;
    for (int k = 0; k < count; k++) values.push_back(rule(k));
    Number* data = zeros<Number>(count);
    cudaMemcpy(data, values.data(), count * sizeof(Number), cudaMemcpyHostToDevice);
    return data;
}
#define MADE(Number, count, value) made<Number>(count, [&](int k) { return value; })

int main(int, char** arguments) {
    std::string name = arguments[1];
    float *a = zeros(1 << 16), *b = zeros(1 << 16), *c = zeros(1 << 16), *d = zeros(1 << 16);
    half *ha = (half*)a, *hb = (half*)b, *hc = (half*)c;
#define CASE(x) if (name == #x)
    CASE(lora_shrink) lora_shrink<<<12, 128>>>(a, hb, MADE(Adapter, 4, (Adapter{k == 2 ? nullptr : hc, 16, 0.5f})), MADE(int, 12, k % 5 - 1), 1024);
    CASE(layer_norm) layer_norm<half><<<8, 256>>>({ha, hb, nullptr, hc, 768, 1e-5f});
    CASE(paged_scores) paged_scores<128, 16><<<dim3(8, 2), 128>>>(a, hb, zeros<half>(140000ull << 14), MADE(int, 16, k == 11 ? 135000 : k * 901), MADE(int, 2, 100 + k * 9), 8, 1 << 14);
    CASE(probe_laplacian) probe_laplacian<<<dim3(2, 4, 2), dim3(16, 8)>>>(a, zeros(1400ull * 1400 * 1200), {1400, 1400, 1200}, {600, 600, 1150}, 16);
    CASE(strided_gemm) strided_gemm<16><<<dim3(2, 2, 10), dim3(16, 16)>>>(zeros<half>(2260000000ull), a, b, 30, 72, 250000000);
    CASE(spmv) spmv<<<16, 128>>>({250, MADE(int, 251, k * 20), MADE(int, 5000, k == 3217 ? 0x3f800000 : k * 13 % 250), a}, b, c, 1, 0.5f);
    CASE(append_keys) append_keys<<<16, 64>>>((half2*)a, (half2*)b, MADE(long long, 16, k == 13 ? 2147483647 : k * 3), MADE(int, 16, k), 64);
    CASE(blur) blur<<<dim3(4, 3), dim3(16, 16)>>>(a, zeros<uchar4>(60 * 40), 60, 40);
    CASE(silu_gate) silu_gate<<<8, 128>>>(ha, hb, 1380, 2816);
    CASE(group_means) group_means<<<4, 128, 37 * 12 + 16>>>((double*)a, b, MADE(int, 4000, k % 37), 4000, 37);
    CASE(cached_softmax) cached_softmax<<<4, 256, 8000>>>(ha, hb, 8000, 0.7f);
    CASE(tiled_attention) tiled_attention<32><<<4, 64, 64 * 32 * 4>>>(a, b, c, d, 256, 64);
    CASE(heat_steps) heat_steps<<<1, dim3(16, 16)>>>(MADE(float, 18 * 18, k % 7), 18, 4, 0.2f);
    CASE(prefetched_gemv) prefetched_gemv<<<1, 64>>>(a, b, (float4*)MADE(float, 768, k), 3);
    CASE(compact) compact<<<2, 128>>>((int*)a, MADE(float, 250, k % 10), 250, 4.5f);
    CASE(total_variation) total_variation<<<2, 128>>>(a, b, 1000);
    CASE(potentials) potentials<<<2, 128>>>(a, (float4*)b, 200, 256);
    CASE(ragged_tile) streamed_norm<3, 512><<<2, 160>>>(a, b, MADE(float, 16, 1), 5000, 1);
    CASE(skipped_tile) streamed_norm<4, 256><<<2, 160>>>(a, b, MADE(float, 16, k != 5), 4096, 1);
    CASE(long_stream) streamed_norm<2, 1024><<<2, 160>>>(a, b, MADE(float, 16, 1), 16384, 1ll << 40);
    CASE(jacobi) jacobi<<<8, 128>>>(a, b, c, 800, 20, zeros<unsigned>(1));
    CASE(sort_segments) sort_segments<<<1, 32>>>(MADE(float, 8 * 600, k), (int*)a, 8, 600);
    CASE(route_tokens) route_tokens<8><<<2, 128>>>((int*)a, (int*)b, MADE(float, 4096, k % 8 == (k / 8 % 4 ? k / 8 % 8 : 4)), 512, 124);
    CASE(dense_layer) dense_layer<<<2, 128>>>(a, b, c, MADE(Activation, 1, Activation()), 64, 256);
    CASE(adam_step) { float* gone = zeros(1 << 21); cudaFree(gone), adam_step<<<8, 128>>>({a, b, c, gone, 1e-3f, 0.9f, 0.999f}, 50000); }
    CASE(hash_insert) hash_insert<<<2, 64>>>((int*)a, (int*)b, (int*)c, MADE(int, 512, k * 7), 512, 16);
    CASE(deposit_charge) deposit_charge<<<1, 128>>>(a, MADE(float2, 400, make_float2(k * 37 % 101 / 101.f, 1 + k)), 400);
    std::puts("launched"), std::fflush(stdout);
    std::puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
