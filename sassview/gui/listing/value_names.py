"""The names of the values that are live in the cursor's row."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QObject, Signal

from sassview.analysis.lanes import READ, WRITE
from sassview.binary.names import printable
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.model.pseudo.code import Code
from sassview.sass import registers
from sassview.toolchain import cancel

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


class ValueNames(QObject):
    """Follows the cursor, in a job."""

    changed = Signal()

    def __init__(self, parent: QObject, current: OpenFunction) -> None:
        super().__init__(parent)
        self._current, self._job = current, Job(self)
        self.row = 0
        self.by_lane: dict[int, str] = {}
        current.layout_changed.connect(lambda: self._take(0, {}))
        for signal in (
            current.layout_changed,
            current.names_changed,
            current.cursor.moved,
            current.cursor.lit,
        ):
            signal.connect(self._fetch)

    def _fetch(self) -> None:
        code, row, lane = self._current.code, self._current.cursor.row, self._current.cursor.lane
        self._job.cancel()
        if code:
            self._job.stream(
                lambda: _names(code, row, lane), lambda each: self._take(row, each), lambda _: None
            )

    def _take(self, row: int, names: dict[int, str]) -> None:
        if (row, names) != (self.row, self.by_lane):
            self.row, self.by_lane = row, names
            self.changed.emit()
