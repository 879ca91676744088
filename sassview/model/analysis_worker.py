"""A worker process solves a new giant function's life ranges, and writes the pseudo-code that it opens with.

Meanwhile the window's process does the rest. The two meet in the cache.
"""

import threading
import time
from contextlib import ExitStack

from sassview.model import first_screen, stored
from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.model.pseudo import kept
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
    # Both processes parse the text, which is quicker than handing a listing over.
    analysis = Analysis(section, disassembler.listing(section), disassembler.identity(section))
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

    def wait_for_life_ranges(self) -> None:
        while not (self._ended.is_set() or stored.contains(_key(self._function), "life ranges")):
            cancel.pause(_POLL)
