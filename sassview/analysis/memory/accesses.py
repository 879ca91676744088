"""The cost of each access, from the addresses that the walk found."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sassview.analysis.addresses import values
from sassview.analysis.addresses.execution import Visit
from sassview.analysis.addresses.slice import is_access
from sassview.analysis.addresses.values import WORD, Cause, Lanes, Origin, Value
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.memory import counting
from sassview.analysis.memory.counting import LINE, SECTOR, Addresses, Rule
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics.effects import Async, Atomic, Space, Work
from sassview.sass.semantics.entry import Action
from sassview.toolchain.cancel import paced

_RULES = {Space.GLOBAL: Rule.SECTORS, Space.LOCAL: Rule.LOCAL, Space.CONSTANT: Rule.CONSTANT}
_MIDDLE = 1 << 31  # addresses are counted from a warp's first, and may lie below it


class Sample(NamedTuple):
    """The addresses of one execution by the block."""

    address: Value
    lanes: Lanes
    source: Value | None = None  # of a copy past L1, whose wavefronts depend on both addresses

    @property
    def numbers(self) -> NDArray[np.uint64]:
        """The known part of the address, by warp and lane."""
        return np.broadcast_to(np.asarray(self.address.lanes, np.uint64), self.lanes.shape)


class Bounds(NamedTuple):
    """The fewest and the most transactions, and the fewest that a better order could have."""

    low: float
    high: float
    ideal: float


@dataclass(frozen=True, eq=False)
class Access:
    """One instruction's traffic in one space. The figures are means over the warps that execute it."""

    row: int
    space: Space
    width: int  # the bytes for one lane
    rule: Rule
    samples: Sequence[Sample]
    bounds: Bounds | None  # None if the addresses are not known
    cause: Cause | None  # why there is no one figure; None too if no thread gets here
    worst: float | None  # the most that any one warp may take beyond its ideal; if generic, in shared memory
    spaces: frozenset[Space] = frozenset()  # that a generic address may lie in

    @property
    def runs(self) -> bool:
        return bool(self.bounds or self.cause)

    @property
    def may_be_shared(self) -> bool:
        generic = self.space is Space.GENERIC and (Space.SHARED in self.spaces or not self.spaces)
        return self.runs and (generic or self.space is Space.SHARED)

    @property
    def transactions(self) -> float | None:
        return self.bounds.low if self.bounds and self.bounds.low == self.bounds.high else None

    @property
    def unit(self) -> str:
        return {Space.SHARED: "wavefront", Space.CONSTANT: "request"}.get(self.space, "sector")

    @property
    def excess(self) -> float:
        """How many times the ideal it certainly costs."""
        return self.bounds.low / self.bounds.ideal if self.bounds and self.bounds.ideal else 1


def _kinds(instruction: Instruction, possible: frozenset[Space] = frozenset()) -> list[tuple[Space, Rule]]:
    """`possible` is where its address may lie, if that is generic."""
    (space, action), *source = instruction.entry.accesses
    if source:
        return [(Space.SHARED, Rule.EACH_LANE), (Space.GLOBAL, Rule.SECTORS)]
    if space is Space.GENERIC and len(possible) == 1:
        [space] = possible
    if space in _RULES:
        return [(space, _RULES[space])]
    effect = instruction.meaning.effects[0]
    if action is Action.ATOMIC and not (isinstance(effect, Atomic) and effect.merged):
        return [(space, Rule.EACH_LANE)]
    # The lanes of a load of matrices do not pair up.
    return [
        (space, Rule.LOAD if action is Action.LOAD and not getattr(effect, "matrices", None) else Rule.STORE)
    ]


@functools.lru_cache(maxsize=1 << 10)
def _all_at(address: int, lanes: bytes) -> list[Addresses]:
    return [
        tuple(address if each else None for each in lanes[at : at + 32]) for at in range(0, len(lanes), 32)
    ]


