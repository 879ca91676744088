"""What stops a run, and launches that the recorded kernels lack."""

import re

import numpy as np
import pytest

from support.emulated import START, ran
from support.machine import POINTER, data, held, outcome, said

TID = "S2R R0, SR_TID.X\n"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            POINTER + "LDG.E R0, [R2.64+0x100]",
            "out-of-bounds: .* reads 4 bytes at byte 256 of data, which has 256",
        ),
        (POINTER + "STG.E [R2.64+-0x4], R0", "out-of-bounds: .* writes 4 bytes at byte -4 of data"),
        ("LDG.E R0, [R2.64+0x8]", "at 0x8, through a null pointer"),
        ("MOV R3, 0x1\nLDG.E R0, [R2.64]", "0x100000000, which belongs to no array"),
        ("LDS R0, [0x500]", "at byte 256 of shared memory, which has 256 bytes"),
        ("LDS R0, [0x3fc]", "at byte -4 of shared memory"),
        ("MOV R0, 0x1000400\nLDS R0, [R0]", "out-of-bounds"),
        ("LDC R1, c[0x0][0x28]\nSTL [R1], R0", "out-of-bounds: .* outside its 256 bytes of stack"),
        ("LDC R1, c[0x0][0x28]\nIADD3 R1, R1, -0x104, RZ\nSTL [R1], R0", "stack-overflow: .* its 256 bytes"),
        ("LDS.64 R0, [0x404]", "misaligned: .* shared address 0x404, which is no multiple of 8"),
        ("MOV R0, 0x218\nLDC R0, c[0x0][R0]", "reads byte 536 of constant bank 0, which has 536 bytes"),
        ("BPT.TRAP 0x1", "trap: Thread 0 of block 0 traps"),
        ("BRA 0x1000", "jumps to 0x1000, where there is no instruction"),
        ("BAR.SYNC 0x1, 0x60", "64 threads at 0000 wait at barrier 1, which 2 of its 3 warps have reached"),
        (
            "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [0x408], RZ\n@!P0 BRA 0x0",
            "0x408, which was never initialised",
        ),
        (
            TID + "ISETP.LT.AND P0, PT, R0, 0x4, PT\n@P0 WARPSYNC.ALL\nBAR.SYNC 0x0",
            "4 threads at 0020 wait for the lanes 0xfffffff0 of the warp",
        ),
    ],
)
def test_a_hazard_of_the_machine_itself(source, words):
    [found] = said(outcome(source + "\nEXIT"))
    assert re.search(words, found)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("MOV R0, c[0x0][0x100]", r"puts at c[0x0][0x100] is not known"),
        ("MOV R0, c[0x2][0x0]", "no constant bank 2"),
        ("S2R R0, SR_PM0", "SR_PM0 is not known"),
        ("NOP\nFADD.NEW R0, R1, R2", "At 0010: sassview does not model the modifier .NEW, in `FADD.NEW"),
        ("CALL.ABS.NOINC `(elsewhere)", "calls elsewhere, whose code is not in this cubin"),
        ("MOV R0, 32@lo(unknown)", "address of unknown is not known"),
        ("NOP\n.L_x_0:\nBRA `(.L_x_0)", "after 20,000 instructions of warps. Thread 0 of block 0 is at 0010"),
    ],
)
def test_what_stops_the_emulator_is_no_hazard(source, words):
    found = outcome(source + "\nEXIT")
    assert (found.finished, found.hazards) == (False, [])
    assert words in found.problem


def test_the_last_word_of_each_memory_can_be_used_and_a_guard_hides_what_is_not_modelled():
    found = outcome(
        POINTER + "LDC R1, c[0x0][0x28]\nMOV R0, 0x7\nSTS [0x4fc], R0\nLDS R4, [0x4fc]\nSTL [R1+-0x100], R4\n"
        "LDL R5, [R1+-0x100]\nSTG.E [R2.64+0xfc], R5\n@P0 FOO R0\nEXIT"
    )
    assert (found.finished, found.hazards, data(found)[252]) == (True, [], 7)
    assert found.machine.executed == 2 * 10


