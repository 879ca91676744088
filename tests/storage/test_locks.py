"""A home folder whose locks fail, as on a cluster."""

import errno
import json
import os
import subprocess
import sys

import pytest

from sassview.storage import cache, document, notes, settings
from support import build

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="preloads a library")

WRITER = """
import sys
from sassview.storage import cache, notes, settings
own = int(sys.argv[1])
for number in range(20):
    notes.save("f", 16 * (20 * own + number), "text")
    settings.merge(lambda stored: {"font_size": stored.font_size + 1})
assert cache.put({("key", own): b"value"}) and cache.get(("key", own)) == b"value"
"""


@pytest.fixture(params=[errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP], ids=errno.errorcode.get)
def no_locks(request, tmp_path, monkeypatch):
    monkeypatch.setenv("SASSVIEW_CACHE_DIR", str(tmp_path / "a cache?#%20"))
    library = build.host("no_locks.cpp", "-shared", "-fPIC")
    return os.environ | {"LD_PRELOAD": str(library), "LOCK_ERRNO": str(request.param)}


def test_writers_lose_no_note_no_setting_and_no_cached_value(no_locks):
    notes.save("f", 1 << 20, "older")
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(n)], env=no_locks) for n in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert notes.load("f") == {1 << 20: "older"} | dict.fromkeys(range(0, 16 * 60, 16), "text")
    assert settings.read().font_size == settings.Settings().font_size + 60
    assert [cache.get(("key", own)) for own in range(3)] == [b"value"] * 3


def test_doctor_finds_no_fault(no_locks):
    command = [sys.executable, "-m", "sassview", "doctor", "--json"]
    assert json.loads(subprocess.check_output(command, env=no_locks))["faults"] == []


DYING = """
import os, socket
socket.gethostname = lambda: "another-node"
from sassview.storage import document, settings
document._PATIENCE = 1
settings.merge(lambda _: os._exit(0))
"""


def test_the_lock_of_a_writer_that_was_killed_on_another_machine_does_not_last(monkeypatch):
    monkeypatch.setattr(document, "_PATIENCE", 1)
    subprocess.run([sys.executable, "-c", DYING], check=True)
    assert any(settings.path().parent.iterdir())
    settings.save(theme="dark")
    assert settings.read().theme == "dark"


def test_a_lock_that_a_power_cut_left_empty_does_not_last(tmp_path):
    (tmp_path / ".writing").touch()
    os.utime(tmp_path / ".writing", (0, 0))
    document.update(tmp_path / "file.json", 1, {"kept": 1})
    assert document.read(tmp_path / "file.json", 1)["kept"] == 1
