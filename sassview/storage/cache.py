"""A disposable disk cache. A key names everything that its value depends on.

Any failure to read or write is only a miss. SQLite does not notice damage inside a value, so each
one carries a checksum and the digest of its key.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import platformdirs
import zstandard

from sassview.storage import cache_database as database
from sassview.storage import settings

Key = tuple[object, ...]

_STEP, _PACKED_STEP = 1 << 20, 1 << 16
_KEYS_PER_QUERY = 900  # older SQLite takes at most 999 parameters


def folder() -> Path:
    moved = os.environ.get("SASSVIEW_CACHE_DIR")
    return Path(moved) if moved else platformdirs.user_cache_path("sassview", appauthor=False)


def contains(key: Key) -> bool:
    return not missing([key])


def missing(keys: Iterable[Key]) -> list[Key]:
    """The keys that have no entry, in the order given."""
    keys = list(keys)
    digests = [_digest(key) for key in keys]
    present: set[bytes] = set()
    with suppress(database.UnavailableError), database.opened(folder()) as connection:
        for start in range(0, len(digests), _KEYS_PER_QUERY):
            batch = digests[start : start + _KEYS_PER_QUERY]
            query = f"SELECT digest FROM entries WHERE digest IN ({','.join('?' * len(batch))})"
            present.update(digest for (digest,) in connection.execute(query, batch))
    return [key for key, digest in zip(keys, digests, strict=True) if digest not in present]


def get(key: Key) -> bytes | None:
    digest, rows = _digest(key), []
    with suppress(database.UnavailableError), database.opened(folder()) as connection:
        query = "SELECT data FROM entries JOIN blobs ON blobs.id = blob_id WHERE digest = ?"
        rows = connection.execute(query, [digest]).fetchall()
        if rows:
            _mark_used(connection, digest)
    return _unpack(digest, rows[0][0]) if rows else None


def put(values: Mapping[Key, bytes | memoryview]) -> bool:
    """Returns whether the cache took everything."""
    limit = settings.load().cache_megabytes << 20
    if limit <= 0:
        trim(0)
        return not values
    compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    packed = {}
    for key, value in values.items():
        digest = _digest(key)
        stream = compressor.compressobj(
            len(digest) + len(value)
        )  # a copy would hold the interpreter for long
        data = stream.compress(digest) + stream.compress(value) + stream.flush()
        if len(data) < limit:  # a larger one would push out every entry, and then itself
            packed[digest] = data
    with suppress(database.UnavailableError), database.opened(folder(), create=True) as connection:
        connection.execute("BEGIN IMMEDIATE")
        for digest, data in packed.items():
            connection.execute("DELETE FROM entries WHERE digest = ?", [digest])
            blob_id = connection.execute("INSERT INTO blobs (data) VALUES (?)", [data]).lastrowid
            connection.execute("INSERT INTO entries (digest, blob_id) VALUES (?, ?)", [digest, blob_id])
        _evict(connection, limit)
        # The new entries are the last to be evicted.
        query = "SELECT count(*) FROM (SELECT 1 FROM entries LIMIT ?)"
        [(kept,)] = connection.execute(query, [len(packed)])
        connection.commit()
        return bool(kept == len(values))
    return False


def size() -> int:
    """The bytes that the cache takes on disk."""
    return database.size_on_disk(folder())


def trim(limit: int) -> None:
    """Deletes the least recently used entries until at most `limit` bytes remain."""
    database.delete_old_format(folder())
    if limit <= 0:
        database.delete(folder())
    elif size() > limit:
        with suppress(database.UnavailableError), database.opened(folder()) as connection:
            connection.execute("BEGIN IMMEDIATE")
            _evict(connection, limit)
            connection.commit()


def _digest(key: Key) -> bytes:
    return hashlib.sha256(ascii(key).encode()).digest()[:20]


def _unpack(digest: bytes, data: object) -> bytes | None:
    if not isinstance(data, bytes):
        return None
    # A stream, because a damaged header could ask a one-shot call for any amount of memory.
    stream = zstandard.ZstdDecompressor().decompressobj(_STEP)
    try:
        parts = [stream.decompress(data[at : at + _PACKED_STEP]) for at in range(0, len(data), _PACKED_STEP)]
    except zstandard.ZstdError:
        return None
    first, *rest = [each for each in parts if each] or [b""]
    return b"".join([first[len(digest) :], *rest]) if stream.eof and first.startswith(digest) else None


def _mark_used(connection: sqlite3.Connection, digest: bytes) -> None:
    """Makes an entry the most recent, unless that means waiting for another process."""
    connection.execute("PRAGMA busy_timeout = 0")
    newest = "(SELECT max(last_use) FROM entries)"
    with suppress(sqlite3.OperationalError):
        connection.execute(f"UPDATE entries SET last_use = {newest} + 1 WHERE digest = ?", [digest])


def _evict(connection: sqlite3.Connection, limit: int) -> None:
    delete_oldest = "DELETE FROM entries WHERE last_use = (SELECT min(last_use) FROM entries)"
    while database.size_after_commit(connection) > limit:
        if not connection.execute(delete_oldest).rowcount:
            raise sqlite3.DatabaseError("over the limit with no entries")  # so the file is deleted
