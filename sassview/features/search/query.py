"""Sorting and filtering of function lists, for the table and for `list` alike."""

import functools
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from sassview.binary.architecture import Architecture
from sassview.binary.entry import Problem
from sassview.errors import SelectionError
from sassview.model.function import Function
from sassview.model.units.code_unit import COLUMNS

FIGURES = ("registers", "shared", "stack", "code_bytes", "spills", "instructions")
_ALIASES = {
    "regs": "registers",
    "reg": "registers",
    "smem": "shared",
    "size": "code_bytes",
    "sm": "arch",
    "instr": "instructions",
    "spill": "spills",
}
_KEPT_WORDS = 16
_NUMBERS = (*FIGURES, "index")
_SIGNS = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
_CONDITION = re.compile(rf"(?<!\S)({'|'.join((*COLUMNS, *_ALIASES))}) *({'|'.join(_SIGNS)}) *(\S*)")
_OPCODE = re.compile(r"(?<!\S)op *(!?=)=? *([\w.]*)", re.IGNORECASE)
_ARCHITECTURE = re.compile(r"(?<!\S)(?:arch|sm) *([<>!]?=?)=? *(\S+)", re.IGNORECASE)

Counts = Mapping[str, Mapping[Function, int]]  # by opcode, as `opcodes` spells it


class Counted(NamedTuple):
    """For each opcode, the functions that have it; and the parts of the file that could not be searched."""

    counts: dict[str, dict[Function, int]]
    problems: list[Problem]


def opcodes(text: str) -> list[str]:
    """Those that `op=` and `op!=` name. `matching` and `ordered` need their counts."""
    if not (found := _OPCODE.findall(text)):
        return []
    from sassview.sass.opcodes import OpcodePattern

    if not all(name for _, name in found):
        raise SelectionError("op= needs an opcode, such as HGMMA or LDG.128.")
    return list(dict.fromkeys(str(OpcodePattern.checked(name)) for _, name in found))


def columns_in(text: str) -> set[str]:
    return {column(name) for name, _, _ in _CONDITION.findall(text.casefold())}


def architectures(text: str, built_for: Sequence[Architecture]) -> list[Architecture] | None:
    """Those that the filter's conditions allow. None if it has no condition on them."""
    conditions = [
        (_SIGNS[sign], Architecture.parse(name.lower()).sm)
        for sign, name in _ARCHITECTURE.findall(text)
        if sign in _SIGNS
    ]
    return (
        [each for each in built_for if all(holds(each.sm, sm) for holds, sm in conditions)]
        if conditions
        else None
    )


def column(text: str) -> str:
    """A column's name, or `op=` and an opcode."""
    if _OPCODE.fullmatch(text):
        return f"op={opcodes(text)[0]}"
    name = _ALIASES.get(text.lower(), text.lower())
    if name not in COLUMNS:
        raise SelectionError(
            f"There is no column {text!r}. Choose one of {', '.join(COLUMNS)}, or op=OPCODE."
        )
    return name


def _figure(name: str) -> Callable[[Function], float]:
    """An unknown figure may be any size, so it counts as the largest."""
    read = attrgetter(f"section.{name}")

    def figure(function: Function) -> float:
        if (value := read(function)) is None:
            return math.inf
        return float(value + (function.section.dynamic_shared or 0) if name == "shared" else value)

    return figure


def _key(name: str) -> Callable[[Function], Any]:
    special: dict[str, Callable[[Function], Any]] = {
        "arch": attrgetter("section.arch"),
        "member": lambda function: function.member or "",
        "demangled": lambda function: function.demangled.removeprefix("void "),
    }
    return _figure(name) if name in _NUMBERS else special.get(name) or attrgetter(name)


def ordered(
    functions: Iterable[Function], name: str, *, descending: bool, counts: Counts | None = None
) -> list[Function]:
    if counts and name.startswith("op="):
        return sorted(functions, key=lambda function: counts[name[3:]].get(function, 0), reverse=descending)
    return sorted(functions, key=_key(name), reverse=descending)


