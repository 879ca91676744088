// Each kernel has one fault, and a twin without it. `out` and `in` have n = 256 elements, for 2 blocks of 128.
#include <cassert>
#include <cooperative_groups.h>
#include <cuda_pipeline.h>
#define TWINS(name)                                                                               \
  template <bool bad> __device__ __forceinline__ void name##_body(int*, int*, int, int, int);      \
  extern "C" __global__ void name(int* out, int* in, int n) {                                      \
    name##_body<true>(out, in, n, threadIdx.x, blockIdx.x * blockDim.x + threadIdx.x);             \
  }                                                                                                \
  extern "C" __global__ void name##_mended(int* out, int* in, int n) {                             \
    name##_body<false>(out, in, n, threadIdx.x, blockIdx.x * blockDim.x + threadIdx.x);            \
  }                                                                                                \
  template <bool bad> __device__ __forceinline__ void name##_body(int* out, int* in, int n, int t, int i)
#define UNLESS_BAD(statement) if (!bad) statement

TWINS(past_the_end) { if (i + 1 < n + bad) out[i + 1] = in[i]; }
TWINS(before_the_start) { out[i] = bad || i ? in[i - 1] : 0; }
TWINS(loaded_index) { out[i] = in[bad ? in[i] * 4 : in[i] % n]; }
TWINS(null_pointer) {
  int* volatile p = i == 77 ? nullptr : out;
  if (bad || p) p[i] = 1;
}
TWINS(atomic_past_the_end) { atomicAdd(in + (bad ? 2 * i : i / 2), 1); }
TWINS(shared_past_the_end) {
  __shared__ int s[128];
  s[t] = in[i];
  __syncthreads();
  out[i] = s[bad ? t * n : 127 - t];
}
TWINS(too_little_dynamic) {
  extern __shared__ int dynamic[];
  dynamic[bad ? 16 * t : t] = in[i];
  __syncthreads();
  out[i] = dynamic[0];
}
TWINS(local_past_the_end) {
  int own[64];
  for (int k = 0; k < n / 4; k++) own[k] = in[k];
  out[i] = own[bad ? 8 * in[i] : t % 64];
}
TWINS(used_after_free) {
  if (t) return;
  volatile int* p = (int*)malloc(64);
  p[0] = in[i];
  if (bad) free((void*)p);
  out[i] = p[0];
  UNLESS_BAD(free((void*)p));
}
TWINS(misaligned_vector) {
  if (i < 32) ((int4*)out)[i] = ((int4*)(in + (bad ? n / 256 : 4)))[i];
}
TWINS(misaligned_shared) {
  __shared__ __align__(8) char s[1040];
  *(long long*)(s + 8 * t + (bad ? n / 64 : 8)) = in[i];
  __syncthreads();
  out[i] = s[8 + t];
}
TWINS(unset_global) { out[i] = bad ? out[i] + in[i] : in[i]; }
TWINS(unset_shared) {
  __shared__ int s[128];
  if (!bad || t < 100) s[t] = in[i];
  __syncthreads();
  out[i] = s[127 - t];
}
TWINS(unset_bins) {
  __shared__ int bins[128];
  UNLESS_BAD(bins[t] = 0);
  __syncthreads();
  atomicAdd(bins + in[i] % 128, 1);
  __syncthreads();
  out[i] = bins[t];
}
TWINS(unset_local) {
  int own[16];
  for (int k = 0; k < (bad ? n / 32 : 16); k++) own[k] = in[k];
  out[i] = own[in[i] % 16];
}
TWINS(read_too_early) {
  __shared__ int s[128];
  s[t] = in[i];
  UNLESS_BAD(__syncthreads());
  out[i] = s[127 - t];
}
TWINS(written_too_early) {
  __shared__ int s[128];
  int sum = 0;
  for (int k = 0; k < n / 128; k++) {
    s[t] = in[k * 128 + t];
    __syncthreads();
    sum += s[127 - t];
    UNLESS_BAD(__syncthreads());
  }
  out[i] = sum;
}
TWINS(scan_in_place) {
  __shared__ int s[128];
  s[t] = in[i];
  for (int step = 1; step < 128; step *= 2) {
    __syncthreads();
    int sum = s[t] + (t >= step ? s[t - step] : 0);
    UNLESS_BAD(__syncthreads());
    s[t] = sum;
  }
  out[i] = s[t];
}
TWINS(lanes_in_step) {
  __shared__ volatile int s[128];
  s[t] = in[i];
  UNLESS_BAD(__syncwarp());
  out[i] = s[t ^ 1];
}
TWINS(warp_barrier_for_a_block) {
  __shared__ int s[128];
  s[t] = in[i];
  bad ? __syncwarp() : __syncthreads();
  out[i] = s[t ^ 32];
}
TWINS(two_writers) {
  __shared__ int s;
  if (bad || !t) s = in[i];
  __syncthreads();
  out[i] = s;
}
TWINS(counter_set_too_late) {
  __shared__ int count;
  if (!t) count = 0;
  UNLESS_BAD(__syncthreads());
  atomicAdd(&count, in[i]);
  __syncthreads();
  out[i] = count;
}
TWINS(plain_sum) {
  if (bad) *in += i;
  else atomicAdd(in, i);
}
TWINS(between_blocks) {
  int v = in[(i + 128) % n];
  __syncthreads();
  (bad ? in : out)[i] = v + 1;
}
TWINS(flag_without_fence) {
  if (t) return;
  volatile int* flag = in;
  if (i) {
    out[0] = 42;
    UNLESS_BAD(__threadfence());
    *flag = -1;
  } else {
    while (*flag != -1) {}
    __threadfence();
    out[1] = out[0];
  }
}
TWINS(fence_for_a_block) {
  if (t) return;
  out[blockIdx.x] = i;
  bad ? __threadfence_block() : __threadfence();
  if (atomicAdd(in, 1) == 1) __threadfence(), out[2] = out[0] + out[1];
}
TWINS(volatile_flag) {
  __shared__ int value;
  __shared__ volatile int flag;
  if (!t) flag = 0;
  __syncthreads();
  if (t == 64) {
    if (bad) flag = 1;
    else value = in[i];
    __threadfence_block();
    if (bad) value = in[i];
    else flag = 1;
  } else if (!t) {
    while (!flag) {}
    __threadfence_block();
    out[i] = value;
  }
}
TWINS(barrier_in_a_branch) {
  __shared__ int s[128];
  s[t] = in[i];
  if (!bad || t % 32 < 16) __syncthreads();
  out[i] = s[t];
}
TWINS(barrier_in_each_branch) {
  if (t & 1) {
    out[i] = in[i] / n;
    if (bad) __syncthreads();
    out[i] += in[i ^ 2];
  } else {
    if (bad) __syncthreads();
    atomicExch(in + i, n);
  }
}
TWINS(lane_not_in_mask) {
  if (t < 17) {
    out[i] = in[i];
    __syncwarp(bad ? n * 256 - 1 : n * 512 - 1);
    out[i] += in[i + 1];
  }
}
TWINS(barrier_counts_too_many) {
  if (t < 64) asm volatile("bar.sync 1, %0;" ::"r"(bad ? 96 : 64) : "memory");
  __syncthreads();
  out[i] = t;
}
TWINS(flag_never_set) {
  __shared__ int flag;
  if (!t) flag = 0;
  __syncthreads();
  if (t == (bad ? n : 64)) atomicExch(&flag, 1);
  if (t == 0) while (!atomicAdd(&flag, 0)) {}
  out[i] = t;
}
__device__ __noinline__ int depth(const int* in, int n) { return n ? in[depth(in, n - 1) & 255] + n : 0; }
TWINS(deep_recursion) { out[i] = depth(in, bad ? 40 * n : 4); }
TWINS(failed_assertion) { assert(i != (bad ? 130 : n)); }
TWINS(trapping) { if (i == (bad ? 5 : n)) __trap(); }

