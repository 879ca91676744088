import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from sassview.gui.state.position import View
from sassview.gui.state.pseudo import PseudoLines
from sassview.paint.theme import THEMES
from support import libraries
from support.window import command, open_file, row_of, settle

LEFT = Qt.MouseButton.LeftButton


def test_selected_rows_are_copied_whole(qtbot, window, tab):
    view = tab.code.listing.view
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.point_of(1))
    qtbot.mouseClick(view.viewport(), LEFT, Qt.KeyboardModifier.ShiftModifier, view.point_of(3))
    command(window, "Copy")
    settle(qtbot, tab)
    copied = [
        line.split("*/")[1].split(";")[0].strip() for line in QGuiApplication.clipboard().text().splitlines()
    ]
    assert copied == [i.text for i in tab.document.current.layout.listing.instructions[1:4]]


def test_click_on_a_lane_lights_its_register_in_the_text(qtbot, tab):
    view, lanes = tab.code.listing.view, tab.document.current.layout.lanes
    row = row_of(tab, "S2R")
    register = tab.document.current.layout.listing.instructions[row].operands[0]
    tab.document.cursor.move(row + 1)
    before = view.viewport().grab().toImage()
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.point_of(row + 1, lanes.index[register]))
    assert lanes.names[tab.document.cursor.lane] == register
    after, y = view.viewport().grab().toImage(), view.point_of(row).y()
    assert any(before.pixel(x, y) != after.pixel(x, y) for x in range(int(view.text.usual_width) - 40))


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_cell_is_painted_exactly_where_its_register_is_live(window, tab, theme):
    window.preferences.set(theme=theme)
    view, life = tab.code.listing.view, tab.document.current.layout.analysis.life_ranges
    image = view.viewport().grab().toImage()
    for row in range(1, 20):
        for number in tab.document.current.layout.lanes.groups[0].lanes:
            painted = image.pixelColor(view.point_of(row, number)).name() != THEMES[theme].base
            assert painted == bool(life.live(row) >> number & 1), (row, number)


def test_forms_and_columns_change_the_room_they_take(window, tab):
    view, widths = tab.code.listing.view, []
    for form in ("Count", "Narrow", "Wide"):
        command(window, f"Lanes: {form}")
        widths.append(view.heatmap.width)
    assert widths[0] < widths[1] < widths[2]
    start = view.text.code_x
    command(window, "Encodings")
    assert view.text.code_x > start + 32 * view.text.style.character


def test_overview_moves_the_view(qtbot, window):
    tab = open_file(qtbot, window, libraries.library("curand"), "generate_seed_pseudoILi512EE", arch="90")
    overview, view = tab.code.listing.overview, tab.code.listing.view
    qtbot.mouseClick(overview, LEFT, pos=QPoint(10, overview.height() // 2))
    assert int(view.listing_layout.lines.of_row[9584 // 2]) in view.shown


def test_columns_give_way_before_the_instructions_do(qtbot, window, tab):
    window.preferences.set(columns=["control", "encoding"])
    tab.code.set_mode(View.BOTH)
    view = settle(qtbot, tab).code.listing.view
    assert view.text.code_x + 28 * view.text.style.character < view.point_of(0, 0).x()


def test_wide_columns_do_not_squeeze_the_graph(qtbot, window, tab):
    window.preferences.set(columns=["control", "encoding", "stall"])
    command(window, "Split")
    assert settle(qtbot, tab).code.graph.width() > 0.35 * tab.code.width()


def test_pseudo_code_out_of_sight_waits_until_the_other_views_are_filled(qtbot, window, program, monkeypatch):
    asked, want = [], PseudoLines.want

    def noted(own, in_sight, near=()):
        asked.append((own.parent()._current.has_rested, bool(near)))
        want(own, in_sight, near)

    monkeypatch.setattr(PseudoLines, "want", noted)
    window.resize(1920, 600)
    open_file(qtbot, window, program, "nested")
    qtbot.waitUntil(lambda: (True, True) in asked)
    assert (False, False) in asked
    assert (False, True) not in asked
