"""The panels of one open file. A new panel is a new file, and one line here."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from sassview.api.request import Request
from sassview.gui.bookmarks import Bookmarks
from sassview.gui.code_area import CodeArea
from sassview.gui.contents import Contents
from sassview.gui.document import Document
from sassview.gui.functions import FunctionsPanel
from sassview.gui.inspector import Hover, Inspector
from sassview.gui.jobs import Job
from sassview.gui.navigator import Navigator
from sassview.gui.outline import Outline
from sassview.gui.page_view import PageView
from sassview.gui.preferences import Preferences
from sassview.gui.prompt import Prompt
from sassview.gui.search_bar import SearchBar
from sassview.gui.watcher import Watcher

if TYPE_CHECKING:
    from sassview.gui.export_dialog import ExportDialog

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
        self.navigator, self.bookmarks = Navigator(self.document), Bookmarks(self.document)
        self.outline = Outline(self.document, self.bookmarks)
        self.side = QTabWidget(documentMode=True)
        self.side.addTab(self.inspector, "Inspector")
        self.side.addTab(self.outline, "Outline")
        self.contents = Contents(self.document)
        self.side.addTab(self.contents, "Contents")
        self.contents.ptx_chosen.connect(self.code.show_ptx)
        self.contents.cubin_chosen.connect(self.functions.show_cubin)
        self.watcher = Watcher(self, request.path)
        self.watcher.changed.connect(self.document.reload)
        self.watcher.vanished.connect(
            lambda: self.said.emit(f"{request.path.name} is gone. It reloads if it comes back.")
        )
        self.document.said.connect(self.said)
        self.left = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        self.left.addWidget(self.functions)
        self.addWidget(self.left)
        self.addWidget(self.code)
        self.setStretchFactor(1, 1)
        self.setCollapsible(1, False)
        self.job = Job(self)
        self.prompt = Prompt(self.code)
        self.search = SearchBar(self.document, preferences, self.navigator)
        self.code.body.insertWidget(1, self.search)
        self.search.closed.connect(lambda: self.code.active_view.setFocus())
        self.navigator.said.connect(self.said)
        for source in (self.navigator, self.bookmarks):
            source.changed.connect(lambda: self.code.listing.mark(self.navigator.hits, self.bookmarks.by_row))
        for pane in (self.code.listing.view, self.code.graph):
            pane.activated.connect(self.navigator.follow)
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
            panel.setVisible(self.document.binary is not None)
        if self.document.binary and not self.document.binary.architectures:
            self.side.setCurrentWidget(self.contents)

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
        self.navigator.peak()
        self.side.setCurrentWidget(self.inspector)

    def shut(self) -> None:
        self.watcher.timer.stop()
        jobs = self.findChildren(Job)
        for job in jobs:
            job.cancel()
        for job in jobs:
            job.finish()
        if self.document.binary:
            self.document.binary.close()

    def select_all(self) -> None:
        if self.document.sheet:
            self.document.cursor.anchor = 0
            self.document.cursor.move(len(self.document.sheet.listing), extend=True)

    def focus_next_panel(self) -> None:
        panels = [
            p
            for p in (self.functions.table, self.code.active_view, self.side.currentWidget())
            if p.isVisible()
        ]
        at = next((at for at, panel in enumerate(panels) if panel.hasFocus()), -1)
        panels[(at + 1) % len(panels)].setFocus()

    def show_panel(self, panel: QWidget) -> None:
        self.side.setCurrentWidget(panel)
        panel.setFocus()

    @cached_property
    def export(self) -> "ExportDialog":
        from sassview.gui.export_dialog import ExportDialog

        dialog = ExportDialog(
            self.code, self.document, self.preferences, lambda: self.functions.model.matching
        )
        dialog.said.connect(self.said)
        return dialog
