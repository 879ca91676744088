"""The launch that addresses are worked out for: its block, and the parameters that the user gives."""

import difflib
import math
import re
from pathlib import Path
from typing import NamedTuple

from sassview.analysis.given import Given
from sassview.analysis.memory.launch import Block, Launch, Word
from sassview.binary import names
from sassview.binary.cubin import launch_bank
from sassview.errors import SelectionError
from sassview.model import parameters
from sassview.model.analysis import Analysis

USUAL_THREADS, _MOST_THREADS, _LARGEST_SOURCE = 256, 1024, 4 << 20
_BUILT_IN = [f"{name}.{axis}" for name in ("blockIdx", "gridDim") for axis in "xyz"]
_NUMBERED = re.compile(r"(?:param|arg|p)?[ _]?(\d+)(?: ?\+ ?(\d+))?")


class Shape(NamedTuple):
    """A block, and where it comes from. If its shape is not `known`, only its size is taken."""

    block: Block
    known: bool
    origin: str
    fixed: bool = True  # False where the kernel may well be launched with another


def parse_block(text: str) -> Block:
    if re.fullmatch(r"\d{1,4}(\s*[,x×]\s*\d{1,4}){0,2}", text.strip()):
        x, y, z = [*map(int, re.findall(r"\d+", text)), 1, 1][:3]
        if 1 <= x * y * z <= _MOST_THREADS:
            return x, y, z
    raise SelectionError(
        f"{text[:40]!r} is no block. Write one as 256 or 32,8, with 1 to {_MOST_THREADS:,} threads."
    )


def parse_parameter(text: str) -> tuple[str, int]:
    name, _, number = text.partition("=")
    try:
        return name.strip(), int(number, 0)
    except ValueError:
        raise SelectionError(f"{text[:40]!r} gives no parameter. Write one as n=1024 or 2=0x400.") from None


def shape(analysis: Analysis, given: Given) -> Shape:
    used = analysis.section.resources
    if given.block:
        return Shape(given.block, True, "as in the profile" if given.measured else "as given")
    if triton := analysis.section.triton:
        return Shape(triton.block, True, "as in Triton's metadata")
    if used and 1 <= (used.required_threads or 0) <= _MOST_THREADS:
        x, y, z = used.required_block
        return Shape((x, y, z), True, "as the kernel requires")
    flat = analysis.remember(
        shape,
        lambda: not any(re.search(r"SR_TID\.[YZ]", each.text) for each in set(analysis.listing.instructions)),
    )
    if used and used.max_threads:
        return Shape((min(used.max_threads, _MOST_THREADS), 1, 1), flat, "from the launch bounds", False)
    return Shape((USUAL_THREADS, 1, 1), flat, "a usual size", False)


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
    """By number. `param 2` where the source does not tell."""
    count = len(analysis.section.resources.parameters) if analysis.section.resources else 0
    return analysis.remember(
        parameter_names, lambda: _source_names(analysis, count) or [f"param{n}" for n in range(count)]
    )


def _resolved(analysis: Analysis, given: Given) -> dict[str, int]:
    """Under the names that the words have."""
    known, found = parameter_names(analysis), {}
    for name, number in given.parameters:
        if (match := _NUMBERED.fullmatch(name)) and name not in known and int(match[1]) < len(known):
            name = known[int(match[1])] + (f"+{int(match[2])}" if int(match[2] or 0) else "")
        if name.partition("+")[0] not in (*known, *_BUILT_IN):
            near = difflib.get_close_matches(name, [*known, *_BUILT_IN], 1)
            advice = (
                f"Did you mean {near[0]}?"
                if near
                else f"Give one of {', '.join([*known, 'blockIdx.x', 'gridDim.x'])}, or a number from 0."
            )
            raise SelectionError(f"This kernel has no parameter {name[:40]!r}. {advice}")
        found[name] = number
    return found


def of(analysis: Analysis, given: Given, any_size: bool = False) -> Launch:
    (block, known, *_), numbers, used = (
        shape(analysis, given),
        _resolved(analysis, given),
        analysis.section.resources,
    )
    if math.prod(block) > _MOST_THREADS:
        raise SelectionError(f"A block has at most {_MOST_THREADS:,} threads. Give a smaller one.")
    numbers |= {f"blockDim.{axis}": size for axis, size in zip("xyz", block, strict=True) if known}
    if any_size:
        del numbers["blockDim.x"]
    for low, high in (launch_bank.SHARED_WINDOW, launch_bank.LOCAL_WINDOW):
        numbers |= {low: 0, high: 1}  # they are aligned far beyond anything that a cost depends on
    words = {
        offset: Word(name, numbers.get(name))
        for offset, name in launch_bank.words(analysis.listing.sm).items()
    }
    typed = parameters.with_types(analysis.section, used) if used else []
    for name, (parameter, kind) in zip(parameter_names(analysis), typed, strict=True):
        if not -(1 << 8 * parameter.size - 1) <= numbers.get(name, 0) < 1 << 8 * parameter.size:
            raise SelectionError(
                f"{name} has {parameter.size} bytes, and cannot hold that number. Give a smaller one."
            )
        may_point = parameter.size >= 8 and not parameters.is_number(kind)
        for within in range(0, parameter.size, 4):
            offset = ((used and used.parameter_base) or 0) + parameter.offset + within
            word = f"{name}+{within}" if within else name
            number = (
                numbers[name] >> 32
                if within == 4 and parameter.size == 8 and name in numbers
                else numbers.get(word)
            )
            words[offset] = (
                Word(word, number, may_point and not offset % 8) if parameter.size >= 4 else Word(name)
            )
    return Launch(block, known, words, numbers)
