import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
120 | IADD.64 R0, R2, -UR4 | R0.64 = R2.64 - UR4.64
70 | IADD3.X R0, R1, R2, RZ, P0, !PT | R0 = R1 + R2 + (int)P0
60 | IADD R0, -R1, -R2 | R0 = -R1 - R2
70 | LEA.HI.X R0, R1, R2, R3, 0x22, P0 | R0 = funnel_left(R1, R3, 2) + R2 + (int)P0
60 | LEA R0, R1, R2, 0x2 | R0 = (R1 << 2) + R2
120 | IMUL.WIDE.U32 R0, R3, R5 | R0.64 = (u64)R3 * (u64)R5
120 | IMUL R0, R3, R5 | R0 = R3 * R5
120 | IMNMX.U64 PT, PT, R0, R2, R4, PT, !PT | R0.64 = umin(R2.64, R4.64)
100 | VIMNMX3 R0, R1, R2, R3, !PT | R0 = max(R1, R2, R3)
120 | VIADD.S32.ISAT R0, R1, -R2 | R0 = to_int_sat((s64)R1 - (s64)R2)
120 | VIADD.S16x2.ISAT R0, R1, RZ | R0 = {to_s16_sat((s64)(s16)R1), to_s16_sat((s64)(s16)(R1 >> 16))}
120 | VIMNMX.U8x4 R0, RZ, RZ, PT | R0 = {min(0, 0), min(0, 0), min(0, 0), min(0, 0)}
120 | ISETP.GE.U64.AND P0, PT, R2, R4, PT | P0 = (u64)R2.64 >= R4.64
90 | ISETP.T.AND.EX P0, PT, R2, R4, PT, P1 | P0 = true
"""
REFUSED = """
90 | IADD3 R0, R1 | this form
90 | IADD3 R0, R1, R2, R3, R4 | this form
70 | IADD3 R0, -R1, -R2, R3 | this form
60 | LEA.HI.X R0, R1, R2, R3, 0x2 | this form
90 | IMAD R0, P0, R1, R2, R3 | the operand P0
120 | VIADD.S64.ISAT R0, R2, R4 | this form
120 | VIADD.ISAT R0, R2, ~R4 | this form
120 | IMNMX PT, P0, R0, R2, R4, PT, !PT | this form
120 | IMNMX PT, PT, R0, R2, R4, PT, PT | this form
120 | VIMNMX.U8x4 R0, P0, PT, R1, R2, PT | this form
120 | VIMNMX.U8x4 R0, PT, P1, R1, R2, PT | this form
90 | VABSDIFF4.U8 R0, P0, R1, R2, R3 | this form
107 | VISET.EQ.S32 R0, R1, R2 | this form
"""
ROLES = """
70 | IMAD.HI R0, R2, R4, R6 | R2, R4, R6–R7 | R0
90 | IMAD.WIDE R0, R2, R4, R6 | R2, R4, R6–R7 | R0–R1
120 | IMUL.WIDE R0, R2, R4 | R2, R4 | R0–R1
"""


@pytest.mark.parametrize(("sm", "line", "expected"), rows(TEXTS))
def test_what_each_form_does(sm, line, expected):
    assert text.of(decode(line, int(sm)).meaning) == expected


@pytest.mark.parametrize(("sm", "line", "reason"), rows(REFUSED))
def test_other_forms_are_not_modelled(sm, line, reason):
    assert decode(line, int(sm)).meaning.unknown == reason


@pytest.mark.parametrize(("sm", "line", "reads", "writes"), rows(ROLES))
def test_reads_and_writes(sm, line, reads, writes):
    found = decode(line, int(sm))
    assert [registers.summary(each) or "none" for each in (found.reads, found.writes)] == [reads, writes]
    assert found.form().exact


def test_wide_forms_take_a_slower_unit():
    units = {"IMAD": "imad", "IMAD.HI.U32": "imad_wide", "IMAD.WIDE": "imad_wide", "IMAD.MOV": "imad"}
    units |= {"IADD": "alu_light", "IADD.64": "alu"}
    found = {name: decode(name, 120) for name in units}
    assert {name: each.entry.unit_for(each.modifiers) for name, each in found.items()} == units
