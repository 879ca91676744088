"""Colours a line of pseudo-code, and finds the piece at a column."""

import functools
from typing import Protocol

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from sassview.model.naming.subjects import Chosen, Kind, Subject
from sassview.model.pseudo.line import Line, Piece
from sassview.paint import code
from sassview.paint.theme import Theme, colour, faded
from sassview.sass import registers
from sassview.sass.tokens import Role

# How far text fades towards the background.
FOLDED, OUTSIDE_SLICE = 0.34, 0.68
_DEEPEST, _INDENT = 4, 2


class Script(Protocol):
    """A `Code`, or what stands in for it on the GUI thread."""

    @property
    def chosen(self) -> Chosen: ...
    def ready(self, row: int) -> Line | None: ...
    def label_line(self, row: int) -> Line | None: ...


def indent(line: Line) -> int:
    return _INDENT * min(line.depth, _DEEPEST)


def ink(piece: Piece, theme: Theme) -> str:
    if piece.role is Role.PUNCTUATION:  # operators say more here than commas do in SASS
        return faded(theme.text, theme, 0.25)
    return (theme.opcodes.get(piece.category) if piece.category else None) or theme.roles[piece.role]


@functools.lru_cache(maxsize=1 << 12)
def coloured(line: Line, theme: Theme, fade: float = 0) -> code.Pieces:
    """A line that fades loses its colours too, so that the eye passes over it."""
    if fade or not line.pieces:
        return ((faded(theme.muted, theme, fade - 0.15) if fade else theme.text, 0, line.text),)
    return tuple((ink(piece, theme), piece.column, piece.text) for piece in line.pieces)


def cut(line: Line, text: str) -> Line:
    """`text` is the line's own, or its start and an ellipsis."""
    if text == line.text:
        return line
    end = len(text) - 1
    kept = [each._replace(text=each.text[: end - each.column]) for each in line.pieces if each.column < end]
    return line._replace(text=text, pieces=(*kept, Piece(Role.PUNCTUATION, "…", end)))


def piece_at(line: Line, column: float) -> Piece | None:
    return next((each for each in line.pieces if each.column <= column < each.column + len(each.text)), None)


def register_of(subject: Subject | None) -> str:
    """The name of a value's lane; empty for what is no value."""
    return registers.NAMES[subject.part] if subject and subject.kind in (Kind.VALUE, Kind.INPUT) else ""


def paint_mention(painter: QPainter, box: QRectF, theme: Theme, *, written: bool) -> None:
    box, shade = box.adjusted(-1, 1, 1, -1), theme.warning if written else theme.read
    painter.fillRect(box, colour(shade, 70))
    if written:  # underlined, so that it differs from a read without colour
        painter.fillRect(QRectF(box.left(), box.bottom() - 1, box.width(), 2), colour(shade))
