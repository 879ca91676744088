"""The expected texts are C that computes the tree, where every register is a signed variable."""

import pytest

from sassview.sass.semantics import build
from sassview.sass.semantics import expression_text as written
from sassview.sass.semantics.build import AT_LEAST, EQUAL, GREATER, LESS, UNEQUAL, compare
from sassview.sass.semantics.build import number as n
from sassview.sass.semantics.build import register as r
from sassview.sass.semantics.tree import Expr, Mode, Op, Product, Relation, Rounding
from sassview.sass.semantics.types import (
    B8,
    B16,
    B32,
    B64,
    BF16,
    E4M3,
    E8,
    F16,
    F32,
    F64,
    PRED,
    S8,
    S16,
    S32,
    S64,
    U4,
    U8,
    U16,
    U32,
    U64,
    untyped,
    vector,
)


def op(name, *args, to=None, how=None):
    return Expr(Op[name], to or args[0].type, args, how)


def part(value, first, kind):
    return Expr(Op.PART, kind, (value,), first)


A, B, C = (r(at, U32) for at in (1, 2, 3))
S, T = r(1, S32), r(2, S32)
X, Y, Z = (r(at, F32) for at in (1, 2, 3))
P, Q, R = (r(256 + at, PRED) for at in range(3))
W, LONG, D, RAW = r(4, U64), r(4, S64), r(4, F64), r(1, B32)
ONE, TWO = n(0x3F800000, F32), n(0x40000000, F32)
HALF = part(RAW, 0, F16)
SHIFTED = op("SHIFT_RIGHT", A, n(2))
WIDE, SIGNED_WIDE = op("MULTIPLY_WIDE", A, B, to=U64), op("MULTIPLY_WIDE", S, T, to=S64)
ABOVE = op("JOIN", n(0), C, to=U64)
FTZ, RZ = Mode(flush=True), Mode(Rounding.ZERO)


def check(*cases):
    return pytest.mark.parametrize(("tree", "expected"), cases, ids=[each[1] for each in cases])


def shown(tree):
    return written.Words().text(tree).text


@check(
    (r(4, vector(3)), "R4..R6"),
    (r(8, vector(8)), "R8..R15"),
    (build.special("SR_TID.Z"), "threadIdx.z"),
    (build.special("SR_LTMASK"), "lanemask_lt"),
    (Expr(Op.SYMBOL, U64, (), "`(f)"), "f"),
    (Expr(Op.SYMBOL, U64, (), "table"), "table"),
    (Expr(Op.SYMBOL, U64, (), "Table"), "Table"),
    (Expr(Op.OLD, U32), "old"),
    (op("CONSTANT", n(16), how=3), "c[3][0x10]"),
    (op("CONSTANT", A, to=B64), "c[R1]"),
    (op("CONSTANT", n(2), to=U16, how=0), "(u16)c[0][0x2]"),
    (op("NEGATE", n(-1, S32)), "-(-1)"),
    (op("NEGATE", n(5, S32)), "-5"),
)
def test_leaves(tree, expected):
    assert shown(tree) == expected