def by_warp(sample: Sample) -> list[Addresses]:
    """Each warp's addresses, without the unknown part, and moved by whole lines so that equal patterns are
    equal.
    """
    if isinstance(address := sample.address.lanes, int):
        return _all_at(address % LINE + _MIDDLE, sample.lanes.tobytes())
    lanes = sample.numbers
    first = np.take_along_axis(lanes, sample.lanes.argmax(1)[:, None], 1) // LINE * LINE
    moved = np.where(sample.lanes, (lanes + _MIDDLE - first) & WORD, None)  # type: ignore[call-overload]
    return list(map(tuple, moved.tolist()))


def placings(addresses: Addresses, aligned: int, width: int, period: int) -> Iterator[Addresses]:
    """The addresses for each value of the unknown part that matters, and that keeps the access aligned."""
    first = next((each for each in addresses if each is not None), 0)
    shifts = range(0, period, 1 << min(aligned, 20))
    for shift in [each for each in shifts if not (first + each) % width] or [0]:
        yield [None if each is None else each + shift for each in addresses]


@functools.lru_cache(maxsize=1 << 14)
def warp_bounds(rule: Rule, width: int, addresses: Addresses, aligned: int) -> Bounds:
    period = SECTOR if rule is Rule.SECTORS else max(4, width)
    costs = [counting.cost(rule, width, each) for each in placings(addresses, aligned, width, period)]
    return Bounds(min(costs), max(costs), min(counting.ideal(rule, width, addresses), *costs))


