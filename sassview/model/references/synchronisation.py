"""A function's waits with what releases them, and the roles of its warps."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from sassview.analysis.synchronisation import groups, links, mbarriers, meetings, roles, tensor_memory
from sassview.analysis.synchronisation.links import Link
from sassview.analysis.synchronisation.reach import Reach
from sassview.analysis.synchronisation.roles import Role
from sassview.model import apart
from sassview.model.analysis import Analysis
from sassview.model.references import data
from sassview.sass.semantics.effects import Sync, Work
from sassview.toolchain import cancel

MOST_WARPS = 32
_WORTH_A_WORKER = 150  # rows that use an mbarrier
_SIGNALS = {
    Work.TENSOR_LOAD,
    Work.COPY,
    Work.PRODUCT,
    Work.TENSOR_PRODUCT,
    Sync.BLOCK_ARRIVE,
    Sync.CLUSTER_ARRIVE,
    Sync.MBARRIER_INIT,
    *mbarriers.ARRIVALS,
}


class Synchronisation(NamedTuple):
    """How the warps of a function work together."""

    links: Sequence[Link]
    roles: Sequence[Role]
    signals: frozenset[int]  # the rows that some wait should be for


def _literal(analysis: Analysis, bank: int, offset: int, size: int) -> int | None:
    found = data.constant(analysis, bank, offset)
    if found is None or found.content is None or found.is_address or found.can_change:
        return None
    return int.from_bytes(found.content[found.offset : found.offset + size], "little")


def block_warps(analysis: Analysis) -> int | None:
    """The most that its launch bounds allow."""
    used = analysis.section.resources
    threads = used and (used.required_threads or used.max_threads)
    return min(MOST_WARPS, -(-threads // 32)) if threads else None


def reach(analysis: Analysis) -> Reach:
    return Reach(analysis.dataflow, block_warps(analysis) or MOST_WARPS, partial(_literal, analysis))


def roles_of(analysis: Analysis) -> Sequence[Role]:
    """Without the search for links, where the code cannot have any."""
    return analysis.remember(roles_of, lambda: of(analysis).roles if reach(analysis).may_have_roles else [])


def _find(analysis: Analysis) -> Synchronisation:
    shared = reach(analysis)
    found, together = mbarriers.find(
        shared, lambda: {row for each in analysis.loops.values() for row in each.polls}
    )
    found += meetings.of_block(shared, together)
    found += meetings.of_cluster(shared, together)
    if shared.of_kind(Sync.COMMIT_COPIES, Sync.COMMIT_BULK, Sync.PRODUCTS_WAIT):
        found += groups.of_copies(shared, analysis.scoreboards)
        found += groups.of_products(shared, analysis.scoreboards)
    found += tensor_memory.find(shared, together)
    found = links.merged(found)
    return Synchronisation(
        found,
        roles.find(shared, found, analysis.roles),
        frozenset(row for row, each in shared.events if each.kind in _SIGNALS),
    )


def _as_list(analysis: Analysis) -> list[Synchronisation]:
    return [_find(analysis)]


def _anywhere(analysis: Analysis) -> Synchronisation:
    """With many mbarriers the search takes seconds, and even freeing its values would stall the window."""
    many = sum(each.opcode == "SYNCS" for each in analysis.listing.instructions) >= _WORTH_A_WORKER
    return apart.run(_as_list, analysis)[0] if many else _find(analysis)


def of(analysis: Analysis) -> Synchronisation:
    """Not for the GUI thread."""
    with cancel.holding(analysis.remember(of, threading.Lock)):  # several views ask at once
        return analysis.remember(Synchronisation, partial(_anywhere, analysis))
