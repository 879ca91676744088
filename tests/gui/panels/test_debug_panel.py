from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from support.window import command, settle


def test_panel_answers_for_the_chosen_gpu_and_line(qtbot, window, tab):
    command(window, "Why Is My Breakpoint Not Hit?")
    tab.side.panel("Debug").line.setText("basic.cu:1")
    tab.side.panel("Debug").gpu.setCurrentText("sm_75")
    text = settle(qtbot, tab).side.panel("Debug").page.toPlainText()
    assert all(words in text for words in ("no code that sm_75 runs", "built with -lineinfo", "nearest line"))


def test_menu_writes_a_script_for_the_cursor(qtbot, window, tab, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "s"), ""))
    tab.document.cursor.move(5)
    command(window, "Stop Here in cuda-gdb…")
    tab.prompt.text.setText("block 2 thread 7")
    qtbot.keyClick(tab.prompt.text, Qt.Key.Key_Return)
    assert "cuda block 2,0,0 thread 7,0,0" in (tmp_path / "s").read_text()
    assert "$entry + 0x50" in (tmp_path / "s").read_text()


def test_go_to_opens_the_kernel_that_a_sanitizer_names(qtbot, tab):
    tab.navigator.go_to("at void reduce<double>(const T1 *, T1 *, int)+0xa0 in basic.cu:16")
    document = settle(qtbot, tab).document
    assert (document.current.function.name, document.cursor.row) == ("_Z6reduceIdEvPKT_PS0_i", 10)
