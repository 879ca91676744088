// Each loop has eight independent instructions of one kind.
#define EACH _Pragma("unroll") for (int i = 0; i < 8; i++)
#define RATE(name, T, bits, ptx)                                                              \
    extern "C" __global__ void name(T* data, int a, int b, int trips) {                       \
        T x[8][4];                                                                            \
        EACH for (int j = 0; j < 4; j++) x[i][j] = data[threadIdx.x + 256 * (4 * i + j)];     \
        _Pragma("unroll 1") for (int trip = 0; trip < trips; trip++) EACH asm volatile(       \
            ptx : "+" bits(x[i][0]), "+" bits(x[i][1]), "+" bits(x[i][2]), "+" bits(x[i][3])  \
                : "r"(a), "r"(b));                                                            \
        EACH for (int j = 0; j < 4; j++) data[threadIdx.x + 256 * (4 * i + j)] = x[i][j];     \
    }
#define MMA(shape, types, sums, a, b) "mma.sync.aligned." shape ".row.col." types " " sums "," a "," b "," sums ";"
#define FOUR "{%0,%1,%2,%3}"
#define TWO "{%0,%1}"

RATE(doubles, double, "d", "fma.rn.f64 %0, %0, %0, %0;")
RATE(exponentials, float, "f", "ex2.approx.ftz.f32 %0, %0;")
RATE(shuffles, int, "r", "shfl.sync.bfly.b32 %0, %0, 1, 31, -1;")
RATE(bytes_8816, int, "r", MMA("m8n8k16", "s32.s8.s8.s32", TWO, "{%4}", "{%5}"))
RATE(floats_1688, float, "f", MMA("m16n8k8", "f32.f16.f16.f32", FOUR, "{%4,%4}", "{%5}"))
#if __CUDA_ARCH__ >= 800
RATE(floats_16816, float, "f", MMA("m16n8k16", "f32.f16.f16.f32", FOUR, "{%4,%4,%4,%4}", "{%5,%5}"))
RATE(halves_16816, int, "r", MMA("m16n8k16", "f16.f16.f16.f16", TWO, "{%4,%4,%4,%4}", "{%5,%5}"))
RATE(tf32_1688, float, "f", MMA("m16n8k8", "f32.tf32.tf32.f32", FOUR, "{%4,%4,%4,%4}", "{%5,%5}"))
RATE(bytes_16832, int, "r", MMA("m16n8k32", "s32.s8.s8.s32", FOUR, "{%4,%4,%4,%4}", "{%5,%5}"))
#endif
#if __CUDA_ARCH__ >= 890
RATE(fp8_16832, float, "f", MMA("m16n8k32", "f32.e4m3.e4m3.f32", FOUR, "{%4,%4,%4,%4}", "{%5,%5}"))
#endif
