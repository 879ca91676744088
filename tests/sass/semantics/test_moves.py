import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import moves, text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
90 | MOV R0, R1, 0xf | R0 = R1
90 | MOV R0, R1, 0x5 | R0 = bit(5 >> (laneid & 3), 0) ? R1 : R0
90 | MOV R0, R1, 0x1f | R0 = bit(31 >> (laneid & 3), 0) ? R1 : R0
120 | SEL.64 R0, R2, R4, !P0 | R0.64 = !P0 ? R2.64 : R4.64
70 | CS2R R0, SRZ | R0.64 = 0
90 | CS2R.32 R0, SR_CLOCKLO | R0 = clock()
90 | S2R R0, SR_LANEID | R0 = laneid
90 | ULDC.64 UR4, c[0x0][0x210] | UR4.64 = c[0][0x210]
90 | LDC R0, c[0x3][R1] | R0 = c[3][R1]
90 | LDC.U16 R0, c[0x3][0x2] | R0 = (u16)c[3][0x2]
100 | RPCMOV.32 Rpc.HI, R3 | Rpc.HI = R3
"""
REFUSED = """
90 | MOV R0 | this number of operands
90 | MOV R0, R1, 0xf, 0xf | this number of operands
90 | LDC R0, [R1] | the operand [R1]
100 | RPCMOV R3, Rpc.LO | this form
100 | RPCMOV.32 R3, SRZ | the operand SRZ
"""
ROLES = """
90 | MOV R0, R2, 0xf | R2 | R0
90 | MOV R0, R2, 0x1f | R0, R2 | R0
90 | MOV R0, R2, 0x1, 0x1 | R2 | R0
90 | GETLMEMBASE R2 | none | R2–R3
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


def test_clocks_change_by_themselves():
    assert [moves.is_counter(each) for each in ("SR_CLOCKHI", "SR_PM0", "SR_TID.X")] == [True, True, False]
