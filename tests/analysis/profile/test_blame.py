"""Blame and trips on small listings, with the shares worked out by hand."""

import pytest

from sassview.analysis.profile import loops, stalls
from sassview.analysis.profile.blame import Blame
from sassview.analysis.profile.measured import Measured
from sassview.analysis.profile.stalls import Stall
from sassview.sass.instruction import decode
from support import sass


def measured(rows, stalled, executed=None):
    by_row = [stalled.get(row, {}) for row in range(rows)]
    counts = {"samples": [sum(each.values()) for each in by_row]} | (
        {"executed": executed} if executed else {}
    )
    return Measured("", counts, by_row, sum(counts["samples"]), {})


def blamed(source, stalled, executed=None, controls=None):
    analysis = sass.analyse(source, controls=controls)
    found = Blame(
        analysis.listing,
        analysis.flow,
        analysis.scoreboards,
        measured(len(analysis.listing), stalled, executed),
    )
    assert sum(found.cost) == sum(sum(each.values()) for each in stalled.values())
    return {row: samples for row, samples in enumerate(found.blamed) if samples}


TWO_ARMS = """
    @P0 BRA `(.L_x_0)
    LDG.E R0, [R2.64]
    BRA `(.L_x_1)
    .L_x_0:
    LDG.E R0, [R4.64]
    NOP
    .L_x_1:
    FADD R1, R0, R0
    EXIT
"""


@pytest.mark.parametrize("controls", [None, {1: {"write": 0}, 3: {"write": 0}, 5: {"wait": [0]}}])
def test_a_wait_is_shared_by_how_often_each_producer_ran(controls):
    stalled = {5: {"long_scoreboard": 100, "selected": 7}}
    assert blamed(TWO_ARMS, stalled, [4, 3, 3, 1, 1, 4, 4], controls) == {1: 75, 3: 25}
    assert blamed(TWO_ARMS, stalled, [4, 0, 0, 4, 4, 4, 4], controls) == {3: 100}
    assert blamed(TWO_ARMS, stalled, None, controls) == {1: 50, 3: 50}


def test_long_and_short_waits_go_to_their_own_kind_of_producer():
    source = "LDG.E R0, [R2.64]\nLDS R1, [R4]\nFADD R5, R0, R1\nEXIT"
    assert blamed(source, {2: {"long_scoreboard": 9, "short_scoreboard": 4}}) == {0: 9, 1: 4}


@pytest.mark.parametrize(
    ("source", "reason", "expected"),
    [
        ("BAR.SYNC 0x0\nBAR.ARV 0x1, 0x40\nNOP", "barrier", 0),
        ("NOP\nMEMBAR.SC.GPU\nNOP", "membar", 1),
        ("NANOSLEEP 0x10\nNOP\nNOP", "sleeping", None),
        ("NOP\nEXIT\nNOP", "drain", 1),
        ("NOP\nNOP\nNOP", "drain", None),
        ("FADD R0, R1, R1\nNOP\nFMUL R2, R0, R0", "wait", 0),
        ("LDS R0, [R1]\nNOP\nFMUL R2, R0, R0", "wait", None),
        ("STG.E [R2.64], R0\nNOP\nMOV R0, RZ", "long_scoreboard", 0),
        ("LDGSTS.E [R0], [R2.64]\nLDGDEPBAR\nDEPBAR.LE SB0, 0x0", "long_scoreboard", 0),
    ],
)
def test_who_holds_a_warp(source, reason, expected):
    assert blamed(source + "\nEXIT", {2: {reason: 5}}) == ({} if expected is None else {expected: 5})


@pytest.mark.parametrize(
    ("reason", "waiter", "expected"),
    [
        ("tex_throttle", "F2F.F64.F32 R0, R2", Stall.DOUBLE_PIPE),
        ("tex_throttle", "DMMA.884 R0, R4, R6, R0", Stall.DOUBLE_PIPE),
        ("mio_throttle", "F2F.F64.F32 R0, R2", Stall.SHARED_QUEUE),
        ("math_pipe_throttle", "DMMA.884 R0, R4, R6, R0", Stall.TENSOR_PIPE),
        ("math_pipe_throttle", "FADD R0, R1, R2", Stall.PIPE),
        ("barrier", "UCGABAR_WAIT", Stall.CLUSTER),
        ("barrier", "NOP", Stall.BLOCK),
        ("unheard_of", "NOP", Stall.UNKNOWN),
    ],
)
def test_what_a_reason_means_at_an_instruction(reason, waiter, expected):
    assert stalls.of(reason, decode(waiter, 90)) is expected


