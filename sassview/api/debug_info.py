"""What a cubin's debug sections say about a function."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from sassview.api.function import Function

if TYPE_CHECKING:
    from sassview.api.analysis import Analysis


class Variable(NamedTuple):
    name: str
    rows: range
    register: str | None
    stack_offset: int | None  # from R1 after the prologue
    size: int


def level(function: Function) -> Literal["full", "lines", "none"]:
    return "none"


def source_stamps(function: Function) -> dict[str, tuple[int, int]]:
    return {}


def ptx_lines(analysis: "Analysis") -> tuple[str, list[int]] | None:
    return None


def variables(analysis: "Analysis") -> list[Variable]:
    return []
