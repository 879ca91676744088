"""A diagram as DOT: with empty boxes for our own layout, or with text for the user's Graphviz."""

import graphviz

from sassview.analysis.flow.control_flow import EdgeKind
from sassview.graph.boxes import CHARACTER, HEADER, PADDING, Box
from sassview.graph.diagram import Diagram, Link
from sassview.graph.regions import Region
from sassview.sass.listing import Listing

_POINTS_PER_INCH = 72
_EDGE_STYLES = {
    EdgeKind.TAKEN: {"color": "#1a7f5a"},
    EdgeKind.FALLTHROUGH: {"color": "#6b7486", "arrowhead": "empty"},
    EdgeKind.BACK: {"color": "#c2570c", "penwidth": "2.5"},
    EdgeKind.CALL: {"color": "#7c4ddb", "style": "dashed"},
}


def _text(lines: list[str]) -> str:
    """A label of left-aligned lines, escaped so that Graphviz shows them literally."""
    return str(
        graphviz.nohtml("".join(graphviz.escape(line).replace("&", "&amp;") + r"\l" for line in lines))
    )


def _assemble(
    diagram: Diagram, graph: graphviz.Digraph, boxes: list[dict[str, str]], frames: list[dict[str, str]]
) -> dict[Box, str]:
    clusters = {
        frame.region: graphviz.Digraph(f"cluster{number}", graph_attr=attributes)
        for number, (frame, attributes) in enumerate(zip(diagram.frames, frames, strict=True))
    }

    def enclosing_cluster(region: Region) -> graphviz.Digraph:
        return next((clusters[outer] for outer in reversed(region.path()[:-1]) if outer in clusters), graph)

    ids = {box: f"b{number}" for number, box in enumerate(diagram.boxes)}
    for box, attributes in zip(diagram.boxes, boxes, strict=True):
        (graph if box.stub else enclosing_cluster(box.region)).node(ids[box], **attributes)
    for frame in reversed(diagram.frames):
        enclosing_cluster(frame.region).subgraph(clusters[frame.region])
    return ids


def is_reversed(link: Link) -> bool:
    """A back edge is laid out as if it ran forward, so that a loop's header stays on top."""
    return link.kind is EdgeKind.BACK and not (link.source.stub or link.target.stub)


def for_layout(diagram: Diagram) -> str:
    graph = graphviz.Digraph(
        graph_attr={
            "nodesep": f"{diagram.folding.gap:g}",
            "ranksep": "0.3",
            "newrank": "true",
            "nslimit": "20",
            "rankdir": "LR" if diagram.folding.sideways else "TB",
        },
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
        edge_attr={"dir": "none"},
    )
    sizes = [
        {"width": f"{box.width / _POINTS_PER_INCH:.4f}", "height": f"{box.height / _POINTS_PER_INCH:.4f}"}
        for box in diagram.boxes
    ]
    # An empty table keeps room for the frame's title, whatever fonts Graphviz has.
    spacer = '<<TABLE BORDER="0"><TR><TD WIDTH="{:.0f}" HEIGHT="{}"></TD></TR></TABLE>>'
    titles = [
        {
            "margin": "9",
            "labeljust": "l",
            "label": spacer.format((len(f.title) + 2) * CHARACTER + PADDING, HEADER - 10),
        }
        for f in diagram.frames
    ]
    ids = _assemble(diagram, graph, sizes, titles)
    for number, link in enumerate(diagram.links):
        ends = (link.target, link.source) if is_reversed(link) else (link.source, link.target)
        weight = {EdgeKind.FALLTHROUGH: "4", EdgeKind.TAKEN: "2"}.get(link.kind, "1")
        graph.edge(ids[ends[0]], ids[ends[1]], id=str(number), weight=weight)
    return str(graph.source)


def for_reading(diagram: Diagram, listing: Listing, title: str) -> str:
    graph = graphviz.Digraph(
        graph_attr={"label": graphviz.nohtml(_text([title])), "labelloc": "t", "fontname": "monospace"},
        node_attr={"shape": "box", "fontname": "monospace", "fontsize": "10"},
    )
    labels = []
    for box in diagram.boxes:
        lines = [
            text
            if row is None
            else f"{listing.address_text(row)}  {text:{box.pseudo_column}}{pseudo}{remark}".rstrip()
            for text, row, _, pseudo, remark, _ in box.lines
        ]
        label = graphviz.nohtml(_text([box.title, *lines]))
        labels.append({"label": label, "style": "rounded" if box.folded or box.stub else "solid"})
    titles = [{"label": graphviz.nohtml(_text([frame.title]))} for frame in diagram.frames]
    ids = _assemble(diagram, graph, labels, titles)
    for link in diagram.links:
        graph.edge(
            ids[link.source], ids[link.target], **{"class": link.kind.value}, **_EDGE_STYLES[link.kind]
        )
    return str(graph.source)
