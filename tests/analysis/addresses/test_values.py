"""Each operation on partly known values, for a block of two warps. The results are worked out by hand."""

import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from sassview.analysis.addresses import values
from sassview.analysis.addresses.values import FALSE, TRUE, ZERO, Cause, Origin, Truth, Value

WORD = 0xFFFFFFFF
TID = np.arange(64, dtype=np.uint64).reshape(2, 32)
WARP = TID // 32
BLOCK, LOOP, DATA = Cause(Origin.BLOCK, 1), Cause(Origin.LOOP, 2), Cause(Origin.DATA, 4)
GIVEN, BOUND = Cause(Origin.PARAMETER, 3, "n"), Cause(Origin.BOUNDS, 3, "n", Origin.PARAMETER)
POINTER = Value(0, GIVEN, 7, 32, 1)


def exact(lanes):
    return Value(lanes & WORD)


def about(lanes=0, aligned=0, cause=GIVEN, symbol=5, pointers=0):
    return Value(lanes & WORD, cause, symbol << aligned, aligned, pointers)


def lost(cause=GIVEN):
    return Value(None, cause)


def spread(lanes):
    return np.broadcast_to(lanes, TID.shape).tolist()


def told(value):
    if isinstance(value, Truth):
        return spread(value.yes), spread(value.no), value.cause, value.varying, value.may_diverge
    if value.lanes is None:
        return value.cause
    return spread(value.lanes), value.cause, value.aligned, value.pointers


def with_symbol(value):
    return told(value), value.symbol


def test_a_comparison_remembers_what_it_first_compared():
    assert (GIVEN.in_comparison, BOUND.in_comparison) == (BOUND, BOUND)
    assert DATA.in_comparison == Cause(Origin.BOUNDS, 4, "", Origin.DATA)


def test_a_plain_value_has_no_unknown_part_and_equals_only_itself():
    assert with_symbol(Value(3)) == ((spread(3), None, 32, 0), 0)
    assert (ZERO.lanes, Value(3) == Value(3)) == (0, False)


@pytest.mark.parametrize(
    ("aligned", "pointers", "bits"), [(32, 0, 32), (32, 1, 8), (3, 1, 3), (32, 2, 0), (32, 3, 0), (9, 0, 9)]
)
def test_one_pointer_is_aligned_to_256_bytes_and_a_sum_of_two_is_not(aligned, pointers, bits):
    assert about(0, aligned, pointers=pointers).address_alignment == bits


def test_uniform_means_equal_within_each_warp():
    lanes = (7, WARP, TID, TID == 0, TID == 33, TID == 63, None)
    assert [Value(each).uniform for each in lanes] == [True, True, False, False, False, False, False]


@pytest.mark.parametrize(
    ("lanes", "bits"), [(0, 32), (1, 0), (24, 3), (1 << 31, 31), (TID * 0, 32), (TID * 12, 2), (WARP * 40, 3)]
)
def test_the_zero_bits_of_all_lanes(lanes, bits):
    assert values.zeros(lanes) == bits


def test_a_sign_is_extended_to_64_bits():
    found = [values.signed(each) for each in (5, 0x7FFFFFFF, 0x80000000, WORD)]
    assert found == [5, 0x7FFFFFFF, 2**64 - 2**31, 2**64 - 1]


def test_a_test_that_no_lane_leaves_open_has_no_cause():
    assert told(Truth(TID < 3, TID >= 3, DATA, True, True)) == told(Truth.of(TID < 3))
    assert told(Truth.of(TID < 3)) == (spread(TID < 3), spread(TID >= 3), None, False, False)
    assert told(Truth(TID < 4, TID >= 3, DATA, True, True))[2:] == (DATA, True, True)
    assert told(Truth(True, True, DATA))[2:] == (DATA, False, False)
    assert (TRUE.yes, TRUE.no, FALSE.yes, FALSE.no) == (True, False, False, True)


