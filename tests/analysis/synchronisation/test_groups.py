import pytest

from sassview.analysis.synchronisation import groups
from sassview.analysis.synchronisation.links import Doubt, Kind, Link
from sassview.analysis.synchronisation.reach import Reach
from support.sass import analyse

COPY, COMMIT, WAIT = "LDGSTS.E [R0], desc[UR4][R2.64]", "LDGDEPBAR", "DEPBAR.LE SB2, 0x0"
PRODUCT = "HGMMA.64x8x16.F32 R24, gdesc[UR4], R24"


def found(source, finder=groups.of_copies, encoded=True):
    lines = [*source.split("; "), "EXIT"]
    commits = {row: {"write": 2} for row, line in enumerate(lines) if line.endswith((COMMIT, "FLUSH"))}
    analysis = analyse("\n".join(lines), controls=commits if encoded else None)
    return list(finder(Reach(analysis.dataflow, 1, None), analysis.scoreboards))


@pytest.mark.parametrize(
    ("source", "wait", "copies", "commits"),
    [
        (f"{COPY}; {COPY}; {COMMIT}; {COPY}; {WAIT}", 4, (0, 1), (2,)),
        (f"{COPY}; {COMMIT}; {COPY}; {COMMIT}; DEPBAR.LE SB2, 0x1", 4, (0,), (1,)),
        (f"{COPY}; {COMMIT}; {WAIT}; {COPY}; {COMMIT}; {WAIT}", 5, (3,), (4,)),
        (f"{COPY}; @P0 {COMMIT}; {WAIT}; {COPY}; {COMMIT}; {WAIT}", 5, (0, 3), (4,)),
        (f"{COPY}; @P0 BRA 0x30; {COPY}; {COMMIT}; {WAIT}", 4, (0, 2), (3,)),
        (f"{COPY}; @P1 BRA 0x10; {COMMIT}; {WAIT}; {COPY}; @P0 BRA 0x20", 3, (0, 4), (2,)),
    ],
)
def test_a_wait_is_for_the_copies_of_the_groups_that_it_ends(source, wait, copies, commits):
    assert found(source)[-1] == Link(Kind.COPIES, (wait,), copies, commits)


@pytest.mark.parametrize("source", [f"{COPY}; {WAIT}", f"{COMMIT}; {WAIT}", f"{WAIT}; {COPY}; {COMMIT}"])
@pytest.mark.parametrize("encoded", [True, False])
def test_a_wait_with_no_closed_copy_before_it_has_no_link(source, encoded):
    assert found(source, encoded=encoded) == []


def test_a_bulk_group_holds_only_the_copies_out_of_shared_memory():
    copies = "UTMASTG.2D [UR8], [UR4]; UBLKCP.S.G [UR8], [UR4], UR6; UBLKCP.G.S [UR4], [UR8], UR6"
    assert found(f"{copies}; UTMACMDFLUSH; {WAIT}; DEPBAR.LE SB1, 0x0") == [
        Link(Kind.BULK, (4,), (0, 2), (3,))
    ]


@pytest.mark.parametrize("last", ["NOP", f"{PRODUCT}, gsb0"])
def test_without_encodings_any_earlier_group_may_be_the_one(last):
    assert found(f"{COPY}; {COMMIT}; {COPY}; {COMMIT}; {COPY}; {WAIT}; {last}", encoded=False) == [
        Link(Kind.COPIES, (5,), (), possible=(0, 2), doubt=Doubt.WHICH)
    ]


def test_a_wait_for_products_is_for_all_members_of_the_older_groups():
    wait = "WARPGROUP.DEPBAR.LE gsb0, "
    source = f"{wait}0x0; {PRODUCT}; {PRODUCT}, gsb0; {PRODUCT}, gsb0; {wait}0x1"
    assert found(source, groups.of_products) == [Link(Kind.PRODUCTS, (4,), (1, 2))]
