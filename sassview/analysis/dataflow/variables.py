"""Variables: the connected life ranges of each register. Each is found when it is first asked for."""

import bisect
from collections import defaultdict
from collections.abc import Iterator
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

# A stretch of one block in which a register keeps its variable: the block, plus the number of blocks for each
# write that ends a life range before it there.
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
        self._cuts: dict[tuple[int, int], list[int]] = {}
        self._found: defaultdict[int, dict[Stretch, Variable]] = defaultdict(dict)
        self._stopping: set[tuple[int, int]] = set()  # live at a block's end, but only for what cannot matter
        self._needed: defaultdict[int, dict[int, bool]] = defaultdict(dict)
        self._wanted: defaultdict[int, dict[int, bool]] = defaultdict(dict)  # live at the start, and needed
        self._cut_counts: defaultdict[int, dict[int, int]] = defaultdict(dict)
        self._leftovers = Leftovers(listing, flow, life, self.touches)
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

    def before(self, row: int, bit: int) -> Variable:
        """The one that the row reads, or would."""
        block = self.flow.block_at(row)
        return self._variable(
            bit, block + len(self.flow.blocks) * bisect.bisect_left(self._ends(block, bit), row)
        )

    def after(self, row: int, bit: int) -> Variable:
        """The one that the row writes, or else passes on."""
        block = self.flow.block_at(row)
        return self._variable(
            bit, block + len(self.flow.blocks) * bisect.bisect_right(self._ends(block, bit), row)
        )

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

    def _ends(self, block: int, bit: int) -> list[int]:
        """The rows of a block that begin a new life range."""
        if not (rows := self.touches(block, bit)):
            return []
        if (block, bit) not in self._cuts:
            checkpoint()
            written = (row for row in rows if self.life.writes[row] >> bit & 1)
            self._cuts[block, bit] = [row for row in written if not self.survives(row, bit)]
        return self._cuts[block, bit]

    def _variable(self, bit: int, start: Stretch) -> Variable:
        found = self._found[bit]
        if start not in found:
            stretches, enters, passed = self._connected(bit, start)
            writes, uses = set[int](), set[int]()
            touched, size, mask = self._touched, len(self.flow.blocks), 1 << bit
            for stretch in [each for each in stretches if touched[each % size] & mask]:
                for at, is_write in self._accesses(bit, stretch):
                    (writes if is_write else uses).add(at)
            code = self.listing.instructions
            passed |= any(
                code[at].flow is Flow.CALL and not (code[at].reads & registers.PREDICATES) >> bit & 1
                for at in writes | uses
                if at not in self.flow.jumps
            )
            first = min(writes or uses or [self.flow.blocks[min(each % size for each in stretches)].start])
            variable = Variable(
                bit, first, enters or not writes, tuple(sorted(writes)), tuple(sorted(uses)), passed
            )
            found.update(dict.fromkeys(stretches, variable))
        return found[start]

    def _accesses(self, bit: int, stretch: Stretch) -> Iterator[tuple[int, bool]]:
        number, block = divmod(stretch, len(self.flow.blocks))
        if not (rows := self.touches(block, bit)):
            return
        ends = self._ends(block, bit)
        first, last = ends[number - 1] if number else -1, ends[number] if number < len(ends) else rows[-1] + 1
        for row in rows[bisect.bisect_left(rows, first) : bisect.bisect_right(rows, last)]:
            if row != last and self.life.writes[row] >> bit & 1:
                yield row, True
            if row != first and self.life.reads[row] >> bit & 1:
                yield row, False

    def is_needed(self, bit: int, block: int) -> bool:
        """Whether a read may see what the register holds when the block starts."""
        if (surely := self._surely_needed)[block] >> bit & 1:
            return True
        needed, flow, life = self._needed[bit], self.flow, self.life
        pending, parents = [block], {block: block}
        while pending and block not in needed:
            at = pending.pop()
            rows, ends, last = self.touches(at, bit), self._ends(at, bit), flow.blocks[at][-1]
            is_read = any(life.reads[row] >> bit & 1 for row in rows if not ends or row <= ends[0])
            goes_on = not ends and life.after[last] >> bit & 1
            if needed.get(at) or surely[at] >> bit & 1 or is_read or (goes_on and at in self._open_ends):
                while at not in needed or at != block:
                    needed[at], at = True, parents[at]
            elif goes_on:
                live = (
                    each for each in flow.successors[at] if life.before[flow.blocks[each].start] >> bit & 1
                )
                fresh = [each for each in live if each not in parents and needed.get(each, True)]
                parents |= dict.fromkeys(fresh, at)
                pending += fresh
        if block not in needed:
            needed.update(dict.fromkeys(parents, False))
        return needed[block]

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

    def _connected(self, bit: int, start: Stretch) -> tuple[set[Stretch], bool, bool]:
        """A register that is held for long passes through thousands of blocks that do not touch it."""
        checkpoint()
        flow, (first, last), mask = self.flow, self._at_edges, 1 << bit
        touched, surely, open_ends = self._touched, self._surely_needed, self._open_ends
        predecessors, successors, size = flow.predecessors, flow.successors, len(flow.blocks)
        cuts, wanted = self._cut_counts[bit], self._wanted[bit]

        def count_cuts(block: int) -> int:
            cuts[block] = found = len(self._ends(block, bit)) if touched[block] & mask else 0
            return found

        def is_wanted(block: int) -> bool:
            wanted[block] = found = bool(
                first[block] & mask and (surely[block] & mask or self.is_needed(bit, block))
            )
            return found

        seen, pending, enters, passed = {start}, [start], False, False
        for stretch in pending:
            block = stretch % size
            if stretch < size and (wanted[block] if block in wanted else is_wanted(block)):
                for each in predecessors[block]:
                    if not last[each] & mask:
                        enters = True
                    elif (
                        near := each + size * (cuts[each] if each in cuts else count_cuts(each))
                    ) not in seen:
                        seen.add(near)
                        pending.append(near)
                if block in self._entries:
                    enters = passed = True
                passed = passed or bool(flow.unknown_jumps)
            if last[block] & mask and stretch // size == (
                cuts[block] if block in cuts else count_cuts(block)
            ):
                goes_on = block in open_ends
                passed = passed or goes_on
                for each in successors[block]:
                    if wanted[each] if each in wanted else is_wanted(each):
                        goes_on = True
                        if each not in seen:
                            seen.add(each)
                            pending.append(each)
                if not goes_on:
                    self._stopping.add((block, bit))
        return seen, enters, passed
