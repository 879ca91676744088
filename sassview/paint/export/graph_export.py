"""Exports a function's graph, for the window and for `cfg` alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from sassview.binary import names
from sassview.errors import OutputError
from sassview.features.export import graph_text, output
from sassview.features.export.reading import AS_SASS, Reading
from sassview.graph import captions, diagram, folding, layout
from sassview.graph.folding import Folding
from sassview.model.analysis import Analysis
from sassview.model.overlays.live import LIVE
from sassview.model.study import Study
from sassview.paint.export.picture import Picture
from sassview.paint.graph.painter import GraphPainter
from sassview.paint.graph.tints import Tint
from sassview.paint.theme import LIGHT, Theme
from sassview.storage import atomic

# Text is 12 pixels high at a scale of 1. Rows that only calculate are not worth small text.
_LEAST_FIT, _FIT_FOR_ALL_ROWS, _LARGEST_FIT = 10 / 12, 14 / 12, 3
_FIT_FOR_WORDS, _SLIDE_HEIGHT, _OVERVIEW, _FEW_BOXES = 16 / 12, 1080, 0.8, 3
_GAPS = (0.4, 0.6, 0.85, 1.2, 1.6)
_COLUMN_LINES = (16, 22, 30, 40, 50, 62)


@dataclass(frozen=True)
class PictureOptions:
    """What the user can choose about an exported picture."""

    theme: Theme = LIGHT
    scale: float | None = None  # chosen by the picture's size unless given
    title: str | None = None  # the function's name unless given
    legend: bool = True
    tint: Tint = LIVE
    fit: tuple[int, int] | None = None  # the most pixels across and down; it takes the place of `scale`
    reading: Reading = AS_SASS

    def scale_for(self, picture: Picture) -> float:
        if self.fit:
            return min(_LARGEST_FIT, self.fit[0] / picture.width, self.fit[1] / picture.height)
        return self.scale or picture.default_scale()

    def sized(self, picture: Picture) -> tuple[Picture, float]:
        """The picture on its page, if it has one, and its scale."""
        scale = self.scale_for(picture)
        return picture.filling(self.fit, scale) if self.fit else picture, scale


def heading(analysis: Analysis, options: PictureOptions) -> tuple[str, list[str]]:
    """A picture's title, and the line under it."""
    if options.title == "":
        return "", []
    section = analysis.section
    facts = [str(section.arch), captions.count(len(analysis.listing), "instruction")]
    if section.registers:
        facts.append(captions.count(section.registers, "register"))
    title = analysis.title(72) if options.title is None else names.printable(options.title)[:200]
    if options.reading.sliced is not None:
        facts.append(f"a slice of {len(options.reading.sliced):,}")
    return title, [" · ".join([*facts, names.printable(section.cubin)])]


def graph_picture(graph: GraphPainter, options: PictureOptions, notes: Sequence[str] = ()) -> Picture:
    def draw(painter: QPainter) -> None:
        graph.paint(painter, options.theme, QRectF(graph.bounds), options.tint, sliced=options.reading.sliced)

    shown, regions = graph.layout.diagram, graph.analysis.regions
    title, facts = heading(graph.analysis, options)
    path = " › ".join(
        captions.title(regions, region, options.reading.wording) for region in shown.folding.focus.path()
    )
    part = [f"Part: {path}"] if shown.folding.focus.parent else []
    key = graph.legend(options.theme, options.tint) if options.legend else []
    return Picture(
        graph.bounds.size(), draw, options.theme, title, [*facts, *part, shown.omission, *notes], key
    )


def _laid_out(study: Study, choice: Folding, reading: Reading) -> GraphPainter:
    engine, reading = study.analysis.section.unit.workspace.graphviz, reading.of(study)
    return GraphPainter(
        study, layout.lay_out(study.analysis.regions, choice, engine, reading.wording), reading
    )


def _is_overview(shown: diagram.Diagram) -> bool:
    """Whether nearly all of its code is folded away, so that its words are what an audience reads."""
    folded = sum(box.region.instructions for box in shown.boxes if box.folded and not box.stub)
    return folded >= _OVERVIEW * shown.folding.focus.instructions


def _spread_out(study: Study, graph: GraphPainter, options: PictureOptions) -> GraphPainter:
    """With the widest gaps between boxes that cost no size, which fills the page and parts the edges."""
    least, way = 0.97 * options.scale_for(graph_picture(graph, options)), graph.layout.diagram.folding
    for gap in _GAPS if len(graph.boxes) > _FEW_BOXES else ():
        wider = _laid_out(study, replace(way, gap=gap), options.reading)
        if options.scale_for(graph_picture(wider, options)) >= least:
            graph = wider
    return graph


def _legible_graph(study: Study, choices: list[Folding], options: PictureOptions) -> GraphPainter:
    """The fullest folding whose text is legible at that size, in the arrangement that shows it largest."""
    assert options.fit
    for way in folding.shrinking(choices):
        way = replace(way, terse=way.brief)
        shown = diagram.build(study.analysis.regions, way, options.reading.of(study).wording)
        longest = max(len(box.lines) * (not box.folded) for box in shown.boxes)
        is_whole = any(not each.children for each in way.opened) and longest > _COLUMN_LINES[0]
        least = _FIT_FOR_ALL_ROWS if is_whole else _LEAST_FIT
        if len(shown.boxes) > _FEW_BOXES and _is_overview(shown):
            if not way.terse:
                continue
            least = max(least, _FIT_FOR_WORDS * min(1, min(options.fit) / _SLIDE_HEIGHT))
        if sum(box.width * box.height for box in shown.boxes) * least**2 > options.fit[0] * options.fit[1]:
            continue  # no layout could fit
        graphs = [
            _laid_out(study, replace(way, sideways=sideways, column_lines=lines), options.reading)
            for lines in (0, *(each for each in _COLUMN_LINES if each < longest))
            for sideways in (False, True)
        ]
        scales = [options.scale_for(graph_picture(graph, options)) for graph in graphs]
        if max(scales) >= least:
            return _spread_out(study, graphs[scales.index(max(scales))], options)
    raise OutputError(
        f"No graph is legible in {options.fit[0]} × {options.fit[1]} pixels. Allow at least 640 × 360."
    )


def fitting_graph(study: Study, choices: list[Folding], options: PictureOptions) -> GraphPainter:
    """The first folding whose picture is within the limits. If none is, the last."""
    if options.fit:
        return _legible_graph(study, choices, options)
    for choice in dict.fromkeys(choices):
        graph = _laid_out(study, choice, options.reading)
        if graph_picture(graph, options, ["Room for a page number"]).fits(options.scale or 1):
            break
    return graph


def save_graph(
    study: Study, path: Path, options: PictureOptions, choices: list[Folding] | None = None
) -> str:
    """Writes the format that the suffix names. Returns what the picture leaves out."""
    suffix = output.graph_format(path)
    if suffix in output.GRAPH_TEXTS:
        return graph_text.save(study.analysis, path, choices, options.reading)
    output.refuse_input(path, *output.origin(study.analysis.section))
    graph = fitting_graph(study, choices or folding.alternatives(study.analysis.regions.root), options)
    picture, scale = options.sized(graph_picture(graph, options))
    atomic.write(path, picture.encode(suffix, scale, sized=bool(options.fit)))
    return graph.layout.diagram.omission
