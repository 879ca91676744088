"""The access at the cursor: its lanes on the banks or sectors, its formula, and the launch that is
assumed.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QSpinBox, QSplitter, QWidget

from sassview.analysis.memory import accesses, counting
from sassview.analysis.memory.counting import Addresses
from sassview.errors import SassviewError, SelectionError
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes, labels
from sassview.gui.widgets.buttons import IconButton
from sassview.gui.widgets.page import Page
from sassview.gui.widgets.page_view import PageView
from sassview.model.estimates import memory
from sassview.model.estimates.memory import Cost
from sassview.model.findings import costly_accesses
from sassview.model.overlays.cost import COST
from sassview.model.scenario import binding, typed
from sassview.model.scenario.launch import Launch, Origin
from sassview.model.study import Study
from sassview.paint.lanes_on_memory import LanesPainter
from sassview.paint.theme import colour


class Shown(NamedTuple):
    """An access, and the addresses of one of its warps if they are known."""

    cost: Cost
    addresses: Addresses | None


def _nearest(study: Study, row: int, warp: int) -> Shown:
    """The access in this row, or else the next; at the function's start, the worst.

    Of several executions, the costliest is drawn.
    """
    if not (costs := memory.of(study)):
        raise SelectionError("This function has no access to global, shared or local memory.")
    cost = min(costs, key=lambda each: ((each.access.row - row) % len(study.listing), -each.access.excess))
    if row == 0:
        cost = max(costs, key=lambda each: each.access.excess)
    access, drawn = cost.access, list[Addresses]()
    for sample in (each for each in access.samples if each.address.lanes is not None):
        warps = accesses.by_warp(sample)
        drawn.append(
            next(
                accesses.placings(
                    warps[min(warp, len(warps) - 1)],
                    sample.address.address_alignment,
                    access.width,
                    counting.SECTOR,
                )
            )
        )
    return Shown(cost, max(drawn, key=partial(counting.cost, access.rule, access.width), default=None))


def _describe(cost: Cost, page: Page) -> None:
    study, row = cost.study, cost.access.row
    page.heading(page.address(row), " ", page.instruction(row))
    for each in (replace(cost, access=each) for each in cost.others if each.row == row):
        sentence = page.warning(each.sentence) if each.access.excess > 1 else each.sentence
        page.paragraph(
            page.bold(f"{each.space.capitalize()}, "),
            sentence,
            ". ",
            page.addresses([each.access.cause.row]) if each.reason and each.access.cause else "",
        )
        if each.formula:
            page.paragraph(page.muted("Address "), page.mono(each.formula))
    if cost.access.excess > 1:
        page.paragraph(costly_accesses.remedy(cost))
    if cost.transactions is None and cost.access.bounds:
        page.paragraph("The picture shows one of the cases.")
    page.heading("Assumed")
    page.paragraph(page.muted(" ".join(memory.assumptions(study))))


class _Picture(QWidget):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences, self.message = preferences, ""
        self.shown: Shown | None = None
        self.setAccessibleName("Lanes on memory")
        self.setMinimumSize(320, 110)
        preferences.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(self._preferences.theme.base))
            if self.shown and self.shown.addresses:
                LanesPainter(
                    self.shown.cost.access,
                    self.shown.addresses,
                    self._preferences.style(self),
                    QRectF(self.rect()),
                ).paint(painter)
            else:
                painter.setPen(colour(self._preferences.theme.muted))
                painter.drawText(
                    self.rect().adjusted(20, 0, -20, 0),
                    Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap,
                    self.message,
                )


class AccessView(QSplitter):
    """Follows the cursor from access to access. While it is in sight, the listing shows the costs too."""

    def __init__(self, current: OpenFunction, preferences: Preferences) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._current, self._job, self._launch_job = current, Job(self), Job(self)
        self.picture = _Picture(preferences)
        self.words = PageView("Cost of the access", current, preferences, self._words)
        self.addWidget(self.picture)
        self.addWidget(self.words)
        self.setSizes([6500, 3500])
        self.block, self.parameters = (
            QLineEdit(placeholderText="as 32,8"),
            QLineEdit(placeholderText="such as n=1024 stride=33"),
        )
        self.block.setMaximumWidth(90)
        self.warp = QSpinBox(maximum=31)
        fields: list[QWidget] = [
            IconButton(preferences, icon, f"{word} access", partial(self._step, way))
            for icon, word, way in (("up", "Previous", -1), ("down", "Next", 1))
        ]
        for name, field in {"Warp": self.warp, "Block": self.block, "Parameters": self.parameters}.items():
            field.setAccessibleName(name)
            fields += [labels.label(name, "muted"), field]
        self.controls = QWidget()
        self.controls.setLayout(boxes.row(*fields, spacing=8, stretch=self.parameters))
        for line in (self.block, self.parameters):
            line.editingFinished.connect(self._take_typed)
        for signal in (current.layout_changed, current.study_changed):
            signal.connect(self._show_launch)
        for signal in (
            current.layout_changed,
            current.study_changed,
            current.cursor.moved,
            self.warp.valueChanged,
        ):
            signal.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._current.lend_columns(self, [COST.name])
        self._show_launch()
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._current.lend_columns(self, [])

    def _show_launch(self) -> None:
        """The fields hold only what was typed, so that leaving them changes no origin."""
        if study := self._current.study:
            block = study.launch.block
            self.block.setText(typed.text_of(block.value) if block.origin is Origin.TYPED else "")
            self.block.setPlaceholderText("as 32,8" if block.origin.is_guess else typed.text_of(block.value))
            self.parameters.setText(typed.line_of(typed.texts(study.launch)["parameters"]))

    def _step(self, way: int) -> None:
        if shown := self.picture.shown:
            rows = sorted({each.row for each in shown.cost.others})
            at = rows.index(shown.cost.access.row)
            self._current.cursor.jump(
                rows[(at + way * (way < 0 or rows[at] == self._current.cursor.row)) % len(rows)]
            )

    def _take_typed(self) -> None:
        """Only a launch that makes sense reaches the other views."""
        layout, block, parameters = self._current.layout, self.block.text().strip(), self.parameters.text()
        if layout is None:
            return

        def checked() -> Launch:
            launch = typed.launch(block=block or None, parameters=typed.parameters_in(parameters))
            binding.bound(layout.analysis, launch)
            return launch

        def done(launch: Launch) -> None:
            if self._current.layout is layout:
                self._current.set_for_function(block=launch.block, parameters=launch.parameters)
                self._show_launch()
                self._follow()

        self._launch_job.run(checked, done, self._fail)

    def _follow(self) -> None:
        layout, row, warp = self._current.layout, self._current.cursor.row, self.warp.value()
        if layout is None:
            self._job.cancel()
            self._present(None)
        elif self.isVisible():
            self._job.run(lambda: _nearest(layout.study, row, warp), self._present, self._fail)

    def _fail(self, error: SassviewError) -> None:
        self._present(None, str(error))

    def _present(self, shown: Shown | None, message: str = "") -> None:
        if shown:
            self.warp.setMaximum(len(shown.cost.state.active) - 1)
        self.picture.shown, self.picture.message = (
            shown,
            f"The addresses are unknown: {shown.cost.reason}." if shown else message,
        )
        self.picture.update()
        self.words.refresh()

    def _words(self) -> Callable[[Page], None] | None:
        shown, layout = self.picture.shown, self._current.layout
        return (
            partial(_describe, shown.cost)
            if shown and layout and layout.analysis is shown.cost.study.analysis
            else None
        )
