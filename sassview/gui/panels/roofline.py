"""Where a launch lies under the roofs of DRAM and of its arithmetic. Both axes are logarithms."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent

from sassview.gui.widgets import escaping
from sassview.gui.widgets.plots import pg
from sassview.model.launch.timed import Timed
from sassview.paint.theme import Theme, colour

_PREFIXES = "", "k", "M", "G", "T", "P", "E"


def _short(value: float) -> str:
    step = min(len(_PREFIXES) - 1, max(0, math.floor(math.log10(value) / 3)))
    return f"{float(f'{value / 1000**step:.3g}'):g}{' ' * bool(step)}{_PREFIXES[step]}"


def _ticks(low: float, high: float, most: int) -> list[list[tuple[int, str]]]:
    step = max(1, math.ceil((high - low) / most))
    return [
        [(each, _short(10**each)) for each in range(math.ceil(low), math.floor(high) + 1) if not each % step]
    ]


class Roofline(pg.PlotWidget):  # type: ignore[misc]
    """Operations in a second, against operations for each byte of DRAM."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName("Roofline")
        self.setFixedHeight(124)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.getPlotItem().setContentsMargins(0, 2, 4, 0)
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("100 T") + 10)
        self.roof, self.gap, self.point = (
            pg.PlotCurveItem(antialias=True),
            pg.PlotCurveItem(),
            pg.ScatterPlotItem(size=10),
        )
        self.texts = pg.TextItem(anchor=(1, 0.9)), pg.TextItem(anchor=(1, 1)), pg.TextItem()
        for item in (self.roof, self.gap, self.point, *self.texts):
            self.addItem(item)

    def draw(self, timed: Timed, theme: Theme) -> None:
        (kind, operations, peak), rate, moved = timed.arithmetic, timed.gpu.dram_rate, timed.dram_bytes or 1
        done, intensity = max(1, operations) / timed.seconds, max(1, operations) / moved
        x, y, ridge, top = map(math.log10, (intensity, done, peak / rate, peak))
        left, right = min(x, ridge - 1) - 0.6, max(x, ridge + 0.6) + 0.6
        bottom, above = min(y, top - ridge + left) - 0.3, min(top, top - ridge + x)
        margin = (top - bottom) / 4
        self.setBackground(theme.base)
        self.roof.setData(
            [left, ridge, right],
            [top - ridge + left, top, top],
            pen=pg.mkPen(theme.accent, width=2),
            fillLevel=bottom,
            brush=colour(theme.accent, 28),
        )
        self.gap.setData([x, x], [y, above], pen=pg.mkPen(theme.warning, style=Qt.PenStyle.DotLine))
        self.point.setData([x], [y], pen=theme.base, brush=theme.warning)
        on_left = x > left + 0.6 * (right - left)
        self.texts[2].setAnchor(
            (1.04, 0.1)
            if on_left
            else (-0.04, 0.1 if y - bottom > 1.4 * margin or above - y < margin else 0.9)
        )
        for item, text, ink, place in zip(
            self.texts,
            (f"{kind} peak {_short(peak)}OP/s", "operations a byte of DRAM", f"{_short(done)}OP/s"),
            (theme.accent, theme.muted, theme.warning),
            ((right, top), (right, bottom), (x, y)),
            strict=True,
        ):
            item.setText(text, ink)
            item.setPos(*place)
        self.setRange(xRange=(left, right), yRange=(bottom, top + margin), padding=0)
        self.getAxis("bottom").setTicks(_ticks(left + 0.2, right - 0.2, 6))
        self.getAxis("left").setTicks(_ticks(bottom + margin / 3, top + margin / 2, 3))
        for axis in map(self.getAxis, ("left", "bottom")):
            axis.setPen(theme.border)
            axis.setTextPen(theme.muted)
        said = (
            f"It does {_short(done)}OP/s of {kind}, with {intensity:.3g} operations for each byte of DRAM. "
            f"That is {10 ** (y - above):.0%} of the roof there. The slope is DRAM's peak, {_short(rate)}B/s."
        )
        self.setAccessibleDescription(said)
        self.setToolTip(escaping.tooltip(said))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # so that the panel scrolls
