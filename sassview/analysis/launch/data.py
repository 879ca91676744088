"""The values of global memory, worked out where they are read, so that an array of any size costs nothing."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from sassview.analysis.emulation import assumed
from sassview.analysis.emulation.memory import RANGE_SHIFT, Memory, Region
from sassview.analysis.emulation.setup import Buffer, StoppedError
from sassview.sass.numbers import formats
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.types import U64, Type

_SCATTER = 1 << 24  # elements; more than any cache holds
_SPREAD = 8.0  # of other floats, around zero


class Values(NamedTuple):
    """An array that was given. `at` turns the numbers of some elements into their bytes."""

    width: int
    at: Callable[[Array], Array]
    length: int | None = None  # of one that has an end


def random_below(limit: int, numbers: Array, seed: int) -> Array:
    return (assumed.mixed(numbers.view(np.uint64) + np.uint64(seed + 1 << 40)) >> 16) % np.uint64(limit)


class Data:
    """Arrays that were not given hold floats from 0 to 1, and scattered integers.

    With `other`, their floats are of both signs and larger, and each integer is its own index.
    """

    def __init__(self, given: Mapping[Buffer, Values], other: bool = False) -> None:
        self.given, self._other = given, other

    def _assumed(self, memory: Memory, region: Region) -> Values:
        holds, seed = region.buffer.holds, region.address >> RANGE_SHIFT
        kind = holds if isinstance(holds, Type) else U64

        def at(numbers: Array) -> Array:
            if isinstance(holds, Buffer):
                numbers = memory.region(holds).address + numbers % 1024 * assumed.POINTER_STEP
            elif self._other and kind.is_float:
                values = (random_below(_SCATTER, numbers, seed) / _SCATTER - 0.5) * _SPREAD
                return formats.narrowed(values, kind).astype(f"<u{-(-kind.bits // 8)}").view(np.uint8)
            elif not (self._other or kind.is_float):
                numbers = random_below(_SCATTER, numbers, seed)
            return assumed.elements(kind, numbers, seed)

        return Values(-(-kind.bits // 8), at)

    def _from(self, memory: Memory, region: Region | None, addresses: Array, size: int) -> Array:
        if region is None:
            return np.zeros((len(addresses), size), np.uint8)
        offsets = addresses - region.address
        if region.buffer.size is not None:
            content = memory.content(region.buffer)
            return content.take(offsets[:, None] + np.arange(size), mode="clip") if len(content) else 0
        width, at, length = self.given.get(region.buffer) or self._assumed(memory, region)
        if length is not None and (offsets.min() < 0 or offsets.max() >= length * width):
            raise StoppedError(
                f"A thread reads outside the {length:,} elements of {region.buffer.name}. "
                "Give a longer array, or a smaller launch."
            )
        found = at((offsets[:, None] // width + np.arange(-(-size // width))).ravel()).reshape(
            len(offsets), -1
        )
        return (
            found
            if size >= width
            else np.take_along_axis(found, offsets[:, None] % width + np.arange(size), 1)
        )

    def read(self, memory: Memory, addresses: Array, size: int) -> tuple[Array, list[Buffer]]:
        """A row of bytes for each address, and the arrays that they come from."""
        buffers: list[Buffer] = []
        found, left = np.empty((len(addresses), size), np.uint8), np.arange(len(addresses))
        while len(left):
            region = memory.region_at(int(addresses[left[0]]))
            inside = (addresses[left] ^ addresses[left[0]]) >> RANGE_SHIFT == 0 if region else left >= 0
            found[left[inside]] = self._from(memory, region, addresses[left[inside]], size)
            buffers, left = buffers + ([region.buffer] if region else []), left[~inside]
        return found, buffers
