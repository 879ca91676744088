// Loops that wait, loops that retry, and loops that only look like either. A name's first word says which.
#define KERNEL extern "C" __global__ void
#define T threadIdx.x
#define ROLLED _Pragma("unroll 1")

KERNEL wait_flag(volatile int* flag, float* out) {
    while (*flag == 0) {}
    out[T] = 1;
}

KERNEL wait_shared(float* out) {
    __shared__ volatile int ready;
    if (T == 32) ready = 1;
    while (ready == 0) {}
    out[T] = 1;
}

KERNEL wait_acquire(int* flag, int turn, float* out) {
    int seen;
    do asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory");
    while (seen < turn);
    out[T] = 1;
}

KERNEL wait_atomic(unsigned* arrived, float* out) {
    while (atomicAdd(arrived, 0) < gridDim.x) {}
    out[T] = 1;
}

KERNEL wait_backing_off(volatile int* flag, float* out) {
    for (unsigned pause = 8; *flag == 0; pause = min(2 * pause, 256u)) __nanosleep(pause);
    out[T] = 1;
}

KERNEL wait_lock(int* lock, float* sum) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *sum += T;
    __threadfence();
    atomicExch(lock, 0);
}

KERNEL wait_lock_tested_first(int* lock, float* sum) {
    do
        while (*(volatile int*)lock) {}
    while (atomicExch(lock, 1));
    *sum += T;
    atomicExch(lock, 0);
}

KERNEL wait_lock_around_its_work(int* lock, volatile float* sum) {
    for (bool done = false; !done;) {
        if (atomicCAS(lock, 0, 1) == 0) {
            *sum += T;
            __threadfence();
            atomicExch(lock, 0);
            done = true;
        }
        __syncwarp(__activemask());
    }
}

KERNEL wait_clock(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}

KERNEL wait_timed_out(volatile int* flag, long long cycles, int* failed) {
    for (long long start = clock64(); *flag == 0;)
        if (clock64() - start > cycles) {
            *failed = 1;
            break;
        }
}

KERNEL wait_counted(volatile int* flag, int* tries) {
    int count = 0;
    while (count < 100000 && *flag == 0) count++;
    *tries = count;
}

KERNEL wait_together(volatile int* flag, int turn, float* out) {
    for (int seen = -1; __syncthreads_and(seen != turn);)
        if (T == 0) seen = *flag;
    out[T] = 1;
}

KERNEL wait_for_each_peer(volatile int* flags, int peers, float* out) {
    ROLLED for (int peer = 0; peer < peers; peer++)
        while (flags[peer] == 0) {}
    out[T] = 1;
}

#if __CUDA_ARCH__ >= 900
KERNEL wait_barrier(int phase, float* out) {
    __shared__ unsigned long long barrier;
    int open;
    do asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p;}"
                    : "=r"(open) : "r"((unsigned)__cvta_generic_to_shared(&barrier)), "r"(phase));
    while (!open);
    out[T] = 1;
}
#endif

KERNEL both_with_abort(volatile int* flags, volatile int* stop, const float* in, float* out, int n) {
    for (int i = T; i < n; i += blockDim.x) {
        for (int tries = 0; flags[2 * i] != n || flags[2 * i + 1] != n;)
            if (++tries == 4096) {
                tries = 0;
                if (*stop) return;
            }
        out[i] = in[i] + 1;
    }
}

KERNEL retry_maximum(unsigned* most, const float* in) {
    unsigned seen = *most, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(most, assumed, __float_as_uint(fmaxf(in[T], __uint_as_float(assumed))));
    } while (seen != assumed);
}

KERNEL retry_shared_sum(const double* in, double* out) {
    __shared__ double sum;
    atomicAdd(&sum, in[T]);
    __syncthreads();
    out[T] = sum;
}

KERNEL work_volatile_scan(volatile int* values, int* out) {
    int i = T;
    ROLLED while (values[i] != 0) i += 32;
    out[T] = i;
}

KERNEL work_volatile_sum(volatile int* value, int n, int* out) {
    int sum = 0;
    ROLLED for (int i = 0; i < n; i++) sum += *value;
    out[T] = sum;
}

KERNEL work_chase(volatile int* next, int* out) {
    int at = T, steps = 0;
    ROLLED while ((at = next[at]) >= 0) steps++;
    out[T] = steps;
}

KERNEL work_probe(int* table, int key, int* out) {
    int slot = T;
    while (atomicCAS(table + slot, 0, key) != 0) slot = (slot + 1) & 1023;
    out[T] = slot;
}

KERNEL work_queue(int* next, int n, int* out) {
    for (int i; (i = atomicAdd(next, 1)) < n;) out[i] = i;
}

KERNEL work_until_stopped(volatile int* stop, float* out) {
    float x = T;
    ROLLED while (*stop == 0) x = x * x + 0.25f;
    out[T] = x;
}

KERNEL work_search_until_found(volatile unsigned* found, unsigned wanted) {
    ROLLED for (unsigned nonce = T; *found == 0; nonce += 1024) {
        unsigned hash = nonce;
#pragma unroll
        for (int round = 0; round < 8; round++) hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
        if (hash == wanted) *found = nonce;
    }
}

KERNEL work_until_nothing_changes(int* out) {
    __shared__ volatile int labels[257], changed;
    labels[T] = out[T];
    do {
        __syncthreads();
        changed = 0;
        __syncthreads();
        if (labels[T + 1] < labels[T]) labels[T] = labels[T + 1], changed = 1;
        __syncthreads();
    } while (changed);
    out[T] = labels[T];
}

KERNEL work_timed(long long cycles, float* out) {
    float x = T;
    ROLLED for (long long start = clock64(); clock64() - start < cycles;) x = x * x + 0.25f;
    out[T] = x;
}

KERNEL both_at_one_header(volatile int* turn, const float* in, float* out, int n) {
    ROLLED for (int i = 0; i < n; i++) {
        while (*turn < i) {}
        out[T + 256 * i] = in[T + 256 * i];
    }
}
