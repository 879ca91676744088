import gc
import threading

import psutil
import shiboken6

from sassview.gui.state.jobs import Job
from sassview.toolchain import cancel
from support import build, libraries
from support.window import PATIENCE, open_file, settle


def test_requests_that_are_overtaken_never_start(qtbot, window):
    job, gate, started, shown = Job(window), threading.Event(), [], []

    def work(number):
        started.append(number)
        gate.wait()
        return number

    for number in range(200):
        job.run(lambda number=number: work(number), shown.append)
        qtbot.waitUntil(lambda: started == [0])
    gate.set()
    qtbot.waitUntil(lambda: not job.busy, timeout=PATIENCE)
    assert (started, shown) == ([0, 199], [199])


def test_quick_clicks_show_the_last_function_and_leave_nothing_behind(qtbot, window):
    tab = open_file(qtbot, window, libraries.library("nvjpeg"))
    threads = threading.active_count()
    for row in range(200):
        tab.functions.table.selectRow(row)
        qtbot.wait(1)
        assert threading.active_count() <= threads + len(tab.findChildren(Job))
    assert (
        settle(qtbot, tab).document.current.layout.analysis.section is tab.functions.model.rows[199].section
    )
    window.close_tab(tab)
    children = [child.name() for child in psutil.Process().children(recursive=True)]
    assert not {"nvdisasm", "cuobjdump"}.intersection(children)


def test_no_job_of_any_view_runs_or_starts_once_its_tab_is_closed(qtbot, window):
    def every_job():
        return {each for each in gc.get_objects() if type(each) is Job and shiboken6.isValid(each)}

    others = every_job()
    tab = open_file(qtbot, window, build.nvcc("basic.cu", "-cubin", "-arch=sm_90", "-lineinfo"), "nested")
    for title in ("Inspector", "Outline", "Occupancy", "Contents", "Debug"):
        tab.show_panel(title)
    for view in ("timeline", "access", "sweep", "profile", "crash", "debugger"):
        getattr(tab.answers, f"show_{view}")()
    tab.find_in_file()
    _ = tab.export, tab.code.compare, tab.code.source
    settle(qtbot, tab)
    jobs, started = every_job() - others, []
    for job in jobs:
        job.run(lambda: cancel.pause(60))
    window.close_tab(tab)
    for job in jobs:  # as a timer would, before the tab is deleted
        job.run(lambda: started.append(1))
    assert len(jobs) > 20
    assert [job.parent() for job in jobs if job._ended and not job._ended.is_set()] == []
    assert (started, [job for job in jobs if job._next]) == ([], [])
