"""What is read from a run, on runs that are made up."""

import pytest

from sassview.analysis.timing.estimate import BANKS, CHAIN, ISSUE, WAIT, Estimate
from sassview.analysis.timing.simulator import Event, Run
from sassview.analysis.timing.steps import Step


def estimate(uses=(), warps=3, cycles=100, peak=0, **parts):
    """Of four steps, in rows 10 to 13."""
    uses = [*uses, *[{}] * (4 - len(uses))]
    steps = [
        Step(10 + at, 1, (), tuple(each.items()), 0, (), (0, 0), (0, 0), None, peak, 0)
        for at, each in enumerate(uses)
    ]
    nothing = dict.fromkeys(("stalled", "waited", "delayed", "banked"), (0,) * 4)
    return Estimate(steps, Run(cycles, **nothing | {"causes": {}, "trace": []} | parts), warps)


def test_pipes_come_busiest_first_and_are_at_most_full():
    found = estimate([{"a": 2, "idle": 0}, {"a": 5, "b": 40}, {"c": 1}])
    assert list(found.pipes.items()) == [("b", 1), ("a", 0.21), (ISSUE, 0.12), ("c", 0.03)]


@pytest.mark.parametrize(("peak", "share"), [(0, None), (5, 0.6), (9, 1)])
def test_share_of_the_tensor_peak(peak, share):
    assert estimate(peak=peak).tensor_peak == share


def test_waits_of_half_a_cycle_or_more_come_costliest_first():
    causes = {(0, 3): 0.5, (1, 0): 0.49, (2, 0): 2, (2, 1): 5, (3, 2): 6}
    found = estimate(waited=[0.5, 0.49, 7, 6], causes=causes)
    assert found.waits == [(12, 7, [11, 10]), (13, 6, [12]), (10, 0.5, [13])]


@pytest.mark.parametrize(
    ("busy", "parts", "limit"),
    [
        (85, {}, "a"),
        (99, {}, "a"),
        (84, {}, CHAIN),
        (9, {"banked": [80, 1]}, BANKS),
        (9, {"banked": [90]}, BANKS),
        (9, {"banked": [80]}, CHAIN),
        (9, {"delayed": [31], "waited": [10]}, "a"),
        (9, {"delayed": [30], "waited": [10]}, CHAIN),
        (9, {"delayed": [40], "waited": [20]}, WAIT),
        (9, {"waited": [17]}, WAIT),
        (9, {"waited": [16]}, CHAIN),
    ],
)
def test_what_limits_a_loop(busy, parts, limit):
    assert estimate([{"a": busy}], 1, stalled=[20], **parts).limited_by == limit


def test_a_row_has_its_stall_its_wait_and_its_delay():
    found = estimate(stalled=[1, 2, 3, 4], waited=[0, 10, 0, 30], delayed=[5, 0, 0, 45])
    assert found.by_row == {10: 6, 11: 12, 12: 3, 13: 79}


@pytest.mark.parametrize(
    ("uses", "rows", "idle", "cost"),
    [
        ([], {10}, 88, 1 + 10 + 7),
        ([], {10, 11}, 88, 1 + 12 + 7 + 23),  # a wait among the rows counts once
        ([], {12}, 88, 3),
        ([{}, {"a": 30}], {10}, 10, 10),  # the pipe leaves no more room
        ([{}, {}, {"a": 30}], {12}, 10, 90 - 9 - 10),  # it frees the pipe
        ([{}, {"a": 50}], {10}, 0, 0),
    ],
)
def test_cost_of_rows(uses, rows, idle, cost):
    causes = {(1, 0): 10, (3, 0): 7, (3, 1): 23}
    found = estimate(uses, stalled=[1, 2, 3, 4], waited=[0, 10, 0, 30], causes=causes)
    assert (found.idle_cycles, found.cost_of(rows)) == (idle, cost)


@pytest.mark.parametrize(
    ("producers", "critical"),
    [
        ([], set()),
        ([None] * 4, {0, 1, 2, 3}),
        ([None, None, None, 0], {0, 3}),
        ([3, None, None, None, None, 2, None], {0, 1, 2, 5, 6}),
        ([None, 1, 3, None], {0, 1, 2, 3}),
    ],
)
def test_the_critical_path_skips_to_a_producer_of_the_same_iteration(producers, critical):
    trace = [Event(at, 0, 0, 0, 0, 0, each) for at, each in enumerate(producers)]
    assert estimate(trace=trace).critical == critical
