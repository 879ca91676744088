"""Paddings and swizzles for one warp's accesses, with the banks worked out by hand."""

import numpy as np
import pytest

from sassview.analysis.addresses.execution import Visit
from sassview.analysis.addresses.values import Cause, Origin, Value
from sassview.analysis.memory import accesses, remedies
from sassview.analysis.memory.remedies import Remedy
from support import sass

LANE = np.arange(32, dtype=np.uint64).reshape(1, 32)
GIVEN = Cause(Origin.PARAMETER, 0)
COLUMN, ROW, ANY = 128 * LANE, 4 * LANE, 0 * LANE
WORD, BYTE, WIDE = "LDS R4, [R2]", "LDS.U8 R4, [R2]", "LDS.128 R4, [R2]"
COPY = "LDGSTS.E.BYPASS.128 [R2], [R4.64]"
BOTH = [(128, 4, 4), (128, 4, 0)]


def about(lanes, aligned):
    return Value(lanes, GIVEN, 1 << aligned, aligned)


def columns(rows):
    """A warp reads neighbouring words in each of so many lines."""
    return 128 * (LANE % rows) + 4 * (LANE // rows)


def find(*rows, at=0, lanes=LANE < 32):
    """A row is the address of a load of a word, or an instruction with its addresses."""
    rows = [each if isinstance(each, tuple) else (WORD, each) for each in rows]
    analysis, visits = sass.analyse("\n".join([*(each[0] for each in rows), "EXIT"])), []
    for row, (_, *addresses) in enumerate(rows):
        addresses = [each if isinstance(each, Value) else Value(each & 0xFFFFFFFF) for each in addresses]
        if addresses:
            active = np.broadcast_to(lanes, np.shape(addresses[0].lanes) or (1, 32))
            visits.append(Visit(row, addresses, active.any(1), active, active, None))
    found = accesses.of(analysis.listing, analysis.flow, visits)
    return remedies.find(found[at], found)


def layouts(*rows, **options):
    return [each[:3] for each in find(*rows, **options)]


@pytest.mark.parametrize(
    ("remedy", "rows", "moves"),
    [
        (Remedy(192, 4, 12), 32, {0: 0, 191: 191, 192: 204, 580: 616}),
        (Remedy(64, 16), 4, {8: 8, 64: 80, 84: 68, 192: 240, 256: 256, 320: 336}),
        (Remedy(256, 16), 8, {256: 272, 1792: 1904, 2048: 2048}),
    ],
)
def test_where_a_layout_puts_each_byte(remedy, rows, moves):
    assert (remedy.rows, {each: remedy.moved(each) for each in moves}) == (rows, moves)
    assert (remedy.tried, remedy.removed, remedy.left) == (0, (), ())


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([COLUMN, ROW], BOTH),
        ([COLUMN + 20, ROW + 20], BOTH),
        ([COLUMN - 520, ROW - 520], BOTH),
        ([3968 - COLUMN], BOTH),
        ([(BYTE, COLUMN)], BOTH),
        ([2 * COLUMN], [(256, 4, 4), (256, 4, 0)]),
        ([64 * LANE], [(64, 4, 4), (128, 4, 0)]),
        ([192 * LANE], [(192, 4, 4)]),
        ([8 * LANE], [(8, 4, 4), (128, 4, 0)]),
        ([8 * LANE, ROW], BOTH),
        ([(WIDE, COLUMN)], [(128, 16, 16), (128, 16, 0)]),
        ([(WIDE, 32 * LANE)], [(32, 16, 16), (128, 16, 0)]),
        ([(WIDE, 48 * (LANE // 2) + 1280 * (LANE % 2))], [(1232, 16, 64)]),
        ([columns(16)], [(128, 4, 8), (128, 8, 0)]),
        ([columns(8)], [(128, 4, 16), (128, 16, 0)]),
        ([columns(4)], [(128, 4, 32)]),
        ([columns(2)], []),
        ([np.vstack([ANY, 2 * COLUMN])], [(256, 4, 4), (256, 4, 0)]),
        # Either would put this diagonal into one bank.
        ([COLUMN, 124 * LANE], []),
        # A padding would move a copy's lines apart.
        ([(WIDE, COLUMN), (COPY, 16 * LANE, about(16 * LANE, 7))], [(128, 16, 0)]),
        ([(WIDE, COLUMN), (COPY, 16 * LANE, about(16 * LANE, 5))], []),
    ],
)
def test_the_first_padding_and_swizzle_that_remove_a_conflict_and_harm_nothing(rows, expected):
    assert layouts(*rows) == expected


def test_idle_lanes_have_no_part_in_the_pitch():
    assert layouts(COLUMN, lanes=LANE % 2 == 0) == [(256, 4, 4), (256, 4, 0)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([COLUMN, about(ROW, 7)], BOTH),
        ([COLUMN, about(ROW, 2)], []),
        ([COLUMN, about(ANY, 4)], BOTH),
        ([COLUMN, about(ANY, 3)], BOTH[:1]),
        ([COLUMN, about(ANY, 31)], BOTH),
        ([about(COLUMN, 7), ROW + 8192], BOTH),
        ([192 * LANE, about(ANY, 2)], [(192, 4, 4)]),
        ([192 * LANE, about(ANY, 3)], []),
        ([192 * LANE, about(ANY, 31)], []),
        ([COLUMN, Value(None, GIVEN)], []),
        ([COLUMN, ("LD.E R4, [R2.64]", ROW)], []),
        ([COLUMN, ("LDG.E R4, [R2.64]", Value(None, GIVEN))], BOTH),
        ([COLUMN, (WORD,)], BOTH),
    ],
)
def test_a_layout_must_hold_wherever_an_unknown_part_puts_an_access(rows, expected):
    assert layouts(*rows) == expected


def test_an_unknown_address_rules_out_a_remedy_even_in_a_lone_lane():
    assert find(ROW, Value(None, GIVEN), lanes=LANE == 0) == []


@pytest.mark.parametrize(
    ("others", "tried"),
    [
        ([4996 + ROW], 1),
        ([4992 + ROW], 2),
        ([896 + ROW], 1),
        ([900 + ROW], 2),
        ([4992 + ROW, 5116 + ANY], 3),
        ([4992 + ROW, 5120 + ANY], 2),
        ([4996 + ROW, 5116 + ANY], 1),
        ([896 + ROW, 900 + ANY], 1),
        ([772 + ANY, 772 + 256 * (LANE // 31) + 4 * (LANE // 31), 9000 + ANY], 3),
        ([about(9000 + ANY, 7)], 2),
    ],
)
def test_an_array_is_all_that_overlaps(others, tried):
    """The column takes the bytes from 1024 up to 4996."""
    assert {each.tried for each in find(1024 + COLUMN, *others)} == {tried}


@pytest.mark.parametrize(
    ("rows", "at", "expected"),
    [
        ([ROW, COLUMN, COLUMN + 4], 1, [Remedy(*each, 3, (1, 2), ()) for each in BOTH]),
        ([columns(2), COLUMN], 1, [Remedy(*each, 2, (1,), (0,)) for each in BOTH]),
        ([columns(2), COLUMN], 0, []),
        ([128 * (LANE % 2), columns(2)], 0, [Remedy(*each, 2, (0,), (1,)) for each in BOTH]),
        ([128 * (LANE % 2), columns(4)], 0, [Remedy(128, 4, 32, 2, (0, 1), ())]),
    ],
)
def test_the_remedies_that_leave_the_fewest_conflicts_name_them(rows, at, expected):
    assert find(*rows, at=at) == expected


@pytest.mark.parametrize(("patterns", "expected"), [(1500, BOTH), (1501, [])])
def test_an_array_with_too_many_patterns_is_not_tried(patterns, expected):
    warps = np.arange(patterns - 1, dtype=np.uint64)[:, None] + ANY
    assert layouts(COLUMN, (BYTE, warps), lanes=LANE < 2) == expected
