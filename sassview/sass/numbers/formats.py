"""Bits to doubles and back, for every float type.

A value of up to 32 bits is an array of uint32, one of 64 bits an array of uint64, and a predicate an array
of bool. An array has an element for each thread, or one for all. A vector has a row of uint32 for each word.
"""

import functools
from typing import Any

import numpy as np

from sassview.sass.semantics.tree import Rounding
from sassview.sass.semantics.types import E4M3, E8, F32, F64, PRED, TF32, Type

Array = Any
_WITHOUT_INFINITY = 6  # floats of up to so many bits have only finite values


def dtype(kind: Type) -> Any:
    return np.bool_ if kind == PRED else np.uint64 if kind.bits > 32 and kind.kind != "v" else np.uint32


def constant(bits: int, kind: Type) -> Array:
    if kind.kind == "v":
        return np.array([[bits >> 32 * word & 0xFFFFFFFF] for word in range(kind.words)], np.uint32)
    return np.array([bits], dtype(kind))


def signed(bits: Array, kind: Type) -> Array:
    """An integer's value, in a type that orders it rightly."""
    if not kind.is_signed:
        return bits
    if kind.bits >= 32:
        return bits.view(np.int64 if kind.bits > 32 else np.int32)
    return (bits << 32 - kind.bits).view(np.int32) >> 32 - kind.bits


def wrapped(values: Array, kind: Type) -> Array:
    """The low bits of integers."""
    bits = values.astype(dtype(kind), copy=False)
    return bits & kind.mask if kind.bits < 32 and kind != PRED else bits


def sign_bit(kind: Type) -> int:
    return 1 << kind.bits - 1


def _bias(kind: Type) -> int:
    return (1 << kind.exponent - 1) - 1


def least_exponent(kind: Type) -> int:
    """That of its normal numbers."""
    return 1 - _bias(kind)


def _largest(kind: Type) -> int:
    """The bits of its largest finite value, without the padding of TF32."""
    ones = (1 << kind.exponent + kind.fraction) - 1
    return (
        ones if kind.bits <= _WITHOUT_INFINITY else ones - 1 if kind == E4M3 else ones - (1 << kind.fraction)
    )


def nan(kind: Type) -> int:
    """The one that arithmetic gives."""
    return (
        0xFFF8 << 48
        if kind == F64
        else 0x7FFFE000
        if kind == TF32
        else 0xFF
        if kind == E8
        else sign_bit(kind) - 1
    )


@functools.cache
def _values(kind: Type) -> Array:
    """Of a type of up to 16 bits, by their bits."""
    bits = np.arange(1 << kind.bits)
    if kind == E8:
        return np.where(bits == 0xFF, np.nan, np.ldexp(1.0, bits - _bias(kind)))
    size = bits & sign_bit(kind) - 1
    exponent, fraction = size >> kind.fraction, size & (1 << kind.fraction) - 1
    whole = fraction + ((exponent > 0) << kind.fraction)
    found = np.ldexp(whole.astype(np.float64), np.maximum(exponent, 1) - _bias(kind) - kind.fraction)
    found = np.where(size > _largest(kind), np.where((fraction > 0) | (kind == E4M3), np.nan, np.inf), found)
    return np.where(bits > size, -found, found)


def widened(bits: Array, kind: Type) -> Array:
    """As doubles, which hold every value of every type."""
    if kind.bits < 32:
        return _values(kind)[bits]
    if kind == F64:
        return bits.view(np.float64)
    return (bits & 0xFFFFE000 if kind == TF32 else bits).view(np.float32).astype(np.float64)


def flushed(bits: Array, kind: Type) -> Array:
    """A subnormal number becomes a zero of its sign."""
    exponent = (1 << kind.exponent) - 1 << kind.bits - 1 - kind.exponent
    return np.where(bits & exponent, bits, bits & sign_bit(kind))


def goes_outwards(negative: Array, rounding: Rounding) -> Array:
    """Whether a directed rounding makes the magnitude larger."""
    return negative & (rounding is Rounding.DOWN) | ~negative & (rounding is Rounding.UP)


def _power_of_two(values: Array, rounding: Rounding, finite: bool) -> Array:
    fraction, exponent = np.frexp(np.abs(values))
    bits = exponent - 1 + _bias(E8) + ((fraction > 0.5) & (rounding is Rounding.UP))
    bits = np.clip(np.where(values == 0, 0, np.where(np.isinf(values), 0xFF, bits)), 0, 0xFF - finite)
    return np.where(np.isnan(values), 0xFF, bits).astype(np.uint32)


def narrowed(values: Array, kind: Type, rounding: Rounding = Rounding.NEAREST, finite: bool = False) -> Array:
    """The bits of doubles, rounded once. With `finite`, what is too large becomes the largest value."""
    if kind == F64:
        return np.where(np.isnan(values), np.uint64(nan(F64)), values.view(np.uint64))
    if kind == F32 and rounding is Rounding.NEAREST and not finite:
        return np.where(np.isnan(values), np.uint32(nan(F32)), values.astype(np.float32).view(np.uint32))
    if kind == E8:
        return _power_of_two(values, rounding, finite)
    size, negative, least = np.abs(values), np.signbit(values), least_exponent(kind)
    exponent = np.frexp(np.maximum(size, 2.0**least))[1] - 1
    scaled, outwards = np.ldexp(size, kind.fraction - exponent), goes_outwards(negative, rounding)
    whole = (
        np.rint(scaled)
        if rounding is Rounding.NEAREST
        else np.where(outwards, np.ceil(scaled), np.floor(scaled))
    )
    # A fraction that rounds up past its last value carries into the exponent.
    bits = whole + np.ldexp((exponent - least).astype(np.float64), kind.fraction)
    overflows = (outwards | (rounding is Rounding.NEAREST) | np.isinf(size)) & (
        not finite and kind.bits > _WITHOUT_INFINITY
    )
    bits = (
        np.fmin(bits, _largest(kind) + overflows).astype(np.uint32)
        << kind.bits - 1 - kind.exponent - kind.fraction
    )
    # E4M3 has no infinity, and overflows to its one NaN.
    return np.where(
        np.isnan(values) | (bits == nan(kind)) & (kind == E4M3),
        np.uint32(nan(kind)),
        bits | negative * np.uint32(sign_bit(kind)),
    )
