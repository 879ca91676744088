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
