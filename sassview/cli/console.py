"""Results go to standard output, and messages to standard error."""

import errno
import json
import os
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from typing import TypeVar

from sassview.binary.names import printable

T = TypeVar("T")
_PATIENCE_SECONDS = 0.5


def say(message: object) -> None:
    print("\n".join(map(printable, str(message).split("\n"))), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def coloured() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def print_wrapped(text: str, indent: str = "") -> None:
    print(textwrap.fill(printable(text), 100, initial_indent=indent, subsequent_indent=" " * len(indent)))


def print_json(result: object) -> None:
    sys.stdout.write(json.dumps(result) + "\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    _print([(title, cells) for title, *cells in zip(header, *rows, strict=True)])


def print_columns(by_title: Mapping[str, Sequence[object]]) -> None:
    _print(list(by_title.items()))


def _print(table: Sequence[tuple[object, Sequence[object]]]) -> None:
    """Numbers are right-aligned. The last column is never padded or cut, so long names go there."""
    columns: list[list[str]] = []
    for title, cells in table:
        # A column at a time, and each distinct value once: a library has tens of thousands of rows.
        texts = {cell: "?" if cell is None else printable(str(cell)) for cell in {title, *cells}}
        if len(columns) < len(table) - 1:
            pad = str.rjust if any(isinstance(cell, int) for cell in texts) else str.ljust
            width = max(map(len, texts.values()))
            texts = {cell: pad(text, width) for cell, text in texts.items()}
        columns.append([texts[title], *map(texts.__getitem__, cells)])
    first, *lines = map("  ".join, zip(*columns, strict=True))
    print("\n".join([f"\x1b[1m{first}\x1b[0m" if coloured() else first, *lines]))


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """`total` is needed for items that have no length."""
    count = len(items) if isinstance(items, Sized) else total or 1
    with progress_bar(description) as show:
        for done, item in enumerate(items):
            show(done / count)
            yield item


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], object]]:
    """Yields what to call with the share that is done. Only a terminal shows it, and only for slow work."""
    started, bar = time.monotonic(), None

    def show(share: float) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > _PATIENCE_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            bar.add_task(description, total=1)
            bar.start()
        if bar:
            bar.update(bar.task_ids[0], completed=share)

    try:
        yield show if sys.stderr.isatty() else lambda share: None
    finally:
        if bar:
            bar.stop()


def is_closed_pipe(error: BaseException | None) -> bool:
    """Windows reports one as EINVAL. So it does a bad file name, but then the error has that name."""
    invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (invalid and sys.platform == "win32")


@contextmanager
def keeping_verdict() -> Iterator[None]:
    """Keeps a command's exit code when its reader closes the pipe. Other commands then exit with 0."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
