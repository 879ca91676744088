"""Triton's and PyTorch's launches among those that judge the estimate. Each call makes one."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
import triton
import triton.language as tl
from torch.nn import functional


@triton.jit
def triton_swiglu(out, gate, up, n, tile: tl.constexpr):
    at = tl.program_id(0) * tile + tl.arange(0, tile)
    x = tl.load(gate + at, at < n).to(tl.float32)
    tl.store(out + at, (x * tl.sigmoid(x) * tl.load(up + at, at < n)).to(tl.float16), at < n)


@triton.jit
def triton_softmax(out, x, n, tile: tl.constexpr):
    columns = tl.arange(0, tile)
    row = tl.load(x + tl.program_id(0) * n + columns, columns < n, -1e30)
    shares = tl.exp(row - tl.max(row, 0))
    tl.store(out + tl.program_id(0) * n + columns, shares / tl.sum(shares, 0), columns < n)


@triton.jit
def triton_variance(out, x, n, tile: tl.constexpr):
    sums, squares = tl.zeros([tile], tl.float32), tl.zeros([tile], tl.float32)
    for first in range(0, n, tile):
        columns = first + tl.arange(0, tile)
        own = tl.load(x + tl.program_id(0) * n + columns, columns < n, 0.0).to(tl.float32)
        sums, squares = sums + own, squares + own * own
    mean = tl.sum(sums, 0) / n
    tl.store(out + tl.program_id(0), (tl.sum(squares, 0) / n - mean * mean).to(tl.float16))


@triton.jit
def triton_transpose(out, x, n, tile: tl.constexpr):
    rows, columns = tl.program_id(0) * tile + tl.arange(0, tile), tl.program_id(1) * tile + tl.arange(0, tile)
    tl.store(out + columns[None, :] * n + rows[:, None], tl.load(x + rows[:, None] * n + columns[None, :]))


@triton.jit
def product(c, a, b, n, k, row, column, tall: tl.constexpr, wide: tl.constexpr):
    rows, columns, inner = (
        row * tall + tl.arange(0, tall),
        column * wide + tl.arange(0, wide),
        tl.arange(0, 64),
    )
    total = tl.zeros([tall, wide], tl.float32)
    for first in range(0, k, 64):
        x = tl.load(a + rows[:, None] * k + (first + inner)[None, :])
        total = tl.dot(x, tl.load(b + (first + inner)[:, None] * n + columns[None, :]), total)
    tl.store(c + rows[:, None] * n + columns[None, :], total.to(tl.float16))


@triton.jit
def triton_matmul(c, a, b, n, k, tall: tl.constexpr, wide: tl.constexpr):
    product(c, a, b, n, k, tl.program_id(0), tl.program_id(1), tall, wide)


@triton.jit
def triton_grouped(c, a, b, n, k, tall: tl.constexpr, wide: tl.constexpr):
    group, place = tl.program_id(0) // (8 * n // wide), tl.program_id(0) % (8 * n // wide)
    product(c, a, b, n, k, 8 * group + place % 8, place // 8, tall, wide)


@triton.jit
def attend(out, q, k, v, n, end, tall: tl.constexpr, wide: tl.constexpr, causal: tl.constexpr):
    head, own = tl.program_id(1) * n * wide, tl.program_id(0) * tall + tl.arange(0, tall)
    across, keys = tl.arange(0, wide), tl.arange(0, 64)
    query = tl.load(q + head + own[:, None] * wide + across[None, :])
    most, weight = tl.full([tall], -1e30, tl.float32), tl.zeros([tall], tl.float32)
    total = tl.zeros([tall, wide], tl.float32)
    for first in range(0, end, 64):
        scores = tl.dot(query, tl.load(k + head + (first + keys)[None, :] * wide + across[:, None])) * 0.18
        if causal:
            scores = tl.where(own[:, None] >= (first + keys)[None, :], scores, -1e30)
        higher = tl.maximum(most, tl.max(scores, 1))
        shares, shrink = tl.exp2(scores - higher[:, None]), tl.exp2(most - higher)
        value = tl.load(v + head + (first + keys)[:, None] * wide + across[None, :])
        total = tl.dot(shares.to(tl.float16), value, total * shrink[:, None])
        most, weight = higher, weight * shrink + tl.sum(shares, 1)
    tl.store(out + head + own[:, None] * wide + across[None, :], (total / weight[:, None]).to(tl.float16))


@triton.jit
def triton_attention(out, q, k, v, n, tall: tl.constexpr, wide: tl.constexpr):
    attend(out, q, k, v, n, n, tall, wide, False)


@triton.jit
def triton_causal(out, q, k, v, n, tall: tl.constexpr, wide: tl.constexpr):
    attend(out, q, k, v, n, (tl.program_id(0) + 1) * tall, tall, wide, True)


def floats(*shape: int) -> torch.Tensor:
    return torch.rand(shape, device="cuda")


def halves(*shape: int) -> torch.Tensor:
    return floats(*shape).half()


def of_triton() -> Iterator[tuple[Any, ...]]:
    """Each kernel with its grid, its arguments, its warps and its stages."""
    for n, tile in ((90_000_000, 1024), (400_000, 256)):
        yield triton_swiglu, (triton.cdiv(n, tile),), (halves(n), halves(n), halves(n), n, tile), 4, 1
    for rows, n, tile, warps in ((16384, 4096, 4096, 8), (4096, 781, 1024, 4)):
        yield triton_softmax, (rows,), (floats(rows, n), floats(rows, n), n, tile), warps, 1
    for rows, n, tile in ((8192, 8192, 1024), (64, 262144, 512)):
        yield triton_variance, (rows,), (halves(rows), halves(rows, n), n, tile), 4, 1
    for n, tile in ((8192, 64), (2048, 16)):
        yield triton_transpose, (n // tile, n // tile), (halves(n, n), halves(n, n), n, tile), 4, 1
    shapes = (4096, 4096, 128, 256, 8, 3), (2048, 2048, 64, 64, 4, 1), (1024, 8192, 128, 128, 4, 4)
    for n, k, tall, wide, warps, stages in (*shapes, (8192, 512, 128, 128, 8, 3)):
        own = halves(n, n), halves(n, k), halves(k, n), n, k, tall, wide
        yield triton_matmul, (n // tall, n // wide), own, warps, stages
        yield triton_grouped, (n // tall * n // wide,), own, warps, stages
    for heads, n, tall, wide, warps in ((32, 4096, 128, 128, 8), (48, 1024, 64, 64, 4)):
        for kernel in (triton_attention, triton_causal):
            yield (
                kernel,
                (n // tall, heads),
                (*(halves(heads, n, wide) for _ in "oqkv"), n, tall, wide),
                warps,
                3,
            )


def of_torch() -> Iterator[tuple[str, Callable[[], Any]]]:
    """Each with a name of ours."""
    for rows, n in ((16384, 4096), (1000, 768)):
        x, y, row = floats(rows, n), floats(rows, n), floats(n)
        yield "torch_add", partial(torch.add, x, y)
        yield "torch_bias", partial(torch.add, x, row)
        yield "torch_gelu", partial(functional.gelu, x.half())
        yield "torch_transpose", x.t().contiguous
        yield "torch_row_sums", partial(torch.sum, x, 1)
        yield "torch_softmax", partial(torch.softmax, x, 1)
        yield "torch_layer_norm", partial(functional.layer_norm, x, (n,), row, row)
        yield "torch_cumsum", partial(torch.cumsum, x, 1)
        yield (
            "torch_max_pool",
            partial(functional.max_pool2d, x.view(-1, 8, 125 if rows == 1000 else 128, n), 2),
        )
        yield (
            "torch_upsample",
            partial(functional.interpolate, x.view(1, 8, -1, n), scale_factor=2, mode="bilinear"),
        )
