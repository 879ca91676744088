from dataclasses import replace

import pytest

import sassview
from sassview.features import verification
from sassview.model.units import disassembler
from support import build, damage

BUILDS = {
    "sm_90": lambda: build.nvcc("call_sites.cu", "-cubin", "-arch=sm_90", "-lineinfo"),
    "unlinked": lambda: build.nvcc("call_sites.cu", "-cubin", "-arch=sm_80", "-lineinfo", "-rdc=true"),
    "CUDA 12": lambda: build.cuda12("call_sites.cu", "sm_80", "-lineinfo"),
    "sm_52": lambda: build.cuda12("call_sites.cu", "sm_52", "-lineinfo"),
}


@pytest.fixture(params=[0, 1 << 30], ids=["the short way", "the long way"], autouse=True)
def _way(request, monkeypatch, tmp_path):
    monkeypatch.setenv("SASSVIEW_CACHE_DIR", str(tmp_path / "cache"))  # or one way reads the other's result
    monkeypatch.setattr(disassembler, "_WORTH_THE_SHORT_WAY", request.param)


def lines_of_stores(function):
    pairs = zip(function.listing.instructions, function.listing.sources, strict=True)
    return [[place.line for place in chain] for each, chain in pairs if each.opcode == "STG"]


@pytest.mark.parametrize("name", BUILDS)
def test_each_call_of_an_inlined_function_has_its_own_line(name, every_tool):
    with sassview.open(BUILDS[name]()) as binary:
        assert lines_of_stores(binary.function("thrice")) == [[2, 5], [2, 6], [2, 7]]


@pytest.mark.parametrize("name", BUILDS)
def test_an_instance_of_a_template_has_the_line_that_its_neighbour_ends_with(name, every_tool):
    with sassview.open(BUILDS[name]()) as binary:
        assert [lines_of_stores(each) for each in binary.functions("one_line")] == [[[11]], [[11]]]


def test_verify_knows_what_nvdisasm_leaves_out_and_reports_any_other_line():
    with sassview.open(BUILDS["sm_90"]()) as binary:
        functions = binary.functions()
        wholes = functions[0].disassembler.whole_listings([each.section for each in functions])
        pairs = {each.name: (each.listing, wholes[each.section]) for each in functions}
    assert sum(ours.sources != whole.sources for ours, whole in pairs.values()) == 2
    assert not any(list(verification.other_texts(*each)) for each in pairs.values())
    ours, whole = pairs["thrice"]
    moved = [(*chain[:-1], chain[-1]._replace(line=1)) for chain in ours.sources]
    assert len(list(verification.other_texts(replace(ours, sources=moved), whole))) == len(ours)


def test_a_call_from_a_row_that_the_table_lacks_is_left_to_nvdisasm(tmp_path):
    inlined_call = b"\0\3\x90"
    damaged = damage.copy(BUILDS["sm_90"](), tmp_path, ".debug_line", inlined_call, inlined_call + b"\x7f")
    with sassview.open(damaged) as binary:
        function = binary.function("thrice")
        assert function.disassembler.whole_listings([function.section]) == {}
        assert [lines[0] for lines in lines_of_stores(function)] == [2, 2, 2]
