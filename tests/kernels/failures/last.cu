// Kernels that fail for one reason each, which benchmarks/failures/last.py names. The first argument chooses one.
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cuda/barrier>
#include <cuda_fp16.h>
#include <string>
#include <vector>
#define T ((int)threadIdx.x)
#define X ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define Y ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#define EACH(i, n) for (int i = X; i < (n); i += gridDim.x * blockDim.x)
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ float warp_sum(float x) {
    for (int step = 16; step; step /= 2) x += __shfl_xor_sync(~0u, x, step);
    return x;
}

// Null pointers. The table of matrices was copied by its count, not its bytes.
__global__ void batched_gemv(float* y, const float* const* matrices, const float* x, int rows, int columns) {
    if (X >= rows) return;
    const float* matrix = matrices[blockIdx.y];
    float sum = 0;
    for (int k = 0; k < columns; k++) sum += matrix[k * rows + X] * x[blockIdx.y * columns + k];
    y[blockIdx.y * rows + X] = sum;
}
// The symbol was never set.
__device__ float* inverse_masses;
__global__ void leapfrog(float3* velocity, const float3* force, int n, float dt) {
    EACH(i, n) {
        float scale = dt * inverse_masses[i];
        velocity[i].x += scale * force[i].x, velocity[i].y += scale * force[i].y, velocity[i].z += scale * force[i].z;
    }
}
// The image of angles is optional, but is always written.
struct Image { char* data; size_t pitch; int width, height; };
__device__ float& pixel(const Image& image, int x, int y) { return ((float*)(image.data + y * image.pitch))[x]; }
__global__ void edge_angles(Image strength, Image angle, Image in) {
    if (X < 1 || Y < 1 || X >= in.width - 1 || Y >= in.height - 1) return;
    float dx = pixel(in, X + 1, Y) - pixel(in, X - 1, Y), dy = pixel(in, X, Y + 1) - pixel(in, X, Y - 1);
    pixel(strength, X, Y) = sqrtf(dx * dx + dy * dy);
    pixel(angle, X, Y) = atan2f(dy, dx);
}

// Indices that wrap. The last rows of a large matrix.
__global__ void hamming_rows(unsigned char* distances, const unsigned* codes, int first, int n) {
    int row = first + blockIdx.y;
    EACH(column, n) distances[row * n + column] = __popc(codes[row] ^ codes[column]);
}
// The last planes of a lattice.
__global__ void inlet_flow(half* lattice, const float* weights, int cells, int face) {
    if (X >= face) return;
    int cell = X;
#pragma unroll 1
    for (int q = 0; q < 19; q++) lattice[q * cells + cell] = __float2half(1.05f * weights[q]);
}

// Bad indices. The remainder of a negative hash is negative.
__global__ void hashed_features(float* counts, const int* tokens, int n, int buckets, int width) {
    EACH(i, n - 1) {
        int hash = (int)((unsigned)tokens[i] * 2654435761u ^ (unsigned)tokens[i + 1] * 40503u);
        atomicAdd(counts + (long long)(hash % buckets) * width + i % width, 1.f);
    }
}
// An unsigned counter never falls below zero.
__global__ void back_substitute(float* x, const float* upper, const float* right, unsigned n, unsigned systems) {
    if (X >= systems) return;
    float next = 0;
    for (unsigned k = n - 1; k >= 0; k--) {
        next = right[(size_t)k * systems + X] - upper[(size_t)k * systems + X] * next;
        x[(size_t)k * systems + X] = next;
    }
}
// The queue's length was never cleared.
__global__ void expand_frontier(int* queue, int* length, int* depths, const int* starts, const int* edges, int n) {
    if (X >= n) return;
    for (int e = starts[X]; e < starts[X + 1]; e++)
        if (atomicCAS(depths + edges[e], 0, 2) == 0) queue[atomicAdd(length, 1)] = edges[e];
}
// The pitch is in bytes, but is used as elements.
__global__ void threshold_rows(float* out, const float* in, size_t pitch, int width, int height, float level) {
    if (X < width && Y < height) out[Y * width + X] = in[Y * pitch + X] > level;
}

