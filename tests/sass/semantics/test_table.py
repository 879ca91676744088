"""What a line means. The expected texts are worked out from the PTX that compiles to each."""

import pytest

from sassview.sass import registers, shape
from sassview.sass.instruction import decode
from sassview.sass.semantics import effects, table, text
from sassview.sass.semantics.effects import Space
from support import sass


def lines(source):
    return [tuple(part.strip() for part in line.split(" | ", 2)) for line in source.strip().splitlines()]


NOT_MODELLED = """
90 | FADD.NEW R0, R1, R2 | the modifier .NEW
90 | FADD R0, R1, R2, R3 | this number of operands
90 | FADD R0, R1.H9, R2 | the operand R1.H9
90 | FADD R0, ~R1, R2 | this form
90 | FADD -R0, R1, R2 | the operand -R0
90 | IABS R0, |R1| | this form
90 | MOV R0, cx[UR4][0x0] | the operand cx[UR4][0x0]
90 | MOV R0, c[R2+0x4] | the operand c[R2+0x4]
100 | F2FP.F16.F32.PACK_AB.RS R4, R0, R5, R4 | stochastic rounding to this type
90 | IGMMA.SP.REGOFFSET.64x8x64.S8.S8 R24, gdesc[UR4], R24, R48, 0x1 | this selector
90 | DADD R0, R3, R4 | a pair that starts at R3
90 | LDG.E.128 R252, [R2] | this width
90 | LDS R0, [R2.X3] | the operand [R2.X3]
90 | LDS R0, tmem[UR4] | the operand tmem[UR4]
90 | FSEL R0, R1, +QNAN, P0 | a NaN whose bits are not in the text
90 | IADD3 R0, -R1, -R2, R3 | this form
90 | LEA R0, -R1, -R2, 0x2 | this form
90 | LEA.SX32 R0, R1, R2, 0x2 | this form
90 | HFMA2.BF16_V2.FTZ R0, R1, R2, R3 | this form
90 | HADD2.F32 R0, R1, R2 | this form
90 | HADD2 R0, R1.F32, R2 | the operand R1.F32
90 | F2FP.BF16.E4M3.UNPACK_B R0, R1 | this form
90 | F2FP.F16.F32.PACK_AB_MERGE_C R0, R1, R2, R3 | this form
90 | I2IP.U8.S32.SATRELU R0, R1, R2, R3 | this form
90 | VIMNMX.U32.RELU R0, R1, R2, PT | this form
90 | HMMA.16816.F16.BF16 R0, R4, R8, R0 | this form
90 | HMMA.16816.F32.TF32 R0, R8, R16, R0 | this form
90 | IMMA.16816.S8.S8 R0, R4.COL, R8.COL, R0 | this form
90 | IMMA.16816.S8.S8 R0, -R4.ROW, R8.COL, R0 | this form
90 | ELECT P0, UR4, P1 | a choice among some lanes
90 | BAR.SYNC R1, R2 | this form
90 | ATOMS.CAS R0, [R1], R2 | this number of operands
90 | VABSDIFF R0, P0, R1, R2, R3 | this form
120 | IMNMX.S64 P0, PT, R0, R2, R4, PT, !PT | this form
120 | IMNMX.S64 PT, PT, R0, R2, R4, PT, P1 | this form
90 | TLD.LZ RZ, R0, R2, UR4, 1D, 0x1 | textures and surfaces
100 | LDTM.x2 R4, tmem[UR4] | the values in tensor memory
90 | WHATEVER R0, R1 | WHATEVER
60 | IMAD R0, R1, R2, R3 | IMAD before sm_70
60 | IADD.X R0, R1, R2 | this form
60 | IADD R0.CC, R1, R2 | the condition code
60 | MUFU.SIN R0, R1 | what RRO prepares
"""


@pytest.mark.parametrize("line", NOT_MODELLED.strip().splitlines())
def test_what_is_not_modelled_says_so_and_keeps_its_writes(line):
    sm, _, rest = line.partition(" | ")
    source, _, reason = rest.rpartition(" | ")
    instruction = decode(source, int(sm))
    assert (instruction.modelled, instruction.meaning.unknown) == (False, reason)
    writes = instruction.meaning.effects[-1].writes
    for effect in instruction.meaning.effects:
        writes |= sum(each.registers for each in effects.targets(effect))
    assert writes == instruction.writes


