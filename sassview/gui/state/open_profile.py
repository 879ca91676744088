"""The profile of a tab: that of its own file, or one that the user has attached."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from sassview.errors import InputError, SassviewError, ToolError
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_file import OpenFile
from sassview.gui.state.open_function import OpenFunction
from sassview.model.binary import Binary
from sassview.model.function import Function
from sassview.model.scenario.scenario import Recording

_COLUMNS = ("samples", "blame")


class OpenProfile(QObject):
    """Gives each function that is opened the counts of the chosen launch, or else of its own first."""

    opened = Signal()  # `source` is another
    changed = Signal()  # `launch` or `message`

    def __init__(self, parent: QObject, file: OpenFile, current: OpenFunction) -> None:
        super().__init__(parent)
        self._file, self._current = file, current
        self.source: Binary | None = None
        self.launch: int | None = None  # whose counts are in sight
        self.message = ""  # why there are none
        self._wanted: int | None = None
        self._attached: list[Binary] = []  # jobs may still read an earlier one
        self._job, self._choice_job = Job(self), Job(self)
        file.binary_changed.connect(self._take_own)
        current.layout_changed.connect(self._measure)

    def _take_own(self) -> None:
        if self._file.binary and self._file.binary.launches:
            self._set_source(self._file.binary)

    def _set_source(self, source: Binary) -> None:
        self.source, self._wanted = source, None
        self.opened.emit()

    def attach(self, path: Path) -> None:
        def work() -> Binary:
            if (binary := Binary(path)).launches:
                return binary
            binary.close()
            raise InputError(
                f"{path.name} is no profile. Choose a .ncu-rep file, or its source page saved as CSV."
            )

        def done(binary: Binary) -> None:
            self._attached.append(binary)
            self._set_source(binary)
            self._measure()

        self._choice_job.run(work, done, lambda error: self._file.said.emit(str(error)))

    def choose(self, launch: int) -> None:
        """Opens its kernel, unless the function in sight is part of it."""
        source, binary, function = self.source, self._file.binary, self._current.function
        if not (source and binary):
            return

        def work() -> Function:
            from sassview.model.recordings import launches

            assert source.profiled
            chosen, own = source.launches[launch], source.functions()
            kernel = source.profiled.code(chosen, own)[0]
            others = (
                [kernel]
                if source is binary
                else binary.functions(arch=function.section.arch.plain if function else None)
            )
            found = (
                each for each in others if launches.counterpart(source.profiled, chosen, own, each) is kernel
            )
            if (same := next(found, None)) is None:
                raise InputError(
                    f"{binary.path.name} does not have the kernel of launch {launch}. "
                    "Open the profile itself."
                )
            return same

        def done(kernel: Function) -> None:
            self._wanted, shown = launch, kernel is self._current.function
            self._current.show(kernel)
            if shown:
                self._measure()

        self._choice_job.run(work, done, self._fail)

    def _measure(self) -> None:
        source, function, wanted = self.source, self._current.function, self._wanted
        self._job.cancel()
        if not (source and function and self._current.layout):
            return

        def work() -> tuple[int, Recording, str]:
            from sassview.model.recordings import launches, profile

            assert source.profiled
            own = source.functions()
            fits = wanted is not None and launches.counterpart(
                source.profiled, source.launches[wanted], own, function
            )
            if (launch := source.launches[wanted or 0] if fits else source.launch_for(function)) is None:
                raise InputError("The profile has no launch of this function. Choose one on the left.")
            try:
                recording = source.profile(launch.id, function).study.recording
            except (ToolError, InputError) as error:
                if source is not self._file.binary:  # it may be of another build
                    raise
                return launch.id, Recording(profile.launch_of(launch)), str(error)
            sampled = recording.measured and "samples" in recording.measured.counts
            return launch.id, recording, "" if sampled else profile.NO_SAMPLES

        self._job.run(work, lambda found: self._show(*found), self._fail)

    def _show(self, launch: int | None, recording: Recording, message: str) -> None:
        self.launch, self.message = launch, message
        self._current.set_recording(self, recording)
        self._current.lend_columns(self, () if message else _COLUMNS)
        self.changed.emit()

    def _fail(self, error: SassviewError) -> None:
        self._show(None, Recording(), str(error))

    def shut(self) -> None:
        for binary in self._attached:
            binary.close()
