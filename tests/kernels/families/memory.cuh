BEGIN(accesses)
OP("ld.global.nc.v4.u32 {%0,%1,%2,%3}, [%4]; st.global.cs.v2.u64 [%5], {%4,%6}; ld.global.cg.s8 %0, [%5+3];")
OP("ld.volatile.v2.u64 {%4,%5}, [%4]; st.u16 [%5], %0; ld.shared.v2.u32 {%0,%2}, [%1]; st.shared.v4.u32 [%1], {%0,%1,%2,%3};")
OP("atom.global.cas.b64 %4, [%5], %4, %6; atom.global.cas.b32 %0, [%4], %1, %2; atom.global.inc.u32 %0, [%5], %0;")
OP("atom.cas.b64 %4, [%5], %4, %6; atom.add.f32 %0, [%4], %1; atom.max.s64 %4, [%5], %4; red.global.add.u64 [%5], %4;")
OP("atom.shared.cas.b64 %4, [%1], %4, %5; atom.shared.add.u64 %4, [%2], %4; atom.shared.add.f32 %0, [%1], %2; atom.shared.exch.b32 %0, [%0], %1;")
OP(".reg .pred p; isspacep.shared p, %4; @p prefetch.global.L2 [%5]; isspacep.global p, %5; @p prefetch.L1 [%4];")
#if __CUDA_ARCH__ >= 600
OP("atom.global.add.f64 %4, [%5], %4; red.global.add.noftz.f16x2 [%4], %1; atom.sys.and.b32 %0, [%5], %1;")
#endif
#if __CUDA_ARCH__ >= 700
OP("ld.acquire.gpu.u32 %0, [%4]; st.release.sys.global.u32 [%5], %0; ld.global.L1::evict_last.u32 %0, [%5]; ld.global.L1::no_allocate.u32 %2, [%4];")
#endif
#if __CUDA_ARCH__ >= 800
OP("ld.global.L2::cache_hint.L2::256B.u32 %0, [%4], %6; discard.global.L2 [%5], 128; createpolicy.fractional.L2::evict_last.b64 %4, 0.5;")
#endif
#if __CUDA_ARCH__ >= 900
OP("atom.global.add.v4.f32 {%0,%1,%2,%3}, [%4], {%0,%1,%2,%3}; red.global.add.noftz.v2.bf16x2 [%5], {%0,%1};")
OP(".reg .b128 a, b; mov.b128 a, {%4,%5}; mov.b128 b, {%5,%6}; atom.global.cas.b128 a, [%6], a, b; atom.shared.exch.b128 a, [%1], a; mov.b128 {%4,%5}, a;")
OP("multimem.ld_reduce.add.v4.f32 {%0,%1,%2,%3}, [%4]; multimem.st.v2.f32 [%5], {%0,%1}; multimem.red.add.u64 [%5], %4; multimem.ld_reduce.min.u64 %4, [%5];")
OP("multimem.ld_reduce.add.acc::f32.v2.bf16x2 {%0,%1}, [%4]; mapa.shared::cluster.u32 %0, %0, %1; ld.shared::cluster.u32 %0, [%0];")
#endif
#if __CUDA_ARCH__ >= 1000
OP(".reg .b64 a, b; ld.global.v4.u64 {%4,%5,a,b}, [%4]; st.global.v4.u64 [%6], {b,a,%4,%5};")
#endif
END

__constant__ double table[64];

KERNEL(indexed_arrays)(double *data, int *index) {
    double local[40];
    for (int i = 0; i < 40; i++) local[index[i]] = table[index[i + threadIdx.x]];
    data[threadIdx.x] = local[index[threadIdx.x]];
}