def _condition(name: str, sign: str, wanted: str) -> Callable[[Function], bool]:
    compare, read = _SIGNS[sign], _key(name)
    if name in _NUMBERS:
        number = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?)(?:([km])i?)?b?", wanted)
        if number is None:
            raise SelectionError(f"{name}{sign} needs a number, such as 128 or 48k.")
        limit = float(number[1]) * {"k": 1 << 10, "m": 1 << 20}.get(number[2], 1)
        own = read if name == "shared" else attrgetter(f"section.{name}")
        return lambda function: (value := own(function)) not in (None, math.inf) and compare(value, limit)
    if name == "arch":
        arch = Architecture.parse(wanted)
        if arch.suffix:
            return lambda function: compare(read(function), arch)
        return lambda function: compare(read(function).sm, arch.sm)
    if name == "kind" and not any(wanted in kind for kind in ("kernel", "device")):
        raise SelectionError("A function's kind is kernel or device.")
    if compare not in (operator.eq, operator.ne):
        raise SelectionError(f"{name} is text. Compare it with = or !=.")
    return lambda function: compare(wanted in read(function).casefold(), True)


class Words:
    """Which of some functions have words in their names. Words that grow are sought only among those.

    Each architecture repeats the names, so each name is searched once.
    """

    def __init__(self) -> None:
        self._all: list[Function] = []
        self._numbers: list[int] = []  # of each one's name
        self._names: dict[str, int] = {}
        self._having: dict[tuple[str, ...], list[str]] = {}

    def add(self, functions: Iterable[Function]) -> None:
        for each in functions:
            self._all.append(each)
            self._numbers.append(self._names.setdefault(searchable(each), len(self._names)))
        self._having = {}

    def having(self, words: tuple[str, ...]) -> list[Function]:
        known = (each for each in self._having if all(any(part in word for word in words) for part in each))
        nearest = min(known, key=lambda each: len(self._having[each]), default=())
        found = self._having[nearest] if nearest in self._having else list(self._names)
        for word in set(words).difference(nearest):
            found = list(compress(found, map(operator.contains, found, repeat(word))))
        self._having = dict([*self._having.items()][-_KEPT_WORDS:]) | {words: found}
        passing = set(map(self._names.__getitem__, found))
        return list(compress(self._all, map(passing.__contains__, self._numbers)))


def matching(
    functions: Iterable[Function], text: str, counts: Counts | None = None, words: Words | None = None
) -> list[Function]:
    """Those whose name has every word, and that meet every condition such as `regs>128`.

    Without `counts`, a condition on an opcode is only checked for its spelling.
    `words` has the same functions.
    """
    opcodes(text)
    rest = _OPCODE.sub(" ", text).casefold()
    conditions = [_condition(column(name), sign, wanted) for name, sign, wanted in _CONDITION.findall(rest)]
    wanted = tuple(_CONDITION.sub(" ", rest).split())
    for word in wanted:
        if misspelt := re.fullmatch(r"([a-z_]+)(?:>=?|<=|!=|==?)[0-9]\w*", word):
            column(misspelt[1])
    if wanted and not words:
        (words := Words()).add(functions)
    found = words.having(wanted) if words and wanted else list(functions)
    for sign, name in _OPCODE.findall(text) if counts else ():
        assert counts is not None
        found = [function for function in found if (function in counts[name.upper()]) == (sign == "=")]
    for condition in conditions:
        found = list(filter(condition, found))
    return found


def searchable(function: Function) -> str:
    function.folded_name = function.folded_name or _folded(function.name, function.demangled)
    return function.folded_name


@functools.lru_cache(maxsize=1 << 16)
def _folded(name: str, demangled: str) -> str:
    return f"{demangled} {name}".casefold()


def template_of(function: Function) -> str:
    return function.demangled.partition("<")[0].removeprefix("void ")
