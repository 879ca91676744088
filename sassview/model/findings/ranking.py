"""The list of all findings."""

from sassview.analysis.launch.duration import Limit
from sassview.analysis.timing.estimate import Estimate
from sassview.model.estimates import timing
from sassview.model.findings import (
    atomics,
    costly_accesses,
    debug_build,
    divergent_barrier,
    divergent_constant,
    early_wait,
    gains,
    generic_access,
    limits,
    local_array,
    occupancy_step,
    parameter_copy,
    recursion,
    scalar_loads,
    serialised_products,
    slow_division,
    spill_in_loop,
    stray_doubles,
    triton_advice,
    whole_launch,
)
from sassview.model.findings.finding import Finding
from sassview.model.launch import timed
from sassview.model.launch.timed import Timed
from sassview.model.study import Study
from sassview.toolchain.cancel import paced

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
    divergent_constant.find,
    atomics.find,
    generic_access.find,
    parameter_copy.find,
    serialised_products.find,
    recursion.find,
    divergent_barrier.find,
    whole_launch.find,
)


_LOCAL_MEMORY = ("spill-in-loop", "local-array-in-loop")
_OF_THE_WHOLE_KERNEL = "occupancy-step", "small-grid", "dram-bound"  # their rows only show where to look
_HAZARDS = "debug-build", "divergent-barrier", "recursion"  # they stay, and the first two lead
WORTHWHILE = 1.05  # times as fast
_EVEN_IF_SMALL = "dram-bound", "generic-access"  # the estimate does not see all that the second costs
_EXPLAINS = {
    "early-wait": "exposed-latency",
    "bank-conflict": "saturated-pipe",
    "uncoalesced": "saturated-pipe",
    "stray-fp64": "saturated-pipe",
}


def _cycles(finding: Finding, main: Estimate) -> float:
    cost = finding.cycles or main.cost_of(set(finding.rows))
    return min(cost, main.idle_cycles) if finding.id == "early-wait" else cost  # the loads themselves stay


def ranked(study: Study) -> list[Finding]:
    return study.remember(ranked, lambda: _ranked(study))


def _ranked(study: Study) -> list[Finding]:
    # In a debug build the others would only describe the lack of optimisation.
    found = debug_build.find(study) or [finding for find in paced(FINDERS, 1) for finding in find(study)]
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
        found = [each._replace(rows=sorted(each.rows, key=lambda row: row not in inside)) for each in found]
        found = [each._replace(cycles=round(_cycles(each, main.estimate)) or None) for each in found]
    if (measured := study.measured) and measured.total and (blame := study.blame):
        shares = (measured.share(sum(blame.cost[row] for row in set(each.rows))) for each in found)
        found = [
            each._replace(share=round(share, 4)) if each.rows else each
            for each, share in zip(found, shares, strict=True)
        ]
    found += whole
    if launch := timed.if_known(study):
        found = _with_gains(study, launch, found)
    if triton := study.analysis.section.triton:
        found = [triton_advice.reworded(each, triton) for each in found]
    found = [each._replace(addresses=[study.listing.addresses[row] for row in each.rows]) for each in found]
    return sorted(found, key=_rank)


def _rank(each: Finding) -> tuple[float, ...]:
    return (
        each.id not in _HAZARDS[:2],
        -(WORTHWHILE - 0.001 if each.id == "dram-bound" else each.speedup or 0),
        -(each.share or 0),
        -(each.cycles or 0),
        -each.weight,
    )


def _with_gains(study: Study, launch: Timed, found: list[Finding]) -> list[Finding]:
    """No advice for code that the launch never runs, or for what gains nothing at its roof."""
    kept, flow = [], study.flow
    ran = launch.work["executed"] > 0
    for each in found:
        rows = [row for row in each.rows if ran[row] or each.id == "occupancy-step"]
        if each.id == "slow-division":  # its call is the rare way out of a long sequence
            rows = [
                row
                for row in each.rows
                if any(ran[flow.blocks[at].start] for at in flow.predecessors[flow.block_at(row)])
            ]
        if each.id in _HAZARDS:
            kept.append(each)
        elif rows or not each.rows:
            each = each._replace(speedup=gains.of(study, launch, each._replace(rows=rows)))
            kept += [] if _is_idle(each, launch) else [each]
    return kept


def _is_idle(finding: Finding, launch: Timed) -> bool:
    if finding.speedup is None or finding.speedup >= WORTHWHILE or finding.id in _EVEN_IF_SMALL:
        return False
    if finding.id == "small-grid":
        return not (launch.limit is Limit.GRID and launch.shape.blocks < launch.shape.sms / 2)
    return launch.is_at_roof or finding.id == "divergence"
