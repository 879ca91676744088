"""What stops a run, and launches that the recorded kernels lack."""

import numpy as np
import pytest

from sassview.analysis.emulation.machine import Machine
from sassview.analysis.emulation.memory import GLOBAL_BASE, StoppedError
from sassview.analysis.emulation.state import Setup
from support import sass

POINTER = f"MOV R2, {GLOBAL_BASE & 0xFFFFFFFF:#x}\nMOV R3, {GLOBAL_BASE >> 32:#x}\n"


def run(source, grid=(1, 1, 1), block=(64, 1, 1), sm=90):
    machine = Machine(sass.listing(source, sm), Setup(grid, block, 256, 256, 256, {0: bytes(256)}))
    machine.run(2000)
    return machine.state


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (POINTER + "LDG.E.64 R0, [R2.64+0xfc]", "global address 0x7f00000000fc is out of bounds"),
        (POINTER + "STG.E [R2.64+-0x4], R0", "out of bounds"),
        ("LDS R0, [0x100]", "shared address 0x100 is out of bounds"),
        ("MOV R0, 0x1000000\nLDS R0, [R0]", "shared address 0x1000000 is out of bounds"),
        ("STL [0x100], R0", "local address 0x100 is out of bounds"),
        ("LDS.64 R0, [0x4]", "8 bytes is misaligned"),
        ("MOV R0, c[0x0][0x100]", "bank 0 has nothing at 0x100"),
        ("S2R R0, SR_VIRTUALSMID", "SR_VIRTUALSMID is not known"),
        ("NOP\nFADD.NEW R0, R1, R2", "At 0010: sassview does not model the modifier .NEW"),
        ("BPT.TRAP 0x1", "has trapped"),
        ("BRA 0x1000", "no instruction at 0x1000"),
        ("CALL.ABS.NOINC `(elsewhere)", "address of elsewhere is not known"),
        ("BAR.SYNC 0x1, 0x60", "waits for another"),
        (".L_x_0:\nBRA `(.L_x_0)", "not finished after 2,000 steps"),
    ],
)
def test_what_stops_a_run(source, words):
    with pytest.raises(StoppedError, match=words):
        run(source + "\nEXIT")


def test_the_last_word_of_each_memory_can_be_used_and_a_guard_hides_what_is_not_modelled():
    state = run(
        POINTER + "MOV R0, 0x7\nSTS [0xfc], R0\nLDS R4, [0xfc]\nSTG.E [R2.64+0xfc], R4\n@P0 FOO R0\nEXIT"
    )
    assert state.memory.bytes[252] == 7


def test_indices_in_three_dimensions_and_a_barrier_with_a_partial_warp():
    reads = "\n".join(
        f"S2R R{at}, SR_{name}.{axis}"
        for at, (name, axis) in enumerate((name, axis) for name in ("TID", "CTAID") for axis in "XYZ")
    )
    state = run(reads + "\nBAR.RED.POPC 0x0, PT\nB2R.RESULT R6\nEXIT", (2, 3, 2), (5, 4, 2))
    thread = 64 * (1 + 2 * (2 + 3 * 1)) + 3 + 5 * (1 + 4 * 1)
    assert [int(state.held[bit][thread]) for bit in range(7)] == [3, 1, 1, 1, 2, 1, 40]


def test_a_warp_that_spins_lets_the_one_that_it_waits_for_run():
    state = run("""
        S2R R0, SR_TID.X
        ISETP.GE.AND P0, PT, R0, 0x20, PT
        @P0 BRA `(.L_x_1)
        .L_x_0:
        LDS R1, [RZ]
        ISETP.EQ.AND P1, PT, R1, RZ, PT
        @P1 BRA `(.L_x_0)
        EXIT
        .L_x_1:
        MOV R4, 0x9
        STS [RZ], R4
        EXIT
    """)
    assert np.array_equal(state.held[1][:32], [9] * 32)


def test_a_bulk_fill_clears_its_range():
    state = run(
        "MOV R0, -0x1\nSTS [0x8], R0\nSTS [0x18], R0\nUMOV UR5, 0x2\n"
        "UMEMSETS.64 [0x8], URZ, UR5\nLDS R1, [0x8]\nLDS R2, [0x18]\nEXIT",
        sm=100,
    )
    assert (state.held[1][0], state.held[2][0]) == (0, 0xFFFFFFFF)
