"""What the code tells of parameters that no file describes: which are pointers, to what, and which floats."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sassview.analysis.dataflow.lifting import Lifter
from sassview.analysis.dataflow.purposes import Purpose, Purposes
from sassview.analysis.dataflow.variables import Variable
from sassview.model.analysis import Analysis
from sassview.model.pseudo.constants import Constants
from sassview.sass.semantics import effects
from sassview.sass.semantics.effects import Async, Load, Set, Space
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import BF16, F16, F32, F64, PRED, S32, U8, U16, U32, Type
from sassview.toolchain.cancel import checkpoint

_KEEPING = (Op.ADD, Op.SELECT, Op.FIRST, Op.SHUFFLE)
_MOST_VISITS = 20_000


class Guesses(NamedTuple):
    """By offset in constant bank 0."""

    pointers: dict[int, Type | None]  # their elements; None for further pointers
    floats: dict[int, Type]
    wide: set[int]  # of values of 64 bits
    usual: Type  # the elements of a pointer of which nothing is known


def _terms(tree: Expr, word: int) -> Iterator[tuple[Expr, int]]:
    """The registers and constants, each with a word, that are added unscaled to make one word of a tree."""
    if tree.op in (Op.REGISTER, Op.CONSTANT):
        yield tree, word
    elif tree.op in _KEEPING:
        for each in tree.args[: 1 if tree.op is Op.SHUFFLE else None]:
            yield from _terms(each, word) if each.type != PRED else ()
    elif tree.op is Op.PART and not tree.detail % 32:
        yield from _terms(tree.args[0], word + tree.detail // 32)
    elif tree.op is Op.JOIN and all(each.type.bits == 32 for each in tree.args):
        yield from _terms(tree.args[word], 0)


def _usual(analysis: Analysis) -> Type:
    kinds = Counter[Type]()
    for instruction in set(analysis.listing.instructions):
        products = [each.product for each in instruction.meaning.effects if isinstance(each, Async)]
        for node in instruction.meaning.nodes():
            products += [node.detail] * (node.op is Op.MMA)
            kinds[node.type] += node.op in (Op.ADD, Op.MULTIPLY, Op.FMA, Op.MAXIMUM) and node.type.is_float
        if product := next(filter(None, products), None):
            return product.a if product.a.bits >= 8 else U8
    return next((each for each in (F64, F16, BF16, F32) if kinds[each]), U32)


class _Search:
    def __init__(self, analysis: Analysis, lifter: Lifter) -> None:
        self.code, self.variables, self.purposes = (
            analysis.listing.instructions,
            lifter.variables,
            Purposes(lifter),
        )
        self.usual, self.pointers = _usual(analysis), dict[int, Type | None]()
        self._seen: set[tuple[Variable, Type | None]] = set()

    def element(self, row: int, effect: effects.Effect) -> Type:
        first = effect.targets[0] if isinstance(effect, Load) else None
        role = self.purposes.of(self.variables.after(row, first.detail)) if first else None
        size = effects.places(effect)[-1].size
        if role and role.type:
            return role.type
        if role and role.purpose in (Purpose.INDEX, Purpose.COUNTER) and size >= 4:
            return S32
        fits = not size or 8 * size >= self.usual.bits
        return self.usual if fits else {1: U8, 2: U16}.get(size, U32)

    def follow(self, row: int, address: Expr, element: Type | None) -> None:
        """Only a pointer's upper word is no index, so that one is followed."""
        pending = [(row, address, 1, element)]
        for at, tree, word, kind in pending:
            for leaf, own in _terms(tree, word):
                if leaf.op is Op.CONSTANT:
                    if leaf.detail == 0 and (offset := leaf.args[0].number) is not None:
                        # Pointers can also be read as numbers, but numbers cannot be followed.
                        first = offset + 4 * own - 4
                        self.pointers[first] = kind and self.pointers.get(first, kind)
                    continue
                variable = self.variables.before(at, bit := leaf.detail + own)
                if (variable, kind) in self._seen or len(self._seen) > _MOST_VISITS:
                    continue
                self._seen.add((variable, kind))
                for write in variable.writes:
                    for each in self.code[write].meaning.effects:
                        if isinstance(each, Set) and each.target.registers >> bit & 1:
                            pending.append((write, each.value, bit - each.target.detail, kind))
                        elif isinstance(each, Load) and each.place.space is Space.GLOBAL and bit & 1:
                            pending.append((write, each.place.address, 1, None))

    def floats(self, row: int) -> Iterator[tuple[int, Type]]:
        meaning = self.code[row].meaning
        for node in meaning.nodes():
            if node.op is not Op.CONSTANT or node.detail != 0 or (offset := node.args[0].number) is None:
                continue
            if node.type.is_float:
                yield offset, node.type
            for each in meaning.effects if meaning.operation is Op.CONSTANT else ():
                for word in range(node.type.words) if isinstance(each, Set) else ():
                    role = self.purposes.of(self.variables.after(row, effects.targets(each)[0].detail + word))
                    if role.type and not (role.type == F64 and word & 1):
                        yield offset + 4 * word, role.type


def _find(analysis: Analysis) -> Guesses:
    search, floats = _Search(analysis, Lifter(analysis.dataflow)), dict[int, Type]()
    accesses = [
        (row, effect, place)
        for row, instruction in enumerate(analysis.listing.instructions[: analysis.flow.length])
        for effect in instruction.meaning.effects
        for place in effects.places(effect)
        if place.address.type.bits == 64
    ]
    for row, effect, place in sorted(accesses, key=lambda each: not isinstance(each[1], Load)):
        checkpoint()
        search.follow(row, place.address, search.element(row, effect))
    for row, instruction in enumerate(analysis.listing.instructions):
        floats |= dict(search.floats(row)) if instruction.constants else {}
    words = Constants(analysis, search.purposes, {})
    read = {each.address.offset & -8 for one in set(search.code) for each in one.constants if each.bank == 0}
    found = {at: words.argument(at, 4) for first in read for at in (first, first + 8)}
    wide = {at for at, each in found.items() if each and (each.size, each.within) == (8, 0)}
    return Guesses(
        {at: kind for at, kind in search.pointers.items() if not at % 8}, floats, wide, search.usual
    )


def of(analysis: Analysis) -> Guesses:
    return analysis.remember(Guesses, lambda: _find(analysis))
