"""Work that runs in the background. Here it finishes at once."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from sassview.analysis.emulation import accesses, group_products, mbarriers
from sassview.analysis.emulation.accesses import Step
from sassview.analysis.emulation.memory import RANK_SHIFT, StoppedError
from sassview.analysis.emulation.state import State
from sassview.analysis.emulation.tensor_maps import TensorMap, swizzled
from sassview.sass.numbers import formats
from sassview.sass.numbers.compiled import compiled
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics import atomics, build, types
from sassview.sass.semantics.effects import Async, Reduction, Space, Work
from sassview.sass.semantics.types import S32, U8, Type

Inputs = Mapping[str, Array]


def _update(state: State, at: Array, values: Array, kind: Type, reduction: Reduction | None) -> None:
    if reduction is None:
        state.memory.write(at, values, kind)
        return
    tree = atomics.combined(reduction.name, build.register(0, kind), build.register(1, kind))
    combine = compiled(tree, lambda node: lambda pair: pair[node.detail])
    for turn in accesses.in_turns(at):
        state.memory.write(at[turn], combine((state.memory.read(at[turn], kind), values[turn])), kind)


def _complete(state: State, at: Array, size: int) -> None:
    mbarriers.arrive(state.memory, state.listing.sm, at, 0 * at, 0 * at - size)


def _copy(state: State, work: Async, addresses: list[Array], inputs: Inputs) -> None:
    (target, source), threads = work.places, np.flatnonzero(state.active)
    byte = np.arange(target.size)
    read = byte < state.of(threads, inputs["bytes"] * inputs["when"])[:, None]
    data, some = np.zeros(read.shape, np.uint8), read[:, 0]
    start = state.locate(source, addresses[1] // target.size * target.size, threads[some])
    data[some] = state.memory.bytes[start[:, None] + byte]
    state.memory.bytes[state.locate(target, addresses[0], threads)[:, None] + byte] = data * read


def _remote_store(state: State, work: Async, addresses: list[Array], inputs: Inputs) -> None:
    threads, size = np.flatnonzero(state.active), work.places[0].size
    target, barrier = (
        state.locate(place, each, threads) for place, each in zip(work.places, addresses, strict=True)
    )
    kind = (work.reduction and work.reduction.type) or types.untyped(8 * size)
    _update(state, target, state.of(threads, inputs["value"]), kind, work.reduction)
    _complete(state, barrier, size)


class _Issue:
    """What one warp asks of the copy engine."""

    def __init__(
        self, state: State, work: Async, addresses: list[Array], inputs: Inputs, thread: int
    ) -> None:
        self._state, self._work, self._thread = state, work, thread
        self._addresses = [int(state.of(thread, each)) for each in addresses]
        self._inputs = {name: state.of([thread], each) for name, each in inputs.items()}

    def _locate(self, space: Space, addresses: Array, kind: Type) -> Array:
        threads = np.full(len(addresses), self._thread)
        return self._state.memory.locate(space, addresses.astype(np.uint64), threads, kind.bits // 8)

    def _deliver(self, addresses: Array, values: Array, kind: Type) -> None:
        """A multicast goes to the same offsets in each of its blocks."""
        work, space, low = self._work, self._work.places[0].space, (1 << RANK_SHIFT) - 1
        mask = int(self._inputs["blocks"][0]) if "blocks" in self._inputs else None
        for rank in [None] if mask is None else [each for each in range(16) if mask >> each & 1]:
            target, barrier = (
                each if rank is None else each & low | rank << RANK_SHIFT
                for each in (addresses, np.array(self._addresses[2:]))
            )
            _update(self._state, self._locate(space, target, kind), values, kind, work.reduction)
            if len(barrier):
                _complete(
                    self._state, self._locate(Space.SHARED, barrier, types.U64), len(values) * kind.bits // 8
                )

    def bulk(self) -> None:
        kind = (self._work.reduction and self._work.reduction.type) or U8
        offsets = np.arange(0, int(self._inputs["bytes"][0]), kind.bits // 8)
        if "byte_mask" in self._inputs:
            offsets = offsets[int(self._inputs["byte_mask"][0]) >> offsets % 16 & 1 == 1]
        if self._work.kind is Work.FILL:
            values = np.zeros(len(offsets), np.uint32)
        else:
            values = self._state.memory.read(
                self._locate(self._work.places[1].space, self._addresses[1] + offsets, kind), kind
            )
        self._deliver(self._addresses[0] + offsets, values, kind)

    def _tensor(self, address: int) -> TensorMap:
        if address not in self._state.setup.tensor_maps or set(self._work.options) - {"im2col"}:
            raise StoppedError(f"The tensor map at {address:#x} is not known in that mode.")
        return self._state.setup.tensor_maps[address]

    def tile(self) -> None:
        loads = self._work.kind is Work.TENSOR_LOAD
        tensor, shared = self._tensor(self._addresses[loads]), self._addresses[not loads]
        start = [
            int(formats.signed(self._inputs[f"coordinate{axis}"], S32)[0])
            for axis in range(len(tensor.sizes))
        ]
        (elements, inside), kind = (
            tensor.elements(start, int(self._inputs.get("offsets", [0])[0])),
            tensor.element,
        )
        in_global = self._locate(Space.GLOBAL, elements[inside], kind)
        in_shared = swizzled(shared + np.arange(len(elements)) * kind.bits // 8, tensor.swizzle)
        if loads:
            values = np.full(len(elements), tensor.filling, formats.dtype(kind))
            values[inside] = self._state.memory.read(in_global, kind)
            self._deliver(in_shared, values, kind)
        else:
            values = self._state.memory.read(self._locate(Space.SHARED, in_shared[inside], kind), kind)
            _update(self._state, in_global, values, kind, self._work.reduction)


def _by_each_warp(action: Callable[[_Issue], None]) -> Callable[..., None]:
    def run(state: State, *more: Any) -> None:
        for thread in state.leaders().tolist():
            action(_Issue(state, *more, thread))  # type: ignore[call-arg]

    return run


_WORK: dict[Work, Callable[..., None]] = {
    Work.COPY: _copy,
    Work.REMOTE_STORE: _remote_store,
    Work.PRODUCT: group_products.multiply,
    **dict.fromkeys((Work.BULK_COPY, Work.FILL), _by_each_warp(_Issue.bulk)),
    **dict.fromkeys((Work.TENSOR_LOAD, Work.TENSOR_STORE), _by_each_warp(_Issue.tile)),
}


def start(state: State, work: Async, row: int) -> Step:
    if work.kind not in _WORK:
        raise StoppedError(f"The emulator cannot run {work.kind}.")
    addresses = [state.compile(each.address, row) for each in work.places]
    inputs = {name: state.compile(each, row) for name, each in work.inputs.items()}
    return lambda: _WORK[work.kind](
        state, work, [each(state) for each in addresses], {name: each(state) for name, each in inputs.items()}
    )
