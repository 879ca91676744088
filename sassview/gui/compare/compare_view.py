"""Two aligned listings, each with its heatmap. The right one is the open function, and has the cursor."""

import bisect

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from sassview.analysis.compare import alignment
from sassview.analysis.compare.alignment import Line, Mark
from sassview.features.export.reading import Form
from sassview.gui.state.cursor import Cursor
from sassview.gui.state.preferences import Preferences
from sassview.gui.state.pseudo import PseudoLines
from sassview.gui.state.slice import Slice
from sassview.gui.widgets import form_switch
from sassview.gui.widgets.cursor_keys import key_steps
from sassview.paint.listing.comparison import Side
from sassview.paint.listing.listing_layout import Emphasis, ListingLayout
from sassview.paint.theme import colour

_ROOM_FOR_BOTH = 120  # characters of one side, with its heatmap
_LINES_AHEAD = 60


class CompareView(QAbstractScrollArea):
    """Paints two listings side by side, with runs of equal instructions folded."""

    form_changed = Signal()

    def __init__(self, cursor: Cursor, preferences: Preferences, sliced: Slice) -> None:
        super().__init__()
        self._cursor, self._preferences, self._slice = cursor, preferences, sliced
        self._layouts: tuple[ListingLayout, ...] = ()
        self.form, self.pseudo = Form.SASS, (PseudoLines(self), PseudoLines(self))  # the old and the new
        self._sides: list[Side] = []
        self.lines: list[Line] = []
        self.columns: tuple[str, ...] = ()
        self.folds: list[range] = []
        self.shown: list[int] = []  # indices of lines; a fold is listed by its first line
        self.current = 0
        self._line_of: dict[int, int] = {}  # by row of the new side
        self.setAccessibleName("Aligned listings")
        self.setFrameShape(QFrame.Shape.NoFrame)
        preferences.changed.connect(self._measure)
        cursor.moved.connect(self._follow)
        sliced.changed.connect(self.viewport().update)
        for each in self.pseudo:
            each.arrived.connect(self.viewport().update)
        self.verticalScrollBar().valueChanged.connect(self._fetch_pseudo)

    def _fetch_pseudo(self) -> None:
        first, count = self.verticalScrollBar().value(), self.verticalScrollBar().pageStep() + 1
        shown = [] if self.form is Form.SASS else self.shown[first : first + count + _LINES_AHEAD]
        lines = [self.lines[at] for at in shown]
        for side, pseudo in enumerate(self.pseudo):
            rows = (line.new if side else line.old for line in lines)
            pseudo.want([row for row in rows if row is not None])

    def present(self, old: ListingLayout, new: ListingLayout, lines: list[Line]) -> None:
        profiled = old.study.measured and new.study.measured  # equal code has other counts
        self._layouts, self.lines, self.folds, self.current = (
            (old, new),
            lines,
            [] if profiled else alignment.folds(lines),
            0,
        )
        self._line_of = {line.new: at for at, line in enumerate(lines) if line.new is not None}
        self._refold()
        self.verticalScrollBar().setValue(0)
        if line := self._line_of.get(self._cursor.row):
            self.go(line)

    def clear(self) -> None:
        self._layouts, self.lines, self.folds, self._line_of = (), [], [], {}
        self._refold()

    def _refold(self) -> None:
        self.shown, at = [], 0
        for fold in self.folds:
            self.shown += range(at, fold.start + 1)
            at = fold.stop
        self.shown += range(at, len(self.lines))
        self._measure()

    def _measure(self) -> None:
        style, size = self._preferences.style(self), self.viewport().size()
        values, wide = self._preferences.values, size.width() / 2 >= _ROOM_FOR_BOTH * style.character
        form = form_switch.chosen(self._preferences) or (Form.BOTH if wide else Form.SASS)
        if form is not self.form:
            self.form = form
            self.form_changed.emit()
        self._sides = [
            Side(
                layout,
                style,
                size.width() // 2,
                new=bool(at),
                other=self._layouts[1 - at],
                columns=self.columns,
                by_group=values.bar_colours == "groups",
                script=self.pseudo[at],
                form=form,
            )
            for at, layout in enumerate(self._layouts)
        ]
        page = max(1, int((size.height() - style.header) / style.pitch))
        self.verticalScrollBar().setRange(0, max(0, len(self.shown) - page))
        self.verticalScrollBar().setPageStep(page)
        self.horizontalScrollBar().setRange(0, int(max((side.overflow for side in self._sides), default=0)))
        self.horizontalScrollBar().setSingleStep(24)
        self._fetch_pseudo()
        self.viewport().update()

    def _fold_at(self, line: int) -> range | None:
        at = bisect.bisect_right(self.folds, line, key=lambda fold: fold.start) - 1
        return self.folds[at] if at >= 0 and line in self.folds[at] else None

    def go(self, line: int, *, unfold: bool = True) -> None:
        if unfold and (fold := self._fold_at(line)):
            self.folds.remove(fold)
            self._refold()
        self.current, bar, at = line, self.verticalScrollBar(), bisect.bisect_left(self.shown, line)
        near = bar.value() - 1 <= at <= bar.value() + bar.pageStep()
        bar.setValue(max(at - bar.pageStep() + 1, min(bar.value(), at)) if near else at - bar.pageStep() // 3)
        if (row := self.lines[line].new) is not None and row != self._cursor.row:
            self._cursor.move(row, jump=True)
        self.viewport().update()

    def _follow(self) -> None:
        if self.isVisible() and (line := self._line_of.get(self._cursor.row, self.current)) != self.current:
            self.go(line)

    def step(self, way: int) -> None:
        """Goes to the start of the next (1) or the previous (-1) change, and wraps around."""
        marks = [line.mark is not Mark.SAME for line in self.lines]
        starts = [at for at, changed in enumerate(marks) if changed and not (at and marks[at - 1])][::way]
        if starts:
            self.go(next((at for at in starts if (at - self.current) * way > 0), starts[0]))

    def paintEvent(self, event: QPaintEvent) -> None:
        area, theme, bar = QRectF(self.viewport().rect()), self._preferences.theme, self.verticalScrollBar()
        shown = self.shown[bar.value() : bar.value() + bar.pageStep() + 1]
        with QPainter(self.viewport()) as painter:
            painter.fillRect(area, colour(theme.base))
            if not shown:
                return
            folds, style, half = [self._fold_at(at) for at in shown], self._sides[0].style, area.width() // 2
            lines = [None if fold else self.lines[at] for at, fold in zip(shown, folds, strict=True)]
            for number, side in enumerate(self._sides):
                row = self.lines[self.current][number]
                place = QRectF(number * half, 0, half, area.height())
                side.paint(
                    painter,
                    place,
                    lines,
                    self.horizontalScrollBar().value(),
                    Emphasis(
                        row if isinstance(row, int) else -1, sliced=self._slice.mask if number else None
                    ),
                )
            painter.fillRect(QRectF(half - 1, 0, 2, area.height()), colour(theme.muted))
            painter.setFont(style.font)
            for number, (at, fold) in enumerate(zip(shown, folds, strict=True)):
                if fold:
                    band = QRectF(0, style.header + number * style.pitch, area.width(), style.pitch)
                    painter.fillRect(band, colour(theme.raised))
                    painter.setPen(colour(theme.accent if at == self.current else theme.muted))
                    painter.drawText(
                        band, Qt.AlignmentFlag.AlignCenter, f"⋯ {len(fold):,} equal instructions ⋯"
                    )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        style = self._preferences.style(self)
        at = int((event.position().y() - style.header) // style.pitch)
        if 0 <= at < len(self.shown) - self.verticalScrollBar().value():
            self.go(self.shown[at + self.verticalScrollBar().value()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = key_steps(self.verticalScrollBar().pageStep())
        if event.key() in steps and self.shown:
            at = bisect.bisect_left(self.shown, self.current) + steps[event.key()]
            self.go(self.shown[max(0, min(at, len(self.shown) - 1))], unfold=event.key() == Qt.Key.Key_Return)
        elif event.key() == Qt.Key.Key_Escape:
            self._slice.clear()
        else:
            super().keyPressEvent(event)
