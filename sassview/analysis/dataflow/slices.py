"""Slices: the rows that a value comes from or goes to, through registers and their spill slots.

A subroutine is entered for each call by itself, so that a slice never leaves it towards another caller.
"""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property, reduce
from math import inf
from operator import or_

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.registers import guarded_liveness, stack
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, NEVER, Flow
from sassview.sass.listing import Listing
from sassview.sass.semantics.entry import Action
from sassview.toolchain.cancel import checkpoint

_SLOT_WORDS = 1 << 12
_SLOTS = (1 << _SLOT_WORDS) - 1 << registers.BITS  # spill slots count as registers
_REGISTERS = (1 << registers.BITS) - 1
Start = tuple[int, int]  # the first row to look at, and the registers to follow


class Slicer:
    """What all slices of one function share."""

    def __init__(
        self, listing: Listing, flow: ControlFlow, life: LifeRanges, local_uses: Mapping[int, stack.Use]
    ) -> None:
        self.listing, self.flow, self.life = listing, flow, life
        self.reads, self.writes = list(life.reads), list(life.writes)
        for block in flow.calls:
            last = flow.blocks[block][-1]
            self.reads[last], self.writes[last] = listing.instructions[last].reads, 0
        for row, use in local_uses.items():
            instruction = listing.instructions[row]
            offset = stack.offset_of(instruction) if use in (stack.Use.SPILL, stack.Use.UNMARKED) else None
            if offset is not None:
                words = (1 << max(1, instruction.access_bytes // 4)) - 1 << registers.BITS + offset // 4
                (self.writes if instruction.does(Action.STORE) else self.reads)[row] |= words & _SLOTS

    @cached_property
    def written(self) -> list[int]:
        return [reduce(or_, self.writes[rows.start : rows.stop]) for rows in self.flow.blocks]

    @cached_property
    def read(self) -> list[int]:
        return [reduce(or_, self.reads[rows.start : rows.stop]) for rows in self.flow.blocks]

    @cached_property
    def returns(self) -> dict[int, list[int]]:
        """By a routine's entry, the blocks that end in a return."""
        code, blocks = self.listing.instructions, self.flow.blocks
        return {
            routine.entry: [each for each in routine.blocks if code[blocks[each][-1]].flow is Flow.RETURN]
            for routine in self.flow.routines
        }

    def backward(
        self, row: int, held: int | None = None, *, source: bool = False, most: float = inf
    ) -> frozenset[int]:
        """The rows that the registers in `held` come from; by default, all that the row works on.

        With `source`, they are followed from before the row. It may stop once it has more than `most`.
        """
        walk, block = _Backward(self, most), self.flow.block_at(row)
        followed = held or 0 if source else self.reads[row]
        if not source and block in self.flow.calls and row == self.flow.blocks[block][-1]:
            followed |= walk.across(block, held or self.life.writes[row] & self.life.after[row])
        guard = self.listing.instructions[row].guard
        if guard > NEVER and not source:  # it reads only in the threads that run it
            walk.first_need = guarded_liveness.before(guarded_liveness.NOTHING, guard, followed, 0, -1)
        walk.run([(row - 1, followed)], block, True)
        return frozenset(walk.rows | {row})

    def forward(self, row: int, held: int | None = None, *, source: bool = False) -> frozenset[int]:
        """The rows that the registers in `held` go to; by default, all that the row writes.

        With `source`, they are followed from before the row.
        """
        walk, block = _Forward(self), self.flow.block_at(row)
        if self.listing.instructions[row].flow is Flow.CALL and held is None:
            held, source = self.life.reads[row], True
        walk.run([(row + (not source), self.writes[row] if held is None else held)], block, True)
        return frozenset(walk.rows | {row})


class _Walk:
    """One slice. Each register is followed across each edge once."""

    sign = 1  # of the order in which blocks are taken

    def __init__(self, slicer: Slicer, most: float = inf) -> None:
        self._most = most
        self.slicer, self.flow, self.life = slicer, slicer.flow, slicer.life
        self.rows: set[int] = set()
        self._through: dict[tuple[int, int], tuple[int, bool]] = {}
        self._hits = 0

    def take(self, row: int) -> None:
        self.rows.add(row)
        self._hits += 1

    def across(self, block: int, followed: int) -> int:
        """What is left to follow on the other side of the call that ends a block."""
        last, callee = self.flow.blocks[block][-1], self.flow.calls[block]
        touched = self.life.writes[last] | (self.life.reads[last] if self.sign > 0 else 0)
        if not (entering := followed & touched):
            return followed
        if (callee, entering) not in self._through:
            self._through[callee, entering], hits = (entering, False), self._hits  # for a call of itself
            self._through[callee, entering] = self.enter(callee, entering), self._hits > hits
        leaving, matters = self._through[callee, entering]
        if matters:
            self.take(last)
            leaving |= self.slicer.reads[last] if self.sign < 0 else 0
        skipped = self.slicer.listing.instructions[last].conditional
        return leaving | (followed if skipped else followed & ~self.life.writes[last])

    def enter(self, callee: int, followed: int) -> int:
        raise NotImplementedError

    def scan(self, block: int, first: int, followed: int) -> int:
        raise NotImplementedError

    def onward(self, block: int, followed: int, to_callers: bool) -> tuple[list[tuple[int, int]], int]:
        """The next blocks, each with what is followed into it, and what leaves the routine here."""
        raise NotImplementedError

    def run(self, starts: list[Start], block: int | None, to_callers: bool) -> int:
        """Gives what reaches the routine's edge. Without `block`, a start is a whole block."""
        seen, waiting, queue, leaving = defaultdict[int, int](int), defaultdict[int, int](int), list[int](), 0

        def send(target: int, followed: int) -> None:
            if fresh := followed & ~seen[target]:
                seen[target] |= fresh
                if not waiting[target]:
                    heapq.heappush(queue, self.sign * target)
                waiting[target] |= fresh

        def leave(source: int, followed: int) -> int:
            targets, outward = self.onward(source, followed, to_callers)
            for each in targets:
                send(*each)
            return outward

        for first, followed in starts:
            if block is None:
                send(first, followed)
            else:
                leaving |= leave(block, self.scan(block, first, followed))
        while queue and len(self.rows) <= self._most:
            checkpoint()
            at = self.sign * heapq.heappop(queue)
            first = self.flow.blocks[at][0 if self.sign > 0 else -1]
            if followed := self.scan(at, first, waiting.pop(at)):
                leaving |= leave(at, followed)
        return leaving


class _Backward(_Walk):
    sign = -1
    first_need: guarded_liveness.LiveSet | None = None

    def enter(self, callee: int, followed: int) -> int:
        return self.run([(each, followed) for each in self.slicer.returns[callee]], None, False)

    def scan(self, block: int, first: int, followed: int) -> int:
        start, slicer = self.flow.blocks[block].start, self.slicer
        needed, self.first_need = self.first_need or (followed, {}), None
        if followed & slicer.written[block]:
            code, reads, writes = slicer.listing.instructions, slicer.reads, slicer.writes
            for row in range(first, start - 1, -1):
                if writes[row] & followed and (guard := code[row].guard) != NEVER:
                    # A write under one guard is not what a read under its opposite sees.
                    parts = (part for other, part in needed[1].items() if other != guard ^ 1)
                    if matters := writes[row] & reduce(or_, parts, needed[0]):
                        self.take(row)
                    needed = guarded_liveness.before(
                        needed, guard, reads[row] if matters else 0, writes[row], -1
                    )
                    followed = guarded_liveness.total(needed)
                elif needed[1]:
                    needed = guarded_liveness.forgetting(needed, writes[row])
        return followed & (self.life.before[start] | _SLOTS)

    def onward(self, block: int, followed: int, to_callers: bool) -> tuple[list[tuple[int, int]], int]:
        flow = self.flow
        targets = [
            (each, self.across(each, followed) if each in flow.calls else followed)
            for each in flow.predecessors[block]
        ]
        targets += [(each, followed) for each in flow.unknown_jumps if block]
        for caller in flow.callers.get(block, ()) if to_callers and followed & _REGISTERS else ():
            self.take(flow.blocks[caller][-1])
            targets.append((caller, followed & _REGISTERS))
        return targets, followed if block in flow.callers else 0


class _Forward(_Walk):
    def enter(self, callee: int, followed: int) -> int:
        return self.run([(callee, followed)], None, False)

    def scan(self, block: int, first: int, followed: int) -> int:
        rows, slicer, live = self.flow.blocks[block], self.slicer, self.life.before
        if followed & (slicer.read[block] | slicer.written[block]):
            code, reads, writes = slicer.listing.instructions, slicer.reads, slicer.writes
            for row in range(first, rows.stop):
                if reads[row] & followed and code[row].guard != NEVER:
                    self.take(row)
                    followed |= writes[row]
                elif lost := writes[row] & followed:
                    followed ^= lost if code[row].guard == ALWAYS else lost & ~(live[row] | _SLOTS)
        if block in self.flow.calls:
            followed = self.across(block, followed)
        return followed & (self.life.after[rows[-1]] | _SLOTS)

    def onward(self, block: int, followed: int, to_callers: bool) -> tuple[list[tuple[int, int]], int]:
        flow, following = self.flow, list(self.flow.successors[block])
        following += range(1, len(flow.blocks)) if block in flow.unknown_jumps else ()
        returns = self.slicer.listing.instructions[flow.blocks[block][-1]].flow is Flow.RETURN
        if returns and to_callers and followed & _REGISTERS:
            routines = [entry for entry, blocks in self.slicer.returns.items() if block in blocks]
            for caller in (each for entry in routines for each in flow.callers.get(entry, ())):
                if followed & self.life.after[flow.blocks[caller][-1]]:
                    self.take(flow.blocks[caller][-1])
                    following += flow.successors[caller]
        live = self.life.before
        targets = [(each, followed & (live[flow.blocks[each].start] | _SLOTS)) for each in following]
        return targets, followed if returns else 0
