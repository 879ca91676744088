"""Tells where the threads of a hang stand, for `crash` and the window alike."""

from collections.abc import Sequence

from sassview.graph.captions import count
from sassview.model.recordings.crash import Waiting
from sassview.sass.instruction import Instruction

_MEETINGS = {
    "BAR": "the barrier",
    "UCGABAR_WAIT": "the cluster's barrier",
    "WARPSYNC": "the warp's barrier",
    "BSYNC": "the warp's join",
}
_LONGEST_POLL = 40  # instructions


def headline(waiting: Sequence[Waiting]) -> str:
    counts = [each.threads for each in waiting if each.threads is not None]
    if len(counts) < len(waiting):
        return "No thread has an exception. This is where the GPU was stopped."
    verb = "stands" if sum(counts) == 1 else "stand"
    return (
        f"{count(sum(counts), 'thread')} {verb} at {count(len(waiting), 'place')}, and none has an exception."
    )


def _meets(instruction: Instruction) -> bool:
    return instruction.opcode in _MEETINGS and "ARV" not in instruction.modifiers


def state(waiting: Waiting) -> str:
    """What may hold them. A thread that a barrier holds stands at the instruction after it."""
    if waiting.function is None or (row := waiting.row) is None:
        return "outside the known code" if waiting.function and not waiting.possible else ""
    listing, flow = waiting.function.listing, waiting.function.analyse().flow
    code = listing.instructions
    if row and _meets(code[row - 1]):
        return f"behind {_MEETINGS[code[row - 1].opcode]} at {listing.address_text(row - 1)}"
    if _meets(code[row]):
        return f"at {_MEETINGS[code[row].opcode]}"
    if (loop := flow.innermost_loop.get(flow.block_at(row))) is None:
        return ""
    rows, start = flow.rows_of(loop), listing.address_text(flow.blocks[loop.header].start)
    polls = len(rows) <= _LONGEST_POLL and any("PHASECHK" in code[each].modifiers for each in rows)
    return f"{'polling an mbarrier ' * polls}in the loop at {start}"
