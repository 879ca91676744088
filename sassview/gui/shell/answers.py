"""The views that open in a tab's drawer. Each is made, and its modules loaded, when it is first asked for."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt

from sassview.features.report import hot_spots
from sassview.gui.shell.code_area import CodeArea
from sassview.gui.state.document import Document
from sassview.gui.state.jobs import Job
from sassview.gui.state.preferences import Preferences
from sassview.toolchain import shell

if TYPE_CHECKING:
    from sassview.gui.emulation.run_view import RunView
    from sassview.gui.estimates.access_view import AccessView
    from sassview.gui.estimates.sweep_view import SweepView
    from sassview.gui.estimates.timeline import Timeline
    from sassview.gui.recordings.debugger import Debugger
    from sassview.gui.recordings.profile_view import ProfileView
    from sassview.gui.recordings.stop_view import StopView
    from sassview.gui.references.references_view import ReferencesView


class Answers(QObject):
    """The references, timeline, access, sweep, profile, crash, emulator and debugger of one tab."""

    def __init__(self, document: Document, code: CodeArea, preferences: Preferences) -> None:
        super().__init__(document)
        self._document, self._code, self._preferences, self._job = document, code, preferences, Job(self)
        document.profile.opened.connect(self.show_profile)
        document.profile.changed.connect(self._show_culprit)
        document.stop.opened.connect(self.show_crash)
        document.stop.replay_wanted.connect(self.replay)
        for signal in (document.stop.changed, document.current.layout_changed):
            signal.connect(self._show_values)
        if document.file.request.run is not None:
            document.file.opened.connect(self._run_as_asked, Qt.ConnectionType.SingleShotConnection)

    @cached_property
    def references(self) -> "ReferencesView":
        from sassview.gui.references.references_view import ReferencesView

        view = ReferencesView(self._document, self._preferences)
        view.dismissed.connect(self._code.drawer.dismiss)
        return view

    def show_references(self, *, whole: bool = False) -> None:
        """Of what the cursor points at, or of the `whole` function."""
        (self.references.of_function if whole else self.references.of_cursor)()
        self._code.present("Cross-references", self.references, self.references.controls)
        self.references.setFocus()

    @cached_property
    def timeline(self) -> "Timeline":
        from sassview.gui.estimates.timeline import Timeline

        return Timeline(self._document.current, self._preferences)

    def show_timeline(self) -> None:
        from sassview.model.estimates import timing

        layout, cursor = self._document.current.layout, self._document.cursor
        main = layout.study.main_loop if layout else None
        if layout and main and timing.loop_at(layout.analysis, cursor.row) is None:
            cursor.jump(main.row)
        self._code.present("Timeline", self.timeline, self.timeline.controls)

    @cached_property
    def access(self) -> "AccessView":
        from sassview.gui.estimates.access_view import AccessView

        return AccessView(self._document.current, self._preferences)

    def show_access(self) -> None:
        self._code.present("Access", self.access, self.access.controls)

    @cached_property
    def sweep(self) -> "SweepView":
        from sassview.gui.estimates.sweep_view import SweepView

        view = SweepView(self._document, self._preferences)
        view.compared.connect(lambda label, load: self._code.compare.with_study(label, load))
        return view

    def show_sweep(self) -> None:
        self._code.present("Sweep", self.sweep, self.sweep.controls)
        self.sweep.registers.setFocus()

    @cached_property
    def profile(self) -> "ProfileView":
        from sassview.gui.recordings.profile_view import ProfileView

        view = ProfileView(self._document, self._preferences)
        view.compared.connect(lambda label, load: self._code.compare.with_study(label, load))
        return view

    def show_profile(self) -> None:
        self._code.present("Profile", self.profile, self.profile.controls)

    def _show_culprit(self) -> None:
        """A launch opens at the instruction that is most to blame."""
        layout, cursor = self._document.current.layout, self._document.cursor

        def go(found: list[hot_spots.Culprit]) -> None:
            if found and layout is self._document.current.layout and not cursor.row:
                cursor.move(found[0].row, jump=True)

        if layout:
            self._job.run(lambda: hot_spots.culprits(layout.study, 1), go)

    @cached_property
    def stop(self) -> "StopView":
        from sassview.gui.recordings.stop_view import StopView

        return StopView(self._document, self._preferences)

    def show_crash(self) -> None:
        stop = self._document.stop
        if (
            "run" in vars(self) and self.run.runner.position and stop.site
        ):  # the replay has the thread in sight
            self.run.runner.end()
            stop.choose(stop.site)
        self._code.present("Crash", self.stop, self.stop.controls)

    def replay(self) -> None:
        """The block in sight, from the place in sight."""
        stop = self._document.stop
        own = stop.shown.snapshot if stop.shown else None
        if (crash := stop.crash) and (site := stop.site or next(iter(stop.places), None)):
            self.show_run().runner.replay(
                lambda: crash.replay(site, *((own.block, own.thread) if own else ()))
            )

    def _show_values(self) -> None:
        self._code.listing.view.set_values(self._document.stop.notes())

    @cached_property
    def debugger(self) -> "Debugger":
        from sassview.gui.recordings.debugger import Debugger

        debugger = Debugger(self._document, self.stop)
        self.stop.bar.insertWidget(0, debugger, 1)
        self.stop.addWidget(debugger.output)
        self.stop.setSizes([3600, 2200, 2000, 2200])
        return debugger

    def show_debugger(self) -> "Debugger":
        if not ("debugger" in vars(self) and self.stop.isVisible()):
            _ = self.debugger
            self._code.present("Debug", self.stop, self.stop.controls)
        return self.debugger

    @cached_property
    def run(self) -> "RunView":
        from sassview.gui.emulation.run_view import RunView

        return RunView(self._document, self._preferences)

    def show_run(self) -> "RunView":
        if not ("run" in vars(self) and self.run.isVisible()):
            self._code.present("Emulator", self.run, self.run.controls)
        return self.run

    def stepper(self) -> "RunView | Debugger":
        """The emulator while it is in sight or has a thread, and else cuda-gdb."""
        in_use = "run" in vars(self) and (self.run.isVisible() or self.run.runner.position)
        debugs = "debugger" in vars(self) and self.stop.isVisible()
        return self.show_run() if in_use and not debugs else self.show_debugger()

    def _run_as_asked(self) -> None:
        """`sassview debug --run` has the command in the user's own words."""
        request = self._document.file.request
        self.show_debugger().command.setText(shell.join([request.path, *(request.run or ())]))
        self.debugger.run()

    def shut(self) -> None:
        if "debugger" in vars(self):
            self.debugger.shut()
