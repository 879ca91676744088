"""Loads pyqtgraph a few milliseconds at a time, since all at once would stall the window.

PySide crashes if one thread makes a Qt class while another runs Qt. So the thread that loads it runs
only while the GUI thread waits for it.
"""

import functools
import importlib
import sys
import threading
import time
from contextlib import suppress
from types import FrameType

from PySide6 import QtCore, QtGui, QtWidgets

from sassview.gui.state import right_of_way
from sassview.toolchain import cancel

_SLICE, _BETWEEN = 0.008, 4  # seconds; milliseconds
_is_loaded = threading.Event()


class _Loader:
    def __init__(self) -> None:
        self._go, self._back, self._end = threading.Semaphore(0), threading.Semaphore(0), 0.0
        threading.Thread(target=self._load, daemon=True).start()

    def step(self) -> None:
        if not _is_loaded.is_set():
            self._end = time.monotonic() + _SLICE
            with right_of_way.taken():
                self._go.release()
                self._back.acquire()

    def go_on(self) -> None:
        self.step()
        if not _is_loaded.is_set():
            QtCore.QTimer.singleShot(_BETWEEN, self.go_on)

    def _pause(self) -> None:
        if time.monotonic() > self._end:
            self._back.release()
            self._go.acquire()

    def _before_each_module(self, frame: FrameType, *_: object) -> None:
        if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__", "").startswith("pyqtgraph"):
            self._pause()

    def _load(self) -> None:
        self._go.acquire()
        with suppress(Exception):  # a plot's own import meets it again
            for module in (QtCore, QtGui, QtWidgets):  # pyqtgraph would have PySide make all classes at once
                for name in dir(module):
                    getattr(module, name)
                    self._pause()
            sys.settrace(self._before_each_module)
            importlib.import_module("pyqtgraph")
        _is_loaded.set()
        self._back.release()


@functools.cache
def _loader() -> _Loader:
    loader = _Loader()
    QtCore.QTimer.singleShot(_BETWEEN, loader.go_on)
    return loader


def begin() -> None:
    _loader()


def finish() -> None:
    while not _is_loaded.is_set():
        _loader().step()


def wait() -> None:
    """For a job, after `begin`."""
    while not _is_loaded.is_set():
        cancel.pause(0.01)
