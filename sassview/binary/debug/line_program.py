"""Runs DWARF line programs. pyelftools skips NVIDIA's opcode for inlined calls, and is ten times slower."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from elftools.dwarf.structs import DWARFStructs

from sassview.binary.debug.debug_sections import SECTION_SPAN, SET_ADDRESS, DebugSections
from sassview.toolchain.cancel import checkpoint

_STRUCTS = DWARFStructs(little_endian=True, dwarf_format=32, address_size=8)
_EXTENDED, _COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE = range(5)
_CONST_ADD_PC, _FIXED_ADVANCE_PC = 8, 9
_END_SEQUENCE, _SET_ADDRESS, _INLINED_CALL = 1, 2, 0x90
_LONGEST_NUMBER = 70  # bits


class Row(NamedTuple):
    """Where a line starts."""

    offset: int  # in the code section
    file: int | None  # from 1; None in the row that ends a sequence, whose line is 0
    line: int
    call: int  # the row that this one is inlined at, from 1 in its sequence; 0 if there is none


def _number(data: bytes, at: int) -> tuple[int, int]:
    """An unsigned LEB128, and the place after it."""
    if (value := data[at]) < 0x80:
        return value, at + 1
    value = 0
    for shift in range(0, _LONGEST_NUMBER, 7):
        value |= (data[at] & 0x7F) << shift
        at += 1
        if data[at - 1] < 0x80:
            return value, at
    raise ValueError("a number in a line table has no end")


def _rows(header: Any, data: bytes) -> Iterator[Row]:
    first_special, span, least = header.opcode_base, header.line_range, header.line_base
    step, at, address, file, line, call = header.minimum_instruction_length, 0, 0, 1, 1, 0
    while at < len(data):
        opcode, at = data[at], at + 1
        if opcode >= first_special:
            steps, lines = divmod(opcode - first_special, span)
            address, line = address + step * steps, line + least + lines
            yield Row(address, file, line, call)
        elif opcode == _COPY:
            yield Row(address, file, line, call)
        elif opcode == _EXTENDED:
            size, at = _number(data, at)
            if data[at] == _INLINED_CALL:
                call = _number(data, at + 1)[0]
            elif data[at] == _SET_ADDRESS:
                address = int.from_bytes(data[at + 1 : at + size], "little") % SECTION_SPAN
            elif data[at] == _END_SEQUENCE:
                yield Row(address, None, 0, 0)
                return
            at += size
        elif opcode == _ADVANCE_PC:
            steps, at = _number(data, at)
            address += step * steps
        elif opcode == _ADVANCE_LINE:
            lines, end = _number(data, at)
            line, at = line + lines - ((data[end - 1] >> 6) << 7 * (end - at)), end
        elif opcode == _SET_FILE:
            file, at = _number(data, at)
        elif opcode == _CONST_ADD_PC:
            address += step * ((255 - first_special) // span)
        elif opcode == _FIXED_ADVANCE_PC:
            address, at = address + int.from_bytes(data[at : at + 2], "little"), at + 2
        else:
            for _ in range(header.standard_opcode_lengths[opcode - 1]):
                at = _number(data, at)[1]
    raise ValueError("a sequence of a line table has no end")


class Table(NamedTuple):
    """A line table, with its sequences for one code section."""

    header: Any
    sequences: list[bytes]

    def rows(self) -> Iterator[Iterator[Row]]:
        return (_rows(self.header, each) for each in self.sequences)


class LinePrograms:
    """The tables of one debug section. Damage raises ValueError or IndexError, or an error of pyelftools."""

    def __init__(self, sections: DebugSections, name: str) -> None:
        self._data = data = sections[name]
        places, self._headers = sections.places(name), dict[range, Any]()
        # Each sequence starts with a relocated address.
        starts = sorted((at for at in places if data.endswith(SET_ADDRESS, 0, at)), reverse=True)
        self._sequences = defaultdict[int, dict[range, list[slice]]](dict)
        table = range(0)
        while starts:
            checkpoint()
            end = table.stop + 4 + int.from_bytes(data[table.stop : table.stop + 4], "little")
            table, own = range(table.stop, min(len(data), end)), []
            while starts and starts[-1] < table.stop:
                own.append(starts.pop())
            for at, following in pairwise([*own, table.stop + len(SET_ADDRESS)]):
                sequence = slice(at - len(SET_ADDRESS), following - len(SET_ADDRESS))
                self._sequences[places[at] // SECTION_SPAN].setdefault(table, []).append(sequence)

    def of(self, address: int) -> Iterator[Table]:
        """Those that cover the code section at this address."""
        for table, sequences in self._sequences.get(address // SECTION_SPAN, {}).items():
            if table not in self._headers:
                self._headers[table] = _STRUCTS.Dwarf_lineprog_header.parse(
                    self._data[table.start : table.stop]
                )
            yield Table(self._headers[table], [self._data[each] for each in sequences])
