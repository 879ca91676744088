import pytest

from sassview.analysis.synchronisation import mbarriers
from sassview.analysis.synchronisation.links import Doubt, Kind, Link
from sassview.analysis.synchronisation.mbarriers import Site
from sassview.analysis.synchronisation.reach import Reach
from support.sass import analyse

# R8 and R9 are unknown. R2, R3 and R4 are R8 times 8, 16 and -8. UR6 and UR10 are two states.
START = [
    *("LDC R8, c[0x0][0x210]", "LDC R9, c[0x0][0x214]"),
    *("IMAD R2, R8, 0x8, RZ", "IMAD R3, R8, 0x10, RZ", "IMAD R4, R8, -0x8, RZ"),
    *("UMOV UR6, 0x1", "UMOV UR10, 0x2", "UMOV UR13, 0x400", "MOV R13, 0x400", "MOV R14, 0x1"),
]
INVALIDATE, OLD_ARRIVE = "SYNCS.CCTL.IVALL", "ATOMS.ARRIVE.64 R20, [URZ+0x400]"
PHASE = "LOP3.LUT R20, R0, 0x80000000, RZ, 0xc0, !PT"


def wait(offset, register="RZ"):
    return f"SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [{register}+URZ+{offset:#x}], RZ"


def arrive(offset, register="RZ"):
    return f"SYNCS.ARRIVE.TRANS64.A1T0 RZ, [{register}+URZ+{offset:#x}], RZ"


def inits(first, count, state="UR6"):
    return [f"SYNCS.EXCH.64 URZ, [URZ+{first + 8 * at:#x}], {state}" for at in range(count)]


def stages(first, count, step=8):
    return tuple(range(first, first + count * step, step))


def links(*lines, sm=100, polls=()):
    """Rows count from the first of these lines."""
    reach = Reach(analyse("\n".join([*START, *lines, "EXIT"]), sm=sm).dataflow, 1, lambda *_: None)
    found, _ = mbarriers.find(reach, lambda: {len(START) + row for row in polls})
    fields = "waits", "arrivals", "setup", "possible"
    return [
        a._replace(**{f: tuple(row - len(START) for row in getattr(a, f)) for f in fields}) for a in found
    ]


@pytest.mark.parametrize("sm", [90, 100])
def test_a_wait_links_to_what_arrives_at_and_initialises_its_address(sm):
    assert links(*inits(0x400, 2), arrive(0x400), arrive(0x408), wait(0x408), wait(0x410), sm=sm) == [
        Link(Kind.MBARRIER, (4,), (3,), (1,), (), (0x408,)),
        Link(Kind.MBARRIER, (5,), (), (), (), (0x410,), Doubt.NONE_FOUND),
    ]


def test_without_barriers_all_rows_run_together():
    found, together = mbarriers.find(Reach(analyse("EXIT").dataflow, 1, None), set)
    assert (found, together(0, 0)) == ([], True)


@pytest.mark.parametrize(
    ("line", "arrives"),
    [
        ("ARRIVES.LDGSTSBAR.64 [UR13]", True),
        ("UTCBAR [UR13], URZ", True),
        ("UTMALDG.2D [UR12], [UR20]", True),
        ("UBLKCP.S.G [UR12], [UR20], UR22", True),
        ("STAS [R12.64], R0", True),
        ("UGETNEXTWORKID.SELFCAST [UR12], [UR13]", True),
        ("UBLKCP.G.S [UR20], [UR13], UR22", False),
        ("UTMASTG.2D [UR13], [UR20]", False),
    ],
)
def test_background_work_arrives_at_the_barrier_that_it_names(line, arrives):
    [link] = links(line, wait(0x400))
    assert (link.arrivals, link.possible) == ((0,) * arrives, ())


@pytest.mark.parametrize(
    ("waited", "arrived", "arrivals", "possible", "doubt"),
    [
        ((4, "R8"), (4, "R8"), (0,), (), None),
        ((8, "R8"), (16, "R8"), (), (), Doubt.WHICH),
        ((8, "R8"), (8, "R9"), (), (0,), Doubt.WHICH),
        ((8, "RZ"), (8, "R9"), (), (0,), Doubt.NONE_FOUND),
        ((8, "RZ"), (12, "RZ"), (), (0,), Doubt.NONE_FOUND),
        ((12, "RZ"), (8, "RZ"), (), (0,), Doubt.WHICH),
        ((8, "RZ"), (8, "R2"), (0,), (), Doubt.STAGES),
        ((8, "R2"), (16, "RZ"), (0,), (), Doubt.STAGES),
    ],
)
def test_addresses_from_different_unknowns_may_be_the_same(waited, arrived, arrivals, possible, doubt):
    [link] = links(arrive(*arrived), wait(*waited))
    assert (link.arrivals, link.possible, link.doubt) == (arrivals, possible, doubt)


