import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor

from sassview.model.overlays.overlay import Cause, Place
from sassview.paint import timeline as timeline_painter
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


def test_a_long_loop_is_drawn_with_no_more_bars_than_pixels_tell_apart(qtbot, window, tmp_path, monkeypatch):
    source = tmp_path / "long.cu"
    source.write_text(
        '__global__ void k(float* x, int n) { float y = *x; _Pragma("unroll 1") while (n--) _Pragma("unroll")'
        "for (int i = 0; i < 6000; ++i) y = y * y + 1; *x = y; }"
    )
    tab = open_file(qtbot, window, build.nvcc(source, "-cubin", "-arch=sm_90"), "k")
    command(window, "Timeline")
    tab.answers.timeline.warps.setValue(1)
    settle(qtbot, tab)
    chart, drawn = tab.answers.timeline.chart, []
    monkeypatch.setattr(timeline_painter, "QRectF", lambda *each: drawn.append(each) or QRectF(*each))
    image = chart.viewport().grab().toImage()
    assert len(chart.found.estimate.steps) > 6000
    assert len(drawn) < 6 * (image.width() + image.height())
    # Each instruction waits for the one before, so those stalls cross the plot from corner to corner.
    plot, ink = chart._painter().plot.toRect(), QColor(chart._preferences.theme.causes[Cause.DEPENDENCY])
    for share in (0.1, 0.5, 0.9):
        x, y = plot.left() + int(share * plot.width()), plot.top() + int(share * plot.height())
        assert any(image.pixelColor(x, y + near) == ink for near in range(-3, 4))
