import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sassview.errors import InputError, OutputError
from sassview.storage import document, locks

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs modes and links")

AS_A_USER = """
import os, sys, pathlib
from sassview.errors import SassviewError
from sassview.storage import document
path = pathlib.Path(sys.argv[1])
document.update(path.parent / "warm" / "up", 1, {})  # imports, while the interpreter's files can be read
if os.getuid() == 0:
    os.setuid(65534)
for attempt in (lambda: document.read(path, 1), lambda: document.update(path, 1, {"new": 1})):
    try:
        print(attempt())
    except SassviewError as error:
        print(error)
"""


@posix
@pytest.mark.parametrize(
    ("mode", "read", "written"), [(0, "Permission denied", "Permission denied"), (0o444, "kept", "read-only")]
)
def test_a_file_without_permission_is_kept_with_a_message(mode, read, written):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        (path := Path(folder, "file.json")).write_text(content := '{"version": 1, "kept": 1}')
        path.chmod(mode)
        said = subprocess.check_output([sys.executable, "-c", AS_A_USER, path], text=True).splitlines()
        assert (read in said[0], written in said[1], path.stat().st_mode & 0o777) == (True, True, mode)
        path.chmod(0o600)
        assert path.read_text() == content


@posix
@pytest.mark.parametrize("make", [Path.mkdir, lambda path: path.symlink_to(path)], ids=["folder", "loop"])
def test_only_an_absent_file_is_empty(tmp_path, make):
    path = tmp_path / "file.json"
    assert document.read(path, 1) == {}
    make(path)
    before = os.lstat(path).st_ino
    with pytest.raises(InputError, match="Cannot read"):
        document.read(path, 1)
    with pytest.raises(OutputError, match="Cannot read"):
        document.update(path, 1, {"new": 1})
    assert os.lstat(path).st_ino == before


def test_a_lock_that_is_never_released_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "_PATIENCE", 1)
    with locks.held(tmp_path / ".writing", 1), pytest.raises(OutputError, match="holds its lock"):
        ThreadPoolExecutor().submit(document.update, tmp_path / "file.json", 1, {}).result()
