"""The bar that searches the open function."""

import bisect
from collections.abc import Iterator

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from sassview.features.export.reading import Form
from sassview.features.search import search
from sassview.gui.state.jobs import Job
from sassview.gui.state.navigator import Navigator
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes
from sassview.gui.widgets.buttons import IconButton
from sassview.gui.widgets.labels import ElidedLabel
from sassview.model.pseudo.code import Code


class SearchBar(QWidget):
    """Searches as the user types, and hands the hits to the navigator."""

    closed = Signal()

    def __init__(self, current: OpenFunction, preferences: Preferences, navigator: Navigator) -> None:
        super().__init__()
        self._current, self._navigator, self._job = current, navigator, Job(self)
        self._form, self._searching = Form.SASS, False
        self.text = QLineEdit(placeholderText="Find in this function")
        self.text.setAccessibleName("Find")
        self.mode, self.outcome = QComboBox(), ElidedLabel("muted")
        self.mode.setAccessibleName("Kind of search")
        self.mode.addItems(list(search.Mode))
        buttons = (
            IconButton(preferences, "up", "Previous hit (Shift+F3)", lambda: self.step(-1)),
            IconButton(preferences, "down", "Next hit (F3)", lambda: self.step(1)),
        )
        close = IconButton(preferences, "close", "Close the search (Esc)", self.dismiss)
        self.text.setMinimumWidth(260)
        row = boxes.row(self.text, self.mode, *buttons, self.outcome, close, spacing=6, stretch=self.outcome)
        self.setLayout(boxes.column(boxes.strip(row)))
        self.hide()
        self.text.textChanged.connect(lambda: self._search(move=True))
        self.mode.currentIndexChanged.connect(lambda: self._search(move=True))
        current.layout_changed.connect(lambda: self._search(move=False))
        current.names_changed.connect(lambda: self._search(move=False))
        current.cursor.moved.connect(self._count)

    def set_form(self, form: Form) -> None:
        """Text and patterns are found in what is shown."""
        if form is not self._form:
            self._form = form
            self._search(move=False)

    def present(self) -> None:
        self.show()
        self.text.setFocus()
        self.text.selectAll()
        self._search(move=False)

    def dismiss(self) -> None:
        self._job.cancel()
        self.hide()
        self._navigator.mark(())
        self.closed.emit()

    def step(self, way: int) -> None:
        self._navigator.step(self._navigator.hits, way)

    def _search(self, *, move: bool) -> None:
        text, mode = self.text.text(), search.Mode(self.mode.currentText())
        code, form, moved = self._current.code, self._form, not move

        def work(code: Code) -> Iterator[list[int]]:
            """All hits so far, since the pseudo-code of a large function takes seconds."""
            by_text = mode in (search.Mode.TEXT, search.Mode.PATTERN)
            rows = [] if by_text and form is Form.PSEUDO else search.find(code.analysis, text, mode)
            yield rows
            for more in search.in_pseudo_code(code, text, mode) if form is not Form.SASS else ():
                yield (rows := sorted({*rows, *more}))

        def done(rows: list[int]) -> None:
            nonlocal moved
            self._current.cursor.light(None)
            self._navigator.mark(rows)
            if rows and not moved and self._current.cursor.row not in rows:
                self.step(1)
            moved |= bool(rows)
            self._count()

        def end() -> None:
            self._searching = False
            self._count()

        def failed(error: Exception) -> None:
            self._searching = False
            self._navigator.mark(())
            self.outcome.setText(str(error))

        self._job.cancel()
        if code and not self.isHidden():
            self._searching = True
            self._job.stream(lambda: work(code), done, failed, end)

    def _count(self) -> None:
        hits, row = self._navigator.hits, self._current.cursor.row
        at = bisect.bisect_left(hits, row)
        place = f"{at + 1:,} of " if at < len(hits) and hits[at] == row else ""
        more = " so far…" if self._searching else ""
        self.outcome.setText(f"{place}{len(hits):,} found{more}" if self.text.text() else "")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        else:
            event.ignore()
