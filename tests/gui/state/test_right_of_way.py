import os
import sys
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent

from sassview.gui.startup import turns
from sassview.gui.state import right_of_way
from sassview.gui.state.jobs import Job
from sassview.toolchain import process
from support.window import PATIENCE


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(right_of_way, "_LONGEST", 60)
    yield
    right_of_way.release()


def test_a_job_starts_only_after_the_frame_that_is_due(qtbot, tab, monkeypatch):
    view, order = tab.code.listing.view, []
    paint = type(view.text).paint
    monkeypatch.setattr(type(view.text), "paint", lambda *a: (order.append("frame"), paint(*a)))
    view.refresh()
    Job(tab).run(lambda: order.append("job"))
    threading.Event().wait(0.05)
    qtbot.waitUntil(lambda: "job" in order, timeout=PATIENCE)
    assert order[0] == "frame"


def test_a_hidden_view_holds_no_job(tab):
    tab.hide()
    right_of_way.release()
    tab.code.listing.view.refresh()
    assert right_of_way._is_free.is_set()


def test_jobs_wait_from_a_key_until_it_is_dealt_with(qtbot, window):
    turns.OnInput(window)
    key = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_F12, Qt.KeyboardModifier.NoModifier)
    QCoreApplication.sendEvent(window.windowHandle(), key)
    assert not right_of_way._is_free.is_set()
    qtbot.waitUntil(right_of_way._is_free.is_set, timeout=PATIENCE)


def test_a_job_waits_between_imports_but_not_for_one_that_the_window_needs(
    qtbot, window, monkeypatch, tmp_path
):
    monkeypatch.setattr("builtins.__import__", __import__)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "slow_view.py").write_text(
        "from sassview.gui.state import right_of_way\nright_of_way.begin_turn()\n"
        "half = 1\nimport os\nwhole = 1\n"
    )
    turns.between_imports()
    Job(window).run(lambda: __import__("slow_view"))
    while not hasattr(sys.modules.get("slow_view"), "half"):
        threading.Event().wait(0.01)
    threading.Event().wait(0.05)
    assert not hasattr(sys.modules["slow_view"], "whole")
    assert __import__("slow_view").whole
    del sys.modules["slow_view"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no niceness")
def test_only_the_tools_of_a_job_are_nicer_than_the_window(qtbot, window):
    def niceness():
        return int(
            process.run([sys.executable, "-c", "import os, time; time.sleep(0.1); print(os.nice(0))"]).output
        )

    found = []
    Job(window).run(niceness, found.append)
    qtbot.waitUntil(lambda: bool(found), timeout=PATIENCE)
    assert (niceness(), found) == (os.nice(0), [min(19, os.nice(0) + 7)])


def test_after_long_work_timers_come_first_and_the_frame_still_follows(qtbot, tab, monkeypatch):
    view, order = tab.code.listing.view, []
    paint = type(view.text).paint
    monkeypatch.setattr(type(view.text), "paint", lambda *a: (order.append("frame"), paint(*a)))
    monkeypatch.setattr(right_of_way, "needs_a_breath", ([False] * 99 + [True]).pop)
    view.refresh()
    QTimer.singleShot(0, lambda: order.append("timer"))
    qtbot.waitUntil(lambda: "frame" in order, timeout=PATIENCE)
    assert order[0] == "timer"
