"""A tree of the function's bookmarks, subroutines and loops."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from sassview.analysis.flow.loops import Loop
from sassview.analysis.flow.purposes import Purpose
from sassview.binary import names
from sassview.gui.state.bookmarks import Bookmarks
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.widgets import escaping
from sassview.model.overlays.overlay import Place
from sassview.model.overlays.values import Values, rows_of

_ROW = Qt.ItemDataRole.UserRole
_OPEN_LOOPS = 60  # with more, inner loops start collapsed


class Outline(QTreeWidget):
    """Bookmarks, subroutines and loops. A click moves the cursor there."""

    def __init__(self, current: OpenFunction, bookmarks: Bookmarks) -> None:
        super().__init__()
        self._current, self._bookmarks = current, bookmarks
        self._loops: dict[Loop, QTreeWidgetItem] = {}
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
        current.cursor.moved.connect(self._follow)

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

    def _fill(self) -> None:
        layout, notes = self._current.layout, self._bookmarks.by_row
        overlays = self._current.overlays(Place.OUTLINE)
        main = layout.study.main_loop if layout else None
        if not self.isVisible() or self._shown == (layout, notes, overlays, main):
            return
        self._shown, self._loops = (layout, notes, overlays, main), {}
        self.clear()
        if layout is None:
            return
        listing, flow, root = layout.listing, layout.analysis.flow, self.invisibleRootItem()
        self._set_headings(overlays)

        def figures(blocks: frozenset[int]) -> list[str]:
            rows = rows_of(flow, blocks)
            return [f"{len(rows):,}", *(values.text(values.total(rows)) for values in overlays)]

        for row, text in sorted(notes.items()):
            self._add(root, row, f"★ {listing.address_text(row)}  {text or listing.instructions[row].text}")
        holder, bold = {}, self.font()
        bold.setBold(True)
        for routine in flow.routines:
            row = flow.blocks[routine.entry].start
            name = names.shorten(names.demangle(routine.name), 60) or listing.address_text(row)
            item = self._add(root, row, name if row else "Function", *figures(routine.blocks))
            item.setExpanded(True)
            holder.update(dict.fromkeys(routine.blocks, item))
        for loop in sorted(flow.loops, key=lambda loop: (loop.depth, loop.header)):
            parent, row = (
                self._loops[loop.parent] if loop.parent else holder.get(loop.header, root),
                flow.blocks[loop.header].start,
            )
            named = layout.analysis.loops[loop]
            title = f"{listing.address_text(row)} {named.noun}" + (
                f", {named.line.short}" if named.line else ""
            )
            self._loops[loop] = self._add(parent, row, title, *figures(loop.blocks))
            self._loops[loop].setToolTip(0, escaping.tooltip(title))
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
