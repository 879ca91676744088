"""Holds a function's loops against a limit of cycles, for a gate that must not pass on a lower bound."""

from typing import NamedTuple

from sassview.analysis.flow import slow_paths
from sassview.analysis.flow.purposes import Purpose
from sassview.analysis.memory import counting
from sassview.analysis.timing import iteration
from sassview.binary.cubin import call_graph
from sassview.errors import InputError, SelectionError
from sassview.model.analysis import Analysis
from sassview.model.estimates import memory, simulation, timing
from sassview.model.estimates.timing import LoopTiming
from sassview.model.study import Study
from sassview.sass.semantics.entry import Category

_LANES = 32
_ADDRESSED = (Category.GLOBAL, Category.SHARED, Category.LOCAL, Category.CONSTANT)


class Judged(NamedTuple):
    """The most cycles of any loop, or None with the reason why they cannot be held against the limit."""

    cycles: int | None
    reason: str = ""


def _unseen_code(analysis: Analysis) -> str:
    """Why there may be loops that the listing does not show."""
    listing, flow = analysis.listing, analysis.flow
    if flow.unknown_jumps:
        row = flow.blocks[min(flow.unknown_jumps)][-1]
        return f"Where the code goes from {listing.address_text(row)} is not known, so loops may be missing."
    others = (row for row in flow.abi_calls if flow.block_at(row) not in analysis.slow_blocks)
    calls, section = (
        [row for row in others if not slow_paths.division(listing.instructions[row])],
        analysis.section,
    )
    if section.unit.is_cubin:  # a gate judges the callees that have a name by themselves
        calls = [row for row in calls if not listing.instructions[row].targets]
        # The driver's functions, such as vprintf, are called through a register too, by absolute address.
        # The call graph records the other absolute calls through a pointer, but no relative one.
        callers = call_graph.pointer_callers(section.unit.cubin()) if calls else None
        if callers is not None and section.code.name not in callers:
            calls = [row for row in calls if "ABS" not in listing.instructions[row].modifiers]
    return f"The loops of what is called at {listing.address_text(calls[0])} cannot be seen." if calls else ""


def _unbounded(found: LoopTiming) -> str:
    """Why an iteration may take any time at all."""
    listing, flow, gpu = found.analysis.listing, found.analysis.flow, found.gpu
    blocks, name = (
        found.named.loop.blocks - found.analysis.slow_blocks,
        f"The loop at {listing.address_text(found.named.row)}",
    )
    if inner := [each for each in found.inner_loops if each.works or each.polls]:
        first = next((each for each in inner if each.purpose is not Purpose.SPIN), inner[0])
        what = "a wait" if first.purpose is Purpose.SPIN else "a loop"
        return f"{name} has {what} in it, at {listing.address_text(first.row)}, whose trips are not known."
    if found.named.polls and found.named.purpose is not Purpose.RETRY:
        return f"{name} has a wait in it, at its start, whose trips are not known."
    calling = {*flow.calls, *map(flow.block_at, flow.abi_calls)}
    if not calling.isdisjoint(blocks):
        return f"{name} makes a call, whose time is not known."
    code = {listing.instructions[row] for block in blocks for row in flow.blocks[block]}
    if lacking := sorted({each.opcode for each in code if gpu.figures_of(each.mnemonic) is None}):
        return f"{name} has {', '.join(lacking)}, whose time is not known."
    if any("TRYWAIT" in each.modifiers for each in code):
        return f"{name} waits at a barrier, for a time that is not known."
    return ""


def _worst_passes(study: Study, rows: list[int]) -> dict[int, float]:
    """For each access whose cost is not known, the most that it can take."""
    code, costs = study.listing.instructions, memory.unless_provisional(study)
    worst = dict[int, float]()
    for cost in costs:
        access = cost.access
        if cost.transactions is None and access.row in rows:
            most = access.bounds.high if access.bounds else _LANES
            worst[access.row] = max(worst.get(access.row, 1), most * access.rule.unit / counting.LINE)
    if study.is_provisional:
        worst = {row: _LANES for row in rows if code[row].category in _ADDRESSED}
    return worst


def _at_most(found: LoopTiming) -> tuple[int, str]:
    """With every arm of every branch, and the worst order of unknown addresses. Says which it took."""
    analysis, study = found.analysis, found.study
    usual = [step.row for step in found.estimate.steps]
    every = iteration.every_row(analysis.flow, found.named.loop, analysis.slow_blocks)
    branches = not set(every) <= set(usual)
    worst = _worst_passes(study, every)
    if not branches and not worst:
        return round(found.cycles), ""
    known = simulation.known_passes_by_row(study)
    passes = known | {row: max(most, known.get(row, 1)) for row, most in worst.items()}
    estimate, _ = simulation.simulate(study, every if branches else usual, passes)
    open_points = ["the arms that its warps take"] * branches + [
        f"the addresses at {analysis.listing.address_text(row)}" for row in sorted(worst)[:1]
    ]
    return round(max(found.cycles, estimate.cycles)), " and by ".join(open_points)


def longest_iteration(study: Study, limit: int) -> Judged:
    """Of any loop but a wait. A lower bound is returned only if it is already over the limit."""
    analysis = study.analysis
    working = [each for each in analysis.loops.values() if each.works]
    try:
        loops = [timing.of(study, each) for each in working]
    except (InputError, SelectionError) as error:
        return Judged(None, str(error))
    if loops and simulation.resident(study).source is simulation.WarpsFrom.NO_FIT:
        return Judged(None, "No block of this launch fits a multiprocessor. Give the one that it runs with.")
    longest = max((round(each.cycles) for each in loops), default=0)
    if longest > limit:
        return Judged(longest)
    if reason := next(filter(None, (_unbounded(each) for each in loops)), _unseen_code(analysis)):
        return Judged(None, reason)
    for each in loops:
        most, open_points = _at_most(each)
        if most > limit:
            place = analysis.listing.address_text(each.named.row)
            return Judged(
                None, f"The loop at {place} takes {each.cycles:,.0f} to {most:,} cycles, by {open_points}."
            )
    return Judged(longest)
