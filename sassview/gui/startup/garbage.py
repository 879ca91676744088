"""Keeps Python's search for garbage cycles short, since it stops every thread.

What survives one search is left out of the next. A search of everything takes a second, so it waits until the
user is away. `state/shown.py` frees most of what it would find.
"""

import gc
import sys
from collections import deque

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

_YOUNG = 10_000  # objects; a search of them takes a few milliseconds
# How much the blocks of memory must have grown since the last full search, and the least that they must be.
_UNNOTICED, _AT_ANY_TIME = (1.25, 2_000_000), (2.5, 20_000_000)
_LOOKS, _QUIET = 6, 2000  # over which the blocks change by no more than that, if nothing is at work


def _freeze(phase: str, _: object) -> None:
    if phase == "stop":
        gc.freeze()


class Collector(QObject):
    """One for the application."""

    def __init__(self, application: QGuiApplication) -> None:
        super().__init__(application)
        self._application, self._kept = application, 0
        self._while_away = deque[int](maxlen=_LOOKS)
        gc.freeze()
        gc.set_threshold(_YOUNG)
        gc.callbacks.append(_freeze)
        self._timer = QTimer(self, interval=2000)
        self._timer.timeout.connect(self.look)
        self._timer.start()

    def look(self) -> None:
        blocks, away = sys.getallocatedblocks(), self._while_away
        away.append(blocks)
        if self._application.applicationState() is Qt.ApplicationState.ApplicationActive:
            away.clear()
        growth, least = (
            _UNNOTICED if len(away) == _LOOKS and max(away) - min(away) <= _QUIET else _AT_ANY_TIME
        )
        if blocks > max(least, self._kept * growth):
            gc.unfreeze()
            gc.collect()
            self._kept = sys.getallocatedblocks()
