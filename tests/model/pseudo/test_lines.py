"""What is shown of small listings. The expected lines are worked out from the instructions."""

import pytest

import sassview
from benchmarks.failures import recorded as failures
from sassview.model.naming.subjects import Kind, Subject
from sassview.model.pseudo.code import Code
from sassview.sass import registers
from support import build
from support.sass import analyse

# Rows, and after the arrow the lines that are not folded.
CASES = """
LDS R2, [RZ]; LDS R3, [0x4]; LOP3.LUT R4, R2, R3, RZ, 0xc0, !PT; IADD3 R4, R4, 0x1, RZ; STS [0x8], R4
-> R2 = shared_int[0]; R3 = shared_int[1]; shared_int[2] = (R2 & R3) + 1

S2R R0, SR_TID.X; SHF.R.S32.HI R1, RZ, 0x1f, R0; LEA.HI R1, R1, R0, RZ, 0x4; LOP3.LUT R2, R1, 0xfffffff0, RZ, 0xc0, !PT; IADD3 R2, R0, -R2, RZ; STS [RZ], R2
-> shared_int[0] = threadIdx.x & 15

LDS R2, [RZ]; SHF.R.U32.HI R3, RZ, 0x3, R2; SGXT R3, R3, 0x1; LOP3.LUT R3, R3, 0x20, RZ, 0xc0, !PT; STS [RZ], R3
-> R2 = shared_int[0]; shared_int[0] = bit(R2, 3) ? 32 : 0

LDS R2, [RZ]; PRMT R3, RZ, 0x7610, R2; PRMT R4, RZ, 0x5410, R2; STS [RZ], R3; STS [0x4], R4
-> R2 = shared_int[0]; shared_int[0] = R2 & ~0xffff; shared_int[1] = R2 << 16

LDS R2, [RZ]; SHF.R.U32.HI R3, RZ, 0x1, R2; IADD3 R3, R3, -R2, RZ; ISETP.LT.AND P0, PT, R3, RZ, PT; @P0 EXIT
-> R2 = shared_int[0]; if ((int)(((u32)R2 >> 1) - R2) < 0) return

LDS R2, [RZ]; IMAD R3, R2, R2, 0x7; LDS R2, [0x4]; STS [R2.X4], R3
-> R2 = shared_int[0]; idx2 = shared_int[1]; shared_int[idx2] = R2 * R2 + 7

LDS R2, [RZ]; IMAD R3, R2, R2, 0x7; LDS R2, [0x4]; STS [0x8], R3; STS [0xc], R2
-> R2 = shared_int[0]; R3 = R2 * R2 + 7; R2 = shared_int[1]; shared_int[2] = R3; shared_int[3] = R2

S2R R0, SR_CTAID.X; IMAD R0, R0, c[0x0][0x0], RZ; R2UR UR4, R0; S2R R0, SR_TID.X; R2UR UR5, R0; MOV R2, UR4; MOV R3, UR5; STS [RZ], R2; STS [0x4], R3
-> UR5 = first_lane(threadIdx.x); shared_int[0] = blockIdx.x * blockDim.x; shared_int[1] = UR5

LDS R2, [RZ]; ISETP.NE.AND P0, PT, R4, RZ, PT; @P0 LDS R2, [R2]; SEL R3, R2, RZ, P0; STS [0x4], R3
-> smem2 = shared_int[0]; if (R4 != 0) R2 = *(shared int*)smem2; shared_int[1] = R4 != 0 ? R2 : 0

MOV R2, RZ; ISETP.NE.AND P0, PT, R4, RZ, PT; @P0 LDS R2, [RZ]; STS [0x4], R2
-> R2 = R4 != 0 ? shared_int[0] : 0; shared_int[1] = R2

LDS R2, [RZ]; FOO R3, R2; STS [RZ], R3
-> R2 = shared_int[0]; R3 = FOO(R2)  // not modelled; shared_int[0] = R3

MOV R4, 32@lo(text); MOV R5, 32@hi(text); CS2R R6, SRZ; MOV R8, 0x5; CALL.ABS.NOINC `(vprintf); STS [RZ], R4
-> R4 = vprintf(text, 0); shared_int[0] = R4

MOV R4, 0x1; MOV R5, 0x2; MOV R10, 0x3; CALL.ABS.NOINC `(other)
-> other(1, 2)
"""  # noqa: E501


def shown(source, chosen=None, sm=80, **options):
    code = Code(analyse(source.replace("; ", "\n") + "\nEXIT", sm=sm, **options), chosen)
    lines = (code.line(row) for row in range(len(code.analysis.listing) - 1))
    return ["  " * each.depth + each.text for each in lines if not each.folded]


@pytest.mark.parametrize("case", CASES.strip().split("\n\n"))
def test_lines(case):
    source, expected = case.split("\n-> ")
    assert shown(source) == expected.split("; ")


DOT = """MOV R16, RZ; MOV R3, RZ; MOV R9, RZ
.L_x_0:
LEA R4, P0, R3, R20, 0x2; LEA.HI.X R5, R3, R21, R9, 0x2, P0; LDG.E R6, [R4.64]; LDG.E R7, [R4.64+0x4]
FFMA R12, R6, R6, R16; FFMA R16, R7, R7, R12
IADD3 R3, P0, R3, 0x2, RZ; IADD3.X R9, RZ, R9, RZ, P0, !PT
ISETP.LT.U32.AND P0, PT, R3, R22, PT; ISETP.LT.AND.EX P0, PT, R9, R23, PT, P0; @P0 BRA `(.L_x_0)
STS [RZ], R16"""


