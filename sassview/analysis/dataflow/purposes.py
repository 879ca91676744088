"""What a variable is for, judged by the rows that touch it: a pointer, an index, a counter, a sum."""

import functools
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from sassview.analysis.dataflow.lifting import Lifter
from sassview.analysis.dataflow.pairs import Pair, Pairs
from sassview.analysis.dataflow.variables import Variable
from sassview.sass import registers
from sassview.sass.instruction import Instruction
from sassview.sass.semantics import effects
from sassview.sass.semantics.effects import Async, Place, Set, Space, Work
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import PRED, Type

_MOST_VISITS, _MOST_ROWS, _LONGEST_CHAIN = 16, 8, 300
_PROLOGUE = 16  # rows
_TYPELESS = (Op.NUMBER, Op.SELECT, Op.CONSTANT, Op.REGISTER)
_KEEPING = (Op.ADD, Op.SELECT)  # an address that goes through these is still an address
_INTEGER = {Op.MULTIPLY, Op.MULTIPLY_WIDE, Op.NEGATE, Op.SHIFT_LEFT, Op.SHIFT_RIGHT, Op.FUNNEL_LEFT, Op.LOGIC}
_INTEGER |= {Op.CONVERT, Op.PART, Op.MINIMUM, Op.MAXIMUM, Op.FIRST}


class Purpose(Enum):
    """What a variable holds."""

    UNKNOWN = auto()
    POINTER = auto()  # a global or generic address
    SHARED_ADDRESS = auto()
    STACK_POINTER = auto()
    INDEX = auto()  # an integer from which an address is made
    COUNTER = auto()
    ACCUMULATOR = auto()
    FRAGMENT = auto()  # of a matrix that a tensor core multiplies
    FLOAT = auto()


class Role(NamedTuple):
    """All that is known of a variable's use."""

    purpose: Purpose = Purpose.UNKNOWN
    type: Type | None = None  # of floats
    element: int = 0  # the bytes of an access through a pointer
    depth: int = 0  # of a counter's loop
    pair: Pair | None = None  # where it is a word of one
    step_of: Variable | None = None  # the accumulator to which it is an intermediate sum
    is_half: bool = False  # of a double, whose other word is not always in the same variable


class _Use(NamedTuple):
    """How one instruction takes one register."""

    type: Type
    first: int  # the operand's first register
    additive: bool = False  # it reaches `place` or `target` unscaled
    place: Place | None = None
    target: int | None = None  # the register of an integer or a copy that is made from it
    is_copy: bool = False
    is_factor: bool = False  # of a matrix product


def _operands(tree: Expr, use: _Use) -> Iterator[tuple[Expr, _Use]]:
    if tree.op is Op.REGISTER:
        yield tree, use._replace(type=use.type if use.type.is_float else tree.type, first=tree.detail)
        return
    on_floats = tree.op is not Op.SELECT and any(each.type.is_float for each in tree.args)
    for at, each in enumerate(tree.args):
        own = use._replace(type=tree.type if tree.op is Op.PART else PRED)
        if each.type == PRED or on_floats or tree.op not in (*_KEEPING, *_INTEGER):
            own = own._replace(place=None, target=None)
        own = own._replace(
            additive=use.additive and tree.op in _KEEPING, is_copy=use.is_copy and tree.op is Op.SELECT
        )
        if tree.op is Op.MMA:
            kind = (tree.detail.a, tree.detail.b, tree.detail.c, PRED)[min(at, 3)]
            own = own._replace(type=kind, is_factor=at < 2)
        yield from _operands(each, own)


@functools.lru_cache(maxsize=1 << 14)
def _uses(instruction: Instruction) -> dict[int, list[_Use]]:
    found: dict[int, list[_Use]] = {}
    for effect in instruction.meaning.effects:
        places = effects.places(effect)
        for at, tree in enumerate(effects.inputs(effect)):
            use = _Use(PRED, 0, True, places[at] if at < len(places) else None)
            if isinstance(effect, Set) and effect.target.op is Op.REGISTER and effect.target.type != PRED:
                use = use._replace(target=effect.target.detail, is_copy=True)
            if isinstance(effect, Async) and effect.product and tree is effect.inputs.get("a"):
                use = use._replace(type=effect.product.a, is_factor=True)
            for register, own in _operands(tree, use):
                for bit in registers.bits(register.registers):
                    moved = own.target is not None and own.is_copy
                    found.setdefault(bit, []).append(
                        own._replace(target=own.target + bit - own.first)
                        if moved and own.target is not None
                        else own
                    )
    return found


