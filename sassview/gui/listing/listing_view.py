"""The listing beside its heatmap. Only the visible lines are painted."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QScrollBar, QToolTip

from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.paint.listing.heatmap import LANE_WIDTHS, NARROW_WIDTH, WIDE_WIDTH, HeatmapPainter, Levels
from sassview.paint.listing.listing_layout import Emphasis, ListingLayout
from sassview.paint.listing.painter import TEXT_COLUMNS, ListingPainter
from sassview.paint.theme import colour
from sassview.sass import tokens

_GRIP, _LEAST_SIDE = 4, 90
_WHEEL_NOTCH = 120
_FEW_VALUES = 6

if TYPE_CHECKING:
    from sassview.features.crash.annotations import Register


class ListingView(QAbstractScrollArea):
    """Paints the instructions and their life ranges, and moves the cursor by mouse and keys."""

    scrolled = Signal()
    hovered = Signal(QPoint, int, object)  # on screen; the row, and the lane if there is one
    clicked = Signal()  # on a row
    activated = Signal()  # the cursor's row was double-clicked

    def __init__(self, current: OpenFunction, preferences: Preferences) -> None:
        super().__init__()
        self._current, self._preferences, self._cursor = current, preferences, current.cursor
        self.listing_layout: ListingLayout | None = None  # the one that the painters were made for
        self.text: ListingPainter | None = None
        self.heatmap: HeatmapPainter | None = None
        self.hits: frozenset[int] = frozenset()
        self.notes: dict[int, str] = {}
        self.remarks: dict[int, str] = {}
        self.levels: Levels | None = None
        self._widths: tuple[int, int] | None = None
        self.values: dict[int, str] = {}  # of a stopped thread, by row
        self.registers: Sequence[Register] = ()
        self._divider = 0.0
        self._chosen_divider: float | None = None
        self._chosen_lane_width: float | None = None
        self._form = preferences.values.lanes
        self._dragging_divider = False
        self._zoom_rest = 0
        self.setAccessibleName("Listing and life ranges")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)  # the overview replaces it
        self._text_bar = QScrollBar(Qt.Orientation.Horizontal)
        self.addScrollBarWidget(self._text_bar, Qt.AlignmentFlag.AlignLeft)
        self._text_bar.setAccessibleName("Scroll the instructions")
        self._text_bar.valueChanged.connect(self.refresh)
        current.layout_changed.connect(self._show_function)
        current.overlays_changed.connect(self.rebuild)
        preferences.changed.connect(self._restyle)
        self._cursor.moved.connect(self._follow)
        self._cursor.lit.connect(self._reveal_lane)

    @property
    def shown(self) -> range:
        """The lines in sight."""
        if self.text is None or self.listing_layout is None:
            return range(0)
        first, style = self.verticalScrollBar().value(), self.text.style
        count = math.ceil((self.viewport().height() - style.header) / style.pitch)
        return range(first, min(len(self.listing_layout.lines), first + count))

    def refresh(self) -> None:
        self.viewport().update()

    def set_remarks(self, remarks: dict[int, str], widths: tuple[int, int]) -> None:
        self.remarks, self._widths = remarks, widths
        self.rebuild()

    def set_values(self, values: dict[int, str], registers: "Sequence[Register]") -> None:
        if (values, registers) != (self.values, self.registers):
            self.values, self.registers = values, registers
            self.rebuild()

    def set_levels(self, levels: Levels | None) -> None:
        if levels is not self.levels:
            self.levels = levels
            self.rebuild()

    def _show_function(self) -> None:
        if self._current.layout is not self.listing_layout:
            reloaded = self.listing_layout is not None and self.listing_layout.study is self._current.previous
            self.levels, self.remarks, self._widths = None, {}, None
            self.rebuild()
            if reloaded:
                return
            self._text_bar.setValue(0)
            self.horizontalScrollBar().setValue(0)
            self.centre_on(self._cursor.row)

    def _restyle(self) -> None:
        if self._form != self._preferences.values.lanes:
            self._form, self._chosen_lane_width = self._preferences.values.lanes, None
        self.rebuild()

    def rebuild(self) -> None:
        layout, width = self._current.layout, self.viewport().width()
        self.listing_layout = layout
        if layout is None:
            self.text = self.heatmap = None
            return
        style = self._preferences.style(self)
        chosen = self._current.columns
        columns = sorted(name for name in chosen if name in TEXT_COLUMNS)
        thinnest = HeatmapPainter(layout, style, LANE_WIDTHS[0], columns=chosen).essential_width
        self.text = ListingPainter(layout, style, columns, self._widths)
        while columns and self.text.code_x + 28 * style.character > width - thinnest:
            columns.pop()  # a column must not push the instructions out of sight
            self.text = ListingPainter(layout, style, columns, self._widths)
        # The text comes first. It gives up only its few longest lines, for lanes of a whole pixel.
        legible = HeatmapPainter(layout, style, 1, columns=chosen).essential_width
        wanted = min(self.text.whole_width, max(self.text.usual_width, width - legible), width - thinnest)
        if self.values:
            texts = {row: text[1:] for row, text in self.values.items() if row < len(layout.listing)}
            longest = max((layout.characters(row, texts) for row in texts), default=0)
            wanted = max(wanted, min(self.text.code_x + longest * style.character, width - thinnest))
        wanted = self._chosen_divider or wanted
        lane_width = self._chosen_lane_width or {"count": 0, "wide": WIDE_WIDTH}.get(self._form)
        if lane_width is None and self.registers:  # wide enough for their values, if a few then show
            wide = HeatmapPainter(layout, style, NARROW_WIDTH + 2, columns=chosen)
            if width - wanted - wide.fixed_width - wide.pinned_width >= _FEW_VALUES * wide.lane_width:
                lane_width = wide.lane_width
        if lane_width is None:
            lane_width = HeatmapPainter.fitting_lane_width(layout, style, width - wanted, chosen)
        self.heatmap = HeatmapPainter(layout, style, lane_width, self.levels, chosen)
        if not self._chosen_divider:  # the text gets the width that the lanes do not need
            wanted = max(wanted, min(self.text.width, width - self.heatmap.width))
        self._divider = style.snap(max(_LEAST_SIDE, min(wanted, width - _LEAST_SIDE)))
        self._text_bar.setFixedWidth(round(self._divider))
        page = max(1, int((self.viewport().height() - style.header) / style.pitch))
        for bar, total, visible, step in (
            (self.verticalScrollBar(), len(layout.lines), page, 1),
            (self.horizontalScrollBar(), self.heatmap.width, width - self._divider, 24),
            (self._text_bar, self.text.width, self._divider, 24),
        ):
            bar.setRange(0, max(0, int(total - visible)))
            bar.setPageStep(int(visible))
            bar.setSingleStep(step)
            bar.setEnabled(bar.maximum() > 0)
        self.refresh()
        self.scrolled.emit()

    def zoom(self, steps: int, around: float | None = None) -> None:
        """Changes the width of the lanes, keeping the one at `around` in place."""
        if self.heatmap is None:
            return
        bar, old = self.horizontalScrollBar(), self.heatmap
        x = 0 if around is None else max(0, around - self._divider - old.fixed_width)
        at = LANE_WIDTHS.index(old.lane_width) + steps if old.lane_width else 0
        self._chosen_lane_width = LANE_WIDTHS[max(0, min(at, len(LANE_WIDTHS) - 1))]
        position = (bar.value() + x) * self._chosen_lane_width / (old.lane_width or 1)
        self.rebuild()
        bar.setValue(round(position - x))

    def fit(self) -> None:
        self._chosen_lane_width = self._chosen_divider = None
        self.rebuild()

    def centre_on(self, row: int) -> None:
        if self.listing_layout:
            bar = self.verticalScrollBar()
            bar.setValue(int(self.listing_layout.lines.of_row[row]) - bar.pageStep() // 2)

    def _follow(self, jumped: bool) -> None:
        if self.listing_layout is None:
            return
        bar, line = self.verticalScrollBar(), int(self.listing_layout.lines.of_row[self._cursor.row])
        if jumped and not bar.value() <= line < bar.value() + bar.pageStep() - 2:
            self.centre_on(self._cursor.row)
        else:
            has_label = line > 0 and self.listing_layout.lines.is_label[line - 1]
            top = line - 1 if has_label else line
            bar.setValue(max(line - bar.pageStep() + 1, min(bar.value(), top)))
        self.refresh()

    def _reveal_lane(self) -> None:
        if self.heatmap and self.heatmap.lane_width and self._cursor.lane is not None:
            bar = self.horizontalScrollBar()
            place, part = self.lane_place(self._cursor.lane)
            if not part.left() <= place.center().x() <= part.right():
                bar.setValue(round(bar.value() + place.center().x() - part.center().x()))
        self.refresh()

    def lane_place(self, lane: int) -> tuple[QRectF, QRectF]:
        """Where a lane is in the viewport, and the part of it in which that lane can be seen."""
        assert self.heatmap
        area = QRectF(self._divider, 0, self.viewport().width() - self._divider, self.viewport().height())
        return self.heatmap.lane_place(lane, area, self.horizontalScrollBar().value())

    def point_of(self, row: int, lane: int | None = None) -> QPoint:
        """Where a row, or one of its cells, is in the viewport."""
        assert self.text
        assert self.heatmap
        assert self.listing_layout
        style, x = self.text.style, 8.0
        if lane is not None:
            x = self.lane_place(lane)[0].center().x()
        line = self.listing_layout.lines.of_row[row] - self.shown.start
        return QPoint(int(x), int(style.header + (line + 0.5) * style.pitch))

    def _target(self, point: QPointF) -> tuple[int, int | None]:
        """The row at a point, and the lane of the cell or register there."""
        assert self.text
        assert self.heatmap
        assert self.listing_layout
        layout, style = self.listing_layout, self.text.style
        row = layout.lines.row(self.shown.start + math.floor((point.y() - style.header) / style.pitch))
        if point.x() >= self._divider:
            room, scroll = self.viewport().width() - self._divider, self.horizontalScrollBar().value()
            return row, self.heatmap.lane_at(point.x() - self._divider, room, scroll)
        token = self.text.token_at(row, point.x() + self._text_bar.value())
        return row, layout.lanes.index.get(tokens.register_of(token)) if token else None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            width, height = self.viewport().width(), self.viewport().height()
            if self.text is None or self.heatmap is None:
                painter.fillRect(0, 0, width, height, colour(self._preferences.theme.base))
                return
            cursor, top, left = self._cursor, self.text.style.header, self._divider
            emphasis = Emphasis(
                cursor.row,
                cursor.selection,
                cursor.lane,
                cursor.group,
                self.hits,
                self.notes,
                self.remarks,
                self.values,
            )
            across, scroll = self._text_bar.value(), self.horizontalScrollBar().value()
            self.text.paint_header(painter, QRectF(0, 0, left, top), across)
            self.text.paint(painter, QRectF(0, top, left, height - top), self.shown, across, emphasis)
            self.heatmap.paint_header(painter, QRectF(left, 0, width - left, top), scroll, cursor.lane)
            lanes = QRectF(left, top, width - left, height - top)
            self.heatmap.paint(painter, lanes, self.shown, scroll, emphasis)
            if self.registers:
                from sassview.paint.listing import lane_heads

                lane_heads.paint(painter, self.heatmap, lanes, scroll, self.registers)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.refresh()
        self.scrolled.emit()

    def minimumSizeHint(self) -> QSize:
        """Qt's own hint includes the text's scroll bar, so wide columns would squeeze the graph."""
        return QSize(2 * _LEAST_SIDE, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.rebuild()

    def event(self, event: QEvent) -> bool:
        if event.type() is QEvent.Type.DevicePixelRatioChange:
            self.rebuild()
        return super().event(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.text and event.pos().y() > self.text.style.header:
            self.hovered.emit(event.globalPos(), *self._target(QPointF(event.pos())))
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.text is None or event.button() in (Qt.MouseButton.BackButton, Qt.MouseButton.ForwardButton):
            event.ignore()
            return
        self._dragging_divider = abs(event.position().x() - self._divider) <= _GRIP
        if self._dragging_divider:
            return
        row, lane = self._target(event.position())
        in_rows = event.position().y() > self.text.style.header
        if event.button() is Qt.MouseButton.LeftButton and (in_rows or event.position().x() > self._divider):
            self._cursor.light(lane)
        keeps_selection = event.button() is Qt.MouseButton.RightButton and row in self._cursor.selection
        if in_rows and not keeps_selection:
            self._cursor.move(row, extend=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
            self.clicked.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.text is None:
            return
        QToolTip.hideText()
        if not event.buttons() & Qt.MouseButton.LeftButton:
            near = abs(event.position().x() - self._divider) <= _GRIP
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor if near else Qt.CursorShape.ArrowCursor)
        elif self._dragging_divider:
            self._chosen_divider = max(_LEAST_SIDE, event.position().x())
            self.rebuild()
        else:
            self._cursor.move(self._target(event.position())[0], extend=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (
            self.text
            and event.position().y() > self.text.style.header
            and event.position().x() < self._divider
        ):
            self.activated.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        delta = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._zoom_rest += delta.y()
            if steps := int(self._zoom_rest / _WHEEL_NOTCH):
                self._zoom_rest = 0
                self.zoom(steps, event.position().x())
        elif abs(delta.x()) > abs(delta.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            bar = self._text_bar if event.position().x() < self._divider else self.horizontalScrollBar()
            bar.setValue(bar.value() - (delta.x() or delta.y()) // 2)
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.listing_layout is None:
            return
        row, page, end = (
            self._cursor.row,
            self.verticalScrollBar().pageStep() - 1,
            len(self.listing_layout.listing),
        )
        line, lines, key = int(self.listing_layout.lines.of_row[row]), self.listing_layout.lines, Qt.Key
        moves: dict[int, int] = {
            key.Key_Up: row - 1,
            key.Key_Down: row + 1,
            key.Key_PageUp: lines.row(line - page),
            key.Key_PageDown: lines.row(line + page),
            key.Key_Home: 0,
            key.Key_End: end,
        }
        shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if event.key() in moves:
            self._cursor.move(moves[event.key()], extend=shift)
        elif event.key() in (key.Key_Left, key.Key_Right):
            self._step_sideways(1 if event.key() == key.Key_Right else -1, shift)
        elif event.key() in (key.Key_Return, key.Key_Enter):
            self.activated.emit()
        elif event.key() == key.Key_Escape:
            self._cursor.light(None)
        else:
            event.ignore()

    def _step_sideways(self, step: int, scroll_text: bool) -> None:
        """Lights the next lane that is live in the cursor's row."""
        assert self.listing_layout is not None
        if scroll_text:
            self._text_bar.setValue(self._text_bar.value() + 60 * step)
            return
        live = np.flatnonzero(self.listing_layout.lanes.cells[self._cursor.row]).tolist()[::step]
        current = self._cursor.lane
        beyond = [lane for lane in live if current is None or (lane - current) * step > 0]
        self._cursor.light(next(iter(beyond or live), None))
