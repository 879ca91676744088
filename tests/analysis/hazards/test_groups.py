"""Groups of background work."""

import numpy as np

from sassview.analysis.hazards.groups import Groups


def test_a_wait_ends_all_but_the_latest_groups_of_its_own_warps():
    groups = Groups(3)
    for name in "abc":
        groups.start(np.array([0, 2, 2]), name)
        groups.close(np.array([0, 2] if name != "c" else [1]))

    def ended(warp, remaining):
        return [(name, done.nonzero()[0].tolist()) for name, done in groups.wait(np.array([warp]), remaining)]

    assert [ended(2, 2), ended(2, 1), ended(2, 1), ended(0, 0)] == [
        [],
        [("a", [1, 2])],
        [],
        [("a", [0]), ("b", [0])],
    ]
    assert ([each.work for each in groups.open], groups.scoreboards) == (["b", "c"], 0)
    assert ended(2, -1) == [("b", [1, 2]), ("c", [1, 2])]
