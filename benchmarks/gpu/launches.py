"""The launches of tests/kernels/runs, which both a GPU and the emulator are given. It needs only NumPy."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

I32, F32 = np.int32, np.float32


class Tiles(NamedTuple):
    """A tensor map, as a parameter or behind a pointer."""

    array: np.ndarray
    box: tuple[int, ...]
    swizzle: int = 0
    by_pointer: bool = False


class Data:
    """RandomState gives the same numbers in every release of NumPy."""

    def __init__(self) -> None:
        self._random = np.random.RandomState(1)

    def floats(self, *shape: int, dtype: Any = F32) -> np.ndarray:
        return self._random.uniform(-1, 1, shape).astype(dtype)

    def halves(self, *shape: int) -> np.ndarray:
        return self.floats(*shape, dtype=np.float16)

    def ints(self, count: int, below: int = 1000, dtype: Any = I32) -> np.ndarray:
        return self._random.randint(0, below, count, np.int64).astype(dtype)


def zeros(count: int | tuple[int, ...], dtype: Any = F32) -> np.ndarray:
    return np.zeros(count, dtype)


class Launch(NamedTuple):
    """A structure is a dict by offset. `error` is what MUFU or the order of atomics may cost, if any."""

    source: str
    grid: Any
    block: Any
    arguments: Callable[[Data], tuple[Any, ...]]
    shared: int | None = None
    cluster: Any = None
    error: float = 0
    first: "Callable[[tuple[Any, ...]], tuple[str, int, int, tuple[Any, ...]]] | None" = (
        None  # a launch before it
    )


def _of(source: str) -> Callable[..., Launch]:
    return lambda *rest, **more: Launch(source, *rest, **more)


def _out_and_ints(count: int) -> Callable[[Data], tuple[Any, ...]]:
    return lambda d: (zeros(count, I32), d.ints(count))


def _squares(n: int, count: int = 2) -> Callable[[Data], tuple[Any, ...]]:
    return lambda d: (zeros((n, n), np.float16), *(d.halves(n, n) for _ in range(count)), I32(n))


def _attention(d: Data) -> tuple[Any, ...]:
    return zeros((192, 64), np.float16), *(d.halves(192, 64) for _ in "qkv"), I32(192), None, None


def _sparse(d: Data) -> tuple[Any, ...]:
    starts = np.cumsum(d.ints(257, 12), dtype=I32)
    return zeros(256), starts, d.ints(starts[-1], 300), d.floats(starts[-1]), d.floats(300)


def _triton(
    arguments: Callable[[Data], tuple[Any, ...]], scratch: int = 0
) -> Callable[[Data], tuple[Any, ...]]:
    return lambda d: (*arguments(d), zeros(scratch, np.bool_) if scratch else None, None)


_everyday, _cub, _hopper = map(_of, ("everyday", "collectives", "hopper"))
# By the kernel's name. Triton's have their architecture after it. An array of bools is scratch space.
LAUNCHES = {
    "saxpy": _everyday(5, 250, lambda d: (d.floats(1200), d.floats(1200), F32(1.7), I32(1200))),
    "strided_vectors": _everyday(3, 64, lambda d: (zeros(4000), d.floats(4000), I32(1000))),
    "tree_sum": _everyday(80, 256, lambda d: (zeros(80), d.floats(20400), I32(20400)), 1024),
    "shuffled_sum": _everyday(4, 192, lambda d: (zeros(4, float), d.floats(700, dtype=float), I32(700))),
    "warp_tail": _everyday(4, 64, _out_and_ints(256)),
    "last_block_sum": _everyday(150, 128, lambda d: (zeros(1), zeros(600), zeros(1, I32), d.floats(19200))),
    "transpose": _everyday((3, 2), (32, 8), lambda d: (zeros(3500), d.floats(3500), I32(70), I32(50))),
    "tiled_gemm": _everyday(
        (4, 4), (16, 16), lambda d: (zeros(4096), d.floats(4096), d.floats(4096), I32(64))
    ),
    "fragment_gemm": _everyday(4, 128, lambda d: (zeros(4096), d.halves(4096), d.halves(4096), I32(64))),
    "stencil": _everyday((2, 3, 4), (7, 5, 4), lambda d: (zeros(14**3), d.floats(14**3), I32(14))),
    "histogram": _everyday(6, 256, lambda d: (zeros(256, I32), d.ints(9000, 256, np.uint8), I32(9000))),
    "float_atomics": _everyday(4, 128, lambda d: (zeros(5), d.floats(512)), error=1e-5),
    "swap_maximum": _everyday(4, 128, lambda d: (zeros(1), d.floats(512))),
    "locked": _everyday(3, 64, lambda d: (zeros(1, I32), zeros(1, I32), d.ints(192))),
    "bitonic": _everyday(2, 256, lambda d: (d.ints(512),)),
    "sparse_rows": _everyday(2, 128, _sparse),
    "mandelbrot": _everyday(16, 64, lambda _: (zeros(1024, np.uint16),)),
    "divisions": _everyday(
        2,
        128,
        lambda d: (zeros(256, np.int64), d.ints(256, 1 << 62, np.int64) - (1 << 61), d.ints(256) - 500),
    ),
    "exact_maths": _everyday(2, 128, lambda d: (zeros(256, float), d.floats(256))),
    "library_maths": _everyday(2, 128, lambda d: (zeros(256, float), d.floats(256, dtype=float))),
    "softmax": _everyday(2, 128, lambda d: (zeros(256), d.floats(256)), error=1e-6),
    "halves": _everyday(2, 128, lambda d: (zeros(512, np.float16), d.halves(512))),
    "bytes_in_place": _everyday(3, 100, lambda d: (d.ints(299, 128, np.uint8), I32(299))),
    "compact": _everyday(2, 128, lambda d: (zeros(256, I32), zeros(2, I32), d.ints(256))),
    "insertion_sort": _everyday(2, 64, lambda d: (zeros(128, I32), d.ints(128 * 9), I32(9))),
    "recursion": _everyday(2, 48, _out_and_ints(96)),
    "dispatch": _everyday(2, 64, _out_and_ints(128)),
    "by_value": _everyday(
        2, 64, lambda d: (zeros(128), {0: F32(0.3), 4: I32(5), 8: d.floats(133), 16: F32(1), 24: F32(-2.5)})
    ),
    "heap": _everyday(2, 16, _out_and_ints(32)),
    "printing": _everyday(1, 8, lambda d: (d.floats(8),)),
    "producers": _everyday(2, 64, lambda d: (zeros(128, I32), d.ints(160), I32(5))),
    "two_stages": _everyday(2, 64, lambda d: (zeros(128), d.floats(5 * 256), I32(5))),
    "whole_grid": _everyday(100, 256, lambda d: (zeros(25600, I32), zeros(25600, I32), d.ints(25600))),
    "wide_tiles": _everyday(2, 256, _out_and_ints(512)),
    "radix_sort": _cub(2, 128, lambda d: (d.floats(1024),)),
    "merge_sort": _cub(2, 128, lambda d: (d.ints(1024),)),
    "raking_scan": _cub(2, 128, lambda d: (zeros(1024), d.floats(1024))),
    "sorted_histogram": _cub(1, 128, lambda d: (zeros(256, I32), d.ints(512, 256, np.uint8))),
    "look_back_scan": _cub(
        140,
        128,
        lambda d: (zeros(140 * 512, I32), d.ints(140 * 512), zeros(8 * 172, np.bool_)),
        first=lambda own: ("clear_tiles", 2, 128, (own[2], I32(140))),
    ),
    "barrier_copy": _cub(1, 128, lambda d: (zeros(128, I32), d.ints(384))),
    "specialised_gemm": _hopper(
        (2, 2),
        160,
        lambda d: (
            Tiles(d.halves(128, 448), (64, 64), 128),
            Tiles(d.halves(32, 448), (16, 64), 128),
            Tiles(zeros((128, 32)), (64, 16)),
            I32(7),
        ),
    ),
    "ragged_tiles": _hopper(
        (3, 3), 128, lambda d: (zeros(9 * 128), Tiles(d.floats(20, 36), (8, 16), 0, True))
    ),
    "neighbours": _hopper((6, 4), 64, _out_and_ints(24 * 64), cluster=(3, 2)),
    "matmul90": Launch("triton", (2, 2), 128, _triton(_squares(96))),
    "described_matmul90": Launch("triton", (2, 2), 128, _triton(_squares(96), 4 * 384)),
    "attention90": Launch("triton", 3, 128, _attention, error=2e-3),
    "layer_norm90": Launch(
        "triton",
        4,
        128,
        _triton(lambda d: (zeros(1600, np.float16), d.halves(1600), d.halves(400), I32(400))),
        error=2e-3,
    ),
    "running_sums90": Launch(
        "triton", 2, 128, _triton(lambda d: (zeros(1024, np.float16), d.halves(1024), I32(512)))
    ),
}
COOPERATIVE = {"whole_grid"}

# By kernel of faults.cu, the hazard that was planted in it.
FAULTS = {
    name: kind
    for kind, names in {
        "out-of-bounds": "past_the_end before_the_start loaded_index null_pointer atomic_past_the_end "
        "shared_past_the_end too_little_dynamic local_past_the_end used_after_free",
        "misaligned": "misaligned_vector misaligned_shared",
        "uninitialised": "unset_global unset_shared unset_bins unset_local",
        "race": "read_too_early written_too_early scan_in_place lanes_in_step warp_barrier_for_a_block "
        "two_writers counter_set_too_late plain_sum between_blocks flag_without_fence fence_for_a_block "
        "volatile_flag copy_without_barrier stage_reused_too_early cluster_read_too_early "
        "neighbour_has_exited",
        "missing-wait": "copy_not_waited_for wrong_group bulk_not_waited_for source_reused_too_early "
        "operand_reused_too_early",
        "missing-fence": "store_without_fence product_without_fence",
        "divergent-barrier": "barrier_in_a_branch barrier_in_each_branch lane_not_in_mask",
        "deadlock": "barrier_counts_too_many flag_never_set too_many_bytes_expected missing_arrival",
        "stack-overflow": "deep_recursion",
        "trap": "failed_assertion trapping",
    }.items()
    for name in names.split()
}


def of_fault(name: str) -> Launch:
    """Its first array is left unset."""
    in_cluster = name.startswith(("cluster_", "neighbour_"))
    return Launch(
        "faults",
        2,
        128,
        lambda _: (zeros(256, I32), np.arange(256, dtype=I32), I32(256)),
        512 * name.startswith("too_little"),
        2 if in_cluster else None,
    )


def arrays(arguments: tuple[Any, ...]) -> list[np.ndarray]:
    """Those whose content counts."""
    values = (each for one in arguments for each in (one.values() if isinstance(one, dict) else [one]))
    found = (each.array if isinstance(each, Tiles) else each for each in values)
    return [each for each in found if isinstance(each, np.ndarray) and each.dtype != np.bool_]
