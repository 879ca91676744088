"""Listings written by hand, with no tool in between."""

from pathlib import Path

from sassview.binary.architecture import Architecture
from sassview.binary.cubin.cubin import Code
from sassview.binary.entry import Entry, Kind
from sassview.binary.span import Span
from sassview.model.analysis import Analysis
from sassview.model.study import Study
from sassview.model.units.code_unit import CodeSection, CodeUnit
from sassview.model.units.workspace import Workspace
from sassview.sass import registers
from sassview.sass.text import parser

WORKSPACE = Workspace()  # shared, so that Graphviz starts once


def control(stall=1, write=7, read=7, wait=()):
    """The 16 bytes of an instruction of which only the control bits are set."""
    group = stall | 1 << 4 | write << 5 | read << 8 | sum(1 << number for number in wait) << 11
    return (group << 105).to_bytes(16, "little")


def listing(source, sm=90, kernel=True, controls=None):
    """A line is a label or an instruction. `controls` maps a row to the keywords of `control`."""
    lines, rows = [], 0
    for line in filter(None, map(str.strip, source.splitlines())):
        lines.append(line if line.endswith(":") else f"  /*{16 * rows:04x}*/ {line} ;")
        rows += not line.endswith(":")
    code = b"" if controls is None else b"".join(control(**controls.get(row, {})) for row in range(rows))
    return parser.parse("\n".join(lines), sm, kernel=kernel, code=code, renumber=False)


def analyse(source, **options):
    code = listing(source, **options)
    arch, size = Architecture(code.sm), 16 * len(code)
    unit = CodeUnit(Entry(Kind.LISTING, arch, Span.of(Path(__file__)), size, name="f.sass"), WORKSPACE)
    section = CodeSection(unit, Code("f", 0, code.kernel, 0, 0, None, 0, size), arch, "f")
    return Analysis(section, code)


def study(source, **options):
    return Study.of(analyse(source, **options))


def spelled(mask):
    return " ".join(registers.names(mask))
