// What the kernels that check instructions share. Each runs in 16 blocks of 128 threads, and block n works on
// the nth kind of samples (benchmarks/gpu/samples.py). Every `put` fills one more row of the output.
#include <cstdint>
#include <cstring>

typedef unsigned u32;
typedef unsigned long long u64;
typedef long long s64;
constexpr int THREADS = 128, ALL_THREADS = 16 * THREADS, WORDS = 36, PER_KIND = 1024;

template <class To, class From> __device__ __forceinline__ To as(From value) {
    To result;
    memcpy(&result, &value, sizeof(To));
    return result;
}

struct Thread {
    const u32 *sample;
    u32 *out;
    template <class T> __device__ __forceinline__ T a(int at = 0) const { return ((const T *)sample)[at]; }
    template <class T> __device__ __forceinline__ T b(int at = 0) const { return ((const T *)(sample + 16))[at]; }
    template <class T> __device__ __forceinline__ T c(int at = 0) const { return ((const T *)(sample + 24))[at]; }
    __device__ __forceinline__ u32 random(int at = 0) const { return sample[32 + at]; }
    template <class T> __device__ __forceinline__ void put(T value) {
        u32 words[(sizeof(T) + 3) / 4] = {};
        memcpy(words, &value, sizeof(T));
#pragma unroll
        for (u32 word : words) *out = word, out += ALL_THREADS;
    }
    template <class T, class... More> __device__ __forceinline__ void put(T value, More... more) {
        put(value), put(more...);
    }
};

// Which NaN a sequence of instructions gives is the compiler's choice, and differs between GPUs.
__device__ __forceinline__ float plain(float x) { return x != x ? 12345.0f : x; }
__device__ __forceinline__ double plain(double x) { return x != x ? 12345.0 : x; }
__device__ __forceinline__ u32 in_shared(const void *pointer) { return __cvta_generic_to_shared(pointer); }

struct __align__(64) TensorMap { u64 words[16]; };

#define ARGUMENTS const u32 *in, u32 *out, u32 *scratch, const TensorMap *maps
#define THREAD Thread{in + (blockIdx.x * PER_KIND + threadIdx.x) * WORDS, out + blockIdx.x * THREADS + threadIdx.x}
#define ANY_KERNEL(name, ...)                                                                      \
    __device__ __forceinline__ void name##_body(Thread t, ARGUMENTS);                              \
    extern "C" __global__ void __VA_ARGS__ name(ARGUMENTS) { name##_body(THREAD, in, out, scratch, maps); } \
    __device__ __forceinline__ void name##_body(Thread t, ARGUMENTS)
#define KERNEL(name) ANY_KERNEL(name, )
