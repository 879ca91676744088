"""A tool's own lines, without the words that schedulers, CI services and people put around them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sassview.binary.recordings import log_wrappers
from sassview.toolchain.cancel import checkpoint

_MARKER = re.compile(r"(?<!=)={8,9}(?= |$)")  # compute-sanitizer's, of which a copy may miss the first sign
_TIME = re.compile(r"(?<!\d)(?:\d\d?:\d\d:\d\d(?:[.,:]\d+)?|\d+\.\d+)")
_FIELD = re.compile(r"\d{1,18}|[^\W\d]+")
_LONGEST_LINE, _LONGEST_PREFIX, _MOST_SHAPES = 1 << 18, 1000, 32
_BEFORE = 1 << 12
_NARROWEST, _WIDEST = 60, 400


class Line(NamedTuple):
    """A line without its prefix."""

    stream: tuple[str, ...]  # tells apart the processes whose lines are mixed
    text: str
    marked: bool  # by the sanitizer's equals signs


def excerpt(text: str, words: Sequence[str], after: int) -> str:
    """The lines around each of `words`. A program may print far more than the tool does."""
    spans = []
    for word in words:
        at = text.find(word)
        while at >= 0:
            spans.append((text.rfind("\n", 0, max(0, at - _BEFORE)) + 1, end := _line_end(text, at + after)))
            at = text.find(word, max(at + after // 2, end - after // 2))
    pieces, reached = [], 0
    for start, end in sorted(spans):
        pieces.append(text[max(start, reached) : end])
        reached = max(reached, end)
    return "".join(pieces)


def _line_end(text: str, at: int) -> int:
    return text.find("\n", at) + 1 or len(text)


def is_open(text: str) -> bool:
    """Whether it ends inside the brackets of a name."""
    plain = re.sub(r"operator ?(?:<<=?|<=?)(?=[<( ])", "", text) if "operator" in text else text
    return plain.count("(") > plain.count(")") or plain.count("<") > plain.count(">")


def _unwrapped(rows: list[str]) -> list[str]:
    """Joins what a terminal has cut at its width."""
    width = max(map(len, rows))
    full = {row for row in rows if len(row) == width} if _NARROWEST <= width <= _WIDEST else set()
    if len(full) < 2 and width != 80:
        return rows
    joined: list[list[str]] = [[]]
    for row in rows:
        if not (joined[-1] and len(joined[-1][-1]) == width) or _MARKER.search(row):
            joined.append([])
        joined[-1].append(row)
    whole = ["".join(pieces) for pieces in joined[1:]]
    # Lines may be of one length by chance. The proof is a word or a bracket that only the join completes.
    proven = any(
        (is_open(pieces[0]) and not is_open(row)) or (_MARKER.search(row) and pieces[1][:1].isalnum())
        for pieces, row in zip(joined[1:], whole, strict=True)
        if pieces[1:]
    )
    return whole if proven and len(full) > 1 else rows


def _shape(prefix: str) -> str:
    """A pattern for the prefixes that differ from this one only in their numbers."""
    parts = re.findall(r"\d+|[^\d\s]+", prefix)
    return "".join(r"\s*+" + (r"\d++" if each[0].isdecimal() else re.escape(each)) for each in parts)


def _streams(prefixes: list[str]) -> list[tuple[str, ...]]:
    """A prefix without its time, and without the numbers that only grow, as those of lines do."""
    fields = {prefix: _FIELD.findall(_TIME.sub("", prefix)) for prefix in set(prefixes)}
    columns = defaultdict[tuple[int, int], list[int]](list)
    for prefix in prefixes if len(fields) > 1 else ():
        for at, field in enumerate(fields[prefix]):
            if field.isdecimal():
                columns[len(fields[prefix]), at].append(int(field))
    growing = {place for place, numbers in columns.items() if all(a <= b for a, b in pairwise(numbers))}
    streams = {
        prefix: tuple(field for at, field in enumerate(own) if (len(own), at) not in growing)
        for prefix, own in fields.items()
    }
    return [streams[prefix] for prefix in prefixes]


def _split(rows: list[str], anchor: re.Pattern[str]) -> Iterator[tuple[str | None, str, bool]]:
    """The prefix is None where the line has no words that show it."""
    for number, whole in enumerate(rows):
        if not number % 4096:
            checkpoint()
        row = whole[:_LONGEST_LINE].rstrip()
        if "========" in row and (marker := _MARKER.search(row)):
            prefix, rest = row[: marker.start()][-_LONGEST_PREFIX:], row[marker.end() :]
            if not (rest.endswith("==") and "=" not in rest.rstrip("=")):  # a banner, such as pytest's
                # A page that does not keep line ends makes one line of a report.
                for piece in _MARKER.split(rest) if "========" in rest else [rest]:
                    yield prefix, piece[1:].rstrip(), True
        elif found := anchor.search(row, 0, _LONGEST_PREFIX):
            prefix = row[: found.start()].rstrip()
            yield prefix, row[len(prefix) :], False
        else:
            yield None, row, False


def lines(text: str, anchor: re.Pattern[str]) -> list[Line]:
    """`anchor` finds the words that only the tool starts a line with. They show what the prefix is like."""
    rows = list(_split(_unwrapped(log_wrappers.rows(text)), anchor))
    seen = dict.fromkeys(re.sub(r"\d+", "0", prefix) for prefix, _, marked in rows if prefix and not marked)
    shapes = sorted({_shape(prefix) for prefix in list(seen)[:_MOST_SHAPES]}, key=len, reverse=True)
    known = re.compile("|".join([*shapes, ""]))
    prefixes, found = [], []
    for prefix, row, marked in rows:
        start = shape.end() if prefix is None and (shape := known.match(row)) else 0
        prefixes.append(row[:start] if prefix is None else prefix)
        found.append((row[start:].replace("\xa0", " "), marked))
    return [Line(stream, *each) for stream, each in zip(_streams(prefixes), found, strict=True)]
