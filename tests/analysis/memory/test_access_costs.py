"""From the visits of one instruction to its cost, for a block of two warps. Costs are counted by hand."""

from dataclasses import replace

import numpy as np
import pytest

from sassview.analysis.addresses.execution import Visit
from sassview.analysis.addresses.values import Cause, Origin, Value
from sassview.analysis.memory import accesses
from sassview.analysis.memory.accesses import Sample
from sassview.analysis.memory.counting import Rule
from sassview.sass.semantics.effects import Space
from support import sass

TID = np.arange(64, dtype=np.uint64).reshape(2, 32)
LANE, WARP, ALL = TID % 32, TID // 32, TID < 64
GIVEN, DATA, HERE = Cause(Origin.PARAMETER, 3), Cause(Origin.DATA, 4), Cause(Origin.UNFOLLOWED, 0)
BOUND, LOST = GIVEN.in_comparison, Value(None, DATA)
LDS, LDG, LDL, GENERIC = "LDS R4, [R2]", "LDG.E R4, [R2.64]", "LDL R4, [R2]", "LD.E R4, [R2.64]"
COPY, BYPASS = "LDGSTS.E.128 [R2], [R4.64]", "LDGSTS.E.BYPASS.128 [R2], [R4.64]"


def about(lanes, aligned, cause=GIVEN, mixed_by=None):
    return Value(lanes, cause, 1 << aligned, aligned, mixed_by=mixed_by)


def visit(*addresses, lanes=ALL, reading=None, warps=(True, True), doubt=None, spaces=()):
    addresses = [each if isinstance(each, Value) else Value(each) for each in addresses]
    reading = lanes if reading is None else reading
    return Visit(0, addresses, np.array(warps), lanes, reading, doubt, frozenset(spaces))


def costs(text, *visits):
    analysis = sass.analyse(f"{text}\nEXIT")
    return accesses.of(analysis.listing, analysis.flow, visits)


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        (LDS, [("shared", Rule.LOAD, 4, "wavefront")]),
        ("STS.64 [R2], R4", [("shared", Rule.STORE, 8, "wavefront")]),
        ("LDSM.16.M88 R4, [R2]", [("shared", Rule.STORE, 16, "wavefront")]),
        ("ATOMS.ADD R4, [R2], R5", [("shared", Rule.EACH_LANE, 4, "wavefront")]),
        ("ATOMS.POPC.INC.32 RZ, [R2+URZ]", [("shared", Rule.STORE, 4, "wavefront")]),
        (LDG, [("global", Rule.SECTORS, 4, "sector")]),
        (LDL, [("local", Rule.LOCAL, 4, "sector")]),
        ("LDC R4, c[0x3][R2]", [("constant", Rule.CONSTANT, 4, "request")]),
        (GENERIC, [("generic", Rule.LOAD, 4, "sector")]),
        (COPY, [("shared", Rule.EACH_LANE, 16, "wavefront"), ("global", Rule.SECTORS, 16, "sector")]),
    ],
)
def test_each_instruction_has_its_rule_and_no_cost_if_no_thread_gets_there(text, kinds):
    found = costs(text)
    assert [(each.space, each.rule, each.width, each.unit) for each in found] == kinds
    assert {(each.runs, each.may_be_shared, each.transactions, each.excess) for each in found} == {
        (False, False, None, 1)
    }


