// Values that the code only moves and stores, so that no instruction tells their type.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define STORE(name, type, ...) \
    extern "C" __global__ void name(type* out) { out[threadIdx.x] = __VA_ARGS__; }

STORE(floats, float4, make_float4(1, -2.5f, 0, 0.1f))
STORE(doubles, double2, make_double2(1, 0.1))
STORE(integers, int4, make_int4(7, -1, 1000, 65536))
STORE(halves, unsigned, 0x40003c00)
STORE(bfloats, unsigned, 0x40403f80)
STORE(mask, unsigned, 0xdeadbeef)
