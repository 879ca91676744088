"""Turns the table of commands into menus and a toolbar, and keeps their state current."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar, QWidget

from sassview.gui.shell import commands
from sassview.gui.shell.command import Command, Window
from sassview.gui.widgets import escaping, stylesheet
from sassview.model.request import Request


class Menus(QObject):
    """The menu bar, the toolbar and the context menu, which share one action for each command."""

    def __init__(self, frame: QMainWindow, window: Window) -> None:
        """`frame` gets the menu bar and the toolbar, and the commands act on `window`."""
        super().__init__(frame)
        self._frame, self._window = frame, window
        self.actions: dict[Command, QAction] = {}
        self.recent = QMenu(commands.RECENT.text, frame)
        self.recent.aboutToShow.connect(self._fill_recent)
        self.columns = QMenu(commands.COLUMNS.text, frame)
        self._submenus = {commands.RECENT: self.recent, commands.COLUMNS: self.columns}
        self._columns = commands.columns_menu()
        self._fill(self.columns, self._columns)
        for title, entries in commands.MENUS.items():
            self._fill(frame.menuBar().addMenu(title), entries)
        self.toolbar = QToolBar("Toolbar", movable=False, iconSize=QSize(18, 18))
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toolbar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._fill(self.toolbar, commands.TOOLBAR)
        for each in (commands.BACK, commands.FORWARD):  # a low priority leaves only the icon
            self.actions[each].setPriority(QAction.Priority.LowPriority)
        frame.addToolBar(self.toolbar)

    def _fill(self, holder: QMenu | QToolBar, entries: Sequence[Command | None]) -> None:
        for command in entries:
            if command is None:
                holder.addSeparator()
            elif command in self._submenus:
                holder.addAction(self._submenus[command].menuAction())
            else:
                (holder if command.listed else self._frame).addAction(self._action(command))

    def _action(self, command: Command) -> QAction:
        if command not in self.actions:
            action = self.actions[command] = QAction(command.text, self.parent())
            action.setShortcuts([QKeySequence(key) for key in command.keys])
            action.setCheckable(command.checked is not None)
            action.setIconVisibleInMenu(False)
            action.setToolTip(action.iconText() + "".join(f" ({key})" for key in command.keys[:1]))
            action.triggered.connect(lambda: self._run(command))
        return self.actions[command]

    def _run(self, command: Command) -> None:
        command.run(self._window)
        self.refresh()

    def _fill_recent(self) -> None:
        self.recent.clear()
        for path in self._window.preferences.values.recent_files:
            self.recent.addAction(
                escaping.menu_text(path), partial(self._window.open_soon, Request(Path(path)))
            )

    def offer_context_menu(self, widget: QWidget) -> None:
        def pop_up(point: QPoint) -> None:
            menu = QMenu(widget)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self._fill(menu, commands.CONTEXT_MENU)
            menu.popup(widget.mapToGlobal(point))

        widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        widget.customContextMenuRequested.connect(pop_up)

    def matching(self, words: str) -> list[tuple[str, QAction]]:
        """The commands that can run now and have all these words, each with its menu and its key."""
        self.refresh()
        found = []
        for title, entries in {**commands.MENUS, commands.COLUMNS.text: self._columns}.items():
            for action in (self.actions[each] for each in entries if each and each in self.actions):
                name = f"{title} › {action.text()}".replace("&", "").partition("\t")[0]
                known = f"{name} {commands.SYNONYMS.get(name.partition(' › ')[2], '')}".casefold()
                if action.isEnabled() and all(word in known for word in words.casefold().split()):
                    found.append((f"{name}   {action.shortcut().toString()}".rstrip(), action))
        return found

    def keys(self) -> dict[str, list[tuple[str, str]]]:
        """For each menu, what its keys do."""
        return {
            title.replace("&", ""): [
                (text.replace("&", "").rstrip("…"), key or " or ".join(command.keys[:2]))
                for entry in filter(None, entries)
                for command in (commands.TEXT_COLUMNS if entry is commands.COLUMNS else [entry])
                for text, _, key in [command.text.partition("\t")]
                if key or command.keys
            ]
            for title, entries in commands.MENUS.items()
        }

    def restyle(self) -> None:
        for command, action in self.actions.items():
            if command.icon:
                action.setIcon(stylesheet.icon(command.icon, self._window.preferences.theme))
        self.refresh()

    def refresh(self) -> None:
        self.recent.setEnabled(bool(self._window.preferences.values.recent_files))
        for command, action in self.actions.items():
            action.setEnabled(command.enabled(self._window))
            if command.checked:
                action.setChecked(command.checked(self._window))
