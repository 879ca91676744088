"""cuobjdump's text has the graph that nvdisasm gives of the cubin, or says what it lacks."""

import re
import subprocess

import pytest

import sassview
from sassview.analysis.flow import reconvergence
from support import build, libraries, nvidia, sass, tools
from support.cli import run

pytestmark = pytest.mark.usefixtures("every_tool")


def text_of(cubin, folder):
    (path := folder / "text").write_bytes(
        subprocess.check_output([nvidia.cuda12_tools() / "cuobjdump", "-sass", cubin])
    )
    return path


def graph(function):
    analysis = function.analyse()
    return analysis.flow.blocks, analysis.flow.edges, list(analysis.life_ranges.pressure)


@pytest.mark.parametrize("arch", ["sm_50", "sm_61"])
def test_text_has_the_graph_and_the_loops_of_its_cubin(tmp_path, arch):
    cubin = build.cuda12("diverging.cu", arch)
    paths = cubin, text_of(cubin, tmp_path)
    graphs, loops = [], []
    for path in paths:
        with sassview.open(path) as binary:
            function = binary.function("searching")
            assert {"SYNC", "BRK"} <= {each.opcode for each in function.analyse().listing.instructions}
            graphs.append(graph(function))
        loops.append(len(run("report", path, "-f", "searching", "--json").json["loops"]))
    assert graphs[0] == graphs[1]
    assert loops[0] == loops[1] >= 2


def test_text_of_a_library_has_the_graphs_of_its_cubin(tmp_path):
    name = "libcurand.so.40.sm_50.cubin"
    tools.extracted(libraries.library("curand-cu12"), tmp_path / "out", which=name)
    cubin = tmp_path / "out" / name
    with sassview.open(cubin) as binary, sassview.open(text_of(cubin, tmp_path)) as text:
        expected = {function.name: graph(function) for function in binary.functions()}
        assert {function.name: graph(function) for function in text.functions()} == expected


def test_the_arms_of_a_switch_are_said_to_be_unknown(tmp_path):
    text = text_of(build.nvcc("diverging.cu", "-cubin", "-arch=sm_90"), tmp_path)
    (warning,) = run("report", text, "-f", "interpreting", "--json").json["warnings"]
    assert "BRX at 0x" in warning
    assert "loops may be missing" in run("report", text, "-f", "interpreting").err
    assert run("report", text, "-f", "searching", "--json").json["warnings"] == []


def targets(source):
    code = reconvergence.with_targets(sass.listing(source, sm=50)).instructions
    return [(each.opcode, *each.targets) for each in code if each.opcode in ("SYNC", "BRK", "CONT")]


def test_each_pops_down_to_its_own_kind():
    source = """
        SSY `(.L_x_3)
        PBK `(.L_x_2)
        .L_x_0:
        PCNT `(.L_x_0)
        SSY `(.L_x_1)
        @P0 BRK
        @P1 CONT
        SYNC
        .L_x_1:
        CONT
        .L_x_2:
        SYNC
        .L_x_3:
        EXIT
    """
    assert targets(source) == [
        ("BRK", ".L_x_2"),
        ("CONT", ".L_x_0"),
        ("SYNC", ".L_x_1"),
        ("CONT", ".L_x_0"),
        ("SYNC", ".L_x_3"),
    ]


def test_an_arm_of_a_switch_pops_what_was_pushed_before_it():
    assert targets("SSY `(.L_x_0)\nBRX R2 -0x20\nSYNC\nSYNC\n.L_x_0:\nEXIT") == [("SYNC", ".L_x_0")] * 2


def test_a_fragment_does_not_guess_what_was_pushed_before_it():
    assert targets("@P0 SYNC\nPBK `(.L_x_0)\nSYNC\n.L_x_0:\nEXIT") == [("SYNC",), ("SYNC",)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("SSY >5; SSY >3; SYNC; SYNC; NOP; EXIT", [[3], [5]]),
        ("SSY >5; @P0 SYNC; NOP; NOP; SYNC; EXIT", [[5], [5]]),
        ("SSY >9; SYNC; SYNC", [[9], []]),
        ("@P0 BRA >3; SSY >6; BRA >4; SSY >5; SYNC; EXIT; EXIT", [[5, 6]]),
        ("@P0 BRA >2; SSY >3; SYNC; EXIT", [[]]),
        ("SSY >3; @P0 BRA >0; SYNC; SYNC; EXIT", [[3], []]),
        ("SSY >5; SSY >4; @P0 BRA >1; SYNC; SYNC; EXIT", [[4], [5]]),
        ("SSY >3; CAL >4; SYNC; EXIT; @P0 SYNC; RET", [[3], []]),
        ("SSY >3; EXIT; SYNC; EXIT", [[]]),
        ("SSY >4; BRA >3; SYNC; SYNC; EXIT", [[], [4]]),
        ("SSY >6; @P0 BRX R2; SSY >5; BRX R2; SYNC; EXIT; EXIT", [[]]),
        ("SSY >4; @P0 BRA >3; EXIT; SYNC; EXIT; BRA >3", [[4]]),
        ("SSY >3; @P0 SYNC >0; SYNC; EXIT", [[0], [3]]),
        ("SSY >0; @P0 SYNC; NOP", [[0]]),
    ],
)
def test_a_pop_goes_to_what_every_path_has_pushed(source, expected):
    """`>3` is the label of row 3."""
    lines = (f".L_x_{row}:\n{line}" for row, line in enumerate(source.split("; ")))
    found = targets(re.sub(r">(\d)", r"`(.L_x_\1)", "\n".join(lines)))
    assert [[int(label[-1]) for label in each[1:]] for each in found] == expected


@pytest.mark.parametrize(("choices", "known"), [(5, True), (7, False)])
def test_code_with_ever_more_stacks_is_given_up(choices, known):
    pushes = (f"@P0 BRA {32 * at + 48:#x}\nPBK {0x900 + 16 * at:#x}" for at in range(choices))
    assert targets("\n".join(["SSY 0x800", *pushes, "SYNC"])) == [("SYNC", *["0x800"] * known)]


def test_a_listing_with_nothing_to_pop_is_left_alone():
    code = sass.listing("SSY `(.L_x_0)\nSYNC `(.L_x_0)\n.L_x_0:\nEXIT", sm=50)
    assert reconvergence.with_targets(code) is code