def test_a_loop_with_a_counter_in_two_distant_registers_and_a_sum_through_a_third():
    assert shown(DOT) == [
        "acc16 = 0.0f",
        "li3_9 = 0",
        "  f6 = ptr20[li3_9]",
        "  f7 = ptr20[li3_9 + 1]",
        "  acc16 += f6 * f6",
        "  acc16 += f7 * f7",
        "  li3_9 += 2",
        "} while (li3_9 < R22.64)  // goto .L_x_0",
        "shared_float[0] = acc16",
    ]


def test_a_name_covers_both_words_and_each_step_of_a_sum():
    lines = shown(DOT, {Subject(Kind.VALUE, 0, 16): "squares", Subject(Kind.VALUE, 1, 3): "k"})
    assert lines[4:7] == ["  squares += f6 * f6", "  squares += f7 * f7", "  k += 2"]


def test_an_expression_defines_what_a_loop_carries():
    code = Code(analyse(DOT.replace("; ", "\n"), sm=80))
    found = code.expression(14)
    assert found.line.text == "shared_float[0] = acc16"
    assert {(row, line.text) for row, line in found.where} >= {
        (0, "acc16 = 0.0f"),
        (7, "acc16 += ptr20[li3_9] * ptr20[li3_9]"),
        (8, "acc16 += ptr20[li3_9 + 1] * ptr20[li3_9 + 1]"),
        (2, "li3_9 = 0"),
        (10, "li3_9 += 2"),
    }
    held = code.expression(11, registers.BIT_OF["R9"], source=True)
    assert held.line.text == "li3_9 += 2"


def test_an_expression_has_the_value_that_a_guarded_load_leaves():
    code = Code(analyse("S2R R2, SR_TID.Y\n@P0 LDS R2, [RZ]\nSTS [0x4], R2\nEXIT", sm=80))
    assert code.expression(2).text == "shared_int[1] = R2, where if (P0) R2 = shared_int[0]; R2 = threadIdx.y"


def test_a_product_of_64_bits_whose_cross_terms_come_with_a_carry():
    source = """SHF.R.S32.HI R3, RZ, 0x1f, R2; IMAD R8, R3, R4, RZ; IMAD R8, R2, R5, R8
        IMAD.WIDE.U32 R10, R2, R4, RZ
        IADD3 R12, P0, R10, R6, RZ; IADD3.X R13, R11, R7, R8, P0, !PT; STG.E.U8 [R12.64], RZ"""
    assert shown(source) == ["ptr6[(s64)idx2 * lidx4] = 0"]


def test_a_wait_for_copies_says_so():
    source = "LDGSTS.E.BYPASS.128 [R2], [R4.64]; LDGDEPBAR; DEPBAR.LE SB0, 0x0"
    assert shown(source, controls={1: {"write": 0}})[1:] == ["cp_async_commit()", "cp_async_wait(0)"]


def test_a_descriptor_shows_its_fields():
    """The bits are those of the PTX manual: 64 units of 16 bytes, and swizzle mode 1."""
    source = """UMOV UR5, 0x40000040; UMOV UR7, 0x80000020; HGMMA.64x8x16.F32 R24, gdesc[UR4], R24, gsb0
        STS [RZ], R24"""
    assert "tile(UR4, stride=1024, swizzle=128), tile(UR6, stride=512, swizzle=64)" in shown(source, sm=90)[0]


def test_a_blackwell_product_shows_its_shape_and_types():
    """M / 16 is at bit 24 and N / 8 at bit 17; 1 at bit 4 is f32, and 1 at bits 7 and 10 is bf16."""
    shape = 8 << 24 | 32 << 17 | 1 << 15 | 1 << 10 | 1 << 7 | 1 << 4
    source = f"""UMOV UR4, URZ; UMOV UR5, {shape:#x}
        UTCHMMA gdesc[UR10], gdesc[UR8], tmem[UR6], tmem[UR4], idesc[UR5], UPT"""
    [line] = shown(source, sm=100)
    assert line.startswith("tcgen05_mma_m128n256k16_f32_bf16(tmem[")
    assert line.endswith(", transposedA)")


def test_a_value_that_is_both_an_integer_and_a_float_says_which():
    source = "LDS R2, [RZ]; IMAD R3, R2, R2, RZ; STS [RZ], R3; FADD R4, R2, R2; STS [0x4], R4"
    assert shown(source)[1:] == ["shared_int[0] = R2 * R2", "shared_float[1] = as_float(R2) + as_float(R2)"]


def test_a_failed_assertion_through_a_register_has_its_arguments_and_no_result():
    with sassview.open(failures.FOLDER / "late/cholesky.full.core.xz") as dump:
        calls = [each for each in dump.function("cholesky").pseudo if "__assertfail(" in each]
    assert calls[0].strip().startswith('__assertfail("m[j * N + j] > 0", "late.cu", 339, "void cholesky(')
    assert calls[0].endswith('", 1)')


def test_the_upper_word_of_a_double_is_no_float(tmp_path):
    (source := tmp_path / "k.cu").write_text(
        "__global__ void k(float* a, int n) { float s = 0;"
        "for (int c = 0; c < n; c++) s += a[threadIdx.x * n + c] * 0.3; *a = s; }"
    )
    with sassview.open(build.nvcc(source, "-cubin", "-arch=sm_90")) as binary:
        text = "\n".join(binary.function().pseudo)
    assert "* 0.3" in text
    assert "1.65f" not in text
