"""What is said of a block that can never finish, and which loops are no deadlock."""

import pytest

from support.emulated import START, mbarrier, phase, ran

SPIN = ".L_x_0:; LDG.E.STRONG.GPU R5, [R2.64]; ISETP.EQ.AND P1, PT, R5, RZ, PT; {} @P1 BRA `(.L_x_0);"
IN_A_LOOP = "in a loop, for a value in memory that no thread that can still run will change."


def below(count):
    return f"ISETP.LT.AND P0, PT, R0, {count:#x}, PT;"


def deadlock(source, **launch):
    found = ran(START + source, **launch)
    [hazard] = found.hazards
    assert (found.finished, found.problem, hazard.kind) == (False, "", "deadlock")
    return hazard


@pytest.mark.parametrize(
    ("count", "arrive", "size", "words", "fix"),
    [
        (1, "A0T0", 0, "lacks 1 of its 1 arrival", "its count"),
        (2000, "A1T0", 0, "lacks 1,999 of its 2,000 arrivals", "its count"),
        (1, "A1TR", 1, "lacks 1 byte", "expect_tx"),
        (3, "A1TR", 4096, "lacks 2 of its 3 arrivals and 4,096 bytes", "expect_tx"),
        (1, "A1TX", 1, "has had 1 byte more than it expects", "expect_tx"),
        (2, "A1TX", 16, "lacks 1 of its 2 arrivals and has had 16 bytes more than it expects", "expect_tx"),
    ],
)
def test_an_mbarrier_says_what_it_lacks(count, arrive, size, words, fix):
    found = deadlock(
        f"{mbarrier(count)} MOV R5, {size:#x}; @P6 SYNCS.ARRIVE.TRANS64.{arrive} RZ, [0x7f8], R5; {phase()}"
    )
    assert found.words.message == (
        "Block 0 can never finish. "
        f"64 threads at 00c0 wait for the mbarrier at shared address 0x7f8, which {words}."
    )
    assert fix in found.words.fix


@pytest.mark.parametrize(
    ("source", "launch", "story"),
    [
        (
            below(32) + "@P0 BAR.SYNC 0x3, 0x40",
            {},
            "32 threads at 0060 wait at barrier 3, which 1 of its 2 warps has reached.",
        ),
        (
            below(1) + "@P0 BAR.SYNC 0x1, 0x20; @!P0 BAR.SYNC 0x2, 0x20",
            {"block": (32, 1, 1)},
            (
                "1 thread at 0060 waits at barrier 1, which 0 of its 1 warp have reached. "
                "31 threads at 0070 wait at barrier 2, which 0 of its 1 warp have reached."
            ),
        ),
        (
            below(32)
            + "@P0 EXIT;"
            + below(36)
            + "@P0 EXIT;"
            + below(40)
            + "@P0 WARPSYNC 0xffff; BAR.SYNC 0x0",
            {},
            (
                "4 threads at 00a0 wait for the lanes 0x0000ff00 of the warp. "
                "24 threads at 00b0 wait at barrier 0, which 0 of its 1 warp have reached."
            ),
        ),
        (
            below(32) + "@P0 UCGABAR_ARV; @P0 UCGABAR_WAIT; BAR.SYNC 0x0",
            {"grid": (4, 1, 1), "cluster": (2, 1, 1)},
            (
                "32 threads at 0070 wait at the cluster's barrier, which lacks 64 threads. "
                "32 threads at 0080 wait at barrier 0, which 1 of its 2 warps has reached."
            ),
        ),
        (SPIN.format(""), {}, f"64 threads at 0050 wait {IN_A_LOOP}"),
        (
            "NOP; .L_x_1:; NOP; NOP;" + SPIN.format("@P1 BRA `(.L_x_1);"),
            {},
            f"64 threads at 0080 wait {IN_A_LOOP}",
        ),
        (SPIN.format("IADD3 R6, R6, 0x1, RZ; NANOSLEEP 0x10;"), {}, f"64 threads at 0050 wait {IN_A_LOOP}"),
        (
            ".L_x_0:; NOP; LDS R5, [0x400]; BRA `(.L_x_0)",
            {"spins": (5,)},
            f"64 threads at 0060 wait {IN_A_LOOP}",
        ),
        ("NOP; .L_x_0:; BRA `(.L_x_0)", {"spins": (6,)}, f"64 threads at 0060 wait {IN_A_LOOP}"),
    ],
)
def test_each_group_is_told_with_what_it_waits_for(source, launch, story):
    assert deadlock(source, **launch).words.message == f"Block 0 can never finish. {story}"


def test_the_first_block_that_is_stuck_is_told_and_those_who_spin_come_first():
    found = deadlock(
        "ISETP.EQ.AND P0, PT, R7, RZ, PT; @P0 EXIT;" + below(32) + "@P0 BAR.SYNC 0x0;" + SPIN.format(""),
        grid=(3, 1, 1),
    )
    assert (found.thread, found.rows, found.count) == (1024 + 32, (9, 8), 128)
    assert found.words.message.startswith(
        f"Block 1 can never finish. 32 threads at 0090 wait {IN_A_LOOP} 32 threads at 0080"
    )
    assert found.words.fix.startswith("Make sure that the write comes first")


def test_threads_at_one_row_are_told_apart_by_their_mbarrier():
    found = deadlock(
        below(60)
        + "MOV R5, 0x408; @P0 MOV R5, 0x410; .L_x_0:; SYNCS.PHASECHK.TRANS64 P1, [R5], RZ; @!P1 BRA `(.L_x_0)"
    )
    story = "{} threads at 0080 wait for the mbarrier at shared address {}, which was never initialised."
    assert (
        found.words.message
        == f"Block 0 can never finish. {story.format(4, '0x408')} {story.format(60, '0x410')}"
    )


@pytest.mark.parametrize(
    ("warps", "end"),
    [
        (4, "has reached."),
        (5, "reached. Others wait at 1 more place."),
        (7, "reached. Others wait at 3 more places."),
    ],
)
def test_only_four_places_are_told(warps, end):
    source = "".join(f"{below(32 * each)} @P0 BAR.SYNC {each:#x}, 0x40;" for each in range(1, 9))
    found = deadlock(source, block=(32 * warps, 1, 1))
    assert (found.words.message.count("32 threads at"), len(found.rows)) == (4, warps)
    assert found.words.message.endswith(end)


@pytest.mark.parametrize(
    ("body", "tries", "finishes"),
    [
        ("", 600, True),
        ("NANOSLEEP 0x10;", 250, True),
        ("NANOSLEEP 0x10;", 270, False),
        ("NANOSLEEP 0x10; STS [0x400], R6;", 600, True),
    ],
)
def test_a_loop_that_counts_its_tries_is_stuck_after_256_sleeps_in_which_memory_stays(body, tries, finishes):
    source = SPIN.format(f"IADD3 R6, R6, 0x1, RZ; ISETP.LT.AND P1, PT, R6, {tries:#x}, PT; {body}")
    assert ran(START + source, block=(1, 1, 1)).finished == finishes


def test_a_loop_in_which_nothing_changes_is_known_after_a_few_rounds():
    assert deadlock(SPIN.format("")).moment == 5 + 5 * 3


@pytest.mark.parametrize(("last", "rounds"), [(6, 9), (12, 17), (40, 65)])
def test_the_looks_at_a_loop_come_ever_more_seldom(last, rounds):
    source = SPIN.format(f"ISETP.LT.AND P2, PT, R6, {last:#x}, PT; @P2 IADD3 R6, R6, 0x1, RZ;")
    assert deadlock(source).moment == 5 + 5 * rounds
