// Parameters with the names of automatic values, casts of declared types, and symbols before linking.
#define KERNEL extern "C" __global__ void
KERNEL clash(int* out, int lane) {
  out[0] = (threadIdx.x & 31) * lane;
  out[1] = out[99] / (threadIdx.x & 31);
}
KERNEL pun(int* ints, const float* floats) { ((float*)ints)[threadIdx.x] = floats[threadIdx.x] * 2.5f; }
KERNEL signs(int* out, unsigned u) { out[0] = (int)u / 5; }
KERNEL bits(long long* out, const float* x) { out[0] = __int_as_float(__float_as_int(x[0] * x[1]) + 7); }
__constant__ int table[64];
KERNEL symbols(int* out) { out[0] = table[threadIdx.x]; }
__device__ __noinline__ float callee(float a, int b, double c) { return a * b + c; }
KERNEL calls(float* out, int n) { out[0] = callee(1.5f, n, 2.5); }
