"""An overlay that is only defined and listed appears in every view."""

import threading

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from sassview.gui.shell.export_dialog import What
from sassview.model.overlays import registry
from sassview.model.overlays.live import LIVE
from sassview.model.overlays.overlay import Overlay
from sassview.storage import settings
from support.cli import run
from support.window import command, open_file, row_of, settle


@pytest.fixture(autouse=True)
def threads(monkeypatch):
    """Lists the overlay, and returns the threads that have measured it."""
    seen = []

    def measure(analysis):
        seen.append(threading.current_thread())
        return [700 if i.opcode == "LDG" else None for i in analysis.listing.instructions]

    toll = Overlay(
        name="toll",
        title="Tolls",
        unit="coin",
        measure=measure,
        explain=lambda analysis, row: "a global load pays the toll",
    )
    monkeypatch.setattr(registry, "OVERLAYS", (*registry.OVERLAYS, toll))
    return seen


@pytest.fixture
def ticked(qtbot, window, tab):
    command(window, "Tolls")
    return settle(qtbot, tab)


def toll_of(tab, rows=None):
    code = tab.document.current.layout.listing.instructions
    return 700 * sum(code[row].opcode == "LDG" for row in rows or range(len(code)))


def test_it_is_measured_only_when_ticked_and_off_the_gui_thread(qtbot, window, tab, threads):
    assert threads == []
    tab.show_panel("Outline")
    command(window, "Tolls")
    tab.code.switch()
    settle(qtbot, tab)
    assert threads
    assert threading.main_thread() not in threads
    assert settings.load().columns == ["toll"]
    assert tab.code.columns.menu() is window.menus.columns


def test_the_listing_paints_it_in_the_rows_that_have_it(ticked):
    view, row = ticked.code.listing.view, row_of(ticked, "LDG")
    view.centre_on(row)
    assert [values.overlay.name for values in view.heatmap.overlays.columns] == ["toll", "live"]
    x = round(view.lane_place(0)[1].left() - view.heatmap.fixed_width) + 4
    image, base = view.viewport().grab().toImage(), view.text.style.theme.base
    rows = [each for each in range(row - 8, row + 8) if each > 0]
    painted = [each for each in rows if image.pixelColor(x, view.point_of(each).y()).name() != base]
    assert painted == [each for each in rows if toll_of(ticked, [each])]


def test_the_overview_has_its_curve_until_it_is_unticked(window, ticked):
    overview = ticked.code.listing.overview
    drawn = overview.curve[1][:, 0, 3].astype(bool).tolist()  # a short function has a line for each row
    assert drawn == [toll_of(ticked, [row]) > 0 for row in range(len(drawn))]
    assert any(drawn)
    command(window, "Tolls")
    assert overview.curve[0] == "live"


def test_the_graph_takes_it_as_its_tint_until_it_is_unticked(qtbot, window, ticked):
    ticked.code.switch()
    view = settle(qtbot, ticked).code.graph.view
    badges = [figure.badge for figure in view.graph.tinting(view.tint).figures.values() if figure.badge]
    assert sum(int(badge.removesuffix(" toll").replace(",", "")) for badge in badges) == toll_of(ticked)
    command(window, "Tolls")
    settle(qtbot, ticked)
    assert view.tint is LIVE


def test_the_source_gutter_totals_it_for_each_line(qtbot, window, tab):
    window.preferences.set(source_shown=True)
    pane = settle(qtbot, tab).code.source
    assert pane.gutter.heading == " instr live spill "
    command(window, "Tolls")
    settle(qtbot, tab)
    totals = {line: toll_of(tab, rows) for line, rows in pane.source.rows.items()}
    assert any(totals.values())
    assert all(pane.gutter.texts(line)["toll"] == (f"{n:,}" if n else "") for line, n in totals.items())


def test_the_outline_the_inspector_and_a_selection_have_it(qtbot, ticked):
    ticked.show_panel("Inspector")
    ticked.document.cursor.move(row_of(ticked, "LDG"))
    assert "a global load pays the toll" in settle(qtbot, ticked).side.panel("Inspector").toPlainText()
    ticked.select_all()
    assert f"{toll_of(ticked):,} coins" in settle(qtbot, ticked).side.panel("Inspector").toPlainText()
    ticked.show_panel("Outline")
    assert ticked.side.panel("Outline").headerItem().text(3) == "Tolls"
    assert ticked.side.panel("Outline").topLevelItem(0).text(3) == f"{toll_of(ticked):,}"


def test_copied_text_and_exported_pictures_have_it(qtbot, window, ticked, tmp_path, monkeypatch):
    ticked.select_all()
    command(window, "Copy")
    settle(qtbot, ticked)
    assert 700 * QGuiApplication.clipboard().text().count("/* toll 700 */") == toll_of(ticked)
    for what, expected in ((What.ROWS, ">700<"), (What.VIEW, "700 toll<")):
        path = tmp_path / f"{what.name}.svg"
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, path=path: (str(path), ""))
        ticked.export.present()
        ticked.export.what.setCurrentText(what)
        ticked.export.save()
        settle(qtbot, ticked)
        assert expected in path.read_text()


def test_the_next_file_has_it_and_a_stored_name_that_is_no_overlay_is_ignored(qtbot, window, program):
    window.preferences.set(columns=["toll", "from a later version"])
    tab = open_file(qtbot, window, program, "vector_add")
    assert (tab.code.listing.overview.curve[0], tab.code.graph.tint.name) == ("toll", "toll")


def test_the_commands_take_its_name(program):
    assert (
        run("sass", program, "-f", "vector_add", "--arch", "90", "--columns", "toll").out.count("toll 700")
        == 2
    )
