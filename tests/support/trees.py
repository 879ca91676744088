"""A notation for trees, and their values on random inputs.

`(add a 1)` is a node, `[add a 1]` a value that holds it, `[copy a]` a copy, and `[far a]` a stand-in.
A word may end in `:type` and in `@detail`. A row is `tree => simpler tree`, or a tree that stays as it is.
"""

import functools
import re

import numpy as np
import pytest

from sassview.analysis.dataflow import values
from sassview.analysis.dataflow.division import HIGH_PRODUCT
from sassview.analysis.dataflow.values import Value, look, look_far
from sassview.sass.numbers import formats, operations
from sassview.sass.semantics import build, types
from sassview.sass.semantics.tree import Expr, Mode, Op, Relation
from sassview.sass.semantics.types import F32, F64, PRED, U32, U64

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
