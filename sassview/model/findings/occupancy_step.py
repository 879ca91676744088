"""A kernel that is a few registers away from a higher occupancy."""

from sassview.analysis.timing.estimate import SATURATED
from sassview.errors import SassviewError
from sassview.model.estimates import occupancy, timing
from sassview.model.findings.finding import Finding
from sassview.model.scenario.launch import Origin
from sassview.model.study import Study

_NEAR_STEP = 4  # registers
_WORTHWHILE = 1.15  # times the blocks


def find(study: Study) -> list[Finding]:
    try:
        now = occupancy.of(study.analysis.section, study.launch)
    except SassviewError:  # device functions and saved texts have no occupancy
        return []
    if not now.registers_for_next or now.registers - now.registers_for_next > _NEAR_STEP:
        return []
    # Fewer registers would spill more, or take from the budgets of the roles.
    if study.analysis.roles or any(each.spill for each in study.listing.instructions):
        return []
    if (main := timing.of_main_loop(study)) and main.pipes.get("tensor", 0) >= SATURATED:
        return []
    blocks = occupancy.blocks_with(now, now.registers_for_next)
    blocks = min(blocks, study.launch.blocks_per_sm or blocks)  # a small grid has no more to give
    if blocks < _WORTHWHILE * now.blocks_per_sm:
        return []
    fit = "1 block" if now.blocks_per_sm == 1 else f"{now.blocks_per_sm} blocks"
    message = (
        f"With {now.registers} registers, a multiprocessor holds {fit} of {now.block} threads; "
        f"with {now.registers_for_next}, it would hold {blocks}."
    )
    bounds = study.analysis.section.resources
    # nvcc refuses __maxnreg__ beside __launch_bounds__.
    bounded = bounds and bounds.max_threads
    limit = (
        f"__launch_bounds__({now.block}, {blocks})" if bounded else f"__maxnreg__({now.registers_for_next})"
    )
    advice = f"Try {limit}, and see whether it spills."
    if study.launch.block.origin is Origin.ASSUMED:
        advice += " The size of the block is assumed."
    return [Finding("occupancy-step", message, advice, study.analysis.peak_rows[:1], 8)]
