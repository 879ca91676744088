"""Work that runs in the background. Its data moves at once, and the observer judges who may use it when."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from sassview.analysis.emulation import accesses, atomics, group_products, mbarriers, spaces
from sassview.analysis.emulation.leaves import Compiler
from sassview.analysis.emulation.memory import RANK_SHIFT
from sassview.analysis.emulation.observer import Access, Manner, Step
from sassview.analysis.emulation.setup import StoppedError
from sassview.analysis.emulation.state import State
from sassview.analysis.emulation.tensor_maps import TensorMap, swizzled
from sassview.sass.numbers import formats
from sassview.sass.numbers.compiled import compiled
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics import build, types
from sassview.sass.semantics.atomics import combined
from sassview.sass.semantics.copies import TENSOR_MAP_BYTES
from sassview.sass.semantics.effects import Async, Reduction, Space, Work
from sassview.sass.semantics.types import S32, U8, Type

Inputs = Mapping[str, Array]
_RUN, _TILE_ALIGNMENT = types.vector(4), 128


def _update(state: State, at: Array, values: Array, kind: Type, reduction: Reduction | None) -> None:
    if reduction is None:
        state.memory.write(at, values, kind)
        return
    tree = combined(reduction.name, build.register(0, kind), build.register(1, kind))
    combine = compiled(tree, lambda node: lambda pair: pair[node.detail])
    atomics.in_turns(state.memory, at, kind, lambda turn, old: combine((old, values[..., turn])))


def _complete(state: State, at: Array, size: int) -> None:
    mbarriers.arrive(state, at, 0 * at, 0 * at - size)


def _copy(state: State, work: Async, addresses: list[Array], inputs: Inputs) -> None:
    (target, source), threads = work.places, state.chosen.numbers
    size, kind = target.size, types.untyped(8 * target.size)
    counts, start = state.of(threads, inputs["bytes"] * inputs["when"]), state.of(threads, addresses[1])
    if work.inputs["bytes"].number is None:  # the low bits have the count
        start = start // size * size
    whole, data = counts == size, np.zeros((len(threads), size), np.uint8)
    access = spaces.locate(state, source.space, start[whole], threads[whole], size, "copies")
    state.observer.read(access, Manner.PLAIN)
    data[whole] = state.memory.bytes.reshape(-1, size)[access.at // size]
    which, byte = np.nonzero(np.arange(size) < (counts * ~whole)[:, None])
    if len(which):
        rest = spaces.locate(
            state, source.space, start[which] + byte.astype(np.uint64), threads[which], 1, "copies"
        )
        data[which, byte] = state.memory.bytes[rest.at]
    access = accesses.reach(state, target, addresses[0], threads, "copies")
    state.observer.write(access, Manner.COPY, lambda: data)
    state.memory.write(access.at, data.view(np.uint32).T if size > 8 else data.view(f"<u{size}")[:, 0], kind)


def _remote_store(state: State, work: Async, addresses: list[Array], inputs: Inputs) -> None:
    threads, size = state.chosen.numbers, work.places[0].size
    target, barrier = (
        accesses.reach(state, place, each, threads, "writes")
        for place, each in zip(work.places, addresses, strict=True)
    )
    for each in np.unique(barrier.at).tolist() if not work.reduction else ():
        state.observer.deliver(target.part(barrier.at == each), each)
    kind = (work.reduction and work.reduction.type) or types.untyped(8 * size)
    _update(state, target.at, state.of(threads, inputs["value"]), kind, work.reduction)
    _complete(state, barrier.at, size)


def _in_runs(access: Access) -> Access:
    """Neighbours as one access of 16 bytes, where all are, so that checking them is quick."""
    count = 16 // access.size
    if count > 1 and not len(access.at) % count:
        runs = access.at.reshape(-1, count)
        if (runs == (runs[:, :1] & -16) + np.arange(0, 16, access.size)).all():
            return access.part(slice(None, None, count))._replace(size=16)
    return access


class _Issue:
    """What one warp asks of the copy engine."""

    def __init__(
        self, state: State, work: Async, addresses: list[Array], inputs: Inputs, thread: int
    ) -> None:
        self._state, self._work, self._thread = state, work, np.array([thread])
        self._addresses = [int(state.of(self._thread, each)[0]) for each in addresses]
        self._inputs = {name: state.of(self._thread, each) for name, each in inputs.items()}

    def _locate(self, space: Space, addresses: Array, size: int) -> Access:
        threads = self._thread.repeat(len(addresses))
        return spaces.locate(self._state, space, addresses.astype(np.uint64), threads, size, "copies")

    def _fetch(self, space: Space, addresses: Array, kind: Type) -> Array:
        access, has_barrier = self._locate(space, addresses, kind.bits // 8), bool(self._addresses[2:])
        self._state.observer.read(_in_runs(access), Manner.ENGINE if has_barrier else Manner.BULK)
        return self._state.memory.read(access.at, kind)

    def _deliver(self, space: Space, addresses: Array, values: Array, kind: Type) -> None:
        """A multicast goes to the same offsets in each of its blocks."""
        state, work, low, size = self._state, self._work, (1 << RANK_SHIFT) - 1, kind.bits // 8
        mask = int(self._inputs["blocks"][0]) if "blocks" in self._inputs else None
        for rank in [None] if mask is None else [each for each in range(16) if mask >> each & 1]:
            target, barrier = (
                each if rank is None else each & low | rank << RANK_SHIFT
                for each in (addresses, np.array(self._addresses[2:], np.int64))
            )
            access, barrier = self._locate(space, target, size), self._locate(Space.SHARED, barrier, 8).at
            if work.reduction:
                state.observer.write(_in_runs(access), Manner.ATOMIC)
            elif len(barrier):
                state.observer.deliver(_in_runs(access), int(barrier[0]))
            else:
                state.observer.write(
                    _in_runs(access), Manner.PLAIN if work.kind is Work.FILL else Manner.BULK
                )
            _update(state, access.at, values, kind, work.reduction)
            _complete(state, barrier, len(addresses) * size)

    def bulk(self) -> None:
        work, masked = self._work, "byte_mask" in self._inputs
        kind = (work.reduction and work.reduction.type) or (U8 if masked or work.kind is Work.FILL else _RUN)
        offsets = np.arange(0, int(self._inputs["bytes"][0]), kind.bits // 8, dtype=np.uint64)
        if masked:
            offsets = offsets[int(self._inputs["byte_mask"][0]) >> offsets % 16 & 1 == 1]
        if work.kind is Work.FILL:
            values = np.zeros(len(offsets), np.uint32)
        else:
            values = self._fetch(work.places[1].space, self._addresses[1] + offsets, kind)
        self._deliver(work.places[0].space, self._addresses[0] + offsets, values, kind)

    def _tensor(self, address: int) -> TensorMap:
        memory = self._state.memory
        if modes := sorted(set(self._work.options) - {"im2col"}):
            raise StoppedError(f"sassview does not model the mode {modes[0].upper()} of tile copies.")
        region = memory.region_at(address)
        if region and region.buffer.size is not None:
            at = self._locate(Space.GLOBAL, address + np.arange(0, TENSOR_MAP_BYTES, 16), 16).at
        else:
            at = memory.in_global(address + np.arange(0, TENSOR_MAP_BYTES, 16), 16)[0]
        data = memory.bytes.reshape(-1, 16)[at // 16].tobytes()
        if memory.region_at(int.from_bytes(data[:8], "little")) is None:
            raise StoppedError(
                f"There is no tensor map at {spaces.address_text(self._state, Space.GLOBAL, address)}. "
                "Give one, such as tensormap(a.npy, box=64x64, swizzle=128)."
            )
        return TensorMap.decoded(data)

    def tile(self) -> None:
        loads = self._work.kind is Work.TENSOR_LOAD
        tensor, shared = self._tensor(self._addresses[loads]), self._addresses[not loads]
        start = [
            int(formats.signed(each, S32)[0]) for name, each in self._inputs.items() if "coordinate" in name
        ]
        if len(start) != len(tensor.sizes):
            raise StoppedError(
                f"It copies in {len(start)} dimensions, and its tensor map has {len(tensor.sizes)}. "
                "Give the map that shape."
            )
        spaces.misaligned(
            self._state, Space.SHARED, np.array([shared]), self._thread, _TILE_ALIGNMENT, "copies a tile at"
        )
        elements, inside = tensor.elements(start, int(self._inputs.get("offsets", [0])[0]))
        kind = tensor.element
        in_shared = swizzled(shared + np.arange(len(elements)) * kind.bits // 8, tensor.swizzle)
        if loads:
            values = np.full(len(elements), tensor.filling, formats.dtype(kind))
            values[inside] = self._fetch(Space.GLOBAL, elements[inside], kind)
            self._deliver(Space.SHARED, in_shared, values, kind)
        else:
            self._deliver(
                Space.GLOBAL, elements[inside], self._fetch(Space.SHARED, in_shared[inside], kind), kind
            )


def _by_each_warp(action: Callable[[_Issue], None]) -> Callable[..., None]:
    def run(state: State, *more: Any) -> None:
        for thread in state.chosen.leaders.tolist():
            action(_Issue(state, *more, thread))  # type: ignore[call-arg]

    return run


_WORK: dict[Work, Callable[..., None]] = {
    Work.COPY: _copy,
    Work.REMOTE_STORE: _remote_store,
    Work.PRODUCT: group_products.multiply,
    **dict.fromkeys((Work.BULK_COPY, Work.FILL), _by_each_warp(_Issue.bulk)),
    **dict.fromkeys((Work.TENSOR_LOAD, Work.TENSOR_STORE), _by_each_warp(_Issue.tile)),
}


def start(compiler: Compiler, work: Async, row: int) -> Step:
    if work.kind not in _WORK:
        raise StoppedError(f"The emulator cannot run {work.kind}.")
    state, addresses = compiler.state, [compiler(each.address, row) for each in work.places]
    inputs = {name: compiler(each, row) for name, each in work.inputs.items()}
    return lambda: _WORK[work.kind](
        state, work, [each(state) for each in addresses], {name: each(state) for name, each in inputs.items()}
    )
