import gc
import weakref

import pytest

from sassview.gui.state import shown
from sassview.model.estimates import memory
from support.window import settle


@pytest.fixture(autouse=True)
def _no_room_and_no_search(monkeypatch):
    monkeypatch.setattr(shown, "_KEPT_INSTRUCTIONS", 0)
    gc.disable()
    yield
    gc.enable()


def leave(qtbot, tab):
    current = tab.document.current
    current.show(next(each for each in tab.document.functions.listed if each is not current.function))
    settle(qtbot, tab)


def test_a_function_that_was_left_is_freed_without_a_search_for_cycles(qtbot, tab):
    current = tab.document.current
    function = current.function
    current.set_for_function(block=current.study.launch.with_block((64, 1, 1)).block)
    settle(qtbot, tab)
    current.code.line(0)
    own = [current.layout.analysis, current.layout.listing, current.code, memory.of(current.study)[0]]
    own = list(map(weakref.ref, own))
    leave(qtbot, tab)
    qtbot.waitUntil(lambda: current.has_rested and not current._prefetch_job.busy)
    function.recent.clear()
    qtbot.waitUntil(lambda: [each() for each in own] == [None] * 4)


def test_going_back_gives_the_same_lines(qtbot, tab):
    current = tab.document.current
    function, rows = current.function, range(len(current.layout.listing))
    before = current.code
    lines = [before.line(row).text for row in rows]
    leave(qtbot, tab)
    current.show(function)
    settle(qtbot, tab)
    assert current.code is not before
    assert [current.code.line(row).text for row in rows] == lines


def test_a_function_that_is_compared_keeps_its_results(qtbot, tab):
    study = tab.document.current.study
    tab.code.compare.with_study("the first", lambda: study)
    settle(qtbot, tab)
    costs = memory.of(study)
    leave(qtbot, tab)
    assert memory.of(study) is costs
