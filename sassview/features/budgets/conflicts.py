"""The worst bank conflict that a function may have, for a gate."""

from sassview.analysis.occupancy import MAX_THREADS
from sassview.features.budgets.judged import Judged
from sassview.model.analysis import Analysis
from sassview.model.estimates import initial_state, memory
from sassview.model.estimates.memory import Cost
from sassview.model.study import Study
from sassview.sass.semantics.effects import Space

_WARP = 32


def _judged(costs: list[Cost], limit: int) -> Judged:
    """A conflict that is certain comes before one that cannot be ruled out."""
    shared = [each for each in costs if each.access.may_be_shared]
    known = [each for each in shared if each.access.worst is not None]
    certain = [each for each in known if each.access.space is Space.SHARED]
    worst = max(certain, key=lambda each: each.access.worst or 0, default=None)
    if worst and (worst.access.worst or 0) > limit:
        return Judged(int(worst.access.worst or 0), f"At {_place(worst)}.")
    for each in shared:
        if each.access.worst is None:
            return Judged(None, f"At {_place(each)}, {each.reason}.")
        if each.access.worst > limit:
            return Judged(None, f"At {_place(each)}, a generic address conflicts if it is in shared memory.")
    return Judged(int(max((each.access.worst or 0 for each in known), default=0)))


def _place(cost: Cost) -> str:
    return cost.study.listing.place(cost.access.row)


def _unreadable(analysis: Analysis) -> str:
    listing, flow = analysis.listing, analysis.flow
    if flow.unknown_jumps:
        return (
            f"Where the code goes from {listing.place(flow.blocks[min(flow.unknown_jumps)][-1])} is unknown."
        )
    rows = (row for row, each in enumerate(listing.instructions) if each.doubt and "[" in each.text)
    return next((f"At {listing.place(row)}: {listing.instructions[row].doubt}" for row in rows), "")


def most(study: Study, limit: int) -> Judged:
    """The wavefronts of any one warp's access beyond its ideal. With no block, for every size it may have."""
    analysis, launch = study.analysis, study.launch
    if reason := _unreadable(analysis):
        return Judged(None, reason)
    if not (launch.block.origin.is_guess and initial_state.shape_is_known(analysis, launch)):
        return _judged(memory.of(study), limit)
    used = analysis.section.resources
    largest = min(MAX_THREADS, (used and used.max_threads) or MAX_THREADS)
    # A smaller block only leaves lanes out, unless an address depends on the block's size.
    found = _judged(memory.with_block(study, largest, any_size=True), limit)
    if found.value is not None and found.value <= limit:
        return found
    results: list[float] = []
    for threads in dict.fromkeys([launch.threads, largest, *range(_WARP, largest, _WARP)]):
        found = _judged(memory.with_block(study, threads), limit)
        if found.value is None or found.value > limit:
            size = f" That is with blocks of {threads:,} threads; --block gives yours."
            return Judged(found.value, found.reason + (size if results else ""))
        results.append(found.value)
    return Judged(max(results))
