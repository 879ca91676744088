"""Finds a function's spills without nvdisasm, which prints the marks only for some cubins."""

from collections import Counter

from sassview.binary.cubin import info
from sassview.binary.cubin.cubin import Code, Cubin

_MARKS = b"\x04\x55"  # how a record of annotations starts
_WIDTHS = (1, 1, 2, 2, 4, 8, 16, 16)  # by an access's three bits of size
# From sm_70, the low byte of LDL, STL, LDS and STS. Before, the top thirteen bits of LDL and STL.
_LOCAL, _SHARED, _OLD_LOCAL = (0x83, 0x87), (0x84, 0x88), (0xEF40 >> 3, 0xEF50 >> 3)


def offsets(cubin: Cubin, code: Code) -> list[int] | None:
    """The offset in its code of each spill store and reload. None if the function's records are damaged."""
    records, whole = info.parse(cubin.section(".nv.info." + code.name))
    found = ".nv.info." + code.name in cubin.headers or not code.damage
    return info.spill_offsets(records, code.size) if whole and found else None


def _width(code: bytes, at: int, sm: int, shared: bool) -> int:
    """Of the local access at an offset; 0 for any other instruction."""
    if at + (8 if sm < 70 else 16) > len(code):
        return 0
    if sm < 70:
        return _WIDTHS[code[at + 6] & 7] if (code[at + 6] >> 3 | code[at + 7] << 5) in _OLD_LOCAL else 0
    is_access = code[at + 1] & 1 and (code[at] in _LOCAL or (shared and code[at] in _SHARED))
    return _WIDTHS[code[at + 9] >> 1 & 7] if is_access else 0


def total_bytes(cubin: Cubin, code: Code) -> int | None:
    """What the spill stores and reloads move for one thread. None if the marks are damaged or absent."""
    if code.stack == 0 and _MARKS not in cubin.section(".nv.info." + code.name):
        return 0
    marked, sm = offsets(cubin, code), cubin.arch.sm
    if marked is None or (sm < 50 and not marked):
        return None
    text = cubin.data[code.offset : code.offset + code.size] if marked or not cubin.new_abi else b""
    if sm >= 70 and marked and max(marked) + 16 <= len(text):  # each kind of access once: there may be many
        kinds = Counter([(text[at], text[at + 1] & 1, text[at + 9]) for at in marked])
        return sum(
            number * _WIDTHS[size >> 1 & 7]
            for (low, high, size), number in kinds.items()
            if high and low in _LOCAL + _SHARED
        )
    if marked or cubin.new_abi:
        return sum(_width(text, at, sm, shared=True) for at in marked)
    # Some compilers of the old ABI write no marks, so there any local access may be a spill.
    rows = range(0, len(text), 16) if sm >= 70 else (at for at in range(0, len(text), 8) if at % 32)
    return None if any(_width(text, at, sm, shared=False) for at in rows) else 0
