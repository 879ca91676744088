"""Shares the height between the code and what opens under it."""

from typing import NamedTuple

from PySide6.QtWidgets import QSplitter

LEAST_ROWS = 18
LEAST_PANE = 170  # pixels
_PANE_SHARE = 0.4


class Wants(NamedTuple):
    """What would like to be in sight. The figures are heights in pixels; a closed drawer has 0."""

    rows: int  # the least of the code, with its headings
    line: int  # the bar with the cursor's line
    key: int  # the legend, or a comparison's curves
    drawer: int
    source: bool
    graph: bool
    slice: bool  # which needs the bar with the line


class Plan(NamedTuple):
    """What is in sight."""

    has_line: bool
    has_key: bool
    has_source: bool
    has_room_for_graph: bool  # under the code
    code: int  # the least height of the code with its bars


def plan(height: int, wants: Wants) -> Plan:
    """The code keeps its rows. The legend goes first, then the line, and the source waits for the drawer."""
    has_drawer = bool(wants.drawer)
    spare = height - wants.rows - max(LEAST_PANE, wants.drawer) * (has_drawer or wants.source or wants.graph)
    has_line, has_key = spare >= wants.line or wants.slice, spare >= wants.line + wants.key
    code = wants.rows + wants.line * has_line + wants.key * has_key
    panes = (height - code) // LEAST_PANE
    has_source = wants.source and (panes > 1 or not has_drawer)
    return Plan(has_line, has_key, has_source, max(1, panes) > has_drawer + has_source, code)


def give(splitter: QSplitter, height: int, needed: int) -> int:
    """The upper widget keeps what it needs, and the lower gets its share. Returns the upper's height."""
    pane = splitter.widget(1)
    assert pane
    lower = max(pane.minimumSizeHint().height(), min(round(height * _PANE_SHARE), height - needed))
    upper = height - lower - splitter.handleWidth()
    splitter.setSizes([upper, lower])
    return upper