def test_an_access_out_of_bounds_reads_zero_and_leaves_the_other_threads_alone():
    found = outcome(TID + POINTER + "IMAD.WIDE R2, R0, 0x8, R2\nSTG.E [R2.64], R0\nLDG.E R4, [R2.64]\nEXIT")
    assert held(found, 4) == [*range(32), *[0] * 32]
    assert [each.count for each in found.hazards] == [32, 32]


def test_indices_in_three_dimensions_and_a_barrier_with_a_partial_warp():
    reads = "\n".join(
        f"S2R R{at}, SR_{name}.{axis}"
        for at, (name, axis) in enumerate((name, axis) for name in ("TID", "CTAID") for axis in "XYZ")
    )
    found = outcome(reads + "\nBAR.RED.POPC 0x0, PT\nB2R.RESULT R6\nEXIT", (2, 3, 2), (5, 4, 2))
    thread = 64 * (1 + 2 * (2 + 3 * 1)) + 3 + 5 * (1 + 4 * 1)
    assert [held(found, bit)[thread] for bit in range(7)] == [3, 1, 1, 1, 2, 1, 40]


def test_a_barrier_opens_when_the_threads_that_it_lacks_exit_later():
    found = outcome(TID + "ISETP.GE.AND P0, PT, R0, 0x25, PT\n@P0 BRA 0x50\nBAR.SYNC 0x0\nMOV R4, 0x1\nEXIT")
    assert found.finished
    assert held(found, 4)[:37] == [1] * 37


def test_a_warp_that_spins_lets_the_one_that_it_waits_for_run():
    found = outcome("""
        S2R R0, SR_TID.X
        ISETP.GE.AND P0, PT, R0, 0x20, PT
        @P0 BRA `(.L_x_1)
        .L_x_0:
        LDS R1, [0x400]
        ISETP.EQ.AND P1, PT, R1, RZ, PT
        @P1 BRA `(.L_x_0)
        STS [0x404], R1
        EXIT
        .L_x_1:
        MOV R4, 0x9
        STS [0x400], R4
        EXIT
    """)
    assert held(found, 1)[:32] == [9] * 32


def test_only_lanes_on_another_path_make_a_branch_divergent():
    found = outcome(
        TID + "ISETP.EQ.AND P0, PT, R0, 0x23, PT\n@P0 BRA 0x60\nBRA.DIV 0x50\nMOV R4, 0x1\nNOP\nEXIT"
    )
    assert held(found, 4) == [1] * 32 + [0] * 32


def test_a_bulk_fill_clears_its_range():
    found = outcome(
        "MOV R0, -0x1\nSTS [0x408], R0\nSTS [0x418], R0\nUMOV UR5, 0x2\n"
        "UMEMSETS.64 [0x408], URZ, UR5\nLDS R1, [0x408]\nLDS R2, [0x418]\nEXIT",
        sm=100,
    )
    assert (held(found, 1)[0], held(found, 2)[0]) == (0, 0xFFFFFFFF)


@pytest.mark.parametrize("places", [1, 3, 40])
@pytest.mark.parametrize(
    ("name", "update"),
    [
        ("ADD", lambda old, new: old + new),
        ("MAX", max),
        ("XOR", lambda old, new: old ^ new),
        ("EXCH", lambda old, new: new),
        ("INC", lambda old, new: 0 if old >= new else old + 1),
    ],
)
def test_atomics_take_turns_in_the_order_of_the_threads(name, update, places):
    found = outcome(
        TID
        + POINTER
        + f"IMAD R4, R0, {places:#x}, RZ\nSHF.R.U32.HI R4, RZ, 0x8, R4\nIMAD.WIDE R2, R4, 0x4, R2\n"
        f"LOP3.LUT R5, R0, 0x55, RZ, 0x3c, !PT\nATOMG.E.{name}.STRONG.GPU PT, R6, [R2.64], R5\nEXIT",
        block=(256, 1, 1),
    )
    words, olds = [0] * 64, []
    for thread in range(256):
        olds.append(words[at := thread * places >> 8])
        words[at] = update(words[at], thread ^ 0x55)
    assert (held(found, 6), data(found).view(np.uint32).tolist()) == (olds, words)


