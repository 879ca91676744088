// Two faults, each beside its remedy, and a race.
constexpr int kTaps = 40;

__constant__ float weights[kTaps];

__device__ __forceinline__ void smooth(const float* in, float* out, int length) {
    int channel = blockIdx.x * blockDim.x + threadIdx.x;
    float history[kTaps] = {};
#pragma unroll 1
    for (int time = 0; time < length; ++time) {
#pragma unroll
        for (int tap = kTaps - 1; tap > 0; --tap) history[tap] = history[tap - 1];
        history[0] = in[time * 4096 + channel];
        float sum = 0.0f;
#pragma unroll
        for (int tap = 0; tap < kTaps; ++tap) sum += weights[tap] * history[tap];
        out[time * 4096 + channel] = sum;
    }
}

// Four blocks of 512 threads leave each thread 32 registers, so the history spills. Two leave 64.
__global__ void __launch_bounds__(512, 4) filter(const float* in, float* out, int length) { smooth(in, out, length); }
__global__ void __launch_bounds__(512, 2) filter_roomy(const float* in, float* out, int length) { smooth(in, out, length); }

template <int kPitch>
__device__ __forceinline__ void turn(const float* in, float* out, int tiles) {
    __shared__ float tile[32][kPitch];
    unsigned x = threadIdx.x % 32, y = threadIdx.x / 32;
#pragma unroll 1
    for (int at = blockIdx.x; at < tiles; at += gridDim.x) {
        tile[y][x] = in[at * 1024 + threadIdx.x];
        __syncthreads();
        out[at * 1024 + threadIdx.x] = tile[x][y];
        __syncthreads();
    }
}

// With rows of 32 floats, a whole column lies in one bank. With 33, it lies in all of them.
__global__ void __launch_bounds__(1024) transpose(const float* in, float* out, int tiles) { turn<32>(in, out, tiles); }
__global__ void __launch_bounds__(1024) transpose_padded(const float* in, float* out, int tiles) { turn<33>(in, out, tiles); }

// Reverses each block's values. It lacks __syncthreads() between its store and its load.
extern "C" __global__ void reverse(float* values) {
    __shared__ float staged[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    staged[threadIdx.x] = values[i];
    values[i] = staged[blockDim.x - 1 - threadIdx.x];
}
