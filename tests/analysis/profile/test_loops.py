"""Trips and cycles from the counts of instructions."""

import pytest

from sassview.analysis.profile import loops
from sassview.analysis.profile.measured import Measured
from support.sass import analyse

LOOP = ".L_0:;NOP;@P1 BRA `(.L_0)"
OWN_EXIT = f"NOP;@P0 BRA `(.L_1);{LOOP};EXIT;.L_1:;EXIT"
SHARED_EXIT = f"NOP;@P0 BRA `(.L_1);{LOOP};.L_1:;EXIT"
TWO_WAYS = f"@P0 BRA `(.L_0);NOP;{LOOP};EXIT"


def counts(source, executed, issues=0):
    flow = analyse(source.replace(";", "\n")).flow
    stalls = [{}, {}, {"selected": issues}, {}, {}, {}]
    found = {"samples": [9, 9, 100, 0, 9, 9]} | ({"executed": executed} if executed else {})
    return loops.of(flow, Measured("", found, stalls, 0, {}), flow.loops[0])


@pytest.mark.parametrize(
    ("source", "executed", "trips", "exact", "text"),
    [
        (OWN_EXIT, [99, 10, 15, 15, 6, 4], 2.5, True, "2.5"),
        (OWN_EXIT, [10, 10, 5, 5, 0, 11], None, True, "?"),
        (SHARED_EXIT, [10, 10, 20000, 20000, 10], 2000, False, "≥2,000"),
        (SHARED_EXIT, [10, 10, 0, 0, 10], 0, True, "0"),
        (SHARED_EXIT, [10, 0, 5, 5, 10], None, True, "?"),
        (SHARED_EXIT, [0, 0, 0, 0, 0], 0, True, "0"),
        (TWO_WAYS, [10, 3, 40, 40, 10], 4, True, "4"),
        (TWO_WAYS, None, None, False, "?"),
    ],
)
def test_trips_are_exact_where_the_other_ways_can_be_counted(source, executed, trips, exact, text):
    found = counts(source, executed)
    assert (found, found.trips_text) == ((100, trips, exact, None), text)


@pytest.mark.parametrize(("issues", "cycles"), [(29, None), (30, 5), (40, 3.75)])
def test_cycles_need_thirty_issues(issues, cycles):
    assert counts(TWO_WAYS, [1, 1, 40, 20, 1], issues).cycles == cycles
