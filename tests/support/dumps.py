"""Edits a recorded core dump into what other GPUs, drivers and programs write."""

import struct
from dataclasses import dataclass, replace

from support import recorded

_HEADER = struct.Struct("<IIQQQQIIQQ")
GLOBAL, SHARED, CUBIN, RELOCATED, DEVICES, CONTEXTS, SMS, GRIDS, BLOCKS, WARPS, LANES, MODULES, PARAMETERS = (
    0x80000000 + each for each in (2, 4, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 18)
)


@dataclass(eq=False)
class Section:
    type: int
    address: int
    link: int
    info: int
    row: int
    data: bytearray
    hole: int = 0  # zeros after the data, which take no room on the disk

    def set(self, layout, at, *values):
        """In each of its rows."""
        for start in range(0, len(self.data), self.row or len(self.data)):
            struct.pack_into(f"<{layout}", self.data, start + at, *values)


class Dump:
    def __init__(self, name):
        data = recorded.crash(f"{name}.core").read_bytes()
        start, count = struct.unpack_from("<40xQ12xH", data)
        self._head = data[:64]
        self.sections = [
            Section(kind, address, link, info, row, bytearray(data[offset : offset + size]))
            for _, kind, _, address, offset, size, link, info, _, row in _HEADER.iter_unpack(
                data[start : start + count * _HEADER.size]
            )
        ]

    def of(self, *kinds):
        return [each for each in self.sections if each.type in kinds]

    def drop(self, *kinds):
        for each in self.of(*kinds):
            each.type, each.data = 0, bytearray()

    def set_exception(self, number):
        for each in self.of(LANES):
            each.set("I", 32, number)
        self.of(SMS)[0].set("I", 8, 0)

    def below(self, top):
        """The numbers of a section and of all that hang from it, which come later in the file."""
        found = {self.sections.index(top): None}
        for number in range(min(found) + 1, len(self.sections)):
            if self.sections[number].link in found:
                found[number] = None
        return list(found)

    def copy(self, numbers, info):
        """Appends copies of `below`, whose top hangs from another row of its parent. Returns them."""
        new = {old: len(self.sections) + at for at, old in enumerate(numbers)}
        copies = [
            replace(each, link=new.get(each.link, each.link), data=bytearray(each.data))
            for each in map(self.sections.__getitem__, numbers)
        ]
        copies[0].info = info
        self.sections += copies
        return copies

    def add_device(self):
        """A second GPU that runs the same. Returns its sections."""
        [devices] = self.of(DEVICES)
        devices.data *= 2
        tops = self.of(CONTEXTS, GRIDS, SMS)
        return [each for top in tops for each in self.copy(self.below(top), 1)]

    def add_memory(self, size):
        """In pieces of 2 MiB, as the driver maps it."""
        starts = range(0x7E0000000000, 0x7E0000000000 + size, 2 << 20)
        self.sections += [Section(GLOBAL, each, 0, 0, 0, bytearray(), 2 << 20) for each in starts]

    def add_blocks(self, count):
        """Copies of the first block that has warps, with higher indices."""
        first = self.of(WARPS)[0]
        blocks, numbers = self.sections[first.link], self.below(first)
        row = blocks.data[: blocks.row]
        for _ in range(count):
            struct.pack_into("<I", row, 8, 1000 + len(blocks.data) // blocks.row)
            self.copy(numbers, len(blocks.data) // blocks.row)
            blocks.data += row

    def save(self, path):
        """Global memory comes first, as in a real one."""
        offsets = {}
        with path.open("wb") as file:
            file.seek(len(self._head))
            for each in sorted(self.sections, key=lambda each: each.type != GLOBAL):
                offsets[each] = file.tell()
                file.write(each.data)
                if each.hole:
                    file.seek(each.hole, 1)
            table = file.tell()
            for number, each in enumerate(self.sections):
                size = len(each.data) + each.hole if number else len(self.sections)
                fields = each.address, offsets[each], size, each.link, each.info, 0, each.row
                file.write(_HEADER.pack(0, each.type, 0, *fields))
            file.seek(0)
            file.write(self._head[:40] + struct.pack("<Q", table) + self._head[48:60] + bytes(4))
        return path