def test_a_call_and_its_return_cross_functions_and_rows_are_counted_in_warps():
    source = "LEPC R20, `(.L_x_0); CALL.ABS.NOINC `(f); .L_x_0:; IADD3 R5, R5, 0x1, RZ"
    found = ran(source, functions={"f": "MOV R5, 0x6; LEPC R8; RET.ABS.NODEC R20 0x0"}, block=(70, 1, 1))
    assert [held(found, bit)[0] for bit in (5, 8, 9)] == [7, 0x10, 1]
    assert found.machine.counts == dict.fromkeys([0, 1, 2, 3, 5, 6, 7], 3)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("CALL.ABS.NOINC `(f)", "At 0000 in f: A thread has run past the end"),
        ("UGETNEXTWORKID.SELFCAST [UR4], [UR5]", "cannot run"),
        (
            "S2R R0, SR_TID.X; ISETP.LT.AND P0, PT, R0, 0x3f, PT; @P0 HMMA.16816.F32 R0, R4, R8, R0",
            "Only some lanes",
        ),
    ],
)
def test_what_has_no_defined_result_stops_the_emulator(source, words):
    assert words in ran(source, functions={"f": "NOP"}).problem


def test_each_thread_follows_its_own_target_and_parted_paths_meet_again():
    source = "S2R R0, SR_TID.X; SHF.L.U32 R2, R0, 0x4, RZ; BRX R2 -0x0;" + "IADD3 R5, R5, 0x1, RZ;" * 3
    found = ran(source, block=(4, 1, 1))
    assert (held(found, 5)[:4], found.machine.executed) == ([3, 2, 1, 0], 7)


@pytest.mark.parametrize(
    ("source", "kind"), [("@P0 BPT.TRAP 0x1", "trap"), ("@P0 BRA 0x1000", "out-of-bounds")]
)
def test_a_trap_and_a_wild_jump_name_the_first_of_their_threads(source, kind):
    [found] = ran(START + "ISETP.GE.AND P0, PT, R0, 0x3d, PT;" + source).hazards
    assert (found.kind, found.thread, found.count, found.words.message[:10]) == (kind, 61, 3, "Thread 61 ")


@pytest.mark.parametrize(("load", "trips"), [("LDS R5, [0x400]", 65), ("LD.E.STRONG.GPU R5, [R8.64]", 2)])
def test_a_loop_gives_way_after_64_trips_or_as_soon_as_it_polls(load, trips):
    source = (
        "MOV R8, 0x400; MOV R9, 0x7ff1; ISETP.GE.AND P0, PT, R0, 0x20, PT; @P0 BRA `(.L_x_1); "
        f".L_x_0:; IADD3 R6, R6, 0x1, RZ; {load};"
        "ISETP.EQ.AND P1, PT, R5, RZ, PT; @P1 BRA `(.L_x_0); EXIT; .L_x_1:; STS [0x400], R8"
    )
    assert held(ran(START + source), 6)[0] == trips


def test_all_results_of_an_instruction_come_from_the_registers_before_it():
    found = ran(
        "MOV R0, -0x1; IADD3 R0, P0, R0, 0x3, RZ; IADD3.X R1, RZ, RZ, RZ, P0, !PT; "
        "USETMAXREG.TRY_ALLOC.CTAPOOL UP0, 0x80; @UP0 UMOV UR4, 0x7; MOV R2, UR4"
    )
    assert [held(found, bit)[0] for bit in range(3)] == [2, 1, 7]
