"""Comparisons over a block of two warps, against Python's own."""

import operator
from itertools import product

import numpy as np
import pytest

from sassview.analysis.addresses import comparisons
from sassview.analysis.addresses.values import FALSE, TRUE, Cause, Origin, Truth, Value
from sassview.sass.semantics.build import AT_LEAST, AT_MOST, EQUAL, GREATER, LESS, UNEQUAL

TID = np.arange(64, dtype=np.uint64).reshape(2, 32)
BLOCK, GIVEN, DATA = Cause(Origin.BLOCK, 1), Cause(Origin.PARAMETER, 2), Cause(Origin.DATA, 3)
RELATIONS = {LESS: operator.lt, EQUAL: operator.eq, GREATER: operator.gt}
RELATIONS |= {AT_MOST: operator.le, UNEQUAL: operator.ne, AT_LEAST: operator.ge}
EDGES = (0, 1, 1000, 2**30, 2**31 - 1, 2**31, 2**32 - 1)
INDEX = Value(TID, BLOCK, 64, 6)  # 64 × blockIdx.x + threadIdx.x


def spread(lanes):
    return np.broadcast_to(lanes, TID.shape).tolist()


def told(test):
    return spread(test.yes), spread(test.no), test.cause, test.varying, test.may_diverge


def either_way(cause, varying, diverges):
    return spread(True), spread(True), cause, varying, diverges


def as_number(bits, width, signed):
    return bits - 2**width if signed and bits >= 2 ** (width - 1) else bits


def test_only_what_has_no_cause_is_exact():
    assert comparisons.exact(Value(TID), TRUE)
    assert not comparisons.exact(Value(TID), INDEX)


def test_every_truth_table_gives_its_own_bits():
    rows = np.arange(8)
    inputs = [Truth.of(rows & bit > 0) for bit in (4, 2, 1)]
    for table in range(256):
        found = comparisons.look_up(table, inputs)
        assert np.all(found.yes == (table >> rows & 1)), table
        assert np.all(found.yes != found.no), table


def test_an_open_first_input_leaves_a_table_open_only_where_it_matters():
    unknown = Truth(True, True, DATA)
    for table, (row, other) in product(range(16), enumerate((FALSE, TRUE))):
        halves = table & 3, table >> 2
        if halves[0] == halves[1] or 3 in halves or 0 in halves:
            outcomes = {half >> row & 1 for half in halves}
            found = comparisons.look_up(table, [unknown, other])
            assert (found.yes, found.no) == (1 in outcomes, 0 in outcomes), table
    for table, row in product([0xF6, 0x6F, 0x66], [1, 2]):
        assert not comparisons.look_up(table, [unknown, Truth.of(row == 2), Truth.of(row == 1)]).no


@pytest.mark.parametrize(("relation", "holds"), RELATIONS.items())
def test_exact_values_and_those_with_one_unknown_part_are_decided(relation, holds):
    for a, b, signed in product(EDGES, EDGES, (False, True)):
        found = comparisons.compare(relation, Value(a), Value(b), signed)
        assert (found.yes, found.cause) == (holds(as_number(a, 32, signed), as_number(b, 32, signed)), None)
        # Offsets from one unknown number may be negative, whatever the comparison's type.
        found = comparisons.compare(relation, Value(a, GIVEN, int("999"), 0), Value(b, GIVEN, 999, 0), signed)
        assert (found.yes, found.cause) == (holds(as_number(a, 32, True), as_number(b, 32, True)), None)


def test_a_comparison_has_no_sign_unless_asked():
    assert comparisons.compare(LESS, Value(1), Value(2**31)).yes


@pytest.mark.parametrize(("relation", "holds"), RELATIONS.items())
@pytest.mark.parametrize("bound", [0, 8, 63, TID ^ 1])
def test_an_index_in_the_grid_has_the_outcomes_of_the_first_block_and_of_the_others(relation, holds, bound):
    for order in (1, -1):
        first, later = (holds(*(TID + 64 * block, bound)[::order]) for block in (0, 1))
        found = comparisons.compare(relation, *(INDEX, Value(bound))[::order])
        is_open = bool((first != later).any())
        assert told(found)[:2] == (spread(first | later), spread(~first | ~later))
        assert told(found)[2:] == (BLOCK if is_open else None, is_open, False)


