"""The timeline of the loop at the cursor, with its figures, and the assumptions that can be changed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractScrollArea, QCheckBox, QComboBox, QFrame, QSpinBox, QSplitter, QWidget

from sassview.analysis.schedule import waits
from sassview.binary import products
from sassview.errors import SassviewError, SelectionError
from sassview.gui.panels.summary_page import loop_link
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes, labels
from sassview.gui.widgets.page import Page, join
from sassview.gui.widgets.page_view import PageView
from sassview.model.estimates import simulation, timing, timing_text
from sassview.model.estimates.timing import LoopTiming
from sassview.model.overlays.cycles import CYCLES
from sassview.model.scenario.launch import Device, Origin, Setting
from sassview.model.scenario.scenario import Assumptions
from sassview.model.study import Study
from sassview.paint import timeline_bars
from sassview.paint.theme import colour
from sassview.paint.timeline import TimelinePainter

_WAITS = 6
_CARD_CHARACTERS, _SCROLL_BAR = 9, 24


def _simulate(study: Study, row: int) -> LoopTiming:
    if (loop := timing.loop_at(study.analysis, row) or study.main_loop) is None:
        raise SelectionError("This function has no loop that does work.")
    found = timing.of(study, loop)
    _ = found.limited_by, timeline_bars.of(found)  # not for the GUI thread
    return found


def _describe(found: LoopTiming, page: Page) -> None:
    code = found.analysis.listing.instructions
    page.heading("The ", loop_link(page, found.analysis, found.named))
    limit, notes = timing_text.limit(found), " ".join(timing_text.notes(found))
    page.paragraph(page.bold(timing_text.amount(found)), f", limited by {limit}. ", notes)
    if found.estimate.waits:
        page.heading("Waits")
        page.table(
            (
                page.address(row),
                f"≈{cycles:,.0f}",
                join(f"{waits.kind_of(code[rows[0]])} ", page.addresses(rows, 2)),
            )
            for row, cycles, rows in found.estimate.waits[:_WAITS]
        )
    page.heading("Assumed")
    for sentence in found.assumptions:
        page.paragraph(page.muted(sentence))


class _Chart(QAbstractScrollArea):
    def __init__(self, current: OpenFunction, preferences: Preferences) -> None:
        super().__init__()
        self._cursor, self._preferences = current.cursor, preferences
        self.found: LoopTiming | None = None
        self.message, self.fit = "", QCheckBox("Fit all rows")
        self.fit.setChecked(True)
        self.setAccessibleName("Timeline")
        self.setFrameShape(QFrame.Shape.NoFrame)
        for signal in (self.fit.toggled, preferences.changed, current.cursor.moved):
            signal.connect(self.refresh)

    def _painter(self) -> TimelinePainter | None:
        style, area = self._preferences.style(self), QRectF(self.viewport().rect())
        made = self.found and TimelinePainter(self.found, style, area, self.fit.isChecked())
        return made if made and made.pitch > 0 else None

    def refresh(self) -> None:
        bar, made = self.verticalScrollBar(), self._painter()
        rows = [step.row for step in self.found.estimate.steps] if self.found else []
        bar.setPageStep(int(made.plot.height() / made.pitch + 0.01) if made else len(rows))
        bar.setRange(0, max(0, len(rows) - bar.pageStep()))
        if (
            self._cursor.row in rows
            and not 0 <= (at := rows.index(self._cursor.row)) - bar.value() < bar.pageStep()
        ):
            bar.setValue(at - bar.pageStep() // 3)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), colour(self._preferences.theme.base))
            if made := self._painter():
                made.paint(painter, self.verticalScrollBar().value(), self._cursor.row)
            else:
                painter.setPen(colour(self._preferences.theme.muted))
                painter.drawText(
                    self.viewport().rect(),
                    Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap,
                    self.message,
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        made = self._painter()
        if (
            self.found
            and made
            and (at := made.step_at(event.position().y(), self.verticalScrollBar().value())) is not None
        ):
            self._cursor.jump(self.found.estimate.steps[at].row)


def _number(name: str, default: str, tip: str, most: int, step: int) -> QSpinBox:
    box = QSpinBox(maximum=most, singleStep=step)
    box.setSpecialValueText(default)
    box.setToolTip(tip)
    box.setAccessibleName(name)
    return box


class Timeline(QSplitter):
    """Follows the cursor from loop to loop. While it is in sight, the listing shows the cycles too."""

    def __init__(self, current: OpenFunction, preferences: Preferences) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._current, self._job = current, Job(self)
        self.chart = _Chart(current, preferences)
        self.figures = PageView("Estimate", current, preferences, self._figures)
        self.addWidget(self.chart)
        self.addWidget(self.figures)
        self.setSizes([7000, 3000])
        self.warps = _number(
            "Warps", "auto", "On one scheduler; by default from the occupancy", simulation.MOST_WARPS, 1
        )
        self.latency = _number("Latency", "L2", "Of global memory, in cycles", 5000, 50)
        self.spin = _number(
            "Spin", "none", "The cycles until a barrier or flag that is polled opens", 50000, 50
        )
        self.path = QComboBox()
        self.path.setAccessibleName("Path through the loop")
        self.path.addItems(["Longest path", "Shortest path"])
        self.card = QComboBox()
        self.card.setAccessibleName("GPU")
        self.card.setToolTip("The card whose rates are taken")
        self.card.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.card.setMinimumContentsLength(_CARD_CHARACTERS)
        self.card.activated.connect(self._choose_card)
        numbers = (self.warps, self.latency, self.spin)
        fields = [each for box in numbers for each in (labels.label(box.accessibleName(), "muted"), box)]
        self.controls = QWidget()
        self.controls.setLayout(boxes.row(*fields, self.path, self.card, self.chart.fit, None, spacing=8))
        for signal in (*(box.valueChanged for box in numbers), self.path.currentIndexChanged):
            signal.connect(self._take_assumptions)
        for signal in (current.layout_changed, current.study_changed, current.cursor.moved):
            signal.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._current.lend_columns(self, [CYCLES.name])
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._current.lend_columns(self, [])

    def _take_assumptions(self) -> None:
        warps, latency = self.warps.value() or None, self.latency.value() or None
        shortest = self.path.currentIndex() == 1
        self._current.set_assumptions(Assumptions(warps, latency, self.spin.value(), shortest))

    def _choose_card(self) -> None:
        card = self.card.currentData()
        self._current.set_for_tab(
            gpu=Setting(Device(card.architecture, card), Origin.TYPED) if card else Setting(None)
        )

    def _follow(self) -> None:
        layout, row = self._current.layout, self._current.cursor.row
        if layout is None:
            self._job.cancel()
            self._present(None)
        elif self.isVisible():
            self._job.run(lambda: _simulate(layout.study, row), self._present, self._fail)

    def _fail(self, error: SassviewError) -> None:
        self._present(None, str(error))

    def _present(self, found: LoopTiming | None, message: str = "") -> None:
        if found is None or found is not self.chart.found:
            self.chart.found, self.chart.message = found, message
            self.chart.refresh()
            self.figures.refresh()
            self._list_cards(found)

    def _list_cards(self, found: LoopTiming | None) -> None:
        """Those of the estimate's architecture, with the one that it took."""
        taken = found.gpu.product if found else None
        cards = list(dict.fromkeys([*products.known(taken.architecture.sm), taken])) if taken else []
        self.card.clear()
        for each in cards:
            self.card.addItem(each.name.removeprefix("GeForce "), each)
        if self._current.scenarios.for_tab.gpu.value:
            self.card.addItem("As recorded or compiled")
        self.card.setCurrentIndex(cards.index(taken) if taken else -1)
        self.card.view().setMinimumWidth(self.card.view().sizeHintForColumn(0) + _SCROLL_BAR)
        self.card.setEnabled(bool(self.card.count()))

    def _figures(self) -> Callable[[Page], None] | None:
        found, layout = self.chart.found, self._current.layout
        return partial(_describe, found) if found and layout and layout.analysis is found.analysis else None
