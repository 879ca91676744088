"""The calls of a function from the others of its cubin."""

from collections.abc import Sequence
from typing import NamedTuple

from sassview.binary.cubin import symbol_table
from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.model.references import calls
from sassview.model.references.calls import Route

_MOST_CODE = 64 << 10  # bytes of other functions that are disassembled to find their calls


class Caller(NamedTuple):
    """A call from a function of the same cubin."""

    function: Function
    address: int | None  # None where only the cubin's call graph tells of it
    route: Route


def analysed(function: Function) -> Analysis:
    """Apart from the recent analyses, so that a search of many functions does not push those out."""
    return Analysis(function.section, function.disassembler.listing(function.section))


def callers_of(
    analysis: Analysis, neighbours: Sequence[Function], budget: int = _MOST_CODE
) -> list[Caller] | None:
    """Among the functions of its cubin. None where there is no cubin to tell."""
    if analysis.section.kind == "kernel":
        return []  # it is launched
    table, name = analysis.section.unit.symbol_table, analysis.section.name
    if table is None:
        return None
    found = []
    for function in neighbours:
        section = table.by_name[function.name].section if function.name in table.by_name else 0
        patched = (each for each in table.relocations(section).values() if each.kind in symbol_table.CALLS)
        direct = sorted(each.offset for each in patched if table.symbols[each.symbol].name == name)
        if direct and function.name != name:
            found += [Caller(function, each, Route.DIRECT) for each in direct]
        elif function.name == name or name in table.callees.get(function.name, ()):
            if function.name != name and (budget := budget - function.code_bytes) < 0:
                found.append(Caller(function, None, Route.POINTER))
                continue
            other = analysis if function.name == name else analysed(function)
            found += [
                Caller(function, other.listing.addresses[each.row], each.route)
                for each in calls.of(other).values()
                if any(callee.symbol == name for callee in each.callees)
            ]
    return found
