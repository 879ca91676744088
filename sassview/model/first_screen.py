"""The pseudo-code and the names that a function opens with."""

import json
from collections.abc import Iterator

from sassview.analysis.flow import purposes
from sassview.binary.names import printable
from sassview.model import stored
from sassview.model.analysis import Analysis
from sassview.model.pseudo.code import Code
from sassview.model.sizes import GIANT
from sassview.sass import registers
from sassview.toolchain import cancel

_AT_THE_TOP = 24  # rows
_MOST_IDLE = 48  # no header has room for more
_MOST_IDLE_IN_A_GIANT = 6  # there, each name takes a search through thousands of blocks


def opening_row(analysis: Analysis) -> int:
    """The main loop, unless that is in sight from the top."""
    loops = purposes.by_work(analysis.loops)
    return loops[0].row if loops and loops[0].row > _AT_THE_TOP else 0


def _names(code: Code, row: int, lit: str | None) -> Iterator[dict[str, str]]:
    """First those of the lit register and of those that the row uses, and then with others too."""
    life, found, seen = code.analysis.life_ranges, dict[str, str](), set()
    live = life.live(row) | life.before[row]
    first = [registers.BIT_OF[lit]] if lit in registers.BIT_OF else []
    idle = list(registers.bits(live & registers.GPR.mask))
    most = _MOST_IDLE_IN_A_GIANT if len(code.analysis.listing) > GIANT else _MOST_IDLE
    for some in (
        [*first, *registers.bits(life.reads[row] | life.writes[row])],
        idle[:: len(idle) // most + 1],
    ):
        for bit in some:
            cancel.checkpoint()
            if live >> bit & 1:
                value = code.value(row, bit, source=not life.writes[row] >> bit & 1)
                if value.subject not in seen and value.text != registers.NAMES[bit]:
                    found[registers.NAMES[bit]] = printable(value.text)
                seen.add(value.subject)
        yield dict(found)


def value_names(code: Code, row: int, lit: str | None) -> Iterator[dict[str, str]]:
    """By register. The cache has those of the last row, at which the function opens again."""
    code.wait()
    place, names = json.loads(stored.load(code.key, "value names") or "[null, null]")
    if place == [row, lit]:
        yield names
        return
    for names in _names(code, row, lit):
        yield names
    if code.key:
        stored.save(code.key, "value names", json.dumps([[row, lit], names]).encode())
