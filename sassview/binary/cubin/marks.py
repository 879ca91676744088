"""What a cubin's tables say about single instructions: symbols, relocations and jump tables."""

import struct
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from sassview.binary.cubin import info
from sassview.binary.cubin.cubin import Code, Cubin, Symbol
from sassview.toolchain.cancel import paced

_RELOCATIONS = {4: struct.Struct("<QIIq"), 9: struct.Struct("<QII")}  # by the type of their section
_JUMP_TABLES, _SECTION_SYMBOL, _CODE = 0x34, 3, 4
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


def _printed_names(symbols: Sequence[Symbol]) -> list[str]:
    """nvdisasm numbers the repeats of a name, with one counter for all. Empty where that is in doubt."""
    seen, found, repeats = set[str](), [], count()
    is_clear = sum(not each.name for each in symbols) <= 1
    for each in paced(symbols, 1024):
        found.append(each.name if each.name not in seen else f"{each.name}__{next(repeats)}" * is_clear)
        seen.add(each.name)
    times = Counter(found)
    return [each * (times[each] == 1) for each in found]


class Reader:
    """Of one cubin."""

    def __init__(self, cubin: Cubin) -> None:
        self._cubin, self._symbols = cubin, cubin.symbols()
        self._names = _printed_names(self._symbols)
        self._numbers = {
            (each.offset, each.size): at
            for at, (_, each) in paced(enumerate(cubin.sections()), 1024)
            if each.flags & _CODE
        }
        self._own, self._tables = (
            defaultdict[int, list[int]](list),
            defaultdict[int, list[tuple[int, int]]](list),
        )
        for at, symbol in paced(enumerate(self._symbols), 1024):
            if symbol.kind != _SECTION_SYMBOL:
                self._own[symbol.section].append(at)
        for at, (name, section) in paced(enumerate(cubin.sections()), 1024):
            if section.type in _RELOCATIONS and not name.startswith(".nv.merc"):
                self._tables[section.info].append((at, section.type))

    def of(self, code: Code) -> Marks | None:
        """None where they are ambiguous or damaged."""
        number = self._numbers.get((code.offset, code.size), -1)
        own = {self._symbols[at].value: at for at in self._own[number]}
        names, patches = {offset: self._names[at] for offset, at in own.items()}, dict[int, Patch]()
        if len(own) < len(self._own[number]) or own.get(0) != code.symbol or not all(names.values()):
            return None
        for table, kind in self._tables[number]:
            row, data = _RELOCATIONS[kind], self._cubin.content(table)
            for offset, how, index, *addend in row.iter_unpack(data[: len(data) - len(data) % row.size]):
                if offset in patches or index >= len(self._names):
                    return None
                patches[offset] = Patch(how, self._names[index], next(iter(addend), None))
        is_repeat = names[0] != code.name  # its records cannot be told from those of its namesakes
        jumps = _jumps(self._cubin, code)
        return None if jumps is None or (is_repeat and jumps) else Marks(names, patches, jumps)
