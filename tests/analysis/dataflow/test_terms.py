"""Each node is made in its simplest form, and has exactly the value asked for."""

import itertools

import numpy as np
import pytest

from sassview.analysis.dataflow import straight, terms
from sassview.sass.numbers import formats
from sassview.sass.numbers.compiled import compiled
from sassview.sass.semantics import build, types
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import PRED, S8, S16, S32, S64, U8, U16, U32, U64
from support.trees import check, read, rows, shape, sides

WORDS = np.random.default_rng(0).integers(0, 1 << 32, (2, 256), np.uint32)
A, B = (build.register(each, U32) for each in (0, 1))


def bits(tree):
    return np.broadcast_to(compiled(tree, lambda node: lambda _: WORDS[node.detail])(None), 256)


def narrow(kind, of=A):
    return build.register(of.detail, kind) if kind.bits == 32 else Expr(Op.PART, kind, (of,), 0)


EXTENDED = [
    Expr(Op.CONVERT, wide, (narrow(each),))
    for each in (U8, S8, U16, S16, U32, S32)
    for wide in (U32, U64, S64)
    if wide.bits > each.bits
]
PAIR = Expr(Op.JOIN, U64, (A, B))
TREES = [
    *EXTENDED,
    PAIR,
    Expr(Op.JOIN, U32, (narrow(U8), narrow(U16, B))),
    Expr(Op.MULTIPLY_WIDE, S64, (narrow(S32), narrow(S32, B))),
    Expr(Op.ADD, U64, (PAIR, EXTENDED[-2])),
    *(Expr(Op.MULTIPLY, U32, (A, build.number(each))) for each in (8, 256, 24)),
    *(
        Expr(Op.SHIFT_RIGHT, each, (narrow(each), build.number(by)))
        for each in (U32, S32)
        for by in (3, 8, 24)
    ),
    *(
        Expr(Op.SHIFT_RIGHT, each, (PAIR._replace(type=each), build.number(by)))
        for each in (U64, S64)
        for by in (5, 40)
    ),
]


@pytest.mark.parametrize("tree", TREES)
def test_each_part(tree):
    whole = bits(tree)
    for size, first in itertools.product((1, 8, 16, 32), range(tree.type.bits)):
        if not first % size:
            kind = PRED if size == 1 else types.integer(size, False)
            assert (bits(terms.part(tree, first, kind)) == whole >> first & kind.mask).all(), (size, first)


@pytest.mark.parametrize("tree", [each for each in EXTENDED if each.type.bits == 32])
@pytest.mark.parametrize("kind", [U32, S32])
def test_an_extension_of_an_extension(tree, kind):
    expected = formats.signed(np.array(bits(tree)), kind).astype(np.int64).view(np.uint64)
    assert (bits(terms.convert(tree._replace(type=kind), U64)) == expected).all()


@pytest.mark.parametrize(
    ("row", "kind"),
    [
        ("a => a:s32", S32),
        ("(part:s32@0 (shr a 1)) => (shr a 1)", U32),
        ("(part@32 v) => (part:f32@32 v)", types.F32),
        ("(select p a 1) => (select p a:f32 1:f32)", types.F32),
        ("(add a b) => (add:s32 a b)", S32),
        ("(add a b) => (part:f32@0 (add a b))", types.F32),
        ("(add@rn f g) => (part@0 (add@rn f g))", U32),
        ("(shr a b) => (part:s32@0 (shr a b))", S32),
        ("(min a b) => (part:s32@0 (min a b))", S32),
    ],
)
def test_a_node_changes_its_own_type_only_if_that_keeps_its_bits(row, kind):
    tree, expected = sides(row)
    assert terms.typed(tree, kind) == expected


@rows("""
    (part:s32@0 a) => a
    (part@0 v)
    (neg a)
    (shr a 1)
""")
def test_a_bare_tree_has_lost_only_a_change_of_type(row):
    tree, expected = sides(row)
    assert terms.bare(tree) == expected


@rows("""
    (add (add a 1) 2 (add b c)) => (add a b c 3)
    (add [add a 1] 2)
    (add (part@0 (add@rn f g)) a)
""")
def test_sums(row):
    check(row, lambda node: terms.add(node.args))


