// Asks NVIDIA's calculator. A line in is a GPU and a launch; a line out is blocks and limiter bits.
#include <climits>
#include <cstdio>
#include <cuda_occupancy.h>

int main() {
    int sm, warps, kib, block_registers, threads, registers, shared, barriers;
    while (scanf("%d %d %d %d %d %d %d %d", &sm, &warps, &kib, &block_registers, &threads, &registers,
                 &shared, &barriers) == 8) {
        cudaOccDeviceProp gpu;
        gpu.computeMajor = sm / 10;
        gpu.computeMinor = sm % 10;
        gpu.numSms = 1;
        gpu.warpSize = 32;
        gpu.maxThreadsPerBlock = 1024;
        gpu.maxThreadsPerMultiprocessor = 32 * warps;
        gpu.regsPerBlock = block_registers;
        gpu.regsPerMultiprocessor = 65536;
        gpu.sharedMemPerBlock = 48 * 1024;
        gpu.sharedMemPerMultiprocessor = kib * 1024;
        gpu.reservedSharedMemPerBlock = sm >= 80 ? 1024 : 0;
        gpu.sharedMemPerBlockOptin = kib * 1024 - gpu.reservedSharedMemPerBlock;

        cudaOccFuncAttributes kernel;
        kernel.maxThreadsPerBlock = INT_MAX;
        kernel.numRegs = registers;
        kernel.numBlockBarriers = barriers;
        kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
        kernel.maxDynamicSharedSizeBytes = shared;

        cudaOccDeviceState state;
        cudaOccResult result;
        if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &gpu, &kernel, &state, threads, shared)) return 1;
        printf("%d %u\n", result.activeBlocksPerMultiprocessor, result.limitingFactors);
    }
}
