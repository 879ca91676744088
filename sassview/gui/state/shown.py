"""Frees what the views have worked out for functions that the user has left, without stalling the window.

Those results refer back to their analysis, so Python would free them only in a search of all objects.
"""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject
from shiboken6 import isValid

from sassview.gui.state import right_of_way, threads
from sassview.model.study import Study
from sassview.toolchain import cancel, collector

if TYPE_CHECKING:
    from sassview.model.analysis import Analysis

_KEPT_INSTRUCTIONS = 30_000  # of the functions last left, so that going back is instant
_OVERHEAD = 1500  # instructions that each counts beyond its own
_held = WeakKeyDictionary[QObject, "list[Analysis]"]()
_latest = WeakKeyDictionary["Analysis", None]()


def free(dropped: list[object]) -> None:
    """In another thread. Only for the GUI thread, which must hold them in no other way."""

    def work() -> None:
        with cancel.giving_way(right_of_way.give_way):
            collector.take_apart(dropped)

    if dropped:
        threads.start(work)


def hold(view: QObject, *analyses: "Analysis | None") -> None:
    """The view now needs these, and no others. Only for the GUI thread."""
    _held[view] = [each for each in analyses if each]
    for each in _held[view]:
        _latest.pop(each, None)
        _latest[each] = None
    needed = {each for holder, own in _held.items() if isValid(holder) for each in own}
    room, results = _KEPT_INSTRUCTIONS, list[object]()
    for each in reversed([each for each in _latest if each not in needed]):
        if (room := room - len(each.listing) - _OVERHEAD) < 0:
            del _latest[each]
            results += Study.forget(each)
    free(results)
