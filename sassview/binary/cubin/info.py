"""Reads .nv.info sections strictly, so that damage is not taken for a figure of 0."""

import re
import struct
from operator import lt

REGISTERS, FRAME, MIN_STACK = 0x2F, 0x11, 0x12
_ANNOTATIONS, _SPILL = 0x55, 1
_FIGURE = struct.Struct("<II")
_RUN = re.compile(rb"(?:\x04.\x08\0.{8})++", re.DOTALL)

Records = list[tuple[int, bytes]]


def parse(data: bytes) -> tuple[Records, bool]:
    """The id and value of each record before any damage, and whether that is all of them."""
    found, position, size = [], 0, len(data)
    while position + 4 <= size and 1 <= data[position] <= 4:
        start, end = position + 2, position + 4
        if data[position] == 4:  # the value has a size of its own
            start, end = end, end + (data[start] | data[start + 1] << 8)
        if end > size:
            break
        found.append((data[position + 1], data[start:end]))
        position = end
    return found, position == size


def _figure_records(data: bytes) -> list[tuple[int, int, int]]:
    """They most often come first, so that they are read at once."""
    run = _RUN.match(data)
    start = run.end() if run else 0
    rest = ((record, *_FIGURE.unpack(value)) for record, value in parse(data[start:])[0] if len(value) == 8)
    return [*struct.iter_unpack("<xB2xII", data[:start]), *rest]


def figures(data: bytes) -> dict[tuple[int, int], int | None]:
    """Registers, frame and stack, by record id and symbol. None where two records disagree."""
    found: dict[tuple[int, int], int | None] = {}
    for record, symbol, figure in _figure_records(data):
        if record in (REGISTERS, FRAME, MIN_STACK) and found.setdefault((record, symbol), figure) != figure:
            found[record, symbol] = None
    return found


def _marked(value: bytes) -> list[int] | None:
    """The offsets in a list of spill annotations; None if the value is anything else."""
    if len(value) % 8:
        return None
    words = struct.unpack(f"<{len(value) // 4}I", value)
    offsets, is_aligned = list(words[1::2]), not any(each % 8 for each in set(value[4::8]))
    return (
        offsets if set(words[::2]) <= {_SPILL} and is_aligned and all(map(lt, offsets, offsets[1:])) else None
    )


def spill_offsets(records: Records, code_bytes: int) -> list[int] | None:
    """Where the compiler put a function's spill stores and reloads. None if its marks are unreadable."""
    found: list[int] = []
    for record, value in records:
        if record == _ANNOTATIONS:
            offsets = _marked(value)
            if offsets is None or max(offsets, default=-1) >= code_bytes:
                return None
            found += offsets
        elif len(value) >= 16 and value[0] == _SPILL and _marked(value):  # marks that lost their id
            return None
    return found
