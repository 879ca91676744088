"""A curve of occupancy against one figure of the launch, with the present value marked."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent

from sassview.gui.widgets.plots import pg
from sassview.paint.theme import Theme, colour


class OccupancyPlot(pg.PlotWidget):  # type: ignore[misc]
    """A step curve of occupancy, with a dot at the present launch."""

    def __init__(self, name: str) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setFixedHeight(118)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setYRange(0, 100, padding=0.09)
        self.getPlotItem().setContentsMargins(0, 2, 4, 0)
        self.getAxis("left").setTicks([[(share, f"{share}%") for share in (0, 50, 100)]])
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("100%") + 12)
        self.curve, self.point = pg.PlotCurveItem(), pg.ScatterPlotItem(size=10)
        self.addItem(self.curve)
        self.addItem(self.point)

    def draw(self, points: Sequence[tuple[float, float]], now: tuple[float, float], theme: Theme) -> None:
        """Draws steps that end at each point, since the GPU rounds resources up."""
        self.setBackground(theme.panel)
        edges, shares = [0, *(x for x, _ in points)], [100 * share for _, share in points]
        pen, fill = pg.mkPen(theme.accent, width=2), colour(theme.accent, 36)
        self.curve.setData(edges, shares, stepMode="center", pen=pen, fillLevel=0, brush=fill)
        right = edges[-1]
        self.point.setData([min(now[0], right)], [100 * now[1]], pen=theme.panel, brush=theme.warning)
        self.setXRange(0, right, padding=0.06)
        step = 1 << int(right // 5).bit_length()
        self.getAxis("bottom").setTicks([[(x, str(x)) for x in range(0, int(right) + 1, step)]])
        for axis in map(self.getAxis, ("left", "bottom")):
            axis.setPen(theme.border)
            axis.setTextPen(theme.muted)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # so that the panel scrolls
