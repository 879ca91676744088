"""A graph to pan and zoom, with a minimap. It draws a layout, and reports what the user points at."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from sassview.gui.state.cursor import Cursor
from sassview.gui.state.preferences import Preferences
from sassview.gui.state.slice import Slice
from sassview.gui.widgets import escaping
from sassview.model.overlays.live import LIVE
from sassview.paint.graph.painter import GraphPainter
from sassview.paint.graph.tints import Tint
from sassview.paint.theme import colour

_LEAST_ZOOM, _MOST_ZOOM, _LEGIBLE_ZOOM = 0.01, 4.0, 0.8
_MINIMAP, _EDGE, _CLICK_SLACK = QSizeF(130, 160), 12, 4


class GraphView(QWidget):
    """Paints a laid-out graph, and handles panning, zooming and the minimap."""

    clicked = Signal(QPointF)  # in the graph's coordinates
    double_clicked = Signal(QPointF)
    key_pressed = Signal(object)
    hovered = Signal(QPoint, int, object)  # the point on screen, the row, and None for the lane

    def __init__(self, cursor: Cursor, preferences: Preferences, sliced: Slice) -> None:
        super().__init__()
        self._cursor, self._preferences, self._slice = cursor, preferences, sliced
        self.graph: GraphPainter | None = None
        self.tint: Tint = LIVE  # one that the graph has worked out already
        self.scale = 1.0
        self.hits: Sequence[int] = ()
        self._origin = QPointF()  # where the graph's corner is in the widget
        self._pressed: QPointF | None = None
        self._dragged = self._in_minimap = False
        self._minimap_cache: tuple[object, QPixmap] | None = None
        self.setAccessibleName("Control-flow graph")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        for signal in (preferences.changed, sliced.changed, cursor.pointed):
            signal.connect(self.update)

    def _transform(self) -> QTransform:
        return QTransform(self.scale, 0, 0, self.scale, self._origin.x(), self._origin.y())

    def to_graph(self, point: QPointF) -> QPointF:
        return (point - self._origin) / self.scale

    def to_widget(self, point: QPointF) -> QPointF:
        return point * self.scale + self._origin

    @property
    def visible(self) -> QRectF:
        return self._transform().inverted()[0].mapRect(QRectF(self.rect()))

    def pin(self, point: QPointF, at: QPointF) -> None:
        """Puts a point of the graph at a point of the widget."""
        self._origin = at - point * self.scale
        self.update()

    def _centre(self) -> QPointF:
        return QRectF(self.rect()).center()

    def _fitting_scale(self) -> float:
        assert self.graph is not None
        bounds = self.graph.bounds
        return max(_LEAST_ZOOM, min(1, self.width() / bounds.width(), self.height() / bounds.height()))

    def fit(self) -> None:
        if self.graph:
            self.scale = self._fitting_scale()
            self.pin(self.graph.bounds.center(), self._centre())

    def centre_if_narrow(self) -> None:
        if self.graph and self.graph.bounds.width() <= self.visible.width():
            self.pin(QPointF(self.graph.bounds.center().x(), self.visible.center().y()), self._centre())

    def start_at(self, place: QRectF) -> None:
        """The first view: all of the graph if that is legible, and else the part around `place`."""
        assert self.graph is not None
        self.fit()
        if self.scale >= _LEGIBLE_ZOOM:
            return
        bounds = self.graph.bounds
        self.scale = max(_LEGIBLE_ZOOM, min(1, self.width() / bounds.width()))
        half = self._centre() / self.scale
        x = bounds.center().x() if bounds.width() <= 2 * half.x() else place.center().x()
        self.pin(QPointF(x, max(min(half.y(), bounds.center().y()), place.top())), self._centre())
        shown = self._transform().mapRect(place)  # shift it out from under the minimap, if there is room
        covered = shown.right() + _EDGE - self.minimap().left() if not self.minimap().isEmpty() else 0
        self._origin -= QPointF(max(0, min(covered, shown.left() - 4)), 0)

    def bring_into_view(self, place: QRectF) -> None:
        margin = 24 / self.scale
        room = self.visible.adjusted(margin, margin, -margin, -margin)
        if not room.intersects(place):
            self.pin(place.center(), self._centre())
        else:
            dx = min(place.left() - room.left(), max(0, place.right() - room.right()))
            dy = min(place.top() - room.top(), max(0, place.bottom() - room.bottom()))
            self._origin -= QPointF(dx, dy) * self.scale
        self.update()

    def zoom(self, steps: float, around: QPointF | None = None) -> None:
        at = self._centre() if around is None else around
        point = self.to_graph(at)
        self.scale = max(_LEAST_ZOOM, min(_MOST_ZOOM, self.scale * 1.2**steps))
        self.pin(point, at)

    def mark(self, hits: Sequence[int]) -> None:
        self.hits = hits
        self.update()

    def invalidate_minimap(self) -> None:
        self._minimap_cache = None

    def minimap(self) -> QRectF:
        """Empty while all of the graph is in sight, and in a view that it would cover."""
        if self.width() < 5 * _MINIMAP.width():
            return QRectF()
        if self.graph is None or self.visible.adjusted(-20, -20, 20, 20).contains(self.graph.bounds):
            return QRectF()
        size = (
            self.graph.bounds.size()
            .scaled(_MINIMAP, Qt.AspectRatioMode.KeepAspectRatio)
            .expandedTo(QSizeF(36, 36))
        )
        return QRectF(QPointF(self.width() - size.width() - _EDGE, _EDGE), size)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._preferences.theme
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(theme.base))
            if self.graph is None:
                return
            painter.setTransform(self._transform())
            self.graph.paint(
                painter,
                theme,
                self.visible,
                self.tint,
                zoom=self.scale,
                cursor=self._cursor.row,
                hits=self.hits,
                sliced=self._slice.rows,
                subject=self._cursor.subject,
                weights=True,
            )
            painter.resetTransform()
            if not (place := self.minimap()).isEmpty():
                self._paint_minimap(painter, self.graph, place)

    def _paint_minimap(self, painter: QPainter, graph: GraphPainter, place: QRectF) -> None:
        theme, ratio = self._preferences.theme, self.devicePixelRatioF()
        shrink = QTransform.fromScale(
            place.width() / graph.bounds.width(), place.height() / graph.bounds.height()
        )
        key = graph, theme, self.tint, ratio, self._slice.rows
        if self._minimap_cache is None or self._minimap_cache[0] != key:
            pixmap = QPixmap((place.size() * ratio).toSize())
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(colour(theme.panel))
            with QPainter(pixmap) as small:
                small.setTransform(shrink)
                graph.paint(small, theme, graph.bounds, self.tint, zoom=0, sliced=self._slice.rows)
            self._minimap_cache = key, pixmap
        painter.drawPixmap(place.topLeft(), self._minimap_cache[1])
        painter.setPen(colour(theme.border))
        painter.drawRect(place)
        painter.setPen(colour(theme.accent))
        painter.setBrush(colour(theme.accent, 45))
        painter.drawRect(shrink.mapRect(self.visible).translated(place.topLeft()).intersected(place))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.graph:
            point = self.to_graph(QPointF(event.pos()))
            if (row := self.graph.row_at(point)) is None:
                QToolTip.hideText()
            elif whole := self.graph.cut_line_at(point):
                QToolTip.showText(event.globalPos(), escaping.tooltip(whole), self)
            else:
                self.hovered.emit(event.globalPos(), row, None)
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Keeps the graph's horizontal centre in place."""
        if event.oldSize().isValid():
            change = event.size() - event.oldSize()
            self._origin += QPointF(change.width(), 0) / 2
            if self.graph and (place := self.graph.place_of_row(self._cursor.row)):
                before = QRectF(QPointF(change.width() / 2, 0), QSizeF(event.oldSize()))
                if before.intersects(self._transform().mapRect(place)):  # it was in sight, and stays so
                    self.bring_into_view(place)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._dragged = event.position(), False
        self._in_minimap = self.minimap().contains(event.position())
        if self._in_minimap:
            self.mouseMoveEvent(event)
        elif event.button() is Qt.MouseButton.RightButton:
            self._pressed = None
            self.clicked.emit(self.to_graph(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or self.graph is None:
            return
        if self._in_minimap:
            if not (place := self.minimap()).isEmpty():
                offset, bounds = event.position() - place.topLeft(), self.graph.bounds
                point = QPointF(
                    offset.x() / place.width() * bounds.width(), offset.y() / place.height() * bounds.height()
                )
                self.pin(point, self._centre())
        elif self._dragged or (event.position() - self._pressed).manhattanLength() > _CLICK_SLACK:
            self._origin += event.position() - self._pressed
            self._pressed, self._dragged = event.position(), True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and not (self._dragged or self._in_minimap):
            self.clicked.emit(self.to_graph(event.position()))
        self._pressed = None
        self.unsetCursor()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.minimap().contains(event.position()):
            self.double_clicked.emit(self.to_graph(event.position()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        delta = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(delta.y() / 120, event.position())
            return
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and not delta.x():
            delta = QPoint(delta.y(), 0)
        self._origin += QPointF(delta)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, step = Qt.Key, 80
        pans: dict[int, tuple[int, int]] = {
            key.Key_Left: (step, 0),
            key.Key_Right: (-step, 0),
            key.Key_Up: (0, step),
            key.Key_Down: (0, -step),
        }
        if event.key() in pans and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._origin += QPointF(*pans[event.key()])
            self.update()
        elif event.key() == key.Key_Escape:
            self._cursor.point(None)
            self._slice.clear()
        else:
            self.key_pressed.emit(event)
