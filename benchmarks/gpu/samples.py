"""The inputs on which instructions are checked: random bits, and the edges of every type.

They come from a hash, so that every version of NumPy makes the same.
"""

import functools
import hashlib
from collections.abc import Callable

import numpy as np

from sassview.sass.numbers.formats import Array

KINDS, PER_KIND, WORDS = 16, 1024, 36
COUNT = KINDS * PER_KIND
A, B, C, PREDICATES = 0, 16, 24, 32  # the first word of each operand in a sample
INTEGER_EDGES = [0, 1, 2, 7, 8, 15, 16, 31, 32, 33, 63, 64, 65, 127, 128, 255, 256, 0x7FFF, 0x8000, 0xFFFF]
INTEGER_EDGES += [0x10000, 0x1000001, 0x7FFFFFFF, 1 << 31, 0x80000001, 0x80008000, 0x7F7F7F7F, 0xFFFF0000]
INTEGER_EDGES += [(1 << 32) - each for each in (1, 1, 2, 32, 128, 129, 0x8000, 0x8001)] + [0, 0]
_FORMATS = {"f32": (8, 23), "f64": (11, 52), "f16": (5, 10), "bf16": (8, 7)}


def random_bits(seed: str, *shape: int) -> Array:
    return np.frombuffer(hashlib.shake_128(seed.encode()).digest(8 * int(np.prod(shape))), "<u8").reshape(
        shape
    )


def _choice(seed: str, pool: list[int], count: int) -> Array:
    return np.array(pool, np.uint64)[random_bits(seed, PER_KIND, count) % len(pool)]


def float_edges(name: str) -> list[int]:
    """Zeros, subnormals, halves that tie, the largest numbers, infinities and NaNs, of both signs."""
    exponent, fraction = _FORMATS[name]
    unit, half = 1 << fraction, 1 << fraction - 1
    one, infinity = (1 << exponent - 1) - 1 << fraction, (1 << exponent) - 1 << fraction
    sizes = [0, 0, 1, half, unit - 1, unit, unit + 1, one - unit, one - 1, one, one + 1, one + half]
    sizes += [
        one + unit + half // 2,
        infinity - 1,
        infinity,
        infinity + 1,
        infinity + half,
        infinity + unit - 9,
    ]
    return sizes + [each | 1 << exponent + fraction for each in sizes]


def _floats(name: str, seed: str, count: int, exponents: list[int]) -> Array:
    """Many have a short fraction, so that results tie."""
    exponent, fraction = _FORMATS[name]
    bits, cut, bias = (
        random_bits(seed, PER_KIND, count),
        random_bits(f"{seed} cut", PER_KIND, count),
        1 << exponent - 1,
    )
    dropped = np.where(cut >> 32 & 1, cut % (fraction + 1), 0).astype(np.uint64)
    powers = _choice(
        f"{seed} power", [max(0, min(2 * bias - 2, bias - 1 + each)) for each in exponents], count
    )
    return (
        bits >> 63 << exponent + fraction
        | powers << fraction
        | (bits & (1 << fraction) - 1) >> dropped << dropped
    )


def _words(name: str, make: Callable[[int], Array]) -> Array:
    size = (1 + sum(_FORMATS[name])) // 8
    return np.ascontiguousarray(make(128 // size).astype(f"<u{size}")).view("<u4")


def _of_exponents(name: str, seed: str, *exponents: int) -> Array:
    return _words(name, lambda count: _floats(name, seed, count, list(exponents)))


def _edges(name: str) -> Array:
    return _words(name, lambda count: _choice(name, float_edges(name), count))


def _cancelling(name: str, kind: str, least: int) -> Array:
    """In half of them C is close to minus A times B. The others give results near the least normal number."""
    words = _of_exponents(name, f"cancel {name}", *range(-4, 5))
    a, b, c = (words[:, first : first + 8].view(kind) for first in (A, B, C))
    c[:] = -(a * b)
    words[::2] = _of_exponents(name, f"tiny {name}", *range(least - 1, least + 2), -1, 0, least // 2, -least)[
        ::2
    ]
    words[::8, A : A + 8].view(kind)[:] = np.nextafter(np.dtype(kind).type(1), 0)
    words[::16, B : B + 8].view(kind)[:] = 2.0**least
    return words


def _close() -> Array:
    words = random_bits("close", PER_KIND, 32).astype(np.uint32)
    steps = _choice("steps", [0, 0, 0, 1, 0xFFFFFFFF, 1 << 16, 1 << 31, 0x8000], 8).astype(np.uint32)
    words[:, B : B + 8] = words[:, A : A + 8] + steps
    return words


@functools.cache
def all_samples() -> Array:
    """A row of words for each thread. A run of `PER_KIND` rows has one kind of data."""
    kinds = [
        random_bits("any", PER_KIND, 32),
        _choice("edges", INTEGER_EDGES, 32),
        _choice("small", [each % (1 << 32) for each in range(-40, 72)], 32),
        _close(),
        _edges("f32"),
        _of_exponents("f32", "usual f32", *range(-6, 7)),
        _cancelling("f32", "<f4", -126),
        _of_exponents("f32", "ranges f32", *range(-27, 19), 23, 24, 30, 31, 32, 62, 63, 64),
        _edges("f64"),
        _of_exponents(
            "f64", "usual f64", *range(-6, 7), -150, -149, -127, -126, -15, 15, 31, 32, 52, 63, 64, 127
        ),
        _cancelling("f64", "<f8", -1022),
        _edges("f16"),
        _of_exponents("f16", "usual f16", *range(-5, 4), -15, -14),
        _edges("bf16"),
        _of_exponents("bf16", "usual bf16", *range(-6, 7)),
    ]
    stacked = np.stack([each.astype(np.uint32) for each in kinds])
    mixed = np.take_along_axis(
        stacked, (random_bits("mixed", 1, PER_KIND, 32) % len(kinds)).astype(np.intp), 0
    )
    words = np.concatenate([stacked, mixed]).reshape(COUNT, 32)
    found = np.hstack([words, random_bits("predicates", COUNT, WORDS - 32).astype(np.uint32)])
    warps = found.reshape(-1, 32, WORDS)
    warps[31::32] = warps[31::32, :1]  # in some warps all lanes agree
    return found
