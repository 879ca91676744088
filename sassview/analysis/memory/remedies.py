"""Looks for a padding or a swizzle that removes a bank conflict, and tries it on every access to the
array.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sassview.analysis.memory.accesses import (
    Access,
    Bounds,
    Sample,
    by_warp,
    bypass_bounds,
    placings,
    warp_bounds,
)
from sassview.analysis.memory.counting import LINE, Addresses
from sassview.toolchain.cancel import checkpoint

_MOST_PATTERNS, _MOST_PLACINGS = 1500, 64


class _Pattern(NamedTuple):
    access: Access
    addresses: Addresses  # of one warp
    aligned: int  # the low zero bits of their unknown part
    source: tuple[Addresses, int] | None  # the same two for the other side of a copy past L1


class Remedy(NamedTuple):
    """A new layout for an array with rows of `pitch` bytes, which moves pieces of `piece` bytes."""

    pitch: int
    piece: int
    padding: int = 0  # bytes after each row; if there are none, it is a swizzle
    tried: int = 0  # accesses, none of which gets worse
    removed: tuple[int, ...] = ()  # the rows whose conflicts go
    left: tuple[int, ...] = ()  # and those in the same array whose conflicts stay

    @property
    def rows(self) -> int:
        """After how many a swizzle repeats."""
        return min(self.pitch, LINE) // self.piece

    def moved(self, offset: int) -> int:
        row = offset // self.pitch
        return offset + row * self.padding if self.padding else offset ^ row % self.rows * self.piece


def _warps(sample: Sample) -> list[Addresses]:
    lanes = sample.numbers
    numbers = lanes.astype(np.uint32).view(np.int32)
    return list(map(tuple, np.where(sample.lanes, numbers, None).tolist()))  # type: ignore[call-overload]


def _extent(access: Access) -> tuple[int, int] | None:
    """None if it may reach anywhere."""
    if any(each.address.cause for each in access.samples):
        return None
    touched = [
        each for sample in access.samples for warp in _warps(sample) for each in warp if each is not None
    ]
    return (min(touched), max(touched) + access.width) if touched else (0, 0)


def _array(access: Access, shared: Sequence[Access]) -> tuple[list[Access], int]:
    """The accesses that may touch the same array, and the array's first byte."""
    extents = {each: _extent(each) for each in shared}
    if (own := extents[access]) is None:
        return list(shared), 0
    start, end = own
    for _ in shared:
        touching = [each for each in extents.values() if each and each[0] < end and start < each[1]]
        grown = min(each[0] for each in touching), max(each[1] for each in touching)
        if grown == (start, end):
            break
        start, end = grown
    return [
        each for each, extent in extents.items() if not extent or (extent[0] < end and start < extent[1])
    ], start


def _candidates(access: Access, piece: int) -> Iterator[Remedy]:
    """Rows are as long as a step between the lanes. Where such a step is short, a row is one line."""
    warp = [
        each for each in max(_warps(access.samples[0]), key=lambda each: len(set(each))) if each is not None
    ]
    steps = sorted({abs(b - a) for a, b in pairwise(warp)})
    for pitch in dict.fromkeys(each for each in (*steps, LINE) if each >= 2 * piece and not each % piece):
        yield from (
            Remedy(pitch, piece, piece * count) for count in (1, 2, 4, 8) if piece * count < min(pitch, LINE)
        )
        if pitch.bit_count() == 1:
            yield from (
                Remedy(pitch, size) for size in (piece, 2 * piece, 4 * piece) if 2 * size <= min(pitch, LINE)
            )


def _patterns(array: Sequence[Access]) -> list[_Pattern]:
    found = dict[_Pattern, None]()
    for access in array:
        for sample in access.samples:
            aligned, source = sample.address.address_alignment, sample.source
            sources = by_warp(Sample(source, sample.lanes)) if source else []
            for at, warp in enumerate(_warps(sample)):
                copied = (sources[at], source.address_alignment) if source else None
                found[_Pattern(access, warp, aligned, copied)] = None
    return list(found)


def _bounds(pattern: _Pattern, addresses: Addresses) -> Bounds:
    if pattern.source:
        return bypass_bounds(tuple(addresses), pattern.source[0], 32, pattern.source[1])[0]
    return warp_bounds(pattern.access.rule, pattern.access.width, tuple(addresses), 32)


def _left(remedy: Remedy, patterns: Sequence[_Pattern], start: int) -> set[Access] | None:
    """The accesses that still conflict with it. None if the first does, or if any may get worse."""
    period, left = remedy.pitch * (1 if remedy.padding else remedy.rows), set[Access]()
    for pattern in patterns:
        checkpoint()
        access, addresses, aligned, _ = pattern
        if period >> min(aligned, 20) > _MOST_PLACINGS * access.width or (
            aligned < 32 and period.bit_count() > 1 and aligned > 2
        ):
            return None
        for placed in placings(addresses, aligned, access.width, period):
            moved = [None if each is None else remedy.moved(each - start) + start for each in placed]
            before, after = _bounds(pattern, placed), _bounds(pattern, moved)
            if after.high > after.ideal:
                if access is patterns[0].access or (after.high > before.low and moved != placed):
                    return None
                left.add(access)
    return left


def find(access: Access, accesses: Sequence[Access]) -> list[Remedy]:
    """At most one padding and one swizzle: those that leave the fewest conflicts in the array.

    None is proposed while an access that may go to shared memory is unknown.
    """
    shared = [each for each in accesses if each.may_be_shared]
    if any(each.bounds is None or any(s.address.lanes is None for s in each.samples) for each in shared):
        return []
    array, start = _array(access, shared)
    patterns = _patterns(sorted(array, key=lambda each: each is not access))
    if len(patterns) > _MOST_PATTERNS:
        return []
    conflicted = [each for each in array if each.worst]
    piece, best = max(4, *(each.width for each in array)), dict[bool, Remedy]()
    for remedy in dict.fromkeys(
        found for each in (access, *conflicted) for found in _candidates(each, piece)
    ):
        rival = best.get(bool(remedy.padding))
        if (rival and not rival.left) or (left := _left(remedy, patterns, start)) is None:
            continue
        if rival is None or len(left) < len(rival.left):
            rows = (
                tuple(each.row for each in conflicted if (each in left) == kind) for kind in (False, True)
            )
            best[bool(remedy.padding)] = Remedy(*remedy[:3], len(array), *rows)
    fewest = min(best.values(), key=lambda each: len(each.left), default=None)
    return [each for each in best.values() if fewest and each.left == fewest.left]
