// Microbenchmarks of the memory system and of a launch's fixed costs. probes.py lists their launches.
#include <cuda_fp16.h>
#include "wide_product.cuh"
#define KERNEL extern "C" __global__ void
typedef unsigned long long u64;

KERNEL nothing(unsigned* p, int never) {
  if (never) *p = threadIdx.x;
}

template <int N> D void straight(unsigned* p, int never) {
  float a = never, b = a + 1, c = a + 2, d = a + 3;
#pragma unroll
  for (int i = 0; i < N / 4; i++) a = a * a + a, b = b * b + b, c = c * c + c, d = d * d + d;
  if (a + b + c + d == -1) *p = 1;
}
KERNEL straight512(unsigned* p, int never) { straight<512>(p, never); }
KERNEL straight4096(unsigned* p, int never) { straight<4096>(p, never); }

// Memory holds zeros, so each load's address waits for the last and still moves on.
KERNEL chase(char* p, u64 mask, u64 step, int trips) {
  u64 at = blockIdx.x * (step * trips) + threadIdx.x * 4;
  unsigned seen = 0;
#pragma unroll 1
  for (int i = 0; i < trips; i++) seen = __ldcg((unsigned*)(p + (at & mask) + seen)), at += step;
  if (seen) *p = 1;
}

// `group` lanes lie side by side, and the groups are `stride` bytes apart. With `together`, every block is block 0.
enum { READ, WRITE, COPY, ADD_FLOAT, ADD_INTEGER, FETCH_ADD, ADD_DOUBLE };
template <int OP, class T, int DEPTH> D void sweep(char* p, u64 mask, int group, u64 stride, int trips, int together) {
  u64 thread = (together ? 0 : blockIdx.x) * blockDim.x + threadIdx.x, threads = (together ? 1 : gridDim.x) * blockDim.x;
  u64 at = thread / group * stride + thread % group * sizeof(T), step = threads / group * stride;
  unsigned sum = 0;
#pragma unroll 1
  for (int i = 0; i < trips; i += DEPTH) {
    T held[DEPTH] = {};
#pragma unroll
    for (int k = 0; k < DEPTH && (OP == READ || OP == COPY); k++) held[k] = __ldcg((T*)(p + (at + k * step & mask)));
#pragma unroll
    for (int k = 0; k < DEPTH; k++, at += step) {
      char* own = p + (at & mask);
      if (OP == WRITE) __stcg((T*)own, held[k]);
      if (OP == COPY) __stcg((T*)(own + mask + 1), held[k]);
      if (OP == ADD_FLOAT) atomicAdd((float*)own, 0.f);
      if (OP == ADD_DOUBLE) atomicAdd((double*)own, 0.);
      if (OP == ADD_INTEGER) atomicAdd((int*)own, 0);
      if (OP == FETCH_ADD) sum += atomicAdd((int*)own, 0);
      for (int w = 0; w < sizeof(T) / 4 && OP == READ; w++) sum |= ((unsigned*)(held + k))[w];
    }
  }
  if (sum) *p = 1;
}
#define SWEEP(name, ...) \
  KERNEL name(char* p, u64 mask, int group, u64 stride, int trips, int together) { \
    sweep<__VA_ARGS__>(p, mask, group, stride, trips, together); \
  }
SWEEP(read_word, READ, unsigned, 1)
SWEEP(read_vector, READ, uint4, 1)
SWEEP(read_words, READ, unsigned, 8)
SWEEP(read_vectors, READ, uint4, 4)
SWEEP(write_words, WRITE, unsigned, 8)
SWEEP(write_vectors, WRITE, uint4, 4)
SWEEP(copy_word, COPY, unsigned, 1)
SWEEP(copy_vectors, COPY, uint4, 4)
SWEEP(add_floats, ADD_FLOAT, unsigned, 4)
SWEEP(add_doubles, ADD_DOUBLE, uint2, 4)
SWEEP(add_integers, ADD_INTEGER, unsigned, 4)
SWEEP(fetch_adds, FETCH_ADD, unsigned, 4)

// Loads that hit in L1.
template <class T> D void nearby(char* p, int group, int stride, int trips) {
  char* own = p + threadIdx.x % 32 / group * stride + threadIdx.x % 32 % group * sizeof(T);
  unsigned sum = 0;
#pragma unroll 1
  for (int i = 0; i < trips; i += 8) {
    T held[8];
#pragma unroll
    for (int k = 0; k < 8; k++) held[k] = __ldca((T*)(own + 8192 * k + sum));
#pragma unroll
    for (int k = 0; k < 8 * sizeof(T) / 4; k++) sum |= ((unsigned*)held)[k];
  }
  if (sum) *p = 1;
}
KERNEL nearby_words(char* p, int group, int stride, int trips) { nearby<unsigned>(p, group, stride, trips); }
KERNEL nearby_pairs(char* p, int group, int stride, int trips) { nearby<uint2>(p, group, stride, trips); }
KERNEL nearby_vectors(char* p, int group, int stride, int trips) { nearby<uint4>(p, group, stride, trips); }

