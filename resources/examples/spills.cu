// A filter that keeps its last 40 samples in registers. The launch bounds leave each thread
// only 32, so the compiler spills. Remove them, and the spills go.
constexpr int kTaps = 40;

__constant__ float weights[kTaps];

__global__ void __launch_bounds__(512, 4) filter(const float* in, float* out, int length, int channels) {
    int channel = blockIdx.x * blockDim.x + threadIdx.x;
    float history[kTaps] = {};

#pragma unroll 1
    for (int time = 0; time < length; ++time) {
#pragma unroll
        for (int tap = kTaps - 1; tap > 0; --tap) history[tap] = history[tap - 1];
        history[0] = in[time * channels + channel];

        float sum = 0.0f;
#pragma unroll
        for (int tap = 0; tap < kTaps; ++tap) sum += weights[tap] * history[tap];
        out[time * channels + channel] = sum;
    }
}
