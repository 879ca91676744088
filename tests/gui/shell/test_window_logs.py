"""Where a log goes that is opened beside another file."""

import pytest

from sassview.model.request import Request
from support import logs, recorded
from support.window import PATIENCE, open_file, settle


@pytest.mark.parametrize("front", ["crashes/overrun.core", "crashes/null.core", "logs/logged.cubin"])
def test_a_log_gets_its_own_tab_beside_a_dump_or_an_unrelated_program(front, qtbot, window):
    first = open_file(qtbot, window, recorded.file(front))
    before = list(first.document.stop.faults)
    second = open_file(qtbot, window, recorded.crash("memcheck.log"))
    settle(qtbot, first)
    assert (window.all_tabs, window.tab) == ([first, second], second)
    assert first.document.stop.faults == before
    assert "Invalid __global__ write" in second.answers.stop.story.toPlainText()


@pytest.mark.parametrize(
    ("name", "address"), [("race.log", 0xF0), ("listed.gdb", 0x110), ("stuck.gdb", 0x100)]
)
def test_a_log_opened_with_its_program_shows_its_place_there(name, address, qtbot, window):
    tab = window.open(Request(logs.cubin()))
    window.open(Request(recorded.file(f"logs/{name}")))
    qtbot.waitUntil(
        lambda: window.all_tabs == [tab] and tab.document.stop.shown is not None, timeout=PATIENCE
    )
    settle(qtbot, tab)
    assert tab.document.current.layout.listing.addresses[tab.document.cursor.row] == address


def test_a_log_with_no_offset_marks_the_rows_of_its_line(qtbot, window, tmp_path):
    (log := tmp_path / "log").write_text(
        "========= Stack overflow\n=========     at recursive in logged.cu:56"
    )
    tab = open_file(qtbot, window, logs.cubin())
    window.open(Request(log))
    qtbot.waitUntil(
        lambda: window.all_tabs == [tab] and tab.document.stop.shown is not None, timeout=PATIENCE
    )
    layout = settle(qtbot, tab).document.current.layout
    rows = [row for row, chain in enumerate(layout.listing.sources) if chain and chain[0].line == 56]
    assert [row for row, _ in layout.study.recording.faults] == rows
    assert tab.document.cursor.row == rows[0]
