"""Names for a kernel's parameters, and for the other words of constant bank 0 that its code reads."""

import re

from sassview.binary import names
from sassview.binary.cubin import launch_bank
from sassview.binary.cubin.resources import Parameter, Resources
from sassview.model.units.code_unit import CodeSection
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Listing
from sassview.sass.widths import access_bytes

_BANK_0 = re.compile(r"\bc\[0x0\] ?\[(?:(U?R\d+)\+)?(0x[0-9a-f]+|U?RZ)\]")
_MOVE = re.compile(r"(?:MOV|IMAD\.MOV\.U32) (R\d+), (?:RZ, RZ, )?(RZ|0x[0-9a-f]+)")
_SCALAR = re.compile(
    r".*[*&]( ?(const|volatile|restrict))*|((unsigned|signed|long|short|int|char|float|double|bool) ?)+"
)
_BEFORE_PARAMETERS = 64  # how far below them the offset of an index such as [i - 1] is taken to reach
_TYPE_WIDTH = 32


def with_types(section: CodeSection, resources: Resources) -> list[tuple[Parameter, str | None]]:
    types = names.parameter_types(section.demangled)
    if len(types) != len(resources.parameters):
        return [(parameter, None) for parameter in resources.parameters]
    return list(zip(resources.parameters, map(names.printable, types), strict=True))


def is_scalar(kind: str | None) -> bool:
    """A number or a pointer."""
    return bool(_SCALAR.fullmatch(kind or ""))


def is_number(kind: str | None) -> bool:
    return kind is not None and not {"*", "&"}.intersection(kind) and bool(_SCALAR.fullmatch(kind))


def short_type(kind: str) -> str:
    return names.clipped(kind if len(kind) <= _TYPE_WIDTH else names.unqualified(kind), _TYPE_WIDTH)


def _indexed(typed: list[tuple[Parameter, str | None]], size: int) -> str:
    """The offset does not say which parameter is read, since any part of it may be in the register."""
    arrays = [
        f"param {number}" + (f": {short_type(kind)}" if kind else "")
        for number, (parameter, kind) in enumerate(typed)
        if parameter.size > size and not _SCALAR.fullmatch(kind or "")
    ]
    return f"{arrays[0] if len(arrays) == 1 else 'a parameter'}, indexed"


def _constant_index(listing: Listing, row: int) -> int | None:
    """A debug build moves the offset of each parameter into a register just before it loads it."""
    move = _MOVE.fullmatch(listing.instructions[row - 1].text) if row not in listing.labels_by_row else None
    if move is None or f"[{move[1]}+" not in listing.instructions[row].text:
        return None
    return 0 if move[2] == "RZ" else int(move[2], 16)


def constant_names(section: CodeSection, listing: Listing) -> dict[int, str]:
    """By row: which parameter, launch dimension or other word of constant bank 0 it reads."""
    resources = section.resources
    words = launch_bank.words(listing.sm)
    typed = with_types(section, resources) if resources else []
    base = (resources.parameter_base if resources else None) or 0

    def name(offset: int) -> str:
        for number, (parameter, kind) in enumerate(typed):
            if 0 <= (within := offset - base - parameter.offset) < parameter.size:
                return f"param {number}" + (
                    f" +{within}" if within else f": {short_type(kind)}" if kind else ""
                )
        return words.get(offset, "")

    def remark(instruction: Instruction, index: int | None = None) -> str:
        match = _BANK_0.search(instruction.text) if "c[0x0]" in instruction.text else None
        if match is None:
            return ""
        offset = (0 if match[2].endswith("Z") else int(match[2], 16)) + (index or 0)
        size = access_bytes(instruction) if instruction.opcode in ("LDC", "ULDC", "LDCU") else 4
        # sm_100 indexes the dynamic shared size by the cluster size.
        if match[1] and index is None and name(offset) != launch_bank.DYNAMIC_SHARED:
            return _indexed(typed, size) if typed and offset >= base - _BEFORE_PARAMETERS else ""
        # A wide load may take in the following parameters or dimensions too.
        further = [text for text in map(name, range(offset + 4, offset + size, 4)) if " +" not in text]
        return ", ".join(filter(None, [name(offset), *further]))

    remarks = {
        instruction: text for instruction in set(listing.instructions) if (text := remark(instruction))
    }
    found = {row: remarks[i] for row, i in enumerate(listing.instructions) if i in remarks}
    for row, text in found.items():
        if text.endswith("indexed") and (index := _constant_index(listing, row)) is not None:
            found[row] = remark(listing.instructions[row], index)
    return {row: text for row, text in found.items() if text}
