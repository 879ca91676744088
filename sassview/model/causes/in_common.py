"""What the failing threads have in common."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from sassview.analysis.crash.reading import Reading
from sassview.binary.triple import Triple, index_text
from sassview.model.causes import spelling
from sassview.model.causes.evidence import Evidence, Scene
from sassview.sass.numbers.formats import Array

_MOST_POINTS, _MOST_PERIOD = 1 << 21, 16
Fails = Callable[[Reading], Array | None]


def comes(scene: Scene, row: int, reading: Reading, *, itself: bool = True) -> Array:
    """False for the threads that a known test keeps from the row. Its own guard counts with `itself`."""
    found = np.ones(1, bool)
    for term in (term for test, term in scene.terms.needs(row) if itself or test.row != row):
        found = found if (holds := reading.bits(term)) is None else found & holds
    return found


def threads_of(block: Triple) -> dict[str, Array]:
    """The indices of a whole block."""
    numbers = np.arange(math.prod(block))
    axes = np.unravel_index(numbers, block, order="F")
    return dict(zip(("SR_TID.X", "SR_TID.Y", "SR_TID.Z"), axes, strict=True)) | {"SR_LANEID": numbers % 32}


def _pattern(fails: Array, plural: str, index: str, is_whole: bool) -> str:
    own = np.flatnonzero(fails)
    if not index.endswith(".x"):
        is_suffix = own[1:].size and len(own) == len(fails) - own[0]
        return f"the {plural} with {index} " + (f"from {own[0]:,} on" if is_suffix else spelling.runs(own))
    if len(own) == len(fails) - own[0] and (own[1:].size or not is_whole):
        return f"all {plural} from {own[0]:,} on"
    for period in range(2, min(_MOST_PERIOD, len(fails) // 2) + 1):
        if (fails[period:] == fails[:-period]).all() and fails[1:period].all():
            return f"the {plural} whose {index} is " + ("odd" if period == 2 else f"no multiple of {period}")
    return f"{plural if own[1:].size else plural[:-1]} {spelling.runs(own)}"


def _by_axis(evidence: Evidence, reading: Reading, fails: Fails) -> Iterator[str | None]:
    """Along each axis through the failing thread. None where that cannot be worked out."""
    shapes = (
        ("SR_CTAID", "blocks", "blockIdx", evidence.grid),
        ("SR_TID", "threads", "threadIdx", evidence.block),
    )
    for (register, plural, index, shape), own in zip(
        shapes, (reading.snapshot.block, reading.snapshot.thread), strict=True
    ):
        seen = [
            max(each)
            for each in zip(own, *(who[plural == "threads"] for who in evidence.failing), strict=True)
        ]
        for axis, size in zip("xyz", shape or [each + 1 for each in seen], strict=True):
            if not 1 < size <= _MOST_POINTS:
                continue
            others = reading.of_others({f"{register}.{axis.upper()}": np.arange(size)})
            if (found := fails(others)) is None or not found.any():
                yield None
            elif not (found := np.broadcast_to(found, size)).all():
                found = found & comes(evidence, evidence.row, others)
                yield _pattern(found, plural, f"{index}.{axis}", shape is not None) if found.any() else None


def _as_recorded(evidence: Evidence) -> str:
    blocks, threads = (sorted({each[at] for each in evidence.failing}) for at in (0, 1))
    if not blocks:
        return ""
    lead = "The log names" if evidence.is_log else "The warps that have the exception are"

    def some(own: Sequence[Triple], noun: str) -> str:
        if not any(each[1] or each[2] for each in own):
            return f"{noun}{'s' * bool(own[1:])} {spelling.runs(each[0] for each in own)}"
        return (
            f"{len(own):,} {noun}s (from {index_text(own[0])})" if own[1:] else f"{noun} {index_text(own[0])}"
        )

    if len(evidence.failing) == 1:
        return f"No other {'thread is in the log' if evidence.is_log else 'warp has the exception'}."
    which = f"{some(threads, 'thread')} " * evidence.is_log
    return f"{lead} {which}in {some(blocks, 'block')}."


def of(evidence: Evidence, reading: Reading, fails: Fails | None) -> str:
    """Worked out for the whole launch where that can be done, and else as recorded."""
    found = list(_by_axis(evidence, reading, fails)) if fails else [None]
    if None in found or not (found or evidence.grid):
        return _as_recorded(evidence)
    if not found:
        return "It fails in every thread that comes here."
    first, *others = found
    block = index_text(reading.snapshot.block).removesuffix(",0,0")
    within = (
        f"; in block {block}, in {each}" if "threads" in str(each) else f"; and in {each}"
        for each in others[:1]
    )
    return f"It fails in {first}{''.join(within)}."
