"""Which two variables are the words of one 64-bit value. The compiler puts them in any two registers.

The evidence is where their values meet in the trees of a few rows near their writes and uses.
"""

import bisect
import functools
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from sassview.analysis.dataflow import terms
from sassview.analysis.dataflow.lifting import Lifter
from sassview.analysis.dataflow.values import Value, fingerprint, look, on_floats
from sassview.analysis.dataflow.variables import Variable
from sassview.sass import registers
from sassview.sass.instruction import NEVER, Instruction
from sassview.sass.semantics import effects
from sassview.sass.semantics.effects import Async, Atomic, Barrier, Set
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import F64

Pair = tuple[Variable, Variable]  # the lower and the upper word
_Met = tuple[Value, Value] | int  # two words, or the offset of a constant that is used as 64 bits
_WRITES, _USES, _ONWARD, _DEEPEST = 2, 4, 8, 3
_WORDS = registers.GPR.mask | registers.UGPR.mask


@functools.lru_cache(maxsize=1 << 14)
def _may_pair(instruction: Instruction) -> bool:
    """Work on narrow floats does not, so it is never lifted for this."""
    nodes = instruction.meaning.nodes()
    return instruction.guard != NEVER and not any(
        each.op is Op.MMA or (on_floats(each) and each.args[0].type.bits < 64) for each in nodes
    )


def _in_tree(tree: Expr, depth: int = 0) -> Iterator[_Met]:
    if tree.type.bits == 64:
        if (found := look(tree)).op is Op.CONSTANT and found.detail == 0 and found.args[0].op is Op.NUMBER:
            yield found.args[0].detail
        if tree.op is Op.VALUE and tree.detail.words:
            yield tree.detail.words
            if tree.detail.tree is not None and depth < _DEEPEST:
                yield from _in_tree(tree.detail.tree, depth + 1)
        elif tree.op is Op.JOIN and len(tree.args) == 2 and not tree.args[0].type.is_float:
            low, high = map(terms.bare, tree.args)
            if low.op is high.op is Op.VALUE:
                yield low.detail, high.detail
    for each in tree.args:
        yield from _in_tree(each, depth)


def _is_copy(tree: Expr) -> bool:
    """Moving 64 bits at once does not make them one value."""
    return terms.bare(tree).op in (Op.VALUE, Op.CONSTANT, Op.JOIN, Op.NUMBER) and tree.type != F64


