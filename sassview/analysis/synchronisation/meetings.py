"""Links the waits at the numbered barriers of a block, and at a cluster's barrier, to their arrivals."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sassview.analysis.synchronisation import links
from sassview.analysis.synchronisation.links import Doubt, Kind, Link
from sassview.analysis.synchronisation.reach import Reach
from sassview.sass.semantics.effects import Sync
from sassview.sass.semantics.tree import Expr

_BARRIERS = 16


def _numbers(reach: Reach, row: int, barrier: Expr) -> frozenset[int]:
    """Empty if it may be any."""
    if barrier.number is not None:
        return frozenset({barrier.number})
    found = {each.number for each in reach.amounts(row, barrier)}
    return frozenset(
        each for each in found if each is not None and None not in found and len(found) < _BARRIERS
    )


class _Meeting(NamedTuple):
    numbers: frozenset[int]  # of the barrier; empty if unknown
    threads: int | None  # 0 for the whole block

    def matches(self, other: "_Meeting", block_threads: int) -> bool:
        counts = {each or block_threads for each in (self.threads, other.threads)}
        return bool(self.numbers & other.numbers) and (
            None in (self.threads, other.threads) or len(counts) == 1
        )


def of_block(reach: Reach, together: Callable[[int, int], bool]) -> Iterator[Link]:
    """A thread that waits also arrives, so waits release each other."""
    waiting, arriving = defaultdict[_Meeting, list[int]](list), defaultdict[_Meeting, list[int]](list)
    for row, each in reach.of_kind(Sync.BLOCK, Sync.BLOCK_ARRIVE):
        meeting = _Meeting(_numbers(reach, row, each.inputs["barrier"]), each.inputs["threads"].number)
        (waiting if each.kind is Sync.BLOCK else arriving)[meeting].append(row)
    everything, threads = [*waiting.items(), *arriving.items()], 32 * reach.everyone.bit_count()
    unsure = links.rows(row for other, rows in everything if not other.numbers for row in rows)
    for meeting, rows in waiting.items():
        if not meeting.numbers:
            every = links.rows(row for _, group in everything for row in group)
            yield Link(Kind.NAMED, tuple(rows), (), possible=every, doubt=Doubt.WHICH)
            continue
        meet = [row for other, group in waiting.items() if meeting.matches(other, threads) for row in group]
        arrive = [
            row for other, group in arriving.items() if other.numbers & meeting.numbers for row in group
        ]
        for waits in ([row] for row in rows) if reach.may_have_roles else [rows]:
            first, own = waits[0], reach.warps_at(waits[0])
            arrivals = [row for row in arrive if together(first, row)]
            # Where some only arrive, a wait is for them, and for the other roles.
            others = (row for row in meet if not (arrivals and reach.warps_at(row) & own))
            arrivals += [row for row in others if together(first, row)]
            yield Link(
                Kind.NAMED, tuple(waits), links.rows(arrivals), (), unsure, links.rows(meeting.numbers)
            )


def of_cluster(reach: Reach, together: Callable[[int, int], bool]) -> Iterator[Link]:
    arriving = [row for row, _ in reach.of_kind(Sync.CLUSTER_ARRIVE)]
    for wait, _ in reach.of_kind(Sync.CLUSTER_WAIT):
        arrivals = tuple(row for row in arriving if together(wait, row))
        yield Link(Kind.CLUSTER, (wait,), arrivals, doubt=None if arrivals else Doubt.NONE_FOUND)
