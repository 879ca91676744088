"""An exception is a whole warp's. This finds a thread whose own address is bad."""

from collections.abc import Iterable
from statistics import median_low

from sassview.analysis.crash.chain import Chain
from sassview.analysis.crash.snapshot import Snapshot
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass.listing import Listing

NEAR_NULL = 1 << 24
_PAGE_BITS = 21  # addresses within 2 MiB are mapped together


def _pointers(snapshot: Snapshot) -> list[int]:
    """Whatever looks like one among the parameters, which may be structures."""
    words = snapshot.constants
    return [words[at + 4] << 32 | low for at, low in words.items() if not at % 8 and words.get(at + 4)]


def among(
    listing: Listing, flow: ControlFlow, life: LifeRanges, threads: Iterable[Snapshot]
) -> Snapshot | None:
    """The first whose address is known to be bad. Where memory is unknown, the one that strays farthest."""
    known, doubtful = dict[int, tuple[set[int], int]](), []
    for thread in threads:
        if (row := thread.fault_row) is None or not listing.instructions[row].moves_data:
            return None
        chain = Chain(listing, flow, life, thread, known)
        if chain.skipped() or (found := chain.address(row)) is None:
            continue
        space, address = found
        if address % listing.instructions[row].access_bytes or (space == "global" and address < NEAR_NULL):
            return thread
        if (exists := thread.exists(space, address)) is False:
            return thread
        if exists is None:
            doubtful.append((address, thread))
    if not doubtful:
        return None
    usual, pointers = median_low(address for address, _ in doubtful), _pointers(doubtful[0][1])

    def straying(address: int) -> tuple[int, int]:
        from_pointer = min((abs(address - each) for each in pointers), default=abs(address - usual))
        return min(from_pointer, abs(address - usual)) >> _PAGE_BITS, from_pointer >> _PAGE_BITS

    return max(doubtful, key=lambda each: straying(each[0]))[1]
