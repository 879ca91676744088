"""Starts Qt for painting without a window."""

import sys

from PySide6.QtGui import QGuiApplication


def offscreen_arguments() -> list[str]:
    # Windows always has a display, and its offscreen plugin finds no fonts.
    return ["sassview"] if sys.platform == "win32" else ["sassview", "-platform", "offscreen"]


def ensure() -> None:
    if QGuiApplication.instance() is None:
        QGuiApplication(offscreen_arguments())
