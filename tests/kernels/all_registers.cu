// Holds more values at once than there are registers, so it takes all 255 and spills the rest.
extern "C" __global__ void all_registers(volatile float *data) {
    float held[280];
#pragma unroll
    for (int i = 0; i < 280; i++) held[i] = data[threadIdx.x + 32 * i];
#pragma unroll
    for (int i = 0; i < 280; i++) data[threadIdx.x + 32 * i] = held[279 - i];
}
