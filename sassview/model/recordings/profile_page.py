"""The profile in a source page that was saved as CSV."""

import re
from collections.abc import Sequence
from contextlib import suppress

from sassview.binary.recordings.report_file import ProfiledLaunch
from sassview.errors import InputError
from sassview.model.function import Function
from sassview.model.recordings.profile import COLUMNS, Counts, Profile, stall_reason
from sassview.sass.text import nsight_counts, nsight_csv
from sassview.sass.text.pasted import STACK_POINTER_LOAD

_TITLES = {name: [nsight_csv.key(each) for each in titles] for name, titles in COLUMNS.items()}
_PROLOGUE = 16  # instructions


class Page(Profile):
    """The source page, saved as CSV. It has a table for each function of each launch, and no times."""

    def __init__(self, tables: Sequence[nsight_csv.Kernel]) -> None:
        self._tables, self._by_launch = tables, list[list[int]]()
        for at, table in enumerate(tables):
            if not (at and _is_callee(table)):
                self._by_launch.append([])
            self._by_launch[-1].append(at)
        titles = {each for table in tables for each in table.rows[0].metrics if _is_count(each)}
        self._mark = nsight_counts.decimal_mark(
            {row.metrics.get(title, "") for table in tables for row in table.rows for title in titles}
        )
        self.launches = [self._launch(number) for number in range(len(self._by_launch))]

    def _column(self, launch: int, titles: Sequence[str]) -> dict[int, int] | None:
        """From the first of these columns that has whole counts. None if the page has none of them."""
        rows, first_error = [row for at in self._by_launch[launch] for row in self._tables[at].rows], None
        for title in titles:
            if nsight_counts.is_recorded(rows, title):
                try:
                    return nsight_counts.column(rows, title, self._mark)
                except InputError as error:
                    first_error = first_error or error
        if first_error:
            raise first_error
        return None

    def _launch(self, number: int) -> ProfiledLaunch:
        name, samples = _name(self._tables[self._by_launch[number][0]]), None
        with suppress(InputError):  # `counts` says why, and the code can still be read
            self._require_whole(number)
            if column := self._column(number, _TITLES["samples"]):
                samples = sum(column.values())
        return ProfiledLaunch(number, name, name, None, None, None, samples)

    def _require_whole(self, launch: int) -> None:
        """Shares of a part of the samples would be wrong."""
        for table in (self._tables[at] for at in self._by_launch[launch]):
            if table.ends_early:
                raise nsight_csv.cut_short(max(row.line for row in table.rows))
            if table is self._tables[self._by_launch[launch][0]] and table.starts_late:
                raise InputError(
                    f"The page leaves out the instructions before line {table.rows[0].line:,}. "
                    "Copy or export all of it again."
                )
            if row := table.gap:
                raise InputError(
                    f"The page leaves out the instructions after line {row.line:,}, so it is filtered or cut "
                    "short. Export it again, with all rows shown."
                )

    def counts(self, launch: ProfiledLaunch) -> Counts:
        self._require_whole(launch.id)
        tables = [self._tables[at] for at in self._by_launch[launch.id]]
        stalls = {
            stall_reason(title): title
            for each in tables
            for title in each.rows[0].metrics
            if stall_reason(title)
        }
        wanted = {COLUMNS[name][0]: titles for name, titles in _TITLES.items()}
        columns = {
            name: column
            for name, titles in (wanted | {each: [each] for each in stalls.values()}).items()
            if (column := self._column(launch.id, titles)) is not None
        }
        samples = columns.get(COLUMNS["samples"][0])
        for row in (row for each in tables for row in each.rows):
            if samples and samples[row.address] < sum(
                columns[each][row.address] for each in stalls.values() if each in columns
            ):
                raise InputError(
                    f"Line {row.line:,} has fewer samples than its stall reasons add up to. "
                    "Export the page again."
                )
        return Counts(columns, {_name(each): each.rows[0].address for each in tables})

    def code(self, launch: ProfiledLaunch, functions: Sequence[Function]) -> list[Function]:
        if len(functions) != len(self._tables):
            raise InputError(
                "The tables of this page are not whole functions. Export it again, with all rows shown."
            )
        return [functions[at] for at in self._by_launch[launch.id]]


def _name(table: nsight_csv.Kernel) -> str:
    return " ".join(table.name.split()) or "listing"


def _is_callee(table: nsight_csv.Kernel) -> bool:
    """A kernel loads the stack pointer, though not always first, and it exits."""
    return not any(STACK_POINTER_LOAD.search(row.source) for row in table.rows[:_PROLOGUE]) and any(
        re.search(r"\bRET\b", row.source) for row in table.rows
    )


def _is_count(title: str) -> bool:
    return bool(stall_reason(title)) or any(title in titles for titles in _TITLES.values())


def page_of(text: str) -> Page | None:
    """None unless the text is a source page with counts."""
    tables = nsight_csv.kernels(text) if nsight_csv.delimiter(text) else []
    if not (tables and any(map(_is_count, tables[0].rows[0].metrics))):
        return None
    *others, last = sorted(tables[-1].rows)
    if others and len(last.metrics) < min(len(each.metrics) for each in others):
        raise nsight_csv.cut_short(last.line)
    return Page(tables)
