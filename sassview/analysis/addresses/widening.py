"""Widens the state at a loop's header until it covers all trips."""

from dataclasses import dataclass, field, replace

from sassview.analysis.addresses import values
from sassview.analysis.addresses.evaluation import Registers
from sassview.analysis.addresses.states import Sides, State
from sassview.analysis.addresses.values import Cause, Origin, Truth, Value

_PASSES_BEFORE_DROPPING_ALIGNMENT = 3


@dataclass
class Changes:
    """What the trips of a loop were found to change, in all its visits."""

    aligned: dict[int, int] = field(default_factory=dict)  # by register; -1 where all is lost
    others: Registers = field(default_factory=dict)  # predicates, and what has no value before the loop
    doubts: Sides = frozenset()
    was_put_off: bool = False  # whether a further pass was left to an outer loop


def _either_truth(a: Truth, b: Truth, cause: Cause) -> Truth:
    why = values.worst((a, b)) or cause
    return Truth(a.yes | b.yes, a.no | b.no, why, a.varying or b.varying, a.may_diverge or b.may_diverge)


def lasts_all_trips(row: int, cause: Cause) -> bool:
    """Whether a doubt is about lanes that have left a loop, and so ends at no join inside it."""
    return cause.origin is Origin.LOOP and cause.row == row


class Widening:
    """One visit of a loop. `needed` are the registers that matter at its header."""

    def __init__(self, before: Changes, needed: int, cause: Cause) -> None:
        self._before, self._needed, self._cause = before, needed, cause
        self._loose, self._passes = set[int](), 0
        self._entering = Sides()
        self.head: State | None = None

    def start(self, head: State | None, *, resumes: bool) -> None:
        """What changed in an earlier visit changes again, which spares nested loops most of their passes."""
        self.head = head
        if head:
            self._entering = head.doubts
            self.head = self._resumed(head) if resumes else head

    def _resumed(self, head: State) -> State:
        held, cause = dict(head.held), self._cause
        for bit, aligned in self._before.aligned.items():
            if isinstance(old := held.get(bit), Value):
                self._loose.add(bit)
                if aligned < 0:
                    held[bit] = Value(None, cause)
                else:
                    held[bit] = values.either(old, values.add(old, Value(1 << aligned)), cause)
        for bit, each in self._before.others.items():
            if bit not in held:
                held[bit] = each
            elif isinstance(each, Truth):
                held[bit] = _either_truth(held[bit], each, cause)
        return State(held, head.active, head.doubts | self._before.doubts, head.split_by, head.checks)

    def _wider(self, bit: int, old: Value | Truth | None, back: State) -> Value | Truth | None:
        """None if the old one covers what comes back."""
        new, before = back.held[bit], self._before
        if old is None:
            before.others[bit] = own = new if isinstance(new, Truth) else new.under(None)
            return own
        if isinstance(old, Truth):
            both = _either_truth(old, new, self._cause)
            if (
                values.some((both.yes != old.yes) | (both.no != old.no))
                or both.may_diverge != old.may_diverge
            ):
                before.others[bit] = both
                return both
            return None
        if old.lanes is None or values.same(old, new):
            return None
        found, is_loose = values.either(old, new, self._cause, back.active), bit in self._loose
        if (
            is_loose
            and found.lanes is not None
            and (found.aligned, found.pointers) == (old.aligned, old.pointers)
        ):
            return None
        if is_loose and self._passes > _PASSES_BEFORE_DROPPING_ALIGNMENT:
            found = replace(found, aligned=0)
        before.aligned[bit] = -1 if found.lanes is None else found.aligned
        self._loose.add(bit)
        return found

    def take(self, back: State) -> bool:
        """What a pass brings back to the header. Tells whether that calls for another."""
        self._passes += 1
        if (head := self.head) is None:  # it was entered from the side
            self.head = back
            return True
        changes = {
            bit: wider
            for bit, new in back.held.items()
            if (old := head.held.get(bit)) is not new and self._needed >> bit & 1
            if (wider := self._wider(bit, old, back))
        }
        has_lanes = back.active is head.active or not values.some(back.active & ~head.active)
        doubts = back.doubts
        if back.active is not head.active and values.some(head.active & ~back.active & back.warps[:, None]):
            doubts = doubts | {(self._cause.row, True, self._cause)}  # later trips have fewer lanes
        if not changes and has_lanes and doubts <= head.doubts:
            return False
        self._before.doubts |= doubts - self._entering
        active = head.active if has_lanes else head.active | back.active
        self.head = State(head.held | changes, active, head.doubts | doubts, head.split_by, head.checks)
        return True
