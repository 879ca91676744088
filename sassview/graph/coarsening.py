"""Joins the boxes of a picture, two at a time, for when even its folded form is too large."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from sassview.analysis.flow.control_flow import EdgeKind
from sassview.graph import boundaries
from sassview.graph.regions import Region, Shape, group

_FRAMED_BLOCKS = 4  # a smaller loop is a box


@dataclass(eq=False)
class _Level:
    """What is drawn directly inside the picture or a loop's frame. Boxes of two levels are never joined."""

    region: Region
    boxes: list[Region]
    outer: "_Level | None"


def _levels(focus: Region, opened: frozenset[Region]) -> list[_Level]:
    """Each before those inside it."""
    levels = [_Level(focus, [], None)]
    for level in levels:
        pending = list(reversed(level.region.children))
        while pending:
            region = pending.pop()
            if region.shape is Shape.RUN and region in opened:
                pending += reversed(region.children)
            elif region in opened and region.blocks >= _FRAMED_BLOCKS:
                levels.append(_Level(region, [], level))
            else:
                level.boxes.append(region)
    return levels


def _pairs(level: _Level) -> Iterator[tuple[int, _Level, Region, Region]]:
    """Boxes that might be joined, after their weight. Those that an arrow links weigh less."""
    holder = {edge: box for box in level.boxes for edge in box.boundary.entering}
    for box in level.boxes:
        linked = (holder.get(edge) for edge in sorted(box.boundary.leaving) if edge.kind is not EdgeKind.BACK)
        for other in dict.fromkeys(filter(None, linked)):
            yield box.instructions + other.instructions, level, box, other
    for box, other in pairwise(level.boxes):
        if box.boundary.called == other.boundary.called:
            yield 2 * (box.instructions + other.instructions), level, box, other


def _join_smallest(levels: list[_Level]) -> bool:
    pairs = sorted((pair for level in levels for pair in _pairs(level)), key=lambda pair: pair[0])
    for _, level, box, other in pairs:
        if boundaries.is_passable([box.boundary, other.boundary]):
            level.boxes[level.boxes.index(box)] = group(Shape.RUN, [box, other])
            level.boxes.remove(other)
            return True
    return False


def _fold_loop(levels: list[_Level], level: _Level) -> None:
    assert level.outer
    levels.remove(level)
    level.outer.boxes.append(level.region)
    level.outer.boxes.sort(key=lambda box: box.entry)


def _copied(levels: list[_Level]) -> tuple[Region, frozenset[Region]]:
    """The real tree is shared, and stays as it is."""
    copies: dict[_Level, Region] = {}
    for level in levels:
        copy = copies[level] = replace(level.region)
        copy.children = [replace(box, parent=copy) for box in level.boxes]
        if level.outer:
            copy.parent = copies[level.outer]
            copy.parent.children.append(copy)
    focus, *loops = copies.values()
    return focus, frozenset(loops)


def steps(
    focus: Region, opened: frozenset[Region], counts: list[int]
) -> Iterator[tuple[Region, frozenset[Region]]]:
    """Copies of a region with at most so many boxes, each with the loops that are open in it."""
    levels = _levels(focus, opened)

    def boxes() -> int:
        return sum(len(level.boxes) for level in levels)

    shown = boxes() + 1
    for count in counts:
        if count >= shown:
            continue
        while boxes() > count:
            joined = _join_smallest(levels)
            innermost = [level for level in levels[1:] if all(each.outer is not level for each in levels)]
            for level in innermost:
                if len(level.boxes) == 1 or not joined:
                    _fold_loop(levels, level)
            if not joined and not innermost:
                if count > 1:
                    break
                levels[0].boxes = [group(Shape.RUN, focus.children)]
        if boxes() < shown:
            shown = boxes()
            yield _copied(levels)
