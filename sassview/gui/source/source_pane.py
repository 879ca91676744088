"""The source of the open function, linked with the cursor both ways."""

from pathlib import Path

from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import QComboBox, QFileDialog, QWidget

from sassview.binary.names import printable
from sassview.errors import SassviewError
from sassview.features.report import source
from sassview.features.report.source import Source
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes, escaping, labels
from sassview.gui.widgets.buttons import button
from sassview.gui.widgets.labels import ElidedLabel
from sassview.gui.widgets.page import Page, join
from sassview.gui.widgets.text_view import TextView
from sassview.model import source_files
from sassview.model.analysis import Analysis
from sassview.model.overlays import registry
from sassview.model.overlays.overlay import Place
from sassview.model.overlays.values import measured
from sassview.model.study import Study
from sassview.paint.source_gutter import SourceGutter
from sassview.paint.source_text import Text
from sassview.toolchain import editor

_NO_LINES = "This function has no line information. Build it with -lineinfo, which leaves the code as it is."


def _gutter(study: Study, found: Source, columns: tuple[str, ...]) -> SourceGutter:
    overlays = [measured(overlay, study) for overlay in registry.shown(Place.SOURCE, columns)]
    return SourceGutter(found.rows, overlays, columns)


def _load(study: Study, name: str) -> tuple[Source, Text, SourceGutter]:
    found = source.read(study, name)
    return found, Text(found.content, found.language), _gutter(study, found, ())


