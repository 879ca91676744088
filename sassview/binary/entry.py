"""One piece of device code in a file: a cubin, PTX or compiler IR."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, cast

import lz4.block
import zstandard

from sassview.binary import limits
from sassview.binary.architecture import Architecture
from sassview.binary.relocated import unrelocated
from sassview.binary.span import Span, SpanBytes
from sassview.binary.triton import Triton
from sassview.errors import InputError

_READ_AT_ONCE = 16 << 20


class Kind(StrEnum):
    """The form that a piece of device code has."""

    CUBIN = "cubin"
    PTX = "PTX"
    LTO_IR = "LTO-IR"
    TILE_IR = "Tile IR"
    UNKNOWN = "unknown code"
    LISTING = "saved listing"
    RAW = "raw code"

    @property
    def is_machine_code(self) -> bool:
        return self in (Kind.CUBIN, Kind.LISTING, Kind.RAW)


@dataclass(frozen=True, slots=True)
class Problem:
    """A part of a file that could not be read."""

    cubin: str
    message: str


class Damage(Problem):
    """Damage in a part whose functions are still listed."""


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """Where one piece of device code lies in a file, and how it is compressed."""

    kind: Kind
    arch: Architecture
    span: Span  # with the fatbin entry's header, if it has one
    size: int  # unpacked
    header_size: int = 0
    packed_size: int = 0
    compression: str = ""
    name: str = ""
    member: str = ""
    fatbin: int = 0  # counted from 1; 0 for a file of its own
    triton: Triton | None = None  # from the JSON file beside it
    loaded: bool = False  # a cubin that was copied back from the driver, so it may hold load addresses

    def to_plain(self) -> tuple[Any, ...]:
        """For a worker process. Only an entry that lies in the user's own file can be read there."""
        span = str(self.span.path), self.span.stamp, self.span.offset, self.span.size
        rest = self.size, self.header_size, self.packed_size, self.compression, self.name, self.member
        return (
            self.kind.value,
            tuple(self.arch),
            span,
            *rest,
            self.fatbin,
            tuple(self.triton or ()),
            self.loaded,
        )

    @classmethod
    def from_plain(cls, plain: "tuple[Any, ...] | Entry") -> "Entry":
        if isinstance(plain, Entry):
            return plain
        kind, arch, (path, *span), *rest, triton, loaded = plain
        rest += Triton.from_plain(triton), loaded
        return cls(Kind(kind), Architecture(*arch), Span(Path(path), *span), *rest)

    def content(self) -> bytes:
        """Like `unpack`, but a large entry that is not compressed is read only as far as it is sliced."""
        if self.compression and (largest := _kept[:1]):
            return largest[0].content(self)
        if self.compression or self.loaded or self.size < _READ_AT_ONCE:
            return self.unpack()
        limits.enforce(self.size, limits.ENTRY_BYTES, f"The size of {self.name} in bytes")
        return cast(bytes, SpanBytes(self.span.part(self.header_size, self.span.size - self.header_size)))

    def unpack(self) -> bytes:
        """The content, read in this process: much faster than cuobjdump for a whole library."""
        limits.enforce(self.size, limits.ENTRY_BYTES, f"The unpacked size of {self.name} in bytes")
        data = self.span.read(self.header_size, self.packed_size if self.compression else None)
        try:
            if self.compression == "zstd":
                # At once is quicker, but takes as much memory as the frame claims.
                honest, unpacker = (
                    zstandard.frame_content_size(data) == self.size,
                    zstandard.ZstdDecompressor(),
                )
                data = unpacker.decompress(data) if honest else unpacker.stream_reader(data).read(self.size)
            elif self.compression == "LZ4":
                data = lz4.block.decompress(data, uncompressed_size=self.size)
        except MemoryError:
            raise InputError(
                f"{self.name} claims {self.size:,} bytes, more than there is memory for. It may be damaged."
            ) from None
        except (zstandard.ZstdError, lz4.block.LZ4BlockError, ValueError, struct.error) as error:
            raise InputError(
                f"The {self.compression} data of {self.name} is damaged. Copy or build the file again."
            ) from error
        return unrelocated(data) if self.loaded else data


class _Largest:
    def __init__(self) -> None:
        self._held: tuple[Entry | None, bytes] = None, b""

    def content(self, entry: Entry) -> bytes:
        held, data = self._held
        if held is not entry and len(data := entry.unpack()) > len(self._held[1]):
            self._held = entry, data
        return data


_kept: list[_Largest] = []


@contextmanager
def keeping_largest() -> Iterator[None]:
    """For finding a function and then disassembling it, which would each unpack its cubin."""
    _kept.append(_Largest())
    try:
        yield
    finally:
        _kept.pop()
