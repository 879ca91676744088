extern "C" __global__ void NAME(long long* x) { x[0] %= x[1]; }
