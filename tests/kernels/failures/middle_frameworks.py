"""Failures of Triton and PyTorch, which benchmarks/failures/middle.py names. An argument chooses one."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def grouped_gemm(out, x, experts, inner, tile: tl.constexpr):
    """One expert's weights were never loaded."""
    group, span = tl.program_id(0), tl.arange(0, tile)
    weights = tl.load(experts + group).to(tl.pointer_type(tl.float16))
    total = tl.zeros((tile, tile), tl.float32)
    for first in range(0, inner, tile):
        left = tl.load(x + (group * tile + span[:, None]) * inner + first + span[None, :])
        right = tl.load(weights + (first + span[:, None]) * tile + span[None, :])
        total += tl.dot(left, right)
    tl.store(out + (group * tile + span[:, None]) * tile + span[None, :], total)


@triton.jit
def last_log_sums(out, logits, length, stride, vocabulary, size: tl.constexpr):
    """The last token's row, times the stride, wraps."""
    sequence = tl.program_id(0)
    row = logits + ((sequence + 1) * length - 1) * stride
    highest = -float("inf")
    total = 0.0
    for first in range(0, vocabulary, size):
        columns = first + tl.arange(0, size)
        values = tl.load(row + columns, mask=columns < vocabulary, other=-float("inf")).to(tl.float32)
        higher = tl.maximum(highest, tl.max(values))
        total = total * tl.exp(highest - higher) + tl.sum(tl.exp(values - higher))
        highest = higher
    tl.store(out + sequence, highest + tl.log(total))


@triton.jit
def decode(out, queries, cache, table, length, most, head: tl.constexpr, page: tl.constexpr):
    """The table has a stale page."""
    sequence, columns, tokens = tl.program_id(0), tl.arange(0, head), tl.arange(0, page)
    query = tl.load(queries + sequence * head + columns)
    result = tl.zeros((head,), tl.float32)
    total = 0.0
    for k in range(tl.cdiv(length, page)):
        start = tl.load(table + sequence * most + k).to(tl.int64) * page * head
        valid = k * page + tokens < length
        keys = tl.load(cache + start + tokens[:, None] * head + columns[None, :], valid[:, None], 0.0)
        weights = tl.where(valid, tl.exp(tl.sum(keys * query[None, :], 1)), 0.0)
        result += tl.sum(weights[:, None] * keys, 0)
        total += tl.sum(weights)
    tl.store(out + sequence * head + columns, result / total)


@triton.jit
def ragged_norm(out, x, gain, starts, size: tl.constexpr):
    """One row does not start where the hint says."""
    row, columns = tl.program_id(0), tl.arange(0, size)
    start = tl.multiple_of(tl.load(starts + row), 8)
    values = tl.load(x + start + columns)
    scale = tl.rsqrt(tl.sum(values * values) / size + 1e-6)
    tl.store(out + row * size + columns, values * scale * tl.load(gain + columns))


@triton.jit(debug=True)
def penalize(logits, history, length, vocabulary, penalty, size: tl.constexpr):
    """The history holds a token of a larger vocabulary."""
    row = tl.program_id(0)
    for first in range(0, length, size):
        places = first + tl.arange(0, size)
        valid = places < length
        tokens = tl.load(history + row * length + places, valid, 0)
        tl.device_assert((tokens >= 0) & (tokens < vocabulary), "a token is outside the vocabulary")
        values = tl.load(logits + row * vocabulary + tokens, valid)
        values = tl.where(values > 0, values / penalty, values * penalty)
        tl.store(logits + row * vocabulary + tokens, values, valid)


def on_gpu(values):
    return torch.tensor(values).cuda()


def unchecked_product():
    """The sparse matrix has a column far past its width, and nothing checks it."""
    columns = [k % 4 * 16 + k // 4 for k in range(64)] * 2
    columns[79] = 900_000_000
    starts, values = on_gpu([*range(0, 129, 4)]), on_gpu([1.0] * 128)
    matrix = torch.sparse_csr_tensor(starts, on_gpu(columns), values, (32, 64), check_invariants=False)
    return matrix @ b[:64]


a, b, c = (torch.zeros(1 << 15).cuda() for _ in range(3))
halves = torch.zeros(1 << 15, dtype=torch.half).cuda()
{
    "triton_experts": lambda: grouped_gemm[(4,)](
        a, halves, on_gpu([0 if k == 2 else halves.data_ptr() for k in range(4)]), 128, 32
    ),
    "triton_logits": lambda: last_log_sums[(9,)](
        a, torch.empty(9 * 2048 * 128256, dtype=torch.half, device="cuda"), 2048, 128256, 128256, 1024
    ),
    "triton_decode": lambda: decode[(4,)](
        a, b, c, on_gpu([7_340_032 if k == 21 else k for k in range(32)]), 100, 8, 64, 16
    ),
    "triton_ragged": lambda: ragged_norm[(4,)](a, b, c, on_gpu([0, 1024, 2051, 3080]), 1024),
    "triton_penalty": lambda: penalize[(2,)](a, on_gpu([*range(399), 8200]), 200, 8000, 1.2, 128),
    "torch_scatter": lambda: a.view(128, 256).scatter_add_(
        1, on_gpu([[256 if k == 90 else k] for k in range(128)]), b.view(128, 256)
    ),
    "torch_bce": lambda: torch.nn.functional.binary_cross_entropy(on_gpu([0.2, 0.9, 1.7, 0.4]), b[:4]),
    "torch_sparse": unchecked_product,
}[sys.argv[1]]()
torch.cuda.synchronize()