@rows("""
    (neg [neg a]) => a
    (neg (mul a 3)) => (mul a -3)
    (neg (mul a b))
    (neg [mul a 3])
    (neg [neg f]) => f
    (neg f)
    (neg 1:f32) => 0x80000001:f32
""")
def test_negations(row):
    check(row, lambda node: terms.negate(*node.args))


@rows("""
    (mul 3 a) => (mul a 3)
    (mul a -1) => (neg a)
    (mul v -1) => (neg v)
    (mul a -2)
    (mul (mul a 3) 5) => (mul a 15)
    (mul (mul a b) 5)
    (mul (neg a) 5) => (mul a -5)
    (mul [neg a] 5)
    (mul [neg a] b) => (neg (mul a b))
    (mul a [neg b]) => (neg (mul a b))
    (mul (add a c) [neg b]) => (neg (mul (add a c) b))
    (mul (neg a) (neg b)) => (mul a b)
    (mul (xor a b) (and c d))
    (mul (and a b) (xor c d))
""")
def test_products(row):
    check(row, lambda node: terms.multiply(*node.args))


@rows("""
    (shl a 3) => (mul a 8)
    (shl a 32) => 0
    (shl v 63) => (mul v 0x8000000000000000)
    (shl v 64) => 0:u64
    (shl v 0xffffffff) => 0:u64
    (shl a b)
""")
def test_left_shifts(row):
    check(row, lambda node: terms.shift_left(*node.args))


@rows("""
    (shr a 31)
    (shr a 32) => 0
    (shr a:s32 32) => (shr a:s32 31)
    (shr v:s64 99) => (shr v:s64 63)
    (shr tid:s32 b) => (shr tid b)
    (shr tid 9)
    (shr tid 10) => 0
    (shr (shr a 3) 5) => (shr a 8)
    (shr (shr a:s32 30) 5) => (shr a:s32 31)
    (shr (part:s32@0 (shr a 3)) 5) => (shr a 8)
    (shr (part@0 (shr a:s32 3)) 5)
    (shr (shr a b) 5)
""")
def test_right_shifts(row):
    check(row, lambda node: terms.shift_right(*node.args))


@rows("""
    (ext:u64 -2:s32) => -2:u64
    (ext:s32 a) => a
    (ext:u8 a) => (part:u8@0 a)
    (ext:u64 (ext:u32 p)) => (ext:u64 p)
    (ext:u64 (ext:s32 (part:s8@0 a))) => (ext:u64 (part:s8@0 a))
    (ext:u64 (ext:u32 (part:s8@0 a)))
    (ext:u64 (ext:u32@rn f))
""")
def test_conversions(row):
    check(row, lambda node: terms.convert(*node.args, node.type))


@rows("""
    (part:s32@0 a) => a
    (part:u8@8 [copy 0x123456]) => 0x34:u8
    (part:u8@8 [part:u16@16 a]) => (part:u8@24 a)
    (part:u8@8 (part@32 v)) => (part:u8@40 v)
    (part:u8@8 [part@32 v])
    (part@0 [join a b]) => a
    (part@32 [join a b]) => b
    (part:u8@40 [join a b]) => (part:u8@8 b)
    (part@16 [join a b])
    (part:u8@16 (join (part:u8@0 a) (part:u8@0 b) (part:u16@0 c))) => (part:u8@0 c)
    (part:u8@16 (join:u32 (part:u8@0 a) (part:u8@0 b))) => 0:u8
    (part:u8@24 (join:u32 (part:u8@0 a) (part:u8@0 b))) => 0:u8
    (part:u8@24 [ext:u64 a:s32]) => (part:u8@24 a)
    (part:u8@8 [ext:u64 a:s32]) => (part:u8@8 a)
    (part@32 [ext:u64 a]) => 0
    (part:u8@40 [ext:u64 a]) => 0:u8
    (part@32 [ext:u64 a:s32])
    (part@0 [ext:u64 (part:s8@0 a)]) => (ext:u32 (part:s8@0 a))
    (part:p@3 [mul a 8]) => (part:p@0 a)
    (part:p@4 [mul a 8])
    (part:u8@3 [mul a 8])
    (part:p@3 [shr a 5]) => (part:p@8 a)
    (part:p@26 [shr a 5]) => (part:p@31 a)
    (part:p@27 [shr a 5])
    (part:p@28 [shr a 5])
    (part:p@0 [shr v b])
    (part:u8@3 [shr a 5])
    (part@0 [constant:u64@3 a]) => (constant@3 a)
    (part@32 [constant:u64@3 16]) => (constant@3 20)
    (part:u64@64 (constant:v4@3 16)) => (constant:u64@3 24)
    (part@16 [constant:u64@3 16])
    (part:u16@0 [constant@3 16])
    (part@0 (wide a b)) => (mul a b)
    (part@0 [wide a b])
    (part@32 (wide a b))
    (part:u16@0 (wide a b))
    (part@0 (add (join a b) (ext:u64 c))) => (add a c)
    (part@32 (shr v:s64 5)) => (shr (part:s32@32 v) 5)
    (part@32 (shr v 5)) => (shr (part@32 v) 5)
    (part@32 (ext:u64 a:s32)) => (shr a:s32 31)
    (part@32 (ext:u64 (part:s16@0 a)))
    (part@32 (xor v w))
""")
def test_parts(row):
    check(row, lambda node: terms.part(*node.args, node.detail, node.type))


