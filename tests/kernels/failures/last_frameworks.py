"""Failures of Triton and PyTorch, which benchmarks/failures/last.py names. An argument chooses one."""

import sys
from types import SimpleNamespace

import torch
import triton
import triton.language as tl


@triton.jit
def scaled_rows(out, x, scales, width, block: tl.constexpr):
    """The scales are an empty tensor."""
    row, columns = tl.program_id(0), tl.arange(0, block)
    values = tl.load(x + row * width + columns, mask=columns < width).to(tl.float32)
    tl.store(out + row * width + columns, values * tl.load(scales + row), mask=columns < width)


@triton.jit
def last_tokens(out, hidden, lengths, longest, width: tl.constexpr):
    """The offset of a late sequence wraps."""
    sequence, columns = tl.program_id(0), tl.arange(0, width)
    token = sequence * longest + tl.load(lengths + sequence) - 1
    tl.store(out + sequence * width + columns, tl.load(hidden + token * width + columns))


@triton.jit
def label_losses(out, logits, labels, width, block: tl.constexpr):
    """One label is an id, not a class."""
    row, columns = tl.program_id(0), tl.arange(0, block)
    start = logits + row * width
    values = tl.load(start + columns, mask=columns < width, other=-float("inf"))
    top = tl.max(values)
    chosen = tl.load(start + tl.load(labels + row))
    tl.store(out + row, top + tl.log(tl.sum(tl.exp(values - top))) - chosen)


@triton.jit
def split_gates(out, x, stride, block: tl.constexpr):
    """The rows are not as aligned as is promised."""
    row, columns = tl.program_id(0), tl.arange(0, block)
    start = tl.multiple_of(row * stride, 16)
    gate, value = tl.load(x + start + columns), tl.load(x + start + block + columns)
    tl.store(out + row * block + columns, tl.sigmoid(gate) * value)


@triton.jit(debug=True)
def segment_maxima(out, x, starts, block: tl.constexpr):
    """A segment is longer than the block."""
    segment, span = tl.program_id(0), tl.arange(0, block)
    first = tl.load(starts + segment)
    length = tl.load(starts + segment + 1) - first
    tl.device_assert(length <= block, "a segment does not fit")
    tl.store(out + segment, tl.max(tl.load(x + first + span, mask=span < length, other=0.0)))


def on_gpu(values, dtype=None):
    return torch.tensor(values, dtype=dtype).cuda()


def packed_field():
    """Floats are read from behind a header of six bytes."""
    layout = {"shape": (1000,), "typestr": "<f4", "data": (b.data_ptr() + 6, False), "version": 2}
    return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=layout), device="cuda").relu()


def volume_backward():
    """A saved place of a maximum lies far outside the volume."""
    places = on_gpu([0, 2, 8, 10, 32, 900_000_000, 40, 42]).view(1, 1, 2, 2, 2)
    gradient, volume = a[:8].view(1, 1, 2, 2, 2), b[:64].view(1, 1, 4, 4, 4)
    return torch.ops.aten.max_pool3d_with_indices_backward(
        gradient, volume, [2] * 3, [2] * 3, [0] * 3, [1] * 3, False, places
    )


def long_batch():
    hidden = torch.empty(10 * 240_000 * 1024, dtype=torch.int8, device="cuda")
    last_tokens[(10,)](a, hidden, on_gpu([900 + 70 * k for k in range(10)], torch.int32), 240_000, 1024)


a, b = torch.zeros(1 << 14).cuda(), torch.zeros(1 << 14).cuda()
{
    "triton_scales": lambda: scaled_rows[(6,)](a, b.view(torch.int8), torch.empty(0).cuda(), 400, 512),
    "triton_last_tokens": long_batch,
    "triton_labels": lambda: label_losses[(4,)](a, b, on_gpu([3, 999, 402_653_901, 17]), 1000, 1024),
    "triton_gates": lambda: split_gates[(4,)](a, b, 2051, 1024),
    "triton_segments": lambda: segment_maxima[(4,)](a, b, on_gpu([0, 90, 200, 371, 400], torch.int32), 128),
    "torch_select": lambda: a.view(64, -1).index_select(0, on_gpu([3, 63, 64, 9])),
    "torch_packed": packed_field,
    "torch_volume": volume_backward,
}[sys.argv[1]]()
print("launched", flush=True)
torch.cuda.synchronize()
