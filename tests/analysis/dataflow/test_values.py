"""Trees with one fingerprint have one value."""

import itertools
import re

import numpy as np
import pytest

from sassview.analysis.dataflow import values
from sassview.analysis.dataflow.values import Value, fingerprint, look, look_far, same
from sassview.sass.numbers import formats
from sassview.sass.semantics import build, types
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32, PRED, U32, U64
from support.trees import NAMES, agree, held, near_misses, read, rows, sides


@rows("""
    (mul a 4) = (add (mul a 3) a)
    (mul (add a b) (add a (neg b))) = (add (mul a a) (neg (mul b b)))
    (mul [add a 3] [add b 5]) = (add (mul b a) (mul a 5) (mul b 3) 15)
    (add a (neg a)) = 0
    (add a b (neg b)) = a
    (add (mul a 0x80000000) (mul a 0x80000000) 1) = 1
    (add v -1 w) = (add w v 2 -3)
    (neg v) = (mul v -1)
    (wide a b) = (mul (ext:u64 b) (ext:u64 a))
    (wide a:s32 -3) = (mul (ext:s64 a:s32) -3)
    (part@0 (wide a b)) = (mul a b)
    (part@0 [add (join a b) (ext:u64 c) 0x500000007]) = (add a c 7)
    (part@0 0x500000000:u64) = 0
    (ext:u32 (join a b)) = a
    (part:s32@0 (and a b)) = (and b a)
    (part:s64@0 [add v w]) = (add w v)
    (part:s16@0 (part:u16@8 a)) = (part:u16@8 a:s32)
    (part@0 (and v w)) = (and (part@0 v) (part@0 w))
    (part@0 (xor (join a b) (not (join c d)))) = (xor a (not c))
    (part@0 (shl (join a b) c)) = (shl a c)
    (part@0 (select p (join a b) (join c d))) = (select p a c)
    (part@0 (constant:u64@0 8)) = (constant:u32@0 8)
    (part@0 [shr v 3]) = (part@0 (shr v 3))
    (or a b) = (or b:s32 a:s32)
    (min a b) = (min b a)
    (shr a b) = (shr a b:s32)
    (select p a b) = (select (not p) b a)
    (select (lt a b) c d) = (select (ge a b) d c)
    (not (not p)) = p
    (not [lt a b]) = (ge a b)
    (lt a b) = (gt b a)
    (le a b) = (not (lt b a))
    (eq a b) = (eq b:s32 a:s32)
    (ne a b) = (not (eq a:s32 b:s32))
    (le a 4) = (lt a 5)
    (gt a 1) = (ge a 2)
    (lt 4 a) = (ge a 5)
    (ge 1 (xor a b)) = (lt (xor a b) 2)
    (le a 0x7fffffff) = (lt a 0x80000000)
    (le a -2) = (lt a -1)
    (gt a:s32 -1) = (ge a:s32 0)
    (gt a:s32 0x7ffffffe) = (ge a:s32 0x7fffffff)
    (lt a b p) = (gt b a p)
    [far [add a b]] = (add b a)
    (add [far [add v w]] 1) = (add w v 1)
    (part@0 [far [ext:u64 a]]) = a
    (add@rn f g) = (add@rn g f)
    (mul@rn (neg f) g) = (mul@rn (neg g) f)
    (mul@rn (neg f) (neg g)) = (mul@rn g f)
    (mul@rn (neg f) 0x40000000) = (mul@rn f 0xc0000000)
    (fma@rn f [neg g] h) = (fma@rn g (neg f) h)
    (lt f g) = (not (geu f g))
    (neu f g) = (not (eq g f))
""")
def test_equal_trees_have_one_fingerprint_which_no_other_value_has(row):
    a, b = sides(row, "=")
    assert same(a, b)
    assert same(held(a), b)
    for one, other in ((a, b), (b, a)):
        assert all(agree(each, other) for each in near_misses(one) if same(each, other))


