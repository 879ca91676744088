"""The parameter or variable that a global address counts from.

Only the upper word is followed, and only through sums and choices: an index reaches it by a carry or a shift.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from sassview.analysis.dataflow.variables import Variable
from sassview.analysis.synchronisation.definitions import Node
from sassview.analysis.synchronisation.reach import Reach
from sassview.model import parameters
from sassview.model.analysis import Analysis
from sassview.model.naming import given
from sassview.model.references import data, synchronisation
from sassview.sass.semantics import effects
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


def _upper_words(tree: Expr) -> Iterator[Expr]:
    """The leaves that are added to the upper word of a pair, or to a single word."""
    if tree.op in (Op.REGISTER, Op.CONSTANT, Op.SYMBOL):
        yield tree
    elif tree.op in (Op.JOIN, Op.SELECT, Op.ADD, Op.FIRST, Op.SHUFFLE, Op.PART):
        chosen = {Op.JOIN: tree.args[-1:], Op.SELECT: tree.args[1:], Op.SHUFFLE: tree.args[:1]}
        for each in chosen.get(tree.op, tree.args):
            yield from _upper_words(each)


class Pointers:
    """Of one function. It is for one thread."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._used = analysis, analysis.section.resources
        self._roots: dict[tuple[Variable, bool], frozenset[Root]] = {}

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
            yield from [Root(None, 0, found.name)] if found and found.is_address else ()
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
                if isinstance(effect, Set) and effect.value.op is Op.CONSTANT and effect.value.type.words > 2:
                    offset = effect.value.args[0].number
                    word = None if offset is None else offset + 4 * (bit - effect.target.detail)
                    yield (
                        effect.value._replace(
                            type=U32, args=(Expr(Op.NUMBER, U32, (), word),) if word else effect.value.args
                        ),
                        False,
                    )
                elif isinstance(effect, Set):
                    yield effect.value, False
                elif isinstance(effect, Load) and effect.place.space in (Space.GLOBAL, Space.GENERIC):
                    yield effect.place.address, True

    def of_address(self, row: int, address: Expr) -> frozenset[Root]:
        """Empty if unknown, and several if the code chooses among them."""
        checkpoint()
        found, pending, seen = set[Root](), [(row, address, False)], set[tuple[Variable, bool]]()
        first = []
        for at, tree, indirect in pending:
            for leaf in _upper_words(tree):
                if leaf.op is not Op.REGISTER:
                    found.update(each._replace(indirect=indirect) for each in self._constant(at, leaf))
                    continue
                bit = leaf.detail + leaf.type.words - 1
                key = self._analysis.dataflow.before(at, bit), indirect
                first += [key] if tree is address else []
                if key in self._roots:
                    found |= self._roots[key]
                elif key not in seen:
                    seen.add(key)
                    pending += [
                        (write, source, indirect or loaded)
                        for write in key[0].writes
                        for source, loaded in self._of_write(write, bit)
                    ]
        declared = given.declared(self._analysis)
        roots = frozenset(
            each
            for each in found
            if each.parameter is None
            or declared[each.parameter].fields.get(each.within, declared[each.parameter]).pointer is not False
            or (
                declared[each.parameter].size > data.ADDRESS_BYTES
                and each.within not in declared[each.parameter].fields
            )
        )
        if len(first) == 1 and address.op is Op.REGISTER:
            self._roots[first[0]] = roots
        # A 64-bit index that is loaded looks like a pointer, unless a real one is there too.
        return frozenset(each for each in roots if not each.indirect) or roots

    def of_tensor_map(self, row: int, address: Expr) -> frozenset[Root]:
        """A map among the parameters is at an offset from their address, which bank 0 holds before them."""
        found, base = set[Root](), self._used.parameter_base or 0 if self._used else 0
        for amount in self._reach.values.where_it_runs(row, address, self._reach.everyone):
            terms = [name for name, factor in amount.terms if factor & U32.mask]
            word = terms[0] if len(terms) == 1 else None
            is_launch_word = isinstance(word, Node) and (word.op, word.detail) == (Op.CONSTANT, 0)
            if is_launch_word and word.args[0].op is Op.NUMBER and word.args[0].detail < base:
                found.update(self._in_parameters(amount.lanes[0] & U32.mask))
        return frozenset(found) or self.of_address(row, address)
