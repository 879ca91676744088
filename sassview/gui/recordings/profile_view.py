"""A profile's launches, beside the hot loops, lines and stall reasons of the one in sight."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QHeaderView, QSplitter, QTableView, QWidget

from sassview.binary import names
from sassview.binary.recordings.report_file import ProfiledLaunch
from sassview.features.report import hot_spots
from sassview.gui.panels.summary import loop_link
from sassview.gui.state.document import Document
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes, escaping
from sassview.gui.widgets.labels import ElidedLabel
from sassview.gui.widgets.page import Page, join
from sassview.gui.widgets.page_view import PageView
from sassview.model.overlays.profile import cause_of
from sassview.model.recordings.profile import duration
from sassview.model.study import Study

_TITLES, _MOST = ("#", "Kernel", "Time", "Samples"), 6
Index = QModelIndex | QPersistentModelIndex


class _Launches(QAbstractTableModel):
    launches: "list[ProfiledLaunch]"

    def fill(self, launches: "list[ProfiledLaunch]") -> None:
        self.beginResetModel()
        self.launches = launches
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        field = ("id", "demangled", "nanoseconds", "samples")[column]
        self.fill(
            sorted(
                self.launches,
                key=lambda each: getattr(each, field) or (0 if column != 1 else ""),
                reverse=order is Qt.SortOrder.DescendingOrder,
            )
        )

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.launches)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return (
            _TITLES[section]
            if role == Qt.ItemDataRole.DisplayRole and orientation is Qt.Orientation.Horizontal
            else None
        )

    def data(self, index: Index, role: int = 0) -> Any:
        launch = self.launches[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            name, samples = (
                names.printable(launch.demangled if launch.kernels else names.shorten(launch.demangled, 80)),
                "?" if launch.samples is None else f"{launch.samples:,}",
            )
            return (str(launch.id), name, duration(launch), samples)[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return escaping.tooltip(
                launch.demangled + (f"\nGrid {launch.grid}, block {launch.block}" if launch.grid else "")
            )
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
            page.mono(reason),
            page.muted(f"The warp {stall.value}."),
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
        for column, sample in ((0, "0000"), (2, "000.00 ms"), (3, "00,000,000")):
            self.table.setColumnWidth(column, self.fontMetrics().horizontalAdvance(sample) + 14)
        self.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.table.setSortingEnabled(True)
        self.words = PageView("Hot spots", document.current, preferences, self._words)
        self.addWidget(self.table)
        self.addWidget(self.words)
        self.setSizes([4000, 6000])
        hint = ElidedLabel("muted")
        hint.setText("Click a launch to show it, and Ctrl+click another to compare the two.")
        self.controls = QWidget()
        self.controls.setLayout(boxes.row(hint))
        for signal in (self.table.clicked, self.table.activated):
            signal.connect(self._choose)
        self._profile.opened.connect(self._fill)
        self._profile.changed.connect(self._follow)
        self._fill()

    def _fill(self) -> None:
        self.model.fill(list(self._profile.source.launches) if self._profile.source else [])
        self._follow()

    def _follow(self) -> None:
        self.table.clearSelection()
        for row in (row for row, each in enumerate(self.model.launches) if each.id == self._profile.launch):
            self.table.selectRow(row)
        self.words.refresh()

    def _choose(self, index: QModelIndex) -> None:
        launch, source = self.model.launches[index.row()].id, self._profile.source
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
