// Before sm_70, loops that threads leave at different times are built from SSY and SYNC, PBK and BRK.
extern "C" __global__ void searching(const int* keys, float* data, int n) {
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += 32) {
        if (keys[i] == 7) continue;
        for (int j = 0; j < keys[i]; j++) {
            if (data[j] < 0) break;
            if (data[j] > 9) sum += sinf(data[j]) / data[i];
            if (sum > 1e9f) goto done;
            data[j + n] = sum;
        }
        data[i] = sum;
    }
done:
    __syncthreads();
    data[threadIdx.x] = sum;
}

extern "C" __global__ void interpreting(const int* program, float* data, int n) {
    float value = data[threadIdx.x];
    for (int i = 0; i < n; i++) {
        switch (program[i + threadIdx.x]) {
            case 0: value = sinf(value); break;
            case 1: value = value * value + data[i]; break;
            case 2: data[i] = value; break;
            case 3: value = expf(value); break;
            case 4: value = 1 / value; break;
            case 5: value = data[3 * i]; break;
            case 6: value = data[5 * i]; break;
            case 7: value -= data[7]; break;
        }
        data[i + 1] += value;
    }
}
