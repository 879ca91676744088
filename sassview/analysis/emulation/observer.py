"""What a run tells whoever checks it. Threads and warps are numbered within their wave."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.effects import Space

Step = Callable[[], None]
CLUSTER_BARRIER = 16  # it follows a block's own


class Access(NamedTuple):
    """`size` bytes at each of some places in `Memory.bytes`, and the thread of each."""

    threads: Array
    at: Array
    size: int
    space: Space  # generic if they lie in several, or some are out of bounds

    def part(self, chosen: Array) -> "Access":
        return self._replace(threads=self.threads[chosen], at=self.at[chosen])


class Manner(Enum):
    """How memory is accessed."""

    PLAIN = auto()
    STRONG = auto()  # volatile, or with a scope
    ATOMIC = auto()
    COPY = auto()  # by cp.async, until its group is waited for
    BULK = auto()  # by the copy engine, likewise
    ENGINE = auto()  # by the copy engine, at a time that nobody waits for
    PRODUCT = auto()  # by wgmma


class Observer:
    """This one ignores everything."""

    def begin(self) -> None:
        """A wave starts."""

    def end(self) -> None:
        """All of its threads have exited."""

    def wrapped(self, row: int, step: Step) -> Step:
        return step

    def read(self, access: Access, manner: Manner) -> None:
        """It is about to happen, as is each write."""

    def write(self, access: Access, manner: Manner, data: Callable[[], Array] | None = None) -> None:
        """`data` gives a row of bytes for each place."""

    def deliver(self, access: Access, barrier: int) -> None:
        """A write that is complete when the phase of an mbarrier is."""

    def arrive(self, warps: Array, barrier: int) -> None:
        """At a barrier of their block, or of their cluster."""

    def depart(self, threads: Array, barrier: int, rows: Array, whole: bool) -> None:
        """`rows` has where each thread waits. A `whole` barrier is for all that have not exited."""

    def meet_in_warp(self, threads: Array) -> None:
        """They are a mask."""

    def arrive_at_mbarrier(self, access: Access, after_copies: bool) -> None:
        """With `after_copies`, the arrival stands for the warp's earlier cp.async."""

    def end_phase(self, barrier: int) -> None:
        """Of the mbarrier at that place."""

    def pass_mbarrier(self, access: Access) -> None:
        """These threads have seen that its phase is over."""
