"""Reads a cubin's tables in bulk. pyelftools takes 15 ms a cubin, and a library has thousands."""

import re
import struct
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate, compress, count, repeat
from operator import add, itemgetter
from typing import NamedTuple

from sassview.binary import limits
from sassview.binary.architecture import Architecture
from sassview.binary.cubin import info
from sassview.errors import InputError
from sassview.toolchain.cancel import paced

HEADER_SIZE = 64
_EM_CUDA = 190
_NEW_OSABI = 0x41
_SHT_SYMTAB, _SHT_NOBITS, _SHT_SYMTAB_SHNDX, _SHN_XINDEX = 2, 8, 18, 0xFFFF
_STT_FUNC, _STO_KERNEL = 2, 0x10
_SHT_INFO, _SHT_SHARED, _SHF_EXECINSTR, _ET_EXEC = 0x70000000, 0x7000000A, 4, 2
_ET_REL = 1
_SHT_GLOBAL, _SHT_LOCAL, _SHT_RESERVED_SHARED = 0x70000007, 0x70000009, 0x70000015
# These have a size and take no room in the file. The linker makes the others NOBITS too.
_WITHOUT_BYTES = frozenset({_SHT_NOBITS, _SHT_GLOBAL, _SHT_LOCAL, _SHT_SHARED, _SHT_RESERVED_SHARED})
_ACCELERATED = 0x09  # the id of an .nv.compat record
_IS_FUNCTION = bytes(each & 0xF == _STT_FUNC for each in range(256))  # by a symbol's kind and binding
_MOST_REGISTERS = 255
_UNKNOWN_STACK = 0xFFFFFFFF


class Section(NamedTuple):
    """An ELF section header."""

    name: int
    type: int
    flags: int
    offset: int
    size: int
    link: int
    info: int


class Symbol(NamedTuple):
    """An entry of the ELF symbol table."""

    name: str
    kind: int
    section: int
    value: int
    size: int


class Code(NamedTuple):
    """One code section, with its figures. None is unknown."""

    name: str
    symbol: int
    kernel: bool
    registers: int | None
    shared: int | None
    stack: int | None  # with the callees' where the cubin records that, and otherwise its own frame
    offset: int
    size: int
    damage: str = ""  # which of its tables contradict each other


def is_cubin(header: bytes) -> bool:
    return header[:4] == b"\x7fELF" and int.from_bytes(header[18:20], "little") == _EM_CUDA


def _damaged(detail: str) -> InputError:
    return InputError(f"The cubin is truncated or damaged: {detail}. Copy or build the file again.")


