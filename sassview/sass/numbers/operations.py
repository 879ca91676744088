"""The function that evaluates a node for all threads at once. Run it with NumPy's warnings off."""

import operator
from collections.abc import Callable
from functools import reduce

import numpy as np

from sassview.sass.numbers import floats, formats
from sassview.sass.numbers.floats import Operation
from sassview.sass.numbers.formats import Array, signed, wrapped
from sassview.sass.semantics.tree import Expr, Op, Relation
from sassview.sass.semantics.types import F32, PRED, U32, Type

_ORDERS: dict[tuple[bool, ...], Operation] = {
    (False, False, False): lambda a, b: (a < b) & False,
    (True, False, False): operator.lt,
    (False, True, False): operator.eq,
    (True, True, False): operator.le,
    (False, False, True): operator.gt,
    (True, False, True): lambda a, b: (a < b) | (a > b),
    (False, True, True): operator.ge,
    (True, True, True): lambda a, b: (a <= b) | (a > b),
}
_REVERSED_BYTES = np.array([int(f"{byte:08b}"[::-1], 2) for byte in range(256)], np.uint8)


def _folding(function: Operation) -> Callable[[Expr], Operation]:
    def make(node: Expr) -> Operation:
        if node.type.bits < 32 and node.type != PRED:
            return lambda *inputs: reduce(function, inputs) & node.type.mask
        return function if len(node.args) == 2 else lambda *inputs: reduce(function, inputs)

    return make


def _by_value(function: Operation) -> Callable[[Expr], Operation]:
    """For what depends on whether its inputs are signed."""
    return lambda node: (
        lambda *inputs: wrapped(function(*(signed(each, node.type) for each in inputs)), node.type)
    )


def _compare(node: Expr) -> Operation:
    kind, relation = node.args[0].type, Relation(*node.detail)
    order = _ORDERS[relation[:3]]
    is_plain = kind == F32 and not relation.flush  # so it need not be widened
    order = operator.ne if order is _ORDERS[True, False, True] and not kind.is_float else order

    def apply(a: Array, b: Array, where_equal: Array = None) -> Array:
        if not kind.is_float:
            x, y = signed(a, kind), signed(b, kind)
        elif is_plain:
            x, y = a.view(np.float32), b.view(np.float32)
        else:
            x, y = floats.read(a, kind, relation.flush), floats.read(b, kind, relation.flush)
        found = order(x, y)
        if relation.unordered and kind.is_float:
            found = found | np.isnan(x) | np.isnan(y)
        return found if where_equal is None else np.where(x == y, where_equal, found)

    return apply


def _convert(node: Expr) -> Operation:
    source, kind = node.args[0].type, node.type
    if source.is_float or kind.is_float:
        return floats.conversion(node)
    if node.detail is None:
        return lambda bits: wrapped(signed(bits, source), kind)
    least = -formats.sign_bit(kind) if kind.is_signed else 0
    return lambda bits: wrapped(
        np.clip(signed(bits, source).astype(np.int64), least, kind.mask + least), kind
    )


def _multiply_wide(node: Expr) -> Operation:
    kind, wide = node.args[0].type, np.int64 if node.type.is_signed else np.uint64
    return lambda a, b: (signed(a, kind).astype(wide) * signed(b, kind).astype(wide)).view(np.uint64)


def _carry(node: Expr) -> Operation:
    def apply(total: Array, *terms: Array) -> Array:
        overflows: Array = 0
        for term in terms:
            total = total + term
            overflows = overflows + (total < term).view(np.uint8)
        return overflows >= node.detail

    return apply


def truth_table(table: int, inputs: list[Array], invert: Operation = operator.invert) -> Array:
    """Also for plain integers. True and False stand for all ones and all zeros."""
    half = 1 << len(inputs) >> 1
    if table in (0, (1 << 2 * half) - 1) or not inputs:
        return bool(table)
    first, low, high = inputs[0], table & (1 << half) - 1, table >> half
    if_not = truth_table(low, inputs[1:], invert)
    if low == high:
        return if_not
    if isinstance(if_not, bool) and high == low ^ (1 << half) - 1:
        return invert(first) if if_not else first
    if high == low ^ (1 << half) - 1:
        return first ^ if_not
    if_so = truth_table(high, inputs[1:], invert)
    if isinstance(if_not, bool):
        return invert(first) | if_so if if_not else first & if_so
    if isinstance(if_so, bool):
        return first | if_not if if_so else invert(first) & if_not
    return if_not ^ first & (if_so ^ if_not)


def _logic(node: Expr) -> Operation:
    def apply(*inputs: Array) -> Array:
        found = truth_table(node.detail, list(inputs))
        return formats.constant(node.type.mask * found, node.type) if isinstance(found, bool) else found

    return apply


def _shift_right(node: Expr) -> Operation:
    """NumPy too shifts everything out, where a count is past the width."""
    kind = node.type
    if not kind.is_signed:
        return operator.rshift
    return lambda bits, count: wrapped(signed(bits, kind) >> np.minimum(count, 63).astype(np.int32), kind)


