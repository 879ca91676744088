import struct
import sys

import pytest

from sassview.sass.semantics import literals
from sassview.sass.semantics.build import number
from sassview.sass.semantics.types import (
    B8,
    B32,
    B64,
    BF16,
    F16,
    F32,
    F64,
    PRED,
    S8,
    S32,
    S64,
    TF32,
    U16,
    U32,
    U64,
    vector,
)


def single(value):
    return int.from_bytes(struct.pack("<f", value), "little")


def double(value):
    return int.from_bytes(struct.pack("<d", value), "little")


@pytest.mark.parametrize(
    ("bits", "kind", "expected"),
    [
        (single((2 - 2**-23) * 2.0**127), F32, "FLT_MAX"),
        (single(-(2.0**-126)), F32, "-FLT_MIN"),
        (single(2.0**-23), F32, "FLT_EPSILON"),
        (0x7FFFFFFF, F32, "NAN"),
        (0x7FC00001, F32, "nan(0x7fc00001)"),
        (0xFF800000, F32, "-INFINITY"),
        (0x7C00, F16, "INFINITY"),
        (double(sys.float_info.max), F64, "DBL_MAX"),
        (double(sys.float_info.min), F64, "DBL_MIN"),
        (double(-sys.float_info.epsilon), F64, "-DBL_EPSILON"),
        (double(0.1 + 0.2), F64, "0.30000000000000004"),
        (single(-0.1), F32, "-0.1f"),
        (1, F32, "1e-45f"),
        (single(1.5), TF32, "1.5f"),
        (0x3FC0, BF16, "1.5"),
        (0x3E00, F16, "1.5"),
        (2**31 - 1, S32, "INT_MAX"),
        (-(2**31), S32, "INT_MIN"),
        (2**63 - 1, S64, "INT64_MAX"),
        (-(2**63), S64, "INT64_MIN"),
        (2**31, U32, "0x80000000"),
        (single(1.0), U32, "0x3f800000"),
    ],
)
def test_limits_have_their_names_and_floats_their_shortest_digits(bits, kind, expected):
    assert literals.literal(number(bits, kind)) == expected


@pytest.mark.parametrize(
    ("bits", "kind", "expected"),
    [
        (single(-1234.5), B32, "-1234.5f"),
        (single(0.012345), B32, "0.012345f"),
        (single(1234.56), B32, hex(single(1234.56))),
        (single(1e9), B32, "1000000000.0f"),
        (single(2e9), B32, hex(single(2e9))),
        (double(1e-6), B64, "1e-06"),
        (double(9e-7), B64, hex(double(9e-7))),
        (double(-2.5), B64, "-2.5"),
        (0x7F800000, B32, "INFINITY"),
        (0xFF7FFFFF, B32, "-FLT_MAX"),
        (0x7F7FFFFE, B32, "0x7f7ffffe"),
        (0x7FC00000, B32, "0x7fc00000"),
        (0, B32, "0"),
        (-1, B32, "-1"),
    ],
)
def test_mere_bits_are_a_float_if_that_is_short_and_of_everyday_size(bits, kind, expected):
    assert literals.literal(number(bits, kind)) == expected


@pytest.mark.parametrize(
    ("bits", "kind", "expected"),
    [
        (1, PRED, "true"),
        (0, PRED, "false"),
        (0x7F800000, F32, "inf"),
        (0xFF800000, F32, "-inf"),
        (0x7E00, F16, "NaN(0x7e00)"),
        (65535, U32, "65535"),
        (65536, U32, "0x10000"),
        (66000, U32, "66000"),
        (66500, U32, "0x103c4"),
        (-65535, U32, "-65535"),
        (-65536, U32, "0xffff0000"),
        (-65536, S32, "-0x10000"),
        (-66000, S32, "-66000"),
        (-2, U64, "-2"),
        (-2, U16, "65534"),
        (-2, S8, "-2"),
        (-2, vector(1), "0xfffffffe"),
    ],
)
def test_small_and_round_numbers_are_decimal(bits, kind, expected):
    assert literals.number_text(number(bits, kind)) == expected


@pytest.mark.parametrize(
    ("bits", "kind", "expected"),
    [
        (63, U32, "63"),
        (64, U32, "0x40"),
        (~63, U32, "~63"),
        (~64, U64, "~0x40"),
        (~0xFFFF, U32, "~0xffff"),
        (~0x10000, U32, "0xfffeffff"),
        (~0x20000, U32, "0xfffdffff"),
        (~1, U16, "0xfffe"),
    ],
)
def test_a_mask_that_clears_few_bits_names_those(bits, kind, expected):
    assert literals.mask_text(number(bits, kind)) == expected


def test_types():
    kinds = F32, F64, F16, S32, B32, B8, B64, BF16, S64
    assert " ".join(map(literals.type_text, kinds)) == "float double half int int u8 u64 bf16 s64"
