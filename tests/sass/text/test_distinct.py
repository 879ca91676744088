"""A listing that is made from distinct encodings is nvdisasm's own."""

import random
from dataclasses import astuple

import pytest

import sassview
from sassview.binary.cubin.marks import Marks, Patch
from sassview.features import verification
from sassview.model.units import disassembler
from sassview.sass.text import distinct
from support import build, libraries

_ROWS = 12_000  # of each architecture of a library; `benchmarks.listings` compares millions


@pytest.fixture
def short_way(monkeypatch, tmp_path):
    """Also for a small cubin, whose whole text other tests leave in the shared cache."""
    monkeypatch.setattr(disassembler, "_WORTH_THE_SHORT_WAY", 0)
    monkeypatch.setenv("SASSVIEW_CACHE_DIR", str(tmp_path))


def whole(listing):
    code = [astuple(each) for each in listing.instructions]
    return code, list(listing.labels.items()), listing.subroutines, listing.controls


def compared(functions):
    """How many were made the short way."""
    own, sections = functions[0].disassembler, [each.section for each in functions]
    own.prepare_all(sections)
    references = own.whole_listings(sections)
    for section, reference in references.items():
        assert whole(own.listing(section)) == whole(reference), section.name
        assert list(verification.other_texts(own.listing(section), reference)) == []
    return len(references)


@pytest.mark.parametrize("arch", ["sm_80", "sm_90", "sm_120"])
def test_calls_jump_tables_and_spills(arch, short_way):
    with sassview.open(build.nvcc("families.cu", "-cubin", f"-arch={arch}")) as binary:
        functions = binary.functions()
        assert compared(functions) > 0.8 * len(functions)
        assert "BRX" in {each.opcode[:3] for each in binary.function("jump_table").listing.instructions}


@pytest.mark.parametrize("flag", ["-lineinfo", "-G"])
def test_source_lines(flag, short_way):
    with sassview.open(build.nvcc("basic.cu", "-cubin", "-arch=sm_90", flag)) as binary:
        functions = binary.functions()
        assert compared(functions) == len(functions)
        assert all(each.disassembler._disassembly(each.section).is_short for each in functions)
        assert all(binary.function("nested").listing.sources)


def test_what_only_nvdisasm_can_print_is_left_to_it(short_way):
    with sassview.open(build.nvcc("tiles.cu", "-cubin", "-arch=sm_80", "-rdc=true")) as binary:
        function = binary.function("transpose")
        assert compared([function]) == 0
        assert any("`(" in i.text for i in function.listing.instructions if i.opcode == "LDS")


@pytest.mark.parametrize("name", ["nccl", "curand", "cublas", "nvjpeg", "nvjpeg-cu12"])
def test_libraries(name):
    chance, short = random.Random(0), 0
    with sassview.open(libraries.library(name)) as binary:
        for arch in chance.sample([each for each in binary.built_for if each.sm >= 75], 2):
            largest = max(binary.functions(arch=arch), key=lambda each: each.code_bytes).unit
            functions = binary.functions_in(largest)[:]
            chance.shuffle(functions)
            chosen, room = [], _ROWS
            for each in functions:
                if each.instructions <= room:
                    chosen.append(each)
                    room -= each.instructions
            short += compared(chosen) if chosen else 0
    assert short


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("BRX R2 -0x10 ", Marks({0: "f"}, {}, {})),  # with no table
        ("CALL.ABS.NOINC 0x0 ", Marks({0: "f"}, {}, {})),
        ("MOV R2, 0x40 ", Marks({0: "f"}, {0: Patch(56, "table", 0)}, {})),  # it was loaded
        (f"BRA {distinct.BASE + 0x100:#x} ", Marks({0: "f"}, {}, {})),  # past the end
        ("NOP", Marks({0: "f"}, {}, {0: [0]})),
    ],
)
def test_what_is_not_known_to_be_equal_is_refused(text, marks):
    assert distinct.rows({0: text}, [0], marks) is None


def test_a_branch_keeps_its_distance():
    texts = {0: "NOP", 1: f"@P0 BRA {distinct.BASE:#x} "}  # one row back
    found = distinct.rows(texts, [0, 0, 1, 0, 1], Marks({0: "f"}, {}, {}))
    targets = [found.labels[found.lines[found.order[row]].split("(")[1].rstrip(") ")] for row in (2, 4)]
    assert targets == [1, 3]


def test_verify_reports_a_row_that_differs():
    with (
        sassview.open(build.nvcc("tiles.cu", "-cubin", "-arch=sm_80")) as one,
        sassview.open(build.nvcc("tiles.cu", "-cubin", "-arch=sm_90")) as other,
    ):
        ours, theirs = one.function("transpose").listing, other.function("transpose").listing
    assert list(verification.other_texts(ours, ours)) == []
    assert {each.about for each in verification.other_texts(ours, theirs)} == {"text"}
