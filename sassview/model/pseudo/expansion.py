"""A row written out across blocks, down to parameters, thread indices and loads.

What a loop carries, what the user has named, and what is long or repeated gets lines of its own.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from sassview.analysis.dataflow import folding, lifting, simplify, terms, wide
from sassview.analysis.dataflow.folding import Name, Statement
from sassview.analysis.dataflow.lifting import ENTERING, Lifter
from sassview.analysis.dataflow.purposes import Purpose
from sassview.analysis.dataflow.values import Value, leaves
from sassview.analysis.dataflow.variables import Variable
from sassview.model.analysis import Analysis
from sassview.model.naming.subjects import Origin
from sassview.model.pseudo.sources import Sources
from sassview.model.pseudo.value_names import ValueNames
from sassview.sass.semantics import build, effects
from sassview.sass.semantics.effects import Meaning, Set
from sassview.sass.semantics.tree import Expr, Op
from sassview.toolchain.cancel import checkpoint

# Sizes are about a text's characters.
_NAME, _STEP, _SHORT, _LONGEST, _TOO_LONG = 4, 6, 20, 110, 1000
_DEEPEST, _MOST_VALUES, _MOST_LINES, _MOST_WRITES = 40, 300, 16, 4


class Definition(NamedTuple):
    """A line that gives a name its value."""

    row: int
    statement: Statement
    others: int = 0  # further writes of its variable, which are left out


class Expansion:
    """For one question."""

    def __init__(self, analysis: Analysis, lifter: Lifter, names: ValueNames, *, brief_indices: bool) -> None:
        """With `brief_indices`, the reader of its first line will not see what stands in square brackets."""
        self._lifter, self._names, self._brief = lifter, names, brief_indices
        self._sources = Sources(analysis, lifter, lambda variable: names.role(variable).pair is not None)
        self._sizes: dict[Value, int] = {}
        self._counted: dict[int, tuple[Expr, int]] = {}  # each tree adds to `_uses` once
        self._uses = Counter[Value]()
        self._kept: dict[Value, None] = {}  # those that go by name, as they are met
        self._continued: set[Value] = set()  # those that a guarded row may leave in place
        self._owners: dict[tuple[str, str], object] = {}
        self._all_fits: bool | None = None

    # Names

    def _variable(self, value: Value) -> Variable:
        return self._lifter.variable(value.words[0] if value.words else value)

    def _is_carried(self, word: Value) -> bool:
        """Whether its name stands for a variable, and not for one of its values."""
        if word.row == ENTERING or word in self._continued:
            return True
        variable = self._variable(word)
        return len(variable.writes) == 1 or word.row in self._sources.last_writes(variable)

    def _word(self, word: Value, name: Name, row: int) -> Expr:
        """Two values of one name differ by the address of their row."""
        variable = self._variable(word)
        role = self._names.role(variable)
        owner = role.step_of or (role.pair[0] if role.pair else variable)
        identity, row = (owner, owner.first) if self._is_carried(word) else ((owner, row), row)
        if self._owners.setdefault(name[:2], identity) != identity:
            name = name._replace(text=f"{name.text}_{self._lifter.listing.addresses[row]:x}")
        return folding.named(word, name)

    def _by_name(self, value: Value) -> Expr:
        words = value.words or (value,)
        names = [self._names.name(self._variable(each)) for each in words]
        if len(words) == 2 and value.tree is not None and names[1].lower != words[0].bit:
            names = [
                Name(f"wide_{self._lifter.listing.addresses[value.row]:x}", each) for each in ("lo", "hi")
            ]
            return folding.together([folding.named(*each) for each in zip(words, names, strict=True)])
        return folding.together([self._word(*each, value.row) for each in zip(words, names, strict=True)])

    # Which values are written out

    def _size(self, tree: Expr, depth: int = 0) -> int:
        """With all written out."""
        if id(tree) not in self._counted:
            found = folding.size(tree, lambda value: self._size_of(value, depth + 1))
            self._counted[id(tree)] = tree, min(_TOO_LONG, found)
        return self._counted[id(tree)][1]

    def _size_of(self, value: Value, depth: int) -> int:
        self._uses[value] += 1
        if value not in self._sizes:
            checkpoint()
            self._sizes[value] = _TOO_LONG
            if depth < _DEEPEST and len(self._sizes) < _MOST_VALUES:
                found = self._sources.definition(value)
                self._sizes[value] = _NAME if found is None else self._size(found, depth)
        return self._sizes[value]

    def _keeps_name(self, value: Value, tree: Expr, room: int) -> bool:
        if value.row == ENTERING:
            return False
        variable, size = self._variable(value), self._sizes.get(value, _TOO_LONG)
        role, (name, named) = self._names.role(variable), self._names.both(variable)
        is_part = bool(role.pair) and not value.words and terms.bare(tree).op is Op.PART
        if (named.origin is Origin.USER and not is_part) or role.step_of:
            return True
        is_step = len(list(leaves(tree))) == 1 and folding.size(tree, lambda _: 0) <= _STEP and not name.shown
        is_step = is_step and (self._uses[value] == 1 or tree.op in (Op.CONVERT, Op.PART))
        if self._all_fits or size <= _SHORT or terms.bare(tree).op is Op.VALUE or is_part or is_step:
            return room < -_LONGEST
        if role.purpose is Purpose.POINTER and value.words:
            return room < -_LONGEST
        if self._brief and tree.op is Op.LOADED and value.type.bits <= 64:
            return room < -_LONGEST
        return room < 0 or self._uses[value] > 1 or (name.shown and tree.op is not Op.LOADED)

    def _opened(self, trees: list[Expr]) -> set[Value]:
        """Those that one line writes out, from the top down."""
        sizes = sum(map(self._size, trees))
        self._all_fits = sizes <= _LONGEST if self._all_fits is None else self._all_fits
        room = _LONGEST - sum(folding.size(each, lambda _: _NAME) for each in trees)
        found, pending = set[Value](), deque(value for each in trees for value in leaves(each))
        while pending:
            value = pending.popleft()
            tree = None if value in self._kept else self._sources.definition(value)
            more = 0 if tree is None else folding.size(tree, lambda _: _NAME) - _NAME
            if tree is None or (value not in found and self._keeps_name(value, tree, room - max(1, more))):
                self._kept[value] = None
            elif room > -_TOO_LONG:
                found.add(value)
                room -= max(1, more)
                (pending.extendleft if tree.op is Op.LOADED else pending.extend)(leaves(tree))
        return found

    def _written_out(self, tree: Expr, opened: set[Value]) -> Expr:
        def leaf(node: Expr) -> Expr:
            found = self._sources.definition(node.detail) if node.detail in opened else None
            if found is None:
                self._kept[node.detail] = None
                return self._by_name(node.detail)
            return self._written_out(found, opened)

        return simplify.rewritten(tree, leaf, Op.VALUE)

    # Statements

    def _assignment(self, target: Expr, tree: Expr) -> Statement:
        made = Set(target, self._written_out(tree, self._opened([tree])))
        return Statement(Meaning(build.TRUE, (made,)), False)

    def _whole(self, word: Value) -> Value:
        """The pair or the vector that a word completes, or else the word."""
        lifter, pair = self._lifter, self._names.role(self._variable(word)).pair
        words = [lifter.read(lifter.block_of(word), word.row + 1, each.bit) for each in pair or ()]
        is_complete = word in words and all(
            each.row != ENTERING and self._names.role(self._variable(each)).pair == pair for each in words
        )
        native = next((each for each in word.wholes if each.row == word.row and each.bit == word.bit), word)
        return (self._sources.pair(*words) if is_complete else None) or native

    def value(self, value: Value) -> Statement:
        tree = self._sources.definition(value)
        return self.row(value.row) if tree is None else self._assignment(self._by_name(value), tree)

    def row(self, row: int, bit: int | None = None) -> Statement:
        """With `bit`, just the result that has this register."""
        lifted, resolved = self._lifter.row(row), self._sources.resolved
        if not lifted.effects and lifted.results:
            word = lifted.words[lifted.results[0].bit if bit is None else bit]
            return self.value(self._whole(word))
        opened = self._opened([resolved(tree) for tree, _ in lifting.trees(lifted)])

        def written_out(tree: Expr) -> Expr:
            return self._written_out(resolved(tree), opened)

        def target(node: Expr) -> Expr:
            return self._by_name(node.detail) if node.op is Op.VALUE else node

        others = tuple(effects.mapped(each, written_out, target) for each in lifted.effects)
        operands, meaning = (
            list(map(written_out, lifted.operands)),
            Meaning(written_out(lifted.guard), others),
        )
        held = list(map(self._sources.origin, lifted.held))
        if self._lifter.flow.block_at(row) in self._lifter.flow.calls and not operands:
            operands = [self._by_name(each) for each in held if self._lifter.life.reads[row] >> each.bit & 1]
        else:  # where the guard is false, the old value stays
            self._continued.update(held)
            self._kept.update(dict.fromkeys(held))
        results = tuple(map(self._by_name, self._lifter.unexplained(row)))
        return Statement(meaning, False, lifted.otherwise, tuple(operands), results)

    def held(self, row: int, bit: int) -> Statement:
        """What a register holds before a row; a pair as one value."""
        lifter = self._lifter
        pair, block = self._names.role(lifter.variables.before(row, bit)).pair, lifter.flow.block_at(row)
        is_there = pair and all(lifter.variables.before(row, each.bit) == each for each in pair)
        bits = [each.bit for each in pair] if pair and is_there else [bit]
        words = [self._sources.origin(lifter.read(block, row, each)) for each in bits]
        tree = wide.joined(words[0].leaf(), words[1].leaf()) if words[1:] else words[0].leaf()
        if tree.op is Op.VALUE and tree.detail.row != ENTERING:
            return self.value(tree.detail)
        return self._assignment(folding.together(list(map(self._by_name, words))), tree)

    def _writes(self, value: Value) -> tuple[Iterable[tuple[int, int]], int]:
        """The rows that define a carried name, each with its register, and how many are left out."""
        variable, last = self._variable(value), defaultdict[int, list[tuple[int, int]]](list)
        for each in self._names.role(variable).pair or (variable,):
            for row in self._sources.last_writes(each):
                last[self._lifter.flow.block_at(row)].append((row, each.bit))
        blocks = sorted(last)
        chosen = [*blocks[: _MOST_WRITES - 1], *blocks[_MOST_WRITES - 1 :][-1:]]
        return [own for each in chosen for own in self._of_block(last[each])], len(blocks) - len(chosen)

    def _of_block(self, writes: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """The later word's row does for both, if it makes one value of them."""
        row, bit = max(writes)
        return [(row, bit)] if self._whole(self._lifter.row(row).words[bit]).words else writes

    def definitions(self, row: int | None, most: int | None = None) -> list[Definition]:
        """Of the names in the statement of this row, and in theirs; the nearest first."""
        self._brief = False
        return list(islice(self._definitions(row), _MOST_LINES if most is None else most))

    def _definitions(self, row: int | None) -> Iterator[Definition]:
        seen, done = {row}, 0
        while done < len(self._kept):
            value, done = list(self._kept)[done], done + 1
            if value.row != ENTERING:
                if value.row not in seen or (value.row != row and self._sources.definition(value)):
                    seen.add(value.row)
                    yield Definition(value.row, self.value(value))
                continue
            writes, others = self._writes(value)
            fresh = [each for each in writes if each[0] not in seen]
            seen.update(at for at, _ in fresh)
            for each in fresh:
                yield Definition(each[0], self.row(*each), others * (each is fresh[-1]))