@check(
    (op("ADD", op("NEGATE", A), B), "R2 - R1"),
    (op("ADD", op("NEGATE", A), op("NEGATE", B)), "-R1 - R2"),
    (op("ADD", A, A), "R1 + R1"),
    (op("ADD", A, n(0x40000000)), "R1 + 0x40000000"),
    (op("ADD", A, n(0xC0000000)), "R1 - 0x40000000"),
    (op("ADD", A, op("MULTIPLY", B, n(-3))), "R1 - R2 * 3"),
    (op("ADD", A, op("MULTIPLY", op("NEGATE", B), C)), "R1 - R2 * R3"),
    (op("ADD", A, op("MULTIPLY", op("NEGATE", B), n(-3))), "R1 + R2 * 3"),
    (op("ADD", LONG, op("MULTIPLY_WIDE", S, n(-4, S32), to=S64)), "R4.64 - (s64)R1 * 4"),
    (op("ADD", LONG, op("MULTIPLY_WIDE", S, n(-(1 << 30), S32), to=S64)), "R4.64 - (s64)R1 * 0x40000000"),
    # The negative of a 32-bit factor may wrap, so its sign stays inside a 64-bit product.
    (op("ADD", LONG, op("MULTIPLY_WIDE", S, n(1 << 31, S32), to=S64)), "R4.64 + (s64)R1 * INT_MIN"),
    (op("ADD", LONG, op("MULTIPLY_WIDE", op("NEGATE", S), n(4, S32), to=S64)), "R4.64 + (s64)-R1 * 4"),
    (op("ADD", LONG, op("MULTIPLY_WIDE", S, op("NEGATE", T), to=S64)), "R4.64 + (s64)R1 * -R2"),
    (op("ADD", W, op("MULTIPLY_WIDE", A, n(-4), to=U64)), "R4.64 + (u64)R1 * 0xfffffffc"),
    (op("MULTIPLY_WIDE", A, n(4), to=U64), "(u64)R1 * 4"),
    (op("MULTIPLY_WIDE", A, op("ADD", B, C), to=U64), "(u64)R1 * (u64)(R2 + R3)"),
    (op("MULTIPLY_WIDE", A, op("NOT", B), to=U64), "(u64)R1 * (u64)~R2"),
    (op("ADD", X, op("MULTIPLY", Y, Z)), "R1 + mul_rn(R2, R3)"),
    (op("ADD", X, op("NEGATE", op("MULTIPLY", Y, Z))), "R1 - mul_rn(R2, R3)"),
    (op("ADD", op("MULTIPLY", Y, Z, how=FTZ), X), "mul_ftz(R2, R3) + R1"),
    (op("ADD", X, op("DIVIDE", Y, Z)), "R1 + R2 / R3"),
    (op("ADD", X, Y, how=Mode(Rounding.UP, True, keeps_nan=True)), "add_rp_ftz_nan(R1, R2)"),
    (op("FMA", X, Y, Z), "R1 * R2 + R3"),
    (op("FMA", X, Y, op("NEGATE", Z)), "R1 * R2 - R3"),
    (op("FMA", X, op("NEGATE", Y), Z), "R3 - R1 * R2"),
    (op("FMA", op("NEGATE", X), op("NEGATE", Y), Z), "R1 * R2 + R3"),
    (op("FMA", op("NEGATE", X), Y, op("NEGATE", Z)), "-R1 * R2 - R3"),
    (op("FMA", X, Y, op("ADD", Z, ONE)), "R3 + 1.0f + R1 * R2"),
    (op("FMA", X, Y, Z, how=RZ), "fma_rz(R1, R2, R3)"),
    (op("MULTIPLY", A, n(0x8000)), "R1 * 32768"),
    (op("MULTIPLY", A, n(0x10000)), "R1 << 16"),
    (op("MULTIPLY", A, n(0x20000)), "R1 << 17"),
    (op("MULTIPLY", A, n(0x30000)), "R1 * 0x30000"),
    (op("MULTIPLY", X, TWO), "R1 * 2.0f"),
    (op("MULTIPLY", X, Y, how=Mode(scale=3)), "R1 * R2 * 8.0"),
    (op("NEGATE", op("MULTIPLY", A, B)), "-R1 * R2"),
    (op("NEGATE", op("MULTIPLY", op("NEGATE", A), B)), "-(-R1 * R2)"),
    (op("NEGATE", op("MULTIPLY", op("ADD", A, C), B)), "-(R1 + R3) * R2"),
    (op("NEGATE", op("MULTIPLY", A, n(0x10000))), "-(R1 << 16)"),
    (op("NOT", op("NEGATE", op("MULTIPLY", X, Y, how=FTZ))), "~-mul_ftz(R1, R2)"),
    (op("NEGATE", op("DIVIDE", S, T)), "-(R1 / R2)"),
    (op("NEGATE", SIGNED_WIDE), "-((s64)R1 * R2)"),
    (op("DIVIDE", A, B), "(u32)R1 / R2"),
    (op("DIVIDE", n(7), n(2)), "7 / 2"),
    (op("DIVIDE", n(7), B), "(u32)7 / R2"),
    (op("REMAINDER", A, n(-2)), "(u32)R1 % 0xfffffffe"),
    (op("REMAINDER", A, n(0x10)), "(u32)R1 % 16"),
    (op("REMAINDER", A, op("NOT", B)), "(u32)R1 % ~R2"),
    (op("DIVIDE", part(W, 0, U8), n(3, U8)), "(u8)R4.64 / 3"),
    (op("DIVIDE", op("NOT", A), B), "(u32)~R1 / R2"),
    (op("DIVIDE", op("MULTIPLY", part(W, 0, U8), B), n(3, U8)), "(u8)((u8)R4.64 * R2) / 3"),
    (op("MINIMUM", n(1), n(2)), "min(1, 2)"),
    (op("MAXIMUM", W, n(2, U64)), "umax(R4.64, 2)"),
    (op("ABSOLUTE", D), "fabs(R4.64)"),
    (op("ABSOLUTE", HALF), "fabs(R1.x)"),
    (op("ROUND", X, how=Mode(Rounding.DOWN, True)), "floorf_ftz(R1)"),
    (op("ROUND", D, how=RZ), "trunc(R4.64)"),
    (op("ROUND", HALF, how=Mode()), "rint(R1.x)"),
    (op("FUNCTION", A, B, how="__hadd"), "__hadd(R1, R2)"),
    (op("EACH", RAW, n(0x40003C00, B32), how=Expr(Op.ADD, F16)), "__hadd2(R1, {1.0, 2.0})"),
    (op("EACH", RAW, op("NOT", B), how=Expr(Op.MULTIPLY, BF16, (), RZ)), "__hmul2_bf16_rz(R1, ~R2)"),
    (op("EACH", W, op("JOIN", X, Y, to=B64), how=Expr(Op.ADD, F32)), "__fadd2(R4.64, {R1, R2})"),
    (op("HIGHEST_BIT", S), "highest_bit_signed(R1)"),
    (op("SATURATE", X, how=FTZ), "saturate_ftz(R1)"),
    (op("COUNT_BITS", S), "__popc(R1)"),
)
def test_arithmetic(tree, expected):
    assert shown(tree) == expected


