"""The last writer and the kept readers of each unit."""

import numpy as np
import pytest

from sassview.analysis.emulation.observer import Access
from sassview.analysis.hazards import records
from sassview.analysis.hazards.shadow import WRITERS, Shadow
from sassview.sass.semantics.effects import Space

EVENT = 2**36


def units(shadow, size, *at, end=320):
    found, count = shadow.units(Access(np.arange(len(at)), np.array(at), size, Space.SHARED), end)
    return found.tolist(), count


def test_units_shrink_to_the_smallest_access_and_keep_their_records():
    shadow = Shadow(256)
    assert [units(shadow, 16, 272, 256), units(shadow, 4, 260)] == [([4, 5, 6, 7, 0, 1, 2, 3], 4), ([1], 1)]
    shadow.planes[WRITERS][1] = 9
    assert (units(shadow, 2, 262), shadow.planes[WRITERS].tolist()) == (([3], 1), [0, 0, 9, 9, *[0] * 28])
    assert (units(shadow, 8, 264, end=400), len(shadow.planes[WRITERS])) == (([4, 5, 6, 7], 4), 72)
    kept = shadow.planes[WRITERS]
    assert (units(shadow, 2, 256, end=400), units(shadow, 4, 256), shadow.planes[WRITERS] is kept) == (
        ([0], 1),
        ([0, 1], 2),
        True,
    )
    assert (units(shadow, 1, 259, end=400), shadow.planes[WRITERS].tolist()) == (
        ([3], 1),
        [0] * 4 + [9] * 4 + [0] * 136,
    )


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("earlier", [[1], [31], [32], [1023], [1024], [1, 32], [1024, 31, 1023], [2**33, 33]])
def test_beside_the_last_reader_one_is_kept_of_its_warp_of_its_block_and_of_another(earlier, together):
    shadow, last = Shadow(256), 2 * EVENT + 5
    units(shadow, 4, 256)
    own = [(last if together else EVENT + 5) ^ each for each in earlier]
    at = list(range(2, 2 + len(own)))
    for places, readers in (
        [(at * 2, own + [last] * len(at))] if together else [(at, own), ([*at, 9], [last] * (len(at) + 1))]
    ):
        shadow.add_readers(np.array(places), np.array(readers))
    expected = np.zeros((5, 16), int)
    expected[1, at if together else [*at, 9]] = last
    for place, distance, record in zip(at, earlier, own, strict=True):
        expected[2 if distance < 32 else 3 if distance < 1024 else 4, place] = record
    assert np.array(shadow.planes).tolist() == expected.tolist()
    assert shadow.used == {0, *expected.any(1).nonzero()[0].tolist()}
    shadow.clear()
    assert (np.any(shadow.planes), shadow.used) == (False, {0})


@pytest.mark.parametrize(
    ("way", "planes"), [(0, {0, 1}), (records.STRONG, {0, 1}), (records.PENDING, {0, 1, 4})]
)
def test_a_threads_later_read_stands_for_its_earlier_one_unless_that_runs_in_the_background(way, planes):
    shadow = Shadow(256)
    units(shadow, 4, 256)
    for record in (EVENT + way + 5, 2 * EVENT + 5):
        shadow.add_readers(np.array([0]), np.array([record]))
    assert shadow.used == planes


@pytest.mark.parametrize(
    ("writes", "expected"), [(True, [[6, 8, 9], [6, 7, 9]]), (False, [[6, 7, 9], [6, 8, 9]])]
)
def test_only_records_that_are_still_there_are_replaced(writes, expected):
    shadow = Shadow(256)
    units(shadow, 4, 256, end=268)
    shadow.planes[WRITERS][:] = [6, 7, 9]
    shadow.add_readers(np.arange(3), np.array([6, 7, 9]))
    shadow.replace(np.arange(3), np.full(3, 7), np.full(3, 8), writes)
    assert np.array(shadow.planes[:2]).tolist() == expected
