"""A copy of the project, in which a mutant meets its tests."""

import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from support import store
from support.store import ROOT

KEPT = ROOT / ".cache" / "mutants"
_MOST_BYTES = 6 << 30  # a mutant may ask for any amount of memory


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root
        shutil.copytree(ROOT, root, ignore=shutil.ignore_patterns(".*"))
        (root / ".cache").symlink_to(ROOT / ".cache")

    def write(self, path: Path, source: str) -> None:
        """Python would take the old bytecode for a source of the same size and second."""
        (self.root / path).write_text(source)
        Path(importlib.util.cache_from_source(str(self.root / path))).unlink(missing_ok=True)

    def run(self, tests: list[str], seconds: float | None, under: tuple[str, ...] = ()) -> int:
        """Gives pytest's status, which is negative for a hang.

        `seconds` are of CPU time, so a busy machine kills no mutant. A sleeper gets ten times that.
        """
        limits = [f"--data={_MOST_BYTES}", *([f"--cpu={round(seconds)}"] if seconds else [])]
        pytest = ["-m", "pytest", "-xq", "-p", "no:cacheprovider", "--tb=no", *tests]
        environment = os.environ | {
            "PYTHONPATH": f"{self.root}{os.pathsep}{self.root / 'tests'}",
            "PYTHONDONTWRITEBYTECODE": "",
            store.SHARED_CACHE: str(KEPT / "texts"),
        }
        with subprocess.Popen(
            ["prlimit", "--core=0", *limits, sys.executable, *under, *pytest],
            cwd=self.root,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            try:
                return process.wait(seconds and 10 * seconds)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return -signal.SIGKILL