@functools.lru_cache(maxsize=1 << 14)
def _addends(instruction: Instruction, bit: int) -> tuple[tuple[int, ...], Expr | None]:
    """The registers to which it adds something to make this one, and its tree. A copy adds nothing."""
    for effect in instruction.meaning.effects:
        if isinstance(effect, Async) and effect.kind is Work.PRODUCT and effect.product:
            return (bit,), Expr(Op.MMA, effect.product.d, (), effect.product)
        if isinstance(effect, Set) and effect.target.registers >> bit & 1:
            tree = effect.value
            tree = tree.args[0] if tree.op is Op.JOIN else tree
            terms = {Op.ADD: tree.args, Op.FMA: tree.args[2:], Op.MMA: tree.args[2:3], Op.REGISTER: (tree,)}
            named = (each.args[0] if each.op is Op.PART else each for each in terms.get(tree.op, ()))
            named = (each.args[1] if each.op is Op.SELECT and tree.op is Op.MMA else each for each in named)
            word = bit - effect.target.detail
            found = [
                each.detail + word for each in named if each.op is Op.REGISTER and word < each.type.words
            ]
            return tuple(sorted(found, key=lambda each: each != bit)), tree
    return (), None


def _made_type(tree: Expr) -> Type:
    if tree.op is Op.MMA:
        return tree.detail.d  # type: ignore[no-any-return]
    return tree.args[0].type if tree.op is Op.JOIN else tree.type


