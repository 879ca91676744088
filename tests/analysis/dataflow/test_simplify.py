"""Each rule gives an equal tree that says what was meant, and leaves its near misses alone."""

import random

import pytest

from sassview.analysis.dataflow import simplify
from sassview.sass.semantics import build
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32, F16, F32, F64, S32, U32
from support.trees import agree, check, read, rows, shape


@rows("""
    (shl 3 4) => 48
    (count_bits 0xf1) => 5
    (add@rn 0x3f800000:f32 0x3f800000) => 0x40000000:f32
    (approximate@rcp 0x40000000:f32)
    (join:v2 1 2) => 0x200000001:u64
    (join:v4 1 2 3 4)
    (constant@0 8)
    (count_bits (add a 1))
    (wide 3 a) => (wide a 3)
    (wide a (add b c))
    (wide (xor a b) c)
    (neg (neg a)) => a
    (not (not a)) => a
    (ext:u32@rn a)
    (ext:u32 a:s32) => a
    (shr:s32 a 40) => (shr a:s32 31)
    (lt 1 a) => (gt a 1)
    (lt a b p)
    (lt x1 y1 [lt x0 y0]) => (lt (join x0 x1) (join y0 y1))
""")
def test_numbers_are_computed_and_come_last(row):
    check(row, simplify.reduced)


@rows("""
    (add a 0) => a
    (add (mul a 3) 0) => (mul a 3)
    (add a (neg [and a 0xf0])) => (and a 0xffffff0f)
    (add (neg [and a 0xf0]) a) => (and a 0xffffff0f)
    (add a (neg [and a 0xf0]) b)
    (add a (and a 0xf0))
    (add x1 y1 [ext:u32 [carry@1 x0 y0]]) => (part@32 (add (join x0 x1) (join y0 y1)))
    (add v w [ext:u64 [carry@1 x0 y0]])
    (add a (mul [div a 7] -7)) => (rem a 7)
    (shr [part@32 [wide a 0xaaaaaaab]] 1) => (div a 3)
    (shr [function@high v 0xaaaaaaaaaaaaaaab:u64] 1) => (div v 3)
    (part@32 [wide tid 0x55555556]) => (div tid 3)
""")
def test_sums_and_quotients(row):
    check(row, simplify.reduced)


@rows("""
    (logic@0xc0 a b 0) => (and a b)
    (logic@0xc0 tid 0xfff 0) => tid
    (logic@0xc0 [add tid 1] 0xfff -1) => (add tid 1)
    (logic@0xe4 a b 0xff) => (or (and b 0xffffff00) (and a 0xff))
    (logic@0xb8 a 0xff b) => (or (and a 0xffffff00) (and b 0xff))
    (logic@0xca 0xff a b) => (or (and b 0xffffff00) (and a 0xff))
    (logic@0xb8 a 0x80000000 b) => (function@copysignf a:f32 b:f32)
    (logic@0xb8 a 0x7fffffff b) => (function@copysignf b:f32 a:f32)
    (logic@0xf0 a 0xff b) => a
    (logic@0xfc a 0xff -1) => (or a 0xff)
    (logic@0xc0 (shl a 1) b 0) => (and (shl a 1) b)
""")
def test_truth_tables(row):
    check(row, simplify.reduced)


def test_every_truth_table_keeps_its_value():
    for table in range(256):
        tree = read(f"(logic@{table} {('a 0xff0 b', '7 a 0x70', 'a b c')[table % 3]})")
        assert agree(simplify.reduced(tree), tree)


@rows("""
    (permute a b c)
    (permute a b 0x3210) => a
    (permute a b 0x7654) => b
    (permute a b 0x5410) => (join (part:u16@0 a) (part:u16@0 b))
    (permute a b 0x8880) => (ext:u32 (part:s8@0 a))
    (permute a b 0xfff7) => (ext:u32 (part:s8@24 b))
    (permute a b 0xbb32) => (ext:u32 (part:s16@16 a))
    (permute a b 0x8832) => (join (part:u16@16 a) (shr (part:s8@0 a) 7) (shr (part:s8@0 a) 7))
    (permute a b 0xf210) => (join (part:u24@0 a) (shr (part:s8@24 b) 7))
""")
def test_permutations(row):
    check(row, simplify.reduced)


def test_any_permutation_keeps_its_value():
    for selectors in (0x8888, 0x8808, 0x9998, 0x9918, *random.Random(0).sample(range(1 << 16), 100)):
        tree = read(f"(permute a b {selectors})")
        assert agree(simplify.reduced(tree), tree)