def records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The id and value of each record of an .nv.info or .nv.compat section."""
    return iter(info.parse(data)[0])


class Cubin:
    """The ELF file that holds the machine code for one architecture."""

    def __init__(self, data: bytes) -> None:
        if not is_cubin(data) or len(data) < HEADER_SIZE:
            raise _damaged("it has no ELF header")
        self.data = data
        self.new_abi = data[7] == _NEW_OSABI
        self.linked = int.from_bytes(data[16:18], "little") != _ET_REL
        self._is_64_bit = data[4] == 2
        header, row = ("<40xQI8xHH", "<IIQ8xQQII16x") if self._is_64_bit else ("<32xII8xHH", "<III4xIIII8x")
        offset, self._flags, rows, names = struct.unpack_from(header, data[:HEADER_SIZE])
        size = struct.calcsize(row)
        first = Section._make(struct.unpack(row, self._bytes(offset, size)))
        rows = rows or first.size  # a count too large for the header is in the first section
        fields = struct.iter_unpack(row, self._bytes(offset, rows * size))
        self._sections: list[Section] = list(map(tuple.__new__, repeat(Section), fields))  # twice as quick
        self._name_budget = 8 * len(data) + (1 << 20)
        table = self._content(self._section(first.link if names == _SHN_XINDEX else names))
        self._names = self._section_names(table)
        self._by_name = dict(zip(self._names, self._sections, strict=True))
        self._find_tables_by_type()

    def _section_names(self, table: bytes) -> list[str]:
        """Most are found in one split of the table. Only a name that is another's end needs a search."""
        parts = table.decode("latin-1").split("\0")
        sound = table.isascii() and max(map(len, parts)) < limits.NAME_BYTES
        starts = map(add, accumulate(map(len, parts), initial=0), count())
        by_offset = dict(zip(starts, parts if sound else (), strict=False))
        found = list(map(by_offset.get, map(itemgetter(0), self._sections), repeat("")))
        if not all(found[1:]):
            return [
                own or self._string(table, each.name) for own, each in zip(found, self._sections, strict=True)
            ]
        return found

    def _find_tables_by_type(self) -> None:
        """The tables that every function needs are found even if their names are damaged."""
        if all(name in self._by_name for name in (".symtab", ".strtab", ".nv.info")):
            return
        for section in self._sections:
            if section.type == _SHT_SYMTAB:
                self._by_name.setdefault(".symtab", section)
                self._by_name.setdefault(".strtab", self._section(section.link))
            elif section.type == _SHT_INFO and not section.info:
                self._by_name.setdefault(".nv.info", section)

    def _bytes(self, offset: int, size: int) -> bytes:
        if offset + size > len(self.data):
            raise _damaged("a table lies past its end")
        return self.data[offset : offset + size]

    def _string(self, table: bytes, offset: int) -> str:
        end = table.find(b"\0", offset, offset + limits.NAME_BYTES)
        if end < 0 and len(table) < offset + limits.NAME_BYTES:
            end = max(offset, len(table))  # one name is damaged, and the others may be sound
        self._name_budget -= end - offset  # names may overlap, so a small file could hold gigabytes
        if end < 0 or self._name_budget < 0:
            raise _damaged("its names are unreadable")
        return table[offset:end].decode(errors="replace")

    def _section(self, index: int) -> Section:
        if index >= len(self._sections):
            raise _damaged("a section is missing")
        return self._sections[index]

    def _content(self, section: Section) -> bytes:
        return b"" if section.type in _WITHOUT_BYTES else self._bytes(section.offset, section.size)

    @property
    def headers(self) -> Mapping[str, Section]:
        return self._by_name

    def section(self, name: str) -> bytes:
        """A section's content; empty if there is none."""
        return self._content(self._by_name[name]) if name in self._by_name else b""

    @cached_property
    def arch(self) -> Architecture:
        if not self.new_abi:
            return Architecture(self._flags & 0xFF, "a" if self._flags & 0x800 else "")
        sm = self._flags >> 8 & 0xFF
        # Only the note with ptxas's command line records an "f".
        if re.search(rb"-arch sm_%df\b" % sm, self.section(".note.nv.tkinfo")):
            return Architecture(sm, "f")
        compat = dict(records(self.section(".nv.compat")))
        return Architecture(sm, "a" if self._flags & 8 or any(compat.get(_ACCELERATED, b"")) else "")

    def _function_symbols(self) -> Iterator[tuple[int, int, int, int]]:
        """Index, name, flags and section of each symbol for a function that starts its section."""
        tables = dict(zip(map(itemgetter(1), self._sections[::-1]), self._sections[::-1], strict=True))
        if _SHT_SYMTAB not in tables:
            return
        data = self._content(tables[_SHT_SYMTAB])
        overflow = self._content(tables[_SHT_SYMTAB_SHNDX]) if _SHT_SYMTAB_SHNDX in tables else b""
        row = struct.Struct("<IBBHQ8x" if self._is_64_bit else "<II4xBBH")
        kinds = data[4 if self._is_64_bit else 12 : len(data) - len(data) % row.size : row.size]
        for index in compress(count(), kinds.translate(_IS_FUNCTION)):
            fields = row.unpack_from(data, index * row.size)
            name, _, other, section, value = (
                fields if self._is_64_bit else (fields[0], *fields[2:], fields[1])
            )
            if section and not value:
                if section == _SHN_XINDEX:
                    section = int.from_bytes(overflow[4 * index : 4 * index + 4], "little")
                yield index, name, other, section

    def sections(self) -> Iterator[tuple[str, Section]]:
        return zip(self._names, self._sections, strict=True)

    def content(self, number: int) -> bytes:
        """A section's content, by number. Empty for an invalid number, such as an undefined symbol's."""
        return self._content(self._sections[number]) if 0 < number < len(self._sections) else b""

    def symbols(self) -> list[Symbol]:
        """Every symbol with its name. Too slow for listing a library, which uses `code`."""
        data, strings, overflow = (self.section(name) for name in (".symtab", ".strtab", ".symtab_shndx"))
        if not self._is_64_bit:
            raise _damaged("it has 32-bit symbols")
        rows = struct.iter_unpack("<IBxHQQ", data[: len(data) - len(data) % 24])
        return [
            Symbol(
                self._string(strings, name),
                kind & 0xF,
                int.from_bytes(overflow[4 * at : 4 * at + 4], "little")
                if section == _SHN_XINDEX
                else section,
                value,
                size,
            )
            for at, (name, kind, section, value, size) in paced(enumerate(rows), 512)
        ]

    @cached_property
    def _owners(self) -> dict[int, list[tuple[int, int, int]]]:
        owners: dict[int, list[tuple[int, int, int]]] = {}
        for symbol, name_at, flags, index in self._function_symbols():
            owners.setdefault(index, []).append((symbol, name_at, flags))
        return owners

    def _code_sections(self) -> list[tuple[int, str, Section]]:
        found = [
            each
            for each in zip(count(), self._names, self._sections)
            if each[1][:6] == ".text." or (each[2][2] & _SHF_EXECINSTR and each[0] in self._owners)
        ]
        if max((each.offset + each.size for _, _, each in found), default=0) > len(self.data):
            raise _damaged("a code section lies past the end")
        return found

    def code_places(self) -> list[tuple[int, int]]:
        """The offset and size of each of `code`, which takes longer."""
        return [(section.offset, section.size) for _, _, section in self._code_sections()]

    def code(self) -> list[Code]:
        figures, strings = info.figures(self.section(".nv.info")), self.section(".strtab")
        attached: dict[int, list[str]] = {}
        for title, section in self.sections():
            if section.info and section.type in (_SHT_INFO, _SHT_NOBITS, _SHT_SHARED):
                attached.setdefault(section.info, []).append(title)
        found = []
        for index, title, section in self._code_sections():
            known = self._identified(title, section, self._owners.get(index, []), strings)
            found.append(self._with_figures(known, section, figures, attached.get(index, [])))
        return found

    def _identified(
        self, title: str, section: Section, owners: list[tuple[int, int, int]], strings: bytes
    ) -> tuple[str, int, bool, str]:
        """A function's name, symbol and kind, and which is damaged. Each is recorded twice."""
        name, symbol, damage = title[6:], section.info & 0xFFFFFF, ""
        if not owners:
            kernel, damage = ".nv.constant0." + name in self._by_name, "its symbol"
        else:
            if len(owners) > 1:  # aliases
                owners.sort(key=lambda owner: (not owner[2] & _STO_KERNEL, owner[0] != symbol))
            symbol, name_at, flags = owners[0]
            if ".nv.info." + name not in self._by_name or not title.startswith(".text."):
                own = self._string(strings, name_at)
                if ".nv.info." + own in self._by_name and title != ".text." + own:
                    name, damage = own, "its name"
            kernel = bool(flags & _STO_KERNEL)
            if kernel != (".nv.constant0." + name in self._by_name):  # only a kernel has that bank
                kernel, damage = True, "its kind"
        return name, symbol, kernel, damage

    def _with_figures(
        self,
        known: tuple[str, int, bool, str],
        section: Section,
        figures: dict[tuple[int, int], int | None],
        attached: list[str],
    ) -> Code:
        name, symbol, kernel, first = known
        damage = [first] if first else []
        # For a device function cuobjdump reads only the section header, which holds 0 from sm_90 on.
        registers: int | None = section.info >> 24 or None
        if kernel:
            recorded = figures.get((info.REGISTERS, symbol), registers)
            # The header may leave out what the callees need.
            sound = recorded and (registers or 0) <= recorded <= _MOST_REGISTERS
            registers = recorded if sound else None
            if not sound:
                damage.append("its registers")
        frame = figures.get((info.FRAME, symbol))
        linked_kernel = kernel and self.data[16] == _ET_EXEC  # these always record their whole stack
        stack = figures.get((info.MIN_STACK, symbol), None if linked_kernel else frame)
        if frame is None or stack is None or stack < frame:
            stack = None
            damage.append("its stack")
        header = self._by_name.get(own := ".nv.shared." + name)
        shared: int | None = header.size if header else 0
        if [each for each in attached if each not in (".nv.info." + name, own, ".nv.local." + name)]:
            shared = header.size if header else None
            damage.append("the names of its sections")
        stack = None if stack == _UNKNOWN_STACK else stack
        return Code(
            name, symbol, kernel, registers, shared, stack, section.offset, section.size, ", ".join(damage)
        )
