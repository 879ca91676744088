"""What the listing and heatmap painters need of a function. Built off the GUI thread."""

import copy
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sassview.analysis import next_use
from sassview.analysis.lanes import READ, WRITE
from sassview.model.naming.subjects import Subject
from sassview.model.overlays import registry
from sassview.model.overlays.live import LIVE
from sassview.model.overlays.overlay import Overlay, Place, Unknown
from sassview.model.overlays.values import Values, measured
from sassview.model.study import Study
from sassview.paint import cells
from sassview.paint.listing.gutter import Gutter
from sassview.paint.listing.lines import Lines
from sassview.paint.theme import HEAT_LEVELS, Theme
from sassview.sass.listing import Listing
from sassview.toolchain.cancel import paced

_BINS, _STRIDE, _WRITES_AT_ONCE = 700, 256, 8192
_KINDS_AT_ONCE = 30_000  # rows; a larger function shows its pressure until its values are grouped
GUARD_COLUMNS = 5  # guards are right-aligned, so that opcodes line up


@dataclass(frozen=True)
class Emphasis:
    """What the reader has pointed at."""

    cursor: int = -1
    selection: range = range(0)
    lane: int | None = None
    group: frozenset[int] = frozenset()  # lanes; all the other general ones fade
    hits: frozenset[int] = frozenset()
    notes: Mapping[int, str] = field(default_factory=dict)  # by row; empty text for a bookmark
    remarks: Mapping[int, str] = field(default_factory=dict)
    values: Mapping[int, str] = field(
        default_factory=dict
    )  # of a stopped thread, each after its sign for the margin
    subject: Subject | None = None  # its mentions in the pseudo-code are lit
    sliced: NDArray[np.bool_] | None = None  # by row; all the others fade


def indent(text: str) -> int:
    return max(0, GUARD_COLUMNS - text.find(" ") - 1) if text.startswith("@") else GUARD_COLUMNS


def _tags(study: Study) -> dict[int, str]:
    tags: dict[int, str] = {}
    for overlay in registry.shown(Place.TAG):
        for row, cell in enumerate(overlay.cells(study)):
            if cell and not isinstance(cell, Unknown):
                tags[row] = f"{tags.get(row, '')} {overlay.name}".lstrip()
    return tags