#if __CUDA_ARCH__ >= 800
TWINS(copy_not_waited_for) {
  __shared__ int s[128];
  __pipeline_memcpy_async(s + t, in + i, 4);
  __pipeline_commit();
  UNLESS_BAD(__pipeline_wait_prior(0));
  __syncthreads();
  out[i] = s[127 - t];
}
TWINS(wrong_group) {
  __shared__ int s[2][128];
  for (int k = 0; k < 2; k++) __pipeline_memcpy_async(s[k] + t, in + k * 128 + t, 4), __pipeline_commit();
  __pipeline_wait_prior(1);
  out[i] = s[bad][t];
}
TWINS(copy_without_barrier) {
  __shared__ int s[128];
  __pipeline_memcpy_async(s + t, in + i, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  UNLESS_BAD(__syncthreads());
  out[i] = s[127 - t];
}
#endif

#if __CUDA_ARCH__ == 900
#include "hopper.cuh"
#define STAGE                          \
  __shared__ __align__(128) int s[128]; \
  __shared__ uint64_t full, empty;      \
  if (!t) init(&full, 1), init(&empty, 128), proxy_fence(); \
  __syncthreads()
TWINS(bulk_not_waited_for) {
  STAGE;
  if (!t) expect(&full, 512), bulk_in(s, in, 512, &full);
  __syncthreads();
  UNLESS_BAD(wait(&full, 0));
  out[i] = s[t];
  wait(&full, 0);
}
TWINS(stage_reused_too_early) {
  STAGE;
  int sum = 0;
  for (int k = 0; k < 2; k++) {
    if (!t) {
      if (!bad && k) wait(&empty, 0);
      expect(&full, 512), bulk_in(s, in + 128 * k, 512, &full);
    }
    wait(&full, k);
    __syncthreads();
    sum += s[t];
    arrive(&empty);
  }
  out[i] = sum;
}
TWINS(too_many_bytes_expected) {
  STAGE;
  if (!t) expect(&full, bad ? 1024 : 512), bulk_in(s, in, 512, &full);
  wait(&full, 0);
  out[i] = s[t];
}
TWINS(missing_arrival) {
  STAGE;
  if (!bad || t != 9) arrive(&empty);
  wait(&empty, 0);
  out[i] = t;
}
TWINS(store_without_fence) {
  __shared__ __align__(128) int s[128];
  s[t] = in[i];
  UNLESS_BAD(proxy_fence());
  __syncthreads();
  if (!t) bulk_out(out + i, s, 512), bulk_wait();
}
TWINS(source_reused_too_early) {
  __shared__ __align__(128) int s[128];
  for (int k = 0; k < 2; k++) {
    s[t] = in[i] + k;
    proxy_fence();
    __syncthreads();
    if (!t) {
      bulk_out(out + i + 64 * k, s, 256);
      if (!bad || k) bulk_wait();
    }
    __syncthreads();
  }
}
template <bool fenced, bool waits> D void multiply(int* out, int t, int i) {
  __shared__ __align__(1024) int s[2048];
  for (int k = t; k < 2048; k += 128) s[k] = 0x3c003c00;
  if (fenced) proxy_fence();
  __syncthreads();
  float sum[8] = {};
  products_begin();
  product(sum, descriptor(s), descriptor(s));
  products_commit();
  if (waits) products_wait();
  __syncthreads();
  ((volatile int*)s)[t] = 0;
  products_wait();
  out[i] = sum[0];
}
TWINS(product_without_fence) { multiply<!bad, true>(out, t, i); }
TWINS(operand_reused_too_early) { multiply<true, !bad>(out, t, i); }
TWINS(cluster_read_too_early) {
  __shared__ int s[128];
  auto cluster = cooperative_groups::this_cluster();
  cluster.sync();
  s[t] = in[i];
  bad ? __syncthreads() : cluster.sync();
  out[i] = cluster.map_shared_rank(s, blockIdx.x ^ 1)[t];
  cluster.sync();
}
TWINS(neighbour_has_exited) {
  __shared__ int s[128];
  auto cluster = cooperative_groups::this_cluster();
  s[t] = in[i];
  cluster.sync();
  if (blockIdx.x) __nanosleep(100000), out[i] = cluster.map_shared_rank(s, 0)[t];
  UNLESS_BAD(cluster.sync());
}
#endif
