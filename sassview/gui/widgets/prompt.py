"""A line to type into, over the code: for a place, a note, or a function to open."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QPalette
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QListWidget, QWidget

from sassview.binary.names import printable
from sassview.errors import SassviewError
from sassview.gui.widgets import boxes, labels

Suggest = Callable[[str], list[tuple[str, Any]]]  # each choice's text and value


class Prompt(QFrame):
    """A floating input line, with optional suggestions."""

    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self.setObjectName("prompt")
        self._over = over
        self._title, self.hint = labels.label(name="title"), labels.label(name="warning", wrap=True)
        self._note = labels.label(wrap=True)
        self._note.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.text, self.choices = QLineEdit(), QListWidget()
        self.text.setAccessibleName("Prompt")
        self.choices.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.choices.setAccessibleName("Matches")
        self.choices.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.choices.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(
            layout := boxes.column(self._title, self.text, self._note, self.hint, self.choices, spacing=8)
        )
        layout.setContentsMargins(14, 12, 14, 14)
        self._accept: Callable[[Any], object] = lambda _: None
        self._suggest: Suggest | None = None
        self._values: list[Any] = []
        self._came_from: QWidget = over
        self.text.textChanged.connect(self.refresh)
        self.choices.itemClicked.connect(self._finish)
        self.hide()
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._focus_moved)

    def ask(
        self,
        title: str,
        accept: Callable[[Any], object],
        text: str = "",
        suggest: Suggest | None = None,
        note: str = "",
    ) -> None:
        """`accept` gets the text, or the value of a suggestion. If it raises, the prompt says why."""
        self._accept, self._suggest = accept, suggest
        if self.isHidden():
            self._came_from = self.window().focusWidget() or self._over
        self._title.setText(title)
        self._note.setText(note)
        self._note.setVisible(bool(note))
        self.text.setAccessibleName(title)
        self.text.setText(text)
        self.text.selectAll()
        self.choices.setVisible(suggest is not None)
        self.choices.setFixedHeight(min(360, self._over.height() // 2))
        self.setFixedWidth(min(720 if suggest else 460, self._over.width() - 20))
        self.move((self._over.width() - self.width()) // 2, 46)
        self.refresh()
        self.show()
        self.raise_()
        self.text.setFocus()

    def _say(self, problem: str) -> None:
        self.hint.setText(printable(problem))
        self.hint.setVisible(bool(problem))
        self.adjustSize()

    def refresh(self) -> None:
        try:
            found = self._suggest(self.text.text()) if self._suggest else []
        except SassviewError as error:
            self._say(str(error))
            return
        self._values = [value for _, value in found]
        self.choices.clear()
        self.choices.addItems([printable(text) for text, _ in found])
        self.choices.setCurrentRow(0)
        self._say("Nothing matches." if self._suggest and not found else "")

    def _finish(self) -> None:
        if self._suggest and not self._values:
            return
        accept = self._accept
        try:
            accept(self._values[self.choices.currentRow()] if self._suggest else self.text.text())
        except SassviewError as error:
            self._say(str(error))
        else:
            if self._accept is accept:  # or else it has asked a further question
                self._close()

    def _close(self) -> None:
        self.hide()
        self._came_from.setFocus()

    def _focus_moved(self, _: QWidget | None, now: QWidget | None) -> None:
        if now is not None and now is not self.text:
            self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish()
        elif event.key() in steps and self._values:
            self.choices.setCurrentRow((self.choices.currentRow() + steps[event.key()]) % len(self._values))
