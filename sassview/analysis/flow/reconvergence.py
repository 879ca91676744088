"""Where SYNC, BRK and CONT go, which nvdisasm says only of a cubin.

Before sm_70, SSY, PBK and PCNT push an address on a stack. Each of the three pops it down to the latest
address of its own kind, and goes there.
"""

from dataclasses import replace

from sassview.analysis.flow.control_flow import row_named, target_rows
from sassview.sass.instruction import Flow
from sassview.sass.listing import Listing

_PUSHED_BY = {"SYNC": "SSY", "BRK": "PBK", "CONT": "PCNT"}
_STEPS_PER_ROW = 16  # compilers give a row one stack; this ends the walk of code that has ever more

_Stack = tuple[tuple[str, str], ...]  # each with the opcode that pushed it, and the label or address


class _Walk:
    """Follows every path with its stack."""

    def __init__(self, listing: Listing) -> None:
        self._listing, self._steps = listing, _STEPS_PER_ROW * len(listing)
        self.seen: set[int] = set()
        self.targets: dict[int, set[str]] = {}  # one is empty where a path has pushed nothing for that row
        self.at_unknown_jumps: set[_Stack] = set()

    @property
    def gave_up(self) -> bool:
        return self._steps < 0

    def start(self, rows: list[int], stack: _Stack = ()) -> None:
        """It stops at the rows that an earlier start has reached."""
        pending = [(row, stack) for row in rows]
        states: set[tuple[int, _Stack]] = set()
        while pending and not self.gave_up:
            state = pending.pop()
            if state not in states and state[0] not in self.seen and state[0] < len(self._listing):
                states.add(state)
                self._steps -= 1
                pending += self._following(*state)
        self.seen.update(row for row, _ in states)

    def _following(self, row: int, stack: _Stack) -> list[tuple[int, _Stack]]:
        each, found = self._listing.instructions[row], []
        if each.opcode in _PUSHED_BY.values():
            pushed = each.opcode, "".join(each.operands).removeprefix("`(").removesuffix(")")
            # A loop may push the same again without having popped it.
            stack = (*(stack[: stack.index(pushed)] if pushed in stack else stack), pushed)
        elif each.opcode in _PUSHED_BY:
            at = max((n for n, (by, _) in enumerate(stack) if by == _PUSHED_BY[each.opcode]), default=-1)
            self.targets.setdefault(row, set()).add(stack[at][1] if at >= 0 else "")
            if at >= 0 and (target := row_named(self._listing, stack[at][1])) is not None:
                found.append((target, stack[:at]))
        elif each.flow is Flow.CALL:
            found += [(target, ()) for target in target_rows(self._listing, each)]
        elif each.flow is Flow.JUMP:
            found += [(target, stack) for target in target_rows(self._listing, each)]
            if not found:
                self.at_unknown_jumps.add(stack)
        if each.flow in (Flow.NEXT, Flow.CALL) or each.conditional:
            found.append((row + 1, stack))
        return found


def with_targets(listing: Listing) -> Listing:
    if not any(each.opcode in _PUSHED_BY and not each.targets for each in set(listing.instructions)):
        return listing
    walk, instructions = _Walk(listing), list(listing.instructions)
    walk.start([0, *listing.subroutines])
    for row in range(len(listing)):
        if row not in walk.seen:  # an arm of a switch has the stack of its jump, if that is certain
            stacks = walk.at_unknown_jumps
            walk.start([row], next(iter(stacks)) if len(stacks) == 1 else ())
    for row, targets in () if walk.gave_up else walk.targets.items():
        if "" not in targets and not instructions[row].targets:
            instructions[row] = replace(instructions[row], targets=tuple(sorted(targets)))
    return replace(listing, instructions=instructions)
