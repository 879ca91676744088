import threading

import pytest
from PySide6.QtCore import QObject

from sassview.gui.state import jobs
from sassview.gui.state.pseudo import PseudoLines
from sassview.model.pseudo.code import Code
from support.sass import analyse


@pytest.mark.parametrize("near", [(), (2,)])
def test_lines_that_another_job_has_written_arrive_too(qtbot, monkeypatch, near):
    code, owner = Code(analyse("MOV R2, 0x1\n@P0 EXIT\nEXIT")), QObject()
    lines, written = PseudoLines(owner), threading.Event()
    monkeypatch.setattr(code, "wait", lambda: threading.current_thread().daemon and written.wait())
    lines.take(code)
    lines.want([0, 1], near)
    with qtbot.waitSignal(lines.arrived):
        code.line(0)
        written.set()
    jobs.shut(owner)


def test_it_is_pending_until_the_lines_in_sight_have_come(qtbot, monkeypatch):
    code, owner = Code(analyse("MOV R2, 0x1\nEXIT")), QObject()
    lines, go = PseudoLines(owner), threading.Event()
    monkeypatch.setattr(code, "wait", go.wait)
    lines.take(code)
    lines.want([0])
    is_pending = lines.is_pending
    with qtbot.waitSignal(lines.arrived):
        go.set()
    assert (is_pending, lines.is_pending) == (True, False)
    jobs.shut(owner)
