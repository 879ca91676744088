"""The value that the user points at, and the slice that is shown."""

import bisect
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from sassview.errors import SassviewError
from sassview.gui.state.cursor import Pointed
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.model.analysis import Analysis
from sassview.model.naming.subjects import Kind, Named, Subject
from sassview.model.pseudo import slicing
from sassview.model.pseudo.code import Code
from sassview.model.pseudo.line import Expression, Line
from sassview.model.pseudo.slicing import Start
from sassview.sass.semantics.entry import Action

_LONG = 30_000  # instructions; the first block of such a function takes seconds, and nobody has asked for it


class Description(NamedTuple):
    """A start in words."""

    start: Start
    line: Line  # of its row
    value: Named | None
    expression: Expression | None


def start_of(analysis: Analysis, row: int, subject: Subject | None, register: Pointed | None) -> Start:
    """A name in a folded expression may be read by an earlier row than the one that shows it."""
    if register:
        return Start(*register)
    if subject is None or subject.kind not in (Kind.VALUE, Kind.INPUT):
        return Start(row)
    flow, bit = analysis.dataflow, subject.part
    variable = flow.before(subject.at, bit) if subject.kind is Kind.INPUT else flow.after(subject.at, bit)
    if earlier := bisect.bisect_right(variable.uses, row):
        return Start(variable.uses[earlier - 1], bit, True)
    return Start(subject.at, bit, subject.kind is Kind.INPUT)


def _described(code: Code, start: Start, *, expand: bool) -> Description:
    row, bit, source = start
    value = None if bit is None else code.value(row, bit, source=source)
    expression = code.expression(row, bit, source=source) if expand else None
    return Description(start, code.line(row), value, expression)


class Slice(QObject):
    """The rows that a value comes from or goes to. It stays while the cursor moves."""

    changed = Signal()  # `rows`, `forward` or `folding`
    described = Signal()  # `here` or `description`
    said = Signal(str)

    def __init__(self, parent: QObject, current: OpenFunction) -> None:
        super().__init__(parent)
        self._current, self._cursor = current, current.cursor
        self._job, self._words_job, self._here_job = Job(self), Job(self), Job(self)
        self.rows: frozenset[int] | None = None
        self.mask: NDArray[np.bool_] | None = None  # the same, by row
        self.start: Start | None = None
        self.forward = self.folding = False
        self.description: Description | None = None  # of the slice's start
        self.here: Description | None = None  # of what the cursor points at
        current.layout_changed.connect(self._reset)
        current.names_changed.connect(self._describe)
        for signal in (current.names_changed, self._cursor.moved, self._cursor.pointed):
            signal.connect(self._describe_here)

    def _reset(self) -> None:
        self.here = None
        self.clear()
        self._describe_here()
        self.described.emit()

    def _describe_here(self) -> None:
        code, cursor = self._current.code, self._cursor
        row, subject, register = cursor.row, cursor.subject, cursor.register
        self._here_job.cancel()
        if code is None:
            return
        if len(code.analysis.listing) > _LONG and not (row or subject or register or self.here):
            return

        def work() -> Iterator[Description]:
            start = start_of(code.analysis, row, subject, register)
            yield _described(code, start, expand=False)
            instruction = code.analysis.listing.instructions[row]
            if start.bit is None and (instruction.does(Action.STORE) or instruction.does(Action.ATOMIC)):
                yield _described(code, start, expand=True)

        def done(found: Description) -> None:
            self.here = found
            self.described.emit()
            if register and found.value and subject is None:
                cursor.point(found.value.subject, register)

        self._here_job.stream(work, done, self._failed)

    def _describe(self) -> None:
        def done(found: Description) -> None:
            self.description = found
            self.described.emit()

        if (code := self._current.code) and (start := self.start):
            self._words_job.run(lambda: _described(code, start, expand=True), done, self._failed)

    def _failed(self, error: SassviewError) -> None:
        self.said.emit(str(error))

    def show(self, *, forward: bool) -> None:
        """Of what the cursor points at."""
        layout, cursor = self._current.layout, self._cursor
        if layout is None:
            return
        analysis, place = layout.analysis, (cursor.row, cursor.subject, cursor.register)

        def work() -> tuple[Start, frozenset[int], NDArray[np.bool_]]:
            start = start_of(analysis, *place)
            rows = slicing.rows(analysis, start.row, start.bit, source=start.source, forward=forward)
            mask = np.zeros(len(analysis.listing), bool)
            mask[list(rows)] = True
            _ = layout.writes  # the heatmap needs them to fade its bars
            return start, rows, mask

        def done(found: tuple[Start, frozenset[int], NDArray[np.bool_]]) -> None:
            if found[0] != self.start:
                self.description = None
            (self.start, self.rows, self.mask), self.forward = found, forward
            self.changed.emit()
            self._describe()

        self._job.run(work, done, self._failed)

    def toggle(self, *, forward: bool) -> None:
        """Asking for the slice that is shown clears it."""
        if self.is_shown(forward=forward):
            self.clear()
        else:
            self.show(forward=forward)

    def is_shown(self, *, forward: bool) -> bool:
        """Whether that is the slice of what the cursor points at."""
        settled = self.here is not None and not self._here_job.busy
        return settled and self.forward == forward and self.here is not None and self.here.start == self.start

    def clear(self) -> None:
        self._job.cancel()
        self._words_job.cancel()
        if self.rows is not None:
            self.rows = self.mask = self.start = self.description = None
            self.changed.emit()

    def fold(self, folding: bool) -> None:
        self.folding = folding
        self.changed.emit()

    def step(self, way: int) -> None:
        """Goes to its next (1) or its previous (-1) row, and wraps around."""
        if self.mask is not None:
            rows = np.flatnonzero(self.mask)[::way]
            beyond = rows[(rows - self._cursor.row) * way > 0]
            self._cursor.move(int((beyond if len(beyond) else rows)[0]), jump=True)
