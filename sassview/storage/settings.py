"""The user's preferences, shared by the window and the commands."""

import functools
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import platformdirs

from sassview.errors import InputError
from sassview.storage import document

VERSION = 1


@dataclass(frozen=True)
class Settings:
    """What settings.json holds, with the default of each key."""

    theme: str = "system"
    font_family: str = ""
    font_size: int = 10
    tool_folders: list[str] = field(default_factory=list)
    cache_megabytes: int = 1024
    recent_files: list[str] = field(default_factory=list)
    lanes: str = "narrow"
    code: str = ""  # "sass", "both" or "pseudo"; else both, where the width allows
    hide_folded: bool = False
    bar_colours: str = "groups"
    source_shown: bool = False
    source_folders: dict[str, str] = field(default_factory=dict)  # where a recorded folder is now
    geometry: str = ""  # Qt's own encoding, in base 64
    layout: dict[str, str] = field(default_factory=dict)
    positions: dict[str, str] = field(default_factory=dict)  # by recent file: view, architecture, row, name
    columns: list[str] = field(default_factory=list)


def path() -> Path:
    return platformdirs.user_config_path("sassview", appauthor=False) / "settings.json"


def _same_type(value: object, default: object) -> bool:
    if isinstance(value, list | dict) and type(value) is type(default):
        return all(isinstance(item, str) for item in (value.values() if isinstance(value, dict) else value))
    return type(value) is type(default)


def _typed(stored: document.Content) -> Settings:
    """With the default in place of each value that has the wrong type."""
    names, defaults = [entry.name for entry in fields(Settings)], Settings()
    kept = {n: stored[n] for n in names if _same_type(stored.get(n), getattr(defaults, n))}
    for name in names:
        if name not in kept and stored.get(name) is not None:
            default = json.dumps(getattr(defaults, name))
            _warn_once(
                f"{name} in {path()} is of the wrong type, so {default} is used. Write it in that form."
            )
    return Settings(**kept)


def read() -> Settings:
    """The stored settings, or an `InputError`."""
    return _typed(document.read(path(), VERSION))


def load() -> Settings:
    """The stored settings; or the defaults, with a warning, if they cannot be read."""
    try:
        return read()
    except InputError as error:
        _warn_once(f"The default settings are used. {error}")
        return Settings()


@functools.cache
def _warn_once(message: str) -> None:
    logging.getLogger("sassview").warning("%s", message)


def save(**changes: Any) -> None:
    document.update(path(), VERSION, changes)


def merge(changes_to: Callable[[Settings], document.Content]) -> str:
    """Saves changes that depend on what is stored. Returns what the user should be told, if anything."""
    return document.merge(path(), VERSION, lambda stored: changes_to(_typed(stored)))


def set_aside() -> str:
    return document.set_aside(path(), VERSION)
