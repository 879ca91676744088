"""`sassview list`"""

import csv
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from sassview.binary.entry import Problem
from sassview.binary.names import printable
from sassview.cli import choice, console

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
    from sassview.model.units import function_columns
    from sassview.model.units.code_unit import COLUMNS

    if as_csv and as_json:
        raise typer.BadParameter("choose one of --csv and --json")
    column = query.column(sort) if sort else None
    query.matching([], where)  # a bad condition is refused before a large file is read
    columns, uses, unread = function_columns.Columns(), function_columns.Columns(), list[Problem]()
    with choice.open_file(file, arch, flags, raw, base) as binary:
        if not (function is not None or index is not None or cubin or where or sort):
            with console.progress_bar("Listing") as show:
                columns = binary.columns(arch, show)
        if not columns:
            functions, (counts, unread) = choice.Choice(function, index, arch, cubin).filtered(
                binary, where, sort or ""
            )
            if column:
                descending = column in query.FIGURES or column.startswith("op=")
                functions = query.ordered(functions, column, descending=descending, counts=counts)
            columns = function_columns.of_sections([each.section for each in functions])
            uses = {
                opcode: [counted.get(each, 0) for each in functions] for opcode, counted in counts.items()
            }
    choice.report(problems := [*binary.problems, *unread])
    dynamic = {name: cells for name, cells in columns.items() if name not in COLUMNS}
    if not (as_json or as_csv):
        after = _TABLE.index("shared") + 1
        console.print_columns(
            uses | {name: columns[name] for name in (*_TABLE[:after], *dynamic, *_TABLE[after:])}
        )
        return
    columns["arch"] = [each.if_known for each in columns["arch"]]
    own = [columns[name] for name in COLUMNS]
    if as_csv:
        cells = zip(*(map(_spreadsheet_text, each) for each in own), *uses.values(), strict=True)
        csv.writer(sys.stdout, lineterminator="\n").writerows([(*COLUMNS, *uses), *cells])
        return
    opcodes = [dict(zip(uses, each, strict=True)) for each in zip(*uses.values(), strict=True)]
    columns = dict(zip(COLUMNS, own, strict=True)) | ({"opcodes": opcodes} if uses else {}) | dynamic
    rows = [dict(zip(columns, each, strict=True)) for each in zip(*columns.values(), strict=True)]
    console.print_json({"functions": rows, "problems": list(map(asdict, problems))})
