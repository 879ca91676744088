"""Paints one iteration of a loop: its instructions against cycles, and the pipes below."""

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from sassview.analysis.timing.estimate import ISSUE
from sassview.model.estimates.timing import LoopTiming
from sassview.model.overlays.overlay import Cause
from sassview.paint import timeline_bars
from sassview.paint.code import Typesetter
from sassview.paint.style import Style
from sassview.paint.theme import colour
from sassview.paint.timeline_bars import Spans

_LABEL_CHARACTERS, _PIPE_HEIGHT, _RIGHT = 38, 13, 12
_CHAIN_GRID = 3  # pixels; its line is twice as wide
_TICK_PIXELS, _SLIVER = 70, 0.2


def _firsts(places: NDArray[np.float64]) -> NDArray[np.intp]:
    """In their order, the rows that are the first with their whole pixels."""
    keys = np.rint(places).astype(np.int64) @ (1 << 20 * np.arange(places.shape[1], dtype=np.int64))
    return np.sort(np.unique(keys, return_index=True)[1])


class TimelinePainter:
    """With `fit`, all rows share the height, and only the costliest are labelled."""

    def __init__(self, found: LoopTiming, style: Style, area: QRectF, fit: bool) -> None:
        self._found, self._style, self._area = found, style, area
        self._steps, self._trace = found.estimate.steps, found.estimate.run.trace
        self._bars = timeline_bars.of(found)
        left = min(_LABEL_CHARACTERS * style.character, area.width() * 0.42)
        self.plot = area.adjusted(left, style.pitch, -_RIGHT, -len(self._bars.pipes) * _PIPE_HEIGHT - 8)
        self.pitch = min(style.pitch, self.plot.height() / len(self._steps)) if fit else style.pitch
        self._start, self._end = 0.0, max(self._trace[-1].issued + self._steps[-1].stall, 1)

    def _zoom(self, shown: range) -> None:
        """On the cycles of the rows in sight, if those would be a sliver of the iteration."""
        start = self._trace[shown[0]].ready
        end = self._trace[shown[-1]].issued + self._steps[shown[-1]].stall
        if 0 < end - start < _SLIVER * self._end:
            self._start, self._end = start, end

    def _x(self, cycles: NDArray[np.float64]) -> NDArray[np.float64]:
        shares = (np.clip(cycles, self._start, self._end) - self._start) / (self._end - self._start)
        return self.plot.left() + shares * self.plot.width()

    def _fill(self, painter: QPainter, spans: Spans, top: float, height: float, ink: QColor) -> None:
        """`top` is that of step 0. Of the bars that cover the same pixels, one is drawn."""
        left, right = self._x(spans[1:])
        boxes = np.stack([left, top + spans[0] * self.pitch, np.maximum(1.5, right - left)], 1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink)
        painter.drawRects([QRectF(x, y, width, height) for x, y, width in boxes[_firsts(boxes)].tolist()])

    def step_at(self, y: float, first: int) -> int | None:
        at = first + int((y - self.plot.top()) // self.pitch)
        return at if self.plot.top() <= y < self.plot.bottom() and at < len(self._steps) else None

    def paint(self, painter: QPainter, first: int, cursor: int) -> None:
        """`first` is the step at the top, and `cursor` a row."""
        shown = range(first, min(len(self._steps), first + math.ceil(self.plot.height() / self.pitch)))
        if shown:
            self._zoom(shown)
        self._paint_axis(painter)
        self._paint_pipes(painter)
        painter.setClipRect(QRectF(0, self.plot.top(), self._area.width(), self.plot.height()))
        self._paint_chain(painter, shown)
        self._paint_steps(painter, shown, cursor)
        painter.setClipRect(QRectF(0, self.plot.top(), self.plot.left() - 6, self.plot.height()))
        self._paint_labels(painter, shown, cursor)

    def _paint_axis(self, painter: QPainter) -> None:
        style, theme = self._style, self._style.theme
        least = max(1, (self._end - self._start) * _TICK_PIXELS / max(1, self.plot.width()))
        decade = 10 ** int(math.log10(least))
        tick = next(decade * each for each in (1, 2, 5, 10) if decade * each >= least)
        painter.setFont(style.small_font)
        painter.setPen(colour(theme.muted))
        painter.drawText(QPointF(8, style.baseline), "one warp; critical chain lit")
        ticks = range(math.ceil(self._start / tick) * tick, int(self._end) + 1, tick)
        for cycle, x in zip(ticks, self._x(np.array(ticks, np.float64)).tolist(), strict=True):
            painter.fillRect(QRectF(x, 4, 1, self._area.height()), colour(theme.border, 130))
            text = f"{cycle:,}" if cycle else "cycle 0"
            if x + 4 + painter.fontMetrics().horizontalAdvance(text) < self._area.right():
                painter.drawText(QPointF(x + 4, style.baseline), text)

    def _paint_pipes(self, painter: QPainter) -> None:
        theme = self._style.theme
        painter.fillRect(QRectF(0, self.plot.bottom() + 2, self._area.width(), 1), colour(theme.border))
        for number, (pipe, busy) in enumerate(self._bars.pipes.items()):
            top, limits = self.plot.bottom() + 6 + number * _PIPE_HEIGHT, pipe == self._found.limited_by
            painter.setPen(colour(theme.warning if limits else theme.muted))
            label = QRectF(0, top, self.plot.left() - 8, _PIPE_HEIGHT - 2)
            text = f"{pipe} {self._found.pipes[pipe]:4.0%} busy with all warps"
            painter.drawText(label, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)
            fill = colour(theme.causes[Cause.ISSUE if pipe == ISSUE else Cause.PIPE])
            in_sight = (busy[1] < self._end) & (busy[2] > self._start)
            self._fill(painter, busy[:, in_sight], top + 1, _PIPE_HEIGHT - 3, fill)

    def _paint_steps(self, painter: QPainter, shown: range, cursor: int) -> None:
        theme, bars, top = self._style.theme, self._bars, self.plot.top() - shown.start * self.pitch
        for at in np.flatnonzero(bars.rows == cursor).tolist():
            lit = QRectF(0, top + at * self.pitch, self._area.width(), max(2, self.pitch))
            painter.fillRect(lit, colour(theme.accent, 55))
        height = max(2, self.pitch * 0.62)
        top += (self.pitch - height) / 2
        layers = [
            (bars.flights, top + height / 3, max(1, height / 3), colour(theme.muted, 110)),
            *((each, top, height, colour(theme.causes[cause])) for cause, each in bars.parts.items()),
            *((each, top, max(4, height), colour(theme.causes[cause])) for cause, each in bars.waits.items()),
        ]
        for spans, y, thickness, ink in layers:
            self._fill(
                painter, spans[:, (shown.start <= spans[0]) & (spans[0] < shown.stop)], y, thickness, ink
            )

    def _paint_chain(self, painter: QPainter, shown: range) -> None:
        """A line through the steps that decide the iteration's length."""
        steps, cycles = self._bars.chain
        start, stop = np.searchsorted(steps, [shown.start, shown.stop])
        points = np.stack([self._x(cycles), self.plot.top() + (steps - shown.start + 0.5) * self.pitch], 1)
        points = points[max(0, start - 1) : stop + 1]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour(self._style.theme.warning, 70), 6, j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolyline([QPointF(*each) for each in points[_firsts(points / _CHAIN_GRID)].tolist()])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _paint_labels(self, painter: QPainter, shown: range, cursor: int) -> None:
        style, listing, bars = self._style, self._found.analysis.listing, self._bars
        typesetter, taken = Typesetter(style.theme, style.character), set[int]()
        painter.setFont(style.font)
        order = np.concatenate([np.flatnonzero(bars.rows == cursor), bars.by_cost])
        order = order[(shown.start <= order) & (order < shown.stop)]
        for at in order[_firsts(order[:, None] * self.pitch)].tolist():
            row, top = self._steps[at].row, (at - shown.start + 0.5) * self.pitch - style.pitch / 2
            if self.pitch < style.pitch:
                top = max(0, min(top, self.plot.height() - style.pitch))
            if (y := round(top)) not in taken:
                taken.update(range(y - int(style.font_pixels), y + int(style.font_pixels) + 1))
                baseline = self.plot.top() + top + style.baseline
                ink = style.theme.warning if at in self._found.estimate.critical else style.theme.muted
                typesetter.text(8, baseline, listing.address_text(row), ink)
                typesetter.instruction(
                    8 + (listing.address_digits + 1) * style.character,
                    baseline,
                    listing.instructions[row].text,
                )
        typesetter.flush(painter)
