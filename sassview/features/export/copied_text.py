"""The rows that a view shows, as text for the clipboard."""

from collections.abc import Iterator, Sequence

from sassview.features.export import listing_text
from sassview.features.export.reading import Form, Reading
from sassview.model.pseudo.code import Code
from sassview.model.study import Study

_INDENT, _WIDEST = "    ", 80


def _pseudo(code: Code, rows: Sequence[int], *, with_folded: bool) -> Iterator[str]:
    """A folded row is a comment, so that the rest reads as a program."""
    for row in rows:
        if row in code.analysis.listing.labels_by_row:
            label = code.label_line(row)
            yield _INDENT * label.depth + label.text
        if not (line := code.line(row)).folded or with_folded:
            yield _INDENT * (line.depth + 1) + "// " * line.folded + line.text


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
    if not rows:
        return
    # One call aligns all columns. It gives a heading, and then each row's labels and its instruction.
    span, labels = range(rows[0], rows[-1] + 1), study.listing.labels_by_row
    texts = list(listing_text.lines(study, span, options))
    at = len(texts) - len(span) - sum(len(labels.get(row, ())) for row in span)
    yield from texts[:at]
    shown, width = set(rows), min(_WIDEST, max(map(len, texts)))
    for row in span:
        start, at = at, at + len(labels.get(row, ())) + 1
        if row in shown:
            yield from texts[start : at - 1]
            pseudo = code and reading.form is not Form.SASS and code.line(row).text
            yield f"{texts[at - 1]:{width}} // {pseudo}" if pseudo else texts[at - 1]
