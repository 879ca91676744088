"""What a cubin's debug sections say about a function. Where they cannot be read, that is an error."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from sassview.binary import names
from sassview.binary.cubin.info import FRAME
from sassview.binary.debug import register_map
from sassview.binary.debug.debug_sections import (
    PTX_LINES,
    REGISTER_MAP,
    SECTION_SPAN,
    SOURCE_LINES,
    DebugSections,
)
from sassview.errors import InputError, SassviewError, ToolError
from sassview.model.units.code_unit import CodeSection
from sassview.model.units.debug_tables import DebugTables
from sassview.sass.listing import Listing
from sassview.sass.registers import BIT_OF


class Variable(NamedTuple):
    """A variable that is wider than a register has an entry for each of its registers or spill slots."""

    name: str
    rows: range  # it is there after each of these instructions
    register: str | None
    stack_offset: int | None  # from R1 after the prologue
    size: int  # of what is in this place, in bytes
    word: int = 0  # which of its 32-bit parts that is


Level = Literal["full", "lines", "none"]


@contextmanager
def reading(cubin: str) -> Iterator[None]:
    """Turns damage into an error of ours. A tool's failure already is one."""
    try:
        yield
    except SassviewError:
        raise
    except Exception as error:  # pyelftools answers damage with every kind of exception
        detail = f": {names.printable(str(error))[:200]}" if type(error) is ValueError else ""
        raise InputError(
            f"The debug sections of {cubin} are damaged{detail}. Copy or build the file again."
        ) from error


def _tables(section: CodeSection, name: str) -> tuple[DebugTables, int] | None:
    """The tables and the function's address in them, if the cubin has the debug section `name`."""
    tables = section.unit.debug_tables
    return (
        (tables, tables.sections.address(section.code.symbol)) if tables and tables.sections[name] else None
    )


def read_level(section: CodeSection) -> Level:
    """Whether the function was built with -G, with -lineinfo, or with neither."""
    with reading(section.cubin):
        if (found := _tables(section, REGISTER_MAP)) and section.name in found[0].register_spans:
            return "full"
        if (found := _tables(section, SOURCE_LINES)) and found[1] // SECTION_SPAN in found[0].with_lines:
            return "lines"
    return "none"


def level(section: CodeSection) -> Level | None:
    """`read_level` for a result that can do without it: a failure is a warning, and gives None."""
    try:
        return read_level(section)
    except (InputError, ToolError) as error:
        section.unit.warn(str(error))
        return None


def source_stamps(section: CodeSection) -> dict[str, tuple[int, int]]:
    """The modification time and size that the line table records for each source, if it does."""
    with reading(section.cubin):
        if found := _tables(section, SOURCE_LINES):
            from sassview.binary.debug import line_tables

            return line_tables.source_stamps(found[0].programs(SOURCE_LINES), found[1])
    return {}


def ptx_lines(section: CodeSection, listing: Listing) -> tuple[str, list[int]] | None:
    """The PTX that the cubin holds, and each row's line in it: from 1, or 0 where unknown."""
    with reading(section.cubin):
        if found := _tables(section, PTX_LINES):
            from sassview.binary.debug import line_tables

            if table := line_tables.ptx_lines(found[0].sections, found[0].programs(PTX_LINES), found[1]):
                text, by_address = table
                starts, count = sorted(by_address), text.count("\n") + 1
                lines = [0, *(by_address[start] if 0 < by_address[start] <= count else 0 for start in starts)]
                return text, [lines[bisect_right(starts, at)] for at in listing.addresses]
    return None


def ptx_texts(section: CodeSection) -> list[str]:
    """The PTX that the cubin holds. A linked one has a text for each of its inputs."""
    with reading(section.cubin):
        texts = section.unit.debug_tables.sections.ptx_texts() if section.unit.debug_tables else []
        return [each.replace(b"\0", b"\n").decode(errors="replace") for each in texts]


