// One kernel for each figure that `ptxas -v` reports.
__constant__ float table[64];

struct Pair { int first, second; };

extern "C" __global__ void block_x(unsigned* out) { *out = blockDim.x; }
extern "C" __global__ void block_y(unsigned* out) { *out = blockDim.y; }
extern "C" __global__ void block_z(unsigned* out) { *out = blockDim.z; }
extern "C" __global__ void grid_x(unsigned* out) { *out = gridDim.x; }
extern "C" __global__ void grid_y(unsigned* out) { *out = gridDim.y; }
extern "C" __global__ void grid_z(unsigned* out) { *out = gridDim.z; }
extern "C" __global__ void dynamic_size(unsigned* out) { asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(*out)); }

__global__ void __launch_bounds__(128) tiled(char step, Pair pair, float* out) {
    __shared__ float tile[128];
    tile[threadIdx.x] = table[step];
    __syncthreads();
    out[threadIdx.x] = tile[pair.second];
}

__global__ void local_array(float* data, int at) {
    float kept[40];
    for (int i = 0; i < 40; i++) kept[i] = data[i];
    data[0] = kept[at];
}

__global__ void __launch_bounds__(1024, 2) spilling(volatile float* data) {
    float kept[80];
#pragma unroll
    for (int i = 0; i < 80; i++) kept[i] = data[i];
#pragma unroll
    for (int i = 0; i < 80; i++) data[i] = kept[79 - i];
}
