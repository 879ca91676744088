"""The names of the values that are live in the cursor's row."""

from PySide6.QtCore import QObject, Signal

from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.model import first_screen


class ValueNames(QObject):
    """Follows the cursor, in a job."""

    changed = Signal()

    def __init__(self, parent: QObject, current: OpenFunction) -> None:
        super().__init__(parent)
        self._current, self._job = current, Job(self)
        self.row = 0
        self.by_lane: dict[int, str] = {}
        current.layout_changed.connect(lambda: self._take(0, {}))
        for signal in (
            current.layout_changed,
            current.names_changed,
            current.cursor.moved,
            current.cursor.lit,
        ):
            signal.connect(self._fetch)

    def _fetch(self) -> None:
        code, row, lane = self._current.code, self._current.cursor.row, self._current.cursor.lane
        self._job.cancel()
        if code and (layout := self._current.layout):
            lanes = layout.lanes
            self._job.stream(
                lambda: first_screen.value_names(code, row, None if lane is None else lanes.names[lane]),
                lambda each: self._take(
                    row, {lanes.index[name]: each[name] for name in each if name in lanes.index}
                ),
                lambda _: None,
            )

    def _take(self, row: int, names: dict[int, str]) -> None:
        if (row, names) != (self.row, self.by_lane):
            self.row, self.by_lane = row, names
            self.changed.emit()
