"""A bad address, worked back from a stopped thread. Each expected number is summed by hand."""

import pytest

from sassview.analysis.crash import between, culprit
from sassview.analysis.crash.chain import Chain
from sassview.analysis.crash.snapshot import Snapshot
from sassview.sass import registers
from support import sass

POINTER = 0x7F00_0000_1000
GATHER = """
    S2R R0, SR_TID.X
    S2R R3, SR_CTAID.Y
    IMAD R0, R3, c[0x0][0x0], R0
    LDC.64 R2, c[0x0][0x210]
    IMAD.WIDE R2, R0, 0x4, R2
    LDG.E R4, [R2.64]
    MOV R5, R4
    LDC.64 R6, c[0x0][0x210]
    IMAD.WIDE R6, R5, 0x8, R6
    LDG.E.64 R6, [R6.64+0x10]
    EXIT
"""


def stopped(fault, held=None, overwritten="", **more):
    known = {
        "block": (0, 2, 0),
        "thread": (5, 0, 0),
        "lane": 5,
        "constants": {0: 64, 0x210: POINTER & 0xFFFFFFFF, 0x214: POINTER >> 32},
        "registers": {registers.BIT_OF[name]: value for name, value in (held or {}).items()},
        "overwritten": sum(1 << registers.BIT_OF[name] for name in overwritten.split()),
    }
    return Snapshot(
        row=fault, fault_row=fault, across=lambda _: {}, active=1, present=1, frames=[], **known | more
    )


def chain(source, *place, **more):
    analysis = sass.analyse(source)
    return Chain(analysis.listing, analysis.flow, analysis.life_ranges, stopped(*place, **more))


def test_an_overwritten_address_is_computed_again_through_a_load():
    memory = {POINTER + 4 * 133: -3 & 0xFFFFFFFF}
    found = chain(GATHER, 9, {"R6": 1, "R7": 1}, "R6 R7", read=lambda _, address, size: memory.get(address))
    assert found.address(5) == ("global", POINTER + 4 * 133)
    assert found.address(9) == ("global", POINTER - 24 + 16)
    steps = dict(found.steps())
    assert list(steps) == [5, 7, 8]  # the copy is left out, and the load ends the chain
    assert (steps[5], steps[8]) == ({4: 0xFFFFFFFD}, {6: 0x1000 - 24, 7: 0x7F00})


def test_without_the_memory_it_is_unknown_unless_a_register_still_holds_the_value():
    assert chain(GATHER, 9, {"R6": 1, "R7": 1}, "R6 R7").address(9) is None
    assert chain(GATHER, 9, {"R4": 2}, "R6 R7").address(9) == ("global", POINTER + 32)
    assert chain(GATHER, 9, {"R6": 8, "R7": 1}).address(9) == ("global", (1 << 32) + 24)
    assert chain(GATHER, 9).address(8) is None


@pytest.mark.parametrize(
    "middle",
    [
        "@P0 MOV R2, 0x40",
        "@P0 BRA `(.L_x_0)\nMOV R2, 0x40\n.L_x_0:",
        ".L_x_0:\nIADD3 R2, R2, 0x4, RZ\n@P0 BRA `(.L_x_0)",
        "SHFL.IDX PT, R2, R2, RZ, 0x1f",
        "FOO R2, R2",
        "LDS.U8 R2, [RZ]",
    ],
)
def test_a_writer_that_may_not_be_the_last_or_that_is_not_followed_gives_no_value(middle):
    source = f"MOV R2, 0x10\n{middle}\nLDS R2, [R2+0x4]\nEXIT"
    fault = len(sass.listing(source)) - 2
    assert chain(source, fault, {"R2": 7}, "R2", read=lambda *_: 0).address(fault) is None
    assert chain(source, fault, {"R2": 7}).address(fault) == ("shared", 11)


def test_a_carry_reaches_the_upper_word():
    source = """
        IADD3 R2, P0, R4, -0x8, RZ
        IADD3.X R3, R5, -0x1, RZ, P0, !PT
        ST.E [R2.64], R0
        EXIT
    """
    assert chain(source, 2, {"R4": 4, "R5": 2}, "R2 R3 P0").address(2) == ("global", 0x1_FFFF_FFFC)
    window = {"shared": range(2 << 32, 3 << 32)}
    assert chain(source, 2, {"R4": 12, "R5": 2}, "R2 R3 P0", windows=window).address(2) == ("shared", 4)


@pytest.mark.parametrize(
    ("guard", "value", "skipped"), [("@P0", 0, True), ("@P0", 1, False), ("@!P0", 1, True), ("", 0, False)]
)
def test_a_false_guard_clears_a_thread(guard, value, skipped):
    assert chain(f"{guard} STS [R0], R1\nEXIT", 0, {"P0": value}).skipped() == skipped


def test_a_warp_runs_on_until_it_needs_what_the_fault_loads():
    analysis = sass.analyse("""
        .L_x_0:
        LDG.E R0, [R2.64]
        @P1 BRA `(.L_x_1)
        IADD3 R6, R0, 0x1, RZ
        .L_x_1:
        MOV R4, 0x1
        MOV R5, 0x1
        @P0 BRA `(.L_x_0)
        EXIT
    """)

    def written(stop):
        return sass.spelled(
            between.since_fault(analysis.listing, analysis.flow, analysis.life_ranges, 0, stop)
        )

    assert (written(1), written(4)) == ("R0", "R0 R4")
    assert (
        between.since_fault(analysis.listing, analysis.flow, analysis.life_ranges, 0, None)
        == between.EVERYTHING
    )


@pytest.mark.parametrize(
    ("addresses", "exists", "guilty"),
    [
        ([POINTER, POINTER + 2, 0], None, 1),
        ([POINTER, POINTER + 4, 8], None, 2),
        ([POINTER, POINTER + (1 << 30), POINTER + 8], None, 1),
        ([POINTER, POINTER + 4, POINTER + 8], POINTER + 8, 2),
        ([POINTER, POINTER + 4], POINTER + 8, None),
    ],
)
def test_the_thread_to_blame(addresses, exists, guilty):
    analysis = sass.analyse("LDG.E R0, [R2.64]\nEXIT")
    threads = [
        stopped(
            0,
            {"R2": each & 0xFFFFFFFF, "R3": each >> 32},
            lane=lane,
            exists=lambda _, at: exists and at < exists,
        )
        for lane, each in enumerate(addresses)
    ]
    found = culprit.among(analysis.listing, analysis.flow, analysis.life_ranges, threads)
    assert (found and found.lane) == guilty
