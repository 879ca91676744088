import itertools

import pytest

from sassview.analysis.synchronisation import roles
from sassview.analysis.synchronisation.duties import Duty
from sassview.model.references import synchronisation
from support.sass import analyse

LABELS = itertools.count()
TMA, MMA, FLOAT = "UTMALDG.2D [UR12], [UR20]", "HMMA.16816.F32 R12, R4, R8, R12", "FADD R4, R4, R5"
LOAD, STORE, SHARE = "LDG.E R4, desc[UR4][R2.64]", "STG.E desc[UR4][R2.64], R4", "STS [R2], R4"
ISSUE = "UTCHMMA gdesc[UR20], gdesc[UR22], tmem[UR4], tmem[UR18], idesc[UR19], UPT"
READ, NAMED = "LDTM R4, tmem[UR4]", "BAR.SYNC 0x1, 0x40"
FEWER, MORE = "USETMAXREG.DEALLOC.CTAPOOL 0x28", "USETMAXREG.TRY_ALLOC.CTAPOOL UP0, 0xe8"


def wait(offset=0x500):
    return f"SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [URZ+{offset:#x}], RZ"


def only(first, stop, *lines):
    """Code for a range of warps, which the others branch round."""
    label = f".L_x_{next(LABELS)}"
    tests = f"ISETP.GE.AND P6, PT, R0, {32 * first:#x}, PT\nISETP.LT.AND P6, PT, R0, {32 * stop:#x}, P6"
    return "\n".join([tests, f"@!P6 BRA `({label})", *lines, f"{label}:"])


def find(*lines, after="", budgets=False):
    analysis = analyse("\n".join(["S2R R0, SR_TID.X", "UMOV UR13, 0x400", *lines, "EXIT", after]), sm=100)
    links = synchronisation.of(analysis).links
    assert synchronisation.roles_of(analysis) == synchronisation.of(analysis).roles
    return roles.find(synchronisation.reach(analysis), links, analysis.roles if budgets else None)


def duties(*lines, **options):
    return [(each.duty, each.warps) for each in find(*lines, **options)]


CONSUMER, CONSUMES = only(4, 8, wait(), MMA), (Duty.MMA, 0xF0)


@pytest.mark.parametrize("waiting", [wait(), NAMED, FEWER])
def test_warps_that_go_their_own_way_and_wait_are_a_role(waiting):
    assert find(CONSUMER, only(0, 1, waiting, "@P1 EXIT", TMA)) == [
        roles.Role(Duty.MMA, 0xF0, 5, frozenset({1})),
        roles.Role(Duty.TMA, 1, 10, frozenset({3, 4})),
    ]


@pytest.mark.parametrize(
    "other", ["NOP", only(0, 1, TMA), only(0, 1, "BAR.SYNC 0x0", TMA), only(40, 41, wait())]
)
def test_one_role_alone_is_no_specialisation(other):
    assert find(wait(), other, CONSUMER) == []


def test_without_a_sign_of_roles_there_are_none():
    assert find(only(0, 1, TMA), only(4, 8, MMA)) == []


def test_a_role_has_the_code_around_its_waits_and_its_callees_but_not_what_it_does_in_passing():
    producer = only(0, 1, "@P1 EXIT", wait(), "CALL.REL.NOINC `(f)", "EXIT")
    first, *_ = find(only(0, 1, MMA), producer, CONSUMER, after=f"f:\n{STORE}\nRET.REL.NODEC R20 0x0")
    assert (first.duty, first.entry, len(first.blocks)) == (Duty.STORES, 9, 4)


def test_code_that_no_warp_runs_is_in_no_role():
    assert duties(only(0, 1, wait(), STORE, only(1, 2, MMA)), CONSUMER) == [(Duty.STORES, 1), CONSUMES]


def test_more_than_two_roles_and_those_that_overlap_are_kept():
    found = duties(only(0, 2, wait(), TMA), only(1, 3, wait(), STORE), CONSUMER)
    assert found == [(Duty.TMA, 0b11), (Duty.STORES, 0b110), CONSUMES]


