"""What opcodes and modifiers mean, from the table's entries and resources/modifiers.toml."""

import functools
import re
import tomllib
from collections.abc import Mapping
from importlib import resources
from typing import NamedTuple

from sassview.sass.semantics import table


class _Meanings(NamedTuple):
    exact: dict[str, str]
    patterns: dict[str, str]

    def find(self, name: str) -> str | None:
        if name in self.exact:
            return self.exact[name]
        for pattern, meaning in self.patterns.items():
            if match := re.fullmatch(pattern, name):
                return meaning.format(*match.groups())
        return None


def _meanings(listed: Mapping[str, str]) -> _Meanings:
    patterns = {key[1:-1]: meaning for key, meaning in listed.items() if key.startswith("/")}
    return _Meanings({name: listed[key] for key in listed if key[0] != "/" for name in key.split()}, patterns)


@functools.cache
def _shared() -> dict[str, list[_Meanings]]:
    """By opcode. Those that mean the same everywhere are under the empty name."""
    source = resources.files("sassview.resources").joinpath("modifiers.toml")
    data = tomllib.loads(source.read_text(encoding="utf-8"))
    found = {"": [_meanings(data["modifiers"])]}
    for names, listed in data["modifiers-of"].items():
        meanings = _meanings(listed)
        for name in names.split():
            found.setdefault(name, []).append(meanings)
    return found


def _meanings_of(name: str) -> list[_Meanings]:
    entry = table.entry(name)
    return [_meanings(entry.modifiers), *_shared().get(entry.twin_of or name, ()), *_shared()[""]]


def opcode(name: str) -> str | None:
    return table.entry(name).summary or None


def summary(name: str, modifiers: tuple[str, ...]) -> str | None:
    """What an instruction does, where its modifiers, or the lack of them, change what its opcode means."""
    forms, joined = table.entry(name).forms, ".".join(modifiers)
    return next((text for pattern, text in forms.items() if re.fullmatch(pattern, joined)), opcode(name))


def modifier(opcode: str, name: str) -> str | None:
    return next(filter(None, (each.find(name) for each in _meanings_of(opcode))), None)


def opcodes() -> list[str]:
    return list(table.ENTRIES)


def modifiers_of(opcode: str) -> list[str]:
    """Those that are listed by name, and not by a pattern."""
    return [name for each in _meanings_of(opcode) for name in each.exact]
