"""Code that is kept in the blobs of an SQLite file, as in cuTile's cache."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from sassview.binary import limits
from sassview.binary.containers import embedded
from sassview.binary.span import Span, unreadable
from sassview.errors import InputError
from sassview.toolchain.cancel import checkpoint

_STEP, _KEY_CHARACTERS = 4 << 20, 16


def has_log(head: bytes) -> bool:
    """Whether its latest rows may lie in a write-ahead log beside it."""
    return head[18:19] == b"\2"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _address(span: Span, stack: ExitStack) -> str:
    """SQLite writes beside a file that it opens, unless it is told that the file cannot change."""
    whole = not (span.unpacked or span.offset)
    log = Path(f"{os.path.realpath(span.path)}-wal")
    if whole and not (log.is_file() and log.stat().st_size):
        return f"{span.path.as_uri()}?immutable=1"
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sassview-"))) / "copy"
    with copy.open("wb") as file:
        for offset in range(0, span.size, _STEP):
            checkpoint()
            file.write(span.read(offset, _STEP))
    if whole:
        shutil.copyfile(log, f"{copy}-wal")
    return copy.as_uri()


def _rows(database: sqlite3.Connection) -> Iterator[tuple[str, bytes]]:
    database.text_factory = lambda text: text.decode(errors="replace")
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.ENTRY_BYTES)
    # Views, virtual tables and generated columns would run the file's own SQL, and are left out.
    tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage").fetchall()
    for (table,) in tables:
        columns = database.execute("SELECT name, pk FROM pragma_table_info(?)", (table,)).fetchall()
        key = next((_quoted(name) for name, primary in columns if primary), "rowid")
        for column in (_quoted(name) for name, _ in columns):
            checkpoint()
            query = (
                f"SELECT {key}, {column} FROM {_quoted(table)} "
                f"WHERE typeof({column}) = 'blob' AND (instr({column}, ?) OR instr({column}, ?))"
            )
            for name, blob in database.execute(query, embedded.MAGICS):
                yield (name.hex() if isinstance(name, bytes) else str(name))[:_KEY_CHARACTERS], blob


def blobs(span: Span) -> Iterator[tuple[str, bytes]]:
    """Each that holds an ELF file or a fatbin, with the start of its row's key."""
    try:
        with ExitStack() as stack, closing(sqlite3.connect(_address(span, stack), uri=True)) as database:
            yield from _rows(database)
    except OSError as error:
        raise unreadable(span.path, error) from error
    except (sqlite3.Error, UnicodeError) as error:
        if any(embedded.find(span)):  # another program's database is none of our business
            raise InputError(
                "The database is truncated or damaged. Copy it again, once its program has ended."
            ) from error
