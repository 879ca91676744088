"""The variables, strings, literals and functions that code names by a symbol or a word of a constant bank."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from sassview.binary import names
from sassview.binary.cubin.cubin import Symbol
from sassview.binary.cubin.symbol_table import FUNCTION, SymbolTable
from sassview.model.analysis import Analysis

ADDRESS_BYTES = 8
_USER_BANK, _FIRST_VALUES, _ADDRESS_BANK = ".nv.constant3", ".nv.global.init", 4
_STRINGS = re.compile(
    r"\$str(\$\d+)?|__unnamed_\d+|assert(Message|File|Func)_\d+|.*__(PRETTY_FUNCTION|FUNCTION|func)__.*"
)
_FIXED = ("__cudart_", "_ZTV")  # the maths library's tables, and virtual tables
_STATIC = re.compile(r"__nv_static_(\d{1,4})_(.*)", re.DOTALL)
_LOCAL_SHARED = re.compile(r"\$__(_Z.+)__\d+")
_SPELLED = re.compile(r"\(([\w$.]+)")
_OPERAND = re.compile(r"(?:\d+@(lo|hi))?[`(]*([\w$.]+)(?: \+ (0x[0-9a-f]{1,16}))?\)*")


class Storage(StrEnum):
    """What a `Datum` is."""

    CONSTANT = "__constant__ variable"
    DEVICE = "__device__ variable"
    SHARED = "__shared__ variable"
    LITERAL = "literal"  # a number or a jump table of the compiler's
    STRING = "string"
    FUNCTION = "function"
    EXTERNAL = "symbol of another file"


class Datum(NamedTuple):
    """A place in a symbol, as one word of the code names it."""

    name: str  # the symbol; empty for a literal, which counts from the start of its bank
    storage: Storage
    offset: int
    size: int  # of the whole symbol
    is_address: bool  # whether the word is the address of that place, and not what it holds
    can_change: bool  # if so, `content` is only its first value
    content: bytes | None  # of the whole symbol; None where the file has none
    text: str | None = None  # of a string, from `offset` on; it may hold any character
    address_byte: int = 0  # which of the address's bytes the word starts at: 4 for its upper half
    pointers: Mapping[int, str] = {}  # by offset, the symbols whose addresses the loader puts in `content`

    @property
    def title(self) -> str:
        """The name as the source has it, printable."""
        return title(self.name)


def title(symbol: str) -> str:
    """Without a signature, and without what the compiler puts before a static or a local copy."""
    if static := _STATIC.fullmatch(symbol):
        symbol = static[2][int(static[1]) + 1 :] or symbol
    if local := _LOCAL_SHARED.fullmatch(symbol):
        symbol = local[1]
    if symbol.startswith("$") and not _STRINGS.fullmatch(symbol):
        symbol = symbol.rpartition("$")[2] or symbol
    text = names.demangle(symbol)
    return names.printable(text if symbol.startswith("_ZT") else names.without_signature(text))


def _storage(table: SymbolTable, found: Symbol) -> Storage:
    section = table.section_name(found.section)
    if found.kind == FUNCTION:
        return Storage.FUNCTION
    if not found.section:
        return Storage.EXTERNAL
    if section.startswith(".nv.constant"):
        return Storage.CONSTANT if section == _USER_BANK else Storage.LITERAL
    if section.startswith((".nv.shared", ".nv_debug.shared")):
        return Storage.SHARED
    return Storage.STRING if _STRINGS.fullmatch(found.name) else Storage.DEVICE


def _datum(table: SymbolTable, found: Symbol, offset: int, *, is_address: bool) -> Datum:
    storage, whole = _storage(table, found), table.content(found.section)
    content = whole[found.value : found.value + found.size] if whole and found.value < len(whole) else None
    pointers = {
        at - found.value: table.target(found.section, each)[0].name
        for at, each in (table.relocations(found.section).items() if content else ())
        if found.value <= at < found.value + found.size
    }
    text = None
    if storage is Storage.STRING and content and content[-1] == 0:
        text = content[offset:].partition(b"\0")[0].decode(errors="replace")
    elif storage is Storage.STRING and content:  # an unnamed array of numbers
        storage = Storage.DEVICE
    fixed = storage in (Storage.LITERAL, Storage.STRING, Storage.FUNCTION) or found.name.startswith(_FIXED)
    return Datum(found.name, storage, offset, found.size, is_address, not fixed, content, text, 0, pointers)


def constant(analysis: Analysis, bank: int, offset: int) -> Datum | None:
    """What `c[bank][offset]` is. None for bank 0, for a word that no symbol covers, and for saved text."""
    table = analysis.section.unit.symbol_table if bank else None
    if table is None or (section := table.bank(bank, analysis.section.name)) is None:
        return None
    if table.section_name(section) == _USER_BANK:
        found = table.containing(section, offset)
        return _datum(table, found, offset - found.value, is_address=False) if found else None
    relocations, content = table.relocations(section), table.content(section) or b""
    if relocation := relocations.get(offset - offset % ADDRESS_BYTES):
        datum = _datum(table, *table.target(section, relocation), is_address=True)
        return datum._replace(address_byte=offset % ADDRESS_BYTES)
    if not 0 <= offset < len(content) or offset in relocations or bank == _ADDRESS_BANK:
        return None
    return Datum("", Storage.LITERAL, offset, len(content), False, False, content)


def _patched(analysis: Analysis, table: SymbolTable) -> dict[str, Symbol]:
    """A linked cubin has local symbols of one name, which nvdisasm numbers. Relocations tell which."""
    own, listing, found = table.by_name.get(analysis.section.name), analysis.listing, dict[str, Symbol]()
    for offset, relocation in table.relocations(own.section).items() if own else ():
        patched, row = table.symbols[relocation.symbol], listing.row_at(listing.base + offset)
        if row is not None and patched.name:
            spelled = _SPELLED.findall(listing.instructions[row].text)
            found |= {each: patched for each in spelled if patched.name in (each, each.rpartition("__")[0])}
    return found


def resolved(analysis: Analysis, name: str) -> Symbol | None:
    """The symbol that nvdisasm spells so in this function."""
    if (table := analysis.section.unit.symbol_table) is None:
        return None
    return analysis.remember(_patched, lambda: _patched(analysis, table)).get(name) or table.by_name.get(name)


def strings_of_size(analysis: Analysis, size: int) -> list[str]:
    """What a string may be whose place a light dump has lost."""
    table = analysis.section.unit.symbol_table
    own = [at for at, name in enumerate(table.section_names) if name == _FIRST_VALUES] if table else []
    pieces = (table.content(own[0]) or b"").split(b"\0") if table and own else []
    return [each.decode(errors="replace") for each in dict.fromkeys(pieces) if len(each) + 1 == size]


def symbol(analysis: Analysis, name: str) -> Datum | None:
    """The address of a symbol. `name` may be a whole operand, such as `32@hi(table)` or `(table + 0x8)`."""
    table, parts = analysis.section.unit.symbol_table, _OPERAND.fullmatch(name)
    if table is None or parts is None:
        return None
    if (found := resolved(analysis, parts[2])) is None:
        return None
    datum = _datum(table, found, int(parts[3] or "0", 16), is_address=True)
    return datum._replace(address_byte=4 * (parts[1] == "hi"))
