"""A sweep of the open source: its builds as a table, with a bar for each figure."""

from functools import cache, partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QGuiApplication, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from sassview.binary import names
from sassview.errors import SassviewError
from sassview.features import sweep
from sassview.features.sweep import Build, Subject
from sassview.gui.state.document import Document
from sassview.gui.state.jobs import Job
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes, escaping, labels
from sassview.gui.widgets.buttons import button
from sassview.model.overlays.overlay import Cause
from sassview.model.scenario.launch import Origin, merged
from sassview.model.study import Study
from sassview.paint.theme import colour

_SHARE = Qt.ItemDataRole.UserRole
# By title: the figure, its text and the colour of its bars.
_PLOTS = {
    "Time": ("microseconds", "≈{:,.1f} µs", Cause.GLOBAL),
    "Registers": ("registers", "{}", Cause.DEPENDENCY),
    "Spills": ("spills", "{:,} B", Cause.GLOBAL),
    "Occupancy": ("occupancy", "{:.0%}", Cause.ISSUE),
    "Main loop's cycles a warp": ("cycles_per_warp", "≈{:,.0f}", Cause.PIPE),
}
_HINT = "★ No other build beats it. Click one to open it, and Ctrl+click another to compare the two."


class _Bars(QStyledItemDelegate):
    def __init__(self, parent: QWidget, preferences: Preferences) -> None:
        super().__init__(parent)
        self._preferences = preferences

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        if share := index.data(_SHARE):
            room = QRectF(option.rect).adjusted(
                option.fontMetrics.horizontalAdvance("≈0,000.0 µs" if index.column() == 1 else "≈00,000") + 8,
                4,
                -10,
                -4,
            )
            room.setWidth(max(2, room.width() * share))
            painter.fillRect(
                room, colour(self._preferences.theme.causes[list(_PLOTS.values())[index.column() - 1][2]])
            )


class SweepView(QWidget):
    """Compiles in parallel. A click opens a build in place of the one in sight."""

    compared = Signal(str, object)  # a label, and what loads the study to compare with

    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__()
        self._document, self._job = document, Job(self)
        self.builds: list[Build] = []
        self._subject: Subject | None = None
        self._opened, self._total = "", 0  # the flags of the variant in sight, and the number of builds
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setAccessibleName("Builds")
        self.table.setHeaderLabels(["Build", *_PLOTS])
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setItemDelegate(_Bars(self, preferences))
        self.state = labels.ElidedLabel("muted")
        self.setLayout(boxes.column(self.table, boxes.strip(boxes.row(self.state), "foot")))
        self.registers = QLineEdit(placeholderText=",".join(map(str, sweep.LADDER)))
        self.defines = QLineEdit(placeholderText="such as TILE=16,32 UNROLL=1,4")
        fields: list[QWidget] = []
        for name, field in {"Register caps": self.registers, "Macros": self.defines}.items():
            field.setAccessibleName(name)
            field.returnPressed.connect(self.start)
            fields += [labels.label(name, "muted"), field]
        self.go = button("Compile all", self._start_or_stop, "primary")
        self.controls = QWidget()
        self.controls.setLayout(boxes.row(*fields, self.go, spacing=8))
        self.table.itemClicked.connect(self._choose)
        self.table.itemActivated.connect(self._choose)
        self._finish("List register caps or values of macros. With neither, a ladder of caps is compiled.")

    def _start_or_stop(self) -> None:
        if self._total:
            self._job.cancel()
            self._finish("Cancelled.")
        else:
            self.start()

    def start(self) -> None:
        file, layout = self._document.file, self._document.current.layout
        if not (file.binary and file.binary.build and layout):
            self._finish("A sweep compiles a source. Open a .cu or PTX file, and choose a function.")
            return
        try:
            variants = sweep.variants(self.registers.text(), self.defines.text().split())
        except SassviewError as error:
            self._finish(str(error))
            return
        shared = file.request.flags.removesuffix(self._opened).strip()
        # A macro may change a template's arguments, and with them the full name.
        name, several = layout.analysis.section.name, len(self._document.functions.listed) > 1
        subject = self._subject = Subject(
            file.request.path,
            name if several else None,
            file.binary.build.arch,
            shared,
            # Without the parameters that this function cannot take, and with what a profile tells.
            merged(layout.study.launch.only(Origin.TYPED), layout.study.recording.launch),
            layout.study.assumptions,
        )
        self.builds, self._total = [], len(variants)
        self.go.setText("Cancel")
        self._fill()
        self._job.stream(
            partial(sweep.builds, subject, variants),
            self._add,
            lambda error: self._finish(str(error)),
            self._finish,
        )

    def _add(self, build: Build) -> None:
        self.builds = sweep.ranked([*self.builds, build])
        self._fill()

    def _finish(self, message: str = "") -> None:
        self._total = 0
        self.go.setText("Compile all")
        self.state.setText(names.printable(message or f"{sweep.remark(self.builds)} {_HINT}".strip()))
        self.state.setToolTip(escaping.tooltip(self.state.text()))

    def _fill(self) -> None:
        self.state.setText(f"Compiled {len(self.builds)} of {self._total}…")
        self.table.clear()
        self.table.setColumnHidden(1, not any(each.microseconds for each in self.builds))
        for build in self.builds:
            mark = "⚠" if build.error else "★" if sweep.is_best(build, self.builds) else "\u2003"
            item = QTreeWidgetItem(
                self.table, [names.printable(f"{mark} {build.flags}  {sweep.first_error(build)}")]
            )
            item.setToolTip(0, escaping.tooltip(build.error or build.flags))
            item.setFirstColumnSpanned(bool(build.error))
            for column, (figure, text, _) in enumerate(_PLOTS.values(), 1):
                value, most = getattr(build, figure), max(getattr(each, figure) or 0 for each in self.builds)
                item.setText(column, "–" if value is None else text.format(value))
                item.setData(column, _SHARE, value and value / (1 if figure == "occupancy" else most))

    def _choose(self, item: QTreeWidgetItem) -> None:
        build, subject = self.builds[self.table.indexOfTopLevelItem(item)], self._subject
        if subject is None or build.error:
            return
        if QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier:
            self.compared.emit(build.flags, cache(partial(_study, subject, build.flags)))
        elif (flags := f"{subject.flags} {build.flags}".strip()) != self._document.file.request.flags:
            self._opened = build.flags
            self._document.file.recompile(subject.arch, flags)


def _study(subject: Subject, flags: str) -> Study:
    return sweep.compile_variant(subject, flags).function(subject.name).study(subject.launch)
