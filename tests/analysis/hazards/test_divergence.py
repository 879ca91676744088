"""A block's barrier that not all of its threads reach alike."""

import pytest

from support.emulated import checked

STORE = "STS [R4+0x400], R0;"


def parted(count):
    """The threads of block 1 from `count` on take the branch."""
    return f"IMAD R6, R7, 0x400, R0; ISETP.GE.AND P0, PT, R6, {1024 + count:#x}, PT; @P0 BRA `(.L_x_0);"


@pytest.mark.parametrize(
    ("count", "barrier", "unused", "odd"),
    [
        (32, "0x0", "", 64),
        (64, "0x0", "", 32),
        (40, "0x0", "", 56),
        (32, "0x1", "", 0),
        (40, "0x1", "", 24),
        (32, "0x0, 0x60", "", 0),
        (40, "0x0, 0x60", "", 24),
        (32, "0x0", "BAR.ARV 0x1, 0x40", 0),
        (32, "0x0", "BAR.SYNC 0x1, 0x40", 0),
        (32, "0x0", "BAR.SYNC 0x1", 64),
        (32, "0x0", "MEMBAR.SC.GPU", 64),
        (32, "0x0", "USETMAXREG.DEALLOC.CTAPOOL 0x28", 0),
        (32, "0x0", "SYNCS.PHASECHK.TRANS64 P0, [0x400], RZ", 0),
        (32, "0x0", "WARPSYNC.ALL", 64),
    ],
)
def test_only_warps_with_roles_may_meet_from_different_rows(count, barrier, unused, odd):
    found = checked(
        f"{parted(count)} BAR.SYNC {barrier}; EXIT; .L_x_0:; BAR.SYNC {barrier}; EXIT; {unused}",
        grid=(2, 1, 1),
        block=(96, 1, 1),
    )
    words = (
        f"Thread {count} of block 1 waits at the barrier at 00a0, while thread "
        f"{0 if odd != 24 else 32} of block 1 waits at the one at 0080."
    )
    assert [(each.kind, each.count, each.rows, each.words.message) for each in found] == [
        ("divergent-barrier", odd, (10, 8), words)
    ] * bool(odd)


@pytest.mark.parametrize("between", ["", "@P1 EXIT; NOP; @P1 EXIT;"])
def test_threads_that_go_round_a_barrier_and_store_are_told(between):
    source = (
        f"ISETP.LT.AND P2, PT, R0, 0x3, PT; @P2 EXIT; {parted(40)} BAR.SYNC 0x0; {between} .L_x_0:; "
        f"{STORE} @P0 EXIT; BAR.SYNC 0x0"
    )
    [found], row = checked(source, grid=(2, 1, 1)), 11 + between.count(";")
    assert found.words.message == (
        "Thread 3 of block 1 waits at the barrier at 00a0, while thread 40 of block 1 goes round "
        f"it, and stores at {16 * row:04x}."
    )
    assert (found.thread, found.count, found.rows) == (1027, 24, (10, row))


@pytest.mark.parametrize(
    "source",
    [
        parted(40) + "BAR.SYNC 0x0; .L_x_0:; NOP",
        parted(40) + "BAR.SYNC 0x0; EXIT; .L_x_0:;" + STORE,
        parted(0) + "BAR.SYNC 0x0; .L_x_0:;" + STORE,
        parted(32) + "BAR.SYNC 0x1, 0x20; .L_x_0:;" + STORE,
        STORE + parted(40) + "BAR.SYNC 0x0; .L_x_0:; NOP",
        ".L_x_1:;" + STORE + parted(40) + "BAR.SYNC 0x0; @P1 BRA `(.L_x_1); .L_x_0:; NOP",
        parted(40) + "BAR.SYNC 0x0; .L_x_0:; CALL.ABS.NOINC `(f)",
    ],
)
def test_threads_that_only_leave_need_not_come(source):
    assert checked(source, grid=(2, 1, 1), functions={"f": "NOP;" * 9 + STORE + "EXIT"}) == []
