"""Happens-before within a cluster. A warp has a vector clock, and a thread its last meeting of lanes."""

from collections.abc import Hashable

import numpy as np

from sassview.analysis.emulation.hazards import THREAD_BITS
from sassview.analysis.emulation.observer import CLUSTER_BARRIER
from sassview.analysis.emulation.state import State
from sassview.analysis.hazards import records
from sassview.analysis.hazards.records import Events
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP

# A clock has four planes: what has happened before, and how much of that some fence has covered since.
KNOWN, PROXY_FENCED, BLOCK_FENCED, GPU_FENCED = range(4)
_MOST_SLOTS, _SLOTS_AT_ONCE = 512, 8


class Clocks:
    """A column is a warp of the cluster, or a slot. It covers the accesses before its time."""

    def __init__(self, state: State, events: Events) -> None:
        self._state, self._events = state, events
        self._block_warps, self._blocks = state.block_threads // WARP, state.setup.cluster_blocks
        self.cluster_warps = self._block_warps * self._blocks
        self._slots: dict[Hashable, int] = {}
        self._columns = self.cluster_warps

    def _zeros(self, count: int) -> Array:
        return np.zeros((count, GPU_FENCED + 1, self._columns), np.int32)

    def begin(self) -> None:
        threads = len(self._state.numbers)
        self.of_warps, self.met = self._zeros(threads // WARP), np.zeros(threads, np.int32)
        self._of_barriers: dict[int, Array] = {}  # by block, or by cluster
        self._of_mbarriers: dict[int, Array] = {}  # what has arrived, and what had when the last phase ended

    def slot(self, key: Hashable) -> int:
        slot = self._slots.setdefault(key, len(self._slots) % _MOST_SLOTS)
        if self.cluster_warps + slot >= self._columns:
            self._columns, wider = self._columns + _SLOTS_AT_ONCE, ((0, 0), (0, 0), (0, _SLOTS_AT_ONCE))
            self.of_warps = np.pad(self.of_warps, wider)
            for table in (self._of_barriers, self._of_mbarriers):
                table.update({at: np.pad(each, wider) for at, each in table.items()})
        return slot

    def _stamped(self, warps: Array) -> Array:
        clocks = self.of_warps[warps]
        clocks[np.arange(len(warps)), KNOWN, warps % self.cluster_warps] = self._events.now
        return clocks

    def fence(self, warps: Array, *planes: int) -> None:
        known = self._stamped(warps)[:, KNOWN]
        for plane in planes:
            self.of_warps[warps, plane] = known

    def span(self, barrier: int) -> int:
        """The warps that share it."""
        return self.cluster_warps if barrier == CLUSTER_BARRIER else self._block_warps

    def arrive(self, warps: Array, barrier: int) -> None:
        span, clocks = self.span(barrier), self._stamped(warps)
        if barrier not in self._of_barriers:
            self._of_barriers[barrier] = self._zeros(len(self.of_warps) // span)
        table = self._of_barriers[barrier]
        if len(warps) == len(self.of_warps):
            np.maximum(table, clocks.reshape(len(table), span, *table.shape[1:]).max(1), out=table)
            return
        owners, starts = np.unique(warps // span, return_index=True)
        table[owners] = np.maximum(table[owners], np.maximum.reduceat(clocks, starts))

    def depart(self, warps: Array, barrier: int) -> None:
        if barrier in self._of_barriers:
            learnt = self._of_barriers[barrier][warps // self.span(barrier)]
            self.of_warps[warps] = np.maximum(self.of_warps[warps], learnt)

    def _mbarrier(self, at: int) -> Array:
        if at not in self._of_mbarriers:
            self._of_mbarriers[at] = self._zeros(2)
        return self._of_mbarriers[at]

    @property
    def mbarriers(self) -> list[int]:
        return list(self._of_mbarriers)

    def arrive_at_mbarrier(self, warps: Array, at: int) -> None:
        arrived = self._mbarrier(at)[0]
        np.maximum(arrived, self._stamped(warps).max(0), out=arrived)

    def deliver(self, slot: int, at: int) -> None:
        self._mbarrier(at)[0, KNOWN, self.cluster_warps + slot] = self._events.now

    def end_phase(self, at: int) -> None:
        self._mbarrier(at)[1] = self._mbarrier(at)[0]

    def pass_mbarrier(self, warps: Array, at: int) -> None:
        self.of_warps[warps] = np.maximum(self.of_warps[warps], self._mbarrier(at)[1])

    def places(self, found: Array) -> tuple[Array, Array]:
        """The cluster of each record, counted through the grid, and its column there."""
        block, low = (found & records.THREAD) >> THREAD_BITS, found & records.IN_BLOCK
        cluster, column = block, low >> 5
        if self._blocks > 1:
            cluster, column = block // self._blocks, block % self._blocks * self._block_warps + column
        if self._slots:
            column = np.where(found & records.WAY == records.BY_SLOT, self.cluster_warps + low, column)
        return cluster, column

    def cluster_of(self, warps: Array) -> Array:
        return warps // self.cluster_warps + self._state.blocks.start // self._blocks

    def cover(self, found: Array, threads: Array, plane: int = KNOWN) -> Array:
        """Whether each record is of the thread's cluster, and earlier than what its warp's clock has."""
        (cluster, column), warps = self.places(found), threads >> 5
        times = self.of_warps.ravel()[(warps * (GPU_FENCED + 1) + plane) * self._columns + column]
        is_done = found & records.WAY != records.PENDING
        return (times > found >> records.EVENT_SHIFT) & (cluster == self.cluster_of(warps)) & is_done

    def have_met(self, found: Array, threads: Array) -> Array:
        """Whether each record is of the thread's warp, and both lanes have synchronised since."""
        difference, event = (found ^ self._state.ids[threads]) & records.WHO, found >> records.EVENT_SHIFT
        other = threads ^ difference & WARP - 1
        return (difference < WARP) & (self.met[threads] > event) & (self.met[other] > event)
