"""Each kind of node on partly known values, for a block of two warps. The results are worked out by hand."""

from itertools import product

import numpy as np
import pytest

from sassview.analysis.addresses import evaluation
from sassview.analysis.addresses.evaluation import Evaluation
from sassview.analysis.addresses.initial_state import InitialState, Word
from sassview.analysis.addresses.values import FALSE, TRUE, ZERO, Cause, Origin, Truth, Value
from sassview.sass.semantics import build
from sassview.sass.semantics.tree import Expr, Mode, Op
from sassview.sass.semantics.types import F32, F64, PRED, S16, S32, S64, U8, U16, U32, U64
from support import sass

WORD, ROW = 0xFFFFFFFF, 9
TID = np.arange(64, dtype=np.uint64).reshape(2, 32)
LANE, WARP, ALL = TID % 32, TID // 32, TID < 64
GIVEN, DATA, HERE = Cause(Origin.PARAMETER, 3), Cause(Origin.DATA, 4), Cause(Origin.UNFOLLOWED, ROW)
BOUND = Cause(Origin.BOUNDS, 3, "", Origin.PARAMETER)
ALIKE, CHECK, APART = (
    Truth(True, True, GIVEN),
    Truth(True, True, GIVEN, True),
    Truth(True, True, DATA, True, True),
)
ONE, TWO, FOUR = 0x3F800000, 0x40000000, 0x40800000  # as floats
BANK = {0x10: Word("a", 0x44332211), 0x14: Word("b", 7), 0x18: Word("n"), 0x1C: Word("c", 9)}


def exact(lanes):
    return Value(lanes & WORD)


def about(lanes=0, aligned=0, cause=GIVEN):
    return Value(lanes & WORD, cause, 5 << aligned, aligned)


def lost(cause=GIVEN):
    return Value(None, cause)


def pair(number):
    return exact(number), exact(number >> 32)


def spread(lanes):
    return np.broadcast_to(lanes, TID.shape).tolist()


def told(known):
    if isinstance(known, tuple):
        return list(map(told, known))
    if isinstance(known, Truth):
        return spread(known.yes), spread(known.no), known.cause, known.varying, known.may_diverge
    return known.cause if known.lanes is None else (spread(known.lanes), known.cause, known.aligned)


def at_work(held=(), guard=TRUE, active=ALL):
    return Evaluation(ROW, dict(held), guard, InitialState((64, 1, 1), True, BANK, {}), active)


def result(op, kind, args, detail=None, active=ALL):
    """Each argument gets registers of its own. It has the node's type, unless it is a test or names one."""
    held, leaves = {}, []
    for at, each in enumerate(args):
        own, value = each if isinstance(each, list) else (PRED if isinstance(each, Truth) else kind, each)
        held.update(enumerate(evaluation.words(value), 8 * at + 3))
        leaves.append(build.register(8 * at + 3, own))
    return told(at_work(held, active=active).of(Expr(op, kind, tuple(leaves), detail)))