// Misaligned accesses. Doubles follow an odd number of ints.
__global__ void class_totals(double* out, const int* labels, const float* values, int n, int classes) {
    extern __shared__ int sizes[];
    double* totals = (double*)(sizes + classes);
    if (T < classes) sizes[T] = 0, totals[T] = 0;
    __syncthreads();
    EACH(i, n) atomicAdd(sizes + labels[i], 1), atomicAdd(totals + labels[i], (double)values[i]);
    __syncthreads();
    if (T < classes) out[blockIdx.x * classes + T] = totals[T] / max(sizes[T], 1);
}
// The second part starts at a column that is no multiple of four.
__global__ void concat_columns(float* out, const float4* part, int first, int vectors, int width) {
    for (int v = T; v < vectors; v += blockDim.x)
        ((float4*)(out + blockIdx.x * width + first))[v] = part[blockIdx.x * vectors + v];
}

// Too little shared memory. The launch gives none.
__global__ void body_forces(float* pull, const float4* bodies, int n) {
    extern __shared__ float4 nearby[];
    float4 own = bodies[X];
    float sum = 0;
    for (int first = 0; first < n; first += blockDim.x) {
        nearby[T] = bodies[first + T];
        __syncthreads();
        for (int k = 0; k < blockDim.x; k++) {
            float dx = nearby[k].x - own.x, dy = nearby[k].y - own.y, r = rsqrtf(dx * dx + dy * dy + 0.01f);
            sum += nearby[k].w * dx * r * r * r;
        }
        __syncthreads();
    }
    pull[X] = sum;
}
// The launch counts one of the two tiles.
__global__ void product_tiles(float* c, const float* a, const float* b, int n) {
    extern __shared__ float tiles[];
    int side = blockDim.x, row = threadIdx.y;
    float *left = tiles, *right = tiles + side * side, sum = 0;
    for (int first = 0; first < n; first += side) {
        left[row * side + T] = a[Y * n + first + T], right[row * side + T] = b[(first + row) * n + X];
        __syncthreads();
        for (int k = 0; k < side; k++) sum += left[row * side + k] * right[k * side + T];
        __syncthreads();
    }
    c[Y * n + X] = sum;
}

// Missing barriers. The table is used before all of it is loaded.
__global__ void tone_curve(float* out, const unsigned char* in, const float* curve, int n) {
    __shared__ float table[256];
    for (int k = T; k < 256; k += blockDim.x) table[k] = curve[k];
    EACH(i, n) out[i] = table[in[i]];
}
// The second sum reuses the scratch that the first still reads.
__device__ float block_sum(float x) {
    __shared__ float partial[32];
    x = warp_sum(x);
    if (T % 32 == 0) partial[T / 32] = x;
    __syncthreads();
    return warp_sum(T % 32 < blockDim.x / 32 ? partial[T % 32] : 0);
}
__global__ void standardize(float* out, const float* in) {
    float x = in[X], mean = block_sum(x) / blockDim.x;
    float variance = block_sum((x - mean) * (x - mean)) / blockDim.x;
    out[X] = (x - mean) * rsqrtf(variance + 1e-5f);
}

// Divergent barriers. The test of the bounds encloses the barrier.
__global__ void path_length(float* total, const float2* points, int n) {
    __shared__ float2 near[128];
    float length = 0;
    if (X < n) {
        near[T] = points[X];
        __syncthreads();
        float2 before = T ? near[T - 1] : points[max(X - 1, 0)];
        length = hypotf(near[T].x - before.x, near[T].y - before.y);
    }
    length = warp_sum(length);
    if (T % 32 == 0) atomicAdd(total, length);
}
// A warp whose head is pruned skips the barrier of all four.
__global__ void mix_heads(float* out, const float* in, const float* gates) {
    __shared__ float heads[4][32], mixed[4][32];
    int head = T / 32, lane = T % 32;
    float gate = gates[blockIdx.x * 4 + head], sum = 0;
    heads[head][lane] = in[X];
    if (gate > 0) {
        asm volatile("bar.sync 1, 128;" ::: "memory");
        for (int k = 0; k < 4; k++) sum += gate * heads[k][lane];
    }
    mixed[head][lane] = sum;
    __syncthreads();
    out[X] = mixed[T % 4][T / 4];
}

