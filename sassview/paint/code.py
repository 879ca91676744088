"""Draws SASS on a grid of characters."""

import functools
import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QPainter

from sassview.binary import names
from sassview.paint.theme import Theme, colour, faded
from sassview.sass import tokens
from sassview.sass.semantics import table
from sassview.sass.tokens import Role

_FAMILIES = ("JetBrains Mono", "Cascadia Mono", "Consolas", "DejaVu Sans Mono", "Liberation Mono")
_ADVANCES: dict[object, float] = {}
Pieces = tuple[tuple[str, int, str], ...]  # the colour, column and text of each


@functools.cache
def _default_family() -> str:
    installed = (family for family in _FAMILIES if QFontDatabase.hasFamily(family))
    return next(installed, QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())


def font(pixels: int, family: str = "") -> QFont:
    chosen = QFont(family or _default_family())
    chosen.setStyleHint(QFont.StyleHint.Monospace)
    chosen.setPixelSize(pixels)
    chosen.setKerning(False)
    return chosen


def advance(chosen: QFont) -> float:
    if (key := (chosen.key(), chosen.letterSpacing(), chosen.hintingPreference())) not in _ADVANCES:
        _ADVANCES[key] = QFontMetricsF(chosen).horizontalAdvance("0" * 100) / 100
    return _ADVANCES[key]


@functools.cache
def font_with_advance(width: float) -> QFont:
    """A font whose characters keep this width at any zoom."""
    chosen = font(12)
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    if abs(advance(chosen) - width) > 0.03:
        chosen.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, width - advance(chosen))
    return chosen


@functools.lru_cache(maxsize=1 << 14)
def pieces(text: str, theme: Theme, fade: float = 0) -> Pieces:
    """Those of an instruction."""
    found = []
    for role, part, column in tokens.tokenize(names.printable(text)):
        special = theme.opcodes.get(table.entry(part).category) if role is Role.OPCODE else None
        found.append((faded(special or theme.roles[role], theme, fade), column, part))
    return tuple(found)


@functools.lru_cache(maxsize=1 << 13)
def _by_colour(parts: Pieces) -> Pieces:
    """One string for each colour, with spaces for the rest. Other scripts may have other widths."""
    if not all(part.isascii() for _, _, part in parts):
        return parts
    found: dict[str, tuple[int, str]] = {}
    for ink, column, part in parts:
        start, text = found.get(ink, (column, ""))
        found[ink] = start, text.ljust(column - start) + part
    return tuple((ink, start, text) for ink, (start, text) in found.items())


class Typesetter:
    """Collects text and draws it a colour at a time, since changing the pen costs as much as a word."""

    def __init__(self, theme: Theme, width: float, *, exact: bool = False) -> None:
        """If `width` is `exact`, a line takes fewer calls."""
        self._theme, self._width, self._exact = theme, width, exact
        self._runs: dict[str, list[tuple[float, float, str]]] = {}

    def text(self, x: float, baseline: float, text: str, ink: str) -> None:
        self._runs.setdefault(ink, []).append((x, baseline, text))

    def instruction(self, x: float, baseline: float, text: str, fade: float = 0) -> None:
        self.pieces(x, baseline, pieces(text, self._theme, fade))

    def pieces(self, x: float, baseline: float, parts: Pieces) -> None:
        runs, width = self._runs, self._width
        for ink, column, part in _by_colour(parts) if self._exact else parts:
            runs.setdefault(ink, []).append((x + column * width, baseline, part))

    def _confine(self, left: float, right: float) -> None:
        """Ends each line that passes an edge with an ellipsis, and never inside a word or a number."""
        width, runs = self._width, [run for each in self._runs.values() for run in each]
        early = {y for x, y, text in runs if x < left - 0.5 and text}
        late = {y for x, y, text in runs if x + len(text) * width > right + 0.5 and text}
        for each in self._runs.values() if early or late else ():
            for at, (x, y, text) in enumerate(each):
                if y in early or (y in late and x + (len(text) + 2) * width > right):
                    first = math.ceil((left - x) / width + (y in early) - 0.05)
                    start, part = tokens.whole_words(
                        text, first, int((right - x) / width + 0.05) - (y in late)
                    )
                    each[at] = x + start * width, y, part
        marks = [(left, y, "…") for y in early] + [(right - width, y, "…") for y in late]
        self._runs.setdefault(self._theme.muted, []).extend(marks)

    def flush(self, painter: QPainter, within: QRectF | None = None) -> None:
        if within is not None:
            self._confine(within.left(), within.right())
        draw = painter.drawText
        for ink, runs in self._runs.items():
            painter.setPen(colour(ink))
            for x, y, text in runs:
                draw(QPointF(x, y), text)
        self._runs.clear()
