// Kernels that fail for one reason each, which benchmarks/failures/early.py names. The first argument chooses one.
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>
#define T threadIdx.x
#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define SHARED(x) (unsigned)__cvta_generic_to_shared(x)

// Null pointers.
__global__ void add_bias(float* out, const float* in, const float* bias, int width) { out[I] = in[I] + bias[I % width]; }
__global__ void fill(float* out, int n) {
    if (I < n) out[I] = 1;
}
__global__ void sum_lists(float* out, float** lists, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += lists[blockIdx.x][k * 32 + T];
    out[I] = sum;
}
struct Mesh { int vertices; float *x, *normals; };
__global__ void shade(Mesh mesh, float* out) { out[I] = mesh.x[I] * mesh.normals[3 * I + 2]; }

// Products that wrap.
__global__ void first_column(const float* in, float* out, int pitch) {
    int offset = blockIdx.x * pitch + T;
    out[T] = in[offset];
}
__global__ void row_sums(const float* in, float* out, int width, int columns) {
    int row = I;
    float sum = 0;
    for (int column = 0; column < columns; column++) sum += in[row * width + column];
    out[T] = sum;
}
__global__ void read_pages(const float* cache, const int* pages, float* out, int page_size) {
    out[T] = cache[pages[blockIdx.x] * page_size + (int)T];
}
__global__ void clear_planes(float* volume, int height, int width) {
    int z = blockIdx.y, y = blockIdx.x;
    volume[(z * height + y) * width + (int)T] = 0;
}

// Bad indices.
__global__ void look_up(float* out, const float* table, const int* ids) { out[I] = table[ids[I]]; }
__global__ void embed(float* out, const float* table, const int* ids, int width) {
    out[I] = table[(long long)ids[blockIdx.x] * width + T];
}
__global__ void scatter(float* out, const int* places) { out[places[I]] = T; }
__global__ void unchecked(float* data) { data[I] *= 2; }
__global__ void one_too_many(float* data, int n) {
    if (I <= n) data[I] *= 2;
}
__global__ void walk(float* out, const float* in, long long step, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += in[k * step + T];
    out[T] = sum;
}
__global__ void count_bins(int* out, const int* values) {
    __shared__ int bins[256];
    bins[T] = 0;
    __syncthreads();
    atomicAdd(bins + values[I], 1);
    __syncthreads();
    out[T] = bins[T];
}
__global__ void flip_tile(float* data) {
    __shared__ float tile[16][16];
    tile[threadIdx.y][T] = data[threadIdx.y * 32 + T];
    __syncthreads();
    data[threadIdx.y * 32 + T] = tile[T * 4][threadIdx.y];
}
__global__ void on_stack(float* out, const int* places) {
    float own[32];
    for (int k = 0; k < 32; k++) own[k] = out[k] * k;
    out[T] = own[places[T]];
}

// Alignment.
__global__ void padded(const float* in, float4* out) {
    __shared__ __align__(16) float tile[32][33];
    for (int row = 0; row < 32; ++row) tile[row][T] = in[row * 32 + T];
    __syncthreads();
    out[T] = *(float4*)&tile[T][0];
}
__global__ void copy_rows(float4* out, const float* in, int pitch) { out[I] = ((const float4*)(in + blockIdx.x * pitch))[T]; }
__global__ void copy_vectors(float4* out, const float4* in) { out[I] = in[I]; }

// Dynamic shared memory.
__global__ void reverse(float* data) {
    extern __shared__ float line[];
    line[T] = data[T];
    __syncthreads();
    data[T] = line[blockDim.x - 1 - T];
}
__global__ void stage(float* data, int n) {
    __shared__ float scale[64];
    extern __shared__ float line[];
    scale[T % 64] = data[T % 64];
    for (int k = T; k < n; k += blockDim.x) line[k] = data[k];
    __syncthreads();
    data[T] = line[n - 1 - T] * scale[63 - T % 64];
}