@pytest.mark.parametrize(
    ("tree", "is_unsigned"),
    [
        (A, False),
        (SHIFTED, True),
        (op("SHIFT_RIGHT", S, n(2)), False),
        (op("SHIFT_RIGHT", n(8), B), False),
        (op("SHIFT_RIGHT", A, B), True),
        (op("DIVIDE", n(8), B), True),
        (op("MINIMUM", n(8), B), True),
        (op("MINIMUM", n(8), n(2)), False),
        (op("AND", A, n(0x80000000)), True),
        (op("AND", A, n(0x7F000000)), False),
        (op("AND", A, n(-4)), False),
        (op("SELECT", compare(LESS, A, B), S, T, to=S32), False),
        (op("SELECT", op("NOT", part(SHIFTED, 0, PRED)), S, T, to=S32), False),
        (op("COUNT_BITS", SHIFTED), False),
        (op("CONVERT", A, to=U64), True),
        (op("CONVERT", n(4), to=U64), False),
        (op("CONVERT", S, to=U64), False),
        (op("CONVERT", part(A, 0, U8), to=U32), False),
        (WIDE, True),
        (SIGNED_WIDE, False),
        (part(WIDE, 32, U32), True),
        (part(SIGNED_WIDE, 32, U32), False),
        (part(op("ADD", W, W), 32, U32), True),
        (part(W, 32, U32), False),
        (part(op("SHIFT_RIGHT", W, n(1)), 0, U32), False),
        (part(SHIFTED, 0, S32), True),
        (part(op("ADD", A, B), 0, S32), False),
    ],
)
def test_a_sum_that_c_takes_as_unsigned_is_cast_back(tree, is_unsigned):
    kind, name = (S64, "s64") if tree.type.bits == 64 else (S32, "int")
    total = op("ADD", r(8, kind), tree)
    expected = f"({name})({shown(total)})" if is_unsigned else shown(total)
    assert written.Words().signed(total).text == expected


