"""The expected rows are found by their opcodes, and the addresses by the layout of the struct."""

import pytest

import sassview
from sassview.analysis.synchronisation.duties import Duty
from sassview.analysis.synchronisation.links import Doubt, Kind, Link, merged
from sassview.model.references import synchronisation
from support import sass
from support.build import nvcc

FULL, EMPTY, DONE = (0, 8, 16, 24), (32, 40, 48, 56), (64,)


def analyse(name, arch="sm_90"):
    with sassview.open(nvcc("pipelines.cu", "-cubin", f"-arch={arch}")) as binary:
        analysis = binary.function(name).analyse()
        return analysis, synchronisation.of(analysis)


def opcodes(analysis, rows):
    return [analysis.listing.instructions[row].opcode for row in rows]


def operands(analysis, rows):
    return [analysis.listing.instructions[row].text.removeprefix("@P0 ") for row in rows]


@pytest.mark.parametrize("name", ["fixed_stages", "given_stages"])
@pytest.mark.parametrize(
    ("arch", "start", "fills", "frees"),
    [("sm_80", 0, ["ARRIVES"], ["ATOMS"]), ("sm_90", 1024, ["SYNCS", "UBLKCP"], ["SYNCS"])],
)
def test_the_full_and_the_empty_barriers_of_a_pipeline_are_told_apart(name, arch, start, fills, frees):
    analysis, found = analyse(name, arch)
    by_places = {
        tuple(at - start for at in each.places): each for each in found.links if each.kind is Kind.MBARRIER
    }
    assert set(by_places) == {FULL, EMPTY, DONE}
    roles = {each.warps: each for each in found.roles}
    assert set(roles) == {0b1, 0b111100}
    assert roles[0b1].duty is (Duty.COPIES if arch == "sm_80" else Duty.TMA)
    for places, released, waiter, other in (
        (FULL, fills, 0b111100, 0b1),
        (EMPTY, frees, 0b1, 0b111100),
        (DONE, frees, 0b1, 0b111100),
    ):
        link = by_places[places]
        assert (opcodes(analysis, link.arrivals), len(link.setup), link.possible) == (
            released,
            len(places),
            (),
        )
        assert set(map(analysis.flow.block_at, link.waits)) <= roles[waiter].blocks
        assert set(map(analysis.flow.block_at, link.arrivals)) <= roles[other].blocks
    assert by_places[FULL].doubt is (Doubt.STAGES if name == "given_stages" else None)


def test_a_wait_at_an_unknown_address_is_unknown_and_rules_nothing_out():
    analysis, found = analyse("hidden")
    [link] = found.links
    assert (link.doubt, link.arrivals, opcodes(analysis, link.possible)) == (Doubt.WHICH, (), ["SYNCS"])


def test_a_numbered_barrier_is_released_by_the_arrival_with_its_number():
    analysis, found = analyse("hand_over")
    for number, link in enumerate(sorted(found.links, key=lambda each: each.places), 1):
        assert operands(analysis, link.arrivals) == [f"BAR.ARV {number:#x}, 0xc0"]
        assert operands(analysis, link.waits) == [f"BAR.SYNC.DEFER_BLOCKING {number:#x}, 0xc0"]
    assert len(found.links) == 2


def test_a_wait_for_copies_leaves_out_the_groups_that_may_remain():
    analysis, found = analyse("two_groups")
    copies = [row for row, each in enumerate(analysis.listing.instructions) if each.opcode == "LDGSTS"]
    assert [each.arrivals for each in found.links] == [(copies[0],), (copies[1],)]
    assert not found.roles


def links_of(source):
    return {each.waits: each for each in synchronisation.of(sass.analyse(source, sm=100)).links}


def test_an_address_in_another_block_of_the_cluster_is_the_same_barrier():
    found = links_of("""
        S2UR UR5, SR_CgaCtaId
        UMOV UR4, 0x400
        ULEA UR4, UR5, UR4, 0x18
        SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4+0x8], RZ
        IMAD.U32 R0, RZ, RZ, UR4
        LDG.E R2, desc[UR8][R6.64]
        PRMT R1, R2, 0x654, R0
        SYNCS.ARRIVE.TRANS64.RED.A1T0 RZ, [R1+URZ+0x8], RZ
        SYNCS.ARRIVE.TRANS64.RED.A1T0 RZ, [R1+URZ], RZ
        LOP3.LUT R3, R1, 0xfefffff8, RZ, 0xc0, !PT
        SYNCS.ARRIVE.TRANS64.RED.A1T0 RZ, [R3+URZ+0x8], RZ
        EXIT
    """)
    assert (found[3,].arrivals, found[3,].possible) == ((7, 10), ())


def test_each_copy_of_a_kernel_keeps_to_its_own_barriers():
    copy = """
        SYNCS.EXCH.64 URZ, [UR4], UR6
        SYNCS.ARRIVE.TRANS64.A1T0 RZ, [UR4], RZ
        SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], RZ
        EXIT
    """
    found = links_of(f"UMOV UR4, 0x400\nBRA.U UP0, `(.L_x_0)\n{copy}\n.L_x_0:\n{copy}")
    assert [(each.waits, each.arrivals) for each in found.values()] == [((4,), (3,)), ((8,), (7,))]


def test_a_read_of_tensor_memory_links_to_the_product_that_fills_its_columns():
    product = "UTCHMMA gdesc[UR20], gdesc[UR22], tmem[UR{}], tmem[UR18], idesc[UR19], UPT"
    found = links_of(f"""
        LDS R0, [0x400]
        R2UR UR4, R0
        UIADD3 UR5, UPT, UPT, UR4, 0x40, URZ
        UMOV UR19, 0x8100010
        {product.format(4)}
        {product.format(5)}
        LDTM.x32 R8, tmem[UR4+0x200020]
        LDTM.x32 R8, tmem[UR4+0x40]
        LDTM.x32 R8, tmem[UR4+0x30]
        EXIT
    """)  # bits 17 to 22 of the descriptor say 64 columns
    assert [found[row,].arrivals for row in (6, 7, 8)] == [(4,), (5,), (4, 5)]


def test_waits_with_the_same_arrivals_merge_and_keep_any_doubt():
    one = Link(Kind.MBARRIER, (5,), (1,), places=(16,))
    other, apart = one._replace(waits=(3,), places=(8,), doubt=Doubt.STAGES), one._replace(arrivals=(2,))
    assert merged([one, other, apart]) == [other._replace(waits=(3, 5), places=(8, 16)), apart]


def test_waits_with_no_arrivals_merge_only_at_the_same_place_and_with_the_same_doubt():
    one = Link(Kind.MBARRIER, (5,), (), places=(16,), doubt=Doubt.NONE_FOUND)
    others = [one._replace(places=(8,)), one._replace(doubt=Doubt.WHICH)]
    assert merged([one, one._replace(waits=(3,)), *others]) == [one._replace(waits=(3, 5)), *others]
