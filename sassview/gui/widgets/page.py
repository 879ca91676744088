"""Builds the rich text of panels and tooltips. Plain strings are escaped; only `Html` passes as markup."""

from collections.abc import Collection, Iterable, Sequence

from sassview.gui.widgets.escaping import escaped
from sassview.paint import code
from sassview.paint.theme import Theme
from sassview.sass.listing import Listing

_MOST_LINKS = 3000
ROOM = 1  # the indent that marks it


class Html(str):
    """Markup that is safe already, and is not escaped again."""


def join(*pieces: object, separator: str = "") -> Html:
    return Html(separator.join(piece if isinstance(piece, Html) else escaped(str(piece)) for piece in pieces))


class Page:
    """Collects headings, paragraphs and tables as HTML in the colours of a theme."""

    def __init__(self, theme: Theme, listing: Listing | None = None, opened: Collection[str] = ()) -> None:
        """`opened` has the keys of the parts that the reader has asked to see in full."""
        self.theme, self._listing, self.opened = theme, listing, opened
        self._parts: list[str] = []

    @property
    def html(self) -> str:
        return "".join(self._parts)

    @html.setter
    def html(self, written: str) -> None:
        self._parts = [written]

    @property
    def look(self) -> str:
        """All that the same words depend on."""
        return ascii((self.theme, code.font(12).family(), sorted(self.opened)))

    def _span(self, style: str, pieces: Iterable[object]) -> Html:
        return Html(f'<span style="{style}">{join(*pieces)}</span>')

    def muted(self, *pieces: object) -> Html:
        return self._span(f"color:{self.theme.muted}", pieces)

    def warning(self, *pieces: object) -> Html:
        return self._span(f"color:{self.theme.warning}", pieces)

    def inked(self, ink: str, *pieces: object) -> Html:
        return self._span(f"color:{ink}", pieces)

    def bold(self, *pieces: object) -> Html:
        return self._span("font-weight:bold", pieces)

    def mono(self, *pieces: object) -> Html:
        return self._span(f"font-family:'{code.font(12).family()}'", pieces)

    def link(self, target: str, *pieces: object) -> Html:
        style = f"text-decoration:none;color:{self.theme.accent}"
        return Html(f'<a href="{escaped(target)}" style="{style}">{join(*pieces)}</a>')

    def explained(self, explanation: str, *pieces: object) -> Html:
        """With a tooltip."""
        return Html(f'<span title="{escaped(explanation)}">{join(*pieces)}</span>')

    def swatch(self, ink: str) -> Html:
        return self._span(f"color:{ink}", ["■ "])

    def section(self, key: str, *title: object) -> bool:
        """A heading that opens and closes. Returns whether what belongs under it is to be written."""
        self.heading(self.link(f"open:{key}", "▾ " if key in self.opened else "▸ ", *title))
        return key in self.opened

    def address(self, row: int) -> Html:
        assert self._listing is not None
        return self.link(f"row:{row}", self.mono(self._listing.address_text(row)))

    def addresses(self, rows: Sequence[int], most: int = 12) -> Html:
        key = f"{rows[0]}-{len(rows)}" if rows else ""
        most = _MOST_LINKS if key in self.opened else most
        more = [self.link(f"open:{key}", f"and {len(rows) - most:,} more")] if len(rows) > most else []
        return join(*map(self.address, rows[:most]), *more, separator=" ")

    def instruction(self, row: int) -> Html:
        assert self._listing is not None
        pieces, end = list[object](), 0
        for ink, column, text in code.pieces(self._listing.instructions[row].text, self.theme):
            pieces += [" " * (column - end), self._span(f"color:{ink}", [text])]
            end = column + len(text)
        return self.mono(*pieces)

    def heading(self, *pieces: object) -> None:
        top = 12 if self._parts else 0
        self._parts.append(f'<p style="margin:{top}px 0 2px 0">{self.bold(*pieces)}</p>')

    def paragraph(self, *pieces: object) -> None:
        self._parts.append(f'<p style="margin:3px 0">{join(*pieces)}</p>')

    def room(self) -> None:
        """An empty paragraph, which a view may make as high as a widget that it lays over it."""
        self._parts.append(f'<p style="margin:0;font-size:1px;text-indent:{ROOM}px">&nbsp;</p>')

    def table(self, rows: Iterable[Sequence[object]], header: Sequence[str] = (), gap: int = 1) -> None:
        """Integers are right-aligned, and the first column does not wrap. `gap` pads each row."""

        def cell(at: int, value: object) -> str:
            side = ' align="right"' if isinstance(value, int) else ""
            style = f"padding:{gap}px 10px {gap}px 0" + (";white-space:nowrap" if at == 0 else "")
            return f'<td{side} style="{style}">{join(f"{value:,}" if side else value)}</td>'

        lines = [[self.muted(title) for title in header], *rows]
        body = "".join(
            f"<tr>{''.join(cell(*each) for each in enumerate(line))}</tr>" for line in lines if line
        )
        self._parts.append(f'<table cellspacing="0">{body}</table>')
