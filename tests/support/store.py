"""The ignored folder that keeps builds and downloads between test runs."""

import fcntl
import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest import SkipTest

ROOT = Path(__file__).resolve().parents[2]
STORE = ROOT / ".cache" / "tests"
SHARED_CACHE = "SASSVIEW_TESTS_CACHE"  # a folder for sassview's cache; set it to keep that between runs
NO_DOWNLOADS = "SASSVIEW_TESTS_NO_DOWNLOADS"  # the variable that `pytest --quick` sets

# Taken at import, so that a test which empties PATH can still build its input.
# nvcc reads extra flags from NVCC_* variables, which would not be part of any key.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("NVCC_")}


def run(*command: str | Path, cwd: Path | None = None) -> None:
    """Run a command, and put what it printed in the error if it fails."""
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise RuntimeError(f"{shlex.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")


def needs_download(name: str) -> None:
    """Skip the test in a quick run, even if `name` is stored, so that such a run is the same everywhere."""
    if os.environ.get(NO_DOWNLOADS):
        raise SkipTest(f"needs {name}, which `make test` downloads")


def memoised(label: str, key: object, fill: Callable[[Path], None]) -> Path:
    """Return the folder for `key`, which `fill` writes on first use."""
    folder = STORE / f"{label}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"
    if folder.exists():
        return folder
    STORE.mkdir(parents=True, exist_ok=True)
    with (STORE / f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # one process fills the folder, and the others wait for it
        if not folder.exists():
            # Renamed into place, so that an interrupted run leaves no half result.
            with tempfile.TemporaryDirectory(dir=STORE, prefix="partial-") as scratch:
                draft = Path(scratch) / "draft"
                draft.mkdir()
                fill(draft)
                draft.rename(folder)
    return folder


def wheel_file(requirement: str, pattern: str, platform: str | None = None) -> Path:
    """Return the file matching `pattern` in a wheel, which is installed alone on first use."""
    needs_download(requirement)

    def install(folder: Path) -> None:
        options = ["--no-deps", "--no-compile", "--only-binary=:all:", f"--target={folder}"]
        if platform:
            options.append(f"--platform={platform}")
        run(sys.executable, "-m", "pip", "install", "-q", *options, requirement)

    [path] = memoised(requirement.partition("==")[0], (requirement, platform), install).rglob(pattern)
    return path