def _pair(low: Array, high: Array) -> Array:
    return high.astype(np.uint64) << 32 | low


def _funnel_right(node: Expr) -> Operation:
    if not node.args[1].type.is_signed:
        return lambda low, high, count: (_pair(low, high) >> count).astype(np.uint32)
    return lambda low, high, count: (_pair(low, high).view(np.int64) >> count).astype(np.uint32)


def _part(node: Expr) -> Operation:
    source, kind, first = node.args[0].type, node.type, node.detail
    if source.kind != "v":
        return (
            (lambda bits: (bits >> first & 1) != 0)
            if kind == PRED
            else lambda bits: wrapped(bits >> first, kind)
        )
    word = first // 32
    if kind.kind == "v":
        return lambda words: words[word : word + kind.words]
    if kind.bits == 64:
        return lambda words: _pair(words[word], words[word + 1])
    return lambda words: wrapped(words[word] >> first % 32, kind)


def as_words(bits: Array, kind: Type) -> list[Array]:
    """As registers hold it."""
    if kind.kind == "v":
        return list(bits)
    return [bits.astype(np.uint32), (bits >> 32).astype(np.uint32)] if kind.bits > 32 else [bits]


def from_words(words: list[Array], kind: Type) -> Array:
    if kind.kind == "v":
        return np.stack(np.broadcast_arrays(*words))
    return _pair(*words) if kind.bits > 32 else words[0]


def _join(node: Expr) -> Operation:
    def apply(*inputs: Array) -> Array:
        words, first = [formats.constant(0, U32)] * node.type.words, 0
        for piece, bits in zip(node.args, inputs, strict=True):
            for at, word in enumerate(as_words(bits, piece.type), first // 32):
                words[at] = words[at] | word.astype(np.uint32, copy=False) << first % 32
            first += piece.type.bits
        return from_words(words, node.type)

    return apply


def _permute(a: Array, b: Array, selectors: Array) -> Array:
    """A selector's fourth bit asks for the byte's sign, eight times."""
    pair, found = _pair(a, b), formats.constant(0, U32)
    for at in range(4):
        byte = (pair >> 8 * (selectors >> 4 * at & 7)).astype(np.uint32) & 0xFF
        found = found | np.where(selectors >> 4 * at & 8, 0xFF * (byte >> 7), byte) << 8 * at
    return found


def _highest_bit(node: Expr) -> Operation:
    def apply(bits: Array) -> Array:
        value = signed(bits, node.args[0].type)
        return wrapped(np.frexp(np.where(value < 0, ~value, value))[1] - 1, node.type)

    return apply


def _extend(node: Expr) -> Operation:
    def apply(bits: Array, count: Array) -> Array:
        unused = 32 - count
        return wrapped(signed(bits << unused, node.type) >> unused, node.type)

    return apply


def _reverse(bits: Array) -> Array:
    return _REVERSED_BYTES[bits.byteswap().view(np.uint8)].view(np.uint32)


_OPERATIONS: dict[Op, Callable[[Expr], Operation]] = {
    Op.NUMBER: lambda node: lambda: formats.constant(node.detail, node.type),
    Op.ADD: _folding(operator.add),
    Op.MULTIPLY: _folding(operator.mul),
    Op.AND: _folding(operator.and_),
    Op.OR: _folding(operator.or_),
    Op.XOR: _folding(operator.xor),
    Op.SHIFT_LEFT: _folding(operator.lshift),
    Op.SHIFT_RIGHT: _shift_right,
    Op.NOT: lambda node: lambda bits: wrapped(~bits, node.type),
    Op.NEGATE: lambda node: lambda bits: wrapped(-bits, node.type),
    Op.ABSOLUTE: _by_value(np.abs),
    Op.MINIMUM: _by_value(lambda *inputs: reduce(np.minimum, inputs)),
    Op.MAXIMUM: _by_value(lambda *inputs: reduce(np.maximum, inputs)),
    Op.COMPARE: _compare,
    Op.CONVERT: _convert,
    Op.MULTIPLY_WIDE: _multiply_wide,
    Op.CARRY: _carry,
    Op.LOGIC: _logic,
    Op.SELECT: lambda _: np.where,
    Op.FUNNEL_LEFT: lambda _: lambda low, high, count: (_pair(low, high) << count >> 32).astype(np.uint32),
    Op.FUNNEL_RIGHT: _funnel_right,
    Op.PART: _part,
    Op.JOIN: _join,
    Op.PERMUTE: lambda _: _permute,
    Op.COUNT_BITS: lambda _: lambda bits: np.bitwise_count(bits).astype(np.uint32),
    Op.HIGHEST_BIT: _highest_bit,
    Op.REVERSE_BITS: lambda _: _reverse,
    Op.EXTEND: _extend,
}
PER_THREAD = frozenset(_OPERATIONS) | frozenset(floats.OPERATIONS)


def of(node: Expr) -> Operation:
    """For an operation in `PER_THREAD`, whose result depends on nothing but its arguments."""
    on_floats = node.op in floats.OPERATIONS and node.args[0].type.is_float
    return (floats.OPERATIONS if on_floats else _OPERATIONS)[node.op](node)
