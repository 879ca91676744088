"""Variables: the connected life ranges of each register. Each is found when it is first asked for."""

import bisect
import weakref
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

from sassview.analysis.dataflow.leftovers import Leftovers
from sassview.analysis.flow import paths
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, Flow
from sassview.sass.listing import Listing
from sassview.toolchain.cancel import checkpoint, paced

# A part of one block in which a register keeps its variable. From the start, it is the block's number.
# From a cut, which is a write that begins a new life range, it is that row's complement, and so negative.
Stretch = int


@dataclass(frozen=True)
class Variable:
    """The writes of one register that share a read, with all their reads."""

    bit: int
    first: int  # the row of its first write, or else of its first use
    enters: bool  # whether on some path it is read before any of its writes
    writes: tuple[int, ...]
    uses: tuple[int, ...]
    passed: bool  # to or from a caller or a callee

    def __hash__(self) -> int:
        return hash((self.bit, self.first))


class Variables:
    """Those of one function. Threads may share it: at worst two of them find the same variable."""

    def __init__(self, listing: Listing, flow: ControlFlow, life: LifeRanges) -> None:
        self.listing, self.flow, self.life = listing, flow, life
        self._touches: dict[tuple[int, int], list[int]] = {}
        self._stretches: dict[tuple[int, int], Stretch] = {}  # after a row that touches a register
        self._found: defaultdict[int, dict[Stretch, Variable]] = defaultdict(dict)
        self._stopping: set[tuple[int, int]] = set()  # live at a block's end, but only for what cannot matter
        self._needed: defaultdict[int, dict[int, bool]] = defaultdict(dict)
        self._leftovers = Leftovers(weakref.proxy(self))  # a cycle would keep the whole listing
        self._entries = {routine.entry for routine in flow.routines}

    @cached_property
    def _marked(self) -> list[int]:
        return list(map(or_, self.life.reads, self.life.writes))

    @cached_property
    def _touched(self) -> list[int]:
        return [reduce(or_, self._marked[rows.start : rows.stop]) for rows in paced(self.flow.blocks)]

    @cached_property
    def _surely_needed(self) -> list[int]:
        """By block, the registers that reach a read with no write on the way. That spares most searches."""
        life, read, passed = self.life, [], []
        for rows in paced(self.flow.blocks):
            own, kept = 0, life.before[rows.start]
            for row in rows:
                own, kept = own | life.reads[row] & kept, kept & ~life.writes[row]
            read.append(own)
            passed.append(kept & life.after[rows[-1]])
        later = paths.spread(read, passed, self.flow.predecessors, range(len(read))[::-1])
        return [own | kept & rest for own, kept, rest in zip(read, passed, later, strict=True)]

    def is_surely_read(self, block: int, bit: int) -> bool:
        """Whether what the register holds at a block's start reaches a read, with no write on the way."""
        return bool(self._surely_needed[block] >> bit & 1)

    def before(self, row: int, bit: int) -> Variable:
        """The one that the row reads, or would."""
        return self._variable(bit, self._stretch(self.flow.block_at(row), row, bit))

    def after(self, row: int, bit: int) -> Variable:
        """The one that the row writes, or else passes on."""
        return self._variable(bit, self._stretch(self.flow.block_at(row), row + 1, bit))

    def survives(self, row: int, bit: int) -> bool:
        """Whether the register's old value may still be read after a row that writes it."""
        life, instruction = self.life, self.listing.instructions[row]
        if not (life.before[row] & life.after[row]) >> bit & 1:
            return False
        if instruction.flow is Flow.CALL:
            return True
        if instruction.guard == ALWAYS or instruction.doubt:
            return instruction.guard != ALWAYS or not life.reads[row] >> bit & 1
        return self._leftovers.matters(row, bit)

    def leaves(self, block: int, bit: int) -> bool:
        """Whether another block may read what the register holds at this one's end."""
        last = self.flow.blocks[block][-1]
        if not self.life.after[last] >> bit & 1:
            return False
        self.after(last, bit)
        return (block, bit) not in self._stopping

    def touches(self, block: int, bit: int) -> list[int]:
        """The rows of a block that read or write a register."""
        if not self._touched[block] >> bit & 1:
            return []
        if (found := self._touches.get((block, bit))) is None:
            rows, marked, mask = self.flow.blocks[block], self._marked, 1 << bit
            found = self._touches[block, bit] = [row for row in rows if marked[row] & mask]
        return found

    def writer(self, block: int, row: int, bit: int) -> int | None:
        """The last row of the block before this one that may write the register."""
        return self._leftovers.writer(block, row, bit)

    def _is_cut(self, row: int, bit: int) -> bool:
        """Under a guard that takes a search, so it is asked only of the writes that decide something."""
        return bool(self.life.writes[row] >> bit & 1) and not self.survives(row, bit)

    def _stretch(self, block: int, row: int, bit: int) -> Stretch:
        """The one that leads up to a row, which may be the one after the block's end."""
        rows, known, found = self.touches(block, bit), self._stretches, block
        end = at = bisect.bisect_left(rows, row)
        while at:
            at -= 1
            if (rows[at], bit) in known or self._is_cut(rows[at], bit):
                found = known.get((rows[at], bit), ~rows[at])
                break
        for each in rows[at:end]:
            known[each, bit] = found
        return found

    def _variable(self, bit: int, start: Stretch) -> Variable:
        found = self._found[bit]
        if start not in found:
            writes, uses = list[int](), list[int]()
            stretches, enters, passed = self._connected(bit, start, writes, uses)
            code = self.listing.instructions
            passed |= any(
                code[at].flow is Flow.CALL and not (code[at].reads & registers.PREDICATES) >> bit & 1
                for at in (*writes, *uses)
                if at not in self.flow.jumps
            )
            first = min(writes or uses or [self.flow.blocks[min(stretches)].start])
            variable = Variable(
                bit, first, enters or not writes, tuple(sorted(writes)), tuple(sorted(uses)), passed
            )
            found.update(dict.fromkeys(stretches, variable))
        return found[start]

    def _follow(self, block: int, stretch: Stretch, bit: int, writes: list[int], uses: list[int]) -> bool:
        """Notes a stretch's rows, and tells whether it reaches the block's end."""
        rows, life, start = self.touches(block, bit), self.life, 0
        if stretch < 0:
            writes.append(~stretch)
            start = bisect.bisect_right(rows, ~stretch)
        for at in range(start, len(rows)):
            if life.reads[row := rows[at]] >> bit & 1:
                uses.append(row)
            if life.writes[row] >> bit & 1:
                if not self.survives(row, bit):
                    return False
                writes.append(row)
        return True

    def _is_read(self, block: int, bit: int) -> bool | None:
        """Whether the block reads what enters it, or else overwrites it. None if it does neither."""
        for row in self.touches(block, bit):
            if self.life.reads[row] >> bit & 1:
                return True
            if not self.survives(row, bit):
                return False
        return None

    def is_needed(self, bit: int, block: int) -> bool:
        """Whether a read may see what the register holds when the block starts."""
        surely, known, mask = self._surely_needed, self._needed[bit], 1 << bit
        if surely[block] & mask or block in known:
            return known.get(block, True)
        (first, last), touched, flow = self._at_edges, self._touched, self.flow
        found, pending, passing, needing = {block: False}, [block], set[int](), list[int]()
        for at in pending:
            is_read = self._is_read(at, bit) if touched[at] & mask else None
            if is_read is None and last[at] & mask:
                passing.add(at)
                is_read = at in self._open_ends
                for each in flow.successors[at]:
                    if not first[each] & mask or each in found:
                        continue
                    if surely[each] & mask or each in known:
                        is_read = is_read or known.get(each, True)
                    else:
                        found[each] = False
                        pending.append(each)
            if is_read:
                found[at] = True
                needing.append(at)
        for at in needing:
            for each in flow.predecessors[at] if first[at] & mask else ():
                if each in passing and not found[each]:
                    found[each] = True
                    needing.append(each)
        known |= found
        return found[block]

    @cached_property
    def _open_ends(self) -> set[int]:
        code, flow = self.listing.instructions, self.flow
        return {
            at
            for at, rows in enumerate(flow.blocks)
            if flow.unknown_jumps or code[rows[-1]].flow is Flow.RETURN
        }

    @cached_property
    def _at_edges(self) -> tuple[list[int], list[int]]:
        """What is live at each block's start, and at its end."""
        life, blocks = self.life, self.flow.blocks
        return [life.before[each.start] for each in blocks], [life.after[each[-1]] for each in blocks]

    def _connected(
        self, bit: int, start: Stretch, writes: list[int], uses: list[int]
    ) -> tuple[set[Stretch], bool, bool]:
        """A register that is held for long passes through thousands of blocks that do not touch it."""
        flow, (first, last), mask = self.flow, self._at_edges, 1 << bit
        touched, surely, open_ends = self._touched, self._surely_needed, self._open_ends
        predecessors, successors, needed = flow.predecessors, flow.successors, self._needed[bit]
        seen, pending, enters, passed = {start}, [start], False, False
        for block in pending:
            if (stretch := block) < 0:
                checkpoint()
                block = flow.block_at(~stretch)
            elif first[block] & mask and (
                surely[block] & mask or needed.get(block) or self.is_needed(bit, block)
            ):
                for each in predecessors[block]:
                    if not last[each] & mask:
                        enters = True
                        continue
                    if touched[each] & mask:
                        each = self._stretch(each, flow.blocks[each].stop, bit)
                    if each not in seen:
                        seen.add(each)
                        pending.append(each)
                if block in self._entries:
                    enters = passed = True
                passed = passed or bool(flow.unknown_jumps)
            if touched[block] & mask and not self._follow(block, stretch, bit, writes, uses):
                continue
            if last[block] & mask:
                goes_on = block in open_ends
                passed = passed or goes_on
                for each in successors[block]:
                    if first[each] & mask and (
                        surely[each] & mask or needed.get(each) or self.is_needed(bit, each)
                    ):
                        goes_on = True
                        if each not in seen:
                            seen.add(each)
                            pending.append(each)
                if not goes_on:
                    self._stopping.add((block, bit))
        return seen, enters, passed
