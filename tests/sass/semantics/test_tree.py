import pytest

from sassview.sass import registers
from sassview.sass.semantics import build
from sassview.sass.semantics.tree import (
    LANE_OPS,
    WARP_OPS,
    Expr,
    Mode,
    Op,
    Product,
    Relation,
    Rounding,
    canonical,
)
from sassview.sass.semantics.types import F16, U32, U64

A, B, C = (build.register(at, U32) for at in (1, 2, 3))


@pytest.mark.parametrize(
    ("op", "detail", "expected"),
    [
        (Op.ADD, None, (A, B, C)),
        (Op.XOR, None, (A, B, C)),
        (Op.FMA, None, (B, C, A)),
        (Op.COMPARE, build.UNEQUAL, (B, C, A)),
        (Op.COMPARE, build.LESS, (C, B, A)),
        (Op.COMPARE, build.AT_LEAST, (C, B, A)),
        (Op.SELECT, None, (C, B, A)),
        (Op.DIVIDE, None, (C, B, A)),
    ],
)
def test_only_arguments_that_can_change_places_are_sorted(op, detail, expected):
    inner = build.node(op, C, B, A, detail=detail)
    assert canonical(build.node(Op.NOT, inner)).args[0].args == expected


def test_a_truth_table_commutes_if_swapping_its_first_inputs_keeps_it():
    for table in range(256):
        is_symmetric = all(table >> 4 + c & 1 == table >> 2 + c & 1 for c in (0, 1))
        assert canonical(Expr(Op.LOGIC, U32, (C, B, A), table)).args == (
            (B, C, A) if is_symmetric else (C, B, A)
        )


def test_a_tree_names_every_register_of_its_pairs_once():
    pair = build.register(registers.BIT_OF["UR5"], U64)
    tree = build.node(Op.ADD, A, A, pair, build.number(7), build.special("SR_LANEID"))
    assert registers.names(tree.registers) == ["R1", "UR5", "UR6"]
    assert [each.number for each in tree.nodes()] == [None, None, None, None, 7, None]


def test_nothing_is_unusual_by_default():
    assert Mode() == (Rounding.NEAREST, False, False, 0, False, False)
    assert not any(Relation())
    usual = False, Op.MULTIPLY, None, None, 0, None, (False, False), (False, False, False), Rounding.NEAREST
    assert Product(8, 8, 4, F16, F16, F16, F16, 70)[8:] == usual


def test_products_and_shuffles_need_other_lanes():
    assert {Op.SHUFFLE, Op.MMA} <= WARP_OPS
    assert not WARP_OPS & LANE_OPS
