import json
import re
import shutil

import pygraphviz
import pytest

from support import build, tools
from support.cli import run
from support.store import ROOT


@pytest.fixture
def cubin():
    return build.nvcc("basic.cu", "-cubin", "-arch=sm_90")


@pytest.mark.parametrize("old_abi", [False, True])
def test_json_has_every_instruction_in_one_block_and_edges_between_blocks(tmp_path, cubin, old_abi):
    cubin = build.cuda12("basic.cu", "sm_90") if old_abi else cubin
    assert run("cfg", cubin, "-f", "nested", "-o", tmp_path / "g.json")[:2] == (0, "")
    graph = json.loads((tmp_path / "g.json").read_text())
    theirs = tools.instructions(tools.section(tools.output("nvdisasm", "-c", "-hex", cubin), "nested"))
    covered = [at for block in graph["blocks"] for at in range(block["start"], block["end"] + 1, 16)]
    assert covered == [address for address, _ in theirs]
    starts = {block["start"] for block in graph["blocks"]}
    assert all({edge["from"], edge["to"]} <= starts for edge in graph["edges"])
    assert {edge["kind"] for edge in graph["edges"]} >= {"taken", "back", "call"}


def test_dot_is_read_by_graphviz(tmp_path, cubin):
    target = tmp_path / "新 folder" / "图.DOT"
    assert run("cfg", cubin, "-f", "reduce<float>", "-o", target).status == 0
    graph = pygraphviz.AGraph(string=target.read_text())
    assert graph.number_of_edges() > 1
    assert any("BAR.SYNC" in node.attr["label"] for node in graph.nodes())


@pytest.mark.usefixtures("qapp")
@pytest.mark.parametrize(("suffix", "magic"), [("png", b"\x89PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")])
def test_the_suffix_chooses_the_picture_format(tmp_path, cubin, suffix, magic):
    assert run("cfg", cubin, "-f", "vector_add", "-o", tmp_path / f"g.{suffix}").status == 0
    [written] = tmp_path.iterdir()
    assert magic in written.read_bytes()[:200]


def test_an_unknown_format_is_refused(tmp_path, cubin):
    status, _, err = run("cfg", cubin, "-f", "nested", "-o", tmp_path / "g.bmp")
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert ".png, .svg, .pdf, .dot, .json" in err


@pytest.mark.usefixtures("qapp")
@pytest.mark.parametrize("suffix", ["json", "png"])
@pytest.mark.parametrize("link", [None, "symlink_to", "hardlink_to"])
def test_the_input_is_never_overwritten(tmp_path, cubin, suffix, link):
    source = target = shutil.copy(cubin, tmp_path / f"input.{suffix}")
    if link:
        target = tmp_path / f"link.{suffix}"
        getattr(target, link)(source)
    status, _, err = run("cfg", source, "-f", "nested", "-o", target)
    assert (status, source.read_bytes()) == (2, cubin.read_bytes())
    assert "is the input file" in err


def test_blocks_are_tinted_with_the_totals_of_a_column(tmp_path):
    add = ROOT / "resources/examples/add.sass"
    run("cfg", add, "-o", tmp_path / "g.json")
    assert run("cfg", add, "-o", tmp_path / "g.svg", "--tint", "stall").status == 0
    stalls = {row["address"]: row["stall"] for row in run("sass", add, "--json").json["instructions"]}
    blocks = [
        block for block in json.loads((tmp_path / "g.json").read_text())["blocks"] if not block["padding"]
    ]
    totals = [sum(n for at, n in stalls.items() if block["start"] <= at <= block["end"]) for block in blocks]
    shown = re.findall(r">(\d+) stall cycles<", (tmp_path / "g.svg").read_text())
    assert list(map(int, shown)) == [*totals, max(totals)]  # the legend ends with the largest


def test_a_wrong_tint_gets_the_list_of_tints():
    result = run("cfg", "absent", "-o", "g.png", "--tint", "stals")
    assert result.status == 2
    assert "pressure, depth, none, live, spill, stall" in result.err


def test_pseudo_code_takes_the_place_of_the_instructions(tmp_path, cubin):
    assert run("cfg", cubin, "-f", "vector_add", "--pseudo", "-o", tmp_path / "g.dot").status == 0
    text = (tmp_path / "g.dot").read_text()
    assert "threadIdx.x" in text
    assert "SR_TID" not in text
