import pytest

from sassview.analysis.dataflow import straight
from sassview.analysis.dataflow.values import Value, look
from sassview.sass.registers import BIT_OF
from sassview.sass.semantics import build, types
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32, B64, PRED, U32, U64
from support.sass import listing


@pytest.mark.parametrize("kind", [PRED, B32])
def test_one_register_is_its_own_word(kind):
    value = Value(3, 6, kind)
    assert straight.split(value) == [value]


@pytest.mark.parametrize(("bit", "bits"), [(0, [0, 1, 2, 3]), (5, [5, 6, 7, 8]), (-1, [-1] * 4)])
def test_words_follow_each_other_in_registers_and_in_bits(bit, bits):
    whole = Value(7, bit, types.vector(4))
    words = straight.split(whole)
    assert [(each.row, each.bit, each.wholes) for each in words] == [(7, each, [whole]) for each in bits]
    assert [each.tree for each in words] == [
        Expr(Op.PART, B32, (whole.leaf(),), at) for at in (0, 32, 64, 96)
    ]


def test_the_words_of_a_number_are_numbers():
    words = straight.split(Value(0, 2, U64, build.number(5 << 32 | 9, U64)))
    assert [straight.word(each).number for each in words] == [9, 5]
    assert straight.operand(words).number == 5 << 32 | 9


def test_the_words_of_a_computed_value_name_it():
    whole = Value(0, 2, U64, Expr(Op.ADD, U64, (straight.unknown(B64).leaf(U64), build.number(1, U64))))
    assert [each.tree.args for each in straight.split(whole)] == [(whole.leaf(),)] * 2


def test_an_unknown_is_in_no_row_and_no_register():
    found = straight.unknown(B64)
    assert [(each.row, each.bit) for each in (found, *found.words)] == [(-1, -1)] * 3


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_all_words_in_their_order_are_the_whole(count):
    whole = Value(0, 4, types.untyped(32 * count))
    assert straight.operand(straight.split(whole)).detail is whole


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1, 3)])
def test_other_words_are_a_vector(order):
    words = straight.split(Value(0, 4, types.vector(4)))
    expected = Expr(Op.JOIN, types.vector(len(order)), tuple(words[at].leaf() for at in order))
    assert straight.operand([words[at] for at in order]) == expected


def run(source, accepts=lambda _: True):
    code = straight.Straight()
    code.give(2, build.number(3 << 32 | 10, U64))
    code.give(BIT_OF["P0"], build.FALSE)
    code.give(BIT_OF["P1"], build.TRUE)
    return code.run(listing(source.replace("; ", "\n")).instructions, accepts)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("IADD3 R4, R2, R3, RZ", 13),
        ("IADD3 R4, P2, R2, R3, RZ", 13),
        ("IADD3 R4, R2, R3, RZ; IMAD R4, R4, R3, RZ", 39),
        ("IMAD.WIDE.U32 R4, R3, R3, R2", 3 << 32 | 19),
        ("@P0 MOV R2, R3", 10),
        ("@P1 MOV R2, R3", 3),
        ("MOV R5, 0x1; MOV R6, 0x2; MOV R7, R5", 1),
    ],
)
def test_a_run_gives_the_first_result_of_its_last_row(source, expected):
    assert look(run(source)).number == expected


def test_a_run_ends_at_a_result_that_is_not_accepted():
    assert run("IADD3 R4, R2, R3, RZ; MOV R5, R2", lambda tree: look(tree).number != 13) is None


@pytest.mark.parametrize(("kind", "held"), [(PRED, PRED), (U32, B32)])
def test_a_register_has_no_type_unless_it_is_a_predicate(kind, held):
    code = straight.Straight()
    code.give(0, straight.unknown(kind).leaf())
    value = code.read(Expr(Op.REGISTER, kind, (), 0)).detail
    assert (value.type, value.row, value.bit) == (held, -1, -1)
