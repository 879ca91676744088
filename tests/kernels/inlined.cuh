__device__ __forceinline__ float inner(float x) { return __sinf(x); }
__device__ __forceinline__ float outer(float x) { return inner(x) + x; }
