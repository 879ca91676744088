// A program with no device code.
#include <cstdio>

int main() {
    std::puts("no kernels here");
    return 0;
}
