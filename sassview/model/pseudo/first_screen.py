"""The pseudo-code and the names that a function opens with. A giant's are written by a worker process."""

import json
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from sassview.analysis.lanes import READ, WRITE
from sassview.binary.names import printable
from sassview.errors import SassviewError
from sassview.model import spread, stored
from sassview.model.function import Function
from sassview.model.pseudo import kept
from sassview.model.pseudo.code import Code
from sassview.sass import registers
from sassview.toolchain import cancel, pool

_AROUND = 200  # rows
_MOST_IDLE = 48  # no header has room for more


def _names(code: Code, row: int, lit: int | None) -> Iterator[dict[int, str]]:
    """First those of the lit lane and of the lanes that the row uses, and then with others too."""
    lanes = code.analysis.lanes
    cells, found, seen = lanes.cells[row], dict[int, str](), set()
    used = np.flatnonzero(cells & (READ | WRITE)).tolist()
    idle = np.flatnonzero(cells[: len(lanes.groups[0].lanes)]).tolist()
    for some in (([] if lit is None else [lit]) + used, idle[:: len(idle) // _MOST_IDLE + 1]):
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


def _write(functions: list[Function], row: int) -> None:
    with suppress(SassviewError):
        code = kept.code(functions[0].analyse())
        rows = range(max(0, row - _AROUND), min(row + _AROUND, len(code.analysis.listing)))
        for each in rows:
            code.line(each)
        code.store(rows)
        list(value_names(code, row, None))


def write_in_worker(function: Function, row: int) -> None:
    """While this process works out the lanes. The two meet in the cache."""
    if pool.cores() < 2 or not spread.takes_processes([[function]]):
        return
    code = kept.code(function.analyse())
    if (
        code.key
        and stored.contains(code.analysis.text_key, "listing")
        and not stored.contains(code.key, "lines")
    ):
        with code.written_elsewhere():
            list(spread.over(_write, [[function]], row))
