"""Where threads wait for each other: in a warp, in a block, and in a cluster."""

import numpy as np

from sassview.analysis.emulation.state import State
from sassview.sass import registers
from sassview.sass.numbers import lanes
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.tree import Op
from sassview.sass.semantics.types import PRED, U32

_BARRIERS = 16
NOWHERE, WARP_SYNC, CLUSTER = (
    -1,
    -2,
    -3,
)  # a block's barrier has its number, and a convergence barrier its bit


class Meetings:
    """`release` says which of the waiting threads may go on."""

    def __init__(self, state: State) -> None:
        self._state, threads = state, len(state.numbers)
        self.waits_at = np.full(threads, NOWHERE)
        self._lanes = np.zeros(threads, np.uint32)  # for which a thread waits at WARPSYNC
        self._exclusive = np.zeros(threads, bool)
        shape = int(state.block_of[-1]) + 1, _BARRIERS
        self._arrived, self._expected, self._true = (np.zeros(shape, np.int64) for _ in range(3))
        self._reductions = np.full(threads, "", "U4")
        self._cluster_arrivals = np.zeros(threads, np.int64)

    def wait_in_warp(self, threads: Array, at: int, mask: Array, exclusive: bool) -> None:
        self.waits_at[threads], self._exclusive[threads] = at, exclusive
        self._lanes = np.where(threads, mask, self._lanes)

    def leave(self, threads: Array, barrier: int) -> None:
        """Each thread has its own copy of a convergence barrier."""
        held = self._state.held
        held[barrier] = held[barrier] & ~np.repeat(lanes.ballot(threads), WARP)

    def arrive_in_block(
        self, barrier: Array, count: Array, waits: bool, test: Array = None, reduction: str = ""
    ) -> None:
        """A warp counts in full, once all of its lanes that live have come."""
        state, threads = self._state, np.flatnonzero(self._state.active)
        where = state.block_of[threads], state.of(threads, barrier)
        alive = np.repeat(state.alive.reshape(-1, WARP).sum(1), WARP)[threads]
        first = np.repeat(state.alive.reshape(-1, WARP).argmax(1), WARP)[threads] == threads % WARP
        np.add.at(self._arrived, where, 1 + first * (WARP - alive))
        self._expected[where] = state.of(threads, count)
        if test is not None:
            np.add.at(self._true, where, state.of(threads, test))
        if waits:
            self.waits_at[threads], self._reductions[threads] = where[1], reduction

    def arrive_in_cluster(self) -> None:
        self._cluster_arrivals += self._state.active

    def _in_warps(self, at: int, idle: bool) -> Array:
        state, here = self._state, self.waits_at == at
        wanted = self._lanes if at == WARP_SYNC else state.held[at]
        # In a recursion, lanes wait at one row for different meetings. Their masks tell those apart.
        free = here & (wanted & np.repeat(lanes.ballot(state.alive), WARP) & ~lanes.match(here, wanted) == 0)
        # Groups that must not run together leave one at a time, when nothing else can run.
        first = np.repeat(state.numbers[::WARP] + free.reshape(-1, WARP).argmax(1), WARP)
        others = free & self._exclusive & (self._lanes != self._lanes[first])
        return free & ~others if idle else free & np.repeat(lanes.ballot(others) == 0, WARP)

    def _in_blocks(self) -> Array:
        state = self._state
        warps = (lanes.ballot(state.alive) != 0).reshape(len(self._arrived), -1).sum(1)
        expected = np.where(self._expected, self._expected, WARP * warps[:, None])
        full = (self._arrived >= expected) & (self._arrived > 0)
        where = state.block_of, self.waits_at.clip(0, _BARRIERS - 1)
        free = (self.waits_at == where[1]) & full[where]
        if (reducing := free & (self._reductions != "")).any():
            waiting = np.zeros_like(self._true)
            np.add.at(waiting, where, reducing)
            true = self._true[where]
            results = {
                U32: true.astype(np.uint32),
                PRED: np.where(self._reductions == "and", true == waiting[where], true > 0),
            }
            for kind, value in results.items():
                name = f"{Op.BARRIER_RESULT} {kind}"
                state.held[name] = np.where(reducing, value, state.held.get(name, value))
        self._arrived[full], self._true[full] = np.maximum(0, self._arrived - expected)[full], 0
        return free

    def _in_clusters(self) -> Array:
        state, size = self._state, self._state.setup.cluster * self._state.block_threads
        least = np.where(state.alive, self._cluster_arrivals, np.iinfo(np.int64).max).reshape(-1, size).min(1)
        return (self.waits_at == CLUSTER) & (np.repeat(least, size) >= self._cluster_arrivals)

    def release(self, idle: bool) -> Array:
        free = self._in_blocks() | self._in_clusters()
        for at in np.unique(self.waits_at).tolist():
            if at == WARP_SYNC or at >= registers.BARRIER.base:
                free |= self._in_warps(at, idle)
        self.waits_at[free] = NOWHERE
        return free
