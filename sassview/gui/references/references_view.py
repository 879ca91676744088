"""Lists the cross-references of a row, a name or the function. Each entry jumps to its place."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem, QWidget

from sassview.binary import names
from sassview.errors import SassviewError
from sassview.features.references import lookup, values
from sassview.features.references.entries import Entry, Group
from sassview.gui.state.document import Document
from sassview.gui.state.jobs import Job
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes, escaping
from sassview.gui.widgets.buttons import button
from sassview.gui.widgets.labels import ElidedLabel
from sassview.model.function import Function
from sassview.model.pseudo.code import Code
from sassview.model.pseudo.line import Line
from sassview.paint import code, pseudo_text
from sassview.paint.theme import colour

_ADDRESS, _LINE, _REMARK = range(3)
_REMARK_SHARE, _MARGIN = 0.3, 4
Search = Callable[[Code, Sequence[Function]], Iterator[Group]]


class _Item(QTreeWidgetItem):
    def __init__(self, content: Group | Entry, texts: Sequence[str]) -> None:
        super().__init__(list(texts))
        self.content = content


class _Painter(QStyledItemDelegate):
    """Draws pseudo-code in its colours, and a group's note after its title."""

    def __init__(self, view: QTreeWidget, preferences: Preferences) -> None:
        super().__init__(view)
        self._view, self._preferences = view, preferences

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        option.text = ""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        item, theme = self._view.itemFromIndex(index), self._preferences.theme
        if not isinstance(item, _Item):
            return
        box, content, text = option.rect.adjusted(_MARGIN, 0, -_MARGIN, 0), item.content, index.data() or ""

        def write(words: str, ink: str, *, bold: bool = False, mono: bool = False) -> None:
            font = code.font(12) if mono else self._view.font()
            font.setBold(bold)
            painter.setFont(font)
            painter.setPen(colour(ink))
            metrics = painter.fontMetrics()
            painter.drawText(
                box,
                Qt.AlignmentFlag.AlignVCenter,
                metrics.elidedText(words, Qt.TextElideMode.ElideRight, box.width()),
            )
            box.setLeft(box.left() + metrics.horizontalAdvance(words))

        painter.save()
        painter.setClipRect(option.rect)
        if isinstance(content, Group):
            write(content.title, theme.text, bold=True)
            write(text.removeprefix(content.title), theme.muted)
        elif index.column() == _LINE:
            left, advance = box.left(), code.advance(code.font(12))
            for ink, column, part in pseudo_text.coloured(content.line, theme):
                box.setLeft(left + round(column * advance))
                if box.width() > 0:
                    write(part, ink, mono=True)
        else:
            is_address = index.column() == _ADDRESS
            write(text, theme.accent if is_address else theme.muted, mono=is_address)
        painter.restore()


