// Each kernel NAME gets some advice, and each NAME__HOW is the same kernel with that advice followed.
#define KERNEL(name) extern "C" __global__ void name
#define T threadIdx.x
#define ROLLED _Pragma("unroll 1")
#define UNROLLED _Pragma("unroll")
#define BY_FOUR _Pragma("unroll 4")
#define EACH(i, n) for (int i = 0; i < n; ++i)
#define IN_OUT const float* in, float* out, int n
#define RESTRICTED const float* __restrict__ in, float* __restrict__ out, int n

// Spills
template <int kHeld>
__device__ __forceinline__ void mix(IN_OUT) {
    float held[kHeld];
    UNROLLED EACH(k, kHeld) held[k] = in[T + k * 1024];
    ROLLED EACH(round, n) {
        float bias = out[round];
        UNROLLED EACH(k, kHeld) held[k] = held[k] * held[(k + 7) % kHeld] + bias;  // the heaviest line
    }
    UNROLLED EACH(k, kHeld) out[T + k * 1024] = held[k];
}
KERNEL(__launch_bounds__(512, 4) blocks)(IN_OUT) { mix<48>(in, out, n); }
KERNEL(__launch_bounds__(512, 1) blocks__fewer)(IN_OUT) { mix<48>(in, out, n); }
KERNEL(__launch_bounds__(1024) threads)(IN_OUT) { mix<80>(in, out, n); }
KERNEL(__launch_bounds__(512) threads__fewer)(IN_OUT) { mix<80>(in, out, n); }
KERNEL(__maxnreg__(40) capped)(IN_OUT) { mix<48>(in, out, n); }
KERNEL(__maxnreg__(80) capped__raised)(IN_OUT) { mix<48>(in, out, n); }
KERNEL(full)(IN_OUT) { mix<270>(in, out, n); }
KERNEL(full__passes)(IN_OUT) { ROLLED EACH(pass, 3) mix<90>(in + pass * 92160, out + pass * 92160, n); }
KERNEL(__launch_bounds__(128, 1) full_bounded)(IN_OUT) { mix<270>(in, out, n); }

template <int kGiven, int kTaken>
__device__ __forceinline__ void two_roles(IN_OUT) {
    if (T < 128) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kGiven));
        mix<48>(in, out, n);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kTaken));
        mix<100>(in, out, n);
    }
}
KERNEL(__launch_bounds__(384, 1) role)(IN_OUT) { two_roles<40, 232>(in, out, n); }
KERNEL(__launch_bounds__(384, 1) role__raised)(IN_OUT) { two_roles<88, 208>(in, out, n); }
KERNEL(__launch_bounds__(384, 2) role__lowered)(IN_OUT) { two_roles<40, 96>(in, out, n); }

// Arrays
#define COUNTS const int* in, int* out, int n
KERNEL(by_data)(COUNTS) {
    int counts[16] = {};
    ROLLED EACH(i, n) counts[in[i] & 15] += i;
    out[T] = counts[3];
}
KERNEL(by_data__shared)(COUNTS) {
    __shared__ int counts[16][256];
    EACH(k, 16) counts[k][T] = 0;
    ROLLED EACH(i, n) counts[in[i] & 15][T] += i;
    out[T] = counts[3][T];
}
KERNEL(large)(COUNTS) {
    int counts[1024] = {};
    ROLLED EACH(i, n) counts[in[i] & 1023] += i;
    out[T] = counts[3];
}
KERNEL(large__global)(COUNTS, int* counts) {
    ROLLED EACH(i, n) counts[(in[i] & 1023) * 256 + T] += i;
    out[T] = counts[3 * 256 + T];
}
#define REVERSE(how) { int kept[16]; how EACH(i, 16) kept[i] = in[i * 32 + T]; how EACH(i, 16) out[i * 32 + T] = kept[15 - i]; }
KERNEL(by_counter)(COUNTS) REVERSE(ROLLED)
KERNEL(by_counter__unrolled)(COUNTS) REVERSE(UNROLLED)

// Doubles
KERNEL(literal)(float* x) { x[T] = x[T] * 0.1 + 0.3; }
KERNEL(literal__float)(float* x) { x[T] = x[T] * 0.1f + 0.3f; }
KERNEL(variable)(float* x, double scale) { x[T] *= scale; }
KERNEL(variable__float)(float* x, float scale) { x[T] *= scale; }
KERNEL(function)(float* x) { x[T] = exp(double(x[T])); }
KERNEL(function__float)(float* x) { x[T] = expf(x[T]); }

