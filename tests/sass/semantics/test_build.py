import operator

import pytest

from sassview.sass.semantics import build
from sassview.sass.semantics.build import FALSE, TRUE
from sassview.sass.semantics.build import number as n
from sassview.sass.semantics.build import register as r
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import (
    B16,
    B32,
    B64,
    F16,
    F32,
    PRED,
    S8,
    S32,
    S64,
    U8,
    U16,
    U32,
    U64,
    vector,
)

A, B, P, W, QUAD = r(1, U32), r(2, U32), r(256, PRED), r(4, U64), r(9, vector(4))
SUM = Expr(Op.ADD, U64, (W, W))


def op(name, *args, to=U32, how=None):
    return Expr(Op[name], to, args, how)


def test_parts():
    assert build.part(n(0x12345678), 8, U16) == n(0x3456, U16)
    assert build.part(QUAD, 96, U32) == r(12, U32)
    assert build.part(QUAD, 64, U64) == r(11, U64)
    assert type(build.part(QUAD, 64, U64).detail) is int
    assert build.part(QUAD, 16, U32) == op("PART", QUAD, how=16)
    assert build.part(QUAD, 32, U16) == op("PART", QUAD, to=U16, how=32)
    assert build.part(build.part(SUM, 24, U32), 8, U8) == op("PART", SUM, to=U8, how=32)
    assert build.typed(SUM, U64) == SUM
    assert build.typed(SUM, S64) == op("PART", SUM, to=S64, how=0)
    assert build.parts(W, U32) == [r(4, U32), r(5, U32)]


def test_a_constant_changes_its_type_only_as_a_whole():
    word = op("CONSTANT", n(8), how=0)
    assert build.typed(word, F32) == op("CONSTANT", n(8), to=F32, how=0)
    assert build.typed(word, U16) == op("PART", word, to=U16, how=0)
    assert build.part(word, 8, S32) == op("PART", word, to=S32, how=8)


def test_joins():
    assert build.join(n(0x12, U8), n(0x34, U8), n(0x5678, U16)) == n(0x56783412, B32)
    assert build.join(n(0x12, U8), kind=U32) == n(0x12)
    assert build.join(n(1), n(2), n(3)) == op("JOIN", n(1), n(2), n(3), to=vector(3))
    assert build.join(A, n(0)) == op("JOIN", A, n(0), to=B64)
    assert build.join(A, kind=F32) == r(1, F32)
    assert build.join(A, kind=B16) == op("JOIN", A, to=B16)


def test_conversions_extend_by_the_sign_of_the_source():
    assert [build.signed_value(n(bits, S8)) for bits in (0, 1, 127, 128, 129, 255)] == [
        0,
        1,
        127,
        -128,
        -127,
        -1,
    ]
    assert [build.convert(n(0x80, kind), U32) for kind in (S8, U8)] == [n(0xFFFFFF80), n(0x80)]
    assert [build.convert(A, S32), build.convert(W, U32)] == [r(1, S32), r(4, U32)]
    assert build.convert(A, U64) == op("CONVERT", A, to=U64)


def test_sums_gather_their_numbers():
    assert build.add(n(3), A, n(5), B) == op("ADD", A, B, n(8))
    assert build.add(n(1), A, n(-1)) == A
    assert build.add(n(1), n(-1)) == n(0)
    assert build.add(W, n(2)) == op("ADD", W, n(2, U64), to=U64)


def test_products_by_nothing_and_by_one_are_left_out():
    assert [build.multiply(n(by), A) for by in range(3)] == [n(0), A, op("MULTIPLY", A, n(2))]
    assert [build.multiply(n(a), n(b)) for a, b in ((3, 5), (3, 0), (1, 5), (5, 1))] == [
        n(15),
        n(0),
        n(5),
        n(5),
    ]
    assert build.multiply(A, B) == op("MULTIPLY", A, B)
    assert build.multiply_wide(n(0, S32), B) == n(0, S64)
    assert build.multiply_wide(A, n(0)) == n(0, U64)
    assert build.multiply_wide(A, n(1)) == op("MULTIPLY_WIDE", A, n(1), to=U64)


def test_negation_and_inversion():
    assert [build.negate(n(bits, F16)) for bits in (0x3C00, 0xBC00)] == [n(0xBC00, F16), n(0x3C00, F16)]
    assert [build.negate(n(5)), build.invert(n(5))] == [n(0xFFFFFFFB), n(0xFFFFFFFA)]
    assert build.invert(build.invert(A)) == A
    assert build.invert(build.negate(A)) == op("NOT", op("NEGATE", A))


@pytest.mark.parametrize(
    ("name", "apply", "with_zeros", "with_ones"),
    [("AND", operator.and_, n(0), A), ("OR", operator.or_, A, n(-1)), ("XOR", operator.xor, A, op("NOT", A))],
)
def test_logic_with_numbers(name, apply, with_zeros, with_ones):
    assert build.bitwise(Op[name], n(12), n(10)) == n(apply(12, 10))
    assert [build.bitwise(Op[name], n(0), A), build.bitwise(Op[name], A, n(-1))] == [with_zeros, with_ones]
    assert build.bitwise(Op[name], n(1), A) == op(name, A, n(1))


def test_choices_and_limits():
    assert [build.select(test, A, B) for test in (TRUE, FALSE, P)] == [A, B, op("SELECT", P, A, B)]
    assert build.flag(P) == op("SELECT", P, n(1, B32), n(0, B32), to=B32)
    assert [build.minimum(each, 32) for each in (n(5), n(40), A)] == [n(5), n(32), op("MINIMUM", A, n(32))]


def test_a_carry_needs_more_terms_than_overflows():
    assert [build.carry([A, n(0)]), build.carry([A, B], 2), build.carry([A], 2)] == [FALSE] * 3
    assert build.carry([r(1, S32), n(1)]) == op("CARRY", A, n(1), to=PRED, how=1)
    assert build.carry([r(4, S64), W, W], 2) == op("CARRY", W, W, W, to=PRED, how=2)


def test_shifts():
    assert [build.shift_left(n(3, U64), n(by)).number for by in (2, 63, 64, 2**32 - 1)] == [12, 2**63, 0, 0]
    for shift, name in ((build.shift_left, "SHIFT_LEFT"), (build.shift_right, "SHIFT_RIGHT")):
        assert [shift(A, n(0)), shift(n(0), A)] == [A, n(0)]
        assert [shift(A, n(1)), shift(n(1), A)] == [op(name, A, n(1)), op(name, n(1), A)]


def test_a_funnel_with_one_empty_word_is_a_shift():
    assert build.funnel_left(n(0), B, n(32)) == op("SHIFT_LEFT", B, n(32))
    assert build.funnel_left(A, n(0), n(5)) == op("SHIFT_RIGHT", A, n(27))
    assert build.funnel_left(n(1), n(0), n(5)) == op("SHIFT_RIGHT", n(1), n(27))
    for kept in ((A, n(0), n(33)), (A, n(0), B), (A, n(1), n(5))):
        assert build.funnel_left(*kept) == op("FUNNEL_LEFT", *kept)
