"""Evaluates an instruction's trees on values that are only partly known.

Sums, shifts, logic and choices keep what is known of their inputs. Any other operation is worked out only
where its inputs are exact.
"""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial, reduce
from operator import methodcaller
from typing import Any, Protocol

import numpy as np

from sassview.analysis.addresses import comparisons, values
from sassview.analysis.addresses.comparisons import compare, exact
from sassview.analysis.addresses.values import FALSE, TRUE, WORD, ZERO, Cause, Lanes, Origin, Truth, Value
from sassview.sass.numbers import lanes, operations
from sassview.sass.semantics import build
from sassview.sass.semantics.effects import Meaning, Set
from sassview.sass.semantics.tree import Expr, Op, evaluate
from sassview.sass.semantics.types import PRED, Type

Registers = dict[int, Any]  # a Value, or a Truth for a predicate, by the register's bit
Words = tuple[Value, ...]  # of what is wider than a register, the lowest first
Known = Any  # a Value, a Truth or Words

_ONE = Value(1)
_TABLES = {Op.AND: 0xC0, Op.OR: 0xFC, Op.XOR: 0x3C}
_LARGEST_STRIDE = 1 << 20


class Inputs(Protocol):
    """What a thread starts with. The row is the one that asks."""

    def special(self, name: str, row: int) -> Value: ...

    def constant(self, offset: int, row: int) -> Value:
        """A word of bank 0."""


def words(value: Known) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _flat(inputs: tuple[Known, ...]) -> Iterator[Any]:
    return (word for each in inputs for word in words(each))


def _is_modest(factor: Value) -> bool:
    """Whether it is no constant so large that a product's upper word is what counts."""
    return bool(
        factor.cause
        or not factor.uniform
        or not values.some((factor.lanes + _LARGEST_STRIDE) & WORD >= 2 * _LARGEST_STRIDE)
    )


def _to_numbers(value: Known, kind: Type) -> Any:
    if isinstance(value, Truth):
        return np.atleast_1d(value.yes)
    return operations.from_words(
        [np.atleast_1d(np.asarray(each.lanes, np.uint32)) for each in words(value)], kind
    )


def _from_numbers(bits: Any, kind: Type) -> Known:
    if kind == PRED:
        return Truth.of(bits if bits.ndim > 1 else bool(bits[0]))
    found = [
        Value(each.astype(np.uint64) if each.ndim > 1 else int(each[0]))
        for each in operations.as_words(bits, kind)
    ]
    return tuple(found) if found[1:] else found[0]


def _number(node: Expr) -> Known:
    if node.type == PRED:
        return TRUE if node.detail else FALSE
    found = [
        Value(word) if (word := node.detail >> first & WORD) else ZERO
        for first in range(0, node.type.bits, 32)
    ]
    return tuple(found) if found[1:] else found[0]


def _funnel(low: Value, high: Value, bits: int, with_sign: bool = False) -> Value:
    """The low word of the pair, shifted right by 0 to 64 bits."""
    if bits >= 32:
        return values.shift_right(high, min(32, bits - 32), with_sign)
    return values.add(values.shift_right(low, bits), values.multiply(high, Value(1 << 32 - bits & WORD)))


