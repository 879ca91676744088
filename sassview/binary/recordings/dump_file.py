"""The GPU's tables in a CUDA core dump. Only what is asked for is read."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

from sassview.binary.recordings.dump_sections import HEADER_BYTES, Part, Place, Sections
from sassview.binary.relocated import loaded_code, loaded_variables
from sassview.binary.span import AccessError, Span, SpanBytes
from sassview.binary.triple import Triple
from sassview.errors import InputError
from sassview.toolchain.cancel import checkpoint

_SEARCHED_BYTES = 1 << 30  # at the end of a dump that has no table, where its cubins lie
_SYSTEM_KERNEL = 1
_FLAGS_AT, _SKIPS_GLOBAL_MEMORY = 24, 2  # in the metadata


class Device(NamedTuple):
    """One GPU."""

    name: str
    sms: int
    major: int  # of its compute capability
    minor: int


@dataclass(frozen=True, eq=False)
class Grid:
    """One launch that was running."""

    place: Place
    device: int
    entry: int  # the address of its kernel
    module: int
    system: bool  # the driver's own, such as a memset
    size: Triple
    block: Triple
    cluster: Triple | None
    windows: dict[str, int]  # the generic addresses at which shared and local memory start


class Lane(NamedTuple):
    """One thread that has not exited."""

    table: int
    row: int
    number: int
    thread: Triple
    pc: int
    exception: int
    system_calls: int  # the frames of its stack that are the driver's

    @property
    def place(self) -> Place:
        return Place(self.table, self.row)


class Warp(NamedTuple):
    """One resident warp."""

    place: Place
    block_place: Place
    sm_place: Place
    device: int
    block: Triple
    grid: Grid | None
    error_pc: int | None
    active: int
    broken: bool  # its active lanes have hit a trap or a breakpoint
    shared_bytes: int | None  # of its block
    lanes: list[Lane]


class SmFault(NamedTuple):
    """An exception whose warp had exited when the GPU stopped."""

    device: int
    exception: int
    pc: int | None


class Code(NamedTuple):
    """Where an address lies: in which cubin and function, and how far into that."""

    cubin: Span
    name: str
    offset: int


class _Image(NamedTuple):
    section: int  # of the relocated cubin
    device: int
    module: int | None


class DumpFile:
    """`complete` is False if the file ends before its last section header."""

    def __init__(self, span: Span) -> None:
        self.span, self._sections = span, Sections(span)
        self.complete = self._sections.complete
        self._loaded: dict[int, list[tuple[range, str]]] = {}

    @property
    def cubins(self) -> list[tuple[Span, bool]]:
        """With whether each is as it was loaded. Without the table, the part of the file to search."""
        sections = self._sections
        found = dict.fromkeys(sections.of(Part.CUBIN), False)
        found |= {each: True for each in sections.of(Part.RELOCATED_CUBIN) if self._best_copy(each) == each}
        if found or self.complete:
            return [(sections.span(each), loaded) for each, loaded in sorted(found.items())]
        start = max(HEADER_BYTES, self.span.size - _SEARCHED_BYTES)
        return [(self.span.part(start, self.span.size - start), True)]

    def _best_copy(self, image: int) -> int:
        """A light dump lacks the plain one."""
        plain = self._sections.child(self._sections.parent(image), Part.CUBIN)
        return plain if plain and self._sections.span(plain).size else image

    @cached_property
    def devices(self) -> dict[int, Device]:
        return {
            number: Device(self._sections.string(name), *figures)
            for table in self._sections.of(Part.DEVICES)[:1]
            for number, (name, *figures) in enumerate(self._sections.rows(table, "Q28xI16xII")[:256])
        }

    @cached_property
    def grids(self) -> dict[tuple[int, int], Grid]:
        """By device and id, since each device counts its own."""
        found, windows = {}, self._windows()
        for table in self._sections.of(Part.GRIDS):
            device = self._sections.parent(table).row
            for row, fields in enumerate(self._sections.rows(table, "QQ8xQQ16xI12x6I8x3I")):
                number, context, entry, module, kind = fields[:5]
                size, block, cluster = fields[5:8], fields[8:11], fields[11:]
                found[device, number] = Grid(
                    Place(table, row),
                    device,
                    entry,
                    module,
                    kind == _SYSTEM_KERNEL,
                    size,
                    block,
                    cluster if all(cluster) else None,
                    windows.get(context, {}),
                )
        return found

    def _windows(self) -> dict[int, dict[str, int]]:
        return {
            context: {"shared": shared, "local": local}
            for table in self._sections.of(Part.CONTEXTS)
            for context, shared, local in self._sections.rows(table, "3Q")
            if shared and local
        }

    def parameters(self, grid: Grid) -> bytes:
        return self._sections.span(self._sections.child(grid.place, Part.PARAMETERS)).read(0, 1 << 16)

    def constant_banks(self, grid: Grid) -> dict[int, range]:
        """Where each lies in global memory, by its number."""
        rows = self._sections.rows(self._sections.child(grid.place, Part.CONSTANT_BANKS), "QII")
        return {bank: range(start, start + size) for start, size, bank in rows}

    @cached_property
    def warps(self) -> list[Warp]:
        found: list[Warp] = []
        for table in self._sections.of(Part.WARPS):
            checkpoint()
            found += self._warps_of_block(table)
        return found

    def _warps_of_block(self, table: int) -> Iterator[Warp]:
        sections = self._sections
        block = sections.parent(table)
        sm = sections.parent(block.section)
        device = sections.parent(sm.section).row
        for grid, x, y, z in sections.rows(block.section, "Q3I", block.row, 1):
            rows = sections.rows(table, "Q8x3I12xI", most=64)
            for row, (error, active, broken, has_error, shared) in enumerate(rows):
                yield Warp(
                    Place(table, row),
                    block,
                    sm,
                    device,
                    (x, y, z),
                    self.grids.get((device, grid)),
                    error if has_error else None,
                    active,
                    bool(broken),
                    shared or None,
                    self._lanes(sections.child(Place(table, row), Part.LANES), active),
                )

    def _lanes(self, table: int | None, active: int) -> list[Lane]:
        rows = self._sections.rows(table, "Q8x5I4xI", most=32)
        lanes = [
            Lane(table or 0, row, number % 32, (x, y, z), pc, exception, calls)
            for row, (pc, number, x, y, z, exception, calls) in enumerate(rows)
        ]
        if any(each.exception and active >> each.number & 1 for each in lanes):
            # The driver gives a warp's exception to its lanes that wait elsewhere too.
            return [each if active >> each.number & 1 else each._replace(exception=0) for each in lanes]
        return lanes

    @cached_property
    def sm_faults(self) -> list[SmFault]:
        """An SM repeats the exception of a warp that is still resident, whose own record says more."""
        found = []
        for table in self._sections.of(Part.SMS):
            for row, (exception, has_pc, pc) in enumerate(self._sections.rows(table, "8xIIQ")):
                warps = (each for each in self.warps if each.sm_place == (table, row))
                if exception and not any(self._has_error(each, exception, pc) for each in warps):
                    found.append(SmFault(self._sections.parent(table).row, exception, pc if has_pc else None))
        return found

    def _has_error(self, warp: Warp, exception: int, pc: int) -> bool:
        if any(each.exception == exception for each in warp.lanes):
            return True
        return bool(pc) and self._sections.rows(warp.place.section, "Q", warp.place.row, 1) == [(pc,)]

    def words(self, place: Place, part: Part) -> list[int]:
        """A lane's or a warp's registers or predicates."""
        data = self._sections.span(self._sections.child(place, part)).read(0, 1024)
        return list(struct.unpack_from(f"<{len(data) // 4}I", data))

    def return_addresses(self, lane: Lane) -> list[int]:
        """The innermost first."""
        rows = self._sections.rows(self._sections.child(lane.place, Part.STACK), "8xQI", most=256)
        return [address for address, _ in sorted(rows, key=lambda row: row[1])]

    def extent(self, place: Place, part: Part) -> range | None:
        """The addresses of a lane's local memory or a block's shared memory. None if the dump lacks it."""
        section = self._sections.child(place, part)
        return None if section is None else self._sections.addresses(section)

    @cached_property
    def _memory(self) -> list[tuple[range, int]]:
        """The pieces of global memory in order, with their sections."""
        sections = self._sections.of(Part.GLOBAL) + self._sections.of(Part.MANAGED)
        return sorted(
            ((self._sections.addresses(each), each) for each in sections), key=lambda at: at[0].start
        )

    def read(self, place: Place | None, part: Part, address: int, size: int) -> int | None:
        """A number from local or shared memory, or with no place from global memory."""
        if place:
            candidates = [self._sections.child(place, part)]
        else:  # a constant bank may lie within a larger piece
            after = bisect_right(self._memory, address, key=lambda each: each[0].start)
            candidates = [section for _, section in self._memory[max(0, after - 16) : after]]
        for section in filter(None, candidates):
            offset = address - self._sections.addresses(section).start
            if offset >= 0 and len(data := self._sections.span(section).read(offset, size)) == size:
                return int.from_bytes(data, "little")
        return None

    @cached_property
    def mapped(self) -> list[range]:
        """The global memory that exists, with neighbours joined. Empty if the dump was made without it.

        The driver maps it in pieces of 2 MiB.
        """
        metadata = self._sections.span(next(iter(self._sections.of(Part.METADATA)), None))
        flags = int.from_bytes(metadata.read(_FLAGS_AT, 4), "little")
        banks = {bank.start for grid in self.grids.values() for bank in self.constant_banks(grid).values()}
        if flags & _SKIPS_GLOBAL_MEMORY or all(each.start in banks for each, _ in self._memory):
            return []
        found: list[range] = []
        for piece, _ in self._memory:
            if found and found[-1].stop >= piece.start:
                found[-1] = range(found[-1].start, max(found[-1].stop, piece.stop))
            else:
                found.append(piece)
        return found

    @cached_property
    def _images(self) -> list[_Image]:
        sections = self._sections
        handles = {table: sections.rows(table, "Q") for table in sections.of(Part.MODULES)}
        found = []
        for image in sections.of(Part.RELOCATED_CUBIN):
            table, row = sections.parent(image)
            module = next((handle for [handle] in handles.get(table, [])[row : row + 1]), None)
            found.append(_Image(image, sections.parent(sections.parent(table).section).row, module))
        return found

    def _functions(self, image: int) -> list[tuple[range, str]]:
        if image not in self._loaded:
            checkpoint()
            try:
                self._loaded[image] = loaded_code(cast(bytes, SpanBytes(self._sections.span(image))))
            except AccessError:
                raise
            except InputError:
                self._loaded[image] = []  # its addresses are then reported as lying in no known code
        return self._loaded[image]

    def variables(self, grid: Grid) -> list[range]:
        """Where those of a launch's module lie."""
        images = (
            each.section for each in self._images if (each.device, each.module) == (grid.device, grid.module)
        )
        return [
            own
            for each in images
            for own in loaded_variables(cast(bytes, SpanBytes(self._sections.span(each))))
        ]

    def code_at(self, address: int, device: int, module: int | None = None) -> Code | None:
        """`module` is searched first. Two GPUs may have other code at one address."""
        images = [each for each in self._images if each.device == device]
        for image in sorted(images, key=lambda each: each.module != module):
            for addresses, name in self._functions(image.section):
                if address in addresses:
                    cubin = self._sections.span(self._best_copy(image.section))
                    return Code(cubin, name, address - addresses.start)
        return None
