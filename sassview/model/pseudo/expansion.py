"""A row written out across blocks, down to parameters, thread indices and loads.

What a loop carries, and what is too long, keeps its name and gets lines of its own.
"""

from collections.abc import Callable
from typing import NamedTuple

from sassview.analysis.dataflow import folding, simplify, terms, wide
from sassview.analysis.dataflow.folding import Name, Statement
from sassview.analysis.dataflow.lifting import ENTERING, Lifter
from sassview.analysis.dataflow.values import Value, leaves
from sassview.analysis.dataflow.variables import Variable
from sassview.sass import registers
from sassview.sass.semantics import build, effects
from sassview.sass.semantics.effects import Load, Meaning, Set
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32
from sassview.toolchain.cancel import checkpoint

_LONGEST, _DEEPEST = 110, 40
_MOST_LINES, _MOST_WRITES = 12, 3


class Expanded(NamedTuple):
    """A row's statement, and those that define the names in it."""

    statement: Statement
    where: list[tuple[int, Statement]]


class Expansion:
    """For one question."""

    def __init__(self, lifter: Lifter, name: Callable[[Variable], Name]) -> None:
        self._lifter, self._namer = lifter, name
        self._trees: dict[Value, Expr] = {}
        self._owners: dict[str, Variable] = {}
        self._named: dict[Variable, Name] = {}

    def _name(self, word: Value) -> Expr:
        """Two variables of one name differ by the address of their first row."""
        variable = self._lifter.variable(word)
        if variable not in self._named:
            name = self._namer(variable)
            if self._owners.setdefault(f"{name.text}.{name.half}", variable) != variable:
                name = name._replace(text=f"{name.text}_{self._lifter.listing.addresses[variable.first]:x}")
            self._named[variable] = name
        return folding.named(word, self._named[variable])

    def _by_name(self, value: Value) -> Expr:
        return folding.together(list(map(self._name, value.words or (value,))))

    def tree(self, tree: Expr, depth: int = 0) -> Expr:
        return simplify.rewritten(tree, lambda leaf: self._value(leaf.detail, depth + 1), Op.VALUE)

    def _value(self, value: Value, depth: int) -> Expr:
        if value not in self._trees:
            checkpoint()
            found = self._definition(value, depth) if depth < _DEEPEST else None
            is_long = found is None or folding.size(found, lambda _: 4) > _LONGEST
            self._trees[value] = self._by_name(value) if found is None or is_long else found
        return self._trees[value]

    def _definition(self, value: Value, depth: int) -> Expr | None:
        if value.origin is not None:
            return self._value(value.origin, depth)
        whole = next((each for each in value.wholes if each.tree is None), value)
        if whole.tree is not None:
            return self.tree(whole.tree, depth)
        if value.row == ENTERING:
            return None
        lifted = self._lifter.row(value.row)
        effect = next(
            (
                each
                for each in lifted.effects
                if any(whole in leaves(target) for target in effects.targets(each))
            ),
            None,
        )
        if isinstance(effect, Set) and effect.value.op is not Op.MMA and whole is value and not lifted.held:
            return self.tree(effect.value, depth)
        if (
            not isinstance(effect, Load)
            or effect.matrices
            or effect.reduction
            or effect.when
            or effect.targets[1:]
            or lifted.held
        ):
            return None
        skipped = build.number(4 * (value.bit - whole.bit), effect.place.address.type)
        if whole is not value:
            effect = effect._replace(place=effect.place._replace(size=4), type=B32)
        address = terms.add([self.tree(effect.place.address, depth), skipped])
        loaded = Expr(Op.LOADED, value.type, (address,), effect._replace(targets=()))
        if lifted.otherwise and value.type.words == 1:
            return terms.select(self.tree(lifted.guard, depth), loaded, lifted.otherwise)
        return None if lifted.otherwise else loaded

    def row(self, row: int, only: Value | None = None) -> Statement:
        """With `only`, just the result that has this word."""
        lifted = self._lifter.row(row)

        def target(node: Expr) -> Expr:
            return self._by_name(node.detail) if node.op is Op.VALUE else node

        results = [each for each in lifted.results if only is None or only is each or only in each.words]
        pairs = [whole for each in results for word in each.words or (each,) if (whole := self._pair(word))]
        made = [Set(self._by_name(each), self.tree(each.tree)) for each in pairs[:1] or results if each.tree]
        others = [effects.mapped(each, self.tree, target) for each in lifted.effects]
        guard = self.tree(lifted.guard) if others else build.TRUE
        unseen = (
            each
            for each in lifted.words.values()
            if each.tree is None and self._lifter.life.after[row] >> each.bit & 1
        )
        operands = (
            *map(self.tree, lifted.operands),
            *(self._name(each) for each in lifted.held if not lifted.operands),
        )
        return Statement(
            Meaning(guard, (*made, *others)),
            False,
            lifted.otherwise,
            operands,
            tuple(map(self._name, unseen)),
        )

    def _pair(self, word: Value) -> Value | None:
        """The 64-bit value that an upper word completes."""
        lower, lifter = self._namer(self._lifter.variable(word)).lower, self._lifter
        if lower is None or word.row == ENTERING:
            return None
        low = lifter.read(lifter.block_of(word), word.row + 1, lower)
        found = wide.joined(low.leaf(), word.leaf())
        return found.detail if found.op is Op.VALUE and found.detail.tree else None

    def held(self, block: int, row: int, bit: int) -> Statement:
        """What a register holds before a row; a pair as one value."""
        variable = self._lifter.variables.before(row, bit)
        is_even = (registers.GPR.mask | registers.UGPR.mask) >> bit + 1 & 1 and not bit % 2
        upper = (
            bit + 1
            if is_even and self._namer(self._lifter.variables.before(row, bit + 1)).lower == bit
            else None
        )
        lower = self._namer(variable).lower
        bits = (bit,) if lower is None and upper is None else (bit, upper) if lower is None else (lower, bit)
        words = [self._lifter.read(block, row, each) for each in bits if each is not None]
        value = wide.joined(words[0].leaf(), words[1].leaf()) if words[1:] else words[0].leaf()
        target = folding.together(list(map(self._name, words)))
        return Statement(Meaning(build.TRUE, (Set(target, self.tree(value)),)), False)

    def with_definitions(self, row: int, statement: Statement) -> Expanded:
        where, seen, pending = list[tuple[int, Statement]](), {row}, [statement]
        for each in pending:
            trees = (
                each.meaning.guard,
                *(tree for one in each.meaning.effects for tree in effects.inputs(one)),
            )
            words = [word for tree in trees for word in leaves(tree)]
            for word in words:
                variable, is_low = word.name.variable, word.name.half == "lo"
                if is_low and any(other.name[:2] == (word.name.text, "hi") for other in words):
                    continue
                rows = variable.writes if word.row == ENTERING or len(variable.writes) > 1 else (word.row,)
                for at in (*rows[: _MOST_WRITES - 1], *rows[_MOST_WRITES - 1 :][-1:]):
                    if at not in seen and len(where) < _MOST_LINES:
                        seen.add(at)
                        pending.append(self.row(at, self._lifter.row(at).words.get(variable.bit)))
                        where.append((at, pending[-1]))
                        seen.update(
                            leaf.row
                            for one in pending[-1].meaning.effects
                            for tree in effects.targets(one)
                            for leaf in leaves(tree)
                        )
        return Expanded(statement, where)
