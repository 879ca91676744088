"""The roles of a specialised kernel: sets of warps that go their own way, and wait for each other."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from sassview.analysis.registers import roles as budgets
from sassview.analysis.synchronisation import duties
from sassview.analysis.synchronisation.duties import Deed, Duty
from sassview.analysis.synchronisation.links import Kind, Link
from sassview.analysis.synchronisation.reach import Reach, is_named_barrier
from sassview.sass.semantics.effects import Async, Sync

_FEWEST_COPIES = 8  # fewer loads and shared stores only pass on a tile's number
_SLIGHT = (Duty.LOADS, Duty.STORES, Duty.SIGNALS, Duty.OTHER)


class Role(NamedTuple):
    """The code that only some warps run."""

    duty: Duty
    warps: int | None  # a mask, by threadIdx.x / 32; None if no branch tells
    entry: int  # a row
    blocks: frozenset[int]


class _Search:
    def __init__(self, reach: Reach, waits: Collection[int]) -> None:
        self.reach, self.flow, self.masks = reach, reach.flow, reach.masks
        waiting = [*waits, *(row for row, each in reach.events if is_named_barrier(each))]
        self.waiting = set(map(self.flow.block_at, waiting))
        self.polling = set(map(self.flow.block_at, waits))
        self.setting = {self.flow.block_at(row) for row, _ in reach.of_kind(Sync.REGISTERS)}
        working = {self.flow.block_at(row) for row, each in reach.events if isinstance(each, Async)}
        self.marked = {each for each in self.waiting | self.setting | working if self.masks[each]}

    def deeds(self, blocks: Iterable[int]) -> Counter[Deed]:
        code = self.reach.listing.instructions
        return duties.deeds(code[row] for block in blocks for row in self.flow.blocks[block])

    def blocks(self, mask: int) -> frozenset[int]:
        """Those of no other warps, without what these do in passing before the roles part."""
        flow, pending = self.flow, [each for each in self.marked if not self.masks[each] & ~mask]
        found = set(pending)
        for block in pending:
            called = [flow.calls[block]] if block in flow.calls else []
            for other in (*flow.successors[block], *flow.predecessors[block], *called):
                if other not in found and self.masks[other] and not self.masks[other] & ~mask:
                    found.add(other)
                    pending.append(other)
        return frozenset(found)

    def role(self, mask: int) -> Role:
        blocks = self.blocks(mask)
        return Role(duties.of(self.deeds(blocks)), mask, self.flow.blocks[min(blocks)].start, blocks)

    def inside(self, mask: int) -> list[Role]:
        """The roles of the largest sets within a set of warps."""
        inner = {self.masks[each] for each in self.marked if not self.masks[each] & ~mask} - {mask}
        largest = [each for each in inner if not any(each != other and not each & ~other for other in inner)]
        return [role for each in largest for role in self.split(each)]

    def split(self, mask: int) -> list[Role]:
        whole = self.role(mask)
        shared = {each for each in whole.blocks if self.masks[each] == mask}
        done = self.deeds(shared)
        parts = [] if duties.HEAVY & done.keys() else self.inside(mask)
        alike = len({each.duty for each in parts}) == 1 and (shared & self.polling or done[Deed.FLOAT])
        copies = min(done[Deed.LOAD], done[Deed.SHARED_STORE]) >= _FEWEST_COPIES
        if not parts or alike or copies or duties.of(done) is Duty.ARITHMETIC:
            return [whole]
        left = mask & ~reduce(or_, (each.warps or 0 for each in parts))
        if left and (setting := shared & self.setting):
            parts.append(Role(Duty.IDLE, left, self.flow.blocks[min(setting)].start, frozenset()))
        return parts


def _by_budget(search: _Search, found: Sequence[Role], set_: budgets.Roles) -> Iterator[Role]:
    """Where no branch tells which warps take a budget, its code is still a role."""
    flow, blocks = search.flow, defaultdict[int, set[int]](set)
    for block, rows in enumerate(flow.blocks):
        blocks[set_.budgets[rows[-1]]].add(block)
    taken = frozenset[int]().union(*(each.blocks for each in found))
    for each in budgets.set_by_code(set_):
        if not (own := frozenset(blocks[each.budget])) & taken:
            yield Role(duties.of(search.deeds(own)), None, each.entry, own)


def _by_whom_it_serves(role: Role, found: Sequence[Role], links: Sequence[Link], reach: Reach) -> Duty:
    def served(arrivals: Collection[int]) -> set[Duty]:
        waits = {
            reach.flow.block_at(row)
            for link in links
            if link.kind is Kind.MBARRIER and any(row in arrivals for row in link.arrivals)
            for row in link.waits
        }
        return {each.duty for each in found if each is not role and each.blocks & waits}

    own = {row: each for row, each in reach.events if reach.flow.block_at(row) in role.blocks}
    if role.duty is Duty.TMA and any(each.duty is Duty.ISSUER for each in found):
        loads = {row for row, each in own.items() if isinstance(each, Async)}
        return Duty.TMA_FOR_EPILOGUE if served(loads) == {Duty.EPILOGUE} else role.duty
    if role.duty in _SLIGHT and len(others := served(own)) > 1 and others.intersection(duties.PRODUCERS):
        return Duty.SCHEDULER  # it tells producers and consumers alike which tile is next
    return role.duty


def find(reach: Reach, links: Sequence[Link], set_: budgets.Roles | None) -> list[Role]:
    """In the order of the listing. Empty unless the kernel is specialised."""
    if not reach.may_have_roles:
        return []
    search = _Search(reach, [row for link in links if link.kind is Kind.MBARRIER for row in link.waits])
    found = search.inside(reduce(or_, (reach.masks[each] for each in search.marked), 0))
    found = [each for each in found if not each.blocks or each.blocks & (search.waiting | search.setting)]
    if set_:
        found += list(_by_budget(search, found, set_))
    elif len(found) < 2:
        return []
    named = (each._replace(duty=_by_whom_it_serves(each, found, links, reach)) for each in found)
    return sorted(named, key=lambda each: each.entry)
