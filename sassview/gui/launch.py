"""Starts the application."""

import gc
import logging
import os
import sys
import time
from pathlib import Path

from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from sassview.api import output
from sassview.api.request import Request
from sassview.errors import OutputError, SassviewError
from sassview.gui.tab import FileTab
from sassview.gui.window import MainWindow
from sassview.paint import application, picture


def start_application(arguments: list[str]) -> QApplication:
    # Most calls into Qt hand the interpreter to a busy job for this long, and a frame makes hundreds.
    sys.setswitchinterval(0.0001)
    if not gc.get_freeze_count():
        gc.freeze()  # a full collection stops every thread, so it is spared what the imports made
    existing = QApplication.instance()
    made = existing if isinstance(existing, QApplication) else QApplication(arguments)
    made.setApplicationName("sassview")
    return made


def run(requests: list[Request], theme: str | None) -> int:
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise SassviewError(
            "There is no display for the window. Use --screenshot OUT.png, or see `sassview --help`."
        )
    made = start_application(["sassview"])
    window = MainWindow(theme)
    window.show()
    for request in requests:
        window.open(request)
    return made.exec()


def settle(tabs: list[FileTab]) -> None:
    """Runs the event loop until every view is filled."""
    QApplication.processEvents()
    while not all(tab.settled for tab in tabs):
        time.sleep(0.005)
        QApplication.processEvents()


def screenshot(requests: list[Request], theme: str | None, path: Path, size: tuple[int, int]) -> None:
    if path.suffix.lower() != ".png":
        raise OutputError(f"A screenshot is a PNG. End {path.name} with .png.")
    output.refuse_input(path, *(request.path for request in requests))
    qInstallMessageHandler(lambda _kind, _context, message: logging.getLogger("sassview").debug(message))
    start_application(application.offscreen_arguments())
    window = MainWindow(theme, stored=False)
    window.resize(*size)
    window.show()
    try:
        tabs = [window.open(request) for request in requests]
        settle(tabs)
        for tab in tabs:
            if tab.document.status and tab.document.status.error:
                raise tab.document.status.error
        picture.save_png(window.grab().toImage(), path)
    finally:
        window.close()