@pytest.mark.parametrize(
    ("op", "kind", "args", "expected"),
    [
        (Op.ADD, U32, [about(1, 3), exact(TID), exact(2)], about(TID + 3, 3)),
        (Op.ADD, U16, [exact(0xFFFF), exact(3)], exact(2)),
        (Op.ADD, U64, [pair(WORD), pair(5 << 32 | 2)], pair(6 << 32 | 1)),
        (Op.ADD, U64, [(about(0, 3), ZERO), pair(TID)], (about(TID, 3), about())),
        (Op.ADD, U64, [(exact(1), about()), pair(TID)], (exact(TID + 1), about())),
        (Op.ADD, U64, [(about(), ZERO), pair(TID << 24)], (about(TID << 24), lost())),
        (Op.ADD, U64, [(about(), lost(DATA)), pair(1)], (about(1), lost(DATA))),
        (Op.NEGATE, U32, [about(TID, 3)], about(-TID, 3)),
        (Op.NEGATE, U16, [exact(1)], exact(0xFFFF)),
        (Op.NEGATE, U64, [pair(5)], pair(-5)),
        (Op.NEGATE, U64, [(about(TID, 3), ZERO)], (about(-TID, 3), about())),
        (Op.NEGATE, F32, [exact(ONE)], exact(ONE + 2**31)),
        (Op.NOT, U32, [about(TID, 3)], about(~TID, 3)),
        (Op.NOT, U16, [exact(1)], exact(0xFFFE)),
        (Op.NOT, U64, [(about(1, 3), exact(2))], (about(-2, 3), exact(-3))),
        (Op.NOT, PRED, [Truth(TID < 5, TID > 2, GIVEN)], Truth(TID > 2, TID < 5, GIVEN)),
        (Op.MULTIPLY, U32, [about(TID, 1), exact(4)], about(4 * TID, 3)),
        (Op.MULTIPLY, U16, [exact(0x101), exact(0x100)], exact(0x100)),
        (Op.MULTIPLY, U64, [pair(1 << 31), pair(6)], pair(3 << 32)),
        (Op.AND, U32, [about(TID, 4), exact(6)], exact(TID & 6)),
        (Op.OR, U32, [about(TID, 4), exact(6)], about(TID | 6, 4)),
        (Op.XOR, U32, [about(TID, 4), exact(6)], about(TID ^ 6, 4)),
        (Op.XOR, U64, [pair(3 << 32), pair(5 << 32 | 1)], pair(6 << 32 | 1)),
        (Op.AND, U16, [about(TID, 4), exact(6)], lost()),
        (Op.AND, PRED, [Truth.of(TID < 5), ALIKE], Truth(TID < 5, True, GIVEN)),
        (Op.OR, PRED, [Truth.of(TID < 5), ALIKE], Truth(True, TID >= 5, GIVEN)),
        (Op.XOR, PRED, [Truth.of(TID < 5), Truth.of(TID < 2)], Truth.of((TID < 5) & (TID >= 2))),
        (Op.SELECT, U32, [ALIKE, exact(TID), exact(TID + 8)], about(TID, 3)),
        (Op.SELECT, U64, [ALIKE, pair(7 << 32), pair(7 << 32 | 8)], (about(0, 3), exact(7))),
        (Op.SELECT, PRED, [Truth.of(TID < 5), Truth.of(TID < 2), FALSE], Truth.of(TID < 2)),
        (Op.SELECT, PRED, [Truth.of(TID < 5), FALSE, Truth.of(TID != 9)], Truth.of((TID >= 5) & (TID != 9))),
        (Op.SELECT, PRED, [ALIKE, FALSE, Truth.of(TID < 5)], Truth(TID < 5, True, GIVEN)),
        (Op.MINIMUM, S32, [exact(3), exact(-1), exact(2)], exact(-1)),
        (Op.MINIMUM, U32, [exact(3), exact(-1), exact(2)], exact(2)),
        (Op.MAXIMUM, S32, [about(TID, 3), about(9, 3)], about(np.maximum(TID, 9), 3)),
        (Op.MINIMUM, S16, [exact(0xFFFF), exact(2)], exact(0xFFFF)),
        (Op.MAXIMUM, U64, [pair(1 << 32), pair(2)], pair(1 << 32)),
        (Op.COUNT_BITS, U32, [exact(TID)], exact(np.bitwise_count(TID).astype(np.uint64))),
        (Op.COUNT_BITS, U32, [about(WARP, 3)], about()),
        (Op.COUNT_BITS, U32, [about(TID, 3)], lost()),
        (Op.MATCH, U32, [exact(TID)], lost(HERE)),
        (Op.BARRIER_RESULT, U32, [], lost(Cause(Origin.DATA, ROW))),
        (Op.BALLOT, U32, [APART], about(cause=DATA)),
        (Op.REDUCE, U32, [exact(TID)], about(cause=HERE)),
        (Op.VOTE, PRED, [APART], Truth(True, True, DATA)),
        (Op.DIVERGED, PRED, [[U32, lost()]], FALSE),
    ],
)
def test_a_node_keeps_what_is_known_of_its_inputs(op, kind, args, expected):
    assert result(op, kind, args) == told(expected)


