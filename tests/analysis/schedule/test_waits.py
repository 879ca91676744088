import pytest

from sassview.analysis.schedule import waits
from sassview.analysis.schedule.waits import Producer, Wait
from sassview.sass.instruction import decode
from support.sass import analyse


def test_depbar_allows_some_groups_and_a_plain_wait_none():
    source = "LDGDEPBAR\nLDGDEPBAR\nLDGDEPBAR\nDEPBAR.LE SB0, 0x2\nLDG.E R2, [R4.64]\nMOV R3, R2\nEXIT"
    code = analyse(
        source,
        controls={0: {"write": 0}, 1: {"write": 0}, 2: {"write": 0}, 4: {"write": 1}, 5: {"wait": [1]}},
    )
    [partial], [whole] = (waits.waits_at(code.listing, code.flow, code.scoreboards, row) for row in (3, 5))
    assert (partial.scoreboard, partial.allowed, whole.scoreboard, whole.allowed) == (0, 2, 1, 0)
    assert [(each.row, each.result, each.needed) for each in whole.producers] == [(4, True, True)]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("LDGDEPBAR", "asynchronous copy"),
        ("S2R R0, SR_TID.X", "special register"),
        ("FROB R0", "other work"),
        ("HMMA.1688.F16 R8, R4, R6, R8", "tensor core"),
        ("LDGSTS.E [R2], [R4.64]", "global copy"),
        ("ATOM.E.ADD PT, R0, [R2.64], R4", "global atomic"),
        ("ATOMS.ADD R0, [R2], R4", "shared atomic"),
        ("LD.E R0, [R2.64]", "generic load"),
        ("STL [R1], R0", "local store"),
    ],
)
def test_the_kind_of_a_producer(text, kind):
    assert waits.kind_of(decode(text, 90)) == kind


@pytest.mark.parametrize(
    ("others", "unneeded"),
    [
        ([("a", 4, True), ("a", 6, True), ("a", 5, True)], [4]),
        ([("b", 6, True), ("b", 7, False), ("b", 3, False)], [6, 3]),
        ([("c", 9, True)], [9]),  # the needed one of that kind only reads its sources
    ],
)
def test_an_unneeded_producer_matters_if_it_is_newer_or_of_another_kind(others, unneeded):
    needed = [Producer(0, "a", 5, True, True, []), Producer(0, "c", 8, False, True, [])]
    others = [Producer(0, *each, False, []) for each in others]
    assert [each.distance for each in Wait(0, 0, needed + others).unneeded] == unneeded
    assert Wait(0, 0, others).unneeded == []


@pytest.mark.parametrize(
    ("barrier", "waiter", "needed"),
    [
        ("write", "MOV R9, R4", True),
        ("write", "MOV R4, RZ", True),
        ("write", "FADD R4, R4, R4", True),
        ("write", "MOV R9, R2", True),  # of a load that finishes before it
        ("write", "MOV R9, R0", False),
        ("write", "MOV R9, R7", False),
        ("read", "MOV R7, RZ", True),
        ("read", "MOV R4, R4", False),
        ("read", "MOV R6, RZ", False),
    ],
)
@pytest.mark.parametrize("first", ["LDS R0, [RZ]", "@P0 EXIT"])
def test_a_producer_is_needed_if_it_shares_a_register(first, barrier, waiter, needed):
    source = f"LDS R0, [RZ]\n{first}\nLDS R2, [R6]\nLDL R0, [R1]\nLDS R3, [R6]\nLDS R4, [R7]\n{waiter}\nEXIT"
    code = analyse(source, controls={1: {"write": 0}, 5: {barrier: 2}, 6: {"wait": [2]}})
    [wait] = waits.waits_at(code.listing, code.flow, code.scoreboards, 6)
    result = barrier == "write"
    assert wait == (2, 0, [(5, "shared load", 1, result, needed, [2, 4] if result else [])])