// Races.
__global__ void overwrite(const float* in, float* out, int n) {
    __shared__ float tile[128];
    float sum = 0;
    for (int k = 0; k < n; ++k) {
        tile[T] = in[k * 128 + T];
        __syncthreads();
        sum += tile[127 - T];
    }
    out[T] = sum;
}
__global__ void halve(float* data) {
    __shared__ float sums[256];
    sums[T] = data[T];
    __syncthreads();
    for (int half = blockDim.x / 2; half; half /= 2)
        if (T < half) sums[T] += sums[T + half];
    if (!T) data[0] = sums[0];
}
__global__ void unwaited(float4* data) {
    __shared__ float4 tile[128];
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(SHARED(tile + T)), "l"(data + T) : "memory");
    asm volatile("cp.async.commit_group;" ::: "memory");
    __syncthreads();
    data[128 + T] = tile[127 - T];
}
__global__ void tally(int* out, const int* values) {
    __shared__ int bins[64];
    if (T < 64) bins[T] = 0;
    __syncthreads();
    bins[values[T] % 64]++;
    __syncthreads();
    if (T < 64) out[T] = bins[T];
}

// Barriers that only some reach.
__global__ void half_barrier(float* data, int n) {
    __shared__ float tile[128];
    tile[T] = data[T];
    if (T < n) {
        __syncthreads();
        data[T] = tile[T ^ 32];
    }
    __syncthreads();
    data[128 + T] = tile[0];
}
__global__ void barrier_or_shuffle(float* data, int n) {
    float x = data[T];
    if (T < n) __syncthreads(), x += data[T + 1];
    data[128 + T] = __shfl_xor_sync(~0u, x, 16);
}
__global__ void two_barriers(float* data) {
    if (T < 64) {
        data[T] = 1;
        asm volatile("bar.sync 1, 128;" ::: "memory");
    }
    __syncthreads();
    data[128 + T] = data[63];
}

// Arrivals that never come.
__device__ void init(uint64_t* barrier, int count) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(SHARED(barrier)), "r"(count) : "memory");
}
__device__ void arrive(uint64_t* barrier) { asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(SHARED(barrier)) : "memory"); }
__device__ void wait(uint64_t* barrier, int parity) {
    for (unsigned done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(SHARED(barrier)), "r"(parity) : "memory");
}
__global__ void miscounted(float* data) {
    if (T < 64) {
        data[T] = 1;
        asm volatile("bar.sync 1, 96;" ::: "memory");
        data[T] += data[63 - T];
    }
    __syncthreads();
    data[128 + T] = data[0];
}
__global__ void left_early(float* data, int n) {
    __shared__ uint64_t barrier;
    if (!T) init(&barrier, blockDim.x);
    __syncthreads();
    if (I >= n) return;
    arrive(&barrier), wait(&barrier, 0);
    data[I] = 1;
}
__global__ void too_few_bytes(float* data, int bytes) {
    __shared__ __align__(128) float tile[1024];
    __shared__ uint64_t full;
    if (!T) init(&full, 1);
    __syncthreads();
    if (!T) {
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 4096;" ::"r"(SHARED(&full)) : "memory");
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                     ::"r"(SHARED(tile)), "l"(data), "r"(bytes), "r"(SHARED(&full)) : "memory");
    }
    wait(&full, 0);
    data[1024 + T] = tile[T];
}
__global__ void early_arrival(float* data) {
    __shared__ uint64_t barrier;
    if (!T) __nanosleep(20000), init(&barrier, blockDim.x);
    arrive(&barrier), wait(&barrier, 0);
    data[T] = 1;
}
// Only `releases` of the 64 consumers release a stage.
__global__ void ring(float* data, int trips, int releases) {
    __shared__ uint64_t full[2], empty[2];
    __shared__ float stages[2][32];
    if (T < 2) init(full + T, 32), init(empty + T, 64);
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < trips; k++) {
        if (T < 32) {
            wait(empty + k % 2, (k / 2 & 1) ^ 1);
            stages[k % 2][T] = k;
            arrive(full + k % 2);
        } else {
            wait(full + k % 2, k / 2 & 1);
            sum += stages[k % 2][T % 32];
            if (T < 32 + releases) arrive(empty + k % 2);
        }
    }
    data[T] = sum;
}
__global__ void whole_grid(unsigned* count) {
    extern __shared__ float room[];
    __syncthreads();
    if (!T) {
        atomicAdd(count, 1);
        while (*(volatile unsigned*)count < gridDim.x) {}
    }
    __syncthreads();
    count[1 + T] = 1;
}