@pytest.mark.parametrize(
    ("op", "kind", "args", "detail", "expected"),
    [
        (Op.ADD, F32, [exact(ONE), exact(ONE)], Mode(), about(cause=HERE)),
        (Op.MULTIPLY, F32, [exact(TID), exact(ONE)], Mode(), lost(HERE)),
        (Op.FMA, F64, [pair(0), pair(0), pair(0)], Mode(), (about(cause=HERE), about(cause=HERE))),
        (Op.APPROXIMATE, F32, [exact(TWO)], "rcp", exact(0x3F000000)),
        (Op.APPROXIMATE, F32, [exact(FOUR)], "sqrt", about(cause=HERE)),
        (Op.APPROXIMATE, F32, [exact(FOUR)], "lg2", about(cause=HERE)),
        (Op.MINIMUM, F32, [exact(ONE + 2**31), exact(TWO + 2**31)], Mode(), exact(TWO + 2**31)),
        (Op.CONVERT, F32, [[S32, exact(4)]], Mode(), exact(FOUR)),
        (Op.CONVERT, S64, [[S32, exact(-4)]], None, pair(-4)),
        (Op.CONVERT, S64, [[S32, exact(1 << 30)]], None, pair(1 << 30)),
        (Op.CONVERT, U64, [[U32, exact(-4)]], None, (exact(-4), ZERO)),
        (Op.CONVERT, S64, [[S32, about(TID, 2)]], None, (about(TID, 2), ZERO)),
        (Op.CONVERT, S32, [[S16, exact(0xFFFE)]], None, exact(-2)),
        (Op.CONVERT, U32, [Truth.of(TID >= 32)], None, exact(WARP)),
        (Op.CONVERT, U64, [ALIKE], None, (about(1), ZERO)),
        (Op.LOGIC, U32, [about(TID, 4), exact(6), exact(8)], 0xEA, exact(TID & 6 | 8)),
        (Op.LOGIC, PRED, [ALIKE, Truth.of(TID < 5), FALSE], 0xEA, Truth(TID < 5, True, GIVEN)),
        (Op.CARRY, PRED, [[U32, exact(-5)], [U32, exact(TID)]], 1, Truth.of(TID >= 5)),
        (Op.CARRY, PRED, [[U32, about()], [U32, exact(TID)]], 1, ALIKE),
        (Op.CARRY, PRED, [[U32, about()], [U32, exact(TID << 24)]], 1, CHECK),
        (Op.CARRY, PRED, [[U64, (about(), ZERO)], [U64, pair(TID)]], 1, CHECK),
        (Op.COMPARE, PRED, [[S32, exact(-1)], [S32, ZERO]], build.LESS, TRUE),
        (Op.COMPARE, PRED, [[U32, exact(-1)], [U32, ZERO]], build.LESS, FALSE),
        (Op.COMPARE, PRED, [[U32, about(TID)], [U32, about(5)]], build.LESS, Truth.of(TID < 5)),
        (Op.COMPARE, PRED, [[S16, exact(0xFFFF)], [S16, ZERO]], build.LESS, TRUE),
        (Op.COMPARE, PRED, [[F32, exact(1 << 31)], [F32, ZERO]], build.EQUAL, TRUE),
        (Op.COMPARE, PRED, [[U32, exact(TID)], [U32, exact(5)], TRUE], build.LESS, Truth.of(TID <= 5)),
        (Op.COMPARE, PRED, [[U64, pair(TID + 2**32)], [U64, pair(5 + 2**32)]], build.LESS, Truth.of(TID < 5)),
        (Op.COMPARE, PRED, [[S64, pair(7 - 2**32)], [S64, pair(5)]], build.LESS, TRUE),
        (Op.COMPARE, PRED, [[U64, pair(2**33)], [U64, pair(5 + 2**32)]], build.LESS, FALSE),
        (Op.PART, S32, [[U32, about(TID, 3)]], 0, about(TID, 3)),
        (Op.PART, U32, [[U64, (about(TID, 3), lost())]], 0, about(TID, 3)),
        (Op.PART, U32, [[U64, (lost(), about(TID, 3))]], 32, about(TID, 3)),
        (Op.PART, S64, [[U64, (lost(), about())]], 0, (lost(), about())),
        (Op.PART, U32, [[U64, pair(0x1122334455667788)]], 8, exact(0x44556677)),
        (Op.PART, U16, [[U32, exact(0x11223344)]], 0, exact(0x3344)),
        (Op.PART, PRED, [[U32, about(TID, 4)]], 3, Truth.of(TID & 8 > 0)),
        (Op.PART, PRED, [[U64, (lost(), exact(TID))]], 32, Truth.of(TID & 1 > 0)),
        (Op.JOIN, U64, [[U32, lost()], [U32, exact(TID)]], None, (lost(), exact(TID))),
        (Op.JOIN, U32, [[U16, exact(0x11)], [U16, exact(0x22)]], None, exact(0x220011)),
        (Op.JOIN, U8, [TRUE, FALSE, FALSE, Truth.of(TID >= 32)], None, exact(1 + 8 * WARP)),
        (Op.JOIN, U8, [TRUE, FALSE, ALIKE], None, about(5, 2)),
        (Op.JOIN, U8, [TRUE, CHECK], None, lost(BOUND)),
        (Op.JOIN, U8, [TRUE, APART], None, lost(DATA)),
    ],
)
def test_a_node_heeds_its_detail_and_the_types_of_its_arguments(op, kind, args, detail, expected):
    assert result(op, kind, args, detail) == told(expected)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (exact(TID), exact(1 << 31), pair(TID << 31)),
        (about(TID), exact(4), (about(4 * TID, 2), about())),
        (about(TID), exact(-4), (about(-(4 * TID), 2), about())),
        (about(LANE // 16), exact(2**20 - 1), (about(LANE // 16 * (2**20 - 1)), about())),
        (about(LANE // 16), exact(-(2**20)), (about(-(LANE // 16 << 20), 20), about())),
        (about(TID << 12), exact(2**20), (about(0, 20), lost())),
        (about(LANE // 16 * WORD), exact(-(2**20) - 1), (about(LANE // 16 * (2**20 + 1)), lost())),
        (about(TID + 2**24), exact(4), (about(4 * TID + 2**26, 2), about())),
        (about(TID), exact(0x80000001), (about(TID * 0x80000001), lost())),
        (about(2 * TID), exact(0x80000001), (about(2 * TID), lost())),
        (about(), exact(0x80000001), (about(), about())),
        (about(TID), exact(TID), (lost(), lost())),
    ],
)
def test_the_upper_word_of_a_product_is_uniform_only_for_a_modest_stride(a, b, expected):
    for x, y in ((a, b), (b, a)):
        assert result(Op.MULTIPLY_WIDE, U64, [[U32, x], [U32, y]]) == told(expected)


@pytest.mark.parametrize("signed", [False, True])
def test_shifts_of_exact_words_equal_those_of_pythons_integers(signed):
    kind = S32 if signed else U32
    for high, bits in product((0x9ABCDEF1, 0x5ABCDEF1), (0, 1, 5, 31, 32, 33, 37, 63, 64, 65, 200)):
        low, count = 0x87654321, [U32, exact(bits)]
        upper = high - (high >> 31 << 32) * signed
        both, args = upper << 32 | low, [[U32, exact(low)], [kind, exact(high)], count]
        assert result(Op.SHIFT_LEFT, kind, args[1:]) == told(exact(high << bits)), bits
        assert result(Op.SHIFT_RIGHT, kind, args[1:]) == told(exact(upper >> bits)), bits
        assert result(Op.FUNNEL_RIGHT, kind, args) == told(exact(both >> bits)), bits
        assert result(Op.FUNNEL_LEFT, kind, args) == told(exact(both << bits >> 32)), bits


@pytest.mark.parametrize(
    ("op", "kind", "args", "expected"),
    [
        (Op.SHIFT_LEFT, U32, [about(TID), exact(3)], about(8 * TID, 3)),
        (Op.SHIFT_LEFT, U32, [about(1), exact(2 + WARP)], about(4 << WARP, 2)),
        (Op.SHIFT_LEFT, U32, [exact(1), about()], about()),
        (Op.SHIFT_RIGHT, U32, [about(TID, 5), exact(2)], about(TID >> 2, 3)),
        (Op.SHIFT_RIGHT, U32, [exact(-1), exact(TID)], exact(np.uint64(WORD) >> TID)),
        (Op.SHIFT_LEFT, U64, [pair(3), [U32, exact(31)]], pair(3 << 31)),
        (Op.SHIFT_LEFT, U16, [exact(3), [U32, exact(15)]], exact(1 << 15)),
        (Op.FUNNEL_LEFT, U32, [about(TID), exact(3), exact(0)], exact(3)),
        (Op.FUNNEL_LEFT, U32, [about(TID), lost(), exact(34)], about(4 * TID, 2)),
        (Op.FUNNEL_LEFT, U32, [exact(1), ZERO, exact(63 + WARP)], exact((1 - WARP) << 31)),
        (Op.FUNNEL_RIGHT, U32, [lost(), about(TID), exact(32)], about(TID)),
        (Op.FUNNEL_RIGHT, U32, [exact(TID), about(), exact(2)], about(TID >> 2, 30)),
    ],
)
def test_a_shift_by_an_exact_count_keeps_the_unknown_part(op, kind, args, expected):
    assert result(op, kind, args) == told(expected)


@pytest.mark.parametrize(
    ("op", "kind", "args", "detail", "expected"),
    [
        (Op.SOURCE_LANE, U32, [exact(3), exact(31)], "bfly", exact(LANE ^ 3)),
        (Op.IN_RANGE, PRED, [[U32, exact(3)], [U32, ZERO]], "up", Truth.of(LANE >= 3)),
        (Op.SOURCE_LANE, U32, [about(), exact(31)], "bfly", lost()),
        (Op.SHUFFLE, U32, [about(WARP, 3), lost()], None, about(WARP, 3)),
        (Op.SHUFFLE, U32, [about(TID, 3), exact(LANE ^ 35)], None, about(TID ^ 3, 3)),
        (Op.SHUFFLE, U32, [exact(TID), about(cause=DATA)], None, about(cause=DATA)),
        (Op.SHUFFLE, U32, [lost(), exact(3)], None, about()),
        (Op.SHUFFLE, U32, [lost(), exact(LANE)], None, lost()),
    ],
)
def test_values_move_between_lanes(op, kind, args, detail, expected):
    assert result(op, kind, args, detail) == told(expected)


@pytest.mark.parametrize(
    ("op", "mode", "limits", "expected"),
    [
        (Op.SOURCE_LANE, "idx", 31, about(3)),
        (Op.SOURCE_LANE, "idx", 30, lost()),
        (Op.SOURCE_LANE, "idx", 0x101F, lost()),
        (Op.SOURCE_LANE, "up", 31, lost()),
        (Op.SOURCE_LANE, "down", 31, lost()),
        (Op.IN_RANGE, "idx", 31, CHECK),
    ],
)
def test_an_unknown_lane_is_the_source_only_as_an_index_into_the_whole_warp(op, mode, limits, expected):
    tree = Expr(op, PRED if op is Op.IN_RANGE else U32, (build.register(2, U32), build.number(limits)), mode)
    assert told(at_work({2: about(3)}).of(tree)) == told(expected)


def test_a_lone_thread_does_not_know_its_neighbour():
    assert result(Op.SOURCE_LANE, U32, [exact(3), exact(31)], "bfly", True) == HERE


@pytest.mark.parametrize(
    ("value", "active", "expected"),
    [
        (about(WARP, 3), ALL, about(WARP, 3)),
        (about(TID // 8, 3), LANE // 8 == 2, about(4 * WARP + 2, 3)),
        (exact(TID), LANE // 8 == 2, about(cause=HERE)),
        (exact(-TID), LANE // 8 == 2, about(cause=HERE)),
        (lost(), ALL, about()),
    ],
)
def test_the_first_lanes_value_is_kept_only_if_all_active_lanes_have_it(value, active, expected):
    assert result(Op.FIRST, U32, [value], active=active) == told(expected)


def test_the_lowest_active_lane_of_each_warp_is_elected():
    assert result(Op.ELECTED, PRED, [], active=TID % 7 == 3) == told(Truth.of((TID == 3) | (TID == 38)))


UNNAMED, NAMED = Cause(Origin.PARAMETER, ROW), Cause(Origin.PARAMETER, ROW, "n")


@pytest.mark.parametrize(
    ("bank", "kind", "offset", "expected"),
    [
        (0, U32, exact(0x14), exact(7)),
        (0, U64, exact(0x10), pair(0x744332211)),
        (0, U64, exact(0x18), (about(cause=NAMED), exact(9))),
        (0, U8, exact(0x10), exact(0x11)),
        (0, U8, exact(0x13), exact(0x44)),
        (0, U16, exact(0x12), exact(0x4433)),
        (0, U8, exact(0x19), about(cause=NAMED)),
        (0, U32, about(0x14, cause=DATA), about(cause=UNNAMED)),
        (0, U32, exact(4 * TID), lost(UNNAMED)),
        (3, U32, exact(0x14), about(cause=Cause(Origin.DATA, ROW))),
        (None, U64, exact(4 * TID), (lost(Cause(Origin.DATA, ROW)),) * 2),
    ],
)
def test_only_a_fixed_place_in_bank_0_has_a_known_constant(bank, kind, offset, expected):
    assert result(Op.CONSTANT, kind, [[U32, offset]], bank) == told(expected)


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (build.TRUE, TRUE),
        (build.FALSE, FALSE),
        (build.number(0x80000001), exact(0x80000001)),
        (build.number(3, U16), exact(3)),
        (build.number(0x500000007, U64), (exact(7), exact(5))),
        (build.special("SR_TID.X"), exact(TID)),
        (build.special("SR_TID.X", U64), (exact(TID), about(cause=HERE))),
        (build.register(4, U32), lost(Cause(Origin.ARGUMENT, ROW))),
        (build.register(256, PRED), Truth(True, True, HERE, True, True)),
    ],
)
def test_a_leaf(tree, expected):
    assert told(at_work().of(tree)) == told(expected)


def test_an_instruction_sees_what_was_written_under_its_own_guard():
    held = {2: lost().under((CHECK, exact(7)))}
    found = [told(at_work(held, guard).register(2)) for guard in (CHECK, ~CHECK, TRUE)]
    assert found == [told(exact(7)), GIVEN, GIVEN]


def results(text, held):
    return evaluation.results(at_work(held), sass.listing(text).instructions[0].meaning)


def test_results_go_to_registers_word_by_word():
    found = results("IMAD.WIDE.U32 R4, R2, 0x6, RZ", {2: exact(1 << 31)})
    assert {bit: each.lanes for bit, each in found.items()} == {4: 0, 5: 3}
    assert results("LDS R4, [R2]", {}) == {}


@pytest.mark.parametrize("mixed_by", [BOUND, None])
def test_a_result_is_mixed_if_a_register_that_it_reads_is(mixed_by):
    found = results("IADD3 R4, P0, R2, R3, RZ", {2: Value(1, mixed_by=mixed_by), 3: exact(-1)})
    assert (found[4].lanes, found[4].mixed_by, told(found[256])) == (0, mixed_by, told(TRUE))


def test_an_address_is_its_low_word_and_mixed_only_by_its_own_registers():
    run = at_work({2: Value(TID, mixed_by=BOUND), 3: Value(None, DATA, mixed_by=DATA), 4: about(0, 3)})
    wide = build.add(build.register(2, U64), build.number(8, U64))
    scaled = build.multiply_wide(build.register(4, U32), build.number(2))
    first, second = (run.address(evaluation.low_word(each)) for each in (wide, scaled))
    assert (told(first), first.mixed_by) == (told(exact(TID + 8)), BOUND)
    assert (told(second), second.mixed_by) == (told(about(0, 4)), None)


def test_an_address_may_be_any_tree():
    index = build.register(2, U32)
    trees = (build.shift_left(index, build.number(2)), build.multiply(index, build.number(4)))
    for tree in (*trees, build.select(build.register(256, PRED), trees[0], index)):
        assert told(evaluation.low_word(tree)(at_work({2: about(TID), 256: TRUE}))) == told(about(4 * TID, 2))