@pytest.mark.parametrize("tree", [n(1 << 31, S32), SHIFTED, op("ADD", SHIFTED, A, to=S16)])
def test_numbers_and_unsigned_or_narrow_values_are_not_cast_back(tree):
    assert written.Words().signed(tree).text == shown(tree)


@check(
    (compare(GREATER, A, n(-2)), "(u32)R1 > 0xfffffffe"),
    (compare(AT_LEAST, S, n(-2, S32)), "R1 >= -2"),
    (compare(LESS, n(1), n(2)), "1 < 2"),
    (compare(LESS, n(0x7FFFFFFF), n(0x40000000)), "0x7fffffff < 0x40000000"),
    (compare(EQUAL, op("AND", A, B), C), "(R1 & R2) == R3"),
    (compare(EQUAL, op("SHIFT_LEFT", A, B), C), "R1 << R2 == R3"),
    (compare(LESS, A, B, P), "R1 == R2 ? P0 : (u32)R1 < R2"),
    (compare(Relation(True, True, True), S, T), "true"),
    (compare(Relation(unordered=True), S, T), "false"),
    (compare(Relation(), X, Y), "false"),
    (compare(Relation(unordered=True), Y, X), "isunordered(R2, R1)"),
    (compare(Relation(True, True, True), X, X), "!isnan(R1)"),
    (compare(LESS, X, Y), "R1 < R2"),
    (compare(GREATER, X, Y), "R1 > R2"),
    (compare(LESS._replace(unordered=True), X, Y), "!(R1 >= R2)"),
    (compare(GREATER._replace(unordered=True), X, Y), "!(R1 <= R2)"),
    (compare(Relation(True, True, False, True), X, Y), "!(R1 > R2)"),
    (compare(LESS._replace(flush=True), op("ADD", X, Z), op("NOT", Y)), "ftz(R1 + R3) < ftz(~R2)"),
    (compare(UNEQUAL, S, T), "R1 != R2"),
    (op("AND", P, op("AND", Q, R)), "P0 && P1 && P2"),
    (op("AND", P, op("OR", Q, R)), "P0 && (P1 || P2)"),
    (op("OR", op("AND", P, Q), R), "(P0 && P1) || P2"),
    (op("XOR", P, op("NOT", Q)), "P0 != !P1"),
    (op("AND", op("MULTIPLY", A, n(4)), n(-8)), "(R1 << 2) & ~7"),
    (op("OR", op("MULTIPLY", A, B), op("MULTIPLY", A, n(6))), "(R1 * R2) | (R1 * 6)"),
    (op("XOR", op("ADD", A, n(4)), op("SHIFT_LEFT", A, n(4))), "(R1 + 4) ^ (R1 << 4)"),
    (op("NOT", op("OR", A, B)), "~(R1 | R2)"),
    (op("SHIFT_RIGHT", n(8), B), "8 >> R2"),
)
def test_tests_and_bits(tree, expected):
    assert shown(tree) == expected


def test_flushing_is_not_repeated_where_a_remark_says_it():
    words = written.Words()
    words.flush_is_said = True
    assert words.text(compare(LESS._replace(flush=True), op("ADD", X, Y, how=FTZ), Z)).text == "R1 + R2 < R3"


