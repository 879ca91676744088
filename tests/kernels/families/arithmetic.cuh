// One asm statement on loaded values: %0 to %3 are 32 bits wide, %4 and %5 are 64, and %6 is a pointer.
#define OP(text)                                                                           \
    asm volatile("{" text "}"                                                              \
                 : "+r"(w[0]), "+r"(w[1]), "+r"(w[2]), "+r"(w[3]), "+l"(d[0]), "+l"(d[1]) \
                 : "l"(pointer)                                                            \
                 : "memory");                                                              \
    keep(w, d, data);

__device__ __forceinline__ void keep(u32 *w, u64 *d, u64 *data) {
    w[1] ^= w[0];
    d[1] ^= d[0];
    *(volatile u64 *)data = d[1] + w[1];
}

#define BEGIN(name)                                                     \
    KERNEL(name)(u64 *data, u32 *words, u64 pointer, u32 uniform) {     \
        u32 w[4];                                                       \
        u64 d[2] = {data[threadIdx.x], data[threadIdx.x + 32]};         \
        for (int i = 0; i < 4; i++) w[i] = words[threadIdx.x + 32 * i];
#define END                                                             \
    words[threadIdx.x] = w[0] + w[1] + w[2] + w[3];                     \
    }

BEGIN(integers)
OP("add.cc.u32 %0, %0, %1; addc.cc.u32 %2, %2, %3; addc.u32 %1, %1, %3;")
OP("mad.lo.cc.u32 %0, %1, %2, %3; madc.hi.u32 %1, %1, %2, %3;")
OP("mul.hi.s64 %4, %4, %5; div.u64 %4, %5, %4; rem.s32 %0, %1, %2; min.s64 %4, %4, %5;")
OP("bfe.u32 %0, %1, %2, %3; bfi.b32 %0, %0, %1, %2, %3; brev.b32 %0, %0; clz.b32 %0, %0; popc.b32 %0, %0;")
OP("prmt.b32.f4e %0, %1, %2, %3; shf.l.wrap.b32 %0, %0, %1, %2; sad.u32 %0, %0, %1, %2; bfind.shiftamt.u32 %0, %0;")
OP("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3; vadd.s32.u32.s32.sat %0, %0.b1, %2.h1; mul24.hi.s32 %0, %0, %1;")
OP("mov.u64 %4, %%clock64; mov.u32 %0, %%clock;")
OP("mov.u64 %4, %%globaltimer; mov.u32 %0, %%smid;")
#if __CUDA_ARCH__ >= 610
OP("dp4a.u32.s32 %0, %1, %2, %3; dp2a.lo.s32.s32 %0, %0, %2, %3;")
#endif
#if __CUDA_ARCH__ >= 750
OP("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3; bmsk.wrap.b32 %0, %0, %1; szext.clamp.s32 %0, %0, %2;")
#endif
#if __CUDA_ARCH__ >= 900
OP("add.s16x2 %0, %1, %2; max.s16x2.relu %0, %0, %3;")
#endif
END

BEGIN(floats)
OP("div.rn.f32 %0, %1, %2; sqrt.rn.f32 %0, %0; sin.approx.f32 %0, %0; ex2.approx.f32 %0, %0; add.rm.sat.f32 %0, %0, %1;")
OP("div.rn.f64 %4, %4, %5; rsqrt.approx.f64 %4, %4; max.f64 %4, %4, %5; cvt.rni.f64.f64 %4, %4; set.lt.u32.f64 %0, %4, %5;")
OP("cvt.rn.f32.f64 %0, %5; cvt.rzi.s64.f32 %4, %0; cvt.rn.f64.s64 %4, %4; cvt.rpi.u32.f64 %0, %4; cvt.f64.f32 %4, %0;")
OP(".reg .b16 h; cvt.rn.f16.f64 h, %5; cvt.f64.f16 %4, h; cvt.rmi.f16.f16 h, h; cvt.rzi.s64.f16 %5, h;")
#if __CUDA_ARCH__ >= 530
OP("fma.rn.f16x2 %0, %1, %2, %3; set.gt.f16x2.f16x2 %0, %0, %1; .reg .pred p, q; setp.lt.f16x2 p|q, %0, %2; @p mov.b32 %0, %3; @q mov.b32 %2, %1;")
#endif
#if __CUDA_ARCH__ >= 800
OP("fma.rn.relu.bf16x2 %0, %1, %2, %3; min.NaN.f16x2 %0, %0, %1; cvt.rn.bf16x2.f32 %0, %0, %2; tanh.approx.f32 %0, %0; cvt.rna.tf32.f32 %0, %0;")
#endif
#if __CUDA_ARCH__ >= 900
OP(".reg .b16 h; cvt.rn.satfinite.e4m3x2.f32 h, %1, %2; cvt.rn.f16x2.e5m2x2 %0, h; cvt.rn.bf16.f64 h, %5; cvt.f64.bf16 %4, h;")
#endif
#if __CUDA_ARCH__ >= 1000
OP("fma.rn.f32x2 %4, %4, %5, %4; add.f32x2 %4, %4, %5; mul.f32x2 %4, %4, %4; max.f32 %0, %1, %2, %3;")
#endif
END

BEGIN(warps)
OP(".reg .pred p; shfl.sync.up.b32 %0|p, %1, %2, 0, -1; vote.sync.ballot.b32 %2, p, %3; vote.sync.uni.pred p, p, -1; @p activemask.b32 %0;")
OP(".reg .pred p; setp.gt.u32 p, %0, 3; bar.red.popc.u32 %0, 0, p; bar.red.or.pred p, 1, p; @p bar.arrive 2, 64; bar.sync %1, %2;")
OP("membar.cta; membar.gl; membar.sys; pmevent 1;")
#if __CUDA_ARCH__ >= 700
OP(".reg .pred p; match.any.sync.b64 %0, %4, -1; match.all.sync.b32 %2|p, %0, -1; @p nanosleep.u32 %1;")
#endif
#if __CUDA_ARCH__ >= 800
OP("redux.sync.add.u32 %0, %1, -1; redux.sync.min.s32 %0, %0, -1; redux.sync.xor.b32 %2, %2, %3;")
#endif
#if __CUDA_ARCH__ >= 900
OP(".reg .pred p; elect.sync %0|p, -1; @p griddepcontrol.launch_dependents; griddepcontrol.wait; barrier.cluster.arrive; barrier.cluster.wait;")
#endif
END
