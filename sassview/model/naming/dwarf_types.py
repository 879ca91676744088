"""Reads a kernel's parameters, with their structures, from the DWARF of a -G build."""

from collections.abc import Iterator
from typing import Any

from sassview.binary.debug import dwarf_variables
from sassview.binary.debug.debug_sections import DebugSections
from sassview.binary.debug.dwarf_variables import POINTERS, attribute, size_of
from sassview.model.naming import shapes
from sassview.model.naming.shapes import Argument, Shape
from sassview.sass.semantics import types

_DEEPEST = 24
_FLOAT, _SIGNED = 4, (5, 6)  # values of DW_AT_encoding
_PLUS_CONSTANT = 0x23  # DW_OP_plus_uconst
_STRUCTURES = ("DW_TAG_structure_type", "DW_TAG_class_type")


def _name(die: Any) -> str:
    return bytes(attribute(die, "DW_AT_name") or b"").decode(errors="replace")


def _offset(member: Any) -> int | None:
    place = attribute(member, "DW_AT_data_member_location")
    if isinstance(place, list) and place[:1] == [_PLUS_CONSTANT]:
        return sum((byte & 0x7F) << 7 * at for at, byte in enumerate(place[1:]))
    return place if isinstance(place, int) else None


class _Reader:
    def __init__(self) -> None:
        self._known: dict[tuple[int, bool], Shape] = {}

    def type_of(self, owner: Any, depth: int = 0, *, inside: bool = True) -> Shape:
        """Without `inside`, structures keep their fields to themselves."""
        if "DW_AT_type" not in owner.attributes or depth > _DEEPEST:
            return Shape("void" if depth <= _DEEPEST else "")
        die = owner.get_DIE_from_attribute("DW_AT_type")
        if (die.offset, inside) not in self._known:
            self._known[die.offset, inside] = self._shape(die, depth + 1, inside)
        return self._known[die.offset, inside]

    def _shape(self, die: Any, depth: int, inside: bool) -> Shape:
        name = _name(die)
        if die.tag in POINTERS:
            target = self.type_of(die, depth, inside=False)
            return shapes.pointer(target.spelled + "*", target)
        size = size_of(die)
        if (known := shapes.built_in(name)) and known.size == size:
            return known
        if die.tag == "DW_TAG_enumeration_type" or (die.tag == "DW_TAG_base_type" and size in (1, 2, 4, 8)):
            encoding = attribute(die, "DW_AT_encoding")
            if encoding in (_FLOAT, None):
                return Shape(name, size, pointer=False)
            return shapes.number(name, types.integer(8 * size, encoding in _SIGNED))
        if die.tag in _STRUCTURES:
            return shapes.composed(name, size, 1, self._members(die, depth) if inside else ())
        if die.tag == "DW_TAG_union_type":
            return Shape(name, size)
        shape = self.type_of(die, depth, inside=inside)
        if die.tag == "DW_TAG_array_type":
            for extent in reversed(list(die.iter_children())):
                bound = attribute(extent, "DW_AT_upper_bound")
                shape = shapes.array(
                    shape, attribute(extent, "DW_AT_count") or (0 if bound is None else bound + 1)
                )
        spelled = (
            name or ("const " if die.tag == "DW_TAG_const_type" and not shape.pointer else "") + shape.spelled
        )
        return shape._replace(spelled=spelled)

    def _members(self, die: Any, depth: int) -> Iterator[tuple[str, int, Shape]]:
        for member in die.iter_children():
            if (offset := _offset(member)) is not None and "DW_AT_bit_size" not in member.attributes:
                name, shape = _name(member), self.type_of(member, depth)
                empty = shape.size == 1 and not (shape.type or shape.fields)  # it may share its place
                if (name or shape.fields) and not empty:
                    yield f".{name}" if name else "", offset, shape


def arguments(sections: DebugSections, base: int) -> list[Argument] | None:
    function = dwarf_variables.subprogram(sections, base)
    if function is None:
        return None
    origin, reader = "DW_AT_abstract_origin", _Reader()
    own = (die for die in function.iter_children() if die.tag == "DW_TAG_formal_parameter")
    declared = (die.get_DIE_from_attribute(origin) if origin in die.attributes else die for die in own)
    return [Argument(_name(die), reader.type_of(die)) for die in declared]
