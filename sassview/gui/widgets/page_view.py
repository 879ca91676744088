"""A panel of rich text that is written off the GUI thread, and only while it is in sight."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QTimer, QUrl, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTextBrowser

from sassview.errors import SassviewError
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets.page import Page


class PageView(QTextBrowser):
    """Shows a `Page` about the open function, and follows its links to rows and lanes."""

    followed = Signal(str, str)  # the kind and the rest of a link that leads to no row or lane

    def __init__(
        self,
        name: str,
        current: OpenFunction,
        preferences: Preferences,
        plan: Callable[[], Callable[[Page], None] | None],
    ) -> None:
        """`plan` runs on the GUI thread, and returns what a job then does to fill the page."""
        super().__init__(openLinks=False)
        self._current, self._preferences, self._plan = current, preferences, plan
        self._job = Job(self)
        self._html: str | None = ""
        self._pause = QTimer(self, singleShot=True, interval=60)  # limits rewrites while a key is held
        self._pause.timeout.connect(self._resume)
        self._stale, self._keep_place = True, False
        self.drafts: list[Callable[[Page], None]] = []  # `plan` may set some, to be shown before its page
        self.opened: set[str] = set()
        self.setAccessibleName(name)
        self.document().setDocumentMargin(10)
        self.anchorClicked.connect(self._follow)
        current.layout_changed.connect(self.refresh)
        preferences.changed.connect(self.refresh)

    def refresh(self) -> None:
        self._stale = True
        if not self._pause.isActive():
            self._resume()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._resume()

    @property
    def stale(self) -> bool:
        return self._stale and self.isVisible()

    def _resume(self) -> None:
        if not self.stale:
            return
        self._stale = False
        self._pause.start()
        layout, fill = self._current.layout, self._plan()
        blank = partial(
            Page, self._preferences.theme, layout.listing if layout else None, frozenset(self.opened)
        )
        drafts, self.drafts = self.drafts, []

        def work() -> Iterator[str]:
            for write in (*drafts, fill):
                page = blank()
                if write:
                    write(page)
                if page.html or write is fill:
                    yield page.html

        self._job.stream(work, self._present, self._fail)

    def _fail(self, error: SassviewError) -> None:
        self._html = None  # so that the next page replaces the error, even if it equals the last
        self.setPlainText(str(error))

    def _present(self, html: str) -> None:
        if html != self._html:
            self._html = html
            place = self.verticalScrollBar().value()
            self.setHtml(html)
            self.verticalScrollBar().setValue(place if self._keep_place else 0)
        self._keep_place = False

    def _follow(self, url: QUrl) -> None:
        kind, rest = url.scheme(), url.path()
        if kind == "row":
            self._current.cursor.jump(int(rest))
        elif kind == "lane":
            self._current.cursor.light(int(rest))
        elif kind == "group":
            row, *lanes = map(int, rest.split(","))
            lit = self._current.cursor.group == frozenset(lanes)
            self._current.cursor.jump(row)
            self._current.cursor.light(None, frozenset(() if lit else lanes))
        elif kind == "open":
            self.opened ^= {rest}
            self._keep_place = True
            self.refresh()
        else:
            self.followed.emit(kind, rest)
