"""The panel that a function opens with. Its text is slow to load and to write, so the cache keeps it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QTextBlock, QTextCursor

from sassview.gui.state import plot_loading
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets.page import ROOM, Page
from sassview.gui.widgets.page_view import PageView
from sassview.model import stored
from sassview.model.analysis import Analysis
from sassview.model.pseudo.code import Code
from sassview.model.scenario.launch import Origin
from sassview.model.sizes import GIANT, LARGE
from sassview.model.study import Study
from sassview.storage import cache
from sassview.toolchain import cancel

if TYPE_CHECKING:
    from sassview.gui.panels.launch_card import LaunchCard

_GAP = 12  # pixels, around the card
_WORTH_A_DRAFT = 1500  # instructions
_BEFORE_COUNTING = 1.5  # seconds
_WHOLE, _UNCOUNTED = "summary", "summary without accesses"  # in the cache


def _key(study: Study, code: Code | None, page: Page) -> cache.Key | None:
    """Only a page that follows from the code alone is stored."""
    key = code and code.key
    return (*key, page.look) if key and study.scenario == Study.of(study.analysis).scenario else None


def _comes_in_two(study: Study) -> bool:
    """Whether a provisional page comes before the accesses are counted. A launch's time needs them."""
    return len(study.listing) > GIANT and study.launch.grid.value is None


def _draft(study: Study, page: Page, code: Code | None = None) -> None:
    from sassview.gui.panels import summary_page

    summary_page.draft(study, page, code)


def _without_code(study: Study, page: Page) -> None:
    from sassview.gui.panels import summary_page

    summary_page.write(study.provisional if _comes_in_two(study) else study, None, page)


def _unless_stored(draft: Callable[[Study, Page], None], study: Study, code: Code | None, page: Page) -> None:
    if not any(stored.contains(_key(study, code, page), each) for each in (_WHOLE, _UNCOUNTED)):
        draft(study, page)


def _count(study: Study, code: Code | None, page: Page) -> None:
    """A large function's accesses, in a worker. No view waits for a giant's."""
    cancel.pause(_BEFORE_COUNTING * (len(study.listing) > GIANT))
    if not stored.contains(_key(study, code, page), _WHOLE):
        from sassview.model.estimates import memory

        study.remember(_count, lambda: memory.of(study))


def _write(study: Study, code: Code | None, is_counted: bool, page: Page) -> None:
    def written() -> str:
        from sassview.gui.panels import summary_page

        summary_page.write(study if name == _WHOLE else study.provisional, code, page)
        if study.launch.grid.value is not None:
            plot_loading.wait()
        return page.html

    key = _key(study, code, page)
    name = _WHOLE if is_counted or stored.contains(key, _WHOLE) else _UNCOUNTED
    page.html = stored.kept(key, name, written, str.encode, bytes.decode)


class Summary(PageView):
    """A few lines on the open function. Each figure is a link, and details open on request."""

    def __init__(self, current: OpenFunction, preferences: Preferences) -> None:
        super().__init__("Summary", current, preferences, self._summary)
        self._written: Analysis | None = None
        self._count_job = Job(self, awaited=False)
        current.study_changed.connect(self.refresh)
        current.names_changed.connect(self.refresh)
        current.status_changed.connect(self._say_what_comes)
        self._say_what_comes()
        self.card: LaunchCard | None = None
        self.verticalScrollBar().valueChanged.connect(self._place_card)
        self.document().documentLayout().documentSizeChanged.connect(self._place_card)

    def _say_what_comes(self) -> None:
        status = self._current.status
        is_coming = status.busy if status else self._current.layout is not None
        self.setPlaceholderText("Working out the summary…" * is_coming)

    def _room(self) -> QTextBlock | None:
        block = self.document().begin()
        while block.isValid() and block.blockFormat().textIndent() != ROOM:
            block = block.next()
        return block if block.isValid() else None

    def _present(self, html: str) -> None:
        super()._present(html)
        study = self._current.study
        if self._room() and study:
            if self.card is None:
                from sassview.gui.panels.launch_card import LaunchCard

                self.card = LaunchCard(self.viewport(), self._current, self._preferences)
                self.card.resized.connect(self._place_card)
            from sassview.model.launch import timed

            known = timed.if_known(study) if study.remembers(timed.of) else None
            self.card.take(known if known and "arithmetic" in vars(known) else None)
        self._place_card()

    def _place_card(self) -> None:
        """It lies over the room that the page has left for it, and so scrolls with the text."""
        if (card := self.card) is None:
            return
        card.setVisible((block := self._room()) is not None)
        if block is None:
            return
        margin = round(self.document().documentMargin())
        width = self.viewport().width() - 2 * margin
        height = card.heightForWidth(width) if card.hasHeightForWidth() else card.sizeHint().height()
        if (style := block.blockFormat()).bottomMargin() != height + _GAP:
            style.setBottomMargin(height + _GAP)
            QTextCursor(block).setBlockFormat(style)
        top = (
            self.document().documentLayout().blockBoundingRect(block).top() - self.verticalScrollBar().value()
        )
        width = self.viewport().width() - 2 * margin  # the new margin may have brought a scroll bar
        card.setGeometry(margin, round(top) + _GAP // 2, width, height)

    def _summary(self) -> Callable[[Page], None] | None:
        self._count_job.cancel()
        if self._current.layout is None:
            return None
        study = self._current.layout.study
        is_new = study.analysis is not self._written
        self._keep_place |= not is_new
        if study.launch.grid.origin is Origin.DUMP or study.recording.faults:
            self.drafts = []
        elif is_new and study.launch.grid.value is not None:
            self.drafts = [partial(_draft, study)]
        elif is_new and len(study.listing) > _WORTH_A_DRAFT:
            code = self._current.code
            second: Callable[[Study, Page], None] = _without_code
            if LARGE <= len(study.listing) <= GIANT and not study.measured:
                second = partial(_draft, code=code)
                page = Page(self._preferences.theme, None, frozenset(self.opened))
                self._count_job.run(partial(_count, study, code, page))
            self.drafts = [partial(_unless_stored, each, study, code) for each in (_draft, second)]
        self._written = study.analysis
        if study.launch.grid.value is not None:
            plot_loading.begin()  # for the roofline
        is_counted = not _comes_in_two(study) or study.remembers(_count)
        if not is_counted:
            page = Page(self._preferences.theme, None, frozenset(self.opened))
            count = partial(_count, study, self._current.code, page)
            self._count_job.run(count, lambda _: self.refresh() if study.remembers(_count) else None)
        return partial(_write, study, self._current.code, is_counted)