class SourcePane(QWidget):
    """A source file, with each line's instruction count and its totals of the overlays."""

    line_chosen = Signal(object)  # its rows
    resized = Signal()  # it has shrunk to one line, or needs its room again

    def __init__(self, current: OpenFunction, preferences: Preferences) -> None:
        super().__init__()
        self._current, self._preferences, self._job = current, preferences, Job(self)
        self._analysis: Analysis | None = None
        self.source: Source | None = None
        self.gutter: SourceGutter | None = None
        self._gutter_job = Job(self)
        self._retry = QTimer(self, singleShot=True, interval=1500)  # a missing file may come back
        self._retry.timeout.connect(self._read_missing)
        self._line_of: dict[int, int] = {}  # by row, for PTX
        self._empty = False
        self._wanted: str | None = None
        self._leading = False  # the cursor follows a click here, so this pane stays put
        self.view, self.files, self.chain = TextView("Source", preferences), QComboBox(), labels.label()
        self.view.paint_margin = self._paint_gutter
        self.files.setAccessibleName("Source file")
        self.files.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.chain.setTextFormat(Qt.TextFormat.RichText)
        self.chain.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByKeyboard | Qt.TextInteractionFlag.LinksAccessibleByMouse
        )
        self.chain.setAccessibleName("Call sites")
        self.chain.setMinimumWidth(40)
        self._titles = labels.label(name="muted")
        self.message, self.locate = ElidedLabel("warning"), button("Locate…", self._locate)
        self.edit = button("Open in editor", self._edit)
        self._notice = boxes.strip(boxes.row(self.message, self.locate, spacing=8, stretch=self.message))
        self._bar = bar = boxes.strip(
            layout := boxes.row(
                self._titles, self.files, self.chain, self.edit, spacing=12, stretch=self.chain
            )
        )
        layout.setContentsMargins(0, 3, 6, 3)
        self.setLayout(boxes.column(bar, self._notice, self.view, stretch=self.view))
        self.setFocusProxy(self.view)
        self._say("")
        self.files.activated.connect(lambda: self._read())
        self.chain.linkActivated.connect(self._visit)
        self.view.chosen.connect(self._choose)
        current.layout_changed.connect(self._start)
        current.overlays_changed.connect(self._measure)
        current.study_changed.connect(self._measure)
        current.study_changed.connect(self._read_missing)  # a profile may hold the file
        current.cursor.moved.connect(self._follow)
        preferences.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._start()
        self._read_missing()
        self._measure()
        self._follow()

    def _measure(self) -> None:
        """Follows the choice of columns. The text does not wait for them."""
        study, found, columns = self._current.study, self.source, self._current.columns
        if study and study.analysis is self._analysis and found and self.isVisible():
            self._gutter_job.run(lambda: _gutter(study, found, columns), self._set_gutter)

    def _set_gutter(self, gutter: SourceGutter) -> None:
        self.gutter = gutter
        self._titles.setText(gutter.heading)
        self.view.set_margin(len(gutter.heading))

    def _say(self, message: str, *, missing: bool = False) -> None:
        self.message.setText(printable(message))
        self.locate.setVisible(missing)
        self.message.setToolTip(escaping.tooltip(message))
        self._notice.setVisible(bool(message))
        # With no text to show, the pane gives its room back to the code.
        empty = bool(message) and self.source is None
        self.view.setVisible(not empty)
        self._bar.setVisible(not empty or self.files.count() > 1)
        self.edit.setVisible(self.source is not None and self.source.name != source.PTX)
        was_empty, self._empty = self._empty, empty
        bars = [part.sizeHint().height() for part in (self._notice, self._bar) if not part.isHidden()]
        self.setMaximumHeight(sum(bars) if empty else 1 << 20)
        if was_empty != empty:
            self.resized.emit()

    def _edit(self) -> None:
        analysis, name, line = self._analysis, self.files.currentData(), self._line_here() or 1
        assert analysis is not None

        def work() -> None:
            if path := source_files.find(analysis, name):
                editor.open_at(path, line)

        self._gutter_job.run(work, failed=lambda error: self._say(str(error)))

    def _start(self) -> None:
        analysis = self._current.layout.analysis if self._current.layout else None
        if analysis is self._analysis or not self.isVisible():
            return
        self._analysis, self.source = analysis, None
        self._job.cancel()
        self._gutter_job.cancel()
        self.files.clear()
        self.view.set_text(None)
        self._say("")

        def listed(names: list[str]) -> None:
            for name in names:
                self.files.addItem(printable(source_files.recorded(name).name), name)
            self.files.setVisible(bool(names))
            if names:
                self.choose(self._wanted)
            else:
                self._say(_NO_LINES)

        if analysis:
            self._job.run(lambda: source.files(analysis), listed, lambda error: self._say(str(error)))

    def choose(self, name: str | None) -> None:
        """Shows this file, as soon as the files are listed."""
        self._wanted = None if self.files.count() else name
        if self.files.count():
            self.files.setCurrentIndex(max(0, self.files.findData(name)))
            self._read()

    def _read(self, line: int | None = None) -> None:
        study, name = self._current.study, self.files.currentData()
        if study is None or study.analysis is not self._analysis:  # hidden, and behind the open function
            return

        def done(result: tuple[Source, Text, SourceGutter]) -> None:
            self.source, text, gutter = result
            self._gutter_job.cancel()
            self._set_gutter(gutter)
            if self._current.columns:
                self._measure()
            self._line_of = (
                {row: at for at, rows in self.source.rows.items() for row in rows}
                if name == source.PTX
                else {}
            )
            self.view.set_text(text)
            self._say(self.source.warning)
            self.view.move_to((line or self._line_here() or min(self.source.rows, default=1)) - 1)
            self._show_chain()

        def failed(error: SassviewError) -> None:
            self.source = None
            self.view.set_text(None)
            self._say(str(error), missing=True)
            self._retry.start()

        self._job.run(lambda: _load(study, name), done, failed)

    def _read_missing(self) -> None:
        if self.locate.isVisible() and not self._job.busy:
            self._read()

    def _locate(self) -> None:
        name = self.files.currentData()
        chosen, _ = QFileDialog.getOpenFileName(self, f"Locate {printable(source_files.recorded(name).name)}")
        if chosen:
            moved = source.moved(name, Path(chosen))
            self._preferences.merge(lambda stored: {"source_folders": stored.source_folders | moved})
            self._read()

    def _line_here(self) -> int | None:
        """The cursor's innermost line in the file that is shown."""
        assert self._analysis is not None
        row, name = self._current.cursor.row, self.files.currentData()
        return next(
            (at.line for at in self._analysis.listing.sources[row] if at.file == name), self._line_of.get(row)
        )

    def _show_chain(self) -> None:
        page = Page(self._preferences.theme)
        chain = self._analysis.listing.sources[self._current.cursor.row] if self._analysis else ()
        links = [page.link(str(depth), location.short) for depth, location in enumerate(chain)]
        self.chain.setText(join(*links, separator=page.muted(" inlined at ")))
        self._titles.setFont(self._preferences.style(self).font)

    def _follow(self) -> None:
        layout = self._current.layout
        if not (self.isVisible() and layout and layout.analysis is self._analysis):
            return
        self._show_chain()
        chain = layout.listing.sources[self._current.cursor.row]
        if self._leading or not self.files.count():
            return
        if line := self._line_here():
            self.view.move_to(line - 1)
        elif chain and self.files.currentData() != source.PTX:
            self._visit(str(len(chain) - 1))
        else:
            self.view.move_to(-1)

    def _visit(self, depth: str) -> None:
        assert self._analysis is not None
        location = self._analysis.listing.sources[self._current.cursor.row][int(depth)]
        self.files.setCurrentIndex(self.files.findData(location.file))
        if self.source and self.source.name == location.file:
            self.view.move_to(location.line - 1)
        else:
            self._read(location.line)

    def _choose(self, line: int) -> None:
        self._leading = True
        self.line_chosen.emit(self.source.rows.get(line + 1, []) if self.source else [])
        self._leading = False

    def _paint_gutter(self, painter: QPainter, area: QRectF, line: int) -> None:
        if self.gutter:
            by_pressure = self._preferences.values.bar_colours == "pressure"
            self.gutter.paint(painter, area, line + 1, self._preferences.theme, by_pressure=by_pressure)
