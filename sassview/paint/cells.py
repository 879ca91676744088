"""Turns lane cells into pixels. Each kind of cell is drawn once, and NumPy stamps it into place."""

import functools

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from sassview.analysis.kinds import Kind
from sassview.analysis.lanes import AFTER, BEFORE, MARKS, READ, WRITE, LaneKind
from sassview.paint import code
from sassview.paint.theme import HEAT_LEVELS, Theme, blend, colour, heat_scale, ink_on

LETTERED_WIDTH = 14  # from this width a cell shows nvdisasm's character
_KINDS = 16
_FAINT = np.float32(0.17)


def fixed_level(theme: Theme, kind: LaneKind) -> int:
    """The level that selects the plain colour of a kind of lane, in place of a heat."""
    return HEAT_LEVELS + list(theme.lanes).index(kind)


def value_levels(theme: Theme) -> NDArray[np.uint8]:
    """By kind of value and a number from 0 to 5, the level of one of that kind's shades."""
    first, table = HEAT_LEVELS + len(theme.lanes), []
    for kind in Kind:
        table.append([first + number % len(theme.values[kind]) for number in range(6)])
        first += len(theme.values[kind])
    return np.array(table, np.uint8)


@functools.cache
def _fills(theme: Theme) -> list[QColor]:
    """By level. The second half is a little dimmer, for every other value of a register."""
    plain = [*heat_scale(theme), *map(colour, theme.lanes.values())]
    plain += [colour(shade) for kind in Kind for shade in theme.values[kind]]
    return plain + [blend(fill, colour(theme.base), 0.26) for fill in plain]


def _draw_bar(painter: QPainter, cell: int, box: QRectF, lettered: bool) -> None:
    width, height = box.width(), box.height()
    gap = round(width * (0.07 if lettered else 0.14)) if width > 5 else 0
    # A bar starts and ends at its mark, so two values in one register do not touch.
    reach = height * (0.44 if lettered else 0.12)
    top = -height if cell & BEFORE else height / 2 - reach
    bottom = 2 * height if cell & AFTER else height / 2 + reach
    bar = QRectF(box.x() + gap, top, width - max(1 if width > 2 else 0, 2 * gap), bottom - top)
    painter.drawRoundedRect(bar, gap + 1, gap + 1)


