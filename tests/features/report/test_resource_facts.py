import re
import subprocess

import pytest

import sassview
from sassview.binary.entry import Entry
from sassview.features.report import resource_facts
from sassview.model import parameters
from support import build, nvidia, tools
from support.store import wheel_file

OLD, NEW = (50, 61, 70, 80, 90), (75, 86, 90, 100, 121)


@pytest.fixture(params=[(sm, False) for sm in OLD] + [(sm, True) for sm in NEW], ids=str)
def built(request, tmp_path, every_tool):
    """The open cubin, and what ptxas said when it made it."""
    sm, new = request.param
    ptx = build.cuda12("resources.cu", "sm_50").with_suffix(".ptx")
    ptxas = nvidia.tool("ptxas") if new else wheel_file(build.PTXAS_12, "ptxas")
    command = [ptxas, "-v", f"-arch=sm_{sm}", ptx, "-o", tmp_path / "a.cubin"]
    said = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    with sassview.open(tmp_path / "a.cubin") as binary:
        yield binary, said


def facts(function):
    return {fact.key: fact.value for fact in resource_facts.facts(function.analyse())}


def remarks(function):
    return {
        part
        for text in parameters.constant_names(function.section, function.listing).values()
        for part in text.split(", ")
    }


def figure(text, words):
    match = re.search(rf"(\d+) {re.escape(words)}", text)
    return int(match[1]) if match else 0


def check_figures(binary, said):
    usage = tools.output("cuobjdump", "-res-usage", binary.path)
    for part in said.split("Compiling entry function '")[1:]:
        function = binary.function(part.split("'")[0])
        ours = facts(function)
        assert ours["registers"] == figure(part, "registers")
        assert ours["stack_frame"] == figure(part, "bytes stack frame")
        assert ours["barriers"] == figure(part, "barriers")
        spills = figure(part, "bytes spill stores"), figure(part, "bytes spill loads")
        doubtful = not function.unit.new_abi and not any(spills)  # there, no marks prove nothing
        expected = (None, None) if doubtful and ours["stack_frame"] else spills
        assert (ours["spill_store_bytes"], ours["spill_load_bytes"]) == expected
        row = re.search(rf"Function {function.name}:\s+(.*)", usage)[1]
        assert f"SHARED:{ours['shared_bytes']} " in row
        banks = re.findall(r"CONSTANT\[(\d+)\]:(\d+)", row + usage.split("Function")[0])
        assert ours["constant_bytes"] == {bank: int(size) for bank, size in banks}


def test_figures_and_remarks_agree_with_the_compiler(built):
    binary, said = built
    check_figures(binary, said)
    tiled = binary.function("tiled")
    assert facts(tiled)["launch_bounds"]["max_threads"] == 128
    assert [tuple(p.values())[:3] for p in facts(tiled)["parameters"]] == [
        (0, 1, "char"),
        (4, 8, "Pair"),
        (16, 8, "float*"),
    ]
    assert {"stack top", "param 0: char", "param 1 +4", "param 2: float*"} <= remarks(tiled)
    assert ("memory descriptor" in remarks(tiled)) == (tiled.listing.sm >= 80)
    for name in ("block", "grid"):
        for axis in "xyz":
            assert f"{name}Dim.{axis}" in remarks(binary.function(f"{name}_{axis}"))
    assert "dynamic shared size" in remarks(binary.function("dynamic_size"))


def test_a_second_reading_unpacks_nothing(monkeypatch):
    path = build.nvcc("resources.cu", "-cubin", "-arch=sm_90")
    with sassview.open(path) as first, sassview.open(path) as second:
        expected, function = first.function("tiled").section.resources, second.function("tiled")
        monkeypatch.delattr(Entry, "unpack")
        assert function.section.resources == expected


def test_saved_text_has_only_what_its_instructions_tell(tmp_path):
    text = tools.output("cuobjdump", "-sass", build.nvcc("resources.cu", "-cubin", "-arch=sm_90"))
    (tmp_path / "a.sass").write_text(text)
    with sassview.open(tmp_path / "a.sass") as binary:
        assert binary.function("spilling").section.resources is None
        assert facts(binary.function("spilling"))["spill_store_bytes"] is None
        assert "gridDim.y" in remarks(binary.function("grid_y"))
