"""The main window: a tab for each file."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QMouseEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QFileDialog, QMainWindow, QStackedWidget, QTabBar, QTabWidget

from sassview.binary.names import printable
from sassview.gui.shell.menus import Menus
from sassview.gui.shell.tab import FileTab
from sassview.gui.shell.welcome import Welcome
from sassview.gui.state import right_of_way
from sassview.gui.state.jobs import Job
from sassview.gui.state.position import View
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import escaping, stylesheet
from sassview.gui.widgets.buttons import IconButton
from sassview.gui.widgets.prompt import Prompt
from sassview.gui.widgets.toast import Toast
from sassview.model.binary import Binary
from sassview.model.request import Request
from sassview.model.units.workspace import Workspace

if TYPE_CHECKING:
    from sassview.gui.shell.help import Help
    from sassview.gui.shell.preferences_dialog import PreferencesDialog


class MainWindow(QMainWindow):
    """Holds the tabs, the menus and the preferences, and shows the welcome page when no file is open."""

    def __init__(self, theme: str | None = None, *, stored: bool = True) -> None:
        super().__init__()
        self.preferences: Preferences = Preferences(self, theme, stored=stored)
        stylesheet.apply(self.preferences.theme)
        self.setWindowIcon(QIcon(stylesheet.logo(256)))
        self.setAcceptDrops(True)
        self._scratch = Workspace()
        self.tab: FileTab | None = None  # the one in sight
        self._palette: Prompt | None = None
        self._opening = deque[Iterator[FileTab | None]]()
        self._next_step = QTimer(self, singleShot=True, interval=0)
        self._next_step.timeout.connect(self._step)
        self.tabs = QTabWidget(documentMode=True, movable=True, tabBarAutoHide=True)
        self.tabs.tabBar().setAccessibleName("Open files")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.tabs)
        self.setCentralWidget(self._pages)
        self.menus = Menus(self, self)
        self.toast = Toast(self)
        self.tabs.currentChanged.connect(self._refresh)
        self.preferences.changed.connect(self._restyle)
        self.resize((self.screen().availableSize() * 0.94).boundedTo(QSize(1600, 950)))
        if stored:
            self.restoreGeometry(
                QByteArray.fromBase64(self.preferences.values.geometry.encode(errors="ignore"))
            )
        self._restyle()
        self._refresh()
        self.preferences.said.connect(self.say)
        if problem := self.preferences.problem:
            QTimer.singleShot(0, self, lambda: self.say(problem))  # once the window has its size

    @cached_property
    def welcome(self) -> Welcome:
        page = Welcome()
        page.open_asked.connect(self.ask_for_files)
        page.guide_asked.connect(self.show_help)
        page.chosen.connect(self.open_soon)
        self._pages.addWidget(page)
        return page

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @property
    def all_tabs(self) -> list[FileTab]:
        return [tab for at in range(self.tabs.count()) if isinstance(tab := self.tabs.widget(at), FileTab)]

    def open(self, request: Request) -> FileTab:
        [tab] = filter(None, self._steps(request, recent=True))
        return tab

    def open_soon(self, request: Request, *, recent: bool = True) -> None:
        """Builds the tab between events, since all of it at once would stall the window."""
        self._opening.append(self._steps(request, recent=recent))
        self._next_step.start()

    @property
    def is_opening(self) -> bool:
        return bool(self._opening)

    def _step(self) -> None:
        if self._opening:
            self._next_step.start()
            with right_of_way.taken():
                if next(self._opening[0], True) is not None:
                    self._opening.popleft()

    def _steps(self, request: Request, *, recent: bool) -> Iterator[FileTab | None]:
        """The last gives the tab."""
        for tab in self.all_tabs:
            if tab.document.take(request):
                if request.view != View.LISTING:
                    tab.code.set_mode(View(request.view))
                self.tabs.setCurrentWidget(tab)
                yield tab
                return
        beside = self.tab
        tab = FileTab(request, self.preferences)
        tab.view_made.connect(self.menus.offer_context_menu)
        yield from tab.build()
        if beside:
            tab.document.file.opened.connect(lambda: self._take_log(tab, beside))
        tab.arrangement.restore(self.width())
        tab.said.connect(self.say)
        tab.bookmarks.written.connect(self._reload_notes)
        tab.closing.connect(lambda: self.close_tab(tab))
        if recent and not request.raw:
            tab.document.file.binary_changed.connect(lambda: self.preferences.add_recent(str(request.path)))
        tab.document.current.layout_changed.connect(self.menus.refresh)
        tab.navigator.changed.connect(self.menus.refresh)
        tab.names.changed.connect(self.menus.refresh)
        tab.code.mode_changed.connect(self.menus.refresh)
        tab.code.columns.setMenu(self.menus.columns)
        yield None
        at = self.tabs.addTab(tab, escaping.menu_text(request.path.name))
        self.tabs.setTabToolTip(at, escaping.tooltip(str(request.path)))
        close = IconButton(self.preferences, "close", "Close the tab", tab.closing.emit)
        close.setParent(self.tabs.tabBar())  # or PySide 6.8 deletes it while the bar holds it
        close.setObjectName("bare")
        close.setFixedSize(20, 20)
        self.tabs.tabBar().setTabButton(at, QTabBar.ButtonPosition.RightSide, close)
        self.tabs.setCurrentIndex(at)
        tab.document.file.open()
        yield tab

    def _reload_notes(self) -> None:
        for tab in self.all_tabs:
            tab.bookmarks.reload()

    def close_tab(self, tab: FileTab) -> None:
        tab.remember()
        tab.shut()
        self.tabs.removeTab(self.tabs.indexOf(tab))
        tab.deleteLater()

    def ask_for_files(self) -> None:
        recent = self.preferences.values.recent_files
        names, _ = QFileDialog.getOpenFileNames(self, "Open", str(Path(recent[0]).parent) if recent else "")
        for name in names:
            self.open_soon(Request(Path(name)))

    def ask_for_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Open a Folder"):
            self.open_soon(Request(Path(name)))

    def _take_log(self, tab: FileTab, beside: FileTab) -> None:
        """A log with no program of its own goes to the file that was in sight, if it is about that file."""
        if not {tab, beside} <= set(self.all_tabs):
            return
        binary, code = tab.document.file.binary, beside.document.file.binary
        if not (binary and (log := binary.log)) or any(unit.is_cubin for unit in binary.units):
            return

        def is_about(code: Binary) -> bool:
            from sassview.model.recordings.sanitized import Sanitized

            return Sanitized(log, code.functions).is_about_the_code

        def move(about: bool) -> None:
            if about and tab in self.all_tabs:
                beside.document.stop.attach_log(binary.path)
                if self.tab is tab:
                    self.tabs.setCurrentWidget(beside)
                tab.closing.emit()

        if code is None:
            once = Qt.ConnectionType.SingleShotConnection
            beside.document.file.opened.connect(lambda: self._take_log(tab, beside), once)
        elif code.crash is None:  # a dump, or another log, keeps its own faults
            Job(beside).run(partial(is_about, code), move)

    def open_pasted(self) -> None:
        path = self._scratch.new_folder() / "pasted"
        path.write_text(QGuiApplication.clipboard().text(), encoding="utf-8", errors="replace")
        self.open_soon(Request(path), recent=False)

    def show_palette(self) -> None:
        """Finds any command by some words of its name."""
        self._palette = self._palette or Prompt(self._pages)
        self._palette.ask("Run a command", lambda action: action.trigger(), suggest=self.menus.matching)

    def reset_layout(self) -> None:
        self.preferences.remember(layout={})
        for tab in self.all_tabs:
            tab.arrangement.reset(self.width())
            tab.code.reset_layout()

    def show_preferences(self) -> "PreferencesDialog":
        from sassview.gui.shell.preferences_dialog import PreferencesDialog

        dialog = PreferencesDialog(self, self.preferences)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.show()
        return dialog

    def show_help(self, page: int = 0) -> "Help":
        from sassview.gui.shell.help import Help

        dialog = Help(self, self.preferences.theme, self.menus.keys())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.pages.setCurrentIndex(page)
        dialog.show()
        return dialog

    def say(self, message: str) -> None:
        self.toast.say(message)

    def _restyle(self) -> None:
        stylesheet.apply(self.preferences.theme)
        self.menus.restyle()

    def _refresh(self) -> None:
        current = self.tabs.currentWidget()
        self.tab = tab = current if isinstance(current, FileTab) else None
        if tab:
            self._pages.setCurrentWidget(self.tabs)
        elif self.isVisible():
            self.welcome.set_recent(self.preferences.values.recent_files)
            self._pages.setCurrentWidget(self.welcome)
        self.setWindowTitle(
            f"{printable(tab.document.file.request.path.name)} — sassview" if tab else "sassview"
        )
        self.menus.refresh()

    def event(self, event: QEvent) -> bool:
        if event.type() not in (QEvent.Type.UpdateRequest, QEvent.Type.LayoutRequest):
            return super().event(event)
        if event.type() is QEvent.Type.UpdateRequest and right_of_way.needs_a_breath():
            QTimer.singleShot(
                0, self, lambda: QGuiApplication.postEvent(self, QEvent(QEvent.Type.UpdateRequest))
            )
            return True
        with right_of_way.taken(paints=event.type() is QEvent.Type.UpdateRequest):
            return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tab and event.button() is Qt.MouseButton.BackButton:
            self.tab.navigator.back()
        elif self.tab and event.button() is Qt.MouseButton.ForwardButton:
            self.tab.navigator.forward()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.open_soon(Request(Path(url.toLocalFile())))

    def closeEvent(self, event: QCloseEvent) -> None:
        while self._opening:  # half a tab could not be shut
            self._step()
        self.preferences.remember(geometry=bytes(self.saveGeometry().toBase64().data()).decode())
        # The current tab goes last, so that its arrangement of panels is the one that is stored.
        for tab in sorted(self.all_tabs, key=lambda tab: tab is self.tab):
            tab.remember()
            tab.shut()
        self._scratch.close()
