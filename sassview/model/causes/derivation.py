"""Writes out the addresses, operands and conditions of a function's rows as terms."""

from collections.abc import Callable, Iterator

from sassview.analysis.crash import chain, terms
from sassview.analysis.crash.terms import Holder, Role, Term
from sassview.analysis.dataflow import wide
from sassview.analysis.dataflow.lifting import ENTERING, Lifted
from sassview.analysis.dataflow.values import Value, is_in_own_block, look
from sassview.analysis.dataflow.variables import Variable
from sassview.analysis.flow import conditions
from sassview.analysis.flow.conditions import Test
from sassview.binary import names
from sassview.model.analysis import Analysis
from sassview.model.pseudo import kept
from sassview.model.pseudo.sources import Sources
from sassview.model.pseudo.writing import Writing
from sassview.model.references import data
from sassview.sass import registers
from sassview.sass.semantics import build, effects, types
from sassview.sass.semantics.effects import Async, Barrier, Branch
from sassview.sass.semantics.text import BUILT_IN, expression
from sassview.sass.semantics.tree import WARP_OPS, Expr, Op

_DEEPEST, _MOST_WRITES, _MOST_VALUES = 90, 16, 600


class Derivation:
    """Not for the GUI thread."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self._code = analysis, kept.latest(analysis)
        self._made: dict[object, Term] = {}
        self._needed: dict[int, list[Test]] = {}

    def _terms(self, row: int, trees: Callable[[Lifted, Writing], list[Expr]]) -> list[Term]:
        with self._code.writing() as writing:
            walk = _Walk(self.analysis, writing, self._made)
            return [walk.term(each) for each in trees(writing.lifter.row(row), writing)]

    def places(self, row: int) -> list[Term]:
        return self._terms(
            row, lambda own, _: [one.address for each in own.effects for one in effects.places(each)]
        )

    def address(self, row: int) -> Term | None:
        """The one at which the row can fault."""
        instruction, found = self.analysis.listing.instructions[row], self.places(row)
        return next(iter(found[len(instruction.spaces) - 1 :]), None) if chain.place_of(instruction) else None

    def inputs(self, row: int) -> dict[str, Term]:
        """Of a barrier or a copy."""
        keys: list[str] = []

        def trees(own: Lifted, _: Writing) -> list[Expr]:
            found = next((each.inputs for each in own.effects if isinstance(each, Barrier | Async)), {})
            keys.extend(found)
            return list(found.values())

        found = self._terms(row, trees)
        return dict(zip(keys, found, strict=True))

    def register(self, row: int, bit: int, words: int = 1) -> Term:
        """What it holds before the row."""

        def trees(_: Lifted, writing: Writing) -> list[Expr]:
            block = self.analysis.flow.block_at(row)
            own = tuple(writing.lifter.read(block, row, bit + at).leaf() for at in range(words))
            return [Expr(Op.JOIN, types.U64, own) if own[1:] else own[0]]

        return self._terms(row, trees)[0]

    def condition(self, test: Test) -> Term:
        def trees(own: Lifted, _: Writing) -> list[Expr]:
            whole = [own.guard, *(each.when for each in own.effects if isinstance(each, Branch))]
            return [each for each in whole if each != build.TRUE] or [build.TRUE]

        found = self._terms(test.row, trees)
        both = terms.combined(Op.AND, *found) if found[1:] else found[0]
        return both if test.holds else terms.combined(Op.NOT, both)

    def needs(self, row: int) -> list[tuple[Test, Term]]:
        """What must hold for a thread to run the row, the nearest first."""
        if row not in self._needed:
            self._needed[row] = conditions.needed(self.analysis.listing, self.analysis.flow, row)
        return [(each, self.condition(each)) for each in self._needed[row]]


def of(analysis: Analysis) -> Derivation:
    return analysis.remember(Derivation, lambda: Derivation(analysis))


class _Walk:
    def __init__(self, analysis: Analysis, writing: Writing, made: dict[object, Term]) -> None:
        self._analysis, self._writing, self._made, self._lifter = analysis, writing, made, writing.lifter
        self._sources = Sources(
            analysis, self._lifter, lambda each: writing.names.role(each).pair is not None
        )
        self._open: dict[tuple[Variable, ...], Term] = {}  # each stands for a variable in its own loop
        self._inside: dict[Value, Term] = {}  # what was made while any is open, and may hold those
        self._depth = self._count = 0

    def term(self, tree: Expr) -> Term:
        self._depth += 1
        try:
            return self._term(tree)
        finally:
            self._depth -= 1

    def _term(self, tree: Expr) -> Term:
        if tree.op is Op.VALUE:
            return self._value(tree.detail)
        if (tree.op is Op.PART and tree.type.bits == tree.args[0].type.bits) or tree.op is Op.FIRST:
            return self.term(tree.args[0])
        if is_in_own_block(tree):
            start = tree.args[1].detail if tree.op is Op.ADD else 0
            return Term(Role.SHARED, build.number(start), name="shared")
        if tree.op is Op.JOIN and [each.type.bits for each in tree.args] == [32, 32]:
            return self._pair(tree)
        if tree.op is Op.SPECIAL:
            return Term(Role.INDEX, tree, name=BUILT_IN.get(tree.detail) or expression(tree))
        if tree.op is Op.SYMBOL:
            return self._datum(tree, data.symbol(self._analysis, tree.detail), tree.detail)
        args = tuple(map(self.term, tree.args))
        if tree.op is Op.CONSTANT:
            found = self._constant(tree, args[0])
            return (
                found
                if args[0].number is None
                else self._made.setdefault((tree.detail, args[0].number, tree.type.bits), found)
            )
        if tree.op is Op.SHUFFLE and self._is_from_first_lane(args):
            return args[0]
        if (
            tree.op is Op.ADD
            and len(args) == 2
            and args[0].role is Role.SHARED
            and not args[0].node.detail
            and args[1].number
        ):
            return Term(Role.SHARED, args[1].node, name="shared")
        return Term(Role.LOADED if tree.op is Op.LOADED else Role.STEP, tree, args)

    @staticmethod
    def _is_from_first_lane(args: tuple[Term, ...]) -> bool:
        """`__shfl_sync(~0, threadIdx.x / 32, 0)` only tells the compiler that a warp's lanes agree."""
        value = args[0]
        return (
            value.does(Op.SHIFT_RIGHT)
            and value.args[0].name == "threadIdx.x"
            and (value.args[1].number or 0) >= 5
        )

    def _datum(self, tree: Expr, found: data.Datum | None, fallback: str) -> Term:
        if found is None or not found.is_address or found.address_byte:
            return Term(
                Role.UNKNOWN, tree, name=found.title if found and found.name else names.printable(fallback)
            )
        is_string = found.storage is data.Storage.STRING
        name = (found.text or "") if is_string else found.title
        return Term(
            Role.VARIABLE,
            tree,
            name=name,
            is_pointer=tree.type.bits == 64 and not is_string,
            extent=found.size,
        )

    def _constant(self, tree: Expr, offset: Term) -> Term:
        at, constants = offset.number, self._writing.constants
        text = f"c[{tree.detail}][{'…' if at is None else hex(at)}]"
        if tree.detail != 0:
            known = at is not None and tree.detail is not None
            return self._datum(
                tree, data.constant(self._analysis, tree.detail, at or 0) if known else None, text
            )
        if at in constants.launch:
            return Term(Role.SIZE, tree, (offset,), constants.launch[at or 0])
        if at is None or (found := constants.argument(at, tree.type.bits // 8)) is None:
            return Term(Role.PARAMETER if at is None else Role.SIZE, tree, (offset,), text)
        half = ".hi" if found.within == 4 and found.size == 8 else f"+{found.within}" * bool(found.within)
        pointer = found.declared.pointer if found.declared else None
        return Term(Role.PARAMETER, tree, (offset,), found.named.text + half, is_pointer=pointer)

    def _origin(self, tree: Expr) -> Expr:
        return tree.detail.origin.leaf() if tree.op is Op.VALUE and tree.detail.origin else tree

    def _pair(self, tree: Expr) -> Term:
        low, high = map(self._origin, tree.args)
        words = [each.detail for each in (low, high) if each.op is Op.VALUE]
        if len(words) == 2 and all(each.row == ENTERING and each.tree is None for each in words):
            return self._carried(words)
        if look(whole := wide.joined(low, high)).op is not Op.JOIN:
            return self.term(whole)
        args = self.term(low), self.term(high)
        carry = args[1].args[0] if args[1].widens else args[1]
        if (
            carry.role is Role.STEP and carry.node.op is Op.CARRY and args[0].does(Op.ADD)
        ):  # of unsigned words
            widened = Expr(Op.CONVERT, types.U64, (Expr(Op.VALUE, types.U32),))
            return terms.combined(Op.ADD, *(Term(Role.STEP, widened, (each,)) for each in carry.args))
        if [each.node.detail for each in args if each.does(Op.PART)] == [0, 32] and args[0].args == args[
            1
        ].args:
            return args[0].args[0]
        if all(each.role is Role.LOADED for each in args) and args[0].row == args[1].row and len(words) == 2:
            load = args[0].node.detail._replace(type=types.B64)  # a pointer among the words of a vector
            node, holders = Expr(Op.LOADED, types.U64, (), load), args[0].holders + args[1].holders
            return Term(Role.LOADED, node, args[0].args, args[0].name, args[0].row, holders)
        return Term(Role.STEP, tree, args)

    def _holder(self, word: Value) -> Holder:
        if word.row != ENTERING:
            return Holder(word.row, word.bit, True)
        return Holder(self._lifter.flow.blocks[self._lifter.block_of(word)].start, word.bit, False)

    def _named(self, role: Role, words: list[Value], bits: int) -> Term:
        holders = tuple(map(self._holder, words)) if all(each.bit >= 0 for each in words) else ()
        node = Expr(Op.VALUE, types.PRED if bits == 1 else types.untyped(bits))
        if not holders:
            return Term(role, node, name="?")
        row, bit, after = holders[0]
        return Term(role, node, (), self._writing.value(row, bit, not after).text, row, holders)

    def _value(self, value: Value) -> Term:
        value = value.origin or value
        if found := self._made.get(value) or self._inside.get(value):
            return found
        self._count += 1
        words = list(value.words or (value,))
        if value.row == ENTERING and value.tree is None:
            found = self._carried(words)
        else:
            is_far = self._depth > _DEEPEST or self._count > _MOST_VALUES
            tree = None if is_far else self._sources.own_definition(value)
            found = (
                self._named(Role.UNKNOWN, words, value.type.bits)
                if value.row != ENTERING or not tree
                else None
            )
            inner = self.term(tree) if tree else None
            if inner is None or (inner.role is Role.STEP and inner.node.op in WARP_OPS):
                assert found
            elif (
                found and not inner.holders and inner not in self._open.values() and inner.bits == found.bits
            ):
                inner.holders, inner.row, inner.name = found.holders, found.row, inner.name or found.name
                found = inner
            else:
                found = inner
        self._inside[value] = found
        if not self._open:
            self._made[value] = found
        return found

    def _written(self, variables: tuple[Variable, ...]) -> Iterator[Expr]:
        """What each block that writes them leaves in them."""
        flow = self._lifter.flow
        rows = (row for each in variables for row in self._sources.last_writes(each))
        for block in sorted(set(map(flow.block_at, rows))):
            own = tuple(
                self._lifter.read(block, flow.blocks[block].stop, each.bit).leaf() for each in variables
            )
            yield Expr(Op.JOIN, types.U64, own) if own[1:] else own[0]

    def _from_callers(self, words: list[Value], own: Term) -> Term:
        """The argument of a subroutine: one of those that its callers pass."""
        flow, block = self._lifter.flow, self._lifter.block_of(words[0])
        routine = next((each for each in flow.routines if block in each.blocks), None)
        callers = flow.callers.get(routine.entry, ()) if routine else ()
        if (
            not routine
            or not 0 < len(callers) <= _MOST_WRITES
            or self._depth > _DEEPEST
            or routine.blocks.intersection(callers)
        ):
            return own
        passed = (
            tuple(self._lifter.read(at, flow.blocks[at][-1], each.bit).leaf() for each in words)
            for at in callers
        )
        found = tuple(
            dict.fromkeys(
                self.term(Expr(Op.JOIN, types.U64, each) if each[1:] else each[0]) for each in passed
            )
        )
        own.role, own.args = Role.CHOICE, found
        return own if found[1:] else found[0]

    def _carried(self, words: list[Value]) -> Term:
        """A variable with several writes: its start and what a loop has added, or else a choice."""
        variables = tuple(map(self._lifter.variable, words))
        if variables in self._open:
            return self._open[variables]
        bits = 1 if registers.PREDICATES >> words[0].bit & 1 else 32 * len(words)
        own = self._named(Role.UNKNOWN, words, bits)
        if not any(each.writes for each in variables):
            return self._from_callers(words, own)
        is_far = self._depth > _DEEPEST or self._count > _MOST_VALUES
        if is_far or any(each.enters or len(each.writes) > _MOST_WRITES for each in variables):
            return own
        itself = self._open[variables] = Term(Role.UNKNOWN, own.node, name=own.name)
        outer, self._inside = self._inside, dict(self._inside)
        found = [self.term(each) for each in self._written(variables)]
        self._inside = outer
        del self._open[variables]
        starts, steps = dict[object, Term](), list[Term]()
        for each in found:
            parts = terms.addends(each)
            if parts.count(itself) == 1:
                steps += [part for part in parts if part is not itself]
            else:
                starts.setdefault(each if each.number is None else each.number, each)
        start = next(iter(starts.values()), itself)
        if len(starts) != 1 or itself in start.within(lambda _: False):
            own.role, own.args = Role.CHOICE, tuple(starts.values())
            start = own
        if not steps:
            return start
        advance = Term(Role.ADVANCE, own.node, tuple(steps), f"{own.name}_advance", own.row)
        if start is own:
            start = Term(Role.CHOICE, own.node, own.args, f"{own.name}_start", own.row)
        total = terms.combined(Op.ADD, start, advance)
        total.name, total.row, total.holders = own.name, own.row, own.holders
        return total
