"""Writes a stopped thread's values down the heads of their lanes, and dims the lanes of dead registers."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from sassview.features.crash.annotations import Register
from sassview.paint import code
from sassview.paint.listing.heatmap import NARROW_WIDTH, HeatmapPainter
from sassview.paint.theme import colour
from sassview.sass import registers, tokens

_MOST_CHARACTERS = 18  # an address


def paint(
    painter: QPainter, heatmap: HeatmapPainter, area: QRectF, scroll: float, shown: Sequence[Register]
) -> None:
    style, theme, lanes = heatmap.style, heatmap.style.theme, heatmap.layout.lanes
    general = [
        (each, lanes.index[name])
        for each in shown
        if each.bit < registers.GPR.size and (name := registers.NAMES[each.bit]) in lanes.index
    ]
    if not general or heatmap.lane_width < NARROW_WIDTH:
        return
    character = code.advance(style.small_font)
    most = min(_MOST_CHARACTERS, int((area.height() / 3 - 8) / character))
    texts = {lane: tokens.elided(each.text, most) for each, lane in general if each.state != "dead"}
    height = max(map(len, texts.values()), default=0) * character + 8
    part = heatmap.lane_place(general[0][1], area, scroll)[1]
    painter.save()
    painter.setClipRect(part)
    painter.setFont(style.small_font)
    for each, lane in general:
        place = heatmap.lane_place(lane, area, scroll)[0]
        place.setWidth(place.width() * (1 + each.form.is_pair))
        if each.state == "dead":
            painter.fillRect(place, colour(theme.base, 140))
        painter.fillRect(QRectF(place.left(), place.top(), place.width(), height), colour(theme.panel, 235))
        if lane in texts:
            painter.save()
            painter.setClipRect(
                QRectF(place.left() - 2, place.top(), place.width() + 4, height).intersected(part)
            )
            painter.translate(place.center().x() - 3.5, place.top() + 4)
            painter.rotate(90)
            painter.setPen(
                colour({"changed": theme.warning, "overwritten": theme.muted}.get(each.state, theme.text))
            )
            painter.drawText(QPointF(), "?" if each.state == "overwritten" else texts[lane])
            painter.restore()
    painter.restore()
