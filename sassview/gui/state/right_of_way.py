"""Jobs share the interpreter with the GUI thread, so they wait at their checkpoints while that is at work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST = 0.2  # seconds; after that the GUI thread is taken to be in a dialog, or to wait for a job
_is_free = threading.Event()
_is_free.set()


def claim() -> None:
    """Until the end of the next `taken`, as for a frame that is due."""
    _is_free.clear()


@contextmanager
def taken() -> Iterator[None]:
    _is_free.clear()
    try:
        yield
    finally:
        _is_free.set()


def give_way() -> None:
    if not _is_free.is_set() and not _is_free.wait(_LONGEST):
        _is_free.set()
