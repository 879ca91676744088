import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import text
from sassview.sass.semantics.types import E4M3, E8, F16, F32


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
75 | HMMA.1688.F16 R0, R4, R8, R12 | R0.64 = mma_m16n8k8_f16(R4.64, R8, R12.64)
80 | HMMA.1684.F32.TF32 R0, R4, -R8, R12 | R0..R3 = mma_m16n8k4_f32_tf32_negB(R4.64, R8, R12..R15)
80 | HMMA.16816.F32 R0, R4, R8, -R0, UP0 | R0..R3 = mma_m16n8k16_f32_f16_negC(R4..R7, R8.64, UP0 ? R0..R3 : 0)
80 | HMMA.SP.16832.F16 R0, R4, R8, R0, R12, 0x0 | R0.64 += mma_m16n8k32_f16_sparse(R4..R7, R8..R11, R12)
70 | HMMA.884.F32.F16.STEP3 R0, R4.COL, R8.COL, R12 | R0.64 = mma_m8n8k4_f32_f16_step3_transposedA(R4.64, R8.64, R12.64)
70 | HMMA.884.F32.F32.STEP0 R0, R4.ROW, R8.ROW, R0 | R0.64 += mma_m8n8k4_f32_f16_step0_transposedB(R4.64, R8.64)
80 | IMMA.8816.U8.S8.SAT R0, R4.ROW, R8.COL, R0 | R0.64 += mma_m8n8k16_s32_u8_s8_sat(R4, R8)
80 | IMMA.16864.S4.U4 R0, R4.ROW, R8.COL, R0 | R0..R3 += mma_m16n8k64_s32_s4_u4(R4..R7, R8.64)
80 | BMMA.168256.AND.POPC R0, R4.ROW, R8.COL, R0 | R0..R3 += mma_m16n8k256_s32_u1_and(R4..R7, R8.64)
80 | DMMA.884 R0, R4, R8, R0 | R0..R3 += mma_m8n8k4_f64(R4.64, R8.64)
90 | DMMA.16x8x16 R0, R8, R24, R0 | R0..R7 += mma_m16n8k16_f64(R8..R23, R24..R31)
89 | QMMA.16832.F16.E5M2.E4M3 R0, R4, R8, R0 | R0.64 += mma_m16n8k32_f16_e5m2_e4m3(R4..R7, R8.64)
120 | QMMA.SF.16832.F32.E2M1.E2M1.E8 R0, R4, R8, R0, R12, R13, URZ | R0..R3 += mma_m16n8k32_f32_e2m1_scaled(R4..R7, R8.64, R12, R13)
120 | OMMA.SF.SP.168128.F32.E2M1.E2M1.E8 R0, R4, R8, R0, R12, R16, URZ, 0x0 | R0..R3 += mma_m16n8k128_f32_e2m1_sparse_scaled(R4..R7, R8..R11, R12, R13, R16)
90 | HGMMA.64x16x16.F16 R24, -R4, gdesc[UR4].tnspB, R24 | R24..R27 += wgmma_m64n16k16_f16_negA_transposedB(R4..R7, {UR6, UR7})
90 | HGMMA.64x8x8.F32.TF32 R24, R4, gdesc[UR4].negB, R8 | R24..R27 = wgmma_m64n8k8_f32_tf32_negB(R4..R7, {UR6, UR7}, R8..R11)
90 | HGMMA.64x256x16.F32 R24, gdesc[UR4].negA.tnspA, RZ, !UPT | R24..R151 = wgmma_m64n256k16_f32_f16_negA_transposedA({UR4, UR5}, {UR6, UR7}, 0, adds=false)
90 | IGMMA.SP.64x8x64.S8.S8 R24, gdesc[UR4], R24, R48, gsb0 | R24..R27 += wgmma_m64n8k64_s32_s8_sparse_commits({UR4, UR5}, {UR6, UR7}, sparsity=R48)
90 | HGMMA.SP.REGOFFSET.64x8x32.F32 R24, R4, gdesc[UR4], R24, R48, 0x1 | R24..R27 += wgmma_m64n8k32_f32_f16_sparse_own_sparsity(R4..R7, {UR6, UR7}, sparsity=R48)
75 | MOVM.16.MT88 R0, R2 | R0 = transpose(R2)
75 | MOVM.U4TO8.M832 R0, R2 | R0.64 = widen_matrix(R2)
"""  # noqa: E501
REFUSED = """
80 | BMMA.88128.XOR R0, R4, R8, R0 | this form
70 | HMMA.884.F16.F32.STEP0 R0, R4, R8, R0 | this form
80 | HMMA.1684.F32 R0, R4, R8, R0 | this form
80 | HMMA.1688.F16.BF16 R0, R4, R8, R0 | this form
80 | HMMA.1688.F32 R0, R4, R8.ROW, R0 | this form
80 | HMMA.1688.F32 R0, R4.T, R8, R0 | this form
80 | HMMA.1688.F32 R0, R4.ROW, R8.ROW.T, R0 | this form
80 | HMMA.1688.F32 R0, R4, R8, |R0|, UP0 | this form
80 | HMMA.1688.F32 R0, ~R4, R8, R0 | this form
80 | HMMA.1688.F32 R0, R4, R8, R0, R12 | this number of operands
90 | HGMMA.64x8x16.F32 R24, gdesc[UR4], R24, R48 | this number of operands
90 | HGMMA.SP.64x8x32.F32 R24, gdesc[UR4], R24 | this number of operands
90 | HGMMA.SP.64x8x32.F32 R24, gdesc[UR4], R24, R48, 0x0, 0x0 | this number of operands
90 | HGMMA.64x8x16.F32 R24, gdesc[UR4], -R24 | this form
90 | HGMMA.64x8x16.F32 R24, gdesc[UR4].negC, R24 | this form
90 | HGMMA.64x8x16.F32 R24, gdesc[UR4], R24, gsb1 | the operand gsb1
90 | HGMMA.REGOFFSET.64x8x16.F32 R24, gdesc[UR4], R24 | the modifier .REGOFFSET
90 | HGMMA.SP.REGOFFSET.64x8x32.F32 R24, gdesc[UR4], R24, R48, 0x2 | this selector
75 | MOVM.U4TO8 R0, R2 | this form
75 | MOVM.16 R0, R2 | this form
75 | MOVM.MT88 R0, R2 | this form
"""
ROLES = """
80 | IMMA.SP.8816.S8.S8 R0, R4, R8, R12, R16, 0x0 | R4, R8, R12–R13, R16 | R0–R1
80 | HMMA.1684.F32 R0, R4, R8, R12 | R4, R8, R12–R15 | R0–R3
120 | QMMA.SF.SP.16864.F32.E4M3.E4M3.E8 R0, R4, R8, R0, R14, R18, UR4, 0x0 | R0–R11, R14–R15, R18, UR4 | R0–R3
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