@pytest.mark.parametrize(
    ("text", "visits", "bounds", "cause", "worst"),
    [
        (LDS, [visit(4 * TID)], (1, 1, 1), None, 0),
        (LDS, [visit(8 * TID << WARP)], (3, 3, 1), None, 3),
        (LDS, [visit(128 * TID), visit(8 * TID), visit(8 * TID)], (12, 12, 1), None, 31),
        (LDS, [visit(128 * TID, lanes=TID < 6)], (3, 3, 0.5), None, 5),
        (LDS, [visit(128 * TID, lanes=TID < 6, warps=(True, False))], (6, 6, 1), None, 5),
        (LDS, [visit(about(8 * TID, 0))], (2, 2, 1), None, 1),
        ("LDS.U8 R4, [R2]", [visit(about(LANE % 2 * 125, 0))], (1, 2, 1), GIVEN, 1),
        ("LDSM.16.M88 R4, [R2]", [visit(128 * TID)], (8, 8, 1), None, 7),
        ("LDSM.16.M88.2 R4, [R2]", [visit(32 * TID)], (4, 4, 2), None, 2),
        (LDG, [visit(0)], (1, 1, 1), None, 0),
        (LDG, [visit(8 * TID)], (8, 8, 4), None, 4),
        (LDG, [visit(about(4 * TID, 5))], (4, 4, 4), None, 0),
        (LDG, [visit(about(4 * TID, 4))], (4, 5, 4), GIVEN, 1),
        (LDG, [visit(about(4 * TID, 4)), visit(about(4 * TID, 2, DATA))], (4, 5, 4), GIVEN, 1),
        (LDG, [visit(Value(4 * TID + 4, GIVEN, 1, 32, 1))], (5, 5, 4), None, 1),
        (LDG, [visit(8 * TID, doubt=DATA)], (1, 8, 1), DATA, 4),
        (LDS, [visit(8 * TID, doubt=DATA, lanes=TID < 32)], (0.5, 1, 0.5), DATA, 1),
        (LDS, [visit(4 * TID, doubt=DATA)], (1, 1, 1), None, 0),
        (LDS, [visit(LOST)], None, DATA, None),
        (LDS, [visit(LOST, lanes=TID < 2)], None, DATA, None),
        (LDS, [visit(LOST, lanes=LANE == 7)], (1, 1, 1), None, 0),
        (LDG, [visit(LOST, lanes=TID == 7)], (0.5, 0.5, 0.5), None, 0),
        (LDL, [visit(LOST, lanes=TID == 7)], None, DATA, None),
        (LDS, [visit()], None, HERE, None),
        (LDS, [visit(0, 0)], None, HERE, None),
        ("STAS.64 [R2.64], R4", [visit(8 * TID)], None, HERE, None),
        (GENERIC, [visit(16 * TID)], None, HERE, 3),
        (GENERIC, [visit(16 * TID, spaces=[Space.GLOBAL])], (16, 16, 4), None, 12),
        (GENERIC, [visit(0, spaces=[Space.GLOBAL]), visit(0, spaces=[Space.SHARED])], None, HERE, 0),
        ("LDC R4, c[0x0][R2]", [visit(4 * (TID % 3))], (3, 3, 1), None, 2),
        ("LDC R4, c[0x3][R2]", [visit(4)], (1, 1, 1), None, 0),
    ],
)
def test_the_figures_are_means_over_the_warps_that_come(text, visits, bounds, cause, worst):
    [access] = costs(text, *visits)
    assert (access.bounds, access.cause, access.worst, access.runs) == (bounds, cause, worst, True)
    assert access.transactions == (bounds[0] if bounds and not cause else None)
    assert access.excess == (bounds[0] / bounds[2] if bounds else 1)


def test_an_access_whose_guard_holds_in_no_lane_is_free():
    [access] = costs(LDS, visit(0, lanes=~ALL))
    assert (access.transactions, access.excess) == (0, 1)


def test_the_excess_need_not_be_whole():
    assert costs(LDG, visit(4 * TID + 4))[0].excess == 1.25


