"""Compiles an access into a step that counts its cost, and that gives its results where those are needed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from sassview.analysis.addresses.slice import slots
from sassview.analysis.emulation import accesses, assumed, atomics, memory
from sassview.analysis.emulation.launch_words import STACK_TOP
from sassview.analysis.emulation.leaves import Compiler
from sassview.analysis.emulation.memory import LOCAL_WINDOW, RANGE_SHIFT, SHARED_WINDOW
from sassview.analysis.emulation.observer import Step
from sassview.analysis.launch import requests
from sassview.analysis.launch.data import Data
from sassview.analysis.launch.trace import Trace, Way
from sassview.analysis.memory.counting import LINE, SECTOR, Rule
from sassview.sass.instruction import Instruction
from sassview.sass.numbers import formats, operations
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics import types
from sassview.sass.semantics.effects import Async, Atomic, Load, Space, Store, Work
from sassview.sass.semantics.tree import Expr

STACK = 1  # the number of the array that stands for local memory
_FIRST_TENSOR, _TILE_ROOM, _USUAL_TILE = 1 << 12, 17, 8192
TICKETS = 1 << 20  # the keys of what each row's atomics have handed out come after those of registers
_EMULATED: dict[type, Callable[..., Step]] = {
    Load: accesses.load,
    Store: accesses.store,
    Atomic: atomics.atomic,
}


def _signed(addresses: Array) -> Array:
    return addresses.view(np.int64) if addresses.dtype == np.uint64 else addresses.astype(np.int64)


def _way(instruction: Instruction, effect: Load | Store | Atomic) -> Way:
    if not isinstance(effect, Load):
        return Way.WRITE if isinstance(effect, Store) else Way.ATOMIC
    return Way.BYPASS if {"GPU", "SYS"}.intersection(instruction.modifiers) else Way.READ


def _rule(effect: Load | Store | Atomic) -> Rule:
    if isinstance(effect, Atomic):
        return Rule.STORE if effect.merged else Rule.EACH_LANE
    return Rule.LOAD if isinstance(effect, Load) and not effect.matrices else Rule.STORE


class Accesses:
    """`share` is the part of the blocks that run at once which the sample has."""

    def __init__(self, compiler: Compiler, trace: Trace, data: Data, frame: int, share: float) -> None:
        self._compiler, self._state, self._trace = compiler, compiler.state, trace
        self._data, self._frame, self._share = data, frame, share
        self._lanes = self._state.numbers % WARP
        self.tile = _USUAL_TILE  # bytes, by what a barrier was last told to expect
        self._tiles: dict[int, tuple[Array, Array, Array, Array]] = {}

    def _address(self, tree: Expr, row: int) -> Callable[[], Array]:
        compiled, state = self._compiler(tree, row), self._state
        return lambda: _signed(compiled(state))

    def _active(self, when: Expr | None, lanes: int, row: int) -> Callable[[], Array]:
        state, test, giving = self._state, when and self._compiler(when, row), self._lanes < lanes
        if test:
            return lambda: state.active & test(state)
        return (lambda: state.active & giving) if lanes < WARP else lambda: state.active

    def _in_global(self, row: int, way: Way, width: int, addresses: Array, active: Array) -> None:
        state = self._state
        if len(threads := state.chosen.numbers if active is state.active else active.nonzero()[0]):
            costs = partial(requests.in_global, width, is_atomic=way is Way.ATOMIC)
            self._trace.count(row, (width, way is Way.ATOMIC), active, costs, addresses)
            self._trace.touch(row, way, threads, state.of(threads, addresses))

    def _count(self, row: int, space: Space, effect: Any, way: Way, addresses: Array, active: Array) -> None:
        width = effect.place.size
        if space is Space.SHARED:
            costs = partial(requests.in_shared, rule := _rule(effect), width)
            self._trace.count(row, (rule, width), active, costs, addresses)
        elif space is Space.LOCAL:  # the words of a warp's threads lie side by side
            depth, width = (STACK_TOP - addresses - width) % (1 << 24) & -4, max(4, width)
            start = (STACK << RANGE_SHIFT) + self._state.numbers // WARP * (self._frame * WARP)
            self._in_global(row, way, width, start + depth * WARP + self._lanes * width, active)
        else:
            self._in_global(row, way, width, addresses, active)

    def plain(self, instruction: Instruction, effect: Any, row: int, needed: bool, kept: bool) -> list[Step]:
        """Of a load, a store or an atomic. With `kept`, it must change shared or local memory."""
        place, way, last = effect.place, _way(instruction, effect), list[tuple[Array, Array]]()
        address, where = (
            self._address(place.address, row),
            self._active(getattr(effect, "when", None), place.lanes, row),
        )

        def count() -> None:
            last[:] = [(addresses := address(), active := where())]
            if place.space is not Space.GENERIC:
                self._count(row, place.space, effect, way, addresses, active)
                return
            upper = addresses >> 32
            for space, window in ((Space.SHARED, SHARED_WINDOW), (Space.LOCAL, LOCAL_WINDOW)):
                if (own := active & (upper == window >> 32)).any():
                    self._count(row, space, effect, way, addresses - window, own)
                    active, last[:] = active & ~own, []
            self._count(row, Space.GLOBAL, effect, way, addresses, active)

        if self._state.program.site(row).listing.kernel and (words := slots(instruction)):
            return [count, *[self._spill(effect, row, words)] * needed]
        if not (needed or kept):
            return [count]
        emulated = (
            None if place.space is Space.GLOBAL else _EMULATED[type(effect)](self._compiler, effect, row)
        )
        results = self._results(effect, row) if needed and not isinstance(effect, Store) else None

        def perform() -> None:
            if emulated and not (last and place.space is Space.GENERIC):
                emulated()
            elif results:
                results(*last[0])

        return [count, perform]

    def _spill(self, effect: Load | Store, row: int, words: range) -> Step:
        """A slot is held as a register is, so that a counter in it can be put ahead."""
        state, held, kind = self._state, self._state.held, types.untyped(32 * len(words))
        if isinstance(effect, Load):
            setter = state.setter(effect.targets[0])
            return lambda: setter(operations.from_words([held[each] for each in words], kind))
        value = self._compiler(effect.values[0], row)

        def store() -> None:
            for key, word in zip(words, operations.as_words(value(state), kind), strict=True):
                held[key] = word if state.everyone else np.where(state.active, word, held[key])

        return store

    def _loaded(self, row: int, addresses: Array, active: Array, kind: types.Type) -> Array:
        state, threads, size = self._state, active.nonzero()[0], kind.bits // 8
        data, buffers = self._data.read(state.memory, state.of(threads, addresses), size)
        self._trace.read[row].update(buffers)
        value = memory.read(data.ravel(), np.arange(len(threads)) * size, kind)
        return state.spread(threads, formats.signed(value, kind).view(np.uint32) if size < 4 else value)

    def _results(self, effect: Load | Atomic, row: int) -> Callable[[Array, Array], None]:
        state = self._state
        if isinstance(effect, Load):
            setters = list(map(state.setter, effect.targets))

            def load(addresses: Array, active: Array) -> None:
                for number, setter in enumerate(setters):
                    setter(self._loaded(row, addresses + 16 * number, active, effect.type))

            return load
        results = [(state.setter(each.target), self._compiler(each.value, row)) for each in effect.results]
        counts = effect.reduction and effect.reduction.name == "ADD" and effect.place.size == 4
        term = self._compiler(effect.operands[0], row) if counts else None

        def update(addresses: Array, active: Array) -> None:
            if term and not np.ptp(state.of(active.nonzero()[0], addresses) if active.any() else [0]):
                # A counter that all blocks share, so those outside the sample draw from it too.
                terms, before = term(state) * active / self._share, state.held[TICKETS + row]
                state.old = before + (terms.cumsum() - terms).astype(np.uint32)
                state.held[TICKETS + row] = before + np.array([terms.sum()]).astype(np.uint32)
            else:
                state.old = self._loaded(row, addresses, active, types.untyped(8 * effect.place.size))
            for setter, value in [(setter, each(state)) for setter, each in results]:
                setter(value)

        return update

    def constant(self, offset: Expr, row: int) -> Step:
        address, state = self._address(offset, row), self._state
        return lambda: self._trace.count(row, Rule.CONSTANT, state.active, requests.in_constant, address())

    def background(self, work: Async, row: int) -> list[Step]:
        if work.kind is Work.COPY:
            return [self._copy(work, row)]
        if work.kind in (Work.TENSOR_LOAD, Work.TENSOR_STORE):
            return [self._tile(work, row)]
        spaces = [each.space for each in work.places[:2]]
        if work.kind is not Work.BULK_COPY or Space.GLOBAL not in spaces:
            return []
        state, loads = self._state, spaces.index(Space.GLOBAL)
        address, size = (
            self._address(work.places[loads].address, row),
            self._address(work.inputs["bytes"], row),
        )
        return [
            lambda: self._in_bulk(
                row, loads, *(state.of(state.chosen.leaders, each()) for each in (address, size))
            )
        ]

    def _copy(self, work: Async, row: int) -> Step:
        (target, source), trace = (self._address(each.address, row) for each in work.places), self._trace
        state, width, where = self._state, work.places[0].size, self._active(work.inputs["when"], WARP, row)

        def in_shared(shared: Array, active: Array) -> dict[str, Array]:
            found = requests.in_shared(Rule.EACH_LANE, width, shared, active)
            return {name: found[name] for name in ("wavefronts", "ideal_wavefronts")}

        def past_l1(shared: Array, sources: Array, active: Array) -> dict[str, Array]:
            return requests.in_global(width, sources, active, False) | requests.bypassing(
                shared, sources, active
            )

        def step() -> None:
            addresses, active = source() & -width, where()
            if not work.options:
                trace.count(row, (Work.COPY, width), state.active, in_shared, target())
                self._in_global(row, Way.READ, width, addresses, active)
                return
            if len(threads := active.nonzero()[0]):
                trace.count(row, Way.BYPASS, active, past_l1, target(), addresses)
                trace.touch(row, Way.BYPASS, threads, state.of(threads, addresses))
            if len(threads) < state.chosen.count:  # the others write zeros
                idle = state.active & ~active.reshape(-1, WARP).any(1).repeat(WARP)
                trace.count(row, (Work.COPY, width), idle, in_shared, target())

        return step

    def _in_bulk(self, row: int, loads: int, starts: Array, sizes: Array) -> None:
        state, leaders = self._state, self._state.chosen.leaders
        by_warp = np.zeros(len(state.numbers) // WARP)
        by_warp[state.chosen.warps] = sizes
        counts = {"sectors": by_warp / SECTOR, "ideal_sectors": by_warp / SECTOR, "lines": by_warp / LINE}
        self._trace.add(row, counts | {"requests": by_warp > 0, "bytes": by_warp, "bulk": by_warp})
        if (most := int(sizes.max())) > 0:
            offsets = np.arange(0, most, SECTOR)
            inside = offsets < sizes[:, None]
            threads = np.broadcast_to(leaders[:, None], inside.shape)[inside]
            self._trace.touch(
                row, Way.BYPASS if loads else Way.WRITE, threads, (starts[:, None] + offsets)[inside]
            )

    def _tile(self, work: Async, row: int) -> Step:
        """No tensor map is needed: equal coordinates give one made-up address."""
        state, loads = self._state, work.kind is Work.TENSOR_LOAD
        tensor = self._address(work.places[loads].address, row)
        axes = [self._address(each, row) for name, each in work.inputs.items() if "coordinate" in name]
        sharing = self._address(work.inputs["blocks"], row) if "blocks" in work.inputs else None

        def step() -> None:
            leaders = state.chosen.leaders
            array = _FIRST_TENSOR + int(state.of(leaders, tensor())[0]) // LINE % _FIRST_TENSOR
            places = np.stack([state.of(leaders, each()).astype(np.int32) for each in axes]).astype(np.int64)
            size = self.tile // (max(1, int(state.of(leaders, sharing())[0]).bit_count()) if sharing else 1)
            first, low, high, step = self._tiles.get(array) or (*[places[:, 0]] * 3, 0 * places[:, 0])
            low, high = np.minimum(low, places.min(1)), np.maximum(high, places.max(1))
            step = np.gcd(step, np.gcd.reduce(places - first[:, None], 1))
            self._tiles[array] = first, low, high, step
            self._trace.sizes[array] = size * int(np.prod((high - low) // np.maximum(1, step) + 1.0))
            mixed = np.zeros(len(leaders), np.uint64)
            for each in places:
                mixed = assumed.mixed(mixed + each.view(np.uint64) + np.uint64(1))
            starts = (array << RANGE_SHIFT) + (mixed >> 64 - RANGE_SHIFT + _TILE_ROOM << _TILE_ROOM).view(
                np.int64
            )
            self._in_bulk(row, loads, starts, np.full(len(leaders), min(size, 1 << _TILE_ROOM)))

        return step
