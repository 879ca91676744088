"""Tells where the threads of a hang stand, for `crash` and the window alike."""

from collections.abc import Sequence

from sassview.graph.captions import count
from sassview.model.causes import waits
from sassview.model.causes.waits import Held
from sassview.model.recordings.crash import Waiting

_MEETINGS = {
    Held.BLOCK: "the barrier",
    Held.CLUSTER: "the cluster's barrier",
    Held.WARP: "the warp's barrier",
    Held.JOIN: "the warp's join",
}


def headline(waiting: Sequence[Waiting]) -> str:
    counts = [each.threads for each in waiting if each.threads is not None]
    if len(counts) < len(waiting):
        return "No thread has an exception. This is where the GPU was stopped."
    verb = "stands" if sum(counts) == 1 else "stand"
    return (
        f"{count(sum(counts), 'thread')} {verb} at {count(len(waiting), 'place')}, and none has an exception."
    )


def state(waiting: Waiting) -> str:
    """What may hold them. A thread that a barrier holds stands after it."""
    if waiting.function is None or (row := waiting.row) is None:
        return "outside the known code" if waiting.function and not waiting.possible else ""
    listing, flow = waiting.function.listing, waiting.function.analyse().flow
    found = waits.at(waiting.function.analyse(), row)
    if found and (name := _MEETINGS.get(found.held)):
        return f"at {name}" if found.row == row else f"behind {name} at {listing.address_text(found.row)}"
    polling = "polling an mbarrier" * bool(found and found.held is Held.MBARRIER)
    if (loop := flow.innermost_loop.get(flow.block_at(row))) is None:
        return polling
    return f"{polling} in the loop at {listing.address_text(flow.blocks[loop.header].start)}".lstrip()
