// Loops whose cycles are only a lower bound, and advice that would be false.
#include <cstdio>

#define KERNEL extern "C" __global__ void
#define T threadIdx.x
#define ROLLED _Pragma("unroll 1")

__device__ __noinline__ float heavy(float x) { return tanhf(x) * erff(x); }

KERNEL plain(float* x, int n) {
    float sum = x[T];
    ROLLED for (int i = 0; i < n; i++) sum = sum * sum + 1;
    x[T] = sum;
}
KERNEL nested(float* x, int n, int m) {
    float sum = x[T];
    ROLLED for (int i = 0; i < n; i++) {
        ROLLED for (int j = 0; j < m; j++) sum = sum * sum + 1;
        x[T + 256 * i] = sum;
    }
}
KERNEL sometimes_calls(float* x, int n) {
    float sum = x[T];
    ROLLED for (int i = 0; i < n; i++) sum = sum > i ? heavy(sum) : sum + 1;
    x[T] = sum;
}
KERNEL calls_a_pointer(float* x, float (*f)(float)) { x[T] = f(x[T]); }
KERNEL prints(float* x, int n) {
    float sum = x[T];
    ROLLED for (int i = 0; i < n; i++) sum = sum * sum + 1;
    printf("%f", sum);
}
KERNEL sometimes_fences(float* x, int n) {
    ROLLED for (int i = 0; i < n; i++)
        if (x[T] > i) __threadfence();
}
KERNEL waits(volatile int* turn, float* x, int n) {
    ROLLED for (int i = 0; i < n; i++) {
        while (*turn < i) {}
        x[T + 256 * i] = i;
    }
}
KERNEL gathers(const int* where, float* x, int n) {
    __shared__ float table[1024];
    table[T] = x[T];
    __syncthreads();
    float sum = 0;
    ROLLED for (int i = 0, at = where[T]; i < n; i++) sum += table[at + i];
    x[T] = sum;
}
KERNEL divides(float* x, int n) {
    float sum = x[T];
    ROLLED for (int i = 0; i < n; i++) sum = 3 / sum + 1;
    x[T] = sum;
}
KERNEL sines(float* x, int n) {
    float sum = x[T];
    ROLLED for (int i = 0; i < n; i++) sum = sinf(sum) + 1;
    x[T] = sum;
}
KERNEL double_sines(double* x, int n) {
    double sum = x[T];
    ROLLED for (int i = 0; i < n; i++) sum = sin(sum) + 1;
    x[T] = sum;
}
KERNEL one_sine(double* x) { x[T] = sin(x[T]); }

KERNEL doubles_tanh(double* x) { x[T] = tanh(x[T]) > 0.5 ? tanh(2 * x[T]) : 0; }
KERNEL doubles_cbrt(double* x, int* sign) { sign[T] = cbrt(x[T]) + erf(x[T]) > 0.5; }
KERNEL doubles_from_floats(const float* in, double* out) { out[T] = tanh(3.1 * in[T]); }
KERNEL stray_in_a_loop(float* x, int n) {
    float sum = x[T];
    ROLLED for (int i = 0; i < n; i++) sum = sum * 0.9 + 0.1;
    x[T] = sum;
}
KERNEL stray_after_floats(float* x) { x[T] = tanh(0.1 * (x[T] * x[T + 32])); }
KERNEL stray_in_a_test(const float* x, int* out) { out[T] = x[T] * 0.1 > 0.3; }

KERNEL behind_a_barrier(const float* in, float* out, int n) {
    __shared__ float tile[256];
    float sum = 0;
    ROLLED for (int i = 0; i < n; i++) {
        tile[T] = in[256 * i + T];
        __syncthreads();
        sum += tile[255 - T];
        __syncthreads();
    }
    out[T] = sum;
}
KERNEL set_up_once(const float* pair, long long rows, long long width, float* x) {
    float sum = x[T], scale = pair[0], shift = pair[1];
    ROLLED for (int i = rows / width; i > 0; i--) sum = sum * scale + shift;
    x[T] = sum;
}
