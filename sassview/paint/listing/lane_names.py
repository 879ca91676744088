"""Writes the names of values over their lanes, as far as there is room."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from sassview.analysis.lanes import READ, WRITE
from sassview.paint import code
from sassview.paint.listing.heatmap import HeatmapPainter
from sassview.paint.style import Style
from sassview.paint.theme import colour
from sassview.sass import tokens

_MOST_CHARACTERS, _GAP = 14, 7
_MOST_SHIFT = 12  # pixels by which a name that the row does not use may stand off its lane
_MOST_SHIFT_IF_USED = 45
_MOST_TRIED = 64  # a matrix product uses hundreds


class Tag(NamedTuple):
    """A name in the header."""

    centre: float  # of its lane
    width: float
    text: str
    marks: int  # READ and WRITE, in the cursor's row
    left: float = 0


def _spread(tags: Sequence[Tag], left: float, right: float) -> list[Tag]:
    """Near their lanes and in their order, without overlap. Empty if they do not fit."""
    placed, x = [], left
    for tag in sorted(tags):
        placed.append(tag._replace(left=max(x, tag.centre - tag.width / 2)))
        x = placed[-1].left + tag.width
    x = right
    for at, tag in reversed(list(enumerate(placed))):
        x = min(tag.left, x - tag.width)
        placed[at] = tag._replace(left=x)
    return placed if x >= left else []


def place(
    heatmap: HeatmapPainter, area: QRectF, scroll: float, row: int, names: Mapping[int, str]
) -> list[Tag]:
    """`area` is the header, and `names` is by lane, with the most wanted first.

    A name that the row does not use is left out unless it can stand over its lane.
    """
    lanes, digit = heatmap.layout.lanes, code.advance(heatmap.style.small_font)
    left, placed = area.left() + heatmap.fixed_width + 1, list[Tag]()
    tried = list(names.items())[:: len(names) // _MOST_TRIED + 1]
    for lane, name in tried if heatmap.lane_width else ():
        box, part = heatmap.lane_place(lane, area, scroll)
        if part.left() <= (centre := box.center().x()) <= part.right():
            text, marks = tokens.elided(name, _MOST_CHARACTERS), int(lanes.cells[row, lane]) & (READ | WRITE)
            found = _spread([*placed, Tag(centre, len(text) * digit + _GAP, text, marks)], left, area.right())
            most = _MOST_SHIFT_IF_USED if marks else _MOST_SHIFT
            if found and all(abs(t.left + t.width / 2 - t.centre) <= most for t in found):
                placed = found
    return placed


def paint(painter: QPainter, tags: Sequence[Tag], style: Style, top: float) -> None:
    theme, baseline = style.theme, top + style.small_font.pixelSize() + 1
    painter.save()
    painter.setFont(style.small_font)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for centre, width, text, marks, left in tags:
        painter.setPen(colour(theme.warning if marks & WRITE else theme.read if marks else theme.muted))
        painter.drawText(QPointF(left + _GAP / 2, baseline), text)
        foot = max(left + _GAP, min(centre, left + width - _GAP))
        painter.drawLine(QLineF(foot, baseline + 3, centre, top + style.pitch + 2))
    painter.restore()
