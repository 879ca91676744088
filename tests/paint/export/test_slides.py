"""A graph that could go into a talk."""

from dataclasses import replace

import pytest
from PySide6.QtGui import QImage

import sassview
from sassview.features.export.reading import Reading
from sassview.graph import diagram, folding
from sassview.graph.folding import Folding
from sassview.graph.wording import Wording
from sassview.gui.shell.welcome import EXAMPLES
from sassview.model.pseudo import kept
from sassview.paint.export import graph_export
from support import libraries
from support.cli import run

SLIDE = graph_export.PictureOptions(fit=(1920, 1080))


@pytest.fixture
def copying(tmp_path):
    """A loop of 40 loads and then 40 stores, with six additions after each."""
    accesses = [f"LDG.E R{8 + n}, desc[UR4][R2.64+{4 * n:#x}]" for n in range(40)]
    accesses += [f"STG.E desc[UR4][R4.64+{4 * n:#x}], R{8 + n}" for n in range(40)]
    code = [row for each in accesses for row in (each, *["IADD3 R0, R0, 0x1, RZ"] * 6)] + [
        "@P0 BRA 0x0",
        "EXIT",
    ]
    (tmp_path / "k").write_text(
        ".target sm_90\n" + "".join(f"/*{16 * n:04x}*/ {text} ;\n" for n, text in enumerate(code))
    )
    with sassview.open(tmp_path / "k") as binary:
        yield binary.function().study()


def texts(boxes):
    return [line.text + line.remark for box in boxes for line in box.lines]


def test_a_loop_fills_the_slide_and_shows_every_access(copying):
    graph = graph_export.fitting_graph(copying, folding.alternatives(copying.analysis.regions.root), SLIDE)
    assert sum("STG" in each or "LDG" in each for each in texts(graph.boxes)) == 80
    assert "81 of 561 instructions" in next(iter(graph.boxes)).title
    scale = SLIDE.scale_for(graph_export.graph_picture(graph, SLIDE))
    assert graph.bounds.width() * graph.bounds.height() * scale**2 > 0.6 * 1920 * 1080


@pytest.mark.parametrize("size", [(1920, 1080), (1240, 1754)])
def test_the_picture_has_the_size_of_its_page(tmp_path, size):
    run(
        "cfg",
        EXAMPLES / "softmax.fatbin",
        "-f",
        "softmax<float>",
        "--fit",
        "{}x{}".format(*size),
        "-o",
        tmp_path / "a.png",
    )
    assert QImage(tmp_path / "a.png").size().toTuple() == size


def test_a_note_keeps_its_row_in_a_long_block_and_shows_in_a_folded_region(copying):
    regions, wording = copying.analysis.regions, Wording(notes={300: "why here?"})
    closed = Folding(regions.root, frozenset())
    loops = replace(closed, opened=frozenset(each for each in regions.root.walk() if each.children))
    lines = diagram.build(regions, loops, wording).boxes[0].lines
    assert lines[[each.row for each in lines].index(300) + 1].text == "✎ why here?"
    assert "✎ why here?" in texts(diagram.build(regions, closed, wording).boxes)


def test_a_long_note_is_wrapped(copying):
    regions, note = copying.analysis.regions, " ".join(["every word of it counts"] * 6)
    shown = diagram.build(regions, folding.first(regions.root), Wording(notes={0: note}))
    assert " ".join(line.text[2:] for line in shown.boxes[0].lines if line.is_note) == note


def test_sass_carries_its_remarks():
    with sassview.open(EXAMPLES / "add.fatbin") as binary:
        analysis = binary.function(arch="sm_90").analyse()
        shown = diagram.build(
            analysis.regions, folding.first(analysis.regions.root), Reading(kept.code(analysis)).wording
        )
    assert any("c[0x0][0x210]  // param 0" in each for each in texts(shown.boxes))


def test_with_a_profile_a_box_weighs_its_time(copying):
    regions = copying.analysis.regions
    shown = diagram.build(regions, Folding(regions.root, frozenset()), Wording(samples=[0] * 560 + [1, 3]))
    assert [box.share for box in shown.boxes] == [0.25, 0.75]


def test_a_giant_has_large_words_that_say_what_each_region_does():
    with sassview.open(libraries.library("nccl")) as binary:
        study = binary.function("ncclDevFunc_AllReduce_MinMax_f16_NVLS_TREE_SIMPLE", arch="sm_90").study()
        graph = graph_export.fitting_graph(study, folding.alternatives(study.analysis.regions.root), SLIDE)
        scale = SLIDE.scale_for(graph_export.graph_picture(graph, SLIDE))
        assert 12 * scale >= 16
        assert graph.bounds.width() * scale > 0.8 * 1920
        assert len(graph.boxes) >= 7
        assert not any("Region" in box.title for box in graph.boxes)
        [marked] = [box for box in graph.boxes if "★ main loop: reduction" in texts([box])]
        assert marked is graph.box_of_row(study.main_loop.row)
        assert "LDGMC" in " ".join(texts([marked]))
