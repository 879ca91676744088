"""Every fact about one function's code, each computed when it is first asked for."""

from functools import cached_property
from typing import TYPE_CHECKING

from sassview.analysis import flow, liveness, scoreboards
from sassview.api.function import Function
from sassview.binary import names
from sassview.sass.listing import Listing

if TYPE_CHECKING:
    from sassview.analysis.lanes import Lanes
    from sassview.graph.regions import Regions


class Analysis:
    def __init__(self, function: Function, listing: Listing) -> None:
        self.function = function
        self.listing = listing

    @cached_property
    def flow(self) -> flow.ControlFlow:
        return flow.build(self.listing)

    @cached_property
    def life_ranges(self) -> liveness.LifeRanges:
        return liveness.solve(self.listing, self.flow)

    @cached_property
    def scoreboards(self) -> scoreboards.Scoreboards | None:
        return scoreboards.solve(self.listing, self.flow)

    @cached_property
    def lanes(self) -> "Lanes":
        from sassview.analysis import lanes  # NumPy is slow to load, and most commands do without

        return lanes.build(self.life_ranges, self.scoreboards)

    @cached_property
    def regions(self) -> "Regions":
        from sassview.graph.regions import Regions

        return Regions(self.listing, self.flow)

    @cached_property
    def doubts(self) -> dict[int, str]:
        """The rows whose registers or successors are not known for sure, each with the reason."""
        found = {row: i.doubt for row, i in enumerate(self.listing.instructions) if i.doubt}
        for block in self.flow.unknown_jumps:
            found[self.flow.blocks[block][-1]] = (
                "The targets of this jump are unknown, so every register is taken to be live across it."
            )
        return found

    def title(self, width: int = 80) -> str:
        return names.printable(names.shorten(self.function.demangled, width))
