"""Gives the GUI thread the right of way in two places that no job and no view can see: input and imports."""

import builtins
import sys
import threading
from typing import Any

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from sassview.gui.state import right_of_way
from sassview.toolchain import cancel

_INPUT = {
    QEvent.Type.ShortcutOverride,
    QEvent.Type.KeyPress,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseButtonRelease,
}


def between_imports() -> None:
    """A job that loads a view's code would otherwise pass no checkpoint for a third of a second."""
    plain, gui = builtins.__import__, threading.get_ident()

    def in_turn(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if cancel.gives_way():
            right_of_way.give_way()
        elif threading.get_ident() == gui and any(
            map(_is_half_loaded, (name, *(f"{name}.{each}" for each in fromlist or ())))
        ):
            right_of_way.release()  # or it would wait for a job that waits for it
        return plain(name, globals, locals, fromlist, level)

    builtins.__import__ = in_turn


def _is_half_loaded(name: str) -> bool:
    return bool(getattr(getattr(sys.modules.get(name), "__spec__", None), "_initializing", False))


class OnInput(QObject):
    """Jobs wait from a key or a click until the window has dealt with it."""

    def __init__(self, shown: QWidget) -> None:
        super().__init__(shown)
        self._done = QTimer(self, singleShot=True, interval=0)
        self._done.timeout.connect(right_of_way.end_turn)
        shown.windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _INPUT:
            right_of_way.begin_turn()
            self._done.start()
        return False
