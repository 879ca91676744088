"""Keeps Python's search for garbage cycles short, since it stops every thread.

What survives one search is left out of the next. All is searched again once the memory has grown, at a moment
when the user is unlikely to notice.
"""

import gc
import sys

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

_YOUNG = 10_000  # objects; a search of them takes a few milliseconds
_UNNOTICED, _AT_ANY_TIME = 1.25, 2.5  # how much the objects have grown since the last full search
_LEAST = 1_500_000  # blocks of memory


def _freeze(phase: str, _: object) -> None:
    if phase == "stop":
        gc.freeze()


class Collector(QObject):
    """One for the application."""

    def __init__(self, application: QGuiApplication) -> None:
        super().__init__(application)
        self._application, self._kept = application, _LEAST
        gc.freeze()
        gc.set_threshold(_YOUNG)
        gc.callbacks.append(_freeze)
        self._timer = QTimer(self, interval=2000)
        self._timer.timeout.connect(self.look)
        self._timer.start()

    def look(self) -> None:
        is_away = self._application.applicationState() is not Qt.ApplicationState.ApplicationActive
        if sys.getallocatedblocks() > self._kept * (_UNNOTICED if is_away else _AT_ANY_TIME):
            gc.unfreeze()
            gc.collect()
            self._kept = max(_LEAST, sys.getallocatedblocks())
