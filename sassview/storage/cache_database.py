"""The cache's SQLite file: its tables, and what happens when it is locked, read-only or damaged.

Each use opens a connection of its own, so threads and forked processes share none. The journal is
SQLite's default one, because a write-ahead log works neither read-only nor on a network drive.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

from sassview.storage import locks

NAME = "sassview-cache-1.sqlite3"  # other tables need another number
_JOURNAL = f"{NAME}-journal"
_TIMEOUT_MARK = f"{NAME}-timeout"
_TURN = f"{NAME}-turn"
_OLD_FORMAT = "*.sassview-cache"  # sassview 0.1 kept a file for each entry

_WAIT_SECONDS = 1.0
_NO_WAIT_SECONDS = 30.0  # after a wait in vain, so that a stuck process does not delay every call

# A read updates `last_use`. The blobs have a table of their own so that this rewrites none of them.
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS blobs (id INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS entries (last_use INTEGER PRIMARY KEY, digest BLOB UNIQUE, blob_id INTEGER);
CREATE TRIGGER IF NOT EXISTS delete_blob AFTER DELETE ON entries
    BEGIN DELETE FROM blobs WHERE id = old.blob_id; END;
PRAGMA user_version = 1;
COMMIT;
"""

# Failures that say nothing against the file's content.
_NOT_DAMAGE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
)


class UnavailableError(Exception):
    """The database is absent, locked, read-only or damaged."""


@contextmanager
def opened(folder: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """Yields a connection, and rolls back what the block did not commit. A damaged file is deleted."""
    path, wait = folder / NAME, _wait_seconds(folder)
    try:
        if not os.path.exists(path):
            if not create:
                raise UnavailableError
            folder.mkdir(parents=True, exist_ok=True)
            delete_old_format(folder)
        with _connected(path, wait) as connection:
            # Nothing here is worth waiting for the disk, or overwriting when it is deleted.
            connection.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF")
            if not _pragma(connection, "user_version"):
                connection.executescript(_SCHEMA)
            yield connection
    except OSError as error:
        if isinstance(error, TimeoutError) and wait:
            _mark_timeout(folder)
        raise UnavailableError from error
    # The last two come from damaged names and lengths.
    except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
        if _is_damage(code, path):
            delete(folder)
        elif code == sqlite3.SQLITE_BUSY and wait:
            _mark_timeout(folder)
        raise UnavailableError from error


@contextmanager
def _connected(path: Path, wait: float) -> Iterator[sqlite3.Connection]:
    """Where the system has no locks for SQLite, readers and writers all take turns."""
    in_turn = locks.refused_in(path.parent)
    address = f"{path.absolute().as_uri()}?nolock=1" if in_turn else path
    with (
        locks.held(path.with_name(_TURN), _WAIT_SECONDS, wait=bool(wait)) if in_turn else nullcontext(),
        closing(sqlite3.connect(address, timeout=wait, isolation_level=None, uri=in_turn)) as connection,
    ):
        yield connection


def _mark_timeout(folder: Path) -> None:
    with suppress(OSError):
        (folder / _TIMEOUT_MARK).touch()


def size_after_commit(connection: sqlite3.Connection) -> int:
    """With auto_vacuum, a commit gives the free pages back to the file system."""
    pages = _pragma(connection, "page_count") - _pragma(connection, "freelist_count")
    return pages * _pragma(connection, "page_size")


def size_on_disk(folder: Path) -> int:
    total = 0
    for path in [folder / NAME, *_old_format_files(folder)]:
        with suppress(OSError):
            total += path.stat().st_size
    return total


def delete(folder: Path) -> None:
    _unlink([folder / name for name in (_JOURNAL, NAME, _TIMEOUT_MARK)])


def delete_old_format(folder: Path) -> None:
    _unlink(_old_format_files(folder))


def _old_format_files(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(folder.glob(_OLD_FORMAT))
    return []


def _unlink(paths: list[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    [(value,)] = connection.execute(f"PRAGMA {name}")
    return int(value)


def _wait_seconds(folder: Path) -> float:
    with suppress(OSError):
        if abs(time.time() - (folder / _TIMEOUT_MARK).stat().st_mtime) < _NO_WAIT_SECONDS:
            return 0
    return _WAIT_SECONDS


def _is_damage(code: int, path: Path) -> bool:
    if code == sqlite3.SQLITE_READONLY:
        return os.access(path, os.W_OK)  # then a wrong byte in the header forbids writing
    return code & 0xFF not in _NOT_DAMAGE  # the low byte is the kind of failure
