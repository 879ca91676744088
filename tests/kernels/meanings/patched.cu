// No source gives a load with a predicate of its own. benchmarks/gpu/sources.py makes one of this load's guard.
#include "samples.cuh"

KERNEL(load_or_zero) {
    u64 value = 7;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.u64 %0, [%1]; }" : "+l"(value) : "l"(t.sample), "r"(t.random() & 1));
    t.put(value);
}
