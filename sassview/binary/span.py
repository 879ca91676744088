"""Reads byte ranges of input files. It avoids mmap, which would crash if the file shrank."""

import os
import stat
import time
from dataclasses import dataclass
from pathlib import Path

from sassview.binary import limits
from sassview.binary.unpacked import Unpacked
from sassview.errors import InputError

Stamp = tuple[int, int, int, int]
CUDA_CORE = b"\4\0\xbe\0"  # the e_type and e_machine of a core dump
_SETTLED_NANOSECONDS = 2_000_000_000


class AccessError(InputError):
    """A file could not be read this time, whatever it holds."""


def stamp_of(status: os.stat_result) -> Stamp:
    """The size, times and inode, which together show whether a file has changed."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def is_settled(stamp: Stamp) -> bool:
    """Whether the stamp can be trusted: a new file may change again within one tick of the clock."""
    return time.time_ns() - max(stamp[1:3]) > _SETTLED_NANOSECONDS


@dataclass(frozen=True, slots=True)
class Span:
    """A byte range of a file. Reading fails if the file has changed since `stamp` was taken.

    What is unpacked from a file counts as lying past its end. So the path, the stamp and the offset
    identify the same bytes at every opening, wherever they are kept.
    """

    path: Path
    stamp: Stamp
    offset: int
    size: int
    unpacked: Unpacked | None = None
    shift: int = 0  # from `offset` to the place in `unpacked`

    @classmethod
    def of(cls, path: Path) -> "Span":
        try:
            status = path.stat()
        except FileNotFoundError:
            raise InputError(f"{path} does not exist. Check the path.") from None
        except OSError as error:
            raise unreadable(path, error) from error
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is not a regular file. Save its content to a file and open that.")
        span = cls(path.absolute(), stamp_of(status), 0, status.st_size)
        is_dump = span.size > limits.FILE_BYTES and span.read(16, 4) == CUDA_CORE
        limits.enforce(
            span.size,
            limits.DUMP_BYTES if is_dump else limits.FILE_BYTES,
            f"The size of {path.name} in bytes",
        )
        return span

    @property
    def settled(self) -> bool:
        return is_settled(self.stamp)

    def part(self, offset: int, size: int) -> "Span":
        if offset < 0 or size < 0 or offset + size > self.size:
            raise InputError(f"{self.path.name} is truncated or damaged. Copy or build it again.")
        return Span(self.path, self.stamp, self.offset + offset, size, self.unpacked, self.shift)

    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        """At most `size` bytes; fewer only at the end of the span."""
        left = self.size - offset
        if left <= 0:
            return b""
        size = left if size is None else min(size, left)
        if self.unpacked:
            return self.unpacked.read(self.offset + self.shift + offset, size)
        try:
            with self.path.open("rb") as file:
                file.seek(self.offset + offset)
                data = file.read(size)
            if stamp_of(self.path.stat()) != self.stamp:
                raise AccessError(f"{self.path.name} has changed since it was opened. Open it again.")
        except OSError as error:
            raise unreadable(self.path, error) from error
        return data

    def table(self, offset: int, size: int) -> bytes:
        """Exactly `size` bytes. The size comes from the file itself, so it is checked against a limit."""
        part = self.part(offset, size)
        limits.enforce(size, limits.TABLE_BYTES, "The size of a table in bytes")
        return part.read()


def unreadable(path: Path, error: OSError) -> InputError:
    return AccessError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.")


class SpanBytes:
    """A span that is read as it is sliced, so that a table of a huge cubin costs only its own size."""

    def __init__(self, span: Span) -> None:
        self._span = span

    def __len__(self) -> int:
        return self._span.size

    def __getitem__(self, at: int | slice) -> int | bytes:
        if isinstance(at, int):
            return self._span.read(at, 1)[0]
        start, stop, _ = at.indices(self._span.size)
        return self._span.read(start, stop - start) if stop > start else b""
