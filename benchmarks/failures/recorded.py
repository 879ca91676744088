"""The recordings of each set, and whether their causes are the planted ones."""

import importlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import sassview
from benchmarks.failures.case import Case
from sassview.analysis.crash.cause import Cause
from sassview.model.recordings.crash import Crash
from support.store import ROOT, wheel_file

SETS = "early", "middle", "late", "last"
FOLDER = ROOT / "tests/recorded/failures"
_TORCH = "torch==2.11.0", "libtorch_cuda.so"


def cases(which: str) -> list[Case]:
    return list(importlib.import_module(f"benchmarks.failures.{which}").CASES)


def every(which: str, more: Path | None = None) -> Iterator[tuple[Case, str, Path]]:
    for case in cases(which):
        for form in case.forms:
            paths = (folder / f"{case.file(form)}.xz" for folder in (FOLDER / which, more) if folder)
            if path := next((each for each in paths if each.exists()), None):
                yield case, form, path


@cache
def _code(path: Path) -> sassview.Binary:
    return sassview.open(path)


def crash(which: str, case: Case, path: Path, with_torch: bool = False) -> Crash:
    code = FOLDER / which / f"{'code' if case.family == 'cuda' else case.name}.cubin.xz"
    if case.family == "torch" and with_torch and ".log" in path.name:
        code = wheel_file(*_TORCH)
    return sassview.open(path).crash_in(_code(code) if ".log" in path.name and code.exists() else None)


def causes(which: str, case: Case, path: Path, with_torch: bool = False) -> list[Cause]:
    """Of all places, with those that only say what is known."""
    found = crash(which, case, path, with_torch)
    return list(dict.fromkeys(filter(None, map(found.cause, found.places))))


def verdict(case: Case, found: Sequence[Cause]) -> str:
    """One wrong cause at any place makes the whole recording wrong."""
    given = {each.id for each in found if each.id}
    return "WRONG" if given - {case.cause} else "named" if given else "unnamed" if case.cause else "refrained"
