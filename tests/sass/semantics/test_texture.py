import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


ROLES = """
90 | TEX RZ, R0, R8, UR4, 0x0, 1D, 0x1 | R8, UR4–UR5 | R0
90 | TEX R4, R0, R8, UR4, 0x0, 3D | R8–R10, UR4–UR5 | R0–R1, R4–R5
90 | TEX.LL R4, R0, R8, R16, UR4, ARRAY_CUBE, 0xd | R8–R11, R16, UR4–UR5 | R0–R1, R4
90 | TEX.F16 R4, R0, R8, UR4, 2D, 0x7 | R8–R9, UR4–UR5 | R0, R4
90 | TEX.F16 R4, R0, R8, UR4, 2D, 0x3 | R8–R9, UR4–UR5 | R0
70 | TEX.B.LL.DC R4, R0, R8, R16, 2D, 0x3 | R8–R9, R16–R18 | R0–R1
70 | TEX.SCR.B.LL.AOFFI P0, R4, R0, R8, R16, ARRAY_3D, 0xf | R8–R11, R16–R18 | R0–R1, R4–R5, P0
70 | TLD.SCR.MS R4, R0, R8, R16, ARRAY_2D, 0x1 | R8–R9, R16–R17 | R0
70 | TLD.SCR.B.LL.AOFFI.MS R4, R0, R8, R16, 2D, 0x1 | R8–R10, R16–R18 | R0
70 | TLD4.B.AOFFI R4, R0, R8, R16, 2D | R8–R9, R16 | R0–R1, R4–R5
70 | TLD4.R.B.AOFFI R4, R0, R8, R16, 2D | R8–R9, R16–R17 | R0–R1, R4–R5
62 | TEX R0, R8, 0x50, 2D, 0xf | R8–R9 | R0–R3
62 | TEX.F16 R0, R8, 0x50, 2D, 0x7 | R8–R9 | R0–R1
62 | TEX.F16 R0, R8, 0x50, 2D, 0x1 | R8–R9 | R0
62 | TEX.F16 R0, R8, 0x50, 2D | R8–R9 | R0–R1
50 | TEXS R4, R0, R8, R16, 0x50, 3D, RGB | R8–R9, R16 | R0–R1, R4
50 | TEXS R4, R0, R8, R16, 0x50, ARRAY_2D, R | R8–R9, R16 | R0
50 | TLDS R4, R0, R8, R16, 0x50, ARRAY_2D, RA | R8, R16–R17 | R0–R1
50 | TLDS R4, R0, R8, R16, 0x50, 2D, RA | R8, R16 | R0–R1
50 | TLD4S.R R4, R0, R8, R16, 0x50 | R8, R16 | R0–R1, R4–R5
50 | TLD4S.R.AOFFI.DC R4, R0, R8, R16, 0x1 | R8–R9, R16–R17 | R0–R1, R4–R5
70 | TXD RZ, R0, R8, R16, 1D, 0x1 | R8, R16–R17 | R0
70 | TXD.B.AOFFI RZ, R0, R8, R16, 1D, 0x1 | R8–R10, R16–R17 | R0
70 | TXD.B RZ, R0, R8, R16, 3D, 0x1 | R8–R11, R16–R21 | R0
70 | TXD RZ, R0, R8, R16, ARRAY_1D, 0x1 | R8–R9, R16–R17 | R0
70 | TXQ.B RZ, R0, R8, TEX_HEADER_TEXTURE_TYPE, 0x1 | R8 | R0
70 | TXQ RZ, R0, R8, TEX_HEADER_DIMENSION, 0x3 | R8 | R0–R1
90 | SULD.P.1D P0, R0, [R8], R16 | R8, R16 | R0–R3, P0
90 | SULD.P.3D.R R0, [R8] | R8–R10 | R0
90 | SULD.D.1D_BUFFER.64 R0, [R8], R16 | R8, R16 | R0–R1
90 | SUST.D.1D_ARRAY.U8 [R8], R0, R16 | R0, R8–R9, R16 | none
90 | SURED.D.2D.ADD.64 R8, R0, R16 | R0–R1, R8–R9, R16 | none
"""


@pytest.mark.parametrize(("sm", "line", "reads", "writes"), rows(ROLES))
def test_reads_and_writes(sm, line, reads, writes):
    found = decode(line, int(sm))
    assert [registers.summary(each) or "none" for each in (found.reads, found.writes)] == [reads, writes]
    assert found.form().exact


@pytest.mark.parametrize(
    "line", ["SULD.D R0, [R8]", "SULD.D.2D R0", "TEX R4, R0, R8, R16, 0x1", "TXD R4, R0, R8, R16", "TEX"]
)
def test_a_form_without_its_shape_or_its_operands_is_inexact(line):
    assert not decode(line, 90).exact
