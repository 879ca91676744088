"""What a register holds in all threads of a block, as far as the code tells.

A value is a known number for each lane, plus a part that is unknown but equal within a warp. Of that part we
know how many of its low bits are zero. A random number stands in for it, so that equal parts cancel.
"""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from typing import Any, NamedTuple

import numpy as np

from sassview.sass.numbers import operations

WORD = (1 << 32) - 1
_POINTER_BITS = 8  # pointers are taken to be aligned to 256 bytes
_FAR_SHIFT, _NEAR = 24, 1 << 20  # lanes that lie this near each other are taken to agree in their upper bits
_BOOL = np.dtype(bool)
_random = random.Random()

Lanes = Any  # an integer or a bool for all threads, or an array of them by warp and lane


class Origin(IntEnum):
    """Why something is not known. Of two, the later one is named."""

    BLOCK = auto()
    LOOP = auto()
    PARAMETER = auto()
    BOUNDS = auto()  # the outcome of a comparison with one of the above
    SHAPE = auto()
    UNFOLLOWED = auto()
    ARGUMENT = auto()  # of a function that is no kernel
    DATA = auto()


class Cause(NamedTuple):
    """The instruction that brought in what is not known."""

    origin: Origin
    row: int
    name: str = ""  # by which the user can give it
    compared: Origin = Origin.BOUNDS  # for a comparison, the origin of what it compares

    @property
    def in_comparison(self) -> "Cause":
        if self.origin is Origin.BOUNDS:
            return self
        return Cause(Origin.BOUNDS, self.row, self.name, self.origin)


@dataclass(slots=True, eq=False)  # never changed; a frozen one takes four times as long to make
class Value:
    """With no `cause` it is exact. Where `lanes` is None, nothing is known of it."""

    lanes: Lanes
    cause: Cause | None = None
    symbol: int = 0
    aligned: int = 32  # the low bits of the unknown part that are zero
    pointers: int = 0  # how many of its terms may be pointers; `aligned` leaves those out
    guarded: "tuple[Truth, Value] | None" = None  # what it is in the lanes that a guard let write
    mixed_by: Cause | None = None  # a check of bounds, which in the warp at the bound chose lane by lane

    def under(self, guarded: "tuple[Truth, Value] | None") -> "Value":
        return Value(self.lanes, self.cause, self.symbol, self.aligned, self.pointers, guarded, self.mixed_by)

    @property
    def uniform(self) -> bool:
        return self.lanes is not None and is_uniform(self.lanes)

    @property
    def address_alignment(self) -> int:
        return min(self.aligned, (32, _POINTER_BITS, 0)[min(2, self.pointers)])


class Truth:
    """A predicate: the lanes in which it may be true, and those in which it may be false."""

    __slots__ = ("_opposite", "cause", "may_diverge", "no", "varying", "yes")

    def __init__(
        self,
        yes: Lanes,
        no: Lanes,
        cause: Cause | None = None,
        varying: bool = False,
        may_diverge: bool = False,
    ) -> None:
        """`may_diverge` if it may well differ between lanes.

        A check of bounds is taken to let a whole warp in.
        """
        decided = cause is None or not some(yes & no)
        self.yes, self.no, self.cause = yes, no, None if decided else cause
        self.varying, self.may_diverge = varying and not decided, may_diverge and not decided
        self._opposite: Truth | None = None

    @classmethod
    def of(cls, lanes: Lanes) -> "Truth":
        return cls(lanes, lanes ^ True)

    def __invert__(self) -> "Truth":
        if self._opposite is None:
            self._opposite = Truth(self.no, self.yes, self.cause, self.varying, self.may_diverge)
            self._opposite._opposite = self
        return self._opposite

    def __and__(self, other: "Truth") -> "Truth":
        if self is TRUE or other is FALSE:
            return other
        if other is TRUE or self is FALSE:
            return self
        return Truth(
            self.yes & other.yes,
            self.no | other.no,
            worst((self, other)),
            self.varying or other.varying,
            self.may_diverge or other.may_diverge,
        )

    def __or__(self, other: "Truth") -> "Truth":
        return ~(~self & ~other)

    def __xor__(self, other: "Truth") -> "Truth":
        return self & ~other | ~self & other


def some(lanes: Lanes) -> bool:
    if type(lanes) is not np.ndarray:
        return bool(lanes)
    return 1 in lanes.tobytes() if lanes.dtype is _BOOL else bool(lanes.any())  # a third of NumPy's time


def is_uniform(lanes: Lanes) -> bool:
    return type(lanes) is not np.ndarray or not some(lanes != lanes[:, :1])


def signed(lanes: Lanes) -> Lanes:
    """Extended to 64 bits."""
    return lanes | (lanes >> 31) * (WORD << 32)


def zeros(lanes: Lanes) -> int:
    """The low bits that are zero in every lane."""
    bits = int(np.bitwise_or.reduce(lanes, None)) if isinstance(lanes, np.ndarray) else lanes
    return (bits & -bits).bit_length() - 1 if bits else 32


ZERO, TRUE = Value(0), Truth(True, False)
FALSE = ~TRUE


