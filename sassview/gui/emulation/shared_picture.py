"""A block's shared memory as a picture, with a cell for each word."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from sassview.gui.state.preferences import Preferences
from sassview.paint.theme import colour
from sassview.sass.numbers.formats import Array

_SAMPLE = 256  # of the values, among which each is ranked
_BANKS, _MARGIN, _HEADING, _LARGEST_CELL, _LEVELS = 32, 8, 26, 14, 32


class Words(NamedTuple):
    """Those of a block's own shared memory."""

    first: int  # the address of the first
    values: Array
    written: Array  # the moment of each one's last write, or 0
    levels: Array  # its rank among the values, from 0 to 1


def words(first: int, values: Array, written: Array) -> Words:
    """Ranks show the pattern of floats and of integers alike. Not for the GUI thread."""
    values, written = values[first // 4 :], written[first // 4 :]
    order = np.where(values >> 31, -(values & 0x7FFFFFFF).astype(np.int64), values)
    known = order[written > 0]
    distinct = np.unique(known[:: len(known) // _SAMPLE + 1 | 1])
    return Words(
        first,
        values,
        written,
        distinct.searchsorted(order).clip(max=len(distinct) - 1) / max(1, len(distinct) - 1),
    )


class SharedPicture(QWidget):
    """A row is a multiple of the 32 banks. A click asks to watch a word."""

    clicked = Signal(int)  # its address

    def __init__(self, preferences: Preferences) -> None:
        super().__init__(mouseTracking=True)
        self._preferences = preferences
        self.words: Words | None = None
        self.setAccessibleName("Shared memory")
        self.setMinimumSize(150, 90)
        preferences.changed.connect(self.update)

    def present(self, found: Words | None) -> None:
        self.words = found if found and len(found.values) else None
        self.setVisible(self.words is not None)
        self.update()

    def _grid(self, count: int) -> tuple[int, QRectF]:
        """The words of a row, and where all lie."""
        width, height = self.width() - 2 * _MARGIN, max(1, self.height() - _HEADING - _MARGIN)

        def cell(columns: int) -> float:
            return min(_LARGEST_CELL, width / columns, height / math.ceil(count / columns))

        columns = max((_BANKS << shift for shift in range(5)), key=cell)
        size = cell(columns) if cell(columns) < 3 else int(cell(columns))
        return columns, QRectF(_MARGIN, _HEADING, size * columns, size * math.ceil(count / columns))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, found = self._preferences.theme, self.words
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(theme.base))
            if found is None:
                return
            count, (columns, place) = len(found.values), self._grid(len(found.values))
            scale = np.array(
                [theme.heat_colour(each / (_LEVELS - 1)).rgba() for each in range(_LEVELS)], np.uint32
            )
            pixels = np.zeros(-(-count // columns) * columns, np.uint32)
            pixels[:count] = np.where(
                found.written, scale[(found.levels * (_LEVELS - 1)).astype(int)], colour(theme.border).rgba()
            )
            image = QImage(pixels.data, columns, len(pixels) // columns, QImage.Format.Format_ARGB32)
            painter.drawImage(place, image)
            if (size := place.width() / columns) >= 5:
                painter.setPen(colour(theme.base))
                for at in range(1, columns):
                    painter.drawLine(
                        QPointF(place.left() + at * size, place.top()),
                        QPointF(place.left() + at * size, place.bottom()),
                    )
                for at in range(1, len(pixels) // columns):
                    painter.drawLine(
                        QPointF(place.left(), place.top() + at * size),
                        QPointF(place.right(), place.top() + at * size),
                    )
            painter.setPen(colour(theme.muted))
            share = np.count_nonzero(found.written) / count
            text = f"Shared: {share:.0%} written"
            text = self.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, self.width() - 2 * _MARGIN
            )
            painter.drawText(QRectF(_MARGIN, 0, self.width(), _HEADING), Qt.AlignmentFlag.AlignVCenter, text)

    def _word_at(self, point: QPointF) -> int | None:
        if self.words is None:
            return None
        columns, place = self._grid(len(self.words.values))
        x, y = (
            (each * columns / place.width()) for each in (point.x() - place.left(), point.y() - place.top())
        )
        at = int(y) * columns + int(x)
        return at if 0 <= x < columns and y >= 0 and at < len(self.words.values) else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text = ""
        if self.words and (at := self._word_at(event.position())) is not None:
            word = self.words.values[at : at + 1]
            value = f"{word[0]:#010x}, {word.view(np.int32)[0]}, or {word.view(np.float32)[0]:.6g}"
            address = self.words.first + 4 * at
            value = value if self.words.written[at] else "not written"
            text = f"{address:#x}, bank {at % _BANKS}: {value}. Click to watch it."
        QToolTip.showText(event.globalPosition().toPoint(), text, self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.words and (at := self._word_at(event.position())) is not None:
            self.clicked.emit(self.words.first + 4 * at)