def test_trips_and_cycles_of_a_loop():
    analysis = sass.analyse("""
        @P0 BRA `(.L_x_1)
        .L_x_0:
        FADD R0, R0, R0
        @P1 BRA `(.L_x_0)
        EXIT
        .L_x_1:
        EXIT
    """)
    [loop] = analysis.flow.loops
    stalled = {1: {"selected": 20, "wait": 160}, 2: {"selected": 20}}
    # Six of ten warps enter, and make 48 trips. One sample in five issues, and a trip has two instructions.
    assert loops.of(analysis.flow, measured(5, stalled, [10, 48, 48, 6, 4]), loop) == (200, 8, True, 10)
    assert loops.of(analysis.flow, measured(5, {1: {"selected": 29}}, [4, 0, 0, 0, 4]), loop) == (
        29,
        0,
        True,
        None,
    )
    assert loops.of(analysis.flow, measured(5, stalled), loop).trips_text == "?"


def blame(source, stalled, executed=None, controls=None):
    analysis = sass.analyse(f"{source};EXIT".replace(";", "\n"), controls=controls)
    counts = measured(len(analysis.listing), stalled, executed)
    return Blame(analysis.listing, analysis.flow, analysis.scoreboards, counts)


LONG, SHORT = "long_scoreboard", "short_scoreboard"
COPY, PRODUCT = "LDGSTS.E [R0], [R2.64]", "HGMMA.64x8x16.F32 R24, gdesc[UR4], R24"
DRAIN, SUM, LOAD = "WARPGROUP.DEPBAR.LE gsb0, 0x0", "FADD R5, R0, R0", "LDG.E R0, [R2.64]"


@pytest.mark.parametrize(
    ("first", "last", "reason", "reach"),
    [
        ("BAR.SYNC 0x0", "NOP", "barrier", 64),
        ("FENCE.VIEW.ASYNC.S", "NOP", "membar", 64),
        ("NANOSLEEP 0x10", "NOP", "sleeping", 1),
        ("@P0 EXIT", "NOP", "drain", 1),
        ("FADD R0, R1, R1", SUM, "wait", 15),
        ("STG.E [R2.64], R0", "MOV R0, RZ", LONG, 40),
        ("LDGDEPBAR", "DEPBAR.LE SB0, 0x0", LONG, 2000),
    ],
)
@pytest.mark.parametrize("start", [0, 3])
def test_how_far_back_a_cause_is_looked_for(first, last, reason, reach, start):
    for distance in (1, reach, reach + 1):
        row = start + distance
        found = blame(f"{'NOP;' * start}{first};{'NOP;' * (distance - 1)}{last}", {row: {reason: 5}})
        shares = [(each.producer, each.distance, each.samples) for each in found.by_waiter[row]]
        assert shares == [(start, distance, 5)] * (distance <= reach)


