"""What each memory access costs, against its ideal."""

from collections.abc import Sequence

from sassview.model.overlays.overlay import Adding, Cell, Limits, Overlay, Unknown
from sassview.model.study import Study
from sassview.toolchain.cancel import paced

_HOTTEST = 8


def _measure(study: Study) -> Sequence[Cell]:
    from sassview.model.estimates import memory  # slow to load

    cells: list[Cell] = [None] * len(study.listing)
    for row, costs in paced(memory.by_row(study).items(), 64):
        reason = next((each.reason for each in costs if each.reason), None)
        if costs[0].runs:
            cells[row] = (
                Unknown(reason) if reason else round(float(max(each.access.excess for each in costs)), 2)
            )
    return cells


def _explain(study: Study, row: int) -> str:
    from sassview.model.estimates import memory

    return "; ".join(each.sentence for each in memory.of(study) if each.access.row == row)


COST = Overlay(
    name="cost",
    title="Memory cost",
    unit="the ideal",
    plural="",
    measure=_measure,
    explain=_explain,
    adding=Adding.MAXIMUM,
    format=lambda times: f"{times:.3g}×",
    limits=lambda study: Limits([_HOTTEST] * len(study.listing), f"{_HOTTEST} times the ideal", shown=False),
    heading="cost to\nideal",
    follows_scenario=True,
)
