"""Loads and stores. Each function compiles an effect into what carries it out."""

import numpy as np

from sassview.analysis.emulation import memory, spaces
from sassview.analysis.emulation.leaves import Compiler
from sassview.analysis.emulation.observer import Access, Manner, Step
from sassview.analysis.emulation.setup import StoppedError
from sassview.analysis.emulation.state import State
from sassview.sass.numbers import formats, products
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.effects import Load, Matrices, Place, Store
from sassview.sass.semantics.types import U8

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


def reach(state: State, place: Place, address: Array, threads: Array, verb: str) -> Access:
    return spaces.locate(state, place.space, state.of(threads, address), threads, place.size, verb)


def whole_warps(state: State) -> Array:
    """The active threads, for an instruction that needs every lane."""
    if state.chosen.count != WARP * len(state.chosen.warps):
        raise StoppedError("Only some lanes of a warp run it, and what it then does is undefined.")
    return state.chosen.numbers


def _rows(state: State, place: Place, address: Array, verb: str) -> tuple[Array, Access]:
    threads = whole_warps(state)
    return threads, reach(state, place, address, threads[threads % WARP < place.lanes], verb)


def load(compiler: Compiler, effect: Load, row: int) -> Step:
    state, address, kind, place = (
        compiler.state,
        compiler(effect.place.address, row),
        effect.type,
        effect.place,
    )
    when, setters = effect.when and compiler(effect.when, row), list(map(state.setter, effect.targets))
    manner, layout = (
        Manner.STRONG if place.ordered else Manner.PLAIN,
        effect.matrices and _layout(effect.matrices),
    )
    if effect.reduction:
        raise StoppedError("It reads the memory of other GPUs.")

    def of_matrices() -> None:
        assert effect.matrices is not None
        assert layout is not None
        (threads, access), packed = _rows(state, place, address(state), "reads"), effect.matrices.packed
        state.observer.read(access, manner)
        data = state.memory.bytes.reshape(-1, _ROW)[access.at.reshape(-1, place.lanes) // _ROW]
        if packed:
            bits = np.unpackbits(data, -1, _ROW * packed, "little").reshape(*data.shape, packed)
            data = np.packbits(bits, -1, "little")[..., 0]
        words = np.ascontiguousarray(data[:, *layout]).view(np.uint32)
        setters[0](state.spread(threads, products.as_value(words, kind)))

    def plain() -> None:
        threads = np.flatnonzero(state.active & when(state)) if when else state.chosen.numbers
        access = reach(state, place, address(state), threads, "reads")
        state.observer.read(access, manner)
        state.polled |= place.ordered
        for number, setter in enumerate(setters):
            value = state.memory.read(access.at + number * _ROW if number else access.at, kind)
            setter(
                state.spread(
                    threads, formats.signed(value, kind).view(np.uint32) if kind.bits < 32 else value
                )
            )

    return of_matrices if effect.matrices else plain


def store(compiler: Compiler, effect: Store, row: int) -> Step:
    state, address, place = compiler.state, compiler(effect.place.address, row), effect.place
    values, kind = [compiler(each, row) for each in effect.values], effect.values[0].type
    manner, layout = (
        Manner.STRONG if place.ordered else Manner.PLAIN,
        effect.matrices and _layout(effect.matrices),
    )

    def of_matrices() -> None:
        assert layout is not None
        threads, access = _rows(state, place, address(state), "writes")
        own = memory.as_bytes(state.of(threads, values[0](state)), kind)
        data = np.empty((len(threads) // WARP, place.lanes, _ROW), np.uint8)
        data[:, *layout] = own.reshape(len(data), WARP, -1)
        state.observer.write(access, manner, lambda: data.reshape(-1, _ROW))
        state.memory.write((access.at[:, None] + np.arange(_ROW)).ravel(), data.ravel(), U8)

    def plain() -> None:
        threads = state.chosen.numbers
        access = reach(state, place, address(state), threads, "writes")
        own = [state.of(threads, each(state)) for each in values]
        state.observer.write(access, manner, lambda: np.hstack([memory.as_bytes(each, kind) for each in own]))
        for number, value in enumerate(own):
            state.memory.write(access.at + number * _ROW if number else access.at, value, kind)

    return of_matrices if effect.matrices else plain
