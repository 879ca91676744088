// Faults whose logs are in tests/recorded/logs. The first argument chooses one. Build with --extended-lambda.
#include <cassert>
#include <csignal>
#include <cstdio>
#include <string>
#include <unistd.h>
#define T threadIdx.x

namespace shop {
namespace {
enum class Order { kForward, kBackward };
template <class Item, int kCount> struct Crate { Item items[kCount]; };

template <int kStep, Order kOrder, bool kChecked, class Work, class Box>
__global__ void for_each(unsigned long count, Work work, Box box) {
    if (!kChecked || T < count) work(box.items[0], kOrder == Order::kForward ? (int)T * kStep : -(int)T);
}

// Its kernels differ only in their lambdas. The second one faults.
template <class Number> void restock(Number* data, long long far) {
    Crate<Number*, 2> box{{data, data}};
    [&] {
        auto near = [=] __device__(Number* to, unsigned at) { to[at + far / 1024 / 1024] = 1; };
        auto away = [=] __device__(Number* to, unsigned at) { to[at + far] = 2; };
        for_each<1, Order::kForward, true><<<1, 2>>>(2, near, box);
        for_each<1, Order::kForward, true><<<1, 2>>>(2, away, box);
    }();
}
}  // namespace

void count(short* data, long long far) {
    auto both = [=] __host__ __device__(const short* from, unsigned at) -> void { data[at] = from[at + far]; };
    for_each<-2, Order::kForward, false><<<1, 1>>>(1, both, Crate<short*, 1>{{data}});
}
}  // namespace shop

static __global__ void twin(int* data, long long far) { data[far] = 1; }
static __global__ void twin(unsigned* data, long long far) { data[far] = 1; }

__device__ __forceinline__ float inner(const float* data, long long at) { return data[at]; }
__device__ __forceinline__ float outer(const float* data, long long at) { return 2 * inner(data, at + 1); }
__global__ void nested(float* data, long long far) {
    data[T] = outer(data, far);
}

__device__ __forceinline__ float rotate(float* ring, float own) {
    ring[T] = own;
    float left = ring[(T + 33) % 64];
    return left + ring[(T + 40) % 64];
}
__global__ void inlined_race(float* data) {
    __shared__ float ring[64];
    data[T] = rotate(ring, data[T]);
}

__device__ __noinline__ int climb(const int* data, int depth) {
    volatile int kept[16];
    kept[depth % 16] = depth;
    return depth ? climb(data, depth - 1) * data[0] + kept[3] : 1;
}
extern "C" __global__ void recursive(int* data, int depth) { data[T] = climb(data, depth); }

__device__ __noinline__ float apart(const float* data, long long at) {
    return inner(data, at) + 1;
}
__global__ void calling(float* data, long long far) { data[T] = 3 * apart(data, far); }

__global__ void adding(int* data, long long far) { atomicAdd(data + far, 1); }

__global__ void copying(float* data, long long far) {
    __shared__ float4 tile[2];
    unsigned to = __cvta_generic_to_shared(tile + T);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(data + far));
    asm volatile("cp.async.wait_all;" ::: "memory");
    data[T] = tile[T].x;
}

__global__ void trapping(int* data) {
    if (T == 1) __trap();
    data[T] = 1;
}

__global__ void checking(int* data, int limit) {
    assert(T < limit);
    data[T] = 1;
}

__global__ void freeing(int** kept) {
    *kept = (int*)malloc(16);
    free(*kept);
    free(*(int* volatile*)kept);
}

__global__ void unset_barrier(int* data) {
    __shared__ unsigned long long barrier;
    unsigned at = __cvta_generic_to_shared(&barrier);
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(at) : "memory");
    data[T] = 1;
}

__global__ void early_read(float* data) {
    __shared__ float tile[2];
    unsigned to = __cvta_generic_to_shared(tile + T);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(data) : "memory");
    data[T + 1] = tile[1 - T];
}

// The first warp spins, and the other two wait for it.
__global__ void stuck(volatile int* never) {
    if (T < 32)
        while (!*never) {}
    __syncthreads();
    never[T + 1] = 1;
}

int main(int, char** arguments) {
    std::string fault = arguments[1];
    const long long far = 1ll << 26;
    float* data;
    cudaMalloc(&data, 1024), cudaMemset(data, 0, 1024);
    if (fault == "lambda") shop::restock(data, far);
    if (fault == "both") shop::count((short*)data, far);
    if (fault == "twin") twin<<<1, 1>>>((int*)data, 0), twin<<<1, 1>>>((unsigned*)data, far);
    if (fault == "nested") nested<<<1, 2>>>(data, far);
    if (fault == "race") inlined_race<<<1, 64>>>(data);
    if (fault == "recursive") recursive<<<1, 1>>>((int*)data, 1000);
    if (fault == "calling") calling<<<1, 1>>>(data, far);
    if (fault == "adding") adding<<<1, 1>>>((int*)data, far);
    if (fault == "copying") copying<<<1, 1>>>(data, far);
    if (fault == "trap") trapping<<<1, 2>>>((int*)data);
    if (fault == "assert") checking<<<1, 8>>>((int*)data, 6);
    if (fault == "freeing") freeing<<<1, 1>>>((int**)data);
    if (fault == "unset_barrier") unset_barrier<<<1, 1>>>((int*)data);
    if (fault == "early_read") early_read<<<1, 2>>>(data);
    if (fault == "host") cudaFree(data + 1);
    if (fault == "stuck") stuck<<<2, 96>>>((int*)data), sleep(2), raise(SIGINT);
    std::puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
