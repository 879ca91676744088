"""`report` beside `sass`, on a function that is in the cache."""

from collections.abc import Iterator

from benchmarks import harness, inputs
from benchmarks.harness import SASSVIEW, Row


def rows() -> Iterator[Row]:
    for size in ("large", "giant"):
        subject = inputs.subject(size)
        arguments = subject.arguments(subject.library)
        (_, report), (_, sass) = harness.cold_and_again(
            *((*SASSVIEW, each, *arguments) for each in ("report", "sass"))
        )
        yield Row(f"`report` on the {size} one, cached", report.seconds, "`sassview sass`", sass.seconds, 1.5)
