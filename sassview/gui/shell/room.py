"""Shares the height between the code and what opens under it."""

from PySide6.QtWidgets import QSplitter

LEAST_ROWS = 18
LEAST_PANE = 170  # pixels
_PANE_SHARE = 0.4


def give(splitter: QSplitter, height: int, needed: int) -> int:
    """The upper widget keeps what it needs, and the lower gets its share. Returns the upper's height."""
    pane = splitter.widget(1)
    assert pane
    lower = max(pane.minimumSizeHint().height(), min(round(height * _PANE_SHARE), height - needed))
    upper = height - lower - splitter.handleWidth()
    splitter.setSizes([upper, lower])
    return upper
