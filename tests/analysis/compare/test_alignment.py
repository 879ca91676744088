"""How two short listings line up."""

import pytest

from sassview.analysis.compare import alignment
from sassview.analysis.compare.alignment import Line, Mark
from sassview.analysis.compare.equivalence import Code
from support.sass import analyse

TWO = "MOV R2, 0x1;MOV R3, 0x2"
REST = "S2R R7, SR_TID.X;S2R R8, SR_TID.Y;S2R R9, SR_TID.Z"
TARGET = "@P0 BRA `(.L_{});.L_0:;MOV R2, 0x1;.L_1:;MOV R3, 0x2"


def changes(old, new, rewired=True):
    """Each as its old row, its mark and its new row, and then its operands or its row elsewhere."""
    analyses = [analyse(f"{each};EXIT".replace(";", "\n")) for each in (old, new)]
    lines = alignment.align(
        *(Code(each.listing, each.flow, each.life_ranges) for each in analyses), rewired=rewired
    )
    for side, each in enumerate(analyses):
        assert [line[side] for line in lines if line[side] is not None] == list(range(len(each.listing)))
    return " ".join(
        f"{old}{mark}{new}{sorted(operands) or ''}@{elsewhere}".replace("@None", "").replace("None", "")
        for old, new, mark, operands, elsewhere in lines
        if mark is not Mark.SAME
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (TWO, "MOV R5, 0x1;MOV R4, 0x2", ""),
        (TWO, "MOV R3, 0x2", "0-"),
        (TWO, f"NOP;{TWO}", "+0"),
        ("FADD R0, R1, 1", "FMUL R0, R1, 2", "0~0[-1, 2]"),
        ("FMUL R0, R1, R2", "FFMA R0, R1, R2, R3", "0~0[-1, 3]"),
        (f"MOV R2, 0x1;{REST}", f"{REST};MOV R4, 0x1", "0>@3 >3@0"),
        (f"MOV R2, 0x1;{REST}", f"NOP;{REST};MOV R2, 0x1", "0>@4 +0 >4@0"),
        (f"NOP;{REST};MOV R2, 0x1", f"MOV R2, 0x1;{REST}", "0- >0@4 4>@0"),
        (f"MOV R2, 0x1;MOV R3, 0x1;{REST}", f"{REST};MOV R4, 0x1;MOV R2, 0x1", "0>@4 1>@3 >3@1 >4@0"),
        (f"MOV R2, 0x1;MOV R3, 0x1;{REST}", f"{REST};MOV R4, 0x1;MOV R5, 0x1", "0- 1- +3 +4"),
        (f"MOV R2, 0x1;MOV R3, 0x1;{REST}", f"{REST};MOV R4, 0x1", "0- 1- +3"),
        (f"MOV R2, 0x1;{REST}", f"{REST};MOV R4, 0x1;MOV R5, 0x1", "0- +3 +4"),
        (f"@P0 EXIT;{REST}", f"{REST};@P0 EXIT", "0- +3"),
    ],
)
@pytest.mark.parametrize("rewired", [False, True])
def test_rows_are_matched_by_shape(old, new, expected, rewired):
    assert changes(old, new, rewired) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (f"{TWO};STS [R2], R3", f"{TWO};STS [R3], R3", "2~2[0]"),
        (f"{TWO};STS [R2], R3", f"{TWO};STS [R2], R2", "2~2[1]"),
        (f"{TWO};STS [R2], R3", "MOV R3, 0x1;MOV R2, 0x2;STS [R2], R3", "2~2[0, 1]"),
        (f"{TWO};STS [R2], R3", "MOV R3, 0x1;MOV R2, 0x2;STS [R3], R2", ""),
        (f"{TWO};STS [R2], R3", f"{TWO};STS [R2], R9", ""),
        (f"{TWO};STS [R2], R9", f"{TWO};STS [R2], R3", ""),
        (f"{TWO};FFMA R0, R2, R3, R2", f"{TWO};FFMA R0, R3, R2, R2", ""),
        (f"{TWO};FFMA R0, R2, R3, R2", f"{TWO};FFMA R0, R3, R2, R3", "2~2[3]"),
        (f"{TWO};FFMA R0, R2, R3, R2", f"{TWO};FFMA R0, R3, R3, R2", "2~2[1]"),
        (f"{TWO};FADD R2, R2, 1", f"{TWO};FADD R3, R3, 1", "2~2[1]"),
        (f"{TWO};@P0 BRA `(.L_0);.L_0:;STS [R2], R3", f"{TWO};@P0 BRA `(.L_0);.L_0:;STS [R3], R2", ""),
        (TARGET.format(0), TARGET.format(1), "0~0[0]"),
        (TARGET.format(1), TARGET.format(0), "0~0[0]"),
        (TARGET.format(1), TARGET.format(1), ""),
        *[[TARGET.format(each).replace("BRA", "BRA.U P1,") for each in (0, 1)] + ["0~0[1]"]],
    ],
)
def test_an_operand_with_another_producer_has_changed_only_if_rewired(old, new, expected):
    assert (changes(old, new), changes(old, new, rewired=False)) == (expected, "")


def test_a_branch_to_a_row_without_a_partner_is_unchanged():
    longer = TARGET.format(0).replace(":;MOV R2", ":;NOP;MOV R2")
    assert (changes(TARGET.format(0), longer), changes(longer, TARGET.format(0))) == ("+1", "1-")


@pytest.mark.parametrize(
    ("marks", "folds"),
    [
        (" " * 3, []),
        (" " * 4, [range(4)]),
        (" " * 6 + "+" + " " * 6, []),
        (" " * 7 + "~" + " " * 7, [range(4), range(11, 15)]),
        ("-" + " " * 9 + ">" + " " * 12 + "*", [range(14, 20)]),
    ],
)
def test_more_than_three_lines_fold_with_three_left_around_a_change(marks, folds):
    assert alignment.folds([Line(0, 0, Mark(each)) for each in marks]) == folds
