"""`sassview list`"""

import csv
import sys
from dataclasses import asdict
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated

import typer

from sassview.binary.names import printable
from sassview.cli import choice, console

if TYPE_CHECKING:
    from sassview.model.function import Function

_TABLE = (
    "arch",
    "kind",
    "registers",
    "shared",
    "stack",
    "spills",
    "instructions",
    "code_bytes",
    "index",
    "cubin",
    "demangled",
)


def _spreadsheet_text(value: object) -> object:
    """A spreadsheet would run a name that starts like a formula."""
    if not isinstance(value, str):
        return value
    return f"'{printable(value)}" if value.lstrip().startswith(("=", "+", "-", "@")) else printable(value)


def command(
    file: choice.File,
    function: choice.Name = None,
    index: choice.Index = None,
    arch: choice.Arch = None,
    cubin: choice.Cubin = None,
    raw: choice.Raw = None,
    base: choice.Base = 0,
    flags: choice.Flags = "",
    sort: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="A column, or op=OPCODE: figures largest first, text from A."),
    ] = None,
    where: choice.Where = "",
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: choice.Json = False,
) -> None:
    """List the functions and their resources."""
    from sassview.features.search import query
    from sassview.model.units.code_unit import COLUMNS

    if as_csv and as_json:
        raise typer.BadParameter("choose one of --csv and --json")
    column = query.column(sort) if sort else None
    query.matching([], where)  # a bad condition is refused before a large file is read
    with choice.open_file(file, arch, flags, raw, base) as binary:
        functions, (counts, unread) = choice.Choice(function, index, arch, cubin).filtered(
            binary, where, sort or ""
        )
    if column:
        descending = column in query.FIGURES or column.startswith("op=")
        functions = query.ordered(functions, column, descending=descending, counts=counts)
    problems = [*binary.problems, *unread]
    choice.report(problems)

    def uses(each: "Function") -> dict[str, int]:
        return {opcode: counted.get(each, 0) for opcode, counted in counts.items()}

    dynamic = ["dynamic_shared"] * any(f.section.triton for f in functions)
    if as_json:
        rows = [f.to_dict() | {"opcodes": uses(f)} if counts else f.to_dict() for f in functions]
        for row, each in zip(rows, functions, strict=True) if dynamic else ():
            row["dynamic_shared"] = each.section.dynamic_shared
        console.print_json({"functions": rows, "problems": list(map(asdict, problems))})
    elif as_csv:
        cells = ([*map(_spreadsheet_text, f.to_dict().values()), *uses(f).values()] for f in functions)
        csv.writer(sys.stdout, lineterminator="\n").writerows([(*COLUMNS, *counts), *cells])
    else:
        after = _TABLE.index("shared") + 1
        titles = (*_TABLE[:after], *dynamic, *_TABLE[after:])
        read = attrgetter(*titles)
        lines = ((*uses(f).values(), *read(f.section)) if counts else read(f.section) for f in functions)
        console.print_table((*counts, *titles), lines)
