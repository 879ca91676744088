"""Warp roles: USETMAXREG gives the code that follows it a register budget of its own."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sassview.analysis.flow.control_flow import ControlFlow, reachable
from sassview.sass.listing import Listing

_FEWEST_ROWS = 32  # of a role; fewer are an early exit


class Role(NamedTuple):
    """The code that runs under one register budget, and its peak of live registers."""

    budget: int
    entry: (
        int  # its first USETMAXREG, or its first row if it keeps its budget; 0 for the code before any role
    )
    peak: int
    peak_row: int


@dataclass(frozen=True)
class Roles:
    """The register budgets of a warp-specialised kernel."""

    budgets: Sequence[int]  # by row; code that several roles run has the smallest of theirs
    roles: Sequence[Role]  # one for each budget, in the order of the listing


def _kept_from(flow: ControlFlow, budgets: Sequence[int], changes: Collection[int]) -> int:
    """Where the warps that keep the registers of the launch go their own way; 0 if there are none."""
    before = set[int]().union(*(reachable(flow.block_at(row), flow.predecessors) for row in changes))
    own = [each for each in flow.routines[0].blocks - before if budgets[flow.blocks[each][-1]] == budgets[0]]
    return flow.blocks[min(own)].start if sum(len(flow.blocks[each]) for each in own) >= _FEWEST_ROWS else 0


def find(listing: Listing, flow: ControlFlow, pressure: Sequence[int], allocated: int) -> Roles | None:
    """None for a function that keeps the registers it is launched with."""
    setters = (each for each in set(listing.instructions) if each.opcode == "USETMAXREG")
    numbers = {each: number for each in setters if (number := each.form().immediate(-1)) is not None}
    if not numbers:
        return None
    changes = {row: numbers[i] for row, i in enumerate(listing.instructions) if i in numbers}
    launched = allocated or max(numbers.values())
    budgets, entering, pending = [launched] * len(listing), {0: launched}, [0]
    while pending:
        number = pending.pop()
        budget = entering[number]
        for row in flow.blocks[number]:
            # A guarded USETMAXREG counts too, because the code after it is compiled for its budget.
            budgets[row] = budget = changes.get(row, budget)
        for other in (*flow.successors[number], *([flow.calls[number]] if number in flow.calls else ())):
            if budget < entering.get(other, budget + 1):
                entering[other] = budget
                pending.append(other)
    peaks: dict[int, int] = {}
    for row, budget in enumerate(budgets):
        if pressure[row] > pressure[peaks.setdefault(budget, row)]:
            peaks[budget] = row
    entries = {budget: row for row, budget in reversed(changes.items())} | {
        budgets[0]: _kept_from(flow, budgets, changes)
    }
    roles = [Role(budget, entries.get(budget, 0), pressure[row], row) for budget, row in peaks.items()]
    return Roles(budgets, sorted(roles, key=lambda role: role.entry))


def set_by_code(found: Roles) -> list[Role]:
    """The roles, without the code that runs before the first USETMAXREG."""
    return [role for role in found.roles if role.entry or not found.roles[1:]]


def in_words(found: Roles) -> str:
    """Each role's budget and peak, as a sentence."""
    budgets = [f"{role.budget} (peak {role.peak})" for role in set_by_code(found)]
    return f"setmaxnreg gives each role of warps its own budget of registers: {', '.join(budgets)}."