# What no GPU at hand can run, or what has no result to compare.
TEXTS = """
90 | IMAD.WIDE R2, R0, 0x4, R4 | R2.64 = (s64)R0 * 4 + R4.64
90 | @!P1 LOP3.LUT R0, R1, 0xff, RZ, 0xc0, !PT | if (!P1) R0 = R1 & 0xff
90 | IMAD.MOV.U32 R0, RZ, RZ, R3 | R0 = R3
90 | HFMA2.MMA R0, -RZ, RZ, 1.875, 0 | R0 = 1.0f
90 | BPT.TRAP 0x1 | __trap()
90 | BPT.INT 0x1 | breakpoint()
90 | @P0 EXIT P1 | if (P0) if (P1) exit
90 | CALL.ABS.NOINC R8 | call R8.64
90 | RET.ABS.NODEC R20 0x20 | return to R20.64 + 32
90 | BRX R4 -0x40 | goto R4.64 + next_address - 64
90 | BRX R4 | goto R4.64 + next_address
90 | BRA.CONV UR4, `(.L_x_1) | if (!diverged(UR4)) goto .L_x_1
90 | LEPC R20, `(.L_x_2) | R20.64 = .L_x_2
75 | LEPC R20 | R20.64 = next_address - 16
90 | BMOV.32.CLEAR R2, B6 | R2 = B6; B6 = 0
90 | DEPBAR.LE SB1, 0x2, {4} | wait_for_scoreboards(SB1=2, SB4=0)
90 | WARPGROUP.DEPBAR.LE gsb0, 0x1 | wgmma_wait(1)
90 | MEMBAR.SC.GPU | __threadfence()
90 | FENCE.VIEW.ASYNC.G | async_proxy_fence_global()
90 | CCTL.E.PF2 [R2+0x80] | prefetch_l2(R2.64 + 128)
90 | USETMAXREG.TRY_ALLOC.CTAPOOL UP0, 0xe8 | UP0 = setmaxnreg_more(232)
90 | USETSHMSZ 0x400 | set_shared_size(bytes=1024)
90 | ACQBULK | wait_for_earlier_grids()
90 | UBLKPF.L2 [UR4], UR6 | prefetch_bulk(UR4.64, (u16)UR6 * 16)
90 | UTMAPF.L2.2D [UR4], [UR8] | prefetch_tile(UR8.64, UR4, UR5)
90 | LDGMC.E.ADD.F32x4.RN.STRONG.SYS R4, [R2.64+URZ] | R4..R7 = multimem_add_f32(&global[R2.64])
90 | HGMMA.64x8x16.F32 R24, gdesc[UR4], R24, UP0, gsb0 | R24..R27 = wgmma_m64n8k16_f32_f16_commits({UR4, UR5}, {UR6, UR7}, R24..R27, adds=UP0)
100 | RPCMOV.32 R3, Rpc.LO | R3 = Rpc.LO
100 | UMEMSETS.64 [UR4], URZ, UR5 | fill_bulk(&shared[UR4], bytes=UR5 * 8)
100 | UGETNEXTWORKID.SELFCAST [UR6], [UR7] | try_cancel_cluster_selfcast(&shared[UR6], &shared[UR7])
100 | UREDGR.E.ADD.STRONG.GPU [UR4], UR6 | atomicAdd(&global[UR4.64], UR6)
100 | USTGR.E.64.STRONG.GPU [UR4], UR6 | global[UR4.64] = UR6.64
100 | UTMALDG.2D.GATHER4 [UR8], [UR4] | tma_load_gather4(&shared[UR8], &generic[UR4.64], &shared[UR9], {UR10, UR11, UR12, UR13, UR14})
100 | LDTM.16dp256bit.x2 R8, tmem[UR5+0x10] | R8..R15 = tcgen05_load_16dp256bit_x2(&tensor[UR5 + 16])
100 | STTM.x4 tmem[UR5], R8 | tcgen05_store_x4(&tensor[UR5], R8..R11)
100 | UTCBAR.MULTICAST [UR7], URZ, UR8 | tcgen05_commit(&shared[UR7], blocks=(u16)UR8)
100 | UTCCP.T.S tmem[UR4], gdesc[UR6] | tcgen05_copy(&tensor[UR4], descriptor={UR6, UR7})
100 | UTCSHIFT.DOWN tmem[UR4] | tcgen05_shift_down(&tensor[UR4])
100 | UTCHMMA tmem[UR3], gdesc[UR8], tmem[UR6], tmem[UR4], idesc[UR5], UP1, 0x2 | tcgen05_mma_f16_or_tf32(&tensor[UR6], &tensor[UR3], {UR8, UR9}, shape=UR5, adds=UP1, sparsity=UR4, accumulator_shift=2)
100 | UTCQMMA.2CTA gdesc[UR10], gdesc[UR8], tmem[UR6], tmem[UR4], idesc[UR5], tmem[UR12], UPT | tcgen05_mma_f8f6f4_2cta(&tensor[UR6], {UR10, UR11}, {UR8, UR9}, shape=UR5, sparsity=UR4, a_scales=UR12, b_scales=UR13)
107 | VISET.BM.EQ.S32 R0, R1, R2 | R0 = R1 == R2 ? -1 : 0
60 | ISCADD R0, R1, R2, 0x2 | R0 = (R1 << 2) + R2
60 | SHR R0, R1, 0x3 | R0 = R1 >> 3
60 | SHR.U32.W R0, R1, R2 | R0 = (u32)R1 >> (R2 & 31)
60 | SHL R0, R1, R2 | R0 = R1 << R2
60 | SHF.L.U64 R0, R1, 0x2, R3 | R0 = funnel_left(R1, R3, 2)
60 | LOP.PASS_B R0, RZ, ~R2 | R0 = ~R2
60 | LOP32I.XOR R0, R1, 0x10 | R0 = R1 ^ 16
60 | IADD32I R0, R1, -0x4 | R0 = R1 - 4
60 | LD.E R0, [R2], P0 | R0 = generic[R2.64]
"""  # noqa: E501


