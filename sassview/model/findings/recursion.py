"""Functions that call themselves."""

from graphlib import CycleError, TopologicalSorter

from sassview.analysis.flow import control_flow
from sassview.binary.cubin import call_graph
from sassview.model.findings.finding import Finding, on_rows
from sassview.model.study import Study


def _rows(study: Study) -> list[int]:
    flow, code, name = study.flow, study.listing.instructions, study.analysis.section.name
    entries = [each.entry for each in flow.routines]
    called = [
        [entries.index(to) for block, to in flow.calls.items() if block in each.blocks]
        for each in flow.routines
    ]
    rows = [row for row in flow.abi_calls if name in code[row].targets]
    for number, routine in enumerate(flow.routines):
        own = (block for block in flow.calls if block in routine.blocks)
        rows += [
            flow.blocks[each][-1]
            for each in own
            if number in control_flow.reachable(entries.index(flow.calls[each]), called)
        ]
    return rows


def _through_other_functions(study: Study) -> list[int]:
    """By the cubin's call graph. It is only read where the stack's size is unknown."""
    section, code = study.analysis.section, study.listing.instructions
    if not (study.flow.abi_calls and section.stack is None and section.unit.is_cubin):
        return []
    graph = call_graph.callees(section.unit.cubin()) or {}

    def leads_to_cycle(name: str) -> bool:
        reached = [name]
        for each in reached:
            reached += graph.get(each, set()).difference(reached)
        try:
            TopologicalSorter({each: graph.get(each, set()) for each in reached}).prepare()
        except CycleError:
            return True
        return False

    return [row for row in study.flow.abi_calls if any(map(leads_to_cycle, code[row].targets))]


def find(study: Study) -> list[Finding]:
    advice = (
        "No compiler can size the stack, so a deep call overflows it, and each level "
        "saves registers to local memory. "
        "Turn it into a loop, or bound the depth and raise cudaLimitStackSize."
    )
    rows = _rows(study) or _through_other_functions(study)
    return on_rows(
        study.flow,
        "recursion",
        5,
        rows,
        "{} call[|s] [is|are] recursive, or [leads|lead] to one that is.",
        advice,
    )
