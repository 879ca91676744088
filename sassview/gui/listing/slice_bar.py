"""The bar under the code: what the cursor points at, the buttons for its slices, and its expression."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTextBrowser, QToolButton, QWidget

from sassview.binary.names import printable
from sassview.graph.captions import count
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.state.slice import Description, Slice
from sassview.gui.widgets import boxes, escaping, labels
from sassview.gui.widgets.buttons import IconButton
from sassview.gui.widgets.labels import ElidedLabel
from sassview.gui.widgets.page import Html, Page
from sassview.model.pseudo.line import Expression, Line
from sassview.paint import pseudo_text
from sassview.sass import registers

_MOST_LINES = 5  # of an expression; more are scrolled


def _button(text: str, tip: str, action: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setObjectName("framed")
    made.setText(text)
    made.setToolTip(tip)
    made.setCheckable(True)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, the keys still go to the code
    made.clicked.connect(lambda: action())
    return made


def _coloured(page: Page, line: Line) -> Html:
    parts, end = list[object](), 0
    for ink, column, text in pseudo_text.coloured(line, page.theme):
        parts += [" " * (column - end), Html(f'<span style="color:{ink}">{escaping.escaped(text)}</span>')]
        end = column + len(text)
    return page.mono(*parts)


class SliceBar(QWidget):
    """It stands below the code, so that no row moves under the mouse when it grows."""

    def __init__(self, current: OpenFunction, preferences: Preferences, sliced: Slice) -> None:
        super().__init__()
        self._current, self._preferences, self._slice = current, preferences, sliced
        self._opened_row: int | None = None  # a store that was clicked
        self._html = ""
        self.title, self.text = labels.label(name="title"), ElidedLabel()
        self.backward = _button(
            "Comes from  <", "Show the rows that it comes from (<)", lambda: self._toggle(forward=False)
        )
        self.forward = _button(
            "Goes to  >", "Show the rows that it goes to (>)", lambda: self._toggle(forward=True)
        )
        self.fold = _button(
            "Fold the rest  Z", "Hide the other rows (Z)", lambda: sliced.fold(not sliced.folding)
        )
        self._with_slice = (
            self.fold,
            IconButton(preferences, "up", "Previous row of the slice (K)", lambda: sliced.step(-1)),
            IconButton(preferences, "down", "Next row of the slice (J)", lambda: sliced.step(1)),
            IconButton(preferences, "close", "Clear the slice (Esc)", sliced.clear),
        )
        for each in self._with_slice:
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.expression = QTextBrowser(openLinks=False)
        self.expression.setAccessibleName("Expression")
        self.expression.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.expression.document().setDocumentMargin(5)
        self.expression.anchorClicked.connect(self._follow)
        row = boxes.row(
            self.title,
            self.text,
            self.backward,
            self.forward,
            *self._with_slice,
            spacing=6,
            stretch=self.text,
        )
        strip = boxes.strip(row, "foot")
        row.setContentsMargins(10, 2, 6, 2)
        self.setLayout(boxes.column(strip, self.expression))
        for signal in (sliced.changed, sliced.described, preferences.changed):
            signal.connect(self._fill)
        self._fill()

    def open_expression(self) -> None:
        """Shows all of it, if the cursor is on a store."""
        self._opened_row = self._current.cursor.row
        self._fill()

    def _toggle(self, *, forward: bool) -> None:
        self._slice.toggle(forward=forward)
        self._fill()

    def _follow(self, url: QUrl) -> None:
        self._current.cursor.jump(int(url.path()))

    def _name(self, found: Description) -> str:
        if found.value:
            return printable(found.value.text)[:40]
        return f"Row {self._address(found.start.row)}"

    def _address(self, row: int) -> str:
        assert self._current.layout is not None
        return self._current.layout.listing.address_text(row)

    def _words(self) -> tuple[str, str]:
        sliced, here = self._slice, self._slice.here
        if sliced.rows is not None and sliced.start is not None:
            name = self._name(sliced.description) if sliced.description else "It"
            place = f" at {self._address(sliced.start.row)}" if sliced.start.bit is not None else ""
            way = "goes to" if sliced.forward else "comes from"
            other = f"Selected: {self._name(here)}" if here and here.start != sliced.start else ""
            return f"{name}{place} {way} {count(len(sliced.rows) - 1, 'other row')}", other
        if here is None:
            return "", ""
        if here.value and here.start.bit is not None:
            when = "before" if here.start.source else "after"
            place = f"{registers.NAMES[here.start.bit]} {when} {self._address(here.start.row)}"
            return self._name(here), f"{place}, named {here.value.origin}  ·  {here.line.text}"
        hides = self._preferences.values.hide_folded and here.line.folded
        title = self._address(here.start.row) + " is folded, and Shift+E shows such rows" * hides
        return title, (here.expression.line if here.expression else here.line).text

    def _fill(self) -> None:
        sliced, here, active = self._slice, self._slice.here, self._slice.rows is not None
        title, text = self._words() if self._current.layout else ("", "")
        self.title.setText(title)
        self.backward.setChecked(sliced.is_shown(forward=False))
        self.forward.setChecked(sliced.is_shown(forward=True))
        self.fold.setChecked(sliced.folding)
        for each in self._with_slice:
            each.setVisible(active)
        if self._opened_row != self._current.cursor.row:
            self._opened_row = None
        shown = (
            sliced.description if active else here if here and here.start.row == self._opened_row else None
        )
        text = "" if shown and shown.expression and text == shown.expression.line.text else text
        self.text.setText(text)
        self.text.setToolTip(escaping.tooltip(text) if text else "")
        self._present(shown.expression if shown and self._current.layout else None)

    def _present(self, expression: Expression | None) -> None:
        self.expression.setVisible(expression is not None)
        if expression is None or self._current.layout is None:
            return
        page = Page(self._preferences.theme, self._current.layout.listing)
        page.paragraph(_coloured(page, expression.line))
        page.table(((page.address(row), _coloured(page, line)) for row, line in expression.where), gap=0)
        if page.html != self._html:
            self._html = page.html
            self.expression.setHtml(page.html)
        self._fit()

    def _fit(self) -> None:
        document = self.expression.document()
        document.setTextWidth(self.width() - self.expression.verticalScrollBar().sizeHint().width())
        most = (_MOST_LINES + 1) * self.fontMetrics().lineSpacing()
        self.expression.setFixedHeight(min(most, round(document.size().height()) + 2))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()
