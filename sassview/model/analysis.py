"""Every fact about one function's code, each computed when it is first asked for."""

from _thread import LockType
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from sassview.analysis.flow import control_flow, purposes, slow_paths
from sassview.analysis.flow.loops import Loop
from sassview.analysis.registers import liveness, roles, stack
from sassview.analysis.schedule import scoreboards
from sassview.binary import names
from sassview.model import debug_info, remarks, stored
from sassview.model.units.code_unit import CodeSection
from sassview.sass.instruction import Flow
from sassview.sass.listing import Listing
from sassview.storage import cache

if TYPE_CHECKING:
    from sassview.analysis.dataflow.slices import Slicer
    from sassview.analysis.dataflow.variables import Variables
    from sassview.analysis.kinds import Kinds, Numbers
    from sassview.analysis.lanes import Lanes
    from sassview.graph.regions import Regions

T = TypeVar("T")
_LARGEST = "dataflow", "slicer", "lanes", "life_ranges", "slots"


class Analysis:
    """The facts about one function's code. They never change, so threads may share them."""

    def __init__(
        self,
        section: CodeSection,
        listing: Listing,
        key: cache.Key | None = None,
        neighbour: "Callable[[CodeSection], Analysis] | None" = None,
    ) -> None:
        """Under `key`, the costly facts are kept in the cache. `neighbour` analyses another of its cubin."""
        self.section, self.key, self.neighbour = section, key, neighbour
        self.listing = listing
        self._remembered: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keeps a result of a higher layer that follows from the code alone."""
        if key not in (remembered := self._remembered):
            remembered.setdefault(key, compute())  # another thread may have been quicker
        found: T = remembered[key]
        return found

    def forget(self) -> list[object]:
        """Gives up the results of higher layers and the largest tables, which are made again when needed."""
        old = self._remembered
        self._remembered = {key: each for key, each in list(old.items()) if isinstance(each, LockType)}
        return [old, *(vars(self).pop(each, None) for each in _LARGEST)]

    def compute_ahead(self, *, lanes: bool = False, regions: bool = False) -> None:
        """Computes now what a view would otherwise wait for."""
        if lanes:
            _ = self.lanes
        if regions:
            _ = self.regions

    @property
    def is_stored(self) -> bool:
        """Whether another process finds its listing in the cache."""
        return stored.contains(self.key, "listing")

    @property
    def has_lanes(self) -> bool:
        """Whether they are at hand, or in the cache."""
        return "lanes" in vars(self) or stored.contains(self.key, "lanes")

    @property
    def has_kinds(self) -> bool:
        return "kinds" in vars(self) or stored.contains(self.key, "kinds")

    @cached_property
    def flow(self) -> control_flow.ControlFlow:
        return control_flow.build(self.listing)

    @cached_property
    def life_ranges(self) -> liveness.LifeRanges:
        return stored.kept(
            self.key,
            "life ranges",
            lambda: liveness.solve(self.listing, self.flow),
            stored.pack_life_ranges,
            stored.unpack_life_ranges,
        )

    @cached_property
    def scoreboards(self) -> scoreboards.Scoreboards | None:
        return scoreboards.solve(self.listing, self.flow)

    @cached_property
    def local_uses(self) -> dict[int, stack.Use]:
        return stack.uses(self.listing, self.flow)

    @cached_property
    def slots(self) -> stack.Slots | None:
        return stack.slots(self.listing, self.flow, self.local_uses)

    @cached_property
    def variables(self) -> list[debug_info.Variable]:
        return debug_info.variables(self.section, self.listing)

    @cached_property
    def dataflow(self) -> "Variables":
        from sassview.analysis.dataflow.variables import Variables

        return Variables(self.listing, self.flow, self.life_ranges)

    @cached_property
    def slicer(self) -> "Slicer":
        from sassview.analysis.dataflow.slices import Slicer

        return Slicer(self.listing, self.flow, self.life_ranges, self.local_uses)

    @cached_property
    def remarks(self) -> dict[int, str]:
        return remarks.of(self.section, self.listing, self.local_uses, self.variables)

    @cached_property
    def pressure(self) -> Sequence[int]:
        """The lanes have it too, and a window that has them from the cache needs no life ranges."""
        return self.lanes.pressure.tolist() if "lanes" in vars(self) else self.life_ranges.pressure

    @cached_property
    def roles(self) -> roles.Roles | None:
        return roles.find(self.listing, self.flow, self.pressure, self.section.registers or 0)

    @cached_property
    def peak_rows(self) -> list[int]:
        """Where the most registers are live, and then where each other role has its most."""
        pressure = self.pressure
        by_role = sorted(self.roles.roles, key=lambda role: -role.peak) if self.roles else []
        return list(dict.fromkeys([pressure.index(max(pressure)), *(role.peak_row for role in by_role)]))

    @cached_property
    def lanes(self) -> "Lanes":
        from sassview.analysis import lanes  # NumPy is slow to load, and most commands do without

        return stored.kept(
            self.key,
            "lanes",
            lambda: lanes.build(self.life_ranges, self.scoreboards, self.slots),
            lanes.Lanes.packed,
            lanes.Lanes.unpacked,
        )

    @cached_property
    def loops(self) -> dict[Loop, purposes.NamedLoop]:
        return stored.kept(
            self.key,
            "loops",
            lambda: purposes.name_loops(self.listing, self.flow),
            stored.pack_loops,
            lambda data: stored.unpack_loops(self.flow, data),
        )

    @cached_property
    def slow_blocks(self) -> frozenset[int]:
        return slow_paths.blocks(self.listing, self.flow)

    @cached_property
    def kinds(self) -> "Kinds":
        from sassview.analysis import kinds

        def classify() -> "Kinds":
            spins = {loop for loop, named in self.loops.items() if named.purpose is purposes.Purpose.SPIN}
            return kinds.classify(self.listing, self.flow, self.lanes, spins)

        return stored.kept(self.key, "kinds", classify, kinds.Kinds.packed, kinds.Kinds.unpacked)

    @cached_property
    def origins(self) -> "Numbers":
        from sassview.analysis import kinds

        return kinds.origins(self.listing)

    @cached_property
    def regions(self) -> "Regions":
        from sassview.graph.regions import Regions

        return Regions(self.listing, self.flow, self.loops)

    @cached_property
    def doubts(self) -> dict[int, str]:
        """The rows whose registers or successors are not known for sure, each with the reason."""
        found = {row: i.doubt for row, i in enumerate(self.listing.instructions) if i.doubt}
        for block in self.flow.unknown_jumps:
            found[self.flow.blocks[block][-1]] = (
                "Where the code goes from here is unknown, so every register is taken to be live."
            )
        return found

    @property
    def is_cut_short(self) -> bool:
        """Whether this is text that stops in the middle of the code."""
        last = self.listing.instructions[-1]
        ends_open = last.conditional or last.flow is Flow.NEXT
        return ends_open and len(self.flow.blocks) - 1 in self.flow.unknown_jumps

    def title(self, width: int = 80) -> str:
        return names.printable(names.shorten(self.section.demangled, width))
