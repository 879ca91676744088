"""The pseudo-code and the names that a function opens with."""

import json
from collections.abc import Iterator

import numpy as np

from sassview.analysis.flow import purposes
from sassview.analysis.lanes import READ, WRITE
from sassview.binary.names import printable
from sassview.model import stored
from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.model.pseudo.code import Code
from sassview.model.study import GIANT
from sassview.sass import registers
from sassview.toolchain import cancel

_AT_THE_TOP = 24  # rows
_MOST_IDLE = 48  # no header has room for more
_MOST_IDLE_IN_A_GIANT = 10  # there, each name takes a search through thousands of blocks


def opening_row(function: Function, analysis: Analysis) -> int:
    """The main loop, unless that is in sight from the top. A recording has a row of its own."""
    loops = [] if function.recorder else purposes.by_work(analysis.loops)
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