// Missing arrivals. A tile that keeps nothing does not publish its offset.
__global__ void chained_counts(volatile int* offsets, volatile int* ready, const float* values) {
    int kept = __syncthreads_count(values[X] > 0), tile = blockIdx.x;
    if (T != 0 || kept == 0) return;
    int before = 0;
    if (tile > 0) {
        while (!ready[tile - 1]) __nanosleep(50);
        __threadfence();
        before = offsets[tile - 1];
    }
    offsets[tile] = before + kept;
    __threadfence();
    ready[tile] = 1;
}
// The barrier counts every thread of the producer, but one arrives.
__global__ void staged_scale(float* out, const float* in, float factor) {
    __shared__ float staged[128];
    __shared__ Barrier filled;
    if (T == 0) init(&filled, blockDim.x);
    __syncthreads();
    if (T < 32) {
        for (int k = T; k < 128; k += 32) staged[k] = in[blockIdx.x * 128 + k];
        __syncwarp();
        if (T == 0) (void)filled.arrive();
    } else {
        filled.arrive_and_wait();
        out[blockIdx.x * 128 + T - 32] = staged[T - 32] * factor;
    }
}

// Recursion. The chain of parents is long.
__device__ __noinline__ int root_of(int* parents, int node) {
    int parent = parents[node];
    return parent == node ? node : parents[node] = root_of(parents, parent);
}
__global__ void label_components(int* labels, int* parents, const int* seeds, int n) {
    EACH(i, n) labels[i] = root_of(parents, seeds[i]);
}

// Assertions. One box has its corners exchanged.
__global__ void box_overlaps(float* out, const float4* boxes, float4 anchor, int n) {
    EACH(i, n) {
        float4 box = boxes[i];
        assert(box.z >= box.x && box.w >= box.y);
        float width = fminf(box.z, anchor.z) - fmaxf(box.x, anchor.x), height = fminf(box.w, anchor.w) - fmaxf(box.y, anchor.y);
        out[i] = fmaxf(width, 0) * fmaxf(height, 0);
    }
}

