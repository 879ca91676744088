// Faults that a gate must not pass, each where it is easy to overlook.
#include <cstdio>
#define T threadIdx.x
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)
#define TILE                     \
    __shared__ float tile[2048]; \
    tile[T] = in[T];             \
    __syncthreads();

KERNEL(plain) { TILE out[T] = tile[T ^ 1]; }
KERNEL(column) { TILE out[T] = tile[T % 32 * 32]; }
KERNEL(either_space) { TILE out[T] = (n ? tile : in)[T % 32 * 32]; }
KERNEL(either_space_in_order) { TILE out[T] = (n ? tile : in)[T]; }
KERNEL(upper_half) { TILE if (T >= 256) out[T] = tile[T % 32 * 32]; }
KERNEL(one_warp) { TILE out[T] = tile[T / 32 == 3 ? 2 * T : T]; }
KERNEL(by_block_size) { TILE out[T] = tile[T % 32 * (blockDim.x == 96 ? 2 : 1)]; }
KERNEL(loaded_pointer) { out[T] = ((float**)in)[0][T * 32]; }
KERNEL(guarded_wide) {
    __shared__ float4 wide[1024];
    wide[T] = ((float4*)in)[T];
    __syncthreads();
    if (in[T] > 0) ((float4*)out)[T] = wide[T ^ 1];
}

__shared__ float common[1024];
__device__ __noinline__ float by_column(int lane) { return common[T % 32 * 32]; }
__device__ __noinline__ float by_row(int lane) { return common[T] * 1.1; }
KERNEL(through_pointer) { common[T] = in[T]; out[T] = (n ? by_column : by_row)(T); }
KERNEL(calls_column) { common[T] = in[T]; out[T] = by_column(T); }
KERNEL(calls_doubles) { common[T] = in[T]; out[T] = by_row(T); }
__device__ __noinline__ float deeper(int step) { return step > 32 ? 0 : common[T % 32 * step] * deeper(step * 2) + 1; }
KERNEL(recursive) { common[T] = in[T]; out[T] = deeper(1); }

extern __shared__ float dynamic[];
KERNEL(only_dynamic) { dynamic[T] = in[T]; __syncthreads(); out[T] = dynamic[T ^ 1]; }
KERNEL(both_kinds) { TILE dynamic[T] = in[n]; __syncthreads(); out[T] = dynamic[T ^ 1] + tile[3]; }
KERNEL(both_by_data) { TILE atomicAdd(dynamic + (int)in[T], tile[n]); }

// In the warp at the bound, some lanes take one index and some the other.
KERNEL(ring) { TILE int i = T; if (i >= n) i -= n; out[T] = tile[i]; }
KERNEL(halo) { TILE out[T] = tile[T < n ? T : T + 31]; }
KERNEL(by_branch) { TILE int i = T; if (i >= n) i += 31, out[2048 + T] = sinf(in[n]); out[T] = tile[i]; }
KERNEL(bounded) { TILE _Pragma("unroll 1") for (int i = T; i < n; i += 64) out[i] = tile[i]; }
KERNEL(prints) { printf("%d", n); }

#ifdef ELSEWHERE
extern __device__ float elsewhere(float);
KERNEL(calls_elsewhere) { out[T] = elsewhere(in[T]); }
#endif

#ifndef NARROW
#define NARROW 0
#define BROAD 0
#endif
// Rows of 32 and of 64 floats. Each column has its own padding.
KERNEL(two_arrays) {
    __shared__ float narrow[32][32 + NARROW], broad[32][64 + BROAD];
    int lane = T % 32;
    for (int i = 0; i < 32; ++i) narrow[i][lane] = broad[i][lane] = broad[i][lane + 32] = in[lane + i];
    __syncthreads();
    out[T] = narrow[lane][0] + narrow[lane][9] + narrow[lane][18] + broad[lane][1] + broad[lane][40];
}

// One array, read by columns of two lengths. No padding suits both.
KERNEL(two_pitches) {
    __shared__ float cells[4096];
    int lane = T % 32;
    for (int i = 0; i < 4; ++i) cells[lane * 32 + i * 1024 + lane] = in[lane];
    __syncthreads();
    out[T] = cells[lane * 128] + cells[lane * 128 + 77] + cells[lane * 2 + 1];
}

__constant__ float table[64];
KERNEL(constant_by_lane) { out[T] = table[T % 32]; }
KERNEL(constant_by_quad) { out[T] = table[T / 4 % 64]; }
KERNEL(constant_by_warp) { out[T] = table[T / 32]; }
KERNEL(constant_by_data) { out[T] = table[((int*)in)[T]]; }

#ifdef __CUDA_ARCH_FEAT_SM100_ALL
// Lanes 0 to 15 give a row each, and the rows of lanes 8 to 15 all start in bank 0.
KERNEL(sixteen_rows) {
    __shared__ uint4 rows[256];
    rows[T] = ((uint4*)in)[T];
    unsigned lane = T % 32, at = __cvta_generic_to_shared(rows + (lane & 8 ? 8 * lane : lane)), a, b;
    asm volatile("ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {%0,%1}, [%2];" : "=r"(a), "=r"(b) : "r"(at));
    out[T] = a + b;
}
#endif
