import operator
import random

import pytest

from sassview.analysis.synchronisation import amounts
from sassview.analysis.synchronisation.amounts import Amount
from sassview.analysis.synchronisation.definitions import Node
from sassview.sass.semantics import build
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import F32, U16, U32, U64

ONES = 0xFFFFFFFF


def amount(*lanes, **terms):
    return Amount(lanes, frozenset(terms.items()))


X, Y, UNKNOWN = amount(5, x=8), amount(0, y=1), [amount(0, new=1)]


def node(op, kind, *kinds, detail=None):
    tree = Expr(op, kind, tuple(build.register(0, each) for each in kinds), detail)
    return Node(op, kind, (), detail, tree)


def applied(op, *args, kind=U32, of=U32, detail=None):
    """The unknown that the operation itself brings is called `new`."""
    own = node(op, kind, *[of] * len(args), detail=detail)
    found = amounts.applied(own, [amount(each) if isinstance(each, int) else each for each in args])
    return [amount(*a.lanes, **{"new" if name is own else name: n for name, n in a.terms}) for a in found]


def test_only_what_is_known_and_alike_in_all_lanes_is_a_number():
    assert [each.number for each in (amount(7), amount(7, 8), X)] == [7, None, None]
    assert [amounts.known(each).lanes for each in ([4], [4, 4, 4], [4, 5])] == [(4,), (4,), (4, 5)]
    assert (amounts.unknown("y"), amounts.unknown("x", 8)) == (Y, amount(0, x=8))


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([], amount(0)),
        ([(X, 3), (Y, 2), (X, 1)], amount(20, x=32, y=2)),
        ([(X, 1), (X, -1)], amount(0)),
        ([(X, -1)], amount(251, x=248)),
        ([(X, 32)], amount(160)),
        ([(X, 1), (amount(1, 2, 3), 2), (amount(1), 1)], amount(8, 10, 12, x=8)),
        ([(amount(1, 2), 1), (amount(4, 3), 1)], amount(5)),
    ],
)
def test_a_sum_wraps_round_and_drops_the_unknowns_that_cancel(parts, expected):
    assert amounts.total(parts, 0xFF) == expected


def test_numbers_are_computed_for_each_case_and_lane():
    cases = [[amount(1, 2, 3), amount(10)], [amount(ONES), amount(3)], [amount(1, 2, 3), amount(3, 2, 1)]]
    assert amounts.computed(node(Op.ADD, U32, U32, U32), cases) == [amount(11, 12, 13), amount(2), amount(4)]


