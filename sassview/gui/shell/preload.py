"""Loads the other views' code once a function is on screen, so that none stalls when it is first shown."""

import importlib

from sassview.toolchain import cancel

_MODULES = (
    "gui.graph.graph_pane",
    "gui.panels.row_page",
    "gui.source.source_pane",
    "gui.estimates.timeline",
    "gui.estimates.access_view",
    "gui.emulation.run_view",
    "gui.references.references_view",
    "gui.shell.export_dialog",
    "gui.panels.occupancy_panel",
    "gui.compare.compare_pane",
)


def views() -> None:
    """Not for the GUI thread."""
    for name in _MODULES:
        cancel.checkpoint()
        importlib.import_module(f"sassview.{name}")
