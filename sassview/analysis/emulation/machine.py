"""Runs all threads of a launch together. Those at the lowest row go next, so that parted paths meet again."""

from collections.abc import Callable

import numpy as np

from sassview.analysis.emulation import accesses, copies, mbarriers, meetings
from sassview.analysis.emulation.accesses import Step
from sassview.analysis.emulation.meetings import Meetings
from sassview.analysis.emulation.memory import StoppedError
from sassview.analysis.emulation.state import Setup, State
from sassview.sass.listing import Listing
from sassview.sass.numbers import formats, lanes
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics import build
from sassview.sass.semantics.effects import Async, Atomic, Barrier, Branch, Flow, Hint, Load, Set, Store, Sync
from sassview.sass.semantics.types import B64, S32
from sassview.toolchain.cancel import checkpoint

_TRIPS_PER_TURN = 16  # after so many, the threads in a loop let others run, which they may be waiting for
_ACCESSES: dict[type, Callable[..., Step]] = {
    Load: accesses.load,
    Store: accesses.store,
    Atomic: accesses.atomic,
    Async: copies.start,
}


class Machine:
    """One launch. Fill `state.memory`, call `run`, and read it."""

    def __init__(self, listing: Listing, setup: Setup) -> None:
        self.state = State(listing, setup)
        self.executed: set[int] = set()  # the rows that some thread has run
        self._meetings, self._steps = Meetings(self.state), dict[int, Step]()
        self._ready, self._yielding = {0: self.state.alive}, dict[int, Array]()  # threads, by their row
        self._resumes_at = np.zeros(len(self.state.numbers), np.int64)
        self._threads, self._trips = self.state.alive, 0

    def run(self, most_steps: int) -> None:
        with np.errstate(all="ignore"):
            for _ in range(most_steps):
                if not self._ready and not self._wake():
                    return
                row = min(self._ready)
                self._threads = self._ready.pop(row)
                try:
                    (self._steps.get(row) or self._compile(row))()
                except StoppedError as error:
                    raise StoppedError(f"At {self.state.listing.place(row)}: {error}") from None
                self._send(self._ready, row + 1, self._threads)
        raise StoppedError(f"The kernel has not finished after {most_steps:,} steps.")

    def _send(self, queue: dict[int, Array], row: int, threads: Array) -> None:
        if threads.any():
            queue[row] = queue[row] | threads if row in queue else threads

    def _release(self, idle: bool = False) -> None:
        free = self._meetings.release(idle)
        for row in np.unique(self._resumes_at[free]).tolist():
            self._send(self._ready, row, free & (self._resumes_at == row))

    def _wake(self) -> bool:
        checkpoint()
        self._ready, self._yielding = self._yielding, {}
        self._release(idle=True)
        if not self._ready and self.state.alive.any():
            raise StoppedError("Every thread that is left waits for another.")
        return bool(self._ready)

    def _compile(self, row: int) -> Step:
        state = self.state
        if row >= len(state.listing):
            raise StoppedError("A thread has run past the end of the function.")
        meaning = state.listing.instructions[row].meaning
        guard, steps = (
            None if meaning.guard == build.TRUE else state.compile(meaning.guard, row),
            list[Step](),
        )

        def step() -> None:
            state.active = self._threads
            state.active = state.active & guard(state) if guard else state.active
            if not guard or state.active.any():
                if row not in self.executed:
                    steps.extend(self._effects(row))
                    self.executed.add(row)
                for each in steps:
                    each()

        self._steps[row] = step
        return step

    def _effects(self, row: int) -> list[Step]:
        state, meaning = self.state, self.state.listing.instructions[row].meaning
        if meaning.unknown:
            raise StoppedError(f"sassview does not model {meaning.unknown}.")
        sets = [
            (each.target, state.compile(each.value, row)) for each in meaning.effects if isinstance(each, Set)
        ]

        def assign() -> None:
            for target, value in [(target, each(state)) for target, each in sets]:
                state.set(target, value)

        steps: list[Step] = [assign] if sets else []
        for effect in meaning.effects:
            if isinstance(effect, Branch):
                steps.append(self._branch(effect, row))
            elif isinstance(effect, Barrier):
                steps.append(self._barrier(effect, row))
            elif not isinstance(effect, Set | Hint):
                steps.append(_ACCESSES[type(effect)](state, effect, row))
        return steps

    def _branch(self, branch: Branch, row: int) -> Step:
        state = self.state
        when, target = state.compile(branch.when, row), branch.target and state.compile(branch.target, row)

        def step() -> None:
            taken = state.active & when(state)
            self._threads = self._threads & ~taken
            if branch.traps:
                raise StoppedError("A thread has trapped.")
            if not target:
                state.alive = state.alive & ~taken
                return
            addresses = target(state)
            for address in np.unique(state.of(taken, addresses)).tolist():
                if (reached := state.listing.row_at(address)) is None:
                    raise StoppedError(f"There is no instruction at {address:#x}.")
                repeats = reached <= row and branch.flow is Flow.JUMP
                self._trips += repeats
                queue = self._yielding if repeats and not self._trips % _TRIPS_PER_TURN else self._ready
                self._send(queue, reached, taken & (addresses == address))

        return step

    def _park(self, threads: Array, row: int) -> None:
        self._resumes_at[threads] = row + 1
        self._threads = self._threads & ~threads
        self._release()

    def _barrier(self, barrier: Barrier, row: int) -> Step:
        state = self.state
        inputs = {name: state.compile(each, row) for name, each in barrier.inputs.items()}
        address = state.compile(barrier.places[0].address, row) if barrier.places else None

        def step() -> None:
            values = {name: each(state) for name, each in inputs.items()}
            if address:
                self._at_mbarrier(barrier, address(state), values)
            else:
                self._meet(barrier, values, row)

        return step

    def _meet(self, barrier: Barrier, values: dict[str, Array], row: int) -> None:
        """Fences and waits for background work have nothing to wait for."""
        state, meeting, kind = self.state, self._meetings, barrier.kind
        threads = state.active & values.get("when", True)
        if kind is Sync.REJOIN_BEGIN:
            state.set(barrier.targets[0], np.repeat(lanes.ballot(threads), lanes.WARP), threads)
        elif kind is Sync.REJOIN_LEAVE:
            meeting.leave(threads, barrier.inputs["lanes"].detail)
        elif kind in (Sync.REJOIN, Sync.WARP):
            at = meetings.WARP_SYNC if kind is Sync.WARP else barrier.inputs["lanes"].detail
            meeting.wait_in_warp(threads, at, values["lanes"], "exclusive" in barrier.options)
            self._park(threads, row)
        elif kind in (Sync.BLOCK, Sync.BLOCK_ARRIVE):
            waits = kind is Sync.BLOCK
            meeting.arrive_in_block(
                values["barrier"], values["threads"], waits, values.get("test"), *barrier.options
            )
            self._park(threads & waits, row)
        elif kind is Sync.CLUSTER_ARRIVE:
            meeting.arrive_in_cluster()
        elif kind is Sync.CLUSTER_WAIT:
            meeting.waits_at[threads] = meetings.CLUSTER
            self._park(threads, row)
        elif kind is Sync.REGISTERS:
            state.set(barrier.targets[0], threads)

    def _at_mbarrier(self, barrier: Barrier, address: Array, values: dict[str, Array]) -> None:
        state, threads = self.state, np.flatnonzero(self.state.active)
        at, own = (
            state.locate(barrier.places[0], address, threads),
            {name: state.of(threads, each) for name, each in values.items()},
        )
        found = state.memory.read(at, B64)
        if barrier.kind is Sync.MBARRIER_INIT:
            state.memory.write(at, own["state"], B64)
        elif barrier.kind is Sync.MBARRIER_TEST:
            found = (found >> mbarriers.PHASE_BIT) != own["parity"]
        else:
            counts = own["arrivals"], formats.signed(own["bytes"], S32)
            found = mbarriers.arrive(state.memory, state.listing.sm, at, *counts, "drops" in barrier.options)
        for target in barrier.targets:
            state.set(target, state.spread(threads, found))
