"""A worker process parses a new giant function, solves its life ranges and writes its first pseudo-code.

Meanwhile the window's process does the rest. The two meet in the cache.
"""

import importlib
import threading
import time
from contextlib import ExitStack

from sassview.model import first_screen, stored
from sassview.model.function import Function
from sassview.model.pseudo import kept
from sassview.model.recent import RecentAnalyses
from sassview.model.units import elsewhere
from sassview.model.units.code_unit import CodeSection
from sassview.model.units.disassembler import Disassembler
from sassview.storage import cache
from sassview.toolchain import cancel, collector, pool

_AROUND, _ABOVE_A_LOOP = 64, 8  # rows; a function opens with its main loop near the top
_PATIENCE, _POLL = 30, 0.01  # seconds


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
    if analysis.text_key:
        code, size = kept.code(analysis), len(analysis.listing)
        above = _ABOVE_A_LOOP if row is None else _AROUND
        row = min(first_screen.opening_row(analysis) if row is None else row, size - 1)
        rows = range(max(0, row - above), min(row + _AROUND, size))
        for each in rows:
            code.line(each)
        code.store(rows)
        list(first_screen.value_names(code, row, None))


class Worker:
    """For one opening of a function. One job calls `run`, and another analyses the function."""

    def __init__(self, function: Function, row: int | None) -> None:
        self._function, self._row, self._ended = function, row, threading.Event()
        self._is_warm = pool.has_spare()

    def run(self) -> None:
        try:
            if pool.cores() > 1 and not stored.contains(_key(self._function), "listing"):
                self._run()
        finally:
            self._ended.set()

    def _run(self) -> None:
        function = self._function
        with (
            ExitStack() as later,
            cancel.meanwhile(lambda: elsewhere.run(_work, function.section, self._row)),
        ):
            while (analysis := function.recent.known(function.section)) is None:
                cancel.pause(_POLL)
            if not analysis.is_stored:
                raise cancel.Cancelled  # which ends the worker, since the cache takes nothing
            if analysis.text_key:
                later.enter_context(kept.code(analysis).written_elsewhere())

    def _wait_for(self, *names: str) -> None:
        key = _key(self._function)
        while not (self._ended.is_set() or any(stored.contains(key, each) for each in names)):
            cancel.pause(_POLL)

    def wait_for_listing(self) -> None:
        """Unless parsing it here is quicker, since the worker could not start while nvdisasm ran."""
        section, disassembler = self._function.section, self._function.disassembler
        if self._ended.is_set() or (disassembler.is_ready(section) and not self._is_warm):
            return
        disassembler.prepare(section)
        if disassembler.is_ready(section):
            importlib.import_module("sassview.model.findings.ranking")  # for the summary, while there is time
            self._wait_for("listing", "life ranges")

    def wait_for_life_ranges(self) -> None:
        self._wait_for("life ranges")
