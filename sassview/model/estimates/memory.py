"""What each access costs a warp, in words and figures."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sassview.analysis.given import Given
from sassview.analysis.memory import accesses, counting, formula, walk
from sassview.analysis.memory.accesses import Access
from sassview.analysis.memory.launch import Launch
from sassview.analysis.memory.spaces import Space
from sassview.analysis.memory.values import Origin
from sassview.model.analysis import Analysis
from sassview.model.estimates import launch

_DEPENDS_ON = {
    Origin.BLOCK: "{name}, read at {at}. Give it as a parameter to see one block",
    Origin.LOOP: "the trip of the loop at {at}, whose count is not known or too high to follow",
    Origin.PARAMETER: "the parameter {name}, read at {at}. Give its value",
    Origin.BOUNDS: "a comparison with {name}, read at {at}",
    Origin.SHAPE: "the block's shape, read at {at}. Give the block",
    Origin.UNFOLLOWED: "the {opcode} at {at}, which is not followed",
    Origin.DATA: "data that is loaded at {at}",
}
_CHECKED_SM = 90
MOST_UNASKED = 20_000  # instructions


def number(value: float) -> str:
    return f"{round(value, 2):g}"


@dataclass(frozen=True, eq=False)
class Cost:
    """What one instruction costs a warp in one space. A copy to shared memory has two."""

    access: Access
    analysis: Analysis
    launch: Launch
    others: Sequence["Cost"] = field(repr=False)  # all of the function's, for the same launch

    def __repr__(self) -> str:
        return f"<{self.space} access at {self.address:#x}: {self.sentence}>"

    @property
    def address(self) -> int:
        return self.analysis.listing.addresses[self.access.row]

    @property
    def space(self) -> str:
        return self.access.space.value

    @property
    def transactions(self) -> float | None:
        """Sectors; for shared memory wavefronts, and for constant memory distinct addresses."""
        return self.access.transactions

    @property
    def ideal(self) -> float | None:
        return self.access.bounds.ideal if self.access.bounds and self.transactions is not None else None

    @property
    def runs(self) -> bool:
        return self.access.runs

    @property
    def reason(self) -> str | None:
        """Why there is no figure."""
        cause, listing = self.access.cause, self.analysis.listing
        if self.transactions is not None:
            return None
        if cause is None:
            return "no thread of such a block gets here"
        if cause.name == "an argument":
            return f"it depends on an argument of this function, used at {listing.place(cause.row)}"
        if cause.origin is Origin.UNFOLLOWED and cause.row == self.access.row:
            generic = self.access.space is Space.GENERIC
            return (
                "the code does not tell which memory this address is in"
                if generic
                else "no rule is known for how the hardware serves this pattern"
            )
        words = (
            _DEPENDS_ON[cause.origin]
            if cause.name or cause.origin is not Origin.PARAMETER
            else "a constant that is read at {at}"
        )
        what = words.format(
            name=cause.name or "a variable",
            at=listing.place(cause.row),
            opcode=listing.instructions[cause.row].opcode,
        )
        return f"it depends on {what}"

    @cached_property
    def pattern(self) -> str:
        access = self.access
        if not self.runs:
            return "not run"
        if access.transactions is None:
            return "varying" if access.bounds else "unknown"
        if not access.transactions:
            return "idle"
        warps = [
            [each for each in warp if each is not None]
            for sample in access.samples[:8]
            if sample.address.lanes is not None
            for warp in accesses.by_warp(sample)
        ]
        steps = {b - a for warp in warps for a, b in itertools.pairwise(warp)}
        if access.excess == 1:
            return (
                "broadcast"
                if (steps == {0} and access.space is not Space.LOCAL) or access.space is Space.CONSTANT
                else "conflict-free"
                if access.space is Space.SHARED
                else "coalesced"
            )
        if access.space is Space.SHARED:
            return f"{number(access.excess)}-way conflict"
        if access.space is Space.CONSTANT:
            return "serialised"
        return (
            "misaligned"
            if steps <= {access.width, -access.width} and access.space is Space.GLOBAL
            else "strided"
            if len(steps) == 1
            else "scattered"
        )

    @cached_property
    def formula(self) -> str | None:
        """Of its first execution, in bytes. `base` is the same in all lanes of a warp."""
        return formula.of(self.access.samples[0], self.launch.thread) if self.access.samples else None

    @property
    def measured(self) -> float | None:
        """The same figure, from the profile that is attached."""
        profile, row = self.analysis.given.measured, self.access.row
        if self.access.space in (Space.CONSTANT, Space.GENERIC):
            return None
        name = {Space.SHARED: "wavefronts", Space.LOCAL: "local_sectors"}.get(self.access.space, "sectors")
        count, executed = (profile.count(each, row) if profile else None for each in (name, "executed"))
        return count / executed if count is not None and executed else None

    @property
    def sentence(self) -> str:
        return self._estimate + ("" if self.measured is None else f" (measured: {number(self.measured)})")

    @property
    def _estimate(self) -> str:
        bounds, unit = self.access.bounds, self.access.unit
        if bounds is None:
            return f"{self.pattern}: {self.reason}"
        if self.transactions is None:
            return f"{number(bounds.low)} to {number(bounds.high)} {unit}s: {self.reason}"
        ideal = f", where {number(bounds.ideal)} would do" if self.access.excess > 1 else ""
        return (
            f"{self.pattern}: {number(bounds.low)} {unit}{'' if bounds.low == 1 else 's'} for a warp{ideal}"
        )

    def to_dict(self) -> dict[str, Any]:
        """Its row in `sassview memory --json`."""
        bounds = self.access.bounds
        return {
            "address": self.address,
            "space": self.space,
            "bytes": self.access.width,
            "transactions": self.transactions,
            "ideal": self.ideal,
            "range": [bounds.low, bounds.high] if bounds and self.transactions is None else None,
            "pattern": self.pattern,
            "reason": self.reason,
        } | ({"measured": self.measured} if self.analysis.given.measured else {})


def _costs(analysis: Analysis, started: Launch) -> list[Cost]:
    visits = walk.visits(analysis.listing, analysis.flow, analysis.life_ranges, started)
    costs: list[Cost] = []
    costs += [
        Cost(each, analysis, started, costs) for each in accesses.of(analysis.listing, analysis.flow, visits)
    ]
    return costs


def counted(analysis: Analysis, given: Given) -> list[Cost]:
    """Like `of`, for a launch that is only tried, and so not kept."""
    return _costs(analysis, launch.of(analysis, given))


def for_any_size(analysis: Analysis, given: Given) -> list[Cost]:
    """With the threads of the given block, but with nothing known of `blockDim.x`."""
    return _costs(analysis, launch.of(analysis, given, any_size=True))


def of(analysis: Analysis, given: Given | None = None) -> list[Cost]:
    given = given or analysis.given
    return analysis.remember((of, given.block, given.parameters), lambda: counted(analysis, given))


def unasked(analysis: Analysis, given: Given | None = None) -> list[Cost]:
    """For summaries, findings and cycles.

    Empty for a function so long that it is only followed on request.
    """
    return of(analysis, given) if len(analysis.listing) <= MOST_UNASKED else []


def by_row(analysis: Analysis, given: Given | None = None) -> dict[int, list[Cost]]:
    found = defaultdict[int, list[Cost]](list)
    for each in of(analysis, given):
        found[each.access.row].append(each)
    return dict(found)


def passes(analysis: Analysis, given: Given) -> dict[int, float]:
    """For the cycle model: how often each access of known cost passes through the load-store unit."""
    found: dict[int, float] = {}
    for each in unasked(analysis, given):
        if each.transactions is not None and each.access.space is not Space.CONSTANT:
            row = each.access.row
            found[row] = max(found.get(row, 1), each.transactions * each.access.rule.unit / counting.LINE)
    return found


def assumptions(analysis: Analysis, given: Given) -> list[str]:
    block, known, origin, _ = launch.shape(analysis, given)
    most = analysis.section.resources and analysis.section.resources.max_threads
    size = " × ".join(
        map(str, block[: 1 + max((at for at, each in enumerate(block) if each > 1), default=0)])
    )
    return [
        f"Blocks of {size} threads, {origin}."
        if known
        else "The kernel has blocks of several dimensions, and their shape is not given.",
        *(
            [f"That is more than its launch bounds of {most} allow."]
            if most and math.prod(block) > most
            else []
        ),
        "Pointers that are parameters are aligned to 256 bytes.",
        "A check of bounds lets a whole warp in, and indices are positive and do not overflow.",
        *(
            []
            if analysis.listing.sm == _CHECKED_SM
            else [f"The rules of counting were checked on sm_{_CHECKED_SM} alone."]
        ),
    ]
