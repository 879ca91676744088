from hypothesis import given
from hypothesis import strategies as st

from sassview.analysis import waits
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
    [wait] = waits.waits_at(analysis.listing, analysis.scoreboards, 3)
    return wait


def test_wait_names_kind_and_distance_and_points_out_an_unrelated_producer():
    wait = waits_of(2)
    assert [(p.kind, p.distance) for p in wait.producers] == [("global load", 2), ("shared load", 3)]
    assert [p.row for p in wait.bystanders] == [1]


def test_producer_on_another_scoreboard_is_no_bystander():
    assert not waits_of(3).bystanders
