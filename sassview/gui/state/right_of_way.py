"""Jobs share the interpreter with the GUI thread, so they wait at their checkpoints while that is at work."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtWidgets import QWidget

_LONGEST = 0.2  # seconds; after that the GUI thread is taken to be in a dialog, or to wait for a job
_LONG = 0.012  # seconds
_long_work: list[float] = []  # when it ended
_is_free, _is_frame_due = threading.Event(), threading.Event()
_is_free.set()


def repaint(widget: QWidget) -> None:
    """Asks for a frame, and holds the jobs until it is painted."""
    widget.update()
    if widget.isVisible() and (window := widget.window().windowHandle()) and window.isExposed():
        _is_frame_due.set()
        _is_free.clear()


def begin_turn() -> None:
    _is_free.clear()


def end_turn() -> None:
    if not _is_frame_due.is_set():
        _is_free.set()


@contextmanager
def taken(*, paints: bool = False) -> Iterator[None]:
    begin_turn()
    if paints:
        _is_frame_due.clear()
    start = time.monotonic()
    try:
        yield
    finally:
        if not paints and (end := time.monotonic()) - start > _LONG:
            _long_work[:] = [end]
        end_turn()


def needs_a_breath() -> bool:
    """Whether long work has only just ended, so that input should come before the frame. It says so once."""
    return bool(_long_work) and time.monotonic() - _long_work.pop() < _LONG


def release() -> None:
    _is_frame_due.clear()
    _is_free.set()


def give_way() -> None:
    if not _is_free.is_set() and not _is_free.wait(_LONGEST):
        release()
