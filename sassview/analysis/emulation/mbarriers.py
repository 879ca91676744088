"""A barrier in shared memory is a word of counters. The code sets it up by itself, so its layout matters."""

from typing import NamedTuple

import numpy as np

from sassview.analysis.emulation import accesses
from sassview.analysis.emulation.leaves import Compiler
from sassview.analysis.emulation.observer import Manner, Step
from sassview.analysis.emulation.setup import StoppedError
from sassview.analysis.emulation.state import State
from sassview.sass.numbers import formats
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.effects import Barrier, Sync
from sassview.sass.semantics.types import S32, U64

_PHASE_BIT = 63


class _Field(NamedTuple):
    first: int
    bits: int

    def of(self, word: int) -> int:
        """Counters hold the negative of what is still to come."""
        return -(word >> self.first) % (1 << self.bits)

    def holding(self, count: int) -> int:
        return -count % (1 << self.bits) << self.first


class Counters(NamedTuple):
    """Bytes are negative while more have come than were expected."""

    expected: int  # the arrivals of each phase
    bytes_due: int
    arrivals_due: int


_FROM_SM90 = _Field(1, 20), _Field(21, 21), _Field(43, 20)
_FROM_SM80 = _Field(0, 30), _Field(32, 0), _Field(32, 31)


def decoded(word: int, sm: int) -> Counters:
    expected, due, pending = (each.of(word) for each in (_FROM_SM90 if sm >= 90 else _FROM_SM80))
    return Counters(expected, due - (due >> 20 << 21), pending)


def counters(state: State, at: int) -> Counters:
    return decoded(int(state.memory.bytes.view("<u8")[at // 8]), state.sm)


def arrive(state: State, at: Array, arrivals: Array, more_bytes: Array, drops: bool = False) -> Array:
    """One arrival after the other. Gives the word that each found."""
    fields, found = _FROM_SM90 if state.sm >= 90 else _FROM_SM80, []
    words = dict(zip(at.tolist(), state.memory.read(at, U64).tolist(), strict=True))
    for place, count, size in zip(at.tolist(), arrivals.tolist(), more_bytes.tolist(), strict=True):
        found.append(word := words[place])
        expected = fields[0].of(word) - count * drops
        due, pending = (fields[1].of(word) + size) % (1 << fields[1].bits), fields[2].of(word) - count
        if over := not due and not pending:
            state.observer.end_phase(place)
        held = zip(fields, (expected, due, expected if over else pending), strict=True)
        words[place] = (word >> _PHASE_BIT ^ over) << _PHASE_BIT | sum(f.holding(each) for f, each in held)
    state.memory.write(np.array(list(words), np.int64), np.array(list(words.values()), np.uint64), U64)
    return np.array(found, np.uint64)


def operation(compiler: Compiler, barrier: Barrier, row: int) -> Step:
    state, kind, address = compiler.state, barrier.kind, compiler(barrier.places[0].address, row)
    inputs = {name: compiler(each, row) for name, each in barrier.inputs.items()}
    setters = list(map(state.setter, barrier.targets))
    if kind is Sync.MBARRIER_AFTER_PRODUCTS:
        raise StoppedError("The emulator cannot run tcgen05.")

    def step() -> None:
        threads = state.chosen.numbers
        access = accesses.reach(state, barrier.places[0], address(state), threads, "uses an mbarrier of")
        own = {name: state.of(threads, each(state)) for name, each in inputs.items()}
        found = state.memory.read(access.at, U64)
        if kind is Sync.MBARRIER_INIT:
            state.observer.write(access, Manner.PLAIN, lambda: own["state"][:, None].view(np.uint8))
            state.memory.write(access.at, own["state"], U64)
            state.observer.meet_in_warp(state.active)  # it is uniform, and so every lane's own write
        elif kind is Sync.MBARRIER_TEST:
            found = (found >> _PHASE_BIT) != own["parity"]
            state.failed_at[threads] = np.where(found, 0, access.at)
            state.observer.pass_mbarrier(access.part(found))
            if not found.all():
                state.polled = state.stalled = True
        else:
            state.observer.arrive_at_mbarrier(access, kind is Sync.MBARRIER_AFTER_COPIES)
            counts = own["arrivals"], formats.signed(own["bytes"], S32)
            found = arrive(state, access.at, *counts, "drops" in barrier.options)
        for setter in setters:
            setter(state.spread(threads, found))

    return step
