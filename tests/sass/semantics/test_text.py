import itertools

import numpy as np
import pytest

from sassview.sass.instruction import decode
from sassview.sass.semantics import build, text
from sassview.sass.semantics.effects import Hint, Opaque, Set
from sassview.sass.semantics.tree import Op
from sassview.sass.semantics.types import F32, F64, U32

LINES = """
FFMA R0, -R1, |R2|, 0.10000000149011611938 = R0 = 0.1f - R1 * fabsf(R2)
FMUL.FTZ.D4.RZ R0, R1, -INF = R0 = mul_rz_ftz(R1, -INFINITY, 0.25)
FMUL.FMZ R0, R1, +INF = R0 = mul_fmz(R1, INFINITY)
FMUL.M2 R0, R1, R2 = R0 = R1 * R2 * 2.0
FADD.SAT R0, R1, -3.40282346638528859812e+38 = R0 = saturate(R1 - FLT_MAX)
DADD.RM R0, R2, 1.5 = R0.64 = add_rm(R2.64, 1.5)
HADD2 R0, R1.H1_H1, 65504, 0.0999755859375 = R0 = {R1.y + 0.1, R1.y + 65500.0}
FMNMX.NAN R0, R1, R2, P0 = R0 = P0 ? fminf_nan(R1, R2) : fmaxf_nan(R1, R2)
VIMNMX.U32 R0, R1, 0x10000, !PT = R0 = umax(R1, 0x10000)
VIMNMX R0, R1, -0x10001, PT = R0 = min(R1, -0x10001)
FSETP.GEU.FTZ.OR P0, P1, R1, 1, P2 = P0 = !(ftz(R1) < 1.0f) || P2; P1 = (ftz(R1) < 1.0f) || P2
FSETP.NEU.AND P0, PT, R1, R2, !P1 = P0 = R1 != R2 && !P1
FSETP.NE.AND P0, PT, R1, R2, PT = P0 = islessgreater(R1, R2)
FSETP.EQU.AND P0, PT, R1, R2, PT = P0 = !islessgreater(R1, R2)
FSETP.EQ.XOR P0, PT, R1, R2, P1 = P0 = (R1 == R2) != P1
FSETP.NUM.AND P0, PT, R1, R2, PT = P0 = !isunordered(R1, R2)
FSETP.NAN.AND P0, PT, R1, R1, PT = P0 = isnan(R1)
FSETP.T.AND P0, PT, R1, R2, PT = P0 = true
ISETP.F.AND P0, PT, R1, R2, PT = P0 = false
ISETP.LE.U32.AND P0, PT, R1, R2, PT = P0 = (u32)R1 <= R2
ISETP.NE.U32.AND P0, PT, R1, R2, PT = P0 = R1 != R2
ISETP.GT.AND.EX P0, PT, R1, R2, PT, P1 = P0 = R1 == R2 ? P1 : R1 > R2
IADD3 R0, P0, P1, R1, -R2, 0x3 = R0 = R1 - R2 + 3; P0 = carry(R1, ~R2, 1, 3); P1 = second_carry(R1, ~R2, 1, 3)
IMAD.HI.U32 R0, R1, R2, R4 = R0 = ((u64)R1 * (u64)R2 + R4.64).hi
LEA.HI.SX32 R0, R1, R2, 0x2 = R0 = (R1 >> 30) + R2
SHF.R.S64 R0, R1, 0x3, R2 = R0 = funnel_right_signed(R1, R2, 3)
SGXT.U32 R0, R1, 0x3 = R0 = extend(R1, 3)
F2I.TRUNC.NTZ R0, R1 = R0 = (int)R1
F2I.FTZ.U32.TRUNC.NTZ R0, R1 = R0 = to_u32_rz_ftz(R1)
F2I.NTZ R0, R1 = R0 = to_int_rn(R1)
I2F.U32.RP R0, R1 = R0 = to_float_rp((u32)R1)
I2F.U8 R0, R1.B2 = R0 = (float)(u8)(R1 >> 16)
I2F.S16 R0, R1.H1 = R0 = (float)(s16)(R1 >> 16)
F2FP.SATFINITE.BF16.F32.PACK_AB R0, R1, R2 = R0 = {to_bf16_sat(R2), to_bf16_sat(R1)}
MUFU.RSQ R0, c[0x0][0x210] = R0 = rsqrt_approx(c[0][0x210])
LDC.S8 R0, c[0x3][R1+0x4] = R0 = (s8)c[3][R1 + 4]
S2R R0, SR_CTAID.Y = R0 = blockIdx.y
REDUX.MAX.S32 UR4, R1 = UR4 = __reduce_max_s32(R1)
@P0 R2P PR, R1.B1, 0x5 = if (P0) { P0 = bit(R1, 8); P2 = bit(R1, 10) }
LDG.E.U16 R0, [R2.64+-0x2], P1 = R0 = P1 ? (u16)global[R2.64 - 2] : 0
LDSM.16.MT88.2 R0, [R2] = R0.64 = ldmatrix_x2_trans(&shared[R2])
STSM.16.M88.4 [R2], R4 = stmatrix_x4(&shared[R2], R4..R7)
UBLKRED.G.S.ADD [UR4], [UR6], URZ = cp_async_bulk_add_u32(&global[UR4.64], &shared[UR6], bytes=0)
HMMA.SP.16816.F32.BF16 R0, -R4, R8, R0, R12, 0x1 = R0..R3 += mma_m16n8k16_f32_bf16_sparse_negA(R4.64, R8.64, R12)
BMMA.88128.XOR.POPC R0, R4.ROW, R8.COL, R0 = R0.64 += mma_m8n8k128_s32_u1_xor(R4, R8)
MOV R0, 32@lo(table) = R0 = 32@lo(table)
MOV RZ, R1 = nothing
FOO R0, R1 = R0 = unknown
"""  # noqa: E501