@pytest.mark.parametrize(
    ("text", "address", "lanes", "cause"),
    [
        (LDS, about(4 * TID, 7, mixed_by=BOUND), ALL, None),
        (LDS, about(4 * TID, 8, mixed_by=BOUND), LANE < 5, None),
        (LDS, about(4 * TID, 6, mixed_by=BOUND), ALL, BOUND),
        (LDS, about(TID // 2 * 4, 7, mixed_by=BOUND), ALL, BOUND),
        (LDS, about(4 * TID, 2, mixed_by=BOUND), LANE == 3, None),
        (LDS, about(4 * TID, 2, mixed_by=BOUND), TID < 2, BOUND),
        (LDS, replace(LOST, mixed_by=BOUND), ALL, DATA),
        (GENERIC, about(4 * TID, 6, mixed_by=BOUND), ALL, BOUND),
        (LDG, about(4 * TID, 6, mixed_by=BOUND), ALL, None),
    ],
)
def test_a_warp_that_a_check_of_bounds_parts_counts_if_its_banks_may_change(text, address, lanes, cause):
    [access] = costs(text, visit(address, lanes=lanes))
    assert (access.cause, access.bounds is None) == (cause, cause is not None)


@pytest.mark.parametrize(
    ("text", "one", "shared", "source"),
    [
        (COPY, visit(16 * TID, 32 * TID, reading=LANE < 8), ((4, 4, 4), None), ((8, 8, 4), None)),
        (COPY, visit(16 * TID, LOST), ((4, 4, 4), None), (None, DATA)),
        (COPY, visit(16 * TID), (None, HERE), (None, HERE)),
        (BYPASS, visit(16 * TID, 16 * TID), ((4, 4, 4), None), ((16, 16, 16), None)),
        (BYPASS, visit(16 * TID, 16 * TID, reading=LANE < 8), ((1, 1, 1), None), ((4, 4, 4), None)),
        (BYPASS, visit(16 * TID, 16 * TID + 32), ((8, 8, 5), None), ((16, 16, 16), None)),
        (BYPASS, visit(16 * TID, 128 * TID), ((32, 32, 32), None), ((32, 32, 16), None)),
        (BYPASS, visit(128 * TID, 0), ((32, 32, 4), None), ((32, 32, 16), None)),
        (BYPASS, visit(128 * TID, 0, reading=LANE < 9), ((9, 9, 2), None), ((9, 9, 5), None)),
        (BYPASS, visit(32 * TID, about(16 * TID, 7)), ((8, 32, 4), HERE), ((32, 32, 16), None)),
        (BYPASS, visit(16 * TID, about(16 * TID, 6)), ((4, 8, 4), GIVEN), ((16, 16, 16), None)),
        (BYPASS, visit(about(16 * TID, 4), 16 * TID), ((4, 32, 4), GIVEN), ((16, 32, 16), GIVEN)),
        (BYPASS, visit(16 * TID, LOST), (None, DATA), (None, DATA)),
        (BYPASS, visit(LOST, about(16 * TID, 7)), (None, DATA), (None, DATA)),
    ],
)
def test_the_two_sides_of_a_copy(text, one, shared, source):
    assert [(each.bounds, each.cause) for each in costs(text, one)] == [shared, source]


def test_only_the_shared_side_of_a_copy_past_l1_keeps_its_source():
    one = visit(16 * TID, 32 * TID, reading=LANE < 8)
    found = [each.samples[0] for text in (BYPASS, COPY) for each in costs(text, one)]
    assert [each.source for each in found] == [one.addresses[1], None, None, None]
    assert [each.lanes.sum() for each in found] == [16, 16, 64, 16]


@pytest.mark.parametrize(
    ("text", "spaces", "may"),
    [
        (LDS, [], True),
        (LDG, [], False),
        (GENERIC, [], True),
        (GENERIC, [Space.SHARED], True),
        (GENERIC, [Space.GLOBAL, Space.SHARED], True),
        (GENERIC, [Space.GLOBAL, Space.LOCAL], False),
    ],
)
def test_what_may_go_to_shared_memory(text, spaces, may):
    assert costs(text, visit(0, spaces=spaces))[0].may_be_shared is may


def test_a_parameter_that_is_read_through_a_register_is_no_access():
    assert costs("LDC R4, c[0x0][R2]", visit(0x210)) == []


def test_after_a_jump_to_somewhere_unknown_an_access_may_run_though_none_was_seen():
    first, second = costs(f"{LDS}\nNOP\nNOP\nBRX R2 0x0\n{LDS}", visit(4 * TID))
    assert (first.cause, first.worst) == (None, 0)
    assert (second.row, second.cause, second.worst) == (4, Cause(Origin.UNFOLLOWED, 3), None)


def test_each_warp_is_moved_by_whole_lines_so_that_its_first_lane_is_in_the_middle():
    sample = Sample(Value(1024 * WARP + 900 - 100 * LANE & 0xFFFFFFFF), (LANE == 2) | (LANE == 20))
    expected = [None] * 32
    expected[2], expected[20] = 2**31 + 60, 2**31 + 60 - 1800
    assert accesses.by_warp(sample) == [tuple(expected)] * 2


@pytest.mark.parametrize(
    ("first", "aligned", "width", "shifts"),
    [
        (0, 3, 4, [0, 8, 16, 24]),
        (0, 0, 16, [0, 16]),
        (6, 1, 8, [2, 10, 18, 26]),
        (0, 5, 4, [0]),
        (0, 32, 4, [0]),
        (2, 3, 4, [0]),
    ],
)
def test_an_unknown_part_takes_each_value_that_keeps_the_access_aligned(first, aligned, width, shifts):
    found = list(accesses.placings([None, first, 101], aligned, width, 32))
    assert found == [[None, first + each, 101 + each] for each in shifts]
