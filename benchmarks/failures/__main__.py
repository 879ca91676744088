"""Judges the causes of recorded failures: `python -m benchmarks.failures SET [FOLDER]`.

FOLDER has further recordings, such as the dumps that are too large to keep, or that hold PyTorch's code.
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.failures import recorded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=recorded.SETS)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--torch", action="store_true", help="also logs that need PyTorch's wheel")
    parser.add_argument("--only", nargs="*", default=(), help="the names to show in full")
    options, files, named = parser.parse_args(), Counter[str](), dict[str, set[str]]()
    for case, form, path in recorded.every(options.set, options.folder):
        if options.only and case.name not in options.only:
            continue
        causes = recorded.causes(options.set, case, path, options.torch)
        files[verdict := recorded.verdict(case, causes)] += 1
        named.setdefault(case.name, set()).add(verdict)
        print(
            f"{verdict:10}{case.name} {form}: "
            f"{' | '.join(f'[{each.id}] {each.message}' for each in causes[:1])}"
        )
        for each in causes if options.only else ():
            print("", each.fix, *each.expression, *each.details, sep="\n    ")
    print("Recordings:", ", ".join(f"{number} {verdict}" for verdict, number in sorted(files.items())))
    planted = [each for each in named.values() if each != {"refrained"}]
    print(
        f"Failures: {len(named)}, of which {len(planted)} have a cause. Named in every recording: "
        f"{sum(each == {'named'} for each in planted)}; in some: {sum('named' in each for each in planted)}."
    )


if __name__ == "__main__":
    main()
