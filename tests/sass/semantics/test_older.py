import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
60 | SHL.W R0, R1, R2 | R0 = R1 << (R2 & 31)
60 | LOP.AND R0, R1, ~R2 | R0 = R1 & ~R2
60 | ISCADD32I R0, R1, 0x100, 0x3 | R0 = (R1 << 3) + 256
"""
REFUSED = """
60 | SHL.U32 R0, R1, R2 | the modifier .U32
60 | XMAD R0, R1, R2, R3 | XMAD
"""
ROLES = """
60 | IMNMX.XHI R0.CC, R1, R2, PT | R1–R2 | R0, CC
60 | IMNMX.XLO R0, R1, R2, PT | R1–R2, CC | R0
60 | ISET.XHI R0, R1, R2 | R1–R2, CC | R0
60 | IADD.XHI RZ.CC, R1, R2 | R1–R2, CC | CC
70 | IADD.X R0, R1, R2 | R1–R2 | R0
60 | R2P CC, R1, 0xf | R1 | CC
60 | R2P CC, R1, 0x1f | R1 | CC
60 | R2P CC, R1, 0xe | R1, CC | CC
60 | R2P CC, R1, 0x17 | R1, CC | CC
60 | R2P CC, R1, R2 | R1–R2, CC | CC
60 | R2P PR, R1, 0x1 | R1 | P0
60 | P2R R0, CC, RZ, 0xf | CC | R0
60 | SYNC CC | CC | none
60 | BRA CC.NEU, 0x20 | CC | none
60 | BRA CC.T, 0x20 | none | none
60 | DMNMX R0, R4, R8, P0 | R4–R5, R8–R9, P0 | R0–R1
60 | DSET.LT.AND R0, R4, R8, PT | R4–R5, R8–R9 | R0
60 | PSETP.AND.AND P0, P1, P2, P3, PT | P2–P3 | P0–P1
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
