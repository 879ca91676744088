"""Which lanes hold something near the rows in sight."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QTimer, Signal

from sassview.paint.listing.listing_layout import ListingLayout

_AHEAD = 24  # lines on each side, so that a turn of the wheel seldom moves the lanes
_REST = 400  # milliseconds


class LanesInSight(QObject):
    """A lane appears as soon as it is needed, and goes only once the scrolling has stopped."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.kept: NDArray[np.bool_] | None = None
        self._near, self._lanes = np.zeros(0, bool), object()
        self._rest = QTimer(self, singleShot=True, interval=_REST)
        self._rest.timeout.connect(lambda: self._take(self._near))

    def look(self, layout: ListingLayout | None, shown: range, lit: int | None) -> None:
        self._rest.stop()
        if layout is None or not shown:
            return

        def used(margin: int) -> NDArray[np.bool_]:
            rows = layout.lines.rows[max(0, shown.start - margin) : shown.stop + margin]
            found = np.asarray(layout.lanes.cells[rows].any(axis=0))
            found[[] if lit is None else [lit]] = True
            return found

        self._near, is_new, self._lanes = used(_AHEAD), layout.lanes is not self._lanes, layout.lanes
        if is_new or self.kept is None:
            self._take(self._near)
        elif (used(0) & ~self.kept).any():
            self._take(self.kept | self._near)
        if self.kept is not None and self.kept.sum() > 1.25 * self._near.sum():
            self._rest.start()

    def kept_of(self, layout: ListingLayout) -> NDArray[np.bool_] | None:
        return self.kept if layout.lanes is self._lanes else None

    def _take(self, kept: NDArray[np.bool_]) -> None:
        self.kept = kept
        self.changed.emit()