def test_logic_on_tests_gives_every_outcome_that_their_own_allow():
    def outcomes(test):
        return {True} if not test.no else {False} if not test.yes else {False, True}

    tests = (TRUE, FALSE, Truth.of(True), Truth.of(False), Truth(True, True, DATA))
    for a, b in product(tests, repeat=2):
        pairs = list(product(outcomes(a), outcomes(b)))
        assert outcomes(a & b) == {x and y for x, y in pairs}
        assert outcomes(a | b) == {x or y for x, y in pairs}
        assert outcomes(a ^ b) == {x != y for x, y in pairs}
        assert outcomes(~a) == {not x for x in outcomes(a)}


def test_logic_keeps_the_worst_of_two_open_tests_and_the_identity_of_one():
    alike, apart = Truth(True, True, GIVEN), Truth(True, True, DATA, True, True)
    assert told(alike & apart) == told(apart & alike) == told(~apart) == told(apart)
    assert told(alike & alike) == told(alike)
    assert all(each is apart for each in (TRUE & apart, apart & TRUE, ~~apart, FALSE | apart))
    assert FALSE & apart is apart & FALSE is FALSE


def test_the_worst_cause_is_the_first_of_the_latest_origin():
    other = Cause(Origin.PARAMETER, 9)
    assert values.worst([ZERO, lost(BLOCK), lost(), lost(other), lost(LOOP), ZERO]) == GIVEN
    assert values.worst([ZERO, TRUE]) is None


def test_a_fresh_value_has_a_symbol_of_its_own_with_just_its_zero_bits():
    found = [values.fresh(DATA, 31, 3, 1) for _ in range(40)]
    assert told(found[0]) == told(about(3, 31, DATA, pointers=1))
    assert {each.symbol % 2**32 for each in found} == {2**31}
    assert len({each.symbol for each in found if each.symbol > 0}) == 40
    assert told(values.fresh(DATA)) == told(about(0, 0, DATA))
    assert told(values.fresh(DATA, 32, 3)) == told(values.fresh(DATA, 33, 3)) == told(exact(3))


@pytest.mark.parametrize(
    ("inputs", "result"),
    [
        ([exact(3), TRUE], about(cause=Cause(Origin.UNFOLLOWED, 9))),
        ([exact(TID)], lost(Cause(Origin.UNFOLLOWED, 9))),
        ([about(WARP, 4), Truth(True, True, DATA)], about(cause=DATA)),
        ([about(), Truth.of(TID < 3)], lost()),
        ([about(), Truth.of(TID < 32)], about()),
        ([Truth(True, True, DATA, True)], lost(DATA)),
        ([about(TID), about(cause=DATA)], lost(DATA)),
        ([lost(BLOCK), about(TID, cause=DATA)], lost(BLOCK)),
    ],
)
def test_an_operation_that_is_not_followed_is_uniform_if_its_inputs_are(inputs, result):
    assert told(values.opaque(iter(inputs), 9)) == told(result)


@pytest.mark.parametrize(
    ("value", "varying", "diverges"),
    [
        (about(cause=DATA), False, False),
        (about(TID), True, False),
        (lost(BOUND), True, False),
        (lost(Cause(Origin.SHAPE, 0)), True, True),
        (lost(DATA), True, True),
    ],
)
def test_only_what_is_worse_than_a_check_of_bounds_may_diverge(value, varying, diverges):
    assert told(values.undecided(value)) == (spread(True), spread(True), value.cause, varying, diverges)


@pytest.mark.parametrize(
    ("a", "b", "total"),
    [
        (exact(-1), exact(3), exact(2)),
        (ZERO, about(3), about(3)),
        (exact(TID), about(-3, 2), about(TID - 3, 2)),
        (about(3, 2), about(7, 4, DATA, 1), about(10, 2, symbol=9)),
        (about(0, 2, BLOCK), about(0, 2, DATA), about(0, 2, DATA, 10)),
        (about(TID, 2), about(-1, 2, symbol=-5), exact(TID - 1)),
        (POINTER, exact(4), Value(4, GIVEN, 7, 32, 1)),
        (POINTER, POINTER, Value(0, GIVEN, 14, 32, 2)),
        (lost(BLOCK), about(cause=DATA), lost(BLOCK)),
        (lost(BLOCK), lost(DATA), lost(DATA)),
    ],
)
def test_a_sum_in_either_order(a, b, total):
    assert with_symbol(values.add(a, b)) == with_symbol(values.add(b, a)) == with_symbol(total)


