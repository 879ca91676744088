"""The one position that all views of a function share."""

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from sassview.model.naming.subjects import Subject


class Pointed(NamedTuple):
    """A register as the user pointed at it."""

    row: int
    bit: int
    source: bool  # the value from before the row is meant


class Cursor(QObject):
    """The current row, the selection and the highlighted lane."""

    moved = Signal(bool)  # whether it jumped, so that views should centre it
    lit = Signal()  # the highlighted lane
    pointed = Signal()  # `subject` or `register` is another
    leaving = Signal()  # before a jump that Back should undo

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.row = self.anchor = self._rows = 0
        self.lane: int | None = None
        self.group: frozenset[int] = frozenset()  # lanes that are lit together
        self.subject: Subject | None = None  # the value, parameter or label that was clicked in the row
        self.register: Pointed | None = None  # where a register was clicked, and not a name

    @property
    def selection(self) -> range:
        return range(min(self.row, self.anchor), max(self.row, self.anchor) + 1)

    def reset(self, rows: int, row: int = 0) -> None:
        """Starts over for a new function. Sends no signal: views follow `OpenFunction.layout_changed`."""
        self._rows, self.lane, self.group = rows, None, frozenset()
        self.subject = self.register = None
        self.row = self.anchor = max(0, min(row, rows - 1))

    def move(self, row: int, *, extend: bool = False, jump: bool = False) -> None:
        if self._rows:
            self.row = max(0, min(row, self._rows - 1))
            self.anchor = self.anchor if extend else self.row
            self.point(None)
            self.moved.emit(jump)

    def point(self, subject: Subject | None, register: Pointed | None = None) -> None:
        """Call it after `move`, which forgets both."""
        if (subject, register) != (self.subject, self.register):
            self.subject, self.register = subject, register
            self.pointed.emit()

    def jump(self, row: int) -> None:
        if row != self.row:
            self.leaving.emit()
        self.move(row, jump=True)

    def light(self, lane: int | None, group: frozenset[int] = frozenset()) -> None:
        self.lane, self.group = lane, group
        self.lit.emit()