@pytest.mark.parametrize(
    ("op", "args", "expected"),
    [
        (Op.ADD, (X, Y, 3), [amount(8, x=8, y=1)]),
        (Op.NEGATE, (X,), [amount(ONES - 4, x=ONES - 7)]),
        (Op.SHIFT_LEFT, (X, 3), [amount(40, x=64)]),
        (Op.SHIFT_LEFT, (X, 32), [amount(0)]),
        (Op.SHIFT_LEFT, (X, Y), UNKNOWN),
        (Op.SHIFT_RIGHT, (X, 3), UNKNOWN),
        (Op.MINIMUM, (X, 3), UNKNOWN),
        (Op.MULTIPLY, (X, 3), [amount(15, x=24)]),
        (Op.MULTIPLY, (3, X), [amount(15, x=24)]),
        (Op.MULTIPLY, (X, Y), UNKNOWN),
        (Op.PERMUTE, (X, Y, 0x4210), [amount(5, x=8, new=1 << 24)]),
        (Op.PERMUTE, (X, Y, 0x1654), [amount(0, y=1, new=1 << 24)]),
        (Op.PERMUTE, (X, Y, 0x3211), UNKNOWN),
        (Op.PERMUTE, (X, Y, Y), UNKNOWN),
        (Op.FUNNEL_LEFT, (X, Y, 0x210), UNKNOWN),
        (Op.SHIFT_RIGHT, (X, 0x210), UNKNOWN),
        (Op.AND, (X, 0), [amount(0)]),
        (Op.OR, (X, ONES), [amount(ONES)]),
        (Op.AND, (X, ONES), [X]),
        (Op.NOT, (X,), [amount(ONES - 5, x=ONES - 7)]),
        (Op.AND, (X, Y), UNKNOWN),
        (Op.AND, (X, amount(1, 2)), UNKNOWN),
        (Op.OR, (X, amount(1, 2)), UNKNOWN),
        # An address is taken to be aligned, and keeps its form if its lower half stays.
        (Op.AND, (Y, 0xFFFFFFF8), [Y]),
        (Op.AND, (Y, 0xFFFFFFF0), [amount(0, new=16)]),
        (Op.AND, (Y, 0xFEFFFFF8), [amount(0, y=1, new=1 << 24)]),
        (Op.AND, (Y, 0x7FFFFFFF), [amount(0, y=1, new=1 << 31)]),
        (Op.AND, (Y, 0xFFFF), [amount(0, y=1, new=1 << 16)]),
        (Op.AND, (Y, 0x7FFF), UNKNOWN),
        (Op.OR, (Y, 0x30000), [amount(0, y=1, new=1 << 16)]),
        (Op.XOR, (Y, 0x30000), [amount(0, y=1, new=1 << 16)]),
        (Op.OR, (Y, 1), [amount(1, new=2)]),
        (Op.OR, (Y, 4), [amount(4, new=1)]),
        (Op.XOR, (X, 3), [amount(6, new=8)]),
        (Op.AND, (X, 6), [amount(4)]),
        (Op.AND, (X, 0x2F), [amount(5), amount(37), amount(13), amount(45)]),
        (Op.AND, (amount(7, x=12, y=16), 7), [amount(3), amount(7)]),
        (Op.AND, (amount(1, 2, x=4), 7), [amount(1, 2), amount(5, 6)]),
        (Op.AND, (Y, 0xF), [amount(each) for each in range(16)]),
        (Op.AND, (Y, 0xF8), [amount(0, new=8)]),
        (Op.XOR, (amount(0, x=1 << 31), 0x80000001), [amount(1), amount(0x80000001)]),
    ],
)
def test_an_operation_keeps_what_it_can_of_an_unknown(op, args, expected):
    assert sorted(applied(op, *args)) == sorted(expected)


@pytest.mark.parametrize(
    ("op", "args", "of", "kind", "detail", "expected"),
    [
        (Op.PART, (X,), U64, U32, 0, [X]),
        (Op.PART, (X,), U64, U64, 0, [X]),
        (Op.PART, (X,), U64, U32, 32, UNKNOWN),
        (Op.PART, (X,), U32, U16, 0, UNKNOWN),
        (Op.CONVERT, (X,), U32, U64, None, [amount(5, x=8, new=1 << 32)]),
        (Op.CONVERT, (X,), U64, U32, None, [X]),
        (Op.CONVERT, (X,), U16, U32, None, UNKNOWN),
        (Op.CONVERT, (X,), F32, U32, None, UNKNOWN),
        (Op.CONVERT, (X,), U32, F32, None, UNKNOWN),
        (Op.JOIN, (X, Y), U32, U64, None, [amount(5, x=8, new=1 << 32)]),
        (Op.MULTIPLY_WIDE, (X, 3), U32, U64, None, [amount(15, x=24, new=1 << 32)]),
        (Op.SHIFT_LEFT, (Y, 63), U64, U64, None, [amount(0, y=1 << 63)]),
        (Op.SHIFT_LEFT, (Y, ONES), U64, U64, None, [amount(0)]),
    ],
)
def test_only_a_whole_low_word_outlasts_a_change_of_type(op, args, of, kind, detail, expected):
    assert applied(op, *args, kind=kind, of=of, detail=detail) == expected


def test_a_truth_table_that_ignores_its_unknowns_gives_a_number():
    assert applied(Op.LOGIC, X, Y, 9, detail=0xAA) == [amount(9)]


@pytest.mark.parametrize(
    ("op", "oracle"), [(Op.AND, operator.and_), (Op.OR, operator.or_), (Op.XOR, operator.xor)]
)
def test_the_true_result_of_a_mask_is_always_among_those_found(op, oracle):
    rng = random.Random(1)
    for _ in range(200):
        start, factor, x = rng.getrandbits(12), rng.randint(1, 7) << rng.randrange(6), rng.getrandbits(32)
        mask = rng.getrandbits(8) << rng.choice([0, 0, 2, 12, 24])
        true = oracle(start + factor * x & ONES, mask)
        found = [(each.lanes[0], dict(each.terms)) for each in applied(op, amount(start, x=factor), mask)]
        assert any((true - n - terms.get("x", 0) * x) % terms.get("new", 1 << 32) == 0 for n, terms in found)
