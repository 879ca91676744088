"""Exports a whole graph as linked pages: each folded region has a page of its own."""

import html
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from sassview.features.export import output
from sassview.graph import captions, folding
from sassview.graph.boxes import CHARACTER, Box
from sassview.graph.regions import Region
from sassview.model.study import Study
from sassview.paint import code
from sassview.paint.export import graph_export
from sassview.paint.export.picture import Picture
from sassview.paint.graph.painter import GraphPainter
from sassview.paint.theme import colour, ink_on
from sassview.storage import atomic

_INDEX = """<!doctype html>
<meta charset="utf-8"><title>{title}</title>
<style>body {{ background: {theme.base}; color: {theme.text}; font-family: sans-serif }}
a {{ color: {theme.accent} }}</style>
<h1>{title}</h1>
<p>A box with a page number is a link.</p>
{pages}
"""


def _tagged(
    graph: GraphPainter, options: graph_export.PictureOptions, note: str, links: Mapping[Box, int]
) -> Picture:
    plain = graph_export.graph_picture(graph, options, [note])

    def draw(painter: QPainter) -> None:
        plain.draw(painter)
        painter.setFont(code.font_with_advance(CHARACTER))
        painter.setPen(ink_on(colour(options.theme.accent)))
        for box, number in links.items():
            tag = QRectF(0, 0, len(f"page {number}") * CHARACTER + 10, 16)
            tag.moveTopRight(graph.boxes[box].bottomRight())
            tag.translate(5, -1)
            painter.fillRect(tag, colour(options.theme.accent))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, f"page {number}")

    return replace(plain, draw=draw)


def _section(number: int, name: str, above: int, picture: Picture, areas: list[tuple[QRectF, int]]) -> str:
    def corners(place: QRectF) -> str:
        box = place.translated(picture.corner).toRect()
        return f"{box.left()},{box.top()},{box.right()},{box.bottom()}"

    links = "".join(
        f'<area coords="{corners(place)}" href="#page-{target}" alt="page {target}">'
        for place, target in areas
    )
    up = f' · <a href="#page-{above}">up to page {above}</a>' if above else ""
    return (
        f'<h2 id="page-{number}">Page {number}{up}</h2><map name="map-{number}">{links}</map>\n'
        f'<img src="{name}" width="{picture.width}" height="{picture.height}" usemap="#map-{number}" '
        f'loading="lazy" alt="page {number}">'
    )


def save(study: Study, folder: Path, suffix: str, options: graph_export.PictureOptions) -> str:
    """Writes the pages and an index.html that links them. Returns a message for the user."""
    analysis = study.analysis
    regions: list[tuple[Region, int]] = [(analysis.regions.root, 0)]  # each with the page above it
    graphs, page_of = [], {analysis.regions.root: 1}
    for region, _ in regions:
        graphs.append(graph_export.fitting_graph(study, folding.for_page(region), options))
        for box in graphs[-1].boxes:
            if box.folded:
                regions.append((box.region, len(graphs)))
                page_of[box.region] = len(regions)
            elif not box.stub:
                page_of[box.region] = len(graphs)
    sections, elided = [], 0
    with atomic.filling(folder) as draft:
        for number, (graph, (_, above)) in enumerate(zip(graphs, regions, strict=True), 1):
            links = {
                box: page_of[box.region]
                for box in graph.boxes
                if box.folded or (box.stub and not box.several)
            }
            note = f"Page {number} of {len(graphs)}" + (f", a part of page {above}" if above else "")
            picture, name = (
                _tagged(graph, options, note, links),
                f"page-{number:0{len(str(len(graphs)))}}{suffix}",
            )
            output.refuse_input(folder / name, *output.origin(analysis.section))
            (draft / name).write_bytes(picture.encode(suffix, options.scale or 1))
            areas = [(graph.boxes[box], target) for box, target in links.items()]
            sections.append(_section(number, name, above, picture, areas))
            elided += sum(box.elided for box in graph.boxes)
        output.refuse_input(folder / "index.html", *output.origin(analysis.section))
        index = _INDEX.format(
            title=html.escape(analysis.title()), theme=options.theme, pages="\n".join(sections)
        )
        (draft / "index.html").write_text(index, encoding="utf-8")
    cut = f" The middle of {captions.count(elided, 'long block')} is folded." if elided else ""
    return f"It has {captions.count(len(graphs), 'page')}; open index.html.{cut}"
