"""The graph of the open function: which regions are open, and their layouts."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from sassview.errors import SassviewError
from sassview.features.export.reading import Form, Reading
from sassview.graph import captions, folding, layout, wording
from sassview.graph.boxes import hides
from sassview.graph.folding import Folding
from sassview.graph.regions import Region, Shape
from sassview.gui.graph import graph_keys
from sassview.gui.graph.graph_view import GraphView
from sassview.gui.state import pointing, shown
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.state.slice import Slice
from sassview.gui.state.status import Status
from sassview.gui.widgets import boxes, escaping, form_switch, labels
from sassview.gui.widgets.buttons import IconButton
from sassview.gui.widgets.legend_bar import Legend
from sassview.gui.widgets.notice import Notice
from sassview.model.analysis import Analysis
from sassview.model.naming.subjects import Kind, Subject
from sassview.model.overlays import registry
from sassview.model.overlays.overlay import Overlay, Place
from sassview.model.pseudo.line import Piece
from sassview.model.study import Study
from sassview.paint.graph.painter import GraphPainter
from sassview.paint.graph.tints import Shading, Tint, following
from sassview.sass import tokens

_KEPT_LAYOUTS = 48
_KEPT_FUNCTIONS = 4  # a layout keeps its function's whole analysis in memory
Placer = Callable[[GraphPainter], None]  # moves the view once a new layout is there


def _place_of(graph: GraphPainter, region: Region) -> QRectF | None:
    places = [place for box, place in graph.boxes.items() if box.region is region and not box.stub]
    return next(
        iter(places + [place for frame, place in graph.frames.items() if frame.region is region]), None
    )


def _showing(state: Folding, leaf: Region, analysis: Analysis, row: int) -> Folding:
    """Opens a long block, if the row is in its folded middle."""
    return (
        state.unfold(leaf)
        if leaf in state.minor or hides(analysis.listing, analysis.flow.blocks[leaf.entry], row)
        else state
    )


def _by_profile(state: Folding, study: Study) -> Folding:
    """Folds the regions that never ran, and opens those around the main loop."""
    measured, blocks = study.measured, study.flow.blocks
    if not measured or not (executed := measured.counts.get("executed")):
        return state
    if study.main_loop and (leaf := study.analysis.regions.leaves.get(study.main_loop.loop.header)):
        state = state.reveal(leaf)
    ran = (each for each in state.opened if any(executed[blocks[block].start] for block in each.members()))
    return replace(state, opened=frozenset(ran))


def _subject_of(analysis: Analysis, region: Region) -> Subject:
    row = analysis.flow.blocks[region.entry].start
    if region.shape is Shape.LOOP:
        return Subject(Kind.LOOP, row)
    if region.shape is not Shape.RUN and row in analysis.listing.labels_by_row:
        return Subject(Kind.LABEL, row)
    return Subject(Kind.REGION, *wording.span(analysis.regions, region))


class GraphPane(QWidget):
    """The graph view with its breadcrumbs and legend. It lays out each folding in a job."""

    activated = Signal()  # the user wants to follow the cursor's instruction

    def __init__(self, current: OpenFunction, preferences: Preferences, sliced: Slice) -> None:
        super().__init__()
        self._slice, self._is_split = sliced, False
        self._notes: tuple[tuple[int, str], ...] = ()
        self._current, self._preferences, self._cursor = current, preferences, current.cursor
        self._job, self._tint_job = Job(self), Job(self)
        self._layouts: dict[Folding, GraphPainter] = {}  # in order of use, oldest first
        self._asked_for: Reading | None = None  # that of the last layout that was begun
        self._changes: frozenset[int] | None = None
        self._pointing = False  # the cursor moves by a click here, so nothing has to be revealed
        self.view = GraphView(current.cursor, preferences, sliced)
        self.notice = Notice(self._cancel, self._start)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.view)
        self._stack.addWidget(self.notice)
        self.breadcrumbs = labels.label()
        self.breadcrumbs.setTextFormat(Qt.TextFormat.RichText)
        self.breadcrumbs.setAccessibleName("Enclosing regions")
        self.breadcrumbs.setMinimumWidth(40)
        self._legend, self.tints = Legend(preferences), QComboBox()
        self.tints.setAccessibleName("Tint of the blocks")
        self._tints: dict[Tint, str] = {each: each.title for each in registry.offered(Place.GRAPH).values()}
        self._tints |= {Shading.DEPTH: "Loop depth", Shading.NONE: "No tint"}
        self.tints.addItems(list(self._tints.values()))
        self._measured: object = None  # the profile that the graph was folded by
        self._ticked: Overlay | None = None
        self._follow_columns()
        buttons = (
            IconButton(preferences, "minus", "Zoom out (-)", lambda: self.view.zoom(-1)),
            IconButton(preferences, "plus", "Zoom in (+)", lambda: self.view.zoom(1)),
            IconButton(preferences, "fit", "Fit (0)", self.view.fit),
        )
        top = boxes.strip(boxes.row(self.breadcrumbs, *buttons, stretch=self.breadcrumbs))
        foot = boxes.strip(boxes.row(self._legend, self.tints, stretch=self._legend), "foot")
        self.setLayout(boxes.column(top, self._stack, foot))
        self.setFocusProxy(self.view)

        self.view.clicked.connect(self._click)
        self.view.double_clicked.connect(self._double_click)
        self.view.key_pressed.connect(self._key)
        self.breadcrumbs.linkActivated.connect(self._climb)
        self.tints.currentIndexChanged.connect(self._refresh)
        current.layout_changed.connect(self._drop_stale_graph)
        current.overlays_changed.connect(self._follow_columns)
        current.study_changed.connect(self._follow_study)
        preferences.changed.connect(self._refresh)
        self._cursor.moved.connect(self._follow)
        for signal in (preferences.changed, current.names_changed, sliced.changed):
            signal.connect(self._reword)

    @property
    def reading(self) -> Reading:
        """What the boxes are to say. A slice that only dims needs no other layout, and is no part of it."""
        only = self._slice.rows if self._slice.folding else None
        form = form_switch.chosen(self._preferences) or Form.BOTH
        form = Form.PSEUDO if form is Form.BOTH and self._is_split else form
        reading, study = (
            Reading(self._current.code, form, only, only is not None, self._notes),
            self._current.study,
        )
        return reading.of(study) if study else reading

    def set_split(self, is_split: bool) -> None:
        """Beside the listing, which has the SASS, there is room only for the pseudo-code."""
        self._is_split = is_split
        self._reword()

    def set_notes(self, by_row: Mapping[int, str]) -> None:
        if (notes := tuple(sorted((row, text) for row, text in by_row.items() if text))) != self._notes:
            self._notes = notes
            self._reword()

    def _reword(self) -> None:
        """Lays the same folding out again. The cursor's line stays where it is on screen."""
        old, shown, reading = self.view.graph, self._current.layout, self.reading
        if not (self.isVisible() and shown) or reading == self._asked_for:
            return
        if old is None or old.analysis is not shown.analysis:
            self._start()
            return

        def place(graph: GraphPainter) -> None:
            before, after = (each.place_of_row(self._cursor.row) for each in (old, graph))
            if before and after:
                self.view.pin(after.center(), self.view.to_widget(before.center()))
                self.view.centre_if_narrow()
                self.view.bring_into_view(after)
            else:
                self._start_at_cursor(graph)

        self._lay_out(old.study, lambda: old.layout.diagram.folding, place)

    @property
    def state(self) -> Folding | None:
        return self.view.graph.layout.diagram.folding if self.view.graph else None

    @property
    def tint(self) -> Tint:
        """The one that is chosen in the box."""
        return list(self._tints)[self.tints.currentIndex()]

    def _follow_study(self) -> None:
        study = self._current.study
        for graph in self._layouts.values():
            if study and graph.analysis is study.analysis:
                graph.study = study
        if study and study.measured is not self._measured:
            self.view.graph = None
            if self.isVisible():
                self._start()
        self._refresh()

    def _follow_columns(self) -> None:
        if (ticked := following(self._current.columns)) is not self._ticked:
            self._ticked = ticked
            self.tints.setCurrentIndex(list(self._tints).index(ticked))

    def showEvent(self, event: QShowEvent) -> None:
        if self.view.graph is None:
            self._start()
        else:
            self._reword()
            self._follow()

    def mark_changes(self, rows: frozenset[int] | None) -> None:
        """Tints the blocks of these rows, in place of the chosen tint."""
        self._changes = rows
        self.tints.setVisible(rows is None)
        if self.view.graph:
            self.view.graph.mark_changes(rows or ())
        self.view.invalidate_minimap()
        self._refresh()

    def _drop_stale_graph(self) -> None:
        shown, graph = self._current.layout, self.view.graph
        if not (shown and graph and graph.analysis is shown.analysis):
            self._job.cancel()
            self.view.graph = None
            if self.isVisible():
                self._start()

    def _start(self) -> None:
        if self._current.layout is None:
            return
        study, row = self._current.layout.study, self._cursor.row
        row = 0 if row == self._current.opening_row else row  # the overview comes first
        analysis, measured = study.analysis, study.measured
        self._measured = measured
        earlier = [state for state, graph in self._layouts.items() if graph.analysis is analysis]

        def state() -> Folding:
            begun = (
                earlier[-1]
                if earlier and not measured
                else _by_profile(folding.first(analysis.regions.root), study)
            )
            leaf = analysis.regions.leaves.get(analysis.flow.block_at(row))
            return _showing(begun.reveal(leaf), leaf, analysis, row) if row and leaf else begun

        self._present(Status("Laying out the graph…", busy=True))
        self._lay_out(study, state, self._start_at_cursor)

    def _start_at_cursor(self, graph: GraphPainter) -> None:
        self.view.start_at(graph.place_of_row(self._cursor.row) or QRectF(graph.bounds.center().x(), 0, 1, 1))

    def _lay_out(self, study: Study, choose: Callable[[], Folding], place: Placer) -> None:
        tint, analysis, reading = self.tint, study.analysis, self.reading
        self._asked_for = reading

        def work() -> GraphPainter:
            state, engine = choose(), analysis.section.unit.workspace.graphviz
            graph = self._layouts.get(state)
            if graph is None or graph.reading != reading:
                graph = GraphPainter(
                    study, layout.lay_out(analysis.regions, state, engine, reading.wording), reading
                )
            graph.study = study
            graph.tinting(tint)
            return graph

        def done(graph: GraphPainter) -> None:
            graph.study = self._current.study or study
            dropped = self._keep(graph)
            self.view.graph, self.view.tint = graph, tint
            graph.mark_changes(self._changes or ())
            if self._stack.currentWidget() is not self.view:
                self._stack.setCurrentWidget(self.view)
                if self.window().focusWidget() is None or self.isAncestorOf(self.window().focusWidget()):
                    self.view.setFocus()
            place(graph)
            self._refresh()
            shown.free(dropped)

        self._job.run(work, done, self._failed)

    def _keep(self, graph: GraphPainter) -> list[object]:
        """Returns those that it gives up, which may be the last to hold their function."""
        before = list(self._layouts.values())
        graphs = [*(other for other in self._layouts.values() if other is not graph), graph][-_KEPT_LAYOUTS:]
        recent = list(dict.fromkeys(id(each.analysis) for each in reversed(graphs)))[:_KEPT_FUNCTIONS]
        self._layouts = {each.layout.diagram.folding: each for each in graphs if id(each.analysis) in recent}
        return [each for each in before if each not in self._layouts.values()]

    def change(self, state: Folding, anchor: Region | None = None, *, to_cursor: bool = False) -> None:
        """Shows another folding. The `anchor` stays where it is on screen, unless it is to go `to_cursor`."""
        old = self.view.graph
        if old is None:
            return
        before = (
            _place_of(old, anchor) if anchor and state.focus is old.layout.diagram.folding.focus else None
        )

        def place(graph: GraphPainter) -> None:
            after = _place_of(graph, anchor) if anchor else None
            if before and after and anchor:
                # The region's entry block is in both the folded and the unfolded graph.
                old_entry, entry = (g.boxes[g.layout.diagram.box_of[anchor.entry]] for g in (old, graph))
                at = self.view.to_widget(QPointF(old_entry.center().x(), old_entry.top()))
                self.view.pin(QPointF(entry.center().x(), entry.top()), at)
                line = graph.place_of_row(self._cursor.row)
                if line and after.contains(line) and to_cursor:
                    self.view.bring_into_view(line)
                elif not self.view.visible.intersects(after):
                    self.view.bring_into_view(after)
            elif state.focus is old.layout.diagram.folding.focus and (
                line := graph.place_of_row(self._cursor.row)
            ):
                self.view.bring_into_view(line)
            else:
                self._start_at_cursor(graph)

        self._lay_out(old.study, lambda: state, place)

    def _present(self, status: Status) -> None:
        self.notice.present(status)
        self._stack.setCurrentWidget(self.notice)

    def _failed(self, error: SassviewError) -> None:
        self._present(Status.failed(error))

    def _cancel(self) -> None:
        self._job.cancel()
        self._present(Status("Cancelled."))

    def _trail(self) -> list[Region]:
        """From the function down to the region around the cursor."""
        graph, state = self.view.graph, self.state
        if graph is None or state is None:
            return []
        box = graph.box_of_row(self._cursor.row)
        return box.region.path()[:-1] if box else state.focus.path()

    def _refresh(self) -> None:
        graph, state, theme = self.view.graph, self.state, self._preferences.theme
        if graph is None or state is None:
            return
        tint = self.tint if self._changes is None else Shading.CHANGES
        if graph.has_tinting(tint):
            self.view.tint = tint
        elif self.isVisible():
            self._tint_job.run(lambda: graph.tinting(tint), lambda _: self._refresh())
        self.view.update()
        self._legend.set_items(graph.legend(theme, self.view.tint))
        trail, links = self._trail(), []
        for depth, region in enumerate(trail):
            title = escaping.escaped(
                captions.title(graph.analysis.regions, region, graph.reading.wording, label=False)
            )
            style = (
                f"color:{theme.text};font-weight:bold" if region is state.focus else f"color:{theme.accent}"
            )
            if len(trail) - depth <= 4 or depth == 0 or region is state.focus:
                links.append(f'<a href="{depth}" style="text-decoration:none;{style}">{title}</a>')
            elif links[-1] != "…":
                links.append("…")
        self.breadcrumbs.setText(" › ".join(links))

    def _climb(self, depth: str) -> None:
        self.change(folding.first(self._trail()[int(depth)]))

    def _follow(self) -> None:
        graph, state = self.view.graph, self.state
        if graph is None or state is None or not self.isVisible():
            return
        leaf = graph.analysis.regions.leaves.get(graph.analysis.flow.block_at(self._cursor.row))
        if leaf and not self._pointing and not state.shows(leaf):
            self.change(_showing(state.reveal(leaf), leaf, graph.analysis, self._cursor.row))
        elif (
            leaf
            and not self._pointing
            and (opened := _showing(state, leaf, graph.analysis, self._cursor.row)) != state
        ):
            self.change(opened, leaf, to_cursor=True)
        elif place := graph.place_of_row(self._cursor.row):
            if graph.reading == self._asked_for:  # or else a layout in other words is on its way
                self._job.cancel()
            self.view.bring_into_view(place)
        self._refresh()

    def _point_at(self, row: int) -> None:
        self._pointing = True
        self._cursor.move(row, jump=True)
        self._pointing = False

    def _click(self, point: QPointF) -> None:
        graph = self.view.graph
        if graph and (box := graph.box_at(point)) and not box.stub:
            row = graph.row_at(point)
            self._point_at(graph.analysis.flow.blocks[box.region.entry].start if row is None else row)
            if row is None:
                self._cursor.point(_subject_of(graph.analysis, box.region))
            else:
                self._point_at_word(graph.analysis, row, graph.word_at(point))
        elif graph and box is None and (frame := graph.frame_at(point)):
            self._cursor.point(_subject_of(graph.analysis, frame.region))

    def _point_at_word(self, analysis: Analysis, row: int, word: Piece | tokens.Token | None) -> None:
        target = pointing.at_word(analysis, row, word)
        self._cursor.light(target.lane)
        self._cursor.point(target.subject, target.register)

    def _double_click(self, point: QPointF) -> None:
        graph, state = self.view.graph, self.state
        if graph is None or state is None:
            return
        box, frame = graph.box_at(point), graph.frame_at(point)
        if box is None:
            if frame:
                self.change(state.fold(frame.region), frame.region)
        elif box.stub:
            self._cursor.jump(graph.analysis.flow.blocks[box.region.entry].start)
        elif graph.row_at(point) is not None:
            self.activated.emit()
        else:
            flip = state.fold if box.region in state.opened else state.unfold
            self.change(flip(box.region), box.region)

    def unfold(self) -> None:
        graph, state = self.view.graph, self.state
        if graph and state and (box := graph.box_of_row(self._cursor.row)):
            self.change(state.unfold(box.region), box.region)

    def fold(self) -> None:
        """Folds the region around the cursor, or goes up a level if only that region is shown."""
        graph, state, trail = self.view.graph, self.state, self._trail()
        if graph is None or state is None:
            return
        box = graph.box_of_row(self._cursor.row)
        if box and box.region in state.opened:
            self.change(state.fold(box.region), box.region)
        elif trail[-1] is not state.focus:
            self.change(state.fold(trail[-1]), trail[-1])
        elif state.focus.parent:
            self.change(folding.first(state.focus.parent).fold(state.focus))

    def isolate(self) -> None:
        """Shows the region around the cursor alone."""
        graph = self.view.graph
        if graph and (box := graph.box_of_row(self._cursor.row)):
            self.change(folding.first(box.region if box.folded else self._trail()[-1]))

    def _key(self, event: QKeyEvent) -> None:
        graph = self.view.graph
        box = graph.box_of_row(self._cursor.row) if graph else None
        if box and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            (self.unfold if box.folded else self.activated.emit)()
        elif graph and box and (move := graph_keys.move(graph, box, self._cursor.row, event.key())):
            (self._point_at if move.is_drawn else self._cursor.jump)(move.row)
        else:
            event.ignore()
