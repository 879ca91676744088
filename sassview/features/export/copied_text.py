"""The rows that a view shows, as text for the clipboard."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sassview.features.export import listing_text
from sassview.features.export.listing_text import INDENT
from sassview.features.export.reading import Form, Reading
from sassview.model.pseudo.code import Code
from sassview.model.study import Study


def _pseudo(code: Code, rows: Sequence[int], *, with_folded: bool) -> Iterator[str]:
    """A folded row is a comment, so that the rest reads as a program."""
    for row in rows:
        if row in code.analysis.listing.labels_by_row:
            label = code.label_line(row)
            yield INDENT * label.depth + label.text
        if not (line := code.line(row)).folded or with_folded:
            yield INDENT * (line.depth + 1) + "// " * line.folded + line.text


def lines(
    study: Study, selected: range, reading: Reading, options: listing_text.TextOptions, *, hide_folded: bool
) -> Iterator[str]:
    code, only = reading.code, reading.sliced if reading.folding else None
    rows = [row for row in selected if only is None or row in only]
    hide_folded &= reading.sliced is None and reading.form is not Form.SASS
    if code and reading.form is Form.PSEUDO and not options.lanes:
        yield from _pseudo(code, rows, with_folded=not hide_folded)
        return
    rows = [row for row in rows if not (code and hide_folded and code.line(row).folded)]
    if rows:
        yield from listing_text.lines(
            study, rows, replace(options, pseudo=None if reading.form is Form.SASS else code)
        )