class Evaluation:
    """One instruction at work. `active` is by warp and lane, or True for a lone thread."""

    def __init__(self, row: int, held: Registers, guard: Truth, inputs: Inputs, active: Lanes = True) -> None:
        self.row, self._held, self._guard, self._inputs, self._active = row, held, guard, inputs, active
        self.mixed_by: Cause | None = None  # of any register that it has read

    def register(self, bit: int) -> Value:
        value: Value = self._held.get(bit) or Value(None, Cause(Origin.ARGUMENT, self.row))
        value = value.guarded[1] if value.guarded and value.guarded[0] is self._guard else value
        self.mixed_by = self.mixed_by or value.mixed_by
        return value

    def predicate(self, bit: int) -> Truth:
        return self._held.get(bit) or values.undecided(Value(None, self._unfollowed))

    def of(self, tree: Expr) -> Known:
        return evaluate(tree, _STEPS)(self)

    def address(self, step: "Step") -> Value:
        self.mixed_by = None
        return values.marked(step(self), by=self.mixed_by)

    def results(self, steps: "list[tuple[int, Step]]") -> Registers:
        """What `sets` compute, word by word."""
        found: Registers = {}
        for bit, step in steps:
            if isinstance(value := step(self), tuple):
                found.update(enumerate(value, bit))
            else:
                found[bit] = value
        if self.mixed_by:
            for bit, each in found.items():
                found[bit] = values.marked(each, by=self.mixed_by) if isinstance(each, Value) else each
        return found

    def general(self, node: Expr, *args: Known) -> Known:
        """Where no rule applies."""
        # Only the reciprocal of a division is followed, since the code corrects its last bit.
        inexact = node.op is Op.APPROXIMATE and node.detail != "rcp"
        inexact |= node.type.is_float and node.op in (Op.ADD, Op.MULTIPLY, Op.FMA)
        if node.op in operations.PER_THREAD and not inexact and node.type.bits <= 64 and exact(*_flat(args)):
            inputs = (_to_numbers(each, own.type) for each, own in zip(args, node.args, strict=True))
            with np.errstate(all="ignore"):
                return _from_numbers(operations.of(node)(*inputs), node.type)
        return self._each_word(node.type, lambda: values.opaque(_flat(args), self.row))

    @property
    def _unfollowed(self) -> Cause:
        return Cause(Origin.UNFOLLOWED, self.row)

    def _each_word(self, kind: Type, make: Callable[[], Value]) -> Known:
        if kind == PRED:
            return values.undecided(make())
        return make() if kind.words == 1 else tuple(make() for _ in range(kind.words))

    def _upper(self, low: Value, *inputs: Value) -> Value:
        """The upper word of a sum or product that is not exact. No warp is taken to straddle 4 GiB."""
        cause = values.worst((low, *inputs))
        if cause and all(map(values.lanes_share_upper_bits, (low, *inputs))):
            return values.fresh(cause)
        return values.opaque((low, *inputs), self.row)

    # Each rule gives None where it has nothing better than the general way.

    def _register(self, node: Expr) -> Known:
        return tuple(self.register(node.detail + word) for word in range(node.type.words))

    def _special(self, node: Expr) -> Known:
        low = self._inputs.special(node.detail, self.row)
        return low if node.type.words == 1 else (low, values.fresh(self._unfollowed))

    def _constant(self, node: Expr, offset: Value) -> Known:
        if node.detail != 0 or offset.cause or not isinstance(offset.lanes, int):
            cause = Cause(Origin.PARAMETER if node.detail == 0 else Origin.DATA, self.row)
            return self._each_word(
                node.type, lambda: values.fresh(cause) if offset.uniform else Value(None, cause)
            )
        found = [
            self._inputs.constant((offset.lanes & ~3) + 4 * word, self.row) for word in range(node.type.words)
        ]
        if node.type.bits >= 32:
            return tuple(found) if found[1:] else found[0]
        cause_of_word = found[0].cause
        return (
            values.fresh(cause_of_word)
            if cause_of_word
            else Value(found[0].lanes >> 8 * (offset.lanes & 3) & node.type.mask)
        )

    def _add(self, node: Expr, *terms: Known) -> Known:
        if node.type.is_float or node.type.bits < 32:
            return None
        if node.type.bits == 32:
            return reduce(values.add, terms)
        low = reduce(values.add, (each[0] for each in terms))
        return None if exact(*_flat(terms)) else (low, self._upper(low, *(each[1] for each in terms)))

    def _negate(self, node: Expr, value: Known) -> Known:
        if node.type.is_float or node.type.bits < 32 or (node.type.bits > 32 and exact(*value)):
            return None
        return (
            values.negative(value)
            if node.type.bits == 32
            else (values.negative(value[0]), self._upper(*value))
        )

    def _invert(self, node: Expr, value: Known) -> Known:
        if node.type.bits > 32:
            return tuple(map(values.inverse, value))
        return ~value if node.type == PRED else values.inverse(value) if node.type.bits == 32 else None

    def _multiply(self, node: Expr, a: Known, b: Known) -> Known:
        return values.multiply(a, b) if node.type.bits == 32 and not node.type.is_float else None

    def _multiply_wide(self, _: Expr, a: Value, b: Value) -> Known:
        if exact(a, b):
            return None
        low, is_offset = values.multiply(a, b), (a.uniform or b.uniform) and _is_modest(a) and _is_modest(b)
        return low, self._upper(low) if is_offset else values.opaque((a, b), self.row)

    def _carry(self, node: Expr, *terms: Known) -> Known:
        if exact(*_flat(terms)) or node.args[0].type.bits > 32:
            return None
        return values.undecided(self._upper(reduce(values.add, terms), *terms))

    def _convert(self, node: Expr, value: Known) -> Known:
        source = node.args[0].type
        if source == PRED:
            value = values.select(value, _ONE, ZERO)
        elif source.bits != 32 or node.detail is not None:
            return None
        upper = values.shift_right(value, 32, True) if source.is_signed else ZERO
        return (value, upper) if node.type.bits > 32 else value

    def _shift(self, node: Expr, *args: Known) -> Known:
        *shifted, count = args
        if node.type.bits != 32 or count.cause:
            return None
        with_sign = node.args[-2].type.is_signed

        def by(bits: int) -> Value:
            if node.op is Op.SHIFT_RIGHT:
                return _funnel(ZERO, shifted[0], 32 + bits, with_sign)
            if node.op is Op.FUNNEL_RIGHT:
                return _funnel(shifted[0], shifted[1], bits, with_sign)
            if node.op is Op.FUNNEL_LEFT and bits <= 32:
                return _funnel(shifted[0], shifted[1], 32 - bits)
            return values.multiply(shifted[0], Value(1 << bits - 32 * (node.op is Op.FUNNEL_LEFT) & WORD))

        if isinstance(count.lanes, int):
            return by(min(count.lanes, 64))
        result, counts = ZERO, np.minimum(count.lanes, 64)
        for bits in np.unique(counts).tolist():
            result = values.select(Truth.of(counts == bits), by(bits), result)
        return result

    def _logic(self, node: Expr, *args: Known) -> Known:
        if node.type == PRED and node.op is Op.LOGIC:
            return comparisons.look_up(node.detail, list(args))
        if node.type == PRED:
            return {Op.AND: Truth.__and__, Op.OR: Truth.__or__}.get(node.op, Truth.__xor__)(*args)
        inputs = [*args, ZERO][:3]
        return (
            values.logic(_TABLES.get(node.op, node.detail), inputs, self.row)
            if node.type.bits == 32
            else None
        )

    def _compare(self, node: Expr, a: Known, b: Known, *lower: Truth) -> Known:
        kind, relation = node.args[0].type, node.detail
        if kind.is_float or kind.bits < 32:
            return None
        if kind.bits > 32:
            a, b, lower = a[1], b[1], (compare(relation, a[0], b[0]),)
        if lower:
            return comparisons.compare_upper(relation, a, b, kind.is_signed, lower[0], self.row)
        return compare(relation, a, b, kind.is_signed)

    def _select(self, node: Expr, test: Truth, a: Known, b: Known) -> Known:
        if node.type == PRED:
            return test & a | ~test & b
        return (
            values.select(test, a, b)
            if node.type.words == 1
            else tuple(map(values.select, [test] * len(a), a, b))
        )

    def _extreme(self, node: Expr, *args: Known) -> Known:
        if node.type.is_float or node.type.bits != 32:
            return None
        relation = build.LESS if node.op is Op.MINIMUM else build.AT_LEAST
        return reduce(lambda a, b: values.select(compare(relation, a, b, node.type.is_signed), a, b), args)

    def _part(self, node: Expr, value: Known) -> Known:
        word, first = divmod(node.detail, 32)
        found = words(value)[word : word + node.type.words]
        if node.type == PRED:
            return compare(
                build.UNEQUAL, values.logic(0xC0, [found[0], Value(1 << first), ZERO], self.row), ZERO
            )
        return None if node.type.bits < 32 or first else found if found[1:] else found[0]

    def _join(self, node: Expr, *pieces: Known) -> Known:
        if all(each.type.bits % 32 == 0 for each in node.args):
            return tuple(_flat(pieces))
        if any(each.type != PRED for each in node.args):
            return None
        flags = (
            Value(None, test.cause.in_comparison)
            if test.cause and test.varying and not test.may_diverge
            else values.select(test, Value(1 << bit), ZERO)
            for bit, test in enumerate(pieces)
        )
        return reduce(values.add, flags)

    def _source_lane(self, node: Expr, choice: Value, limits: Value) -> Known:
        if exact(choice, limits) and isinstance(self._active, np.ndarray):
            flat = (
                np.broadcast_to(np.asarray(each.lanes, np.uint32), self._active.shape).ravel()
                for each in (choice, limits)
            )
            found = lanes.OPERATIONS[node.op](node)(self._active.ravel(), *flat)
            return _from_numbers(found.reshape(self._active.shape), node.type)
        whole_warp = node.op is Op.SOURCE_LANE and node.detail == "idx" and node.args[1].number == 31
        return (
            choice
            if whole_warp
            else self._each_word(
                node.type, lambda: Value(None, values.worst((choice, limits)) or self._unfollowed)
            )
        )

    def _shuffle(self, _: Expr, value: Value, lane: Value) -> Known:
        if value.uniform:
            return value
        if value.lanes is not None and lane.cause is None:
            index = np.broadcast_to(np.asarray(lane.lanes, np.intp) & 31, value.lanes.shape)
            return Value(
                np.take_along_axis(value.lanes, index, 1),
                value.cause,
                value.symbol,
                value.aligned,
                value.pointers,
            )
        return values.fresh(values.worst((value, lane)) or self._unfollowed) if lane.uniform else None

    def _first(self, node: Expr, value: Value) -> Known:
        """Which lanes are active is only known at most, so the value is kept only if they all have it."""
        if value.uniform:
            return value
        if value.lanes is not None:
            first = self._shuffle(node, value, Value(self._active.argmax(1)[:, None]))
            if not values.some(self._active & (first.lanes != value.lanes)):
                return first
        return values.fresh(value.cause or self._unfollowed)

    def _whole_warp(self, node: Expr, value: Known) -> Known:
        return self._each_word(node.type, lambda: values.fresh(value.cause or self._unfollowed))

    def _elected(self, _: Expr) -> Known:
        return Truth.of(np.cumsum(self._active, 1) * self._active == 1)

    def _diverged(self, _: Expr, mask: Value) -> Known:
        """The lanes of a warp are taken to run together."""
        return FALSE

    def _loaded(self, node: Expr, *_: Known) -> Known:
        return self._each_word(node.type, lambda: Value(None, Cause(Origin.DATA, self.row)))


