"""The tabs beside the code. A panel is built when it is first shown or asked for."""

from collections.abc import Callable, Collection
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from sassview.gui.widgets import boxes


class _Holder(QWidget):
    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build, self._panel = build, list[QWidget]()
        self._column = boxes.column()
        self.setLayout(self._column)

    def panel(self) -> QWidget:
        if not self._panel:
            self._panel.append(self._build())
            self._column.addWidget(self._panel[0])
            self.setFocusProxy(self._panel[0])
        return self._panel[0]

    def showEvent(self, event: QShowEvent) -> None:
        self.panel().show()
        self._column.activate()


class SidePanels(QTabWidget):
    """The panels, by title."""

    def __init__(self, builders: dict[str, Callable[[], QWidget]], on_request: Collection[str]) -> None:
        """Those that are `on_request` have a tab only once they have been turned to."""
        super().__init__(documentMode=True)
        self.tabBar().setAccessibleName("Panels")
        self._holders = {title: _Holder(build) for title, build in builders.items()}
        for title, holder in self._holders.items():
            self.setTabVisible(self.addTab(holder, title), title not in on_request)
        self.currentChanged.connect(lambda at: self.setTabVisible(at, True))

    @property
    def title(self) -> str:
        return self.tabText(self.currentIndex())

    def panel(self, title: str) -> Any:
        return self._holders[title].panel()

    def turn_to(self, title: str) -> None:
        self.setCurrentWidget(self._holders[title])
