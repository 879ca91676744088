"""Drives the real window, off screen. Only probes import this, so that the harness stays small."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer, qInstallMessageHandler

from benchmarks import inputs
from sassview.binary.architecture import Architecture
from sassview.gui.shell.tab import FileTab
from sassview.gui.shell.window import MainWindow
from sassview.gui.startup import launch
from sassview.gui.state import right_of_way
from sassview.gui.state.jobs import Job
from sassview.model.request import Request
from sassview.paint import application


class Driver:
    def __init__(self) -> None:
        qInstallMessageHandler(lambda *_: None)
        self.application = launch.start_application(application.offscreen_arguments())
        self.window = MainWindow("dark", stored=False)
        self.window.resize(1920, 1080)
        self.window.show()
        self.application.processEvents()
        self.stall = 0.0  # the longest that the GUI thread has left a timer waiting

    @property
    def tab(self) -> FileTab:
        assert self.window.tab
        return self.window.tab

    def idle(self) -> bool:
        """Whether the work that is done ahead has ended too."""
        return (
            not self.window.is_opening
            and self.tab.settled
            and not any(job.busy for job in self.tab.findChildren(Job))
        )

    @staticmethod
    def request(path: str, name: str, arch: str | None = None) -> Request:
        return Request(Path(path), name, arch=Architecture.parse(arch or inputs.arch()))

    def open(self, path: str, name: str, arch: str | None = None) -> None:
        self.time(lambda: self.window.open_soon(self.request(path, name, arch)), self.idle)
        assert self.tab.document.current.layout, self.tab.document.current.status

    def time(self, action: Callable[[], object], done: Callable[[], object] | None = None) -> float:
        """Acts, and runs the event loop until `done`, or else until every view is filled and painted."""
        loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        start = last = time.perf_counter()

        def tick() -> None:
            nonlocal last
            self.stall = max(self.stall, time.perf_counter() - last)
            if done() if done else self.tab.settled:
                loop.quit()
            last = time.perf_counter()  # asking is no work of the window's

        timer.timeout.connect(tick)
        timer.start()
        with right_of_way.taken():  # as for a key or a click
            action()
        loop.exec()
        timer.stop()
        self.application.processEvents()
        end = time.perf_counter()
        self.stall = max(self.stall, end - last)
        return end - start
