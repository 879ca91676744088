"""The operations on floats. Each function takes a node, and gives the function that evaluates it."""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np

from sassview.sass.numbers import doubles, formats
from sassview.sass.numbers.formats import Array, narrowed, sign_bit, widened
from sassview.sass.semantics.tree import Expr, Mode, Op, Rounding
from sassview.sass.semantics.types import F16, F32, F64, Type

Operation = Callable[..., Array]
_QUIET = 1 << 51
# As arrays, since NumPy would convert a number at each use.
_DROPPED, _TIE = (np.array(each, np.uint64) for each in ((1 << 29) - 1, 1 << 28))  # of a double, for a single
_SIZE, _ONE, _LEAST_NORMAL = (np.array(each, np.uint32) for each in ((1 << 31) - 1, 1, 1 << 23))
_TO_WHOLE = {
    Rounding.NEAREST: np.rint,
    Rounding.DOWN: np.floor,
    Rounding.UP: np.ceil,
    Rounding.ZERO: np.trunc,
}
_FUNCTIONS: dict[str, Operation] = {
    "rcp": np.reciprocal,
    "rsq": lambda x: 1 / np.sqrt(x),
    "sqrt": np.sqrt,
    "ex2": np.exp2,
    "lg2": np.log2,
    "sin": lambda x: np.sin(np.pi * (2 * x - np.rint(2 * x))) * (1 - 2 * (np.rint(2 * x) % 2)),
    "cos": lambda x: np.sin(2 * np.pi * (0.25 - np.abs(x - np.rint(x)))),
    "tanh": np.tanh,
}


def read(bits: Array, kind: Type, flush: bool) -> Array:
    return widened(formats.flushed(bits, kind) if flush else bits, kind)


def _written(values: Array, kind: Type, how: Mode) -> Array:
    bits = narrowed(values, kind, how.rounding, how.finite)
    if not how.flush:
        return bits
    # A result is subnormal if it still is when rounded to all of its digits, as twice its value would be.
    doubled = narrowed(2 * values, kind, how.rounding) & sign_bit(kind) - 1
    return np.where(doubled >> kind.fraction + 1, bits, bits & sign_bit(kind))


def with_payload(result: Array, *inputs: Array, quiets: bool = True) -> Array:
    """A double that is NaN passes through. The last such input wins."""
    if np.isnan(result.view(np.float64)).any():
        for each in inputs:
            result = np.where(np.isnan(each.view(np.float64)), each | _QUIET * quiets, result)
    return result


def _double_arithmetic(op: Op, how: Mode) -> Operation:
    rounding = how.rounding

    def apply(*inputs: Array) -> Array:
        a, b, *c = (each.view(np.float64) for each in inputs)
        if op is Op.FMA:
            found = doubles.fma(a, b, c[0], rounding)
        elif rounding is Rounding.NEAREST:
            found = a + b if op is Op.ADD else a * b
        elif op is Op.ADD:
            found = doubles.fma(a, np.ones(1), b, rounding)
        else:
            found = doubles.fma(a, b, np.copysign(0, a * b), rounding)
        return with_payload(narrowed(found, F64), inputs[0], *inputs[:0:-1], quiets=not how.keeps_nan)

    return apply


def _has_subnormals(bits: Array) -> bool:
    return bool(np.count_nonzero((bits & _SIZE) - _ONE < _LEAST_NORMAL))


def _has_nan(values: Array) -> bool:
    return math.isnan(np.vdot(values, values))


def _quickly(op: Op, flush: bool, exactly: Operation) -> Operation:
    """Singles that round to nearest, by NumPy's own arithmetic unless an edge case turns up."""

    def apply(*inputs: Array) -> Array:
        if flush and any(map(_has_subnormals, inputs)):
            return exactly(*inputs)
        a, b = inputs[0].view(np.float32), inputs[1].view(np.float32)
        if op is Op.FMA:
            # The product is exact as a double. Rounding the sum twice only matters at a tie.
            wide = a.astype(np.float64) * b.astype(np.float64) + inputs[2].view(np.float32).astype(np.float64)
            if np.count_nonzero(wide.view(np.uint64) & _DROPPED == _TIE):
                return exactly(*inputs)
            found = wide.astype(np.float32)
        else:
            found = a + b if op is Op.ADD else a * b
        bits = found.view(np.uint32)
        if _has_nan(found) or ((flush or op is Op.FMA) and _has_subnormals(bits)):
            return exactly(*inputs)
        return bits

    return apply


def _arithmetic(node: Expr) -> Operation:
    op, kind, how = node.op, node.type, node.detail
    if kind == F64:
        return _double_arithmetic(op, how)

    def apply(*inputs: Array) -> Array:
        terms = [read(each, kind, how.flush) for each in inputs]
        if op is not Op.ADD:
            a, b = terms[:2]
            product = np.ldexp(a * b, how.scale) if how.scale else a * b
            terms[:2] = [np.where((a == 0) | (b == 0), 0.0, product) if how.zero_product else product]
        if not terms[1:]:
            return _written(terms[0], kind, how)
        total = doubles.to_odd(*doubles.two_sum(*terms))
        if how.rounding is Rounding.DOWN:
            total = np.where(total == 0, doubles.signed_zero(terms[0], terms[1], how.rounding), total)
        return _written(total, kind, how)

    is_usual = kind == F32 and how._replace(flush=False) == Mode()
    return _quickly(op, how.flush, apply) if is_usual else apply


def _with_sign(bits: Array, changed: Array, kind: Type) -> Array:
    """The sign of a double that is NaN stays as it is."""
    return np.where(np.isnan(bits.view(np.float64)), bits, changed) if kind == F64 else changed


