"""What the walk knows at a point of the code, and how two paths or two trips are joined."""

from dataclasses import dataclass, field
from functools import cached_property

from sassview.analysis.addresses import values
from sassview.analysis.addresses.evaluation import Registers
from sassview.analysis.addresses.values import TRUE, Cause, Lanes, Truth, Value


@dataclass(frozen=True)
class State:
    """The registers of all threads, and the lanes that come here."""

    held: Registers
    active: Lanes
    doubts: frozenset[tuple[int, bool, Cause]] = (
        frozenset()
    )  # the branches, and their sides, that part lanes in an unknown way
    split_by: Cause | None = None  # the last branch that was not decided
    checks: frozenset[tuple[int, bool, Cause]] = frozenset()  # as `doubts`, for checks of bounds

    @cached_property
    def warps(self) -> Lanes:
        return self.active.any(1)

    def lanes_if(self, test: Truth) -> Lanes:
        return self.active if test is TRUE else self.active & test.yes


Pending = dict[int, State]


@dataclass
class Changes:
    """What the trips of a loop were found to change."""

    aligned: dict[int, int] = field(default_factory=dict)  # by register; -1 where all is lost
    others: Registers = field(default_factory=dict)  # predicates, and what has no value before the loop
    doubts: frozenset[tuple[int, bool, Cause]] = frozenset()

    def applied(self, head: State, cause: Cause) -> tuple[State, set[int]]:
        """With the registers that it has widened."""
        held, loose = dict(head.held), set[int]()
        for bit, aligned in self.aligned.items():
            if isinstance(old := held.get(bit), Value):
                loose.add(bit)
                if aligned < 0:
                    held[bit] = Value(None, cause)
                else:
                    held[bit] = values.either(old, values.add(old, Value(1 << aligned)), cause)
        for bit, each in self.others.items():
            if bit not in held:
                held[bit] = each
            elif isinstance(each, Truth):
                held[bit] = either_truth(held[bit], each, cause)
        return State(held, head.active, head.doubts | self.doubts, head.split_by, head.checks), loose


def either_truth(a: Truth, b: Truth, cause: Cause) -> Truth:
    why = values.worst((a, b)) or cause
    return Truth(a.yes | b.yes, a.no | b.no, why, a.varying or b.varying, a.may_diverge or b.may_diverge)


def _still_apart(sides: frozenset[tuple[int, bool, Cause]]) -> frozenset[tuple[int, bool, Cause]]:
    return frozenset(each for each in sides if (each[0], not each[1], each[2]) not in sides)


def merge(a: State, b: State, needed: int, cause: Cause) -> State:
    overlap = values.some(a.active & b.active)
    checked = max((each[2] for each in a.checks if (each[0], not each[1], each[2]) in b.checks), default=None)
    parted = {each[2] for each in a.doubts ^ b.doubts}
    side = (
        Truth(a.active, b.active, max(parted, default=cause), bool(parted), bool(parted))
        if overlap
        else Truth.of(a.active)
    )
    same_lanes = overlap and not parted and not values.some(a.active != b.active)
    held = b.held | a.held
    for bit, y in b.held.items():
        if (x := held[bit]) is not y and needed >> bit & 1:
            if isinstance(x, Truth):
                held[bit] = side & x | ~side & y
            elif same_lanes:
                held[bit] = values.either(x, y, cause, a.active)
            else:
                held[bit] = values.select(side, x, y)
            if checked and isinstance(x, Value) and not values.same(x, y):
                held[bit] = values.marked(held[bit], by=checked.in_comparison)
    checks = _still_apart(a.checks | b.checks)
    return State(
        held, a.active | b.active, _still_apart(a.doubts | b.doubts), a.split_by or b.split_by, checks
    )
