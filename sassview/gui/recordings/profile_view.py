"""A profile's launches, beside the hot loops, lines and stall reasons of the one in sight."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QHeaderView, QSplitter, QTableView, QWidget

from sassview.binary import names
from sassview.features.report import hot_spots, launch_table
from sassview.features.report.launch_table import Group
from sassview.gui.panels.summary_page import loop_link
from sassview.gui.state.document import Document
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes, escaping
from sassview.gui.widgets.labels import ElidedLabel
from sassview.gui.widgets.page import Page, join
from sassview.gui.widgets.page_view import PageView
from sassview.model.launch.words import TITLES, time
from sassview.model.overlays.profile import cause_of
from sassview.model.study import Study

_MOST = 6
# By title, a sample of the widest text.
_COLUMNS = {
    "#": "0000",
    "Kernel": "",
    "Share": "Share     ",
    "Time": "00.0 ms × 00",
    "Grid": "000 × 000",
    "Block": "32 × 32",
    "Limit": "overhead",
    "Roof": "Roof  ",
}
_SORTED_BY: tuple[Callable[[Group], Any], ...] = (
    lambda each: each.launches[0].id,
    lambda each: each.usual.demangled,
    lambda each: -(each.nanoseconds or 0),
    lambda each: -(each.usual.nanoseconds or 0),
    lambda each: -math.prod(each.usual.grid or (0,)),
    lambda each: -math.prod(each.usual.block or (0,)),
    lambda each: each.cells()["limit"],
    lambda each: -(each.roof or 0),
)
Index = QModelIndex | QPersistentModelIndex


class _Launches(QAbstractTableModel):
    """A row is a group of equal launches. Figures sort with the largest first."""

    groups: list[Group]

    def fill(self, groups: list[Group]) -> None:
        self.beginResetModel()
        self.groups = groups
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.fill(sorted(self.groups, key=_SORTED_BY[column], reverse=order is Qt.SortOrder.DescendingOrder))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.groups)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation is Qt.Orientation.Horizontal
        return list(_COLUMNS)[section] if is_title else None

    def data(self, index: Index, role: int = 0) -> Any:
        group = self.groups[index.row()]
        launch = group.usual
        if role == Qt.ItemDataRole.DisplayRole:
            name = names.printable(
                launch.demangled if launch.kernels else names.shorten(launch.demangled, 80)
            )
            return (str(launch.id), name, *group.cells().values())[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            busy = ", ".join(f"{TITLES[unit]} {share:.0%}" for unit, share in launch.busy.items())
            times = [each.nanoseconds / 1e9 for each in group.launches if each.nanoseconds]
            lines = (
                launch.demangled,
                times[1:] and f"{len(times):,} equal launches, from {time(min(times))} to {time(max(times))}",
                f"Busy: {busy}" if busy else "The limit needs `--section SpeedOfLight`.",
            )
            return escaping.tooltip("\n".join(each for each in lines if isinstance(each, str)))
        if role == Qt.ItemDataRole.TextAlignmentRole and index.column() != 1:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None


def _describe(study: Study, page: Page) -> None:
    if (measured := study.measured) is None:
        return
    page.heading("Why the warps wait")
    page.table(
        (
            join(page.swatch(page.theme.causes[cause_of(reason, stall)]), f"{share:.0%}"),
            join(page.mono(reason), page.muted(f" The warp {stall.value}.")),
        )
        for reason, stall, share in hot_spots.reasons(study)
    )
    if loops := hot_spots.hot_loops(study, _MOST):
        page.heading("Loops")
        page.table(
            (
                f"{measured.share(counts.samples):.0%}",
                loop_link(page, study.analysis, loop),
                f"{counts.trips_text} trips",
            )
            for loop, counts in loops
        )
    if lines := hot_spots.hot_lines(study, _MOST):
        page.heading("Lines to blame")
        page.table(
            (f"{measured.share(samples):.0%}", page.link(f"row:{row}", line.short))
            for line, row, samples in lines
        )


class ProfileView(QSplitter):
    """A click shows a launch, and Ctrl+click compares another with it."""

    compared = Signal(str, object)  # a label, and what loads the study to compare with

    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._profile, self._current = document.profile, document.current
        self.model, self.table = _Launches(self), QTableView(showGrid=False, wordWrap=False)
        self.model.fill([])
        self.table.setAccessibleName("Launches")
        self.table.setModel(self.model)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setMinimumSectionSize(36)
        for column, sample in enumerate(_COLUMNS.values()):
            self.table.setColumnWidth(column, self.fontMetrics().horizontalAdvance(sample) + 10)
        self.table.sortByColumn(2, Qt.SortOrder.AscendingOrder)
        self.table.setSortingEnabled(True)
        self.words = PageView("Hot spots", document.current, preferences, self._words)
        self.addWidget(self.table)
        self.addWidget(self.words)
        self.setSizes([6000, 4000])
        hint = ElidedLabel("muted")
        hint.setText(
            "Click a launch to show it, and again for the next equal one. Ctrl+click compares with it."
        )
        self.controls = QWidget()
        self.controls.setLayout(boxes.row(hint))
        for signal in (self.table.clicked, self.table.activated):
            signal.connect(self._choose)
        self._profile.opened.connect(self._fill)
        self._profile.changed.connect(self._follow)
        self._fill()

    def _fill(self) -> None:
        self.model.fill(launch_table.groups(self._profile.source.launches) if self._profile.source else [])
        self._follow()

    def _follow(self) -> None:
        self.table.clearSelection()
        for row, group in enumerate(self.model.groups):
            if any(each.id == self._profile.launch for each in group.launches):
                self.table.selectRow(row)
        self.words.refresh()

    def _choose(self, index: QModelIndex) -> None:
        """Another click on a group goes on to its next launch."""
        group, source = self.model.groups[index.row()], self._profile.source
        numbers = [each.id for each in group.launches]
        launch = group.usual.id
        if self._profile.launch in numbers:
            launch = numbers[(numbers.index(self._profile.launch) + 1) % len(numbers)]
        if source and QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier:
            self.compared.emit(f"launch {launch}", cache(lambda: source.profile(launch).study))
            self._follow()
        else:
            self._profile.choose(launch)

    def _words(self) -> Callable[[Page], None] | None:
        layout, message = self._current.layout, self._profile.message
        if self._profile.source is None:
            message = "Open a .ncu-rep file, or attach one to this file from the Analyse menu."
        if message:
            return lambda page: page.paragraph(page.warning(message.replace("\n", " ")))
        return partial(_describe, layout.study) if layout else None
