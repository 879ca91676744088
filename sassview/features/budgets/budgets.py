"""Budgets, and the TOML file that holds them. docs/ci.md describes the format."""

import difflib
import math
import tomllib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sassview.binary.architecture import Architecture
from sassview.errors import InputError, SassviewError, SelectionError
from sassview.model import figures
from sassview.model.scenario import typed
from sassview.model.scenario.launch import SETTINGS, Launch, merged
from sassview.sass.opcodes import OpcodePattern

VERSION = 1
# By the word after `max_`.
FIGURES: dict[str, figures.Figure] = {
    "registers": figures.REGISTERS,
    "stack": figures.STACK,
    "spills": figures.SPILLS,
    "shared": figures.SHARED,
    "size": figures.CODE_BYTES,
}
LIMITED = (*FIGURES, "loop_cycles", "bank_conflicts", "microseconds")  # no baseline is compared on estimates
_RULES = (*(f"max_{figure}" for figure in LIMITED), "min_occupancy", "no_hazards", "require", "forbid")
_MAX_BYTES = 1 << 20
_UNUSED_LAUNCH = (
    "a launch only counts for occupancy, time, cycles, bank conflicts and "
    "hazards. Give a limit on one of them."
)


@dataclass(frozen=True)
class Budget:
    """The limits that some functions are held to, and which functions those are."""

    origin: str  # for messages
    function: str | None
    arch: tuple[Architecture, ...]
    kind: str | None
    most: dict[str, float]  # by figure
    min_occupancy: float | None
    launch: Launch  # it counts as typed
    warps: int | None
    require: tuple[OpcodePattern, ...]
    forbid: tuple[OpcodePattern, ...]
    no_hazards: bool = False

    @property
    def estimates(self) -> bool:
        """Whether a launch matters to it."""
        return bool(self.min_occupancy or self.no_hazards or self.most.keys() - FIGURES.keys())


def _texts(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list) else (value,)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


_Type = tuple[Callable[[Any], bool], str]
# Not isinstance, for which true is a number.
_COUNT: _Type = (lambda value: type(value) is int and value >= 0, "a whole number from 0")
_LIST: _Type = (lambda value: value != [] and all(map(_is_text, _texts(value))), "a string or a list of them")
_SIZES: _Type = (
    lambda value: all(type(each) is int for each in _texts(value)),
    "a number, or a shape such as [32, 8]",
)
_KEYS: dict[str, _Type] = {
    "function": (_is_text, "a name or a pattern"),
    "arch": _LIST,
    "kind": (lambda value: value in ("kernel", "device"), '"kernel" or "device"'),
    **{f"max_{figure}": _COUNT for figure in LIMITED},
    "max_microseconds": (
        lambda value: type(value) in (int, float) and 0 < value < math.inf,
        "a number above 0",
    ),
    "warps": (lambda value: type(value) is int and 1 <= value <= 16, "from 1 to 16"),
    "min_occupancy": (lambda value: type(value) in (int, float) and 0 < value <= 1, "above 0 and at most 1"),
    "no_hazards": (lambda value: value is True, "true"),
    "parameters": _LIST,
    "gpu": (_is_text, "an architecture or a card"),
    **dict.fromkeys(("grid", "block", "cluster"), _SIZES),
    "dynamic_shared": _COUNT,
    "require": _LIST,
    "forbid": _LIST,
}


def _refuse_unknown(table: dict[str, Any], known: Collection[str], origin: str) -> None:
    for key in table:
        if key not in known:
            meant = difflib.get_close_matches(key, known, 1)
            advice = f"Did you mean {meant[0]}?" if meant else f"The keys here are {', '.join(known)}."
            raise InputError(f"{origin}: there is no key {key!r}. {advice}")


def _opcodes(value: Any, origin: str) -> tuple[OpcodePattern, ...]:
    try:  # a misspelt opcode never occurs, so forbidding it would always pass
        return tuple(map(OpcodePattern.checked, _texts(value)))
    except SelectionError as error:
        raise InputError(f"{origin}: {error}") from error


def of(table: dict[str, Any], origin: str, folder: Path = Path()) -> Budget:
    """From one table of a file, or from flags under the same keys."""
    _refuse_unknown(table, _KEYS, origin)
    for key, value in table.items():
        valid, wanted = _KEYS[key]
        if not valid(value):
            raise InputError(f"{origin}: {key} must be {wanted}, not {value!r}.")
    if "warps" in table and "max_loop_cycles" not in table:
        raise InputError(f"{origin}: the warps only count for cycles. Give a most for the cycles of a loop.")
    if not any(rule in table for rule in _RULES):
        raise InputError(f"{origin} limits nothing. Add one of {', '.join(_RULES)}.")
    try:
        arch = tuple(Architecture.parse(text) for text in _texts(table.get("arch", [])))
        launch = typed.launch(
            **{key: table[key] for key in (*SETTINGS, "parameters") if key in table}, folder=folder
        )
    except SassviewError as error:
        raise InputError(f"{origin}: {error}") from error
    budget = Budget(
        origin=origin,
        function=table.get("function"),
        arch=arch,
        kind=table.get("kind"),
        most={figure: table[f"max_{figure}"] for figure in LIMITED if f"max_{figure}" in table},
        min_occupancy=table.get("min_occupancy"),
        launch=launch,
        warps=table.get("warps"),
        require=_opcodes(table.get("require", []), origin),
        forbid=_opcodes(table.get("forbid", []), origin),
        no_hazards="no_hazards" in table,
    )
    if launch != Launch() and not budget.estimates:
        raise InputError(f"{origin}: {_UNUSED_LAUNCH}")
    return budget


def launched(budgets: Sequence[Budget], launch: Launch) -> list[Budget]:
    """With the command line's launch, for the parts that a budget does not give itself."""
    if launch != Launch() and not any(each.estimates for each in budgets):
        raise InputError(f"The command line: {_UNUSED_LAUNCH}")
    return [replace(each, launch=merged(each.launch, launch)) for each in budgets]


def _document(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise InputError(f"{path} is too large to be a file of budgets. Check the path.")
        return tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not in UTF-8, as TOML must be. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not TOML in UTF-8: {error}. Correct that place, or save it as UTF-8."
        ) from error


def read(path: Path) -> list[Budget]:
    document = _document(path)
    version, tables = document.get("version"), document.get("budget")
    if type(version) is not int or version < 1:
        raise InputError(f"{path} must start with `version = {VERSION}`.")
    if version > VERSION:
        raise InputError(f"{path} has version {version}, and this sassview reads {VERSION}. Update sassview.")
    _refuse_unknown(document, ("version", "budget"), str(path))
    if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
        raise InputError(f"{path} has no budgets. Start each with a line `[[budget]]`.")
    return [of(table, f"{path}, budget {number}", path.parent) for number, table in enumerate(tables, 1)]
