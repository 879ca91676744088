// Thin wrappers of the PTX for mbarriers, bulk copies and wgmma.
#include <cstdint>
#define D __device__ __forceinline__
struct alignas(64) Map { char bytes[128]; };
D unsigned at(const void* p) { return __cvta_generic_to_shared(p); }
D void init(uint64_t* b, int n) { asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(at(b)), "r"(n) : "memory"); }
D void arrive(uint64_t* b) { asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(at(b)) : "memory"); }
D void expect(uint64_t* b, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(at(b)), "r"(bytes) : "memory");
}
D void wait(uint64_t* b, int parity) {
  asm volatile("{.reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra AGAIN;}"
               ::"r"(at(b)), "r"(parity) : "memory");
}
D void proxy_fence() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
D void bulk_in(void* to, const void* from, int bytes, uint64_t* b) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               ::"r"(at(to)), "l"(from), "r"(bytes), "r"(at(b)) : "memory");
}
D void bulk_out(void* to, const void* from, int bytes) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;"
               ::"l"(to), "r"(at(from)), "r"(bytes) : "memory");
}
D void bulk_wait() { asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory"); }
D void tile_in(void* to, const Map* map, int x, int y, uint64_t* b) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               ::"r"(at(to)), "l"(map), "r"(x), "r"(y), "r"(at(b)) : "memory");
}
D void tile_out(const Map* map, int x, int y, const void* from) {
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3]; cp.async.bulk.commit_group;"
               ::"l"(map), "r"(x), "r"(y), "r"(at(from)) : "memory");
}
// Of rows of 128 bytes, swizzled.
D uint64_t descriptor(const void* p) { return (at(p) & 0x3FFFF) >> 4 | 1ull << 16 | 64ull << 32 | 1ull << 62; }
D void products_begin() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
D void products_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
D void products_wait() { asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory"); }
D void product(float (&d)[8], uint64_t a, uint64_t b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, %8, %9, 1, 1, 1, 0, 0;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
               : "l"(a), "l"(b) : "memory");
}
