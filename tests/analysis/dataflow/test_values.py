"""Trees with one fingerprint have one value. This file also has the notation of its neighbours' tables.

`(add a 1)` is a node, `[add a 1]` a value that holds it, `[copy a]` a copy, and `[far a]` a stand-in.
A word may end in `:type` and in `@detail`. A row is `tree => simpler tree`, or a tree that stays as it is.
"""

import functools
import itertools
import re

import numpy as np
import pytest

from sassview.analysis.dataflow import values
from sassview.analysis.dataflow.division import HIGH_PRODUCT
from sassview.analysis.dataflow.values import Value, fingerprint, look, look_far, same
from sassview.sass.numbers import formats, operations
from sassview.sass.semantics import build, types
from sassview.sass.semantics.tree import Expr, Mode, Op, Relation
from sassview.sass.semantics.types import B32, F32, F64, PRED, U32, U64

KINDS = {"p": PRED, "v2": types.vector(2), "v4": types.vector(4), "f16": types.F16, "f32": F32, "f64": F64}
KINDS |= {f"{sign}{size}": types.integer(size, sign == "s") for sign in "us" for size in range(1, 65)}
OPS = {each.value: each for each in Op} | {"mul": Op.MULTIPLY, "wide": Op.MULTIPLY_WIDE, "neg": Op.NEGATE}
OPS |= {"shl": Op.SHIFT_LEFT, "shr": Op.SHIFT_RIGHT, "ext": Op.CONVERT, "abs": Op.ABSOLUTE, "div": Op.DIVIDE}
OPS |= {"min": Op.MINIMUM, "max": Op.MAXIMUM, "rem": Op.REMAINDER}
RELATIONS = {"lt": build.LESS, "le": build.AT_MOST, "gt": build.GREATER, "ge": build.AT_LEAST}
RELATIONS |= {"eq": build.EQUAL, "ne": build.UNEQUAL, "always": Relation(True, True, True)}
RELATIONS |= {f"{name}u": each._replace(unordered=True) for name, each in RELATIONS.items()}
RELATIONS |= {"ltz": build.LESS._replace(flush=True), "never": Relation()}
DETAILS = {"rn": Mode(), "ftz": Mode(flush=True), "high": HIGH_PRODUCT}
NAMED = {
    name: Value(0, 2 * ord(name), kind).leaf()
    for kind, names in ((U32, "abcde"), (U64, "vw"), (PRED, "pqr"), (F32, "fgh"))
    for name in names
}
# Each of these pairs is in neighbouring registers.
NAMED |= {name: Value(0, bit, U32).leaf() for bit, name in enumerate(["x0", "x1", "y0", "y1", "z0", "z1"])}
NAMED |= {name: build.special(f"SR_{full}") for name, full in [("tid", "TID.X"), ("lane", "LANEID")]}
NAMED |= {"rank": build.special("SR_CgaCtaId")}
NAMES = {each.detail: name for name, each in NAMED.items()}
ALIKE = (Op.ADD, Op.AND, Op.MAXIMUM, Op.MINIMUM, Op.MULTIPLY, Op.OR, Op.XOR, Op.DIVIDE, Op.REMAINDER)
BY_OWN_SIGN = (Op.SHIFT_RIGHT, Op.MINIMUM, Op.MAXIMUM, Op.DIVIDE, Op.REMAINDER, Op.EXTEND)
BY_INPUT_SIGN = (Op.CONVERT, Op.COMPARE, Op.MULTIPLY_WIDE)
LANES = 256


def held(tree):
    return Value(0, 100, tree.type, tree).leaf()


