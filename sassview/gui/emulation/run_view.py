"""The view of a run: the launch, what was found, and the stepper of dumps and of cuda-gdb."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QProgressBar, QSlider, QWidget

from sassview.gui.emulation import run_page
from sassview.gui.emulation.runner import Runner
from sassview.gui.emulation.shared_picture import SharedPicture
from sassview.gui.recordings.stop_view import StopView
from sassview.gui.state.document import Document
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes, labels
from sassview.gui.widgets.buttons import button
from sassview.gui.widgets.launch_bar import LaunchBar
from sassview.gui.widgets.page import Page
from sassview.model.scenario import scenario
from sassview.model.scenario.launch import Launch, merged

_MOVES = {
    "⇤": ("continue", -1, "Back to a breakpoint (Shift+F8)"),
    "‹ Line": ("line", -1, "Back one source line (Shift+F10)"),
    "‹ Step": ("instruction", -1, "Back one instruction (Shift+F11)"),
    "Step ›": ("instruction", 1, "One instruction (F11)"),
    "Line ›": ("line", 1, "One source line (F10)"),
    "⇥": ("continue", 1, "On to a breakpoint (F8). F9 sets one"),
}


class RunView(QWidget):
    """It takes the same commands as the debugger."""

    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__()
        self._document, self.runner, self.launch = document, Runner(document), LaunchBar(document.current)
        self.threads, self.picture = StopView(document, preferences, self._story), SharedPicture(preferences)
        self.threads.live = lambda: True
        self.threads.addWidget(self.picture)
        self.threads.setSizes([4200, 1900, 1900, 2000])
        self.start, self.progress = (
            button("Run", self._run_or_cancel, "primary"),
            QProgressBar(textVisible=False),
        )
        self.start.setToolTip("Run it on the CPU (Ctrl+Enter)")
        self.buttons = {
            text: button(text, partial(self.move_on, how, way)) for text, (how, way, _) in _MOVES.items()
        }
        self.time, self.place = (
            QSlider(Qt.Orientation.Horizontal),
            labels.label(name="muted"),
        )
        self.watch = QLineEdit(placeholderText="out[5]")
        self.watch.setFixedWidth(104)
        self.progress.setMaximumWidth(160)
        self.time.setMinimumWidth(60)
        self.watch.setToolTip("out[5], out+20 or shared+0x400. Enter goes to the next write, by any thread")
        self.writes = [button(text, partial(self._to_write, way)) for text, way in (("‹", -1), ("›", 1))]
        tips = [tip for *_, tip in _MOVES.values()] + ["The last write before this", "The next write"]
        for each, tip in zip([*self.buttons.values(), *self.writes], tips, strict=True):
            each.setToolTip(tip)
            each.setAccessibleName(tip)
            each.setStyleSheet("padding-left: 8px; padding-right: 8px; min-width: 0")
        for widget, name in (
            (self.time, "Step of the thread"),
            (self.watch, "Address to watch"),
            (self.progress, "Progress"),
        ):
            widget.setAccessibleName(name)
        self._stepping, self._watching, self.controls = QWidget(), QWidget(), QWidget()
        stepping = (*self.buttons.values(), self.time, self.place, self.threads.controls)
        self._stepping.setLayout(boxes.row(*stepping, spacing=4, stretch=self.time))
        self._watching.setLayout(
            boxes.row(labels.label("Watch", "muted"), self.watch, *self.writes, spacing=4)
        )
        self.launch.row.addWidget(self._watching)
        bar = boxes.row(self.start, self.progress, self._stepping, None, spacing=8)
        bar.setStretchFactor(self._stepping, 100)
        self.controls.setLayout(bar)
        self.setLayout(boxes.column(self.launch, self.threads, stretch=self.threads))
        self.launch.entered.connect(self.run)
        self.runner.ran.connect(self.launch.keep)
        self.runner.changed.connect(self._refresh)
        self.runner.job.progressed.connect(self._progress)
        self.time.valueChanged.connect(self.runner.seek)
        self.watch.returnPressed.connect(partial(self._to_write, 1))
        self.picture.clicked.connect(self._watch_shared)
        self.threads.focused.connect(lambda block, thread, _: self.runner.focus(block, thread))
        self.threads.story.followed.connect(self._open)
        self._refresh()

    def run(self) -> None:
        current, function = self._document.current, self._document.current.function
        if function is None or (study := current.study) is None:
            return
        gpu, recording = Launch(gpu=current.scenarios.typed(function).gpu), study.recording
        self.launch.take()
        self.progress.setRange(0, 0)
        self.runner.run(
            self.launch.read,
            lambda given: scenario.build(function.section, merged(given, gpu), None, recording).launch,
        )

    def _run_or_cancel(self) -> None:
        (self.runner.end if self.runner.running else self.run)()

    def _progress(self, share: float) -> None:
        self.progress.setRange(0, 1000 * bool(share))
        self.progress.setValue(int(1000 * share))

    def _refresh(self) -> None:
        runner, position = self.runner, self.runner.position
        self.start.setText("Cancel" if runner.running else "Run")
        self.progress.setVisible(runner.running)
        for each in (self._stepping, self._watching):
            each.setVisible(position is not None)
        if position:
            with QSignalBlocker(self.time):
                self.time.setRange(0, position.steps - 1)
                if not self.time.isSliderDown():
                    self.time.setValue(position.step)
            self.place.setText(f"{position.step + 1:,} of {position.steps:,}  ")
        self.launch.last_run = runner.result.scenario if runner.result else None
        if self.launch.last_run:
            self.launch.suggest(self.launch.last_run)
        self.picture.present(runner.shared)
        self.threads.story.refresh()

    def _story(self) -> Callable[[Page], None]:
        runner, function, stop = self.runner, self._document.current.function, self._document.stop
        snapshot = runner.position.snapshot if runner.position else None
        function = function if self._document.current.layout else None
        message = runner.message or stop.message * bool(runner.position)
        return partial(run_page.describe, runner.result, runner.hazard, snapshot, message, function)

    def _open(self, kind: str, at: str) -> None:
        for each in (
            self.runner.result.hazards[int(at) :][:1] if self.runner.result and kind == "hazard" else ()
        ):
            self.runner.open(each)

    def _to_write(self, direction: int) -> None:
        self.runner.to_write(self.watch.text().strip(), direction)

    def _watch_shared(self, address: int) -> None:
        self.watch.setText(f"shared+{address:#x}")
        self._to_write(
            -1
            if self.picture.words and self.picture.words.written[(address - self.picture.words.first) // 4]
            else 1
        )

    def toggle_breakpoint(self) -> None:
        stop = self._document.stop
        if (place := self._document.place) and stop.breakpoints.pop(place, None) is None:
            stop.breakpoints[place] = None, None
        stop.changed.emit()

    def move_on(self, how: str, direction: int = 1) -> None:
        self.runner.move_on(how, direction)

    def run_to_cursor(self) -> None:
        self.runner.move_on("continue", until=self._document.place)

    def interrupt(self) -> None:
        if self.runner.running:
            self.runner.end()

    def stop(self) -> None:
        self.runner.end()
