"""Failures of Triton and PyTorch, which benchmarks/failures/early.py names. An argument chooses one."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def embed(out, table, ids, width: tl.constexpr):
    row, columns = tl.program_id(0), tl.arange(0, width)
    tl.store(out + row * width + columns, tl.load(table + tl.load(ids + row) * width + columns))


@triton.jit
def row_maxima(out, x, stride, width: tl.constexpr):
    row = tl.program_id(0)
    tl.store(out + row % 256, tl.max(tl.load(x + row * stride + tl.arange(0, width))))


@triton.jit
def scale(x, factor, size: tl.constexpr):
    offsets = tl.program_id(0) * size + tl.arange(0, size)
    tl.store(x + offsets, tl.load(x + offsets) * factor)


@triton.jit
def from_list(out, addresses, size: tl.constexpr):
    source = tl.load(addresses + tl.program_id(0)).to(tl.pointer_type(tl.float32))
    tl.store(out + tl.arange(0, size), tl.load(source + tl.arange(0, size)))


@triton.jit
def hinted(out, x, stride, size: tl.constexpr):
    start = tl.multiple_of(tl.program_id(0) * stride, 16)
    tl.store(out + tl.arange(0, size), tl.load(x + start + tl.arange(0, size)))


@triton.jit(debug=True)
def checked(out, ids, limit, size: tl.constexpr):
    own = tl.load(ids + tl.arange(0, size))
    tl.device_assert(own < limit, "an id is past the table")
    tl.store(out + own, 1.0)


def claimed(like, **changed):
    """A tensor that says of itself what is not so."""
    claim = type("Claim", (), {"__cuda_array_interface__": like.__cuda_array_interface__ | changed})
    return torch.as_tensor(claim(), device="cuda")


def on_gpu(values):
    return torch.tensor(values).cuda()


a, b = torch.zeros(2048).cuda(), torch.zeros(2048).cuda()
{
    "triton_embed": lambda: embed[(4,)](a, b, on_gpu([0, 1, 3_000_000, 3]), 512),
    "triton_rows": lambda: row_maxima[(17000,)](a, torch.empty(17000 << 17, device="cuda"), 1 << 17, 512),
    "triton_unmasked": lambda: scale[(1 << 18,)](a, 2.0, 1024),
    "triton_list": lambda: from_list[(3,)](a, on_gpu([b.data_ptr(), 0, b.data_ptr()]), 256),
    "triton_hinted": lambda: hinted[(3,)](a, b, 514, 512),
    "triton_checked": lambda: checked[(1,)](a, on_gpu([*range(127), 5000]), 2048, 128),
    "torch_embedding": lambda: torch.nn.functional.embedding(on_gpu([1, 64, 2]), a.view(64, 32)),
    "torch_indexing": lambda: a[on_gpu([3, 5000])],
    "torch_loss": lambda: torch.nn.functional.nll_loss(a.view(2, 1024), on_gpu([3, 1024])),
    "torch_oversized": lambda: claimed(a, shape=(1 << 28,)).neg_(),
}[sys.argv[1]]()
torch.cuda.synchronize()
