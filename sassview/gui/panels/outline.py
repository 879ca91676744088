"""A tree of the function's bookmarks, named places, subroutines, roles of warps and loops."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem

from sassview.analysis.flow.loops import Loop
from sassview.analysis.flow.purposes import Purpose
from sassview.binary import names
from sassview.gui.state.bookmarks import Bookmarks
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.widgets import escaping
from sassview.model.analysis import Analysis
from sassview.model.naming.subjects import Kind, Subject
from sassview.model.overlays.overlay import Place
from sassview.model.overlays.values import Values, rows_of

_ROW, _SUBJECT = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_OPEN_LOOPS = 60  # with more, inner loops start collapsed


class Outline(QTreeWidget):
    """Bookmarks, subroutines and loops. A click moves the cursor there."""

    rename_asked = Signal()

    def __init__(self, current: OpenFunction, bookmarks: Bookmarks) -> None:
        super().__init__()
        self._current, self._bookmarks = current, bookmarks
        self._loops: dict[Loop, QTreeWidgetItem] = {}
        self._subjects: list[Subject] = []
        self._items: dict[Subject, QTreeWidgetItem] = {}
        self._roles: list[tuple[str, int, frozenset[int]]] = []  # each one's title, first row and blocks
        self._roles_of: object = None
        self._job = Job(self)
        self._shown: tuple[object, ...] = ()
        self.setAccessibleName("Outline")
        self._set_headings([])
        self.headerItem().setToolTip(1, "Without subroutines, and without the padding at the end")
        self.setUniformRowHeights(True)
        self.setIndentation(13)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for signal in (self.itemClicked, self.itemActivated):
            signal.connect(lambda item: current.cursor.jump(item.data(0, _ROW)))
        bookmarks.changed.connect(self._fill)  # also sent whenever the function changes
        current.overlays_changed.connect(self._fill)
        current.study_changed.connect(self._fill)  # a profile decides which is the main loop
        current.names_changed.connect(self._refill)
        current.cursor.moved.connect(self._follow)

    @property
    def subject(self) -> Subject | None:
        """What the current item stands for, if that can have a name."""
        number = item.data(0, _SUBJECT) if (item := self.currentItem()) else None
        return None if number is None else self._subjects[number]

    def _refill(self) -> None:
        subject, place = self.subject, self.verticalScrollBar().value()
        self._fill()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(place)
        if subject in self._items:
            self.setCurrentItem(self._items[subject])

    def _stands_for(self, item: QTreeWidgetItem, subject: Subject) -> None:
        item.setData(0, _SUBJECT, len(self._subjects))
        item.setToolTip(0, escaping.tooltip(item.text(0)))
        self._subjects.append(subject)
        self._items[subject] = item

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.subject:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Rename…\tF2", self.rename_asked.emit)
            menu.popup(event.globalPos())

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()
        self._follow()

    def _set_headings(self, overlays: list[Values]) -> None:
        headings = [values.overlay.total_heading or values.overlay.title for values in overlays]
        headings = ["Place", "Instr.", *headings]
        self.setColumnCount(len(headings))
        self.setHeaderLabels(headings)
        for column, heading in enumerate(headings[1:], 1):
            self.setColumnWidth(column, self.fontMetrics().horizontalAdvance(heading) + 14)

    def _add(self, parent: QTreeWidgetItem, row: int, text: str, *figures: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem(parent, [names.printable(text), *figures])
        item.setData(0, _ROW, row)
        for column, figure in enumerate(figures, 1):
            if (width := self.fontMetrics().horizontalAdvance(figure) + 14) > self.columnWidth(column):
                self.setColumnWidth(column, width)
            item.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return item

    def _find_roles(self, analysis: Analysis | None) -> None:
        def work(analysis: Analysis) -> list[tuple[str, int, frozenset[int]]]:
            from sassview.features.references import words
            from sassview.model.references import synchronisation

            roles = synchronisation.of(analysis).roles
            return [
                (f"{each.duty}, {words.warps(analysis, each)}", each.entry, each.blocks) for each in roles
            ]

        def done(roles: list[tuple[str, int, frozenset[int]]]) -> None:
            if roles:
                self._roles, self._shown = roles, ()
                self._refill()

        self._roles_of, self._roles = analysis, []
        self._job.cancel()
        if analysis:
            self._job.run(partial(work, analysis), done)

    def _fill(self) -> None:
        layout, notes = self._current.layout, self._bookmarks.by_row
        overlays = self._current.overlays(Place.OUTLINE)
        main = layout.study.main_loop if layout else None
        chosen = self._current.code.chosen if self._current.code else {}
        if not self.isVisible() or self._shown == (layout, notes, overlays, main, chosen):
            return
        if (analysis := layout.analysis if layout else None) is not self._roles_of:
            self._find_roles(analysis)
        self.clear()
        self._shown, self._loops = (layout, notes, overlays, main, chosen), {}
        self._subjects, self._items = [], {}
        if layout is None:
            return
        listing, flow, root = layout.listing, layout.analysis.flow, self.invisibleRootItem()
        self._set_headings(overlays)

        def figures(blocks: frozenset[int]) -> list[str]:
            rows = rows_of(flow, blocks)
            return [f"{len(rows):,}", *(values.text(values.total(rows)) for values in overlays)]

        for row, text in sorted(notes.items()):
            self._add(root, row, f"★ {listing.address_text(row)}  {text or listing.instructions[row].text}")
        for subject in sorted(chosen, key=lambda each: each.at):
            if subject.kind in (Kind.LABEL, Kind.REGION):
                rows = range(subject.at, subject.part + 1)
                totals = (
                    [f"{len(rows):,}", *(each.text(each.total(rows)) for each in overlays)] if rows else []
                )
                title = f"{listing.address_text(subject.at)} {chosen[subject]}"
                self._stands_for(self._add(root, subject.at, title, *totals), subject)
        holder, bold = {}, self.font()
        bold.setBold(True)
        for routine in flow.routines:
            row = flow.blocks[routine.entry].start
            name = names.shorten(names.demangle(routine.name), 60) or listing.address_text(row)
            item = self._add(root, row, name if row else "Function", *figures(routine.blocks))
            item.setExpanded(True)
            holder.update(dict.fromkeys(routine.blocks, item))
        own = holder.get(0, root)
        for title, row, blocks in self._roles:
            item = self._add(own, row, title, *figures(blocks))
            item.setToolTip(0, escaping.tooltip(title))
            item.setExpanded(True)
            others = (each for _, at, each in self._roles if at != row)
            holder.update(dict.fromkeys(blocks.difference(*others), item))
        for loop in sorted(flow.loops, key=lambda loop: (loop.depth, loop.header)):
            parent, row = (
                self._loops[loop.parent] if loop.parent else holder.get(loop.header, root),
                flow.blocks[loop.header].start,
            )
            named = layout.analysis.loops[loop]
            subject = Subject(Kind.LOOP, row)
            title = f"{listing.address_text(row)} {chosen.get(subject, named.noun)}" + (
                f", {named.line.short}" if named.line else ""
            )
            self._loops[loop] = self._add(parent, row, title, *figures(loop.blocks))
            self._stands_for(self._loops[loop], subject)
            if named is main:
                self._loops[loop].setFont(0, bold)
            elif named.purpose is Purpose.SPIN:
                self._loops[loop].setForeground(0, self.palette().placeholderText())
            self._loops[loop].setExpanded(len(flow.loops) <= _OPEN_LOOPS)

    def _follow(self) -> None:
        if self.isVisible() and not self.hasFocus() and (layout := self._current.layout):
            flow = layout.analysis.flow
            loop = flow.innermost_loop.get(flow.block_at(self._current.cursor.row))
            if loop in self._loops:
                self.setCurrentItem(self._loops[loop])
            else:
                self.clearSelection()
