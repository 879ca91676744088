"""`bound` decides which casts pseudo-code may drop, so it must hold for every input, and should be tight."""

import numpy as np
import pytest

from sassview.analysis.dataflow.values import bound
from sassview.sass.semantics import build
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import PRED, S32, U8, U32, U64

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
