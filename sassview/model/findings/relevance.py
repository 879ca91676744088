"""Which rows are worth advice: not those that hardly ever run."""

from collections.abc import Iterable

from sassview.analysis.flow.loops import Loop
from sassview.model.analysis import Analysis
from sassview.model.study import Study


def usual(analysis: Analysis, rows: Iterable[int]) -> list[int]:
    """Without those on the maths library's paths for extreme operands."""
    return [row for row in rows if analysis.flow.block_at(row) not in analysis.slow_blocks]


def unless_once(study: Study, rows: list[int]) -> list[int]:
    """None of them, if a kernel has a loop that works and a thread runs each of these only once."""
    flow = study.flow
    blocks = set(map(flow.block_at, rows))
    once = blocks <= flow.routines[0].blocks and blocks.isdisjoint(flow.innermost_loop)
    return [] if once and study.main_loop else rows


def waits_or_retries(analysis: Analysis, loop: Loop) -> bool:
    """Whether it polls, or holds a loop that does. No load can be moved across that."""
    return any(each.polls and each.loop.header in loop.blocks for each in analysis.loops.values())
