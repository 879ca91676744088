from PySide6.QtCore import Qt

from sassview.gui.functions.function_model import COLUMNS
from support import build, libraries
from support.window import command, open_file, settle


def test_model_keeps_qts_rules(tab, qtmodeltester):
    qtmodeltester.check(tab.functions.model)


def test_filter_then_return_opens_the_first_match(qtbot, tab):
    qtbot.keyClicks(tab.functions.filter, "REDUCE double")
    assert [f.name for f in tab.functions.model.rows] == ["_Z6reduceIdEvPKT_PS0_i"]
    qtbot.keyClick(tab.functions.filter, Qt.Key.Key_Return)
    assert settle(qtbot, tab).code.title.text() == "reduce<double>"


def test_sorting_keeps_the_open_function_selected(tab):
    table, model = tab.functions.table, tab.functions.model
    table.sortByColumn([column.key for column in COLUMNS].index("shared"), Qt.SortOrder.DescendingOrder)
    assert [f.demangled[:18] for f in model.rows[:2]] == ["void reduce<double", "void reduce<float>"]
    assert model.rows[table.currentIndex().row()].name == "nested"


def test_another_architecture_shows_the_same_function(qtbot, tab):
    chooser = tab.functions.architectures
    chooser.activated.emit(chooser.findText("sm_80"))
    function = settle(qtbot, tab).document.current.function
    assert (function.name, function.arch) == ("nested", "sm_80")


def test_very_long_name_is_short_in_the_table_and_whole_below_it(qtbot, window):
    panel = open_file(qtbot, window, build.nvcc("long_name.cu", "-cubin")).functions
    command(window, "Filter Functions")
    qtbot.waitUntil(lambda: panel.width() > 300)
    name, shown = panel.model.rows[0].demangled, panel.model.data(panel.model.index(0, 0))
    assert len(name) > 1400
    assert panel.table.fontMetrics().horizontalAdvance(shown) <= panel.table.columnWidth(0)
    assert name in panel.details.toPlainText()


def test_instantiations_look_different_and_the_open_one_is_in_sight(qtbot, window):
    panel = open_file(qtbot, window, libraries.library("nvjpeg")).functions
    rows = [row for row, f in enumerate(panel.model.rows) if "ycbcr_to_format_kernel_roi" in f.name]
    assert len({panel.model.data(panel.model.index(row, 0)) for row in rows}) == len(rows) > 20
    table = panel.table
    qtbot.waitUntil(lambda: table.viewport().rect().intersects(table.visualRect(table.currentIndex())))


def test_instantiations_fold_into_one_row(tab, qtmodeltester):
    panel = tab.functions
    panel.group.click()
    [row] = [n for n in range(4) if panel.model.data(panel.model.index(n, 0)) == "▸ 2 × reduce"]
    assert (len(panel.model.rows), panel.model.data(panel.model.index(row, 5))) == (4, "≤2 KiB")
    panel.table.activated.emit(panel.model.index(row, 0))
    assert len(panel.model.rows) == 5
    qtmodeltester.check(panel.model)


def test_a_damaged_figure_is_unknown_with_its_reason(qtbot, window, tmp_path):
    data = build.nvcc("similar_names.cu", "-cubin", "-arch=sm_90").read_bytes()
    register_count = b"\x04\x2f\x08\x00"  # the head of that record in .nv.info
    (tmp_path / "k").write_bytes(data.replace(register_count, b"\x04\x2f\xff\xff", 1))
    tab = open_file(qtbot, window, tmp_path / "k")
    cell = tab.functions.model.index(0, [column.key for column in COLUMNS].index("stack"))
    assert (cell.data(), "damaged" in cell.data(Qt.ItemDataRole.ToolTipRole)) == ("?", True)
    assert tab.functions.problems.text() == "⚠ 1 problem"


def test_matches_without_the_open_function_are_shown_from_the_first(qtbot, window):
    panel = open_file(qtbot, window, libraries.library("nvjpeg")).functions
    panel.table.scrollToBottom()
    opened = panel.model.rows[panel.table.currentIndex().row()]
    panel.filter.setText(f"instructions!={opened.instructions}")
    qtbot.wait(20)
    assert panel.table.verticalScrollBar().maximum() > 0 == panel.table.rowAt(0)
