"""The names and types that a function's own files give: debug information, sources and Triton's."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sassview.binary import names
from sassview.model import debug_info
from sassview.model.analysis import Analysis
from sassview.model.naming import declarations
from sassview.model.naming.results import Results
from sassview.model.naming.shapes import Shape
from sassview.model.naming.subjects import Origin
from sassview.sass import registers
from sassview.sass.semantics.types import Type

_LONGEST = 120  # characters


class Declared(NamedTuple):
    """A parameter, or a field of one."""

    name: str  # of a field, its path from the parameter, such as "shape.m" or "strides[2]"
    size: int
    origin: Origin
    type: Type | None = None  # of a number, or of what a pointer points to; None if unknown or neither
    pointer: bool | None = None  # None if that is unknown
    element: int = 0  # the bytes of what a pointer points to; 0 if unknown
    fields: Mapping[int, "Declared"] = {}  # the innermost ones, by offset
    spelled: str = ""  # its type as the file has it; empty if unknown


class Suggested(NamedTuple):
    """A name for the value that a row writes. Several values may get the same."""

    name: str
    origin: Origin


def _declared(name: str, shape: Shape, origin: Origin) -> Declared:
    fields = {at: _declared(name + path, each, origin) for path, at, each in shape.fields if at < shape.size}
    title, spelled = names.printable(names.clipped(name, _LONGEST)), names.printable(shape.spelled)
    return Declared(title, shape.size, origin, shape.type, shape.pointer, shape.element, fields, spelled)


def declared(analysis: Analysis) -> Sequence[Declared]:
    """By number. No two have the same name, and one that no file names is like `param2`."""

    def read() -> list[Declared]:
        found: dict[str, Declared] = {}
        for number, ((name, shape), origin) in enumerate(declarations.of(analysis)):
            each = _declared(name or f"param{number}", shape, origin)
            if each.name in found:
                each = _declared(f"{each.name}_{number}", shape, origin)
            found[each.name + "'" * number * (each.name in found)] = each
        return list(found.values())

    return analysis.remember(declared, read)


def _mapped(analysis: Analysis) -> dict[tuple[int, int], Suggested]:
    """Where an inlined callee gives a value a second name, the one that lasts longest wins."""
    return {
        (row, registers.BIT_OF[each.register]): Suggested(names.clipped(each.name, _LONGEST), Origin.DEBUG)
        for each in sorted(analysis.variables, key=lambda each: len(each.rows))
        if each.register in registers.BIT_OF and not each.word
        for row in debug_info.writes_of(each, analysis.listing)
    }


class _Assigned(Mapping[tuple[int, int], Suggested]):
    def __init__(self, analysis: Analysis) -> None:
        self._listing, self._results = analysis.listing, Results(analysis)

    def __getitem__(self, write: tuple[int, int]) -> Suggested:
        if found := self._results.name(*write):
            return Suggested(names.clipped(found[0], _LONGEST), found[1])
        raise KeyError(write)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        code = enumerate(self._listing.instructions)
        return ((row, bit) for row, each in code for bit in registers.bits(each.writes) if (row, bit) in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True  # without counting


def suggested(analysis: Analysis) -> Mapping[tuple[int, int], Suggested]:
    """By the row of a write, and the bit of its register. Of a 64-bit value, only the lower word has one.

    Each is worked out when it is asked for, so a loop over all of them is slow.
    """
    return analysis.remember(
        suggested, lambda: _mapped(analysis) or (_Assigned(analysis) if any(analysis.listing.sources) else {})
    )
