"""Ways from one row to another on which no barrier stands."""

from collections import deque
from collections.abc import Callable

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.sass.instruction import ALWAYS, Flow, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics.effects import Barrier, Sync

_BETWEEN_WARPS = Sync.BLOCK, Sync.CLUSTER_WAIT, Sync.MBARRIER_TEST


def barrier_of(instruction: Instruction) -> Barrier | None:
    return next((each for each in instruction.meaning.effects if isinstance(each, Barrier)), None)


def is_kind(instruction: Instruction, *kinds: Sync) -> bool:
    return (found := barrier_of(instruction)) is not None and found.kind in kinds


def orders_warps(instruction: Instruction) -> bool:
    return instruction.guard == ALWAYS and is_kind(instruction, *_BETWEEN_WARPS)


def _following(listing: Listing, flow: ControlFlow, row: int) -> list[int]:
    block = flow.block_at(row)
    if row + 1 < flow.blocks[block].stop:
        return [row + 1]
    found = [flow.calls[block]] if block in flow.calls else list(flow.successors[block])
    if listing.instructions[row].flow is Flow.RETURN:
        entries = {each.entry for each in flow.routines if block in each.blocks}
        found += [
            after for caller, to in flow.calls.items() if to in entries for after in flow.successors[caller]
        ]
    return [flow.blocks[each].start for each in found]


def way(
    listing: Listing,
    flow: ControlFlow,
    start: int,
    end: int,
    stops: Callable[[Instruction], bool] = orders_warps,
) -> list[int] | None:
    """The rows of the shortest, with both ends."""
    before, pending = dict[int, int](), deque([start])
    while pending and end not in before:
        row = pending.popleft()
        for each in _following(listing, flow, row):
            if each not in before and (each == end or not stops(listing.instructions[each])):
                before[each] = row
                pending.append(each)
    if end not in before:
        return None
    found = [end, before[end]]
    while found[-1] != start:
        found.append(before[found[-1]])
    return found[::-1]
