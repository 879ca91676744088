// Forms that libraries have and no PTX gives. benchmarks/gpu/sources.py patches them in.
#include "products.cuh"

// The guard becomes the load's own predicate.
KERNEL(load_or_zero) {
    u64 value = 7;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.u64 %0, [%1]; }" : "+l"(value) : "l"(t.sample), "r"(t.random() & 1));
    t.put(value);
}

// Each product gains .REGOFFSET.
#define SPARSE(name, D, A, more) GROUP(".sp.sync.aligned." name, D, A, "%14, " more)
KERNEL(sparsity_from_all_lanes) {
    u32 start = filled(in), e = sparsity(t, false), adds = 1;
    u64 a = descriptor(start, 128, 512, 0), b = descriptor(start + 16384, 128, 512, 0);
    uint4 x = t.a<uint4>();
    SPARSE("m64n16k32.f32.f16.f16", D8, "%8", "0, p, 1, 1, 0, 0") SPARSE("m64n16k32.f32.f16.f16", D8, HELD, "1, p, 1, 1, 0")
    SPARSE("m64n16k32.f32.bf16.bf16", D8, "%8", "1, p, 1, 1, 1, 1") SPARSE("m64n16k32.f16.f16.f16", C4, "%8", "0, p, 1, 1, 1, 0")
    SPARSE("m64n16k64.s32.s8.s8", D8, "%8", "0, p") SPARSE("m64n16k64.s32.u8.s8", D8, HELD, "0, p")
    SPARSE("m64n16k64.f32.e4m3.e4m3", D8, "%8", "0, p, 1, 1") SPARSE("m64n16k64.f32.e5m2.e5m2", D8, HELD, "0, p, 1, 1")
    e = sparsity(t, true);
    SPARSE("m64n16k16.f32.tf32.tf32", D8, "%8", "0, p, 1, 1") SPARSE("m64n16k16.f32.tf32.tf32", D8, HELD, "1, p, 1, 1")
}