@pytest.mark.parametrize(
    ("address", "places"),
    [
        ("MOV R6, RZ", (0,)),
        ("MOV R6, 0x3800408", (0x800408,)),
        ("IMAD R6, R8, 0x1000000, R13", (0x400,)),
        ("SEL R6, R13, 0x408, P1", (0x400, 0x408)),
        ("SEL R6, R13, 0x404, P1", (0x400,)),
        ("SEL R6, R13, RZ, P1", (0x400,)),
        ("IMAD R6, R8, 0x4, R13", ()),
        ("IADD3 R6, R2, R13, RZ\nSEL R6, R6, RZ, P1", stages(0x400, 32)),
        ("IMAD R6, R8, 0x1000008, R13", stages(0x400, 32)),
        ("IMAD R6, R8, 0x18, R13", stages(0x400, 32, 24)),
        ("IMAD R6, R8, -0x18, R13", stages(0x400, 32, 24)),
        ("IMAD R6, R8, 0x30, R13\nIMAD R6, R9, 0x20, R6", stages(0x400, 32, 16)),
        ("IADD3 R6, R2, R9, RZ\nSEL R6, R6, 0x400, P1", (0x400,)),
    ],
)
def test_what_cannot_be_a_barrier_is_dropped_from_an_address(address, places):
    assert links(address, wait(0, "R6"))[0].places == places


def test_a_row_with_a_known_address_is_not_at_an_unknown_one_too():
    [link] = links("SEL R6, R9, 0x400, P1", arrive(0, "R9"), arrive(0x408), wait(0, "R6"))
    assert (link.arrivals, link.possible, link.places) == ((), (1,), (0x400,))


@pytest.mark.parametrize(
    ("others", "offset", "register", "places"),
    [
        ([*inits(0x400, 4), *inits(0x420, 2, "UR10")], 0x400, "R2", stages(0x400, 4)),
        ([*inits(0x400, 4), *inits(0x420, 2, "UR10")], 0x410, "R2", stages(0x400, 4)),
        ([*inits(0x400, 4), *inits(0x420, 2, "UR10")], 0x428, "R4", stages(0x420, 2)),
        (inits(0x400, 6), 0x408, "R3", stages(0x408, 3, 16)),
        (inits(0x400, 33), 0x400, "R2", stages(0x400, 32)),
        ([*inits(0x400, 6), wait(0x420, "R2"), arrive(0x420, "R2")], 0x408, "R2", stages(0x400, 4)),
        ([*inits(0x400, 6), arrive(0x420, "R2")], 0x420, "R2", stages(0x420, 2)),
        ([*inits(0x400, 6), arrive(0x420, "R2")], 0x400, "R2", stages(0x400, 6)),
        ([*inits(0x400, 6), wait(0x420, "R2")], 0x400, "R2", stages(0x400, 6)),
        ([*inits(0x400, 6), wait(0x420), arrive(0x420)], 0x400, "R2", stages(0x400, 6)),
        ([wait(0x420, "R2"), arrive(0x420, "R2")], 0x400, "R2", stages(0x400, 4)),
        (["R2UR UR4, R2", "SYNCS.EXCH.64 URZ, [UR4+0x420], UR6"], 0x400, "R2", stages(0x400, 4)),
        (inits(0x418, 1), 0x400, "R2", stages(0x400, 3)),
    ],
)
def test_an_array_is_initialised_alike_and_ends_where_the_next_starts(others, offset, register, places):
    assert links(*others, wait(offset, register))[-1].places == places


@pytest.mark.parametrize(
    ("starts", "cuts", "places"),
    [
        ([0x400, 0x410], [], stages(0x410, 2)),
        ([0x400, 0x410, 0x420], [], stages(0x410, 2)),
        ([0x400, 0x408, 0x410, 0x420, 0x428], [], stages(0x410, 2)),
        ([0x400, 0x410, 0x420], [0x400], stages(0x400, 2)),
        ([0x400, 0x410, 0x420], [0x400, 0x420], stages(0x420, 2)),
    ],
)
def test_of_several_starts_the_last_that_others_use_counts_or_else_the_middle_one(starts, cuts, places):
    arrays = [*inits(0x400, 2), *inits(0x410, 2, "UR10"), *inits(0x420, 2)]
    choices = (f"{f'@P{at} ' * bool(at)}IADD3 R6, R2, {each:#x}, RZ" for at, each in enumerate(starts))
    others = (line(each, "R2") for each in cuts for line in (wait, arrive))
    assert links(*arrays, *choices, wait(0, "R6"), *others)[0].places == places


