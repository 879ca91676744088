"""The keys to the heatmap and to the graph."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QLinearGradient, QPainter

from sassview.analysis.flow.control_flow import EdgeKind
from sassview.analysis.kinds import Kind, Kinds
from sassview.analysis.lanes import READ, WRITE, LaneKind, Lanes
from sassview.model.overlays.overlay import Cause
from sassview.paint import cells, edges
from sassview.paint.theme import Theme, colour

HEIGHT = 18
_GAP = 8
_WORDS = ("write", "read", "both", "live")
# The lanes whose short headings do not explain themselves.
_LANE_WORDS = {
    LaneKind.BARRIER: "convergence",
    LaneKind.CC: "condition code",
    LaneKind.GSB: "product groups",
}
_VALUE_WORDS = {
    Kind.ACCUMULATOR: "accumulator",
    Kind.TILE: "tile",
    Kind.LOADED: "loaded",
    Kind.RESULT: "result",
    Kind.ADDRESS: "address",
    Kind.COUNTER: "counter",
    Kind.HELD: "held",
}


class Item(NamedTuple):
    """One entry of a legend: a small drawing between two texts."""

    before: str
    width: float
    draw: Callable[[QPainter, QRectF], None]
    after: str


def _gradient(theme: Theme, painter: QPainter, box: QRectF) -> None:
    gradient = QLinearGradient(box.topLeft(), box.topRight())
    for number, stop in enumerate(theme.heat):
        gradient.setColorAt(number / (len(theme.heat) - 1), colour(stop))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(gradient)
    painter.drawRoundedRect(box.adjusted(0, 5, 0, -5), 3, 3)


def scale(theme: Theme, low: str, high: str) -> Item:
    return Item(low, 70, partial(_gradient, theme), high)


def marks(theme: Theme, lettered: bool = False) -> list[Item]:
    if lettered:
        return [Item(mark, 0, lambda *_: None, word) for mark, word in zip("^vx:", _WORDS, strict=True)]

    def draw(cell: int, painter: QPainter, box: QRectF) -> None:
        cells.draw_mark(painter, cell, box, theme)

    kinds = zip((WRITE, READ, READ | WRITE), _WORDS, strict=False)
    return [Item("", 10, partial(draw, cell), word) for cell, word in kinds]


def lane_kinds(theme: Theme, lanes: Lanes) -> list[Item]:
    def draw(kind: LaneKind, painter: QPainter, box: QRectF) -> None:
        painter.fillRect(box.adjusted(0, 3, 0, -3), colour(theme.lanes[kind]))

    kinds = (group.kind for group in lanes.groups if group.kind in _LANE_WORDS)
    return [Item("", 6, partial(draw, kind), f"{kind.value} {_LANE_WORDS[kind]}") for kind in kinds]


def value_kinds(theme: Theme, kinds: Kinds) -> list[Item]:
    """Those that the function has."""

    def draw(kind: Kind, painter: QPainter, box: QRectF) -> None:
        width = box.width() / len(theme.values[kind])
        for number, shade in enumerate(theme.values[kind]):
            painter.fillRect(
                QRectF(box.left() + number * width, box.top() + 4, width, box.height() - 8), colour(shade)
            )

    return [
        Item("", 9, partial(draw, kind), word) for kind, word in _VALUE_WORDS.items() if kind in kinds.present
    ]


def causes(theme: Theme, present: Collection[Cause]) -> list[Item]:
    def draw(cause: Cause, painter: QPainter, box: QRectF) -> None:
        painter.fillRect(box.adjusted(0, 4, 0, -4), colour(theme.causes[cause]))

    return [Item("", 9, partial(draw, cause), cause) for cause in Cause if cause in present]


def edge_kinds(theme: Theme, present: Collection[EdgeKind] = tuple(EdgeKind)) -> list[Item]:
    def draw(kind: EdgeKind, painter: QPainter, box: QRectF) -> None:
        spline = [(box.left() + box.width() * step / 3, box.center().y()) for step in range(4)]
        edges.Arrow(spline, kind).paint(painter, theme)

    return [
        Item("", 30, partial(draw, kind), kind.replace("through", "-through"))
        for kind in EdgeKind
        if kind in present
    ]


def width(items: list[Item], font: QFont) -> float:
    metrics = QFontMetricsF(font)
    return sum(metrics.horizontalAdvance(item.before + item.after) + item.width + 10 + _GAP for item in items)


def paint(painter: QPainter, items: list[Item], corner: QPointF, font: QFont, theme: Theme) -> None:
    metrics, x = QFontMetricsF(font), corner.x()
    baseline = corner.y() + (HEIGHT + metrics.capHeight()) / 2
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(font)
    for item in items:
        box = QRectF(x + metrics.horizontalAdvance(item.before) + 5, corner.y(), item.width, HEIGHT)
        item.draw(painter, box)
        painter.setPen(colour(theme.muted))
        painter.drawText(QPointF(x, baseline), item.before)
        painter.drawText(QPointF(box.right() + 5, baseline), item.after)
        x += width([item], font)
    painter.restore()
