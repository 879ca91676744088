"""What a folded region says on a slide: what it does, and how much of the function it is."""

from collections import Counter
from collections.abc import Iterator

from sassview.analysis.flow.purposes import NamedLoop, Purpose
from sassview.graph import captions
from sassview.graph.regions import Region, Regions, Shape
from sassview.graph.wording import Wording
from sassview.sass.instruction import Flow

_LITTLE = 0.1  # of the function
_MOSTLY = 0.3  # of a region's instructions, for its loops to name it


def _loops(regions: Regions, region: Region) -> Iterator[NamedLoop]:
    return (regions.loops[each.entry] for each in region.walk() if each.shape is Shape.LOOP)


def main_loop(regions: Regions, region: Region, wording: Wording) -> NamedLoop | None:
    """The function's, if it lies in the region. With a profile the shares of time tell that."""
    main = None if wording.all_samples else regions.main_loop
    return main if any(each is main for each in _loops(regions, region)) else None


def kinds_of_loop(regions: Regions, region: Region) -> list[tuple[str, int]]:
    """Such as "96 copy loops", each with its instructions, the most first."""
    number, rows = Counter[str](), Counter[str]()
    for each in _loops(regions, region):
        if each.purpose is not Purpose.OUTER:
            number[each.noun] += 1
            rows[each.noun] += each.own_rows
    return [(captions.count(number[noun], noun), size) for noun, size in rows.most_common()]


def name(regions: Regions, region: Region) -> str:
    """By its loops, or else by its place in the function."""
    if region.shape is Shape.SUBROUTINE:
        return captions.title(regions, region)
    kinds, members, flow = kinds_of_loop(regions, region), region.members(), regions.flow
    if 0 in members and region.instructions < _LITTLE * regions.root.instructions:
        return "Set-up"
    if kinds and sum(size for _, size in kinds) >= _MOSTLY * region.instructions:
        return kinds[0][0].removeprefix("1 ").capitalize()
    if not region.boundary.leaving and any(
        regions.listing.instructions[flow.blocks[block][-1]].flow in (Flow.EXIT, Flow.RETURN)
        for block in members
    ):
        return "Ending"
    if region.shape is Shape.LOOP:
        return regions.loops[region.entry].noun.capitalize()
    ways = len({edge.target for edge in region.boundary.leaving})
    return (
        f"Choice of {ways} ways"
        if ways > 2
        else f"Code with {kinds[0][0]}"
        if kinds
        else "Code without loops"
    )
