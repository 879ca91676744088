"""Loop brackets and branch arrows, left of the instructions."""

import copy
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from sassview.analysis.flow.control_flow import ControlFlow, EdgeKind
from sassview.analysis.flow.loops import Loop
from sassview.paint.listing.lines import Lines
from sassview.paint.theme import Theme, colour
from sassview.toolchain.cancel import paced

_TRACKS, _DEPTHS = 4, 4
_TRACK, _BRACKET, _HEAD = 5, 4, 8


class Gutter:
    """Draws each branch in a vertical track, short ones innermost. With no track free, it draws a stub."""

    def __init__(self, flow: ControlFlow, lines: Lines) -> None:
        back = {(edge.source, edge.target) for edge in flow.edges if edge.kind is EdgeKind.BACK}
        pairs = [(row, target) for row, targets in flow.jumps.items() for target in targets]
        taken, arrows = [0] * _TRACKS, []
        for row, target in paced(sorted(pairs, key=lambda pair: abs(pair[0] - pair[1]))):
            blocks = flow.block_at(row), flow.block_at(target)
            # A track has two bits for each block: one for its start, and one for its end.
            low, high = sorted((2 * blocks[0] + 1, 2 * blocks[1]))
            span = (1 << high + 1) - (1 << low)
            track = next((number for number in range(_TRACKS) if not taken[number] & span), -1)
            if track >= 0:
                taken[track] |= span
            arrows.append((row, target, track, blocks in back))
        self._by_rows = np.array(arrows, np.int64).reshape(-1, 4)
        self._depths = min(_DEPTHS, max((loop.depth for loop in flow.loops), default=0))
        loop_of_row = np.zeros((self._depths, len(lines.of_row)), np.int32)
        for block, innermost in flow.innermost_loop.items():
            loop: Loop | None = innermost
            while loop:
                if loop.depth <= _DEPTHS:
                    loop_of_row[loop.depth - 1, flow.blocks[block].start : flow.blocks[block].stop] = (
                        loop.header + 1
                    )
                loop = loop.parent
        self._loop_of_row = loop_of_row
        self._place(lines)
        tracks = sum(map(bool, taken))
        self.width = self._depths * _BRACKET + (tracks + 1) * _TRACK + _HEAD if arrows else 0

    def _place(self, lines: Lines) -> None:
        self._arrows = self._by_rows[lines.kept[self._by_rows[:, 0]]]
        self._arrows[:, :2] = lines.of_row[self._arrows[:, :2]]
        self._loops = self._loop_of_row[:, lines.rows]

    def beside(self, lines: Lines) -> "Gutter":
        """The same tracks for other lines. A hidden branch has no arrow."""
        other = copy.copy(self)
        other._place(lines)
        return other

    def paint(
        self, painter: QPainter, theme: Theme, area: QRectF, shown: range, pitch: float, cursor: int
    ) -> None:
        """`shown` and `cursor` are lines, and `pitch` is the height of one."""

        def y(line: float) -> float:
            return area.top() + (min(max(line, shown.start - 2), shown.stop + 2) - shown.start) * pitch

        first = max(0, shown.start - 1)
        for depth, loops in enumerate(self._loops[:, first : shown.stop + 1]):
            cuts = [0, *(np.flatnonzero(np.diff(loops)) + 1).tolist(), len(loops)]
            for start, stop in pairwise(cuts):
                if loops[start]:
                    x, top, bottom = area.left() + depth * _BRACKET, y(first + start) + 2, y(first + stop) - 2
                    ink = colour(theme.edges[EdgeKind.BACK], 130)
                    painter.fillRect(QRectF(x, top, 2, bottom - top), ink)
                    painter.fillRect(QRectF(x + 2, top, 2, 2), ink)
                    painter.fillRect(QRectF(x + 2, bottom - 2, 2, 2), ink)

        ends = self._arrows[:, :2]
        crossing = (ends.max(axis=1) >= shown.start) & (ends.min(axis=1) < shown.stop)
        starting = (ends[:, 0] >= shown.start) & (ends[:, 0] < shown.stop)
        current = (ends == cursor).any(axis=1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for lit in (False, True):
            wanted = crossing & (current if lit else ~current & (starting | (self._arrows[:, 2] >= 0)))
            for source, target, track, back in self._arrows[wanted][:200].tolist():
                ink = colour(theme.accent if lit else theme.edges[EdgeKind.BACK] if back else theme.muted)
                if lit and track < 0:
                    track = (area.width() - _HEAD - self._depths * _BRACKET) // _TRACK - 1
                _arrow(
                    painter, ink, area.right() - 1, round(y(source + 0.5)), round(y(target + 0.5)), track, lit
                )
        painter.restore()


def _arrow(
    painter: QPainter, ink: QColor, right: float, start: float, end: float, track: float, lit: bool
) -> None:
    right, start, end = round(right) + 0.5, start + 0.5, end + 0.5
    if track < 0:
        way, x = 1 if end > start else -1, right - 4
        line = [(right, start), (x, start), (x, start + 4 * way)]
        head = [(x, start + 8 * way), (x - 2.5, start + 4 * way), (x + 2.5, start + 4 * way)]
    else:
        x = right - _HEAD - track * _TRACK
        line = [(right, start), (x, start), (x, end), (right - 4, end)]
        head = [(right + 1, end), (right - 4, end - 3), (right - 4, end + 3)]
    painter.setPen(QPen(ink, 2 if lit else 1))
    painter.drawPolyline(QPolygonF([QPointF(*point) for point in line]))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    painter.drawPolygon(QPolygonF([QPointF(*point) for point in head]))
