"""Drives the real window."""

from sassview.binary.architecture import Architecture
from sassview.model.request import Request

PATIENCE = 60_000  # milliseconds; only a failing test waits this long


def settle(qtbot, tab):
    qtbot.wait(1)
    qtbot.waitUntil(lambda: tab.settled, timeout=PATIENCE)
    return tab


def opened(qtbot, window):
    """The tab that a click or a command has asked for."""
    qtbot.waitUntil(lambda: not window.is_opening, timeout=PATIENCE)
    return settle(qtbot, window.tab)


def open_file(qtbot, window, path, name=None, arch=None, **request):
    return settle(qtbot, window.open(Request(path, name, arch=arch and Architecture.parse(arch), **request)))


def command(window, text):
    """Triggers the menu entry with this text."""
    [action] = [a for a in window.menus.actions.values() if a.text().replace("&", "") == text]
    assert action.isEnabled()
    action.trigger()


def row_of(tab, text):
    return next(
        row for row, i in enumerate(tab.document.current.layout.listing.instructions) if text in i.text
    )
