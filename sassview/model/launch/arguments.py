"""The arrays of a launch, of which only the elements that decide something are ever read or made."""

import zlib

import numpy as np

from sassview.analysis.emulation import assumed
from sassview.analysis.emulation.setup import Buffer, Pointer
from sassview.analysis.launch import data
from sassview.analysis.launch.data import Values
from sassview.errors import InputError
from sassview.model.emulation import arrays
from sassview.model.emulation.arrays import Held
from sassview.model.scenario.arguments import ArrayFile, GeneratedArray
from sassview.sass.numbers import formats
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics import types


def _generated(name: str, value: GeneratedArray, dtype: np.dtype) -> Values:
    """With the distribution that a run gives it."""
    seed, kind = zlib.crc32(name.encode(errors="replace")) & 0xFFFF, arrays.ELEMENTS.get(value.dtype)

    def at(numbers: Array) -> Array:
        if value.fill is not None or value.unset:
            own = np.full(len(numbers), value.fill or 0, float if kind == types.BF16 else dtype)
            return (formats.narrowed(own, kind) if kind == types.BF16 else own).astype(dtype).view(np.uint8)
        if kind and kind.is_float:
            return assumed.elements(kind, numbers, seed)
        limit = min(value.length, np.iinfo(dtype).max + 1)
        return data.random_below(limit, numbers, seed).astype(dtype).view(np.uint8)

    return Values(dtype.itemsize, at, value.length)


def _mapped(value: ArrayFile) -> Array:
    try:
        array = np.load(value.path, "r", allow_pickle=False)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"Cannot read {value.path} any more. Save it again.") from error
    return array if array.size else np.zeros(1, array.dtype)


class Arguments:
    """`load` stands in for the loading of whole arrays."""

    def __init__(self) -> None:
        self.given: dict[Buffer, Values] = {}

    def load(self, name: str, value: ArrayFile | GeneratedArray) -> Held:
        if isinstance(value, GeneratedArray):
            dtype, shape = np.dtype("uint16" if value.dtype == "bfloat16" else value.dtype), (value.length,)
            values = _generated(name, value, dtype)
        else:
            array = _mapped(value)
            dtype, shape = array.dtype.newbyteorder("<"), array.shape
            values = Values(
                dtype.itemsize,
                lambda at: np.array(array.flat[at.clip(0, array.size - 1)], dtype).view(np.uint8),
                array.size,
            )
        self.given[buffer := Buffer(name, None, holds=types.U32)] = values
        return Held(Pointer(buffer), dtype, shape)
