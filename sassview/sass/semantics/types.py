"""The types of values. A type says how an operation takes a value's bits; registers have none."""

import functools
from typing import NamedTuple


class Type(NamedTuple):
    """`kind` is p (a predicate), b (mere bits), u, s, f, or v (a vector of 32-bit words)."""

    name: str
    kind: str
    bits: int
    exponent: int = 0  # a float's bits of each part
    fraction: int = 0

    def __repr__(self) -> str:
        return self.name

    @property
    def words(self) -> int:
        return -(-self.bits // 32)

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1

    @property
    def is_float(self) -> bool:
        return self.kind == "f"

    @property
    def is_signed(self) -> bool:
        return self.kind == "s"


@functools.cache
def integer(bits: int, signed: bool) -> Type:
    kind = "s" if signed else "u"
    return Type(f"{kind}{bits}", kind, bits)


def vector(words: int) -> Type:
    return Type(f"b32x{words}", "v", 32 * words)


@functools.cache
def untyped(bits: int) -> Type:
    """Past 64 bits, that is a vector."""
    return Type(f"b{bits}", "b", bits) if bits <= 64 else vector(bits // 32)


PRED = Type("bool", "p", 1)
B8, B16, B32, B64 = map(untyped, (8, 16, 32, 64))
U1, U2, U4, U8, U16, U32, U64 = (integer(bits, False) for bits in (1, 2, 4, 8, 16, 32, 64))
S2, S4, S8, S16, S32, S64 = (integer(bits, True) for bits in (2, 4, 8, 16, 32, 64))
F16, BF16 = Type("f16", "f", 16, 5, 10), Type("bf16", "f", 16, 8, 7)
F32, F64 = Type("f32", "f", 32, 8, 23), Type("f64", "f", 64, 11, 52)
TF32 = Type("tf32", "f", 32, 8, 10)  # in the upper bits of its word
E5M2, E4M3 = Type("e5m2", "f", 8, 5, 2), Type("e4m3", "f", 8, 4, 3)
E3M2, E2M3 = Type("e3m2", "f", 6, 3, 2), Type("e2m3", "f", 6, 2, 3)
E2M1 = Type("e2m1", "f", 4, 2, 1)
E8 = Type("ue8m0", "f", 8, 8, 0)  # a power of two, with no sign

INTEGERS = {each.name.upper(): each for each in (U2, S2, U4, S4, U8, S8, U16, S16, U32, S32, U64, S64)}
FLOATS = {each.name.upper(): each for each in (F16, BF16, TF32, F32, F64, E5M2, E4M3, E3M2, E2M3, E2M1)}
FLOATS |= {"E8": E8}
