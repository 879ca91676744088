"""Each test has a process of its own, since modules are loaded only once."""

import subprocess
import sys

import pytest

START = """
import gc, sys, threading, time, shiboken6
from PySide6.QtCore import QTimer
from sassview.gui.startup import launch
from sassview.gui.state import plot_loading
application = launch.start_application(["sassview"])

def classes():
    found, pending = set(), [shiboken6.Object]
    while pending:
        found.add(each := pending.pop())
        pending += set(type.__subclasses__(each)) - found
    return found
"""


def run(code):
    subprocess.run([sys.executable, "-c", START + code], check=True, timeout=120)


def test_what_jobs_import_makes_no_qt_class():
    run("""
from sassview.gui.shell import preload
before = classes()
preload.plain_modules()
from sassview.gui.panels import explanations, row_page, summary_page
assert classes() == before, classes() - before
""")


def test_pyqtgraph_loads_in_many_slices_and_never_beside_the_gui_thread():
    run("""
plot_loading.begin()
slices = 0
while not plot_loading._is_loaded.is_set():
    before = classes(), len(sys.modules)
    time.sleep(0.01)
    assert (classes(), len(sys.modules)) == before
    application.processEvents()
    slices += 1
assert slices > 5
assert sys.modules["pyqtgraph"].PlotWidget
""")


@pytest.mark.parametrize("module", ["panels.roofline", "panels.occupancy_panel", "compare.compare_pane"])
def test_a_plot_that_is_needed_half_way_gets_all_of_it(module):
    run(f"""
plot_loading._SLICE = 0
plot_loading.begin()
while "pyqtgraph.functions" not in sys.modules:
    plot_loading._loader().step()
import sassview.gui.{module}
""")