def test_adding_zero_gives_the_value_itself():
    assert values.add(ZERO, POINTER) is values.add(POINTER, ZERO) is POINTER


@pytest.mark.parametrize(
    ("value", "negative", "inverse"),
    [
        (exact(TID), exact(-TID), exact(~TID)),
        (about(6, 3), about(-6, 3, symbol=-5), about(-7, 3, symbol=-5)),
        (POINTER, about(symbol=-7), about(-1, symbol=-7)),
        (lost(), lost(), lost()),
    ],
)
def test_the_negative_and_the_inverse(value, negative, inverse):
    assert with_symbol(values.negative(value)) == with_symbol(negative)
    assert with_symbol(values.inverse(value)) == with_symbol(inverse)


@pytest.mark.parametrize(
    ("a", "factor", "result"),
    [
        (exact(TID), -3, exact(-(3 * TID))),
        (exact(7), 2, exact(14)),
        (about(TID, 1), 12, about(12 * TID, 3, symbol=15)),
        (about(3, 1), 2, about(6, 2)),
        (about(3, 1), -4, about(-12, 3, symbol=-5)),
        (about(3, 1), 1 << 30, about(3 << 30, 31)),
        (about(3, 2), 1 << 30, exact(3 << 30)),
        (about(3, 3), 1 << 30, exact(3 << 30)),
        (about(), 0x80000001, about(symbol=-5 * 0x7FFFFFFF)),
        (POINTER, 1, POINTER),
        (POINTER, 4, about(0, 2, symbol=7)),
        (lost(), 0, ZERO),
        (lost(), 1, lost()),
        (lost(), 2, lost()),
    ],
)
def test_a_product_with_a_number_scales_the_symbol(a, factor, result):
    found = values.multiply(a, exact(factor)), values.multiply(exact(factor), a)
    assert list(map(with_symbol, found)) == [with_symbol(result)] * 2


@pytest.mark.parametrize(
    ("a", "b", "result"),
    [
        (exact(TID), exact(TID), exact(TID * TID)),
        (about(), exact(TID), lost()),
        (about(TID, cause=DATA), about(), lost()),
        (lost(BLOCK), about(cause=DATA), lost(BLOCK)),
        (about(TID, 1), exact(4 * WARP), about(4 * WARP * TID, 3)),
        (about(8, 6), about(4, 3, DATA), about(32, 6, DATA)),
        (about(0, 3), about(4, 5), about(0, 5)),
        (about(0, 3), about(0, 5), about(0, 8)),
        (about(1, 3), about(1, 5), about(1, 3)),
        (about(0, 16), about(0, 16), ZERO),
        (POINTER, about(0, 5), about(0, 5)),
    ],
)
def test_any_other_product_is_as_aligned_as_its_terms(a, b, result):
    assert told(values.multiply(a, b)) == told(values.multiply(b, a)) == told(result)


@pytest.mark.parametrize(
    ("gap", "near"), [(0, True), (2**20 - 1, True), (2**20, False), (-(2**20), True), (-(2**20) - 1, False)]
)
@pytest.mark.parametrize("first", [0, 0x7654321])
def test_lanes_within_a_mebibyte_of_their_warps_first_share_their_upper_bits(first, gap, near):
    lanes = np.array([[1 << 30] * 32, [first] + [first + gap & WORD] * 31], np.uint64)
    assert values.lanes_share_upper_bits(Value(lanes)) is near
    assert values.lanes_share_upper_bits(about(first))
    assert not values.lanes_share_upper_bits(lost())


