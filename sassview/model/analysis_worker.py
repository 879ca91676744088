"""A worker process takes the longest part of opening a new large function.

Of a giant, that is its listing, its life ranges and its first pseudo-code; of any other, the accesses' costs.
Meanwhile the window's process does the rest. The two meet in the cache.
"""

import importlib
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, nullcontext
from functools import partial

from sassview.model import first_screen, prefetch, stored
from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.model.naming import given
from sassview.model.pseudo import kept
from sassview.model.recent import RecentAnalyses
from sassview.model.units import elsewhere
from sassview.model.units.code_unit import CodeSection
from sassview.model.units.disassembler import Disassembler
from sassview.storage import cache
from sassview.toolchain import cancel, collector, pool

_AROUND, _ABOVE_A_LOOP = 64, 8  # rows; a function opens with its main loop near the top
_PATIENCE, _POLL, _BEFORE_A_START = 30, 0.01, 0.06  # seconds


def _key(function: Function) -> cache.Key | None:
    return function.disassembler.identity(function.section)


@collector.paused()
def _work(section: CodeSection, disassembler: Disassembler, row: int | None) -> None:
    end = time.monotonic() + _PATIENCE
    while not disassembler.is_ready(section):
        if time.monotonic() > end:
            return
        time.sleep(_POLL)
    analysis = RecentAnalyses().get(section, disassembler)
    _ = analysis.life_ranges
    if analysis.key:
        code, size = kept.code(analysis), len(analysis.listing)
        analysis.dataflow.is_surely_read(0, 0)  # first, since the window is about to store the loops
        above = _ABOVE_A_LOOP if row is None else _AROUND
        row = min(first_screen.opening_row(analysis) if row is None else row, size - 1)
        rows = range(max(0, row - above), min(row + _AROUND, size))
        for each in rows:
            code.line(each)
        code.store(rows)
        list(first_screen.value_names(code, row, None))


def _analysis(function: Function) -> Analysis:
    while (found := function.recent.known(function.section)) is None:
        cancel.pause(_POLL)
    return found


def _unless_passed_by() -> None:
    """A key that is held down starts no process for each function on its way."""
    if not pool.has_spare():
        cancel.pause(_BEFORE_A_START)


def count_accesses(function: Function) -> None:
    """As soon as another job has its listing, and not only when the summary asks."""
    if stored.contains(_key(function), "listing"):
        return
    _unless_passed_by()
    with nullcontext() if pool.has_spare() else prefetch.spare_worker(function):
        from sassview.model.estimates import memory
        from sassview.model.study import Study

        if (analysis := _analysis(function)).is_stored:
            memory.of(Study.of(analysis))


class Worker:
    """For one opening of a giant function. One job calls `run`, and another analyses the function."""

    def __init__(self, function: Function, row: int | None) -> None:
        self._function, self._row, self._ended = function, row, threading.Event()
        self._is_warm = pool.has_spare()

    def run(self) -> None:
        try:
            if not stored.contains(_key(self._function), "listing"):
                _unless_passed_by()
                self._run()
        finally:
            self._ended.set()

    def _in_process(self) -> None:
        try:
            elsewhere.run(_work, self._function.section, self._row)
        finally:  # if it failed, the other job must go on, since `_run` waits for that one's listing
            self._ended.set()

    def _run(self) -> None:
        with ExitStack() as later, cancel.meanwhile(self._in_process):
            if not (analysis := _analysis(self._function)).is_stored:
                raise cancel.Cancelled  # which ends the worker, since the cache takes nothing
            if analysis.key:
                later.enter_context(kept.code(analysis).written_elsewhere())

    def _wait_for(self, *names: str, meanwhile: Iterable[Callable[[], object]] = ()) -> None:
        key, chores = _key(self._function), iter(meanwhile)
        while not (self._ended.is_set() or any(stored.contains(key, each) for each in names)):
            next(chores, partial(cancel.pause, _POLL))()

    def wait_for_listing(self, *modules: str) -> None:
        """Unless parsing it here is quicker, since the worker could not start while nvdisasm ran.

        Meanwhile it loads the modules, and the cubin's tables.
        """
        section, disassembler = self._function.section, self._function.disassembler
        if self._ended.is_set() or (disassembler.is_ready(section) and not self._is_warm):
            return
        disassembler.prepare(section)
        if disassembler.is_ready(section):
            imports = (partial(importlib.import_module, each) for each in modules)
            self._wait_for("listing", "life ranges", meanwhile=[lambda: section.resources, *imports])

    def wait_for_life_ranges(self, analysis: Analysis) -> None:
        _ = analysis.section.unit.debug_tables, given.declared(analysis)  # which spare the worker the cubin
        _ = analysis.scoreboards, analysis.slots, analysis.doubts
        self._wait_for("life ranges")
