"""What each value is made from, across blocks and through loads."""

from collections.abc import Callable

from sassview.analysis.dataflow import arguments, terms, wide
from sassview.analysis.dataflow.lifting import ENTERING, Lifter
from sassview.analysis.dataflow.values import Value, leaves, look
from sassview.analysis.dataflow.variables import Variable
from sassview.model.analysis import Analysis
from sassview.sass.semantics import build, effects
from sassview.sass.semantics.effects import Load, Set
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32

_MOST_WRITES = 64


def has_slow_path(node: Expr) -> bool:
    """The compiler's sequence for these leaves rare inputs to a subroutine."""
    is_root = node.op is Op.FUNCTION and node.detail in ("sqrtf", "sqrt")
    return is_root or (node.op is Op.DIVIDE and node.type.is_float)


class Sources:
    """For one question."""

    def __init__(self, analysis: Analysis, lifter: Lifter, is_paired: Callable[[Variable], bool]) -> None:
        self._analysis, self._lifter, self._is_paired = analysis, lifter, is_paired
        self._definitions: dict[Value, Expr | None] = {}
        self._entering: dict[Variable, Value] = {}

    def last_writes(self, variable: Variable) -> list[int]:
        """Those whose result another block may read."""
        lifter, found = self._lifter, []
        for row in variable.writes:
            block = lifter.flow.block_at(row)
            is_scratch = row in lifter.outside_calls and variable.bit not in arguments.results(
                lifter.variables, row
            )
            if not is_scratch and lifter.writer(block, lifter.flow.blocks[block].stop, variable.bit) == row:
                found.append(row)
        return found

    def _by_fast_path(self, variable: Variable) -> Value | None:
        """Both paths of a division give the quotient."""
        rows, lifter = self.last_writes(variable) if len(variable.writes) < _MOST_WRITES else [], self._lifter
        for word in (lifter.row(row).words[variable.bit] for row in rows) if len(rows) == 2 else ():
            node = look(word.leaf())
            if has_slow_path(look(node.args[0]) if node.op is Op.PART else node):
                other, slow = lifter.flow.block_at(rows[rows[0] == word.row]), self._analysis.slow_blocks
                is_slow = other in slow or (other - 1 in slow and other - 1 in lifter.flow.calls)
                return word if is_slow else None
        return None

    def origin(self, value: Value) -> Value:
        """The same value where it is made. All reads of a variable with several writes are one value."""
        if value.origin is not None:
            return value.origin
        if value.row != ENTERING or value.tree is not None:
            return value
        variable = self._lifter.variable(value)
        if variable not in self._entering:
            self._entering[variable] = (None if variable.enters else self._by_fast_path(variable)) or value
        return self._entering[variable]

    def resolved(self, tree: Expr) -> Expr:
        """With the origin of each value. Two words from another block become one value again."""
        if tree.op is Op.VALUE:
            return self.origin(tree.detail).leaf(tree.type)
        args = tuple(map(self.resolved, tree.args))
        moved = [
            new.op is Op.VALUE and new.detail is not old.detail
            for new, old in zip(args, tree.args, strict=True)
        ]
        if (
            tree.op is Op.JOIN
            and moved == [True, True]
            and args[0].type.bits == 32
            and not args[0].type.is_float
        ):
            return terms.typed(wide.joined(args[0], args[1]), tree.type)
        return tree._replace(args=args)

    def own_definition(self, value: Value) -> Expr | None:
        """Over the values of its own block."""
        return self._loaded(value) if self._is_element(value) else value.tree or self._of_effect(value)

    def definition(self, value: Value) -> Expr | None:
        """One step of it. None for what a loop carries, and for the result of a call or a barrier."""
        if value not in self._definitions:
            found = self.own_definition(value)
            self._definitions[value] = found and self.resolved(found)
        return self._definitions[value]

    def _is_element(self, word: Value) -> bool:
        """Of a loaded vector."""
        whole = next((each for each in word.wholes if each.tree is None), None)
        return whole is not None and (
            len(whole.words) > 2 or not self._is_paired(self._lifter.variable(word))
        )

    def _effect(self, whole: Value) -> effects.Effect | None:
        lifted = self._lifter.row(whole.row) if whole.row != ENTERING else None
        own = () if lifted is None or lifted.held else lifted.effects
        return next(
            (each for each in own if any(whole in leaves(one) for one in effects.targets(each))), None
        )

    def _of_effect(self, value: Value) -> Expr | None:
        effect = self._effect(value)
        if isinstance(effect, Set):
            return None if effect.value.op is Op.MMA else effect.value
        return self._loaded(value)

    def _loaded(self, value: Value) -> Expr | None:
        whole = next((each for each in value.wholes if each.tree is None), value)
        load = self._effect(whole)
        if not isinstance(load, Load) or load.matrices or load.reduction or load.when or load.targets[1:]:
            return value.tree
        lifted = self._lifter.row(value.row)
        if whole is not value:
            load = load._replace(place=load.place._replace(size=4), type=B32)
        address = terms.add(
            [load.place.address, build.number(4 * (value.bit - whole.bit), load.place.address.type)]
        )
        loaded = Expr(Op.LOADED, value.type, (address,), load._replace(targets=()))
        if lifted.otherwise is None:
            return loaded
        return terms.select(lifted.guard, loaded, lifted.otherwise) if value.type.words == 1 else None

    @staticmethod
    def pair(low: Value, high: Value) -> Value | None:
        """The 64-bit value of two words of one block."""
        found = wide.joined(low.leaf(), high.leaf())
        if found.op is Op.VALUE:
            return found.detail  # type: ignore[no-any-return]
        return None if found.op is Op.JOIN or not low.tree or not high.tree else wide.paired(low, high, found)
