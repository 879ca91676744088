import pytest
from hypothesis import given
from hypothesis import strategies as st

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import text
from sassview.sass.semantics.table import ENTRIES

# SM | instruction | reads | writes
AS_NVDISASM = """
90 | @!P1 FFMA R0, -R2, |R3|, c[0x0][0x210] | R2-R3, P1 | R0
90 | IADD3 R2, P0, P1, R4, UR4, RZ | R4, UR4 | R2, P0-P1
90 | IADD3.X R3, R5, RZ, RZ, P0, !PT | R5, P0 | R3
90 | IMAD.WIDE.U32 R2, R4, R5, R6 | R4-R7 | R2-R3
90 | IMAD.HI.U32 R2, R4, R5, R6 | R4-R7 | R2
50 | IMAD.HI R2, R4, R5, R6 | R4-R6 | R2
50 | IADD R2.CC, R4, R5 | R4-R5 | R2, CC
50 | IADD.X R3, R6, R7 | R6-R7, CC | R3
100 | USTGR.E.NA.STRONG.GPU [UR4], UR8 | UR4-UR5, UR8 |
100 | USTGR.E.NA.64.MMIO.SYS [UR4+0x8], UR14 | UR4-UR5, UR14-UR15 |
100 | UREDGR.E.ADD.NA.S32.STRONG.GPU [UR4+0xc], UR8 | UR4-UR5, UR8 |
100 | UREDGR.E.ADD.NA.64.STRONG.SYS [UR4+0x10], UR14 | UR4-UR5, UR14-UR15 |
120 | IADD.64 R16, R2, UR4 | R2-R3, UR4-UR5 | R16-R17
90 | ISETP.GE.AND P0, P1, R2, R3, P2 | R2-R3, P2 | P0-P1
90 | LOP3.LUT P0, R2, R3, 0x1, RZ, 0xc0, !PT | R3 | R2, P0
90 | SHFL.UP P0, R2, R3, R4, RZ | R3-R4 | R2, P0
90 | VOTE.ANY R2, P0, P1 | P1 | R2, P0
90 | MATCH.ANY.U64 R0, R2 | R2-R3 | R0
90 | DFMA R2, R4, R6, R8 | R4-R9 | R2-R3
90 | DSETP.GT.AND P0, PT, R2, R4, PT | R2-R5 | P0
100 | FFMA2 R2, R4.F32x2.HI_LO, R6.F32, R8.F32x2.HI_LO | R4-R6, R8-R9 | R2-R3
90 | F2F.F32.F64 R0, R2 | R2-R3 | R0
90 | I2F.F64.U32 R2, R4 | R4 | R2-R3
90 | F2I.S64.TRUNC R2, R4 | R4 | R2-R3
90 | CS2R R4, SRZ | | R4-R5
50 | CS2R R4, SR_CLOCKLO | | R4
90 | RET.REL.NODEC R20 `(f) | R20-R21 |
50 | BRX R2 -0xb8 | R2 |
90 | LDG.E.128 R4, desc[UR4][R2.64+0x10] | R2-R3, UR4-UR5 | R4-R7
100 | LDG.E.ENL2.256 R8, R4, desc[UR4][R2.64] | R2-R3, UR4-UR5 | R4-R11
70 | STG.E.64.SYS [R2], R4 | R2-R5 |
90 | LDS R0, [R2+UR4] | R2, UR4 | R0
80 | ATOMG.E.CAS.64.STRONG.GPU PT, R16, [R24], R16, R18 | R16-R19, R24-R25 | R16-R17
70 | ATOMS.CAST.SPIN.64 R14, [R9], R16, R18 | R9, R16-R19 | R14-R15
100 | LDGMC.E.HPADD.E4M3x16.RN.STRONG.SYS R4, [R56.64+URZ] | R56-R57 | R4-R7
86 | LDGSTS.E.128 [R65+UR11], [R20.64] | R20-R21, R65, UR11 |
90 | LDSM.16.MT88.4 R8, [R12] | R12 | R8-R11
120 | LDSM.8.MT1616.2 R12, [R4] | R4 | R12-R15
90 | SYNCS.ARRIVE.TRANS64 R2, [R4+URZ], R5 | R4-R5 | R2-R3
90 | UTMALDG.3D.MULTICAST [UR8], [UR30], UR16, desc[UR32] | UR8-UR12, UR16, UR30-UR33 |
90 | UTMAPF.L2.2D [UR6], [UR30] | UR6-UR7, UR30-UR31 |
100 | UTMASTG.2D.SCATTER4 [UR8], [UR30] | UR8-UR13, UR30-UR31 |
90 | UBLKCP.G.S [UR30], [UR4], UR7 | UR4, UR7, UR30-UR31 |
70 | HMMA.884.F16.F16.STEP0 R8, R4.COL, R6.ROW, R8 | R4-R9 | R8-R9
80 | HMMA.16816.F32.BF16 R0, R4, R8, R12 | R4-R9, R12-R15 | R0-R3
120 | OMMA.SF.SP.168128.F32.E2M1.E2M1.E8 R4, R8, R12, R4, R2, R16, URZ, 0x0 | R2-R16 | R4-R7
90 | IGMMA.64x16x32.S8.U8 R24, R32, gdesc[UR4], R24, UP0, gsb0 | R24-R35, UP0, UR4-UR7 | R24-R31
100 | UTCHMMA tmem[UR19], gdesc[UR16], tmem[UR18], tmem[UR4], idesc[UR5], UR8 | UR4-UR5, UR8-UR11, UR16-UR19 |
100 | UTCQMMA gdesc[UR2], gdesc[UR2], tmem[UR18], tmem[UR4], idesc[UR5], tmem[UR8] | UR2-UR5, UR8-UR9, UR18 |
100 | LDTM.16dp256bit.x2 R4, tmem[UR18] | UR18 | R4-R11
50 | TLD4.B.B.P R12, R8, R2, 0x0, ARRAY_2D, 0x7 | R2, R8-R10 | R12-R14
61 | TEXS.F16.P R18, R0, R18, R0, 0x50, 2D, RGBA | R0, R18 | R0, R18
70 | TEX.SCR.LL P0, R10, R8, R16, R19, 0x0, 0x58, 2D | R16-R17, R19 | R8-R11, P0
90 | TEX.LL.AOFFI.DC RZ, R32, R20, R24, UR4, 0x0, ARRAY_2D, 0x3 | R20-R22, R24-R26, UR4-UR5 | R32-R33
90 | TXD.AOFFI R10, R6, R28, R20, UR4, 0x0, ARRAY_2D, 0x7 | R20-R23, R28-R30, UR4-UR5 | R6-R7, R10
70 | TXQ.B RZ, R19, R2, TEX_HEADER_DIMENSION, 0x2 | R2-R3 | R19
90 | SULD.D.BA.2D_ARRAY.128.STRONG.SM.IGN R12, [R16], UR6, 0x0 | R16-R18, UR6 | R12-R15
50 | SUST.P.2D.RG.TRAP [R4], R8, R2 | R2, R4-R5, R8-R9 |
"""
WHERE_NVDISASM_IS_WRONG = """
90 | P2R R0, PR, RZ, 0x6 | P1-P2 | R0
90 | R2P PR, R0, 0x3 | R0 | P0-P1
90 | LDGSTS.E.64 [R11], desc[UR6][R6.64], !P0 | R6-R7, R11, P0, UR6-UR7 |
75 | LDG.E.CONSTANT.GPU R0, [R2], P3 | R2-R3, P3 | R0
120 | TEX R8, R12, R8, UR6, 2D | R8-R9, UR6-UR7 | R8-R9, R12-R13
100 | TEX.LL.AOFFI RZ, R8, R6, R2, UR4, 2D, 0x3 | R2-R3, R6-R7, UR4-UR5 | R8-R9
50 | MOV R9, R4, 0x1 | R4, R9 | R9
100 | UMOV UR70, UR64 | UR64 | UR70
"""


