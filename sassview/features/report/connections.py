"""A function's callers, callees, barriers and roles, for `report`."""

from collections.abc import Iterator, Sequence
from typing import Any

from sassview.analysis.registers import roles as budgets
from sassview.analysis.synchronisation.duties import Duty
from sassview.analysis.synchronisation.links import Kind, Link
from sassview.analysis.synchronisation.roles import Role
from sassview.features.references import words
from sassview.model.analysis import Analysis
from sassview.model.callers import callers_of
from sassview.model.function import Function
from sassview.model.references import calls, data, synchronisation
from sassview.model.references.calls import Route

_SHOWN, _ADDRESSES = 12, 4


def _rows(analysis: Analysis, role: Role) -> list[int]:
    return [row for block in sorted(role.blocks) for row in analysis.flow.blocks[block]] or [role.entry]


def peak_row(analysis: Analysis, role: Role) -> int:
    return max(_rows(analysis, role), key=analysis.life_ranges.pressure.__getitem__)


def budget(analysis: Analysis, role: Role) -> int | None:
    if not analysis.roles:
        return analysis.section.registers
    if role.blocks:
        rows = _rows(analysis, role)
        return analysis.roles.budgets[
            rows[len(rows) // 2] if role.duty is Duty.IDLE else peak_row(analysis, role)
        ]
    return analysis.roles.budgets[analysis.flow.blocks[analysis.flow.block_at(role.entry)][-1]]


def _role(analysis: Analysis, role: Role) -> dict[str, Any]:
    return {
        "name": role.duty.value,
        "warps": words.warp_numbers(role),
        "address": analysis.listing.addresses[role.entry],
    }


def _roles(analysis: Analysis) -> Iterator[dict[str, Any]]:
    """One for each budget of registers that the code sets, or else one for each role."""
    found, pressure = synchronisation.of(analysis).roles, analysis.life_ranges.pressure
    if not analysis.roles:
        for role in found:
            own = _role(analysis, role)
            yield {
                "budget": budget(analysis, role),
                "peak": pressure[peak_row(analysis, role)],
                **own,
                "parts": [own],
            }
        return
    for each in budgets.set_by_code(analysis.roles):
        parts = [role for role in found if budget(analysis, role) == each.budget]
        working = [role.duty.value for role in parts if role.duty is not Duty.IDLE]
        warps = [words.warp_numbers(role) for role in parts]
        yield {
            "budget": each.budget,
            "peak": each.peak,
            "name": ", ".join(dict.fromkeys(working)) or (Duty.IDLE if parts else Duty.OTHER).value,
            "warps": sorted({warp for own in warps for warp in own or ()})
            if parts and None not in warps
            else None,
            "address": analysis.listing.addresses[each.entry],
            "parts": [_role(analysis, role) for role in parts],
        }


def _link(analysis: Analysis, link: Link) -> dict[str, Any]:
    def addresses(rows: Sequence[int]) -> list[int]:
        return [analysis.listing.addresses[row] for row in rows]

    return {
        "kind": link.kind.value,
        "waits": addresses(link.waits),
        "arrivals": addresses(link.arrivals) or None,
        "setup": addresses(link.setup),
        "possible": addresses(link.possible),
        "places": list(link.places) or None,
        "note": words.doubt(link) or None,
    }


def as_json(analysis: Analysis, neighbours: Sequence[Function]) -> dict[str, Any]:
    callers, addresses, found = (
        callers_of(analysis, neighbours),
        analysis.listing.addresses,
        synchronisation.of(analysis),
    )
    return {
        "roles": list(_roles(analysis)),
        "callers": None
        if callers is None
        else [
            {"function": each.function.name, "address": each.address, "route": each.route.name.lower()}
            for each in callers
        ],
        "callees": [
            {
                "function": callee and callee.symbol,
                "address": addresses[call.row],
                "route": call.route.name.lower(),
            }
            for call in calls.of(analysis).values()
            for callee in call.callees or [None]
        ],
        "barriers": [_link(analysis, each) for each in found.links if each.kind is not Kind.TENSOR],
        "tensor_reads": [_link(analysis, each) for each in found.links if each.kind is Kind.TENSOR],
    }


def _places(analysis: Analysis, rows: Sequence[int]) -> str:
    more = f" and {len(rows) - _ADDRESSES:,} more" if rows[_ADDRESSES:] else ""
    return " ".join(map(analysis.listing.address_text, rows[:_ADDRESSES])) + more


def _section(title: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield f"\n{title}: {len(lines):,}" + (
            f", of which these are the first {_SHOWN}" if lines[_SHOWN:] else ""
        )
        yield from (f"  {each}" for each in lines[:_SHOWN])


def _waits(analysis: Analysis, link: Link) -> str:
    waiting, arriving = (", ".join(words.roles_at(analysis, rows)) for rows in (link.waits, link.arrivals))
    first = f"{words.link(link)}: {_places(analysis, link.waits)}" + f" [{waiting}]" * bool(waiting)
    if not link.arrivals:
        return f"{first}\n      {words.doubt(link)}"
    if link.arrivals == link.waits:
        return first
    verb = "filled" if link.kind is Kind.TENSOR else "released"
    return f"{first}\n      {verb} by {_places(analysis, link.arrivals)}" + f" [{arriving}]" * bool(arriving)


def lines(analysis: Analysis, neighbours: Sequence[Function]) -> Iterator[str]:
    found, pressure = synchronisation.of(analysis), analysis.life_ranges.pressure
    roles = [
        f"{each.duty}: {words.warps(analysis, each)}, from {analysis.listing.address_text(each.entry)}"
        + f", peak {pressure[peak_row(analysis, each)]} of {budget(analysis, each) or 'unknown'} registers"
        * (each.duty is not Duty.IDLE)
        for each in found.roles
    ]
    yield from _section("Roles", roles)
    yield from _section("Waits", [_waits(analysis, each) for each in found.links])
    callers = [
        f"{data.title(each.function.name)}{'' if each.address is None else f'+{each.address:#x}'}"
        + " (maybe)" * (each.route is not Route.DIRECT)
        for each in callers_of(analysis, neighbours) or ()
    ]
    yield from _section("Callers", callers)
    by_callee: dict[tuple[str, str], list[int]] = {}
    for row, call in calls.of(analysis).items():
        for name in [data.title(each.symbol) for each in call.callees] or ["unknown"]:
            by_callee.setdefault((name, words.route(call)), []).append(row)
    callees = [
        f"{name}: {_places(analysis, rows)}" + f" ({how})" * bool(how)
        for (name, how), rows in by_callee.items()
    ]
    yield from _section("Callees", callees)
