"""The lines of a listing on screen: its instructions, lines of labels, and dividers for hidden rows."""

import numpy as np
from numpy.typing import NDArray

from sassview.binary import names
from sassview.sass.listing import Listing


class Lines:
    """Maps lines on screen to rows of the listing, and back."""

    def __init__(
        self,
        listing: Listing,
        *,
        labelled: bool = True,
        kept: NDArray[np.bool_] | None = None,
        dividers: bool = False,
    ) -> None:
        """Rows that are not `kept` get no line. With `dividers` a line stands for each run of them."""
        self._listing, count = listing, len(listing)
        self.kept = np.ones(count, bool) if kept is None else kept
        above = np.zeros(count, bool)
        above[list(listing.labels_by_row)] = labelled
        edges = np.diff(self.kept.astype(np.int8), prepend=1, append=1)
        starts, stops = np.flatnonzero(edges < 0), np.flatnonzero(edges > 0)
        if dividers:
            above &= self.kept
            above[starts] = True
        heights = above.astype(np.int64) + self.kept
        self.rows = np.repeat(np.arange(count), heights)  # by line
        # A hidden row is at its divider, or else at the next line.
        self.of_row = np.minimum(np.cumsum(heights) - (self.kept | dividers), len(self.rows) - 1)
        self.is_label = np.ones(len(self.rows), bool)  # or a divider
        self.is_label[self.of_row[self.kept]] = False
        self.hidden = np.zeros(len(self.rows), np.int64)  # by line, the rows that a divider stands for
        if dividers:
            self.hidden[self.of_row[starts]] = stops - starts

    def __len__(self) -> int:
        return len(self.rows)

    def row(self, line: int) -> int:
        return int(self.rows[max(0, min(line, len(self) - 1))])

    def step(self, row: int, count: int) -> int:
        """The row that is so many shown rows below, or above."""
        shown = np.flatnonzero(self.kept)
        at = int(np.searchsorted(shown, row)) + count - (count > 0 and not self.kept[row])
        return int(shown[max(0, min(at, len(shown) - 1))])

    def label_text(self, row: int) -> str:
        return "  ".join(
            names.printable(names.shorten(names.demangle(label), 80)) + ":"
            for label in self._listing.labels_by_row[row]
        )
