"""Finds the instructions whose results a row may read."""

from collections import deque

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.sass.instruction import ALWAYS
from sassview.sass.listing import Listing

_MOST_STEPS = 4000


def of(listing: Listing, flow: ControlFlow, row: int, registers: int) -> dict[int, int]:
    """The rows that may have written these registers last, each with its least distance in instructions."""
    found, seen, blocks = dict[int, int](), dict[int, int](), flow.blocks
    pending = deque([(flow.block_at(row), row, registers, 1)])
    for _ in range(_MOST_STEPS):
        if not pending:
            break
        block, at, wanted, distance = pending.popleft()
        if at > blocks[block].start:
            earlier = [(block, at - 1)]
        else:
            sources = *flow.predecessors[block], *flow.callers.get(block, ())
            earlier = [(each, blocks[each][-1]) for each in sources]
        for source, before in earlier:
            if fresh := wanted & ~seen.get(before, 0):
                seen[before], instruction = seen.get(before, 0) | fresh, listing.instructions[before]
                if instruction.writes & fresh:
                    found.setdefault(before, distance)
                if left := fresh & ~instruction.writes if instruction.guard == ALWAYS else fresh:
                    pending.append((source, before, left, distance + 1))
    return found
