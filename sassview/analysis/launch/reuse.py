"""How often the accesses of a few blocks find their data in a cache, by the bytes between two uses."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sassview.analysis.launch.trace import Touch, Trace, Way
from sassview.analysis.memory.counting import LINE, SECTOR
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP

_WARP_BITS, _MOST_MOMENTS = 8, 400


class Uses:
    """Each sector that each warp touches, in the order of time, and within an access by address.

    The accesses of a basic block count as one moment, unless they are taken `singly`.
    """

    def __init__(self, trace: Trace, touches: Sequence[Touch], rows: int, singly: bool = False) -> None:
        keys = [np.unique(each.addresses // SECTOR << _WARP_BITS | each.threads // WARP) for each in touches]
        self.touch, joined = np.arange(len(keys)).repeat(list(map(len, keys))), np.concatenate(keys)
        self.sector, self.warp, self._rows = joined >> _WARP_BITS, joined & (1 << _WARP_BITS) - 1, rows
        visits = np.array([each.visit for each in touches])
        self._trace, self._visits = trace, visits[self.touch]
        self.row, self.weight = (
            np.array([each.row for each in touches])[self.touch],
            trace.weights[self._visits, self.warp],
        )
        moments = np.arange(len(visits)) if singly else np.unique(visits, return_inverse=True)[1]
        moments = (moments * min(1, _MOST_MOMENTS / (moments[-1] + 1))).astype(np.int64)
        self._moment, self._visit_at = moments[self.touch], visits[np.unique(moments, True)[1]]
        self._befores: dict[int, tuple[Array, Array]] = {}
        self.writes = np.array([each.way in (Way.WRITE, Way.ATOMIC) for each in touches])[self.touch]
        self.bypasses = np.array([each.way is not Way.READ for each in touches])[self.touch]

    def is_first(self, unit: int, among: Array | None = None) -> Array:
        """Whether it is its access's first in so many bytes."""
        at = np.arange(len(self.touch)) if among is None else np.flatnonzero(among)
        units, touch, found = (
            self.sector[at] // (unit // SECTOR),
            self.touch[at],
            np.zeros(len(self.touch), bool),
        )
        found[at] = (np.diff(units, prepend=-1) != 0) | (np.diff(touch, prepend=-1) != 0)
        return found

    def _before(self, unit: int) -> tuple[Array, Array]:
        """Those that are first in their unit, and the moment of its last use, or -1."""
        if unit in self._befores:
            return self._befores[unit]
        first = np.flatnonzero(self.is_first(unit))
        order = first[np.argsort(self.sector[first] // (unit // SECTOR), kind="stable")]
        units, last = self.sector[order] // (unit // SECTOR), np.full(len(self.touch), -1)
        last[order[1:]] = np.where(units[1:] == units[:-1], self._moment[order[:-1]], -1)
        return self._befores.setdefault(unit, (first, last[first]))

    def is_new(self, unit: int) -> Array:
        """Whether it is the very first in so many bytes."""
        (first, last), found = self._before(unit), np.zeros(len(self.touch), bool)
        found[first] = last < 0
        return found

    def distances(self, unit: int, room: int) -> Array:
        """The bytes used since each one's unit was, where each takes `room`. Infinite if it is new."""
        (counted, since), (first, last) = self._before(room), self._before(unit)
        size, now, then = len(self._visit_at), self._moment[first], np.maximum(0, last)
        cells, own = (since + 1) * size + self._moment[counted], np.full(len(first), np.inf)
        # What was skipped of a loop does not lie between two uses inside it.
        stays = {gap.stay for gap in self._trace.gaps}
        for depth in sorted({0, *(each.depth for each in stays)}):
            which = np.full(size, -1 if depth else 0)
            for number, stay in enumerate(each for each in stays if each.depth == depth):
                which[(self._visit_at >= stay.first) & (self._visit_at < stay.end)] = number
            weights = self._trace.weights_within(depth)[self._visits[counted], self.warp[counted]]
            # [p + 1, m]: what has been used up to the moment m, and had last been used by the moment p.
            table = (
                np.bincount(cells, weights * room, (size + 1) * size)
                .reshape(size + 1, size)
                .cumsum(0)
                .cumsum(1)
            )
            inside = (last >= 0) & (which[now] == which[then]) & (which[now] >= 0)
            own = np.where(inside, table[last + 1, now] - table[last + 1, then], own)
        leads = np.zeros(len(self.touch), np.int64)
        leads[first] = 1
        return own[leads.cumsum() - 1]

    def by_row(self, values: Array) -> Array:
        return np.bincount(self.row, self.weight * values, self._rows)

    def share(self, values: Array, of: Array | float = 1.0) -> Array:
        """By row. It is 1 for a row that these blocks do not run."""
        whole = self.by_row(of)
        return np.divide(self.by_row(values), whole, out=np.ones(self._rows), where=whole > 0)

    def share_of_requests(self, chances: Array) -> Array:
        """By row, those in which any sector has this fate."""
        _, first, which = np.unique(self.touch << _WARP_BITS | self.warp, True, True)
        some, leads = np.zeros(len(chances)), np.zeros(len(chances))
        some[first], leads[first] = np.minimum(1, np.bincount(which, chances)), 1
        return self.share(some, leads)


class InL1(NamedTuple):
    """By row, as shares of its sectors, its lines or its requests."""

    sectors: Array  # that go on to L2
    new: Array  # of those, the ones that this multiprocessor has not had before
    lines: Array
    waits: Array


def in_l1(uses: Uses, misses: Callable[[Array], Array]) -> InL1:
    """`misses` gives the chance for a distance. Warps that ask for one sector at once share a fetch."""
    distances = uses.distances(SECTOR, LINE)
    chances = np.where(uses.bypasses, 1, misses(distances))
    fetched = np.where(uses.writes, 1, chances * uses.is_first(SECTOR))
    new = fetched * np.isinf(distances) * ~uses.bypasses
    lines = uses.share(fetched * uses.is_first(LINE, fetched > 0))
    return InL1(uses.share(fetched), uses.share(new), lines, uses.share_of_requests(chances))
