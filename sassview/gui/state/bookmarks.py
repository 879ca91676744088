"""The bookmarks and notes of the open function."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from sassview.errors import SassviewError
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.model.naming.keys import digest_of
from sassview.storage import notes
from sassview.storage.document import DamagedError

_MILLISECONDS = 500  # between looks for what other windows wrote


class Bookmarks(QObject):
    """The open function's notes by row, as all windows have written them. A bookmark is an empty note."""

    changed = Signal()  # the notes, or `problems`
    written = Signal()

    def __init__(self, current: OpenFunction) -> None:
        super().__init__(current)
        self._current, self._job = current, Job(self, awaited=False)
        self.by_row: dict[int, str] = {}
        self._digest = ""
        self._unreadable = self._set_aside = ""
        self.timer = QTimer(self, interval=_MILLISECONDS)
        self.timer.timeout.connect(self._poll)
        self.timer.start()
        current.layout_changed.connect(self._start)

    @property
    def problems(self) -> list[str]:
        """Why some of this function's notes may not be shown."""
        return [f"Notes: {text}" for text in (self._unreadable, self._set_aside) if text]

    def _start(self) -> None:
        layout = self._current.layout
        self._digest = digest_of(layout.listing) if layout else ""
        self.by_row, self._unreadable, self._set_aside = {}, "", ""
        self.reload()
        self.changed.emit()

    def reload(self) -> None:
        self._job.cancel()
        if not self._digest:
            return
        try:
            try:
                self._take(notes.load(self._digest))
            except DamagedError:
                self._set_aside = notes.set_aside(self._digest)
                self._take(notes.load(self._digest))
                self.changed.emit()
        except SassviewError as error:
            self._fail(error)

    def _poll(self) -> None:
        """It sets nothing aside, because an editor may be in the middle of saving the file."""
        if self._digest and not self._job.busy:
            self._job.run(partial(notes.load, self._digest), self._take, self._fail)

    def _take(self, stored: dict[int, str]) -> None:
        assert self._current.layout is not None
        listing = self._current.layout.listing
        rows = ((listing.row_at(listing.base + at), text) for at, text in stored.items())
        by_row = {row: text for row, text in rows if row is not None}
        if by_row != self.by_row or self._unreadable:
            self.by_row, self._unreadable = by_row, ""
            self.changed.emit()

    def _fail(self, error: SassviewError) -> None:
        if str(error) != self._unreadable:
            self._unreadable = str(error)
            self.changed.emit()

    def tell(self, remark: str) -> None:
        """Another writer has set the file aside."""
        self._set_aside = remark
        self.reload()
        self.changed.emit()

    def write(self, text: str | None) -> None:
        """Stores the note of the cursor's row. An empty one is a bookmark, and None removes it."""
        if self._current.layout:
            self.writer()(text)

    def writer(self) -> Callable[[str | None], None]:
        """`write` for the row and the note as they are now, whatever changes while the user types."""
        assert self._current.layout is not None
        listing, row = self._current.layout.listing, self._current.cursor.row
        digest, offset, seen = self._digest, listing.addresses[row] - listing.base, self.by_row.get(row)

        def write(text: str | None) -> None:
            self._set_aside = notes.save(digest, offset, text, seen) or self._set_aside
            self.reload()
            self.changed.emit()
            self.written.emit()

        return write
