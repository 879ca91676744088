#if __CUDA_ARCH__ >= 800
BEGIN(async_copies)
OP("cp.async.ca.shared.global [%0], [%4], 4; cp.async.cg.shared.global [%1], [%5], 16, %2; cp.async.commit_group; cp.async.wait_group 1;")
OP(".reg .pred p; setp.gt.u32 p, %0, 3; cp.async.ca.shared.global.L2::128B [%0], [%4], 8, p; cp.async.mbarrier.arrive.shared.b64 [%2];")
OP(".reg .pred p; mbarrier.init.shared.b64 [%0], %1; mbarrier.arrive.shared.b64 %4, [%0]; mbarrier.test_wait.shared.b64 p, [%0], %4; @p mbarrier.inval.shared.b64 [%0];")
END
#endif

#if __CUDA_ARCH__ >= 900
// %0 and %1 are addresses in shared memory, %2 is a tensor map, %3 a coordinate, %4 a cache policy and %5 a mask.
#define BULK(text) \
    asm volatile("{" text "}" ::"r"(tile), "r"(barrier), "l"(map), "r"(at), "l"(policy), "h"(mask) : "memory");
#define LOAD_TILE(shape, at, options, more) \
    BULK("cp.async.bulk.tensor." shape ".shared::cluster.global" options " [%0], [%2, " at "], [%1]" more ";")
#define ON_BARRIER ".mbarrier::complete_tx::bytes"
#define TILE(shape, at)                                                                         \
    LOAD_TILE(shape, at, ON_BARRIER, "")                                                        \
    LOAD_TILE(shape, at, ON_BARRIER ".multicast::cluster.L2::cache_hint", ", %5, %4")           \
    BULK("cp.async.bulk.tensor." shape ".global.shared::cta.bulk_group [%2, " at "], [%0];")    \
    BULK("cp.reduce.async.bulk.tensor." shape ".global.shared::cta.add.bulk_group [%2, " at "], [%0];") \
    BULK("cp.async.bulk.prefetch.tensor." shape ".L2.global [%2, " at "];")

KERNEL(bulk_copies)(u32 tile, u32 barrier, u64 map, u32 at, u64 policy, unsigned short mask) {
    TILE("1d", "{%3}")
    TILE("2d", "{%3,%3}")
    TILE("3d", "{%3,%3,%3}")
    TILE("5d", "{%3,%3,%3,%3,%3}")
    LOAD_TILE("3d", "{%3,%3,%3}", ".im2col" ON_BARRIER, ", {%5}")
    LOAD_TILE("5d", "{%3,%3,%3,%3,%3}", ".im2col" ON_BARRIER ".multicast::cluster", ", {%5,%5,%5}, %5")
    BULK("cp.async.bulk.prefetch.tensor.4d.L2.global.im2col [%2, {%3,%3,%3,%3}], {%5,%5};")
    BULK("cp.async.bulk.tensor.3d.global.shared::cta.im2col_no_offs.bulk_group [%2, {%3,%3,%3}], [%0];")
#ifdef __CUDA_ARCH_FEAT_SM100_ALL
    LOAD_TILE("2d", "{%3,%3,%3,%3,%3}", ".tile::gather4" ON_BARRIER, "")
    LOAD_TILE("2d", "{%3,%3}", ON_BARRIER ".cta_group::2", "")
    BULK("cp.async.bulk.tensor.2d.global.shared::cta.tile::scatter4.bulk_group [%2, {%3,%3,%3,%3,%3}], [%0];")
#endif
    BULK("cp.async.bulk.shared::cluster.global" ON_BARRIER " [%0], [%2], %3, [%1];")
    BULK("cp.async.bulk.shared::cluster.global" ON_BARRIER ".multicast::cluster [%0], [%2], %3, [%1], %5;")
    BULK("cp.async.bulk.shared::cluster.shared::cta" ON_BARRIER " [%0], [%3], 64, [%1];")
    BULK("cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint [%2], [%0], %3, %4;")
    BULK("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%2], [%0], %3;")
    BULK("cp.async.bulk.prefetch.L2.global [%2], %3; prefetch.tensormap [%2];")
    BULK("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0; fence.proxy.async;")
    BULK("fence.proxy.tensormap::generic.acquire.gpu [%2], 128;")
#if __CUDA_ARCH__ >= 1000
    BULK("st.bulk.weak.shared::cta [%0], 256, 0;")
    BULK("clusterlaunchcontrol.try_cancel.async.shared::cta" ON_BARRIER ".b128 [%0], [%1];")
#endif
}

BEGIN(transactions)
OP("mbarrier.arrive.expect_tx.shared.b64 %4, [%0], %1; mbarrier.arrive.shared::cluster.b64 _, [%2]; mbarrier.expect_tx.shared.b64 [%0], %3;")
OP(".reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @p mbarrier.arrive_drop.shared.b64 %4, [%2];")
OP("st.async.weak.shared::cluster" ON_BARRIER ".v4.b32 [%0], {%0,%1,%2,%3}, [%1];")
OP("red.async.relaxed.cluster.shared::cluster" ON_BARRIER ".add.u64 [%0], %4, [%1];")
END
#endif
