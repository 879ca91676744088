"""Positions for a diagram, in pixels from its top left corner."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sassview.graph import diagram
from sassview.graph.boxes import Box
from sassview.graph.diagram import Diagram, Frame, Link
from sassview.graph.engine import Engine
from sassview.graph.folding import Folding
from sassview.graph.regions import Regions
from sassview.graph.wording import PLAIN, Wording

Point = tuple[float, float]
_MARGIN = 16


class Rectangle(NamedTuple):
    """A place in a layout, in pixels."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, eq=False)
class Layout:
    """Where each box, frame and link of a diagram is drawn."""

    diagram: Diagram
    width: float
    height: float
    boxes: Mapping[Box, Rectangle]
    frames: Mapping[Frame, Rectangle]
    links: Mapping[Link, list[Point]]  # a cubic spline from the source to the target


def lay_out(regions: Regions, folding: Folding, engine: Engine, wording: Wording = PLAIN) -> Layout:
    from sassview.graph import dot  # with the graphviz package, which is slow to load

    shown = diagram.build(regions, folding, wording)
    answer = engine.lay_out(dot.for_layout(shown))
    left, bottom, right, top = map(float, answer["size"].split(","))

    def points(text: str) -> list[Point]:
        numbers = [float(number) for number in text.replace(",", " ").replace(";", " ").split()]
        return [
            (x - left + _MARGIN, top - y + _MARGIN) for x, y in zip(numbers[::2], numbers[1::2], strict=True)
        ]

    boxes, frames, links = {}, {}, {}
    for number, box in enumerate(shown.boxes):
        ((x, y),) = points(answer["boxes"][f"b{number}"])
        boxes[box] = Rectangle(x - box.width / 2, y - box.height / 2, box.width, box.height)
    for number, frame in enumerate(shown.frames):
        (x, low), (far, y) = points(answer["frames"][f"cluster{number}"])
        frames[frame] = Rectangle(x, y, far - x, low - y)
    for number, link in enumerate(shown.links):
        spline = points(answer["links"].get(str(number)) or "")
        if len(spline) < 4:  # Graphviz sometimes gives up on an edge, which must still be seen
            a, b = boxes[link.source], boxes[link.target]
            spline = [(a.x + a.width / 2, a.y + a.height)] * 2 + [(b.x + b.width / 2, b.y)] * 2
        elif dot.is_reversed(link):
            spline.reverse()
        links[link] = spline
    return Layout(shown, right - left + 2 * _MARGIN, top - bottom + 2 * _MARGIN, boxes, frames, links)
