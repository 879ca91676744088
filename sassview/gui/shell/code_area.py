"""The middle of a tab: a function's name over its listing, its graph, or both."""

import math
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QToolButton, QWidget

from sassview.binary import names
from sassview.errors import NeedsCuda12Error
from sassview.features.export.reading import Form, Reading
from sassview.graph.captions import count
from sassview.gui.functions.function_model import shared_in_words, size_text
from sassview.gui.functions.picker import Picker
from sassview.gui.listing.first_screen import FirstScreen
from sassview.gui.listing.listing_pane import ListingPane
from sassview.gui.listing.listing_view import ListingView
from sassview.gui.listing.slice_bar import SliceBar
from sassview.gui.shell import room
from sassview.gui.shell.drawer import Drawer
from sassview.gui.state import right_of_way
from sassview.gui.state.document import Document
from sassview.gui.state.position import View
from sassview.gui.state.preferences import Preferences
from sassview.gui.state.slice import Slice
from sassview.gui.widgets import boxes, escaping
from sassview.gui.widgets.buttons import button
from sassview.gui.widgets.form_switch import FormSwitch
from sassview.gui.widgets.labels import ElidedLabel
from sassview.gui.widgets.notice import Notice
from sassview.model.units.code_unit import CodeUnit
from sassview.paint.listing.listing_layout import ListingLayout
from sassview.toolchain import nvdisasm

if TYPE_CHECKING:
    from sassview.gui.compare.compare_pane import ComparePane
    from sassview.gui.graph.graph_pane import GraphPane
    from sassview.gui.graph.graph_view import GraphView
    from sassview.gui.source.ptx_pane import PtxPane
    from sassview.gui.source.source_pane import SourcePane

_SIDE_BY_SIDE_WIDTH, _SCROLL_BAR = 1350, 12
_MOST_WARNINGS = 30
_TALL = 800  # pixels; a comparison and a drawer both fit
_NOTICE_DELAY_MILLISECONDS = 150  # a quicker load shows no progress, which would only flicker


def _peaks(layout: ListingLayout) -> str:
    if roles := layout.analysis.roles:
        return "role peaks " + ", ".join(
            f"{role.peak} of {role.budget}" for role in roles.roles if role.entry
        )
    return f"peak {layout.lanes.peak} live"