// The stack, and checks.
__device__ __noinline__ int descend(const int* next, int node) {
    if (node < 0) return 1;
    return descend(next, next[2 * node]) * 3 + descend(next, next[2 * node + 1]) * node;
}
__global__ void deep(const int* next, int* out) { out[T] = descend(next, T); }
__device__ __noinline__ float odd(const float* x, int n);
__device__ __noinline__ float even(const float* x, int n) { return n ? odd(x, n - 1) * x[n & 7] + 1 : 1; }
__device__ __noinline__ float odd(const float* x, int n) { return n ? even(x, n - 1) * x[n & 3] - 2 : 0; }
__global__ void mutual(float* data, int n) { data[T] = even(data, n); }
__global__ void checked(float* out, const int* labels, int classes) {
    int label = labels[I];
    assert(classes > 0);
    assert(label >= 0 && label < classes);
    out[label] = 1;
}
__global__ void guarded(float* out, int n, int capacity) {
    if (n + I > capacity) __trap();
    out[I] = 1;
}

// None of the causes fits these.
__global__ void follow(float* out, float** lists) { out[T] = lists[T][0]; }
__global__ void never_equal(unsigned* out, unsigned end) {
    unsigned sum = 0;
    for (unsigned k = T * 2; k != end; k += 2) sum = sum * sum + k;
    out[T] = sum;
}
__global__ void await_host(volatile int* flag, float* out) {
    if (!T)
        while (!*flag) {}
    __syncthreads();
    out[T] = 1;
}
__global__ void healthy(float* data, long long trips) {
    __shared__ float tile[256];
    float x = data[T];
    for (long long k = 0; k < trips; k++) {
        tile[T] = x;
        __syncthreads();
        if (T < 32)
            for (int j = 0; j < 256; j++) x += tile[j] * x;
        __syncthreads();
    }
    data[T] = x;
}

template <class Number = float> Number* zeros(size_t count) {
    Number* data;
    cudaMalloc(&data, count * sizeof(Number)), cudaMemset(data, 0, count * sizeof(Number));
    return data;
}
template <class Number> Number* holding(const std::vector<Number>& values) {
    Number* data = zeros<Number>(values.size());
    cudaMemcpy(data, values.data(), values.size() * sizeof(Number), cudaMemcpyHostToDevice);
    return data;
}
int* indices(int count, int at, int wrong) {
    std::vector<int> values(count);
    for (int k = 0; k < count; k++) values[k] = k * 37 % 200;
    values[at] = wrong;
    return holding(values);
}

