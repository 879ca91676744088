"""How threads are taken through one function: its straight runs, their order, and its loops."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from sassview.analysis.flow import writers
from sassview.analysis.flow.loops import Loop
from sassview.analysis.launch import slice as slices
from sassview.analysis.launch.code import Code
from sassview.analysis.launch.slice import Goal, Slice
from sassview.sass import registers


class Run(NamedTuple):
    """Rows that threads pass together. Those at the lowest rank go next, so that parted paths meet again."""

    rows: range
    rank: int
    block: int


class Plan:
    """It follows from the code alone."""

    def __init__(self, code: Code) -> None:
        self.code, self.slice = code, slices.of(code)
        self.runs = {
            rows.start: Run(rows, rank, block) for rank, (rows, block) in enumerate(self._in_order())
        }
        ranks = {each.block: each.rank for each in self.runs.values()}
        # Threads that go round again wait for all that are still in the loop.
        self.again = {
            loop: max(ranks.get(block, 0) for block in loop.blocks) + 0.5 for loop in code.flow.loops
        }
        self._exits: dict[Loop, set[int]] = {}

    def _in_order(self) -> Iterator[tuple[range, int]]:
        """Subroutines come first, so that their callers wait for them."""
        flow, calls = self.code.flow, set(self.code.flow.abi_calls)
        reached = [block for routine in flow.routines[::-1] for block in self.code.in_order(routine.blocks)]
        for block in dict.fromkeys([*reached, *range(len(flow.blocks))]):
            start, stop = flow.blocks[block].start, flow.blocks[block].stop
            for end in sorted({stop, *(row + 1 for row in calls.intersection(flow.blocks[block]))}):
                yield range(start, end), block
                start = end

    def written_in(self, loop: Loop) -> list[int]:
        """The registers of the slice that a loop changes."""
        found, wanted = 0, self.slice.rows
        for row in self.code.flow.rows_of(loop):
            found |= wanted.get(row, 0)
        return list(registers.bits(found & ~registers.PREDICATES))

    def deciding(self, loop: Loop) -> set[int]:
        """The rows of a loop that make the predicates on which it is left."""
        if loop not in self._exits:
            listing, flow = self.code.listing, self.code.flow
            pending = [row for row in self.code.exits(loop) if row not in self.code.settled]
            for row in pending:
                for bit in registers.bits(listing.instructions[row].reads & registers.PREDICATES):
                    own = writers.of(listing, flow, row, 1 << bit)
                    pending += [at for at in own if at not in pending and flow.block_at(at) in loop.blocks]
            self._exits[loop] = set(pending)
        return self._exits[loop]

    @cached_property
    def by_goal(self) -> dict[Goal, Slice]:
        return {goal: slices.of(self.code, [goal]) for goal in Goal}
