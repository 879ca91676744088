"""The functions of one architecture, which arrive in batches."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from sassview.binary.architecture import Architecture
from sassview.errors import SassviewError
from sassview.features.search import query
from sassview.gui.state.jobs import Job
from sassview.model import selection
from sassview.model.binary import Binary
from sassview.model.function import Function

_BATCH_SECONDS, _BATCH = 0.08, 4000


@dataclass(frozen=True)
class Wanted:
    """Which function to suggest: this very one, or else the first of this name, or else the default."""

    function: Function | None = None
    name: str | None = None
    row: int | None = None  # where to open the function of that name


def _batches(binary: Binary, arch: Architecture | None) -> Iterator[tuple[list[Function], float]]:
    batch: list[Function] = []
    sent_at: float | None = None  # the first batch is sent without delay
    for functions, share in binary.stream(arch):
        batch += functions
        for function in functions:
            query.searchable(function)  # computed ahead, so that the first keystroke in the filter is quick
        if batch and (sent_at is None or time.monotonic() - sent_at > _BATCH_SECONDS or len(batch) > _BATCH):
            yield batch, share
            batch, sent_at = [], time.monotonic()
    yield batch, 1.0


class FunctionList(QObject):
    """The listed functions of a file. While they arrive, it suggests one to open."""

    cleared = Signal()  # another architecture or another build is being listed
    added = Signal(object, float)  # the new functions, and the share of the file that is read
    finished = Signal()  # no more will come: the list is complete, or was stopped, or failed
    suggested = Signal(object, object)  # a function to open, and a row or None
    failed = Signal(object)  # the error

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.arch: Architecture | None = None  # None lists them all
        self.listed: list[Function] = []
        self._wanted: Wanted | None = None
        self._job = Job(self)

    def load(self, binary: Binary, arch: Architecture | None, wanted: Wanted | None) -> None:
        """With no `wanted`, nothing is suggested."""

        def end() -> None:
            if not self.listed:
                self._fail(binary.nothing_found(None, arch, None))
                return
            self.finished.emit()
            if self._wanted:
                self._suggest(selection.preselected(self.listed))

        self.arch, self.listed, self._wanted = arch, [], wanted
        self.cleared.emit()
        self._job.stream(lambda: _batches(binary, arch), self._add, self._fail, end)

    @property
    def is_growing(self) -> bool:
        return self._job.busy

    def stop(self) -> None:
        if self._job.busy:
            self._job.cancel()
            self.finished.emit()

    def stop_suggesting(self) -> None:
        self._wanted = None

    def _add(self, batch: tuple[list[Function], float]) -> None:
        functions, share = batch
        self.listed += functions
        self.added.emit(functions, share)
        wanted = self._wanted
        if wanted is None or not functions:
            return
        if wanted.function and wanted.function in functions:
            self._suggest(wanted.function)
        elif wanted.name is None:
            if selection.is_worth_reading(
                best := selection.preselected(functions)
            ):  # or else the end decides
                self._suggest(best)
        elif named := next((function for function in functions if function.name == wanted.name), None):
            self._suggest(named, wanted.row)

    def _suggest(self, function: Function, row: int | None = None) -> None:
        self._wanted = None
        self.suggested.emit(function, row)

    def _fail(self, error: SassviewError) -> None:
        self.finished.emit()
        self.failed.emit(error)
