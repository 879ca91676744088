from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from PySide6.QtCore import QObject, Qt

from sassview.gui.startup import garbage

ACTIVE, AWAY = Qt.ApplicationState.ApplicationActive, Qt.ApplicationState.ApplicationInactive


@pytest.mark.parametrize(
    ("looks", "searches"),
    [
        ([(ACTIVE, 9_000_000)] * 20, 0),
        ([(AWAY, 9_000_000)] * 5, 0),
        ([(AWAY, 9_000_000)] * 20, 1),
        ([(AWAY, 1_000_000)] * 20, 0),
        (([(AWAY, 9_000_000)] * 5 + [(ACTIVE, 9_000_000)]) * 3, 0),
        ([(AWAY, 9_000_000 + 10_000 * each) for each in range(20)], 0),
        ([(ACTIVE, 21_000_000)] * 20, 1),
    ],
)
def test_all_is_searched_only_while_nobody_waits_or_once_memory_runs_away(monkeypatch, looks, searches):
    python, application = MagicMock(), QObject()
    monkeypatch.setattr(garbage, "gc", python)
    collector = garbage.Collector(application)
    for state, blocks in looks:
        application.applicationState = lambda state=state: state
        monkeypatch.setattr(garbage, "sys", SimpleNamespace(getallocatedblocks=lambda blocks=blocks: blocks))
        collector.look()
    assert python.collect.call_count == searches