def negated(bits: Array, kind: Type) -> Array:
    return _with_sign(bits, bits ^ sign_bit(kind), kind)


def _extreme(node: Expr) -> Operation:
    kind, how, smaller = node.type, node.detail or Mode(), node.op is Op.MINIMUM

    def of_two(a: Array, b: Array) -> Array:
        if kind == F32 and not (_has_nan(x := a.view(np.float32)) or _has_nan(y := b.view(np.float32))):
            chosen = (np.minimum if smaller else np.maximum)(x, y).view(np.uint32)
            return np.where(x == y, a | b if smaller else a & b, chosen)
        x, y = widened(a, kind), widened(b, kind)
        # Of two zeros, the negative one is the smaller.
        first = np.where(x == y, np.signbit(x) == smaller, (x < y) if smaller else (x > y))
        unordered = (np.isnan(x) | np.isnan(y)) if how.keeps_nan else (np.isnan(x) & np.isnan(y))
        return np.where(
            unordered, formats.constant(formats.nan(kind), kind), np.where(first | np.isnan(y), a, b)
        )

    return lambda *inputs: reduce(
        of_two, (formats.flushed(each, kind) if how.flush else each for each in inputs)
    )


def _saturate(node: Expr) -> Operation:
    def apply(bits: Array) -> Array:
        value = widened(bits, node.type)
        return narrowed(np.where(value > 0, np.minimum(value, 1), 0.0), node.type)

    return apply


def _round(node: Expr) -> Operation:
    kind, how = node.type, node.detail

    def apply(bits: Array) -> Array:
        found = narrowed(_TO_WHOLE[how.rounding](read(bits, kind, how.flush)), kind)
        return with_payload(found, bits) if kind == F64 else found

    return apply


def _approximate(node: Expr) -> Operation:
    """The correctly rounded value, from which the hardware's differs in its last bits."""
    kind, function = node.type, _FUNCTIONS[node.detail]
    how = Mode(flush=kind != F16 and node.detail != "tanh")
    return lambda bits: _written(function(read(bits, kind, how.flush)), kind, how)


def _hard_division(_: Expr) -> Operation:
    def apply(a: Array, b: Array) -> Array:
        x, y = ((each >> 23 & 0xFF).astype(np.int32) - 127 for each in (a, b))
        return (x <= -103) | (x >= 128) | (y <= -126) | (y >= 125) | (x - y <= -125) | (x - y >= 127)

    return apply


def _from_integer(source: Type, kind: Type, how: Mode) -> Operation:
    def apply(bits: Array) -> Array:
        whole = formats.signed(bits, source)
        if source.bits <= 32:
            return narrowed(whole.astype(np.float64), kind, how.rounding)
        upper, lower = (whole >> 32).astype(np.float64) * 2.0**32, (whole & 0xFFFFFFFF).astype(np.float64)
        value, error = doubles.two_sum(upper, lower)
        exact = doubles.directed(value, error, how.rounding) if kind == F64 else doubles.to_odd(value, error)
        return narrowed(exact, kind, how.rounding)

    return apply


def _to_integer(source: Type, kind: Type, how: Mode) -> Operation:
    least = -sign_bit(kind) if kind.is_signed else 0
    most = kind.mask + least
    for_nan = sign_bit(kind) if how.keeps_nan else 0

    def apply(bits: Array) -> Array:
        whole = _TO_WHOLE[how.rounding](read(bits, source, how.flush))
        inside = np.clip(whole, least, np.nextafter(float(most + 1), 0)).astype(
            np.int64 if least else np.uint64
        )
        found = np.where(
            whole >= float(most + 1), formats.constant(most, kind), formats.wrapped(inside, kind)
        )
        return np.where(np.isnan(whole), formats.constant(for_nan, kind), found)

    return apply


def _between_floats(source: Type, kind: Type, how: Mode) -> Operation:
    def apply(bits: Array) -> Array:
        value = read(bits, source, how.flush)
        found = narrowed(value, kind, how.rounding, how.finite)
        found = formats.flushed(found, kind) if how.flush else found
        if F64 not in (source, kind):
            return found
        # To and from a double, a NaN keeps its sign and the first bits of its fraction.
        wide, shift = bits.astype(np.uint64), source.fraction - kind.fraction
        fraction = wide & (1 << source.fraction) - 1
        fraction = fraction >> shift if shift >= 0 else fraction << -shift
        quiet = (1 << kind.exponent + 1) - 1 << kind.fraction - 1
        kept = wide >> source.bits - 1 << kind.bits - 1 | quiet | fraction
        return np.where(np.isnan(value), kept.astype(found.dtype), found)

    return apply


def conversion(node: Expr) -> Operation:
    source, kind = node.args[0].type, node.type
    make = (
        _between_floats
        if source.is_float == kind.is_float
        else _from_integer
        if kind.is_float
        else _to_integer
    )
    return make(source, kind, node.detail)


OPERATIONS: dict[Op, Callable[[Expr], Operation]] = {
    Op.ADD: _arithmetic,
    Op.MULTIPLY: _arithmetic,
    Op.FMA: _arithmetic,
    Op.NEGATE: lambda node: lambda bits: negated(bits, node.type),
    Op.ABSOLUTE: lambda node: lambda bits: _with_sign(bits, bits & sign_bit(node.type) - 1, node.type),
    Op.MINIMUM: _extreme,
    Op.MAXIMUM: _extreme,
    Op.SATURATE: _saturate,
    Op.ROUND: _round,
    Op.APPROXIMATE: _approximate,
    Op.HARD_DIVISION: _hard_division,
}
