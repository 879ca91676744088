"""`report` beside `sass`, on a function that is in the cache."""

from collections.abc import Iterator

from benchmarks import harness, inputs
from benchmarks.harness import SASSVIEW, Row


def rows() -> Iterator[Row]:
    for size in ("large", "giant"):
        subject = inputs.subject(size)
        arguments = subject.arguments(subject.library)
        with harness.new_user():
            report, sass = (
                min(harness.timed(*SASSVIEW, command, *arguments) for _ in range(harness.REPEATS)).seconds
                for command in ("report", "sass")
            )
        yield Row(f"`report` on the {size} one, cached", report, "`sassview sass`", sass, 1.5)
