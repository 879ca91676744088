"""Paints the text of a listing: addresses, the gutter, optional columns and the instructions."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from sassview.analysis.lanes import READ, WRITE
from sassview.binary import names
from sassview.features.export.reading import Form
from sassview.graph.captions import count
from sassview.model.naming.subjects import Kind, Subject
from sassview.model.pseudo.line import Line, Piece
from sassview.paint import code, pseudo_text
from sassview.paint.code import Typesetter
from sassview.paint.listing.listing_layout import Emphasis, ListingLayout, TextLayout, indent
from sassview.paint.pseudo_text import FOLDED, OUTSIDE_SLICE, Script
from sassview.paint.style import Style
from sassview.paint.theme import colour, faded
from sassview.sass import control, tokens
from sassview.sass.listing import Listing
from sassview.sass.semantics.entry import Category
from sassview.sass.tokens import Role, Token

_MARGIN = 14
_REMARK = 18  # characters of room after the longest instruction
_OUTLIER = 30  # characters; a line that is longer than usual by more does not take room from the lanes
PSEUDO_CHARACTERS, _LONGEST_PSEUDO = 72, 200  # of a usual line, and as far as one can be scrolled
_AMPLE_SASS = 42  # characters
_GAP = 9  # pixels on each side of the rule between SASS and pseudo-code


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


class Pseudo(NamedTuple):
    """The pseudo-code and the names of a listing, and how it shows them."""

    script: Script
    form: Form
    sass_width: float = 0  # where both are shown
    compact: bool = True  # whether SASS that has little room gets a smaller font


class ListingPainter:
    """Paints the lines in sight, and finds the token or the piece at a point."""

    def __init__(
        self,
        layout: TextLayout,
        style: Style,
        columns: Collection[str] = (),
        widths: tuple[int, int] | None = None,
        pseudo: Pseudo | None = None,
    ) -> None:
        """`widths` has the characters of a usual and of the longest line, with their remarks."""
        self.layout, self.style = layout, style
        self.form = pseudo.form if pseudo else Form.SASS
        self._script = pseudo.script if pseudo else None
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
        self.pseudo_x = x + (pseudo.sass_width + _GAP if pseudo and self.form is Form.BOTH else 0)
        tight = self.form is Form.BOTH and self.pseudo_x - x < min(usual, _AMPLE_SASS) * style.character
        self._compact = bool(tight and pseudo and pseudo.compact)
        self._sass_font = style.compact_font if self._compact else style.font
        self._sass_character = code.advance(self._sass_font)
        if self.form is not Form.SASS:
            self.width = self.pseudo_x + _LONGEST_PSEUDO * style.character
            self.usual_width = self.whole_width = self.pseudo_x + PSEUDO_CHARACTERS * style.character

    @property
    def rule_x(self) -> float:
        """Where SASS ends beside pseudo-code."""
        return self.pseudo_x - _GAP

    def sass_span(self, text: str, column: int, length: int) -> tuple[float, float]:
        """The left edge and the width of some characters of an instruction."""
        column += 0 if self._compact else indent(text)
        return self.code_x + column * self._sass_character, length * self._sass_character

    def pseudo_span(self, line: Line, column: int, length: int) -> tuple[float, float]:
        width = self.style.character
        return self.pseudo_x + (pseudo_text.indent(line) + column) * width, length * width

    def line_of(self, row: int, *, label: bool = False) -> Line | None:
        """Its pseudo-code, if that is shown and ready."""
        if self._script is None or self.form is Form.SASS:
            return None
        return self._script.label_line(row) if label else self._script.ready(row)

    def token_at(self, row: int, x: float) -> Token | None:
        if self.form is not Form.SASS and x >= self.rule_x:
            return None
        text = self.layout.listing.instructions[row].text
        column = (x - self.sass_span(text, 0, 0)[0]) / self._sass_character
        return next((t for t in tokens.tokenize(text) if t.column <= column < t.column + len(t.text)), None)

    def piece_at(self, row: int, x: float, *, label: bool = False) -> Piece | None:
        line = self.line_of(row, label=label)
        return line and pseudo_text.piece_at(
            line, (x - self.pseudo_span(line, 0, 0)[0]) / self.style.character
        )

    def paint_header(
        self, painter: QPainter, area: QRectF, scroll: float, *, is_pending: bool = False
    ) -> None:
        style = self.style
        painter.save()
        painter.setClipRect(area)
        painter.fillRect(area, colour(style.theme.panel))
        painter.setPen(colour(style.theme.muted))
        painter.setFont(style.font)
        titles = [(_MARGIN, "Addr"), *((x, column.title) for x, column in self._columns)]
        if self.form is not Form.PSEUDO:
            titles.append((self.sass_span("", 0, 0)[0], "Instruction" if self.form is Form.SASS else "SASS"))
        if self.form is not Form.SASS:
            titles.append((self.pseudo_x, "Pseudo-code" + " is being written…" * is_pending))
        for x, title in titles:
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
        left, typesetter = area.left() - scroll, Typesetter(theme, style.character, exact=True)
        # Beside pseudo-code, SASS has a font and a right edge of its own.
        sass = Typesetter(theme, self._sass_character, exact=True) if self.form is Form.BOTH else typesetter
        lines, part = layout.lines, slice(shown.start, shown.stop)
        found = zip(
            *(each[part].tolist() for each in (lines.rows, lines.is_label, lines.hidden)), strict=True
        )
        for number, (row, is_label, hidden) in enumerate(found):
            band = QRectF(area.left(), area.top() + number * style.pitch, area.width(), style.pitch)
            baseline = band.top() + style.baseline
            if hidden:
                self._paint_divider(painter, band, left, range(row, row + hidden), emphasis)
                continue
            line = self.line_of(row, label=is_label)
            if is_label:
                if row in layout.listing.subroutines:
                    painter.fillRect(band, colour(theme.raised))
                fade = OUTSIDE_SLICE if emphasis.sliced is not None and not emphasis.sliced[row] else 0
                self._set_labels(typesetter, sass, row, line, QPointF(left, baseline), fade)
            else:
                self._shade(painter, band, row, emphasis)
                if emphasis.lane is not None and self.form is not Form.PSEUDO:
                    self._light_register(painter, row, emphasis.lane, left, band.top())
                self._set_row(typesetter, sass, row, line, QPointF(left, baseline), emphasis)
            if line and (emphasis.subject or emphasis.lane is not None):
                self._light_pieces(painter, line, emphasis, left, band.top())
        typesetter.flush(painter, area)
        if self.form is Form.BOTH and (rule := left + self.rule_x) > area.left():
            painter.fillRect(QRectF(rule, area.top(), 1, area.height()), colour(theme.border))
            painter.setFont(self._sass_font)
            sass.flush(painter, area.adjusted(0, 0, min(0, rule - 2 - area.right()), 0))
        if layout.gutter:
            gutter = QRectF(left + self._gutter_x, area.top(), layout.gutter.width, area.height())
            cursor = int(layout.lines.of_row[emphasis.cursor]) if emphasis.cursor >= 0 else -1
            layout.gutter.paint(painter, theme, gutter, shown, style.pitch, cursor)
        painter.restore()

    def _shade(self, painter: QPainter, band: QRectF, row: int, emphasis: Emphasis) -> None:
        theme = self.style.theme
        if emphasis.sliced is not None and emphasis.sliced[row]:
            painter.fillRect(QRectF(band.left(), band.top(), 3, band.height()), colour(theme.accent))
        if row in emphasis.hits:
            painter.fillRect(band, colour(theme.warning, 40))
        if emphasis.values.get(row, " ")[0] == "✖":
            painter.fillRect(band, colour(theme.opcodes[Category.CONTROL], 50))
        shade_row(painter, band, row, emphasis, self.style)

    def _paint_divider(
        self, painter: QPainter, band: QRectF, left: float, rows: range, emphasis: Emphasis
    ) -> None:
        style, theme, text = self.style, self.style.theme, count(len(rows), "row")
        x, y = left + self.code_x, round(band.center().y())
        end = x + (len(text) + 1) * code.advance(style.small_font)
        ink = theme.accent if emphasis.cursor in rows else faded(theme.muted, theme, 0.2)
        painter.fillRect(QRectF(end, y, band.right() - end, 1), colour(ink, 60))
        painter.setFont(style.small_font)
        painter.setPen(colour(ink))
        painter.drawText(QPointF(x, y + 0.36 * style.small_font.pixelSize()), text)
        painter.setFont(style.font)

    def _set_labels(
        self,
        typesetter: Typesetter,
        sass: Typesetter,
        row: int,
        line: Line | None,
        start: QPointF,
        fade: float,
    ) -> None:
        theme, text, left, y = self.style.theme, self.layout.lines.label_text(row), start.x(), start.y()
        if line:
            typesetter.pieces(
                left + self.pseudo_span(line, 0, 0)[0], y, pseudo_text.coloured(line, theme, fade)
            )
        if self.form is Form.SASS or (self.form is Form.BOTH and line and not line.text.startswith(text)):
            sass.text(left + self.code_x, y, text, faded(theme.roles[Role.LABEL], theme, fade))
        if self.form is Form.SASS and self._script:
            chosen = filter(None, (self._script.chosen.get(Subject(k, row)) for k in (Kind.LABEL, Kind.LOOP)))
            x = left + self.code_x + (len(text) + 2) * self.style.character
            typesetter.text(x, y, names.printable(", ".join(chosen)), theme.accent)

    def _set_row(
        self,
        typesetter: Typesetter,
        sass: Typesetter,
        row: int,
        line: Line | None,
        start: QPointF,
        emphasis: Emphasis,
    ) -> None:
        listing, theme, width = self.layout.listing, self.style.theme, self.style.character
        text, left, baseline = listing.instructions[row].text, start.x(), start.y()
        fade = FOLDED if (line and line.folded) or row >= self.layout.padding else 0
        if emphasis.sliced is not None:
            fade = fade / 2 if emphasis.sliced[row] else OUTSIDE_SLICE
        fade = 0 if row == emphasis.cursor else fade
        ink = theme.text if row == emphasis.cursor else faded(theme.muted, theme, fade * 0.8)
        typesetter.text(left + _MARGIN, baseline, listing.address_text(row), ink)
        for x, column in self._columns:
            typesetter.text(left + x, baseline, column.text(listing, row), ink)
        x, length = self.sass_span(text, 0, len(text))
        if self.form is not Form.PSEUDO:
            sass.instruction(left + x, baseline, text, fade)
        if line:
            x, length = self.pseudo_span(line, 0, len(line.text))
            typesetter.pieces(left + x, baseline, pseudo_text.coloured(line, theme, fade))
        elif self.form is not Form.SASS:
            return
        self._set_remarks(typesetter, row, left, left + x + length + width, baseline, emphasis)

    def _set_remarks(
        self, typesetter: Typesetter, row: int, left: float, x: float, baseline: float, emphasis: Emphasis
    ) -> None:
        theme, width = self.style.theme, self.style.character
        remarks = [self.layout.tags[row]] if row in self.layout.tags and self.form is Form.SASS else []
        if row in self.layout.doubts:
            typesetter.text(left + 4, baseline, "?", theme.warning)
            remarks.append("inexact")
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
        remark = self.form is Form.SASS and emphasis.remarks.get(row)  # pseudo-code says the same
        if remark and not emphasis.values.get(row, " ")[1:]:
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
        style, text = self.style, self.layout.listing.instructions[row].text
        named = tokens.covering(text, self.layout.lanes.names[lane])
        result = next((token for token in named if token.role is not Role.GUARD), None)
        for token in named:
            x, width = self.sass_span(text, token.column, len(token.text))
            if self.form is Form.SASS or x + width < self.rule_x - self._sass_character:
                box, written = (
                    QRectF(left + x, top, width, style.pitch),
                    bool(cell & WRITE) and token is result,
                )
                pseudo_text.paint_mention(painter, box, style.theme, written=written)

    def _light_pieces(
        self, painter: QPainter, line: Line, emphasis: Emphasis, left: float, top: float
    ) -> None:
        """The mentions of the subject, or without one, of every value in the lit lane."""
        assert isinstance(self.layout, ListingLayout)
        lane = None if emphasis.subject or emphasis.lane is None else self.layout.lanes.names[emphasis.lane]
        for piece in line.pieces:
            if piece.subject and (
                piece.subject == emphasis.subject or pseudo_text.register_of(piece.subject) == lane
            ):
                x, width = self.pseudo_span(line, piece.column, len(piece.text))
                box = QRectF(left + x, top, width, self.style.pitch)
                pseudo_text.paint_mention(painter, box, self.style.theme, written=piece.written)


def shade_row(painter: QPainter, band: QRectF, row: int, emphasis: Emphasis, style: Style) -> None:
    accent = style.theme.accent
    if row == emphasis.cursor or row in emphasis.selection:
        painter.fillRect(band, colour(accent, 38))
    if row == emphasis.cursor:
        for y in (band.top(), band.bottom() - 1):
            painter.fillRect(QRectF(band.left(), y, band.width(), 1), colour(accent, 150))