def dwarf(section: CodeSection) -> tuple[DebugSections, int] | None:
    """The sections of a -G build, and the function's address in them. Use them inside `reading`."""
    found = _tables(section, REGISTER_MAP)
    return found and (found[0].sections, found[1])


def read_variables(section: CodeSection, listing: Listing) -> list[Variable]:
    """Where a -G build keeps its source variables, in the order of their first rows."""
    with reading(section.cubin):
        if found := _tables(section, REGISTER_MAP):
            return _joined([variable for variable in _variables(section, listing, *found) if variable.rows])
    return []


def writes_of(variable: Variable, listing: Listing) -> list[int]:
    """The rows that put it into its register. Its range starts at the first of them, or just after."""
    code, rows = listing.instructions, variable.rows
    mask = 1 << BIT_OF[variable.register] if variable.register in BIT_OF else 0
    first = code[rows.start]
    replaces = first.writes & mask and not (first.meaning.copied and first.reads & mask)
    return [row for row in range(max(0, rows.start - (not replaces)), rows.stop) if code[row].writes & mask]


def variables(section: CodeSection, listing: Listing) -> list[Variable]:
    """`read_variables` for a listing, which can do without them: a failure is a warning."""
    try:
        return read_variables(section, listing)
    except (InputError, ToolError) as error:
        section.unit.warn(str(error))
        return []


def _variables(section: CodeSection, listing: Listing, tables: DebugTables, base: int) -> Iterator[Variable]:
    from sassview.binary.debug import dwarf_variables

    sections, addresses = tables.sections, listing.addresses
    spans = tables.register_spans.get(section.name, [])
    homes = register_map.homes(sections[REGISTER_MAP], *spans[0]) if len(spans) == 1 else {}
    frame = sections.figures.get((FRAME, section.code.symbol))

    def rows(start: int, end: int) -> range:
        return range(bisect_left(addresses, start), bisect_left(addresses, end))

    for name, size, start, end, ptx_register, offset in dwarf_variables.locations(sections, base):
        name = names.printable(name)
        if offset is not None and frame is not None and 0 <= frame + offset <= frame - size:
            yield Variable(name, rows(start, end), None, frame + offset, size)
        for home in homes.get(ptx_register or "", ()):
            if (left := size - 4 * home.part) > 0:
                held, scope = _intact(listing, home, rows(home.start, home.end)), rows(start, end)
                both = range(max(held.start, scope.start), min(held.stop, scope.stop))
                yield Variable(name, both, home.register, home.stack_offset, min(4, left), home.part)


def _intact(listing: Listing, home: register_map.Home, rows: range) -> range:
    """The rows until the place is next written: around spills, ptxas's table names reused places."""
    mask = 1 << BIT_OF[home.register] if home.register in BIT_OF else 0
    slot = None if home.stack_offset is None else f"[R1+{home.stack_offset:#x}]".replace("+0x0]", "]")
    for row in rows[1:]:
        instruction = listing.instructions[row]
        idle = instruction.writes & mask and instruction.opcode == "MOV" and len({*instruction.operands}) == 1
        if (instruction.writes & mask and not idle) or (
            instruction.opcode == "STL" and slot in instruction.operands
        ):
            return range(rows.start, row)
    return rows


def _joined(pieces: list[Variable]) -> list[Variable]:
    """Merges the adjacent ranges of a variable in one place."""
    joined: list[Variable] = []
    latest: dict[tuple[object, ...], int] = {}
    for piece in sorted(pieces, key=lambda piece: piece.rows.start):
        key = piece.name, piece.register, piece.stack_offset, piece.size, piece.word
        if key in latest and piece.rows.start <= (rows := joined[latest[key]].rows).stop:
            joined[latest[key]] = piece._replace(rows=range(rows.start, max(rows.stop, piece.rows.stop)))
        else:
            latest[key] = len(joined)
            joined.append(piece)
    return joined