class Purposes:
    """Those of one function's variables. Each looks at only a few rows, so it takes a bounded time."""

    def __init__(self, lifter: Lifter) -> None:
        self.variables, self.code, self.flow = lifter.variables, lifter.listing.instructions, lifter.flow
        self.pairs = Pairs(lifter)
        self._roles: dict[Variable, Role] = {}
        self._cycles: dict[Variable, tuple[set[Variable], int]] = {}
        self._integers: dict[Variable, bool] = {}
        self._heads: dict[Variable, Variable | None] = {}

    def of(self, variable: Variable) -> Role:
        if variable not in self._roles:
            self._roles[variable] = self._role(variable)
        return self._roles[variable]

    def _used(self, variable: Variable) -> Iterator[tuple[int, _Use]]:
        for row in variable.uses[:_MOST_ROWS]:
            yield from ((row, each) for each in _uses(self.code[row]).get(variable.bit, ()))

    def _made(self, variable: Variable) -> Iterator[tuple[int, Expr]]:
        trees = ((row, self.code[row].meaning.value_of(variable.bit)) for row in variable.writes[:_MOST_ROWS])
        return ((row, tree) for row, tree in trees if tree is not None)

    def _onward(self, variable: Variable, copies_only: bool = False) -> Iterator[tuple[_Use, bool]]:
        """The uses of it and of what is made from it, the nearest first, and whether it is still unscaled."""
        pending, seen = [(variable, True)], {variable}
        for each, additive in pending:
            for row, use in self._used(each):
                yield use, additive and use.additive
                if (
                    use.target is not None
                    and len(seen) < _MOST_VISITS
                    and (use.is_copy or not copies_only)
                    and (made := self.variables.after(row, use.target)) not in seen
                ):
                    seen.add(made)
                    pending.append((made, additive and use.additive))

    def access(self, variable: Variable) -> tuple[Place, bool] | None:
        """One that it helps to address, and whether it is a term of that address."""
        found = None
        for use, additive in self._onward(variable):
            if use.place and additive:
                return use.place, True
            found = found or (use.place and (use.place, False))
        return found

    # Sums round a loop

    def added_to(self, variable: Variable, row: int) -> Variable | None:
        sources = [self.variables.before(row, each) for each in _addends(self.code[row], variable.bit)[0]]
        in_place = sources and sources[0].bit == variable.bit
        return next(
            (each for each in sources if in_place or len(each.writes) > 1), sources[0] if sources else None
        )

    def _head(self, variable: Variable) -> Variable | None:
        """The nearest variable with several writes to which it has been added."""
        chain: list[Variable] = []
        at: Variable | None = variable
        while at and at not in self._heads and len(at.writes) == 1 and len(chain) < len(self.code):
            chain.append(at)
            at = self.added_to(at, at.writes[0])
        head = at and self._heads.get(at, at if len(at.writes) > 1 else None)
        self._heads.update(dict.fromkeys(chain, head))
        return head

    def _cycle(self, head: Variable) -> tuple[set[Variable], int]:
        """The steps by which a loop adds to it, and the row of one addition."""
        if head not in self._cycles:
            known, first = set[Variable](), 0
            for row in head.writes[::-1][:_MOST_ROWS]:
                steps, rows, at = {head}, [row], self.added_to(head, row)
                while at and len(at.writes) == 1 and len(steps) < _LONGEST_CHAIN:
                    steps.add(at)
                    rows.append(at.writes[0])
                    at = self.added_to(at, at.writes[0])
                sums = [each for each in rows if not self.code[each].meaning.copied]
                if at == head and sums and self.flow.loop_depth(self.flow.block_at(row)):
                    known, first = known | steps, first if known else sums[0]
            self._cycles[head] = known, first
        return self._cycles[head]

    def _float_type(self, variable: Variable) -> Type | None:
        made = [(_made_type(tree), tree.op) for _, tree in self._made(variable)]
        kinds = [kind for kind, op in made if kind.kind != "b" and op not in _TYPELESS]
        taken = (use.type for use, _ in self._onward(variable, copies_only=True) if not use.is_copy)
        kind = max(kinds, key=kinds.count, default=None) or next(
            (each for each in taken if each.kind not in "bv"), None
        )
        return kind if kind and kind.is_float else None

    def is_integer(self, variable: Variable) -> bool:
        """Whether it has no role as a float, and arithmetic on integers makes or takes it."""
        if variable not in self._integers:
            made = (tree.type for _, tree in self._made(variable) if tree.op not in _TYPELESS)
            taken = (use.type for _, use in self._used(variable) if not use.is_copy)
            is_typed = any(each.kind in "us" for each in (*made, *taken))
            self._integers[variable] = is_typed and self.of(variable).type is None
        return self._integers[variable]

    def _is_step(self, variable: Variable) -> bool:
        return all(self.code[row].reads >> variable.bit & 1 for row in variable.writes)

    def _role(self, variable: Variable) -> Role:
        if 1 << variable.bit == registers.STACK_POINTER and (
            variable.first < _PROLOGUE or self._is_step(variable)
        ):
            return Role(Purpose.STACK_POINTER)
        if not (registers.GPR.mask | registers.UGPR.mask) >> variable.bit & 1:
            return Role()
        pair = self.pairs.of(variable)
        if pair and any((kind := self._float_type(each)) and kind.bits < 64 for each in pair):
            pair = None  # the variable also holds a float
        if pair and pair[0] != variable:
            return self.of(pair[0])
        return self._purpose(variable, pair is not None)._replace(pair=pair)

    def _purpose(self, variable: Variable, is_pair: bool) -> Role:
        kind, head = self._float_type(variable), self._head(variable)
        is_half = kind is not None and kind.bits == 64 and not is_pair
        kind = None if is_half else kind
        steps, row = self._cycle(head) if head else (set(), 0)
        trees = [_addends(self.code[at], variable.bit)[1] for at in variable.writes[:_MOST_ROWS]]
        if product := next((each for each in trees if each and each.op is Op.MMA), None):
            return Role(Purpose.ACCUMULATOR, product.detail.d if product.detail.d.bits < 64 else None)
        if any(use.is_factor for _, use in self._used(variable)):
            return Role(Purpose.FRAGMENT, kind)
        if kind and variable == head and steps:
            return Role(Purpose.ACCUMULATOR, kind)
        if kind:
            return Role(Purpose.FLOAT, kind, step_of=head if variable in steps else None)
        place, additive = self.access(variable) or (None, False)
        if place and additive and is_pair and place.space in (Space.GLOBAL, Space.GENERIC):
            if not self._is_offset(variable):
                return Role(Purpose.POINTER, element=place.size)
        elif (
            place
            and additive
            and not is_pair
            and place.space is Space.SHARED
            and any(use.place and use.additive for _, use in self._used(variable))
        ):
            return Role(Purpose.SHARED_ADDRESS, element=place.size)
        if variable in steps and variable == head:
            return Role(Purpose.COUNTER, depth=self.flow.loop_depth(self.flow.block_at(row)))
        return Role(Purpose.INDEX) if place else Role(is_half=is_half)

    def _is_offset(self, variable: Variable) -> bool:
        """A product to which nothing is added."""
        scaled = (Op.MULTIPLY, Op.MULTIPLY_WIDE, Op.SHIFT_LEFT)
        made = [tree.op in scaled for _, tree in self._made(variable)]
        return bool(made) and all(made)
