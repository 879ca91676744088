"""The panels of one open file. A new panel is a new file, and one line here."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QWidget
from shiboken6 import isValid

from sassview.gui.functions.panel import FunctionsPanel
from sassview.gui.listing.listing_pane import ListingPane
from sassview.gui.listing.listing_view import ListingView
from sassview.gui.listing.search_bar import SearchBar
from sassview.gui.panels.inspector import Hover, Inspector
from sassview.gui.panels.outline import Outline
from sassview.gui.panels.summary import Summary
from sassview.gui.shell import preload
from sassview.gui.shell.answers import Answers
from sassview.gui.shell.arrangement import Arrangement
from sassview.gui.shell.code_area import CodeArea
from sassview.gui.shell.renaming import Renaming
from sassview.gui.shell.side_panels import SidePanels
from sassview.gui.shell.warning_bar import WarningBar
from sassview.gui.source.compile_bar import CompileBar
from sassview.gui.state import jobs
from sassview.gui.state.bookmarks import Bookmarks
from sassview.gui.state.document import Document
from sassview.gui.state.jobs import Job
from sassview.gui.state.names import Names
from sassview.gui.state.navigator import Navigator
from sassview.gui.state.position import Position, View
from sassview.gui.state.preferences import Preferences
from sassview.gui.state.slice import Slice
from sassview.gui.state.watcher import Watcher
from sassview.gui.widgets.hint_bar import HintBar
from sassview.gui.widgets.page_view import PageView
from sassview.gui.widgets.prompt import Prompt
from sassview.model.request import Request

if TYPE_CHECKING:
    from sassview.gui.functions.find_in_file import FindInFile
    from sassview.gui.graph.graph_view import GraphView
    from sassview.gui.shell.export_dialog import ExportDialog
    from sassview.model.units.code_unit import CodeUnit

_FEW_FUNCTIONS = 4


class FileTab(QSplitter):
    """One open file's document, and the panels that show it."""

    said = Signal(str)
    closing = Signal()
    view_made = Signal(object)  # of the code

    def __init__(self, request: Request, preferences: Preferences) -> None:
        """It is whole once `build` has ended."""
        super().__init__(handleWidth=1)
        resume = None if request.names_function or request.arch else preferences.position(str(request.path))
        if resume and request.view == View.LISTING:
            request = replace(request, view=resume.view)
        self.preferences, self.job = preferences, Job(self)
        self._preload_job = Job(self, awaited=False)
        self._inspecting = self._table_wanted = False
        self._awaited: Job | None = None
        self.document = document = Document(self, request, resume)
        current = document.current
        self._pass_on_columns()
        preferences.changed.connect(self._pass_on_columns)
        self.navigator, self.bookmarks = Navigator(document), Bookmarks(current)

    def build(self) -> Iterator[None]:
        """In steps, between which the window can answer."""
        document, preferences = self.document, self.preferences
        current, request = document.current, document.file.request
        self.functions = FunctionsPanel(document)
        yield
        listing = ListingPane(current, preferences, sliced := Slice(self, current))
        yield
        self.code = CodeArea(document, preferences, sliced, listing)
        yield
        self.answers = Answers(document, self.code, preferences)
        self.prompt = Prompt(self.code)
        self.names = Names(current, self.bookmarks)
        self.renaming = Renaming(current, self.names, self.prompt)
        self.search = SearchBar(current, preferences, self.navigator)
        self.code.body.insertWidget(1, self.search)
        self.warnings = WarningBar(current, self.bookmarks)
        self.code.body.insertWidget(1, self.warnings)
        if request.hint:
            self.code.body.insertWidget(0, HintBar(request.hint, preferences))
        self.compile_bar = CompileBar(document.file, current)
        self.code.body.insertWidget(0, self.compile_bar)
        self.compile_bar.sweep.clicked.connect(self.answers.show_sweep)
        self.compile_bar.only_text.connect(self.code.show_ptx)
        yield
        self.side = SidePanels(
            {
                "Summary": self._summary,
                "Inspector": self._inspector,
                "Outline": self._outline,
                "Occupancy": self._occupancy,
                "Contents": self._contents,
                "Debug": self._debug,
            },
            on_request=("Occupancy", "Debug"),
        )

        self._left = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        self._left.addWidget(self.functions)
        self.addWidget(self._left)
        self.addWidget(self.code)
        self.setStretchFactor(1, 1)
        self.setCollapsible(1, False)
        self.arrangement = Arrangement(self, self._left, self.side, preferences)
        yield
        self.watcher = Watcher(self, request.path)
        self._connect()
        self.code.set_mode(View(request.view))

    def _summary(self) -> QWidget:
        panel = Summary(self.document.current, self.preferences)
        panel.followed.connect(self._follow_link)
        return panel

    def _inspector(self) -> QWidget:
        panel = Inspector(self.document.current, self.preferences)
        panel.followed.connect(self._follow_link)
        return panel

    def _outline(self) -> QWidget:
        panel = Outline(self.document.current, self.bookmarks)
        panel.rename_asked.connect(lambda: self.renaming.begin(panel.subject))
        return panel

    def _follow_link(self, kind: str, rest: str) -> None:
        if kind == "panel":
            self.side.turn_to(rest)
        elif kind == "function" and (shown := self.document.current.function):
            named = [
                each for each in self.document.functions.listed if each.name == bytes.fromhex(rest).decode()
            ]
            for function in sorted(named, key=lambda each: each.unit is not shown.unit)[:1]:
                self.document.current.show(function)
        elif kind == "rename":
            from sassview.gui.panels import row_page

            self.renaming.begin(row_page.subject_in(rest))
        elif kind == "crash":
            self.document.cursor.jump(int(rest))
            self.answers.show_crash()
        elif kind == "replay":
            self.answers.replay()
        elif kind == "access":
            self.document.cursor.jump(int(rest))
            self.answers.show_access()
        elif kind == "timeline":
            self.document.cursor.jump(int(rest))
            self.answers.show_timeline()

    def _inspect(self) -> None:
        """A click in the code asks about that row, so the summary gives way until the next function."""
        if self.side.title == "Summary":
            self._inspecting = True
            self.side.turn_to("Inspector")

    def _summarise(self) -> None:
        if self._inspecting and self.side.title == "Inspector":
            self.side.turn_to("Summary")
        self._inspecting = False

    def _occupancy(self) -> QWidget:
        from sassview.gui.panels.occupancy_panel import (
            OccupancyPanel,
        )  # with pyqtgraph, which is slow to load

        return OccupancyPanel(self.document.current, self.preferences)

    def _contents(self) -> QWidget:
        from sassview.gui.panels.contents import Contents

        panel = Contents(self.document)
        panel.ptx_chosen.connect(self.code.show_ptx)
        panel.cubin_chosen.connect(self.show_table)
        panel.cubin_chosen.connect(self.functions.show_cubin)
        panel.opcode_chosen.connect(self.find_in_file)
        return panel

    def _debug(self) -> QWidget:
        from sassview.gui.panels.debug_panel import DebugPanel

        panel = DebugPanel(self.document, self.preferences, self.prompt)
        panel.said.connect(self.said)
        return panel

    @cached_property
    def found(self) -> "FindInFile":
        from sassview.gui.functions.find_in_file import FindInFile

        return FindInFile(self.document)

    def find_in_file(self, opcode: str = "") -> None:
        self.code.present("Find in file", self.found, self.found.controls)
        self.found.text.setFocus()
        if opcode:
            self.found.mode.setCurrentIndex(0)
            self.found.text.setText(opcode)
            self.found.search()
        self.found.text.selectAll()

    def _pass_on_columns(self) -> None:
        self.document.current.choose_columns(self.preferences.values.columns)

    def _connect(self) -> None:
        document, code = self.document, self.code
        self._hover, name = Hover(self, document.current, self.preferences), document.file.request.path.name
        code.line_chosen.connect(self.navigator.visit)
        self.functions.opcode_chosen.connect(self.find_in_file)
        self.watcher.changed.connect(document.file.reload)
        self.watcher.vanished.connect(lambda: self.said.emit(f"{name} is gone. It reloads if it comes back."))
        self.search.closed.connect(code.focus_code)
        code.form_changed.connect(self.search.set_form)
        self.search.set_form(code.form)
        for speaker in (self.names, document.file, code.slice, self.navigator):
            speaker.said.connect(self.said)
        for source in (self.navigator, self.bookmarks):
            source.changed.connect(lambda: code.listing.mark(self.navigator.hits, self.bookmarks.by_row))
        self._connect_view(code.listing.view)
        code.listing.view.activated.connect(self.navigator.follow)
        code.graph_made.connect(self._connect_graph)
        document.current.rested.connect(
            lambda: self._preload_job.run(preload.plain_modules, lambda _: preload.views()),
            Qt.ConnectionType.SingleShotConnection,
        )
        document.current.function_changed.connect(self._summarise)
        # The panels appear with the first function or error, not while the list is still empty.
        document.current.status_changed.connect(self._show_panels)
        document.functions.finished.connect(self._fit_short_list)
        self.functions.needs_changed.connect(self._refit_list, Qt.ConnectionType.QueuedConnection)

    def _connect_view(self, view: "ListingView | GraphView") -> None:
        view.clicked.connect(self._inspect)
        view.hovered.connect(self._hover.explain)
        self.view_made.emit(view)

    def _connect_graph(self) -> None:
        graph = self.code.graph

        def mark() -> None:
            graph.view.mark(self.navigator.hits)

        def note() -> None:
            graph.set_notes(self.bookmarks.by_row)

        for source, show in ((self.navigator, mark), (self.bookmarks, note)):
            source.changed.connect(show)
            show()
        graph.activated.connect(self.navigator.follow)
        self._connect_view(graph.view)

    def _fit_short_list(self) -> None:
        """With few functions, the picker in the header takes the table's place."""
        functions, binary = self.document.functions, self.document.file.binary
        few = 0 < len(functions.listed) <= _FEW_FUNCTIONS and not (binary and binary.problems)
        few &= not self._table_wanted
        self.functions.setVisible(not few)
        self.code.show_picker(few)
        self.arrangement.fit_list(0 if few else self.functions.height_for(len(functions.listed)))

    def _refit_list(self) -> None:
        if (listed := self.document.functions.listed) and not (
            self.document.functions.is_growing or self.functions.isHidden()
        ):
            self.arrangement.fit_list(self.functions.height_for(len(listed)))

    def show_table(self) -> None:
        self._table_wanted = True
        self._fit_short_list()

    def _show_panels(self) -> None:
        for panel in (self._left, self.side):
            panel.setVisible(self.document.file.binary is not None)
        if self.document.file.binary and not self.document.file.architectures:
            self.side.turn_to("Contents")

    def remember(self) -> None:
        """Stores the position and the panels for the next time."""
        if function := self.document.current.function:
            position = Position(
                self.code.mode, function.section.arch.plain, self.document.cursor.row, function.name
            )
            self.preferences.set_position(str(self.document.file.request.path), position)
            self.arrangement.save()

    @property
    def settled(self) -> bool:
        """Whether every view is filled."""
        last = self._awaited
        if not (last and isValid(last) and last.busy and last.awaited):  # the search is slow
            self._awaited = jobs.awaited_under(self)
        return not self._awaited and not any(view.stale for view in self.findChildren(PageView))

    def show_ptx(self) -> None:
        """Beside the code if the cubin maps its rows to PTX lines, and else in its place."""
        function, study, binary = (
            self.document.current.function,
            self.document.current.study,
            self.document.file.binary,
        )
        if not (function and study and binary):
            return
        from sassview.features.report import source

        def show(found: "CodeUnit | bool") -> None:
            if found is True:
                self.preferences.set(source_shown=True)
                self.code.source.choose(source.PTX)
            elif found:
                self.code.show_ptx(found)
            else:
                self.said.emit("This file has no PTX for the function. Build it with -lineinfo to keep that.")

        self.job.run(
            lambda: (
                source.PTX in source.files(study.analysis) or source.ptx_unit(function, binary.units) or False
            ),
            show,
            lambda error: self.said.emit(str(error)),
        )

    def go_to_peak(self) -> None:
        self.navigator.peak()
        self.side.turn_to("Inspector")

    def shut(self) -> None:
        self.bookmarks.timer.stop()
        for watcher in self.findChildren(Watcher):
            watcher.timer.stop()
        jobs.shut(self)
        self.answers.shut()
        self.code.shut()
        self.document.profile.shut()
        if self.document.file.binary:
            self.document.file.binary.close()

    def select_all(self) -> None:
        if self.document.current.layout:
            self.document.cursor.anchor = 0
            self.document.cursor.move(len(self.document.current.layout.listing), extend=True)

    def focus_next_panel(self) -> None:
        source = [self.code.source] if self.preferences.values.source_shown else []
        panels = [
            p
            for p in (self.functions.table, self.code.active_view, *source, self.side.currentWidget())
            if p.isVisible()
        ]
        at = next((at for at, panel in enumerate(panels) if panel.hasFocus()), -1)
        panels[(at + 1) % len(panels)].setFocus()

    def show_panel(self, title: str) -> None:
        self.side.turn_to(title)
        self.side.panel(title).setFocus()

    @cached_property
    def export(self) -> "ExportDialog":
        from sassview.gui.shell.export_dialog import ExportDialog

        dialog = ExportDialog(
            self.code, self.document.current, self.preferences, lambda: self.functions.model.matching
        )
        dialog.said.connect(self.said)
        return dialog