@pytest.mark.parametrize("row", (AS_NVDISASM + WHERE_NVDISASM_IS_WRONG.lstrip()).strip().splitlines())
def test_reads_and_writes(row):
    sm, _, rest = row.partition(" | ")
    text, *expected = (cell.strip() for cell in rest.rsplit("|", 2))
    instruction = decode(text, int(sm))
    found = [registers.summary(mask).replace("–", "-") for mask in (instruction.reads, instruction.writes)]
    assert (found, instruction.doubt) == (expected, "")


@pytest.mark.parametrize(
    "text",
    ["LDG.E R0", "IMAD.WIDE R0, R2", "HMMA.F32 R0, R2, R4, R6", "TEX RZ, R0, R2", "UTMALDG [UR4], [UR8]"],
)
def test_form_that_a_rule_does_not_expect_is_inexact(text):
    assert not decode(text, 90).exact


MODIFIERS = "E 64 WIDE HI SP SF SCR B P 2D 884 16816 x4 STEP0 EXCH ARRIVE TRANS64 F16 " + "9" * 5000 + "x8x8"
OPERANDS = "R0 R254 RZ UR4 P0 !PT PR [R2] [UR4] desc[UR4][R2.64] tmem[UR4] 0x3 2D RGBA CC ] [ `(f)"


@given(
    st.lists(st.sampled_from(MODIFIERS.split()), max_size=4),
    st.lists(st.sampled_from(OPERANDS.split()), max_size=7),
    st.sampled_from([50, 80, 120]),
)
def test_no_rule_fails_on_any_operands(modifiers, operands, sm):
    for opcode in ENTRIES:
        instruction = decode(f"{'.'.join([opcode, *modifiers])} {', '.join(operands)}", sm)
        registers.names(instruction.reads | instruction.writes)
        assert text.of(instruction.meaning)
