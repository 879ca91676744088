"""Where an arrow key leads in the graph: along a box's rows, and then along an edge."""

from typing import NamedTuple

from PySide6.QtCore import Qt

from sassview.analysis.flow.control_flow import EdgeKind
from sassview.graph.boxes import Box
from sassview.paint.graph.painter import GraphPainter


class Move(NamedTuple):
    """The row to go to."""

    row: int
    is_drawn: bool = True  # or else only a stub stands for it


def move(graph: GraphPainter, box: Box, row: int, key: int) -> Move | None:
    links, rows = graph.layout.diagram.links, [line.row for line in box.lines if line.row is not None]
    if key == Qt.Key.Key_Down and (later := [each for each in rows if each > row]):
        return Move(later[0])
    if key == Qt.Key.Key_Up and (earlier := [each for each in rows if each < row]):
        return Move(earlier[-1])
    leaving = sorted((k for k in links if k.source is box), key=lambda k: k.kind is not EdgeKind.FALLTHROUGH)
    entering = sorted((k for k in links if k.target is box), key=lambda k: k.kind is EdgeKind.BACK)
    branches = [link.target for link in leaving if link.kind is not EdgeKind.FALLTHROUGH]
    choices: dict[int, list[Box]] = {
        Qt.Key.Key_Down: [link.target for link in leaving],
        Qt.Key.Key_Right: branches[1:] if len(branches) == len(leaving) > 1 else branches,
        Qt.Key.Key_Up: [link.source for link in entering],
        Qt.Key.Key_Left: [link.source for link in entering[1:] or entering],
    }
    if not choices.get(key):
        return None
    target = choices[key][0]
    block = graph.analysis.flow.blocks[target.region.entry]
    goes_back = key in (Qt.Key.Key_Up, Qt.Key.Key_Left) and not target.folded
    return Move(block[-1] if goes_back else block.start, not target.stub)
