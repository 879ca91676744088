"""A versioned JSON file of the user's. One that cannot be read is set aside, never overwritten."""

import json
import logging
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from sassview.errors import OutputError
from sassview.storage import atomic


def _parse(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
        if isinstance(content, dict) and isinstance(content.get("version"), int):
            return content
    except OSError:
        return {}
    except (ValueError, RecursionError):
        pass
    aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
    logging.getLogger("sassview").warning("%s is damaged; it is kept as %s.", path, aside.name)
    with suppress(OSError):
        path.replace(aside)
    return {}


def read(path: Path, version: int) -> dict[str, Any]:
    """The file's content; empty if there is none, or if a newer sassview wrote it."""
    content = _parse(path)
    return content if content.get("version", version) <= version else {}


def update(path: Path, version: int, changes: dict[str, Any]) -> None:
    """Changes some keys and keeps the rest, which another instance may have written. None deletes."""
    content = _parse(path)
    if content.get("version", version) > version:
        raise OutputError(f"{path} was written by a newer sassview. Upgrade to change it.")
    merged = {key: value for key, value in (content | changes).items() if value is not None}
    atomic.write(path, json.dumps(merged | {"version": version}, indent=1).encode())