def worst(inputs: Iterable[Value | Truth]) -> Cause | None:
    found = None
    for each in inputs:
        if each.cause and (found is None or each.cause.origin > found.origin):
            found = each.cause
    return found


def fresh(cause: Cause, aligned: int = 0, lanes: Lanes = 0, pointers: int = 0) -> Value:
    return (
        Value(lanes)
        if aligned >= 32
        else Value(lanes, cause, (_random.getrandbits(60) | 1) << aligned, aligned, pointers)
    )


def opaque(inputs: Iterable[Value | Truth], row: int) -> Value:
    """The result of an operation that is not followed: equal within a warp, if its inputs are."""
    inputs = list(inputs)
    if lost := worst([each for each in inputs if type(each) is Value and each.lanes is None]):
        return Value(None, lost)
    cause = worst(inputs) or Cause(Origin.UNFOLLOWED, row)
    is_alike = all(
        each.uniform if isinstance(each, Value) else not each.varying and is_uniform(each.yes)
        for each in inputs
    )
    return fresh(cause) if is_alike else Value(None, cause)


def undecided(value: Value) -> Truth:
    """A test of a value that is not exact."""
    varying = not value.uniform
    return Truth(
        True,
        True,
        value.cause,
        varying,
        varying and value.cause is not None and value.cause.origin > Origin.BOUNDS,
    )


def _as_number(value: Value) -> Value:
    return replace(value, aligned=0, pointers=0) if value.pointers else value


def add(a: Value, b: Value) -> Value:
    if b is ZERO or a is ZERO:
        return a if b is ZERO else b
    if a.lanes is None or b.lanes is None:
        return Value(None, worst(each for each in (a, b) if each.lanes is None))
    if not a.symbol + b.symbol:
        return Value((a.lanes + b.lanes) & WORD)
    loose = a if not b.cause or (a.cause and (a.aligned, b.cause) <= (b.aligned, a.cause)) else b
    return Value(
        (a.lanes + b.lanes) & WORD,
        loose.cause,
        a.symbol + b.symbol,
        min(a.aligned, b.aligned),
        a.pointers + b.pointers,
    )


def negative(a: Value) -> Value:
    if a.lanes is None:
        return a
    return Value((WORD + 1 - a.lanes) & WORD, a.cause, -a.symbol, _as_number(a).aligned, mixed_by=a.mixed_by)


def inverse(a: Value) -> Value:
    return add(negative(a), Value(WORD))


def multiply(a: Value, b: Value) -> Value:
    if a.cause is None:
        a, b = b, a
    if b.cause is None and isinstance(b.lanes, int) and b.lanes <= 1:
        return a if b.lanes else ZERO
    if a.lanes is None or b.lanes is None:
        return Value(None, worst(each for each in (a, b) if each.lanes is None))
    a, b, lanes = _as_number(a), _as_number(b), a.lanes * b.lanes & WORD
    if a.cause is None:
        return Value(lanes)
    if not b.uniform or (b.cause and not a.uniform):
        return Value(None, b.cause if b.uniform else a.cause)
    if b.cause is None and isinstance(b.lanes, int):
        factor, aligned = b.lanes - (b.lanes >> 31 << 32), a.aligned + zeros(b.lanes)
        return Value(lanes) if aligned >= 32 else Value(lanes, a.cause, a.symbol * factor, aligned)
    aligned = min(a.aligned + min(b.aligned, zeros(b.lanes)), b.aligned + zeros(a.lanes))
    return fresh(worst((a, b)) or a.cause, aligned, lanes)


def lanes_share_upper_bits(a: Value) -> bool:
    """Whether the lanes of each warp lie so close that their upper bits are taken to agree."""
    if not isinstance(a.lanes, np.ndarray):
        return a.lanes is not None
    return not some(((a.lanes - a.lanes[:, :1] + _NEAR) & WORD) >= 2 * _NEAR)


def shift_right(a: Value, bits: int, with_sign: bool = False) -> Value:
    """An index that is not exact is taken to be positive."""
    if a.lanes is None or not bits:
        return a
    if a.cause is None:
        return Value((signed(a.lanes) if with_sign else a.lanes) >> bits & WORD)
    if bits >= 31 + (not with_sign):
        return ZERO if lanes_share_upper_bits(a) else Value(None, a.cause)
    cause = a.cause
    a = _as_number(a)
    lanes = signed(a.lanes) >> bits & WORD
    if a.aligned >= bits and lanes_share_upper_bits(a):
        return Value(lanes, a.cause, a.symbol >> bits, a.aligned - bits)
    if is_uniform(a.lanes >> a.aligned) or (bits >= _FAR_SHIFT and lanes_share_upper_bits(a)):
        return fresh(cause)
    return Value(None, a.cause)


def table_lookup(table: int, *inputs: Lanes) -> Lanes:
    """LOP3 on numbers."""
    found = operations.truth_table(table, list(inputs), lambda each: each ^ WORD)
    return WORD * found if isinstance(found, bool) else found