@pytest.mark.parametrize(
    ("value", "bits", "signed", "result"),
    [
        (lost(), 32, False, lost()),
        (POINTER, 0, False, POINTER),
        (exact(-16), 2, True, exact(-4)),
        (exact(-16), 2, False, exact(0x3FFFFFFC)),
        (exact(-16), 32, True, exact(-1)),
        (about(TID), 31, True, ZERO),
        (about(TID), 32, True, ZERO),
        (about(TID), 32, False, ZERO),
        (about(TID), 31, False, about()),
        (about(TID), 30, True, about()),
        (about(TID), 24, False, about()),
        (about(TID), 23, False, lost()),
        (about(TID << 20), 32, False, lost()),
        (about(TID << 20), 24, False, lost()),
        (about(TID << 20, 7), 2, False, lost()),
        (about(TID - 8, 7), 2, False, about((TID >> 2) - 2, 5)),
        (about(TID, 3), 3, False, about(TID >> 3)),
        (about(TID, 3), 4, False, lost()),
        (about(TID, 5), 6, False, about()),
        (about(TID, 4), 6, False, lost()),
        (POINTER, 2, False, about()),
    ],
)
def test_a_shift_to_the_right(value, bits, signed, result):
    assert told(values.shift_right(value, bits, signed)) == told(result)


def test_a_shift_of_zero_bits_only_divides_the_symbol_and_has_no_sign_unless_asked():
    assert with_symbol(values.shift_right(about(0, 7), 3)) == with_symbol(about(0, 4))
    assert values.shift_right(exact(-1), 31).lanes == 1


