"""`make bench`, or `make bench ARGS="open png"` for some groups."""

import argparse
import os
from pathlib import Path

from benchmarks import (
    cache,
    diff,
    dumps,
    emulation,
    estimates,
    frames,
    grep,
    growth,
    harness,
    inputs,
    library,
    opening,
    png,
    profiles,
    pseudo,
    report,
    window,
)

GROUPS = {
    "open": opening.rows,
    "png": png.rows,
    "window": window.rows,
    "frames": frames.rows,
    "pseudo": pseudo.rows,
    "growth": growth.rows,
    "library": library.rows,
    "grep": grep.rows,
    "report": report.rows,
    "estimates": estimates.rows,
    "emulation": emulation.rows,
    "profiles": profiles.rows,
    "dumps": dumps.rows,
    "diff": diff.rows,
    "cache": cache.rows,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("groups", nargs="*", help=", ".join(GROUPS))
    parser.add_argument("--library", help="take the functions and the list from this file")
    parser.add_argument("--arch", default=inputs.arch())
    asked = parser.parse_args()
    if unknown := [name for name in asked.groups if name not in GROUPS]:
        parser.error(f"No group is called {unknown[0]}. Choose from {', '.join(GROUPS)}.")
    os.environ[inputs.OTHER_ARCH] = asked.arch
    if asked.library:
        os.environ[inputs.OTHER_LIBRARY] = str(Path(asked.library).resolve())
    harness.print_table(row for name in asked.groups or GROUPS for row in GROUPS[name]())
