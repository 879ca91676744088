"""An overlay's values for one function, as arrays, and their totals over rows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.model.overlays.overlay import Adding, Overlay, Unknown
from sassview.model.study import Study

Rows = Sequence[int] | NDArray[np.intp]


class Total(NamedTuple):
    """The sum or maximum of some rows. With unknown rows among them, it is only a lower bound."""

    value: float | None  # None if no row has a number
    unknown: int  # rows
    hottest: int | None  # the first row with the most heat


def rows_of(flow: ControlFlow, blocks: Iterable[int]) -> NDArray[np.intp]:
    return np.concatenate([np.arange(flow.blocks[block].start, flow.blocks[block].stop) for block in blocks])


class Values:
    """What an overlay measured in one function. Get it from `measured`."""

    def __init__(self, overlay: Overlay, study: Study) -> None:
        self.version = overlay.version(study)
        self.overlay, self.cells = overlay, overlay.cells(study)
        self.parts = overlay.parts(study) if overlay.parts else {}
        self.causes = {cause for parts in self.parts.values() for cause, part in parts.items() if part}
        self.limits = overlay.limits(study)
        distinct = set(self.cells)
        self.characters = max(len(overlay.text(cell)) for cell in distinct)
        self._whole = not any(isinstance(cell, float) for cell in distinct)
        self.unknown = np.zeros(len(self.cells), bool)
        known = self.cells
        if any(isinstance(cell, Unknown) for cell in distinct):
            self.unknown = np.array([isinstance(cell, Unknown) for cell in self.cells])
            known = [None if isinstance(cell, Unknown) else cell for cell in self.cells]
        self.numbers: NDArray[np.float64] = np.array(known, np.float64)  # NaN where a row has no number
        self.peak = self._number(np.fmax.reduce(self.numbers, initial=0))
        self.heat: NDArray[np.float64] = np.zeros(len(self.cells))  # from 0 to 1
        if overlay.adding is not Adding.NONE:
            most = np.array(self.limits.by_row, np.float64) if self.limits else np.float64(self.peak)
            self.heat = np.clip(np.nan_to_num(self.numbers) / np.where(most > 0, most, 1), 0, 1)

    def _number(self, value: float) -> float:
        return int(value) if self._whole else float(value)

    @property
    def hottest(self) -> str:
        """What a heat of 1 stands for."""
        return self.limits.meaning if self.limits else self.overlay.amount(self.peak)

    def total(self, rows: Rows) -> Total:
        if self.overlay.adding is Adding.NONE:
            raise ValueError(f"{self.overlay.name} does not add up")
        index = (
            np.arange(rows.start, rows.stop, rows.step)
            if isinstance(rows, range)
            else np.asarray(rows, np.intp)
        )
        unknown, known = int(self.unknown[index].sum()), index[~np.isnan(self.numbers[index])]
        if not len(known):
            return Total(None, unknown, None)
        numbers = self.numbers[known]
        value = numbers.sum() if self.overlay.adding is Adding.SUM else numbers.max()
        return Total(self._number(value), unknown, int(known[self.heat[known].argmax()]))

    def profile(self, starts: NDArray[np.intp]) -> NDArray[np.float64]:
        """A curve from 0 to 1 over the runs of rows that begin at `starts`. NaN for a run that is unknown."""
        numbers = np.nan_to_num(self.numbers)
        if self.overlay.adding is Adding.SUM:  # for each row, since the runs differ in length
            heights = np.add.reduceat(numbers, starts) / np.diff(starts, append=len(numbers))
        else:
            heights = np.maximum.reduceat(numbers, starts)
        unknown = np.logical_or.reduceat(self.unknown, starts) & (heights == 0)
        return np.where(unknown, np.nan, heights / (heights.max() or 1))

    def text(self, total: Total, *, unit: bool = False) -> str:
        """Empty if the overlay applies to none of the rows."""
        if total.value is None:
            return "?" if total.unknown else ""
        number = self.overlay.amount(total.value) if unit else self.overlay.format(total.value)
        return f"≥{number}" if total.unknown else number

    def badge(self, total: Total) -> str:
        """Like `text`, but a maximum with limits is the row nearest to its limit, as in 120/168."""
        if (
            not self.limits
            or not self.limits.shown
            or self.overlay.adding is Adding.SUM
            or total.hottest is None
        ):
            return self.text(total)
        nearest = total._replace(value=self._number(self.numbers[total.hottest]))
        return f"{self.text(nearest)}/{self.overlay.format(self.limits.by_row[total.hottest])}"

    def scale(self, totals: Sequence[Total]) -> tuple[list[float], str]:
        """The heat of each total, and what 1 stands for. Sums are measured against the largest of them."""
        if self.overlay.adding is Adding.MAXIMUM:
            heats = [0 if total.hottest is None else float(self.heat[total.hottest]) for total in totals]
            return heats, self.hottest
        sums = [max(0, total.value or 0) for total in totals]
        most = max(sums, default=0)
        meaning = self.overlay.amount(most)
        if not most and any(total.unknown for total in totals):
            meaning = "unknown"
        return [each / (most or 1) for each in sums], meaning


def measured(overlay: Overlay, study: Study) -> Values:
    """May take long the first time, so not for the GUI thread."""
    return overlay.remember(study, (overlay, Values), lambda: Values(overlay, study))
