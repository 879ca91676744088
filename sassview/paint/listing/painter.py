"""Paints the text of a listing: addresses, the gutter, optional columns and the instructions."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from sassview.analysis.lanes import READ, WRITE
from sassview.binary import names
from sassview.paint.code import Typesetter
from sassview.paint.listing.listing_layout import Emphasis, ListingLayout, TextLayout, indent
from sassview.paint.style import Style
from sassview.paint.theme import colour
from sassview.sass import control, tokens
from sassview.sass.listing import Listing
from sassview.sass.semantics.entry import Category
from sassview.sass.tokens import Role, Token

_MARGIN = 14
_REMARK = 18  # characters of room after the longest instruction
_OUTLIER = 30  # characters; a line that is longer than usual by more does not take room from the lanes


class TextColumn(NamedTuple):
    """An optional column of text, left of the instructions. Columns of numbers are overlays."""

    title: str
    characters: Callable[[Listing], int]
    text: Callable[[Listing, int], str]


TEXT_COLUMNS = {
    "encoding": TextColumn(
        "Encoding", lambda listing: 33 if listing.sm >= control.FIRST_WIDE_SM else 16, Listing.encoding
    ),
    "control": TextColumn(control.HEADING, lambda _: len(control.HEADING), Listing.control_text),
}


class ListingPainter:
    """Paints the lines in sight, and finds the token at a point."""

    def __init__(
        self,
        layout: TextLayout,
        style: Style,
        columns: Collection[str] = (),
        widths: tuple[int, int] | None = None,
    ) -> None:
        """`widths` has the characters of a usual and of the longest line, with their remarks."""
        self.layout, self.style = layout, style
        self._gutter_x = _MARGIN + (layout.listing.address_digits + 1) * style.character
        x = self._gutter_x + (layout.gutter.width + 4 if layout.gutter else 0)
        self._columns = []
        for name, column in TEXT_COLUMNS.items():
            if name in columns and layout.listing.code:
                self._columns.append((x, column))
                x += (column.characters(layout.listing) + 1) * style.character
        self.code_x = x
        usual, longest = widths or (layout.usual, layout.longest)
        self.width = x + (longest + _REMARK) * style.character
        self.usual_width = x + (max(40, usual) + 1) * style.character
        self.whole_width = max(self.usual_width, x + (min(longest, usual + _OUTLIER) + 1) * style.character)

    def token_at(self, row: int, x: float) -> Token | None:
        text = self.layout.listing.instructions[row].text
        column = (x - self.code_x) / self.style.character - indent(text)
        return next((t for t in tokens.tokenize(text) if t.column <= column < t.column + len(t.text)), None)

    def paint_header(self, painter: QPainter, area: QRectF, scroll: float) -> None:
        style = self.style
        painter.save()
        painter.setClipRect(area)
        painter.fillRect(area, colour(style.theme.panel))
        painter.setPen(colour(style.theme.muted))
        painter.setFont(style.font)
        titles = [(_MARGIN, "Addr"), *((x, column.title) for x, column in self._columns)]
        for x, title in (*titles, (self.code_x + indent("") * style.character, "Instruction")):
            painter.drawText(
                QPointF(area.left() + x - scroll, area.top() + style.pitch + style.baseline - 2), title
            )
        painter.fillRect(QRectF(area.left(), area.bottom() - 1, area.width(), 1), colour(style.theme.border))
        painter.restore()

    def paint(self, painter: QPainter, area: QRectF, shown: range, scroll: float, emphasis: Emphasis) -> None:
        layout, style, theme = self.layout, self.style, self.style.theme
        painter.save()
        painter.setClipRect(area)
        painter.fillRect(area, colour(theme.base))
        painter.setFont(style.font)
        left, typesetter = area.left() - scroll, Typesetter(theme, style.character)
        rows = layout.lines.rows[shown.start : shown.stop].tolist()
        labels = layout.lines.is_label[shown.start : shown.stop].tolist()
        for number, (row, is_label) in enumerate(zip(rows, labels, strict=True)):
            band = QRectF(area.left(), area.top() + number * style.pitch, area.width(), style.pitch)
            baseline = band.top() + style.baseline
            if is_label:
                if row in layout.listing.subroutines:
                    painter.fillRect(band, colour(theme.raised))
                typesetter.text(
                    left + self.code_x, baseline, layout.lines.label_text(row), theme.roles[Role.LABEL]
                )
                continue
            if row in emphasis.hits:
                painter.fillRect(band, colour(theme.warning, 40))
            if emphasis.values.get(row, " ")[0] == "✖":
                painter.fillRect(band, colour(theme.opcodes[Category.CONTROL], 50))
            shade_row(painter, band, row, emphasis, style)
            if emphasis.lane is not None:
                self._light_register(painter, row, emphasis.lane, left, band.top())
            self._set_row(typesetter, row, left, baseline, emphasis)
        typesetter.flush(painter, area)
        if layout.gutter:
            gutter = QRectF(left + self._gutter_x, area.top(), layout.gutter.width, area.height())
            cursor = int(layout.lines.of_row[emphasis.cursor]) if emphasis.cursor >= 0 else -1
            layout.gutter.paint(painter, theme, gutter, shown, style.pitch, cursor)
        painter.restore()

    def _set_row(
        self, typesetter: Typesetter, row: int, left: float, baseline: float, emphasis: Emphasis
    ) -> None:
        listing, theme, width = self.layout.listing, self.style.theme, self.style.character
        instruction = listing.instructions[row]
        ink = theme.text if row == emphasis.cursor else theme.muted
        typesetter.text(left + _MARGIN, baseline, listing.address_text(row), ink)
        for x, column in self._columns:
            typesetter.text(left + x, baseline, column.text(listing, row), ink)
        x = left + self.code_x + indent(instruction.text) * width
        typesetter.instruction(x, baseline, instruction.text)
        remarks = [self.layout.tags[row]] if row in self.layout.tags else []
        if row in self.layout.doubts:
            typesetter.text(left + 4, baseline, "?", theme.warning)
            remarks.append("inexact")
        x += (len(instruction.text) + 1) * width
        if remarks:
            typesetter.text(x, baseline, " ".join(remarks), theme.warning)
            x += (len(" ".join(remarks)) + 1) * width
        if sign_and_values := emphasis.values.get(row):
            sign, values = sign_and_values[0], sign_and_values[1:]
            typesetter.text(
                left + 3, baseline, sign, theme.accent if sign == "▶" else theme.opcodes[Category.CONTROL]
            )
            typesetter.text(x + width, baseline, values, theme.warning)
            x += (len(values) + 2) * width if values else 0
        if (remark := emphasis.remarks.get(row)) and not emphasis.values.get(row, " ")[1:]:
            typesetter.text(x, baseline, "// " + names.printable(remark), theme.muted)
            x += (len(remark) + 4) * width
        if row in emphasis.notes:
            if row not in self.layout.doubts:
                typesetter.text(left + 4, baseline, "★", theme.accent)
            typesetter.text(x, baseline, names.printable(emphasis.notes[row]), theme.accent)

    def _light_register(self, painter: QPainter, row: int, lane: int, left: float, top: float) -> None:
        assert isinstance(self.layout, ListingLayout)
        cell = int(self.layout.lanes.cells[row, lane])
        if not cell & (READ | WRITE):
            return
        style, instruction = self.style, self.layout.listing.instructions[row]
        start = left + self.code_x + indent(instruction.text) * style.character
        named = tokens.covering(instruction.text, self.layout.lanes.names[lane])
        result = next((token for token in named if token.role is not Role.GUARD), None)
        for token in named:
            written = cell & WRITE and token is result
            ink = style.theme.warning if written else style.theme.read
            box = QRectF(
                start + token.column * style.character - 1,
                top + 1,
                len(token.text) * style.character + 2,
                style.pitch - 2,
            )
            painter.fillRect(box, colour(ink, 70))
            if written:  # underlined, so that it differs from a read without colour
                painter.fillRect(QRectF(box.left(), box.bottom() - 1, box.width(), 2), colour(ink))


def shade_row(painter: QPainter, band: QRectF, row: int, emphasis: Emphasis, style: Style) -> None:
    accent = style.theme.accent
    if row == emphasis.cursor or row in emphasis.selection:
        painter.fillRect(band, colour(accent, 38))
    if row == emphasis.cursor:
        for y in (band.top(), band.bottom() - 1):
            painter.fillRect(QRectF(band.left(), y, band.width(), 1), colour(accent, 150))
