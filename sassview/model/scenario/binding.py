"""Binds the parameters of a launch to those of a kernel."""

import difflib
import re
import struct
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sassview.binary import names
from sassview.errors import SelectionError
from sassview.model import parameters
from sassview.model.analysis import Analysis
from sassview.model.scenario.arguments import Array
from sassview.model.scenario.launch import Launch, Parameter

_LARGEST_SOURCE, _WORD, _POINTER = 4 << 20, 4, 8
_BUILT_IN = [f"{name}.{axis}" for name in ("blockIdx", "gridDim") for axis in "xyz"]
_NUMBERED = re.compile(r"(?:param|arg|p)?[ _]?(\d{1,9})")
_PLACE = re.compile(r"(.*?)(?: ?\+ ?(\d{1,9}))?", re.DOTALL)
_FLOAT_FORMATS = {2: "<e", 4: "<f", 8: "<d"}


class _Slot(NamedTuple):
    """A parameter, a word of a structure, or a built-in variable."""

    name: str
    size: int
    kind: str | None  # its type in C++, if that is known
    room: int  # the bytes from here to the parameter's end


def _source_names(analysis: Analysis, count: int) -> list[str]:
    """A cubin has no names for its parameters, so they are read from the kernel's declaration."""
    own = next((chain[-1] for chain in analysis.listing.sources if chain), None)
    kernel = re.findall(r"\w+", names.without_signature(analysis.section.demangled).partition("<")[0])[-1:]
    try:
        if not (
            own and kernel and (path := Path(own.file)).is_file() and path.stat().st_size < _LARGEST_SOURCE
        ):
            return []
        lines = path.read_text("utf-8-sig", "replace").splitlines()
    except (OSError, ValueError):
        return []
    text = re.sub(r"//.*|#.*|/\*.*?\*/", "", "\n".join(lines[max(0, own.line - 40) : own.line + 40]))
    for inside in re.findall(rf"\b{kernel[0]}\)?\s*\(([^()]*)\)\s*[{{:]", text):
        found = [
            re.findall(r"\w+", re.split(r"[=:](?!:)(?<!::)|\[", each)[0])[-1:]
            for each in re.sub(r"<[^<>]*>", "", inside).split(",")
        ]
        if len(found) == count and all(found):
            return [each[0] for each in found]
    return []


def parameter_names(analysis: Analysis) -> list[str]:
    """By number. `param2` where the source does not tell."""
    count = len(analysis.section.resources.parameters) if analysis.section.resources else 0
    return analysis.remember(
        parameter_names, lambda: _source_names(analysis, count) or [f"param{n}" for n in range(count)]
    )


def _slot(analysis: Analysis, given: str) -> _Slot:
    if given in _BUILT_IN:
        return _Slot(given, _WORD, "unsigned int", _WORD)
    known, used, place = parameter_names(analysis), analysis.section.resources, _PLACE.fullmatch(given)
    assert place
    name, within = place[1], int(place[2] or 0)
    if name not in known and (match := _NUMBERED.fullmatch(name)) and int(match[1]) < len(known):
        name = known[int(match[1])]
    if used is None or name not in known:
        near = difflib.get_close_matches(given[:40], [*known, *_BUILT_IN], 1)
        advice = (
            f"Did you mean {near[0]}?"
            if near
            else f"Give one of {', '.join([*known, 'blockIdx.x', 'gridDim.x'])}, or a number from 0."
        )
        raise SelectionError(f"This kernel has no parameter {given[:40]!r}. {advice}")
    (_, size), kind = parameters.with_types(analysis.section, used)[known.index(name)]
    if within % _WORD or within >= size:
        raise SelectionError(f"{name} has {size} bytes. After the +, give a multiple of {_WORD} below that.")
    if within or size > _POINTER:
        return _Slot(f"{name}+{within}" if within else name, _WORD, None, size - within)
    return _Slot(name, size, kind, size)


def _bits(slot: _Slot, number: int | float) -> int:
    """Where the type is not known, a number is a float if it is written as one."""
    is_float = slot.kind in ("float", "double", "__half")
    if isinstance(number, float) and not is_float and (parameters.is_scalar(slot.kind) or slot.size < 2):
        if not number.is_integer():
            raise SelectionError(f"{slot.name} holds a whole number, which {number} is not. Give one.")
        number = int(number)
    try:
        if is_float or isinstance(number, float):
            return int.from_bytes(struct.pack(_FLOAT_FORMATS[slot.size], number), "little")
        if -(1 << 8 * slot.size - 1) <= number < 1 << 8 * slot.size:
            return number
    except (OverflowError, KeyError, struct.error):
        pass
    raise SelectionError(
        f"{slot.name} has {slot.size} bytes, and cannot hold that number. Give a smaller one."
    )


def _bind(analysis: Analysis, parameter: Parameter) -> tuple[str, int | Array]:
    slot, value = _slot(analysis, parameter.name), parameter.value
    if isinstance(value, int | float):
        return slot.name, _bits(slot, value)
    if slot.room < _POINTER or parameters.is_number(slot.kind):
        raise SelectionError(f"{slot.name} is no pointer, so it takes no array. Give it a number.")
    return slot.name, value


def bound(analysis: Analysis, launch: Launch) -> dict[str, int | Array]:
    """Each array, and each number's bits, under the kernel's name for it. Raises if one does not fit."""
    return dict(_bind(analysis, each) for each in launch.parameters)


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
