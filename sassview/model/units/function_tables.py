"""Fills in the code sections of many cubins."""

import marshal
from collections.abc import Iterator, Sequence
from itertools import repeat

from sassview.binary import names
from sassview.binary.architecture import Architecture
from sassview.binary.cubin import cubin, table
from sassview.binary.entry import Damage, Problem
from sassview.model.units import every_unit
from sassview.model.units.code_unit import CodeSection, CodeUnit


def install(unit: CodeUnit, line: bytes) -> None:
    """`line` is the unit's `table.of`."""
    unit.new_abi, unit.linked, arch, rows, plain, spills = marshal.loads(line)
    code = map(tuple.__new__, repeat(cubin.Code), rows)
    unit.sections = list(map(CodeSection, repeat(unit), code, repeat(Architecture(*arch)), plain, spills))


def line_of(unit: CodeUnit) -> bytes:
    """What `install` was given."""
    own = unit.sections
    columns = (
        [tuple(each.code) for each in own],
        [each.demangled for each in own],
        [each.spills for each in own],
    )
    return marshal.dumps((unit.new_abi, unit.linked, tuple(own[0].arch), *columns))


def damage(unit: CodeUnit, code: Sequence[Sequence[object]], plain: Sequence[str]) -> list[Problem]:
    """`code` has the fields of each `Code`, of which the last is its damage."""
    if not (damaged := [at for at, each in enumerate(code) if each[-1]]):
        return []
    more = f", and for {len(damaged) - 1:,} more" if damaged[1:] else ""
    return [
        Damage(
            unit.entry.name,
            f"The tables are damaged for {names.printable(names.shorten(plain[damaged[0]], 60))} "
            f"({code[damaged[0]][-1]}){more}, so some figures are unknown. Copy or build the file again.",
        )
    ]


def read(units: Sequence[CodeUnit]) -> Iterator[CodeUnit | Problem]:
    """Yields each unit once it has its sections, or the reason that it cannot be read."""
    for unit, line in every_unit.read(table.of, table.FORMAT, units):
        if isinstance(line, Problem):
            yield line
            continue
        install(unit, line)
        yield from damage(
            unit, [each.code for each in unit.sections], [each.demangled for each in unit.sections]
        )
        yield unit