// Divisions
KERNEL(wide)(long long* x, long long n) { x[T] /= n; }
KERNEL(wide__constant)(long long* x) { x[T] /= 7; }
KERNEL(wide__narrow)(int* x, int n) { x[T] /= n; }
KERNEL(shorts)(unsigned short* x, unsigned short n) { x[T] /= n; }
KERNEL(shorts__constant)(unsigned short* x) { x[T] /= 7; }
KERNEL(quotient)(float* x, float by) { x[T] /= by; }
KERNEL(quotient__fast)(float* x, float by) { x[T] = __fdividef(x[T], by); }
KERNEL(inverse)(float* x) { x[T] = 1.0f / x[T]; }
KERNEL(inverse__fast)(float* x) { x[T] = __fdividef(1.0f, x[T]); }
KERNEL(rounded)(float* x) { x[T] = __fdiv_rz(x[T], x[T + 32]); }
KERNEL(rounded__fast)(float* x) { x[T] = __fdividef(x[T], x[T + 32]); }
KERNEL(rounded_inverse)(float* x) { x[T] = __frcp_ru(x[T]); }
KERNEL(rounded_double)(double* x) { x[T] = __ddiv_rd(x[T], x[T + 32]); }
KERNEL(rounded_double_inverse)(double* x) { x[T] = __drcp_rz(x[T]); }

__device__ __forceinline__ double refined(double x) {
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    EACH(step, 2) r = fma(r, fma(-x, r, 1.0), r);
    return r;
}
KERNEL(double_quotient)(double* x) { x[T] /= x[T + 32]; }
KERNEL(double_quotient__refined)(double* x) { x[T] *= refined(x[T + 32]); }
KERNEL(double_inverse)(double* x) { x[T] = 1.0 / x[T]; }
KERNEL(double_inverse__refined)(double* x) { x[T] = refined(x[T]); }

// Narrow loads
#define PAIR(type) (const type* in, type* out) { const type* p = in + 2 * T; out[T] = p[0] * p[1]; }
#define VECTOR(type) (const type##2* in, decltype(in->x)* out) { type##2 v = in[T]; ((type*)out)[T] = v.x * v.y; }
typedef unsigned char uchar;
KERNEL(bytes) PAIR(uchar)
KERNEL(bytes__vector) VECTOR(uchar)
KERNEL(halves) PAIR(short)
KERNEL(halves__vector) VECTOR(short)
KERNEL(floats) PAIR(float)
KERNEL(floats__vector) VECTOR(float)
KERNEL(doubles) PAIR(double)
KERNEL(doubles__vector) VECTOR(double)

// Early waits
#define SUM(how) { float sum = 0; how EACH(i, n) sum += in[i * 32 + T]; out[T] = sum; }
KERNEL(sum)(IN_OUT) SUM(ROLLED)
KERNEL(sum__unrolled)(IN_OUT) SUM(BY_FOUR)
#define COPY(how) { how EACH(i, n) out[i * 32 + T] = 3 * in[i * 32 + T]; }
KERNEL(copy)(IN_OUT) COPY(BY_FOUR)
KERNEL(copy__restricted)(RESTRICTED) COPY(BY_FOUR)
KERNEL(rolled_copy)(IN_OUT) COPY(ROLLED)
KERNEL(rolled_copy__both)(RESTRICTED) COPY(BY_FOUR)
KERNEL(restricted)(RESTRICTED) COPY(ROLLED)
KERNEL(restricted__unrolled)(RESTRICTED) COPY(BY_FOUR)
KERNEL(in_place)(float* __restrict__ x, int n, int step) { BY_FOUR EACH(i, n) x[i * step + T] *= 3; }
KERNEL(in_place__batched)(float* __restrict__ x, int n, int step) {
    ROLLED EACH(i, n / 4) {
        float got[4];
        UNROLLED EACH(k, 4) got[k] = x[(4 * i + k) * step + T];
        UNROLLED EACH(k, 4) x[(4 * i + k) * step + T] = 3 * got[k];
    }
}
KERNEL(search)(const int* __restrict__ in, int* out) {
    int at = T;
    while (in[at]) at += 32;
    out[T] = at;
}
KERNEL(search__batched)(const int* __restrict__ in, int* out) {
    int at = T, first, second;
    for (; first = in[at], second = in[at + 32], (first != 0) & (second != 0);) at += 64;
    out[T] = first ? at + 32 : at;
}
KERNEL(chain)(const int* __restrict__ next, int* out, int n) {
    int at = T;
    EACH(i, n) at = next[at];
    out[T] = at;
}
KERNEL(chain__two)(const int* __restrict__ next, int* out, int n) {
    int at = T, other = T + 256;
    EACH(i, n) at = next[at], other = next[other];
    out[T] = at, out[T + 256] = other;
}

// A step of occupancy
KERNEL(step)(IN_OUT) { mix<27>(in, out, n); }
KERNEL(__maxnreg__(32) step__capped)(IN_OUT) { mix<27>(in, out, n); }
KERNEL(__launch_bounds__(256) bounded_step)(IN_OUT) { mix<28>(in, out, n); }
KERNEL(__launch_bounds__(256, 8) bounded_step__blocks)(IN_OUT) { mix<28>(in, out, n); }
KERNEL(__maxnreg__(42) spilling_step)(IN_OUT) { mix<48>(in, out, n); }