def draw_mark(painter: QPainter, cell: int, box: QRectF, theme: Theme) -> None:
    """A write points up, a read points down, and both make a diamond."""
    x, y, half = box.center().x(), box.center().y(), min(box.width() / 2, box.height() * 0.32)
    ink = colour(theme.write if cell & WRITE else theme.read)
    if half < 2.4:  # too narrow for a shape: a write is a long dash, a read a short one
        length = box.height() * (0.7 if cell & WRITE else 0.34)
        painter.fillRect(
            QRectF(box.x(), y - length / 2, max(min(2, box.width()), box.width() - 1), length), ink
        )
        return
    tall = min(half * 1.15, box.height() * 0.3)
    corners = {
        WRITE: [(0, -tall), (half, tall), (-half, tall)],
        READ: [(0, tall), (half, -tall), (-half, -tall)],
        READ | WRITE: [(0, -tall * 1.3), (half, 0), (0, tall * 1.3), (-half, 0)],
    }[cell & (READ | WRITE)]
    shape = QPolygonF([QPointF(x + dx, y + dy) for dx, dy in corners])
    painter.setPen(
        QPen(colour(theme.base), half * 0.45, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    )
    painter.drawPolygon(shape)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    painter.drawPolygon(shape)


def _layers(theme: Theme, width: int, height: int, lettered: bool) -> NDArray[np.float32]:
    """Bars and marks as premultiplied BGRA from 0 to 1: [layer, y, kind, x, channel]."""
    image = QImage(width * _KINDS, 2 * height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    letters = code.font(max(6, round(height * 0.7)))
    for cell in range(1, _KINDS):
        upper, lower = QRectF(cell * width, 0, width, height), QRectF(cell * width, height, width, height)
        painter.setClipRect(upper)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(Qt.GlobalColor.white)
        _draw_bar(painter, cell, upper, lettered)
        painter.setClipRect(lower)
        if lettered:
            letters.setBold(bool(cell & (READ | WRITE)))
            painter.setFont(letters)
            painter.setPen(QColor(255, 255, 255, 255 if cell & (READ | WRITE) else 120))
            painter.drawText(lower, Qt.AlignmentFlag.AlignCenter, MARKS[cell])
        elif cell & (READ | WRITE):
            draw_mark(painter, cell, lower, theme)
    painter.end()
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(2, height, _KINDS, width, 4)
    return pixels.astype(np.float32) / np.float32(255)


def _bgra(colours: list[QColor]) -> NDArray[np.float32]:
    values = [(c.blue(), c.green(), c.red(), 255) for c in colours]
    return np.array(values, np.float32).reshape(1, -1, 1, 1, 4)


class _Tiles:
    """Each level's are made when it is first used. The second half has them again, but faint."""

    def __init__(self, theme: Theme, width: int, height: int, lettered: bool) -> None:
        self._theme, self._lettered, self._fills = theme, lettered, _fills(theme)
        self._bars, self._marks = _layers(theme, width, height, lettered)
        self._made = np.zeros(2 * len(self._fills), bool)
        self._pixels = np.zeros((height, len(self._made), _KINDS * width * 4), np.uint8)
        # Indexed by [y, level × kind]. Each item is one line of a cell's pixels, which NumPy copies whole.
        self.lines: NDArray[np.void] = self._pixels.reshape(height, -1).view(f"V{4 * width}")

    def make(self, levels: NDArray[np.intp]) -> None:
        used = np.bincount(levels.ravel(), minlength=len(self._made)) > 0
        if not len(new := np.flatnonzero(used & ~self._made)):
            return
        bars, marks, base = self._bars, self._marks, _bgra([colour(self._theme.base)])

        def across(colours: NDArray[np.float32]) -> NDArray[np.float32]:  # NumPy is slow on a short last axis
            return np.tile(colours.reshape(-1, 4), bars[0].size // 4)

        fills = [self._fills[each % len(self._fills)] for each in new.tolist()]
        towards_fill, ground = across(_bgra(fills) - base), across(base)
        inks = across(_bgra([ink_on(fill) for fill in fills])) if self._lettered else np.float32(255)
        strength = np.where(new < len(self._fills), np.float32(1), _FAINT)[:, None]
        for y, (bar, mark) in enumerate(zip(bars, marks, strict=True)):  # by line, to stay in the CPU's cache
            clear = 1 - mark[..., 3:]
            pixels = (
                towards_fill * (bar * clear).ravel() + ((base * clear).ravel() - ground) + mark.ravel() * inks
            )
            self._pixels[y, new] = pixels * strength + (ground + 0.5)
        self._made[new] = True


_tiles = functools.lru_cache(maxsize=48)(_Tiles)


def image(
    cells: NDArray[np.uint8],
    levels: NDArray[np.uint8],
    theme: Theme,
    size: tuple[int, int],
    lettered: bool,
    dimmed: NDArray[np.uint8] | None = None,
    faint: NDArray[np.bool_] | None = None,
) -> QImage:
    """`size` is that of a cell in device pixels. `levels` has one column, or one for each lane."""
    (width, height), (rows, lanes) = size, cells.shape
    picture = QImage(lanes * width, rows * height, QImage.Format.Format_RGB32)
    target = np.frombuffer(picture.bits(), f"V{4 * width}").reshape(rows, height, lanes)
    tiles, own = _tiles(theme, width, height, lettered), levels.astype(np.intp)
    if dimmed is not None:
        own = own + dimmed.astype(np.intp) * (len(_fills(theme)) // 2)
    if faint is not None:
        own = own + faint * len(_fills(theme))
    tiles.make(own)
    kinds = own * _KINDS + cells
    for y, line in enumerate(tiles.lines):
        target[:, y] = line.take(kinds)
    return picture
