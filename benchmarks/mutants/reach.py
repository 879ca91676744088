"""Which lines each test file runs, by coverage.py. The answer is kept until the test file changes."""

import ast
import hashlib
import json
import sys
import time
from pathlib import Path
from typing import NamedTuple

import coverage

from benchmarks.mutants.tree import KEPT, Tree

MUTATED = ("sassview/sass/semantics", "sassview/analysis")
_TESTED_IN = ("analysis", "sass", "model", "features", "graph", "cli/commands")  # the window's are slow


class Reach(NamedTuple):
    test: str
    seconds: float
    lines: dict[str, list[str]]  # their texts by source file, which outlast an edit elsewhere in it


def test_files(root: Path) -> list[str]:
    found = (each for folder in _TESTED_IN for each in (root / "tests" / folder).rglob("test_*.py"))
    return sorted(each.relative_to(root).as_posix() for each in found)


def measure(tree: Tree, test: str) -> Reach:
    kept = KEPT / f"{hashlib.sha1(test.encode() + (tree.root / test).read_bytes()).hexdigest()}.json"
    if not kept.exists():
        start, file = time.monotonic(), tree.root / ".coverage"
        if tree.run([test], None, ("-m", "coverage", "run", f"--source={','.join(MUTATED)}")):
            sys.exit(f"{test} fails without any mutation.")
        seconds, data, lines = time.monotonic() - start, coverage.CoverageData(file), {}
        data.read()
        for path in map(Path, data.measured_files()):
            texts = path.read_text().splitlines()
            ran = {texts[line - 1] for line in data.lines(str(path)) or () if line}
            lines[path.relative_to(tree.root).as_posix()] = sorted(ran)
        KEPT.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(Reach(test, seconds, lines)))
    return Reach(*json.loads(kept.read_text()))


def _telling_lines(source: str, line: int) -> set[str]:
    """The statement at a line. Every importer runs a constant's, so for that all in the file's functions."""
    functions = (each for each in ast.walk(ast.parse(source)) if isinstance(each, ast.FunctionDef))
    inner = [node for each in functions for top in each.body for node in ast.walk(top)]
    statements = [each for each in inner if isinstance(each, ast.stmt)]
    around = [each for each in statements if each.lineno <= line <= (each.end_lineno or 0)]
    texts = source.splitlines()
    if not around:
        return {texts[each.lineno - 1] for each in statements}
    return set(texts[max(each.lineno for each in around) - 1 : line])


def likeliest(reaches: list[Reach], path: Path, source: str, line: int, seconds: float) -> list[Reach]:
    """The tests that run a line: the module's own first, then the nearest and quickest, while time lasts."""
    telling, name = _telling_lines(source, line), path.as_posix()
    folder = Path("tests", *path.parts[1:-1])

    def distance(each: Reach) -> float:
        test = Path(each.test)
        return each.seconds * (
            0 if test == folder / f"test_{path.name}" else 1 if test.parent == folder else 3
        )

    running = [each for each in reaches if not telling or telling.intersection(each.lines.get(name, ()))]
    chosen: list[Reach] = []
    for each in sorted(running, key=distance):
        if sum(one.seconds for one in chosen) < seconds:
            chosen.append(each)
    return chosen