def _node(name, kind, detail, args):
    if name in ("copy", "far"):
        return args[0]
    op = Op.COMPARE if name in RELATIONS else OPS[name]
    if op in (*ALIKE, Op.COMPARE, Op.MULTIPLY_WIDE):  # a number takes the type of its neighbour
        like = next((each for each in args if isinstance(each, Expr)), NAMED["a"]).type
        args = [build.number(each, like) if isinstance(each, int) else each for each in args]
    args = tuple(build.number(each) if isinstance(each, int) else each for each in args)
    usual = {
        Op.COMPARE: PRED,
        Op.CARRY: PRED,
        Op.PART: U32,
        Op.JOIN: types.integer(sum(each.type.bits for each in args), False),
        Op.MULTIPLY_WIDE: types.integer(64, args[0].type.is_signed),
        Op.SELECT: args[-1].type,
    }
    return Expr(op, kind or usual.get(op, args[0].type), args, RELATIONS.get(name, detail))


def _read(words):
    opening = words.pop(0) if words[0] in "([" else None
    word, _, detail = words.pop(0).partition("@")
    name, _, kind = word.partition(":")
    kind = KINDS[kind] if kind else None
    if not opening and name in NAMED:
        return NAMED[name]._replace(type=kind or NAMED[name].type)
    if not opening:
        return build.number(int(name, 0), kind) if kind else int(name, 0)
    args = []
    while words[0] not in ")]":
        args.append(_read(words))
    words.pop(0)
    tree = _node(
        name, kind, int(detail, 0) if detail[:1].isdigit() else DETAILS.get(detail, detail or None), args
    )
    tree = build.number(tree) if isinstance(tree, int) else tree
    if name == "far":
        return held(tree).detail.stand_in(0).leaf()
    return held(tree) if opening == "[" else tree


def read(text):
    tree = _read(re.findall(r"[][()]|[^][()\s]+", text))
    return build.number(tree) if isinstance(tree, int) else tree


def shape(tree):
    """As text, with values written out, and with only those types that matter."""
    node = look_far(tree) if look(tree).op is Op.VALUE else look(tree)
    if not node.args:
        return f"{NAMES.get(node.detail, node.detail)}:{node.type.bits}"
    kind = node.type if node.op in BY_OWN_SIGN or values.on_floats(node) else node.type.bits
    args = (shape(each) + f"/{each.type}" * (node.op in BY_INPUT_SIGN) for each in node.args)
    return f"({node.op}:{kind}@{node.detail} {' '.join(args)})"


def rows(table):
    return pytest.mark.parametrize("row", [each.strip() for each in re.split(r"(?<!=>)\n", table.strip())])


def sides(row, between="=>"):
    return read(row.split(between)[0]), read(row.split(between)[-1])


@functools.cache
def _inputs(seed, size):
    """Half are at an edge, so that comparisons and carries go both ways."""
    random, top = np.random.default_rng([seed, size]), 1 << size - 1
    edges = np.array([each % (2 * top) for each in (0, 1, 2, 5, -1, -2, top, top - 1)], np.uint64)
    any_bits = random.integers(0, 2 * top, LANES, np.uint64)
    return np.where(random.random(LANES) < 0.5, random.choice(edges, LANES), any_bits)


def _integers(tree):
    top = tree.type.is_signed << tree.type.bits - 1
    return [(each ^ top) - top for each in bits(tree).tolist()]


def _exactly(function, node):
    columns = map(_integers, node.args)
    return np.array([each & node.type.mask for each in map(function, *columns)], np.uint64)


def _truncated(a, b):
    return abs(a) // abs(b or 1) * (-1 if (a < 0) != (b < 0) else 1)


EXACT = {
    Op.DIVIDE: _truncated,
    Op.REMAINDER: lambda a, b: a - b * _truncated(a, b),
    HIGH_PRODUCT: lambda a, b: a * b >> 64,
    "rotate_left": lambda a, by: a << by | a >> 32 - by,
    "copysignf": lambda a, b: a & 0x7FFFFFFF | b & 0x80000000,
}


