"""What `install-desktop` changed, so that `--remove` takes back exactly that."""

from pathlib import Path
from typing import Any

import platformdirs

from sassview.storage import document

VERSION = 1


def _path() -> Path:
    return platformdirs.user_state_path("sassview", appauthor=False) / "desktop.json"


def load() -> dict[str, Any]:
    document.update(_path(), VERSION, {})  # refuses the record of a newer sassview
    return document.read(_path(), VERSION)


def save(changes: dict[str, Any]) -> None:
    document.update(_path(), VERSION, changes)


def forget() -> None:
    _path().unlink(missing_ok=True)
