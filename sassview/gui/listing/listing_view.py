"""What the mouse and the keys do in the listing."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip

from sassview.features.export.reading import Form
from sassview.gui.listing.fitting import LEAST_SIDE
from sassview.gui.listing.listing_canvas import ListingCanvas
from sassview.gui.state import pointing
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.pointing import Target
from sassview.gui.state.preferences import Preferences
from sassview.gui.state.slice import Slice
from sassview.gui.widgets import escaping
from sassview.model.naming.subjects import Kind, Subject

_GRIP = 4
_WHEEL_NOTCH = 120


class ListingView(ListingCanvas):
    """The listing, in which the user points, drags and moves the cursor."""

    hovered = Signal(QPoint, int, object)  # on screen; the row, and the lane if there is one
    clicked = Signal()  # on a row
    activated = Signal()  # the cursor's row was double-clicked

    def __init__(self, current: OpenFunction, preferences: Preferences, sliced: Slice) -> None:
        super().__init__(current, preferences, sliced)
        self._dragging_rule = self._dragging_divider = False
        self._zoom_rest = 0
        self.viewport().setMouseTracking(True)

    def _target(self, point: QPointF) -> Target:
        assert self.text
        assert self.heatmap
        assert self.listing_layout
        analysis, lines, style = self.listing_layout.analysis, self.lines, self.text.style
        line = self.shown.start + math.floor((point.y() - style.header) / style.pitch)
        row, x = lines.row(line), point.x() + self._text_bar.value()
        if point.x() >= self._divider:
            room, scroll = self.viewport().width() - self._divider, self.horizontalScrollBar().value()
            lane = self.heatmap.lane_at(point.x() - self._divider, room, scroll)
            return pointing.at_cell(analysis, row, lane)
        if line not in self.shown or lines.hidden[line]:
            return Target(row)
        if lines.is_label[line]:
            piece = self.text.piece_at(row, x, label=True)
            return Target(row, None, (piece and piece.subject) or Subject(Kind.LABEL, row))
        return pointing.at_word(analysis, row, self.text.piece_at(row, x) or self.text.token_at(row, x))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.text and event.pos().y() > self.text.style.header:
            row, lane, *_ = self._target(QPointF(event.pos()))
            if lane is None and (whole := self._cut_line(row, event.pos().x())):
                QToolTip.showText(event.globalPos(), escaping.tooltip(whole), self)
            else:
                self.hovered.emit(event.globalPos(), row, lane)
            return True
        if event.type() is QEvent.Type.Leave:
            self._hover_over(None)
        return super().viewportEvent(event)

    def _cut_line(self, row: int, x: float) -> str:
        """The pseudo-code under the mouse, if it does not fit."""
        assert self.text
        line, across = self.text.line_of(row), self._text_bar.value()
        if line is None or not self.text.pseudo_x - across <= x < self._divider:
            return ""
        return (
            line.text if sum(self.text.pseudo_span(line, 0, len(line.text))) - across > self._divider else ""
        )

    def _hover_over(self, target: Target | None) -> None:
        """A name under the mouse is lit in place of the one that was clicked."""
        target = Target(0, target.lane, target.subject) if target and target.subject else None
        if target != self._hover:
            self._hover = target
            self.refresh()

    def _on_rule(self, x: float) -> bool:
        assert self.text
        return self.form is Form.BOTH and abs(x + self._text_bar.value() - self.text.rule_x) <= _GRIP

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.text is None or event.button() in (Qt.MouseButton.BackButton, Qt.MouseButton.ForwardButton):
            event.ignore()
            return
        self._dragging_divider = abs(event.position().x() - self._divider) <= _GRIP
        self._dragging_rule = self._on_rule(event.position().x())
        if self._dragging_divider or self._dragging_rule:
            return
        row, lane, subject, register = self._target(event.position())
        self._hover_over(None)
        in_rows = event.position().y() > self.text.style.header
        if event.button() is Qt.MouseButton.LeftButton and (in_rows or event.position().x() > self._divider):
            self._cursor.light(lane)
        keeps_selection = event.button() is Qt.MouseButton.RightButton and row in self._cursor.selection
        keeps_selection &= len(self._cursor.selection) > 1
        if in_rows and not keeps_selection:
            self._cursor.move(row, extend=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
            self._cursor.point(subject, register)
            self.clicked.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.text is None:
            return
        QToolTip.hideText()
        if not event.buttons() & Qt.MouseButton.LeftButton:
            near = abs(event.position().x() - self._divider) <= _GRIP
            near |= self._on_rule(event.position().x())
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor if near else Qt.CursorShape.ArrowCursor)
            self._hover_over(self._target(event.position()))
        elif self._dragging_rule:
            x = min(event.position().x(), self._divider - LEAST_SIDE) + self._text_bar.value()
            self._chosen.sass = max(LEAST_SIDE / 2, x - self.text.code_x)
            self.rebuild()
        elif self._dragging_divider:
            self._chosen.divider = max(LEAST_SIDE, event.position().x())
            self.rebuild()
        elif (row := self._target(event.position()).row) != self._cursor.row:
            self._cursor.move(row, extend=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (
            self.text
            and event.position().y() > self.text.style.header
            and event.position().x() < self._divider
        ):
            self.activated.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._hover_over(None)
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
        row, page, lines, key = self._cursor.row, self.verticalScrollBar().pageStep() - 1, self.lines, Qt.Key
        line = int(lines.of_row[row])
        moves: dict[int, int] = {
            key.Key_Up: lines.step(row, -1),
            key.Key_Down: lines.step(row, 1),
            key.Key_PageUp: lines.row(line - page),
            key.Key_PageDown: lines.row(line + page),
            key.Key_Home: lines.step(row, -len(lines)),
            key.Key_End: lines.step(row, len(lines)),
        }
        self._hover_over(None)
        shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if event.key() in moves:
            self._cursor.move(moves[event.key()], extend=shift)
        elif event.key() in (key.Key_Left, key.Key_Right):
            self._step_sideways(1 if event.key() == key.Key_Right else -1, shift)
        elif event.key() in (key.Key_Return, key.Key_Enter):
            self.activated.emit()
        elif event.key() == key.Key_Escape:
            self._cursor.light(None)
            self._cursor.point(None)
            self._slice.clear()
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
        target = pointing.at_cell(self.listing_layout.analysis, self._cursor.row, self._cursor.lane)
        self._cursor.point(None, target.register)
