"""Our Triton kernels. `python with_triton.py FOLDER` compiles them, for tests/recorded/runs/triton."""

import json
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def matmul(c, a, b, n, tile: tl.constexpr):
    rows, columns = (
        tl.program_id(0) * tile + tl.arange(0, tile),
        tl.program_id(1) * tile + tl.arange(0, tile),
    )
    inner, total = tl.arange(0, 32), tl.zeros([tile, tile], tl.float32)
    for k in range(0, n, 32):
        x = tl.load(a + rows[:, None] * n + (k + inner)[None, :], rows[:, None] < n, 0.0)
        y = tl.load(b + (k + inner)[:, None] * n + columns[None, :], columns[None, :] < n, 0.0)
        total = tl.dot(x, y, total)
    inside = (rows[:, None] < n) & (columns[None, :] < n)
    tl.store(c + rows[:, None] * n + columns[None, :], total.to(tl.float16), inside)


@triton.jit
def described_matmul(c, a, b, n, tile: tl.constexpr):
    left = tl.make_tensor_descriptor(a, [n, n], [n, 1], [tile, 32])
    right = tl.make_tensor_descriptor(b, [n, n], [n, 1], [32, tile])
    row, column, total = tl.program_id(0) * tile, tl.program_id(1) * tile, tl.zeros([tile, tile], tl.float32)
    for k in range(0, n, 32):
        total = tl.dot(left.load([row, k]), right.load([k, column]), total)
    tl.make_tensor_descriptor(c, [n, n], [n, 1], [tile, tile]).store([row, column], total.to(tl.float16))


@triton.jit
def attention(out, queries, keys, values, n, tile: tl.constexpr):
    own, across = tl.program_id(0) * tile + tl.arange(0, tile), tl.arange(0, tile)
    query = tl.load(queries + own[:, None] * tile + across[None, :])
    most, weight = tl.full([tile], -1e30, tl.float32), tl.zeros([tile], tl.float32)
    total = tl.zeros([tile, tile], tl.float32)
    for first in range(0, n, tile):
        scores = tl.dot(query, tl.load(keys + (first + across)[None, :] * tile + across[:, None])) * 0.18
        higher = tl.maximum(most, tl.max(scores, 1))
        shares, shrink = tl.exp2(scores - higher[:, None]), tl.exp2(most - higher)
        value = tl.load(values + (first + across)[:, None] * tile + across[None, :])
        total = tl.dot(shares.to(tl.float16), value, total * shrink[:, None])
        most, weight = higher, weight * shrink + tl.sum(shares, 1)
    tl.store(out + own[:, None] * tile + across[None, :], (total / weight[:, None]).to(tl.float16))


@triton.jit
def layer_norm(out, x, gain, n, tile: tl.constexpr):
    columns = tl.arange(0, tile)
    inside, at = columns < n, tl.program_id(0) * n + columns
    row = tl.load(x + at, inside, 0.0).to(tl.float32)
    centred = tl.where(inside, row - tl.sum(row, 0) / n, 0.0)
    scale = tl.rsqrt(tl.sum(centred * centred, 0) / n + 1e-5)
    tl.store(out + at, (centred * scale * tl.load(gain + columns, inside)).to(tl.float16), inside)


@triton.jit
def running_sums(out, x, n, tile: tl.constexpr):
    at = tl.program_id(0) * n + tl.arange(0, tile)
    tl.store(out + at, tl.cumsum(tl.sort(tl.load(x + at).to(tl.float32)), 0).to(tl.float16))


def main(folder):
    for kernel, tile, sm in (
        *((each, 64, 90) for each in (matmul, described_matmul, attention)),
        *((each, 64, 80) for each in (matmul, attention)),
        *((each, 512, 90) for each in (layer_norm, running_sums)),
    ):
        kinds = {name: {"n": "i32", "tile": "constexpr"}.get(name, "*fp16") for name in kernel.arg_names}
        aligned = {(at,): [["tt.divisibility", 16]] for at in range(len(kinds) - 1)}
        made = triton.compile(
            ASTSource(kernel, kinds, {"tile": tile}, aligned),
            target=GPUTarget("cuda", sm, 32),
            options={"num_warps": 4, "num_stages": 3},
        )
        (own := Path(folder, f"{made.name}{sm}")).mkdir(parents=True, exist_ok=True)
        (own / f"{made.name}.cubin").write_bytes(made.asm["cubin"])
        kept = {key: getattr(made.metadata, key) for key in ("name", "num_warps", "num_stages", "shared")}
        (own / f"{made.name}.json").write_text(json.dumps(kept) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
