"""The pseudo-code and the names that a function opens with. A giant's are written by a worker process."""

import importlib
import json
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress

import numpy as np

from sassview.analysis.flow import purposes
from sassview.analysis.lanes import READ, WRITE
from sassview.binary.names import printable
from sassview.errors import SassviewError
from sassview.model import spread, stored
from sassview.model.function import Function
from sassview.model.pseudo import kept
from sassview.model.pseudo.code import Code
from sassview.model.study import GIANT
from sassview.sass import registers
from sassview.toolchain import cancel, pool

_AROUND, _AT_THE_TOP = 64, 24  # rows
_PATIENCE = 30  # seconds
_MOST_IDLE = 48  # no header has room for more
_MOST_IDLE_IN_A_GIANT = 10  # there, each name takes a search through thousands of blocks


def opening_row(function: Function) -> int:
    """The main loop, unless that is in sight from the top. A recording has a row of its own."""
    loops = [] if function.recorder else purposes.by_work(function.analyse().loops)
    return loops[0].row if loops and loops[0].row > _AT_THE_TOP else 0


def _names(code: Code, row: int, lit: int | None) -> Iterator[dict[int, str]]:
    """First those of the lit lane and of the lanes that the row uses, and then with others too."""
    lanes = code.analysis.lanes
    cells, found, seen = lanes.cells[row], dict[int, str](), set()
    used = np.flatnonzero(cells & (READ | WRITE)).tolist()
    idle = np.flatnonzero(cells[: len(lanes.groups[0].lanes)]).tolist()
    most = _MOST_IDLE_IN_A_GIANT if len(code.analysis.listing) > GIANT else _MOST_IDLE
    for some in (([] if lit is None else [lit]) + used, idle[:: len(idle) // most + 1]):
        for lane in some:
            cancel.checkpoint()
            if cells[lane] and (bit := registers.BIT_OF.get(lanes.names[lane])) is not None:
                value = code.value(row, bit, source=not cells[lane] & WRITE)
                if value.subject not in seen and value.text != lanes.names[lane]:
                    found[lane] = printable(value.text)
                seen.add(value.subject)
        yield dict(found)


def value_names(code: Code, row: int, lit: int | None) -> Iterator[dict[int, str]]:
    """By lane. The cache has those of the last row, at which the function opens again."""
    code.wait()
    place, names = json.loads(stored.load(code.key, "value names") or "[null, []]")
    if place == [row, lit]:
        yield dict(names)
        return
    for names in _names(code, row, lit):
        yield names
    if code.key:
        stored.save(code.key, "value names", json.dumps([[row, lit], list(names.items())]).encode())


def _write(functions: list[Function], row: int | None) -> None:
    [function], end = functions, time.monotonic() + _PATIENCE
    with suppress(SassviewError):
        importlib.import_module("sassview.model.pseudo.writing")  # while the other process disassembles
        while not stored.contains(function.disassembler.identity(function.section), "listing"):
            if time.monotonic() > end:
                return
            time.sleep(0.02)
        code = kept.code(function.analyse())
        _ = code.analysis.life_ranges  # meanwhile the other process names the loops
        row = min(opening_row(function) if row is None else row, len(code.analysis.listing) - 1)
        rows = range(max(0, row - _AROUND), min(row + _AROUND, len(code.analysis.listing)))
        for each in rows:
            code.line(each)
        code.store(rows)
        list(value_names(code, row, None))


def write_in_worker(function: Function, row: int | None) -> None:
    """While another thread analyses a function that is new to the cache, in which the two meet."""
    key = function.disassembler.identity(function.section)
    if not key or pool.cores() < 2 or stored.contains(key, "listing"):
        return
    with ExitStack() as later, cancel.meanwhile(lambda: list(spread.over(_write, [[function]], row))):
        while (analysis := function.recent.known(function.section)) is None:
            cancel.pause(0.02)
        if not (analysis.text_key and stored.contains(key, "listing")):
            raise cancel.Cancelled  # which ends the worker, since nothing of it could be used
        later.enter_context(kept.code(analysis).written_elsewhere())
