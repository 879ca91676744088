"""Data that a fence and a flag pass from one thread to another."""

import pytest

from support.emulated import checked

WRITE, READ = "STG.E [R2.64+0x40], R0;", "LDG.E R5, [R2.64+0x40];"
GPU, CTA = "MEMBAR.SC.GPU;", "MEMBAR.SC.CTA;"


def flag(at=0):
    return f"STG.E.STRONG.GPU [R2.64+{at:#x}], R0;"


def see(at=0):
    return f"LDG.E.STRONG.GPU R5, [R2.64+{at:#x}];"


def count(at=0):
    return f"ATOMG.E.ADD.STRONG.GPU PT, R5, [R2.64+{at:#x}], R0;"


def races(*parts, **launch):
    """A part is the block, the warp and the rows of one thread; or else rows that all run."""
    source = "IMAD R6, R7, 0x400, R0;"
    for part in parts:
        if isinstance(part, tuple):
            source += f"ISETP.EQ.AND P0, PT, R6, {1024 * part[0] + 32 * part[1] + 1:#x}, PT;"
            part = "".join(f"@P0 {row};" for row in part[2].split(";")[:-1])
        source += part
    return "race" in [
        each.kind for each in checked(source, **{"grid": (4, 1, 1), "block": (96, 1, 1)} | launch)
    ]


@pytest.mark.parametrize("wave", [1, 4])
@pytest.mark.parametrize(
    ("parts", "racing"),
    [
        ([(1, 1, WRITE + GPU + flag()), (3, 2, see() + READ)], False),
        ([(1, 1, WRITE + GPU + flag(4)), (3, 2, see() + READ)], False),
        ([(1, 1, WRITE + GPU + flag(8)), (3, 2, see(12) + READ)], False),
        ([(1, 1, WRITE + GPU + flag(8)), (3, 2, see() + READ)], True),
        ([(1, 1, WRITE + flag()), (3, 2, see() + READ)], True),
        ([(1, 1, GPU + WRITE + flag()), (3, 2, see() + READ)], True),
        ([(1, 1, WRITE + "FENCE.VIEW.ASYNC;" + flag()), (3, 2, see() + READ)], True),
        ([(1, 1, WRITE + CTA + flag()), (3, 2, see() + READ)], True),
        ([(1, 1, WRITE + CTA + flag()), (0, 0, "NOP;"), (1, 2, see() + READ)], False),
        ([(1, 1, WRITE + GPU + flag()), (3, 2, READ + see())], True),
        ([(1, 1, WRITE + GPU + flag()), (3, 2, see()), (3, 0, READ)], True),
        ([(1, 1, WRITE + GPU + flag()), (3, 2, see()), "BAR.SYNC 0x0;", (3, 0, READ)], False),
        ([(1, 1, WRITE + GPU + flag()), (2, 2, see()), "BAR.SYNC 0x0;", (3, 2, READ)], True),
        ([(1, 0, WRITE), "BAR.SYNC 0x0;", (1, 1, GPU + flag()), (3, 2, see() + READ)], False),
        ([(1, 0, WRITE), (1, 1, GPU + flag()), (3, 2, see() + READ)], True),
        ([(1, 1, WRITE), (2, 1, GPU + flag()), (3, 2, see() + READ)], True),
        ([(0, 1, WRITE + GPU + flag()), (1, 0, see() + GPU + flag(16)), (3, 2, see(16) + READ)], False),
        ([(0, 1, WRITE + GPU + count(8)), (1, 0, count(12)), (2, 0, count(8)), (3, 2, see(8) + READ)], False),
        ([(0, 1, WRITE + GPU + count()), (1, 0, GPU + flag()), (3, 2, see() + READ)], True),
        ([(0, 1, WRITE + GPU + count()), (0, 0, GPU + count()), (3, 2, count() + READ)], False),
        ([(0, 1, WRITE + GPU + count()), (3, 2, GPU + flag() + READ)], True),
        (
            [(0, 1, WRITE + GPU + flag()), (1, 1, GPU + flag(16)), (3, 2, see() + see() + see(16) + READ)],
            False,
        ),
        ([(0, 1, WRITE + GPU + GPU + flag()), (3, 2, see() + flag(16) + WRITE)], False),
        (
            [
                (1, 1, "LDGSTS.E [0x400], [R2.64+0x40]; LDGDEPBAR; DEPBAR.LE SB0, 0x0;" + GPU + flag()),
                (3, 2, see() + WRITE),
            ],
            False,
        ),
    ],
)
def test_data_must_be_fenced_before_the_flag_and_read_after_it(parts, racing, wave):
    assert races(*parts, wave=wave) == racing


@pytest.mark.parametrize(
    ("rows", "spins", "racing"),
    [
        (CTA + "STS [0x408], R0;", True, False),
        (CTA + "STS.64 [0x408], R0;", True, False),
        (CTA + "STS [0x408], R0;", False, True),
        ("STS [0x408], R0;", True, True),
        (CTA + "STS [0x420], R0; STS [0x408], R0;", True, True),
        (CTA + "STS.128 [0x400], R0;", True, True),
    ],
)
def test_in_shared_memory_a_flag_is_the_store_just_after_a_fence_which_a_loop_waits_for(rows, spins, racing):
    at = 0x400 if "128" in rows else 0x408
    found = races(
        (0, 1, WRITE + rows), (0, 2, f"LDS R5, [{at:#x}];" + READ), spins=range(99) if spins else ()
    )
    assert found == racing
