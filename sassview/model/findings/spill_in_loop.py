"""Spills inside a loop."""

from collections import Counter

from sassview.analysis.occupancy import MAX_REGISTERS, register_cap
from sassview.analysis.registers.stack import Use
from sassview.model.analysis import Analysis
from sassview.model.findings import relevance
from sassview.model.findings.finding import Finding, in_loops, on_rows
from sassview.model.study import Study

_HOLD_FEWER = "Hold fewer values at once: work in several passes, or on a smaller tile."
_STEP = 8  # ptxas may stop this far short of a limit


def _advice(analysis: Analysis, rows: list[int]) -> str:
    """Names the limit that the kernel has run into, if it is one that can be raised."""
    registers, bounds = analysis.section.registers, analysis.section.resources
    if roles := analysis.roles:
        registers = Counter(roles.budgets[row] for row in rows).most_common(1)[0][0]
    if registers and registers > MAX_REGISTERS - _STEP + 1:
        return f"A thread can have no more than {MAX_REGISTERS} registers. {_HOLD_FEWER}"
    if roles:
        return (
            f"Most are in the role with a budget of {registers} registers. "
            "Raise its setmaxnreg, and lower another role's to pay for that."
        )
    if not registers or not bounds:
        return _HOLD_FEWER
    threads, limit = bounds.required_threads or bounds.max_threads, bounds.register_limit
    if threads and registers > (cap := register_cap(threads)) - _STEP:
        return f"Blocks of {threads:,} threads leave {cap} registers each. Bound the kernel to fewer threads."
    if not limit or registers <= limit - _STEP:
        return _HOLD_FEWER
    if threads:
        return f"The kernel is held to {limit} registers. Ask __launch_bounds__ for fewer blocks."
    return f"The kernel is held to {limit} registers. Raise __maxnreg__ or -maxrregcount."


def find(study: Study) -> list[Finding]:
    analysis = study.analysis
    spills = (row for row, use in analysis.local_uses.items() if use in (Use.SPILL, Use.UNMARKED))
    if not (rows := in_loops(analysis.flow, relevance.usual(analysis, spills))):
        return []
    message = "{} spill instruction[|s] [is|are] inside a loop."
    return on_rows(analysis.flow, "spill-in-loop", 9, rows, message, _advice(analysis, rows))
