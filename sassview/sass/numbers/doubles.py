"""Sums and products of doubles with one rounding in any direction, which NumPy lacks."""

import math
from fractions import Fraction

import numpy as np

from sassview.sass.numbers import formats
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.tree import Rounding

_SPLITTER = 2.0**27 + 1
_FARTHEST = 200  # binary places; a term that lies further from the other only decides the rounding
_LEAST_UNIT = -1074
_LARGEST, _LEAST_NORMAL = np.finfo(np.float64).max, np.finfo(np.float64).smallest_normal


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded sum, and what it lacks."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def to_odd(value: Array, error: Array) -> Array:
    """An inexact value gets its last bit set, so that a second rounding gives what a single one would."""
    inexact = (np.abs(error) > 0) & np.isfinite(value)
    too_large = inexact & (np.signbit(error) != np.signbit(value))
    return ((value.view(np.uint64) - too_large) | inexact).view(np.float64)


def directed(value: Array, error: Array, rounding: Rounding) -> Array:
    """From the nearest double and its error."""
    if rounding is Rounding.NEAREST:
        return value
    upwards = np.signbit(value) if rounding is Rounding.ZERO else np.array(rounding is Rounding.UP)
    moves = np.where(upwards, error > 0, error < 0)
    return np.where(moves, np.nextafter(value, np.where(upwards, np.inf, -np.inf)), value)


def signed_zero(a: Array, b: Array, rounding: Rounding) -> Array:
    """The sum of two values that cancel. Only rounding down makes that negative, unless both are."""
    return -(-a - b) if rounding is Rounding.DOWN else a + b


def _halves(value: Array) -> tuple[Array, Array]:
    scaled = value * _SPLITTER
    high = scaled - (scaled - value)
    return high, value - high


def _unscaled_fma(a: Array, b: Array, c: Array, rounding: Rounding) -> Array:
    """Of values near 1: Dekker's exact product, then Boldo and Melquiond's sum of three."""
    product, (a1, a2), (b1, b2) = a * b, _halves(a), _halves(b)
    lost = ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2
    total, error = two_sum(c, product)
    rest, last = two_sum(error, lost)
    if rounding is Rounding.NEAREST:
        return total + to_odd(rest, last)
    total, error = two_sum(total, rest)
    return directed(total, error + last, rounding)


def _subnormal_fma(a: float, b: float, c: float, rounding: Rounding) -> float:
    """In whole numbers, since scaling down would round a second time."""
    exact = (Fraction(a) * Fraction(b) + Fraction(c)) * 2**-_LEAST_UNIT
    whole = {Rounding.NEAREST: round, Rounding.DOWN: math.floor, Rounding.UP: math.ceil}.get(
        rounding, math.trunc
    )
    return math.copysign(math.ldexp(whole(exact), _LEAST_UNIT), -1 if exact < 0 else 1)  # type: ignore[operator]


def fma(a: Array, b: Array, c: Array, rounding: Rounding) -> Array:
    a, b, c = np.broadcast_arrays(a, b, c)
    (x, x_power), (y, y_power), (z, z_power) = map(np.frexp, (a, b, c))
    above = np.where(c == 0, 0, np.where(x * y == 0, _FARTHEST, z_power - x_power - y_power))
    z = np.ldexp(z, above.clip(-_FARTHEST, _FARTHEST))
    scaled = _unscaled_fma(x, y, z, rounding)
    found = np.ldexp(scaled, np.where(above >= _FARTHEST, z_power - _FARTHEST, x_power + y_power))
    if rounding is not Rounding.NEAREST:
        found = np.where(formats.goes_outwards(found < 0, rounding), found, found.clip(-_LARGEST, _LARGEST))
    found = np.where((scaled == 0) | ~np.isfinite(x + y + z), signed_zero(x * y, z, rounding), found)
    if (tiny := (np.abs(found) <= _LEAST_NORMAL) & (x * y != 0) & (scaled != 0)).any():
        inputs = zip(*(each[tiny].tolist() for each in (a, b, c)), strict=True)
        found[tiny] = [_subnormal_fma(p, q, r, rounding) for p, q, r in inputs]
    return found