def logic(table: int, inputs: list[Value], row: int) -> Value:
    """LOP3. The low bits are exact, and the unknown part must pass whole, vanish, or stay equal in a warp."""
    loose = [at for at, each in enumerate(inputs) if each.cause]
    if not loose:
        return Value(table_lookup(table, *(each.lanes for each in inputs)))

    def outcome(bits: int) -> Lanes:
        """With each inexact input all zeros or all ones."""
        return table_lookup(
            table,
            *(
                WORD * (bits >> loose.index(at) & 1) if at in loose else each.lanes
                for at, each in enumerate(inputs)
            ),
        )

    cases = [outcome(bits) for bits in range(1 << len(loose))]
    matters = 0
    for case in cases:
        matters = matters | case ^ cases[0]
    if not some(matters):
        return Value(cases[0])
    if any(each.lanes is None for each in inputs):
        return opaque(inputs, row)
    inputs = list(map(_as_number, inputs))
    known = min(each.aligned for each in inputs)
    lanes, cause = table_lookup(table, *(each.lanes for each in inputs)), worst(inputs)
    assert cause is not None
    if not some(matters >> known):
        return Value(lanes)
    only = inputs[loose[0]]
    if not loose[1:] and not some((cases[0] | cases[1] ^ WORD) >> known):
        return replace(only, lanes=lanes, guarded=None)
    unsure = max(known, zeros(matters))
    if all(is_uniform(each.lanes >> known) for each in inputs if each.cause) and all(
        is_uniform((case & matters) >> known) for case in cases
    ):
        return fresh(cause, unsure, lanes)
    # Flipping the upper bits of all lanes alike, as between two buffers, keeps their banks and sectors apart.
    flips = [each for each in inputs[:2] if each.uniform and min(each.aligned, zeros(each.lanes)) >= 7]
    if table == 0x3C and flips:
        return fresh(cause, min(known, zeros(flips[0].lanes)), lanes)
    return opaque(inputs, row)


def same(a: Value, b: Value) -> bool:
    if a is b or a.lanes is None or b.lanes is None:
        return a is b
    return a.symbol == b.symbol and not some(a.lanes != b.lanes)


def marked(value: Value, *inputs: Value, by: Cause | None = None) -> Value:
    """It is mixed if one of its inputs is."""
    if value.mixed_by:
        return value
    for each in reversed(inputs):
        by = each.mixed_by or by
    if by is None:
        return value
    return Value(value.lanes, value.cause, value.symbol, value.aligned, value.pointers, value.guarded, by)


def either(a: Value, b: Value, cause: Cause, active: Lanes = True) -> Value:
    """One of the two, and the same one in the active lanes of a warp."""
    return marked(_either(a, b, cause, active), a, b)


def _either(a: Value, b: Value, cause: Cause, active: Lanes) -> Value:
    if same(a, b):
        return a
    if a.lanes is None or b.lanes is None:
        return Value(None, worst(each for each in (a, b) if each.lanes is None))
    gap = (b.lanes + (WORD + 1) - a.lanes) & WORD
    if isinstance(gap, np.ndarray):
        active = active if np.shape(active) == gap.shape else np.broadcast_to(active, gap.shape)
        leaders = np.arange(len(gap)), active.argmax(1)
        first = gap[leaders]
        if some(active & (gap != first[:, None])):
            return Value(None, cause)
        gap = first * active[leaders]
    if a.pointers != b.pointers:
        a, b = _as_number(a), _as_number(b)
    aligned = min(a.aligned, b.aligned, zeros(gap), 31)
    loosest = min((each for each in (a, b) if each.cause), key=lambda each: each.aligned, default=None)
    why = loosest.cause or cause if loosest and loosest.aligned <= aligned else cause
    return fresh(why, aligned, a.lanes, a.pointers)


def select(test: Truth, a: Value, b: Value) -> Value:
    """`a` where the test is true."""
    found = _select(test, a, b)
    if found is a or found is b:
        return found
    return marked(found, a, b, by=test.cause.in_comparison if test.cause and test.varying else None)


def _select(test: Truth, a: Value, b: Value) -> Value:
    if not some(test.no) or same(a, b):
        return a
    if not some(test.yes):
        return b
    if a.lanes is None or b.lanes is None:
        return Value(None, worst(each for each in (a, b) if each.lanes is None))
    if test.cause:
        if test.may_diverge:
            return Value(None, test.cause)
        why = test.cause.in_comparison if test.varying else test.cause
        # Where the test is decided, both alternatives hold that lane's value.
        return either(select(Truth.of(test.yes), a, b), select(Truth.of(test.no), b, a), why)
    lanes = np.where(test.yes, np.asarray(a.lanes, np.uint64), np.asarray(b.lanes, np.uint64))
    if a.symbol == b.symbol:
        return replace(a, lanes=lanes, guarded=None)
    cause = worst((a, b))
    assert cause is not None
    if a.pointers != b.pointers:
        a, b = _as_number(a), _as_number(b)
    if not is_uniform(test.yes):
        return Value(None, cause)
    return fresh(cause, min(a.aligned, b.aligned, 31), lanes, a.pointers)