def test_an_index_with_the_smallest_symbol_and_the_widest_block_is_still_one():
    assert spread(comparisons.compare(LESS, Value(TID, BLOCK, 1, 6), Value(8)).yes) == spread(TID < 8)
    wide = Value(2**32 - 1 - TID, BLOCK, 1, 32)
    assert spread(comparisons.compare(AT_MOST, wide, Value(2**32 - 1)).no) == spread(True)
    assert spread(comparisons.compare(EQUAL, Value(TID, BLOCK, 1, 32), Value(2**32 - 1)).yes) == spread(False)


@pytest.mark.parametrize(
    ("relation", "a", "b", "outcome"),
    [
        (LESS, INDEX, Value(64), (BLOCK, True, False)),
        (LESS, Value(TID, BLOCK, 32, 5), Value(8), (BLOCK, True, False)),
        (LESS, Value(TID + 64, BLOCK, 64, 6), Value(TID // 2 + 64), (BLOCK, True, False)),
        (LESS, Value(TID, BLOCK, -64, 6), Value(8), (BLOCK, True, False)),
        (LESS, Value(TID, GIVEN, 64, 6), Value(8), (GIVEN, True, False)),
        (LESS, Value(3, BLOCK, 64, 6), Value(8), (BLOCK, False, False)),
        (LESS, Value(None, BLOCK), Value(8), (BLOCK, True, False)),
        (LESS, INDEX, Value(8, GIVEN, 5, 0), (GIVEN, True, False)),
        (LESS, Value(8), Value(None, DATA), (DATA, True, True)),
        (GREATER, Value(TID), Value(0, GIVEN, 5, 0), (GIVEN, True, False)),
        (EQUAL, Value(TID), Value(0, GIVEN, 5, 0), (GIVEN, True, True)),
        (UNEQUAL, Value(TID), Value(0, GIVEN, 5, 0), (GIVEN, True, True)),
        (EQUAL, Value(TID), Value(TID, GIVEN, 5, 0), (GIVEN, False, False)),
        (EQUAL, Value(TID), Value(0, DATA, 5, 0), (DATA, True, True)),
        (EQUAL, Value(None, GIVEN.in_comparison), Value(0), (GIVEN.in_comparison, True, False)),
    ],
)
def test_any_other_comparison_may_go_either_way(relation, a, b, outcome):
    assert told(comparisons.compare(relation, a, b)) == either_way(*outcome)


@pytest.mark.parametrize(("relation", "holds"), RELATIONS.items())
def test_pairs_compare_as_numbers_of_64_bits(relation, holds):
    numbers = [(high, low) for high in (0, 1, 2**31) for low in (0, 2**31)]
    for a, b, signed in product(numbers, numbers, (False, True)):
        lower = Truth.of(holds(a[1], b[1]))
        found = comparisons.compare_upper(relation, Value(a[0]), Value(b[0]), signed, lower, 9)
        assert found.yes == holds(*(as_number(high << 32 | low, 64, signed) for high, low in (a, b)))


@pytest.mark.parametrize(
    ("upper", "lower", "outcome"),
    [
        (Value(0, GIVEN, 5, 0), TRUE, (GIVEN, False, False)),
        (Value(0, GIVEN, 5, 0), Truth(True, True, BLOCK, True), (GIVEN, True, False)),
        (Value(0, GIVEN, 5, 0), Truth(True, True, BLOCK, True, True), (GIVEN, True, True)),
        (Value(None, BLOCK), Truth(True, True, DATA), (DATA, True, False)),
        (Value(None, DATA), TRUE, (DATA, True, True)),
    ],
)
def test_an_unknown_upper_word_leaves_a_pair_open(upper, lower, outcome):
    assert told(comparisons.compare_upper(LESS, upper, Value(0), False, lower, 9)) == either_way(*outcome)
