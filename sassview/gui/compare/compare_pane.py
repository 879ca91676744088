"""Compares the open function with its counterpart in another build, or with any other function."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from sassview.analysis.compare.alignment import Mark
from sassview.binary.names import printable
from sassview.errors import SassviewError, SelectionError
from sassview.features.diff import cycles, diff_text, times
from sassview.features.diff.comparison import Comparison
from sassview.features.diff.unpacked import UnpackedCubins
from sassview.gui.compare.compare_view import CompareView
from sassview.gui.compare.compared_file import ComparedFile
from sassview.gui.state import shown
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_file import OpenFile
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.state.slice import Slice
from sassview.gui.state.watcher import Watcher
from sassview.gui.widgets import boxes, escaping, labels
from sassview.gui.widgets.buttons import IconButton
from sassview.gui.widgets.labels import ElidedLabel
from sassview.gui.widgets.plots import pg
from sassview.model import selection
from sassview.model.binary import Binary
from sassview.model.estimates import occupancy
from sassview.model.function import Function
from sassview.model.pseudo import kept
from sassview.model.pseudo.code import Code
from sassview.model.study import Study
from sassview.paint.listing.listing_layout import ListingLayout

_TITLES = {
    "registers": "registers",
    "peak": "peak",
    "spills": "spills",
    "shared": "shared",
    "code_bytes": "bytes",
}
_POINTS = 1200


class _Result(NamedTuple):
    comparison: Comparison
    old: ListingLayout
    curves: list[tuple[np.ndarray, np.ndarray]]
    facts: str
    old_code: Code
    times: str
    details: str


def _occupancy(old: Study, new: Study) -> str:
    """With the new one's block, unless the old one has its own. Empty for what is no kernel."""
    try:
        now = occupancy.of(new.analysis.section, new.launch)
        launch = cycles.alike(old, new).launch
        if launch.block.origin.is_guess:
            launch = launch.with_block(new.launch.block.value)
        before = occupancy.of(old.analysis.section, launch)
    except SassviewError:
        return "occupancy unknown" if new.analysis.section.kind == "kernel" else ""
    shares = dict.fromkeys(f"{each.occupancy:.0%}" for each in (before, now))
    return f"occupancy {' → '.join(shares)} at {diff_text.change(before.block, now.block)} threads"


def _compare(old: Study, new: Study, cubins: UnpackedCubins, columns: tuple[str, ...]) -> _Result:
    comparison, curves = Comparison(old.analysis, new.analysis, cubins), []
    starts = np.unique(np.linspace(0, len(comparison.lines), _POINTS, endpoint=False).astype(int))
    for side, analysis in enumerate((old.analysis, new.analysis)):
        rows = np.maximum.accumulate(
            [(line.new if side else line.old) or 0 for line in comparison.lines]
        )  # a gap repeats the row before
        curves.append((starts, np.maximum.reduceat(analysis.lanes.pressure[rows], starts)))
    changes = [
        f"{_TITLES[name]} {diff_text.change(*pair)}"
        for name, pair in comparison.figures.items()
        if pair[0] != pair[1]
    ]
    moved = sum(line.mark is Mark.MOVED and line.old is None for line in comparison.lines)
    both, differences = times.of(old, new)
    speed = [*differences, diff_text.samples(old, new), diff_text.cycles(old, new)]
    code = [
        both and comparison.judgement[0].value,
        comparison.judgement[1],
        *changes,
        _occupancy(old, new),
        moved and f"{moved:,} moved",
        diff_text.mix(comparison.mix, 8),
    ]
    facts, details = (
        " · ".join(part for part in each if isinstance(part, str) and part) for each in (speed, code)
    )
    return _Result(
        comparison, ListingLayout(old, columns), curves, facts, kept.code(old.analysis), both, details
    )


class _Curves(pg.PlotWidget):  # type: ignore[misc]
    chosen = Signal(int)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit(int(self.getViewBox().mapSceneToView(event.position()).x()))


