"""The expected figures follow from 32 banks of 4 bytes, and from sectors of 32 bytes."""

import pytest

from sassview.model.estimates import memory
from sassview.model.estimates.memory import Pattern
from sassview.model.scenario import scenario, typed
from support.sass import study


def access(instruction, stride, offset=0):
    return study(
        f"S2R R0, SR_TID.X\nIMAD R2, R0, {stride:#x}, RZ\n"
        f"IADD3 R2, R2, {offset:#x}, RZ\nMOV R3, RZ\n{instruction}\nEXIT"
    )


SHARED, GLOBAL = "STS [R2], RZ", "STG.E [R2.64], RZ"


@pytest.mark.parametrize(
    ("instruction", "stride", "offset", "transactions", "kind", "passes"),
    [
        (SHARED, 0, 0, 1, Pattern.BROADCAST, 1),
        (SHARED, 4, 0, 1, Pattern.CONFLICT_FREE, 1),
        (SHARED, 132, 0, 1, Pattern.CONFLICT_FREE, 1),
        (SHARED, 16, 0, 4, Pattern.CONFLICT, 4),
        (GLOBAL, 4, 0, 4, Pattern.COALESCED, 1),
        (GLOBAL, 4, 4, 5, Pattern.MISALIGNED, 5 / 4),
        (GLOBAL, 32, 0, 32, Pattern.STRIDED, 8),
    ],
)
def test_a_stride_has_its_cost_and_its_pattern(instruction, stride, offset, transactions, kind, passes):
    code = access(instruction, stride, offset)
    [cost] = memory.of(code)
    assert (cost.transactions, cost.kind) == (transactions, kind)
    assert memory.lsu_passes_by_row(code) == {4: passes}


def test_a_conflict_is_worded_with_its_ways():
    assert memory.of(access(SHARED, 16))[0].pattern == "4-way conflict"


def test_an_argument_is_told_from_loaded_data():
    [of_argument] = memory.of(study("STS [R4], RZ\nRET.ABS.NODEC R20 0x0", kernel=False))
    assert "an argument of this function" in of_argument.reason
    loads = study("S2R R0, SR_TID.X\nIMAD R0, R0, 0x4, RZ\nLDS R4, [R0]\nSTS [R4], RZ\nEXIT")
    assert "data that is loaded at 0020" in memory.of(loads)[1].reason


def test_a_guessed_block_tells_nothing_of_its_second_dimension():
    plain = study("S2R R0, SR_TID.Y\nIMAD R0, R0, 0x80, RZ\nSTS [R0], RZ\nEXIT")
    assert memory.of(plain)[0].transactions is None
    shaped = plain.under(scenario.build(plain.analysis.section, typed.launch(block="8,4")))
    assert memory.of(shaped)[0].transactions == 4  # the warp has four rows, all on one bank


@pytest.mark.parametrize(
    ("bound", "words"),
    [
        ("S2R R4, SR_CTAID.X", "a comparison with blockIdx.x, read at 0010. Give it as a parameter"),
        ("LDS R4, [RZ]", "data that is loaded at 0010"),
    ],
)
def test_a_comparison_keeps_the_cause_and_the_remedy_of_what_it_compares(bound, words):
    code = study(
        f"S2R R0, SR_TID.X\n{bound}\nISETP.LT.AND P0, PT, R0, R4, PT\n"
        "SEL R2, RZ, 0x80, P0\nSTS [R2], RZ\nEXIT"
    )
    assert words in memory.of(code)[-1].reason


def test_lanes_that_leave_a_loop_in_different_trips_make_no_broadcast():
    code = study("""S2R R0, SR_TID.X
        S2R R4, SR_CTAID.X
        IADD3 R4, R4, R0, RZ
        MOV R2, RZ
        MOV R3, RZ
        .L_x_0:
        IADD3 R2, R2, 0x80, RZ
        IADD3 R3, R3, 0x1, RZ
        ISETP.LT.AND P0, PT, R3, R4, PT
        @P0 BRA `(.L_x_0)
        STS [R2], RZ
        EXIT""")
    [cost] = memory.of(code)  # each lane has a word of its own on bank 0
    assert (cost.transactions, "a comparison with" in cost.reason) == (None, True)
