import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sassview.analysis.schedule import waits
from support.programs import programs, reachable, successors
from support.sass import analyse

CONTROL = st.fixed_dictionaries({"write": st.sampled_from([0, 1, 7]), "wait": st.sets(st.integers(0, 1))})


@given(programs(guarded=False), st.lists(CONTROL, min_size=15, max_size=15))
def test_wait_depends_on_every_producer_that_a_path_leaves_outstanding(source, controls):
    analysis = analyse(source, controls=dict(enumerate(controls)))
    rows = reachable(analysis.listing)
    expected = {row: set() for row in rows}
    for producer in rows:
        front = successors(analysis.listing, producer)
        for row in front:
            if controls[producer]["write"] in controls[row]["wait"]:
                expected[row].add(producer)
            else:
                front += [later for later in successors(analysis.listing, row) if later not in front]
    assert {row: set(analysis.scoreboards.waits_for(row)) & set(rows) for row in rows} == expected


def test_counted_wait_leaves_the_newest_producers_outstanding():
    source = "LDGDEPBAR\n" * 3 + "DEPBAR.LE SB0, 0x1\nDEPBAR.LE SB0, 0x0\nEXIT"
    scoreboards = analyse(source, controls={row: {"write": 0} for row in range(3)}).scoreboards
    assert (scoreboards.waits_for(3), scoreboards.waits_for(4)) == ([0, 1], [2])


def waits_of(second_barrier):
    source = "LDS R2, [RZ]\nLDG.E R3, desc[UR4][R4.64]\nNOP\nFADD R6, R2, R2\nEXIT"
    analysis = analyse(source, controls={0: {"write": 2}, 1: {"write": second_barrier}, 3: {"wait": [2]}})
    [wait] = waits.waits_at(analysis.listing, analysis.flow, analysis.scoreboards, 3)
    return wait


def test_wait_names_kind_and_distance_and_points_out_an_unrelated_producer():
    wait = waits_of(2)
    assert [(p.kind, p.distance) for p in wait.producers] == [("global load", 2), ("shared load", 3)]
    assert [p.row for p in wait.unneeded] == [1]


def test_producer_on_another_scoreboard_is_no_bystander():
    assert not waits_of(3).unneeded


def only_wait(source, controls, row):
    analysis = analyse(source, controls=controls)
    [wait] = waits.waits_at(analysis.listing, analysis.flow, analysis.scoreboards, row)
    return wait


def test_older_store_that_only_reads_its_sources_is_no_bystander():
    source = "STL [R1], R4\nLDL R2, [R1+0x4]\nFADD R6, R2, R2\nEXIT"
    wait = only_wait(source, {0: {"read": 0}, 1: {"write": 0}, 2: {"wait": [0]}}, 2)
    assert (len(wait.producers), wait.unneeded) == (2, [])


def test_warpgroup_wait_names_its_multiplies():
    multiply = "HGMMA.64x8x16.F32 R24, gdesc[UR4], R24"
    [producer] = only_wait(
        f"{multiply}\n{multiply}, gsb0\nWARPGROUP.DEPBAR.LE gsb0, 0x0\nEXIT", {}, 2
    ).producers
    assert (producer.row, producer.kind, producer.covered) == (1, "tensor core", [0])


def test_wait_for_a_commit_names_its_copies():
    source = "LDGSTS.E [R2], [R4.64]\nLDGDEPBAR\n" * 2 + "DEPBAR.LE SB0, 0x0\nEXIT"
    wait = only_wait(source, {1: {"write": 0}, 3: {"write": 0}}, 4)
    assert [producer.covered for producer in wait.producers] == [[2], [0]]


@pytest.mark.parametrize("seed", range(60))
def test_it_equals_a_run_along_every_path(seed):
    dice, lines, controls, most = random.Random(seed), [], {}, {}
    for row in range(12):
        number, kind = dice.choice([0, 5, 5]), dice.choice("sssswddbb")
        if kind in "wd":
            most[row] = number, dice.randrange(3) if kind == "d" else 0
        controls[row] = {"s": {"write": number}, "w": {"wait": [number], "read": dice.choice([7, 5])}}.get(
            kind, {}
        )
        text = f"@P0 BRA `(.L_{dice.randrange(12)})" if kind == "b" else "NOP"
        lines += [f".L_{row}:", "DEPBAR.LE SB{}, {:#x}".format(*most[row]) if kind == "d" else text]
    analysis = analyse("\n".join([*lines, "EXIT"]), controls=controls)
    found, code = analysis.scoreboards, analysis.listing
    for number in (0, 5):
        sets = {row for row, each in controls.items() if number in (each.get("write"), each.get("read"))}
        allowed = {row: count for row, (which, count) in most.items() if which == number}
        expected = {row: {} for row in range(13)}
        for producer in sets:
            # A state is a row, with the count of newer producers on the way to it.
            states = [(row, 0) for row in successors(code, producer)]
            distances = dict.fromkeys(states, 1)
            for row, newer in states:
                if newer >= allowed.get(row, 9):
                    expected[row].setdefault(producer, distances[row, newer])
                    continue
                for state in ((later, min(3, newer + (row in sets))) for later in successors(code, row)):
                    if state not in distances:
                        distances[state] = distances[row, newer] + 1
                        states.append(state)
        assert {row: found.producers(row, number) for row in expected} == expected
        assert {row for row in expected if found.waits[row] >> number & 1} == set(allowed)


@pytest.mark.parametrize("shift", range(3))
def test_a_scoreboard_is_outstanding_only_on_the_way_to_a_wait(shift):
    source = "NOP;NOP;@P0 BRA `(.L_0);NOP;EXIT;.L_0:;NOP;@P0 EXIT;NOP;@P0 EXIT;NOP;NOP;EXIT"
    controls = {
        0: {"write": 2, "read": 3},
        7: {"wait": [2], "write": 1},
        9: {"wait": [1, 2]},
        10: {"write": 1},
    }
    controls = {row + shift: each for row, each in controls.items()}
    found = analyse("NOP\n" * shift + source.replace(";", "\n"), controls=controls).scoreboards
    assert found.before[shift:] == [0, 4, 4, 0, 0, 4, 4, 4, 2, 2, 0, 0]
    assert found.after[shift:] == [4, 4, 4, 0, 0, 4, 4, 2, 2, 0, 0, 0]
    assert (found.outstanding(shift + 6, 2), found.has_groups) == ({shift: 4}, False)


def test_without_encodings_only_the_groups_are_followed():
    product = "HGMMA.64x8x16.F32 R24, gdesc[UR4], R24, gsb0\n"
    source = product * 2 + "WARPGROUP.ARRIVE\nDEPBAR.LE SB0, 0x0\nWARPGROUP.DEPBAR.LE gsb0, 0x1\nEXIT"
    found = analyse(source).scoreboards
    assert (found.sets, found.waits) == ([64, 64, 0, 0, 0, 0], [0, 0, 0, 0, 64, 0])
    assert (found.allowances, found.waits_for(4), found.encoded) == ({4: (6, 1)}, [0], False)
    assert analyse("DEPBAR.LE SB0, 0x0\nEXIT").scoreboards is None


def test_a_depbar_also_drains_the_scoreboards_in_its_braces():
    found = analyse("DEPBAR.LE SB0, 0x2, {3,1}\nEXIT", controls={0: {"wait": [1, 2]}}).scoreboards
    assert (found.clears[0], found.waits[0], found.allowances) == (0b1110, 0b1111, {0: (0, 2)})
