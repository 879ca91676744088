"""Variables: the connected life ranges of each register. Each is found when it is first asked for."""

import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice
from operator import or_

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, NEVER, Flow
from sassview.sass.listing import Listing
from sassview.toolchain.cancel import checkpoint

# A stretch of one block in which a register keeps its variable: the block, and how many writes that end a
# life range lie before it there.
Stretch = tuple[int, int]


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
        self._touches: dict[int, dict[int, list[int]]] = {}
        self._cuts: dict[tuple[int, int], list[int]] = {}
        self._found: defaultdict[int, dict[Stretch, Variable]] = defaultdict(dict)
        self._entries = {routine.entry for routine in flow.routines}

    @cached_property
    def _touched(self) -> list[int]:
        reads, writes = self.life.reads, self.life.writes
        return [
            reduce(or_, writes[rows.start : rows.stop], reduce(or_, reads[rows.start : rows.stop]))
            for rows in self.flow.blocks
        ]

    def before(self, row: int, bit: int) -> Variable:
        """The one that the row reads, or would."""
        block = self.flow.block_at(row)
        return self._variable(bit, (block, bisect.bisect_left(self._ends(block, bit), row)))

    def after(self, row: int, bit: int) -> Variable:
        """The one that the row writes, or else passes on."""
        block = self.flow.block_at(row)
        return self._variable(bit, (block, bisect.bisect_right(self._ends(block, bit), row)))

    def survives(self, row: int, bit: int) -> bool:
        """Whether the register's old value may still be read after a row that writes it."""
        life, instruction = self.life, self.listing.instructions[row]
        if not (life.before[row] & life.after[row]) >> bit & 1:
            return False
        if instruction.flow is Flow.CALL or not life.reads[row] >> bit & 1:
            return True
        if instruction.guard == ALWAYS:
            return False
        return self.is_read_unguarded(row, bit) and not self._is_set_only_under_guard(row, bit)

    def _is_set_only_under_guard(self, row: int, bit: int) -> bool:
        """Whether the register has no value in the threads that skip this row."""
        code, life, block = self.listing.instructions, self.life, self.flow.block_at(row)
        guard, rows = code[row].guard, self.touches(block, bit)
        tests = self.touches(block, guard >> 1) if guard > NEVER else []
        earlier = reversed(tests[: bisect.bisect_left(tests, row)])
        changed = next((at for at in earlier if life.writes[at] >> (guard >> 1) & 1), -1)
        for at in reversed(rows[: bisect.bisect_left(rows, row)]):
            if life.writes[at] >> bit & 1:
                if code[at].guard != guard or at <= changed:
                    return False
                if not life.before[at] >> bit & 1:
                    return True
        return False

    def is_read_unguarded(self, row: int, bit: int) -> bool:
        """Whether a thread that skips this guarded write may read the register afterwards."""
        code, life, block = self.listing.instructions, self.life, self.flow.block_at(row)
        guard, rows = code[row].guard, self.touches(block, bit)
        tests = self.touches(block, guard >> 1) if guard > NEVER else []
        later = islice(tests, bisect.bisect_left(tests, row), None)
        changed = next((at for at in later if life.writes[at] >> (guard >> 1) & 1), len(code))
        for at in islice(rows, bisect.bisect_right(rows, row), None):
            if not life.before[at] >> bit & 1:
                return False
            if code[at].guard != guard or at > changed:
                return True
        return bool(life.after[self.flow.blocks[block][-1]] >> bit & 1)

    def touches(self, block: int, bit: int) -> list[int]:
        """The rows of a block that read or write a register."""
        if not self._touched[block] >> bit & 1:
            return []
        if block not in self._touches:
            found = defaultdict(list)
            for row in self.flow.blocks[block]:
                for each in registers.bits(self.life.reads[row] | self.life.writes[row]):
                    found[each].append(row)
            self._touches[block] = found
        return self._touches[block][bit]

    def _ends(self, block: int, bit: int) -> list[int]:
        """The rows of a block that begin a new life range."""
        if not self._touched[block] >> bit & 1:
            return []
        if (block, bit) not in self._cuts:
            written = (row for row in self.touches(block, bit) if self.life.writes[row] >> bit & 1)
            self._cuts[block, bit] = [row for row in written if not self.survives(row, bit)]
        return self._cuts[block, bit]

    def _variable(self, bit: int, start: Stretch) -> Variable:
        found = self._found[bit]
        if start not in found:
            stretches, enters, passed = self._connected(bit, start)
            writes, uses = set[int](), set[int]()
            for stretch in stretches:
                for at, is_write in self._accesses(bit, stretch):
                    (writes if is_write else uses).add(at)
            code = self.listing.instructions
            passed |= any(
                code[at].flow is Flow.CALL and not (code[at].reads & registers.PREDICATES) >> bit & 1
                for at in writes | uses
                if at not in self.flow.jumps
            )
            first = min(writes or uses or [self.flow.blocks[min(stretches)[0]].start])
            variable = Variable(
                bit, first, enters or not writes, tuple(sorted(writes)), tuple(sorted(uses)), passed
            )
            found.update(dict.fromkeys(stretches, variable))
        return found[start]

    def _accesses(self, bit: int, stretch: Stretch) -> Iterator[tuple[int, bool]]:
        block, number = stretch
        if not (rows := self.touches(block, bit)):
            return
        ends = self._ends(block, bit)
        first, last = ends[number - 1] if number else -1, ends[number] if number < len(ends) else rows[-1] + 1
        for row in rows[bisect.bisect_left(rows, first) : bisect.bisect_right(rows, last)]:
            if row != last and self.life.writes[row] >> bit & 1:
                yield row, True
            if row != first and self.life.reads[row] >> bit & 1:
                yield row, False

    def _connected(self, bit: int, start: Stretch) -> tuple[set[Stretch], bool, bool]:
        checkpoint()
        flow, before, after, mask = self.flow, self.life.before, self.life.after, 1 << bit
        seen, pending, enters, passed = {start}, [start], False, False
        while pending:
            block, number = pending.pop()
            rows, near = flow.blocks[block], []
            if not number and before[rows.start] & mask:
                sources = [each for each in flow.predecessors[block] if after[flow.blocks[each][-1]] & mask]
                near += [(each, len(self._ends(each, bit))) for each in sources]
                enters |= len(sources) < len(flow.predecessors[block]) or block in self._entries
                passed |= block in self._entries or bool(flow.unknown_jumps)
            if after[rows[-1]] & mask and number == len(self._ends(block, bit)):
                near += [
                    (each, 0) for each in flow.successors[block] if before[flow.blocks[each].start] & mask
                ]
                passed |= self.listing.instructions[rows[-1]].flow is Flow.RETURN or bool(flow.unknown_jumps)
            pending += [each for each in near if each not in seen]
            seen.update(near)
        return seen, enters, passed
