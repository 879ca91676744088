import shutil

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog

from sassview.gui.shell.window import MainWindow
from sassview.gui.state.jobs import Job
from sassview.model.request import Request
from sassview.storage import settings
from support import build
from support.window import command, open_file, opened, settle


def test_first_screen_shows_code_of_the_newest_architecture(qtbot, window, program):
    tab = open_file(qtbot, window, program)
    assert tab.document.current.function.arch == "sm_90"
    assert tab.code.listing.view.isVisible()
    assert tab.functions.model.rows[tab.functions.table.currentIndex().row()] is tab.document.current.function


def test_dialog_drop_and_recent_files_each_open_a_file(qtbot, window, program, tmp_path, monkeypatch):
    asked, dropped = (shutil.copy(program, tmp_path / name) for name in ("a b", "核 函数.txt"))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(asked)], ""))
    command(window, "Open…")
    assert opened(qtbot, window).document.current.layout
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(dropped))])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *keys))
    assert opened(qtbot, window).document.file.request.path == dropped

    later = MainWindow()
    qtbot.addWidget(later)
    later.menus.recent.aboutToShow.emit()
    assert [action.text() for action in later.menus.recent.actions()] == [str(dropped), str(asked)]
    later.menus.recent.actions()[1].trigger()
    assert opened(qtbot, later).document.current.layout


def test_a_file_asked_for_twice_has_one_tab_and_closing_meanwhile_leaves_no_job(qtbot, window, program):
    window.open_soon(Request(program))
    assert opened(qtbot, window).document.current.layout
    window.open_soon(Request(program))
    opened(qtbot, window)
    assert len(window.all_tabs) == 1
    window.open_soon(Request(program, "nested"))
    window._step()
    assert len(window.all_tabs) == 1
    window.close()
    assert not window.is_opening
    assert not any(job._ended and not job._ended.is_set() for job in window.findChildren(Job))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "does not exist"),
        (lambda: b"", "is empty"),
        (lambda: b"\x89PNG" + bytes(99), "not a kind of file"),
        (lambda: build.nvcc("basic.cu", "-cubin").read_bytes()[:3000], "truncated"),
        (lambda: build.host("host_only.cpp").read_bytes(), "no device code"),
    ],
)
def test_bad_input_is_explained_in_place_and_the_window_goes_on(
    qtbot, window, program, tmp_path, content, words
):
    if content:
        (tmp_path / "input").write_bytes(content())
    tab = open_file(qtbot, window, tmp_path / "input")
    assert tab.code.notice.isVisible()
    assert words in tab.code.notice.message.text()
    assert open_file(qtbot, window, program).document.current.layout


def test_failing_tool_is_named_and_a_second_try_works(qtbot, window, program, tmp_path, monkeypatch):
    tool = tmp_path / "nvdisasm"
    tool.write_text(
        '#!/bin/sh\ncase "$1" in --version) echo "release 13.0, V13.0.1";; --help) echo "\'SM90\'";;\n'
        '*) echo "nvdisasm fatal : <b>no luck</b>" >&2; exit 1;; esac\n'
    )
    tool.chmod(0o755)
    monkeypatch.setenv("SASSVIEW_TOOLS", str(tmp_path))
    tab = open_file(qtbot, window, program, "nested")
    assert "<b>no luck</b>" in tab.code.notice.message.text()
    assert tab.code.notice.message.textFormat() is Qt.TextFormat.PlainText
    monkeypatch.delenv("SASSVIEW_TOOLS")
    tab.document.retry()
    assert settle(qtbot, tab).code.listing.view.isVisible()


def test_an_open_source_takes_new_flags_and_architecture(qtbot, window, tmp_path):
    (path := tmp_path / "k.cu").write_text("__global__ void k(int* p) { *p ^= VALUE; }\n")
    tab = open_file(qtbot, window, path, arch="86", flags="-DVALUE=0x111")
    assert open_file(qtbot, window, path, arch="90", flags="-DVALUE=0x222") is tab
    current = tab.document.current
    assert (current.function.arch, tab.compile_bar.flags.text()) == ("sm_90", "-DVALUE=0x222")
    assert any("0x222" in instruction.text for instruction in current.layout.listing.instructions)


def test_an_open_binary_takes_a_new_architecture(qtbot, window, program, tab):
    assert open_file(qtbot, window, program, arch="80") is tab
    assert (tab.document.current.function.name, tab.document.current.function.arch) == ("nested", "sm_80")


def test_unreadable_settings_are_announced(qtbot):
    settings.path().mkdir(parents=True)
    qtbot.addWidget(window := MainWindow("light"))
    window.show()
    qtbot.waitUntil(window.toast.isVisible)
    assert "Settings: Cannot read" in window.toast.text()