class CodeArea(QWidget):
    """Switches between the listing, the graph, a comparison, PTX and the notice."""

    mode_changed = Signal()  # or the form or the slice, which the menus follow too
    form_changed = Signal(object)
    line_chosen = Signal(object)  # the rows of a source line
    graph_made = Signal()

    def __init__(
        self, document: Document, preferences: Preferences, sliced: Slice, listing: ListingPane
    ) -> None:
        super().__init__()
        self._file, self._current, self._preferences = document.file, document.current, preferences
        self.mode, self.comparing, self.has_source = View.LISTING, False, False
        self._has_line = True
        self._graph: GraphPane | None = None
        self._changes: frozenset[int] | None = None
        self._is_dragged = self._wants_source = False  # sizes that the user has set are left alone
        self.title, self.facts = ElidedLabel("title"), ElidedLabel("muted")
        self.slice, self.listing = sliced, listing
        self.slice_bar, self.forms = (
            SliceBar(document.current, preferences, self.slice),
            FormSwitch(preferences),
        )
        self.notice = Notice(document.cancel, document.retry)
        self.install = button("Install CUDA 12's tools", document.current.install_cuda12, "primary")
        self.notice.buttons.insertWidget(0, self.install)
        self._views = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._views.addWidget(self.listing)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.notice)
        self._stack.addWidget(self._views)
        self.first_screen = FirstScreen(document.current, preferences)
        self._stack.addWidget(self.first_screen)
        self.columns = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.columns.setText("Columns ▾")
        self.columns.setToolTip("Choose the figures that all views show")
        self.picker = Picker(document)
        self._bar = boxes.strip(
            boxes.row(
                self.picker, self.title, self.facts, self.forms, self.columns, spacing=12, stretch=self.facts
            )
        )
        self._bar.setMinimumHeight(self.fontMetrics().height() + 19)
        self._above_source = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        with_bar = QWidget()
        with_bar.setLayout(boxes.column(self._stack, self.slice_bar, stretch=self._stack))
        self._above_source.addWidget(with_bar)
        self.slice_bar.hide()
        self._stack.currentChanged.connect(self._show_line)
        self.drawer = Drawer(preferences)
        self.drawer.closed.connect(self.focus_code)
        self.drawer.closed.connect(self._share_height)
        self._above_drawer = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        self._above_drawer.addWidget(self._above_source)
        self._above_drawer.addWidget(self.drawer)
        for splitter in (self._views, self._above_source, self._above_drawer):
            splitter.splitterMoved.connect(self._drag)
        self.body = boxes.column(self._bar, self._above_drawer, stretch=self._above_drawer)
        preferences.changed.connect(self._show_source)
        self._show_source()
        self.setLayout(self.body)
        self._above_drawer.installEventFilter(self)
        self._notice_delay = QTimer(self, singleShot=True, interval=_NOTICE_DELAY_MILLISECONDS)
        self._notice_delay.timeout.connect(self._show_notice)
        current = document.current
        for signal in (current.function_changed, current.layout_changed):
            signal.connect(self._describe)
        for signal in (current.layout_changed, current.status_changed, current.chosen):
            signal.connect(self._show_page)
        for signal in (self.mode_changed, preferences.changed):
            signal.connect(self._show_form)
        self.listing.view.pseudo.failed.connect(lambda error: document.file.said.emit(str(error)))
        self.slice.changed.connect(self.mode_changed)
        self.slice.changed.connect(self._share_height)
        self.listing.view.form_changed.connect(self.mode_changed)
        self.listing.view.clicked.connect(self.slice_bar.open_expression)

    @property
    def graph(self) -> "GraphPane":
        """It is made when it is first asked for."""
        if self._graph is None:
            from sassview.gui.graph.graph_pane import GraphPane

            self._graph = pane = GraphPane(self._current, self._preferences, self.slice)
            pane.view.clicked.connect(self.slice_bar.open_expression)
            pane.mark_changes(self._changes)
            pane.hide()
            self._views.addWidget(pane)
            self.graph_made.emit()
        return self._graph

    @property
    def _is_in_graph(self) -> bool:
        return self.mode is View.GRAPH or (self.mode is View.BOTH and self.graph.view.hasFocus())

    @property
    def active_view(self) -> "ListingView | GraphView":
        return self.graph.view if self._is_in_graph else self.listing.view

    @property
    def form(self) -> Form:
        """That of the view in sight. Until the user chooses one, it follows from the view's width."""
        if self.mode is View.GRAPH:
            return self.graph.reading.form
        return self.compare.view.form if self.comparing else self.listing.view.form

    @property
    def reading(self) -> Reading:
        return replace(self.graph.reading, form=self.form, sliced=self.slice.rows, folding=self.slice.folding)

    def next_form(self) -> None:
        forms = list(Form)
        self._preferences.set(code=forms[(forms.index(self.form) + 1) % len(forms)].value)

    def _show_form(self) -> None:
        self.forms.present(self.form)
        self.form_changed.emit(self.form)

    @property
    def _text(self) -> QWidget:
        return self.compare if self.comparing else self.listing

    def show_picker(self, shown: bool) -> None:
        self.picker.setVisible(shown)
        self.title.setVisible(not shown)
        self.picker.fill()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The bars above the code come and go."""
        if event.type() is QEvent.Type.Resize:
            self._share_height()
        return False

    def _share_height(self) -> None:
        style, height = self._preferences.style(self), self._above_drawer.height()
        has_drawer, line = not self.drawer.isHidden(), self.slice_bar.sizeHint().height()
        rows = math.ceil(style.header + room.LEAST_ROWS * style.pitch) + _SCROLL_BAR
        wants = room.Wants(
            rows=rows + (self.compare.above if self.comparing else 0),
            line=line,
            key=self.compare.curves.height() if self.comparing else self.listing.foot.sizeHint().height(),
            drawer=max(1, self.drawer.minimumSizeHint().height()) * has_drawer,
            source=self._preferences.values.source_shown,
            graph=self.mode is View.BOTH,
            slice=self.slice.rows is not None,
        )
        self._has_line, has_key, has_source, graph_fits, needed = room.plan(height, wants)
        (self.compare.curves if self.comparing else self.listing.foot).setVisible(has_key)
        self._show_line()
        had_source, self.has_source = self.has_source, has_source
        if has_source or self._above_source.count() > 1:
            self.source.setVisible(has_source)
        if has_source != had_source:
            self.mode_changed.emit()
        # In a narrow window the graph goes under the listing, which keeps the width for its operands.
        is_under = self.width() < _SIDE_BY_SIDE_WIDTH and graph_fits
        self._views.setOrientation(Qt.Orientation.Vertical if is_under else Qt.Orientation.Horizontal)
        if self._is_dragged:
            return
        has_graph = is_under and self.mode is View.BOTH
        if has_drawer:
            height = room.give(
                self._above_drawer, height, needed + room.LEAST_PANE * (has_source + has_graph)
            )
        if has_source:
            height = room.give(self._above_source, height, needed + room.LEAST_PANE * has_graph)
        if self.mode is View.BOTH:
            whole = height - line * self._has_line if is_under else self.width()
            graph = min(whole * 0.35, height - needed) if is_under else whole * 0.35
            self._views.setSizes([round(whole - graph)] * (self._views.count() - 1) + [round(graph)])

    def _show_line(self) -> None:
        self.slice_bar.setVisible(self._has_line and self._stack.currentWidget() is self._views)

    def _drag(self) -> None:
        self._is_dragged = True

    def reset_layout(self) -> None:
        self._is_dragged = False
        self._share_height()
        self.listing.view.fit()

    def present(self, title: str, view: QWidget, controls: QWidget) -> None:
        """Opens the drawer, and centres the cursor in the room that is left."""
        self.drawer.present(title, view, controls)
        self._share_height()
        self._above_drawer.refresh()
        self._current.cursor.move(self._current.cursor.row, jump=True)

    def focus_code(self) -> None:
        (self.graph if self._is_in_graph else self._text).setFocus()

    @cached_property
    def compare(self) -> "ComparePane":
        from sassview.gui.compare.compare_pane import ComparePane

        pane = ComparePane(self._current, self._file, self._preferences, self.slice)
        pane.changed.connect(self._show_changes)
        pane.view.form_changed.connect(self.mode_changed)
        self._views.insertWidget(0, pane)
        pane.hide()
        return pane

    def shut(self) -> None:
        """Call it once the jobs have stopped."""
        if "compare" in vars(self):
            self.compare.shut()

    def _show_changes(self, rows: frozenset[int] | None) -> None:
        self._changes = rows
        if self._graph:
            self._graph.mark_changes(rows)
        switched, self.comparing = self.comparing != (rows is not None), rows is not None
        if switched:
            if self.comparing and self.height() < _TALL:
                self.drawer.dismiss()
            self.set_mode(self.mode)

    def set_mode(self, mode: View) -> None:
        self.mode = mode
        self.listing.setVisible(mode is not View.GRAPH and not self.comparing)
        if "compare" in vars(self):
            self.compare.setVisible(mode is not View.GRAPH and self.comparing)
        if mode is not View.LISTING or self._graph:
            self.graph.setVisible(mode is not View.LISTING)
            self.graph.set_split(mode is View.BOTH)
        self._share_height()
        self.focus_code()
        self.mode_changed.emit()

    @cached_property
    def ptx(self) -> "PtxPane":
        from sassview.gui.source.ptx_pane import PtxPane

        pane = PtxPane(self._preferences)
        pane.close_button.clicked.connect(self._show_page)
        self._stack.addWidget(pane)
        return pane

    @cached_property
    def source(self) -> "SourcePane":
        from sassview.gui.source.source_pane import SourcePane

        pane = SourcePane(self._current, self._preferences)
        pane.line_chosen.connect(self.line_chosen)
        self._above_source.addWidget(pane)
        pane.resized.connect(self._share_height)
        return pane

    def _show_source(self) -> None:
        """What was asked for last is in sight."""
        was_shown, self._wants_source = self._wants_source, self._preferences.values.source_shown
        if self._wants_source != was_shown:
            self._share_height()
            if self._wants_source and not self.has_source:
                self.drawer.dismiss()

    def toggle_source(self) -> None:
        if self._wants_source and not self.has_source:
            self.drawer.dismiss()
        else:
            self._preferences.set(source_shown=not self._wants_source)

    def show_ptx(self, unit: CodeUnit) -> None:
        self.ptx.present(unit, self._current.function.name if self._current.function else "")
        self._bar.hide()
        self._stack.setCurrentWidget(self.ptx)
        self.ptx.view.setFocus()

    def switch(self) -> None:
        if self.mode is View.BOTH:
            (self._text if self.graph.view.hasFocus() else self.graph).setFocus()
        else:
            self.set_mode(View.GRAPH if self.mode is View.LISTING else View.LISTING)

    def _describe(self) -> None:
        function, layout = self._current.function, self._current.layout
        if function:
            self.title.setText(names.printable(names.shorten(function.demangled, 56)))
            self.title.setToolTip(escaping.tooltip(function.demangled))
            recorded = function.unit.is_cubin  # saved text has none of these figures, which is no news
            raw = list(filter(nvdisasm.is_raw, layout.listing.warnings)) if layout else []
            facts = [
                len(raw) and f"⚠ {count(len(raw), 'warning')} of nvdisasm",
                function.arch.replace("?", " (assumed)"),
                count(function.registers, "register") if function.registers else recorded and "? registers",
                layout and _peaks(layout),
                *(
                    f"{'?' if size is None else size_text(size)} {name}"
                    for name, size in (("shared", function.section.block_shared), ("stack", function.stack))
                    if size or (size is None and recorded)
                ),
                layout and count(len(layout.listing), "instruction"),
                layout and not layout.listing.code and "no scoreboards without all encodings",
                layout and layout.doubts and f"{len(layout.doubts):,} inexact",
            ]
            shared = [] if function.shared is None else [shared_in_words(function.section)]
            self.facts.setToolTip(escaping.tooltip("\n".join([*raw[:_MOST_WARNINGS], *shared])))
            self.facts.setText(" · ".join(fact for fact in facts if isinstance(fact, str)))

    def _show_page(self) -> None:
        """Shows the views or the notice, which also closes the PTX."""
        status = self._current.status
        self._bar.setVisible(self._current.function is not None or not self.picker.isHidden())
        if status is None:
            self._notice_delay.stop()
            self._stack.setCurrentWidget(self._views)
            if (focus := self.window().focusWidget()) is None or self.notice.isAncestorOf(focus):
                self.active_view.setFocus()
        elif self._current.early and self.mode is not View.GRAPH:
            self._notice_delay.stop()
            self._stack.setCurrentWidget(self.first_screen)
            right_of_way.repaint(self.first_screen)
        elif status.busy and self._stack.currentWidget() is self._views:
            self._notice_delay.start()
        else:
            self._show_notice()

    def _show_notice(self) -> None:
        if self._current.status:
            self.notice.present(self._current.status)
            self.install.setVisible(isinstance(self._current.status.error, NeedsCuda12Error))
            self._stack.setCurrentWidget(self.notice)
