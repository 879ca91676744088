"""The names and types that a function's own files give: debug information, sources and Triton's."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sassview.model import parameters
from sassview.model.analysis import Analysis
from sassview.model.naming.subjects import Origin
from sassview.model.scenario import binding
from sassview.sass.semantics.types import Type


class Declared(NamedTuple):
    """A parameter, or a field of one."""

    name: str  # of a field, its path from the parameter, such as "shape.m" or "strides[2]"
    size: int
    origin: Origin
    type: Type | None = None  # of a number, or of what a pointer points to; None if unknown or neither
    pointer: bool | None = None  # None if that is unknown
    element: int = 0  # the bytes of what a pointer points to; 0 if unknown
    fields: Mapping[int, "Declared"] = {}  # the innermost ones, by offset


class Suggested(NamedTuple):
    """A name for the value that a row writes. Several values may get the same."""

    name: str
    origin: Origin


def declared(analysis: Analysis) -> Sequence[Declared]:
    """By number."""
    used = analysis.section.resources
    typed = parameters.with_types(analysis.section, used) if used else []
    return [
        Declared(name, each.size, Origin.SOURCE, pointer=None if kind is None else kind.endswith("*"))
        for name, (each, kind) in zip(binding.parameter_names(analysis), typed, strict=True)
    ]


def suggested(analysis: Analysis) -> Mapping[tuple[int, int], Suggested]:
    """By the row of a write, and the bit of its register. Of a 64-bit value, only the lower word has one."""
    return {}
