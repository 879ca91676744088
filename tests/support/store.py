"""The ignored folder that keeps builds and downloads between test runs."""

import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STORE = ROOT / ".cache" / "tests"

# Taken at import, so that a test which empties PATH can still build its input.
# nvcc reads extra flags from NVCC_* variables, which would not be part of any key.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("NVCC_")}


def run(*command: str | Path, cwd: Path | None = None) -> None:
    """Run a command, and put what it printed in the error if it fails."""
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise RuntimeError(f"{shlex.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")


def memoised(label: str, key: object, fill: Callable[[Path], None]) -> Path:
    """Return the folder for `key`, which `fill` writes on first use."""
    folder = STORE / f"{label}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"
    if not folder.exists():
        STORE.mkdir(parents=True, exist_ok=True)
        # Renamed into place, so that an interrupted or parallel run never sees half a result.
        with tempfile.TemporaryDirectory(dir=STORE, prefix="partial-") as scratch:
            draft = Path(scratch) / "draft"
            draft.mkdir()
            fill(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.exists():
                    raise
    return folder


def wheel_file(requirement: str, pattern: str, platform: str | None = None) -> Path:
    """Return the file matching `pattern` in a wheel, which is installed alone on first use."""

    def install(folder: Path) -> None:
        options = ["--no-deps", "--no-compile", "--only-binary=:all:", f"--target={folder}"]
        if platform:
            options.append(f"--platform={platform}")
        run(sys.executable, "-m", "pip", "install", "-q", *options, requirement)

    [path] = memoised(requirement.partition("==")[0], (requirement, platform), install).rglob(pattern)
    return path
