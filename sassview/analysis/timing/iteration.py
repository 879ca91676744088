"""The path that one iteration of a loop is taken to follow."""

from collections.abc import Collection
from graphlib import TopologicalSorter

from sassview.analysis.flow.control_flow import ControlFlow, EdgeKind
from sassview.analysis.flow.loops import Loop

_AVOIDED = 1_000_000  # instructions; what a call, or another try of a spin, counts against a path


def _forward_edges(flow: ControlFlow, loop: Loop) -> dict[int, list[int]]:
    """Each block's predecessors in the loop, without those that branch back."""
    back = {(e.source, e.target) for e in flow.edges if e.kind is EdgeKind.BACK and e.source in loop.blocks}
    return {
        b: [p for p in flow.predecessors[b] if p in loop.blocks and (p, b) not in back] for b in loop.blocks
    }


def every_row(flow: ControlFlow, loop: Loop, skipped: Collection[int]) -> list[int]:
    """All arms of its branches, one after the other, as a warp that diverges runs them."""
    order = TopologicalSorter(_forward_edges(flow, loop)).static_order()
    return [row for block in order if block not in skipped for row in flow.blocks[block]]


def rows(
    flow: ControlFlow, loop: Loop, spins: Collection[Loop], slow: Collection[int], *, longest: bool = True
) -> list[int]:
    """From the header to a branch back to it. An inner loop runs once, and a slow path is avoided."""
    earlier = _forward_edges(flow, loop)
    avoided = {*slow, *flow.calls, *map(flow.block_at, flow.abi_calls)}
    best: dict[int, tuple[int, int | None]] = {}  # the score of the best path to a block, and the one before
    for block in TopologicalSorter(earlier).static_order():
        inner = flow.innermost_loop[block]
        retry = inner in spins and inner is not loop
        score = len(flow.blocks[block]) * (1 if longest else -1) - (
            _AVOIDED if retry or block in avoided else 0
        )
        if block == loop.header:
            best[block] = score, None
        elif reached := [p for p in earlier[block] if p in best]:
            before = max(reached, key=lambda p: best[p][0])
            best[block] = best[before][0] + score, before
    latches = [block for block in flow.predecessors[loop.header] if block in best]
    path: list[int] = []
    at: int | None = max(latches or best, key=lambda block: (best[block][0], block))
    while at is not None:
        path.append(at)
        at = best[at][1]
    return [row for block in reversed(path) for row in flow.blocks[block]]
