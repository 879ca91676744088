"""Sorting and filtering of function lists, for the table and for `list` alike."""

import functools
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

from sassview.api.function import COLUMNS, Function
from sassview.binary import names
from sassview.binary.architecture import Architecture
from sassview.errors import SelectionError

FIGURES = ("registers", "shared", "stack", "code_bytes")
_ALIASES = {"regs": "registers", "reg": "registers", "smem": "shared", "size": "code_bytes", "sm": "arch"}
_architecture = functools.cache(Architecture.parse)


def column(text: str) -> str:
    name = _ALIASES.get(text.lower(), text.lower())
    if name not in COLUMNS:
        raise SelectionError(f"There is no column {text!r}. Choose one of {', '.join(COLUMNS)}.")
    return name


def _key(name: str) -> Callable[[Function], Any]:
    special: dict[str, Callable[[Function], Any]] = {
        "arch": lambda function: _architecture(function.arch),
        "demangled": lambda function: names.bare(function.demangled),
        "stack": lambda function: float("inf") if function.stack is None else function.stack,
    }
    return special.get(name) or attrgetter(name)


def ordered(functions: Iterable[Function], name: str, *, descending: bool) -> list[Function]:
    return sorted(functions, key=_key(name), reverse=descending)


def matching(functions: Iterable[Function], text: str) -> list[Function]:
    """Those whose name has every word."""
    found = list(functions)
    for word in text.casefold().split():
        found = [function for function in found if word in _searchable(function.name, function.demangled)]
    return found


@functools.lru_cache(maxsize=1 << 16)
def _searchable(name: str, demangled: str) -> str:
    return f"{demangled} {name}".casefold()