@rows("""
    (join a 0) => (ext:u64 a)
    (join:u64 a 0 0)
    (join:v4 a 0)
    (join:u64 (part:u16@0 a) (part:u16@16 a))
    (join (part:u16@0 a) (part:u16@16 a)) => a
    (join (part:u8@0 a) (part:u8@8 a)) => (part:u16@0 a)
    (join:u32 0:p 0:p 0:p p) => (mul (ext:u32 p) 8)
    (join:u8 p 0:p q) => (add (ext:u8 p) (mul (ext:u8 q) 4))
    (join:u32 p q r)
    (join:u64 p q)
    (join:u32 p (part:u8@0 a))
    (join:u32 (part:u8@0 a) p)
    (join (part:f16@0 a) (part:f16@16 a)) => a
    (join (part:f16@0 a) 0:u16) => (join:u32 (part:f16@0 a))
    (join f 0:f32)
    (join f 0) => (ext:u64 f:u32)
    (join:v4 (neg f) (neg g))
    (join:v4 (neg f) (neg g) h h)
    (join (neg f) (neg f))
    (join (neg f) (abs g))
    (join (add@rn f g) (add@ftz g h))
    (join (round@rn f) (round@rn g))
    (join (neg:f32 a) (neg:f32 b))
""")
def test_joins(row):
    check(row, simplify.reduced)


def test_halves_that_are_computed_alike_are_computed_once():
    for low, high in (("(part:f16@0 a)", "(part:f16@16 a)"), ("(part:f16@16 a)", "(part:f16@0 a)")):
        found = simplify.reduced(read(f"(join (neg {low}) (neg {high}))"))
        assert (found.op, found.detail, found.type.bits) == (Op.EACH, Expr(Op.NEGATE, F16), 32)
    found = simplify.reduced(read("(join (add@rn (part:f16@0 a) 1) (add@rn (part:f16@16 a) 2))"))
    assert list(map(shape, found.args)) == [shape(read("a")), shape(read("(join 1:f16 2:f16)"))]
    found = simplify.reduced(read("(join (neg f) (neg g))"))
    assert (found.op, found.type.bits, shape(found.args[0])) == (Op.EACH, 64, shape(read("(join f g)")))


@rows("""
    (extend a b)
    (extend a 0)
    (extend a 1) => (and a 1)
    (extend a 5) => (and a 31)
    (extend a 31) => (and a 0x7fffffff)
    (extend a 32) => a
    (extend a 33)
    (extend a:s32 5) => (ext:s32 (part:s5@0 a))
    (min lane 31) => lane
    (min lane 32) => lane
    (min lane 30)
    (min (and a 1) b)
    (min lane 32 a)
    (min lane:s32 32)
    (max lane 32)
    (max 3 a) => (max a 3)
    (max 3 a b)
""")
def test_extensions_and_extremes(row):
    check(row, simplify.reduced)


@rows("""
    (neg [neg f]) => f
    (abs [neg f]) => (abs f)
    (abs (neg [abs f])) => (abs f)
    (saturate (neg f))
    (add@rn 0x80000000 (neg f)) => (neg f)
    (add@rn (abs f) 0x80000000) => (abs f)
    (add@rn (neg v:f64) 0x8000000000000000) => (neg v:f64)
    (add@rn (neg f) 0)
    (add@rn (neg f) 0x80000001)
    (add@ftz (neg f) 0x80000000)
    (add@rn f 0x80000000)
    (mul@rn (neg f) 0x80000000)
    (mul@rn 3 f) => (mul@rn f 3)
    (mul@rn f g)
    (mul@rn (abs f) g)
    (mul@rn 3 v:f64)
    (fma@rn 3:f32 f g) => (fma@rn f 3:f32 g)
    (add@rn 3 f)
    (lt 3 f) => (gt f 3)
""")
def test_floats(row):
    check(row, simplify.reduced)


@pytest.mark.parametrize("kind", [B32, S32, F32])
def test_a_rewritten_tree_is_reduced_from_its_leaves_up_and_keeps_its_type(kind):
    tree = Expr(Op.PART, kind, (build.add(build.register(4, U32), build.number(3)),), 0)
    assert simplify.rewritten(tree, lambda each: build.number(each.detail), Op.REGISTER) == build.number(
        7, kind
    )
    tree = Expr(Op.XOR, F64, (read("v"), read("w")))
    assert simplify.rewritten(tree, None, Op.REGISTER).type == F64
