import pytest
from PySide6.QtCore import QPoint, Qt

from sassview.model.overlays.overlay import Place
from support import build
from support.window import command, open_file, settle


def test_the_timeline_the_column_and_the_summary_follow_the_assumptions(qtbot, window):
    tab = open_file(qtbot, window, build.nvcc("advice.cu", "-cubin", "-arch=sm_90a", "-lineinfo"), "pair")
    command(window, "Timeline")
    timeline, current = tab.answers.timeline, tab.document.current
    timeline.warps.setValue(1)
    for latency in (100, 900):
        timeline.latency.setValue(latency)
        settle(qtbot, tab)
        cycles = timeline.chart.found.cycles
        assert latency < cycles < latency + 80
        [column] = [each for each in current.overlays(Place.LISTING) if each.overlay.name == "cycles"]
        assert abs(column.total(range(len(column.cells))).value - cycles) < 2
        for page in (timeline.figures, tab.side.panel("Summary")):
            assert f"≈{cycles:,.0f} cycles" in page.toPlainText()

    qtbot.mouseClick(timeline.chart.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(50, 22))
    assert current.cursor.row == timeline.chart.found.named.row
    tab.code.drawer.dismiss()
    assert "cycles" not in current.columns


def test_another_card_is_chosen_in_the_timeline(qtbot, window):
    tab = open_file(qtbot, window, build.nvcc("rates.cu", "-cubin", "-arch=sm_89"), "floats_16816")
    command(window, "Timeline")
    timeline = tab.answers.timeline
    timeline.warps.setValue(4)
    settle(qtbot, tab)
    assert timeline.card.currentText() == "RTX 4090"
    assert timeline.chart.found.cycles == pytest.approx(4 * 8 * 32, rel=0.04)  # warps, products and cycles
    qtbot.keyClick(timeline.card, Qt.Key.Key_Home)
    settle(qtbot, tab)
    assert timeline.card.currentText() == "L4"
    assert timeline.chart.found.cycles == pytest.approx(4 * 8 * 16, rel=0.04)
