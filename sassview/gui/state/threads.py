"""Threads that jobs use in turn. Starting one takes the GUI thread milliseconds while others are busy."""

import queue
import threading
from collections.abc import Callable

_Work = Callable[[], object]
_USUAL = 12
_idle: list[queue.SimpleQueue[_Work]] = []


def _serve(inbox: queue.SimpleQueue[_Work]) -> None:
    while True:
        inbox.get()()
        _idle.append(inbox)


def _add_one() -> None:
    inbox = queue.SimpleQueue[_Work]()
    threading.Thread(target=_serve, args=[inbox], daemon=True).start()
    _idle.append(inbox)


def prepare() -> None:
    """Starts as many as a function's views need, before there is a window to stall."""
    while len(_idle) < _USUAL:
        _add_one()


def start(work: _Work) -> None:
    """Only for the GUI thread."""
    if not _idle:
        _add_one()
    _idle.pop().put(work)
