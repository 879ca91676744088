"""Where threads wait for each other: in a warp, in a block, and in a cluster."""

from dataclasses import dataclass

import numpy as np

from sassview.analysis.emulation.hazards import Kind, Words, sentence
from sassview.analysis.emulation.observer import CLUSTER_BARRIER
from sassview.analysis.emulation.state import State, Threads
from sassview.sass import registers
from sassview.sass.numbers import lanes
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.tree import Op
from sassview.sass.semantics.types import PRED, U32

# Where a thread waits: a block's barrier has its number, and a convergence barrier its bit.
NOWHERE, WARP_SYNC = -1, -2


@dataclass
class Count:
    """One numbered barrier of all blocks. A warp has come when all of its lanes that live have."""

    lanes: Array  # by warp, those that have come before the others
    warps: Array  # by block
    expected: Array  # threads, by block; 0 for all that live
    true: Array  # of a reduction
    reduction: str = ""

    @property
    def has_any(self) -> bool:
        return bool(np.count_nonzero(self.lanes) or np.count_nonzero(self.warps))


def check_mask(state: State, threads: Threads, mask: Array) -> None:
    if len(outside := np.flatnonzero(threads.mask & (mask & state.held["SR_EQMASK"] == 0))):
        message = (
            f"{sentence(state.who(outside[0]))} synchronises with the mask "
            f"{int(state.of(outside, mask)[0]):#010x}, which leaves out its own lane."
        )
        fix = "Name in the mask exactly the lanes that come here."
        state.report(Kind.DIVERGENT_BARRIER, outside, Words(message, fix))