@pytest.mark.parametrize(
    ("shared", "second", "expected"),
    [
        ([wait()], STORE, [(Duty.TMA, 1), (Duty.STORES, 2)]),
        ([wait(), MMA], STORE, [(Duty.MMA, 15)]),
        ([wait(), FLOAT], STORE, [(Duty.TMA, 15)]),
        ([wait(), FLOAT, LOAD], STORE, [(Duty.TMA, 1), (Duty.STORES, 2)]),
        ([wait()], TMA, [(Duty.TMA, 15)]),
        ([NAMED], TMA, [(Duty.TMA, 1), (Duty.TMA, 2)]),
        ([NAMED, FLOAT, LOAD], TMA, [(Duty.TMA, 15)]),
        ([NAMED, *[LOAD, SHARE] * 8], STORE, [(Duty.TMA, 15)]),
        ([NAMED, *[LOAD, SHARE] * 9], STORE, [(Duty.TMA, 15)]),
        ([NAMED, LOAD, *[LOAD, SHARE] * 7], STORE, [(Duty.TMA, 1), (Duty.STORES, 2)]),
        ([FEWER], STORE, [(Duty.IDLE, 12), (Duty.TMA, 1), (Duty.STORES, 2)]),
    ],
)
def test_a_set_of_warps_splits_unless_they_work_together(shared, second, expected):
    group = only(0, 4, *shared, only(0, 1, wait(), TMA), only(1, 2, wait(), second))
    assert duties(group, CONSUMER) == [*expected, CONSUMES]


def test_only_the_warps_that_no_part_takes_are_idle():
    parts = only(0, 2, wait(), TMA), only(1, 3, wait(), STORE)
    assert find(only(0, 4, FEWER, *parts), CONSUMER)[0] == roles.Role(Duty.IDLE, 8, 5, frozenset())
    assert duties(only(0, 3, FEWER, *parts), CONSUMER) == [(Duty.TMA, 3), (Duty.STORES, 6), CONSUMES]


def test_where_no_branch_tells_the_warps_each_budget_is_a_role():
    found = find("@P1 BRA 0x70", "NOP", FEWER, TMA, "EXIT", MORE, MMA, budgets=True)
    assert found[0] == roles.Role(Duty.TMA, None, 4, frozenset({1}))
    assert duties(FEWER, TMA, budgets=True) == [(Duty.TMA, None)]


def test_a_budget_that_a_role_takes_is_no_second_role():
    found = duties(only(0, 4, FEWER, TMA, "EXIT"), only(4, 8, MORE, MMA, "EXIT"), budgets=True)
    assert found == [(Duty.TMA, 15), CONSUMES]


@pytest.mark.parametrize(
    ("issues", "issuer_waits", "epilogue_waits", "duty"),
    [
        (ISSUE, 0x500, 0x400, Duty.TMA_FOR_EPILOGUE),
        (ISSUE, 0x408, 0x400, Duty.TMA_FOR_EPILOGUE),
        (ISSUE, 0x400, 0x400, Duty.TMA),
        (ISSUE, 0x400, 0x500, Duty.TMA),
        (ISSUE, 0x500, 0x500, Duty.TMA),
        (MMA, 0x500, 0x400, Duty.TMA),
    ],
)
def test_loads_that_only_the_epilogue_waits_for_are_named_so(issues, issuer_waits, epilogue_waits, duty):
    producer = only(0, 1, wait(0x400), TMA, "SYNCS.ARRIVE.TRANS64.A1T0 RZ, [URZ+0x408], RZ")
    found = duties(producer, only(1, 2, wait(issuer_waits), issues), only(4, 8, wait(epilogue_waits), READ))
    assert (found[0], found[2]) == ((duty, 1), (Duty.EPILOGUE, 0xF0))


@pytest.mark.parametrize(
    ("own", "served", "duty"),
    [
        ("NOP", [TMA, MMA], Duty.SCHEDULER),
        (STORE, [TMA, MMA, READ], Duty.SCHEDULER),
        ("NOP", [TMA], Duty.SIGNALS),
        ("NOP", [READ, MMA], Duty.SIGNALS),
        (FLOAT, [TMA, MMA], Duty.ARITHMETIC),
    ],
)
def test_a_slight_role_that_producers_and_consumers_wait_for_is_a_scheduler(own, served, duty):
    first = only(0, 1, wait(), own, "SYNCS.ARRIVE.TRANS64.A1T0 RZ, [URZ+0x408], RZ")
    others = (only(at, at + 1, wait(0x408), each) for at, each in enumerate(served, 1))
    assert duties(first, *others)[0] == (duty, 1)


@pytest.mark.parametrize(
    ("work", "duty"), [([TMA, MMA], Duty.MMA), (["UGETNEXTWORKID.SELFCAST [UR12], [UR13]"], Duty.SCHEDULER)]
)
def test_other_roles_keep_their_name_though_only_the_epilogue_waits_for_them(work, duty):
    found = duties(only(0, 1, wait(), *work), only(1, 2, wait(), ISSUE), only(4, 8, wait(0x400), READ))
    assert found == [(duty, 1), (Duty.ISSUER, 2), (Duty.EPILOGUE, 0xF0)]