class ReferencesView(QTreeWidget):
    """It keeps its list while the cursor moves, so that the entries can be visited in turn."""

    dismissed = Signal()

    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__()
        self._document, self._job, self._more_job = document, Job(self), Job(self)
        self._asked: tuple[Function, Search, str] | None = None
        self.setAccessibleName("Cross-references")
        self.setColumnCount(3)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setExpandsOnDoubleClick(False)
        self.setItemDelegate(_Painter(self, preferences))
        self.outcome, self.controls = ElidedLabel("muted"), QWidget()
        buttons = button("Of This Row", self.of_cursor), button("Of the Function", self.of_function)
        self.controls.setLayout(boxes.row(*buttons, self.outcome, spacing=6, stretch=self.outcome))
        self.itemExpanded.connect(self._fetch)
        self.itemClicked.connect(self._go)
        preferences.changed.connect(self.viewport().update)
        document.current.names_changed.connect(self._repeat)
        document.file.binary_changed.connect(self._forget)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        first = 2 * self.indentation() + round(7 * code.advance(code.font(12))) + _MARGIN
        self.setColumnWidth(_ADDRESS, first)
        self.setColumnWidth(_LINE, round((self.viewport().width() - first) * (1 - _REMARK_SHARE)))
        self.setColumnWidth(_REMARK, 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (item := self.currentItem()):
            self._go(item)
        elif event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Letters stay the window's keys."""

    def of_cursor(self) -> None:
        """Of the name or register that was clicked, or else of the row."""
        cursor, layout = self._document.cursor, self._document.current.layout
        row, subject, pointed = cursor.row, cursor.subject, cursor.register
        if layout is None:
            return
        place = layout.listing.address_text(row)
        if pointed:
            self._search(
                lambda found, _: values.of_value(found, pointed.row, pointed.bit, source=pointed.source),
                f"A value at {place}",
            )
        elif subject:
            self._search(lambda found, _: lookup.of_subject(found, subject), f"A name at {place}")
        elif row:
            self._search(
                lambda found, others: lookup.of_row(found, row, others),
                f"{place}  {names.printable(layout.listing.instructions[row].text)}",
            )
        else:
            self.of_function()

    def of_function(self) -> None:
        if layout := self._document.current.layout:
            self._search(lookup.of_function, layout.analysis.title())

    def _forget(self) -> None:
        self._job.cancel()
        self._more_job.cancel()
        self._asked = None
        self.clear()
        self.outcome.clear()

    def _repeat(self) -> None:
        if self._asked and self._asked[0] is self._document.current.function and self.isVisible():
            self._search(*self._asked[1:])

    def _search(self, search: Search, title: str) -> None:
        current, binary = self._document.current, self._document.file.binary
        found, function = current.code, current.function
        self._forget()
        if not (found and function and binary):
            return

        def finish() -> None:
            self.outcome.setText(title if self.topLevelItemCount() else f"{title}: no references were found.")

        self._asked = function, search, title
        self.outcome.setText(f"{title}: searching…")
        self._job.stream(
            lambda: search(found, binary.functions_in(function.unit)), self._add, self._fail, finish
        )

    def _fail(self, error: SassviewError) -> None:
        self.outcome.setText(str(error))

    def _add(self, group: Group) -> None:
        text = "   ".join(
            filter(None, [group.title, f"({group.total:,})" if group.total else "", group.note])
        )
        item = _Item(group, [text])
        item.setToolTip(0, escaping.tooltip(text))
        self.addTopLevelItem(item)
        item.setFirstColumnSpanned(True)
        if group.more:
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        else:
            self._fill(item, group.entries)
            item.setExpanded(True)
        if self.currentItem() is None or (self.topLevelItemCount() == 1 and item.childCount()):
            self.setCurrentItem(item.child(0) or item)

    def _fill(self, parent: _Item, found: Sequence[Entry]) -> None:
        parent.takeChildren()
        for each in found:
            item = _Item(
                each, ["" if each.address is None else f"{each.address:04x}", each.line.text, each.remark]
            )
            item.setToolTip(_LINE, escaping.tooltip(each.line.text))
            item.setToolTip(_REMARK, escaping.tooltip(each.remark) if each.remark else "")
            parent.addChild(item)
        if isinstance(parent.content, Group) and (left := parent.content.total - len(found)) > 0:
            parent.addChild(_Item(Entry(Line(f"and {left:,} more")), []))

    def _fetch(self, item: QTreeWidgetItem) -> None:
        if (
            isinstance(item, _Item)
            and isinstance(item.content, Group)
            and item.content.more
            and not item.childCount()
        ):
            waiting = [
                each
                for each in map(self.topLevelItem, range(self.topLevelItemCount()))
                if isinstance(each, _Item) and each.isExpanded() and not each.childCount()
            ]
            searches = [
                (each, each.content.more)
                for each in waiting
                if isinstance(each.content, Group) and each.content.more
            ]
            self._more_job.stream(
                lambda: ((each, more()) for each, more in searches),
                lambda found: self._fill(*found),
                self._fail,
            )

    def _go(self, item: QTreeWidgetItem) -> None:
        content = item.content if isinstance(item, _Item) else None
        if not isinstance(content, Entry) or self._asked is None:
            item.setExpanded(not item.isExpanded())
        elif function := content.function:
            address = content.address or 0
            self._more_job.run(
                lambda: function.listing.row_at(address) or 0, partial(self._show, function), self._fail
            )
        elif content.row is not None:
            self._show(self._asked[0], content.row)

    def _show(self, function: Function, row: int) -> None:
        current = self._document.current
        if function is current.function and current.layout:
            self._document.cursor.jump(row)
        else:
            current.show(function, row)