@pytest.mark.parametrize("line", LINES.strip().splitlines())
def test_text(line):
    source, _, expected = line.partition(" = ")
    assert text.of(decode(source, 90).meaning) == expected


@pytest.mark.parametrize("inputs", ["R1, R2, R3", "R1, RZ, R3", "R1, R2, 0xffffffff", "RZ, R2, R3"])
def test_every_truth_table_reads_as_what_it_computes(inputs):
    values = {"R1": 0xF0, "R2": 0xCC, "R3": 0xAA, "RZ": 0, "0xffffffff": 0xFF}
    bits = [[values[name] >> at & 1 for at in range(8)] for name in inputs.split(", ")]
    for table in range(256):
        written = text.of(decode(f"LOP3.LUT R0, {inputs}, {table:#x}, !PT", 90).meaning).removeprefix("R0 = ")
        expected = [table >> 4 * a + 2 * b + c & 1 for a, b, c in zip(*bits, strict=True)]
        assert eval(written, dict(values)) & 0xFF == np.packbits(expected, bitorder="little")[0]
        assert sum(map(written.count, "&|^")) <= 4


def test_the_shortest_expression():
    shown = [
        text.of(decode(f"LOP3.LUT R0, R1, R2, R3, {table:#x}, !PT", 90).meaning)
        for table in (0x80, 0x96, 0x30, 0x3F)
    ]
    assert [sum(itertools.starmap(str.count, itertools.product([each], "&|^~"))) for each in shown] == [
        2,
        2,
        2,
        2,
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("IADD3 R0, R0, 0x4, RZ", "R0 += 4"),
        ("IADD3 R0, -R1, R0, RZ", "R0 -= R1"),
        ("IADD3 R0, R1, R0, -R2", "R0 += R1 - R2"),
        ("IADD3 R0, -R1, R2, R0", "R0 += -R1 + R2"),
        ("IADD3 R0, R0, R1, R2", "R0 += R1 + R2"),
        ("IADD3 R0, -R0, R1, RZ", "R0 = R1 - R0"),
        ("IADD3 R2, R1, R3, RZ", "R2 = R1 + R3"),
        ("IMAD R0, R1, R2, R0", "R0 += R1 * R2"),
        ("IMAD.WIDE R0, R0, 0x4, R0", "R0.64 += (s64)R0 * 4"),
        ("FADD R0, R0, -R1", "R0 -= R1"),
        ("FADD.FTZ R0, R0, R1", "R0 = add_ftz(R0, R1)"),
        ("FFMA R0, -R1, R2, R0", "R0 -= R1 * R2"),
        ("FFMA R0, R1, R0, R2", "R0 = R1 * R0 + R2"),
        ("FMUL R0, R1, R0", "R0 *= R1"),
        ("FMUL R0, R0, 2", "R0 *= 2.0f"),
        ("FMUL.RZ R0, R0, R1", "R0 = mul_rz(R0, R1)"),
        ("FMUL.M2 R0, R0, R1", "R0 = R0 * R1 * 2.0"),
        ("IMAD R0, R0, 0x64, RZ", "R0 *= 100"),
        ("LOP.AND R0, R0, 0x64", "R0 &= 0x64"),
        ("LOP.OR R0, R1, R0", "R0 |= R1"),
        ("LOP.XOR R0, R0, 0x64", "R0 ^= 0x64"),
        ("ISETP.LT.AND P0, PT, R1, R2, P0", "P0 = R1 < R2 && P0"),
    ],
)
def test_an_update_of_a_register_names_it_once(line, expected):
    assert text.of(decode(line, 90).meaning) == expected


