"""What the walk knows at a point of the code, and how two paths are joined."""

from dataclasses import dataclass
from functools import cached_property

from sassview.analysis.addresses import values
from sassview.analysis.addresses.evaluation import Registers
from sassview.analysis.addresses.values import TRUE, Cause, Lanes, Truth, Value

# Each is a branch's row, whether it is taken, and why that is not known.
Sides = frozenset[tuple[int, bool, Cause]]


@dataclass
class State:
    """The registers of all threads, and the lanes that come here."""

    held: Registers
    active: Lanes
    doubts: Sides = frozenset()  # of the branches that part lanes in an unknown way
    split_by: Cause | None = None  # the last branch that was not decided
    checks: Sides = frozenset()  # as `doubts`, for checks of bounds
    # Those of all paths that meet here, of which some have cancelled each other.
    met_doubts: Sides = frozenset()
    met_checks: Sides = frozenset()

    @cached_property
    def warps(self) -> Lanes:
        return self.active.any(1)

    def lanes_if(self, test: Truth) -> Lanes:
        return self.active if test is TRUE else self.active & test.yes


Pending = dict[int, State]


def _still_apart(sides: Sides) -> Sides:
    return sides.difference([(row, not side, cause) for row, side, cause in sides]) if sides else sides


def merge(a: State, b: State, needed: int, cause: Cause) -> State:
    held, active = b.held | a.held, a.active if a.active is b.active else a.active | b.active
    if differing := [bit for bit, y in b.held.items() if held[bit] is not y and needed >> bit & 1]:
        _choose(held, differing, a, b, cause)
    doubts, checks = a.doubts | b.doubts, a.checks | b.checks
    met = doubts.union(a.met_doubts, b.met_doubts), checks.union(a.met_checks, b.met_checks)
    return State(held, active, _still_apart(doubts), a.split_by or b.split_by, _still_apart(checks), *met)


def _choose(held: Registers, differing: list[int], a: State, b: State, cause: Cause) -> None:
    overlap = a.active is b.active or values.some(a.active & b.active)
    checked = max((each[2] for each in a.checks if (each[0], not each[1], each[2]) in b.checks), default=None)
    parted = {each[2] for each in a.doubts ^ b.doubts}
    side = (
        Truth(a.active, b.active, max(parted, default=cause), bool(parted), bool(parted))
        if overlap
        else Truth.of(a.active)
    )
    same_lanes = overlap and not parted and (a.active is b.active or not values.some(a.active != b.active))
    for bit in differing:
        x, y = held[bit], b.held[bit]
        if isinstance(x, Truth):
            held[bit] = side & x | ~side & y
        elif same_lanes:
            held[bit] = values.either(x, y, cause, a.active)
        else:
            held[bit] = values.select(side, x, y)
        if checked and isinstance(x, Value) and not values.same(x, y):
            held[bit] = values.marked(held[bit], by=checked.in_comparison)
