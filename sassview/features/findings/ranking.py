"""The list of all findings."""

from sassview.analysis.timing.estimate import Estimate
from sassview.features.findings import (
    costly_accesses,
    debug_build,
    early_wait,
    limits,
    local_array,
    occupancy_step,
    scalar_loads,
    slow_division,
    spill_in_loop,
    stray_doubles,
)
from sassview.features.findings.finding import Finding
from sassview.model.estimates import timing
from sassview.model.study import Study

FINDERS = (
    occupancy_step.find,
    spill_in_loop.find,
    local_array.find,
    stray_doubles.find,
    slow_division.find,
    scalar_loads.find,
    early_wait.find,
    limits.find,
    costly_accesses.find,
)


_LOCAL_MEMORY = ("spill-in-loop", "local-array-in-loop")
_OF_THE_WHOLE_KERNEL = ("occupancy-step",)  # its row only shows where to look, and costs nothing
_EXPLAINS = {
    "early-wait": "exposed-latency",
    "bank-conflict": "saturated-pipe",
    "uncoalesced": "saturated-pipe",
}


def _cycles(finding: Finding, main: Estimate) -> float:
    cost = finding.cycles or main.cost_of(set(finding.rows))
    return min(cost, main.idle_cycles) if finding.id == "early-wait" else cost  # the loads themselves stay


def ranked(study: Study) -> list[Finding]:
    return study.remember(ranked, lambda: _ranked(study))


def _ranked(study: Study) -> list[Finding]:
    # In a debug build the others would only describe the lack of optimisation.
    found = debug_build.find(study) or [finding for find in FINDERS for finding in find(study)]
    # These are the same faults as the cycle model's, with more exact advice.
    explained = {(_EXPLAINS.get(each.id), row) for each in found for row in each.rows}
    found = [each for each in found if not any((each.id, row) in explained for row in each.rows)]
    local = {row for each in found if each.id in _LOCAL_MEMORY for row in each.rows}
    found = [
        each
        for each in found
        if each.id != "saturated-pipe" or 2 * len(local.intersection(each.rows)) <= len(each.rows)
    ]
    whole = [each for each in found if each.id in _OF_THE_WHOLE_KERNEL]
    found = [each for each in found if each.id not in _OF_THE_WHOLE_KERNEL]
    if main := timing.of_main_loop(study):
        inside = set(study.flow.rows_of(main.named.loop))
        found = [each._replace(outside=bool(each.rows) and inside.isdisjoint(each.rows)) for each in found]
        found = [each._replace(cycles=round(_cycles(each, main.estimate)) or None) for each in found]
    if (measured := study.measured) and measured.total and (blame := study.blame):
        shares = (measured.share(sum(blame.cost[row] for row in set(each.rows))) for each in found)
        found = [
            each._replace(share=round(share, 4)) if each.rows else each
            for each, share in zip(found, shares, strict=True)
        ]
    return sorted(found + whole, key=lambda each: (-(each.share or 0), -(each.cycles or 0), -each.weight))
