"""Keeps Python's own freeing of memory from holding up work that makes millions of objects."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from sassview.toolchain import cancel

OBJECTS_BETWEEN_SEARCHES = 200_000  # outside the window; imports and analyses make many
_AT_ONCE = 500


@contextmanager
def paused() -> Iterator[None]:
    """No search for cycles. Not in the window, which needs many short searches in place of a long one."""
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


def take_apart(dropped: list[object]) -> None:
    """Empties the list, and frees what only it holds in short steps, where Python would take a long one."""
    each = object()
    sole = sys.getrefcount(each)
    while dropped:
        cancel.checkpoint()
        gc.collect(0)  # each freed object puts off the next search, which would then be long
        for _ in range(min(len(dropped), _AT_ONCE)):
            each = dropped.pop()
            if sys.getrefcount(each) <= sole:
                dropped += filter(gc.is_tracked, gc.get_referents(each))  # which so outlive it
