"""What only the count of a whole launch shows: its roof, a small grid, and idle lanes."""

import numpy as np

from sassview.analysis.launch import duration
from sassview.analysis.launch.duration import Limit
from sassview.graph.captions import count
from sassview.model.findings.finding import Finding
from sassview.model.launch import timed, words
from sassview.model.launch.timed import AT_ROOF, Timed
from sassview.model.study import Study
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP

_FEW_LANES, _WORTH_SAYING = 0.7, 0.25  # of a warp; of all instructions, that idle lanes waste


def _heaviest(values: Array) -> list[int]:
    return [row for row in np.argsort(-values, kind="stable").tolist() if values[row]]


def _dram_bound(found: Timed) -> list[Finding]:
    at_roof = found.dram_used >= AT_ROOF and found.busy[Limit.DRAM] >= duration.BUSY
    if not (at_roof or found.limit is Limit.DRAM):
        return []
    moved = words.size(found.dram_bytes or 0)
    message = f"It moves {moved} through DRAM, at {found.busy[Limit.DRAM]:.0%} of the peak."
    advice = "Only fewer bytes would help much: narrower types, or fusing it with the kernel before or after."
    rows = _heaviest(found.work["dram_read"] + found.work["dram_written"])
    quick = " For that traffic, it is close to the quickest that it can be." * at_roof
    return [Finding("dram-bound", message + quick, advice, rows, 1)]


def _small_grid(found: Timed) -> list[Finding]:
    shape = found.shape
    if not duration.is_small(shape) or found.limit is Limit.OVERHEAD:
        return []
    blocks, room = count(shape.blocks, "block"), shape.room * shape.sms
    if shape.blocks < shape.sms / 2:
        message = (
            f"The grid has {blocks} for {shape.sms} multiprocessors, so {shape.sms - shape.blocks} stay idle."
        )
    else:
        message = f"The grid has {blocks}, and the GPU has room for {room:,} at once."
    advice = (
        f"Give each block less work, and launch more: {room:,} would fill the "
        "GPU. A long sum can be split too."
    )
    return [Finding("small-grid", message, advice, [], 6)]


def _divergence(found: Timed) -> list[Finding]:
    """Where all of a block's warps run a row for few lanes. A lone warp's rows cannot be regrouped."""
    work, shape = found.work, found.shape
    lanes = work["threads"] / np.maximum(1, work["executed"]) * shape.warps / shape.threads
    widely = work["executed"] > work["longest"] * min(1.5, shape.warps - 0.5) if found.sampled else True
    wasted = work["executed"] * (1 - lanes) * (lanes < _FEW_LANES) * widely
    if wasted.sum() < _WORTH_SAYING * work["executed"].sum():
        return []
    rows = _heaviest(wasted)
    mean = work["threads"][rows].sum() / work["executed"][rows].sum()
    message = f"In {count(len(rows), 'instruction')}, only {mean:.1f} of a warp's {WARP} lanes are active."
    advice = (
        "Give the threads of a warp the same kind and amount of work: branch on the "
        "warp's number, or sort the items."
    )
    return [Finding("divergence", message, advice, rows, 4)]


def find(study: Study) -> list[Finding]:
    found = timed.if_known(study)
    return [*_dram_bound(found), *_small_grid(found), *_divergence(found)] if found else []
