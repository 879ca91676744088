"""Where the panels of a tab stand, and how large they are."""

from PySide6.QtWidgets import QSplitter, QTabWidget

from sassview.gui.state.preferences import Preferences

_RENAMED = {"Report": "Summary"}  # titles that older settings hold


class Arrangement:
    """The side panels stand under the functions, so that the code has the width; or else on its right."""

    def __init__(
        self, across: QSplitter, left: QSplitter, side: QTabWidget, preferences: Preferences
    ) -> None:
        self._across, self._left, self._side, self._preferences = across, left, side, preferences
        self._chosen = False  # whether the user has set the sizes, which are then left alone
        self._list_height = 0
        for splitter in (across, left):
            splitter.splitterMoved.connect(self._choose)

    def _choose(self) -> None:
        self._chosen = True

    @property
    def on_right(self) -> bool:
        return self._across.indexOf(self._side) >= 0

    def _place(self, width: int, *, right: bool) -> None:
        (self._across if right else self._left).addWidget(self._side)
        left = max(390, min(500, width * 25 // 100))
        side = max(390, width * 18 // 100) if right else 0
        self._across.setSizes([left, width - left - side, side])
        self._left.setSizes([4000, 6000])

    def flip(self) -> None:
        self._place(self._across.width(), right=not self.on_right)
        self._choose()

    def reset(self, width: int) -> None:
        self._chosen = False
        self._place(width, right=False)
        self._side.setCurrentIndex(0)
        self.fit_list(self._list_height)

    def fit_list(self, height: int) -> None:
        """Shrinks a short list of functions to this height, and gives the rest to the panels below."""
        self._list_height = height
        if height and not self.on_right and not self._left.sizes()[0]:  # it was hidden
            self._left.setSizes([4000, 6000])
        if not self._chosen and not self.on_right and height:
            whole = sum(self._left.sizes())
            height = min(height, round(whole * 0.4))
            self._left.setSizes([height, whole - height])

    def restore(self, width: int) -> None:
        self.reset(width)
        layout = self._preferences.values.layout if self._preferences.stored else {}
        titles = [self._side.tabText(at) for at in range(self._side.count())]
        if (panel := _RENAMED.get(layout.get("panel", ""), layout.get("panel", ""))) in titles:
            self._side.setCurrentIndex(titles.index(panel))
        across, left = (
            [int(n[:6]) for n in layout.get(key, "").split() if n.isdecimal()] for key in ("across", "left")
        )
        if {len(across), len(left)} in ({2}, {3, 1}):
            self._place(width, right=len(across) == 3)
            self._across.setSizes(across)
            self._left.setSizes(left)
            self._choose()

    def save(self) -> None:
        layout = {"panel": self._side.tabText(self._side.currentIndex())}
        if self._chosen:
            layout["across"], layout["left"] = (
                " ".join(map(str, s.sizes())) for s in (self._across, self._left)
            )
        self._preferences.remember(layout=layout)
