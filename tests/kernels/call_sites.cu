// Neighbours with one source line, which nvdisasm prints only once.
__device__ __forceinline__ void put(volatile int* place, int value) { *place = value; }

extern "C" __global__ void thrice(int* out, int value) {
    put(out + 1, value);
    put(out + 2, value);
    put(out + 3, value);
}

template <int kValue>
__global__ void one_line(int* out) { *out = kValue; }

template __global__ void one_line<1>(int*);
template __global__ void one_line<2>(int*);
