from PySide6.QtCore import Qt

from support.build import nvcc
from support.window import command, open_file, row_of, settle


def listed(view):
    groups = map(view.topLevelItem, range(view.topLevelItemCount()))
    return {each.content.title: each for each in groups}


def test_a_wait_leads_to_its_copy_and_back(qtbot, window):
    tab = open_file(qtbot, window, nvcc("pipelines.cu", "-cubin", "-arch=sm_90"), "fixed_stages")
    summary = tab.side.panel("Summary").toPlainText()
    assert summary.startswith("Roles")
    assert "signals the consumer (arithmetic)" in summary
    copy = row_of(tab, "UBLKCP")
    tab.document.cursor.move(copy)
    command(window, "Cross-references")
    settle(qtbot, tab)
    view = tab.answers.references
    qtbot.keyClick(view, Qt.Key.Key_Return)
    wait = tab.document.cursor.row
    assert "PHASECHK" in tab.document.current.layout.listing.instructions[wait].text
    command(window, "Cross-references")
    settle(qtbot, tab)
    assert copy in [each.row for each in listed(view)["Released by"].content.entries]
    tab.navigator.back()
    assert tab.document.cursor.row == copy


def test_a_caller_opens_at_its_call_and_strings_show_their_text(qtbot, window):
    tab = open_file(qtbot, window, nvcc("references.cu", "-cubin", "-arch=sm_90", "-rdc=true"), "div_rn_f64")
    current = tab.document.current
    tab.answers.show_references(whole=True)
    settle(qtbot, tab)
    view = tab.answers.references
    view.itemClicked.emit(listed(view)["Callers"].child(0), 0)
    qtbot.waitUntil(lambda: "talk" in current.function.name)
    settle(qtbot, tab)
    assert "div_rn_f64" in current.layout.listing.instructions[tab.document.cursor.row].text
    tab.answers.show_references(whole=True)
    settle(qtbot, tab)
    assert {'"k is %d\\n"', "Calls of vprintf"} <= listed(view).keys()
    tab.navigator.back()
    settle(qtbot, tab)
    assert "div_rn_f64" in current.function.name
