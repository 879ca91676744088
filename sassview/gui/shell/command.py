"""What a command of the menus is, and what it may ask of the window."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from sassview.gui.shell.tab import FileTab
from sassview.gui.state.preferences import Preferences
from sassview.model.request import Request


class Window(Protocol):
    """What the commands need of the main window."""

    preferences: Preferences

    @property
    def tab(self) -> FileTab | None: ...
    def open_soon(self, request: Request) -> object: ...
    def ask_for_files(self) -> None: ...
    def ask_for_folder(self) -> None: ...
    def open_pasted(self) -> None: ...
    def reset_layout(self) -> None: ...
    def show_palette(self) -> None: ...
    def show_preferences(self) -> object: ...
    def show_help(self, page: int) -> object: ...
    def close(self) -> object: ...


Handler = Callable[[Window], object]


@dataclass(frozen=True)
class Command:
    """A menu entry: its text, handler and keys, and when it is enabled or checked."""

    text: str
    run: Handler
    keys: tuple[str, ...] = ()
    icon: str = ""
    enabled: Callable[[Window], bool] = lambda window: True
    checked: Callable[[Window], bool] | None = None
    listed: bool = True  # or else only its key and the palette reach it
