"""Nsight Compute's source page, saved as CSV."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sassview.errors import InputError

# The columns can be dragged into any order.
_TITLE = r'(?:[^\n]*[,;\t])?[ "]*+(?:{})[ "]*+(?:[,;\t]|\r?$)'
_HEADER = re.compile(
    rf"^(?={_TITLE.format('Address|#')})(?={_TITLE.format('Source')})[^\n,;\t]*([,;\t])",
    re.MULTILINE | re.IGNORECASE,
)
_NO_METRICS = ("#", "line no", "address", "source")
_ADDRESS = re.compile(r"(?:0[xX])?[0-9a-fA-F]{1,16}")
_INSTRUCTION = re.compile(r"@|[A-Z][A-Z0-9_.]+\s+(?![A-Z]{4})[^a-z\s]|(?:NOP|EXIT)\b")
_NAME_ROW = re.compile(
    r'^[ "]*+(?:kernel|function|file)[ _](?:name|path)[ "]*+[,;\t]', re.MULTILINE | re.IGNORECASE
)
_LAST = re.compile(r"(?:BRA|JMP)(?:\.U)?\s+[^,]+$|(?:EXIT|KILL|SYNC|BRK)\s*;?$|(?:RET|BRX|JMX|BPT)")
_JUMP = re.compile(r"\b(?:BRA|BSSY|CALL\.REL)\b.* 0x([0-9a-f]+)")
_ALIGNMENT, _CONTROL_WORD = 128, 8  # before sm_70, a function starts with one
_HEAD = 1 << 16
_FARTHEST_JUMP, _WIDEST_STEP = 1 << 24, 16  # in bytes


class Row(NamedTuple):
    """One instruction, with the cells of the other columns, by the `key` of their titles."""

    line: int
    address: int
    source: str
    metrics: dict[str, str]


class Kernel(NamedTuple):
    """One function in one launch. Its name is empty if the file gives none."""

    name: str
    rows: list[Row]

    @property
    def ends_early(self) -> bool:
        """Whether the code runs on, or jumps, past the last row."""
        last = next((row for row in reversed(self.rows) if not row.source.startswith("NOP")), self.rows[0])
        jumps = (_JUMP.search(row.source) for row in self.rows)
        return not _LAST.match(last.source) or any(
            0 < int(jump[1], 16) - self.rows[-1].address < _FARTHEST_JUMP for jump in jumps if jump
        )

    @property
    def starts_late(self) -> bool:
        """Whether the first row is not where a function starts, or the code jumps to before it."""
        first, jumps = self.rows[0].address, (_JUMP.search(row.source) for row in self.rows)
        before = (
            jump
            for jump in jumps
            if jump and "CALL" not in jump[0] and 0 < first - int(jump[1], 16) < _FARTHEST_JUMP
        )
        return first % _ALIGNMENT not in (0, _CONTROL_WORD) or any(before)

    @property
    def gap(self) -> Row | None:
        """The first row whose successor is missing."""
        return next((a for a, b in pairwise(self.rows) if b.address - a.address > _WIDEST_STEP), None)


def key(title: str) -> str:
    """A title without its case, spacing and punctuation."""
    return " ".join(re.findall(r"[^\W_]+|%", title.lower())) or title


def delimiter(text: str) -> str | None:
    """None if the text is no source page."""
    header = _HEADER.search(text, 0, _HEAD)
    return header[1] if header else None


def _records(text: str) -> Iterator[tuple[int, list[str]]]:
    # ncu prints the page after the program's own output, which is no CSV.
    starts = [found.start() for each in (_NAME_ROW, _HEADER) if (found := each.search(text, 0, _HEAD))]
    start = min(starts, default=0)
    stream = io.StringIO("\n" * text.count("\n", 0, start) + text[start:])
    reader = csv.reader(stream, delimiter=delimiter(text) or ",", strict=True, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        if "unexpected end" in str(error):
            raise cut_short(reader.line_num) from error
        raise InputError(f"Line {reader.line_num:,} is not valid CSV: {error}. Export it again.") from error


def cut_short(line: int) -> InputError:
    return InputError(f"The page is cut short at line {line:,}. Copy or export all of it again.")


def _titles(line: int, cells: list[str]) -> list[str] | None:
    """None for any other row."""
    if not any(cell.lower() == "source" for cell in cells):
        return None
    titles = [key(cell) for cell in cells]
    if {"address", "#", "line no"}.isdisjoint(titles):
        return None
    if "address" not in titles:
        raise InputError(f"Line {line:,} has no Address column. Show that column, and export it again.")
    return titles


def _tables(text: str) -> list[Kernel]:
    found, titles, column, source = [Kernel("", [])], list[str](), 0, 0
    file, files = "", set[str]()  # beside CUDA source, a function has a part for each of its files
    for line, cells in _records(text):
        if titles and len(cells) > column and _ADDRESS.fullmatch(cells[column]):
            if len(cells) <= source or not cells[source]:
                if not cells[column].lower().startswith("0x") and cells[column].isdigit():
                    continue  # a row of totals that counts the addresses
                raise InputError(f"Line {line:,} has an address and no instruction. Export it again.")
            metrics = {
                title: cell for title, cell in zip(titles, cells, strict=False) if title not in _NO_METRICS
            }
            found[-1].rows.append(Row(line, int(cells[column], 16), cells[source], metrics))
        elif (heading := key(cells[0]) if cells[1:] else "") in ("file path", "file name"):
            file = cells[1]
        elif heading in ("kernel name", "function name"):
            if heading == "kernel name" or cells[1] != found[-1].name or file in files:
                found.append(Kernel(cells[1], []))
                files.clear()
            if heading == "function name":
                files.add(file)
        elif new := _titles(line, cells):
            titles, column = new, new.index("address")
            source = titles.index("source", column if "source" in titles[column:] else 0)  # else CUDA's
        elif titles and len(cells) > max(column, source) and _INSTRUCTION.match(cells[source]):
            raise InputError(f"Line {line:,} has no address in its Address column. Export it again.")
    if found[1:] and not found[-1].rows and any(each.rows for each in found):
        raise cut_short(line)
    return found


def kernels(text: str) -> list[Kernel]:
    # Beside CUDA source, rows come in the order of their lines, and an inlined one comes more than once.
    tables = [
        Kernel(name, sorted({row.address: row for row in rows}.values(), key=lambda row: row.address))
        for name, rows in _tables(text)
        if rows
    ]
    contents = [[row[1:] for row in each.rows] for each in tables]  # ncu may print a table twice
    return [each for at, each in enumerate(tables) if not at or contents[at] != contents[at - 1]]
