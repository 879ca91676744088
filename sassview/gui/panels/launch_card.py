"""Under the summary's first sentence: bars of what is busy, a roofline, and the launch's fields."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QCompleter, QGridLayout, QLayout, QLineEdit, QWidget

from sassview.analysis.launch.duration import BUSY, Limit
from sassview.binary import products
from sassview.binary.names import printable
from sassview.errors import SassviewError
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes, escaping, labels
from sassview.gui.widgets.launch_bar import LaunchBar
from sassview.model.launch import words
from sassview.model.launch.timed import Timed
from sassview.model.naming import given
from sassview.model.scenario import binding
from sassview.model.scenario.launch import Launch, Origin
from sassview.model.study import Study
from sassview.paint.theme import colour

if TYPE_CHECKING:
    from sassview.gui.panels.roofline import Roofline

_PIPES, _COLUMNS = 3, 2


class _Bars(QWidget):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences, self.shares = preferences, list[tuple[str, float | None, bool]]()
        self.setAccessibleName("What is busy")
        self._step = self.fontMetrics().height() + 3

    def take(self, timed: Timed) -> None:
        """The memory on the left, and the busiest pipes on the right."""
        busy, pipes = timed.busy, list(words.pipes(timed))
        memory = [(words.TITLES[each], busy.get(each), each == timed.limit) for each in ("dram", "l2", "l1")]
        self.shares = [*memory, ("SMs", busy["sms"], timed.limit is Limit.GRID)]
        self.shares += [
            (each, busy[each], timed.limit is Limit.COMPUTE and each == pipes[0])
            for each in pipes[: _PIPES + 1]
        ]
        self.setFixedHeight(self._step * (_PIPES + 1))
        self.setAccessibleDescription(words.busy(timed))
        self.setToolTip(
            escaping.tooltip(f"Shares of each unit's peak, over the whole launch: {words.busy(timed)}.")
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, metrics, width = self._preferences.theme, self.fontMetrics(), self.width() / _COLUMNS
        figure, middle = metrics.horizontalAdvance("100%") + 4, Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            for number, (title, share, is_limit) in enumerate(self.shares):
                column, row = divmod(number, _PIPES + 1)
                beside = self.shares[column * (_PIPES + 1) :][: _PIPES + 1]
                label = max(metrics.horizontalAdvance(each[0]) for each in beside) + 6
                cell = QRectF(column * width + 5 * column, row * self._step, width - 5, self._step)
                track = cell.adjusted(label, 5, -figure, -5)
                painter.fillRect(track, colour(theme.border))
                filled = QRectF(track.x(), track.y(), track.width() * (share or 0), track.height())
                painter.fillRect(filled, colour(theme.warning if is_limit else theme.accent))
                painter.fillRect(
                    QRectF(track.x() + track.width() * BUSY, track.y(), 1, track.height()),
                    colour(theme.panel),
                )
                painter.setPen(colour(theme.warning if is_limit else theme.muted))
                painter.drawText(cell, middle, title)
                painter.drawText(
                    cell, middle | Qt.AlignmentFlag.AlignRight, "?" if share is None else f"{share:.0%}"
                )


class _Fields(LaunchBar):
    """The emulator's fields in a narrow form, with the GPU. They show what the estimate takes."""

    def _arrange(self, titles: dict[str, QWidget]) -> QLayout:
        self.gpu, grid = QLineEdit(), QGridLayout()
        self.gpu.setAccessibleName("GPU of the launch")
        self.gpu.setCompleter(
            completer := QCompleter([each.name for each in products.known()][::-1], self.gpu)
        )
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.gpu.returnPressed.connect(self.entered)
        own = {name: (titles[name], self.fields[name]) for name in self.fields}
        own["gpu"] = labels.label("GPU", "muted"), self.gpu
        for number, name in enumerate(("grid", "block", "gpu", "dynamic_shared")):
            for side, widget in enumerate(own[name]):
                grid.addWidget(widget, number // 2, number % 2 * 2 + side)
        grid.addWidget(labels.label("Values", "muted"), 2, 0)
        grid.addWidget(self.parameters, 2, 1, 1, 3)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(6)
        grid.setVerticalSpacing(4)
        self._spare = QWidget(self, visible=False)  # the cluster is kept, and typed in the emulator
        self._spare.setLayout(boxes.row(*own["cluster"]))
        return grid

    def _proposals(self, study: Study) -> tuple[Launch, str]:
        numbers = [f"{each.name}=…" for each in given.declared(study.analysis) if not each.pointer]
        return study.launch, printable(" ".join(numbers)) or "It needs none"

    def _propose(self, found: tuple[Launch, str]) -> None:
        super()._propose(found)
        launch, device = found[0], found[0].gpu.value
        if launch.grid.value is None:
            self.fields["grid"].setPlaceholderText("such as 1024")
        self.gpu.setText(device.name if device and launch.gpu.origin is Origin.TYPED else "")
        self.gpu.setPlaceholderText(device.card.name if device and device.card else "")

    def take(self) -> None:
        super().take()
        self._texts["gpu"] = self.gpu.text().strip() or None


class LaunchCard(QWidget):
    """Enter in a field makes that the function's launch."""

    resized = Signal()

    def __init__(self, parent: QWidget, current: OpenFunction, preferences: Preferences) -> None:
        super().__init__(parent)
        self._current, self._preferences, self._job = current, preferences, Job(self)
        self.bars, self.fields, self.problem = _Bars(preferences), _Fields(current), labels.label(wrap=True)
        self.roofline: Roofline | None = None
        self._column = boxes.column(self.bars, self.fields, self.problem, spacing=6)
        self.setLayout(self._column)
        self.problem.hide()
        self.fields.entered.connect(self._apply)
        current.function_changed.connect(self.problem.hide)

    def take(self, timed: Timed | None) -> None:
        """A job has read its `arithmetic`."""
        has_roofline = bool(timed and timed.dram_bytes)
        if has_roofline and self.roofline is None:
            from sassview.gui.panels.roofline import Roofline  # with pyqtgraph, which is slow to load

            self._column.insertWidget(1, roofline := Roofline())
            self.roofline = roofline
        self.bars.setVisible(timed is not None)
        if self.roofline:
            self.roofline.setVisible(has_roofline)
        if timed:
            self.bars.take(timed)
        if timed and self.roofline and has_roofline:
            self.roofline.draw(timed, self._preferences.theme)

    def _apply(self) -> None:
        if (study := self._current.study) is None:
            return
        self.fields.take()

        def read() -> Launch:
            binding.bound(study.analysis, launch := self.fields.read())
            return launch

        self._job.run(read, self._keep, self._refuse)

    def _keep(self, launch: Launch) -> None:
        self.problem.hide()
        self._current.set_for_tab(gpu=launch.gpu)
        self.fields.keep(launch)
        self.resized.emit()

    def _refuse(self, error: SassviewError) -> None:
        self.problem.setStyleSheet(f"color: {self._preferences.theme.warning}")
        self.problem.setText(printable(str(error)))
        self.problem.show()
        self.resized.emit()