@pytest.mark.parametrize(("sm", "line", "expected"), lines(TEXTS))
def test_text(sm, line, expected):
    assert text.of(decode(line, int(sm)).meaning) == expected


def test_the_bits_of_a_nan_come_from_the_encoding():
    words = [literal << 32 for literal in (0x7FC00001, 0x7FFFFFFF)]
    source = "\n".join(f"/*{16 * row:04x}*/ FSEL R0, R1, +QNAN , P0 ;" for row in range(2))
    listing = sass.parser.parse(source, 90, code=b"".join(each.to_bytes(16, "little") for each in words))
    assert [each.meaning.effects[0].value.args[2].number for each in listing.instructions] == [
        0x7FC00001,
        0x7FFFFFFF,
    ]


@pytest.mark.parametrize(
    ("line", "places"),
    [
        ("STAS.64 [R2.64], R4", [(Space.SHARED, 8), (Space.SHARED, 8)]),
        ("LDGSTS.E.128 [R1], [R2.64]", [(Space.SHARED, 16), (Space.GLOBAL, 16)]),
        ("ATOM.E.ADD.F16x2.RN PT, R0, [R2], R4", [(Space.GENERIC, 4)]),
        ("REDG.E.ADD.BF16x8.RN [R2], R4", [(Space.GLOBAL, 16)]),
        ("LDL.S8 R0, [R1]", [(Space.LOCAL, 1)]),
        ("LDC.U16 R0, c[0x3][R2]", [(Space.CONSTANT, 2)]),
        ("UTMASTG.1D [UR4], [UR8]", [(Space.GENERIC, 128), (Space.SHARED, 0)]),
    ],
)
def test_spaces_and_sizes(line, places):
    assert [(each.space, each.size) for each in decode(line, 90).meaning.places] == places


@pytest.mark.parametrize(
    ("line", "positions"),
    [
        ("FFMA R0, R1, -R2, R3", [1, 2]),
        ("IADD3 R0, P0, P1, R1, R2, 0x4", [3, 4, 5]),
        ("IMAD.WIDE R0, R2, R3, R4", [1, 2]),
        ("ISETP.NE.AND P0, PT, R1, R2, PT", [2, 3]),
        ("ISETP.LT.AND P0, PT, R1, R2, PT", []),
        ("LOP3.LUT R0, R1, R2, R3, 0xc0, !PT", [1, 2]),
        ("LOP3.LUT R0, R1, R2, R3, 0x30, !PT", []),
        ("VIMNMX R0, R1, R2, PT", [1, 2]),
        ("VIMNMX R0, P0, P1, R1, R2, PT", []),
        ("SEL R0, R1, R2, P0", []),
        ("SHFL.IDX PT, R0, R1, R2, R3", []),
    ],
)
def test_operands_that_commute(line, positions):
    assert list(shape.commuting(decode(line, 90))) == positions


def test_a_uniform_twin_computes_what_its_base_does():
    twin, base = (decode(f"{u}LEA.HI {u}R0, {u}R1, {u}R2, {u}R3, 0x4", 90) for u in ("U", ""))
    assert text.of(twin.meaning).replace("UR", "R") == text.of(base.meaning)
    assert (twin.writes, table.entry("ULEA").unit) == (registers.UGPR.span(0, 1), "uniform")
