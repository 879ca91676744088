"""Paints one iteration of a loop: its instructions against cycles, and the pipes below."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from sassview.analysis.timing.estimate import ISSUE
from sassview.model.estimates.timing import LoopTiming
from sassview.model.overlays.cycle_cells import cause_of_wait
from sassview.model.overlays.overlay import Cause
from sassview.paint.code import Typesetter
from sassview.paint.style import Style
from sassview.paint.theme import colour

_LABEL_CHARACTERS, _PIPE_HEIGHT, _MOST_PIPES, _RIGHT = 38, 13, 5, 12
_TICK_PIXELS = 70


class TimelinePainter:
    """With `fit`, all rows share the height, and only the costliest are labelled."""

    def __init__(self, found: LoopTiming, style: Style, area: QRectF, fit: bool) -> None:
        self._found, self._style, self._area = found, style, area
        self._steps, self._trace = found.estimate.steps, found.estimate.run.trace
        self._pipes = [pipe for pipe, share in found.pipes.items() if share >= 0.02][:_MOST_PIPES]
        left = min(_LABEL_CHARACTERS * style.character, area.width() * 0.42)
        self.plot = area.adjusted(left, style.pitch, -_RIGHT, -len(self._pipes) * _PIPE_HEIGHT - 8)
        self.pitch = min(style.pitch, self.plot.height() / len(self._steps)) if fit else style.pitch
        self._end = max(self._trace[-1].issued + self._steps[-1].stall, 1)
        self._left, self._scale = self.plot.left(), self.plot.width() / self._end

    def _x(self, cycle: float) -> float:
        return self._left + min(cycle, self._end) * self._scale

    def _span(self, start: float, end: float, top: float, height: float) -> QRectF:
        left = self._x(start)
        return QRectF(left, top, max(1.5, self._x(end) - left), height)

    def step_at(self, y: float, first: int) -> int | None:
        at = first + int((y - self.plot.top()) // self.pitch)
        return at if self.plot.top() <= y < self.plot.bottom() and at < len(self._steps) else None

    def paint(self, painter: QPainter, first: int, cursor: int) -> None:
        """`first` is the step at the top, and `cursor` a row."""
        shown = range(first, min(len(self._steps), first + math.ceil(self.plot.height() / self.pitch)))
        self._paint_axis(painter)
        self._paint_pipes(painter)
        painter.setClipRect(QRectF(0, self.plot.top(), self._area.width(), self.plot.height()))
        self._paint_chain(painter, first)
        for at in shown:
            self._paint_step(painter, at, self.plot.top() + (at - first) * self.pitch, cursor)
        painter.setClipRect(QRectF(0, self.plot.top(), self.plot.left() - 6, self.plot.height()))
        self._paint_labels(painter, shown, cursor)

    def _paint_axis(self, painter: QPainter) -> None:
        style, theme = self._style, self._style.theme
        least = max(1, self._end * _TICK_PIXELS / max(1, self.plot.width()))
        decade = 10 ** int(math.log10(least))
        tick = next(decade * each for each in (1, 2, 5, 10) if decade * each >= least)
        painter.setFont(style.small_font)
        painter.setPen(colour(theme.muted))
        painter.drawText(QPointF(8, style.baseline), "one warp; critical chain lit")
        for cycle in range(0, int(self._end) + 1, tick):
            painter.fillRect(QRectF(self._x(cycle), 4, 1, self._area.height()), colour(theme.border, 130))
            if self._x(cycle) + 36 < self._area.right():
                painter.drawText(
                    QPointF(self._x(cycle) + 4, style.baseline), f"{cycle:,}" if cycle else "cycle 0"
                )

    def _paint_pipes(self, painter: QPainter) -> None:
        theme = self._style.theme
        painter.fillRect(QRectF(0, self.plot.bottom() + 2, self._area.width(), 1), colour(theme.border))
        for number, pipe in enumerate(self._pipes):
            top, limits = self.plot.bottom() + 6 + number * _PIPE_HEIGHT, pipe == self._found.limited_by
            painter.setPen(colour(theme.warning if limits else theme.muted))
            label = QRectF(0, top, self.plot.left() - 8, _PIPE_HEIGHT - 2)
            text = f"{pipe} {self._found.pipes[pipe]:4.0%} busy with all warps"
            painter.drawText(label, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)
            fill = colour(theme.causes[Cause.ISSUE if pipe == ISSUE else Cause.PIPE])
            busy: list[QRectF] = []
            for step, event in zip(self._steps, self._trace, strict=True):
                start, cycles = (
                    (event.issued, 1) if pipe == ISSUE else (event.started, dict(step.uses).get(pipe))
                )
                if cycles and start < self._end:
                    busy.append(self._span(start, start + cycles, top + 1, _PIPE_HEIGHT - 3))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(fill)
            painter.drawRects(busy)

    def _paint_step(self, painter: QPainter, at: int, top: float, cursor: int) -> None:
        theme, event, step = self._style.theme, self._trace[at], self._steps[at]
        if step.row == cursor:
            painter.fillRect(QRectF(0, top, self._area.width(), max(2, self.pitch)), colour(theme.accent, 55))
        height = max(2, self.pitch * 0.62)
        top += (self.pitch - height) / 2
        if step.sets or step.peak:
            flight = self._span(event.issued, event.done, top + height / 3, max(1, height / 3))
            painter.fillRect(flight, colour(theme.muted, 110))
        parts = [
            (event.cleared, event.issued, Cause.PIPE),
            (event.issued + 1, event.issued + step.stall, Cause.DEPENDENCY),
        ]
        for start, end, cause in (*parts, (event.issued, event.issued + 1, Cause.ISSUE)):
            if end > start:
                painter.fillRect(self._span(start, end, top, height), colour(theme.causes[cause]))
        if event.producer is not None:
            cause = cause_of_wait(self._found.analysis.listing.instructions[self._steps[event.producer].row])
            wait = self._span(event.ready, event.cleared, top, max(4, height))
            painter.fillRect(wait, colour(theme.causes[cause]))

    def _paint_chain(self, painter: QPainter, first: int) -> None:
        """A line through the steps that decide the iteration's length, from each producer to what waits
        for it.
        """
        points = [
            QPointF(self._x(self._trace[at].issued), self.plot.top() + (at - first + 0.5) * self.pitch)
            for at in sorted(self._found.estimate.critical)
        ]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour(self._style.theme.warning, 70), 6, j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolyline(points)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _paint_labels(self, painter: QPainter, shown: range, cursor: int) -> None:
        style, listing, costs = self._style, self._found.analysis.listing, self._found.estimate.by_row
        typesetter, taken = Typesetter(style.theme, style.character), list[float]()
        painter.setFont(style.font)
        for at in sorted(shown, key=lambda at: (self._steps[at].row != cursor, -costs[self._steps[at].row])):
            row, top = self._steps[at].row, (at - shown.start + 0.5) * self.pitch - style.pitch / 2
            if self.pitch < style.pitch:
                top = max(0, min(top, self.plot.height() - style.pitch))
            if all(abs(top - other) > style.font_pixels for other in taken):
                taken.append(top)
                baseline = self.plot.top() + top + style.baseline
                ink = style.theme.warning if at in self._found.estimate.critical else style.theme.muted
                typesetter.text(8, baseline, listing.address_text(row), ink)
                typesetter.instruction(
                    8 + (listing.address_digits + 1) * style.character,
                    baseline,
                    listing.instructions[row].text,
                )
        typesetter.flush(painter)