// Each block goes round its own bytes, through L1.
KERNEL revisit(char* p, int bytes, int stride, int rounds, int zero) {
  unsigned sum = 0;
  for (int round = 0; round < rounds; round++)
#pragma unroll 4
    for (int at = threadIdx.x * stride; at < bytes; at += blockDim.x * stride)
      sum |= __ldca((unsigned*)(p + (u64)blockIdx.x * bytes + at + (round & zero)));
  if (sum) *p = 1;
}

KERNEL swap_until(unsigned* p, int lanes) {
  if (threadIdx.x % 32 >= lanes) return;
  for (unsigned guess = *p, found; (found = atomicCAS(p, guess, guess + 1)) != guess;) guess = found;
}

template <class T> D void in_shared(T* p, int sharing, int stride, int trips) {
  __shared__ T cells[4096];
  T* own = cells + (threadIdx.x / sharing * stride & 4095);
  *own = 0;
  __syncthreads();
#pragma unroll 4
  for (int i = 0; i < trips; i++) atomicAdd(own, T(i));
  __syncthreads();
  if (*own == T(-1)) *p = 1;
}
KERNEL shared_integers(int* p, int sharing, int stride, int trips) { in_shared(p, sharing, stride, trips); }
KERNEL shared_floats(float* p, int sharing, int stride, int trips) { in_shared(p, sharing, stride, trips); }

__constant__ unsigned table[8192];
KERNEL constants(unsigned* p, int distinct, int stride, int mask, int trips) {
  unsigned sum = 0, at = threadIdx.x % distinct * stride + threadIdx.x / 32 * 97;
#pragma unroll 8
  for (int i = 0; i < trips; i++) sum |= table[at + i * 33 & mask];
  if (sum) *p = 1;
}

// With `writes`, each round also stores every word again.
KERNEL on_stack(unsigned* p, int words, int rounds, int writes) {
  volatile unsigned own[512];
  unsigned sum = 0;
  for (int round = 0; round < rounds; round++) {
#pragma unroll 8
    for (int i = 0; i < words && (writes || !round); i++) own[i] = 0;
#pragma unroll 8
    for (int i = 0; i < words; i++) sum |= own[i];
  }
  if (sum) *p = 1;
}

// A ring of bulk copies, each of which is awaited before its stage is filled again.
KERNEL ring(char* p, u64 mask, int bytes, int stages, int trips) {
  extern __shared__ __align__(128) char room[];
  __shared__ uint64_t full[8];
  for (int i = 0; i < stages; i++) init(full + i, 1);
  proxy_fence();
  for (int i = 0, stage = 0, round = 0; i < trips + stages; i++) {
    if (round) wait(full + stage, round - 1 & 1);
    if (i < trips) {
      expect(full + stage, bytes);
      bulk_in(room + stage * bytes, p + (((u64)i * gridDim.x + blockIdx.x) * bytes & mask), bytes, full + stage);
    }
    if (++stage == stages) stage = 0, round++;
  }
}

// The clock under load. Operands are random, since zeros draw less power.
D unsigned random_halves(unsigned seed) { return (seed * 2654435761u ^ seed * 40503u << 7) & 0x8FFF8FFF | 0x30003000; }
KERNEL busy_fma(float* p, int trips) {
  float a[8], x = __uint_as_float(random_halves(threadIdx.x) | 0x3e000000);
  for (int k = 0; k < 8; k++) a[k] = k + x;
  for (int i = 0; i < trips; i++)
#pragma unroll
    for (int k = 0; k < 64; k++) a[k % 8] = a[k % 8] * x + a[(k + 3) % 8];
  if (a[0] + a[1] + a[2] + a[3] + a[4] + a[5] + a[6] + a[7] == 1.5f) *p = 1;
}
KERNEL busy_mma(float* p, int trips) {
  float d[4][4] = {};
  unsigned a = random_halves(threadIdx.x), b = random_halves(a), c = random_halves(b);
  for (int i = 0; i < trips; i++)
#pragma unroll
    for (int k = 0; k < 4; k++)
      asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%4}, {%5,%6}, {%0,%1,%2,%3};"
                   : "+f"(d[k][0]), "+f"(d[k][1]), "+f"(d[k][2]), "+f"(d[k][3]) : "r"(k & 1 ? a : c), "r"(b), "r"(k & 1 ? c : a));
  if (d[0][0] + d[1][0] + d[2][0] + d[3][0] == 1.5f) *p = 1;
}
KERNEL busy_wgmma(float* p, int trips, int pause) {
  __shared__ __align__(1024) unsigned tiles[3][2048];
  for (int i = threadIdx.x; i < 3 * 2048; i += blockDim.x) tiles[0][i] = random_halves(i + 1);
  proxy_fence();
  __syncthreads();
  float d[64] = {};
  for (int i = 0; i < trips; i++) {
    products_begin();
    for (int k = 0; k < 4; k++) product(d, descriptor(tiles[0] + 8 * k), descriptor(tiles[1] + 8 * k));
    products_commit();
    products_wait();
    if (pause) for (long long start = clock64(); clock64() - start < pause;) {}
  }
  if (d[0] == 1.5f) *p = 1;
}
