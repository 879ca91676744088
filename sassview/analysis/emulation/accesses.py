"""Loads, stores and atomics. Each function compiles an effect into what carries it out."""

from collections.abc import Callable, Iterator

import numpy as np

from sassview.analysis.emulation.memory import StoppedError
from sassview.analysis.emulation.state import State
from sassview.sass.numbers import formats, operations, products
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics import types
from sassview.sass.semantics.effects import Atomic, Load, Matrices, Place, Store

Step = Callable[[], None]
_ROW = 16  # bytes


def _layout(matrices: Matrices) -> tuple[Array, Array]:
    """For each lane and each byte of its registers: the lane that gives the row, and the byte in that row."""
    lane, (matrix, byte) = (
        np.arange(WARP)[:, None],
        np.divmod(np.arange(matrices.number * matrices.rows // 2), matrices.rows // 2),
    )
    group, own = lane >> 2, lane & 3
    if not matrices.transposed:
        row, column = group, 4 * own + byte
    elif matrices.element == 16:
        row, column = 2 * own + byte // 2, 2 * group + byte % 2
    else:
        rows = matrices.rows // 4
        row, column = rows * own + byte % rows, group + 8 * (byte // rows)
    return matrices.rows * matrix + row, column + 0 * row


def _rows(state: State, place: Place, address: Array) -> tuple[Array, Array]:
    """The active threads, and by warp where each row lies."""
    threads = np.flatnonzero(state.active)
    return threads, state.locate(place, address, threads[threads % WARP < place.lanes]).reshape(
        -1, place.lanes
    )


def load(state: State, effect: Load, row: int) -> Step:
    address, kind = state.compile(effect.place.address, row), effect.type
    when = effect.when and state.compile(effect.when, row)
    if effect.reduction:
        raise StoppedError("It reads the memory of other GPUs.")

    def of_matrices() -> None:
        assert effect.matrices is not None
        (threads, rows), packed = _rows(state, effect.place, address(state)), effect.matrices.packed
        data = state.memory.bytes[rows[..., None] + np.arange(_ROW)]
        if packed:
            bits = np.unpackbits(data, -1, _ROW * packed, "little").reshape(*data.shape, packed)
            data = np.packbits(bits, -1, "little")[..., 0]
        words = np.ascontiguousarray(data[:, *_layout(effect.matrices)]).view(np.uint32)
        state.set(effect.targets[0], state.spread(threads, products.as_value(words, kind)))

    def plain() -> None:
        threads = np.flatnonzero(state.active & when(state) if when else state.active)
        at = state.locate(effect.place, address(state), threads)
        for number, target in enumerate(effect.targets):
            value = state.memory.read(at + number * _ROW, kind)
            value = formats.signed(value, kind).view(np.uint32) if kind.bits < 32 else value
            state.set(target, state.spread(threads, value))

    return of_matrices if effect.matrices else plain


def store(state: State, effect: Store, row: int) -> Step:
    address, kind = state.compile(effect.place.address, row), effect.values[0].type
    values = [state.compile(each, row) for each in effect.values]

    def of_matrices() -> None:
        assert effect.matrices is not None
        (threads, rows), (lanes, columns) = (
            _rows(state, effect.place, address(state)),
            _layout(effect.matrices),
        )
        at = (rows[:, lanes] + columns).reshape(len(threads), -1)
        words = np.stack(operations.as_words(state.of(threads, values[0](state)), kind), -1)
        state.memory.bytes[at] = np.ascontiguousarray(words).view(np.uint8)

    def plain() -> None:
        threads = np.flatnonzero(state.active)
        at = state.locate(effect.place, address(state), threads)
        for number, value in enumerate(values):
            state.memory.write(at + number * _ROW, state.of(threads, value(state)), kind)

    return of_matrices if effect.matrices else plain


def in_turns(at: Array) -> Iterator[Array]:
    """Indices into `at`, in groups within which no two have the same address."""
    left = np.arange(len(at))
    while len(left):
        first = np.unique(at[left], return_index=True)[1]
        yield left[first]
        left = np.delete(left, first)


def atomic(state: State, effect: Atomic, row: int) -> Step:
    address, stored = state.compile(effect.place.address, row), state.compile(effect.stored, row)
    when, kind = effect.when and state.compile(effect.when, row), types.untyped(8 * effect.place.size)
    results = [(each.target, state.compile(each.value, row)) for each in effect.results]

    def step() -> None:
        threads = np.flatnonzero(state.active & when(state) if when else state.active)
        at = state.locate(effect.place, address(state), threads)
        state.old = state.spread(threads, state.memory.read(at, kind))
        for turn in in_turns(at):
            state.old[..., threads[turn]] = state.memory.read(at[turn], kind)
            state.memory.write(at[turn], state.of(threads[turn], stored(state)), kind)
        for target, value in [(target, each(state)) for target, each in results]:
            state.set(target, value)

    return step
