"""What one warp's access costs, as Nsight Compute counts it on sm_90. An address is None in an idle lane."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto

SECTOR, LINE, BANKS = 32, 128, 32
Addresses = Sequence[int | None]


class Rule(Enum):
    """How the hardware serves an access."""

    SECTORS = auto()
    LOCAL = auto()  # the words of neighbouring threads lie side by side
    CONSTANT = auto()  # a pass for each distinct address
    LOAD = auto()  # from shared memory, as are all that follow
    STORE = auto()
    EACH_LANE = auto()  # an atomic or a copy: lanes with one address take turns

    @property
    def unit(self) -> int:
        """The bytes of one transaction."""
        return SECTOR if self in (Rule.SECTORS, Rule.LOCAL) else LINE


def _in_pairs(addresses: Addresses) -> bool:
    """Whether every lane shares its address with its neighbour, or every lane with the next but one."""
    return any(
        all(each is None or addresses[lane ^ other] in (each, None) for lane, each in enumerate(addresses))
        for other in (1, 2)
    )


def _depth(rule: Rule, addresses: Addresses) -> int:
    """The most words that one bank has to serve."""
    words = [each // 4 for each in addresses if each is not None]
    return max(
        Counter(word % BANKS for word in (words if rule is Rule.EACH_LANE else set(words))).values(),
        default=0,
    )


def phases(rule: Rule, width: int, addresses: Addresses) -> list[range]:
    """The lanes that are served together.

    A wide load takes twice as many that come in pairs with no conflict.
    """
    size, found = LINE // max(4, width), []
    for start in range(0, 32, 2 * size):
        both = addresses[start : start + 2 * size]
        if size == 32 or (rule is Rule.LOAD and _in_pairs(both) and _depth(rule, both) <= 1):
            found.append(range(start, min(32, start + 2 * size)))
        else:
            found += [range(start, start + size), range(start + size, start + 2 * size)]
    return found


def units(rule: Rule, width: int, addresses: Addresses) -> set[int]:
    """The sectors that the lanes touch."""
    active = [(lane, each) for lane, each in enumerate(addresses) if each is not None]
    if rule is Rule.LOCAL:
        return {(each // 4 + word) * 4 + lane // 8 for lane, each in active for word in range(-(-width // 4))}
    return {each // SECTOR for _, each in active}


def cost(rule: Rule, width: int, addresses: Addresses) -> int:
    if rule is Rule.CONSTANT:
        return len(set(addresses) - {None})
    if rule.unit == SECTOR:
        return len(units(rule, width, addresses))
    return sum(_depth(rule, addresses[lanes.start : lanes.stop]) for lanes in phases(rule, width, addresses))


def least(rule: Rule, width: int, lanes: int) -> int:
    """What so many lanes need for distinct addresses in the best order."""
    return -(-lanes * (max(4, width) if rule is Rule.LOCAL else width) // rule.unit)


def ideal(rule: Rule, width: int, addresses: Addresses) -> int:
    """The same, where the lanes must stay in their phases. No layout moves a lane to another."""
    lanes = 32 - addresses.count(None)
    if rule is Rule.CONSTANT:
        return min(1, lanes)
    if rule.unit == SECTOR:
        return least(rule, width, lanes)
    size, busy = LINE // max(4, width), 0
    for start in range(0, 32, 2 * size):
        both = addresses[start : start + 2 * size]
        halves = sum(any(each is not None for each in half) for half in (both[:size], both[size:]))
        busy += min(1, halves) if rule is Rule.LOAD and _in_pairs(both) else halves
    return max(busy, least(rule, width, lanes))


def bypassing(shared: Addresses, source: Addresses) -> tuple[int, int, int]:
    """A copy past L1: its sectors, and its fewest and most wavefronts.

    Each pair of a source sector and a target sector is fetched, and each pair of lines is written at once.
    How half sectors are packed into wavefronts is not known.
    """
    pairs = {
        (to, come) for to, come in zip(shared, source, strict=True) if to is not None and come is not None
    }
    sectors = {(to // SECTOR, come // SECTOR) for to, come in pairs}
    lines = len({(to // LINE, come // LINE) for to, come in pairs})
    whole = 2 * len(sectors) == len(pairs) == len({to for to, _ in pairs})
    return len(sectors), lines, lines if whole else len(pairs)
