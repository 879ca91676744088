"""The totals of each source line, left of its number."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from sassview.model.overlays.overlay import Adding, Place
from sassview.model.overlays.values import Values
from sassview.paint.theme import Theme, colour, ink_on, quiet

_COUNT = "instr"


class _Column(NamedTuple):
    title: str
    texts: dict[int, str]  # by line
    heats: dict[int, float]
    filled: bool = False  # with its heat, in place of a bar
    tagged: bool = False  # drawn as its tag in the listing is, with no heat

    @property
    def characters(self) -> int:
        return 1 + max([len(self.title), *map(len, self.texts.values())])


class SourceGutter:
    """The number of instructions, and then a column for each overlay. Built off the GUI thread."""

    def __init__(
        self, rows: Mapping[int, Sequence[int]], overlays: Sequence[Values], chosen: Collection[str]
    ) -> None:
        """`rows` has the rows of each source line, counted from 1."""
        columns = [_Column(_COUNT, {line: str(len(each)) for line, each in rows.items()}, {})]
        for values in overlays:
            totals = [values.total(each) for each in rows.values()]
            texts = dict(zip(rows, map(values.text, totals), strict=True))
            heats = dict(zip(rows, values.scale(totals)[0], strict=True))
            overlay = values.overlay
            tagged = Place.TAG in overlay.always and overlay.name not in chosen
            columns.append(_Column(overlay.name, texts, heats, overlay.adding is Adding.MAXIMUM, tagged))
        self._has_causes = any(each.parts for each in overlays)
        self._columns = [(column, column.characters) for column in columns]
        self.heading = "".join(column.title.rjust(characters) for column, characters in self._columns) + " "

    def texts(self, line: int) -> dict[str, str]:
        """What stands beside a line, by the title of its column."""
        return {column.title: column.texts.get(line, "") for column, _ in self._columns}

    def paint(self, painter: QPainter, area: QRectF, line: int, theme: Theme, *, by_pressure: bool) -> None:
        """Its amounts are grey where the listing's hues mean something else."""
        character, left = area.width() / len(self.heading), 0
        for column, characters in self._columns:
            if text := column.texts.get(line):
                heat, ink = column.heats.get(line, 0), colour(theme.text)
                box = QRectF(
                    (left + 1) * character, area.top(), (characters - 0.5) * character, area.height()
                )
                own = quiet(theme) if self._has_causes or (column.filled and not by_pressure) else theme
                fill = own.heat_colour(heat)
                if text == "?" or column.tagged:
                    ink = colour(theme.warning)
                elif column.filled:
                    painter.fillRect(box, fill)
                    ink = ink_on(fill)
                elif heat:
                    bar = QRectF(box.left(), box.top() + 2, max(2, box.width() * heat), box.height() - 4)
                    painter.fillRect(bar, own.bar_colour(heat))
                painter.setPen(ink)
                baseline = area.top() + area.height() * 0.76
                painter.drawText(QPointF(left * character, baseline), text.rjust(characters))
            left += characters
