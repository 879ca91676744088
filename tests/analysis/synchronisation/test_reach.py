import itertools
from types import SimpleNamespace

import pytest

from sassview.analysis.synchronisation.reach import Reach, is_named_barrier
from sassview.sass.semantics import build
from sassview.sass.semantics.effects import Sync
from support.sass import analyse, listing

NAMED = "BAR.SYNC 0x1, 0x40"
PARTING = "S2R R0, SR_TID.X; ISETP.LT.AND P0, PT, R0, 0x20, PT"


def reach(source):
    return Reach(analyse(source.replace("; ", "\n"), sm=100).dataflow, 3, lambda *_: None)


@pytest.mark.parametrize(
    ("line", "named", "roles"),
    [
        ("BAR.SYNC 0x0", False, False),
        ("BAR.SYNC 0x1", True, True),
        ("BAR.SYNC 0x0, 0x40", True, True),
        ("BAR.ARV 0x1, 0x40", True, True),
        ("BAR.SYNC R2, R2", True, True),
        ("UCGABAR_WAIT", False, False),
        ("USETMAXREG.DEALLOC.CTAPOOL 0x28", False, True),
        ("SYNCS.PHASECHK.TRANS64 P0, [UR4], RZ", False, True),
        ("SYNCS.ARRIVE.TRANS64.A1T0 RZ, [UR4], RZ", False, True),
        ("ARRIVES.LDGSTSBAR.64 [UR4]", False, True),
        ("LDTM R0, tmem[UR4]", False, True),
    ],
)
def test_numbered_barriers_and_pipelines_are_signs_of_roles(line, named, roles):
    found = reach(f"NOP; {line}; EXIT")
    [(row, effect)] = found.events
    assert (row, is_named_barrier(effect), found.may_have_roles) == (1, named, roles)
    assert (found.of_kind(effect.kind), found.of_kind(Sync.FENCE)) == (found.events, [])


@pytest.mark.parametrize(("rows", "expected"), [(30_000, True), (30_001, False)])
def test_numbered_barriers_alone_are_not_followed_in_a_giant_function(rows, expected):
    code = listing(NAMED)
    object.__setattr__(code, "addresses", range(rows))
    assert Reach(SimpleNamespace(listing=code, flow=None), 1, None).may_have_roles is expected


@pytest.mark.parametrize(
    ("line", "masks", "numbers"), [(NAMED, [7, 6, 0], range(32, 96)), ("BAR.SYNC 0x0", [7, 7, 7], [])]
)
def test_warps_and_values_are_only_worked_out_where_there_may_be_roles(line, masks, numbers):
    found = reach(f"{PARTING}; @P0 EXIT; STS [RZ], R0; {line}; EXIT; EXIT")
    assert (found.masks, found.warps_at(3), found.warps_at(6)) == (masks, masks[1], 7)
    assert [each.number for each in found.amounts(3, build.register(0, build.U32))] == list(numbers)


def test_values_follow_merges_but_masks_only_the_thread():
    found = reach(
        f"MOV R0, 0x1; @P1 BRA 0x30; MOV R0, 0x2; ISETP.GT.AND P0, PT, R0, RZ, PT; @P0 EXIT; {NAMED}; EXIT"
    )
    assert {each.number for each in found.amounts(3, build.register(0, build.U32))} == {1, 2}
    assert found.masks[-1] == 7


@pytest.mark.parametrize(
    ("tests", "starts", "apart"),
    [
        ("P1 P2", [], []),
        ("P1 P2", [4], []),
        ("P1 P2", [0, 4, 6, 8], []),
        ("P1 P2", [4, 6], [(4, 6), (5, 6)]),
        ("P1 P2", [6, 8], [(6, 8)]),
        ("P1 P2", [4, 6, 8], [(4, 6), (4, 8), (5, 6), (5, 8), (6, 8)]),
        ("P1 P2", [4, 5, 8], [(4, 8), (5, 8)]),
        ("P1 P0", [4, 6], []),  # other warps initialise, so these are roles of one copy
        ("P0 P1", [4, 6, 8], [(4, 6), (5, 6)]),
    ],
)
def test_rows_after_separate_starts_of_the_same_warps_never_run_together(tests, starts, apart):
    first, second = tests.split()
    found = reach(f"{PARTING}; @{first} BRA 0x80; @{second} BRA 0x60; @P3 EXIT; EXIT; {NAMED}; EXIT; EXIT")
    together = found.copies(starts)
    assert [pair for pair in itertools.combinations((0, 4, 5, 6, 8), 2) if not together(*pair)] == apart
