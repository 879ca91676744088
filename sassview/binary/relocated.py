"""Takes the load addresses out of a cubin that was copied back from the driver.

Light core dumps hold only such cubins, and so do the reports of Nsight Compute up to 2022.1. The addresses
are in the symbols and wherever a relocation points, and in dumps in the section headers too.
"""

import re
import struct
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

_HEADER, _SECTION = struct.Struct("<40xQ12xHH"), struct.Struct("<IIQQQQ4xI16x")
_SYMBOL = struct.Struct("<4xBxHQQ")
_VALUE_AT, _ADDRESS_AT = 8, 16
_SHT_SYMTAB, _SHT_RELA, _SHT_NOBITS, _SHT_REL, _SHT_SYMTAB_SHNDX = 2, 4, 8, 9, 18
_SHF_EXECINSTR, _STT_SECTION, _SHN_XINDEX = 4, 3, 0xFFFF
_FIRST_DATA_ADDRESS = 1 << 32  # a variable's offset in its section is smaller
_STRING = re.compile(rb"(?<![^\0])[\t\n -~\x80-\xff]+\0")
_DATA_WIDTHS = {1: 4, 2: 8, 3: 4, 4: 8}  # R_CUDA_32, R_CUDA_64, R_CUDA_G32 and R_CUDA_G64


def _bits(first: int, count: int) -> int:
    return (1 << count) - 1 << first


# The bits of an instruction that each kind of relocation fills with an address.
_CODE_FIELDS = {
    **dict.fromkeys((42, 43, 44, 47, 48, 49), _bits(20, 32)),  # ABS32 and FUNC_DESC32, up to sm_62
    **dict.fromkeys((55, 56, 57, 61, 62, 63, 112, 113), _bits(32, 32)),  # the same from sm_70
    58: _bits(34, 47),  # ABS47_34, a call
    75: _bits(16, 8) | _bits(34, 47),  # ABS55_16_34, a call from sm_90
    114: _bits(16, 8) | _bits(34, 48),  # ABS56_16_34
}


class _Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    info: int


class _Symbol(NamedTuple):
    kind: int
    section: int
    value: int
    size: int


def unrelocated(data: bytes) -> bytes:
    """The cubin as it was built, at the same length. One that is plain or damaged comes back as it is."""
    headers, sections, _ = _sections(data)
    table = next((each for each in sections if each.type == _SHT_SYMTAB), None)
    symbols = _symbols(data, sections)
    starts = _load_addresses(sections, symbols)
    offsets = _code_offsets(symbols, starts) | _data_offsets(data, symbols, sections)
    if table is None or not (starts or offsets):
        return data
    plain = bytearray(data)
    for number, offset in offsets.items():
        struct.pack_into("<Q", plain, table.offset + number * _SYMBOL.size + _VALUE_AT, offset)
    for number in range(len(sections)):
        struct.pack_into("<Q", plain, headers + number * _SECTION.size + _ADDRESS_AT, 0)
    for target, place, kind, symbol in _relocations(data, sections):
        if target.flags & _SHF_EXECINSTR:
            _clear_field(plain, target, place, _CODE_FIELDS.get(kind, 0))
        elif symbol in offsets and kind in _DATA_WIDTHS:
            _restore_word(plain, target, place, _DATA_WIDTHS[kind], symbols[symbol].value)
    return bytes(plain)


def loaded_code(data: bytes) -> list[tuple[range, str]]:
    """Where each function lies on the GPU. `data` is only sliced, so it may be read on demand."""
    _, sections, names = _sections(data)
    table, found = _content(data, sections[names]) if names < len(sections) else b"", []
    for at, start in _load_addresses(sections, _symbols(data, sections)).items():
        title = table[sections[at].name : table.find(b"\0", sections[at].name)].decode(errors="replace")
        found.append((range(start, start + sections[at].size), title.removeprefix(".text.")))
    return found


def _sections(data: bytes) -> tuple[int, list[_Section], int]:
    """Where the headers lie, what they say, and which has the names. Only 64-bit cubins have any."""
    if len(data) < _HEADER.size or data[:5] != b"\x7fELF\2":
        return 0, [], 0
    start, count, names = _HEADER.unpack(data[: _HEADER.size])
    if start + _SECTION.size > len(data):
        return 0, [], 0
    size, link = struct.unpack(
        "<32xQI20x", data[start : start + _SECTION.size]
    )  # what the header cannot hold
    if (end := start + (count or size) * _SECTION.size) > len(data):
        return 0, [], 0
    sections = list(map(_Section._make, _SECTION.iter_unpack(data[start:end])))
    return start, sections, link if names == _SHN_XINDEX else names


def _content(data: bytes, section: _Section, row: int = 1) -> bytes:
    """Whole rows only."""
    content = data[section.offset : section.offset + section.size]
    return content[: len(content) - len(content) % row]


