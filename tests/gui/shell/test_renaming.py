import errno
import os
import shutil

from PySide6.QtCore import Qt

from sassview.features.report import value_groups
from sassview.model.naming import chosen
from sassview.model.naming.chosen import Change
from sassview.model.naming.subjects import Kind, Subject
from sassview.storage import notes
from support import build
from support.window import PATIENCE, command, open_file, row_of, settle

MARKUP = '<b>"x"{|}&amp;'


def answer(qtbot, tab, text):
    assert settle(qtbot, tab).prompt.isVisible()
    tab.prompt.text.setText(text)
    qtbot.keyClick(tab.prompt.text, Qt.Key.Key_Return)
    settle(qtbot, tab)


def rename(qtbot, tab, text, subject=None):
    tab.renaming.begin(subject)
    answer(qtbot, tab, text)


def names(tab):
    return tab.document.current.code.chosen


def test_f2_names_the_rows_result_and_undo_takes_it_back(qtbot, window, tab):
    row, said = row_of(tab, "LDG"), []
    tab.said.connect(said.append)
    tab.document.cursor.move(row)
    tab.show_panel("Inspector")
    qtbot.keyClick(tab.code.active_view, Qt.Key.Key_F2)
    answer(qtbot, tab, MARKUP)
    analysis = tab.document.current.layout.analysis
    assert [(each.at, text) for each, text in chosen.load(analysis).items()] == [(row, MARKUP)]
    assert f"{MARKUP} used at" in tab.side.panel("Inspector").toPlainText()
    assert any(each.label.endswith(MARKUP) for each in value_groups.at(analysis, row))
    command(window, "Undo Renaming")
    assert (names(tab), chosen.load(analysis), MARKUP in said[-1]) == ({}, {}, True)
    command(window, "Redo Renaming")
    assert list(names(tab).values()) == [MARKUP]
    rename(qtbot, tab, " ")
    assert chosen.load(analysis) == {}


def test_a_loop_is_named_in_the_outline_and_found_by_that_name(qtbot, window, tab):
    tab.show_panel("Outline")
    outline = tab.side.panel("Outline")
    outline.setCurrentItem(outline.topLevelItem(0).child(0))
    command(window, "Rename…")
    answer(qtbot, tab, "over rows")
    [loop] = names(tab)
    assert (loop.kind, "over rows" in outline.currentItem().text(0)) == (Kind.LOOP, True)
    command(window, "Address or Label…")
    answer(qtbot, tab, "rows")
    assert tab.document.cursor.row == loop.at != 0


def test_names_outlive_another_window_a_full_disk_and_a_damaged_file(qtbot, tab, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    analysis, (first, second) = (
        tab.document.current.layout.analysis,
        [Subject(Kind.PARAMETER, n) for n in (0, 1)],
    )
    chosen.save(analysis, Change(first, "", "theirs"))
    qtbot.waitUntil(lambda: names(tab) == {first: "theirs"}, timeout=PATIENCE)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        rename(qtbot, tab, "ours", second)
    assert ("No space" in tab.prompt.hint.text(), tab.prompt.text.text()) == (True, "ours")
    assert chosen.load(analysis) == {first: "theirs"}
    notes.path(chosen.digest(analysis)).write_text("{damaged")
    answer(qtbot, tab, "ours")
    assert chosen.load(analysis) == {first: "theirs", second: "ours"}
    assert "set aside" in tab.warnings.message.text()


def test_parameter_names_follow_a_rebuild_even_of_a_function_out_of_sight(qtbot, window, tmp_path):
    path, number = tmp_path / "k.cubin", Subject(Kind.PARAMETER, 2)
    shutil.copy(build.nvcc("named.cu", "-cubin", "-arch=sm_90"), path)
    tab = open_file(qtbot, window, path, "traps")

    def show(name):
        tab.document.current.show(tab.document.file.binary.function(name))
        return settle(qtbot, tab)

    rename(qtbot, tab, "count", number)
    rename(qtbot, show("dot_rows"), "sums", number)
    shutil.copy(build.nvcc("named.cu", "-cubin", "-arch=sm_90", "-G"), path)
    tab.document.file.reload()
    assert names(settle(qtbot, tab)) == {number: "sums"}
    assert names(show("traps")) == {number: "count"}
    assert names(show("twice")) == {}


def test_a_tile_is_named_whole_and_along_its_chain_of_products(qtbot, window, tmp_path):
    product = "HMMA.16816.F32 R4, R8, R12, "
    rows = [product + "RZ", product + "R4", "STS.128 [RZ], R4", "MOV R4, R0", "STS [RZ], R4", "EXIT"]
    (path := tmp_path / "k.sass").write_text(
        "".join(f"  /*{16 * n:04x}*/ {each} ;\n" for n, each in enumerate(rows))
    )
    tab = open_file(qtbot, window, path)
    rename(qtbot, tab, "scores")
    assert names(tab) == {Subject(Kind.VALUE, row, bit): "scores" for row in (0, 1) for bit in range(4, 8)}
    code = tab.document.current.code
    assert len({code.value(1, bit).text for bit in range(4, 8)}) == 4
    command(window, "Undo Renaming")
    assert names(tab) == {}
