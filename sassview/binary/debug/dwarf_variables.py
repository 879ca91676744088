"""A function's source variables, and the PTX registers and frame offsets that DWARF gives them."""

import inspect
import io
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from elftools.dwarf.dwarf_expr import DWARFExprParser
from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo

from sassview.binary.debug.debug_sections import SECTION_SPAN, DebugSections

_LOCAL_MEMORY = 6  # a DW_AT_address_class
_CALL_FRAME_CFA = [0x9C]
_SCOPES = ("DW_TAG_lexical_block", "DW_TAG_inlined_subroutine")
POINTERS = ("DW_TAG_pointer_type", "DW_TAG_reference_type", "DW_TAG_rvalue_reference_type")


class Location(NamedTuple):
    """Where a variable is from address `start` to `end`: in a PTX register or in the frame."""

    name: str
    size: int
    start: int
    end: int
    ptx_register: str | None
    frame_offset: int | None  # from the stack pointer on entry


def _open(sections: DebugSections) -> DWARFInfo:
    """Bypasses pyelftools' ELFFile, which knows none of CUDA's relocations."""
    arguments: dict[str, Any] = {}
    names = inspect.signature(DWARFInfo).parameters  # the required sections vary by version
    for argument in filter(lambda name: name.endswith("_sec"), names):
        data = sections[name := "." + argument.removesuffix("_sec")]
        arguments[argument] = (
            DebugSectionDescriptor(io.BytesIO(data), name, 0, len(data), 0) if data else None
        )
    return DWARFInfo(DwarfConfig(little_endian=True, machine_arch="", default_address_size=8), **arguments)


def attribute(die: Any, name: str) -> Any:
    return die.attributes[name].value if name in die.attributes else None


def subprogram(sections: DebugSections, base: int) -> Any:
    starts = [offset for offset, address in sections.places(".debug_info").items() if address == base]
    if not starts:
        return None
    first = min(starts)
    unit = _open(sections).get_CU_containing(first)
    # A unit can take minutes to walk. NVIDIA puts the address first, after an abbreviation of one byte.
    data = sections[".debug_info"]
    if 0 < data[first - 1] < 0x80 and data[first - 2] < 0x80:
        try:
            abbreviation = unit.get_abbrev_table().get_abbrev(data[first - 1])
        except KeyError:
            pass
        else:
            leading = next(abbreviation.iter_attr_specs(), [None])[0]
            if abbreviation["tag"] == "DW_TAG_subprogram" and leading == "DW_AT_low_pc":
                return unit.get_DIE_from_refaddr(first - 1)
    functions = (die for die in unit.iter_DIEs() if die.tag == "DW_TAG_subprogram")
    return next((die for die in functions if attribute(die, "DW_AT_low_pc") == base), None)


def size_of(die: Any) -> int:
    """The size in bytes of a type or a variable; 0 if unknown."""
    if size := attribute(die, "DW_AT_byte_size"):
        return int(size)
    if die.tag in POINTERS:
        return 8
    size = size_of(die.get_DIE_from_attribute("DW_AT_type")) if "DW_AT_type" in die.attributes else 0
    if die.tag == "DW_TAG_array_type":
        for extent in die.iter_children():
            bound = attribute(extent, "DW_AT_upper_bound")
            size *= attribute(extent, "DW_AT_count") or (0 if bound is None else bound + 1)
    return size


class _VariableReader:
    def __init__(self, sections: DebugSections, base: int, function: Any) -> None:
        self._location_lists, self._base = sections[".debug_loc"], base
        self._parser = DWARFExprParser(function.cu.structs)
        self._base_is_cfa = attribute(function, "DW_AT_frame_base") == _CALL_FRAME_CFA

    def scope(self, scope: Any, start: int, end: int) -> Iterator[Location]:
        if "DW_AT_ranges" in scope.attributes:
            return
        low, high = attribute(scope, "DW_AT_low_pc"), attribute(scope, "DW_AT_high_pc")
        if low is not None and high is not None:
            start, end = max(start, low - self._base), min(end, high - self._base)
        for die in scope.iter_children():
            if die.tag in _SCOPES:
                yield from self.scope(die, start, end)
            elif die.tag in ("DW_TAG_variable", "DW_TAG_formal_parameter"):
                yield from self._variable(die, start, end)

    def _expressions(self, location: Any) -> Iterator[tuple[int, int, Any]]:
        if isinstance(location, list):
            yield 0, SECTION_SPAN, location
            return
        # Read here because the addresses are absolute, where DWARF would have them relative to the unit.
        while location is not None and any(self._location_lists[location : location + 16]):
            low, high, size = struct.unpack_from("<QQH", self._location_lists, location)
            location += 18 + size
            yield low - self._base, high - self._base, self._location_lists[location - size : location]

    def _variable(self, die: Any, start: int, end: int) -> Iterator[Location]:
        origin = "DW_AT_abstract_origin"
        declared = die.get_DIE_from_attribute(origin) if origin in die.attributes else die
        name = attribute(declared, "DW_AT_name")
        if not name or not (size := size_of(declared)):
            return
        local = self._base_is_cfa and attribute(die, "DW_AT_address_class") == _LOCAL_MEMORY
        for low, high, expression in self._expressions(attribute(die, "DW_AT_location")):
            steps = [(op.op_name, *op.args) for op in self._parser.parse_expr(expression)]
            register, offset = None, None
            match [step for step in steps if step[0] != "DW_OP_nop"]:
                case [("DW_OP_regx", int(number))]:  # the number's bytes are the register's name
                    register = number.to_bytes((number.bit_length() + 7) // 8, "big").decode("latin-1")
                case [("DW_OP_fbreg", int(from_base))] if local:
                    offset = from_base
                case [("DW_OP_fbreg", int(from_base)), ("DW_OP_plus_uconst", int(inside))] if local:
                    offset = from_base + inside
                case _:
                    continue
            text = name.decode(errors="replace")
            yield Location(text, size, max(start, low), min(end, high), register, offset)


def locations(sections: DebugSections, base: int) -> list[Location]:
    """The variables of the function at `base`, with addresses relative to it."""
    function = subprogram(sections, base)
    return (
        list(_VariableReader(sections, base, function).scope(function, 0, SECTION_SPAN)) if function else []
    )
