"""Faults of frameworks, for benchmarks/gpu/record_crashes.sh. The first argument chooses one."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def embed(out, table, ids, width: tl.constexpr):
    row, columns = tl.program_id(0), tl.arange(0, width)
    start = tl.load(ids + row) * width
    tl.store(out + row * width + columns, tl.load(table + start + columns) * 2)


ids = torch.tensor([0, 1, 1 << 30, 3]).cuda()
table, out = torch.ones(4, 512).cuda(), torch.empty(4, 512, device="cuda")
if sys.argv[1] == "triton":
    embed[(4,)](out, table, ids, 512)
else:
    out = table[ids]
torch.cuda.synchronize()