class Meetings:
    """`release` says which of the waiting threads may go on."""

    def __init__(self, state: State) -> None:
        self._state, threads = state, len(state.numbers)
        self.waits_at, self.rows = np.full(threads, NOWHERE, np.int16), np.zeros(threads, np.int64)
        self.masks = np.zeros(threads, np.uint32)  # for which lanes a thread waits at WARPSYNC
        self.counts: dict[int, Count] = {}
        self._exclusive = np.zeros(threads, bool)
        self._cluster_arrivals = np.zeros(threads, np.int64)
        self._open: dict[int, None] = {}  # where some thread waits, or has arrived

    def _park(self, threads: Array, at: int) -> None:
        self.waits_at[threads], self.rows[threads], self._open[at] = at, self._state.row, None
        self._state.parked = self._state.parked | threads

    def wait_in_warp(self, threads: Threads, at: int, mask: Array, exclusive: bool) -> bool:
        """False if all are there already, and nobody need wait."""
        state = self._state
        if at == WARP_SYNC:
            check_mask(state, threads, mask)
        together = threads.count == state.alive.count or not np.count_nonzero(
            (threads.ballots != state.alive.ballots) & (threads.ballots != 0)
        )
        if together and not (exclusive and len(mask) > 1):
            if at == WARP_SYNC:
                state.observer.meet_in_warp(threads.mask)
            return False
        self._park(threads.mask, at)
        self._exclusive[threads.mask], self.masks = exclusive, np.where(threads.mask, mask, self.masks)
        return True

    def leave(self, threads: Array, barrier: int) -> None:
        """Each thread has its own copy of a convergence barrier."""
        held = self._state.held
        held[barrier] = held[barrier] & ~lanes.ballot(threads).repeat(WARP)

    def pass_together(self, barriers: Array, expected: Array) -> bool:
        """True if every thread is at a barrier for whole blocks, so that none need wait."""
        state, number = self._state, barriers.item(0)
        is_plain = len(barriers) == len(expected) == 1 and not expected[0]
        if not (is_plain and state.everyone) or (number in self.counts and self.counts[number].has_any):
            return False
        self.rows.fill(state.row)
        state.observer.arrive(state.chosen.warps, number)
        state.observer.depart(state.active, number, self.rows, True)
        return True

    def arrive_in_block(
        self, barriers: Array, expected: Array, waits: bool, test: Array = None, reduction: str = ""
    ) -> None:
        state, blocks = self._state, len(self._state.blocks)
        numbers = barriers if len(barriers) == 1 else np.unique(barriers[state.active])
        for number in numbers.tolist():
            own = state.chosen if len(numbers) == 1 else Threads(state.active & (barriers == number))
            if number not in self.counts:
                self.counts[number] = Count(0 * own.ballots, *np.zeros((3, blocks), np.int64))
            count = self.counts[number]
            count.lanes, self._open[number] = count.lanes | own.ballots, None
            count.expected[state.block_of[own.leaders]] = state.of(own.leaders, expected)
            if test is not None:
                count.true += (own.mask & test).reshape(blocks, -1).sum(1)
                count.reduction = reduction
            state.observer.arrive(own.warps, number)
            if waits:
                self._park(own.mask, number)

    def arrive_in_cluster(self) -> None:
        self._cluster_arrivals += self._state.active
        self._state.observer.arrive(self._state.chosen.warps, CLUSTER_BARRIER)

    def wait_in_cluster(self) -> None:
        self._park(self._state.active, CLUSTER_BARRIER)

    def _in_warps(self, at: int, here: Array, idle: bool) -> Array:
        state = self._state
        wanted = self.masks if at == WARP_SYNC else state.held[at]
        awaited = wanted & state.alive.ballots.repeat(WARP)
        free = here & (awaited & ~lanes.ballot(here).repeat(WARP) == 0)
        if not np.count_nonzero(free):
            return free
        first = Threads(free).by_warp[0]
        if len(wanted) > 1 and np.count_nonzero(free & (wanted != wanted[first])):
            # In a recursion, lanes wait at one row for different meetings. Their masks tell those apart.
            free = here & (awaited & ~lanes.match(here, wanted) == 0)
            # Groups that must not run together leave one at a time, when nothing else can run.
            others = free & self._exclusive & (self.masks != self.masks[Threads(free).by_warp[0]])
            free = free & ~others if idle else free & (lanes.ballot(others) == 0).repeat(WARP)
        if at == WARP_SYNC:
            state.observer.meet_in_warp(free)
        return free

    def expected(self, number: int) -> Array:
        """In warps, by block."""
        count, alive = self.counts[number], self._state.alive.ballots.reshape(len(self._state.blocks), -1)
        return np.where(count.expected, count.expected // WARP, np.count_nonzero(alive, 1))

    def _in_blocks(self, number: int, here: Array) -> Array:
        state, count = self._state, self.counts[number]
        come = (count.lanes != 0) & (state.alive.ballots & ~count.lanes == 0)
        count.warps += come.reshape(len(count.warps), -1).sum(1)
        count.lanes = count.lanes * ~come
        expected = self.expected(number)
        full = (count.warps >= expected) & (count.warps > 0)
        free = here & full.repeat(state.block_threads)
        if not np.count_nonzero(full):
            return free
        if np.count_nonzero(count.lanes):
            free &= (count.lanes == 0).repeat(WARP)
        if count.reduction:
            true, waiting = count.true[state.block_of], free.reshape(len(full), -1).sum(1)[state.block_of]
            results = {
                U32: true.astype(np.uint32),
                PRED: true == waiting if count.reduction == "and" else true > 0,
            }
            for kind, value in results.items():
                name = f"{Op.BARRIER_RESULT} {kind}"
                state.held[name] = np.where(free, value, state.held.get(name, value))
        count.warps[full], count.true[full] = (count.warps % np.maximum(1, expected))[full], 0
        state.observer.depart(free, number, self.rows, not np.count_nonzero(count.expected[full]))
        return free

    def behind_in_cluster(self, thread: int) -> Array:
        """The threads for which one waits at the cluster's barrier."""
        state, size = self._state, self._state.setup.cluster_blocks * self._state.block_threads
        behind = state.alive.mask & (self._cluster_arrivals < self._cluster_arrivals[thread])
        return np.flatnonzero(behind & (state.numbers // size == thread // size))

    def _in_clusters(self, here: Array) -> Array:
        state, size = self._state, self._state.setup.cluster_blocks * self._state.block_threads
        arrivals = np.where(state.alive.mask, self._cluster_arrivals, np.iinfo(np.int64).max)
        free = here & (arrivals.reshape(-1, size).min(1).repeat(size) >= self._cluster_arrivals)
        if np.count_nonzero(free):
            state.observer.depart(free, CLUSTER_BARRIER, self.rows, True)
        return free

    def _freed(self, free: Array) -> Array:
        self.waits_at[free], self._state.parked = NOWHERE, self._state.parked & ~free
        return free

    def release(self, idle: bool = False, only: int | None = None) -> Array | None:
        free = None
        for at in list(self._open) if only is None else [only]:
            here = self.waits_at == at
            if at == CLUSTER_BARRIER:
                own = self._in_clusters(here)
            else:
                own = self._in_blocks(at, here) if at in self.counts else self._in_warps(at, here, idle)
            count, pending = np.count_nonzero(own), at in self.counts and self.counts[at].lanes.any()
            if count == np.count_nonzero(here) and not pending:
                self._open.pop(at, None)
            if count:
                free = own if free is None else free | own
        return None if free is None else self._freed(free)

    def give_up_rejoining(self) -> Array | None:
        """A GPU lets lanes pass BSYNC when those that they wait for cannot come, as in a spin lock."""
        free = self.waits_at >= registers.BARRIER.base
        if not free.any():
            return None
        for barrier in np.unique(self.waits_at[free]).tolist():
            self.leave(self.waits_at == barrier, barrier)
        return self._freed(free)