@check(
    (op("CONVERT", S, to=U64), "(s64)R1"),
    (op("CONVERT", A, to=S64), "(u64)R1"),
    (op("CONVERT", n(4), to=U64), "(s64)4"),
    (op("CONVERT", P, to=U32), "(int)P0"),
    (op("CONVERT", r(1, U8), to=U32), "(u8)R1"),
    (op("CONVERT", r(1, S8), to=S16), "(s8)R1"),
    (op("CONVERT", A, to=S32), "(u32)R1"),
    (op("CONVERT", part(A, 0, U8), to=U64), "(u64)(u8)R1"),
    (op("CONVERT", op("ADD", part(A, 0, U8), B), to=U32), "(u8)((u8)R1 + R2)"),
    (op("CONVERT", op("CONVERT", S, to=S8, how=Mode(finite=True)), to=S32), "to_s8_sat(R1)"),
    (op("CONVERT", X, to=S32, how=Mode(Rounding.UP, finite=True, keeps_nan=True)), "to_int_rp(R1)"),
    (op("CONVERT", X, to=S32, how=Mode(Rounding.DOWN)), "to_int_rm(R1)"),
    (op("CONVERT", X, to=F64, how=Mode()), "(double)R1"),
    (op("CONVERT", X, to=F16, how=RZ), "to_half_rz(R1)"),
    (op("CONVERT", W, to=F32, how=Mode()), "(float)(u64)R4.64"),
    (op("CONVERT", S, to=F32, how=Mode()), "(float)R1"),
    (op("CONVERT", n(3), to=F32, how=Mode()), "(float)3"),
    (part(WIDE, 32, U32), "__umulhi(R1, R2)"),
    (part(op("MULTIPLY_WIDE", S, n(-3, S32), to=S64), 32, S32), "__mulhi(R1, 0xfffffffd)"),
    (part(op("MULTIPLY_WIDE", n(65535), n(100000), to=U64), 32, U32), "__umulhi(65535, 0x186a0)"),
    (part(WIDE, 0, U32), "((u64)R1 * (u64)R2).lo"),
    (part(WIDE, 32, U16), "(u16)(((u64)R1 * (u64)R2) >> 32)"),
    (part(WIDE, 33, U32), "(u32)(((u64)R1 * (u64)R2) >> 33)"),
    (part(op("ADD", WIDE, ABOVE), 32, U32), "__umulhi(R1, R2) + R3"),
    (part(op("ADD", WIDE, ABOVE), 0, U32), "((u64)R1 * (u64)R2 + {0, R3}).lo"),
    (part(op("ADD", WIDE, ABOVE), 33, U32), "(u32)(((u64)R1 * (u64)R2 + {0, R3}) >> 33)"),
    (part(op("ADD", WIDE, ABOVE), 32, U16), "(u16)(((u64)R1 * (u64)R2 + {0, R3}) >> 32)"),
    (part(op("ADD", WIDE, ABOVE, W), 32, U32), "((u64)R1 * (u64)R2 + {0, R3} + R4.64).hi"),
    (part(op("OR", WIDE, ABOVE), 32, U32), "(((u64)R1 * (u64)R2) | {0, R3}).hi"),
    (part(op("ADD", W, ABOVE), 32, U32), "(R4.64 + {0, R3}).hi"),
    (part(op("ADD", ABOVE, ABOVE), 32, U32), "({0, R3} + {0, R3}).hi"),
    (part(op("ADD", WIDE, op("JOIN", n(1), C, to=U64)), 32, U32), "((u64)R1 * (u64)R2 + {1, R3}).hi"),
    (part(op("ADD", WIDE, op("JOIN", n(0, U16), C, to=U64)), 32, U32), "((u64)R1 * (u64)R2 + {0, R3}).hi"),
    (part(op("ADD", WIDE, op("DIVIDE", n(0), n(3), to=S64)), 32, U32), "((u64)R1 * (u64)R2 + 0 / 3).hi"),
    (part(X, 0, U32), "as_int(R1)"),
    (part(A, 0, F32), "as_float(R1)"),
    (part(RAW, 0, F32), "R1"),
    (part(X, 0, B32), "R1"),
    (part(A, 0, S32), "R1"),
    (part(RAW, 16, BF16), "(bf16)R1.y"),
    (part(RAW, 8, F16), "(half)(R1 >> 8)"),
    (part(W, 16, F16), "(half)(R4.64 >> 16)"),
    (part(op("NOT", A), 0, F16), "(~R1).x"),
    (part(W, 32, F32), "R4.64.y"),
    (part(op("NOT", W), 32, F32), "(~R4.64).hi"),
    (part(r(4, vector(4)), 64, F64), "R4..R7.hi"),
    (part(r(4, vector(4)), 32, U32), "(u32)(R4..R7 >> 32)"),
    (part(r(4, vector(3)), 0, U64), "(u64)R4..R6"),
    (op("JOIN", part(A, 8, B8), part(B, 16, B16), n(5, B8), to=B32), "{R1.b1, R2.b23, 0x05}"),
    (op("JOIN", part(A, 8, untyped(24)), part(B, 24, B8), to=B32), "{R1.b123, R2.b3}"),
    (
        op("JOIN", part(A, 4, B8), part(B, 8, untyped(4)), n(5, B16), to=B32),
        "{(u8)(R1 >> 4), (u4)(R2 >> 8), 0x0005}",
    ),
    (
        op("JOIN", part(A, 8, U8), n(5, U4), n(5, untyped(12)), r(2, B8), to=B32),
        "{(u8)(R1 >> 8), 5, 0x005, R2}",
    ),
    (op("JOIN", part(A, 0, B32), n(5, B32), to=B64), "{R1, 5}"),
    (op("JOIN", part(W, 32, B32), n(5, B64), to=vector(3)), "{R4.64.b4567, 5}"),
    (op("JOIN", HALF, HALF, to=B32), "both(R1.x)"),
    (op("JOIN", HALF, HALF, HALF, to=B64), "{R1.x, R1.x, R1.x}"),
    (op("JOIN", Y, X, to=B64), "{R2, R1}"),
    (op("JOIN", X, X, to=F64), "{R1, R1}"),
    (op("JOIN", X, X, to=U64), "both(R1)"),
    (op("JOIN", A, A, to=B64), "{R1, R1}"),
    (op("JOIN", HALF, to=B32), "R1.x"),
)
def test_changes_of_type(tree, expected):
    assert shown(tree) == expected


