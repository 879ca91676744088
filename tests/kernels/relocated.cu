// With -rdc, the linker places these variables.
__constant__ float table[64];
__constant__ int count;

extern "C" __global__ void looks_up() {
    __shared__ float words[8192];
    words[threadIdx.x * count] = table[threadIdx.x & 7] * table[2];
    __syncthreads();
    asm volatile("" ::"l"(words) : "memory");
}

extern "C" __global__ void powers(double *x) { x[threadIdx.x] = pow(x[threadIdx.x], 1.3); }
