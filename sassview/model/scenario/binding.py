"""Binds the parameters of a launch to those of a kernel."""

import difflib
import re
import struct
from dataclasses import replace
from typing import NamedTuple

from sassview.errors import SelectionError
from sassview.model.analysis import Analysis
from sassview.model.naming import chosen, given
from sassview.model.naming.given import Declared
from sassview.model.naming.subjects import WHOLE, Kind, Origin, Subject
from sassview.model.scenario.arguments import Array, MappedArray
from sassview.model.scenario.launch import Launch, Parameter
from sassview.sass.semantics import types
from sassview.sass.semantics.copies import TENSOR_MAP_BYTES

_WORD, _POINTER = 4, 8
_BUILT_IN = [f"{name}.{axis}" for name in ("blockIdx", "gridDim") for axis in "xyz"]
_NUMBERED = re.compile(r"(?:param|arg|p)?[ _]?(\d{1,9})")
_PLACE = re.compile(r"(.*?)(?: ?\+ ?(\d{1,9}))?", re.DOTALL)
_FLOAT_FORMATS = {2: "<e", 4: "<f", 8: "<d"}


class Slot(NamedTuple):
    """A parameter, a field or a word of a structure, or a built-in variable."""

    parameter: str
    within: int
    declared: Declared
    room: int  # the bytes from here to the parameter's end
    number: int | None = None  # of the parameter

    def key(self, further: int = 0) -> str:
        return f"{self.parameter}+{at}" if (at := self.within + further) else self.parameter


def parameter_names(analysis: Analysis) -> list[str]:
    """By number, as the files give them."""
    return [each.name for each in given.declared(analysis)]


def _named(analysis: Analysis, name: str) -> Subject | None:
    """A name from the files wins over one that the user has stored."""
    known = given.declared(analysis)
    for number, each in enumerate(known):
        for part, field in ((WHOLE, each), *each.fields.items()):
            if field.name == name:
                return Subject(Kind.PARAMETER, number, part)
    if (match := _NUMBERED.fullmatch(name)) and int(match[1]) < len(known):
        return Subject(Kind.PARAMETER, int(match[1]))
    return chosen.parameters(analysis).get(name)


def slot(analysis: Analysis, typed: str) -> Slot:
    if typed in _BUILT_IN:
        return Slot(typed, 0, Declared(typed, _WORD, Origin.PLACE, types.U32, False), _WORD)
    known, place = given.declared(analysis), _PLACE.fullmatch(typed)
    assert place
    if (subject := _named(analysis, place[1])) is None:
        own = parameter_names(analysis)
        fields = [field.name for each in known for field in each.fields.values()]
        near = difflib.get_close_matches(typed[:40], [*own, *fields, *_BUILT_IN], 1)
        advice = (
            f"Did you mean {near[0]}?"
            if near
            else f"Give one of {', '.join([*own, 'blockIdx.x', 'gridDim.x'])}, or a number from 0."
        )
        raise SelectionError(f"This kernel has no parameter {typed[:40]!r}. {advice}")
    whole, within = known[subject.at], max(0, subject.part) + int(place[2] or 0)
    found = Slot(whole.name, within, whole, whole.size - within, subject.at)
    if subject.part != WHOLE and not place[2] and (field := whole.fields.get(within)):
        if field.size not in (_WORD, _POINTER):
            raise SelectionError(
                f"{field.name} has {field.size} bytes, and is not a word. "
                f"Give all of the word that it starts in, as {whole.name}+{within - within % _WORD}."
            )
        found = found._replace(declared=field)
    elif within or whole.size > _POINTER or subject.part != WHOLE:
        field = whole.fields.get(within)
        word = field if field and field.size == _WORD else Declared(found.key(), _WORD, Origin.PLACE)
        found = found._replace(declared=word)
    if within % _WORD or within >= whole.size:
        raise SelectionError(
            f"{whole.name} has {whole.size} bytes. After the +, give a multiple of {_WORD} below that."
        )
    return found


def bits(slot: Declared, number: int | float) -> int:
    """Where the type is not known, a number is a float if it is written as one."""
    kind = None if slot.pointer else slot.type
    is_float = kind is not None and kind.is_float and slot.size > 1
    if isinstance(number, float) and not is_float and (slot.pointer or kind or slot.size < 2):
        if not number.is_integer():
            raise SelectionError(f"{slot.name} holds a whole number, which {number} is not. Give one.")
        number = int(number)
    try:
        if kind == types.BF16:  # the upper half of a float, rounded to the nearest even
            word = int.from_bytes(struct.pack("<f", number), "little")
            return word + 0x7FFF + (word >> 16 & 1) >> 16
        if is_float or isinstance(number, float):
            return int.from_bytes(struct.pack(_FLOAT_FORMATS[slot.size], number), "little")
        if -(1 << 8 * slot.size - 1) <= number < 1 << 8 * slot.size:
            return number
    except (OverflowError, KeyError, struct.error):
        pass
    raise SelectionError(
        f"{slot.name} has {slot.size} bytes, and cannot hold that number. Give a smaller one."
    )


def _bind(analysis: Analysis, parameter: Parameter) -> dict[str, int | Array]:
    own, value = slot(analysis, parameter.name), parameter.value
    declared = own.declared
    if isinstance(value, int | float):
        word = bits(declared, value)
        if declared.size > _WORD and own.within + own.room > _POINTER:  # a structure is bound word by word
            return {own.key(): word & types.U32.mask, own.key(_WORD): word >> 32 & types.U32.mask}
        return {own.key(): word}
    if isinstance(value, MappedArray) and own.room >= TENSOR_MAP_BYTES:
        return {}
    if own.room < _POINTER or (declared.type and not declared.pointer):
        raise SelectionError(f"{declared.name} is no pointer, so it takes no array. Give it a number.")
    return {own.key(): value}


def bound(analysis: Analysis, launch: Launch) -> dict[str, int | Array]:
    """Each array, and each number's bits, under the kernel's name for it. Raises if one does not fit."""
    return {key: value for each in launch.parameters for key, value in _bind(analysis, each).items()}


def refusal(analysis: Analysis, parameter: Parameter) -> SelectionError | None:
    try:
        _bind(analysis, parameter)
    except SelectionError as error:
        return error
    return None


def fitted(analysis: Analysis, launch: Launch) -> Launch:
    """For a launch that several functions share: without the parameters that this one cannot take."""
    return replace(
        launch, parameters=tuple(each for each in launch.parameters if not refusal(analysis, each))
    )
