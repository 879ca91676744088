// Built several ways, each of which differs from the plain build in one thing.
#ifndef TABLE
#define TABLE 3
#endif
#ifndef GLOBAL
#define GLOBAL 3
#endif
#ifndef CALLEE
#define CALLEE 3
#endif
#ifndef FACTOR
#define FACTOR 3
#endif

__constant__ float table[4] = {1, 2, TABLE, 4};
__device__ float in_memory[4] = {1, 2, GLOBAL, 4};
__device__ __noinline__ float callee(float x) { return x * CALLEE; }

extern "C" __global__ void reads_table(float* x) { x[0] = table[threadIdx.x]; }
extern "C" __global__ void reads_memory(float* x) { x[0] = in_memory[threadIdx.x]; }
extern "C" __global__ void calls(float* x) { x[0] = callee(x[1]); }
extern "C" __global__ void scales(float* x) { x[threadIdx.x] *= FACTOR; }
extern "C" __global__ void points(float* x) { x[0] = (x[3] ? table : x)[int(x[1])]; }
#ifndef BOUND
#define BOUND 3
#endif
extern "C" __global__ void __launch_bounds__(32 * BOUND) bounded(float* x) { x[0] = 1; }
#ifdef EXTRA
extern "C" __global__ void extra(float* x) { x[0] = 0; }
#endif

namespace {
__global__ void hidden(float* x) { x[1] = 1; }
}
void launch(float* x) { hidden<<<1, 1>>>(x); }
