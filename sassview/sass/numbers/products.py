"""Matrix products: how a warp's registers hold the matrices, and how tensor cores add.

A tensor core multiplies exactly. It then aligns a group of products and the accumulator to their largest
exponent, cuts each off some bits below that, adds them, and rounds once. Generations differ in the size of a
group and in the bits that they keep.
"""

from typing import NamedTuple

import numpy as np

from sassview.sass.numbers import doubles, floats, formats, operations
from sassview.sass.numbers.floats import Operation
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.tree import Expr, Op, Product, Rounding
from sassview.sass.semantics.types import E2M1, F16, F32, F64, Type

_LANE = np.arange(32)[:, None]
_GROUP, _IN_GROUP = _LANE >> 2, _LANE & 3
_NO_EXPONENT = -1000


class _Adder(NamedTuple):
    products: int  # in a group
    fraction: int  # the bits that it keeps below the largest exponent


def _adder(product: Product) -> _Adder:
    if product.container <= 8:
        return _Adder(product.k, 25) if product.sm >= 100 else _Adder(32 if product.sm == 90 else 16, 13)
    if product.sm >= 90:
        return _Adder(256 // product.container, 25)
    return _Adder(128 // product.container, 24) if product.sm >= 75 else _Adder(4, 23)


def unpacked(words: Array, bits: int) -> Array:
    """The elements in the words of the last axis."""
    if bits >= 32:
        return np.ascontiguousarray(words).view(np.uint64 if bits == 64 else np.uint32)
    shifts = np.arange(0, 32, bits, dtype=np.uint32)
    return (words[..., None] >> shifts & (1 << bits) - 1).reshape(*words.shape[:-1], -1)


def _packed(elements: Array, bits: int) -> Array:
    narrow = elements.astype({16: np.uint16, 32: np.uint32, 64: np.uint64}[bits])
    return np.ascontiguousarray(narrow).view(np.uint32)


def by_lane(value: Array, kind: Type, threads: int) -> Array:
    """A fragment's words, by warp, lane and register."""
    words = [np.broadcast_to(each, threads) for each in operations.as_words(value, kind)]
    return np.stack(words, -1).reshape(-1, 32, len(words))


def _matrix(elements: Array, rows: Array, columns: Array) -> Array:
    rows, columns = np.broadcast_arrays(rows, columns)
    found = np.zeros((len(elements), rows.max() + 1, columns.max() + 1), elements.dtype)
    found[:, rows, columns] = elements
    return found


def factor(words: Array, bits: int, rows: int) -> Array:
    """A, or B transposed. Four lanes hold 16 bytes of a row, and registers go down before they go right."""
    elements, together = unpacked(words, bits), max(1, 32 // bits)
    register, inside = np.divmod(np.arange(elements.shape[-1]), together)
    across, down = np.divmod(register, rows // 8)
    return _matrix(elements, _GROUP + 8 * down, (4 * across + _IN_GROUP) * together + inside)


def accumulator_places(product: Product) -> tuple[Array, Array]:
    """The row and the column of each element of C and D, by lane and element."""
    element = np.arange(min(16, product.m) * product.n // 32)
    return _GROUP + 8 * (element >> 1 & 1), 2 * _IN_GROUP + (element & 1) + 8 * (element >> 2)


def kept_columns(product: Product, sparsity: Array, own: bool = False) -> Array:
    """For each stored element of a sparse A, its column. Two bits choose each unit of 8 or 16 bits.

    With `own`, those bits lie as the units lie in A's fragment, and the selector picks a half of the word.
    """
    unit, row = 16 if product.container >= 16 else 8, np.arange(16)[:, None]
    per_row = product.k * product.container // unit // 2
    choice = np.arange(per_row)
    selector, together = product.sparse or 0, 32 // unit
    if own:
        register = 2 * (choice // (4 * together)) + row // 8
        lane, shift = choice // together % 4, 16 * selector + 2 * (register * together + choice % together)
    elif unit == 16:
        lane, shift = selector * per_row // 8 + choice // 8, 16 * (row // 8) + 2 * (choice % 8)
    else:
        lane, shift = selector * per_row // 8 + 2 * (choice // 16) + row // 8, 2 * (choice % 16)
    units = 4 * (choice // 2) + (sparsity[:, 4 * (row % 8) + lane] >> shift & 3)
    if product.container > unit:
        return units[..., ::2] // 2
    each = unit // product.container
    return (units[..., None] * each + np.arange(each)).reshape(*units.shape[:2], -1)


def _values(elements: Array, kind: Type, container: int) -> Array:
    if not kind.is_float:
        return formats.signed(elements, kind).astype(np.int64)
    padded = kind == E2M1 and container == 8
    return formats.widened((elements >> 2 * padded) & kind.mask, kind)


def _exponents(values: Array, kind: Type) -> Array:
    found = np.maximum(np.frexp(values)[1] - 1, formats.least_exponent(kind))
    return np.where(values == 0, _NO_EXPONENT, found)


def _fused_sum(product: Product, terms: Array, exponents: Array, c: Array, adder: _Adder) -> Array:
    unit = np.maximum(exponents.max(-1), _exponents(c, product.c)).clip(_NO_EXPONENT) - adder.fraction
    whole = np.trunc(np.ldexp(terms, -unit[..., None])).sum(-1) + np.trunc(np.ldexp(c, -unit))
    total = np.ldexp(whole, unit)
    if product.d == F16:
        bits = formats.narrowed(total, F16)
        return bits * (bits != formats.sign_bit(F16))  # a zero is never negative
    bits = formats.narrowed(np.where(np.abs(total) >= 2.0**128, total * np.inf, total), F32, Rounding.ZERO)
    dropped = max(0, F32.fraction - adder.fraction)
    bits = np.where(np.isnan(total), bits, bits >> dropped << dropped)
    return bits * (bits != formats.sign_bit(F32))


def multiply(product: Product, a: Array, b: Array, c: Array, scales: Array = None) -> Array:
    """The bits of D. `a` and `b` are elements, which broadcast to warps × m × n × k."""
    x, y = (_values(each, kind, product.container) for each, kind in ((a, product.a), (b, product.b)))
    if not product.a.is_float:
        terms = x ^ y if product.combine is Op.XOR else x * y
        total = terms.sum(-1) + formats.signed(c, product.c)
        return formats.wrapped(total.clip(-(1 << 31), (1 << 31) - 1) if product.clamps else total, product.d)
    x = -x if product.negated[0] != product.negated[1] else x
    c = floats.negated(c, product.c) if product.negated[2] else c
    if product.a == F64:
        for at in range(product.k):
            found = doubles.fma(x[..., at], y[..., at], c.view(np.float64), product.rounding)
            c = floats.with_payload(formats.narrowed(found, F64), a[..., at], c, b[..., at])
        return c
    terms, exponents, adder = x * y, _exponents(x, product.a) + _exponents(y, product.b), _adder(product)
    if scales is not None:
        terms, exponents = terms * scales, exponents + np.frexp(scales)[1] - 1
    for first in range(0, terms.shape[-1], adder.products):
        group = slice(first, first + adder.products)
        c = _fused_sum(
            product, terms[..., group], exponents[..., group], formats.widened(c, product.c), adder
        )
    return c


def accumulate(
    product: Product, a: Array, b: Array, c: Array, kept: Array = None, scales: Array = None
) -> Array:
    """`a` is warps × m × k and `b` warps × n × k. `c` and the result are words, as `by_lane` gives them."""
    rows, columns = accumulator_places(product)
    b = b[:, None] if kept is None else np.take_along_axis(b[:, None], kept[:, :, None].astype(np.intp), -1)
    d = multiply(product, a[:, :, None], b, _matrix(unpacked(c, product.c.bits), rows, columns), scales)
    return _packed(d[:, rows, columns], product.d.bits)


def _step(product: Product, a: Array, b: Array, c: Array) -> Array:
    """On sm_70, four lanes and the four that lie 16 further make a product of their own."""
    upper, first, count = _LANE >> 4, _LANE & 12, 64 // product.d.bits
    element = (product.step or 0) * count + np.arange(count)
    if product.d == F16:
        rows, columns = _IN_GROUP + 4 * upper + 0 * element, element + 0 * _LANE
    else:
        rows, columns = (_LANE & 1) + (element & 2) + 4 * upper, (element & 4) + (_LANE & 2) + (element & 1)

    def line(words: Array, number: Array, across_lanes: bool) -> Array:
        k, lanes = np.arange(4), (first + 16 * (number >> 2))[..., None]
        own = (number & 3)[..., None]
        return unpacked(words, 16)[:, lanes + (k if across_lanes else own), own if across_lanes else k]

    factors = line(a, rows, product.transposed[0]), line(b, columns, product.transposed[1])
    addend = unpacked(c, product.c.bits)
    if product.c != product.d:  # the halves lie as a result of halves would
        halves = addend[:, first + 16 * (rows >> 2) + (rows & 3), columns & 3]
        product, addend = product._replace(c=F32), formats.narrowed(formats.widened(halves, F16), F32)
    return _packed(multiply(product, *factors, addend), product.d.bits)


def _scales(product: Product, of_a: Array, of_b: Array) -> Array:
    """The first lanes of each four hold those of the group's rows and column."""
    assert product.scales is not None
    (kind, count), row = product.scales, np.arange(16)
    a, b = (formats.widened(unpacked(each, 8)[..., :count], kind) for each in (of_a, of_b))
    both = np.abs(a[:, 4 * (row % 8) + row // 8, None] * b[:, None, 4 * row[:8]])
    return np.repeat(both, product.k // count // (1 if product.sparse is None else 2), -1)


def as_value(words: Array, kind: Type) -> Array:
    return operations.from_words(list(np.ascontiguousarray(words.reshape(-1, kind.words).T)), kind)


def of_warp(node: Expr) -> Operation:
    product = node.detail

    def apply(active: Array, *inputs: Array) -> Array:
        a, b, c, *more = (
            by_lane(each, own.type, len(active)) for each, own in zip(inputs, node.args, strict=True)
        )
        if product.step is not None:
            return as_value(_step(product, a, b, c), node.type)
        factors = factor(a, product.container, product.m), factor(b, product.container, 8)
        kept = None if product.sparse is None else kept_columns(product, more[0][..., 0])
        scales = _scales(product, *more[-2:]) if product.scales else None
        return as_value(accumulate(product, *factors, c, kept, scales), node.type)

    return apply