@pytest.mark.parametrize(
    ("source", "reason", "controls", "expected"),
    [
        # Each share as its producer and its distance. The last row waits.
        ("BAR.SYNC 0x0;UCGABAR_WAIT", "barrier", None, []),
        ("NOP;UCGABAR_WAIT;NOP", "barrier", None, [(1, 1)]),
        ("BAR.SYNC 0x0;@P0 BRA `(.L_0);BAR.SYNC 0x1;.L_0:;NOP", "barrier", None, [(0, 2), (2, 1)]),
        ("NOP", "drain", None, []),
        ("@P0 EXIT;NOP", "branch_resolving", None, []),
        ("@P0 EXIT;NOP", "misc", None, []),
        (f"{LOAD};{SUM}", "selected", None, []),
        (f"{LOAD};{SUM}", SHORT, None, []),
        (f"{LOAD};{SUM}", SHORT, {0: {"write": 0}, 1: {"wait": [0]}}, [(0, 1)]),
        (f"LDS R0, [RZ];{SUM}", LONG, None, []),
        (f"FADD R0, R1, R1;{SUM}", SHORT, None, []),
        (f"DADD R0, R2, R2;{SUM}", SHORT, None, [(0, 1)]),
        (f"FROB R0;{SUM}", SHORT, None, [(0, 1)]),
        ("STG.E [R2.64], R0;@P0 EXIT;MOV R0, RZ", LONG, None, []),
        (
            "STG.E [R2.64], R0;STG.E [R2.64], R0;STG.E [R2.64], R4;LDG.E R4, [R0.64];MOV R0, RZ",
            LONG,
            None,
            [(1, 3)],
        ),
        (
            f"{COPY};LDGDEPBAR;{COPY};NOP;{COPY};LDGDEPBAR;DEPBAR.LE SB0, 0x0;NOP",
            LONG,
            None,
            [(2, 1), (4, 1)],
        ),
        (f"{COPY};LDGDEPBAR;DEPBAR.LE SB0, 0x0;NOP;NOP", LONG, None, []),
        (f"{COPY};LDGDEPBAR;DEPBAR.LE SB0, 0x0;NOP", LONG, {1: {"write": 0}}, [(0, 1)]),
        (f"{PRODUCT};{PRODUCT}, gsb0;NOP;{DRAIN}", "barrier", None, [(0, 2), (1, 2)]),
        (f"{PRODUCT}, gsb0;{PRODUCT}, gsb0;WARPGROUP.DEPBAR.LE gsb0, 0x1", "gmma", None, [(0, 2)]),
        (f"{PRODUCT}, gsb0;WARPGROUP.DEPBAR.LE gsb0, 0x1", "gmma", None, [(0, 1)]),
        (f"{LOAD};{PRODUCT}, gsb0;{DRAIN}", "gmma", {0: {"write": 0}, 2: {"wait": [0]}}, [(1, 1)]),
        (f"FADD R0, R1, R1;FADD R0, R1, R1;FADD R4, R1, R1;{SUM}", "wait", None, [(1, 2)]),
        ("FADD R0, R0, R0", "wait", None, []),
        (f"FADD R0, R1, R1;@P0 EXIT;{SUM}", "wait", None, []),
        ("NOP;NOP;NOP;DADD R2, R2, R2;NOP", "wait", {3: {"stall": 4}}, [(3, 1)]),
        ("NOP;NOP;DADD R2, R2, R2;NOP", "wait", {2: {"stall": 9}}, [(2, 1)]),
        ("DADD R2, R2, R2;NOP", "wait", {0: {"stall": 3}}, []),
        ("DADD R2, R2, R2;NOP", "wait", None, []),
        ("FADD R2, R2, R2;NOP", "wait", {0: {"stall": 9}}, []),
        ("@P0 BRA `(.L_0);DADD R2, R2, R2;.L_0:;NOP", "wait", {1: {"stall": 9}}, []),
    ],
)
def test_the_producers_of_a_wait(source, reason, controls, expected):
    row = source.count(";") - source.count(":")
    shares = blame(source, {row: {reason: 100}}, None, controls).by_waiter[row]
    assert sorted((each.producer, each.distance) for each in shares) == expected


@pytest.mark.parametrize("first", ["LDG.E R0, [R2.64]", "TEX.LL RZ, R0, R4, R6, 0x0, 0x58, 2D, 0x1"])
def test_a_share_goes_by_what_is_left_of_the_latency(first):
    # Of an H100's 298 and 34 cycles, 296 and 33 are left.
    found = blame(f"{first};LDL R1, [R8];FADD R5, R0, R1", {2: {LONG: 296 + 3 * 33}}, [1, 3, 1, 1])
    assert found.blamed == [296, 99, 0, 0]


@pytest.mark.parametrize(
    ("samples", "executed", "blamed"),
    [
        (10, [1, 2], [3, 7]),
        (10, [2, 1], [7, 3]),
        (1, [1, 2], [0, 1]),
        (7, [3, 5], [3, 4]),
        (9, [0, 0], [0, 0]),
    ],
)
def test_shares_are_rounded_to_add_up(samples, executed, blamed):
    found = blame("DADD R0, R4, R4;DADD R2, R4, R4;FADD R5, R0, R2", {2: {SHORT: samples}}, [*executed, 1, 1])
    assert (found.blamed[:2], len(found.by_waiter[2])) == (blamed, sum(map(bool, blamed)))


def test_samples_by_meaning_before_and_after_they_are_moved():
    stalled = {0: {"selected": 2}, 1: {LONG: 5, "wait": 3}, 2: {LONG: 7}}
    found = blame(f"{LOAD};{SUM};{SUM}", stalled)
    assert found.cost == [14, 3, 0, 0]
    assert found.waiting_at(1) == {(LONG, Stall.LOAD): 5, ("wait", Stall.FIXED): 3}
    assert found.caused_by(0) == {(LONG, Stall.LOAD): 12, ("selected", Stall.ISSUE): 2}
    assert found.caused_by(1) == {("wait", Stall.FIXED): 3}
    assert blame("STS [RZ], R0;MOV R0, RZ", {1: {SHORT: 1}}).waiting_at(1) == {(SHORT, Stall.SOURCES): 1}


def test_a_profile_without_samples_costs_nothing():
    analysis, counts = sass.analyse("EXIT"), Measured("", {}, [{}], 0, {})
    assert Blame(analysis.listing, analysis.flow, None, counts).cost == [0]
    assert (counts.share(3), measured(1, {0: {"wait": 4}}).share(3)) == (3, 0.75)
