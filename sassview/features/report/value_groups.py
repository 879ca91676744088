"""The live registers of a row, in a few groups that say what they hold."""

from dataclasses import dataclass, field

import numpy as np

from sassview.analysis.kinds import Kind
from sassview.analysis.schedule import waits
from sassview.model.analysis import Analysis
from sassview.model.naming import given, subjects
from sassview.model.pseudo import kept
from sassview.model.pseudo.code import Code
from sassview.sass.listing import Location

MOST_GROUPS, _MOST_NAMES = 20, 3
_MOST_WRITES, _VALUES = 4, (subjects.Kind.VALUE, subjects.Kind.INPUT)
_MOST_ROWS_TO_FOLLOW = 8000  # in more, finding all writes of every live register takes a second
_PLAIN = {
    Kind.ENTERING: "value[s] from the caller",
    Kind.COUNTER: "loop counter[s]",
    Kind.HELD: "held through the loop",
    Kind.ADDRESS: "address[es]",
    Kind.STACK_POINTER: "stack pointer",
}


@dataclass
class Group:
    """Registers that hold the same sort of value."""

    kind: Kind
    what: str  # with its plural ending in brackets
    row: int | None  # an instruction that makes or uses them
    source: Location | None
    lanes: list[int]  # which are the registers' numbers too
    names: list[str] = field(default_factory=list)  # those from the user and from the function's files

    @property
    def label(self) -> str:
        head, _, rest = self.what.partition("[")
        ending, _, tail = rest.partition("]")
        names = ", ".join(self.names[:_MOST_NAMES]) + (", …" if self.names[_MOST_NAMES:] else "")
        return f"{len(self.lanes)} {head}{ending if self.lanes[1:] else ''}{tail}" + (
            f": {names}" if names else ""
        )

    @property
    def key(self) -> object:
        return self.what, self.source

    @property
    def registers(self) -> list[str]:
        return [f"R{lane}" for lane in self.lanes]


def _group(analysis: Analysis, kind: Kind, cause: int, variable: str | None) -> Group:
    if kind in _PLAIN and (not variable or kind in (Kind.HELD, Kind.STACK_POINTER)):
        return Group(kind, _PLAIN[kind], None, None, [])
    instruction, line = analysis.listing.instructions[cause], analysis.listing.own_line(cause)
    first = analysis.listing.own_line(0)
    place = line and (f"line {line.line}" if first is None or line.file == first.file else line.short)
    at = f" at {place}" if place else ""
    if kind in (Kind.ACCUMULATOR, Kind.TILE):
        noun = "accumulator" if kind is Kind.ACCUMULATOR else "tile operand"
        what = f"{noun}[s] of the {instruction.opcode}{at}"
    elif variable:
        what = f"register[s] of {variable}"
    elif kind is Kind.LOADED:
        origin = "reload of a spill" if instruction.spill else waits.kind_of(instruction)
        what = f"value[s] from the {origin}{at}"
    else:
        what = f"result[s] of {place or instruction.opcode}"
    return Group(kind, what, cause, line, [])


def _join_products(analysis: Analysis, kind: Kind, members: dict[int, Group]) -> None:
    """Products that write the same registers work on one accumulator, though they stand on several lines."""
    found: list[tuple[int, set[object], list[int]]] = []
    for lane, group in members.items():
        if group.kind is kind and group.row is not None:
            held, titles, lanes = analysis.listing.instructions[group.row].writes, {group.key}, [lane]
            for other in [each for each in found if each[0] & held or each[1] & titles]:
                found.remove(other)
                held, titles, lanes = held | other[0], titles | other[1], lanes + other[2]
            found.append((held, titles, lanes))
    for _, _, lanes in found:
        members.update(dict.fromkeys(lanes, min((members[each] for each in lanes), key=lambda e: e.row or 0)))


def _add_names(code: Code, row: int, causes: list[int], groups: list[Group]) -> None:
    """The user's come first. Roles are left out, since the group itself tells the role."""
    analysis, suggested = code.analysis, given.suggested(code.analysis)
    named = {each.part + word for each in code.chosen if each.kind in _VALUES for word in (0, 1)}
    for group in groups:
        own, other = list[str](), list[str]()
        for lane in group.lanes:
            source = not analysis.life_ranges.writes[row] >> lane & 1
            if lane in named and (subject := code.value(row, lane, source=source).subject) in code.chosen:
                own.append(code.chosen[subject])
            elif suggested and not analysis.variables and group.kind is not Kind.STACK_POINTER:
                is_small = len(analysis.listing) < _MOST_ROWS_TO_FOLLOW
                writes = (
                    analysis.dataflow.after(row, lane).writes[-_MOST_WRITES:] if is_small else (causes[lane],)
                )
                said = {each.name for at in writes if (each := suggested.get((at, lane)))}
                other += said if len(said) == 1 else ()
        group.names = list(dict.fromkeys(own + other))


def at(analysis: Analysis, row: int, code: Code | None = None) -> list[Group]:
    """The largest first. Each general register that the row marks is in exactly one.

    Without `code`, the names are the stored ones.
    """
    cells = analysis.lanes.cells[row : row + 1, : len(analysis.lanes.groups[0].lanes)]
    kinds, causes = analysis.kinds.at(np.array([row]), cells)
    variables = {each.register: each.name for each in analysis.variables if row in each.rows}
    groups: dict[object, Group] = {}
    members = {
        lane: _group(analysis, Kind(kinds[0, lane]), int(causes[0, lane]), variables.get(f"R{lane}"))
        for lane in np.flatnonzero(cells[0]).tolist()
    }
    for kind in (Kind.ACCUMULATOR, Kind.TILE):
        _join_products(analysis, kind, members)
    for lane, group in members.items():
        groups.setdefault(group.key, group).lanes.append(lane)
    found = sorted(groups.values(), key=lambda group: (group.kind is Kind.STACK_POINTER, -len(group.lanes)))
    if found[MOST_GROUPS:]:
        rest = sorted(lane for group in found[MOST_GROUPS - 1 :] for lane in group.lanes)
        found[MOST_GROUPS - 1 :] = [Group(Kind.RESULT, "other value[s]", None, None, rest)]
    _add_names(code or kept.code(analysis), row, causes[0].tolist(), found)
    return found