def by_table(table, a, b, c):
    result = 0
    for row in range(8):
        if table >> row & 1:
            result = result | (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
    return result & WORD


def test_every_truth_table_on_numbers():
    for table in range(256):
        found = values.logic(table, [exact(0xF0F0F0F0), exact(0xCCCCCCCC), exact(0xAAAAAAAA)], 9)
        assert (found.lanes, found.cause) == (table * 0x01010101, None)


AND, OR, XOR, AND_OR, CHOOSE = 0xC0, 0xFC, 0x3C, 0xEA, 0xCA


@pytest.mark.parametrize(
    ("table", "inputs", "result"),
    [
        (0xCC, [lost(), exact(TID), about()], exact(TID)),
        (OR, [lost(), exact(-1), ZERO], exact(-1)),
        (AND, [lost(), exact(1), ZERO], lost()),
        (AND, [about(TID, 4), exact(15), ZERO], exact(TID & 15)),
        (AND, [about(TID, 4), exact(31), ZERO], lost()),
        (AND, [about(TID, 5), exact(0x3F), ZERO], about(TID, 5)),
        (AND, [about(TID, 5), exact(0xF00), ZERO], about(0, 8)),
        (AND, [about(0, 2), exact(TID), ZERO], lost()),
        (AND, [about(0, 5), exact(TID), ZERO], about(0, 5)),
        (AND, [POINTER, exact(0xF0), ZERO], about(0, 4)),
        (AND, [about(0, 3), about(0, 6, DATA), ZERO], about(0, 3, DATA)),
        (OR, [about(0, 3), about(0, 6, DATA), ZERO], about(0, 3, DATA)),
        (OR, [about(0, 4), exact(TID), ZERO], lost()),
        (AND_OR, [about(), exact(0x300), exact(TID)], about(TID, 8)),
        (0x6A, [about(), exact(0x300), exact(TID << 4)], lost()),
        (XOR, [about(0, 5), exact(TID), ZERO], about(TID, 5)),
        (XOR, [about(0, 4), exact(TID), ZERO], lost()),
        (CHOOSE, [exact(TID), about(), about(cause=DATA)], lost(DATA)),
        (XOR, [about(TID << 4, 9), exact(0x80), ZERO], about(TID << 4 ^ 0x80, 9)),
        # A flip between two buffers is taken to move all lanes alike.
        (XOR, [about(TID, 2), exact(0x80), ZERO], about(TID ^ 0x80, 2)),
        (XOR, [about(0x80, 9), exact(TID << 8), ZERO], about(TID << 8 ^ 0x80, 7)),
        (XOR, [exact(TID << 8), about(0, 7), ZERO], about(TID << 8, 7)),
        (XOR, [exact(TID << 8), about(0, 6), ZERO], lost()),
        (XOR, [about(TID, 2), exact(0x40), ZERO], lost()),
        (XOR, [about(TID, 2), exact(TID << 7), ZERO], lost()),
        (OR, [about(TID, 2), exact(0x80), ZERO], lost()),
        (0x30, [about(TID, 2), exact(0x80), ZERO], lost()),
    ],
)
def test_logic_on_what_is_partly_known(table, inputs, result):
    assert told(values.logic(table, inputs, 9)) == told(result)


@pytest.mark.parametrize(
    ("table", "other", "lanes"), [(AND, ~7, TID & 0x38), (OR, 15, TID | 15), (XOR, 9, TID ^ 9)]
)
def test_an_unknown_part_that_passes_whole_keeps_its_symbol(table, other, lanes):
    value = about(TID, 4).under((TRUE, ZERO))
    for inputs in ([value, exact(other), ZERO], [exact(other), value, ZERO]):
        found = values.logic(table, inputs, 9)
        assert (with_symbol(found), found.guarded) == (with_symbol(about(lanes, 4)), None)


def test_what_logic_claims_holds_for_any_unknown_parts():
    rng = random.Random(1)
    pool = [exact(each) for each in (0, -1, 0x1F, 0xF00, -16, TID, TID << 3, WARP << 6)]
    pool += [about(lanes, bits) for lanes in (0, 0x150, TID) for bits in (0, 3, 5, 8)]
    for _ in range(1200):
        table, inputs = rng.choice([AND, OR, AND_OR, rng.randrange(62, 256)]), rng.choices(pool, k=3)
        if (found := values.logic(table, inputs, 9)).lanes is not None:
            real = (TID * 0 + each.lanes + (rng.getrandbits(32) << each.aligned & WORD) for each in inputs)
            rest = by_table(table, *real) + TID * 0 - found.lanes & WORD
            assert (rest == rest[:, :1]).all(), (table, inputs)
            assert not (rest % (1 << found.aligned)).any(), (table, inputs)


def test_values_are_the_same_only_with_equal_lanes_and_symbols():
    unknown = lost()
    assert values.same(unknown, unknown)
    assert values.same(about(TID, 20), about(TID + 0, 20))
    assert values.same(exact(1000), exact(TID * 0 + 1000))
    others = [lost(), unknown, about(TID), about(TID, symbol=6), about(TID | 1), exact(TID)]
    assert not any(values.same(a, b) for a, b in product(others, repeat=2) if a is not b)


def test_a_value_keeps_the_first_reason_for_being_mixed():
    plain, first, second = about(3, 2, pointers=1), *(replace(ZERO, mixed_by=by) for by in (BLOCK, LOOP))
    assert values.marked(plain, ZERO) is plain
    assert values.marked(first, second, by=DATA) is first
    assert values.marked(plain, ZERO, first, second, by=DATA).mixed_by == BLOCK
    assert with_symbol(found := values.marked(plain, ZERO, by=DATA)) == with_symbol(plain)
    assert found.mixed_by == values.negative(found).mixed_by == found.under(None).mixed_by == DATA
    assert values.either(plain, found, LOOP).mixed_by == DATA


@pytest.mark.parametrize(
    ("a", "b", "active", "result"),
    [
        (exact(TID), exact(TID), True, exact(TID)),
        (lost(BLOCK), about(cause=DATA), True, lost(BLOCK)),
        (about(cause=DATA), lost(BLOCK), True, lost(BLOCK)),
        (exact(5), exact(29), True, about(5, 3, LOOP)),
        (exact(TID + 48), exact(TID), True, about(TID + 48, 4, LOOP)),
        (exact(0), exact(TID), True, lost(LOOP)),
        (exact(TID), exact(TID | 31), TID % 32 >= 30, lost(LOOP)),
        (exact(0), exact(16 - 12 * WARP), True, about(0, 2, LOOP)),
        (exact(0), exact(16 - 12 * WARP), TID < 32, about(0, 4, LOOP)),
        (exact(0), exact(TID), TID == 40, about(0, 3, LOOP)),
        (exact(0), exact(TID), TID == 0, about(0, 31, LOOP)),
        (about(0, 3), exact(16), True, about(0, 3)),
        (exact(8), about(0, 3), True, about(8, 3)),
        (about(0, 3), exact(4), True, about(0, 2, LOOP)),
        (about(0, 5, DATA), about(0, 3), True, about(0, 3)),
        (POINTER, replace(POINTER, symbol=9), True, about(0, 31, LOOP, pointers=1)),
        (POINTER, exact(16), True, about()),
        (exact(16), POINTER, True, about(16)),
    ],
)
def test_one_of_two_values_for_a_whole_warp(a, b, active, result):
    assert told(values.either(a, b, LOOP, active)) == told(result)


def test_all_lanes_count_unless_the_active_ones_are_given():
    assert told(values.either(ZERO, exact(TID), LOOP)) == LOOP


FEW, FIRST_WARP = Truth.of(TID < 3), Truth.of(TID < 32)
ALIKE, CHECK = Truth(True, True, GIVEN), Truth(True, True, GIVEN, True)


@pytest.mark.parametrize(
    ("test", "a", "b", "result", "mixed_by"),
    [
        (TRUE, exact(1), lost(), exact(1), None),
        (FALSE, lost(), exact(2), exact(2), None),
        (CHECK, exact(1), exact(1), exact(1), None),
        (FEW, lost(BLOCK), about(cause=DATA), lost(BLOCK), None),
        (CHECK, about(cause=DATA), lost(BLOCK), lost(BLOCK), BOUND),
        (FEW, exact(TID), exact(3), exact(np.minimum(TID, 3)), None),
        (FEW, about(TID, 20), about(3, 20), about(np.minimum(TID, 3), 20), None),
        (FEW, about(), exact(3), lost(), None),
        (FEW, exact(3), about(), lost(), None),
        (FIRST_WARP, about(0, 4), about(1, 2, DATA), about(WARP, 2, DATA), None),
        (FIRST_WARP, POINTER, replace(POINTER, symbol=9), about(0, 31, pointers=1), None),
        (FIRST_WARP, POINTER, ZERO, about(), None),
        (FIRST_WARP, ZERO, POINTER, about(), None),
        (ALIKE, exact(TID), exact(TID + 8), about(TID, 3), None),
        (CHECK, exact(TID), exact(TID + 8), about(TID, 3, BOUND), BOUND),
        (Truth(True, True, DATA, True, True), exact(0), exact(8), lost(DATA), DATA.in_comparison),
        (ALIKE & FIRST_WARP, exact(8), exact(WARP), about(8 - 7 * WARP, 3), None),
        (ALIKE | FIRST_WARP, exact(8 * WARP + 1), exact(WARP), about(8 * WARP + 1, 3), None),
        (FEW, exact(TID), Value(3, mixed_by=BOUND), exact(np.minimum(TID, 3)), BOUND),
    ],
)
def test_a_choice_by_a_test(test, a, b, result, mixed_by):
    found = values.select(test, a, b)
    assert (told(found), found.mixed_by) == (told(result), mixed_by)


def test_a_decided_choice_is_not_mixed_by_the_value_that_it_drops():
    mixed = Value(3, mixed_by=BOUND)
    assert values.select(TRUE, POINTER, mixed) is values.select(FALSE, mixed, POINTER) is POINTER