@pytest.mark.parametrize("kind", [PRED, U8, U16, U32])
def test_a_part_within_one_word_of_a_vector_is_taken_from_that_word(kind):
    whole = straight.unknown(types.vector(4))
    for first in range(129 - kind.bits):
        word, at = divmod(first, 32)
        source, at = (whole.words[word], at) if at + kind.bits <= 32 else (whole, first)
        is_word = kind == U32 and source is not whole
        expected = source.leaf(U32) if is_word else Expr(Op.PART, kind, (source.leaf(),), at)
        assert terms.part(whole.leaf(), first, kind) == expected


@rows("""
    (join 0x12:u8 0x34:u8 (part:u16@0 a)) => (join 0x3412:u16 (part:u16@0 a))
    (join 0x1234:u16 0x56:u8 0x79:u8) => 0x79561234
    (join 1:u16 2:u16 a) => (join 1:u16 2:u16 a)
    (join:v4 1 2 a b)
    (join (part:u8@8 a) (part:u8@16 a) (part:u16@0 b)) => (join (part:u16@8 a) (part:u16@0 b))
    (join (part:u8@0 a) (part:u8@8 a) (part:u8@16 a) (part:u8@24 a)) => a
    (join (part:u16@8 a) (part:u8@24 a) (part:u8@0 b)) => (join (part:u24@8 a) (part:u8@0 b))
    (join (part:u16@8 a) (part:u8@24 a))
    (join (part:u4@0 a) (part:u4@4 a) (part:u24@0 b))
    (join (part:u24@0 a) (part:u4@24 a) (part:u4@0 b))
    (join (part:u16@0 (and a b)) (part:u16@16 (and a b))) => (and a b)
    (join (part:u16@0 (and a b)) (part:u16@16 (or a b)))
    (join (part:u16@0 (or a b)) (part:u16@16 (and a b)))
    (join (part:u16@0 (ext:u64 a)) (part:u16@16 (ext:u32 a)))
    (join (part:u16@16 a) (part:u16@0 a))
    (join (part@0 v) (part@32 v))
    (join 0x400:u24 (part:u8@0 a)) => (add (mul a 0x1000000) 0x400)
    (join 0x400:u24 (part:u8@8 a))
    (join 0x400:u24 (part:u8@0 v))
    (join 0x400:u24 (part:u8@0 (part:u16@8 a)))
    (join:u64 0x400:u24 (part:u8@0 a))
    (join 0:u16 (part:u16@0 a)) => (mul a 0x10000)
    (join 0:u8 (part:u24@0 a)) => (mul a 0x100)
    (join 0:u8 (part:u24@8 a)) => (and a 0xffffff00)
    (join 0:u16 (part:u16@8 a))
    (join 0:u16 (part:u16@0 v))
    (join:u32 0:u8 (part:u8@0 a))
    (join:u64 0:u16 (part:u16@0 a))
    (join 0:u8 (part:u8@0 a) (part:u16@0 b))
    (join (part:u16@8 a) 0:u16) => (ext:u32 (part:u16@8 a))
    (join (part:s8@8 a) 0:u24) => (ext:u32 (part:u8@8 a))
    (join (part:u8@8 a) 0:u8)
    (join:u64 (part:u8@8 a) 0:u8)
    (join (part:u8@8 a) 0:u8 (part:u16@0 b))
    (join (part:f16@16 a) 0:u16) => (join:u32 (part:f16@16 a))
    (join f) => f
""")
def test_joins(row):
    check(row, lambda node: terms.join(node.args, node.type))


