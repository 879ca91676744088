#include "inlined.cuh"

extern "C" __global__ void inlined(float* x) {
    float value = x[threadIdx.x];
    x[threadIdx.x] = outer(value);
}
