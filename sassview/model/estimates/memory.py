"""What each access costs a warp, in words and figures."""

import itertools
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from sassview.analysis.addresses.initial_state import InitialState
from sassview.analysis.addresses.values import Origin
from sassview.analysis.memory import accesses, counting, formula
from sassview.analysis.memory.accesses import Access
from sassview.model.estimates import initial_state, walked
from sassview.model.pseudo import slicing
from sassview.model.scenario import words
from sassview.model.study import Study
from sassview.sass.semantics.effects import Space
from sassview.toolchain import cancel

_DEPENDS_ON = {
    Origin.BLOCK: "{name}, read at {at}. Give it as a parameter to see one block",
    Origin.LOOP: "the trip of the loop at {at}, whose count is not known or too high to follow",
    Origin.PARAMETER: "the parameter {name}, read at {at}. Give its value",
    Origin.SHAPE: "the block's shape, read at {at}. Give the block",
    Origin.UNFOLLOWED: "the {opcode} at {at}, which is not followed",
    Origin.ARGUMENT: "an argument of this function, used at {at}",
    Origin.DATA: "data that is loaded at {at}",
}
_CHECKED_SM = 90


class Pattern(StrEnum):
    """How the lanes of a warp lie in memory."""

    NOT_RUN = "not run"
    UNKNOWN = "unknown"
    VARYING = "varying"
    IDLE = "idle"
    BROADCAST = "broadcast"
    CONFLICT_FREE = "conflict-free"
    COALESCED = "coalesced"
    CONFLICT = "conflict"
    SERIALISED = "serialised"
    MISALIGNED = "misaligned"
    STRIDED = "strided"
    SCATTERED = "scattered"


def number(value: float) -> str:
    return f"{round(value, 2):g}"


@dataclass(frozen=True, eq=False)
class Cost:
    """What one instruction costs a warp in one space. A copy to shared memory has two."""

    access: Access
    study: Study
    state: InitialState
    others: Sequence[Access] = field(repr=False)  # all of the function's, for the same launch

    def __repr__(self) -> str:
        return f"<{self.space} access at {self.address:#x}: {self.sentence}>"

    @property
    def address(self) -> int:
        return self.study.listing.addresses[self.access.row]

    @property
    def scenario(self) -> dict[str, Any]:
        """As in `sassview memory --json`."""
        return self.study.launch.to_dict()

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
        cause, listing = self.access.cause, self.study.listing
        if self.transactions is not None:
            return None
        if cause is None:
            return "no thread of such a block gets here"
        if cause.origin is Origin.UNFOLLOWED and cause.row == self.access.row:
            generic = self.access.space is Space.GENERIC
            return (
                "the code does not tell which memory this address is in"
                if generic
                else "no rule is known for how the hardware serves this pattern"
            )
        compares = cause.origin is Origin.BOUNDS
        origin = cause.compared if compares else cause.origin
        unnamed = origin is Origin.PARAMETER and not cause.name
        what = ("a constant that is read at {at}" if unnamed else _DEPENDS_ON[origin]).format(
            name=cause.name, at=listing.place(cause.row), opcode=listing.instructions[cause.row].opcode
        )
        return f"it depends on {'a comparison with ' * compares}{what}"

    @property
    def pattern(self) -> str:
        """`kind` in words."""
        ways = f"{number(self.access.excess)}-way " if self.kind is Pattern.CONFLICT else ""
        return ways + self.kind.value

    @cached_property
    def kind(self) -> Pattern:
        access = self.access
        if not self.runs:
            return Pattern.NOT_RUN
        if access.transactions is None:
            return Pattern.VARYING if access.bounds else Pattern.UNKNOWN
        if not access.transactions:
            return Pattern.IDLE
        warps = [
            [each for each in warp if each is not None]
            for sample in access.samples[:8]
            if sample.address.lanes is not None
            for warp in accesses.by_warp(sample)
        ]
        steps = {b - a for warp in warps for a, b in itertools.pairwise(warp)}
        if access.space is Space.CONSTANT:
            return Pattern.BROADCAST if access.excess == 1 else Pattern.SERIALISED
        if access.excess == 1 and steps == {0} and access.space is not Space.LOCAL:
            return Pattern.BROADCAST
        if access.space is Space.SHARED:
            return Pattern.CONFLICT_FREE if access.excess == 1 else Pattern.CONFLICT
        if access.excess == 1:
            return Pattern.COALESCED
        if steps <= {access.width, -access.width} and access.space is Space.GLOBAL:
            return Pattern.MISALIGNED
        return Pattern.STRIDED if len(steps) == 1 else Pattern.SCATTERED

    @cached_property
    def formula(self) -> str | None:
        """Of its first execution, in bytes. `base` is the same in all lanes of a warp."""
        return formula.of(self.access.samples[0], self.state.thread) if self.access.samples else None

    @property
    def measured(self) -> float | None:
        """The same figure, from the profile that is attached."""
        profile, row = self.study.measured, self.access.row
        if self.access.space in (Space.CONSTANT, Space.GENERIC):
            return None
        name = {Space.SHARED: "wavefronts", Space.LOCAL: "local_sectors"}.get(self.access.space, "sectors")
        count, executed = (profile.count(each, row) if profile else None for each in (name, "executed"))
        return count / executed if count is not None and executed else None

    @property
    def sentence(self) -> str:
        if self.measured is None:
            return self._estimate
        unit = self.access.unit + "s" * (self.measured != 1)
        return f"{self._estimate} (measured: {number(self.measured)} {unit})"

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
        } | ({"measured": self.measured} if self.study.measured else {})


