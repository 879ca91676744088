"""The ELF sections of a CUDA core dump. A dump of a busy GPU has a million, so they stay in one array.

A section names its parent table in sh_link, and its row there in sh_info. Tables grow between drivers, so
rows are cut by sh_entsize.
"""

import struct
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from sassview.binary import limits
from sassview.binary.span import Span
from sassview.errors import InputError

_HEADER = struct.Struct("<40xQ10xHH2x")
_SECTION = np.dtype(
    [
        ("name", "<u4"),
        ("type", "<u4"),
        ("flags", "<u8"),
        ("address", "<u8"),
        ("offset", "<u8"),
        ("size", "<u8"),
        ("link", "<u4"),
        ("info", "<u4"),
        ("align", "<u8"),
        ("row", "<u8"),
    ]
)
_MOST_SECTIONS, _MOST_ROWS, _MOST_CHILDREN, _LONGEST_STRING = 8 << 20, 1 << 16, 64, 512
HEADER_BYTES = _HEADER.size
CUT_SHORT = (
    "The dump is cut short, so some or all of its threads may be missing. Copy it again, "
    "or wait until the driver has written it. A program that is killed meanwhile leaves it so."
)


class Part(IntEnum):
    """The types of sections."""

    STRINGS = 3
    MANAGED = 0x80000001
    GLOBAL = 0x80000002
    LOCAL = 0x80000003
    SHARED = 0x80000004
    REGISTERS = 0x80000005
    CUBIN = 0x80000006
    RELOCATED_CUBIN = 0x80000007
    STACK = 0x80000008
    DEVICES = 0x80000009
    CONTEXTS = 0x8000000A
    SMS = 0x8000000B
    GRIDS = 0x8000000C
    BLOCKS = 0x8000000D
    WARPS = 0x8000000E
    LANES = 0x8000000F
    MODULES = 0x80000010
    PREDICATES = 0x80000011
    PARAMETERS = 0x80000012
    UNIFORM_REGISTERS = 0x80000013
    UNIFORM_PREDICATES = 0x80000014
    CONSTANT_BANKS = 0x80000015
    METADATA = 0x80000016


class Place(NamedTuple):
    """A row of a table."""

    section: int
    row: int


class Sections:
    """`complete` is False if the file ends before its last section header."""

    def __init__(self, span: Span) -> None:
        self._file = span
        if span.size < _HEADER.size:
            raise InputError(CUT_SHORT)
        start, size, count = _HEADER.unpack(span.read(0, _HEADER.size))
        if size != _SECTION.itemsize:
            raise InputError("The dump's header is damaged. Copy it again.")
        first = span.read(start, size) if start else b""
        count = count or (int(np.frombuffer(first, _SECTION)["size"][0]) if len(first) == size else 1)
        limits.enforce(count, _MOST_SECTIONS, "The number of the dump's sections")
        table = span.read(start, count * size) if start else b""
        self._headers = np.frombuffer(table, _SECTION, len(table) // size)
        self.complete = len(self._headers) == count
        self._types = self._headers["type"].copy()
        parents = self._headers["link"].astype(np.uint64) << 32 | self._headers["info"]
        self._order = np.argsort(parents, kind="stable")
        self._parents = parents[self._order]

    def of(self, part: Part) -> list[int]:
        found: list[int] = np.flatnonzero(self._types == part).tolist()
        return found

    def _field(self, section: int | None, name: str) -> int:
        """0 for a section that does not exist."""
        return 0 if section is None or section >= len(self._headers) else int(self._headers[name][section])

    def parent(self, section: int) -> Place:
        return Place(self._field(section, "link"), self._field(section, "info"))

    def child(self, place: Place, part: Part) -> int | None:
        key = np.uint64(place.section << 32 | place.row)
        children = self._order[self._parents.searchsorted(key) : self._parents.searchsorted(key, "right")]
        return next((each for each in children[:_MOST_CHILDREN].tolist() if self._types[each] == part), None)

    def span(self, section: int | None) -> Span:
        """What is left of it in the file."""
        start = min(self._field(section, "offset"), self._file.size)
        return self._file.part(start, min(self._field(section, "size"), self._file.size - start))

    def addresses(self, section: int) -> range:
        """Those of the memory that it holds."""
        start = self._field(section, "address")
        return range(start, start + self._field(section, "size"))

    def rows(
        self, section: int | None, layout: str, first: int = 0, most: int = _MOST_ROWS
    ) -> list[tuple[Any, ...]]:
        """A field that an older driver lacks reads as 0."""
        if not 4 <= (size := self._field(section, "row")) <= 4096:
            return []
        data, needed = self.span(section).read(size * first, size * most), struct.calcsize("<" + layout)
        data = data[: len(data) - len(data) % size]
        if size < needed:
            data = b"".join(data[at : at + size].ljust(needed, b"\0") for at in range(0, len(data), size))
        return list(struct.iter_unpack(f"<{layout}{max(0, size - needed)}x", data))

    def string(self, offset: int) -> str:
        """From the table of the GPU's strings, which comes before that of the sections' names."""
        table = next(iter(self.of(Part.STRINGS)), None)
        return self.span(table).read(offset, _LONGEST_STRING).partition(b"\0")[0].decode(errors="replace")
