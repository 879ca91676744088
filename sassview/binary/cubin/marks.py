"""What a cubin's tables say about single instructions: symbols, relocations and jump tables."""

import struct
from typing import NamedTuple

from sassview.binary.cubin import info
from sassview.binary.cubin.cubin import Code, Cubin

_RELOCATIONS = {4: struct.Struct("<QIIq"), 9: struct.Struct("<QII")}  # by the type of their section
_JUMP_TABLES, _SECTION_SYMBOL = 0x34, 3
_JUMP = struct.Struct("<3I")  # its offset, flags, and the number of its targets


class Patch(NamedTuple):
    """A relocation."""

    kind: int
    symbol: str
    addend: int | None  # None where the instruction holds it


class Marks(NamedTuple):
    """Of one function, each by its offset."""

    symbols: dict[int, str]
    patches: dict[int, Patch]
    jumps: dict[int, list[int]]


def _jumps(cubin: Cubin, code: Code) -> dict[int, list[int]] | None:
    records, is_whole = info.parse(cubin.section(".nv.info." + code.name))
    found = {}
    for value in (value for record, value in records if record == _JUMP_TABLES):
        while len(value) >= _JUMP.size:
            offset, flags, count = _JUMP.unpack_from(value)
            if flags or len(value) < _JUMP.size + 4 * count:
                return None
            found[offset] = list(struct.unpack_from(f"<{count}I", value, _JUMP.size))
            value = value[_JUMP.size + 4 * count :]
    return found if is_whole else None


def of(cubin: Cubin, code: Code) -> Marks | None:
    """None where they are ambiguous or damaged."""
    number, symbols = cubin.number_of(code), cubin.symbols()
    own = [each for each in symbols if each.section == number and each.kind != _SECTION_SYMBOL]
    names, patches = {each.value: each.name for each in own}, dict[int, Patch]()
    if len(names) < len(own) or names.get(0) != code.name or (jumps := _jumps(cubin, code)) is None:
        return None
    for at, (name, section) in enumerate(cubin.sections()):
        if section.info == number and section.type in _RELOCATIONS and not name.startswith(".nv.merc"):
            row, data = _RELOCATIONS[section.type], cubin.content(at)
            for offset, kind, index, *addend in row.iter_unpack(data[: len(data) - len(data) % row.size]):
                if offset in patches or index >= len(symbols):
                    return None
                patches[offset] = Patch(kind, symbols[index].name, next(iter(addend), None))
    return Marks(names, patches, jumps)
