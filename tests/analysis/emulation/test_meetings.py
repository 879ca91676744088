"""Who waits for whom, in a warp, a block and a cluster."""

import pytest

from support.emulated import START, ran, shared_of
from support.machine import held, said

ONE_WARP = {"block": (32, 1, 1)}


def below(count, predicate="P0", register="R0"):
    return f"ISETP.LT.AND {predicate}, PT, {register}, {count:#x}, PT;"


def finished(source, **launch):
    found = ran(START + source, **launch)
    assert (found.finished, found.hazards) == (True, [])
    return found


def seen(wait, arrive, count=32, **launch):
    """Threads from `count` on write a flag later in the code, and then arrive. What do the others read?"""
    source = (
        f"{below(count)} @!P0 BRA `(.L_x_0); {wait}; LDS R5, [0x400]; EXIT; .L_x_0:; MOV R6, 0x1; "
        f"STS [0x400], R6; {arrive}"
    )
    return set(held(finished(source, **launch), 5)[:count])


@pytest.mark.parametrize(
    ("wait", "arrive", "count", "values"),
    [
        ("NOP", "NOP", 32, {0}),
        ("BAR.SYNC 0x0", "NOP", 32, {1}),
        ("BAR.SYNC 0x1, 0x20", "NOP", 32, {0}),
        ("BAR.SYNC 0x1, 0x20", "BAR.SYNC 0x1, 0x20", 5, {1}),
        ("BAR.SYNC 0x1, 0x40", "BAR.ARV 0x1, 0x40", 32, {1}),
        ("BAR.ARV 0x1, 0x40", "BAR.SYNC 0x1, 0x40", 32, {0}),
        (
            "BAR.SYNC 0xf, 0x40; BAR.SYNC 0xf, 0x40",
            "BAR.ARV 0xf, 0x40; MOV R6, 0x2; STS [0x400], R6; BAR.SYNC 0xf, 0x40",
            32,
            {2},
        ),
        ("WARPSYNC.ALL", "NOP", 32, {0}),
        ("WARPSYNC.ALL", "WARPSYNC.ALL", 31, {1}),
        ("WARPSYNC.ALL", "NOP", 31, {1}),
        ("WARPSYNC.ALL", "WARPSYNC.ALL", 33, {0, 1}),
        ("WARPSYNC 0xf", "NOP", 4, {0}),
        ("WARPSYNC 0x1f", "NOP", 4, {1}),
        ("UCGABAR_ARV; UCGABAR_WAIT", "UCGABAR_ARV", 32, {1}),
        ("UCGABAR_ARV; UCGABAR_WAIT", "NOP", 32, {1}),
        ("UCGABAR_ARV", "UCGABAR_ARV; UCGABAR_WAIT", 32, {0}),
    ],
)
def test_threads_wait_for_those_that_their_barrier_names_and_for_no_others(wait, arrive, count, values):
    assert seen(wait, arrive, count) == values


@pytest.mark.parametrize(
    ("leave", "values"),
    [("NOP", [1, 1]), ("@!P0 BREAK B1", [0, 0]), ("BREAK !P0, B1", [0, 0]), ("@!P0 BREAK B2", [1, 1])],
)
def test_lanes_rejoin_unless_they_have_left_the_barrier(leave, values):
    source = (
        f"{below(2)} BSSY B1, `(.L_x_1); {leave}; @!P0 BRA `(.L_x_0); .L_x_1:; BSYNC B1; "
        "LDS R5, [0x400]; EXIT; .L_x_0:; MOV R6, 0x1; STS [0x400], R6"
    )
    assert held(finished(source), 5)[:2] == values


def test_lanes_go_on_without_those_that_spin_for_them():
    source = (
        f"{below(3)} BSSY B0, `(.L_x_1); @P0 BRA `(.L_x_1); .L_x_0:; LDG.E.STRONG.GPU R5, [R2.64]; "
        "ISETP.EQ.AND P1, PT, R5, RZ, PT;"
        "@P1 BRA `(.L_x_0); .L_x_1:; BSYNC B0; MOV R6, 0x9; STG.E [R2.64], R6; BMOV.32 R8, B0"
    )
    found = finished(source, **ONE_WARP)
    assert (held(found, 5), held(found, 8)) == ([0] * 3 + [9] * 29, [0xFFFFFFF8] * 32)


