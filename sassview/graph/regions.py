"""Folds a function into a shallow tree of regions, each with few enough parts to read.

In the function and in each loop, the child loops are collapsed, which leaves an acyclic graph.
Its dominator tree cuts it into a chain of single-entry segments. Long chains are grouped into
runs, and a run that hides too little is replaced by its parts. No region is made that `boundaries` forbids.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from sassview.analysis.flow import purposes
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.flow.loops import Loop
from sassview.analysis.flow.purposes import NamedLoop, Purpose
from sassview.graph import boundaries, dominators
from sassview.graph.boundaries import Boundary
from sassview.sass.listing import Listing
from sassview.toolchain.cancel import paced

SMALL_BLOCKS = 80  # up to here a graph is shown whole
_RUN_PARTS = 12  # the most parts in a run
_LEVEL_PARTS = 30  # the most parts that a region is expanded to
_TINY_BLOCKS = 3


class Shape(Enum):
    """What a region stands for. A run is a sequence of neighbouring regions."""

    BLOCK = auto()
    RUN = auto()
    LOOP = auto()
    SUBROUTINE = auto()
    FUNCTION = auto()


@dataclass(eq=False)
class Region:
    """A node of the region tree: one block, or a group of blocks that can be folded into one box."""

    shape: Shape
    entry: int  # a block
    children: list["Region"] = field(default_factory=list)
    blocks: int = 1
    instructions: int = 0
    loops: int = 0  # itself included
    parent: "Region | None" = None
    spin: bool = False  # a loop that only waits, and so starts folded
    boundary: Boundary = field(default_factory=Boundary)

    def walk(self) -> Iterator["Region"]:
        """Itself and everything in it, each region before its parts."""
        pending = [self]
        while pending:
            region = pending.pop()
            yield region
            pending += reversed(region.children)

    def members(self) -> list[int]:
        return [region.entry for region in self.walk() if region.shape is Shape.BLOCK]

    def path(self) -> list["Region"]:
        """From the function down to this region."""
        path = [self]
        while path[-1].parent:
            path.append(path[-1].parent)
        return path[::-1]


def group(shape: Shape, parts: list[Region], entry: int | None = None) -> Region:
    if shape is Shape.RUN and len(parts) == 1:
        return parts[0]
    return Region(
        shape,
        parts[0].entry if entry is None else entry,
        parts,
        sum(part.blocks for part in parts),
        sum(part.instructions for part in parts),
        sum(part.loops for part in parts) + (1 if shape is Shape.LOOP else 0),
        boundary=boundaries.around([part.boundary for part in parts]),
    )


def _can_join(parts: list[Region]) -> bool:
    return len(parts) == 1 or boundaries.is_passable([part.boundary for part in parts])


def _joined(parts: list[Region], shape: Shape = Shape.RUN, entry: int | None = None) -> list[Region]:
    """One region of these parts; or the parts, if one box for them would suggest a path that is not there."""
    return [group(shape, parts, entry)] if parts and _can_join(parts) else parts


def _runs(parts: list[Region]) -> list[Region]:
    """Runs of about equal length, or shorter ones where those cannot be joined."""
    runs, start = [], 0
    while left := len(parts) - start:
        length = left // -(-left // _RUN_PARTS)
        while not _can_join(parts[start : start + length]):
            length -= 1
        runs.append(group(Shape.RUN, parts[start : start + length]))
        start += length
    return runs


def _nested(parts: list[Region]) -> list[Region]:
    """For tangled parts: the first ones go into a run, that and the next ones into another, and so on."""
    head, start = parts[0], 1
    for stop in range(_LEVEL_PARTS, len(parts), _LEVEL_PARTS - 1):
        if _can_join(run := [head, *parts[start:stop]]):
            head, start = group(Shape.RUN, run), stop
    return [head, *parts[start:]]


def _grouped_to_limit(parts: list[Region], limit: int) -> list[Region]:
    """Groups parts into runs. Loop-free neighbours go first, so that loops stay visible."""
    while len(parts) > limit:
        grouped: list[Region] = []
        plain: list[Region] = []
        for part in parts:
            if part.loops:
                grouped += [*_runs(plain), part]
                plain = []
            else:
                plain.append(part)
        grouped += _runs(plain)
        if len(grouped) == len(parts) and len(parts) <= _LEVEL_PARTS:
            break
        if len(parts) > _LEVEL_PARTS and 10 * len(grouped) > 9 * len(parts):
            grouped = _runs(grouped)
            if 10 * len(grouped) > 9 * len(parts):
                return _nested(grouped)
        parts = grouped
    return parts


def _inline_runs(region: Region) -> None:
    """Replaces tiny runs, and runs with a large share of the region, by their parts while those fit."""
    while True:
        room = _LEVEL_PARTS - len(region.children) + 1
        candidates = [
            child
            for child in region.children
            if child.shape is Shape.RUN
            and len(child.children) <= room
            and (
                child.blocks <= _TINY_BLOCKS
                or child.blocks * 10 > region.blocks
                or region.blocks <= _LEVEL_PARTS
            )
        ]
        if not candidates:
            return
        heaviest = max(candidates, key=lambda child: child.blocks)
        at = region.children.index(heaviest)
        region.children[at : at + 1] = heaviest.children


class Regions:
    """The region tree of one function. `leaves` has every block but the padding."""

    def __init__(
        self, listing: Listing, flow: ControlFlow, named: dict[Loop, NamedLoop] | None = None
    ) -> None:
        self.listing, self.flow = listing, flow
        named = named or purposes.name_loops(listing, flow)
        self.loops = {loop.header: each for loop, each in named.items()}  # by header
        self.main_loop = next(iter(purposes.by_work(named)), None)
        edges = boundaries.of_blocks(flow)
        self.leaves = {
            number: Region(Shape.BLOCK, number, instructions=len(block), boundary=edges[number])
            for number, block in paced(enumerate(flow.blocks))
            if number != flow.padding
        }
        self.small = len(self.leaves) <= SMALL_BLOCKS
        self._outermost = dict(self.leaves)  # the outermost region built so far around each block
        for loop in paced(reversed(flow.loops), 4):
            self._collapse(loop)
        entries = {routine.entry for routine in flow.routines}
        bodies: list[list[int]] = []
        for number, holder in self._outermost.items():
            if number in entries and (holder.entry == number or not bodies):
                bodies.append([])
            if holder.entry == number:
                bodies[-1].append(number)
        main, *others = [body for body in bodies if body]
        subroutines = [
            part for body in others for part in _joined(self._arrange(body, None), Shape.SUBROUTINE, body[0])
        ]
        self.root = group(
            Shape.FUNCTION, self._arrange(main, None) + _grouped_to_limit(subroutines, _RUN_PARTS), 0
        )
        for region in self.root.walk():
            _inline_runs(region)
            for child in region.children:
                child.parent = region

    def _collapse(self, loop: Loop) -> None:
        nodes = sorted({self._outermost[block].entry for block in loop.blocks})
        region = group(Shape.LOOP, self._arrange(nodes, loop.header), loop.header)
        region.spin = self.loops[loop.header].purpose is Purpose.SPIN
        self._outermost.update(dict.fromkeys(loop.blocks, region))

    def _arrange(self, nodes: list[int], header: int | None) -> list[Region]:
        """The parts of a loop body or a routine, whose inner loops are already collapsed."""
        parts = {node: self._outermost[node] for node in nodes}
        if self.small:
            return list(parts.values())
        successors = {
            node: {self._outermost[edge.target].entry for edge in part.boundary.leaving}
            for node, part in parts.items()
        }
        for node, following in successors.items():
            successors[node] = {
                other for other in following if other in parts and other not in (node, header)
            }
        tree = dominators.build(successors, {node: part.blocks for node, part in parts.items()})
        chains: dict[int, list[Region]] = {}  # each from its end backwards
        for node in paced(reversed(tree.order), 32):
            onward = tree.continuation.get(node)
            segment = [parts[node]] if node in parts else []
            for child in tree.children[node]:
                if child != onward:
                    segment += _joined(_grouped_to_limit(chains.pop(child)[::-1], _RUN_PARTS))
            chains[node] = [] if onward is None else chains.pop(onward)
            chains[node] += reversed(_joined(_grouped_to_limit(segment, _LEVEL_PARTS)))
        return _grouped_to_limit(chains[dominators.ROOT][::-1], _RUN_PARTS)