class TextLayout:
    """What the instructions alone need to be painted, before any analysis is ready."""

    def __init__(self, listing: Listing, tags: Mapping[int, str]) -> None:
        self.listing, self.tags, self.lines = listing, tags, Lines(listing)
        self.doubts: Mapping[int, str] = {}
        self.gutter: Gutter | None = None
        self.padding = len(listing)  # its first row
        tagged = {listing.instructions[row]: len(tag) + 1 for row, tag in tags.items()}
        lengths = sorted(
            indent(i.text) + len(i.text) + tagged.get(i, 0) for i in paced(set(listing.instructions), 1024)
        )
        self.longest, self.usual = lengths[-1], lengths[len(lengths) * 98 // 100]

    def characters(self, row: int, remarks: Mapping[int, str]) -> int:
        """The length of a row's line, with its tag and its remark."""
        text, tag, remark = self.listing.instructions[row].text, self.tags.get(row), remarks.get(row)
        return indent(text) + len(text) + (len(tag) + 1 if tag else 0) + (len(remark) + 4 if remark else 0)

    def widths(self, remarks: Mapping[int, str]) -> tuple[int, int]:
        """Of a usual line and of the longest."""
        return self.usual, max([self.longest, *(self.characters(row, remarks) for row in remarks)])


class ListingLayout(TextLayout):
    """One function, ready to paint: its lines, branch arrows, widths, colours and overlays."""

    def __init__(self, study: Study, columns: Collection[str] = ()) -> None:
        analysis = study.analysis
        super().__init__(analysis.listing, _tags(study))
        self.study = study  # the window puts another of the same analysis in its place
        self.analysis, self.lanes, self.doubts = analysis, analysis.lanes, analysis.doubts
        self.groups = self.lanes.groups  # those that are painted
        if (padding := analysis.flow.padding) is not None:
            self.padding = analysis.flow.blocks[padding].start
        _ = analysis.loops  # so the loops are named before a view asks
        self.gutter = Gutter(analysis.flow, self.lines)
        # For the overview: the first row of each run of rows, and the general registers that are live in it.
        self.bins = np.flatnonzero(
            np.diff(np.arange(len(self.listing)) * _BINS // len(self.listing), prepend=-1)
        )
        general = self.lanes.cells[:, : len(self.lanes.groups[0].lanes)]
        self.live_by_bin = np.array(
            [each.any(axis=0) for each in paced(np.split(general, self.bins[1:]), 32)]
        )
        self.pressure = measured(LIVE, study)  # colours the lanes of the general registers
        self.heat: NDArray[np.uint8] = (self.pressure.heat * (HEAT_LEVELS - 1)).astype(np.uint8)
        self._measured: dict[Overlay, Values] = {}
        self.measure(columns)
        # Whether each lane has had an odd number of writes before every 256th row.
        parts = [np.bitwise_xor.reduce(general[at : at + _STRIDE]) for at in range(0, len(general), _STRIDE)]
        self._flips = np.bitwise_xor.accumulate([np.zeros_like(parts[0]), *parts])
        self.has_kinds = len(self.listing) <= _KINDS_AT_ONCE or analysis.has_kinds
        if self.has_kinds:
            self.compute_kinds()

    def with_lines(self, lines: Lines) -> "ListingLayout":
        """For painters that leave rows out. It shares the overlays, but keeps the study that it has now."""
        other = copy.copy(self)
        other.lines, other.gutter = lines, self.gutter and self.gutter.beside(lines)
        return other

    @cached_property
    def writes(self) -> NDArray[np.int64]:
        """Each written cell as lane × rows + row, sorted, after a -1. A job reads it first."""
        count, lanes = self.lanes.cells.shape
        found = []
        for start in range(0, count, _WRITES_AT_ONCE):
            at = np.flatnonzero(self.lanes.cells[start : start + _WRITES_AT_ONCE] & WRITE != 0)
            found.append(at % lanes * count + at // lanes + start)
        return np.sort(np.concatenate([[-1], *found]))

    def outside(
        self, sliced: NDArray[np.bool_], rows: NDArray[np.int64], lanes: Sequence[int]
    ) -> NDArray[np.bool_]:
        """The cells that a slice does not mark, and whose bar does not start in one of its rows."""
        first = np.array(lanes)[:, None] * len(sliced)
        last = self.writes[np.searchsorted(self.writes, first + rows, "right") - 1]
        held = ((last >= first) & sliced[last % len(sliced)]).T
        marked = self.lanes.cells[rows][:, lanes] & (READ | WRITE) != 0
        return np.asarray(~(held | marked & sliced[rows, None]))

    def compute_kinds(self) -> None:
        """Not for the GUI thread."""
        _ = self.analysis.kinds, self.analysis.origins
        self.has_kinds = True

    def group_levels(self, rows: NDArray[np.int64], theme: Theme) -> NDArray[np.uint8]:
        kinds, causes = self.analysis.kinds.at(
            rows, self.lanes.cells[rows, : len(self.lanes.groups[0].lanes)]
        )
        levels: NDArray[np.uint8] = cells.value_levels(theme)[kinds, self.analysis.origins[causes] % 6]
        return levels

    def alternation(self, rows: NDArray[np.int64]) -> NDArray[np.uint8]:
        """1 in every other value of a general register, and the opposite in its neighbours."""
        if len(gaps := np.flatnonzero(np.diff(rows) > _STRIDE)):  # rows are hidden
            return np.concatenate([self.alternation(run) for run in np.split(rows, gaps + 1)])
        start, count = int(rows[0]) // _STRIDE * _STRIDE, self._flips.shape[1]
        since = np.bitwise_xor.accumulate(self.lanes.cells[start : rows[-1] + 1, :count])
        flips = (since[rows - start] ^ self._flips[start // _STRIDE]) & WRITE != 0
        return np.asarray(flips ^ (np.arange(count) % 2 == 1), np.uint8)

    def lacking(self, columns: Collection[str]) -> set[Overlay]:
        """The overlays that `measure` has yet to compute for this choice of columns."""
        places = (Place.LISTING, Place.OVERVIEW, Place.OUTLINE)
        fresh = {
            each
            for each, values in list(self._measured.items())
            if values.version == each.version(self.study)
        }
        return {each for place in places for each in registry.shown(place, columns)} - fresh

    def measure(self, columns: Collection[str]) -> None:
        """Not for the GUI thread."""
        for overlay in self.lacking(columns):
            self._measured[overlay] = measured(overlay, self.study)

    def overlays(self, place: Place, columns: Collection[str] = ()) -> list[Values]:
        """Those that the place shows, as far as they are measured. Never computes."""
        return [self._measured[each] for each in registry.shown(place, columns) if each in self._measured]

    @cached_property
    def next_use_levels(self) -> NDArray[np.uint8]:
        """For the general registers. Each colour takes an equal share of the live cells."""
        distances = next_use.distances(self.lanes, self.analysis.flow)
        step = len(distances) // _BINS + 1
        is_live = self.lanes.cells[::step, : distances.shape[1]] != 0
        counts = np.bincount(distances[::step][is_live], minlength=next_use.FAR + 1)
        nearer = (np.cumsum(counts) - counts) / max(1, counts.sum())
        levels: NDArray[np.uint8] = (nearer * HEAT_LEVELS).clip(0, HEAT_LEVELS - 1).astype(np.uint8)
        return levels[distances]