@rows("""
    1:u32 = 1:u64
    1:u64 = 0x2000000000000000:u64
    a = (mul a 2)
    a = (mul a a)
    a = (add a b)
    (mul a 2) = (mul a 3)
    (mul v 0x100000000) = 0:u64
    1:u8 = 2:u8
    (part:u8@0 a) = (part:u8@8 a)
    (part:u16@0 a) = (part:u16@0 b)
    (part@0 v) = (part@32 v)
    (part@0 v) = (part@0 w)
    (part@0 v:v2) = (part@32 v:v2)
    (part@0 (shr (join a b) 3)) = (shr a 3)
    (part@0 (shr (join a b) 3)) = (part@0 (shr (join a c) 3))
    (ext:u64 a) = (ext:u64 a:s32)
    (ext:u64 a) = (join a b)
    (join:u32 (part:u8@0 a) (part:u8@0 b)) = (join:u32 (part:u8@0 a) (part:u8@0 c))
    (wide a b) = (wide a:s32 b:s32)
    (shr a 3) = (shr a:s32 3)
    (shr a b) = (shr b a)
    (min a b) = (min a:s32 b:s32)
    (select p a b) = (select p b a)
    (select p a b) = (select (not p) a b)
    (not p) = p
    (lt a b) = (lt a:s32 b:s32)
    (lt a b) = (lt b a)
    (le a -1) = (lt a 0)
    (le a:s32 0x7fffffff) = (lt a:s32 0x80000000)
    (ge a 4) = (gt a 5)
    (ne a 4) = (always a 5)
    (never a 4) = (eq a 5)
    (le a 4 p) = (lt a 5 p)
    (ge a b p) = (not (lt a b p))
    (lt a b p) = (lt a b q)
    (le f 4) = (lt f 5)
    (lt f g) = (ltu f g)
    (lt f g) = (ltz f g)
    (lt f g) = (not (ge f g))
    (eq f g) = (eq f:u32 g:u32)
    (ext:u32@rn f) = f
    (ext:f32@rn a) = a
    (add@rn f g) = (add f:u32 g:u32)
    (add@rn f g) = (add@ftz f g)
    (add@rn f (neg g)) = (add@rn (neg f) g)
    (mul@rn (neg f) g) = (mul@rn f g)
    (mul@rn f (neg g)) = (mul@rn f g)
    (mul@rn f g) = (mul@rn f h)
    (fma@rn f g h) = (fma@rn f h g)
    (fma@rn f g h) = (fma@rn f g (neg h))
""")
def test_other_values_have_other_fingerprints(row):
    assert not same(*sides(row, "="))


@pytest.mark.parametrize("form", ["{}", "(add {} 7)", "(shr {} 7)", "(lt {} 7)", "(part@0 (shr v {}))"])
def test_only_an_opposite_has_an_odd_fingerprint(form):
    assert {fingerprint(read(form.format(f"(xor a {each})"))) % 2 for each in range(20)} == {0}
    unknown = [Value(3, 5, PRED) for _ in range(20)]
    assert {fingerprint(build.invert(each.leaf())) - each.fingerprint for each in unknown} == {1}


def test_every_order_of_two_inputs_gives_one_comparison():
    for a, b in itertools.permutations("abcde", 2):
        assert same(read(f"(le {a} {b})"), read(f"(ge {b} {a})"))


@pytest.mark.parametrize(
    ("text", "count", "degree"),
    [
        ("(mul (add a b c) (add d e x0 x1))", 12, 2),
        ("(add (mul (add a b c) (add d e x0 x1)) 1)", 1, 1),
        ("(mul (mul a b) (mul c d))", 1, 4),
        ("(mul (mul a b) (mul c (mul d e)))", 1, 1),
    ],
)
def test_a_polynomial_that_grows_too_large_is_one_unknown(text, count, degree):
    found = values.polynomial(read(text), 32)
    assert (len(found), max(map(len, found))) == (count, degree)


def test_coefficients_wrap_around():
    a, v = (fingerprint(read(each)) for each in "av")
    assert values.polynomial(read("(add (mul a 6) (neg (mul a 7)) 9)"), 32) == {(a,): U32.mask, (): 9}
    assert values.polynomial(read("(neg v)"), 64) == {(v,): U64.mask}
    assert values.polynomial(read("0x700000005:u64"), 32) == {(): 5}


