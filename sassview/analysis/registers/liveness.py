"""Life ranges. A register is live where a read may still need it and a write can have reached it."""

import heapq
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple, Self

from sassview.analysis import numbering
from sassview.analysis.flow.control_flow import ControlFlow, Routine
from sassview.analysis.registers import abi, guarded_liveness
from sassview.analysis.registers.guarded_liveness import LiveSet
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, NEVER, Flow
from sassview.sass.listing import Listing
from sassview.sass.text import unlisted
from sassview.toolchain.cancel import checkpoint, paced

_EVERYTHING = reduce(or_, (file.mask for file in registers.FILES))
_PRESERVED_BARRIERS = registers.BARRIER.span(6, 10)  # a callee that uses one gives it back to its caller


class Numbered(NamedTuple):
    """A table of register sets, and for the four planes in turn each row's number in it, as four bytes."""

    size: int  # of a set, in bytes
    table: bytes
    rows: bytes


@dataclass(frozen=True, eq=False)
class LifeRanges:
    """Register sets by row; `sassview.register_names` spells one out. A call has its callee's effects."""

    reads: Sequence[int]
    writes: Sequence[int]
    before: Sequence[int]
    after: Sequence[int]

    def live(self, row: int) -> int:
        """Every register marked in the row: read, written or passing through."""
        return self.reads[row] | self.writes[row] | self.after[row]

    @cached_property
    def numbered(self) -> Numbered:
        """Each distinct set once, which is how the cache and the lanes take them."""
        sets, rows = numbering.of(self.reads, self.writes, self.before, self.after)
        size = max(sets).bit_length() // 8 + 1
        return Numbered(size, b"".join([each.to_bytes(size, "little") for each in sets]), rows)

    @classmethod
    def of(cls, numbered: Numbered) -> Self:
        size, table, rows = numbered
        sets = [int.from_bytes(table[at : at + size], "little") for at in range(0, len(table), size)]
        numbers = memoryview(rows).cast("I")
        length = len(numbers) // 4
        planes = (numbers[at : at + length] for at in paced(range(0, len(numbers), length), 1))
        found = cls(*(list(map(sets.__getitem__, each)) for each in planes))
        vars(found)["numbered"] = numbered
        return found

    @cached_property
    def pressure(self) -> Sequence[int]:
        """The number of general registers marked in each row."""
        gprs = registers.GPR.mask
        return [
            ((r | w | a) & gprs).bit_count()
            for r, w, a in paced(zip(self.reads, self.writes, self.after, strict=True), 4096)
        ]


def solve(listing: Listing, flow: ControlFlow) -> LifeRanges:
    return _Solver(listing, flow).run()