A, B, C = (build.register(at, F32) for at in range(3))
PRODUCT = build.node(Op.MULTIPLY, B, C)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (build.node(Op.ADD, A, PRODUCT), "R0 = R0 + mul_rn(R1, R2)"),
        (build.node(Op.ADD, A, build.negate(PRODUCT)), "R0 = R0 - mul_rn(R1, R2)"),
        (build.node(Op.ADD, A, build.node(Op.ABSOLUTE, PRODUCT)), "R0 += fabsf(R1 * R2)"),
        (build.node(Op.ADD, A, build.node(Op.SATURATE, PRODUCT)), "R0 += saturate(R1 * R2)"),
        (build.node(Op.MULTIPLY, A, B, C), "R0 = R0 * R1 * R2"),
    ],
)
def test_a_product_that_is_rounded_does_not_look_fused(value, expected):
    assert text.Statements().assignment(A, value) == expected


def test_only_the_same_register_at_the_same_width_is_written_alike():
    word, pair, uniform = build.register(0, U32), build.register(0, F64), build.register(300, U32)
    is_same = text.Statements().is_same
    assert is_same(A, word)
    assert is_same(uniform, build.register(int("300"), F32))
    for a, b in itertools.permutations((word, pair, uniform, build.number(0), build.special(0)), 2):
        assert not is_same(a, b)
    assert not is_same(build.number(0), build.number(0))


@pytest.mark.parametrize(
    ("sets", "expected"),
    [
        ([(A, B), (B, C)], ["R0 = R1", "R1 = R2"]),
        ([(B, C), (A, B)], ["R0 = R1", "R1 = R2"]),
        ([(A, build.negate(A)), (B, build.negate(B))], ["R0 = -R0", "R1 = -R1"]),
        ([(A, B), (B, A)], ["R0, R1 = R1, R0"]),
        ([(C, C), (A, B), (B, A)], ["R2, R0, R1 = R2, R1, R0"]),
        ([(A, C), (B, B), (C, A)], ["R0, R1, R2 = R2, R1, R0"]),
    ],
)
def test_no_step_reads_what_an_earlier_one_wrote(sets, expected):
    assert text.Statements().steps(Set(*each) for each in sets) == expected


def test_other_effects_keep_their_place_among_assignments():
    effects = [Set(A, C), Hint("nop"), Set(B, C), Opaque("", 0)]
    assert text.Statements().steps(effects) == ["R0 = R2", "nop()", "R1 = R2"]


@pytest.mark.parametrize(("line", "expected"), [("@!PT NOP", "if (false) nop()"), ("RTT", "unknown")])
def test_what_never_runs_and_what_is_not_known(line, expected):
    assert text.of(decode(line, 90).meaning) == expected
