"""A list of functions as columns. A library's is made from its tables, with no object for each function."""

import marshal
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

from sassview.binary.architecture import Architecture
from sassview.binary.cubin import table
from sassview.binary.cubin.cubin import Code
from sassview.binary.entry import Problem
from sassview.model.units import every_unit, function_tables
from sassview.model.units.code_unit import COLUMNS, CodeSection, CodeUnit, instructions_in

Columns = dict[str, list[Any]]


def of_sections(sections: Sequence[CodeSection]) -> Columns:
    dynamic = ["dynamic_shared"] * any(each.triton for each in sections)
    return {name: list(map(attrgetter(name), sections)) for name in (*COLUMNS, *dynamic)}


def of_cubins(
    units: Sequence[CodeUnit], progress: Callable[[float], object]
) -> tuple[Columns, list[Problem]]:
    """Equal to `of_sections`, for cubins that are not Triton's."""
    tables, problems = dict[CodeUnit, Any](), list[Problem]()
    total, done = sum(unit.entry.size for unit in units) or 1, 0
    for unit, line in every_unit.read(table.of, table.FORMAT, units):
        progress((done := done + unit.entry.size) / total)
        if isinstance(line, Problem):
            problems.append(line)
        else:
            tables[unit] = _, _, _, rows, plain, _ = marshal.loads(line)
            problems += function_tables.damage(unit, rows, plain)
    ordered = [(unit.entry, *tables[unit][2:]) for unit in units if unit in tables and tables[unit][3]]
    if not ordered:
        return {}, problems
    entries, archs, rows, plain, spills = zip(*ordered, strict=True)
    code = dict(zip(Code._fields, map(list, zip(*chain.from_iterable(rows), strict=True)), strict=True))

    def for_each_function(values: Iterable[Any]) -> list[Any]:
        return list(chain.from_iterable(map(repeat, values, map(len, rows))))

    arch = for_each_function(map(Architecture._make, archs))
    return {
        "name": code["name"],
        "demangled": list(chain.from_iterable(plain)),
        "kind": ["kernel" if each else "device" for each in code["kernel"]],
        "cubin": for_each_function(each.name for each in entries),
        "arch": arch,
        "index": code["symbol"],
        "registers": [each or None for each in code["registers"]],
        "shared": code["shared"],
        "stack": code["stack"],
        "code_bytes": code["size"],
        "member": for_each_function(each.member or None for each in entries),
        "spills": list(chain.from_iterable(spills)),
        "instructions": list(map(instructions_in, code["size"], arch)),
    }, problems