_RULES: dict[Op, Callable[..., Known]] = {
    Op.REGISTER: Evaluation._register,
    Op.SPECIAL: Evaluation._special,
    Op.CONSTANT: Evaluation._constant,
    Op.ADD: Evaluation._add,
    Op.NEGATE: Evaluation._negate,
    Op.NOT: Evaluation._invert,
    Op.MULTIPLY: Evaluation._multiply,
    Op.MULTIPLY_WIDE: Evaluation._multiply_wide,
    Op.CARRY: Evaluation._carry,
    Op.CONVERT: Evaluation._convert,
    Op.COMPARE: Evaluation._compare,
    Op.SELECT: Evaluation._select,
    Op.PART: Evaluation._part,
    Op.JOIN: Evaluation._join,
    Op.SHUFFLE: Evaluation._shuffle,
    Op.FIRST: Evaluation._first,
    Op.ELECTED: Evaluation._elected,
    Op.DIVERGED: Evaluation._diverged,
    Op.BARRIER_RESULT: Evaluation._loaded,
    **dict.fromkeys((Op.SHIFT_LEFT, Op.SHIFT_RIGHT, Op.FUNNEL_LEFT, Op.FUNNEL_RIGHT), Evaluation._shift),
    **dict.fromkeys((Op.LOGIC, Op.AND, Op.OR, Op.XOR), Evaluation._logic),
    **dict.fromkeys((Op.MINIMUM, Op.MAXIMUM), Evaluation._extreme),
    **dict.fromkeys((Op.SOURCE_LANE, Op.IN_RANGE), Evaluation._source_lane),
    **dict.fromkeys((Op.BALLOT, Op.VOTE, Op.REDUCE), Evaluation._whole_warp),
}


