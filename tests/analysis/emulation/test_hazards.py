"""The log of hazards, and the names of threads."""

import pytest

from sassview.analysis.emulation import hazards
from sassview.analysis.emulation.hazards import Found, Kind, Log, Words
from support.emulated import setup_of


def test_a_full_log_still_counts_what_it_has():
    log = Log()
    for key in [*range(100), 7]:
        log.add(key, 3, lambda: Found(Kind.RACE, (0,), 0, 0, Words("", "")))
    assert (log.is_full, log.found[7].count, log.found[99].count) == (False, 6, 3)
    log.add(100, 1, pytest.fail)
    assert (log.is_full, len(log.found)) == (True, 100)


@pytest.mark.parametrize(
    ("block", "grid", "thread", "text"),
    [
        ((1024, 1, 1), (9, 1, 1), 5 * 1024 + 1023, "thread 1023 of block 5"),
        ((8, 2, 1), (3, 1, 2), 5 * 1024 + 11, "thread (3, 1) of block (2, 0, 1)"),
        ((2, 3, 4), (1, 7, 1), 6 * 1024 + 23, "thread (1, 2, 3) of block (0, 6)"),
    ],
)
def test_a_thread_is_named_in_as_many_dimensions_as_the_launch_has(block, grid, thread, text):
    assert hazards.thread_text(setup_of(block=block, grid=grid), thread) == text
