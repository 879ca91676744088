"""Links the waits for barriers in shared memory to their arrivals, by the addresses that each can have."""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from sassview.analysis.synchronisation import links
from sassview.analysis.synchronisation.links import Doubt, Kind, Link
from sassview.analysis.synchronisation.reach import Reach
from sassview.sass.semantics import build
from sassview.sass.semantics.effects import Async, Hint, Load, Space, Store, Sync, Work
from sassview.sass.semantics.entry import Action
from sassview.sass.semantics.tree import Expr
from sassview.sass.semantics.types import B32

_BYTES, _OFFSET = 8, (1 << 24) - 1  # the upper byte of an address names a block of the cluster
_MOST_STAGES, _MOST_STORES, _BEFORE_INVALIDATING = 32, 64, 48
_PHASE = 1 << 31  # in the upper word
_FIRST_WITH_TESTS = 90
ARRIVALS = (Sync.MBARRIER_ARRIVE, Sync.MBARRIER_AFTER_COPIES, Sync.MBARRIER_AFTER_PRODUCTS)
_WITH_A_BARRIER = {
    Work.TENSOR_LOAD: 3,
    Work.BULK_COPY: 3,
    Work.REMOTE_STORE: 2,
    Work.NEXT_CLUSTER: 2,
}  # places
Address = tuple[frozenset[Hashable], int]  # the unknowns that it counts from, and the offset


class Site(NamedTuple):
    """The barriers that one row may name."""

    row: int
    addresses: frozenset[Address]
    arrays: frozenset[tuple[Address, int]]  # where an unknown index counts from, and its step
    state: Hashable = None  # what it initialises them with

    @property
    def bases(self) -> set[frozenset[Hashable]]:
        return {base for base, _ in self.addresses}

    @property
    def first(self) -> Address | None:
        """Of those of a row that steps through an array."""
        starts = self.addresses or {start for start, _ in self.arrays}
        is_clear = len(starts) > 1 if not self.arrays else self.addresses or len(starts) == 1
        return min(starts, key=lambda each: each[1]) if is_clear else None


def _site(reach: Reach, row: int, address: Expr, state: Expr | None = None, within: int = 0) -> Site:
    addresses, arrays = set(), set()
    for amount in reach.amounts(row, address):
        terms = {(name, factor & _OFFSET) for name, factor in amount.terms if factor & _OFFSET}
        base = frozenset[Hashable](each for each in terms if each[1] % _BYTES)
        offset = amount.lanes[0] - within & _OFFSET
        if step := math.gcd(
            *(min(factor, _OFFSET + 1 - factor) for _, factor in terms if not factor % _BYTES)
        ):
            arrays.add(((base, offset), step))
        elif base or not offset % _BYTES:  # anything else is an older value of the register
            addresses.add((base, offset))
    if reach.listing.sm >= _FIRST_WITH_TESTS and (len(addresses) > 1 or arrays):
        addresses.discard((frozenset(), 0))  # the system's own memory
    if any(not base for base, _ in addresses):  # a row serves one array, whatever else its register once held
        addresses = {each for each in addresses if not each[0]}
        arrays = {each for each in arrays if not each[0][0]}
    first_word = frozenset(reach.amounts(row, build.part(state, 0, B32))) if state else None
    return Site(row, frozenset(addresses), frozenset(arrays), first_word)


def _storing(reach: Reach) -> Iterator[Site]:
    """Plain stores that may initialise barriers. From sm_90, the cached barriers are dropped after them."""
    code, left = reach.listing.instructions, _MOST_STORES
    for row, each in enumerate(code):
        if not (left and each.does(Action.STORE, Space.SHARED) and each.access_bytes == _BYTES):
            continue
        following = (i for i in code[row : row + _BEFORE_INVALIDATING] if i.does(Action.ATOMIC, Space.SHARED))
        hints = (effect for i in following for effect in i.meaning.effects if isinstance(effect, Hint))
        if reach.listing.sm < _FIRST_WITH_TESTS or any(not hint.inputs for hint in hints):
            for store in (effect for effect in each.meaning.effects if isinstance(effect, Store)):
                left -= 1
                yield _site(reach, row, store.place.address, store.values[0])


def _polling(reach: Reach, polls: Collection[int]) -> Iterator[Site]:
    """Before sm_90, a wait is a plain load of the barrier's phase."""
    code = reach.listing.instructions
    for row, each in enumerate(code):
        if not (each.does(Action.LOAD, Space.SHARED) and each.access_bytes in (4, _BYTES)):
            continue
        readers = (i for i in code[row + 1 : row + _BEFORE_INVALIDATING] if i.reads & each.writes)
        if row in polls or any(node.number == _PHASE for node in next(readers, each).meaning.nodes()):
            for load in (effect for effect in each.meaning.effects if isinstance(effect, Load)):
                yield _site(reach, row, load.place.address, within=_BYTES - each.access_bytes)


