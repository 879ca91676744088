"""What colours the boxes of a graph: an overlay's totals, or one of a few shadings."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from sassview.graph.boxes import Box
from sassview.model.overlays import registry
from sassview.model.overlays.live import LIVE
from sassview.model.overlays.overlay import Overlay, Place
from sassview.model.overlays.values import measured, rows_of
from sassview.model.study import Study


class Shading(StrEnum):
    """The tints that are no overlays."""

    DEPTH = "depth"
    NONE = "none"
    CHANGES = "changes"


Tint = Overlay | Shading


class Figure(NamedTuple):
    """What the header of one box shows."""

    heat: float = 0  # from 0 to 1
    badge: str = ""


class Tinting(NamedTuple):
    """One tint, worked out for the boxes of one diagram."""

    figures: Mapping[Box, Figure]
    hottest: str = ""  # the end of the legend's scale; empty for no scale


def following(columns: Sequence[str]) -> Overlay:
    """The tint that goes with a choice of columns: the one that was chosen last."""
    offered = registry.offered(Place.GRAPH)
    return next((offered[name] for name in reversed(columns) if name in offered), LIVE)


def work_out(tint: Tint, study: Study, boxes: Iterable[Box]) -> Tinting:
    flow, members = study.flow, {box: box.region.members() for box in boxes if not box.stub}
    if isinstance(tint, Overlay):
        values = measured(tint, study)
        totals = [values.total(rows_of(flow, blocks)) for blocks in members.values()]
        heats, hottest = values.scale(totals)
        texts = map(values.badge, totals)
        badges = [f"{text} {tint.badge or tint.name}" if text else "" for text in texts]
        return Tinting(dict(zip(members, map(Figure, heats, badges), strict=True)), hottest)
    if tint is Shading.DEPTH:
        deepest = max([1, *(loop.depth for loop in flow.loops)])
        depths = {box: max(map(flow.loop_depth, blocks)) for box, blocks in members.items()}
        figures = {box: Figure(depth / deepest, f"depth {depth}") for box, depth in depths.items()}
        return Tinting(figures, f"loop depth {deepest}")
    if tint is Shading.NONE:
        live = work_out(LIVE, study, members).figures
        return Tinting({box: Figure(0, figure.badge) for box, figure in live.items()})
    return Tinting({})