def _evaluated(tree):
    if tree.op is Op.VALUE:
        value = tree.detail.origin or tree.detail
        return bits(value.tree) if value.tree else _inputs(value.bit, tree.type.bits)
    if tree.op is Op.SPECIAL:
        return _inputs(0, {"tid": 10, "lane": 5, "rank": 4}[NAMES[tree.detail]])
    if tree.op is Op.CONSTANT:  # each word is a function of its place
        low, high = ((bits(tree.args[0]) + at + tree.detail) * np.uint32(0x9E3779B1) for at in (0, 4))
        return low if tree.type.bits == 32 else high.astype(np.uint64) << 32 | low
    if tree.op is Op.NUMBER:
        return formats.constant(tree.detail, tree.type)
    if exact := EXACT.get(tree.detail if tree.op is Op.FUNCTION else tree.op):
        return _exactly(exact, tree)
    return operations.of(tree)(*map(bits, tree.args))


@functools.cache
def bits(tree):
    """Its value for each of many inputs."""
    found = np.broadcast_to(_evaluated(tree), LANES).astype(formats.dtype(tree.type))
    return found if tree.type == PRED else found & tree.type.mask


def agree(a, b):
    return a.type.bits == b.type.bits and (a == b or np.array_equal(bits(a), bits(b)))


@functools.cache
def _stranger(kind):
    return Value(0, 50, kind).leaf()


def _flipped(tree):
    return Expr(Op.PART, types.integer(tree.type.bits, not tree.type.is_signed), (tree,), 0)


def _changed(tree):
    op, kind, args, detail = tree
    other = _stranger(kind)
    yield other
    if op is Op.NUMBER:
        yield from (build.number(each, kind) for each in (detail - 1, detail + 1))
    if op is not Op.VALUE:
        yield from (Expr(each, kind, (tree, other)) for each in (Op.AND, Op.XOR))
    if kind != PRED and op in (*ALIKE, Op.SHIFT_RIGHT) and [each.type for each in args] == [kind, kind]:
        others = (Op.ADD, Op.MULTIPLY, Op.SHIFT_RIGHT, Op.XOR)
        yield from (tree._replace(op=each) for each in others if each is not op)
    if op in (Op.NEGATE, Op.NOT) and kind != PRED:
        yield tree._replace(op=Op.NOT if op is Op.NEGATE else Op.NEGATE)
    if op is Op.PART:
        firsts = {0, detail - 1, detail + 1, 32} - {detail}
        yield from (tree._replace(detail=at) for at in firsts if 0 <= at <= args[0].type.bits - kind.bits)
    if op is Op.COMPARE:
        yield from (tree._replace(detail=RELATIONS[each]) for each in ("lt", "le", "gt", "ge", "eq", "ne"))
    if op is Op.SHIFT_RIGHT:
        flipped = _flipped(args[0])
        yield Expr(Op.PART, kind, (Expr(op, flipped.type, (flipped, args[1])),), 0)
    if op is Op.CONVERT and args[0].type.bits > 1:
        yield tree._replace(args=(_flipped(args[0]),))


def near_misses(tree, top=True):
    """Trees of integers that differ from it in one place."""
    if tree.op is Op.VALUE and tree.detail.tree is not None:
        yield from (held(each)._replace(type=tree.type) for each in near_misses(tree.detail.tree, False))
    elif not any(each.type.is_float or each.type.kind == "v" for each in tree.nodes()):
        yield from (each for each in _changed(tree) if not top or each.op is tree.op)
        for at, arg in enumerate(tree.args):
            for each in near_misses(arg, False):
                yield tree._replace(args=(*tree.args[:at], each, *tree.args[at + 1 :]))


def check(row, rewrite):
    """It gives what the row says, and neither this tree nor any near miss of it changes its value."""
    tree, expected = sides(row)
    assert shape(rewrite(tree) or tree) == shape(expected)
    if not any(each.type.is_float or each.type.kind == "v" for each in tree.nodes()):
        assert agree(tree, expected)
    for each in near_misses(tree) if "=>" in row else ():
        assert agree(rewrite(each) or each, each), shape(each)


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
