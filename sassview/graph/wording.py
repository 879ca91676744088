"""What the boxes of a graph say: SASS, pseudo-code or both, under the user's names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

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


PLAIN = Wording()


def span(regions: Regions, region: Region) -> tuple[int, int]:
    """Its first row and its last."""
    members, blocks = region.members(), regions.flow.blocks
    return blocks[min(members)].start, blocks[max(members)][-1]
