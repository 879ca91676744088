"""No text covers another, and no number is cut so that it reads as another."""

import re
from itertools import combinations

import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from sassview.sass import tokens
from support import recorded
from support.window import open_file, settle


@pytest.fixture
def drawn(monkeypatch):
    """Each text that is drawn, with its place and the part of it that is not clipped away."""
    texts, real = [], QPainter.drawText

    def draw(painter, *arguments):
        # The words of one colour are drawn together, with spaces for the others.
        for word in re.finditer(r"\S+", arguments[-1]) if isinstance(at := arguments[0], QPointF) else ():
            metrics, text = QFontMetricsF(painter.font()), word[0]
            indent = metrics.horizontalAdvance(arguments[-1][: word.start()])
            place = QRectF(at.x() + indent + 2, at.y() - 6, metrics.horizontalAdvance(text) - 4, 4)
            seen = place & painter.clipBoundingRect() if painter.hasClipping() else place
            if not seen.isEmpty():
                texts.append((text, place, seen))
        real(painter, *arguments)

    monkeypatch.setattr(QPainter, "drawText", draw)
    return texts


def assert_legible(view, drawn):
    drawn.clear()
    view.viewport().grab()
    assert len(drawn) > 30
    assert [
        text for text, place, seen in drawn if re.search(r"\d", text) and seen.width() < place.width() - 1
    ] == []
    assert [(a, b) for (a, _, one), (b, _, other) in combinations(drawn, 2) if one.intersects(other)] == []


@pytest.mark.parametrize("width", [900, 1366])
def test_listing_and_comparison_of_a_profile(qtbot, window, drawn, width):
    window.resize(width, 768)
    tab = open_file(qtbot, window, recorded.profile("several.ncu-rep"), "spilling")
    window.preferences.set(columns=["samples", "executed", "stall"])
    settle(qtbot, tab)
    view, layout = tab.code.listing.view, tab.document.current.layout
    view.centre_on(max(range(len(layout.listing)), key=lambda row: layout.characters(row, view.remarks)))
    for scroll in (0, 25, 70):
        view._text_bar.setValue(scroll)
        view.horizontalScrollBar().setValue(scroll)
        assert_legible(view, drawn)
    tab.code.compare.with_study("itself", lambda: layout.study)
    settle(qtbot, tab)
    assert_legible(tab.code.compare.view, drawn)


@pytest.mark.parametrize(
    ("text", "most", "shown"),
    [
        ("MOV R12, 0x1234", 15, "MOV R12, 0x1234"),
        ("MOV R12, 0x1234", 14, "MOV R12, …"),
        ("MOV R12, 0x1234", 7, "MOV …"),
        ("x = -1.5e-07 and", 11, "x = …"),
        ("1,234,567 samples", 7, "…"),
        ("CALL `(_Z6kernelILi512EEvv)", 15, "CALL `(_Z6kern…"),
    ],
)
def test_an_elided_text_keeps_only_whole_numbers(text, most, shown):
    assert tokens.elided(text, most) == shown
