#ifndef __CUDACC_RTC__
#include <cassert>
#include <cstdio>
#endif

KERNEL(jump_table)(int *data) {
    int value = data[threadIdx.x];
    asm volatile("{ cases: .branchtargets one, two, three; brx.idx %1, cases;"
                 "one: add.s32 %0, %0, 7; bra done; two: mul.lo.s32 %0, %0, %0; bra done;"
                 "three: st.global.u32 [%2], %0; done: }"
                 : "+r"(value)
                 : "r"(data[threadIdx.x + 64]), "l"(data));
    data[threadIdx.x] = value;
}

__device__ __noinline__ float twice(float x) { return x + x; }
__device__ __noinline__ float cubed(float x) { return x * x * x; }
__device__ float (*steps[2])(float) = {twice, cubed};

KERNEL(pointer_call)(float *data, int which) { data[threadIdx.x] += steps[which](data[threadIdx.x + 32]); }

__device__ __noinline__ int paths(int n, int *cost) {
    return n < 2 ? cost[n] : paths(n - 1, cost) * paths(n - 2, cost + 1) + n;
}

KERNEL(recursion)(int *data) { data[threadIdx.x] = paths(data[0], data); }

// More arguments than the registers of the calling convention hold.
typedef double2 (*Blend)(double, double, double, double, double, double, double, double, double, double);

KERNEL(many_arguments)(double *x, Blend blend, double2 *result) {
    *result = blend(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9]);
}

KERNEL(driver_calls)(int *data, int **kept) {
    assert(data[0] > 0);
    free(kept[0]);
    kept[1] = (int *)malloc(data[1]);
    printf("%d\n", data[2]);
    if (data[3]) __trap();
}