@rows("""
    (not [not a]) => a
    (not (lt a b)) => (ge a b)
    (not (eq a b)) => (ne a b)
    (not (gt f g)) => (leu f g)
    (not (ltu f g)) => (ge f g)
    (not (lt a b p))
    (not [lt a b])
    (not (and (lt a b) p)) => (or (ge a b) (not p))
    (not (or (not p) (not q))) => (and p q)
    (not (and p q))
    (not (and (not p) (not q) r (not (not r)))) => (or p q (not r) (not r))
    (not (and (lt f g) p))
    (not (and (eq f g) p)) => (or (neu f g) (not p))
    (not (and (not a) (not b)))
    (not (xor p (lt a b)))
""")
def test_opposites(row):
    check(row, lambda node: terms.invert(*node.args))


@rows("""
    (and 6 a) => (and a 6)
    (and tid 0x3ff) => tid
    (and tid 0xfff) => tid
    (and tid 0x1ff)
    (and tid 0x7fe)
    (or tid 0x3ff)
    (and [ext:u32 (part:s1@4 a)] 6) => (select (part:p@4 a) 6 0)
    (and [ext:u32 (part:s2@4 a)] 6)
    (or [ext:u32 (part:s1@4 a)] 6)
    (and (and a 6) 3) => (and a 2)
    (or (or a 6) 3) => (or a 7)
    (xor (xor a 6) 3) => (xor a 5)
    (xor (lt a b) 1) => (ge a b)
    (or (lt a b) 1) => 1:p
    (and (xor a b) (and c d))
    (and (and a b) (xor c d))
""")
def test_bitwise_operations(row):
    check(row, lambda node: terms.bitwise(node.op, *node.args))


@rows("""
    (lt 3 a) => (gt a 3)
    (lt (xor a b) c)
    (lt (and a b) c)
    (ne [ext:u32 p] 0) => p
    (eq [ext:u32 p] 0) => (not p)
    (ne [mul [ext:u32 p] 8] 0) => p
    (ne [mul [ext:u32 p] a] 0)
    (ne [mul [ext:u32 (part:u8@0 a)] 8] 0)
    (always [ext:u32 p] 0)
    (never [ext:u32 p] 0)
    (ne (part:f32@0 [ext:u32 p]) 0)
""")
def test_comparisons(row):
    check(row, lambda node: terms.compare(node.detail, *node.args))


@rows("""
    (select 1:p a b) => a
    (select 0:p a b) => b
    (select (not p) a b) => (select p b a)
    (select (geu f g) a b) => (select (lt f g) b a)
    (select (leu f g) a b) => (select (gt f g) b a)
    (select (neu f g) a b)
    (select p [select p a b] c) => (select p a c)
    (select p a [select p b c]) => (select p a c)
    (select p [select (not p) a b] c) => (select p b c)
    (select p a [select (not p) b c]) => (select p a b)
    (select p 1 0) => (ext:u32 p)
    (select p 0 1) => (ext:u32 (not p))
    (select p 1:f32 0:f32)
    (select p 1:v2 0:v2)
    (select p 1:p q) => (or p q)
    (select p 0:p q) => (and (not p) q)
    (select p q 1:p) => (or (not p) q)
    (select p q 0:p) => (and p q)
    (select p q r)
    (select [lt a b] a b) => (min a b)
    (select [le a:s32 b:s32] b a) => (max b:s32 a:s32)
    (select [gt a b] a b) => (max a b)
    (select [ge a b] b a) => (min b a)
    (select [lt a b p] a b)
    (select [lt f g] f g)
""")
def test_choices(row):
    check(row, lambda node: terms.select(*node.args))


@rows("""
    (add (select p (select (not p) a b) c) (select q d e)) => (add b (select q d e))
    (xor [select p a b] c)
""")
def test_a_test_that_holds_decides_the_choices_that_are_written_out(row):
    tree, expected = sides(row)
    assert shape(terms.assuming(tree, read("p"))) == shape(expected)
