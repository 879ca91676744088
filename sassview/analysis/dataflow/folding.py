"""Turns a block into statements, with each temporary written out in its use.

The statements that are not folded make a program of their own, over names. It computes what the block does:
a value is written out only where every name in it still holds the same, and else keeps its own row.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from sassview.analysis.dataflow import lifting, simplify, terms, wide
from sassview.analysis.dataflow.lifting import ENTERING, Lifter
from sassview.analysis.dataflow.values import Value, fingerprint, leaves, look, on_floats
from sassview.analysis.dataflow.variables import Variable
from sassview.sass import registers
from sassview.sass.semantics import build, effects, types
from sassview.sass.semantics.effects import Effect, Meaning, Set
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import PRED
from sassview.toolchain.cancel import checkpoint, paced

# Sizes are about a text's characters. A value with several uses is repeated only if it is short.
_LONGEST_LINE, _REPEATED, _REPEATED_TEST, _REPEATED_ADDRESS = 64, 12, 20, 44
_SIZES = {Op.VALUE: 4, Op.NUMBER: 2, Op.CONSTANT: 5, Op.SPECIAL: 10, Op.PART: 1, Op.NOT: 1, Op.NEGATE: 1}
_SIZES |= dict.fromkeys(
    (Op.ADD, Op.MULTIPLY, Op.MULTIPLY_WIDE, Op.AND, Op.OR, Op.XOR, Op.COMPARE, Op.JOIN), 3
)
_SIZES |= dict.fromkeys((Op.SHIFT_LEFT, Op.SHIFT_RIGHT, Op.DIVIDE, Op.REMAINDER, Op.CONVERT), 4)
_OTHER_SIZE = 7


class Name(NamedTuple):
    """Where a statement keeps a word. Words that are live together never share `text` and `half`."""

    text: str
    half: str = ""  # lo or hi, for the words of a pair
    variable: Variable | None = None
    shown: bool = False  # it has a statement, even if it is a temporary
    lower: int | None = None  # for the upper word of a pair, the register of the other


class Statement(NamedTuple):
    """One row. Each value in it is a word that has a `name`."""

    meaning: Meaning
    folded: bool  # then it is there only to be read: the others do not need it
    otherwise: Expr | None = None  # what its load gives where the guard is false
    operands: tuple[Expr, ...] = ()  # of a call, or of an instruction that is not modelled
    results: tuple[Expr, ...] = ()
    copies: tuple[Set, ...] = ()  # of values that later rows still name; made first, under no guard


class _Read(NamedTuple):
    word: Value
    through: tuple[Value, ...]  # the values that are written out around it, the outermost first


def size(tree: Expr, of_value: Callable[[Value], int]) -> int:
    if tree.op is Op.VALUE:
        return of_value(tree.detail)
    return _SIZES.get(tree.op, _OTHER_SIZE) + sum([size(each, of_value) for each in tree.args])


def named(word: Value, name: Name) -> Expr:
    sealed = word.stand_in(word.row)
    sealed.name = name
    return sealed.leaf()


def together(words: list[Expr]) -> Expr:
    return words[0] if len(words) == 1 else Expr(Op.JOIN, types.untyped(32 * len(words)), tuple(words))


def _nesting(whole: Value) -> int:
    """Of the pairs of one row, a copy comes before what it copies."""
    inner = (
        (each for each in leaves(whole.tree) if each.words and each.row == whole.row) if whole.tree else ()
    )
    return 1 + max(map(_nesting, inner), default=0)


class _Block:
    def __init__(self, lifter: Lifter, block: int, name: Callable[[Variable], Name]) -> None:
        self.lifter, self.block, self.rows = lifter, block, lifter.flow.blocks[block]
        self.lifted = {row: lifter.row(row) for row in self.rows}
        self._namer, self._names = name, dict[Value, Name]()
        self.uses, self.data_uses = Counter[Value](), set[Value]()  # the latter: not only in addresses
        self.needed = defaultdict[int, list[Value]](list)  # by row, each after those that name it
        self.elements: set[Value] = set()  # of vectors, which read best as a list of names
        self.shown: set[Value] = set()
        self.inlined: set[Value] = set()
        self.rooted: set[Value] = set()  # words that must be in their own registers at some row
        self.claimed: dict[Value, int] = {}  # words, by the row from which their whole provides them
        self.placed: set[Value] = set()  # the wholes that have claimed their words
        self.saved: dict[Value, int] = {}  # words, by the row at which another takes their name
        self.renamed: set[Value] = set()
        self._leaves: dict[tuple[Value, bool], Expr] = {}

    def name(self, word: Value) -> Name:
        if word not in self._names:
            self._names[word] = self._namer(self.lifter.variable(word))
        return self._names[word]

    def _keeps_name(self, value: Value) -> bool:
        return any(self.name(each).shown for each in value.words or (value,) if each.bit >= 0)

    # Which values are needed, and how often

    def _root(self, words: list[Value]) -> None:
        """Also finds the pairs among them, which nothing in this block may have read as one."""
        own = {each.bit: each for each in words if each.row != ENTERING}
        self.rooted.update(own.values())
        by_print = {each.fingerprint: each for each in own.values()}
        for high in own.values():
            upper, lower = look(high.leaf()), self.name(high).lower
            low = own.get(-1 if lower is None else lower)
            if low is None and upper.op is Op.PART and upper.detail == 32 and upper.args[0].type.bits == 64:
                low = by_print.get(fingerprint(upper.args[0], 32))
            if low is not None and low is not high and low.type.bits == high.type.bits == 32:
                whole = wide.joined(low.leaf(), high.leaf())
                if whole.op not in (Op.VALUE, Op.JOIN) and lower is not None and low.tree and high.tree:
                    wide.paired(low, high, whole)

    def find_roots(self) -> None:
        lifter, written = self.lifter, {bit for each in self.lifted.values() for bit in each.words}
        live = (bit for bit in sorted(written) if lifter.variables.leaves(self.block, bit))
        leaving = [lifter.read(self.block, self.rows.stop, bit) for bit in live]
        self._root(
            [each for each in leaving if self._keeps_name(each) or not lifter.is_fixed(lifter.variable(each))]
        )
        for each in self.lifted.values():
            if each.held:
                self._root(list(each.held))

    def _mention(self, tree: Expr, is_address: bool = False) -> None:
        for vector in (each for each in tree.nodes() if each.op is Op.JOIN and each.type.kind == "v"):
            self.elements.update(each.detail for each in vector.args if each.op is Op.VALUE)
        for each in leaves(tree):
            self.uses[each] += 1
            if not is_address:
                self.data_uses.add(each)

    def _is_in_place(self, whole: Value) -> bool:
        row, live = whole.row, self.lifter.life.after[whole.row]
        return all(
            live >> each.bit & 1
            and self.claimed.get(each) != row
            and each.row != ENTERING
            and self.lifter.writer(self.block, row + 1, each.bit) == each.row
            for each in whole.words
        )

    def _is_named(self, whole: Value) -> bool:
        low, high = map(self.name, (whole.words[0], whole.words[-1]))
        return high.lower == whole.bit and (not high.half or (low.text, low.half) == (high.text, "lo"))

    def _claim(self, whole: Value, waiting: set[Value]) -> None:
        """From its row on, a whole that is needed anyway provides its words."""
        wanted = [each for each in whole.words if self.uses[each] or each in waiting]
        is_named = self._is_named(whole)
        is_whole = whole.tree is not None and look(whole.tree).op not in (Op.NUMBER, Op.CONSTANT, Op.JOIN)
        is_whole |= is_named or all(each in waiting for each in whole.words)
        needed = self.uses[whole] or (len(wanted) == len(whole.words) and is_whole)
        needed = needed and (is_named or whole in self.lifted[whole.row].results)
        if whole.tree is None or (needed and self._is_in_place(whole)):
            self.placed.add(whole)
            if whole.fixed and not any(each in waiting for each in wanted):
                return
            self.shown.update([whole] if wanted else ())
            for each in whole.words:
                self.claimed[each], self.uses[each] = whole.row, 0
                waiting.discard(each)

    def count(self) -> None:
        waiting = set(self.rooted)
        for row in paced(reversed(self.rows), 32):
            lifted = self.lifted[row]
            wholes = dict.fromkeys(
                each for word in lifted.words.values() for each in word.wholes if each.row == row
            )
            pairs = [each for each in wholes if each.tree is not None and each not in lifted.results]
            pairs.sort(key=_nesting, reverse=True)
            natives = [each for each in wholes if each not in pairs]
            for each in pairs:
                self._claim(each, waiting)
            for each in pairs:
                self._need(each, waiting)
            for each in natives:
                self._claim(each, waiting)
            for each in (*lifted.words.values(), *natives):
                self._need(each, waiting)
            for tree, is_address in lifting.trees(lifted):
                self._mention(tree, is_address)
            waiting.update(lifted.held)

    def _need(self, value: Value, waiting: set[Value]) -> None:
        if value.tree is None:
            return
        if value in waiting or (
            self.uses[value] and (value in self.placed or not value.words) and self._keeps_name(value)
        ):
            self.shown.add(value)
        if self.uses[value] or value in self.shown:
            self.needed[value.row].append(value)
            self._mention(
                value.tree, value.type.bits == 64 and not (value in self.data_uses or value in self.shown)
            )

    # Which of them are written out

    def _is_inlined(self, value: Value, at: int) -> bool:
        """`at` is the row whose tree names it."""
        if value.row == ENTERING:
            return value.tree is not None and not self._keeps_name(value)
        if value.fixed and not self.uses[value]:  # only a folded row names it
            return not self._keeps_name(value)
        return value in self.inlined and (at <= self.claimed.get(value, at) or value.fixed)

    def _is_written_out(self, value: Value, at: int, row: int) -> bool:
        """In the statement of `row`, whose own results have no name yet."""
        return self._is_inlined(value, at) or (value.row == row and value.tree is not None)

    def _shorten(self, trees: list[Expr], row: int, sizes: dict[Value, int]) -> int:
        def of_value(value: Value) -> int:
            return sizes.get(value, _SIZES[Op.CONSTANT]) if self._is_inlined(value, row) else _SIZES[Op.VALUE]

        while (total := sum(size(each, of_value) for each in trees)) > _LONGEST_LINE:
            inner = (
                each
                for tree in trees
                for each in leaves(tree)
                if not each.fixed and self._is_inlined(each, row)
            )
            largest = max((each for each in inner if each.row != row), key=sizes.__getitem__, default=None)
            if largest is None or sizes[largest] <= _REPEATED:
                break
            self._pin(largest)
        return total

    def _pin(self, value: Value) -> None:
        self.inlined.discard(value)
        self.shown.add(value)

    def choose(self) -> None:
        sizes: dict[Value, int] = {}
        for row in paced(self.rows, 32):
            for value in reversed(self.needed[row]):
                assert value.tree is not None
                sizes[value] = 1 + self._shorten([value.tree], row, sizes)
                node = look(value.tree)
                most = _REPEATED_TEST if value.type == PRED else 0 if on_floats(node) else _REPEATED
                most = most if value in self.data_uses else _REPEATED_ADDRESS
                if value.fixed and not self._keeps_name(value):
                    self.inlined.add(value)
                    sizes[value] = min(sizes[value], _REPEATED)
                elif value in self.elements and sizes[value] > _SIZES[Op.VALUE] + 1:
                    self.shown.add(value)
                elif value not in self.shown and (self.uses[value] == 1 or sizes[value] <= most):
                    self.inlined.add(value)
                else:
                    self.shown.add(value)
            self._shorten([tree for tree, _ in lifting.trees(self.lifted[row])], row, sizes)

    # Whether each name still holds its value where it is read

    def _reads(self, tree: Expr, row: int, through: tuple[Value, ...] = ()) -> Iterator[_Read]:
        for value in leaves(tree):
            if self._is_written_out(value, through[-1].row if through else row, row):
                assert value.tree is not None
                yield from self._reads(value.tree, row, (*through, value))
            elif not value.words or value in self.placed or value.row == ENTERING:
                yield from (_Read(each, through) for each in value.words or (value,))

    def _assigned(self, row: int) -> list[Value]:
        lifted = self.lifted[row]
        values = (
            each
            for each in self.needed[row]
            if each in self.shown and (each in self.placed or not each.words)
        )
        pure = {word for each in lifted.results for word in each.words or (each,)}
        made = [each for each in lifted.words.values() if each not in pure and lifted.effects]
        return [*made, *(word for each in values for word in each.words or (each,))]

    def _trees(self, row: int) -> list[Expr]:
        own = (each.tree for each in self.needed[row] if each in self.shown and each.tree is not None)
        return [*own, *(tree for tree, _ in lifting.trees(self.lifted[row]))]

    def _stale(self) -> Iterator[tuple[_Read, int]]:
        """Each read of a name that another value has taken, with the first row where that happened."""
        holders, lost = dict[tuple[str, str], Value](), dict[Value, int]()
        first_taken: dict[tuple[str, str], int] = {}
        for row in paced(self.rows, 32):
            for read in (each for tree in self._trees(row) for each in self._reads(tree, row)):
                key = self.name(read.word)[:2]
                if key in holders and holders[key].fingerprint != read.word.fingerprint:
                    yield read, first_taken[key] if read.word.row == ENTERING else lost.get(read.word, row)
            for word in self._assigned(row):
                key = self.name(word)[:2]
                first_taken.setdefault(key, row)
                if key in holders and holders[key] is not word:
                    lost[holders[key]] = row
                holders[key] = word

    def _is_own(self, word: Value) -> bool:
        """Whether no other block, and no guarded write, needs it to have its variable's name."""
        if word.row == ENTERING or word in self.rooted:
            return False
        return all(each.bit != word.bit for each in self.lifted[word.row].held)

    def settle(self) -> None:
        while True:
            checkpoint()
            stale = list(self._stale())
            pins = [next((each for each in read.through if each.row <= row), None) for read, row in stale]
            if not any(pins):
                break
            for each in filter(None, pins):
                self._pin(each)
        self.saved = {read.word: row for read, row in stale}
        for word in self.saved:
            whole = next((each for each in word.wholes if each in self.placed and each in self.shown), None)
            words = whole.words if whole else (word,)
            is_own = all(map(self._is_own, words))
            if is_own and len(words) <= 2 and all(len(each.wholes) <= 1 for each in words):
                self.renamed.update(words)

    # The statements

    def _leaf(self, word: Value, is_copy: bool = False) -> Expr:
        is_copy |= word in self.renamed
        if (word, is_copy) not in self._leaves:
            name = self.name(word)
            if is_copy:
                row = max(
                    [self.rows.start, word.row, *(each.row for each in word.wholes if each in self.shown)]
                )
                name = name._replace(
                    text=f"{name.text}_{self._address(row)}" if word.row != ENTERING else f"old_{name.text}"
                )
            self._leaves[word, is_copy] = named(word, name)
        return self._leaves[word, is_copy]

    def _address(self, row: int) -> str:
        return f"{self.lifter.listing.addresses[row]:x}"

    def _whole(self, value: Value, row: int) -> Expr:
        """By name, as a statement of this row reads it."""
        if value.words and value not in self.placed and value in self.needed[value.row]:
            text = f"wide_{self._address(value.row)}_{self.needed[value.row].index(value)}".removesuffix("_0")
            halves = ("lo", "hi") if len(value.words) == 2 else map(str, range(len(value.words)))
            return together(
                [named(each, Name(text, half)) for each, half in zip(value.words, halves, strict=True)]
            )
        return together(
            [self._leaf(each, self.saved.get(each, row) < row) for each in value.words or (value,)]
        )

    def _written_out(self, tree: Expr, at: int, row: int) -> Expr:
        def leaf(node: Expr) -> Expr:
            value = node.detail
            if self._is_written_out(value, at, row):
                return self._written_out(value.tree, value.row, row)
            return self._whole(value, row)

        return simplify.rewritten(tree, leaf, Op.VALUE)

    def _target(self, target: Expr) -> Expr:
        return self._whole(target.detail, ENTERING) if target.op is Op.VALUE else target

    def _literal(self, row: int) -> Statement:
        """The row by itself, unless it completes an idiom or a pair that is written out elsewhere."""
        lifter, lifted = self.lifter, self.lifted[row]
        meaning = lifting.with_addresses(lifter, row)
        read = {
            lifter.read(self.block, row, bit)
            for bit in registers.bits(lifter.listing.instructions[row].reads)
        }
        tests = [each for each in lifted.results if each.type == PRED and len(lifted.results) == 1]
        for value in (*self.needed[row], *tests):
            assert value.tree is not None
            if len(value.words) == 2 and value not in lifted.results and not self._is_named(value):
                continue
            far = (word for each in leaves(value.tree) if each.row != row for word in each.words or (each,))
            completes = len(value.words) == 2 and value not in lifted.results
            if not (lifted.merges and look(value.tree).op is Op.SELECT) and (
                completes or not read.issuperset(far)
            ):
                words = [named(each, self.name(each)) for each in value.words or (value,)]
                made = Set(together(words), self._written_out(value.tree, row, row))
                return Statement(Meaning(build.TRUE, (made,)), True)

        def word(value: Value) -> Expr:
            is_plain = value.fixed and (not self._keeps_name(value) or look(value.leaf()).op is Op.NUMBER)
            return lifting.closed(value.leaf()) if is_plain else named(value, self.name(value))

        def operand(register: Expr) -> Expr:
            words = [
                word(lifter.read(self.block, row, register.detail + at)) for at in range(register.type.words)
            ]
            return simplify.reduced(together(words)) if words[1:] else words[0]

        def value_of(tree: Expr) -> Expr:
            return simplify.rewritten(tree, operand, Op.REGISTER)

        def target(register: Expr) -> Expr:
            words = (lifted.words[register.detail + at] for at in range(register.type.words))
            return together([named(each, self.name(each)) for each in words])

        own = [each for each in meaning.effects if isinstance(each, Set) and lifted.results]
        own = [each for each in own if any(each.target.detail == result.bit for result in lifted.results)]
        made_all = tuple(effects.mapped(each, value_of, target) for each in own)
        return Statement(Meaning(value_of(meaning.guard), made_all), True)

    def statements(self) -> list[Statement]:
        found, holders, copies = [], dict[tuple[str, str], Value](), defaultdict[int, list[Effect]](list)
        for word, row in self.saved.items():
            if word not in self.renamed:
                copies[row].append(Set(self._leaf(word, True), self._leaf(word)))

        def is_at_hand(read: _Read) -> bool:
            holder = holders.get(self.name(read.word)[:2], read.word if read.word.row == ENTERING else None)
            return holder is read.word

        for row in self.rows:
            checkpoint()
            lifted, shown = self.lifted[row], [each for each in self.needed[row] if each in self.shown]
            if not (shown or lifted.effects):
                found.append(self._literal(row))
                continue
            is_guarded = bool(lifted.effects) or (
                not lifted.merges
                and all(each in lifted.results or self._has_guard(each, lifted.guard) for each in shown)
                and all(map(is_at_hand, self._reads(lifted.guard, row)))
            )
            found.append(self._statement(row, shown, lifted.guard if is_guarded else build.TRUE, copies[row]))
            holders.update((self.name(each)[:2], each) for each in self._assigned(row))
        return found

    def _has_guard(self, whole: Value, guard: Expr) -> bool:
        """Whether all its words have no value where the guard is false."""
        rows = (self.lifted[each.row] for each in whole.words or (whole,) if each.row in self.rows)
        return all(each.guard == guard and not each.merges for each in rows)

    def _statement(self, row: int, shown: list[Value], guard: Expr, copies: list[Effect]) -> Statement:
        lifted = self.lifted[row]

        test = self._written_out(guard, row, row)

        def written_out(tree: Expr) -> Expr:
            found = self._written_out(tree, row, row)
            if found.op is Op.SELECT:
                own, a, b = found.args
                arms = terms.assuming(a, own), terms.assuming(b, build.invert(own))
                found = found._replace(args=(own, *arms))
            return found if guard == build.TRUE else terms.assuming(found, test)

        made = [
            Set(self._whole(each, ENTERING), written_out(each.tree))
            for each in shown
            if each.tree is not None
        ]
        others = [effects.mapped(each, written_out, self._target) for each in lifted.effects]
        targets = {
            word for each in lifted.effects for tree in effects.targets(each) for word in _words(leaves(tree))
        }
        unseen = self.lifter.unexplained(row)
        operands = [*map(written_out, lifted.operands)]
        if self.lifter.flow.calls.get(self.block) is not None and row == self.rows[-1]:
            read = self.lifter.life.reads[row]
            operands += [self._leaf(each) for each in lifted.held if read >> each.bit & 1]
        return Statement(
            Meaning(test, (*made, *others)),
            False,
            lifted.otherwise,
            tuple(operands),
            tuple(self._leaf(each) for each in unseen if each not in targets and lifted.effects),
            tuple(each for each in copies if isinstance(each, Set)),
        )


def _words(values: Iterable[Value]) -> Iterator[Value]:
    return (word for each in values for word in each.words or (each,))


def statements(lifter: Lifter, block: int, name: Callable[[Variable], Name]) -> list[Statement]:
    """One for each row."""
    found = _Block(lifter, block, name)
    found.find_roots()
    found.count()
    found.choose()
    found.settle()
    return found.statements()
