import pytest

from sassview.analysis.synchronisation import meetings
from sassview.analysis.synchronisation.links import Doubt, Kind, Link
from sassview.analysis.synchronisation.reach import Reach
from support.sass import analyse


def reach(source):
    return Reach(analyse(f"{source}; EXIT".replace("; ", "\n")).dataflow, 4, lambda *_: None)


def released(source, together=lambda one, other: True):
    return {each.waits: each.arrivals for each in meetings.of_block(reach(source), together)}


@pytest.mark.parametrize(
    ("one", "other", "meet"),
    [
        ("0x1, 0x40", "0x1, 0x40", True),
        ("0x1, 0x40", "0x2, 0x40", False),
        ("0x1, 0x40", "0x1, 0x60", False),
        ("0x1", "0x1, 0x80", True),
        ("0x1", "0x1, 0x60", False),
        ("0x1, R2", "0x1, 0x60", True),
        ("0x1, R2", "0x2, 0x60", False),
    ],
)
def test_waits_release_each_other_if_number_and_count_agree(one, other, meet):
    expected = {(0,): (0, 1), (1,): (0, 1)} if meet else {(0,): (0,), (1,): (1,)}
    assert released(f"BAR.SYNC {one}; BAR.SYNC {other}") == expected


def test_plain_barriers_are_one_link():
    assert released("BAR.SYNC 0x0; NOP; BAR.SYNC 0x0") == {(0, 2): (0, 2)}


def test_where_some_only_arrive_a_wait_is_for_them_and_for_other_warps():
    parting = "S2R R0, SR_TID.X; ISETP.LT.AND P0, PT, R0, 0x20, PT; @P0 BRA 0x60"
    wait = "BAR.SYNC 0x1, 0x80"
    source = f"{parting}; {wait}; {wait}; EXIT; {wait}; BAR.ARV 0x1, 0x80; BAR.ARV 0x2, 0x80"
    assert released(source) == {(3,): (6, 7), (4,): (6, 7), (6,): (3, 4, 7)}
    assert released(source, lambda a, b: (a < 6) == (b < 6)) == {(3,): (3, 4), (4,): (3, 4), (6,): (7,)}


@pytest.mark.parametrize(
    ("number", "places"),
    [
        ("SEL R2, RZ, 0x3, P0", (0, 3)),
        ("S2R R3, SR_LANEID; VIMNMX.U32 R2, R3, 0xe, PT", tuple(range(15))),
        ("S2R R2, SR_LANEID", ()),
        ("NOP", ()),
    ],
)
def test_a_number_in_a_register_is_known_unless_it_may_be_any(number, places):
    row = number.count(";") + 1
    found = meetings.of_block(reach(f"{number}; BAR.SYNC R2, 0x40; BAR.SYNC 0xf, 0x40"), lambda *_: True)
    unknown = Link(Kind.NAMED, (row,), (), possible=(row, row + 1), doubt=Doubt.WHICH)
    assert list(found) == [
        Link(Kind.NAMED, (row,), (row,), places=places) if places else unknown,
        Link(Kind.NAMED, (row + 1,), (row + 1,), possible=() if places else (row,), places=(15,)),
    ]


def test_a_wait_of_a_cluster_is_for_the_arrivals_of_its_own_copy():
    code = reach("UCGABAR_ARV; UCGABAR_WAIT; UCGABAR_ARV; UCGABAR_WAIT")
    assert list(meetings.of_cluster(code, lambda wait, row: wait == 1)) == [
        Link(Kind.CLUSTER, (1,), (0, 2)),
        Link(Kind.CLUSTER, (3,), (), doubt=Doubt.NONE_FOUND),
    ]
