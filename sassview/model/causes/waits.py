"""What holds the threads that stand at a row."""

from enum import Enum, auto
from typing import NamedTuple

from sassview.analysis.flow.purposes import Purpose
from sassview.analysis.synchronisation.unordered import is_kind
from sassview.model.analysis import Analysis
from sassview.sass.instruction import Flow
from sassview.sass.semantics.effects import Sync

_FARTHEST = 48  # rows that a warp runs on past a barrier that defers its blocking
_LONGEST_POLL = 40


class Held(Enum):
    """By what."""

    BLOCK = auto()
    CLUSTER = auto()
    WARP = auto()
    JOIN = auto()
    MBARRIER = auto()
    FLAG = auto()  # a word of memory that it polls


class Wait(NamedTuple):
    """The row that holds them."""

    held: Held
    row: int


def _barrier_before(analysis: Analysis, row: int) -> Wait | None:
    """A warp stops only at the next instruction that needs memory, or that branches."""
    code = analysis.listing.instructions
    for at in range(row - 1, max(-1, row - _FARTHEST), -1):
        if is_kind(code[at], Sync.BLOCK):
            is_near = at == row - 1 or "DEFER_BLOCKING" in code[at].modifiers
            return Wait(Held.BLOCK, at) if is_near else None
        if code[at].moves_data or code[at].flow is not Flow.NEXT or is_kind(code[at], *Sync):
            break
    return Wait(Held.CLUSTER, row - 1) if row and is_kind(code[row - 1], Sync.CLUSTER_WAIT) else None


def _poll(analysis: Analysis, row: int) -> Wait | None:
    code, flow = analysis.listing.instructions, analysis.flow
    if near := [at for at in (row, row - 1) if at >= 0 and is_kind(code[at], Sync.MBARRIER_TEST)]:
        return Wait(Held.MBARRIER, near[0])
    if (loop := flow.innermost_loop.get(flow.block_at(row))) is None:
        return None
    rows, named = flow.rows_of(loop), analysis.loops[loop]
    tests = [at for at in rows if is_kind(code[at], Sync.MBARRIER_TEST)]
    if tests and (named.purpose is Purpose.SPIN or (row in named.polls and len(rows) <= _LONGEST_POLL)):
        return Wait(Held.MBARRIER, max((at for at in tests if at <= row), default=tests[0]))
    loads = [at for at in sorted(named.polls) if code[at].moves_data and code[at].writes]
    return Wait(Held.FLAG, loads[0]) if loads and named.purpose is Purpose.SPIN else None


def at(analysis: Analysis, row: int) -> Wait | None:
    """None for threads that run."""
    instruction = analysis.listing.instructions[row]
    if (found := _barrier_before(analysis, row)) and found.row == row - 1:
        return found
    for held, kind in ((Held.WARP, Sync.WARP), (Held.JOIN, Sync.REJOIN), (Held.CLUSTER, Sync.CLUSTER_WAIT)):
        if is_kind(instruction, kind):
            return Wait(held, row)
    if own := _poll(analysis, row) or found:
        return own
    return (
        Wait(Held.JOIN, row - 1)
        if row and is_kind(analysis.listing.instructions[row - 1], Sync.REJOIN)
        else None
    )
