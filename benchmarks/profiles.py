"""A report of a thousand launches, beside one of a single launch."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import SASSVIEW, Row


def write(folder: str) -> None:
    """Repeats the last block of a recorded launch."""
    from sassview.binary.recordings.report_file import ReportFile
    from sassview.binary.span import Span
    from support import recorded

    report = ReportFile(Span.of(recorded.profile("several.ncu-rep")))
    Path(folder, "1").write_bytes(report.with_only(report.launches[0]))
    whole = report.span.read()
    before, last = (span.offset + span.size for span, *_ in report.places[-2:])
    Path(folder, "1000").write_bytes(whole + whole[before:last] * (1000 - len(report.launches)))


def rows() -> Iterator[Row]:
    with harness.new_user() as folder:
        harness.probe(write, folder)
        one, many = harness.cold(*((*SASSVIEW, "profile", folder / name, "--json") for name in ("1", "1000")))
    yield Row("`profile` on 1,000 launches, 149 MB", many.seconds, "on one", one.seconds, 3)
