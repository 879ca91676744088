"""The stopped thread of a tab: from a core dump, a sanitizer's log, or a debugger."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from sassview.binary.triple import Triple
from sassview.errors import InputError, SassviewError
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_file import OpenFile
from sassview.gui.state.open_function import OpenFunction
from sassview.model.binary import Binary
from sassview.model.function import Function
from sassview.model.overlays.crash import FAULTS, STOPPED_THREADS
from sassview.model.scenario.scenario import Recording

if TYPE_CHECKING:
    from sassview.analysis.crash.cause import Cause
    from sassview.analysis.crash.snapshot import Snapshot
    from sassview.features.crash.annotations import Annotations
    from sassview.model.recordings.crash import Crash, Fault, Site, Waiting


class Shown(NamedTuple):
    """A thread in a function, with all that the GUI thread needs to show it."""

    function: Function
    row: int | None  # where the cursor goes
    snapshot: "Snapshot | None"
    annotations: "Annotations"
    cause: "Cause | None" = None


def prepared(
    function: Function, snapshot: "Snapshot | None", fault_row: int | None = None, near: int | None = None
) -> Shown:
    """Not for the GUI thread. `near` is the row to show if no other is known."""
    from sassview.features.crash import annotations

    rows = (snapshot.fault_row, snapshot.row, fault_row, near) if snapshot else (fault_row, near)
    row = next((each for each in rows if each is not None), None)
    return Shown(function, row, snapshot, annotations.of(function.analyse(), snapshot, fault_row))


class OpenStop(QObject):
    """Holds the faults, and the thread whose values are in sight."""

    opened = Signal()  # `crash` and `places` are others
    listed = Signal()  # `places`, which a debugger may also give
    changed = Signal()  # `site`, `shown`, `message` or `breakpoints`
    replay_wanted = Signal()

    def __init__(
        self,
        parent: QObject,
        file: OpenFile,
        current: OpenFunction,
        show: Callable[[Function, int | None], None],
    ) -> None:
        super().__init__(parent)
        self._file, self._current, self._show = file, current, show
        self.crash: Crash | None = None
        self.faults: list[Fault] = []
        self.waiting: list[Waiting] = []
        self.site: Site | None = None
        self.shown: Shown | None = None
        self.message = ""
        # By function and address.
        self.breakpoints: dict[tuple[str, int], tuple[Triple | None, Triple | None]] = {}
        self._job, self._marks_job = Job(self), Job(self)
        file.binary_changed.connect(self._take_own)
        current.layout_changed.connect(self._mark)

    def _take_own(self) -> None:
        self.crash, self.faults, self.waiting, self.site, self.shown = None, [], [], None, None
        self.listed.emit()
        if (binary := self._file.binary) and binary.crash:
            self._open(binary.crash_in)
        else:
            self._current.lend_columns(self, ())
            self.changed.emit()

    def attach_log(self, path: Path) -> None:
        code, function = self._file.binary, self._current.function

        def read() -> "Crash":
            with Binary(path) as log:
                if log.log is None:
                    raise InputError(
                        f"{path.name} is no log of compute-sanitizer or cuda-gdb. "
                        "Choose its output, saved as text."
                    )
                several = code and function and code.architectures[1:]
                crash = log.crash_in(code, function.section.arch.plain if several and function else None)
                return crash if all(each.function for each in crash.places) else log.crash_in(code)

        self._open(read)

    @property
    def places(self) -> "list[Site]":
        return [*self.faults, *self.waiting]

    def _open(self, read: Callable[[], "Crash"]) -> None:
        def work() -> "tuple[Crash, list[Fault], list[Waiting]]":
            return (crash := read()), crash.faults, crash.waiting

        def done(found: "tuple[Crash, list[Fault], list[Waiting]]") -> None:
            self.crash, self.faults, self.waiting = found
            self.opened.emit()
            self.listed.emit()
            self._mark()
            if self.places:
                self.choose(self.places[0])
            else:
                self.present(None, "")

        self._job.run(work, done, lambda error: self._file.said.emit(str(error)))

    def take_live(self, crash: "Crash | None") -> None:
        """Where the threads of an interrupted program stand. None once it has moved on."""
        if crash or self.crash:
            self.crash, self.faults, self.waiting = crash, [], crash.waiting if crash else []
            self.listed.emit()
            self._mark()
        if crash is None:
            self.site = None

    def choose(self, site: "Site", block: "Triple | None" = None, thread: "Triple | None" = None) -> None:
        crash, waiting = self.crash, next((each for each in self.waiting if each is site), None)
        self.site = site

        def work() -> "tuple[Site, Shown | None]":
            if crash and waiting:
                found, snapshot = crash.locate(block, thread, waiting)
                shown = prepared(found.function, snapshot, near=found.first_row) if found.function else None
                return found, shown and shown._replace(
                    cause=crash.cause(found, snapshot.block if snapshot else None)
                )
            if crash and site.function:
                shown = prepared(site.function, crash.snapshot(site, block, thread), site.row, site.first_row)
                return site, shown._replace(cause=crash.cause(site, block, thread))
            if crash:
                crash.cause(site)  # so that the page finds it ready
            return site, None

        def done(found: "tuple[Site, Shown | None]") -> None:
            self.site, shown = found
            self.present(shown, "")

        self._job.run(work, done, self.fail)

    def present(self, shown: Shown | None, message: str) -> None:
        self.shown, self.message = shown, message
        if shown:
            self._show(shown.function, shown.row)
        self.changed.emit()

    def fail(self, error: SassviewError) -> None:
        self.message = str(error)
        self.changed.emit()

    def _mark(self) -> None:
        crash, function = self.crash, self._current.function
        self._marks_job.cancel()

        def done(recording: Recording) -> None:
            self._current.set_recording(self, recording)
            columns = {
                STOPPED_THREADS: recording.threads_stopped_at is not None,
                FAULTS: crash and (self.faults or not self.waiting),
            }
            self._current.lend_columns(self, tuple(each.name for each, wanted in columns.items() if wanted))

        if crash and function and self._current.layout:
            self._marks_job.run(lambda: crash.recording(function), done)
        elif self in self._current.scenarios.recordings:
            done(Recording())

    @property
    def annotations(self) -> "Annotations | None":
        """Those of the function in sight."""
        return (
            self.shown.annotations if self.shown and self.shown.function is self._current.function else None
        )

    def notes(self) -> dict[int, str]:
        """By row, for the listing. The first character goes into its margin."""
        layout, notes = self._current.layout, dict(self.annotations.notes) if self.annotations else {}
        for name, address in self.breakpoints:
            if (
                layout
                and name == layout.analysis.section.name
                and (row := layout.listing.row_at(address)) is not None
            ):
                notes[row] = notes[row] if notes.get(row, " ")[0] != " " else "●" + notes.get(row, " ")[1:]
        return notes
