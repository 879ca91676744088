"""The user's bookmarks, notes and names: a file for each function's content, with a key for each of them.

Every release keeps the keys that it does not know, so names need no other version.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

import platformdirs

from sassview.storage import document

VERSION = 1
_NAME = "name of "


def folder() -> Path:
    return platformdirs.user_data_path("sassview", appauthor=False) / "notes"


def path(digest: str) -> Path:
    return folder() / f"{digest}.json"


def load(digest: str) -> dict[int, str]:
    """By offset from the function's start. A bookmark is a note with no text."""
    stored = document.read(path(digest), VERSION).items()
    return {
        int(key, 16): text
        for key, text in stored
        if re.fullmatch("0x[0-9a-f]+", key) and isinstance(text, str)
    }


def save(digest: str, offset: int, text: str | None, seen: str | None = None) -> str:
    """Replaces the note `seen`, and None deletes it. Another text, which the user has not seen, is kept.

    Returns what the user should be told about the file, if anything.
    """

    def changes(stored: document.Content) -> document.Content:
        other = stored.get(hex(offset))
        if other and other not in (seen, text):
            return {hex(offset): f"{other} | {text}" if text else other}
        return {hex(offset): text}

    return document.merge(path(digest), VERSION, changes)


def _names(stored: document.Content) -> dict[str, str]:
    return {
        key.removeprefix(_NAME): text
        for key, text in stored.items()
        if key.startswith(_NAME) and isinstance(text, str)
    }


def load_names(digest: str) -> dict[str, str]:
    """By what they name, such as `value 0x120 R4`."""
    return _names(document.read(path(digest), VERSION))


def save_names(digest: str, changes_to: Callable[[dict[str, str]], Mapping[str, str | None]]) -> str:
    """Applies changes that depend on the stored names. None deletes. The result is as that of `save`."""

    def changes(stored: document.Content) -> document.Content:
        return {_NAME + key: text for key, text in changes_to(_names(stored)).items()}

    return document.merge(path(digest), VERSION, changes)


def set_aside(digest: str) -> str:
    return document.set_aside(path(digest), VERSION)