@functools.lru_cache(maxsize=1 << 12)
def bypass_bounds(shared: Addresses, source: Addresses, *aligned: int) -> tuple[Bounds, Bounds]:
    both = product(
        *(placings(each, bits, 16, LINE) for each, bits in zip((shared, source), aligned, strict=True))
    )
    sectors, low, high = zip(*(counting.bypassing(*each) for each in both), strict=True)
    lanes = len(set(zip(shared, source, strict=True)) - {(None, None)})
    # Each line of the source takes a wavefront, wherever in shared memory it goes.
    lines = min(
        len({at // LINE for at in each if at is not None}) for each in placings(source, aligned[1], 16, LINE)
    )
    return (
        Bounds(min(low), max(high), min(max(lines, counting.least(Rule.STORE, 16, lanes)), *low)),
        Bounds(min(sectors), max(sectors), min(counting.least(Rule.SECTORS, 16, lanes), *sectors)),
    )


def _visit_bounds(
    instruction: Instruction, visit: Visit, at: int, rule: Rule, width: int, sample: Sample
) -> list[Bounds] | None:
    """For each warp."""
    if sample.address.lanes is None:
        counts = sample.lanes.sum(1).tolist()
        return (
            [Bounds(each, each, each) for each in counts]
            if max(counts) <= 1 and rule is not Rule.LOCAL
            else None
        )
    if "BYPASS" not in instruction.modifiers:
        aligned = sample.address.address_alignment
        return [warp_bounds(rule, width, each, aligned) for each in by_warp(sample)]
    if any(each.lanes is None for each in visit.addresses):
        return None
    sides = [by_warp(Sample(each, visit.reading)) for each in visit.addresses]
    alignments = [each.address_alignment for each in visit.addresses]
    return [bypass_bounds(*pair, *alignments)[at] for pair in zip(*sides, strict=True)]


def _matrix_rows(instruction: Instruction) -> tuple[Lanes, int]:
    """The lanes that give an address, and the bytes at each. Those of a matrix give its rows."""
    place = next(iter(instruction.meaning.places), None)
    return (np.arange(32) < place.lanes, place.size) if place else (True, instruction.access_bytes)


def _is_remote(instruction: Instruction) -> bool:
    return any(
        isinstance(each, Async) and each.kind is Work.REMOTE_STORE for each in instruction.meaning.effects
    )


def _differs_at_the_bound(sample: Sample) -> bool:
    """A block has few warps, so in shared memory the one that a check of bounds parts does count."""
    if not sample.address.mixed_by or sample.lanes.sum(1).max() <= 1:
        return False
    if sample.address.lanes is None or 1 << sample.address.address_alignment < LINE:
        return True
    # Whole lines apart, the lanes keep their banks. Only those that shared a word may part.
    named = ([each for each in warp if each is not None] for warp in by_warp(sample))
    return any(len(set(each)) < len(each) for each in named)


def _access(row: int, instruction: Instruction, at: int, visits: list[Visit]) -> Access:
    possible = frozenset[Space]().union(*(each.spaces for each in visits))
    kinds, (giving, width) = _kinds(instruction, possible), _matrix_rows(instruction)
    (space, rule), unfollowed = kinds[at], Cause(Origin.UNFOLLOWED, row)
    if any(len(each.addresses) != len(kinds) for each in visits) or _is_remote(instruction):
        return Access(row, space, width, rule, [], None, unfollowed, None)
    bypasses = "BYPASS" in instruction.modifiers
    samples = [
        Sample(each.addresses[at], (each.reading if at or bypasses else each.lanes) & giving)
        for each in visits
    ]
    if bypasses and not at:
        samples = [
            each._replace(source=visit.addresses[1]) for each, visit in zip(samples, visits, strict=True)
        ]
    totals, warps, cause, worst = [0.0] * 3, 0, None, 0.0
    for visit, sample in zip(visits, samples, strict=True):
        involved = visit.addresses if bypasses else [sample.address]
        if space in (Space.SHARED, Space.GENERIC) and _differs_at_the_bound(sample):
            why = sample.address.cause if sample.address.lanes is None else sample.address.mixed_by
            return Access(row, space, width, rule, samples, None, why, None, possible)
        if (found := _visit_bounds(instruction, visit, at, rule, width, sample)) is None:
            lost = values.worst(each for each in involved if each.lanes is None) or unfollowed
            return Access(row, space, width, rule, samples, None, lost, None, possible)
        worst = max(worst, *(each.high - each.ideal for each in found))
        if visit.doubt and any(each.high > 1 for each in found):
            found, cause = [Bounds(min(1, high), high, min(1, high)) for _, high, _ in found], visit.doubt
        elif any(each.low != each.high for each in found):
            loose = min(involved, key=lambda each: each.address_alignment)
            misplaced = 1 << loose.address_alignment < (LINE if bypasses else SECTOR)
            cause = cause or (loose.cause if misplaced else None) or unfollowed
        totals = [total + sum(own) for total, own in zip(totals, zip(*found, strict=True), strict=True)]
        warps += int(np.count_nonzero(visit.warps))
    if space is Space.GENERIC and visits:
        return Access(row, space, width, rule, samples, None, unfollowed, worst, possible)
    bounds = Bounds(*(each / warps for each in totals)) if warps else None
    return Access(row, space, width, rule, samples, bounds, cause, worst, possible)


def _reads_a_parameter(instruction: Instruction, visits: list[Visit]) -> bool:
    """A debug build does so through a register."""
    in_bank_0 = any(each.bank == 0 for each in instruction.constants)
    return in_bank_0 and all(address.uniform for each in visits for address in each.addresses)


def of(listing: Listing, flow: ControlFlow, visits: Sequence[Visit]) -> list[Access]:
    """In the order of the listing."""
    by_row = defaultdict[int, list[Visit]](list)
    for visit in visits:
        by_row[visit.row].append(visit)
    accessing = set(filter(is_access, paced(set(listing.instructions))))
    found = [
        _access(row, instruction, at, by_row[row])
        for row, instruction in paced(enumerate(listing.instructions), 32)
        if instruction in accessing and not _reads_a_parameter(instruction, by_row[row])
        for at in range(len(_kinds(instruction)))
    ]
    if not flow.unknown_jumps:
        return found
    jump = Cause(Origin.UNFOLLOWED, flow.blocks[min(flow.unknown_jumps)][-1])
    return [each if each.runs else replace(each, cause=jump, worst=None) for each in found]
