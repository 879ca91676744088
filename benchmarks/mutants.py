"""How many deliberate errors do the tests catch? `make mutants`, or `make mutants ARGS="COUNT SEED"`.

Cosmic Ray lists the mutations and makes them, in a copy of the tree. Each meets only the tests of its own
folder and their nearest users, so the score is a lower bound. Type annotations are not mutated.
"""

import ast
import importlib.util
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

from support import store
from support.store import ROOT

_FORMS, _KERNELS = "sass/numbers", "analysis/emulation"
_RUNS = "analysis/hazards analysis/emulation model/emulation cli/commands/test_emulate.py"
_MEANINGS = f"sass/semantics/test_table.py sass/semantics/test_layouts.py {_KERNELS} sass/semantics {_FORMS}"
_PSEUDO = "model/pseudo/test_lines.py model/pseudo/test_idioms.py model/pseudo/test_never_wrong.py"
_TEXT = f"sass/semantics/test_text.py sass/semantics/test_table.py {_PSEUDO}"
_COSTS = "analysis/addresses analysis/memory features/test_gates.py cli/commands/test_memory.py"
# By the start of a path below sassview/. The first that fits counts, and the likeliest tests come first.
_TESTS = {
    **{
        f"sass/semantics/{family}": f"{_FORMS} {_MEANINGS}"
        for family in ("bitwise", "conversions", "floating", "halves", "integer", "predicates", "warp")
    },
    **dict.fromkeys(
        (
            "sass/semantics/text.py",
            "sass/semantics/expression_text",
            "sass/semantics/syntax",
            "sass/semantics/literals",
        ),
        _TEXT,
    ),
    "sass/semantics/truth": "sass/semantics/test_text.py",
    "sass/semantics": _MEANINGS,
    **dict.fromkeys(("analysis/emulation", "analysis/hazards"), _RUNS),
    "analysis/addresses": _COSTS,
    "analysis/memory": _COSTS,
    "analysis/dataflow/slices": "analysis/dataflow/test_slices.py",
    "analysis/dataflow": f"analysis/dataflow {_PSEUDO}",
    "analysis/synchronisation": "analysis/synchronisation features/report model/references",
    "analysis/crash": "analysis/crash cli/commands/test_crash.py",
    "analysis/compare": "analysis/compare cli/commands/test_diff.py",
    "analysis/timing": "analysis/timing model/estimates cli/commands/test_timing.py",
    "analysis/occupancy": "analysis/test_occupancy.py",
    "analysis/registers": "analysis/registers analysis/verify/test_agreement.py",
}
_PATIENCE = 3  # times as long as without a mutation; after that it counts as a hang


class Mutant(NamedTuple):
    path: Path
    operator: Any
    occurrence: int
    line: int


def _annotations(source: str) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    nodes = (
        getattr(node, field, None)
        for node in ast.walk(ast.parse(source))
        for field in ("annotation", "returns")
    )
    return [
        ((each.lineno, each.col_offset), (each.end_lineno, each.end_col_offset)) for each in nodes if each
    ]


def mutants(path: Path) -> Iterator[Mutant]:
    source = path.read_text()
    nodes, annotations = list(ast_nodes(get_ast(source))), _annotations(source)
    for kind in map(plugins.get_operator, sorted(plugins.operator_names())):
        operator = None if kind.arguments() else kind()
        starts = (
            (start for node in nodes for start, _ in operator.mutation_positions(node)) if operator else ()
        )
        for occurrence, start in enumerate(starts):
            if not any(first <= start < last for first, last in annotations):
                yield Mutant(path.relative_to(ROOT), operator, occurrence, start[0])


def _tests(path: Path) -> list[str]:
    name = path.relative_to("sassview").as_posix()
    own = name.rpartition("/")[0] if name.count("/") > 1 else "analysis/test_lanes.py analysis/test_kinds.py"
    listed = next((tests for start, tests in _TESTS.items() if name.startswith(start)), own)
    return [f"tests/{each}" for each in listed.split() if (ROOT / "tests" / each).exists()]


def _write(path: Path, source: str) -> None:
    """Python would take the old bytecode for a source of the same size and second."""
    path.write_text(source)
    Path(importlib.util.cache_from_source(str(path))).unlink(missing_ok=True)


def _passes(copy: Path, tests: list[str], seconds: float | None) -> bool:
    """All runs share one cache of nvdisasm's texts."""
    command = [sys.executable, "-m", "pytest", "-xq", "-p", "no:cacheprovider", "--tb=no", *tests]
    environment = os.environ | {
        "PYTHONPATH": f"{copy}{os.pathsep}{copy / 'tests'}",
        "PYTHONDONTWRITEBYTECODE": "",
        store.SHARED_CACHE: str(copy.parent / "cache"),
    }
    try:
        done = subprocess.run(
            command, cwd=copy, env=environment, capture_output=True, timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        return False
    return not done.returncode


def main(count: int = 200, seed: int = 0) -> None:
    files = sorted(
        each
        for folder in ("sass/semantics", "analysis")
        for each in (ROOT / "sassview" / folder).rglob("*.py")
    )
    sample = random.Random(seed).sample([each for path in files for each in mutants(path)], count)
    with tempfile.TemporaryDirectory() as folder:
        copy, killed = Path(folder, "tree"), 0
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "build", "__pycache__"))
        (copy / ".cache").symlink_to(ROOT / ".cache")
        seconds = {}
        for tests in sorted({tuple(_tests(each.path)) for each in sample}):
            start = time.monotonic()
            if not tests or not _passes(copy, list(tests), None):
                sys.exit(f"These tests fail without any mutation: {' '.join(tests)}")
            seconds[tests] = time.monotonic() - start
            print(f"{seconds[tests]:.0f} s: {' '.join(tests)}", flush=True)
        for number, each in enumerate(sample, 1):
            source = (copy / each.path).read_text()
            _write(copy / each.path, mutated := mutate_code(source, each.operator, each.occurrence))
            if _passes(copy, _tests(each.path), _PATIENCE * seconds[tuple(_tests(each.path))]):
                print(
                    f"{number}: {each.path}:{each.line} lives: {mutated.splitlines()[each.line - 1].strip()}",
                    flush=True,
                )
            else:
                killed += 1
            _write(copy / each.path, source)
    print(f"{killed} of {count} mutants die ({killed / count:.0%}).")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
