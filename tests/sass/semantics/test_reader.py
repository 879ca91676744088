import pytest

from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
90 | MOV R254, UR254 | R254 = UR254
90 | MOV.64 R252, UR252 | R252.64 = UR252.64
90 | MOV R0, c[`(f)] | R0 = c[f]
90 | LDS R0, [`(f)+0x4] | R0 = shared[f + 4]
90 | LDS R0, [RZ] | R0 = shared[0]
90 | LDG.E R0, desc[UR4][R2.U32+UR6.64+-0x4] | R0 = global[(u64)R2 + UR6.64 - 4]
90 | FADD R0, |RZ|, -|R1| | R0 = 0.0f - fabsf(R1)
90 | FADD R0, R1, |c[0x0][0x8]| | R0 = R1 + fabsf(c[0][0x8])
90 | IADD3 R0, ~R1, 0x1, RZ | R0 = ~R1 + 1
90 | I2F.U16 R0, c[0x0][0x8] | R0 = (float)(u16)c[0][0x8]
90 | I2F.U8 R0, R1.B3 | R0 = (float)(u8)(R1 >> 24)
90 | I2F.U16 R0, R1.B2 | R0 = (float)(u16)(R1 >> 16)
90 | I2F.U16 R0, R1.16 | R0 = (float)(u16)R1
90 | I2F.U8 R0, 0x7 | R0 = (float)7
90 | I2F R0, 1 | R0 = (float)0x3f800000
90 | F2F.F32.F16 R0, 1.5 | R0 = (float)1.5
90 | HADD2.BF16_V2 R0, R1, 1.5, 2 | R0 = {(bf16)R1.x + 2.0, (bf16)R1.y + 1.5}
90 | STS.U8 [R1], c[0x0][0x8] | shared[R1] = (u8)c[0][0x8]
90 | UTMAPF.L2.2D [URZ], [UR4] | prefetch_tile(UR4.64, 0, 0)
"""
REFUSED = """
90 | MOV.A.B R0, R1 | the modifier .A
90 | MOV R0, R1, P0 | the operand P0
90 | MOV.64 R254, R2 | this width
90 | UMOV.64 UR254, UR2 | this width
90 | MOV R0, R2.64 | the operand R2.64
90 | MOV R0, 1.5 | the operand 1.5
90 | MOV |R0|, R1 | the operand |R0|
90 | MOV P0, R1 | this number of operands
90 | MOV 0x1, R1 | the operand 0x1
90 | MOV R0, R1, R2 | the operand R2
90 | MOV R0, R2 0x10 | the operand R2 0x10
90 | SEL R0, R1, R2 | this number of operands
90 | FADD R0, R1 | this number of operands
90 | FADD R0, R1, 1e+39 | this number
90 | LDS R0, [R2.64] | this width
90 | LDS R0, [R2].X | the operand [R2].X
90 | LDS R0, [R2.64.X3] | the operand [R2.64.X3]
100 | LDTM R0, [UR4] | the operand [UR4]
90 | I2F.U16 R0, R1.B3 | the operand R1.B3
90 | I2F.U8 R0, R1.16 | the operand R1.16
90 | I2F.U8 R0, R1.B4 | the operand R1.B4
90 | I2F R0, R1.B0 | the operand R1.B0
90 | S2R R0, R1 | the operand R1
90 | S2R R0, SR[R1] x | the operand SR[R1] x
90 | ISETP.LT.AND !P0, PT, R1, R2, PT | this form
90 | ISETP.LT.AND !PT, PT, R1, R2, PT | this form
90 | UTMAPF.L2.2D [UR8+0x4], [UR4] | the operand [UR8+0x4]
90 | UTMAPF.L2.2D [UR8+UR9], [UR4] | the operand [UR8+UR9]
"""


@pytest.mark.parametrize(("sm", "line", "expected"), rows(TEXTS))
def test_what_each_form_does(sm, line, expected):
    assert text.of(decode(line, int(sm)).meaning) == expected


@pytest.mark.parametrize(("sm", "line", "reason"), rows(REFUSED))
def test_other_forms_are_not_modelled(sm, line, reason):
    assert decode(line, int(sm)).meaning.unknown == reason


@pytest.mark.parametrize(
    ("line", "literal", "expected"),
    [
        ("DADD R0, R2, +QNAN", 0x7FF80001, [0x7FF80001 << 32]),
        ("FADD R0, R2, -QNAN", 0xFFC00001, [0xFFC00001]),
        ("HADD2 R0, R2, +QNAN, -QNAN", 0x7E01FE02, [0xFE02, 0x7E01]),
        ("DADD R0, R2, -2", None, [0xC << 60]),
    ],
)
def test_the_bits_of_an_immediate(line, literal, expected):
    nodes = decode(line, 90, literal=literal).meaning.nodes()
    assert [each.number for each in nodes if each.number is not None] == expected