// Shared memory and barriers
template <int kBytes>
__device__ __forceinline__ void stage(char* x) {
    __shared__ char staged[kBytes];
    staged[T] = x[T];
    __syncthreads();
    x[T] = staged[x[0]];
}
KERNEL(staged)(char* x) { stage<40000>(x); }
KERNEL(staged__less)(char* x) { stage<37888>(x); }
KERNEL(barriers)() { asm volatile("bar.sync 15;"); }
KERNEL(barriers__fewer)() { asm volatile("bar.sync 1;"); }

// Indexed parameters
struct Table { int entries[32]; };
#define TABLE const __grid_constant__ Table
__global__ void one_table(int before, TABLE table, int* x) { x[T] = table.entries[x[T]] + table.entries[x[T] - 1] + before; }
__global__ void two_tables(TABLE first, TABLE second, int* x) { x[T] = first.entries[x[T]] + second.entries[x[T] - 1]; }
KERNEL(untyped_table)(int before, TABLE table, int* x) { x[T] = table.entries[x[T]] + table.entries[x[T] - 1] + before; }

// What the cycle model finds
#define STATE(type, count) type x[count]; UNROLLED EACH(k, count) x[k] = in[T + 256 * k];
#define RESULT(count) UNROLLED EACH(k, count) out[T + 256 * k] = x[k];
KERNEL(pair)(RESTRICTED) { float x = 0; ROLLED EACH(i, n) x += in[T + 64 * i] * out[T + 64 * i]; *out = x; }
KERNEL(pair__unrolled)(RESTRICTED) {
    float x = 0;
    _Pragma("unroll 16") EACH(i, (n & ~15)) x += in[T + 64 * i] * out[T + 64 * i];
    *out = x;
}
KERNEL(scaled)(IN_OUT) { STATE(float, 8) ROLLED EACH(i, n) UNROLLED EACH(k, 8) x[k] += __sinf(x[k]); RESULT(8) }
KERNEL(scaled__shared)(IN_OUT) {
    STATE(float, 8)
    ROLLED EACH(i, n) { float sine = __sinf(x[0]); UNROLLED EACH(k, 8) x[k] += sine; }
    RESULT(8)
}
KERNEL(wide_sums)(double* out, const double* in, int n) { STATE(double, 12) ROLLED EACH(i, n) UNROLLED EACH(k, 12) x[k] *= x[k]; RESULT(12) }
KERNEL(wide_sums__float)(IN_OUT) { STATE(float, 12) ROLLED EACH(i, n) UNROLLED EACH(k, 12) x[k] *= x[k]; RESULT(12) }
KERNEL(banks)(IN_OUT) {
    STATE(float, 24)
    ROLLED EACH(i, n) UNROLLED EACH(k, 72) x[k % 24] += x[(k + 7 + k / 24) % 24] * x[(k + 13 + k / 24 * 2) % 24];
    RESULT(24)
}
KERNEL(banks__shared)(IN_OUT) {
    STATE(float, 24)
    ROLLED EACH(i, n) UNROLLED EACH(k, 23) x[k] += x[23] * x[(k + 13) % 23];
    RESULT(24)
}
__device__ __forceinline__ void product(float* d, unsigned a) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a));
}
// Shared memory allows four blocks, so their size decides the warps.
#define IN_TURNS(name, threads)                                            \
    KERNEL(__launch_bounds__(threads) name)(IN_OUT) {                      \
        __shared__ float room[12000];                                      \
        room[T] = *in;                                                     \
        STATE(float, 8)                                                    \
        ROLLED EACH(i, n) {                                                \
            UNROLLED EACH(k, 8) product(x + k % 2 * 4, n);                 \
            UNROLLED EACH(k, 16) x[0] = x[0] * x[4] + 1;                   \
        }                                                                  \
        RESULT(8)                                                          \
        out[n] = room[n];                                                  \
    }
IN_TURNS(turns, 32)
IN_TURNS(turns__more_warps, 512)

// Accesses
#define COLUMN(name, pitch, column)                                      \
    KERNEL(name)(IN_OUT) {                                               \
        __shared__ float tile[32][pitch];                                \
        unsigned x = T % 32, y = T / 32 % 8;                             \
        tile[y][column(y, x)] = in[T];                                   \
        __syncthreads();                                                 \
        out[T] = tile[x][column(x, y)];                                  \
    }
#define PLAIN(row, column) (column)
#define SWIZZLED(row, column) (column ^ row % 32)
COLUMN(column, 32, PLAIN)
COLUMN(column__padded, 33, PLAIN)
COLUMN(column__swizzled, 32, SWIZZLED)
KERNEL(across)(IN_OUT) { out[T] = in[T * 256 + blockIdx.x]; }
KERNEL(across__exchanged)(IN_OUT) { out[T] = in[blockIdx.x * 256 + T]; }
