"""Checks the names of outputs, and guards the user's input against them."""

import os
from pathlib import Path

from sassview.errors import OutputError
from sassview.model.function import Function
from sassview.model.units.code_unit import CodeSection

GRAPH_TEXTS = (".dot", ".json")
GRAPH_FORMATS = (".png", ".svg", ".pdf", *GRAPH_TEXTS)


def graph_format(path: Path) -> str:
    if path.suffix.lower() not in GRAPH_FORMATS:
        raise OutputError(f"{path.name} names no format. End it with one of {', '.join(GRAPH_FORMATS)}.")
    return path.suffix.lower()


def refuse_input(target: Path, *inputs: Path) -> None:
    if os.path.exists(target) and any(os.path.exists(path) and target.samefile(path) for path in inputs):
        raise OutputError(f"{target} is the input file, which is never changed. Choose another name.")


def origin(function: Function | CodeSection) -> tuple[Path, ...]:
    """The user's files that the function comes from."""
    return function.unit.workspace.inputs


def refuse_link(target: Path) -> None:
    """A name that comes from a file must not lead out of the output folder."""
    if target.is_symlink():
        raise OutputError(f"{target} is a link. Remove it, or choose another folder.")
