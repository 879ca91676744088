"""Data-flow analysis on bit sets, over a function's blocks."""

from collections.abc import Sequence

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.sass.instruction import Flow
from sassview.sass.listing import Listing
from sassview.toolchain.cancel import checkpoint


def through_calls(listing: Listing, flow: ControlFlow) -> tuple[list[list[int]], list[list[int]]]:
    """Successors and predecessors, with control going into each local callee and back."""
    successors = [list(blocks) for blocks in flow.successors]
    returns = {
        routine.entry: [
            b for b in routine.blocks if listing.instructions[flow.blocks[b][-1]].flow is Flow.RETURN
        ]
        for routine in flow.routines
    }
    for caller, callee in flow.calls.items():
        for block in returns[callee]:
            successors[block] += flow.successors[caller]
        skippable = listing.instructions[flow.blocks[caller][-1]].conditional
        successors[caller] = [callee, *flow.successors[caller]] if skippable else [callee]
    for block in flow.unknown_jumps:
        successors[block] = [other for other in range(1, len(flow.blocks)) if other != flow.padding]
    predecessors: list[list[int]] = [[] for _ in successors]
    for block, following in enumerate(successors):
        for successor in following:
            predecessors[successor].append(block)
    return successors, predecessors


def spread(made: list[int], passed: list[int], onward: Sequence[Sequence[int]], order: range) -> list[int]:
    """Solves a gen/kill problem: the bits that arrive at each block along the `onward` edges.

    Each block generates the bits of `made`, and kills all but those of `passed`.
    """
    arriving, waiting = [0] * len(made), bytearray([True]) * len(made)
    while any(waiting):  # in sweeps, so that a block waits for all that comes before it
        checkpoint()
        for block in order:
            if waiting[block]:
                waiting[block] = False
                leaving = made[block] | arriving[block] & passed[block]
                for other in onward[block]:
                    if leaving & ~arriving[other]:
                        arriving[other] |= leaving
                        waiting[other] = True
    return arriving
