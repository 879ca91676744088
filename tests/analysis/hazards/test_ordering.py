"""Orderings and unset values, in a few lines of SASS each."""

import pytest

from support.machine import POINTER, outcome

START = POINTER + "S2R R0, SR_TID.X\nSHF.L.U32 R4, R0, 0x2, RZ\nIMAD.WIDE R2, R0, 0x4, R2\n"
FIRST_WARP = "ISETP.LT.AND P0, PT, R0, 0x20, PT\n"
CONSUMER = "@!P0 BAR.SYNC 0x1, 0x40\n@!P0 LDS R5, [R4+0x400]"


def kinds(source, **launch):
    found = outcome(f"{START}{source}\nEXIT", checks=True, **launch)
    assert found.finished
    return [each.kind for each in found.hazards]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("STS.U8 [R0+0x400], R0\nLDS.U8 R5, [R0+0x400]", []),  # neighbours in one word
        ("STS [R4+0x400], R0\nBAR.SYNC 0x0\nLDS R5, [R4+0x400]\nSTS.U8 [R0+0x400], R0", ["race"]),
        ("STS [0x400], RZ", []),  # all write the same
        ("STS [0x400], R0", ["race"]),
        (FIRST_WARP + "@P0 STS [0x400], RZ\n@!P0 STS [0x400], RZ", []),
        (FIRST_WARP + "MOV R5, 0x1\n@P0 STS [0x400], RZ\n@!P0 STS [0x400], R5", ["race"]),
        # The writer's own later read must not hide another's.
        (
            "LDS R5, [0x400]\nISETP.EQ.AND P0, PT, R0, RZ, PT\n@P0 LDS R5, [0x400]\n@P0 STS [0x400], R0",
            ["race"],
        ),
        (
            FIRST_WARP + "@P0 STS [R4+0x480], R0\n@P0 BAR.ARV 0x1, 0x40\n" + CONSUMER,
            [],
        ),
        (
            FIRST_WARP + "@P0 BAR.ARV 0x1, 0x40\n@P0 STS [R4+0x480], R0\n" + CONSUMER,
            ["race"],
        ),
        (FIRST_WARP + "@P0 STS [R4+0x480], R0\n@P0 EXIT\nBAR.SYNC 0x0\nLDS R5, [R4+0x400]", []),
        ("LDS R5, [R4+0x400]\nSTG.E [R2.64], R5", ["uninitialised"]),
        ("LDS R5, [R4+0x400]\nLOP3.LUT R5, R5, RZ, RZ, 0xc0, !PT\nSTG.E [R2.64], R5", []),
        ("LDS R5, [R4+0x400]\nMOV R5, R0\nSTG.E [R2.64], R5", []),
        (FIRST_WARP + "LDS R5, [R4+0x400]\n@P0 MOV R5, R0\nSTG.E [R2.64], R5", ["uninitialised"]),
        (FIRST_WARP + "LDS R5, [R4+0x400]\n@P0 MOV R5, R0\n@P0 STG.E [R2.64], R5", []),
        ("LDS R5, [R4+0x400]\nISETP.NE.AND P1, PT, R5, RZ, PT\n@P1 EXIT", ["uninitialised"]),
        ("LDS R5, [R4+0x400]\nLDS R5, [R5+0x400]", ["uninitialised"]),
        ("STS.U16 [R4+0x400], R0\nLDS R5, [R4+0x400]\nSTG.E.U16 [R2.64], R5", []),
        (
            (
                "LDC R1, c[0x0][0x28]\nLDS R5, [R4+0x400]\nSTL [R1+-0x4], R5\nLDL "
                "R6, [R1+-0x4]\nSTG.E [R2.64], R6"
            ),
            ["uninitialised"],
        ),
    ],
)
def test_what_is_a_hazard(source, expected):
    assert kinds(source) == expected


def test_blocks_race_though_they_run_in_different_waves():
    source = (
        "S2R R6, SR_CTAID.X\nISETP.EQ.AND P0, PT, R6, RZ, PT\nISETP.EQ.AND P1, PT, R6, 0x3e7, PT\n"
        "@P0 LDG.E R5, [R2.64]\n@P1 STG.E [R2.64], R0"
    )
    assert kinds(source, grid=(1000, 1, 1)) == ["race"]
    assert kinds(source, grid=(999, 1, 1)) == []