// No id fits. The object was made on the host, and points to the host's virtual functions.
struct Material {
    float albedo;
    __host__ __device__ virtual float reflect(float cosine) const { return albedo * cosine; }
};
struct Glossy : Material {
    __host__ __device__ float reflect(float cosine) const override { return albedo * cosine * cosine; }
};
__global__ void make_material(Material* place, bool glossy) { glossy ? new (place) Glossy : new (place) Material; }
__global__ void light_surfaces(float* out, const Material* material, const float* cosines, int n) {
    EACH(i, n) out[i] = material->reflect(cosines[i]);
}
// An atomic is applied to a thread's own array.
__device__ __noinline__ void vote(int* bins, int bin) { atomicAdd(bins + bin, 1); }
__global__ void majority(int* out, int* all_votes, const int* labels, int neighbours, bool pooled) {
    int own[8] = {}, *bins = pooled ? all_votes : own, best = 0;
    for (int k = 0; k < neighbours; k++) vote(bins, labels[X * neighbours + k] & 7);
    for (int k = 1; k < 8; k++) best = bins[k] > bins[best] ? k : best;
    out[X] = best;
}
// The step is too small to change the time.
__global__ void swing(float2* states, float start, float end, float dt) {
    float2 state = states[X];
    for (float t = start; t < end; t += dt) state.y -= dt * __sinf(state.x), state.x += dt * state.y;
    states[X] = state;
}
// Threads append to one list without an atomic.
__global__ void collect_peaks(int* out, const float* signal, float level) {
    __shared__ int peaks[128], count;
    if (T == 0) count = 0;
    __syncthreads();
    if (signal[X] > level) peaks[count++] = X;
    __syncthreads();
    if (T < count) out[X] = peaks[T];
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
#define CASE(x) if (name == #x)
    CASE(batched_gemv) {
        float *on_host[16], **table = zeros<float*>(16);
        for (int k = 0; k < 16; k++) on_host[k] = b + k * 4096;
        cudaMemcpy(table, on_host, 16, cudaMemcpyHostToDevice);
        batched_gemv<<<dim3(1, 16), 96>>>(a, table, c, 90, 40);
    }
    CASE(leapfrog) leapfrog<<<4, 128>>>((float3*)a, (float3*)b, 1500, 0.002f);
    CASE(edge_angles) edge_angles<<<dim3(4, 4), dim3(16, 8)>>>({(char*)a, 512, 60, 30}, {nullptr, 512, 60, 30}, {(char*)b, 512, 60, 30});
    CASE(hamming_rows) hamming_rows<<<dim3(2, 8), 128>>>(zeros<unsigned char>(48000ull * 48000), (unsigned*)a, 47992, 48000);
    CASE(inlet_flow) inlet_flow<<<4, 128>>>(zeros<half>(19ull * 500 * 500 * 500), a, 500 * 500 * 500, 500);
    CASE(hashed_features) hashed_features<<<1, 128>>>(zeros(2000003ull * 64), MADE(int, 129, k * 37 + 11), 129, 2000003, 64);
    CASE(back_substitute) back_substitute<<<2, 64>>>(a, b, c, 50, 120);
    CASE(expand_frontier) expand_frontier<<<2, 64>>>((int*)a, MADE(int, 1, 0x3f8ccccd), (int*)b, MADE(int, 101, k * 3), MADE(int, 300, 100 + k * 7 % 400), 100);
    CASE(threshold_rows) threshold_rows<<<dim3(2, 4), dim3(32, 4)>>>(a, zeros(128 * 14), 512, 60, 14, 0.5f);
    CASE(class_totals) class_totals<<<2, 128, 21 * 12 + 8>>>((double*)a, MADE(int, 900, k % 21), b, 900, 21);
    CASE(concat_columns) concat_columns<<<12, 64>>>(a, (float4*)b, 130, 96, 520);
    CASE(body_forces) body_forces<<<2, 256>>>(a, (float4*)b, 512);
    CASE(product_tiles) product_tiles<<<dim3(2, 2), dim3(32, 32), 32 * 32 * sizeof(float)>>>(a, b, c, 64);
    CASE(tone_curve) tone_curve<<<1, 128>>>(a, MADE(unsigned char, 400, k * 89 % 256), MADE(float, 256, k / 255.f + 1), 400);
    CASE(standardize) standardize<<<2, 128>>>(a, MADE(float, 256, k % 37));
    CASE(path_length) path_length<<<3, 128>>>(a, MADE(float2, 333, make_float2(k, k % 7)), 333);
    CASE(mix_heads) mix_heads<<<4, 128>>>(a, b, MADE(float, 16, k == 9 ? 0 : 0.25f));
    CASE(chained_counts) chained_counts<<<8, 128>>>((int*)a, (int*)b, MADE(float, 1024, k / 128 == 3 ? -1 : k % 5 - 2));
    CASE(staged_scale) staged_scale<<<3, 160>>>(a, b, 0.5f);
    CASE(label_components) label_components<<<1, 32>>>((int*)a, MADE(int, 32000, k % 8000 ? k - 1 : k), MADE(int, 4, k * 8000 + 7999), 4);
    CASE(box_overlaps) box_overlaps<<<2, 128>>>(a, MADE(float4, 700, make_float4(k, 5, k == 431 ? k - 20 : k + 20, 45)), {10, 10, 90, 90}, 700);
    CASE(light_surfaces) {
        Glossy on_host;
        on_host.albedo = 0.8f;
        cudaMemcpy(c, &on_host, sizeof on_host, cudaMemcpyHostToDevice);
        light_surfaces<<<2, 128>>>(a, (Material*)c, b, 600);
    }
    CASE(majority) majority<<<2, 64>>>((int*)a, (int*)b, MADE(int, 640, k % 7), 5, false);
    CASE(swing) swing<<<2, 64>>>(MADE(float2, 128, make_float2(k * 0.01f, 0)), 86400, 86401, 0.001f);
    CASE(collect_peaks) collect_peaks<<<1, 128>>>((int*)a, MADE(float, 128, k % 19), 17.5f);
    std::puts("launched"), std::fflush(stdout);
    std::puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
