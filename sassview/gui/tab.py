"""The panels of one open file. A new panel is a new file, and one line here."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QSplitter, QTabWidget

from sassview.api import graph_text, text
from sassview.api.request import Request
from sassview.binary import names
from sassview.gui.code_area import CodeArea
from sassview.gui.document import Document
from sassview.gui.functions import FunctionsPanel
from sassview.gui.inspector import Hover, Inspector
from sassview.gui.jobs import Job
from sassview.gui.page_view import PageView
from sassview.gui.preferences import Preferences
from sassview.paint import export

_ROOMY_WIDTH = 1900


class FileTab(QSplitter):
    said = Signal(str)
    closing = Signal()

    def __init__(self, request: Request, preferences: Preferences) -> None:
        super().__init__(handleWidth=1)
        self.preferences = preferences
        self.document = Document(self, request)
        self.functions = FunctionsPanel(self.document)
        self.code = CodeArea(self.document, preferences)
        self.inspector = Inspector(self.document, preferences)
        self.side = QTabWidget(documentMode=True)
        self.side.addTab(self.inspector, "Inspector")
        self.left = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        self.left.addWidget(self.functions)
        self.addWidget(self.left)
        self.addWidget(self.code)
        self.setStretchFactor(1, 1)
        self.setCollapsible(1, False)
        self._export_job = Job(self)
        hover = Hover(self, self.document, preferences)
        for view in (self.code.listing.view, self.code.graph.view):
            view.hovered.connect(hover.explain)
        self.document.changed.connect(self._show_panels)
        self.document.rows_added.connect(self._fit_short_list)
        self.document.open()

    def _fit_short_list(self, _: object, share: float) -> None:
        """A file with a few functions leaves their room to the Inspector."""
        needed = (
            len(self.document.functions) + 9
        ) * self.functions.table.verticalHeader().defaultSectionSize()
        if share == 1 and self.left.count() > 1 and needed < self.left.sizes()[0]:
            self.left.setSizes([needed, sum(self.left.sizes()) - needed])

    def _show_panels(self) -> None:
        for panel in (self.left, self.side):
            panel.setVisible(self.document.binary is not None and bool(self.document.binary.architectures))

    def reset_layout(self, width: int) -> None:
        self.place_side(width, right=width >= _ROOMY_WIDTH)

    def place_side(self, width: int, *, right: bool) -> None:
        """The Inspector stands right of the code, or under the functions where the lanes need the room."""
        (self if right else self.left).addWidget(self.side)
        left, side = max(340, min(560, width * 25 // 100)), max(300, width * 16 // 100) * right
        self.setSizes([left, width - left - side, side])
        self.left.setSizes([5600, 4400])

    @property
    def settled(self) -> bool:
        """Whether every view is filled."""
        working = any(job.busy and job.awaited for job in self.findChildren(Job))
        return not working and not any(view.stale for view in self.findChildren(PageView))

    def go_to_peak(self) -> None:
        """And from there to the peak of each other role."""
        if self.document.sheet:
            rows, cursor = self.document.sheet.analysis.peak_rows, self.document.cursor
            cursor.light(None)
            cursor.move(
                rows[(rows.index(cursor.row) + 1) % len(rows) if cursor.row in rows else 0], jump=True
            )
            self.side.setCurrentWidget(self.inspector)

    def shut(self) -> None:
        jobs = self.findChildren(Job)
        for job in jobs:
            job.cancel()
        for job in jobs:
            job.finish()
        if self.document.binary:
            self.document.binary.close()

    def copy(self, *, lanes: bool = False) -> None:
        sheet, rows, values = self.document.sheet, self.document.cursor.selection, self.preferences.values
        if sheet is None:
            return
        form = text.LaneForm(values.lanes) if lanes and values.lanes in tuple(text.LaneForm) else None
        options = text.TextOptions(form, "encoding" in values.columns, "control" in values.columns)
        self._export_job.run(
            lambda: "".join(line + "\n" for line in text.lines(sheet.analysis, rows, options)),
            QGuiApplication.clipboard().setText,
        )

    def select_all(self) -> None:
        if self.document.sheet:
            self.document.cursor.anchor = 0
            self.document.cursor.move(len(self.document.sheet.listing), extend=True)

    def export_graph(self) -> None:
        sheet = self.document.sheet
        if sheet is None:
            return
        filters = {f"{suffix[1:].upper()} (*{suffix})": suffix for suffix in graph_text.ALL_SUFFIXES}
        suggestion = names.file_stem(sheet.analysis.title(60)) + ".png"
        name, kind = QFileDialog.getSaveFileName(self, "Export Graph", suggestion, ";;".join(filters))
        if name:
            path = Path(
                name
                if Path(name).suffix.lower() in graph_text.ALL_SUFFIXES
                else name + filters.get(kind, ".png")
            )
            look = export.Look(self.preferences.theme, tint=self.code.graph.view.tint)
            self._export_job.run(
                lambda: export.save_graph(sheet.analysis, path, look),
                lambda omission: self.said.emit(f"Wrote {path}. {omission}"),
                lambda error: self.said.emit(str(error)),
            )
