"""The launches of our CUDA kernels that judge the estimate. It needs only NumPy.

An argument is a number, an array as `--param` takes one, or a function that makes an array.
"""

import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

M = 1 << 20


class Case(NamedTuple):
    kernel: str
    grid: Any
    block: Any
    arguments: tuple[Any, ...]
    shared: int = 0
    by_data: bool = False  # whether its counts depend on the arrays' values


Pair = tuple[str, Case, Case]  # the finding, the launch that has its fault, and the launch after its advice


def is_held_out(kernel: str) -> bool:
    """Half of the kernels were set aside by this rule, before any was run."""
    return bool(zlib.crc32(kernel.removesuffix("_mended").encode()) >> 7 & 1)


def f(count: int, dtype: str = "float32") -> str:
    return f"{dtype}[{count}]"


def h(count: int) -> str:
    return f(count, "float16")


def below(limit: int, count: int) -> Callable[[], np.ndarray]:
    return lambda: np.random.RandomState(limit % 1000).randint(0, limit, count).astype(np.int32)


def _up(count: int, block: int) -> int:
    return -(-count // block)


def flat(kernel: str, n: int, block: int, *arguments: Any, **more: Any) -> Case:
    return Case(kernel, _up(n, block), block, arguments, **more)


def _sparse(rows: int, length: int) -> Case:
    lengths = np.random.RandomState(2).randint(0, 2 * length, rows)
    starts = np.append(0, np.cumsum(lengths)).astype(np.int32)
    own = f(rows), lambda: starts, below(rows, int(starts[-1])), f(int(starts[-1])), f(rows)
    return flat("sparse_rows", rows, 128, *own, by_data=True)


def _search(n: int, keys: int) -> Case:
    own = f(keys, "int32"), lambda: np.arange(n, dtype=np.int32), below(n, keys), n
    return flat("binary_search", keys, 256, *own, by_data=True)


def squares(kernel: str, n: int, grid: Any, block: Any, of: Callable[[int], str] = f, **more: Any) -> Case:
    return Case(kernel, grid, block, (f(n * n), of(n * n), of(n * n), n), **more)


def _specialised(n: int, k: int, stages: int) -> Case:
    own = f(n * n), h(n * k), h(n * k), k // 64, stages
    return Case("specialised_gemm", (n // 128, n // 128), 288, own, stages << 15)


def everyday() -> list[Case]:
    return [
        *(
            flat("vector_add", n, b, f(n), f(n), f(n), n)
            for n, b in ((64 * M, 256), (1_000_003, 128), (3000, 256))
        ),
        *(
            Case("triad", g, 256, (*[f(2 * n, "float64")] * 3, 1.5, n))
            for n, g in ((16 * M, 2112), (3_000_001, 132))
        ),
        *(flat("fill", n, b, f(n), n) for n, b in ((128 * M, 512), (8 * M, 32))),
        *(flat("shifted_copy", n, 256, f(n), f(n + 32), s, n) for n, s in ((32 * M, 1), (4 * M, 11))),
        *(flat("strided_read", n, 256, f(n), f(n * s), s, n) for n, s in ((32 * M, 2), (4 * M, 32))),
        *(
            flat("gather", n, 256, f(n), f(size), below(size, n), n, by_data=True)
            for n, size in ((8 * M, 64 * M), (16 * M, M))
        ),
        *(flat("scatter", n, 256, f(n), f(n), f(n, "int32"), n, by_data=True) for n in (32 * M, M)),
        *(
            Case("embedding", n, 128, (f(4 * n * w), f(4 * rows * w), below(rows, n), w))
            for n, w, rows in ((32768, 256, 200_000), (512, 1024, 50_000))
        ),
        *(
            Case(
                "to_grey",
                (_up(w, 16), _up(t, 16)),
                (16, 16),
                (f(w * t, "uint8"), f(3 * w * t, "uint8"), w, t),
            )
            for w, t in ((7680, 4320), (1001, 777))
        ),
        *(flat("gelu", n, 256, h(2 * n), h(2 * n), n, by_data=True) for n in (32 * M, M)),
        *(Case("adam", g, 512, (*[f(n)] * 4, 0.001, n)) for n, g in ((25_000_000, 528), (500_000, 64))),
        *(flat("tree_sum", n, b, f(M), f(n), n, shared=4 * b) for n, b in ((32 * M, 256), (3_000_000, 1024))),
        *(flat("interleaved_sum", n, b, f(M), f(n)) for n, b in ((16 * M, 128), (4 * M, 512))),
        *(Case("dot", g, 256, (f(1), f(n), f(n), n)) for n, g in ((64 * M, 1056), (10_000_000, 64))),
        *(flat("column_sums", c, 128, f(c), f(r * c), r, c) for r, c in ((8192, 4096), (500, 262144))),
        *(
            Case("softmax", r, b, (f(r * n), f(r * n), n))
            for r, n, b in ((16384, 2048, 256), (1024, 50257, 1024), (32, 32000, 256))
        ),
        *(
            Case("rms_norm", r // 4, 128, (h(r * n), h(r * n), h(n), n))
            for r, n in ((16384, 4096), (256, 768))
        ),
        *(flat("block_scan", n, b, f(n, "int32"), f(n, "int32")) for n, b in ((16 * M, 1024), (M, 256))),
        *(flat("bitonic", n // 2, b, f(n)) for n, b in ((8 * M, 512), (65536, 128))),
        *(
            Case("jacobi", (_up(w, b[0]), _up(t, b[1])), b, (f(w * t), f(w * t), w, t))
            for w, t, b in ((8192, 8192, (32, 8)), (2001, 1503, (16, 16)))
        ),
        *(
            Case("laplace", [_up(n, each) for each in b], b, (*[f(n**3, "float64")] * 2, n))
            for n, b in ((384, (32, 4, 2)), (150, (8, 8, 8)))
        ),
        *(
            Case("blur", (n // 32, n // 8), (32, 8), (f(n * n), f(n * n), f(225), n, n, r))
            for n, r in ((4096, 2), (1024, 7))
        ),
        *(flat("fir", n, 256, f(n), f(n + 64)) for n in (32 * M, 65536)),
        _sparse(M, 8),
        _sparse(32768, 60),
        _search(16 * M, 4 * M),
        _search(4096, 8 * M),
        *(
            flat("follow_links", n, 128, f(n, "int32"), f(size, "int32"), hops, by_data=True)
            for n, size, hops in ((4096, 64 * M, 200), (65536, M, 300))
        ),
        *(flat("recurrence", n, 64, *[f(n * t)] * 3, t) for n, t in ((8192, 1000), (262144, 64))),
        squares("naive_gemm", 2048, (128, 128), (16, 16)),
        squares("naive_gemm", 512, (16, 16), (32, 32)),
        *(squares("blocked_gemm", n, (n // 128, n // 128), 256) for n in (4096, 1024)),
        *(squares("fragment_gemm", n, (n // 64, n // 64), (128, 4), h) for n in (2048, 512)),
        *(squares("staged_gemm", n, (n // 128, n // 128), 256, h, shared=61440) for n in (4096, 1280)),
        _specialised(4096, 4096, 4),
        _specialised(1024, 8192, 2),
        *(flat("nbody", n, b, f(4 * n), f(4 * n), n, shared=16 * b) for n, b in ((65536, 256), (4096, 128))),
        *(
            flat("nearest_centre", n, 256, f(n, "int32"), f(16 * n), f(16 * k), k)
            for n, k in ((M, 256), (4 * M, 4))
        ),
        *(
            Case("mandelbrot", (n // 16, n // 16), (16, 16), (f(n * n, "int32"), n, most), by_data=True)
            for n, most in ((4096, 256), (1024, 1000))
        ),
        *(flat("option_prices", n, 256, *[f(n)] * 4, n) for n in (32 * M, 200_000)),
        *(flat("monte_carlo", n, 256, f(n, "int32"), draws) for n, draws in ((M, 1000), (8448, 20001))),
        *(flat("hash_rounds", n, 128, f(n, "uint64"), rounds) for n, rounds in ((4 * M, 100), (16896, 5000))),
        *(flat("pendulums", n, 128, f(n, "float64"), steps) for n, steps in ((M, 200), (4096, 1000))),
        *(flat("fourier", n, 256, f(2 * n), f(n), n) for n in (65536, 4096)),
        *(Case("lower_triangle", n, 256, (f(n), f(n * n), f(n), n)) for n in (16384, 2000)),
        *(
            flat("scatter_add", n, 256, f(size), f(n), below(size, n), n, by_data=True)
            for n, size in ((16 * M, M), (4 * M, 1000))
        ),
    ]


def mended(finding: str, case: Case) -> Pair:
    return finding, case, case._replace(kernel=f"{case.kernel}_mended")


def widened(case: Case) -> Pair:
    return "small-grid", case, case._replace(grid=1056)


def pairs() -> list[Pair]:
    def square(kernel: str, n: int, arrays: int, block: tuple[int, int], rows: int) -> Case:
        return Case(kernel, (n // block[0], n // rows), block, (*[f(n * n)] * arrays, n))

    knots = np.linspace(0, 1, 96, dtype=np.float32).tobytes()
    return [
        mended("uncoalesced", square("transpose", 8192, 2, (32, 8), 32)),
        mended("uncoalesced", flat("gemv", 65536, 128, f(65536), f(128 * M), f(2048), 2048)),
        mended("uncoalesced", square("matrix_add", 4096, 3, (32, 8), 8)),
        mended("uncoalesced", flat("particles", 8 * M, 256, f(128 * M), 0.1)),
        mended("bank-conflict", square("tile_transpose", 4096, 2, (32, 8), 32)),
        mended("bank-conflict", square("gram", 1024, 2, (32, 32), 32)),
        mended("bank-conflict", flat("own_bins", M, 256, f(M, "int32"), 100)),
        mended("divergent-constant", flat("look_up", M // 2, 256, f(M), f(512), 128)),
        mended("cas-loop", flat("swapped_sum", 4096, 256, f(1, "float64"), f(4096, "float64"))),
        mended("atomic-contention", flat("atomic_sum", M, 256, f(1), f(M))),
        mended(
            "atomic-contention",
            Case("histogram", 1056, 256, (f(256, "int32"), f(16 * M, "uint8"), 16 * M), 0, True),
        ),
        mended("parameter-copy", flat("spline", 4 * M, 256, f(4 * M), knots, by_data=True)),
        mended("generic-access", flat("diffuse", M, 256, f(M), 100, shared=1088)),
        mended("serialised-wgmma", Case("chained", 132, 128, (f(M), 500))),
        widened(Case("few_blocks", 16, 256, (f(4 * M), f(4 * M), 2.0, 4 * M))),
        widened(Case("few_roots", 40, 256, (f(4 * M), 4 * M))),
        mended("spill-in-loop", flat("crowded", M // 2, 256, f(24 * M), 100)),
        mended("local-array-in-loop", flat("window", M, 256, f(M), 50)),
        mended("stray-fp64", flat("logistic", M, 256, f(M), 1000)),
        mended("slow-division", flat("fraction", M, 256, f(M), 500)),
        mended("divergence", flat("by_kind", M, 256, f(M), 500)),
        mended("scalar-loads", flat("quads", M, 256, f(M), f(16384), 200)),
        mended("early-wait", flat("one_at_a_time", 33792, 256, f(33792), f(33792 * 1000), 1000)),
    ]


def every() -> list[tuple[str, Case]]:
    """Each with the name of its source."""
    faults = [each for _, *both in pairs() for each in both]
    return [("everyday", each) for each in everyday()] + [("faults", each) for each in faults]
