"""Three builds of a Triton kernel, of which the last faults. Its log is in tests/recorded/logs."""

import torch
import triton
import triton.language as tl


@triton.jit
def fetch(table, at):
    return tl.load(table + at)


@triton.jit
def gather(table, out, far, SIZE: tl.constexpr):
    at = tl.arange(0, SIZE)
    tl.store(out + at, fetch(table, at + far))


data = torch.zeros(1024, device="cuda")
for size, far in ((128, 0), (1024, 0), (256, 1 << 28)):
    gather[(1,)](data, data, far, SIZE=size)
torch.cuda.synchronize()
