"""An access to one unit of memory, as one integer: when, in what way, and by whom. Zero is none."""

from array import array

from sassview.analysis.emulation.hazards import THREAD_BITS
from sassview.analysis.emulation.setup import StoppedError
from sassview.sass.numbers.formats import Array

_WAY_SHIFT, EVENT_SHIFT = 34, 36
THREAD, IN_BLOCK = (1 << _WAY_SHIFT) - 1, (1 << THREAD_BITS) - 1
STRONG = 1 << _WAY_SHIFT
PENDING = 2 << _WAY_SHIFT  # in a group that its warp has not waited for
BY_SLOT = 3 << _WAY_SHIFT  # in place of a thread, it has the column of an mbarrier or of a warpgroup
WAY = 3 << _WAY_SHIFT
WHO = THREAD | PENDING  # background work is never the thread's own


class Events:
    """Numbers the accesses of a run. That number is the time of every clock."""

    def __init__(self) -> None:
        self._rows = array("i", [0])

    @property
    def now(self) -> int:
        """Later than every access so far."""
        return len(self._rows)

    def new(self, row: int) -> int:
        """The part of a record that says when."""
        if self.now >> 63 - EVENT_SHIFT:
            raise StoppedError("The launch is too long to be checked. Make it smaller, or use --no-checks.")
        self._rows.append(row)
        return self.now - 1 << EVENT_SHIFT

    def row(self, record: Array) -> int:
        return self._rows[int(record) >> EVENT_SHIFT]
