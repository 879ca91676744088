"""The panel that explains what the cursor points at, and the tooltips that do so for the mouse."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QPoint
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QToolTip, QWidget

from sassview.analysis.lanes import LaneKind
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.state.slice import start_of
from sassview.gui.widgets.page import Page
from sassview.gui.widgets.page_view import PageView
from sassview.sass import registers


class Inspector(PageView):
    """Explains the instruction and the lane at the cursor."""

    def __init__(self, current: OpenFunction, preferences: Preferences) -> None:
        super().__init__("Inspector", current, preferences, self._explain)
        current.cursor.moved.connect(self.refresh)
        current.cursor.lit.connect(self.refresh)
        current.cursor.pointed.connect(self.refresh)
        current.overlays_changed.connect(self.refresh)
        current.study_changed.connect(self.refresh)
        current.names_changed.connect(self.refresh)

    def _explain(self) -> Callable[[Page], None] | None:
        layout, row, lane = self._current.layout, self._current.cursor.row, self._current.cursor.lane
        if layout is None:
            return None
        selected, columns = self._current.cursor.selection, self._current.columns
        subject, register = self._current.cursor.subject, self._current.cursor.register

        def fill(page: Page) -> None:
            from sassview.gui.panels import explanations  # slow to load

            analysis = layout.analysis
            at_peak = row in analysis.peak_rows
            if len(selected) > 1:
                explanations.selection(page, layout.study, selected, columns)
            if lane is not None:
                start = start_of(analysis, row, subject, register)
                is_meant = start.bit is not None and registers.NAMES[start.bit] == analysis.lanes.names[lane]
                explanations.lane(page, analysis, start.row if is_meant else row, lane)
            if at_peak:
                explanations.live(page, analysis, row)
            explanations.instruction(page, layout.study, row, columns, whole=True)
            explanations.waiting(page, analysis, row)
            explanations.local_memory(page, analysis, row)
            explanations.variables(page, analysis, row)
            explanations.roles(page, analysis)
            if not at_peak:
                explanations.live(page, analysis, row)

        return fill


class Hover(QObject):
    """Shows a tooltip that explains the instruction or the lane under the mouse."""

    def __init__(self, parent: QWidget, current: OpenFunction, preferences: Preferences) -> None:
        super().__init__(parent)
        self._widget, self._current, self._preferences = parent, current, preferences
        self._job = Job(self)
        for signal in (current.layout_changed, current.cursor.moved):
            signal.connect(self.hide)

    def hide(self) -> None:
        self._job.cancel()
        QToolTip.hideText()

    def explain(self, point: QPoint, row: int, lane: int | None) -> None:
        layout, mouse = self._current.layout, QCursor.pos()
        if layout is None:
            return
        page, columns = Page(self._preferences.theme, layout.listing), self._current.columns

        def work() -> str:
            from sassview.gui.panels import explanations

            waits = lane is not None and layout.lanes.group_of(lane).kind in (
                LaneKind.SCOREBOARD,
                LaneKind.GSB,
            )
            if lane is None:
                explanations.instruction(page, layout.study, row, columns)
            else:
                explanations.lane(page, layout.analysis, row, lane)
            if lane is None or waits:
                explanations.waiting(page, layout.analysis, row)
            return f'<table width="400"><tr><td>{page.html}</td></tr></table>'

        def show(html: str) -> None:
            if (QCursor.pos() - mouse).manhattanLength() < 8:
                QToolTip.showText(point, html, self._widget)

        self._job.run(work, show)
