"""Whether the value that a guarded write leaves in the other threads can ever matter.

Liveness says yes if any later row reads the register. But in `@P0 LDG R2; FSEL R3, R2, 0, P0` it cannot.
"""

import bisect
import functools
import itertools
from collections.abc import Hashable
from typing import Protocol

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, NEVER, Flow, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics import build
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.tree import LANE_OPS, WARP_OPS, Expr, Op
from sassview.sass.semantics.types import PRED

_MOST_STEPS = 120
_Test = tuple[int, int]  # a predicate's value in one pass through a block, and 1 for its opposite
# In which block and from which row a register has the leftover, in threads for which these tests are false.
_State = tuple[int, int, int, frozenset[_Test]]


def _reads(tree: Expr, false: frozenset[int]) -> int:
    """The registers that it takes where these guards are false."""
    if tree.op is Op.SELECT:
        negated = tree.args[0].op is Op.NOT
        test = tree.args[0].args[0] if negated else tree.args[0]
        for outcome in (0, 1) if test.op is Op.REGISTER else ():
            if test.detail << 1 | negated ^ outcome in false:
                return _reads(tree.args[2 - outcome], false)
    found = tree.registers if tree.op is Op.REGISTER else 0
    for each in tree.args:
        found |= _reads(each, false)
    return found


@functools.lru_cache(maxsize=1 << 14)
def _results(instruction: Instruction, bit: int, false: frozenset[int]) -> tuple[int, ...] | None:
    """The registers that get something of this one. None if it has any other effect."""
    meaning, found = instruction.meaning, list[int]()
    if any(each.op in WARP_OPS | LANE_OPS for each in meaning.nodes()):
        return None
    for effect in meaning.effects:
        if not isinstance(effect, Set) or effect.target.op is not Op.REGISTER:
            return None
        if (meaning.guard.registers | _reads(effect.value, false)) >> bit & 1:
            found += range(effect.target.detail, effect.target.detail + effect.target.type.words)
    return tuple(found)


class _Variables(Protocol):
    listing: Listing
    flow: ControlFlow
    life: LifeRanges

    def touches(self, block: int, bit: int) -> list[int]: ...

    def is_surely_read(self, block: int, bit: int) -> bool: ...


