"""Reads of constant memory at which the lanes of a warp differ."""

from sassview.model.estimates import memory
from sassview.model.findings import relevance
from sassview.model.findings.finding import Finding, on_rows
from sassview.model.launch import timed
from sassview.model.study import Study
from sassview.sass.semantics.effects import Flow, Space

_WORTH_SAYING = 2  # addresses in a warp


def _picks_code(study: Study, row: int) -> bool:
    """The table of a switch or of an indirect call is the compiler's, and cannot be moved."""
    flow, instructions = study.flow, study.listing.instructions
    loaded = instructions[row].writes
    for each in instructions[row + 1 : flow.blocks[flow.block_at(row)].stop]:
        if each.flow in (Flow.JUMP, Flow.CALL) and each.reads & loaded:
            return True
        loaded &= ~each.writes
    return False


def _rows(study: Study) -> list[int]:
    found = timed.if_known(study)
    work = found.work if found and found.sampled else None
    rows = []
    for cost in memory.unless_provisional(study):
        row = cost.access.row
        if cost.access.space is not Space.CONSTANT or _picks_code(study, row):
            continue
        if work:
            rows += [row] * bool(work["turns"][row] >= _WORTH_SAYING * work["requests"][row] > 0)
        elif cost.access.bounds:
            rows += [row] * (cost.access.bounds.low >= _WORTH_SAYING)
        else:
            rows += [row] * any(not each.address.uniform for each in cost.access.samples)
    return rows


def find(study: Study) -> list[Finding]:
    return on_rows(
        study.flow,
        "divergent-constant",
        7,
        relevance.usual(study.analysis, _rows(study)),
        (
            "{} read[|s] of constant memory [has|have] an address for each lane, and "
            "those are served one at a time."
        ),
        "Keep the table in shared memory, or in global memory behind a const __restrict__ pointer.",
    )
