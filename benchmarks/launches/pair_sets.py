"""The sets of pairs that were recorded by themselves. `fresh` was written last."""

from benchmarks.launches import fresh, later, unseen
from benchmarks.launches.cases import Case

SETS = {"later": later.pairs, "unseen": unseen.pairs, "fresh": fresh.pairs}


def launches(name: str) -> list[tuple[str, Case]]:
    """Each with the name of its source."""
    return [(f"{name}_faults", each) for _, *both in SETS[name]() for each in both]
