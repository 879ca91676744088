// Something of every family of instructions that the target has. It is disassembled, and never run.
typedef unsigned int u32;
typedef unsigned long long u64;

#define KERNEL(name) extern "C" __global__ void name

#include "families/arithmetic.cuh"
#include "families/calls.cuh"
#include "families/copies.cuh"
#include "families/memory.cuh"
#include "families/tensor.cuh"
#include "families/textures.cuh"
