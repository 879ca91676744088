"""Work on two words is put together only where the whole has the same bits."""

import pytest

from sassview.analysis.dataflow import wide
from sassview.analysis.dataflow.values import Value, look, same
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32, U32, U64
from support.trees import agree, check, read, rows, shape

X, Y, Z = (f"(join {each}0 {each}1)" for each in "xyz")


def joined(node):
    return wide.joined(*node.args)


def word(row, bit, text=None):
    return Value(row, bit, B32, text and read(text))


@rows("""
    (join a b)
    (join 5 7) => 0x700000005:u64
    (join [copy 5] [copy 0x80000001]) => 0x8000000100000005:u64
    (join a 0) => (ext:u64 a)
    (join [copy [copy a]] [copy b]) => (join a b)
    (join a [shr a:s32 31]) => (ext:s64 a:s32)
    (join a [far [shr a:s32 31]]) => (ext:s64 a:s32)
    (join [shr a:s32 3] [shr a:s32 31]) => (ext:s64 (shr a:s32 3))
    (join [mul a b] [part@32 [wide a b]]) => (wide a b)
    (join [part@0 v] [part@32 v]) => v
    (join [part@0 [shr v 5]] [shr (part@32 v) 5])
    (join [part@0 (shr v 5)] [shr (part@32 v) 5]) => (shr v 5)
    (join (part@0 (join:v4 a b c d)) (part@32 (join:v4 a b c d)))
    (join [mul a 4] [shr a 30]) => (wide a 4)
    (join [mul a 2] [shr a:s32 31]) => (wide a:s32 2)
    (join [mul a 0x40000000] [shr a:s32 2]) => (wide a:s32 0x40000000)
    (join [mul a 0x80000000] [shr a:s32 1])
    (join a [shr a:s32 32])
    (join a [shr a 0])
    (join [constant@3 24] [constant@3 28]) => (constant:u64@3 24)
    (join [constant@3 8] [constant@3 12]) => (constant:u64@3 8)
    (join [constant@3 a] [constant@3 (add a 4)]) => (constant:u64@3 a)
    (join [constant@3 20] [constant@3 24])
    (join [constant@3 24] [constant@4 28])
    (join [constant@3 24] [constant@2 28])
""")
def test_pairs(row):
    check(row, joined)


@rows(f"""
    (join [and x0 0xf0] x1) => (and {X} 0xffffffff000000f0)
    (join [or x0 0xf0] x1) => (or {X} 0xf0)
    (join [xor [copy x0] 0xf0] x1) => (xor {X} 0xf0)
    (join [and x0 0xf0] y1)
    (join [and x1 0xf0] y0)
    (join [and x1 0xf0] x1)
    (join [and y0 0xf0] x1)
    (join [and y0 0xf0] y1) => (and {Y} 0xffffffff000000f0)
    (join [select p a c] [select p b d]) => (select p (join a b) (join c d))
    (join [select p a c] [select (not p) d b]) => (select p (join a b) (join c d))
    (join [not a] [not b]) => (not (join a b))
    (join [and x0 y0] [and x1 y1]) => (and {X} {Y})
    (join [or x0 y0] [or y1 x1]) => (or {X} {Y})
    (join [xor x0 5] [xor x1 7]) => (xor {X} 0x700000005)
    (join [xor x0 5] [xor x1 0]) => (xor {X} 5)
    (join [xor x0 a] [xor x1 0])
    (join [xor x0 a] [xor x1 b])
    (join [xor x0 [not a]] [xor x1 [not b]]) => (xor {X} (not (join a b)))
    (join [xor x0 [not [not a]]] [xor x1 [not [not b]]]) => (xor {X} (join a b))
    (join [add x0 y0] [add x1 y1])
""")
def test_logic_and_choices_are_joined_argument_by_argument(row):
    check(row, joined)


@pytest.mark.parametrize("depth", [6, 7])
def test_only_six_choices_inside_each_other_are_joined(depth):
    low, high = "x0", "x1"
    for at in range(depth):
        low, high = (f"[select [lt a {at + 1}] {each} {at + 2}]" for each in (low, high))
    found = shape(joined(read(f"(join {low} {high})")))
    assert (found.count("select:64"), found.count("select:32")) == (6, 2 * (depth - 6))


@pytest.mark.parametrize(
    ("low", "high", "whole"),
    [
        ("32@lo(table)", "32@hi(table)", "`(table)"),
        ("32@lo(f32@lo)", "32@hi(f32@lo)", "`(f32@lo)"),
        ("32@lo(table)", "32@hi(other)", None),
        ("32@lo(other)", "32@hi(table)", None),
        ("table", "table", None),
    ],
)
def test_the_halves_of_a_symbol_make_its_address(low, high, whole):
    halves = tuple(Expr(Op.SYMBOL, U32, (), each) for each in (low, high))
    assert wide.joined(*halves) == (Expr(Op.SYMBOL, U64, (), whole) if whole else Expr(Op.JOIN, U64, halves))


