import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QGuiApplication

from sassview.features.export.reading import Form
from sassview.gui.state.position import View
from sassview.model.naming import chosen
from sassview.model.naming.subjects import Kind, Subject
from support.window import command, open_file, settle

LEFT = Qt.MouseButton.LeftButton
ROWS = """S2R R0, SR_TID.X
S2R R8, SR_TID.Y
LDC.64 R2, c[0x0][0x210]
IMAD.WIDE R2, R0, 0x4, R2
LDG.E R4, [R2.64]
IADD3 R8, R8, 0x7, RZ
STS [R8], R8
FMUL R4, R4, R4
STG.E [R2.64], R4
BRA `(.L_x_0)
NOP
EXIT""".splitlines()
AWKWARD = '<b>"x"{|}&'


@pytest.fixture
def tab(qtbot, window, tmp_path):
    lines = [f"  /*{16 * row:04x}*/ {text} ;" for row, text in enumerate(ROWS)]
    lines.insert(-1, ".L_x_0:")
    (tmp_path / "f.sass").write_text("\n".join(["  .target sm_90", "f:", *lines, ""]))
    return open_file(qtbot, window, tmp_path / "f.sass")


def click(qtbot, tab, row, x):
    view = tab.code.listing.view
    qtbot.mouseClick(view.viewport(), LEFT, pos=QPoint(int(x) + 3, view.point_of(row).y()))
    settle(qtbot, tab)


def click_register(qtbot, tab, row, column):
    click(qtbot, tab, row, tab.code.listing.view.text.sass_span(ROWS[row], column, 0)[0])


def strength(view, row, register):
    """How far that cell's colour is from the white behind it."""
    point = view.point_of(row, view.listing_layout.lanes.index[register])
    return 765 - sum(view.viewport().grab().toImage().pixelColor(point).getRgb()[:3])


def test_a_clicked_register_is_sliced_both_ways(qtbot, tab):
    bar, sliced = tab.code.slice_bar, tab.code.slice
    click_register(qtbot, tab, 8, ROWS[8].index("R2"))
    qtbot.mouseClick(bar.backward, LEFT)
    assert settle(qtbot, tab).code.slice.rows == {0, 2, 3, 8}
    assert bar.title.text().endswith("at 0080 comes from 3 other rows")
    click_register(qtbot, tab, 7, ROWS[7].rindex("R4"))  # the loaded value, and not its square
    assert tab.document.cursor.subject == Subject(Kind.VALUE, 4, 4)
    click_register(qtbot, tab, 7, ROWS[7].index("R4"))
    assert tab.document.cursor.subject == Subject(Kind.VALUE, 7, 4)
    qtbot.keyClick(tab.code.listing.view, Qt.Key.Key_Period)
    assert settle(qtbot, tab).code.slice.rows == {7, 8}
    qtbot.keyClick(tab.code.listing.view, Qt.Key.Key_Down)
    assert (tab.document.cursor.subject, sliced.rows) == (None, {7, 8})
    qtbot.keyClick(tab.code.listing.view, Qt.Key.Key_Escape)
    assert sliced.rows is None