def _array(start: Address, step: int, cuts: Collection[Address], inits: Iterable[Site]) -> set[Address]:
    """The barriers around `start`. They are initialised alike, and end where the next array starts."""
    base, offset = start
    states = {address: each.state for each in inits for address in each.addresses}
    found = {start}
    for way in (step, -step):
        at = offset
        while len(found) < _MOST_STAGES and (base, max(at, at + way)) not in cuts:
            at += way
            if states.get((base, at)) != states.get(start) or (way < 0 and start not in states):
                break
            found.add((base, at))
    return found


def _spread(site: Site, waits: Sequence[Site], arrivals: Sequence[Site], inits: Sequence[Site]) -> Site:
    """With all the addresses of its array. An array starts where both a wait and an arrival count from."""
    waited, arrived = ({first for each in group if (first := each.first)} for group in (waits, arrivals))
    cuts = waited & arrived | {start for each in inits for start, _ in each.arrays}
    # An index such as `stage + 1 - stages` starts outside the array.
    starts = sorted({start for start, _ in site.arrays}, key=lambda each: each[1])
    inside = site.first or next((each for each in reversed(starts) if each in cuts), starts[len(starts) // 2])
    step = math.gcd(*(step for _, step in site.arrays))
    return site._replace(addresses=site.addresses | _array(inside, step, cuts, inits))


def _link(wait: Site, arrivals: Sequence[Site], inits: Sequence[Site]) -> Link:
    sure = [each for each in arrivals if each.addresses & wait.addresses]
    # Addresses that count from different unknowns may still be the same.
    others = (each for each in arrivals if not each.addresses & wait.addresses)
    possible = [
        each.row for each in others if len(each.bases | wait.bases) > 1 or not (each.bases and wait.bases)
    ]
    places = links.rows(offset for base, offset in wait.addresses if not base)
    if sure:
        doubt = Doubt.STAGES if wait.arrays or any(each.arrays for each in sure) else None
    else:
        doubt = Doubt.NONE_FOUND if places else Doubt.WHICH
    setup = links.rows(each.row for each in inits if each.addresses & wait.addresses)
    return Link(
        Kind.MBARRIER,
        (wait.row,),
        links.rows(each.row for each in sure),
        setup,
        links.rows(possible),
        places,
        doubt,
    )


def find(reach: Reach, polls: Callable[[], Collection[int]]) -> tuple[list[Link], Callable[[int, int], bool]]:
    """With the test of whether two rows can run in one launch. `polls` gives the rows of wait loops."""
    arrivals = [
        _site(reach, row, each.places[-1].address)
        for row, each in reach.events
        if each.kind in ARRIVALS
        or (isinstance(each, Async) and len(each.places) == _WITH_A_BARRIER.get(each.kind))
    ]
    waits = [_site(reach, row, each.places[0].address) for row, each in reach.of_kind(Sync.MBARRIER_TEST)]
    if not (waits or arrivals):
        return [], lambda one, other: True
    is_old = reach.listing.sm < _FIRST_WITH_TESTS
    polled = polls() if is_old else ()
    waits += _polling(reach, polled) if is_old else ()
    named = {address for each in (*waits, *arrivals) for address in each.addresses}
    named |= {
        (base, offset + stage * step)
        for each in (*waits, *arrivals)
        for (base, offset), step in each.arrays
        for stage in range(_MOST_STAGES)
    }
    inits = [
        _site(reach, row, each.places[0].address, each.inputs["state"])
        for row, each in reach.of_kind(Sync.MBARRIER_INIT)
    ]
    inits += (each for each in _storing(reach) if named & {*each.addresses, *dict(each.arrays)})
    together = reach.copies([each.row for each in inits])

    def beside(site: Site, *groups: Sequence[Site]) -> list[list[Site]]:
        return [[each for each in group if together(site.row, each.row)] for group in groups]

    waits, arrivals, inits = [
        [_spread(each, *beside(each, waits, arrivals, inits)) if each.arrays else each for each in group]
        for group in (waits, arrivals, inits)
    ]
    found = (_link(wait, *beside(wait, arrivals, inits)) for wait in waits)
    return [each for each in found if each.arrivals or not is_old or each.waits[0] in polled], together
