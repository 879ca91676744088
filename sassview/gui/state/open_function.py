"""The function that is shown, and the jobs that disassemble it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from sassview.binary import names
from sassview.errors import NeedsCuda12Error, SassviewError
from sassview.gui.state import jobs, shown
from sassview.gui.state.cursor import Cursor
from sassview.gui.state.jobs import Job
from sassview.gui.state.scenarios import Scenarios
from sassview.gui.state.status import Status
from sassview.model import analysis_worker, first_screen, prefetch
from sassview.model.analysis_worker import Worker
from sassview.model.function import Function
from sassview.model.naming import chosen, given
from sassview.model.naming.subjects import Chosen
from sassview.model.overlays.overlay import Place
from sassview.model.overlays.values import Values
from sassview.model.pseudo import kept
from sassview.model.pseudo.code import Code
from sassview.model.scenario import binding
from sassview.model.scenario.launch import Launch, merged
from sassview.model.scenario.scenario import Assumptions, Recording
from sassview.model.sizes import GIANT
from sassview.model.study import Study
from sassview.paint.listing.listing_layout import ListingLayout, TextLayout
from sassview.toolchain import cancel

_REST = 0.15  # seconds
_FOR_THE_SUMMARY = "sassview.model.findings.ranking", "sassview.gui.panels.summary_page"
_OWN_FILE = "own file"  # holds the recorded launch until the profile or the crash has been read
_WORTH_A_FIRST_SCREEN = 8000  # instructions; the lanes of fewer follow too soon to be waited for


def layout_of(function: Function) -> ListingLayout:
    """With the launch that its own file has recorded. Not for the GUI thread."""
    given.declared(function.analyse())  # it reads the source
    with suppress(SassviewError):  # the warning bar says why
        kept.latest(function.analyse(), chosen.load(function.analyse())).restore()
    recorded = Launch()
    with suppress(SassviewError):  # the profile's or the crash's own view says why
        recorded = function.recorder.recorded_launch(function) if function.recorder else recorded
    return ListingLayout(function.study(recording=Recording(recorded)))


class OpenFunction(QObject):
    """The function that is shown, with its listing's layout, or else the status that says why it has none.

    All three values and the cursor are up to date before the first of the signals is sent.
    """

    function_changed = Signal()
    layout_changed = Signal()
    status_changed = Signal()
    overlays_changed = Signal()  # other columns are chosen, or their values have arrived
    study_changed = Signal()  # the same function is under another scenario
    names_changed = Signal()  # `code` is another, for the same function
    said = Signal(str)
    chosen = Signal()  # `show` was called, even if for the function that was open already
    tools_installed = Signal()
    rested = Signal()  # the views of the open function are filled

    def __init__(self, parent: QObject, cursor: Cursor, launch: Launch) -> None:
        """`launch` is what was typed on the command line."""
        super().__init__(parent)
        self.cursor, self.scenarios = cursor, Scenarios(launch)
        self.function: Function | None = None
        self.layout: ListingLayout | None = None
        self.code: Code | None = None  # the layout's pseudo-code and names
        self.status: Status | None = None
        self.early: TextLayout | None = None  # the instructions, while the status is still busy
        self.previous: Study | None = None  # of the open function before the last reload
        self.previous_function: Function | None = None
        self.opening_row: int | None = None  # where the function has opened, if no row was asked for
        self.rebuilt = False  # whether the open function is the successor of `previous`
        self.has_rested = False  # whether `rested` was sent for this layout
        self._job, self._prefetch_job = Job(self), Job(self, awaited=False)
        self.columns: tuple[str, ...] = ()  # in the order in which they were chosen
        self._chosen_columns: Sequence[str] = ()
        self._lent_columns: dict[object, Sequence[str]] = {}
        self._overlays_job, self._worker_job = Job(self), Job(self)
        self.layout_changed.connect(self.measure_overlays)
        self._last_rows: dict[Function, int] = {}  # where the cursor was in each function

    def show(self, function: Function, row: int | None = None) -> None:
        """Opens a function at a row, or else where it was left, or else at its main loop."""
        loading = self._job.busy and self.status is not None and self.status.busy
        if function is not self.function or not (self.layout or loading):
            self._load(function, row)
        elif row is not None:
            self.cursor.move(row, jump=True)
        self.chosen.emit()

    def choose_columns(self, columns: Sequence[str]) -> None:
        self._chosen_columns = columns
        lent = [name for names in self._lent_columns.values() for name in names]
        if (wanted := tuple(dict.fromkeys([*lent, *columns]))) != self.columns:
            self.columns = wanted
            self.measure_overlays()
            self.overlays_changed.emit()

    def lend_columns(self, lender: object, columns: Sequence[str]) -> None:
        """Shows columns that the user has not chosen, until their lender takes them back."""
        self._lent_columns[lender] = columns
        self.choose_columns(self._chosen_columns)

    @property
    def study(self) -> Study | None:
        return self.layout.study if self.layout else None

    def set_names(self, given_names: Chosen) -> None:
        if self.code and given_names != self.code.chosen:
            self.code = kept.latest(self.code.analysis, given_names)
            self.names_changed.emit()

    def set_for_function(self, **typed: Any) -> None:
        """Replaces these fields of the launch that is typed for the open function."""
        if self.function:
            self.scenarios.keep(self.function, replace(self.scenarios.for_function(self.function), **typed))
            self._swap_study()

    def set_for_tab(self, **typed: Any) -> None:
        """Likewise, for every function and build of this tab."""
        self.scenarios.for_tab = replace(self.scenarios.for_tab, **typed)
        self._swap_study()

    def take_launch(self, launch: Launch) -> None:
        """That of a later command line. It wins over what was typed before."""
        self.scenarios.for_tab = merged(launch, self.scenarios.for_tab)
        if self.function:
            self.scenarios.keep(self.function, merged(launch, self.scenarios.for_function(self.function)))
        self._swap_study()

    def forget_typed_launch(self) -> None:
        self.scenarios.for_tab = Launch()
        self.set_for_function(**vars(Launch()))

    def set_assumptions(self, assumptions: Assumptions) -> None:
        """For every function and build of this tab."""
        self.scenarios.assumptions = assumptions
        self._swap_study()

    def set_recording(self, holder: object, recording: Recording) -> None:
        """What a profile or a crash tells of the open function, in place of what it told before."""
        self.scenarios.recordings.pop(_OWN_FILE, None)
        self.scenarios.recordings[holder] = recording
        self._swap_study()

    def _swap_study(self) -> None:
        if self.function and (layout := self.layout):
            study = layout.study.under(self.scenarios.build(self.function, layout.analysis))
            if study is layout.study:
                return
            layout.study = study
            self.measure_overlays()
        self.study_changed.emit()

    def overlays(self, place: Place) -> list[Values]:
        """The overlays to show there. One that is still being measured follows with `overlays_changed`."""
        return self.layout.overlays(place, self.columns) if self.layout else []

    def measure_overlays(self) -> None:
        """A job of its own, so that a slow overlay does not hold up the code."""
        layout, columns = self.layout, self.columns
        self._overlays_job.cancel()
        if layout and layout.lacking(columns):
            self._overlays_job.run(lambda: layout.measure(columns), lambda _: self.overlays_changed.emit())

    def clear(self, status: Status) -> None:
        """Shows no function, for this reason."""
        self._worker_job.cancel()
        self._job.cancel()
        self._set_status(status, None)

    def fail(self, error: SassviewError) -> None:
        self.clear(Status.failed(error))

    def cancel(self) -> None:
        self._job.cancel()
        self._set_status(Status("Cancelled."), self.function)

    def take_rebuilt(self, function: Function | None, layout: ListingLayout | None) -> None:
        """Shows the same function of a new build at the same row. None if that build lacks it."""
        self._job.cancel()
        self._prefetch_job.cancel()
        self.previous = self.study
        self.previous_function = self.function
        if function and layout:
            if self.function:  # its name changes with its parameters
                self.scenarios.keep(function, self.scenarios.for_function(self.function))
            self._last_rows = {function: self.cursor.row}
            self.rebuilt = True
            self._loaded(function, layout)
        else:
            self.clear(Status("Listing the functions…", busy=True))
            self._last_rows = {}

    def install_cuda12(self) -> None:
        from sassview.toolchain import cuda12, locate

        def failed(error: SassviewError) -> None:
            self._load_failed(NeedsCuda12Error(str(error)))  # this type keeps the Install button in sight

        def done(_: None) -> None:
            self.status = None  # or `show` would take the function for one that is still loading
            self.tools_installed.emit()

        self._set_status(Status("Downloading CUDA 12's tools from conda-forge…", busy=True), self.function)
        self._job.run(lambda: cuda12.install(locate.cuda12_prefix()), done, failed)

    def _load(self, function: Function, row: int | None) -> None:
        self._prefetch_job.cancel()
        self._worker_job.cancel()
        if self.layout:
            self.cursor.leaving.emit()
        title = names.shorten(function.demangled, 60)
        self._set_status(Status(f"Disassembling {title}…", busy=True), function)
        if row is not None:
            self._last_rows[function] = row

        def stages() -> Iterator[TextLayout | int]:
            if worker:
                worker.wait_for_listing(*_FOR_THE_SUMMARY)
            analysis = function.analyse()
            yield 0 if function.recorder else first_screen.opening_row(analysis)  # a recording has its own
            if len(analysis.listing) > _WORTH_A_FIRST_SCREEN and not analysis.has_lanes:
                yield TextLayout(analysis.listing, {})
                if worker:
                    worker.wait_for_life_ranges(analysis)
            yield layout_of(function)

        worker = self._start_worker(function) if prefetch.has_worker(function) else None
        self._job.stream(stages, partial(self._arrived, function), self._load_failed)

    def _start_worker(self, function: Function) -> Worker | None:
        """Returns that of a giant function, which its layout waits for."""
        if function.instructions > GIANT:
            worker = Worker(function, self._last_rows.get(function))
            self._worker_job.run(worker.run)
            return worker
        if not function.recorder and self.scenarios.typed(function) == Launch():
            self._worker_job.run(partial(analysis_worker.count_accesses, function))
        return None

    @property
    def early_row(self) -> int:
        assert self.function
        assert self.early
        return max(0, min(self._last_rows.get(self.function, 0), len(self.early.listing) - 1))

    def move_early(self, row: int) -> None:
        if self.function:
            self._last_rows[self.function] = row

    def _arrived(self, function: Function, layout: TextLayout | int) -> None:
        if isinstance(layout, int):
            self.opening_row = None if function in self._last_rows else layout
            self._last_rows.setdefault(function, layout)
        elif isinstance(layout, ListingLayout):
            self._loaded(function, layout)
        else:
            self.early = layout
            self.status_changed.emit()

    def _loaded(self, function: Function, layout: ListingLayout) -> None:
        self.scenarios.recordings = {_OWN_FILE: layout.study.recording}
        layout.study = layout.study.under(self.scenarios.build(function, layout.analysis))
        for parameter in self.scenarios.typed(function).parameters:
            if refusal := binding.refusal(layout.analysis, parameter):
                self.said.emit(str(refusal))
        self.cursor.reset(len(layout.listing), self._last_rows.get(function, 0))
        self._update(function, layout, None)
        self._work_ahead(function, has_paused=False)

    def _work_ahead(self, function: Function, has_paused: bool = True) -> None:
        """Only once the views of the open function are filled."""
        document = self.parent()
        if not has_paused or jobs.awaited_under((document and document.parent()) or self):
            self._prefetch_job.run(lambda: cancel.pause(_REST), lambda _: self._work_ahead(function))
        else:
            self.has_rested = True
            self.rested.emit()
            self._prefetch_job.run(lambda: prefetch.around(function))

    def _load_failed(self, error: SassviewError) -> None:
        self._set_status(Status.failed(error), self.function)

    def _set_status(self, status: Status, function: Function | None) -> None:
        if self.layout and self.function:
            self._last_rows[self.function] = self.cursor.row
        self.cursor.reset(0)
        self.rebuilt = False
        self._update(function, None, status)

    def _update(self, function: Function | None, layout: ListingLayout | None, status: Status | None) -> None:
        old_function, old_layout, old_status = self.function, self.layout, self.status
        self.function, self.layout, self.status, self.early = function, layout, status, None
        if status and not status.busy:  # its listing will not come
            self._worker_job.cancel()
        if layout is not old_layout:
            self.code, self.has_rested = kept.latest(layout.analysis) if layout else None, False
        coming = function.recent.known(function.section) if function else None
        shown.hold(self, coming, *(each.analysis for each in (self.previous, layout) if each))
        if function is not old_function:
            self.function_changed.emit()
        if layout is not old_layout:
            self.layout_changed.emit()
        if status is not old_status:
            self.status_changed.emit()
