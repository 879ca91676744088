"""The counts in the cells of a source page, as Nsight Compute's window or a spreadsheet writes them.

A count is a whole number. That tells a decimal mark from one that groups digits, in any locale.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from sassview.binary.names import printable
from sassview.errors import InputError
from sassview.sass.text.nsight_csv import Row

_NOTHING = ("", "-", "–", "—")  # the metric does not apply to the instruction
_POWERS = {"k": 3, "m": 6, "g": 9, "b": 9, "t": 12}
_SPACERS = re.compile(r"[\s'’]")
_SHARE = r"[<>~]?[\d.,]+%"
_BESIDE_SHARE = re.compile(rf"(.+)\({_SHARE}\)|{_SHARE}\((.+)\)")
_SCALED = re.compile(r"(\d{1,20}(?:[.,]\d{1,20})?)(?:e([+-]?\d\d?)|([kmgbt]))")
# By the decimal mark. India groups in twos, but for the last three digits.
_PLAIN = {
    mark: re.compile(
        rf"(\d{{1,20}}|[1-9]\d{{0,2}}(?:[{other}]\d\d\d?){{0,7}}[{other}]\d{{3}})(?:[{mark}]0+)?"
    )
    for mark, other in (".,", ",.")
}


class _UnreadableError(Exception):
    """The cause continues a sentence about the cell."""


def _count(cell: str, mark: str) -> int:
    text = _SPACERS.sub("", cell).lower()
    if both := _BESIDE_SHARE.fullmatch(text):
        text = both[1] or both[2]
    if text in _NOTHING:
        return 0
    if plain := _PLAIN[mark].fullmatch(text):
        return int(re.sub("[.,]", "", plain[1]))
    if text.endswith("%"):
        raise _UnreadableError("a percentage, and not a count")
    if scaled := _SCALED.fullmatch(text):
        number = Decimal(scaled[1].replace(",", ".")).scaleb(int(scaled[2] or _POWERS[scaled[3]]))
        if number and int(number.as_tuple().exponent) > 0:
            raise _UnreadableError(f"rounded, {'with an exponent' if scaled[2] else 'and abbreviated'}")
        if number == int(number):
            return int(number)
    raise _UnreadableError("no whole count")


def _fits(cell: str, mark: str) -> bool:
    try:
        _count(cell, mark)
    except _UnreadableError:
        return False
    return True


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark under which most cells are counts. If both fit, as for 1.000 among 0s, that is 1000."""
    marked = {cell for cell in cells if "." in cell or "," in cell}
    return max(
        ".,", key=lambda mark: (sum(_fits(cell, mark) for cell in marked), not any(mark in c for c in marked))
    )


def is_recorded(rows: Sequence[Row], title: str) -> bool:
    return any(row.metrics.get(title, "").lower() not in (*_NOTHING, "n/a") for row in rows)


def column(rows: Sequence[Row], title: str, mark: str) -> dict[int, int]:
    """By address."""
    found = {}
    for row in rows:
        cell = row.metrics.get(title, "")
        try:
            found[row.address] = int(cell) if cell.isdecimal() and len(cell) < 21 else _count(cell, mark)
        except _UnreadableError as cause:
            raise InputError(
                f'Line {row.line:,} has "{printable(cell[:30])}" under "{printable(title[:60])}", '
                f"which is {cause}. Open the .ncu-rep file, or export all digits: "
                "`ncu -i REPORT --page source --print-source sass --csv`."
            ) from None
    return found
