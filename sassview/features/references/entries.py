"""A list of cross-references, as the window shows it."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from sassview.model.function import Function
from sassview.model.pseudo.code import Code
from sassview.model.pseudo.line import Line

MOST_ENTRIES = 300  # of one group


class Entry(NamedTuple):
    """A place to jump to."""

    line: Line
    remark: str = ""
    row: int | None = None  # of the open function
    function: Function | None = None  # another one
    address: int | None = None


class Group(NamedTuple):
    """Entries under a title."""

    title: str
    note: str = ""
    entries: Sequence[Entry] = ()
    total: int = 0  # with the entries that are left out
    more: Callable[[], Sequence["Entry"]] | None = None  # gives the entries, which takes a while


def of_rows(code: Code, rows: Iterable[int], remark: Callable[[int], str] = lambda row: "") -> list[Entry]:
    listing = code.analysis.listing
    return [
        Entry(
            line if (line := code.line(row)).text else Line(listing.instructions[row].text),
            remark(row),
            row,
            None,
            listing.addresses[row],
        )
        for row in rows
    ]


def group(
    code: Code,
    title: str,
    rows: Iterable[int],
    note: str = "",
    remark: Callable[[int], str] = lambda row: "",
    *,
    closed: bool = False,
) -> Group:
    """The pseudo-code of a `closed` one is worked out only when it is opened."""
    listed = list(dict.fromkeys(rows))
    if closed and listed:
        return Group(title, note, (), len(listed), lambda: of_rows(code, listed[:MOST_ENTRIES], remark))
    return Group(title, note, of_rows(code, listed[:MOST_ENTRIES], remark), len(listed))