def test_two_computed_words_get_one_whole_at_the_later_row():
    low, high, other = word(5, 0, "(not a)"), word(3, 9, "(not b)"), word(4, 7, "(not c)")
    whole = wide.joined(low.leaf(), high.leaf()).detail
    assert (whole.row, whole.bit, whole.words, whole.fixed) == (5, 0, (low, high), False)
    assert low.wholes == high.wholes == [whole]
    assert wide.joined(low.leaf(), high.leaf()).detail is whole
    assert wide.joined(low.leaf(), other.leaf()).detail.words == (low, other)
    assert same(Expr(Op.PART, U32, (whole.leaf(),), 0), low.leaf())


def test_the_words_of_a_whole_belong_together_though_their_registers_are_far_apart():
    low, high = word(0, 0), word(1, 9)
    wide.paired(low, high, read("v"))
    masked = Expr(Op.OR, U32, (low.leaf(), read("1")))
    assert [look(wide.joined(masked, each.leaf())).op for each in (high, low)] == [Op.OR, Op.JOIN]


@pytest.mark.parametrize(
    ("low", "high", "bit", "op"),
    [
        ("(not a)", "(not b)", -1, Op.NOT),
        ("(not a)", "0", 4, Op.CONVERT),
        ("5", "7", 4, Op.NUMBER),
        ("(mul a b)", "(part@32 (wide a b))", 4, Op.VALUE),
        ("(select p a b)", "(select p c d)", 4, Op.VALUE),
    ],
)
def test_numbers_extensions_and_words_in_no_register_get_no_whole(low, high, bit, op):
    assert wide.joined(word(0, bit, low).leaf(), word(1, 5, high).leaf()).op is op


@pytest.mark.parametrize(
    ("low", "high", "tree", "fixed"),
    [
        ("tid", "lane", "(join tid [copy lane])", True),
        ("tid", "a", "(join tid lane)", False),
        ("a", "lane", "(join tid lane)", False),
        ("tid", "lane", "(join tid a)", False),
        ("a", "b", "(wide tid 4)", True),
        ("tid", "lane", "(wide tid 4)", True),
    ],
)
def test_a_whole_is_fixed_if_its_tree_is_or_all_that_it_is_made_of(low, high, tree, fixed):
    assert wide.paired(word(0, 0, low), word(1, 1, high), read(tree)).fixed is fixed


def test_a_whole_that_is_a_quotient_says_so():
    tree = read("(shr [function@high v 0xaaaaaaaaaaaaaaab:u64] 1)")
    assert shape(wide.paired(word(0, 0), word(1, 1), tree).leaf()) == shape(read("(div v 3)"))


@rows(f"""
    (funnel_left a a 1) => (function@rotate_left a 1)
    (funnel_left a a 31) => (function@rotate_left a 31)
    (funnel_right a a 7) => (function@rotate_left a 25)
    (funnel_right a a 24) => (function@rotate_left a 8)
    (funnel_right a a b) => (part@0 (shr (join a a) b))
    (funnel_right a a 32) => (part@0 (shr (join a a) 32))
    (funnel_right a a:s32 7) => (part@0 (shr (join:s64 a a) 7))
    (funnel_right x0 x1 7) => (part@0 (shr {X} 7))
    (funnel_left a a 0) => (part@32 (join a a))
    (funnel_left 0 a 3) => (mul a 8)
    (funnel_left a 0 3) => (shr a 29)
    (funnel_left a 0 32) => a
    (funnel_left a 0 33) => (part@32 (mul (ext:u64 a) 0x200000000))
    (funnel_left a 0 b) => (part@32 (shl (ext:u64 a) b))
    (funnel_left x0 x1 3) => (part@32 (mul {X} 8))
""")
def test_funnel_shifts(row):
    check(row, wide.funnel)


@rows(f"""
    (lt x1 y1 [lt x0 y0]) => (lt {X} {Y})
    (lt x1 y1 [gt y0 x0]) => (lt {X} {Y})
    (ge x1:s32 y1:s32 (not [lt x0 y0])) => (ge (join:s64 x0 x1) (join:s64 y0 y1))
    (eq x1 y1 [eq x0:s32 y0:s32]) => (eq {X} {Y})
    (ne x1 y1 [ne y0 x0]) => (ne {X} {Y})
    (ne x1 b [ne a x0]) => (ne {X} (join a b))
    (ne b y1 [ne y0 a]) => (ne (join a b) {Y})
    (lt x1 y1 [ltu x0 y0]) => (lt {X} {Y})
    (lt x1 y1 [lt x0:s32 y0:s32])
    (gt x1 y1 [gt x0:s32 y0:s32])
    (lt x1 y1 [le x0 y0])
    (lt x1 y1 [lt x0 y0 p])
    (lt x1 y1 (not p))
    (lt f g [lt x0 y0])
    (lt v w [lt x0 y0])
    (lt (part:u8@0 a) (part:u8@0 b) [lt x0 y0])
""")
def test_comparisons(row):
    check(row, wide.comparison)


def carry(terms, times=1):
    return f"[ext:u32 [carry@{times} {terms}]]"


