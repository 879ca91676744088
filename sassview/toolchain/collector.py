"""Pauses Python's search for garbage cycles, in work that makes millions of objects and hardly any cycle."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from sassview.toolchain import cancel

OBJECTS_BETWEEN_SEARCHES = 200_000  # outside the window; imports and analyses make many


@contextmanager
def paused() -> Iterator[None]:
    """Not in the window, which needs many short searches in place of a long one."""
    if cancel.gives_way() or not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # this makes the survivors old at once, and spares two searches of them
            gc.freeze()
            gc.unfreeze()
        gc.enable()
