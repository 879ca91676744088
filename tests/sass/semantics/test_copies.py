import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
80 | LDGSTS.E [R1], [R2] | cp_async(&shared[R1], &global[R2.64], bytes=4)
80 | LDGSTS.BYPASS.128 [R1], [R2], P0 | cp_async_bypass(&shared[R1], &global[R2], bytes=16, when=P0)
80 | LDGSTS.E.128.ZFILL [R1], [R2] | cp_async(&shared[R1], &global[R2.64], bytes=16 - (R2 & 15))
90 | UTMALDG.1D [UR8], [UR4], desc[UR6] | tma_load(&shared[UR8], &generic[UR4.64], &shared[UR9], {UR10})
90 | UTMALDG.1D.MULTICAST [UR8], [UR4], UR6 | tma_load(&shared[UR8], &generic[UR4.64], &shared[UR9], {UR10}, blocks=(u16)(UR6 >> 16))
90 | UTMALDG.3D.IM2COL [UR8], [UR4], UR6, desc[UR16] | tma_load_im2col(&shared[UR8], &generic[UR4.64], &shared[UR9], {UR10, UR11, UR12}, offsets=UR6)
90 | UTMASTG.3D.IM2COL [UR8], [UR4] | tma_store_im2col(&generic[UR4.64], &shared[UR8], {UR9, UR10, UR11})
90 | UTMAREDG.2D.MIN [UR8], [UR4] | tma_store_min(&generic[UR4.64], &shared[UR8], {UR9, UR10})
100 | UTMAL2CCTL.PF.1D [UR8], [UR4] | prefetch_tile(UR4.64, UR8)
90 | UBLKCP.S.G [UR8], [UR4], UR6 | cp_async_bulk(&shared[UR8], &global[UR4.64], &shared[UR9], bytes=(u16)UR6 * 16)
90 | UBLKCP.S.S [UR8], [UR4], 0x10002 | cp_async_bulk(&shared[UR8], &shared[UR4], &shared[UR9], bytes=32)
90 | UBLKCP.S.G.MULTICAST [UR8], [UR4], 0x30002, desc[UR6] | cp_async_bulk(&shared[UR8], &global[UR4.64], &shared[UR9], bytes=32, blocks=3)
100 | UBLKCP.G.S.DST_G_BYTE_MASK [UR8], [UR4], 0xff0002 | cp_async_bulk(&global[UR8.64], &shared[UR4], bytes=32, byte_mask=255)
90 | UBLKRED.G.S.ADD.F16.RN.STRONG.GPU [UR8], [UR4], 0x1 | cp_async_bulk_add_f16(&global[UR8.64], &shared[UR4], bytes=16)
90 | UBLKPF.L2 [UR4], 0x2, desc[UR8] | prefetch_bulk(UR4.64, 32)
90 | UTMACCTL.PF [UR4] | prefetch_tensor_map(UR4.64)
90 | UTMACCTL.IVALL | invalidate_tensor_maps()
90 | STAS.64 [R2.64+0x8], R4 | store_async(&shared[R2 + 8], &shared[R3], R4.64)
90 | REDAS.MIN.S32 [R2], R4 | store_async_min_s32(&shared[R2], &shared[R3], R4)
100 | UREDGR.E.ADD.64 [UR4], UR6 | atomicAdd(&global[UR4.64], UR6.64)
"""  # noqa: E501
REFUSED = """
90 | UTMALDG.1D [UR8] | this form
90 | UTMALDG.1D [UR8], [UR4], UR6, UR7 | this form
90 | UTMALDG.1D [UR8], [UR4], UR6 | the operand UR6
90 | UTMALDG.1D.MULTICAST [UR8], [UR4] | this form
90 | UTMASTG.1D.ADD [UR8], [UR4] | the modifier .ADD
90 | UTMAPF.1D [UR8], [UR4] | this form
90 | UBLKCP.S.G [UR8], [UR4] | this number of operands
90 | UBLKCP.S.G [UR8], [UR4], UR6, UR7 | this number of operands
100 | UBLKCP.S.G.DST_G_BYTE_MASK [UR8], [UR4], UR6 | the modifier .DST_G_BYTE_MASK
100 | UBLKRED.G.S.ADD.DST_G_BYTE_MASK [UR8], [UR4], UR6 | the modifier .DST_G_BYTE_MASK
90 | UBLKPF [UR4], UR6 | this form
90 | UBLKPF.L2 [UR4] | this form
90 | UBLKPF.L2 [UR4], UR6, UR7 | this form
90 | UBLKPF.L2 [UR4], UR6, tmem[UR8] | this form
90 | UBLKPF.L2 [UR4], UR6, [UR8] | this form
90 | STAS [RZ], R4 | the operand [RZ]
90 | STAS [R2+UR4], R4 | the operand [R2+UR4]
90 | STAS [R2.X4], R4 | the operand [R2.X4]
90 | STAS [R2+`(f)], R4 | the operand [R2+`(f)]
100 | UREDGR.E.ADD.F16x2 [UR4], UR6 | this form
100 | UMEMSETS [UR4], URZ, UR5 | this form
100 | UMEMSETS.64 [UR4], 0x1, UR5 | this form
100 | UMEMSETS.64 [UR4], UR6, UR5 | this form
"""
ROLES = """
80 | LDGSTS R1, [R2] | R1–R2 | none
90 | UTMASTG.5D UR8, [UR4] | UR4–UR5, UR8–UR13 | none
90 | UBLKCP.S.G UR8, [UR4], UR12 | UR4–UR5, UR8–UR9, UR12 | none
90 | UBLKRED.G.S.ADD [UR8], [UR4], UR12 | UR4, UR8–UR9, UR12 | none
90 | UBLKPF.L2 UR4, UR8 | UR4–UR5, UR8 | none
90 | STAS [R2], R6 | R2–R3, R6 | none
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


@pytest.mark.parametrize(
    ("line", "places", "accesses"),
    [
        ("UTMALDG.1D [UR8], [UR4]", "0 128 8!", "shared store, global load"),
        ("UTMAREDG.1D.ADD [UR8], [UR4]", "128 0", "shared load, global atomic"),
        ("UBLKCP.S.G [UR8], [UR4], UR6", "0 0 8!", ""),
        ("UBLKCP.G.S [UR8], [UR4], UR6", "0 0", ""),
        ("LDGSTS.E.64 [R1], [R2]", "8 8", "shared store, global load"),
        ("STAS.128 [R2], R4", "16 8!", "shared store"),
        ("USTGR.E [UR4], UR6", "4!", "global store"),
        ("UMEMSETS.64 [UR4], URZ, UR5", "0", ""),
        ("UGETNEXTWORKID.BROADCAST [UR6], [UR7]", "16 8!", ""),
    ],
)
def test_the_size_of_each_place_and_whether_it_is_ordered(line, places, accesses):
    found = decode(line, 100)
    assert " ".join(f"{each.size}{'!' * each.ordered}" for each in found.meaning.places) == places
    assert ", ".join(map(" ".join, found.entry.accesses)) == accesses


def test_a_tile_of_no_known_shape_has_no_coordinates():
    assert registers.summary(decode("UTMALDG [UR8], [UR4]", 90).reads) == "UR4–UR5, UR8–UR9"