int main(int, char** arguments) {
    std::string name = arguments[1];
    float *a = zeros(2048), *b = zeros(2048);
    const size_t huge = (1ull << 31) + (1 << 26);
#define CASE(x) if (name == #x)
    CASE(add_bias) add_bias<<<8, 128>>>(a, b, nullptr, 96);
    CASE(fill) fill<<<4, 256>>>(nullptr, 1000);
    CASE(sum_lists) sum_lists<<<4, 32>>>(a, holding<float*>({b, b, nullptr, b}), 9);
    CASE(shade) shade<<<2, 128>>>({256, b, nullptr}, a);
    CASE(first_column) first_column<<<33000, 64>>>(zeros(huge), a, 65536);
    CASE(row_sums) row_sums<<<172, 128>>>(zeros(huge), a, 100000, 10);
    CASE(read_pages) read_pages<<<4, 128>>>(zeros(huge), holding<int>({5, 400000, 530000, 90000}), a, 4096);
    CASE(clear_planes) clear_planes<<<dim3(4, 2100), 32>>>(zeros(huge), 1024, 1024);
    CASE(look_up) look_up<<<4, 128>>>(a, b, indices(512, 333, 700000000));
    CASE(embed) embed<<<8, 64>>>(a, zeros(200 * 4096), indices(8, 5, -100000), 4096);
    CASE(scatter) scatter<<<4, 128>>>(a, indices(512, 77, 1 << 29));
    CASE(unchecked) unchecked<<<1 << 20, 256>>>(zeros(1 << 20));
    CASE(one_too_many) one_too_many<<<4, 256>>>(zeros(1000), 1000);
    CASE(walk) walk<<<1, 64>>>(a, zeros(1 << 20), 1 << 16, 100000);
    CASE(count_bins) count_bins<<<2, 256>>>((int*)a, indices(512, 300, 70000));
    CASE(flip_tile) flip_tile<<<1, dim3(16, 16)>>>(a);
    CASE(on_stack) on_stack<<<1, 1>>>(a, indices(1, 0, 100000));
    CASE(padded) padded<<<1, 32>>>(a, (float4*)b);
    CASE(copy_rows) copy_rows<<<4, 32>>>((float4*)a, b, 130);
    CASE(copy_vectors) copy_vectors<<<2, 64>>>((float4*)a, (float4*)(b + 1));
    CASE(reverse) reverse<<<1, 1024, 1024>>>(a);
    CASE(stage) stage<<<1, 128>>>(a, 2048);
    CASE(overwrite) overwrite<<<1, 128>>>(a, b, 6);
    CASE(halve) halve<<<1, 256>>>(a);
    CASE(unwaited) unwaited<<<1, 128>>>((float4*)a);
    CASE(tally) tally<<<1, 256>>>((int*)a, indices(256, 0, 0));
    CASE(half_barrier) half_barrier<<<1, 128>>>(a, 48);
    CASE(barrier_or_shuffle) barrier_or_shuffle<<<2, 64>>>(a, 40);
    CASE(two_barriers) two_barriers<<<2, 128>>>(a);
    CASE(miscounted) miscounted<<<2, 128>>>(a);
    CASE(left_early) left_early<<<4, 128>>>(a, 500);
    CASE(too_few_bytes) too_few_bytes<<<2, 128>>>(a, 1024);
    CASE(early_arrival) early_arrival<<<2, 128>>>(a);
    CASE(ring) ring<<<2, 96>>>(a, 8, 32);
    CASE(busy_ring) ring<<<2, 96>>>(a, 2000000000, 64);
    CASE(whole_grid) whole_grid<<<1000, 32, 48000>>>((unsigned*)a);
    CASE(deep) deep<<<1, 32>>>((int*)a, (int*)b);
    CASE(mutual) mutual<<<1, 32>>>(a, 5000);
    CASE(checked) checked<<<2, 64>>>(a, indices(128, 70, 200), 200);
    CASE(guarded) guarded<<<2, 64>>>(a, 900, 1000);
    CASE(freed) { float* gone = zeros(1 << 22); cudaFree(gone), unchecked<<<1 << 14, 256>>>(gone); }
    CASE(freed_table) { float* gone = zeros(1 << 22); int* ids = indices(512, 0, 0); cudaFree(gone), look_up<<<4, 128>>>(a, gone, ids); }
    CASE(follow) follow<<<1, 4>>>(a, holding<float*>({b, (float*)0x3f8000003f800000, b, b}));
    CASE(never_equal) never_equal<<<2, 64>>>((unsigned*)a, 1001);
    CASE(await_host) await_host<<<2, 64>>>((int*)a, b);
    CASE(healthy) healthy<<<2, 256>>>(a, 1ll << 40);
    std::puts("launched"), std::fflush(stdout);
    std::puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