class Leftovers:
    """Those of one function."""

    def __init__(self, variables: _Variables) -> None:
        self._variables = variables
        self._code, self._flow, self._life = variables.listing.instructions, variables.flow, variables.life
        self._found: dict[tuple[int, int], bool] = {}
        self._steps, self._hopeless = dict[_State, list[_State] | None](), set[_State]()
        self._values: dict[tuple[int, int, int], int] = {}
        self._numbers, self._count = dict[Hashable, int](), itertools.count()

    def writer(self, block: int, row: int, bit: int) -> int | None:
        rows, writes = self._variables.touches(block, bit), self._life.writes
        earlier = (rows[at] for at in reversed(range(bisect.bisect_left(rows, row))))
        return next((at for at in earlier if writes[at] >> bit & 1), None)

    def _made(self, row: int | None, bit: int) -> Expr | None:
        return (
            None if row is None or self._code[row].guard != ALWAYS else self._code[row].meaning.value_of(bit)
        )

    def _value(self, block: int, row: int, predicate: int) -> int:
        """Equal for equal tests."""
        if (found := self._values.get(key := (block, row, predicate))) is None:
            test = self._written(block, self.writer(block, row, predicate), predicate)
            found = self._values[key] = self._numbers.setdefault(test, next(self._count))
        return found

    def _written(self, block: int, writer: int | None, predicate: int) -> Hashable:
        """The compiler has few predicates, so it computes a test again, or saves it in a register."""
        tree = self._made(writer, predicate)
        if writer is None or tree is None or tree.op is not Op.COMPARE:
            return block, writer, predicate
        writers = {bit: self.writer(block, writer, bit) for bit in registers.bits(tree.registers)}
        if (
            tree.detail == build.UNEQUAL
            and tree.args[0].op is Op.REGISTER
            and tree.args[1:] == (build.number(0, tree.args[0].type),)
        ):
            saver = writers[tree.args[0].detail]
            saved = self._made(saver, tree.args[0].detail) if len(writers) == 1 else None
            tests = [each for each in saved.args if each.number != 0] if saved and saved.op is Op.JOIN else []
            if saver is not None and [(each.op, each.type) for each in tests] == [(Op.REGISTER, PRED)]:
                return self._written(block, self.writer(block, saver, tests[0].detail), tests[0].detail)
        return block, tree, *writers.values()

    def _test(self, block: int, row: int, guard: int) -> _Test:
        return self._value(block, row, guard >> 1), guard & 1

    def _false(self, block: int, row: int, predicates: int, false: frozenset[_Test]) -> frozenset[int]:
        """The guards on these predicates that are false before a row."""
        if not false or not predicates & registers.PREDICATES:
            return frozenset()
        values = {
            bit: self._value(block, row, bit) for bit in registers.bits(predicates & registers.PREDICATES)
        }
        return frozenset(
            bit << 1 | sign for bit, own in values.items() for sign in (0, 1) if (own, sign) in false
        )

    def _leaving(self, block: int, bit: int, false: frozenset[_Test]) -> list[_State] | None:
        flow, end = self._flow, self._flow.blocks[block].stop
        if not self._life.after[end - 1] >> bit & 1:
            return []
        if self._code[end - 1].flow is Flow.RETURN or flow.unknown_jumps:
            return None
        guards = self._false(block, end, self._life.after[end - 1], false)
        if not guards and any(self._variables.is_surely_read(each, bit) for each in flow.successors[block]):
            return None  # no test is left that could exclude that read
        starts = ((each, flow.blocks[each].start) for each in flow.successors[block])
        return [(*at, bit, frozenset(self._test(*at, each) for each in guards)) for at in starts]

    def _step(self, state: _State) -> list[_State] | None:
        """Up to the register's next row. None if the leftover has an effect there."""
        (block, start, bit, false), life = state, self._life
        rows = self._variables.touches(block, bit)
        if (at := bisect.bisect_left(rows, start)) == len(rows):
            return self._leaving(block, bit, false)
        row = rows[at]
        instruction, guards = self._code[row], self._false(block, row, life.reads[row] & ~(1 << bit), false)
        if instruction.guard == NEVER or instruction.guard in guards:
            return [(block, row + 1, bit, false)]
        if (made := _results(instruction, bit, guards) if life.reads[row] >> bit & 1 else ()) is None:
            return None
        found = [(block, row + 1, each, false) for each in made]
        if not life.writes[row] >> bit & 1 or instruction.doubt or instruction.flow is Flow.CALL:
            return [*found, (block, row + 1, bit, false)]
        if instruction.guard != ALWAYS and instruction.guard ^ 1 not in guards:
            found.append((block, row + 1, bit, false | {self._test(block, row, instruction.guard)}))
        return found

    def _is_seen(self, block: int, row: int, bit: int) -> bool:
        """Or spreads too far to tell. A state that leads to a read is remembered for later searches."""
        start = block, row + 1, bit, frozenset({self._test(block, row, self._code[row].guard)})
        steps, seen, hopeless = self._steps, {start}, self._hopeless
        path, pending = list[_State](), [(start, 0)]
        while pending:
            state, depth = pending.pop()
            path[depth:] = [state]
            if state not in steps:
                steps[state] = self._step(state)
            if (following := steps[state]) is None or not hopeless.isdisjoint(following):
                hopeless.update(path)
                return True
            for each in following:
                if each not in seen:
                    seen.add(each)
                    pending.append((each, depth + 1))
            if len(seen) > _MOST_STEPS:
                return True
        return False

    def _is_defined(self, block: int, row: int, bit: int) -> bool:
        """It is not if only rows under the same guard have set the register."""
        test, at = self._test(block, row, self._code[row].guard), self.writer(block, row, bit)
        while (
            at is not None
            and self._code[at].guard > NEVER
            and self._test(block, at, self._code[at].guard) == test
        ):
            if not self._life.before[at] >> bit & 1:
                return False
            at = self.writer(block, at, bit)
        return True

    def matters(self, row: int, bit: int) -> bool:
        """In doubt, it does."""
        if (row, bit) not in self._found:
            block = self._flow.block_at(row)
            self._found[row, bit] = self._code[row].guard <= NEVER or (
                self._is_defined(block, row, bit) and self._is_seen(block, row, bit)
            )
        return self._found[row, bit]
