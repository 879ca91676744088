"""What every kind of wait has in common."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from sassview.sass.listing import Listing
from sassview.sass.semantics.effects import Async, Barrier, Space
from sassview.sass.semantics.entry import Action, Depends
from sassview.toolchain.cancel import paced


class Kind(StrEnum):
    """What is waited for."""

    MBARRIER = "mbarrier"
    NAMED = "block barrier"
    CLUSTER = "cluster barrier"
    COPIES = "cp.async group"
    BULK = "bulk group"
    PRODUCTS = "wgmma group"
    TENSOR = "tensor memory"


class Doubt(Enum):
    """Why a link may not be the whole truth."""

    WHICH = auto()  # which barrier, or which columns, the wait is for cannot be worked out
    NONE_FOUND = auto()  # nothing in this function is known to release it
    STAGES = auto()  # the number of stages is not in the code, and is taken from how the barriers lie


class Link(NamedTuple):
    """Waits, and the rows that release them."""

    kind: Kind
    waits: tuple[int, ...]
    arrivals: tuple[int, ...]  # with the copies and products whose end counts as one
    setup: tuple[int, ...] = ()  # the rows that initialise the barrier, or close the group
    possible: tuple[int, ...] = ()  # these may release it too
    places: tuple[int, ...] = ()  # shared addresses, barrier numbers or first columns; empty if unknown
    doubt: Doubt | None = None


Event = tuple[int, Barrier | Async]  # with its row


def events(listing: Listing) -> Iterator[Event]:
    """Every barrier and all asynchronous work."""
    by_line = {
        each: [effect for effect in each.meaning.effects if isinstance(effect, Barrier | Async)]
        for each in paced(set(listing.instructions), 512)
        if each.entry.depends is Depends.ANYTHING or each.does(Action.ATOMIC, Space.SHARED)
    }
    return (
        (row, effect) for row, each in enumerate(listing.instructions) for effect in by_line.get(each, ())
    )


def rows(found: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(set(found)))


def merged(found: Iterable[Link]) -> list[Link]:
    """Waits that the same rows release become one link."""
    groups = defaultdict(list)
    for each in found:
        apart = () if each.arrivals else each.places
        groups[each._replace(waits=(), places=apart, doubt=None if each.arrivals else each.doubt)].append(
            each
        )
    return [
        key._replace(
            waits=rows(row for each in group for row in each.waits),
            places=rows(place for each in group for place in each.places),
            doubt=next((each.doubt for each in group if each.doubt), None),
        )
        for key, group in groups.items()
    ]
