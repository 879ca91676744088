"""A kernel that is a few registers away from a higher occupancy."""

import math

from sassview.analysis.timing.estimate import SATURATED
from sassview.errors import SassviewError
from sassview.features import occupancy
from sassview.features.findings.finding import Finding
from sassview.model.analysis import Analysis
from sassview.model.estimates import timing

_NEAR_STEP = 4  # registers
_WORTHWHILE = 1.15  # times the blocks


def find(analysis: Analysis) -> list[Finding]:
    given = analysis.given
    try:
        now = occupancy.of(
            analysis.section, given.block and math.prod(given.block), given.dynamic_shared, given.gpu
        )
    except SassviewError:  # device functions and saved texts have no occupancy
        return []
    if not now.registers_for_next or now.registers - now.registers_for_next > _NEAR_STEP:
        return []
    # Fewer registers would spill more, or take from the budgets of the roles.
    if analysis.roles or any(each.spill for each in analysis.listing.instructions):
        return []
    if (main := timing.of_main_loop(analysis)) and main.pipes.get("tensor", 0) >= SATURATED:
        return []
    blocks = occupancy.blocks_with(now, now.registers_for_next)
    if blocks < _WORTHWHILE * now.blocks_per_sm:
        return []
    fit = "1 block" if now.blocks_per_sm == 1 else f"{now.blocks_per_sm} blocks"
    message = (
        f"With {now.registers} registers, a multiprocessor holds {fit} of {now.block} threads; "
        f"with {now.registers_for_next}, it would hold {blocks}."
    )
    bounds = analysis.section.resources
    # nvcc refuses __maxnreg__ beside __launch_bounds__.
    bounded = bounds and bounds.max_threads
    limit = (
        f"__launch_bounds__({now.block}, {blocks})" if bounded else f"__maxnreg__({now.registers_for_next})"
    )
    advice = f"Try {limit}, and see whether it spills."
    return [Finding("occupancy-step", message, advice, analysis.peak_rows[:1], 8)]
