import sqlite3
from contextlib import closing

import pytest

from support import containers
from support.cli import run
from support.indexing import assert_lists, built, members


def cache(path, *, log=False):
    """As cuTile writes it. A cubin is larger than a page, so it does not lie in the file in one piece."""
    database = sqlite3.connect(path, isolation_level=None)
    database.execute(f"PRAGMA journal_mode = {'WAL' if log else 'DELETE'}")
    database.execute("CREATE TABLE cache (key TEXT PRIMARY KEY, blob BLOB, blob_size INTEGER)")
    rows = [("0123456789abcdef" * 4, built("-cubin").read_bytes()), ("other", b"no code")]
    database.executemany("INSERT INTO cache VALUES (?, ?, 0)", rows)
    return database


def test_the_blobs_open_alone_in_a_folder_and_in_an_archive(tmp_path):
    (folder := tmp_path / "tile #1 cache").mkdir()
    cache(folder / "cache.db").close()
    (tmp_path / "all.zip").write_bytes(containers.zipped([("cache.db", (folder / "cache.db").read_bytes())]))
    for path in (folder / "cache.db", folder, tmp_path / "all.zip"):
        assert_lists(path)
    assert members(folder) == ["cache.db/0123456789abcdef.cubin"]


@pytest.mark.parametrize("still_open", [True, False])
def test_a_write_ahead_log_is_read_and_no_file_changes(tmp_path, still_open):
    with closing(cache(tmp_path / "cache.db", log=True)) as database:
        if not still_open:
            database.close()
        before = {each: (each.stat().st_size, each.stat().st_mtime_ns) for each in tmp_path.iterdir()}
        assert_lists(tmp_path / "cache.db")
        assert {each: (each.stat().st_size, each.stat().st_mtime_ns) for each in tmp_path.iterdir()} == before


def test_a_database_that_is_cut_short_says_so(tmp_path):
    cache(path := tmp_path / "cache.db").close()
    path.write_bytes(path.read_bytes()[:-5000])
    refused = run("list", path)
    assert (refused.status, "database is truncated or damaged" in refused.err) == (2, True)
