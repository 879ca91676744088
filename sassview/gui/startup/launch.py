"""Starts the application."""

import logging
import os
import threading
from collections.abc import Sized
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer, Signal, qInstallMessageHandler
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from sassview.errors import OutputError
from sassview.features.export import output
from sassview.gui.shell.tab import FileTab
from sassview.gui.shell.window import MainWindow
from sassview.gui.startup import error_report, garbage, interrupts, turns
from sassview.gui.startup.instance import ACTIVATION, Instance, Message
from sassview.gui.state import threads
from sassview.model import prefetch
from sassview.model.request import Request
from sassview.paint import application
from sassview.paint.export import picture

_LAYOUT_DEPTH = 8


def start_application(arguments: list[str]) -> QApplication:
    prefetch.switch_threads_often()
    existing = QApplication.instance()
    made = existing if isinstance(existing, QApplication) else QApplication(arguments)
    if made is not existing:
        garbage.Collector(made)
        turns.between_imports()
        threads.prepare()
    made.setApplicationName("sassview")
    return made


class _Receiver(QObject):
    """Opens what later starts hand over, on the GUI thread."""

    received = Signal(object, object)

    def __init__(self, window: MainWindow, instance: Instance) -> None:
        super().__init__(window)
        self._window, self._instance = window, instance
        self.received.connect(self._open, Qt.ConnectionType.QueuedConnection)
        self.timer = QTimer(self, interval=1000)
        self.timer.timeout.connect(self.serve)

    def serve(self) -> None:
        """Receives files from now on, or else from when the window that does has closed."""
        if self._instance.claim():
            self.timer.stop()
            self._instance.serve(self.received.emit)
        else:
            self.timer.start()

    def _open(self, message: Message, taken: threading.Event) -> None:
        requests = [Request.from_fields(fields) for fields in message["requests"]]
        taken.set()
        for request in requests:
            self._window.open_soon(request)
        if message["token"]:
            os.environ[ACTIVATION] = message["token"]
        self._window.setWindowState(self._window.windowState() & ~Qt.WindowState.WindowMinimized)
        self._window.raise_()
        self._window.activateWindow()


def run(requests: list[Request], theme: str | None, instance: Instance, launcher: str) -> int:
    log = error_report.start_log()
    QApplication.setDesktopFileName(launcher)
    made = start_application(["sassview"])
    with interrupts.ending_the_loop():
        window = MainWindow(theme)
        error_report.Report(window, log).catch_errors()
        try:
            for request in requests:
                window.open(request)
            window.show()
            turns.OnInput(window)
            _Receiver(window, instance).serve()
            return made.exec()
        finally:
            instance.close()
            if window.isVisible():  # a signal ended the loop
                window.close()


def settle(tabs: list[FileTab], interrupted: Sized = ()) -> None:
    """Runs the event loop until every view is filled."""
    QApplication.processEvents()
    waking = QTimer(interval=50)  # for Ctrl-C
    waking.start()
    while not interrupted and not all(tab.settled for tab in tabs if isValid(tab)):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def screenshot(requests: list[Request], theme: str | None, path: Path, size: tuple[int, int]) -> None:
    if path.suffix.lower() != ".png":
        raise OutputError(f"A screenshot is a PNG. End {path.name} with .png.")
    output.refuse_input(path, *(request.path for request in requests))
    qInstallMessageHandler(lambda _kind, _context, message: logging.getLogger("sassview").debug(message))
    start_application(application.offscreen_arguments())
    with interrupts.put_off() as interrupted:
        window = MainWindow(theme, stored=False)
        window.resize(*size)
        try:
            tabs = [window.open(request) for request in requests]
            window.show()
            settle(tabs, interrupted)
            if interrupted:
                return
            for tab in window.all_tabs:  # a log's own tab closes once another has taken it
                if tab.document.current.status and tab.document.current.status.error:
                    raise tab.document.current.status.error
            for _ in range(_LAYOUT_DEPTH):  # each pass takes a changed size one layout up
                QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            image = window.grab().toImage()
        finally:
            window.close()
    picture.save_png(image, path)