def test_only_words_and_pairs_keep_polynomials():
    for text in ("[part:u16@0 a]", "[not p]", "[join:v2 a b]", "[join:v4 a b c d]"):
        assert read(text).detail.low is read(text).detail.whole is None
    pair = read("[copy 0x700000005:u64]").detail
    assert (pair.low, pair.whole) == ({(): 5}, {(): 0x700000005})


def test_only_a_far_look_sees_behind_a_stand_in_or_an_idiom():
    tree, meant = read("(add a b)"), read("(div a b)")
    value = held(tree).detail
    other, value.tree = value.stand_in(7), meant
    assert (other.row, other.bit, other.fixed, other.leaf(B32).type) == (7, 100, False, B32)
    assert (look(other.leaf()), look_far(other.leaf())) == (other.leaf(), tree)
    assert (look(value.leaf()), look_far(value.leaf())) == (meant, tree)


@pytest.mark.parametrize("see", [look, look_far])
def test_a_look_passes_copies_and_changes_of_type_only(see):
    assert see(read("(part:s32@0 [copy [add a b]])")) == read("(add a b)")
    for each in map(read, ["(part@0 v)", "(part:u64@0 a)", "(shr a 1)", "(xor a b)", "(neg a)", "a"]):
        assert see(each) == each


def test_leaves_are_the_values_that_a_tree_names():
    assert [NAMES[each] for each in values.leaves(read("(xor (add a 1 tid) (mul b a))"))] == ["a", "b", "a"]


FIXED = """5; tid; (constant@0 8)
    (ext:u64 tid); (part:u8@0 tid); (add tid 1); (mul [copy tid] 4); (and tid 3)
    (wide tid 4); (shr tid 5); [add tid 1]; (ext:u64 [add tid 1]); (add (ext:u64 tid) 1); (mul rank 0x1000000)
    (add [mul [copy rank] 0x1000000] 0x400); (add [add [mul rank 0x1000000] 0x400] 8)"""
NOT_FIXED = """a; [copy a]; (constant@0 a); (ext:f32@rn tid); (add tid lane); (add tid 1 2); (or tid 1)
    (add (add tid 1) 1); (add [add tid 1] 1); (add (ext:u64 [add tid 1]) 1); (add a 1); (neg tid)
    (add@rn (constant:f32@0 8) 1); (add tid (add lane 1)); (add (mul tid 0x1000000) 4)"""


def test_a_fixed_tree_is_at_most_one_step_from_what_a_thread_is_given():
    for table, fixed in ((FIXED, True), (NOT_FIXED, False)):
        for each in re.split("[;\n]", table):
            assert values.is_fixed(read(each)) is held(read(each)).detail.fixed is fixed, each
    assert values.is_fixed(Expr(Op.SYMBOL, U32, (), "table"))


def test_an_address_in_the_own_block_has_the_rank_in_its_top_byte():
    for tree in map(read, ["(mul rank 0x1000000)", "(add [mul rank 0x1000000] 0x400)"]):
        assert values.is_in_own_block(tree)
        others = [each for each in near_misses(tree, False) if values.is_in_own_block(each)]
        assert {each.args[1].number for each in others} <= {0x3FF, 0x401}
    for text in ("(add (mul rank 0x1000000) 4 a)", "(add (mul rank 0x1000000))", "(mul tid 0x1000000)"):
        assert not values.is_in_own_block(read(text))


@pytest.mark.parametrize(
    ("row", "negative"),
    [
        ("f", False),
        ("[neg f] => f", True),
        ("(neg [neg f]) => f", False),
        ("(part:f32@0 (neg a))", False),
        ("(abs f)", False),
        ("(saturate f)", False),
        ("0xc0000001:f32 => 0x40000001:f32", True),
        ("0x7fffffff:f32", False),
        ("0x8001:f16 => 1:f16", True),
    ],
)
def test_a_float_parts_from_its_sign(row, negative):
    tree, expected = sides(row)
    assert values.unsigned_part(tree) == (expected, negative)


def test_a_part_of_one_bit_keeps_no_others():
    assert formats.wrapped(np.array([6, 7], np.uint32), types.integer(1, False)).tolist() == [0, 1]
