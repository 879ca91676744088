"""What stands in the place of a view that has nothing to show: progress, or an error and its remedy."""

import re
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QProgressBar, QWidget

from sassview.binary.names import printable
from sassview.errors import CompileError, InputError, NeedsCuda12Error, SelectionError, ToolError
from sassview.gui.state.status import Status
from sassview.gui.widgets import boxes, labels
from sassview.gui.widgets.buttons import button

_HEADINGS = {
    CompileError: "It does not compile",
    NeedsCuda12Error: "This code needs CUDA 12's tools",
    InputError: "Nothing to show",
    SelectionError: "Not found",
    ToolError: "A tool is missing or failed",
}


class Transcript(QPlainTextEdit):
    """A compiler's messages. Lines are not wrapped, so that a caret stays under its token."""

    def __init__(self, most_lines: int) -> None:
        super().__init__(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self._most_lines = most_lines
        self.setAccessibleName("Compiler messages")
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.hide()

    def present(self, text: str) -> None:
        lines = [printable(line) for line in text.splitlines()]
        if (shown := "\n".join(lines)) != self.toPlainText():  # or the reader would lose their place
            self.setPlainText(shown)
        self.setFixedHeight((min(len(lines), self._most_lines) + 2) * self.fontMetrics().lineSpacing())
        self.setVisible(bool(lines))


class Notice(QFrame):
    """A centred message, with a progress bar and Cancel, or with Try again."""

    def __init__(self, cancel: Callable[[], object], retry: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("page")
        self._heading, self.message = labels.label(name="heading"), labels.label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._progress = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self._cancel, self._retry = button("Cancel", cancel), button("Try again", retry)
        self.buttons = boxes.row(self._cancel, self._retry, None, spacing=8)
        self.transcript = Transcript(18)
        self._card = card = QWidget()
        card.setLayout(
            boxes.column(
                None,
                self._heading,
                self.message,
                self.transcript,
                self._progress,
                self.buttons,
                None,
                spacing=14,
            )
        )
        layout = boxes.row(None, card, None, stretch=card)
        layout.setContentsMargins(24, 0, 24, 60)
        self.setLayout(layout)

    def present(self, status: Status) -> None:
        kinds = (text for kind, text in _HEADINGS.items() if isinstance(status.error, kind))
        self._heading.setText(next(kinds, "Something went wrong"))
        self._heading.setVisible(status.error is not None)
        message, said = status.message, ""
        if isinstance(status.error, CompileError):
            message, _, said = message.partition("\n")
        self.transcript.present(said)
        self._card.setMaximumWidth(960 if said else 540)
        message = re.sub(
            r"(\S{60})(?=\S)", "\\1\n", message.replace("`", "")
        )  # a label cannot wrap a mangled name
        self.message.setText("\n".join(map(printable, message.split("\n"))))
        self._progress.setVisible(status.busy)
        self._cancel.setVisible(status.busy)
        self._retry.setVisible(not status.busy)
