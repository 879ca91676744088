"""Failures of Triton and PyTorch, which benchmarks/failures/late.py names. An argument chooses one."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def rms_norm(out, x, weight, width, block: tl.constexpr):
    """The weight is an empty placeholder."""
    columns = tl.arange(0, block)
    places, inside = tl.program_id(0) * width + columns, columns < width
    row = tl.load(x + places, mask=inside, other=0.0)
    row *= tl.rsqrt(tl.sum(row * row) / width + 1e-6)
    tl.store(out + places, row * tl.load(weight + columns, mask=inside), mask=inside)


@triton.jit
def project(out, x, w, batch_stride, inner, block: tl.constexpr):
    """The batch's offset wraps."""
    batch, span = tl.program_id(0), tl.arange(0, block)
    left = x + batch * batch_stride + span[:, None] * inner + span[None, :]
    square = span[:, None] * block + span[None, :]
    total = tl.zeros((block, block), tl.float32)
    for k in range(0, inner, block):
        total += tl.dot(tl.load(left + k), tl.load(w + k * block + square))
    tl.store(out + batch * block * block + square, total)


@triton.jit
def decay_states(states, slots, update, slot_stride, size, block: tl.constexpr):
    """A valid slot's offset wraps."""
    state = states + tl.load(slots + tl.program_id(0)) * slot_stride
    for first in range(0, size, block):
        places = first + tl.arange(0, block)
        inside = places < size
        new = 0.9 * tl.load(state + places, mask=inside) + tl.load(update + places, mask=inside)
        tl.store(state + places, new.to(tl.float16), mask=inside)


@triton.jit
def neighbour_sums(out, features, starts, neighbours, width: tl.constexpr):
    """A neighbour is not a node."""
    node, columns = tl.program_id(0), tl.arange(0, width)
    total = tl.zeros((width,), tl.float32)
    for edge in range(tl.load(starts + node), tl.load(starts + node + 1)):
        total += tl.load(features + tl.load(neighbours + edge) * width + columns)
    tl.store(out + node * width + columns, total)


@triton.jit
def transpose(out, x, rows, columns, block: tl.constexpr):
    """The load's mask forgets the rows."""
    r = tl.program_id(0) * block + tl.arange(0, block)[:, None]
    c = tl.program_id(1) * block + tl.arange(0, block)[None, :]
    tile = tl.load(x + r.to(tl.int64) * columns + c, mask=c < columns)
    tl.store(out + c * rows + r, tile, mask=(r < rows) & (c < columns))


@triton.jit
def cut_windows(out, audio, starts, size: tl.constexpr):
    """One start is not the multiple that is promised."""
    start, span = tl.multiple_of(tl.load(starts + tl.program_id(0)), 8), tl.arange(0, size)
    taper = tl.sin(span.to(tl.float32) * (3.14159 / size))
    tl.store(out + tl.program_id(0) * size + span, tl.load(audio + start + span) * taper)


@triton.jit(debug=True)
def entropy(out, chances, width, block: tl.constexpr):
    """A probability is negative."""
    columns = tl.arange(0, block)
    p = tl.load(chances + tl.program_id(0) * width + columns, mask=columns < width, other=0.0)
    tl.device_assert(p >= 0, "a probability is negative")
    tl.store(out + tl.program_id(0), -tl.sum(p * tl.log(p + 1e-9)))


@triton.jit
def locked_sums(sums, parts, lock, count, size: tl.constexpr):
    """The first to add keeps the lock."""
    span = tl.arange(0, size)
    part = tl.load(parts + tl.program_id(0) * size + span)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    if tl.load(count) == 0:
        tl.store(sums + span, part)
        tl.atomic_xchg(count, 1)
    else:
        tl.store(sums + span, part + tl.load(sums + span))
        tl.debug_barrier()
        tl.atomic_xchg(lock, 0)


def on_gpu(values, dtype=None):
    return torch.tensor(values, dtype=dtype).cuda()


def halves(count):
    return torch.empty(count, dtype=torch.float16, device="cuda")


def released():
    """A parameter is used after its storage was given up."""
    weight = torch.ones(4096).cuda()
    weight.untyped_storage().resize_(0)
    return weight * 0.5


def pool_backward():
    """The saved places of the maxima were overwritten."""
    places = on_gpu([*range(15), 1_500_000_000]).view(1, 1, 4, 4)
    return torch.ops.aten.adaptive_max_pool2d_backward(
        a[:16].view(1, 1, 4, 4), b[:81].view(1, 1, 9, 9), places
    )


a, b = torch.zeros(1 << 14).cuda(), torch.zeros(1 << 14).cuda()
{
    "triton_norm": lambda: rms_norm[(8,)](a, b, torch.empty(0, device="cuda"), 768, 1024),
    "triton_project": lambda: project[(10,)](a, halves(10 * 240_000_000), halves(4096), 240_000_000, 128, 32),
    "triton_states": lambda: decay_states[(4,)](
        halves(4400 << 19), on_gpu([7, 2100, 4321, 90], torch.int32), a, 1 << 19, 3000, 512
    ),
    "triton_graph": lambda: neighbour_sums[(8,)](
        a, b, on_gpu([*range(0, 27, 3)]), on_gpu([77_000_123 if k == 16 else k % 8 for k in range(24)]), 128
    ),
    "triton_transpose": lambda: transpose[(1, 8)](halves(1 << 21), halves(1 << 21), 2, 1 << 20, 128),
    "triton_windows": lambda: cut_windows[(4,)](
        a, halves(8192), on_gpu([0, 1600, 2205, 4800], torch.int32), 1024
    ),
    "triton_entropy": lambda: entropy[(4,)](
        a, on_gpu([-0.2 if k == 250 else 0.01 for k in range(400)]), 100, 128
    ),
    "triton_locked": lambda: locked_sums[(4,)](a, b, on_gpu([0], torch.int32), on_gpu([0], torch.int32), 256),
    "torch_gather": lambda: a.view(4, -1).gather(1, on_gpu([[5], [-100], [17], [2]])),
    "torch_sampling": lambda: torch.multinomial(on_gpu([[0.5, float("nan"), 0.2, 0.1]]), 1),
    "torch_released": released,
    "torch_pool": pool_backward,
}[sys.argv[1]]()
print("launched", flush=True)
torch.cuda.synchronize()