class Pairs:
    """Those of one function. The answers do not depend on the order of the questions."""

    def __init__(self, lifter: Lifter) -> None:
        self._lifter, self._variables, self._code = lifter, lifter.variables, lifter.listing.instructions
        self._met: dict[int, list[_Met]] = {}
        self._partners: dict[Variable, Pair | None] = {}

    def _completed(self, row: int, high: Value) -> Iterator[_Met]:
        """An upper word's lower one is made by the row that gives the carry, or is the register below."""
        upper, lifter = look(high.leaf()), self._lifter
        if upper.op is Op.PART and upper.detail == 32 and upper.args[0].type.bits == 64:
            block, wanted = lifter.flow.block_at(row), fingerprint(upper.args[0], 32)
            for bit in registers.bits(self._code[row].reads):
                source = lifter.writer(block, row, bit)
                made = () if source is None else lifter.row(source).words.values()
                yield from ((each, high) for each in made if each.fingerprint == wanted)

    def _meetings(self, row: int) -> Iterator[_Met]:
        lifted = self._lifter.row(row)
        for each in lifted.results:
            assert each.tree is not None
            if not _is_copy(each.tree):
                yield from _in_tree(each.leaf() if each.type.bits == 64 else each.tree)
                yield from self._completed(row, each)
        yield from (found for tree in lifted.operands for found in _in_tree(tree))
        for effect in lifted.effects:
            trees = [each.address for each in effects.places(effect)]
            if isinstance(effect, Barrier | Async):
                trees += (each for name, each in effect.inputs.items() if name in ("state", "policy"))
            elif isinstance(effect, Atomic) and effect.reduction and effect.reduction.type:
                trees += effect.operands if effect.reduction.type.bits == 64 else ()
            elif isinstance(effect, effects.Store):
                trees += (each for each in effect.values if not _is_copy(look(each)))
            elif isinstance(effect, effects.Branch) and effect.target:
                trees.append(effect.target)
            elif isinstance(effect, Set) and effect.value.op is not Op.MMA:
                trees.append(effect.value)
            yield from (found for tree in trees for found in _in_tree(tree))

    def _readers(self, row: int) -> Iterator[int]:
        """Of what it writes, in its block."""
        life, block = self._lifter.life, self._lifter.flow.block_at(row)
        for bit in registers.bits(life.writes[row]):
            rows = self._variables.touches(block, bit)
            for at in islice(rows, bisect.bisect_right(rows, row), None):
                if life.reads[at] >> bit & 1:
                    yield at
                if life.writes[at] >> bit & 1:
                    break

    def _near(self, starts: Iterable[int]) -> Iterator[_Met]:
        seen = set[int]()
        for start in starts:
            pending = [start]
            for row in islice(pending, _ONWARD):
                if row not in seen and _may_pair(self._code[row]):
                    seen.add(row)
                    if row not in self._met:
                        self._met[row] = list(self._meetings(row))
                    yield from self._met[row]
                    pending += islice(self._readers(row), _USES)

    def _is_local(self, variable: Variable) -> bool:
        rows, block_at = (*variable.writes, *variable.uses), self._lifter.flow.block_at
        return len(variable.writes) == 1 and block_at(min(rows)) == block_at(max(rows))

    def _partner(self, variable: Variable) -> Pair | None:
        if variable not in self._partners:
            votes, owner = Counter[Pair](), self._lifter.variable
            for met in self._near((*variable.writes[:_WRITES], *variable.uses[:_USES])):
                if (
                    isinstance(met, tuple)
                    and variable.bit in (met[0].bit, met[1].bit)
                    and met[0].bit != met[1].bit
                    and all(each.bit >= 0 for each in met)
                ):
                    votes[owner(met[0]), owner(met[1])] += 1

            def fit(pair: Pair) -> tuple[bool, int, int]:
                return self._is_local(pair[0]) == self._is_local(pair[1]), pair[1].first, votes[pair]

            own = (each for each in votes if variable in each and each[0].uses and each[1].uses)
            self._partners[variable] = max(own, key=fit, default=None)
        return self._partners[variable]

    def _mutual(self, pair: Pair | None) -> Pair | None:
        return pair if pair and all(self._partner(each) == pair for each in pair) else None

    def _replaces(self, pair: Pair, early: Variable) -> bool:
        """Whether the pair's upper word takes over from this one, as in the rows of a long product."""
        if not self._is_local(early) or early.first > pair[1].first:
            return False
        live = self._lifter.life.after[early.first : early.uses[-1]]
        return pair[1].bit == early.bit or not any(each >> pair[1].bit & 1 for each in live)

    def of(self, variable: Variable) -> Pair | None:
        """A word that is not the pair's lower one counts as its upper one."""
        if not _WORDS >> variable.bit & 1:
            return None
        own = self._partner(variable)
        if own is None or self._mutual(own):
            return own
        pair = self._mutual(self._partner(own[0])) if own[1] == variable else None
        return pair if pair and pair[0] == own[0] and self._replaces(pair, variable) else None

    def is_wide_constant(self, offset: int, rows: Iterable[int]) -> bool:
        """Whether eight bytes of bank 0, whose upper half these rows read, are used as one value."""

        def starts() -> Iterator[int]:
            for row in rows:
                yield row
                if self._code[row].meaning.operation is Op.CONSTANT:
                    for bit in registers.bits(self._code[row].writes):
                        yield from self._variables.after(row, bit).uses[:_USES]

        return offset in self._near(starts())
