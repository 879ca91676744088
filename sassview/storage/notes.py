"""The user's bookmarks and notes: a file for each function's content, with a key for each address."""

import re
from pathlib import Path

import platformdirs

from sassview.storage import document

VERSION = 1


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


def set_aside(digest: str) -> str:
    return document.set_aside(path(digest), VERSION)
