"""What the boxes of a graph say: SASS, pseudo-code or both, under the user's names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sassview.graph.regions import Region, Regions


@dataclass(frozen=True)
class Wording:
    """By default plain SASS, with no names."""

    sass: bool = True
    pseudo: Callable[[int], tuple[str, bool]] | None = None  # a row's text, and whether it is folded
    only: frozenset[int] | None = None  # the rows of a slice, if the others are left out
    labels: Mapping[int, str] = field(default_factory=dict)  # by row
    loops: Mapping[int, str] = field(default_factory=dict)  # by the first row of the header
    regions: Mapping[tuple[int, int], str] = field(default_factory=dict)  # by `span`
    remarks: Mapping[int, str] = field(default_factory=dict)  # by row, as are the next two
    notes: Mapping[int, str] = field(default_factory=dict)
    samples: Sequence[float] = ()  # a profile's; with them, a region's weight is its time

    @cached_property
    def all_samples(self) -> float:
        return sum(self.samples)


PLAIN = Wording()


def span(regions: Regions, region: Region) -> tuple[int, int]:
    """Its first row and its last."""
    members, blocks = region.members(), regions.flow.blocks
    return blocks[min(members)].start, blocks[max(members)][-1]
