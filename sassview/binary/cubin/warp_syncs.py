"""Where the source synchronises a warp. The code often has only a NOP there, or the shuffle itself."""

import struct

from sassview.binary.cubin import info
from sassview.binary.cubin.cubin import Cubin

_OFFSETS, _MASKS, _IN_REGISTER = 0x28, 0x29, 5  # ids of .nv.info records, and the top byte of a mask's entry


def of(cubin: Cubin, function: str) -> dict[int, int | None]:
    """By offset in the code: the number of the register that holds the mask there, if one does."""
    records = info.parse(cubin.section(f".nv.info.{function}"))[0]
    offsets, masks = (
        [
            word
            for each, value in records
            if each == wanted
            for word in struct.unpack_from(f"<{len(value) // 4}I", value)
        ]
        for wanted in (_OFFSETS, _MASKS)
    )
    held = {at: mask & 0xFF for at, mask in zip(offsets, masks, strict=False) if mask >> 24 == _IN_REGISTER}
    return {at: held.get(at) for at in offsets}