def is_one_address(cost: Cost) -> bool:
    """Whether whole warps aim at one place of global memory, which only the parameters decide."""
    access = cost.access
    if access.space is not Space.GLOBAL or cost.kind is not Pattern.BROADCAST:
        return False
    fixed = (
        each.address.uniform and each.address.cause and each.address.cause.origin is Origin.PARAMETER
        for each in access.samples
    )
    return all(fixed) and not _moves(cost) and all(each.lanes.sum(1).max() > 1 for each in access.samples)


def _moves(cost: Cost) -> bool:
    """Whether its address comes from an index of the thread or the block, from memory, or from a loop."""
    analysis, row = cost.study.analysis, cost.access.row
    code = analysis.listing.instructions
    bits = [term.bit for each in code[row].addresses for term in each.terms]
    rows = {at for bit in bits for at in slicing.rows(analysis, row, bit, source=True, forward=False)} - {row}
    return any(
        code[at].opcode in ("S2R", "S2UR")
        or code[at].moves_data
        or (code[at].reads & code[at].writes and analysis.flow.block_at(at) in analysis.flow.innermost_loop)
        for at in rows
    )


def _costs(study: Study, state: InitialState, found: Sequence[Access]) -> list[Cost]:
    return [Cost(each, study, state, found) for each in found]


def of(study: Study) -> list[Cost]:
    def costs() -> list[Cost]:
        with cancel.holding(study.analysis.remember(walked.of, threading.Lock)):  # two views ask at once
            found = study.remember_for_launch(of, lambda: walked.of(study.analysis, study.launch))
        return _costs(study, *found)

    return study.remember(of, costs)


def with_block(study: Study, threads: int, any_size: bool = False) -> list[Cost]:
    """For a block that is only tried. With `any_size`, nothing is known of `blockDim.x`."""
    tried = study.under(replace(study.scenario, launch=study.launch.with_block((threads, 1, 1))))
    return _costs(tried, *walked.of(study.analysis, tried.launch, any_size))


def unless_provisional(study: Study) -> list[Cost]:
    """For findings and cycles."""
    return [] if study.is_provisional else of(study)


def by_row(study: Study) -> dict[int, list[Cost]]:
    found = defaultdict[int, list[Cost]](list)
    for each in cancel.paced(of(study), 1024):
        found[each.access.row].append(each)
    return dict(found)


def lsu_passes_by_row(study: Study) -> dict[int, float]:
    """For the cycle model: how often each access of known cost passes through the load-store unit."""
    found: dict[int, float] = {}
    for each in cancel.paced(unless_provisional(study), 64):
        if each.transactions is not None and each.access.space is not Space.CONSTANT:
            row = each.access.row
            found[row] = max(found.get(row, 1), each.transactions * each.access.rule.unit / counting.LINE)
            if (
                each.access.rule is counting.Rule.SECTORS
                and each.access.excess > 1
                and study.listing.instructions[row].opcode == "LDG"
            ):
                found[row] = max(found[row], _bank_passes(each.access))
    return found


def _bank_passes(access: Access) -> float:
    """L1 has the banks of shared memory: on an H200, floats that are 128 bytes apart take 32 passes."""
    warps = [each for each in accesses.by_warp(access.samples[0]) if each.count(None) < len(each)]
    return sum(counting.cost(counting.Rule.LOAD, access.width, each) for each in warps) / max(1, len(warps))


def block_assumption(study: Study) -> str:
    launch = study.launch
    if not initial_state.shape_is_known(study.analysis, launch):
        return "The kernel has blocks of several dimensions, and their shape is not given."
    return f"{words.block(launch).capitalize()}, {words.ORIGINS[launch.block.origin]}."


def assumptions(study: Study) -> list[str]:
    launch, used = study.launch, study.analysis.section.resources
    most = used and used.max_threads
    return [
        block_assumption(study),
        *(
            [f"That is more than its launch bounds of {most} allow."]
            if most and launch.threads > most
            else []
        ),
        "Pointers that are parameters are aligned to 256 bytes.",
        "A check of bounds lets a whole warp in, and indices are positive and do not overflow.",
        *(
            []
            if study.listing.sm == _CHECKED_SM
            else [f"The rules of counting were checked on sm_{_CHECKED_SM} alone."]
        ),
    ]