@rows(f"""
    (add x1 y1 {carry("x0 y0")}) => (part@32 (add {X} {Y}))
    (add {carry("x0 y0")} y1 x1) => (part@32 (add {X} {Y}))
    (add x1 {carry("x0 5")} 7) => (part@32 (add {X} 0x700000005))
    (add x1 {carry("a x0")}) => (part@32 (add {X} (ext:u64 a)))
    (add b d {carry("a c")}) => (part@32 (add (join a b) (join c d)))
    (add b d e {carry("a c")}) => (part@32 (add (join a b) (join c (add d e))))
    (add b {carry("lane a")}) => (part@32 (add (join a b) (ext:u64 lane)))
    (add (neg b) {carry("lane (neg a)")}) => (part@32 (add (join (neg a) (neg b)) (ext:u64 lane)))
    (add b x1 {carry("x0 5")}) => (part@32 (add {X} (join 0 b) 5))
    (add x1 y1 z1 {carry("x0 y0 z0", 2)} {carry("x0 y0 z0")}) => (part@32 (add {X} {Y} {Z}))
    (add x1 y1 z1 {carry("x0 y0 z0")})
    (add x1 y1 z1 {carry("x0 y0 z0")} {carry("x0 y0 z0")})
    (add x1 y1 {carry("x0 y0", 2)})
    (add x1 {carry("lane tid")})
    (add x1 (not y1) {carry("x0 (not y0) 1")}) => (part@32 (add {X} (neg {Y})))
    (add x1 (not y1) {carry("x0 (not y0)")}) => (part@32 (add {X} (not {Y})))
    (add x1 -1 {carry("x0 (not a) 1")}) => (part@32 (add {X} (neg (ext:u64 a))))
    (add 6 {carry("(not a) 9")}) => (part@32 (add (neg (ext:u64 a)) 0x700000008))
    (add (not x1) (not y1) {carry("(not y0) (not x0) 2")} {carry("(not y0) (not x0) 2", 2)}) =>
        (part@32 (add (neg {Y}) (neg {X})))
    (add x1 y1 [ext:u32 [carry@1 v w]])
    (add x1 y1 [ext:u32 p])
    (add x1 y1)
""")
def test_sums(row):
    check(row, wide.upper_word)


def test_an_upper_word_goes_with_the_lower_one_that_is_most_like_it():
    def chosen(lows, high):
        flag = Expr(Op.CONVERT, U32, (Expr(Op.CARRY, read("p").type, tuple(x.leaf(U32) for x in lows), 1),))
        tree = Expr(Op.ADD, U32, (high.leaf(U32), flag))
        assert agree(wide.upper_word(tree), tree)
        return wide.upper_word(tree).args[0].args[0].args[0].detail

    for best, other, high in (
        (word(9, 2), word(5, 4), word(8, 8)),
        (word(7, 2), word(10, 4), word(8, 8)),
        (word(15, 2), word(18, 4), word(16, 8)),
        (word(1, 2), word(8, 4, "lane"), word(8, 8)),
        (word(1, 2), word(8, 4, "(constant@0 8)"), word(8, 8)),
        (word(1, 2, "(constant@0 8)"), word(8, 4), word(8, 8, "(constant@0 20)")),
        (word(7, 2).stand_in(-1), word(2, 4), word(8, 8)),
    ):
        assert chosen((best, other), high) is chosen((other, best), high) is best


UPPER = "[part@32 [wide x0 y0]]"
SUMMED = "[part@32 [add [wide x0 y0] v]]"


@rows(f"""
    (add {UPPER} [add (mul x0 y1) (mul x1 y0)]) => (part@32 (mul {X} {Y}))
    (add (mul y1 x0) {UPPER} (mul y0 x1)) => (part@32 (mul {X} {Y}))
    (add a [add (mul y1 x0) b {UPPER} (mul y0 x1) c] d) => (add (part@32 (mul {X} {Y})) a b c d)
    (add {UPPER} (mul x1 y0)) => (part@32 (mul {X} (ext:u64 y0)))
    (add {UPPER} (neg x0)) => (part@32 (mul (ext:u64 x0) (join y0 -1)))
    (add {UPPER} x0 (neg a)) => (add (part@32 (mul (ext:u64 x0) (join y0 1))) (neg a))
    (add {UPPER} [add a [add b (mul x1 y0)]]) => (add (part@32 (mul {X} (ext:u64 y0))) a b)
    (add {UPPER} [add a [add b [add c (mul x1 y0)]]])
    (add {UPPER} (mul a b))
    (add [part@32 [wide x0:s32 y0:s32]] (mul x1 y0))
    (add {SUMMED} (mul x1 y0)) => (part@32 (add (mul {X} (ext:u64 y0)) v))
    (add [part@32 [add [add [add [wide x0 y0] v] v] [add v w]]] (mul x1 y0)) =>
        (part@32 (add (mul {X} (ext:u64 y0)) v v (add v w)))
    (add [part@32 [add [add [add [add [wide x0 y0] v] v] v] v]] (mul x1 y0))
    (add {UPPER} (mul x1 y0) z1 {carry("[mul x0 y0] z0")}) =>
        (part@32 (add (mul {X} (ext:u64 y0)) {Z}))
""")
def test_products(row):
    check(row, wide.upper_word)
