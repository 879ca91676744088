"""A cubin's symbols with their data, and the places that the loader patches with their addresses."""

import bisect
import re
import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sassview.binary.cubin import call_graph
from sassview.binary.cubin.cubin import Cubin, Symbol
from sassview.binary.cubin.dependencies import Relocation

_BANK = re.compile(r"\.nv\.constant([1-9]\d?)(?:\.(.+))?")
_ROWS = {4: struct.Struct("<QIIq"), 9: struct.Struct("<QII")}  # by the type of a section of relocations
FUNCTION, _SECTION = 2, 3  # a symbol's kind
# The kinds of relocation that patch the target of a call: before sm_70, before sm_90, and since.
CALLS = frozenset({42, 58, 75})
_DATA = (".nv.global.init", ".nv.constant")


class SymbolTable:
    """It keeps no code, so it may outlive a large cubin."""

    def __init__(self, cubin: Cubin) -> None:
        self.symbols: Sequence[Symbol] = cubin.symbols()
        self.by_name = {each.name: each for each in self.symbols if each.name and each.kind != _SECTION}
        self.section_names = [name for name, _ in cubin.sections()]
        self.callees = call_graph.callees(cubin) or {}
        self._banks: dict[tuple[int, str | None], int] = {}
        self._content: dict[int, bytes] = {}
        self._tables = defaultdict[int, list[tuple[struct.Struct, bytes]]](list)
        self._relocations: dict[int, dict[int, Relocation]] = {}
        for number, (name, section) in enumerate(cubin.sections()):
            if section.type in _ROWS and name.startswith((".rel.", ".rela.")) and "debug" not in name[:16]:
                self._tables[section.info].append((_ROWS[section.type], cubin.content(number)))
            elif name.startswith(_DATA) and not name.startswith(".nv.constant0"):
                self._content[number] = cubin.content(number)
                if bank := _BANK.fullmatch(name):
                    self._banks[int(bank[1]), bank[2]] = number
        self._placed = defaultdict[int, list[Symbol]](list)
        for each in sorted(self.symbols, key=lambda each: each.value):
            if each.section and each.size and each.kind != _SECTION:
                self._placed[each.section].append(each)

    def section_name(self, number: int) -> str:
        return self.section_names[number] if number < len(self.section_names) else ""

    def bank(self, number: int, function: str) -> int | None:
        """The section of a constant bank: the function's own, or else the one that all share."""
        return self._banks.get((number, function), self._banks.get((number, None)))

    def content(self, section: int) -> bytes | None:
        """None for code, and for memory that the file gives no first value."""
        return self._content.get(section)

    def symbols_in(self, section: int) -> Sequence[Symbol]:
        """In the order of their addresses."""
        return self._placed.get(section, ())

    def containing(self, section: int, offset: int) -> Symbol | None:
        placed = self.symbols_in(section)
        at = bisect.bisect_right(placed, offset, key=lambda each: each.value)
        return placed[at - 1] if at and offset < placed[at - 1].value + placed[at - 1].size else None

    def relocations(self, section: int) -> Mapping[int, Relocation]:
        """By offset."""
        if section not in self._relocations:
            rows = (
                Relocation(*each)
                for row, data in self._tables.get(section, ())
                for each in row.iter_unpack(data[: len(data) - len(data) % row.size])
            )
            self._relocations[section] = {r.offset: r for r in rows if r.symbol < len(self.symbols)}
        return self._relocations[section]

    def all_relocations(self) -> Iterator[tuple[int, Relocation]]:
        """Each with the section that it patches."""
        return ((section, each) for section in self._tables for each in self.relocations(section).values())

    def target(self, section: int, relocation: Relocation) -> tuple[Symbol, int]:
        """The symbol that a patched word of data points into, and how far."""
        symbol, content = self.symbols[relocation.symbol], self._content.get(section, b"")
        # A relocation without an addend of its own has it in the word. A loaded cubin has the address there.
        stored = int.from_bytes(content[relocation.offset : relocation.offset + 8], "little")
        offset = relocation.addend or (stored if stored < symbol.size else 0)
        if symbol.kind == _SECTION and (
            inner := self.containing(symbol.section, relocation.addend or stored)
        ):
            return inner, (relocation.addend or stored) - inner.value
        return symbol, offset
