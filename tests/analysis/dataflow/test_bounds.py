"""`bound` decides which casts pseudo-code may drop, so it must hold for every input, and should be tight."""

from types import SimpleNamespace

import numpy as np
import pytest

from sassview.analysis.dataflow.values import bound, is_natural
from sassview.sass.semantics import build
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import PRED, S8, S32, U8, U32, U64
from support.trees import bits, near_misses, read, rows

X, Y = np.arange(1024)[:, None], np.arange(32)
THREAD, LANE, ANY = build.special("SR_TID.X"), build.special("SR_LANEID"), build.register(4, U32)


def node(op, *args, kind=U32, detail=None):
    return Expr(
        op, kind, tuple(build.number(each) if isinstance(each, int) else each for each in args), detail
    )


@pytest.mark.parametrize(
    ("tree", "values"),
    [
        (node(Op.ADD, THREAD, LANE), X + Y),
        (node(Op.MULTIPLY, THREAD, LANE), X * Y),
        (node(Op.MULTIPLY_WIDE, THREAD, 1 << 30, kind=U64), X << 30),
        (node(Op.AND, THREAD, LANE), X & Y),
        (node(Op.OR, THREAD, 1024), X | 1024),
        (node(Op.SHIFT_RIGHT, THREAD, 3), X >> 3),
        (node(Op.SHIFT_RIGHT, THREAD, LANE), X >> Y),
        (node(Op.DIVIDE, THREAD, 10), X // 10),
        (node(Op.REMAINDER, THREAD, 10), X % 10),
        (node(Op.REMAINDER, LANE, 100), Y % 100),
        (node(Op.MINIMUM, ANY, LANE), Y),
        (node(Op.MAXIMUM, THREAD, LANE), np.maximum(X, Y)),
        (node(Op.SELECT, build.register(256, PRED), LANE, THREAD), X),
        (node(Op.PART, THREAD, kind=U8, detail=4), X >> 4),
        (node(Op.CONVERT, THREAD, kind=U64), X),
        (node(Op.COUNT_BITS, ANY), np.array(32)),
    ],
)
def test_it_is_the_largest_value(tree, values):
    assert bound(tree) == values.max()


@pytest.mark.parametrize("op", [Op.SHIFT_RIGHT, Op.DIVIDE, Op.REMAINDER, Op.MINIMUM])
def test_what_may_be_negative_has_every_bit(op):
    assert bound(node(op, build.register(4, S32), build.number(3, S32), kind=S32)) == U32.mask


@rows("""
    a = 0xffffffff
    [far [and a 12]] = 12
    rank = 15
    (add tid lane 7) = 1061
    (add a 1) = 0xffffffff
    (mul tid 0x10000000) = 0xffffffff
    (xor tid lane) = 1023
    (or lane 64) = 127
    (or (and a 1) 2) = 3
    (part:u8@0 tid) = 255
    (part:u8@3 tid) = 127
    (select p tid lane) = 1023
    (select p 0 0) = 0
    (shl lane 1) = 0xffffffff
    (neg lane) = 0xffffffff
    (not lane) = 0xffffffff
    (join lane lane) = 0xffffffffffffffff
    (shr a 4) = 0xfffffff
    (shr v 63) = 1
    (shr v 64) = 0
    (shr (and a:s32 0x7fffffff) 4) = 0x7ffffff
    (shr (and a:s32 0x40000000) 4) = 0x4000000
    (shr (and a:s32 0x80000000) 4) = 0xffffffff
    (shr tid:s32 b:s32) = 1023
    (min tid:s32 lane:s32) = 31
    (min tid:s32 a:s32) = 0xffffffff
    (min (and a:s32 0x7fffffff) 9) = 9
    (min (and a:s32 0x80000000) 9) = 0xffffffff
    (max a:s32 0) = 0x7fffffff
    (max a:s32 0x7fffffff) = 0x7fffffff
    (max a:s32 0x80000000) = 0xffffffff
    (max lane:s32 tid:s32) = 1023
    (max a 3) = 0xffffffff
    (ext:u64 a) = 0xffffffff
    (ext:u64 tid:s32) = 1023
    (ext:u64 a:s32) = 0xffffffffffffffff
    (ext:u32 p) = 1
    (ext:u8 tid) = 255
    (wide tid:s32 3) = 3069
    (wide tid:s32 -3) = 0xffffffffffffffff
    (div tid:s32 7) = 146
    (div tid lane) = 0xffffffff
    (rem tid 7) = 6
    (rem tid 8) = 7
""")
def test_no_input_exceeds_it(row):
    text, most = row.split(" = ")
    assert bound(read(text)) == int(most, 0)
    for each in (read(text), *near_misses(read(text))):
        assert bits(each).max() <= bound(each)


@pytest.mark.parametrize(
    "text",
    ["(add@rn 1:f32 1)", "(ext:f32@rn lane)", "(ext:u32@rn 1:f32)", "(ext:u32@rn lane)", "(and:v2 1 1)"],
)
def test_floats_vectors_and_clamped_conversions_may_have_every_bit(text):
    assert bound(read(text)) == read(text).type.mask


@pytest.mark.parametrize(("name", "most"), [("SR_CTAID.X", 0x7FFFFFFF), ("SR_CLOCKLO", 0xFFFFFFFF)])
def test_a_special_register_has_the_limit_of_cuda(name, most):
    assert bound(build.special(name)) == most


@pytest.mark.parametrize(("kind", "most"), [(U8, 255), (S8, U32.mask), (U64, U32.mask)])
def test_only_an_unsigned_load_leaves_the_upper_bits_clear(kind, most):
    assert bound(node(Op.LOADED, ANY, detail=SimpleNamespace(type=kind))) == most


def test_a_natural_number_has_its_top_bit_clear():
    found = [is_natural(build.number(each)) for each in (0, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)]
    assert found == [True, True, False, False]
