"""Runs a program under cuda-gdb when the user asks for that, and hands each stop to the tab."""

import os
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase, QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from sassview.binary.triple import Triple
from sassview.errors import SassviewError, SelectionError
from sassview.gui.recordings.stop_view import StopView
from sassview.gui.state.document import Document
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_stop import Shown, prepared
from sassview.gui.widgets import boxes
from sassview.gui.widgets.buttons import button
from sassview.model.recordings.crash import Waiting
from sassview.model.recordings.live import Breakpoint, Live, Stop, finder
from sassview.toolchain import shell
from sassview.toolchain.gdb import Gdb, RefusedError

_KEPT_LINES = 5000
_READY = (
    "Check the command, and press Run. To attach, give a process id in its place. "
    "F9 sets a breakpoint at the cursor, for the block and thread in the fields."
)


class Debugger(QWidget):
    """The buttons, in the drawer's bar. `output` is a pane of its own."""

    _printed = Signal(str)  # from the thread that reads the program's terminal

    def __init__(self, document: Document, view: StopView) -> None:
        super().__init__()
        self._document, self._stop, self._view = document, document.stop, view
        self._job, self._closing = Job(self, awaited=False), Job(self, awaited=False)
        self._gdbs: list[Gdb] = []  # the last is in use, if `_live` is set
        self._live: Live | None = None
        self.running = False
        path = document.file.request.path.absolute()
        self.command = QLineEdit(
            shell.join([path]) if os.access(path, os.X_OK) else "",
            placeholderText="The program that uses this code, or a process id",
        )
        self.command.setAccessibleName("Command to run")
        self.command.returnPressed.connect(self.run)
        self.output = QPlainTextEdit(
            readOnly=True, placeholderText="The program's output", maximumBlockCount=_KEPT_LINES
        )
        self.output.setAccessibleName("The program's output")
        self.output.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        actions: dict[str, tuple[Callable[[], object], str]] = {
            "Run": (self.run, "Start the command under cuda-gdb"),
            "Continue": (partial(self.move_on, "continue"), "F8"),
            "Step": (partial(self.move_on, "instruction"), "One instruction (F11)"),
            "Line": (partial(self.move_on, "line"), "One source line (F10)"),
            "To cursor": (self.run_to_cursor, "In this thread (Ctrl+F10)"),
            "Interrupt": (self.interrupt, ""),
            "Stop": (self.stop, "End the debugger. A program that it started ends too"),
        }
        self.buttons = {
            text: button(text, run, "primary" if text == "Run" else "") for text, (run, _) in actions.items()
        }
        for text, (_, tip) in actions.items():
            self.buttons[text].setToolTip(tip)
        self.setLayout(boxes.row(self.command, *self.buttons.values(), None, spacing=4, stretch=self.command))
        self._printed.connect(self._append)
        view.focused.connect(self._focus)
        view.live = lambda: self._live is not None
        self._refresh()
        self._stop.present(None, _READY)

    def _refresh(self) -> None:
        live = self._live is not None
        shown = {
            "Run": not (live or self.running),
            "Interrupt": live and self.running,
            "Stop": live or self.running,
        }
        for text, each in self.buttons.items():
            each.setVisible(shown.get(text, live))
            each.setEnabled(text in shown or not self.running)
        self.command.setVisible(shown["Run"])

    def _append(self, text: str) -> None:
        self.output.moveCursor(QTextCursor.MoveOperation.End)
        self.output.insertPlainText(text)

    def _breakpoints(self) -> list[Breakpoint]:
        return [Breakpoint(*place, *who) for place, who in self._stop.breakpoints.items()]

    def toggle_breakpoint(self) -> None:
        try:
            if (place := self._document.place) and self._stop.breakpoints.pop(place, None) is None:
                self._stop.breakpoints[place] = self._view.coordinates()
        except SassviewError as error:
            self._stop.fail(error)
        self._stop.changed.emit()

    def run(self) -> None:
        binary, points = self._document.file.binary, self._breakpoints()
        if binary is None or self._live or self.running:
            return
        try:
            if not (words := shell.split(self.command.text(), "command")):
                raise SelectionError(
                    "There is no command. Give the program that uses this code, with its arguments."
                )
        except SassviewError as error:
            self._stop.fail(error)
            return
        attach = int(words[0]) if len(words) == 1 and words[0].isdecimal() else None

        def start() -> Stop:
            self._gdbs.append(gdb := Gdb([] if attach else ["--args", *words], None, self._printed.emit))
            self._live = Live(gdb, finder(binary.functions))
            return self._live.start(points, attach)

        self.output.clear()
        self._work(start, "Attaching…" if attach else "Running…")
        self.buttons["Interrupt"].show()

    def move_on(self, how: str, until: Breakpoint | None = None) -> None:
        if self._live and not self.running:
            self._work(
                partial(self._live.move, how, self._breakpoints(), until),
                "Running…" if how == "continue" else "",
            )

    def run_to_cursor(self) -> None:
        snapshot = self._stop.shown.snapshot if self._stop.shown else None
        if place := self._document.place:
            self.move_on(
                "continue",
                Breakpoint(*place, *((snapshot.block, snapshot.thread) if snapshot else (None, None))),
            )

    def _focus(self, block: Triple, thread: Triple, among: Waiting | None) -> None:
        if self._live and not self.running:
            self._work(partial(self._live.focus, block, thread, among), "")

    def interrupt(self) -> None:
        if self._live and self.running:
            self._live.interrupt()

    def _work(self, work: Callable[[], Stop], meanwhile: str) -> None:
        """A step keeps the old values in sight, since it ends at once."""

        def with_values() -> tuple[Stop, Shown | None]:
            stop = work()
            shown = prepared(stop.function, stop.snapshot, stop.fault_row) if stop.function else None
            return stop, shown and shown._replace(cause=stop.cause())

        self.running = True
        if meanwhile:
            self._stop.take_live(None)
            self._stop.present(None, meanwhile)
        self._refresh()
        self._job.run(with_values, self._stopped, self._failed)

    def _stopped(self, found: tuple[Stop, Shown | None]) -> None:
        stop, shown = found
        self.running = False
        if stop.ended:
            self._end()
        self._refresh()
        self._stop.take_live(stop.interruption)
        self._stop.site = stop.waiting
        self._stop.present(shown, stop.reason)

    def _failed(self, error: SassviewError) -> None:
        self.running = False
        if isinstance(error, RefusedError):
            self._stop.fail(error)
        else:
            self._end()
            self._stop.present(None, str(error))
        self._refresh()

    def _end(self) -> None:
        self._job.cancel()
        self._stop.take_live(None)
        self._live, self.running, ending = None, False, list(self._gdbs)
        self._closing.run(lambda: [each.close() for each in ending])  # type: ignore[func-returns-value]

    def stop(self) -> None:
        self._end()
        self._refresh()
        self._stop.present(None, f"Stopped. {_READY}")

    def shut(self) -> None:
        """Call it once the jobs have stopped."""
        for each in self._gdbs:
            each.close()
