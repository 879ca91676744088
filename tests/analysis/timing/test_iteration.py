"""The path of one iteration through a loop with two arms."""

import pytest

from sassview.analysis.timing import iteration
from support.sass import analyse


def arms(first, second):
    """The header is row 1, and the first arm starts at row 2."""
    source = f"NOP;.L_0:;@P0 BRA `(.L_1);{first};BRA `(.L_2);.L_1:;{second};.L_2:;@P1 BRA `(.L_0);EXIT"
    return analyse(f"{source};$k$f:;RET".replace(";", "\n")).flow


@pytest.mark.parametrize(
    ("first", "second", "slow", "longest", "shortest"),
    [
        ("NOP", "NOP", [], [1, 2, 3, 5], [1, 4, 5]),
        ("NOP", "NOP;NOP;NOP", [], [1, 4, 5, 6, 7], [1, 2, 3, 7]),
        ("NOP", "NOP", [2], [1, 4, 5], [1, 4, 5]),
        ("NOP", "NOP", [3], [1, 2, 3, 5], [1, 2, 3, 5]),
        ("CALL.REL.NOINC `($k$f)", "NOP", [], [1, 4, 5], [1, 4, 5]),
        ("NOP", "CALL.ABS.NOINC `(free)", [], [1, 2, 3, 5], [1, 2, 3, 5]),
        ("@P2 BRA `(.L_0)", "NOP;NOP;NOP", [], [1, 4, 5, 6, 7], [1, 2]),
    ],
)
def test_the_longest_or_shortest_arm_that_is_not_slow(first, second, slow, longest, shortest):
    flow = arms(first, second)
    assert iteration.rows(flow, flow.loops[0], [], slow) == longest
    assert iteration.rows(flow, flow.loops[0], [], slow, longest=False) == shortest


def test_an_inner_loop_runs_once_and_a_spin_is_avoided():
    flow = arms(".L_3:;NOP;@P2 BRA `(.L_3)", "NOP")
    outer, inner = flow.loops
    assert iteration.rows(flow, outer, [], []) == iteration.rows(flow, outer, [outer], []) == [1, 2, 3, 4, 6]
    assert iteration.rows(flow, outer, [inner], []) == [1, 5, 6]
    assert iteration.rows(flow, inner, [inner], []) == [2, 3]


def test_a_diverging_warp_runs_every_arm_that_is_not_skipped():
    flow = arms("NOP", "NOP")
    first, *middle, last = iteration.every_row(flow, flow.loops[0], [])
    assert (first, sorted(middle), last) == (1, [2, 3, 4], 5)
    assert iteration.every_row(flow, flow.loops[0], [2]) == [1, 4, 5]
