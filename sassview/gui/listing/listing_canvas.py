"""The listing beside its heatmap. Only the visible lines are painted."""

import math

from PySide6.QtCore import QEvent, QPoint, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import (
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QScrollBar

from sassview.features.export.reading import Form
from sassview.gui.listing.fitting import LEAST_SIDE, Chosen, Fitting
from sassview.gui.listing.lanes_in_sight import LanesInSight
from sassview.gui.listing.value_names import ValueNames
from sassview.gui.state import right_of_way
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.pointing import Target
from sassview.gui.state.preferences import Preferences
from sassview.gui.state.pseudo import PseudoLines
from sassview.gui.state.slice import Slice
from sassview.gui.widgets import form_switch
from sassview.paint.listing import lane_names
from sassview.paint.listing.heatmap import LANE_WIDTHS, HeatmapPainter, Levels
from sassview.paint.listing.lines import Lines
from sassview.paint.listing.listing_layout import Emphasis, ListingLayout
from sassview.paint.listing.painter import ListingPainter
from sassview.paint.listing.widths import Widths
from sassview.paint.theme import colour

_ABOVE_A_LOOP = 4  # lines, where a function opens at one
_ROWS_AHEAD = 120  # on each side of those in sight, whose pseudo-code is worked out too


class ListingCanvas(QAbstractScrollArea):
    """Paints the instructions and their life ranges, and keeps the cursor in sight."""

    scrolled = Signal()
    form_changed = Signal()

    def __init__(self, current: OpenFunction, preferences: Preferences, sliced: Slice) -> None:
        super().__init__()
        self._current, self._preferences, self._cursor = current, preferences, current.cursor
        self.listing_layout: ListingLayout | None = None  # the one that the painters were made for
        self._folded: ListingLayout | None = None  # the same, with only the lines that are shown
        self._slice, self.pseudo, self.names = sliced, PseudoLines(self), ValueNames(self, current)
        self._hover: Target | None = None
        self._chosen = Chosen()
        self._hiding = False  # whether folded rows have no lines
        self.form = form_switch.chosen(preferences) or Form.BOTH
        self.text: ListingPainter | None = None
        self.heatmap: HeatmapPainter | None = None
        self.hits: frozenset[int] = frozenset()
        self.notes: dict[int, str] = {}
        self.remarks: dict[int, str] = {}
        self.levels: Levels | None = None
        self._characters: tuple[int, int] | None = None
        self._widths: Widths | None = None
        self.values: dict[int, str] = {}  # of a stopped thread, by row
        self._divider = 0.0
        self._form = preferences.values.lanes
        self.setAccessibleName("Listing and life ranges")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)  # the overview replaces it
        self._text_bar = QScrollBar(Qt.Orientation.Horizontal)
        self.addScrollBarWidget(self._text_bar, Qt.AlignmentFlag.AlignLeft)
        self._text_bar.setAccessibleName("Scroll the instructions")
        self._text_bar.valueChanged.connect(self.refresh)
        self.pseudo.follow(current)
        self.pseudo.arrived.connect(self._take_pseudo)
        self.pseudo.finished.connect(self._hide_folded)
        for each in (self.scrolled, current.rested):
            each.connect(self._fetch_pseudo)
        self._in_sight = LanesInSight(self)
        self._in_sight.changed.connect(self.rebuild)
        for each in (self.scrolled, self._cursor.lit):
            each.connect(lambda: self._in_sight.look(self._folded, self.shown, self._cursor.lane))
        sliced.changed.connect(self._show_slice)
        for signal in (self._cursor.pointed, current.names_changed):
            signal.connect(self.refresh)
        self.names.changed.connect(self._refresh_header)
        current.layout_changed.connect(self._show_function)
        current.overlays_changed.connect(self._show_overlays)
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
        return range(first, min(len(self.lines), first + count))

    @property
    def lines(self) -> Lines:
        assert self._folded is not None
        return self._folded.lines

    def _fetch_pseudo(self) -> None:
        if self.form is Form.SASS or not (shown := self.shown) or not self.isVisible():
            self.pseudo.want(())
            return
        lines = self.lines

        def rows(start: int, stop: int) -> list[int]:
            part = slice(max(0, start), stop)
            return list(lines.rows[part][lines.hidden[part] == 0].tolist())

        ahead = _ROWS_AHEAD if self._current.has_rested else 0  # a long block would hold up the other views
        below, above = rows(shown.stop, shown.stop + ahead), rows(shown.start - ahead, shown.start)
        self.pseudo.want(rows(shown.start, shown.stop), below + above[::-1])
        self._hide_folded()

    def _take_pseudo(self) -> None:
        self._hide_folded()
        self.refresh()

    def _hide_folded(self) -> None:
        if self._hiding and self.pseudo.note_folded():
            self._refold()

    def _show_slice(self) -> None:
        if self.listing_layout is self._current.layout:
            self._refold()

    def _fold(self) -> None:
        """Chooses the lines. A slice shows its folded rows too."""
        layout, mask = self.listing_layout, self._slice.mask
        self._folded = layout
        self._hiding = mask is None and self.form is not Form.SASS and self._preferences.values.hide_folded
        if layout and mask is not None and self._slice.folding:
            self._folded = layout.with_lines(Lines(layout.listing, kept=mask, dividers=True))
        elif layout and self._hiding and not self.pseudo.folded.all():
            self._folded = layout.with_lines(Lines(layout.listing, kept=~self.pseudo.folded))

    def _refold(self) -> None:
        """The cursor's row stays where it is on screen, or else the top row does."""
        if self._folded is None:
            return
        shown, bar = self.shown, self.verticalScrollBar()
        row = (
            self._cursor.row
            if int(self.lines.of_row[self._cursor.row]) in shown
            else self.lines.row(shown.start)
        )
        offset = int(self.lines.of_row[row]) - shown.start
        self._fold()
        with QSignalBlocker(self):  # until the new lines are scrolled into place
            self.rebuild()
            bar.setValue(int(self.lines.of_row[row]) - offset)
        self.scrolled.emit()

    def refresh(self) -> None:
        right_of_way.repaint(self.viewport())

    def _refresh_header(self) -> None:
        if self.text:
            self.viewport().update(0, 0, self.viewport().width(), math.floor(self.text.style.header))

    def set_remarks(self, remarks: dict[int, str], characters: tuple[int, int]) -> None:
        self.remarks, self._characters = remarks, characters
        self.rebuild()

    def set_values(self, values: dict[int, str]) -> None:
        if values != self.values:
            self.values = values
            self.rebuild()

    def set_levels(self, levels: Levels | None) -> None:
        if levels is not self.levels:
            self.levels = levels
            self.rebuild()

    def _show_function(self) -> None:
        if self._current.layout is not self.listing_layout:
            reloaded = self.listing_layout is not None and self.listing_layout.study is self._current.previous
            self.levels, self.remarks, self._characters, self._hover = None, {}, None, None
            self.rebuild()
            if reloaded:
                return
            self._text_bar.setValue(0)
            self.horizontalScrollBar().setValue(0)
            self.centre_on(row := self._cursor.row)
            if row and self.listing_layout and row == self._current.opening_row:
                self.verticalScrollBar().setValue(int(self.lines.of_row[row]) - _ABOVE_A_LOOP)

    def _restyle(self) -> None:
        if self._form != self._preferences.values.lanes:
            self._form, self._chosen.lane = self._preferences.values.lanes, None
        self.rebuild()
        self._refold()

    def _show_overlays(self) -> None:
        self._widths = None
        self.rebuild()

    def rebuild(self) -> None:
        if self._current.layout is not self.listing_layout:
            self.listing_layout = self._current.layout
            self.pseudo.take(self._current.code)
            self._fold()
        layout, width = self._folded, self.viewport().width()
        if layout is None:
            self.text = self.heatmap = self._widths = None
            return
        style, columns, known = self._preferences.style(self), self._current.columns, self._widths
        if not (known and (known.layout, known.style, known.columns) == (layout, style, columns)):
            self._widths = known = Widths(layout, style, columns)
        form = form_switch.chosen(self._preferences)
        fitting = Fitting(
            known, width, self._chosen, self._form, form, self.pseudo, self._characters, self.values
        )
        self.text, self.heatmap, self._divider = fitting.fit(self.levels, self._in_sight.kept_of(layout))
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
        if self.text.form is not self.form:
            self.form = self.text.form
            self._refold()
            self.form_changed.emit()
        self.scrolled.emit()

    def zoom(self, steps: int, around: float | None = None) -> None:
        """Changes the width of the lanes, keeping the one at `around` in place."""
        if self.heatmap is None:
            return
        bar, old = self.horizontalScrollBar(), self.heatmap
        x = 0 if around is None else max(0, around - self._divider - old.fixed_width)
        at = LANE_WIDTHS.index(old.lane_width) + steps if old.lane_width else 0
        self._chosen.lane = LANE_WIDTHS[max(0, min(at, len(LANE_WIDTHS) - 1))]
        position = (bar.value() + x) * self._chosen.lane / (old.lane_width or 1)
        self.rebuild()
        bar.setValue(round(position - x))

    def fit(self) -> None:
        self._chosen = Chosen()
        self.rebuild()

    def centre_on(self, row: int) -> None:
        if self.listing_layout:
            bar = self.verticalScrollBar()
            bar.setValue(int(self.lines.of_row[row]) - bar.pageStep() // 2)

    def _follow(self, jumped: bool) -> None:
        if self.listing_layout is None:
            return
        bar, line = self.verticalScrollBar(), int(self.lines.of_row[self._cursor.row])
        if jumped and not bar.value() <= line < bar.value() + bar.pageStep() * 3 // 4:
            self.centre_on(self._cursor.row)
        else:
            has_label = line > 0 and self.lines.is_label[line - 1]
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
        line = self.lines.of_row[row] - self.shown.start
        return QPoint(int(x), int(style.header + (line + 0.5) * style.pitch))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            width, height = self.viewport().width(), self.viewport().height()
            if self.text is None or self.heatmap is None:
                painter.fillRect(0, 0, width, height, colour(self._preferences.theme.base))
                return
            cursor, top, left = self._cursor, self.text.style.header, self._divider
            lane, subject = self._hover[1:3] if self._hover else (cursor.lane, cursor.subject)
            emphasis = Emphasis(
                cursor.row,
                cursor.selection,
                lane,
                cursor.group,
                self.hits,
                self.notes,
                self.remarks,
                self.values,
                subject,
                self._slice.mask,
            )
            across, scroll = self._text_bar.value(), self.horizontalScrollBar().value()
            self.text.paint_header(
                painter, QRectF(0, 0, left, top), across, is_pending=self.pseudo.is_pending
            )
            header, named = QRectF(left, 0, width - left, top), self.names.by_lane
            value = named.get(lane, "") if lane is not None and not self._hover else ""
            tags = lane_names.place(self.heatmap, header, scroll, self.names.row, named)
            taken = [(tag.left - 4, tag.left + tag.width) for tag in tags]
            self.heatmap.paint_header(painter, header, scroll, lane, value, taken)
            lane_names.paint(painter, tags, self.text.style, 0)
            if event.rect().bottom() >= math.floor(top):
                self.text.paint(painter, QRectF(0, top, left, height - top), self.shown, across, emphasis)
                lanes = QRectF(left, top, width - left, height - top)
                self.heatmap.paint(painter, lanes, self.shown, scroll, emphasis)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.refresh()
        self.scrolled.emit()

    def minimumSizeHint(self) -> QSize:
        """Qt's own hint includes the text's scroll bar, so wide columns would squeeze the graph."""
        return QSize(2 * LEAST_SIDE, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A cursor that was in sight stays there."""
        bar = self.verticalScrollBar()
        line = (
            int(self.lines.of_row[self._cursor.row])
            if self._folded and self.listing_layout is self._current.layout
            else -1
        )
        was_in_sight = bar.value() <= line < bar.value() + bar.pageStep()
        self.rebuild()
        if was_in_sight:
            self._follow(jumped=False)

    def event(self, event: QEvent) -> bool:
        if event.type() is QEvent.Type.DevicePixelRatioChange:
            self.rebuild()
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fetch_pseudo()
