"""The strip that shows the whole function: its lanes, one overlay as a curve, the visible part and marks."""

import functools
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QWidget

from sassview.analysis.lanes import READ, WRITE
from sassview.gui.listing.listing_view import ListingView
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.state.slice import Slice
from sassview.model.overlays.live import LIVE
from sassview.model.overlays.overlay import Place
from sassview.paint import code
from sassview.paint.graph.tints import following
from sassview.paint.theme import HEAT_LEVELS, Theme, colour, faded, heat_scale

# In pixels: where the lanes and the curve start, and the width of each part.
_LANES_LEFT, _LANES, _CURVE_LEFT, _CURVE, _MARKS, _WIDTH = 2, 26, 30, 20, 4, 56

Pixels = NDArray[np.uint8]


@functools.cache
def _palette(theme: Theme) -> Pixels:
    return np.array([fill.getRgb() for fill in heat_scale(theme)], np.uint8)


@functools.cache
def _between(theme: Theme, low: str, high: str) -> Theme:
    """One hue for all amounts, where the others mean something else."""
    return replace(theme, heat=(low, high))


def _bars(heights: NDArray[np.float64], theme: Theme) -> Pixels:
    """A line of pixels for each height, as long and as hot as it is high."""
    known = np.nan_to_num(heights).clip(0, 1)
    filled = np.arange(_CURVE) < known[:, None] * _CURVE
    fills = _palette(theme)[(known * (HEAT_LEVELS - 1)).astype(int)]
    pixels = np.where(filled[..., None], fills[:, None], np.uint8(0))
    pixels[np.isnan(heights)] = colour(theme.muted, 70).getRgb()  # unknown
    return pixels


def _image(pixels: Pixels) -> QImage:
    height, width, _ = pixels.shape
    return QImage(pixels.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBA8888).copy()


def _veil(sliced: NDArray[np.bool_], width: int, height: int, theme: Theme) -> QImage:
    """Fades the bands of two pixels that have no row of a slice, and marks the others at the left."""
    starts = np.arange(max(1, height // 2)) * len(sliced) // max(1, height // 2)
    inside = np.logical_or.reduceat(sliced, starts)
    pixels = np.zeros((len(starts), width, 4), np.uint8)
    pixels[~inside] = np.array(colour(theme.panel, 205).getRgb())
    pixels[inside, :_MARKS] = np.array(colour(theme.accent).getRgb())
    return _image(pixels)


class Overview(QWidget):
    """The strip beside the listing. Its rows are binned by maximum, to keep peaks."""

    def __init__(
        self, current: OpenFunction, preferences: Preferences, view: ListingView, sliced: Slice
    ) -> None:
        super().__init__()
        self._current, self._preferences, self._view = current, preferences, view
        self._rows, self._slice = 1, sliced
        self._marks: dict[str, NDArray[np.intp]] = {}
        self._lanes: Pixels | None = None
        self._picture = QPixmap()
        self.curve: tuple[str, Pixels] | None = None  # with its overlay's name
        self.setFixedWidth(_WIDTH)
        self.setAccessibleName("Overview of the function")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        for signal in (current.overlays_changed, current.layout_changed, preferences.changed, sliced.changed):
            signal.connect(self._fill)
        current.cursor.lit.connect(self.mark)
        current.cursor.moved.connect(lambda: self.update())
        view.scrolled.connect(self.update)

    def _fill(self) -> None:
        layout, theme = self._current.layout, self._preferences.theme
        self._lanes, self.curve, self._picture = None, None, QPixmap()
        if layout:
            self._rows, starts = len(layout.listing), layout.bins
            overlays, wanted = self._current.overlays(Place.OVERVIEW), following(self._current.columns)
            values = next((each for each in overlays if each.overlay is wanted), layout.pressure)
            has_causes = any(each.parts for each in overlays)
            is_hot = self._preferences.values.bar_colours == "pressure" and not has_causes
            lanes = theme if is_hot else _between(theme, theme.greys[1], theme.muted)
            fills = _palette(lanes)[np.maximum.reduceat(layout.heat, starts)]
            self._lanes = np.where(layout.live_by_bin[..., None], fills[:, None], np.uint8(0))
            ink = theme if is_hot else _between(theme, faded(theme.accent, theme, 0.6), theme.accent)
            self.curve = values.overlay.name, _bars(values.profile(starts), ink)
            title = values.overlay.title.lower()
            self.setToolTip(
                f"The whole function: its registers, and a curve of {title}. Click or drag to move."
            )
        self.mark()

    def mark(self) -> None:
        layout, lane, theme = self._current.layout, self._current.cursor.lane, self._preferences.theme
        self._marks = {}
        if layout and lane is not None:
            cells = layout.lanes.cells[:, lane]
            self._marks = {
                theme.read: np.flatnonzero(cells & READ),
                theme.warning: np.flatnonzero(cells & WRITE),
            }
        elif self._view.hits:
            self._marks = {theme.warning: np.fromiter(self._view.hits, np.intp)}
        self._marks[theme.accent] = np.fromiter(self._view.notes, np.intp)
        self.update()

    def _background(self) -> QPixmap:
        """All that does not change with scrolling."""
        theme, ratio, height = self._preferences.theme, self.devicePixelRatioF(), self.height()
        if self._picture.size() == self.size() * ratio:
            return self._picture
        self._picture = QPixmap(self.size() * ratio)
        self._picture.setDevicePixelRatio(ratio)
        self._picture.fill(colour(theme.panel))
        with QPainter(self._picture) as painter:
            if self._lanes is not None and self._lanes.size:
                painter.drawImage(QRectF(_LANES_LEFT, 0, _LANES, height), _image(self._lanes))
            painter.setFont(code.font(9))
            painter.setPen(colour(theme.text))
            if self.curve:
                name, pixels = self.curve
                painter.drawImage(QRectF(_CURVE_LEFT, 0, _CURVE, height), _image(pixels))
                if name != LIVE.name:
                    box = QRectF(0, height - 13, _WIDTH - 2, 13)
                    painter.fillRect(box, colour(theme.panel, 220))
                    painter.drawText(box, Qt.AlignmentFlag.AlignRight, name)
            if (mask := self._slice.mask) is not None:
                painter.drawImage(
                    QRectF(0, 0, self.width(), height), _veil(mask, self.width(), height, theme)
                )
            painter.fillRect(QRectF(0, 0, 1, height), colour(theme.border))
        return self._picture

    def paintEvent(self, event: QPaintEvent) -> None:
        layout, theme, shown = self._current.layout, self._preferences.theme, self._view.shown
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._background())
            if layout is None or not shown:
                return
            width, scale = self.width(), self.height() / self._rows
            for ink, rows in self._marks.items():
                for y in (2 * np.flatnonzero(np.bincount((rows * scale).astype(int) // 2))).tolist():
                    painter.fillRect(QRectF(width - _MARKS - 4, y, width, 2), colour(ink))
            first, last = self._view.lines.row(shown[0]), self._view.lines.row(shown[-1]) + 1
            painter.setPen(colour(theme.accent))
            painter.setBrush(colour(theme.accent, 45))
            painter.drawRect(QRectF(1, first * scale, width - 2, max(4, (last - first) * scale - 1)))
            painter.fillRect(
                QRectF(0, (self._current.cursor.row + 0.5) * scale, width, 1), colour(theme.text)
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = int(event.position().y() / self.height() * self._rows)
        self._view.centre_on(max(0, min(row, self._rows - 1)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._view.wheelEvent(event)
