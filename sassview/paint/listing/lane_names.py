"""Writes the names of values over their lanes, as far as there is room."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from sassview.analysis.lanes import READ, WRITE
from sassview.paint import code
from sassview.paint.listing.heatmap import HeatmapPainter
from sassview.paint.theme import colour
from sassview.sass import tokens

_MOST_CHARACTERS, _GAP = 14, 7
_MOST_SHIFT = 14  # pixels by which a name that the row does not use may stand off its lane


def spread(tags: Sequence[tuple[float, float]], left: float, right: float) -> list[float] | None:
    """The left edges of tags with these sorted centres and widths, without overlap; None if none fit."""
    edges, x = [], left
    for centre, width in tags:
        edges.append(max(x, centre - width / 2))
        x = edges[-1] + width
    x = right
    for at in reversed(range(len(tags))):
        x = edges[at] = min(edges[at], x - tags[at][1])
    return edges if x >= left else None


def paint(
    painter: QPainter,
    heatmap: HeatmapPainter,
    area: QRectF,
    scroll: float,
    row: int,
    names: Mapping[int, str],
) -> None:
    """`area` is the header. `names` is by lane, with the most wanted first."""
    style, theme, lanes = heatmap.style, heatmap.style.theme, heatmap.layout.lanes
    general, digit = lanes.groups[0].lanes, code.advance(style.small_font)
    if not (general and heatmap.lane_width and names):
        return
    first, part = heatmap.lane_place(general[0], area, scroll)
    left = max(part.left(), first.left() - 4) + 1
    right = min(part.right(), first.left() + len(general) * first.width() + 4)
    placed: dict[int, tuple[float, float]] = {}
    edges: list[float] = []
    for lane, name in names.items():
        centre = first.left() + (lane + 0.5) * first.width()
        if lane in general and left <= centre <= right:
            width = min(len(name), _MOST_CHARACTERS) * digit + _GAP
            trial = dict(sorted({**placed, lane: (centre, width)}.items()))
            found = spread(list(trial.values()), left, right)
            if found and (
                lanes.cells[row, lane] & (READ | WRITE)
                or not placed
                or all(
                    abs(x + wide / 2 - middle) <= _MOST_SHIFT
                    for x, (middle, wide) in zip(found, trial.values(), strict=True)
                )
            ):
                placed, edges = trial, found
    if not placed:
        return
    painter.save()
    painter.fillRect(QRectF(left, area.top(), right - left, style.pitch), colour(theme.panel))
    painter.setFont(style.small_font)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    baseline = area.top() + style.small_font.pixelSize() + 1
    for x, (lane, (centre, width)) in zip(edges, placed.items(), strict=True):
        cell = lanes.cells[row, lane]
        painter.setPen(colour(theme.warning if cell & WRITE else theme.read if cell & READ else theme.muted))
        painter.drawText(QPointF(x + _GAP / 2, baseline), tokens.elided(names[lane], _MOST_CHARACTERS))
        foot = max(x + _GAP, min(centre, x + width - _GAP))
        painter.drawLine(QLineF(foot, baseline + 3, centre, area.top() + style.pitch + 2))
    painter.restore()