@pytest.mark.parametrize(("sync", "together"), [("WARPSYNC", True), ("WARPSYNC.EXCLUSIVE", False)])
def test_groups_with_other_masks_leave_an_exclusive_meeting_one_at_a_time(sync, together):
    source = (
        f"{below(8)} MOV R5, 0xffffff00; @P0 MOV R5, 0xff; {sync} R5; VOTE.ANY R6, PT, PT; STS [R4+0x400], R6"
    )
    assert shared_of(finished(source, **ONE_WARP))[0x400:0x480].view("<u4").tolist() == (
        [0xFFFFFFFF] * 32 if together else [0xFF] * 8 + [0xFFFFFF00] * 24
    )


def test_a_mask_must_name_the_lane_that_gives_it():
    found = ran(START + below(34) + "MOV R5, 0xfffffff3; @P0 MOV R5, -0x1; WARPSYNC R5")
    assert said(found) == [
        (
            "divergent-barrier: Thread 34 of block 0 synchronises with the mask 0xfffffff3, which "
            "leaves out its own lane."
        )
    ]
    assert found.hazards[0].count == 2


@pytest.mark.parametrize(("how", "flags"), [("POPC", None), ("AND", [0, 0, 0, 1]), ("OR", [0, 1, 1, 1])])
def test_a_reduction_is_of_one_block_and_starts_anew_each_time(how, flags):
    source = (
        "IMAD R5, R7, R7, RZ; IMAD R5, R5, R7, RZ; IMAD R5, R5, R7, RZ; "
        f"ISETP.LT.AND P0, PT, R0, R5, PT; BAR.RED.{how} 0x0, PT; BAR.RED.{how} 0x0, P0; "
        "B2R.RESULT R6, P1; MOV R9, 0x1; SEL R8, R9, RZ, P1"
    )
    found = finished(source, grid=(4, 1, 1), block=(40, 1, 1))
    assert held(found, 8 if flags else 6)[::64] == (flags or [0, 1, 16, 40])


def test_warps_may_name_different_barriers_in_one_instruction_and_each_keeps_its_result():
    source = (
        "SHF.R.U32.HI R5, RZ, 0x6, R0; IADD3 R5, R5, 0x401, RZ; "
        f"{below(70)} BAR.RED.POPC R5, R5, P0; B2R.RESULT R6"
    )
    assert held(finished(source, block=(128, 1, 1)), 6) == [64] * 64 + [6] * 64


def test_arrivals_beyond_the_count_belong_to_the_next_use():
    source = f"{below(96)} @P0 BAR.ARV 0x1, 0x40; @!P0 BAR.SYNC 0x1, 0x40"
    assert ran(START + source, block=(128, 1, 1)).finished
    assert not ran(START + source.replace("0x60", "0x40"), block=(96, 1, 1)).finished


@pytest.mark.parametrize(("late", "values"), [(0, [1, 1, 1, 0, 0, 0]), (4, [0, 0, 0, 1, 1, 1])])
def test_only_its_own_cluster_waits_for_a_late_block(late, values):
    source = (
        f"ISETP.EQ.AND P0, PT, R7, {late:#x}, PT; UCGABAR_ARV; UCGABAR_WAIT; @P0 BRA `(.L_x_0); "
        ".L_x_1:; UCGABAR_ARV; UCGABAR_WAIT; LDG.E R5, [R2.64]; EXIT;"
        ".L_x_0:; MOV R6, 0x1; STG.E [R2.64], R6; BRA `(.L_x_1)"
    )
    assert held(finished(source, grid=(6, 1, 1), cluster=(3, 1, 1)), 5)[::64] == values


@pytest.mark.parametrize(("wait", "value"), [("WARPSYNC.ALL", 7), ("BAR.SYNC 0x0", 7), ("BRA `(.L_x_1)", 0)])
def test_only_lanes_that_wait_now_take_a_uniform_value_from_another_path(wait, value):
    source = (
        f"{below(4)} BAR.SYNC 0x1, 0x20; @!P0 BRA `(.L_x_0); {wait}; BRA `(.L_x_1);"
        ".L_x_0:; UMOV UR8, 0x7; EXIT; .L_x_1:; MOV R5, UR8"
    )
    assert held(finished(source, **ONE_WARP), 5)[:4] == [value] * 4
