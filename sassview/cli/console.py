"""Results go to standard output, and messages to standard error."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from sassview.binary.names import printable

T = TypeVar("T")


def say(message: object) -> None:
    print("\n".join(map(printable, str(message).split("\n"))), file=sys.stderr)


def coloured() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def print_json(result: object) -> None:
    sys.stdout.write(json.dumps(result) + "\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers are right-aligned. The last column is never padded or cut, so long names go there."""
    table = list(rows)
    numeric = [any(isinstance(row[at], int) for row in table) for at in range(len(header))]
    cells = [
        list(header),
        *(["?" if cell is None else printable(str(cell)) for cell in row] for row in table),
    ]
    widths = [max(len(row[at]) for row in cells) for at in range(len(header) - 1)]
    for number, row in enumerate(cells):
        padded = [
            c.rjust(w) if right else c.ljust(w) for c, w, right in zip(row, widths, numeric, strict=False)
        ]
        line = "  ".join([*padded, row[-1]]).rstrip()
        sys.stdout.write(f"\x1b[1m{line}\x1b[0m\n" if number == 0 and coloured() else line + "\n")


def progress(items: Sequence[T], description: str) -> Iterator[T]:
    if not sys.stderr.isatty():
        return iter(items)
    from rich.console import Console
    from rich.progress import track

    return iter(track(items, description, console=Console(stderr=True), transient=True))
