"""The operations across the lanes of a warp. Each function first takes which threads are active."""

from collections.abc import Callable

import numpy as np

from sassview.sass.numbers import operations, products
from sassview.sass.numbers.floats import Operation
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.tree import Expr, Op

WARP = 32
_LANE = np.arange(WARP, dtype=np.uint32)


def by_warp(values: Array, active: Array) -> Array:
    return np.broadcast_to(values, active.shape).reshape(-1, WARP)


def ballot(test: Array) -> Array:
    """A mask for each warp."""
    return np.packbits(test, bitorder="little").view(np.uint32)


def _to_lanes(per_warp: Array) -> Array:
    return np.repeat(per_warp, WARP)


def _source_lane(how: str, active: Array, choice: Array, limits: Array) -> tuple[Array, Array]:
    """The lane that a shuffle reads, and whether that is in range."""
    lane = np.tile(_LANE, len(active) // WARP).astype(np.int32)
    step, clamp, segment = ((each & 31).astype(np.int32) for each in (choice, limits, limits >> 8))
    bound = lane & segment | clamp & ~segment
    wanted = {
        "up": lane - step,
        "down": lane + step,
        "bfly": lane ^ step,
        "idx": lane & segment | step & ~segment,
    }[how]
    inside = wanted >= bound if how == "up" else wanted <= bound
    return np.where(inside, wanted, lane).astype(np.uint32), inside


def _shuffle(active: Array, value: Array, lane: Array) -> Array:
    return np.take_along_axis(by_warp(value, active), by_warp(lane, active).astype(np.intp), 1).ravel()


def _vote(node: Expr) -> Operation:
    def apply(active: Array, test: Array) -> Array:
        some, everyone = ballot(active & test) != 0, ballot(active & ~test) == 0
        return _to_lanes({"any": some, "all": everyone, "equal": everyone | ~some}[node.detail])

    return apply


def match(active: Array, value: Array) -> Array:
    values = by_warp(value, active)
    return ballot((values[:, :, None] == values[:, None, :]) & active.reshape(-1, 1, WARP))


def _first_lane(active: Array) -> Array:
    return _to_lanes(active.reshape(-1, WARP).argmax(1))


def _reduce(node: Expr) -> Operation:
    op, detail = node.detail
    combine = operations.of(Expr(op, node.type, node.args * 2, detail))

    def apply(active: Array, value: Array) -> Array:
        values, present = by_warp(value, active), active.reshape(-1, WARP)
        while (half := values.shape[1] // 2) > 0:
            a, b, has_a, has_b = values[:, :half], values[:, half:], present[:, :half], present[:, half:]
            values, present = np.where(has_a & has_b, combine(a, b), np.where(has_a, a, b)), has_a | has_b
        return _to_lanes(values[:, 0])

    return apply


def _transpose(active: Array, value: Array) -> Array:
    matrices = np.ascontiguousarray(by_warp(value, active)).view(np.uint16).reshape(-1, 8, 8)
    return np.ascontiguousarray(matrices.transpose(0, 2, 1)).view(np.uint32).ravel()


def _widen_matrix(active: Array, value: Array) -> Array:
    rows = np.ascontiguousarray(by_warp(value, active)).view(np.uint8).reshape(-1, 16)
    words = np.stack([rows & 15, rows >> 4], -1).reshape(-1, 32).view(np.uint32)
    return words[:, 4:].ravel().astype(np.uint64) << 32 | words[:, :4].ravel()


OPERATIONS: dict[Op, Callable[[Expr], Operation]] = {
    Op.SOURCE_LANE: lambda node: lambda *inputs: _source_lane(node.detail, *inputs)[0],
    Op.IN_RANGE: lambda node: lambda *inputs: _source_lane(node.detail, *inputs)[1],
    Op.SHUFFLE: lambda _: _shuffle,
    Op.BALLOT: lambda _: lambda active, test: _to_lanes(ballot(active & test)),
    Op.VOTE: _vote,
    Op.MATCH: lambda _: match,
    Op.REDUCE: _reduce,
    Op.FIRST: lambda _: lambda active, value: _shuffle(active, value, _first_lane(active)),
    Op.ELECTED: lambda _: lambda active: np.tile(_LANE, len(active) // WARP) == _first_lane(active),
    Op.TRANSPOSE: lambda _: _transpose,
    Op.WIDEN_MATRIX: lambda _: _widen_matrix,
    Op.MMA: products.of_warp,
}
