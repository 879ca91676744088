"""Paints overlays as columns, between the instructions and the lanes."""

from collections.abc import Collection, Mapping, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from sassview.model.overlays.overlay import Adding, Cause, Unknown
from sassview.model.overlays.values import Values
from sassview.paint import code
from sassview.paint.style import Style
from sassview.paint.theme import Theme, colour, ink_on, quiet

_LEAST_CHARACTERS, _STACKED_CHARACTERS, _PADDING = 3, 8, 10


def paint_stack(painter: QPainter, bar: QRectF, parts: Mapping[Cause, float], theme: Theme) -> None:
    left, scale = bar.left(), bar.width() / (sum(parts.values()) or 1)
    for cause in Cause:
        if width := parts.get(cause, 0) * scale:
            painter.fillRect(QRectF(left, bar.top(), width, bar.height()), colour(theme.causes[cause], 215))
            left += width


class ColumnsPainter:
    """A maximum is a level, and fills its cell with its heat. A sum is a cost, and is drawn as a bar."""

    def __init__(self, columns: Sequence[Values], style: Style, grey: Collection[Values] = ()) -> None:
        self.columns, self._style = columns, style
        self._themes = {each.overlay: quiet(style.theme) for each in grey}
        self.spans: list[tuple[float, float]] = []  # the left edge and width of each
        self.width = 0.0
        for values in columns:
            heading = max(map(len, _heading(values).split("\n"))) * code.advance(style.small_font)
            digits = max(_LEAST_CHARACTERS, values.characters) * style.character
            digits = max(digits, _STACKED_CHARACTERS * style.character) if values.parts else digits
            self.spans.append((self.width, style.snap(max(digits + _PADDING, heading + 6))))
            self.width += self.spans[-1][1]

    def _whole(self, area: QRectF) -> list[tuple[Values, tuple[float, float]]]:
        """A column that the edge would cut is left out, since a part of a number reads as another."""
        return [
            (v, span)
            for v, span in zip(self.columns, self.spans, strict=True)
            if sum(span) <= area.width() + 1
        ]

    def paint_header(self, painter: QPainter, area: QRectF) -> None:
        theme = self._style.theme
        painter.setFont(self._style.small_font)
        painter.setPen(colour(theme.muted))
        for values, (left, width) in self._whole(area):
            box = QRectF(area.left() + left, area.top(), width, area.height())
            painter.fillRect(QRectF(box.left(), box.top(), 1, box.height()), colour(theme.border))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, _heading(values))
        if hidden := self.spans[len(self._whole(area)) :]:
            painter.drawText(area.adjusted(hidden[0][0], 0, 0, 0), Qt.AlignmentFlag.AlignCenter, "…")

    def paint(self, painter: QPainter, area: QRectF, rows: list[int], labels: list[bool]) -> None:
        """`rows` has the row of each line, and `labels` says which lines hold its labels."""
        style = self._style
        painter.setFont(style.font)
        for values, (left, width) in self._whole(area):
            theme = self._themes.get(values.overlay, style.theme)
            lines = zip(rows, labels, values.heat[rows].tolist(), strict=True)
            for number, (row, is_label, heat) in enumerate(lines):
                box = QRectF(area.left() + left, area.top() + number * style.pitch, width, style.pitch)
                if not is_label:
                    self._paint_cell(painter, box, values, row, heat, theme)
                elif heat and values.overlay.adding is Adding.MAXIMUM:
                    painter.fillRect(box, theme.heat_colour(heat))
            painter.fillRect(
                QRectF(area.left() + left, area.top(), 1, area.height()), colour(style.theme.border)
            )

    def _paint_cell(
        self, painter: QPainter, box: QRectF, values: Values, row: int, heat: float, theme: Theme
    ) -> None:
        style, overlay, cell = self._style, values.overlay, values.cells[row]
        if cell is None or (cell == 0 and overlay.adding is not Adding.NONE):  # zeros would hide the rest
            return
        ink, fill = colour(theme.text), theme.heat_colour(heat)
        if isinstance(cell, Unknown):
            ink = colour(theme.warning)
        elif overlay.adding is Adding.MAXIMUM:
            painter.fillRect(box, fill)
            ink = ink_on(fill)
        elif overlay.adding is Adding.SUM:
            bar = QRectF(box.left() + 1, box.top() + 2, max(2, (box.width() - 2) * heat), box.height() - 4)
            if parts := values.parts.get(row):
                paint_stack(painter, bar, parts, theme)
            else:
                painter.fillRect(bar, theme.bar_colour(heat))
        text = overlay.text(cell).rjust(int((box.width() - _PADDING + 1) / style.character))
        painter.setPen(ink)
        painter.drawText(QPointF(box.left() + 4, box.top() + style.baseline), text)


def _heading(values: Values) -> str:
    return values.overlay.heading or values.overlay.name