def test_the_rest_fades_or_folds_in_every_view(qtbot, window, tab):
    view, cursor = tab.code.listing.view, tab.document.cursor
    before = [strength(view, *cell) for cell in ((2, "R0"), (2, "R8"))]
    cursor.move(8)
    command(window, "Where It Comes From")
    assert settle(qtbot, tab).code.slice.rows == {0, 2, 3, 4, 7, 8}
    assert strength(view, 2, "R0") == before[0]
    assert strength(view, 2, "R8") < before[1] / 4
    visited = []
    for key in (Qt.Key.Key_J, Qt.Key.Key_J, Qt.Key.Key_K, Qt.Key.Key_K):
        qtbot.keyClick(view, key)
        visited.append(cursor.row)
    assert visited == [0, 2, 0, 8]
    command(window, "Fold Rows outside the Slice")
    assert view.lines.rows.tolist() == [0, 1, 2, 3, 4, 5, 7, 8, 9]
    assert view.lines.hidden.tolist() == [0, 1, 0, 0, 0, 2, 0, 0, 3]
    for _ in range(2):
        qtbot.keyClick(view, Qt.Key.Key_Up)
    assert cursor.row == 4
    command(window, "Select All")
    command(window, "Copy")
    settle(qtbot, tab)
    copied = QGuiApplication.clipboard().text().splitlines()
    assert [int(line.split("*")[1], 16) // 16 for line in copied] == [0, 2, 3, 4, 7, 8]
    assert copied[0].endswith("// (idx0 = threadIdx.x)")
    tab.code.set_mode(View.GRAPH)
    boxes = settle(qtbot, tab).code.graph.view.graph.boxes
    assert {line.row for box in boxes for line in box.lines} == {0, 2, 3, 4, 7, 8, None}


def test_a_name_in_a_folded_expression_is_sliced_where_it_is_read(qtbot, window, tab):
    view, code = tab.code.listing.view, tab.document.current.code
    line = code.ready(8)
    [piece] = [each for each in line.pieces if each.subject == Subject(Kind.VALUE, 4, 4)][:1]
    click(qtbot, tab, 8, view.text.pseudo_span(line, piece.column, 0)[0])
    assert view.listing_layout.lanes.names[tab.document.cursor.lane] == "R4"
    command(window, "Where It Comes From")
    assert settle(qtbot, tab).code.slice.rows == {0, 2, 3, 4, 7}


def test_one_key_goes_through_the_forms_and_find_follows(qtbot, window, tab):
    view, found = tab.code.listing.view, {}
    assert tab.code.forms.buttons[Form.BOTH].isChecked()
    tab.search.present()
    for _ in Form:
        command(window, "Switch SASS and Pseudo-code")
        form = settle(qtbot, tab).code.form
        assert window.preferences.values.code == form
        for text in ("SR_TID.Y", "threadIdx.y"):
            tab.search.text.setText(text)
            found[form, text] = 1 in settle(qtbot, tab).navigator.hits
    assert {key for key, hit in found.items() if not hit} == {("pseudo", "SR_TID.Y"), ("sass", "threadIdx.y")}
    command(window, "Hide Folded Rows")
    settle(qtbot, tab)
    folded = [tab.document.current.code.line(row).folded for row in range(len(ROWS))]
    assert any(folded)
    assert (~view.lines.kept).tolist() == folded


def test_a_narrow_listing_keeps_its_heatmap_and_shows_sass_alone(qtbot, window, tab):
    window.resize(900, 600)
    assert settle(qtbot, tab).code.form is Form.SASS
    qtbot.mouseClick(tab.code.forms.buttons[Form.BOTH], LEFT)
    view = settle(qtbot, tab).code.listing.view
    assert view.form is Form.BOTH
    assert view.text.pseudo_x < view.lane_place(0)[0].left() < view.lane_place(8)[0].right() < view.width()


def test_names_stay_text_in_the_bar_the_heatmap_and_the_graph(qtbot, window, tab):
    view, bar = tab.code.listing.view, tab.code.slice_bar
    names = {Subject(Kind.VALUE, 4, 4): AWKWARD, Subject(Kind.LABEL, 11): AWKWARD}
    chosen.save(tab.document.current.code.analysis, *(chosen.Change(each, "", AWKWARD) for each in names))
    tab.document.current.set_names(names)
    click_register(qtbot, tab, 4, ROWS[4].index("R4"))
    assert (bar.title.text(), view.names.by_lane[4]) == (AWKWARD, AWKWARD)
    header = view.viewport().grab().toImage()
    left = int(view.lane_place(0)[1].left())
    inks = [header.pixelColor(x, y) for x in range(left, view.width()) for y in range(14)]
    assert any(ink.red() > ink.blue() + 90 for ink in inks)  # the colour of a write
    click(qtbot, tab, 6, 2)
    assert "threadIdx.y" in bar.expression.toPlainText()
    click_register(qtbot, tab, 7, ROWS[7].rindex("R4"))
    command(window, "Where It Goes")
    assert settle(qtbot, tab).code.slice_bar.title.text().startswith(AWKWARD)
    assert AWKWARD in bar.expression.toPlainText()
    bar.expression.anchorClicked.emit(QUrl("row:4"))
    assert tab.document.cursor.row == 4
    tab.code.set_mode(View.GRAPH)
    assert f"{AWKWARD} · 00b0" in [box.title for box in settle(qtbot, tab).code.graph.view.graph.boxes]