def product(line):
    [effect] = decode(line, 120).meaning.effects
    return getattr(effect, "product", None) or effect.value.detail


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("HMMA.884.F32.F16.STEP1 R0, R4, R8, R0", {"c": F16, "d": F32, "container": 16}),
        ("HMMA.SP.1688.F32.TF32 R0, R4, R8, R0, R12, 0x3", {"sparse": 3, "container": 32}),
        ("DMMA.884.RZ R0, R4, R8, R0", {"rounding": "rz", "container": 64, "sm": 120}),
        ("BMMA.88128.AND.POPC R0, R4, R8, R0", {"container": 1}),
        ("QMMA.SF.16832.F32.E4M3.E4M3.E8 R0, R4, R8, R0, R12, R13, URZ", {"scales": (E8, 1), "container": 8}),
        ("OMMA.SF.16864.F32.E2M1.E2M1.E8 R0, R4, R8, R0, R12, R13, URZ", {"scales": (E8, 2), "container": 4}),
        ("OMMA.SF.16864.F32.E2M1.E2M1.UE4M3.4X R0, R4, R8, R0, R12, R13, URZ", {"scales": (E4M3, 4)}),
        ("HGMMA.SP.64x8x32.F32 R24, gdesc[UR4], R24, R48, 0x1", {"sparse": 1}),
        ("HGMMA.SP.REGOFFSET.64x8x32.F32 R24, gdesc[UR4], R24, R48", {"sparse": 0}),
        ("HGMMA.SP.REGOFFSET.64x8x16.F32.TF32 R24, gdesc[UR4], R24, R48, 0x1", {"sparse": 1}),
        ("IGMMA.SP.REGOFFSET.64x8x64.S8.S8 R24, gdesc[UR4], R24, R48, 0x0", {"sparse": 0}),
    ],
)
def test_what_the_name_of_a_product_leaves_out(line, fields):
    assert {name: getattr(product(line), name) for name in fields} == fields


def test_a_selector_names_the_byte_and_the_lanes_of_each_scale():
    """A's scales come from a pair of lanes of each four, and B's from one."""
    [effect] = decode("QMMA.SF.16832.F32.E4M3.E4M3.E8 R0, R4, R8, R0, R12, R13, UR4", 120).meaning.effects
    assert list(map(text.expression, effect.value.args[3:])) == [
        "shuffle((u32)R12 >> ((UR4 & 3) * 8), laneid | (((u32)UR4 >> 1) & 2))",
        "shuffle((u32)R13 >> ((((u32)UR4 >> 3) & 3) * 8), laneid | (((u32)UR4 >> 5) & 3))",
    ]


def test_a_selector_may_be_a_number():
    [effect] = decode("QMMA.SF.16832.F32.E4M3.E4M3.E8 R0, R4, R8, R0, R12, R13, 0x1", 120).meaning.effects
    assert [each.op for each in effect.value.args[3:]] == ["shuffle", "shuffle"]


def test_a_product_of_no_known_shape_is_laid_out_as_the_smallest():
    found = decode("HMMA.F32 R0, R4, R8, R12", 90)
    assert (registers.summary(found.reads), registers.summary(found.writes)) == (
        "R4–R5, R8, R12–R15",
        "R0–R3",
    )


def test_a_smaller_product_takes_a_share_of_the_unit():
    shares = {"HMMA.884.F32": "mma_step", "IMMA.8816.S8": "mma_quarter", "HMMA.1688.F32": "mma_half"}
    shares |= {"HMMA.1688.F32.TF32": "mma", "HMMA.16816.F32": "mma", "IMMA.16832.S4": "mma_half"}
    found = {name: decode(name, 90) for name in shares}
    assert {name: each.entry.unit_for(each.modifiers) for name, each in found.items()} == shares
