"""Reads registers as values, and works out a few lines of SASS that have no branch."""

from collections.abc import Callable, Iterable

from sassview.analysis.dataflow import simplify, terms, wide
from sassview.analysis.dataflow.values import Value, look
from sassview.sass.instruction import Instruction
from sassview.sass.semantics import types
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32, Type


def split(whole: Value) -> list[Value]:
    """Its words, one for each register."""
    if whole.type.words == 1:
        return [whole]
    leaf, own = whole.leaf(), whole.tree
    for at in range(whole.type.words):
        plain = own is not None and look(own).op in (Op.NUMBER, Op.CONSTANT, Op.JOIN)
        tree = terms.part(own, 32 * at, B32) if own and plain else Expr(Op.PART, B32, (leaf,), 32 * at)
        word = Value(whole.row, whole.bit + at if whole.bit >= 0 else -1, B32, tree)
        word.wholes.append(whole)
        whole.words += (word,)
    return list(whole.words)


def unknown(kind: Type) -> Value:
    split(found := Value(-1, -1, kind))
    return found


def word(value: Value) -> Expr:
    """A number stands for itself."""
    found = look(value.leaf())
    return found if found.op is Op.NUMBER else value.leaf()


def operand(values: list[Value]) -> Expr:
    """What the registers of one operand hold."""
    words = list(map(word, values))
    if len(words) <= 2:
        return wide.joined(words[0], words[1]) if words[1:] else words[0]
    whole = next((each for each in values[0].wholes if each.words == tuple(values)), None)
    return whole.leaf() if whole else Expr(Op.JOIN, types.vector(len(words)), tuple(words))


class Straight:
    """Registers that hold trees."""

    def __init__(self) -> None:
        self._held: dict[int, Value] = {}

    def give(self, bit: int, tree: Expr) -> None:
        whole = Value(-1, -1, types.untyped(tree.type.bits) if tree.type.bits > 1 else tree.type, tree)
        self._held.update(enumerate(split(whole), bit))

    def read(self, register: Expr) -> Expr:
        return operand([self._held[register.detail + at] for at in range(register.type.words)])

    def run(self, instructions: Iterable[Instruction], accepts: Callable[[Expr], bool]) -> Expr | None:
        """Gives the first result of the last one, or None at the first result that is not accepted."""
        results: list[tuple[int, Expr]] = []
        for each in instructions:
            guard, results = simplify.rewritten(each.meaning.guard, self.read, Op.REGISTER), []
            for effect in each.meaning.effects:
                assert isinstance(effect, Set)
                tree = simplify.rewritten(effect.value, self.read, Op.REGISTER)
                if not accepts(tree):
                    return None
                if guard.number != 1:
                    tree = terms.select(guard, tree, self.read(effect.target))
                results.append((effect.target.detail, tree))
            for bit, tree in results:
                self.give(bit, tree)
        return results[0][1]
