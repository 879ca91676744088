"""All memory of a run, as one array of bytes, and the way from global addresses into it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from sassview.analysis.emulation import assumed
from sassview.analysis.emulation.setup import Buffer, Pointer, Read, StoppedError
from sassview.sass.numbers import operations
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.types import U64, Type

MOST_BYTES = 1 << 30  # of global memory
SHARED_WINDOW, LOCAL_WINDOW = 0x7FF1 << 32, 0x7FF2 << 32
RANK_SHIFT = 24  # above it, a shared address has its block's place in the cluster
SPARE = 256  # the first bytes take the accesses that are out of bounds
# Each buffer lies in the middle of a range of its own, so that no 32-bit index reaches another.
RANGE_SHIFT, _FIRST_RANGE = 38, 16
_PAGE_SHIFT = 12
_UNITS = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64}
RECORDED = Buffer("the recorded memory", None)


def aligned(size: int) -> int:
    return -(-size // SPARE) * SPARE


@dataclass(eq=False)
class Region:
    """A buffer in a run. It takes room from when it is first accessed."""

    buffer: Buffer
    address: int
    start: int | None = None  # in `Memory.bytes`
    freed: bool = False
    # Of assumed data: the pages that were accessed, in order, and where each starts.
    pages: Array = field(default_factory=lambda: np.array([np.iinfo(np.int64).max]))
    starts: Array = field(default_factory=lambda: np.zeros(1, np.int64))


class Memory:
    """The shared memory of the blocks that run comes first, then their stacks, then global memory."""

    def __init__(
        self, shared: int, local: int, code_address: Callable[[str], int], recorded: Read | None = None
    ) -> None:
        """The sizes are of all those blocks together."""
        self.local_start, self.global_start = SPARE + shared, SPARE + shared + local
        self.bytes = np.zeros(self.global_start + (1 << 16), np.uint8)
        self._used, self._code_address = self.global_start, code_address
        self._recorded, self._absent = recorded, list[int]()  # with the numbers of the pages that it lacks
        self._regions: dict[int, Region] = {}
        self._of_recording = Region(RECORDED, 0)
        self._placed: dict[Buffer, Region] = {}
        self.unset: list[slice] = []
        self.still = False  # set it, and it stays set until some byte changes
        self.before_write: Callable[[Array, int], None] | None = None

    def region(self, buffer: Buffer) -> Region:
        if buffer not in self._placed:
            number = _FIRST_RANGE + len(self._regions)
            number += number >= SHARED_WINDOW >> RANGE_SHIFT
            self._regions[number] = Region(buffer, 2 * number + 1 << RANGE_SHIFT - 1)
            self._placed[buffer] = self._regions[number]
        return self._placed[buffer]

    def region_at(self, address: int) -> Region | None:
        return self._regions.get(address >> RANGE_SHIFT)

    def address(self, pointer: Pointer) -> int:
        target = pointer.target
        return pointer.offset + (
            self._code_address(target) if isinstance(target, str) else self.region(target).address
        )

    def address_at(self, at: int) -> int:
        """The opposite of `in_global`."""
        for region in (*self._regions.values(), self._of_recording):
            if region.start is not None and 0 <= at - region.start < (region.buffer.size or 0):
                return region.address + at - region.start
            for number in np.flatnonzero((at - region.starts[:-1]) >> _PAGE_SHIFT == 0):
                return region.address + int(
                    (region.pages[number] << _PAGE_SHIFT) + at - region.starts[number]
                )
        return 0

    def _allocate(self, size: int) -> int:
        start, self._used = self._used, self._used + aligned(size)
        if self._used - self.global_start > MOST_BYTES + (1 << 20):
            raise StoppedError(
                f"The launch uses more than {MOST_BYTES >> 30} GiB of global memory. Give it smaller sizes."
            )
        if self._used > len(self.bytes):
            old, self.bytes = self.bytes, np.zeros(aligned(self._used * 3 // 2), np.uint8)
            self.bytes[:start] = old[:start]
        return start

    def _start(self, region: Region) -> int:
        if region.start is None:
            buffer = region.buffer
            region.start = start = self._allocate(buffer.size or 0)
            data = np.frombuffer(buffer.data, np.uint8)
            self.bytes[start : start + len(data)] = data
            for offset, pointer in buffer.pointers.items():
                word = (self.address(pointer) & U64.mask).to_bytes(8, "little")
                self.bytes[start + offset : start + offset + 8] = np.frombuffer(word, np.uint8)
            if buffer.unset:
                self.unset.append(slice(start, start + (buffer.size or 0)))
        return region.start

    def content(self, buffer: Buffer) -> Array:
        """Of a buffer with bounds, as it is now."""
        start = self._start(self.region(buffer))
        return self.bytes[start : start + (buffer.size or 0)]

    def _add_pages(self, region: Region, pages: Array) -> None:
        holds, start = region.buffer.holds, self._allocate(len(pages) << _PAGE_SHIFT)
        kind = holds if isinstance(holds, Type) else U64
        count = (8 << _PAGE_SHIFT) // max(8, kind.bits)
        numbers = (pages[:, None] * count + np.arange(count)).ravel()
        if isinstance(holds, Buffer):
            numbers = self.region(holds).address + numbers % 1024 * assumed.POINTER_STEP
        if self._recorded and region.buffer is RECORDED:
            found = {n: self._recorded(n << _PAGE_SHIFT, 1 << _PAGE_SHIFT) for n in pages.tolist()}
            self._absent += [n for n, each in found.items() if each is None]
            data = np.frombuffer(
                b"".join(each or bytes(1 << _PAGE_SHIFT) for each in found.values()), np.uint8
            )
        else:
            data = assumed.elements(kind, numbers, region.address >> RANGE_SHIFT)
        self.bytes[start : start + len(data)] = data
        at = np.searchsorted(region.pages, pages)
        region.pages = np.insert(region.pages, at, pages)
        region.starts = np.insert(region.starts, at, start + (np.arange(len(pages)) << _PAGE_SHIFT))

    def _paged(self, region: Region, offsets: Array) -> Array:
        pages = offsets >> _PAGE_SHIFT
        at = region.pages.searchsorted(pages)
        if np.count_nonzero(missing := region.pages[at] != pages):
            self._add_pages(region, np.unique(pages[missing]))
            at = region.pages.searchsorted(pages)
        return region.starts[at] + (offsets & (1 << _PAGE_SHIFT) - 1)

    def in_global(self, addresses: Array, size: int) -> tuple[Array, Array | None]:
        """Where in `bytes` each address lies, and which are out of bounds, if any is."""
        low, high = addresses.item(addresses.argmin()), addresses.item(addresses.argmax())
        if low >> RANGE_SHIFT != high >> RANGE_SHIFT:
            order = np.argsort(addresses, kind="stable")
            at, bad = np.empty(len(order), np.int64), np.zeros(len(order), bool)
            for part in np.split(order, 1 + np.flatnonzero(np.diff(addresses[order] >> RANGE_SHIFT))):
                at[part], outside = self.in_global(addresses[part], size)
                bad[part] = False if outside is None else outside
            return at, bad if bad.any() else None
        if self._recorded and low >= 1 << 32 and self.region_at(low) is None:
            at, bad = (
                self._paged(self._of_recording, addresses),
                np.isin(addresses >> _PAGE_SHIFT, self._absent),
            )
            return at, bad if bad.any() else None
        if (region := self.region_at(low)) is None or region.freed:
            return np.zeros(len(addresses), np.int64), np.ones(len(addresses), bool)
        if (room := region.buffer.size) is None:
            return self._paged(region, addresses - region.address), None
        at = addresses + (self._start(region) - region.address)
        if low >= region.address and high + size <= region.address + room:
            return at, None
        return at, (addresses < region.address) | (addresses + size > region.address + room)

    def read(self, at: Array, kind: Type) -> Array:
        return read(self.bytes, at, kind)

    def write(self, at: Array, value: Array, kind: Type) -> None:
        size = kind.bits // 8
        if self.before_write:
            self.before_write(at, size)
        before = self.read(at, kind) if self.still else None
        if kind.kind == "v":
            rows = np.ascontiguousarray(value.T).view(f"V{size}")[:, 0]
            self.bytes.view(rows.dtype)[at >> size.bit_length() - 1] = rows
        else:
            self.bytes.view(_UNITS[size])[at >> size.bit_length() - 1] = value
        if before is not None:
            self.still = np.array_equal(before, self.read(at, kind))


def read(data: Array, at: Array, kind: Type) -> Array:
    """The places are aligned."""
    size = kind.bits // 8
    if kind.kind == "v":
        return data.view(np.uint32).reshape(-1, kind.words).take(at >> size.bit_length() - 1, 0).T
    found = data.view(_UNITS[size]).take(at >> size.bit_length() - 1)
    return found.astype(np.uint32) if size < 4 else found


def as_bytes(value: Array, kind: Type) -> Array:
    """A row for each thread."""
    words = np.ascontiguousarray(np.stack(operations.as_words(value, kind), -1))
    return words.view(np.uint8)[:, : kind.bits // 8]
