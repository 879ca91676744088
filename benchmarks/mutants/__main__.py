"""`make mutants`: a seeded sample of Cosmic Ray's mutations, each against the tests that run its line.

The window's tests are left out, and a mutant's tests end after `--seconds`, so the score is a lower bound.
Mutants that change nothing count as alive.
"""

import argparse
import os
import queue
import random
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from cosmic_ray.mutating import mutate_code

from benchmarks.mutants import reach
from benchmarks.mutants.listing import Mutant, mutants
from benchmarks.mutants.tree import Tree

_PATIENCE = 3  # times as long as without a mutation; after that it counts as a hang


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=200)
    parser.add_argument("seed", type=int, nargs="?", default=0)
    parser.add_argument("--only", nargs="+", default=reach.MUTATED, help="source files or folders")
    parser.add_argument("--tests", nargs="+", help="only these test files")
    parser.add_argument("--seconds", type=float, default=240, help="of tests under coverage, for a mutant")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def _in_trees(trees: list[Tree], work: Callable[[Tree, Any], Any], items: Iterable[Any]) -> list[Any]:
    free: queue.SimpleQueue[Tree] = queue.SimpleQueue()
    for tree in trees:
        free.put(tree)

    def one(item: Any) -> Any:
        tree = free.get()
        try:
            return work(tree, item)
        finally:
            free.put(tree)

    with ThreadPoolExecutor(len(trees)) as pool:
        return list(pool.map(one, items))


def _dies(tree: Tree, mutant: Mutant, reaches: list[reach.Reach], seconds: float) -> bool:
    source = (tree.root / mutant.path).read_text()
    tests = reach.likeliest(reaches, mutant.path, source, mutant.line, seconds)
    tree.write(mutant.path, mutated := mutate_code(source, mutant.operator, mutant.occurrence))
    # Most die of the first file, before the others need be imported.
    stages = (some for some in (tests[:1], tests[1:]) if some)
    runs = (
        tree.run([each.test for each in some], _PATIENCE * sum(each.seconds for each in some))
        for some in stages
    )
    status = next(filter(None, runs), 0)
    tree.write(mutant.path, source)
    if status <= 0:
        text, fate = mutated.splitlines()[mutant.line - 1].strip(), "hangs" if status else "lives"
        print(f"{mutant.path}:{mutant.line} {fate} in {len(tests)} test files: {text}", flush=True)
    return bool(status)


def main() -> None:
    options = _options()
    with tempfile.TemporaryDirectory() as folder:
        trees = [Tree(Path(folder, str(each))) for each in range(options.jobs)]
        root = trees[0].root
        reaches = _in_trees(trees, reach.measure, options.tests or reach.test_files(root))
        tops = [root / each for each in options.only]
        files = sorted(each for top in tops for each in ([top] if top.is_file() else top.rglob("*.py")))
        every = [each for path in files for each in mutants(root, path.relative_to(root))]
        if not every:
            sys.exit("There is nothing to mutate.")
        sample = random.Random(options.seed).sample(every, min(options.count, len(every)))
        dead = sum(_in_trees(trees, lambda tree, each: _dies(tree, each, reaches, options.seconds), sample))
    print(f"{dead} of {len(sample)} mutants die ({dead / (len(sample) or 1):.0%}), out of {len(every):,}.")


if __name__ == "__main__":
    main()
