// Kernels whose names are parts of one another.
extern "C" __global__ void add(float* data) { *data += 1.0f; }
extern "C" __global__ void add_two(float* data) { *data += 2.0f; }
__global__ void scale(float* data) { *data *= 3.0f; }
__global__ void rescale(float* data) { *data *= 5.0f; }
