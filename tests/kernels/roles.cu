// Launched with 168 registers a thread. One warpgroup gives most of its up, and the others take them.
extern "C" __global__ void __launch_bounds__(384, 1) roles(const float* in, float* out, int n) {
    __shared__ float tile[128];
    if (threadIdx.x < 128) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 56;");
        for (int i = 0; i < n; ++i) {
            tile[threadIdx.x] = in[i * 128 + threadIdx.x];
            asm volatile("bar.sync 1, 384;");
        }
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 224;");
        float sums[180] = {};
        for (int i = 0; i < n; ++i) {
            asm volatile("bar.sync 1, 384;");
#pragma unroll
            for (int j = 0; j < 180; ++j) sums[j] = sums[j] * tile[j % 128] + j;
        }
#pragma unroll
        for (int j = 0; j < 180; ++j) out[j * 384 + threadIdx.x] = sums[j];
    }
}
