"""Records one warp of a run, so that it can be stepped in both directions, and the writes to one address."""

import bisect
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sassview.analysis.emulation.machine import Machine
from sassview.analysis.emulation.memory import SPARE
from sassview.analysis.emulation.observer import Access, Manner, Observer, Step
from sassview.analysis.emulation.setup import Pointer
from sassview.sass import registers
from sassview.sass.instruction import Flow
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP

MOST_STEPS = 250_000  # of one warp
MOST_WRITES = 100_000  # to one address
_MOST_LOGGED = 128 << 20  # bytes, of the writes to shared memory
_RESULT = registers.GPR.span(4, 2)  # of the driver's functions


class Moment(NamedTuple):
    """One instruction of a warp. Lanes are masks."""

    number: int  # counted through the whole run
    row: int
    lanes: int
    present: int  # those that have not exited
    chosen: int = 0  # those whose guard was true
    written: int = 0  # registers


class _Change(NamedTuple):
    moment: int
    offsets: Array
    other: Array  # the bytes on the far side of that moment from the image


class Trace:
    """Making one puts it in charge of a machine that has not yet run."""

    def __init__(self, machine: Machine, block: int, warp: int) -> None:
        """`block` is counted through the grid, and `warp` in the block."""
        self.machine, self._state, self._block, self._warp = machine, machine.state, block, warp
        self.moments: list[Moment] = []
        self.is_cut = False
        self._history: dict[int, tuple[list[int], list[Array]]] = {}
        self._changes: list[_Change] = []
        self._image: Array = None
        self._applied = self._logged = 0
        self._writes: dict[int, int] = {}
        machine.around, self._state.memory.before_write = self._step, self._log

    @property
    def _shared(self) -> slice:
        start = SPARE + (self._block - self._state.blocks.start) * self._state.block_shared
        return slice(start, start + self._state.block_shared)

    def _step(self, step: Step) -> None:
        state = self._state
        warp = (self._block - state.blocks.start) * state.block_threads // WARP + self._warp
        if self.is_cut or self._block not in state.blocks or not (lanes := int(state.group.ballots[warp])):
            step()
            return
        self.moments.append(moment := Moment(state.moment, state.row, lanes, int(state.alive.ballots[warp])))
        step()
        if state.row not in self._writes:
            instruction = state.program.site(state.row).instruction
            self._writes[state.row] = _RESULT if instruction.flow is Flow.CALL else instruction.writes
        chosen, own = int(state.chosen.ballots[warp]), slice(warp * WARP, (warp + 1) * WARP)
        self.moments[-1] = moment._replace(chosen=chosen, written=self._writes[state.row] * bool(chosen))
        for bit in registers.bits(self.moments[-1].written):
            times, values = self._history.setdefault(bit, ([], []))
            times.append(state.moment)
            values.append(value if len(value := state.held[bit]) == 1 else value[own].copy())
        if len(self.moments) >= MOST_STEPS or self._logged > _MOST_LOGGED:
            self.is_cut = True
            self.shared(state.moment + 1)

    def _log(self, at: Array, size: int) -> None:
        state, own = self._state, self._shared
        if self.is_cut or self._block not in state.blocks:
            return
        if len(inside := at[(at >= own.start) & (at < own.stop)]):
            old = state.memory.bytes[inside[:, None] + np.arange(size)]
            self._changes.append(_Change(state.moment, (inside - own.start).astype(np.int32), old))
            self._applied, self._logged = len(self._changes), self._logged + old.size + 4 * len(inside)

    def register(self, bit: int, moment: int) -> Array | None:
        """In each lane, just before a moment. None if nothing has written it."""
        times, values = self._history.get(bit, ([], []))
        at = bisect.bisect_left(times, moment)
        return np.broadcast_to(values[at - 1], WARP) if at else None

    @property
    def registers(self) -> list[int]:
        return sorted(self._history)

    def shared(self, moment: int) -> Array:
        """The block's shared memory just before a moment. The next call changes it."""
        if self._image is None:
            self._image = self._state.memory.bytes[self._shared].copy()
        wanted = bisect.bisect_left(self._changes, moment, key=lambda each: each.moment)
        crossed = self._changes[self._applied : wanted] or self._changes[wanted : self._applied][::-1]
        for _, offsets, other in crossed:
            at = offsets[:, None] + np.arange(other.shape[1])
            self._image[at], other[:] = other, self._image[at]
        self._applied = wanted
        return self._image

    def last_written(self, moment: int) -> Array:
        """For each word of shared memory, the last moment before this one at which it was written, or 0."""
        found = np.zeros(self._state.block_shared // 4, np.int64)
        for time, offsets, other in self._changes[
            : bisect.bisect_left(self._changes, moment, key=lambda each: each.moment)
        ]:
            found[(offsets[:, None] + np.arange(0, other.shape[1], 4)) >> 2] = time
        return found


class Write(NamedTuple):
    """One to a watched word."""

    moment: int
    row: int
    thread: int  # its id
    before: int
    after: int


class Watch(Observer):
    """The writes of any thread to one word: of global memory, or of one block's shared memory."""

    def __init__(self, machine: Machine, place: Pointer | int, block: int) -> None:
        self._state, self._place, self._block = machine.state, place, block
        self.writes: list[Write] = []
        self._seen: tuple[int, Write] | None = None
        machine.state.observer = self

    def _word(self, at: int) -> int:
        return int(self._state.memory.bytes.view(np.uint32)[at >> 2])

    def wrapped(self, row: int, step: Step) -> Step:
        def watched() -> None:
            step()
            if self._seen and len(self.writes) < MOST_WRITES:
                self.writes.append(self._seen[1]._replace(after=self._word(self._seen[0])))
            self._seen = None

        return watched

    def write(self, access: Access, manner: Manner, data: Callable[[], Array] | None = None) -> None:
        state, place = self._state, self._place
        if isinstance(place, Pointer):
            at = int(state.memory.in_global(np.array([state.memory.address(place)]), 1)[0][0]) & -4
        elif self._block in state.blocks:
            at = SPARE + (self._block - state.blocks.start) * state.block_shared + place & -4
        else:
            return
        if len(hits := np.flatnonzero((access.at < at + 4) & (access.at + access.size > at))):
            thread = int(state.ids[access.threads[hits[-1]]])
            self._seen = at, Write(state.moment, state.row, thread, self._word(at), 0)

    def deliver(self, access: Access, barrier: int) -> None:
        self.write(access, Manner.PLAIN)
