import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
80 | F2FP.PACK_AB R0, R1, R2 | R0 = {(half)R2, (half)R1}
100 | F2FP.BF16.E8.UNPACK_B R0, R1 | R0 = {(bf16)(ue8m0)R1, (bf16)(ue8m0)(R1 >> 8)}
100 | F2FP.F16.E2M1.UNPACK_B R0, R1.B1 | R0 = {(half)(e2m1)(R1 >> 8), (half)(e2m1)(R1 >> 12)}
100 | F2FP.F16.E3M2.UNPACK_B R0, R1.H1 | R0 = {(half)(e3m2)(R1 >> 16), (half)(e3m2)(R1 >> 24)}
100 | F2FP.E2M1.F32.PACK_AB_MERGE_C R0, R1, R2, R3 | R0 = {(e2m1)R2, (e2m1)R1, R3.b012}
100 | F2FP.E2M3.F32.PACK_AB_MERGE_C R0, R1, R2, R3 | R0 = {(e2m3)R2, (e2m3)R1, R3.b01}
90 | F2I.S8.TRUNC R0, R1 | R0 = isnan(R1) ? 128 : (s8)R1
90 | I2F.F64.S64 R0, 0x3 | R0.64 = (double)0x300000000
"""
REFUSED = """
90 | I2I.U8.S32 R0, R1 | this form
90 | I2I.U32.S32.SAT R0, R1 | this form
90 | I2I.U8.S16.SAT R0, R1 | this form
90 | I2I.U8.S64.SAT R0, R2 | this form
90 | I2IP.U32.S32.SAT R0, R1, R2, R3 | this form
90 | I2IP.U8.S16.SAT R0, R1, R2, R3 | this form
90 | I2IP.U8.S64.SAT R0, R2, R4, R6 | this form
90 | F2IP.U32.F32 R0, R1, R2, R3 | this form
90 | F2IP.U8.F32.RELU R0, R1, R2, R3 | this form
90 | F2FP.TF32.F32.PACK_AB R0, R1, R2 | this form
90 | F2FP.E4M3.F32.PACK_AB R0, R1, R2 | this form
90 | F2FP.F16.F16.UNPACK_B R0, R1 | this form
90 | F2FP.E4M3.F16.PACK_AB_MERGE_C R0, R1, R2, R3 | this form
90 | F2FP.E4M3.F32.UNPACK_B_MERGE_C R0, R1, R2 | this form
100 | F2FP.BF16.F32.MERGE_C.RS R0, R1, R2, R3 | stochastic rounding to this type
"""
ROLES = """
90 | F2F.F64.BF16 R0, R4 | R4 | R0–R1
90 | F2F.BF16.F64 R0, R4 | R4–R5 | R0
90 | FRND.F64 R0, R4 | R4–R5 | R0–R1
90 | F2I.F64 R0, R4 | R4–R5 | R0
90 | I2F.U64 R0, R4 | R4–R5 | R0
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


def test_random_bits_are_added_to_the_half_that_is_cut_off():
    [effect] = decode("F2FP.BF16.F32.PACK_AB.RS R0, R1, R2, R3", 100).meaning.effects
    assert [text.expression(each.args[0]) for each in effect.value.args] == [
        "isnan(R2) ? R2 : as_float((R2 + (u16)R3) & ~0xffff)",
        "isnan(R1) ? R1 : as_float((R1 + (u16)(R3 >> 16)) & ~0xffff)",
    ]


def test_wide_conversions_take_a_slower_unit():
    found = [decode(f"F2I{each} R0, R2", 90) for each in (".F64", ".U32")]
    assert [each.entry.unit_for(each.modifiers) for each in found] == ["convert_wide", "convert"]