def _symbols(data: bytes, sections: list[_Section]) -> list[_Symbol]:
    table, overflow = (
        next((_content(data, each, row) for each in sections if each.type == kind), b"")
        for kind, row in ((_SHT_SYMTAB, _SYMBOL.size), (_SHT_SYMTAB_SHNDX, 4))
    )
    return [
        _Symbol(
            kind & 0xF,
            int.from_bytes(overflow[4 * at : 4 * at + 4], "little") if section == _SHN_XINDEX else section,
            value,
            size,
        )
        for at, (kind, section, value, size) in enumerate(_SYMBOL.iter_unpack(table))
    ]


def _load_addresses(sections: list[_Section], symbols: list[_Symbol]) -> dict[int, int]:
    """By code section. Without sh_addr, it is the lowest symbol whose value cannot be an offset."""
    code = {at: each for at, each in enumerate(sections) if each.flags & _SHF_EXECINSTR}
    found: dict[int, int] = {}
    for kind, section, value, _ in symbols:
        if section in code and value > (0 if kind == _STT_SECTION else code[section].size):
            found[section] = min(value, found.get(section, value))
    return found | {at: each.address for at, each in code.items() if each.address}


def _code_offsets(symbols: list[_Symbol], starts: dict[int, int]) -> dict[int, int]:
    """By symbol. A subroutine keeps its offset in its kernel."""
    return {
        number: each.value - starts[each.section]
        for number, each in enumerate(symbols)
        if each.section in starts and each.value >= starts[each.section]
    }


def _strings(content: bytes) -> dict[int, list[tuple[int, bytes]]]:
    """By their size, each with its offset."""
    found = defaultdict(list)
    for each in _STRING.finditer(content):
        found[len(each[0])].append((each.start(), each[0]))
    return found


def _data_offsets(data: bytes, symbols: list[_Symbol], sections: list[_Section]) -> dict[int, int]:
    """The driver allocates each variable apart, so its offset is lost.

    A string is found again if none of its size differs from it. Other variables with a first value are put
    past their section's end, so that they get none of another's bytes.
    """
    found, variables = dict[int, int](), defaultdict[int, list[int]](list)
    for number, each in sorted(enumerate(symbols), key=lambda pair: pair[1].value):
        if _is_loaded_data(each, sections):
            found[number] = 0
            variables[each.section] += [number] * (
                0 < each.section < len(sections) and each.kind != _STT_SECTION
            )
    for at, numbers in ((at, own) for at, own in variables.items() if own[1:]):
        has_values = sections[at].type != _SHT_NOBITS
        strings, end = (
            _strings(_content(data, sections[at]) if has_values else b""),
            sections[at].size * has_values,
        )
        sizes = Counter(symbols[each].size for each in numbers)
        for number in numbers:
            own = strings.get(size := symbols[number].size, [])
            if len(own) == sizes[size] and len({text for _, text in own}) == 1:
                found[number], sizes[size] = own.pop()[0], sizes[size] - 1
            else:
                found[number], end = end % _FIRST_DATA_ADDRESS, end + size
    return found


def _is_loaded_data(symbol: _Symbol, sections: list[_Section]) -> bool:
    in_code = symbol.section < len(sections) and sections[symbol.section].flags & _SHF_EXECINSTR
    return symbol.value >= _FIRST_DATA_ADDRESS and not in_code


def loaded_variables(data: bytes) -> list[range]:
    """Where the variables and strings lie on the GPU."""
    sections = _sections(data)[1]
    own = (each for each in _symbols(data, sections) if each.size and _is_loaded_data(each, sections))
    return [range(each.value, each.value + each.size) for each in own]


def _relocations(data: bytes, sections: list[_Section]) -> Iterator[tuple[_Section, int, int, int]]:
    """The section and offset that each one patches, with its kind and its symbol."""
    for table in sections:
        if table.type in (_SHT_REL, _SHT_RELA) and table.info < len(sections):
            row = struct.Struct("<QII8x" if table.type == _SHT_RELA else "<QII")
            for place, kind, symbol in row.iter_unpack(_content(data, table, row.size)):
                yield sections[table.info], place, kind, symbol


def _site(plain: bytearray, target: _Section, place: int, width: int) -> slice | None:
    start = target.offset + place
    return (
        slice(start, start + width) if place + width <= target.size and start + width <= len(plain) else None
    )


def _clear_field(plain: bytearray, target: _Section, place: int, field: int) -> None:
    """ptxas leaves these bits 0: an addend in code is always in the relocation."""
    width = -(-field.bit_length() // 8)
    if site := _site(plain, target, place, width):
        plain[site] = (int.from_bytes(plain[site], "little") & ~field).to_bytes(width, "little")


def _restore_word(plain: bytearray, target: _Section, place: int, width: int, address: int) -> None:
    """nvdisasm hangs on a debug section that still has its addresses. Constant banks are never patched."""
    address %= 1 << 8 * width
    site = _site(plain, target, place, width)
    if site and (word := int.from_bytes(plain[site], "little")) >= address:
        plain[site] = (word - address).to_bytes(width, "little")
