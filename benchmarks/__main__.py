"""`make bench`, or `make bench ARGS="open png"` for some groups."""

import sys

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
    names = sys.argv[1:] or list(GROUPS)
    if unknown := [name for name in names if name not in GROUPS]:
        sys.exit(f"No group is called {unknown[0]}. Choose from {', '.join(GROUPS)}.")
    harness.print_table(row for name in names for row in GROUPS[name]())