class _Solver:
    """Backward liveness with a summary of each callee, then masked by the writes that reach."""

    def __init__(self, listing: Listing, flow: ControlFlow) -> None:
        self.listing, self.flow = listing, flow
        self.guards = [instruction.guard for instruction in listing.instructions]
        self.reads = [instruction.reads for instruction in listing.instructions]
        self.writes = [instruction.writes for instruction in listing.instructions]
        distinct = set(listing.instructions)
        self.mentioned = reduce(or_, (i.reads | i.writes for i in distinct))
        restores = (i.writes for i in distinct if i.opcode == "BMOV" and i.reads & registers.GPR.mask)
        self.restored_barriers = reduce(or_, restores, 0) & _PRESERVED_BARRIERS
        # An unknown instruction might only read what looks like its result.
        self.doubtful = {i for i in distinct if i.doubt}
        for row in flow.abi_calls:
            self.reads[row] |= abi.call_reads(listing.instructions[row], listing.sm)
            self.writes[row] |= abi.call_writes(self.mentioned)
        for row in listing.unlisted:
            if listing.instructions[row] is unlisted.UNKNOWN:
                self.reads[row] = self.writes[row] = self.mentioned
        self.needs = list(self.reads)
        if self.doubtful:
            for row, instruction in enumerate(listing.instructions):
                if instruction.doubt:
                    self.needs[row] |= instruction.writes
        self.tracked = reduce(or_, (w for g, w in zip(self.guards, self.writes, strict=True) if g > NEVER), 0)
        self.steps = [self._merged_steps(block) for block in paced(flow.blocks)]
        self.written = [reduce(or_, (writes for _, _, writes in steps), 0) for steps in self.steps]
        self.routines = {routine.entry: routine for routine in flow.routines}
        # For each callee: what it reads, what it may leave unwritten, and what it may write.
        self.callee_reads = dict.fromkeys(flow.calls.values(), 0)
        self.callee_preserves = dict(self.callee_reads)
        self.callee_writes = dict(self.callee_reads)

    def _merged_steps(self, block: range) -> list[tuple[int, int, int]]:
        """A block's instructions, last first, with each run of unguarded ones as a single step."""
        steps, reads, writes = [], 0, 0
        for row in reversed(block):
            if self.guards[row] == ALWAYS:
                reads = reads & ~self.writes[row] | self.needs[row]
                writes |= self.writes[row]
            else:
                if reads or writes:
                    steps.append((ALWAYS, reads, writes))
                steps.append((self.guards[row], self.needs[row], self.writes[row]))
                reads = writes = 0
        return [*steps, (ALWAYS, reads, writes)]

    def _returns(self, block: int) -> bool:
        return self.listing.instructions[self.flow.blocks[block][-1]].flow is Flow.RETURN

    def _live_out(self, block: int, entering: Mapping[int, LiveSet], at_return: int) -> LiveSet:
        last_row = self.flow.blocks[block][-1]
        last = self.listing.instructions[last_row]
        needed: LiveSet = (self.mentioned | at_return if block in self.flow.unknown_jumps else 0, {})
        if last.flow is Flow.RETURN:
            needed = (at_return, {})
        targets = self.flow.jumps.get(last_row, ())
        # A plain guarded branch tells which way each successor is reached.
        guard_decides = last.guard > NEVER and targets and not (last.other_condition or last.modifiers)
        for successor in self.flow.successors[block]:
            part = entering.get(successor, guarded_liveness.NOTHING)
            if guard_decides and last_row + 1 not in targets:
                part = guarded_liveness.assuming(part, last.guard ^ (successor == block + 1), self.tracked)
            needed = guarded_liveness.union(needed, part)
        return needed

    def _across_call(self, block: int, needed: LiveSet) -> LiveSet:
        callee = self.flow.calls.get(block)
        if callee is None:
            return needed
        skippable = self.listing.instructions[self.flow.blocks[block][-1]].conditional
        keeps = _EVERYTHING if skippable else self.callee_preserves[callee]
        always, guarded = guarded_liveness.forgetting(needed, self.callee_writes[callee])
        return always & keeps | self.callee_reads[callee], {
            g: p & keeps for g, p in guarded.items() if p & keeps
        }

    def _solve_live_in(self, blocks: Collection[int], at_return: Callable[[int], int]) -> dict[int, LiveSet]:
        """The registers that are live on entry to each block."""
        entering: dict[int, LiveSet] = {}
        queued, queue = set(blocks), sorted(-block for block in blocks)
        while queue:
            later: list[int] = []  # back edges wait for the next sweep, so that a sweep is linear
            while queue:
                if not (block := -heapq.heappop(queue)) % 16:
                    checkpoint()
                queued.remove(block)
                needed = self._across_call(block, self._live_out(block, entering, at_return(block)))
                for guard, reads, writes in self.steps[block]:
                    needed = guarded_liveness.before(needed, guard, reads, writes, self.tracked)
                if needed == entering.get(block, guarded_liveness.NOTHING):
                    continue
                entering[block] = needed
                for predecessor in self.flow.predecessors[block]:
                    if predecessor not in queued and predecessor in blocks:
                        queued.add(predecessor)
                        heapq.heappush(queue if predecessor < block else later, -predecessor)
            queue = later
        return entering

    def _live_in_of(self, routine: Routine, at_return: int) -> int:
        return guarded_liveness.total(
            self._solve_live_in(routine.blocks, lambda _: at_return).get(
                routine.entry, guarded_liveness.NOTHING
            )
        )

    def _summarise_callees(self) -> None:
        """Iterates the summaries from empty to a fixed point, which also handles recursion."""
        inner = {
            entry: {self.flow.calls[b] for b in self.routines[entry].blocks if b in self.flow.calls}
            for entry in self.callee_reads
        }
        pending = set(self.callee_reads)
        while pending:
            entry = max(pending)
            pending.remove(entry)
            routine = self.routines[entry]
            changes = reduce(
                or_, [self.written[b] for b in routine.blocks] + [self.callee_writes[c] for c in inner[entry]]
            )
            if routine.blocks & self.flow.unknown_jumps:
                changes |= self.mentioned
            summary = changes, self._live_in_of(routine, 0), self._live_in_of(routine, _EVERYTHING)
            if summary != (self.callee_writes[entry], self.callee_reads[entry], self.callee_preserves[entry]):
                self.callee_writes[entry], self.callee_reads[entry], self.callee_preserves[entry] = summary
                pending.update(caller for caller, callees in inner.items() if entry in callees)

    def _called_by_abi(self) -> list[Routine]:
        """The routines that may be called from outside the function, or through a pointer."""
        by_pointer = any(not self.listing.instructions[row].targets for row in self.flow.abi_calls)
        main, *others = self.flow.routines
        reachable = [
            r for r in others if r.entry not in self.callee_reads or (by_pointer and "__cuda_" not in r.name)
        ]
        return reachable if self.listing.kernel else [main, *reachable]

    def _solve_live_out(self) -> list[LiveSet]:
        """The registers live after each block. At a return, those live after any call of the routine."""
        returns = {
            entry: [b for b in routine.blocks if self._returns(b) or b in self.flow.unknown_jumps]
            for entry, routine in self.routines.items()
        }
        blocks = range(len(self.flow.blocks))
        at_return = [0] * len(blocks)
        for routine in self._called_by_abi():
            for block in returns[routine.entry]:
                at_return[block] = abi.live_at_return(self.mentioned) | self.restored_barriers
        entering = self._solve_live_in(blocks, at_return.__getitem__)
        while True:
            previous = list(at_return)
            for caller, callee in self.flow.calls.items():
                if caller in self.flow.unreachable:
                    continue
                needed = guarded_liveness.total(self._live_out(caller, entering, 0))
                for block in returns[callee]:
                    at_return[block] |= needed
            if at_return == previous:
                return [self._live_out(block, entering, at_return[block]) for block in paced(blocks)]
            stale = {
                b
                for entry, rows in returns.items()
                if any(at_return[r] != previous[r] for r in rows)
                for b in self.routines[entry].blocks
            }
            entering |= self._solve_live_in(stale, at_return.__getitem__)

    def _solve_reaching_writes(self) -> list[int]:
        """The registers that some path has written by the start of each block."""
        flow = self.flow
        reached = [0] * len(flow.blocks)
        # Where we cannot see how a block is entered, anything may have been written.
        for block in flow.unreachable.union(routine.entry for routine in self._called_by_abi()):
            reached[block] = _EVERYTHING
        if flow.unknown_jumps:
            reached[1:] = [_EVERYTHING] * (len(reached) - 1)
        queued, queue = set(range(len(reached))), list(range(len(reached)))
        while queue:
            block = heapq.heappop(queue)
            queued.remove(block)
            if block in flow.unreachable:
                continue
            at_end = reached[block] | self.written[block]
            callee = flow.calls.get(block)
            onward = [
                (s, at_end if callee is None else at_end | self.callee_writes[callee])
                for s in flow.successors[block]
            ]
            for successor, mask in onward if callee is None else [*onward, (callee, at_end)]:
                if mask & ~reached[successor]:
                    reached[successor] |= mask
                    if successor not in queued:
                        queued.add(successor)
                        heapq.heappush(queue, successor)
        return reached

    def run(self) -> LifeRanges:
        self._summarise_callees()
        leaving, reached = self._solve_live_out(), self._solve_reaching_writes()
        before, after = [0] * len(self.listing), [0] * len(self.listing)
        abi_calls, tracked, stack = set(self.flow.abi_calls), self.tracked, registers.STACK_POINTER
        guards, needs, writes = self.guards, self.needs, self.writes
        for number, block in enumerate(self.flow.blocks):
            if number == self.flow.padding:
                continue
            checkpoint()
            last, callee = block[-1], self.flow.calls.get(number)
            after[last] = guarded_liveness.total(leaving[number]) | stack
            # R1 counts as live at each block's end, not throughout: hand-written code reuses it.
            needed = guarded_liveness.union(self._across_call(number, leaving[number]), (stack, {}))
            (always, guarded), some = needed, guarded_liveness.total((0, needed[1]))
            for row in reversed(block):
                if guards[row] or (some and writes[row] & (some | registers.PREDICATES)):
                    always, guarded = guarded_liveness.before(
                        (always, guarded), guards[row], needs[row], writes[row], tracked
                    )
                    some = guarded_liveness.total((0, guarded))
                else:
                    always = always & ~writes[row] | needs[row]
                before[row] = always | some
            after[block.start : last] = before[block.start + 1 : block.stop]
            if callee is not None:
                self.reads[last] |= self.callee_reads[callee]
                self.writes[last] |= self.callee_writes[callee]
            mask = reached[number]
            for row in block if mask != _EVERYTHING else ():
                before[row] &= mask
                if row in abi_calls or (row == last and callee is not None):
                    self.reads[row] &= mask | self.listing.instructions[row].reads
                mask |= self.writes[row]
                after[row] &= mask
        return LifeRanges(self.reads, self.writes, before, after)
