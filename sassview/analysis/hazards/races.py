"""Holds each access against the earlier ones to the same memory."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sassview.analysis.emulation.hazards import THREAD_BITS
from sassview.analysis.emulation.memory import SPARE
from sassview.analysis.emulation.observer import Access
from sassview.analysis.emulation.state import State
from sassview.analysis.hazards import records, verdicts
from sassview.analysis.hazards.clocks import PROXY_FENCED, Clocks
from sassview.analysis.hazards.records import Events
from sassview.analysis.hazards.releases import Releases
from sassview.analysis.hazards.shadow import WRITERS, Shadow
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.effects import Space

Data = Callable[[], Array] | None


class Made(NamedTuple):
    """An access to one space, with a record for each of its places."""

    access: Access
    records: Array
    writes: bool


def by_space(state: State, access: Access, *wanted: Space) -> Iterator[tuple[Access, Array]]:
    """Its part in each of some spaces, with the indices of that part."""
    if access.space is not Space.GENERIC:
        yield from [(access, slice(None))] if access.space in wanted and len(access.at) else ()
        return
    zones = np.searchsorted([SPARE, state.memory.local_start, state.memory.global_start], access.at, "right")
    for zone, space in enumerate((Space.SHARED, Space.LOCAL, Space.GLOBAL), 1):
        if space in wanted and len(chosen := np.flatnonzero(zones == zone)):
            yield access.part(chosen)._replace(space=space), chosen


class Races:
    """Two strong accesses never race, nor do two writes of the same value."""

    def __init__(self, state: State, events: Events, clocks: Clocks, releases: Releases) -> None:
        self._state, self._events, self._clocks, self._releases = state, events, clocks, releases
        self._shadows = {Space.SHARED: Shadow(SPARE), Space.GLOBAL: Shadow(state.memory.global_start)}
        self.settled = 0  # every record of shared memory up to this happened before all that follows

    def begin(self) -> None:
        self._shadows[Space.SHARED].clear()
        self._remote: dict[int, set[int]] = {}  # by block: the last records of other blocks' accesses to it

    def _units(self, access: Access) -> tuple[Shadow, Array, int]:
        memory, shadow = self._state.memory, self._shadows[access.space]
        return shadow, *shadow.units(
            access, memory.local_start if access.space is Space.SHARED else len(memory.bytes)
        )

    def _unordered(self, found: Array, access: Access, count: int, strong: bool) -> Array:
        """Indices into `found`, which has `count` records for each place."""
        if np.maximum.reduce(found) <= (self.settled if access.space is Space.SHARED else 0):
            return found[:0]
        threads = access.threads.repeat(count) if count > 1 else access.threads
        suspect = ((found ^ self._state.ids[threads]) & records.WHO != 0) & (found != 0)
        if count > 1:  # most often the units of one place have one record
            suspect[1:] &= (found[1:] != found[:-1]) | (threads[1:] != threads[:-1])
        left = (suspect & (found & records.WAY != records.STRONG) if strong else suspect).nonzero()[0]
        for covers in (self._clocks.cover, self._clocks.have_met, self._releases.cover):
            if len(left):
                left = left[~covers(found[left], threads[left])]
        return left

    def _report(
        self, found: Array, left: Array, access: Access, count: int, writes: bool, wrote: bool
    ) -> None:
        """`found` has a record for each of the units that are `left`."""
        if len(left):
            place, unit = np.divmod(left, count)
            at = access.at[place] + unit * (access.size // count)
            verdicts.report(self._state, self._events, found, access.threads[place], at, writes, wrote)

    def note_remote(self, access: Access, own: Array) -> None:
        state = self._state
        if access.space is not Space.SHARED or state.setup.cluster_blocks == 1:
            return
        blocks = (access.at - SPARE) // state.block_shared
        remote = (blocks != state.block_of[access.threads]) & (own & records.PENDING == 0)
        for block in np.unique(blocks[remote]).tolist():
            self._remote.setdefault(block, set()).add(int(own[remote & (blocks == block)][-1]))

    def read(self, access: Access, own: Array | None, strong: bool, by_engine: bool) -> None:
        """Without records of its `own`, it is only checked."""
        shadow, units, count = self._units(access)
        found = shadow.planes[WRITERS][units]
        left = self._unordered(found, access, count, strong)
        self._report(found[left], left, access, count, False, True)
        if by_engine and not len(left):
            self._check_proxy(found, access, count)
        if own is not None:
            shadow.add_readers(units, own.repeat(count) if count > 1 else own)
            self.note_remote(access, own)

    def _check_proxy(self, found: Array, access: Access, count: int) -> None:
        plain = np.flatnonzero((found != 0) & (found & records.PENDING == 0))
        found, threads, clocks = found[plain], access.threads[plain // count], self._clocks
        near = clocks.places(found)[0] == clocks.cluster_of(threads >> 5)
        if len(bad := np.flatnonzero(near & ~clocks.cover(found, threads, PROXY_FENCED))):
            at = access.at[plain[bad] // count]
            verdicts.report_unfenced(self._state, self._events, found[bad], threads[bad], at)

    def write(self, access: Access, own: Array, strong: bool, data: Data) -> None:
        shadow, units, count = self._units(access)
        writers, unit = shadow.planes[WRITERS], access.size // count
        left = self._unordered(found := writers[units], access, count, strong)
        if len(left) and data:
            held = self._state.memory.bytes[access.at[left // count, None] + np.arange(access.size)]
            left = left[(held != data()[left // count]).any(1)]
        self._report(found[left], left, access, count, True, True)
        # All readers are reported together, so that the farthest of them tells the fix.
        if planes := sorted(shadow.used - {WRITERS}, reverse=True):
            readers = [shadow.planes[plane][units] for plane in planes]
            lefts = [self._unordered(each, access, count, strong) for each in readers]
            found = np.concatenate([each[left] for each, left in zip(readers, lefts, strict=True)])
            self._report(found, np.concatenate(lefts), access, count, True, False)
        self.note_remote(access, own)
        writers[units] = own = own.repeat(count) if count > 1 else own
        if data and not strong and np.count_nonzero(writers[units] != own):
            order, values = np.argsort(units, kind="stable"), data().reshape(-1, unit)
            first, second = order[:-1], order[1:]
            differ = (units[first] == units[second]) & (values[first] != values[second]).any(1)
            others = np.zeros_like(own)
            others[second] = own[first] & ~records.WAY
            left = np.sort(second[differ])
            self._report(others[left], left, access, count, True, True)

    def writers(self, access: Access) -> Array:
        """Of each place's first unit."""
        shadow, units, count = self._units(access)
        return shadow.planes[WRITERS][units[::count]]

    def check_scope(self, access: Access, own: Array, earlier: Array) -> None:
        """After an atomic for one block, to which those of other blocks are plain writes."""
        for found in (earlier, self.writers(access)) if access.space is Space.GLOBAL else ():
            found = found * ((found ^ own) & records.THREAD > records.IN_BLOCK)
            left = self._unordered(found, access, 1, False)
            self._report(found[left], left, access, 1, True, True)

    def replace(self, made: Made, chosen: Array, new: Array) -> None:
        """Background work has ended, so its records change."""
        shadow, units, count = self._units(made.access.part(chosen))
        shadow.replace(units, made.records[chosen].repeat(count), new.repeat(count), made.writes)

    def end(self) -> None:
        state = self._state
        for block, found in self._remote.items():
            threads = np.arange(0, state.block_threads, 32) + block * state.block_threads
            for record in sorted(found):
                if not self._clocks.cover(np.full(len(threads), record), threads).any():
                    verdicts.report_early_exit(state, self._events, record, block)

    def by_slot(self, at: int, event: int) -> tuple[int, int]:
        """The column of an mbarrier, and a record of what it completes."""
        block, offset = divmod(at - SPARE, self._state.block_shared)
        slot = self._clocks.slot((block % self._state.setup.cluster_blocks, offset))
        return slot, event | records.BY_SLOT | self._state.blocks.start + block << THREAD_BITS | slot
