import json
import xml.etree.ElementTree as ET

import pygraphviz
import pytest

import sassview
from sassview.errors import OutputError
from sassview.paint.export import graph_export
from support import build


@pytest.fixture
def study(qapp):
    with sassview.open(build.nvcc("basic.cu", "-cubin", "-arch=sm_90")) as binary:
        return binary.function("nested").study()


def svg_text(path):
    return [element.text for element in ET.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_svg_has_the_address_of_every_instruction(study, tmp_path):
    assert graph_export.save_graph(study, tmp_path / "g.svg", graph_export.PictureOptions()) == ""
    rows = range(study.flow.blocks[study.flow.padding].start)
    assert {study.listing.address_text(row) for row in rows} <= set(svg_text(tmp_path / "g.svg"))


def test_pdf_is_one_page(study, tmp_path):
    graph_export.save_graph(study, tmp_path / "g.pdf", graph_export.PictureOptions())
    data = (tmp_path / "g.pdf").read_bytes()
    assert data.startswith(b"%PDF")
    assert data.count(b"/Type /Page\n") == 1


def test_dot_and_json_have_the_same_blocks_and_edges(study, tmp_path):
    for name in ("g.dot", "g.json"):
        graph_export.save_graph(study, tmp_path / name, graph_export.PictureOptions())
    dot, data = pygraphviz.AGraph(str(tmp_path / "g.dot")), json.loads((tmp_path / "g.json").read_text())
    start = {node: int(node.attr["label"][:4], 16) for node in dot.nodes()}
    edges = {(start[edge[0]], start[edge[1]], edge.attr["class"]) for edge in dot.edges()}
    assert edges == {(edge["from"], edge["to"], edge["kind"]) for edge in data["edges"]}


def test_markup_in_a_name_stays_text(study, tmp_path):
    study.analysis.section.demangled = '<b>&amp;"\\N'
    for name in ("g.svg", "g.dot"):
        graph_export.save_graph(study, tmp_path / name, graph_export.PictureOptions())
    assert study.analysis.section.demangled in svg_text(tmp_path / "g.svg")
    pygraphviz.AGraph(str(tmp_path / "g.dot")).draw(tmp_path / "dot.svg", prog="dot")
    assert any(text.startswith(study.analysis.section.demangled) for text in svg_text(tmp_path / "dot.svg"))


def test_unknown_format_writes_nothing(study, tmp_path):
    with pytest.raises(OutputError, match=r"\.png, \.svg"):
        graph_export.save_graph(study, tmp_path / "g.jpg", graph_export.PictureOptions())
    assert not list(tmp_path.iterdir())
