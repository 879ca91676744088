"""The pseudo-code in sight, which a job works out a block at a time."""

import time
from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QObject, Signal

from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.model.naming.subjects import Chosen
from sassview.model.pseudo.code import Code
from sassview.model.pseudo.line import Line
from sassview.toolchain import cancel

_SECONDS_BETWEEN_ARRIVALS = 0.08


class PseudoLines(QObject):
    """Gives a view the lines that are ready. After a renaming, the old ones stay until the new ones come."""

    arrived = Signal()  # lines that are in sight
    finished = Signal()  # the rows near those in sight are ready too
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.code: Code | None = None
        self.folded = np.zeros(0, bool)  # by row, as far as it is known
        self._older: Code | None = None
        self._wanted: tuple[Sequence[int], Sequence[int]] = (), ()
        self._job, self._working = Job(self), False

    def follow(self, current: OpenFunction) -> None:
        for signal in (current.layout_changed, current.names_changed):
            signal.connect(lambda: self.take(current.code))
        self.take(current.code)

    def take(self, code: Code | None) -> None:
        if code is self.code:
            return
        same = bool(code and self.code and code.analysis is self.code.analysis)
        self._job.cancel()
        self._older, self.code, self._working = self.code if same else None, code, False
        if same:
            self.want(*self._wanted)
        else:
            self.folded = np.zeros(len(code.analysis.listing) if code else 0, bool)
            self._wanted = (), ()

    @property
    def chosen(self) -> Chosen:
        return self.code.chosen if self.code else {}

    @property
    def is_pending(self) -> bool:
        """Whether some of the rows in sight have no line yet."""
        return self._job.busy and not all(map(self.ready, self._wanted[0]))

    def ready(self, row: int) -> Line | None:
        line = self.code.ready(row) if self.code else None
        return line or (self._older.ready(row) if self._older else None)

    def label_line(self, row: int) -> Line | None:
        """It comes with its block, since the first one has to find the function's loops."""
        return self.code.label_line(row) if self.code and self.ready(row) else None

    def want(self, in_sight: Sequence[int], near: Sequence[int] = ()) -> None:
        """A block that is under way is finished, so that scrolling within a long one does not restart it."""
        self._wanted = in_sight, near
        self._await_those_in_sight()
        if (code := self.code) and not self._working and self._next(code) is not None:
            self._working = True
            self._job.stream(lambda: self._work(code), self._arrive, self.failed.emit, self._end)

    def _await_those_in_sight(self) -> None:
        self._job.awaited = not (self.code and all(map(self.code.ready, self._wanted[0])))

    def _next(self, code: Code) -> int | None:
        return next((row for rows in self._wanted for row in rows if code.ready(row) is None), None)

    def _work(self, code: Code) -> Iterator[None]:
        last = time.monotonic()
        code.wait()
        while (row := self._next(code)) is not None:
            cancel.checkpoint()
            code.line(row)
            if self._next(code) is None:
                break
            in_sight = self._wanted[0]
            late = time.monotonic() - last > _SECONDS_BETWEEN_ARRIVALS
            # Another job may have written those in sight.
            if (row in in_sight and late) or (self._job.awaited and all(map(code.ready, in_sight))):
                last = time.monotonic()
                yield
        code.store(row for rows in self._wanted for row in rows)

    def _arrive(self, _: None) -> None:
        self._await_those_in_sight()
        self.arrived.emit()

    def _end(self) -> None:
        self._working = False
        if self._job.awaited:
            self._arrive(None)
        self.want(*self._wanted)
        self.finished.emit()

    def note_folded(self) -> bool:
        """Brings `folded` up to date for the wanted rows, and tells whether it has changed."""
        rows = [r for each in self._wanted for r in each if (line := self.ready(r)) and line.folded]
        fresh = not self.folded[rows].all()
        self.folded[rows] = True
        return fresh
