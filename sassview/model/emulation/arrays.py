"""The arrays and tensor maps of a launch, as buffers."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sassview.analysis.emulation import tensor_maps
from sassview.analysis.emulation.memory import MOST_BYTES
from sassview.analysis.emulation.setup import Buffer, Pointer
from sassview.errors import InputError, SelectionError
from sassview.model.scenario.arguments import ArrayFile, GeneratedArray
from sassview.sass.numbers import formats
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics import types

_MOST_DIMENSIONS, _LARGEST_BOX, _STRIDE_UNIT = 5, 256, 16
ELEMENTS = {"float16": types.F16, "bfloat16": types.BF16, "float32": types.F32, "float64": types.F64}
ELEMENTS |= {"int32": types.S32, "int64": types.S64}


@dataclass(frozen=True, eq=False)
class TensorMap:
    """For `Function.emulate`: a tiled tensor map over an array. `box` is in the order of its shape."""

    array: Any
    box: Sequence[int]
    swizzle: int = 0  # 32, 64 or 128 bytes


class Held(NamedTuple):
    """Where an array lies, and how its bytes are read."""

    pointer: Pointer
    dtype: Any
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        return int(np.dtype(self.dtype).itemsize) * math.prod(self.shape)


def size_of(value: ArrayFile | GeneratedArray) -> int:
    if isinstance(value, ArrayFile):
        return value.path.stat().st_size if value.path.exists() else 0
    return value.length * (2 if value.dtype == "bfloat16" else np.dtype(value.dtype).itemsize)


def refuse_size(size: int) -> None:
    if size > MOST_BYTES:
        raise SelectionError(
            f"The arrays have {size:,} bytes, and a run takes at most "
            f"{MOST_BYTES >> 30} GiB. Give smaller ones."
        )


def _generated(name: str, value: GeneratedArray) -> Array:
    """A random integer is a valid index into the array itself. A bfloat16 is kept as a uint16."""
    dtype = np.dtype("float32" if value.dtype == "bfloat16" else value.dtype)
    random = np.random.default_rng(zlib.crc32(name.encode(errors="replace")))
    if value.fill is not None or value.unset:
        found = np.full(value.length, value.fill or 0, dtype)
    elif dtype.kind == "f":
        found = random.random(value.length, np.float64 if dtype.itemsize == 8 else np.float32).astype(dtype)
    else:
        found = random.integers(0, min(value.length - 1, np.iinfo(dtype).max), value.length, dtype, True)
    return (
        formats.narrowed(found.astype(float), types.BF16).astype(np.uint16)
        if value.dtype == "bfloat16"
        else found
    )


def loaded(name: str, value: ArrayFile | GeneratedArray) -> Held:
    if isinstance(value, GeneratedArray):
        array = _generated(name, value)
    else:
        try:
            array = np.load(value.path, allow_pickle=False)
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"Cannot read {value.path} any more. Save it again.") from error
        array = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
    buffer = Buffer(
        name, array.nbytes, bytes_of(array), unset=isinstance(value, GeneratedArray) and value.unset
    )
    return Held(Pointer(buffer), array.dtype, array.shape)


def bytes_of(array: Array) -> Array:
    """A view of a contiguous array."""
    return array.ravel("K").view(np.uint8)


def placed(arrays: Sequence[tuple[str, Array]]) -> list[Held]:
    """Arrays that overlap share a buffer, as they would share memory on a GPU."""
    for name, array in arrays:
        if array.dtype.hasobject or array.dtype.kind in "SU" or not array.dtype.isnative:
            raise SelectionError(
                f"{name} holds {array.dtype}. Give an array of numbers, in this machine's order."
            )
        if not (array.flags.c_contiguous or array.flags.f_contiguous):
            raise SelectionError(f"{name} is not contiguous. Give numpy.ascontiguousarray of it.")
    starts, groups, end = [each.ctypes.data for _, each in arrays], list[list[int]](), 0
    for at in sorted(range(len(arrays)), key=starts.__getitem__):
        groups += [[]] * (starts[at] >= end)
        groups[-1].append(at)
        end = max(end, starts[at] + arrays[at][1].nbytes)
    sizes = [max(starts[at] + arrays[at][1].nbytes for at in group) - starts[group[0]] for group in groups]
    refuse_size(sum(sizes))
    found = {}
    for group, size in zip(groups, sizes, strict=True):
        name, first = arrays[group[0]]
        buffer = Buffer(name, size, np.zeros(size, np.uint8) if group[1:] else bytes_of(first))
        for at in group:
            array, offset = arrays[at][1], starts[at] - starts[group[0]]
            if group[1:]:
                buffer.data[offset : offset + array.nbytes] = bytes_of(array)
            found[at] = Held(Pointer(buffer, offset), array.dtype, array.shape)
    return [found[at] for at in range(len(arrays))]


def tensor_map(name: str, held: Held, box: Sequence[int], swizzle: int, dtype: str = "") -> Buffer:
    """It is refused where cuTensorMapEncodeTiled would refuse it."""
    width, shape = np.dtype(held.dtype).itemsize, held.shape

    def require(condition: object, words: str) -> None:
        if not condition:
            raise SelectionError(f"The tensor map {name} {words}.")

    require(
        len(box) == len(shape) <= _MOST_DIMENSIONS and shape, "needs a box with its shape's 1 to 5 dimensions"
    )
    require(all(shape) and width in (1, 2, 4, 8), "needs an array of numbers of 1 to 8 bytes")
    require(
        all(1 <= each <= _LARGEST_BOX for each in box), f"needs a box with sides from 1 to {_LARGEST_BOX}"
    )
    require(swizzle in tensor_maps.SWIZZLES, "needs a swizzle of 0, 32, 64 or 128 bytes")
    strides = tuple(width * math.prod(shape[-axis:]) for axis in range(1, len(shape)))
    rows = (box[-1] * width, *strides)
    require(
        not any(each % _STRIDE_UNIT for each in rows),
        "needs rows, of its array and its box, of 16 bytes or a multiple",
    )
    require(
        rows[0] <= (swizzle or rows[0]),
        f"has a box with rows of {rows[0]} bytes. Keep them within its swizzle",
    )
    element = ELEMENTS.get(dtype or np.dtype(held.dtype).name) or types.integer(8 * width, False)
    made = tensor_maps.TensorMap(0, element, shape[::-1], strides, tuple(box)[::-1], swizzle).encoded()
    return Buffer(f"the tensor map {name}", len(made), made, {0: held.pointer})
