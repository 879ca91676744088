import os
import random

import pytest

from sassview.storage import cache, settings

DATA = random.Random(0).randbytes(400_000)  # incompressible: two fit in a megabyte, and three do not


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SASSVIEW_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_value_comes_back_only_under_its_own_key():
    assert cache.put({("a", 1): DATA})
    assert [cache.get(key) for key in [("a", 1), ("a", "1"), ("a",)]] == [DATA, None, None]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda _: b"junk", lambda d: d[:-2], lambda d: d[:999] + bytes([d[999] ^ 1]) + d[1000:]],
    ids=["empty", "junk", "cut", "one bit"],
)
def test_a_damaged_entry_is_a_miss_and_can_be_replaced(folder, damage):
    cache.put({("a",): DATA})
    [entry] = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.get(("a",)) is None
    cache.put({("a",): DATA})
    assert cache.get(("a",)) == DATA


def test_an_entry_under_the_wrong_name_is_a_miss(folder):
    cache.put({("a",): b"A", ("b",): b"B"})
    first, second = folder.iterdir()
    first.replace(second)
    assert (cache.get(("a",)), cache.get(("b",))) == (None, None)


def test_the_least_recently_used_entry_goes_at_the_limit(folder):
    settings.save(cache_megabytes=1)
    cache.put({("a",): DATA, ("b",): DATA})
    for entry in folder.iterdir():
        os.utime(entry, (1, 1))
    cache.get(("a",))
    cache.put({("c",): DATA})
    assert [name for name in "abc" if cache.contains((name,))] == ["a", "c"]
    assert 2 * len(DATA) < cache.size() <= 1 << 20


def test_clearing_spares_files_that_are_not_ours(folder):
    cache.put({("a",): DATA})
    (folder / "thesis.tex").touch()
    cache.trim(0)
    assert [path.name for path in folder.iterdir()] == ["thesis.tex"]


def test_an_unusable_folder_only_causes_misses(folder):
    folder.touch()
    assert (cache.put({("a",): DATA}), cache.get(("a",)), cache.size()) == (False, None, 0)
