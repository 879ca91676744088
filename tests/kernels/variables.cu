// Each variable is computed by an instruction that nothing else needs, so its place is evident.
__device__ __forceinline__ int inlined(int given) {
    int inner = given ^ 0x4444;
    return inner + given;
}

__device__ __noinline__ int called(int passed) {
    int own[2] = {passed, 0x7777};
    int remote = passed ^ 0x5555;
    return own[passed & 1] + remote;
}

extern "C" __global__ void named(int *out, double *wide, int count) {
    int first = out[0] ^ 0x1111;
    double twice = wide[0] * 3.0;
    int table[4];
    table[0] = 0x6666;
    int total = 0;
    for (int i = 0; i < count; i++) {
        int second = out[i] ^ 0x2222;
        table[i & 3] = second;
        total += second;
    }
    out[1] = first + total + inlined(count) + called(first) + table[count & 3];
    wide[1] = twice;
}

extern "C" __global__ void other(int *result) {
    int third = result[0] ^ 0x3333;
    result[1] = third;
}

// More values are live than 32 registers hold.
#define EACH(F) F(10) F(11) F(12) F(13) F(14) F(15) F(16) F(17) F(18) F(19) F(20) F(21) F(22) F(23) F(24) \
    F(25) F(26) F(27) F(28) F(29) F(30) F(31) F(32) F(33) F(34) F(35) F(36) F(37) F(38) F(39) F(40) F(41)
#define LOAD(n) int v##n = data[n] ^ 0x88##n;
#define STORE(n) data[n] = v##n;
extern "C" __global__ void __maxnreg__(32) crowded(int *data) {
    int before[3], after[2];
    before[0] = 0x1234;
    after[0] = 0x4321;
    short narrow = data[0] ^ 0x999;
    EACH(LOAD)
    EACH(STORE)
    data[0] = before[data[1]] + after[data[2]] + narrow;
}
