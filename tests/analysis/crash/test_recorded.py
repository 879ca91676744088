import struct

import pytest

import sassview
from sassview.features.crash import annotations
from sassview.sass import operands
from support import build, recorded
from support.cli import run


@pytest.mark.parametrize("arch", ["sm_75", "sm_90", "sm_120"])
@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("floats", struct.pack("4f", 1, -2.5, 0, 0.1), ["1.0", "-2.5", "0.0", "0.1"]),
        ("doubles", struct.pack("2d", 1, 0.1), ["1.0", "0.1"]),
        ("integers", struct.pack("4i", 7, -1, 1000, 65536), ["7", "-1", "1000", "65536"]),
        ("halves", struct.pack("2e", 1, 2), ["(1, 2)"]),
        ("bfloats", struct.pack("I", 0x40403F80), ["(1, 3)"]),
        ("mask", struct.pack("I", 0xDEADBEEF), ["0xdeadbeef"]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_stored_literal_reads_as_in_the_source(arch, name, data, expected):
    with sassview.open(build.nvcc("stored.cu", "-cubin", f"-arch={arch}")) as binary:
        analysis = binary.function(name).analyse()
        row, store = next(
            each for each in enumerate(analysis.listing.instructions) if each[1].opcode == "STG"
        )
        first = operands.parse(store.operands[-1]).mentions[0].bit
        held = dict(enumerate(struct.unpack(f"{len(data) // 4}I", data), first))
        text = annotations.values_text(analysis, row, held, store.reads)
    assert [each.partition(" = ")[2] for each in text.split(", R")] == expected


def test_the_ones_of_a_128_bit_store_in_a_dump():
    with sassview.open(recorded.crash("ones.core")) as binary:
        [fault] = binary.faults()
        found = annotations.of(fault.function.analyse(), binary.crash.snapshot(fault), fault.row)
    assert found.notes[fault.row].endswith("R8 = 1.0, R9 = 1.0, R10 = 1.0, R11 = 1.0")
    assert [each.text for each in found.registers if 8 <= each.bit < 12] == ["1.0"] * 4


def test_a_comparison_in_a_chain_has_its_result():
    [fault] = run("crash", recorded.crash("gather.core"), "--json").json["faults"]
    assert "P0 = false" in [each["result"] for each in fault["chain"]]