Step = Callable[[Evaluation], Known]


def _step(rule: Callable[..., Known], node: Expr, steps: tuple[Step, ...], run: Evaluation) -> Known:
    args = [each(run) for each in steps]
    return rule(run, node, *args) or run.general(node, *args)


@cache
def _reader(bit: int, is_predicate: bool) -> Step:
    return methodcaller("predicate" if is_predicate else "register", bit)


@lru_cache(maxsize=1 << 12)
def _constant_step(node: Expr) -> Step:
    number = _number(node)
    return lambda _: number


class _Steps:
    """The domain that makes a function of a tree, since a walk evaluates each tree many times."""

    def apply(self, node: Expr, *steps: Step) -> Step:
        if node.op is Op.NUMBER:
            return _constant_step(node)
        if node.op is Op.REGISTER and node.type.bits <= 32:
            return _reader(node.detail, node.type == PRED)
        if node.op is Op.PART and node.type.bits == node.args[0].type.bits >= 32:  # only the type changes
            return steps[0]
        rule: Callable[..., Known] = _RULES.get(node.op, Evaluation.general)

        return partial(_step, rule, node, steps)


_STEPS = _Steps()


def low_word(address: Expr) -> Step:
    """It tells all that matters of an access's cost."""
    if address.op is Op.ADD:
        terms = list(map(low_word, address.args))
        return lambda run: reduce(values.add, [each(run) for each in terms])
    if address.op is Op.REGISTER and address.type.bits > 1:
        return _reader(address.detail, False)
    whole = evaluate(address, _STEPS)
    return lambda run: words(whole(run))[0]


def sets(meaning: Meaning) -> list[tuple[int, Step]]:
    """What it computes from registers and constants alone, each with its first register."""
    return [
        (each.target.detail, evaluate(each.value, _STEPS))
        for each in meaning.effects
        if isinstance(each, Set) and each.target.op is Op.REGISTER
    ]


def results(run: Evaluation, meaning: Meaning) -> Registers:
    return run.results(sets(meaning))
