"""Who last wrote each unit of a memory, and who has read it."""

import numpy as np

from sassview.analysis.emulation.observer import Access
from sassview.analysis.hazards import records
from sassview.sass.numbers.formats import Array

# Besides the last reader, it keeps an earlier one of that warp, one of that block, and one of another block.
_DISTANCES = np.array([1, 32, records.IN_BLOCK + 1])
WRITERS, LAST_READERS, _PLANES = 0, 1, 5


class Shadow:
    """A unit is as large as the smallest access so far, and at most a word. Untouched units cost nothing."""

    def __init__(self, start: int) -> None:
        self.start, self.shift, self._end = start, 2, start
        self.planes = [np.zeros(0, np.int64) for _ in range(_PLANES)]
        self.used = {WRITERS}

    def clear(self) -> None:
        for number in self.used:
            self.planes[number].fill(0)
        self.used = {WRITERS}

    def _remake(self, end: int, shift: int) -> None:
        finer = 1 << self.shift - shift
        for number, old in enumerate(self.planes):
            self.planes[number] = new = np.zeros(end - self.start >> shift, np.int64)
            if number in self.used:
                set_ = old.nonzero()[0]
                new.reshape(-1, finer)[set_] = old[set_, None]
        self._end, self.shift = end, shift

    def units(self, access: Access, end: int) -> tuple[Array, int]:
        """The units of an access, and how many each of its places has. `end` is that of the memory."""
        if end > self._end or access.size < 1 << self.shift:
            self._remake(end, min(self.shift, access.size.bit_length() - 1))
        first, count = access.at - self.start >> self.shift, access.size >> self.shift
        return first if count == 1 else (first[:, None] + np.arange(count)).ravel(), count

    def add_readers(self, units: Array, own: Array) -> None:
        last = self.planes[LAST_READERS]
        earlier = last[units] if LAST_READERS in self.used else None
        self.used.add(LAST_READERS)
        last[units] = own
        kept = last[units]
        if earlier is not None and np.count_nonzero(earlier):
            self._keep(units, earlier, ((earlier ^ kept) & records.WHO) * (earlier != 0))
        self._keep(units, own, own ^ kept)

    def _keep(self, units: Array, others: Array, difference: Array) -> None:
        if not len(some := difference.nonzero()[0]):
            return
        difference = difference[some]
        near, far = _DISTANCES.searchsorted([difference.min(), difference.max()], "right").tolist()
        distances = _DISTANCES.searchsorted(difference, "right") if near != far else None
        for distance in range(near, far + 1):
            chosen = some if distances is None else some[distances == distance]
            self.planes[LAST_READERS + distance][units[chosen]] = others[chosen]
            self.used.add(LAST_READERS + distance)

    def replace(self, units: Array, old: Array, new: Array, writes: bool) -> None:
        for number in [WRITERS] if writes else self.used - {WRITERS}:
            same = self.planes[number][units] == old
            self.planes[number][units[same]] = new[same]
