"""Which elements of a tensor a tile holds, and where in shared memory each goes."""

import math
import struct
from dataclasses import dataclass

import numpy as np

from sassview.analysis.emulation.setup import StoppedError
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.types import BF16, F16, F32, F64, S32, S64, U8, U16, U32, U64, Type

_OUT_OF_BOUNDS = 0x7FF7  # in each half of an element, where a map fills with NaN
# The layout is that which tensormap.replace compiles to. PTX has no way to make an im2col map, so the
# last part, which has its corners and pixels, is our own.
_LAYOUT = struct.Struct("<QI4II5I3s5B4x6hI48x")
ELEMENTS = (U8, U16, U32, S32, U64, S64, F16, F32, F32, F64, BF16)
SWIZZLES = (0, 32, 64, 128)
_IM2COL, _INTERLEAVED = 1, 3 << 11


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

    def encoded(self) -> bytes:
        def padded(values: tuple[int, ...], count: int, filling: int = 1) -> tuple[int, ...]:
            return (*values, *[filling] * count)[:count]

        flags = len(self.sizes) - 1 << 4 | ELEMENTS.index(self.element) << 7 | self.fills_nan << 15
        strides = [each >> 4 for each in padded(self.strides, 4, 0)]
        steps = sum(each - 1 << 3 * axis for axis, each in enumerate(padded(self.steps, 5)))
        return _LAYOUT.pack(
            self.address,
            flags | SWIZZLES.index(self.swizzle) << 13 | _IM2COL * bool(self.corners),
            *(each & U32.mask for each in strides),
            sum(each >> 32 << 4 * axis for axis, each in enumerate(strides)),
            *(each - 1 for each in padded(self.sizes, 5)),
            steps.to_bytes(3, "little"),
            *(each - 1 & 0xFF for each in padded(self.box, 5)),
            *(each for corner in self.corners or ((), ()) for each in padded(corner, 3, 0)),
            self.box[1] if self.corners else 0,
        )

    @classmethod
    def decoded(cls, data: bytes) -> "TensorMap":
        address, flags, *rest = _LAYOUT.unpack(data)
        rank, element, steps = (flags >> 4 & 7) + 1, flags >> 7 & 15, int.from_bytes(rest[10], "little")
        if rank > 5 or element >= len(ELEMENTS) or flags & _INTERLEAVED:
            raise StoppedError(
                "sassview does not model tensor maps that interleave, or that convert to TF32."
            )
        box, windows = tuple(each + 1 for each in rest[11 : 11 + rank]), flags & _IM2COL
        return cls(
            address,
            ELEMENTS[element],
            tuple(each + 1 for each in rest[5 : 5 + rank]),
            tuple((rest[axis] | (rest[4] >> 4 * axis & 15) << 32) << 4 for axis in range(rank - 1)),
            (box[0], rest[22]) if windows else box,
            SWIZZLES[flags >> 13 & 3],
            tuple((steps >> 3 * axis & 7) + 1 for axis in range(5)),
            bool(flags >> 15 & 1),
            (tuple(rest[16 : 14 + rank]), tuple(rest[19 : 17 + rank])) if windows else None,
        )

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
