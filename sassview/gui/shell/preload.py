"""Loads the other views' code once a function is on screen, so that none stalls when it is first shown.

That is work for the GUI thread, one view between events: a job must never make a Qt class.
"""

import functools
import importlib

from PySide6.QtCore import QTimer

from sassview.gui.state import plot_loading, right_of_way

_BETWEEN = 20  # milliseconds
_MODULES = (
    "paint.graph.painter",
    "gui.graph.graph_pane",
    "gui.source.source_pane",
    "gui.estimates.timeline",
    "gui.estimates.access_view",
    "gui.recordings.stop_view",
    "gui.emulation.run_view",
    "gui.references.references_view",
    "gui.shell.export_dialog",
)
# What those need that has no Qt in it, and is slow to load.
_PLAIN = (
    "model.emulation.stepping",
    "model.emulation.trials",
    "model.estimates.timing",
    "features.crash.annotations",
    "features.crash.fault_story",
    "features.crash.hang_story",
    "features.references.lookup",
    "features.report.source",
    "graph.dot",
)


def plain_modules() -> None:
    """For a job, before `views`."""
    for name in _PLAIN:
        importlib.import_module(f"sassview.{name}")


def _load(at: int) -> None:
    if at == len(_MODULES):
        plot_loading.begin()
    else:
        with right_of_way.taken():
            importlib.import_module(f"sassview.{_MODULES[at]}")
        QTimer.singleShot(_BETWEEN, lambda: _load(at + 1))


@functools.cache
def views() -> None:
    _load(0)
