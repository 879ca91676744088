"""A part of a tree, however it is simplified, has the bits of the whole at that place."""

import itertools

import numpy as np
import pytest

from sassview.analysis.dataflow import terms
from sassview.sass.numbers import formats
from sassview.sass.numbers.compiled import compiled
from sassview.sass.semantics import build, types
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import PRED, S8, S16, S32, S64, U8, U16, U32, U64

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