class ComparePane(QWidget):
    """The comparison: its verdict, the aligned listings, and both curves of live registers."""

    changed = Signal(object)  # the open function's rows that differ; None when the comparison is closed

    def __init__(
        self, current: OpenFunction, file: OpenFile, preferences: Preferences, sliced: Slice
    ) -> None:
        super().__init__()
        self._current, self._preferences, self._job = current, preferences, Job(self)
        self._file = file
        self._other: Callable[[Function], Study] | None = None
        self._label, self._compared = "", current.layout
        self._other_file: ComparedFile | None = None
        self._watcher: Watcher | None = None
        self._retired: list[ComparedFile] = []  # the next job closes them, when no earlier one reads them
        self._cubins = UnpackedCubins()
        self.result: _Result | None = None
        self.view, self.curves = CompareView(current.cursor, preferences, sliced), _Curves(enableMenu=False)
        self.verdict, self.facts = labels.label(name="title"), ElidedLabel()
        self.details = ElidedLabel("muted")
        self._names = ElidedLabel(), ElidedLabel()
        self.curves.setFixedHeight(84)
        self.curves.setAccessibleName("Live registers of both sides")
        self.curves.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.curves.setMouseEnabled(False, False)
        self.curves.hideAxis("bottom")
        self.curves.hideButtons()
        self.curves.getPlotItem().setContentsMargins(0, 6, 0, 2)
        self.curves.setLabel("left", "live")
        buttons = (
            IconButton(preferences, "up", "Previous change (Shift+F7)", lambda: self.view.step(-1)),
            IconButton(preferences, "down", "Next change (F7)", lambda: self.view.step(1)),
            IconButton(preferences, "close", "Close the comparison", self.dismiss),
        )
        said = boxes.column(self.facts, self.details)
        row = boxes.row(self.verdict, said, *buttons, spacing=8)
        row.setStretch(1, 1)
        top = boxes.strip(row)
        names = boxes.row(*self._names)
        for at in (0, 1):
            names.setStretch(at, 1)
        self._bars = top, boxes.strip(names)
        self.setLayout(boxes.column(*self._bars, self.view, self.curves, stretch=self.view))
        self.setFocusProxy(self.view)
        self.curves.chosen.connect(
            lambda at: self.view.go(max(0, min(at, len(self.view.lines) - 1))) if self.view.lines else None
        )
        self.view.pseudo[1].follow(current)
        current.layout_changed.connect(self._start)
        current.overlays_changed.connect(self._start)
        current.study_changed.connect(self._start)
        preferences.changed.connect(self._plot)

    @property
    def above(self) -> int:
        """The height of the bars over the listings."""
        return sum(each.sizeHint().height() for each in self._bars)

    @property
    def other_binary(self) -> Binary | None:
        return self._other_file.binary if self._other_file else None

    def with_study(self, label: str, load: Callable[[], Study], *, keep_file: bool = False) -> None:
        """`keep_file` if the function is one of `other_binary`."""
        self._stop_watching()
        if not keep_file:
            self._retire_file()
        self._begin(label, lambda _: load())

    def with_previous_build(self) -> None:
        def previous(function: Function) -> Study:
            old, old_function = self._current.previous, self._current.previous_function
            if old is None or old_function is None or not selection.successor(old_function, [function]):
                raise SelectionError(
                    "Only the function that was open at the reload is kept from the previous build."
                )
            return old

        self._retire_file()
        self._begin("previous build", previous)

    def with_file(self, path: Path) -> None:
        """Whichever function is opened is then compared with its counterpart there."""
        request = self._file.request
        self._retire_file()
        self._other_file = ComparedFile(path, request.flags if path.suffix == request.path.suffix else "")
        self._watcher = Watcher(self, path)
        self._watcher.changed.connect(lambda: self.with_file(path))
        self._begin(path.name, self._other_file.counterpart)

    def _stop_watching(self) -> None:
        if self._watcher:
            self._watcher.retire()
        self._watcher = None

    def _retire_file(self) -> None:
        self._stop_watching()
        if self._other_file:
            self._retired.append(self._other_file)
        self._other_file, self._cubins = None, UnpackedCubins()

    def _closer(self) -> Callable[[], None]:
        """Closes the files that are retired by now. A later one may be in use by the job that calls it."""
        files = list(self._retired)

        def close() -> None:
            for file in files:
                if file in self._retired:
                    self._retired.remove(file)
                    file.close()

        return close

    def shut(self) -> None:
        self._retire_file()
        self._closer()()

    def _begin(self, label: str, other: Callable[[Function], Study]) -> None:
        self._label, self._other = label, other
        self._start()

    def dismiss(self) -> None:
        self._retire_file()
        self._other = None
        shown.hold(self)
        self._start()
        self.view.clear()
        self.changed.emit(None)

    def _start(self) -> None:
        function, layout, other = self._current.function, self._current.layout, self._other
        close_retired, cubins, columns = self._closer(), self._cubins, self._current.columns
        self.view.columns = columns
        self._job.cancel()
        self._compared, self.result = layout, None
        if function and layout and other:

            def work() -> _Result:
                close_retired()
                return _compare(other(function), layout.study, cubins, columns)

            for label in self._names:
                label.clear()
            self._say("Comparing…", "")
            self.view.clear()
            self.changed.emit(frozenset())
            self._job.run(work, self._present, lambda error: self._say("Not compared", str(error)))
        elif self._retired:
            self._job.run(close_retired)

    def _say(self, verdict: str, facts: str, details: str = "") -> None:
        self.verdict.setText(verdict)
        for label, text in ((self.facts, facts), (self.details, details)):
            label.setText(printable(text))
            label.setToolTip(escaping.tooltip(text.replace(" · ", "\n")))
        self._plot()

    def _present(self, result: _Result) -> None:
        assert self._compared is not None
        self.result, comparison = result, result.comparison
        shown.hold(self, result.old.analysis)
        for label, side, origin in zip(
            self._names, (comparison.old, comparison.new), (f"┅ {self._label}", "━ open"), strict=True
        ):
            label.setText(printable(f"{origin}: {side.title(50)}, {side.section.arch}"))
        self.view.pseudo[0].take(result.old_code)
        self.view.present(result.old, self._compared, comparison.lines)
        self._say(result.times or comparison.judgement[0].title(), result.facts, result.details)
        rows, last = set(), 0
        for line in comparison.lines:
            last = last if line.new is None else line.new
            if line.mark is not Mark.SAME:
                rows.add(last)
        self.changed.emit(frozenset(rows))

    def _plot(self) -> None:
        theme = self._preferences.theme
        self.curves.clear()
        self.curves.setBackground(theme.panel)
        self.curves.getAxis("left").setTextPen(theme.muted)
        styles = (theme.warning, Qt.PenStyle.DashLine), (theme.accent, Qt.PenStyle.SolidLine)
        for label, curve, (ink, style) in zip(
            self._names, self.result.curves if self.result else (), styles, strict=False
        ):
            label.setStyleSheet(f"color: {ink}")  # the names are the legend
            self.curves.plot(*curve, pen=pg.mkPen(ink, width=1.5, style=style), antialias=True)
