from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from support import build, tools
from support.window import command, open_file, opened, settle


def children(item):
    return [item.child(at) for at in range(item.childCount())]


def branch(tab, title):
    [item] = tab.side.panel("Contents").findItems(title, Qt.MatchFlag.MatchStartsWith)
    item.setExpanded(True)
    return children(item)


def test_contents_tell_native_from_compiled_from_none(qtbot, window):
    tab = open_file(qtbot, window, build.nvcc("basic.cu", "-fatbin", "-arch=sm_80"))
    tab.show_panel("Contents")
    verdicts = {item.text(0).split()[1]: item.text(1) for item in branch(settle(qtbot, tab), "GPUs")}
    assert [verdicts[f"sm_{sm}"] for sm in (75, 86, 90)] == ["no", "native", "from PTX"]
    assert "2 × reduce" in [item.text(0) for item in branch(tab, "Size by kernel")]


def test_file_with_only_ptx_says_so_and_shows_it(qtbot, window):
    tab = open_file(qtbot, window, build.nvcc("basic.cu", "-fatbin", "-arch=compute_80"))
    assert "only PTX" in tab.code.notice.message.text()
    [group] = branch(settle(qtbot, tab), "Size by arch")
    group.setExpanded(True)
    tab.side.panel("Contents").itemClicked.emit(group.child(0), 0)
    view = settle(qtbot, tab).code.ptx.view
    assert view.isVisible()
    assert any(".entry vector_add(" in line for line in view.text.lines)


def test_pasted_text_opens(qtbot, window):
    QGuiApplication.clipboard().setText(tools.output("cuobjdump", "-sass", build.nvcc("basic.cu", "-cubin")))
    command(window, "Open Pasted Text")
    assert len(opened(qtbot, window).document.functions.listed) == 5
    assert window.tab.document.current.layout.analysis.scoreboards
