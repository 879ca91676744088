"""A versioned JSON file of the user's. Only an absent one counts as empty, and writers take turns."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sassview.errors import InputError, OutputError
from sassview.storage import atomic, jsonc, locks

Content = dict[str, Any]

_PATIENCE = 5.0  # seconds; a writer holds the lock for milliseconds


class DamagedError(InputError):
    """A file's bytes were read, and are not what sassview writes."""


def read(path: Path, version: int) -> Content:
    """The file's content, which is empty if there is no file. Any other trouble is an `InputError`."""
    try:
        data = path.read_bytes()
        content = jsonc.loads(data.decode(json.detect_encoding(data)))  # as an editor may have left it
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. It is left as it is; make it readable."
        ) from error
    except ValueError as error:
        where = (
            f" at line {error.lineno}, column {error.colno}"
            if isinstance(error, json.JSONDecodeError)
            else ""
        )
        raise DamagedError(f"{path} is damaged{where}. Repair it, or delete it.") from error
    if not isinstance(content, dict) or not isinstance(content.get("version"), int):
        raise DamagedError(f'{path} is damaged: it lacks "version": {version}. Repair it, or delete it.')
    if content["version"] > version:
        raise InputError(f"{path} was written by a newer sassview. Upgrade to use it.")
    return content


def update(path: Path, version: int, changes: Content) -> str:
    """Changes some keys and keeps the rest. None deletes."""
    return merge(path, version, lambda _: changes)


def merge(path: Path, version: int, changes_to: Callable[[Content], Content]) -> str:
    """Applies changes that depend on what is stored, while no other writer can come between.

    A damaged file is set aside first. Then the result says so, and otherwise it is empty.
    """
    with _locked(path):
        content, remark = _read_or_set_aside(path, version)
        merged = {key: value for key, value in (content | changes_to(content)).items() if value is not None}
        with atomic.replacing(path) as draft, draft.open("wb") as file:
            file.write(json.dumps(merged | {"version": version}, indent=1).encode())
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave an empty file in its place
    return remark


def try_writing(folder: Path) -> None:
    """Goes through every step of saving a file there, and leaves none."""
    trial = folder / f".trial-{os.urandom(6).hex()}"
    update(trial, 1, {})
    trial.unlink()


def set_aside(path: Path, version: int) -> str:
    """Renames the file if it is still damaged, and then says so."""
    with _locked(path):
        return _read_or_set_aside(path, version)[1]


def _read_or_set_aside(path: Path, version: int) -> tuple[Content, str]:
    try:
        return read(path, version), ""
    except DamagedError:
        aside = path.replace(path.with_name(f"{path.name}.damaged-{time.time_ns()}"))
        return {}, f"A damaged file was set aside as {aside}. Copy from it what you need."
    except InputError as error:
        raise OutputError(str(error)) from error


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with locks.held(path.with_name(".writing"), _PATIENCE):
            yield
    except TimeoutError as error:
        raise OutputError(f"Cannot write {path}: another sassview holds its lock. Try again.") from error
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror}. Check its folder.") from error
