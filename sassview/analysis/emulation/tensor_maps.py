"""Which elements of a tensor a tile holds, and where in shared memory each goes."""

import math
from dataclasses import dataclass

import numpy as np

from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.types import Type

_OUT_OF_BOUNDS = 0x7FF7  # in each half of an element, where a map fills with NaN


@dataclass(frozen=True)
class TensorMap:
    """As for cuTensorMapEncodeTiled. Dimensions are innermost first."""

    address: int
    element: Type
    sizes: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes, from the second dimension on
    box: tuple[int, ...]  # for im2col, the channels and the pixels
    swizzle: int = 0  # in bytes
    steps: tuple[int, ...] = (1,) * 5
    fills_nan: bool = False
    corners: tuple[tuple[int, ...], tuple[int, ...]] | None = None  # of im2col's windows

    @property
    def filling(self) -> int:
        return _OUT_OF_BOUNDS * 0x0001_0001_0001_0001 & self.element.mask if self.fills_nan else 0

    def _windows(self, start: list[int], offsets: int) -> list[Array]:
        """Pixels follow each other along the width, then the height and depth, then the batch."""
        assert self.corners is not None
        spatial = len(start) - 2
        bits, carried, found = {1: 16, 2: 8, 3: 5}[spatial], np.arange(self.box[1]), []
        for axis, (low, high) in enumerate(zip(*self.corners, strict=True)):
            step = self.steps[axis + 1]
            count = -(-(self.sizes[axis + 1] + high - low) // step)
            carried, place = np.divmod(carried + (start[axis + 1] - low) // step, count)
            found.append(low + place * step + (offsets >> bits * axis & (1 << bits) - 1))
        return [start[0] + np.arange(self.box[0]), *(each[:, None] for each in (*found, start[-1] + carried))]

    def elements(self, start: list[int], offsets: int = 0) -> tuple[Array, Array]:
        """The address of each element of a tile, and whether it is inside the tensor."""
        if self.corners:
            places = self._windows(start, offsets)
        else:
            axes = (
                first + np.arange(0, size, step)
                for first, size, step in zip(start, self.box, self.steps, strict=False)
            )
            places = list(np.ix_(*list(axes)[::-1]))[::-1]
        address = self.address + sum(
            each * stride
            for each, stride in zip(places, (self.element.bits // 8, *self.strides), strict=True)
        )
        inside = math.prod((each >= 0) & (each < size) for each, size in zip(places, self.sizes, strict=True))
        return np.ravel(address), np.ravel(inside).astype(bool)


def swizzled(address: Array, width: Array) -> Array:
    """Runs of 16 bytes change places within `width` bytes, by the number of their line of 128."""
    return address ^ (address >> 7 & np.maximum(0, width // 16 - 1)) << 4
