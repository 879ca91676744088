"""The parameter or variable that a global address counts from.

Only the upper word is followed, and only through sums and choices: an index reaches it by a carry or a shift.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from sassview.analysis.dataflow.variables import Variable
from sassview.analysis.flow import loops
from sassview.analysis.synchronisation.definitions import Node
from sassview.analysis.synchronisation.reach import Reach
from sassview.model import parameters
from sassview.model.analysis import Analysis
from sassview.model.naming import given
from sassview.model.references import data, synchronisation
from sassview.sass.semantics import build, effects
from sassview.sass.semantics.effects import Load, Set, Space
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import U32
from sassview.toolchain.cancel import checkpoint


class Root(NamedTuple):
    """A parameter or its field, or else a symbol."""

    parameter: int | None
    within: int = 0
    symbol: str = ""
    indirect: bool = False  # the pointer is loaded from where this one points


class _Word(NamedTuple):
    variable: Variable  # the upper word of an address
    indirect: bool


def _upper_words(tree: Expr) -> Iterator[Expr]:
    """The leaves that are added to the upper word of a pair, or to a single word."""
    if tree.op in (Op.REGISTER, Op.CONSTANT, Op.SYMBOL):
        yield tree
    elif tree.op in (Op.JOIN, Op.SELECT, Op.ADD, Op.FIRST, Op.SHUFFLE, Op.PART):
        chosen = {Op.JOIN: tree.args[-1:], Op.SELECT: tree.args[1:], Op.SHUFFLE: tree.args[:1]}
        for each in chosen.get(tree.op, tree.args):
            yield from _upper_words(each)


def _word_of(effect: Set, bit: int) -> Expr:
    """One load of constants may fill several pointers."""
    value = effect.value
    if value.op is not Op.CONSTANT or value.type.words <= 2:
        return value
    return value._replace(
        type=U32, args=(build.add(value.args[0], build.number(4 * (bit - effect.target.detail))),)
    )


class Pointers:
    """Of one function. It is for one thread."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._used = analysis, analysis.section.resources
        self._roots: dict[_Word, frozenset[Root]] = {}

    @cached_property
    def _reach(self) -> Reach:
        return synchronisation.reach(self._analysis)

    @cached_property
    def _words(self) -> dict[int, list[parameters.Word]]:
        return parameters.words_read(self._analysis.section, self._analysis.listing)

    def _in_parameters(self, offset: int) -> Iterator[Root]:
        for number, each in enumerate(self._used.parameters if self._used else ()):
            if 0 <= offset - each.offset < each.size:
                yield Root(number, offset - each.offset)

    def _constant(self, row: int, leaf: Expr) -> Iterator[Root]:
        if leaf.op is Op.SYMBOL or leaf.detail:
            offset = leaf.args[0].number if leaf.args else None
            found = data.constant(self._analysis, leaf.detail, offset) if offset is not None else None
            found = data.symbol(self._analysis, leaf.detail) if leaf.op is Op.SYMBOL else found
            yield from (
                [Root(None, 0, found.name)] if found and found.is_address and found.text is None else ()
            )
        elif (offset := leaf.args[0].number) is None:
            yield from (
                Root(each.parameter, each.within & ~7)
                for each in self._words.get(row, ())[:1]
                if not each.indexed
            )
        elif not (first := offset + leaf.type.bits // 8 - 8) % 8 and self._used:
            yield from self._in_parameters(first - (self._used.parameter_base or 0))

    def _of_write(self, row: int, bit: int) -> Iterator[tuple[Expr, bool]]:
        """Each tree that the register comes from, and whether it is what that points to."""
        for effect in self._analysis.listing.instructions[row].meaning.effects:
            if any(each.registers >> bit & 1 for each in effects.targets(effect)):
                if isinstance(effect, Set):
                    yield _word_of(effect, bit), False
                elif isinstance(effect, Load) and effect.place.space in (Space.GLOBAL, Space.GENERIC):
                    yield effect.place.address, True

    def _sources(self, row: int, tree: Expr, indirect: bool) -> Iterator[Root | _Word]:
        for leaf in _upper_words(tree):
            if leaf.op is Op.REGISTER:
                yield _Word(self._analysis.dataflow.before(row, leaf.detail + leaf.type.words - 1), indirect)
            else:
                found = (each._replace(indirect=indirect) for each in self._constant(row, leaf))
                yield from filter(self._may_point, found)

    def _may_point(self, root: Root) -> bool:
        if root.parameter is None:
            return True
        whole = given.declared(self._analysis)[root.parameter]
        known = whole.fields.get(root.within, whole if whole.size <= data.ADDRESS_BYTES else None)
        return known is None or known.pointer is not False

    def _feeding(self, word: _Word) -> set[Root | _Word]:
        checkpoint()
        return {
            each
            for write in word.variable.writes
            for tree, loaded in self._of_write(write, word.variable.bit)
            for each in self._sources(write, tree, word.indirect or loaded)
        }

    def _solve(self, first: Iterable[_Word]) -> None:
        """Words that feed each other round a loop have the same roots, so each such group is done once."""
        words = [each for each in first if each not in self._roots]
        numbers, feeding = {each: at for at, each in enumerate(words)}, []
        for word in words:
            feeding.append(own := self._feeding(word))
            for each in own:
                if isinstance(each, _Word) and each not in self._roots and each not in numbers:
                    numbers[each] = len(words)
                    words.append(each)
        inputs = [
            [numbers[each] for each in own if isinstance(each, _Word) and each in numbers] for own in feeding
        ]
        for group in loops.components(range(len(words)), inputs, -1):  # each after those that feed it
            roots = self._known(each for at in group for each in feeding[at])
            self._roots.update((words[at], roots) for at in group)

    def _known(self, sources: Iterable[Root | _Word]) -> frozenset[Root]:
        return frozenset[Root]().union(
            *(self._roots.get(each, ()) if isinstance(each, _Word) else [each] for each in sources)
        )

    def of_address(self, row: int, address: Expr) -> frozenset[Root]:
        """Empty if unknown, and several if the code chooses among them."""
        return self._of_sources(frozenset(self._sources(row, address, False)))

    def of_word(self, upper: Variable) -> frozenset[Root]:
        return self._of_sources(frozenset({_Word(upper, False)}))

    def _of_sources(self, first: frozenset[Root | _Word]) -> frozenset[Root]:
        self._solve(each for each in first if isinstance(each, _Word))
        roots = self._known(first)
        # A 64-bit index that is loaded looks like a pointer, unless a real one is there too.
        return frozenset(each for each in roots if not each.indirect) or roots

    def _is_before_parameters(self, word: Node) -> bool:
        if (word.op, word.detail) != (Op.CONSTANT, 0) or word.args[0].op is not Op.NUMBER or not self._used:
            return False
        return bool(word.args[0].detail < (self._used.parameter_base or 0))

    def of_tensor_map(self, row: int, address: Expr) -> frozenset[Root]:
        """A map among the parameters is at an offset from their address, which bank 0 holds before them."""
        found = set[Root]()
        for amount in self._reach.values.where_it_runs(row, address, self._reach.everyone):
            terms = [name for name, factor in amount.terms if factor & U32.mask]
            if len(terms) == 1 and isinstance(terms[0], Node) and self._is_before_parameters(terms[0]):
                found.update(self._in_parameters(amount.lanes[0] & U32.mask))
        return frozenset(found) or self.of_address(row, address)
