"""A drawing with a title and a legend, saved as PNG, SVG or PDF."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from sassview.errors import OutputError
from sassview.paint import code, legend
from sassview.paint.theme import Theme, colour
from sassview.storage import atomic

SUFFIXES = (".png", ".svg", ".pdf")
MOST_SIDE, MOST_PIXELS = 16_384, 64_000_000
_COMFORTABLE_PIXELS = 12_000_000  # up to here, a picture is drawn at twice the size for sharpness
_PDF_SIDE = 14_400  # points
_MARGIN, _TITLE, _NOTE = 20, 26, 18


@dataclass(frozen=True)
class Picture:
    """A drawing under a band that holds its title, notes and legend."""

    size: QSizeF
    draw: Callable[[QPainter], None]
    theme: Theme
    title: str
    notes: Sequence[str]
    key: list[legend.Item]
    page: tuple[int, int] | None = None  # in pixels; the picture is widened or heightened to fill it
    least: tuple[int, int] = 0, 0  # that size, before it is scaled

    def filling(self, page: tuple[int, int], scale: float) -> "Picture":
        return replace(self, page=page, least=(int(page[0] / scale), int(page[1] / scale)))

    def pixels(self, scale: float) -> tuple[int, int]:
        return self.page or (math.ceil(self.width * scale), math.ceil(self.height * scale))

    @property
    def width(self) -> int:
        least = max(legend.width(self.key, code.font(12)), len(self.title) * code.advance(code.font(17)), 560)
        return max(self.least[0], math.ceil(max(self.size.width(), least)) + 2 * _MARGIN)

    def _note_lines(self) -> list[str]:
        columns = int((self.width - 2 * _MARGIN) / code.advance(code.font(12)))
        return [line for note in self.notes for line in textwrap.wrap(note, columns)]

    def _band(self) -> int:
        content = len(self._note_lines()) * _NOTE
        if self.title:
            content += _TITLE
        if self.key:
            content += legend.HEIGHT + 6
        return content + _MARGIN + 6 if content else 0

    @property
    def height(self) -> int:
        return max(self.least[1], math.ceil(self.size.height()) + self._band() + 2 * _MARGIN)

    @property
    def corner(self) -> QPointF:
        """Where the drawing starts."""
        spare = self.height - self._band() - math.ceil(self.size.height())
        return QPointF((self.width - self.size.width()) // 2, self._band() + spare // 2)

    def fits(self, scale: float = 1) -> bool:
        width, height = self.pixels(scale)
        return max(width, height) <= MOST_SIDE and width * height <= MOST_PIXELS

    def default_scale(self) -> float:
        return 2 if self.fits(2) and 4 * self.width * self.height <= _COMFORTABLE_PIXELS else 1

    def paint(self, painter: QPainter) -> None:
        theme, band, y = self.theme, self._band(), 14.0
        painter.fillRect(QRectF(0, 0, self.width + 2, self.height + 2), colour(theme.base))
        if band:
            painter.fillRect(QRectF(0, 0, self.width + 1, band), colour(theme.panel))
            painter.fillRect(QRectF(0, band, self.width + 1, 1), colour(theme.border))
        if self.title:
            bold = code.font(17)
            bold.setBold(True)
            painter.setFont(bold)
            painter.setPen(colour(theme.text))
            painter.drawText(QPointF(_MARGIN, y + 17), self.title)
            y += _TITLE
        painter.setFont(code.font(12))
        painter.setPen(colour(theme.muted))
        for line in self._note_lines():
            painter.drawText(QPointF(_MARGIN, y + 13), line)
            y += _NOTE
        legend.paint(painter, self.key, QPointF(_MARGIN - 5, y + 6), code.font(12), theme)
        painter.translate(self.corner)
        self.draw(painter)

    def image(self, scale: float) -> QImage:
        if not self.fits(scale):
            raise OutputError(
                f"The picture would be {self.width * scale:,.0f} × {self.height * scale:,.0f} pixels, "
                f"past the limit of {MOST_SIDE:,} a side and 64 megapixels. "
                "Export less, at a smaller scale, or as SVG."
            )
        image = QImage(*self.pixels(scale), QImage.Format.Format_RGB32)
        image.fill(colour(self.theme.base))
        image.setDevicePixelRatio(max(1, scale))  # Qt takes no ratio below 1
        with QPainter(image) as painter:
            painter.scale(min(1, scale), min(1, scale))
            self.paint(painter)
        image.setDevicePixelRatio(1)
        return image

    def encode(self, suffix: str, scale: float, *, sized: bool = False) -> bytes:
        """With `sized`, an SVG too declares the size that the scale gives."""
        if suffix == ".png":
            return png(self.image(scale))
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        device = self._svg(buffer, scale if sized else 1) if suffix == ".svg" else self._pdf(buffer)
        with QPainter(device) as painter:
            shrink = min(1, _PDF_SIDE / max(self.width, self.height)) if suffix == ".pdf" else 1
            painter.scale(shrink, shrink)
            self.paint(painter)
        return bytes(buffer.data().data())

    def _svg(self, buffer: QBuffer, scale: float) -> QSvgGenerator:
        generator = QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setResolution(96)
        generator.setSize(QSize(*(self.page or (int(self.width * scale), int(self.height * scale)))))
        generator.setViewBox(QRectF(0, 0, self.width, self.height))
        generator.setTitle(self.title)
        generator.setDescription("Drawn by sassview")
        return generator

    def _pdf(self, buffer: QBuffer) -> QPdfWriter:
        writer = QPdfWriter(buffer)
        writer.setResolution(72)
        writer.setTitle(self.title)
        writer.setCreator("sassview")
        size = QSizeF(self.width, self.height) * min(1, _PDF_SIDE / max(self.width, self.height))
        writer.setPageSize(QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
        writer.setPageMargins(QMarginsF())
        return writer


def png(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG", 75)  # type: ignore[call-overload]  # light compression: a third of the time
    return bytes(buffer.data().data())


def save_png(image: QImage, path: Path) -> None:
    atomic.write(path, png(image))
