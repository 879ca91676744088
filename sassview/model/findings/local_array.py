"""Arrays in local memory that a loop reads or writes."""

from sassview.analysis.registers.stack import Use
from sassview.model.findings import relevance
from sassview.model.findings.finding import Finding, in_loops, on_rows
from sassview.model.study import Study


def find(study: Study) -> list[Finding]:
    accesses = (row for row, use in study.analysis.local_uses.items() if use is Use.ARRAY)
    return on_rows(
        study.flow,
        "local-array-in-loop",
        7,
        in_loops(study.flow, relevance.usual(study.analysis, accesses)),
        "{} access[|es] to an array in local memory [is|are] inside a loop.",
        "An array stays in registers only if every index is a constant after unrolling. "
        "If a loop's counter indexes it, unroll that loop fully. "
        "If data does, move it to shared memory, or to global memory if it is too large for that.",
    )