@pytest.mark.parametrize(
    ("addresses", "arrays", "first"),
    [
        ([], [], None),
        ([8], [], None),
        ([16, 8], [], 8),
        ([], [8], 8),
        ([], [8, 16], None),
        ([24], [8, 16], 24),
    ],
)
def test_only_a_row_that_clearly_steps_through_an_array_has_a_first_address(addresses, arrays, first):
    base = frozenset()
    site = Site(0, frozenset((base, at) for at in addresses), frozenset(((base, at), 8) for at in arrays))
    assert site.first == (first and (base, first))


@pytest.mark.parametrize(
    ("store", "after", "initialises"),
    [
        ("STS.64 [0x400], R14", [INVALIDATE], True),
        ("STS.64 [0x400], R14", ["NOP"] * 46 + [INVALIDATE], True),
        ("STS.64 [0x400], R14", ["NOP"] * 47 + [INVALIDATE], False),
        ("STS.64 [0x400], R14", ["SYNCS.CCTL.IV [UR13]"], False),
        ("STS.64 [0x400], R14", [], False),
        ("STS [0x400], R14", [INVALIDATE], False),
        ("STS.128 [0x400], R12", [INVALIDATE], False),
        ("STL.64 [0x400], R14", [INVALIDATE], False),
        ("STS.64 [R2+0x400], R14", [INVALIDATE], True),
    ],
)
@pytest.mark.parametrize("sm", [90, 100])
def test_a_plain_store_initialises_if_the_cached_barriers_are_dropped_soon(store, after, initialises, sm):
    assert links(store, *after, wait(0x400), sm=sm)[0].setup == (0,) * initialises


def test_plain_stores_mark_out_an_array_of_up_to_32_stages():
    lines = (f"STS.64 [{0x408 + 16 * at:#x}], R14\n{INVALIDATE}" for at in range(33))
    [link] = links(*lines, "STS.64 [0x3f8], R14", INVALIDATE, wait(0x408, "R3"))
    assert (link.places, link.setup) == (stages(0x408, 32, 16), tuple(range(0, 64, 2)))
    stores = (f"STS.64 [{at:#x}], R{14 + 2 * (at > 0x408)}" for at in stages(0x3F8, 4))
    assert links(*stores, INVALIDATE, wait(0x400, "R2"))[0].places == (0x400, 0x408)


def test_only_the_first_64_plain_stores_are_looked_at():
    [link] = links(*["STS.64 [0x400], R14"] * 65, OLD_ARRIVE, "LDS R0, [0x404]", PHASE, sm=80)
    assert link.setup == tuple(range(64))


@pytest.mark.parametrize(
    ("lines", "polls", "arrivals"),
    [
        (["LDS R0, [0x404]", PHASE], [], [(0,)]),
        (["LDS.64 R0, [0x400]", PHASE], [], [(0,)]),
        (["LDS R0, [0x404]", *["NOP"] * 46, PHASE], [], [(0,)]),
        (["LDS R0, [0x404]", *["NOP"] * 47, PHASE], [], []),
        (["LDS R0, [0x404]", "MOV R21, R9", PHASE], [], [(0,)]),
        (["LDS R0, [0x404]", "MOV R21, R0", PHASE], [], []),
        (["MOV R0, 0x404", "LDS R0, [R0]", PHASE], [], [(0,)]),
        (["LDS R0, [0x404]", PHASE.replace("0x8", "0xc")], [], []),
        (["LDS R0, [0x404]"], [1], [(0,)]),
        (["LDS R0, [0x40c]"], [1], [()]),
        (["LDS R0, [0x40c]", PHASE], [], []),
        (["LDS.U16 R0, [0x406]"], [1], []),
        (["LDL R0, [0x404]"], [1], []),
    ],
)
def test_before_sm_90_a_load_waits_if_it_polls_or_its_phase_is_tested(lines, polls, arrivals):
    assert [each.arrivals for each in links(OLD_ARRIVE, *lines, sm=89, polls=polls)] == arrivals


def test_from_sm_90_no_load_waits_and_before_it_a_barrier_may_be_at_zero():
    assert links(arrive(0x400), "LDS R0, [0x404]", PHASE, sm=90, polls=[1]) == []
    assert links("SEL R6, R13, RZ, P1", wait(0, "R6"), sm=90)[0].places == (0x400,)
    assert links(OLD_ARRIVE, "SEL R6, R13, RZ, P1", "LDS R0, [R6+0x4]", PHASE, sm=89)[0].places == (0, 0x400)