def shuffle(how, limits):
    return op("SHUFFLE", A, op("SOURCE_LANE", B, limits, how=how))


# CUDA's headers pass ((32 - width) << 8) | 31, and leave out the 31 for "up".
@check(
    (shuffle("idx", n(0x1F)), "__shfl(R1, R2)"),
    (shuffle("down", n(0x101F)), "__shfl_down(R1, R2, 16)"),
    (shuffle("bfly", n(0x1F1F)), "__shfl_xor(R1, R2, 1)"),
    (shuffle("up", n(0x1800)), "__shfl_up(R1, R2, 8)"),
    (shuffle("up", n(0x2000)), "__shfl_up(R1, R2)"),
    (shuffle("up", n(0x1F)), "shuffle(R1, source_lane_up(R2, 31))"),
    (shuffle("idx", n(0x1E)), "shuffle(R1, source_lane_idx(R2, 30))"),
    (shuffle("idx", n(0x81F)), "shuffle(R1, source_lane_idx(R2, 2079))"),
    (shuffle("idx", C), "shuffle(R1, source_lane_idx(R2, R3))"),
    (op("SHUFFLE", A, op("OR", B, n(31))), "shuffle(R1, R2 | 31)"),
    (op("SHUFFLE", A, op("XOR", B, n(31))), "shuffle(R1, R2 ^ 31)"),
    (op("VOTE", P, how="all"), "__all(P0)"),
    (op("BALLOT", build.TRUE, to=U32), "__activemask()"),
    (op("BALLOT", n(1, PRED), to=U32), "__activemask()"),
    (op("BALLOT", build.FALSE, to=U32), "__ballot(false)"),
    (op("BALLOT", P, to=U32), "__ballot(P0)"),
    (op("REDUCE", X, how=(Op.MINIMUM, Mode(keeps_nan=True))), "__reduce_min_f32_nan(R1)"),
)
def test_work_across_a_warp(tree, expected):
    assert shown(tree) == expected


@pytest.mark.parametrize(
    ("changes", "marks"),
    [
        ({}, ""),
        ({"b": E4M3}, "_e4m3"),
        ({"sparse": 0, "scales": (E8, 1), "clamps": True}, "_sparse_scaled_sat"),
        ({"step": 0, "transposed": (False, True)}, "_step0_transposedB"),
        ({"combine": Op.AND, "negated": (False, True, True)}, "_and_negB_negC"),
        ({"negated": (True, False, False), "transposed": (True, False)}, "_negA_transposedA"),
    ],
)
def test_a_product_is_named_by_what_is_unusual(changes, marks):
    product = Product(16, 8, 32, F16, F16, F32, F32, 90)._replace(**changes)
    assert written.product_name(product) == "m16n8k32_f32_f16" + marks


def test_true_has_no_minus():
    assert written.without_minus(build.TRUE) == (False, build.TRUE)
