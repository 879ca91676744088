"""The user's bookmarks and notes: a file for each function's content, with a key for each address."""

import re
from pathlib import Path

import platformdirs

from sassview.storage import document

VERSION = 1


def path(digest: str) -> Path:
    return platformdirs.user_data_path("sassview", appauthor=False) / "notes" / f"{digest}.json"


def load(digest: str) -> dict[int, str]:
    """By offset from the function's start. A bookmark is a note with no text."""
    stored = document.read(path(digest), VERSION).items()
    return {
        int(key, 16): text
        for key, text in stored
        if re.fullmatch("0x[0-9a-f]+", key) and isinstance(text, str)
    }


def save(digest: str, offset: int, text: str | None) -> None:
    """None deletes."""
    document.update(path(digest), VERSION, {hex(offset): text})
