"""Logs that the GPU's tools printed, found in the code that ran."""

import re

import pytest

from support import build, logs, recorded
from support.cli import run

HEADING = "========= Invalid __global__ read of size 4 bytes\n=========     at "
# By log: a part of the function's symbol, and the opcodes that its source asks for.
RECORDED = {
    "adding": ("adding", "REDG"),
    "both": ("ILin2E", "LDG"),
    "calling": ("calling", "LDG"),
    "copying": ("copying", "LDGSTS"),
    "debug_calling": ("apart", "LD"),
    "debug_lambda": ("UlPfjE0_cl", "ST"),
    "debug_nested": ("nested", "LD"),
    "debug_race": ("inlined_race", "ST LD"),
    "early_read": ("early_read", "LDGSTS LDS"),
    "freeing": ("freeing", "CALL"),
    "lambda": ("UlPfjE0_", "STG"),
    "mangled": ("UlPfjE0_", "STG"),
    "nested": ("nested", "LDG"),
    "plain_calling": ("calling", "LDG"),
    "race": ("inlined_race", "STS LDS"),
    "race_all": ("inlined_race", "STS LDS"),
    "recursive": ("recursive", "STL"),
    "simple": ("UlPfjE0_", "STG"),
    "twin": ("twinPj", "STG"),
    "unset_barrier": ("unset_barrier", "SYNCS"),
}


@pytest.mark.parametrize("name", RECORDED)
def test_a_report_finds_its_function(name, tmp_path):
    text, (symbol, opcodes) = logs.text(f"{name}.log"), RECORDED[name]
    kind = name.partition("_")[0]
    faults = logs.crash(tmp_path, text, logs.cubin(kind if kind in ("debug", "plain") else "logged")).json[
        "faults"
    ]
    assert all(symbol in each["function"] for each in faults)
    assert [re.search(r"[A-Z]{2,}", each["text"])[0] for each in faults] == opcodes.split()
    printed = re.findall(r" at .*\+(0x\w+)", text)
    assert [each["address"] for each in faults] == [int(each, 16) for each in dict.fromkeys(printed)]


def test_the_build_of_a_triton_kernel_that_suits_the_log(tmp_path):
    (cache := tmp_path / "cache").mkdir()
    for size in (128, 256, 1024):
        (cache / f"{size}.cubin").write_bytes(logs.cubin(f"gather{size}").read_bytes())
    assert logs.places(tmp_path, logs.text("triton.log"), cache) == [("gather", 0xB0, "LDG.E.64")]
    assert logs.places(tmp_path, logs.text("triton.log"), logs.cubin("gather128")) == [("gather", 0xB0, None)]


def race(first, *others):
    place = "{} access at rotate(float *, float)+{:#x} in logged.cu:{}".format
    return f"========= Error: Race reported between {place(*first)}\n" + "".join(
        f"=========     and {place(*each)} [1,200 hazards]\n" for each in others
    )


def test_each_read_races_with_the_write_and_not_with_the_other(tmp_path):
    rows = run("sass", logs.cubin(), "-f", "inlined_race", "--json").json["instructions"]
    write, left, right = (each["address"] for each in rows if each["text"].startswith(("STS", "LDS")))
    together = race(("Write", write, 47), ("Read", left, 48), ("Read", right, 49))
    apart = race(("Read", left, 48), ("Write", write, 47)) + race(("Read", right, 49), ("Write", write, 47))
    for text in (together, apart):
        faults = {each["address"]: each for each in logs.crash(tmp_path, text).json["faults"]}
        assert {at: (each["races_with"], each["count"]) for at, each in faults.items()} == {
            write: ([left, right], 2400),
            left: ([write], 1200),
            right: ([write], 1200),
        }
        assert faults[left]["explanation"] == [f"It races with the write at +{write:#x} (logged.cu:47)."]
    [own] = logs.crash(tmp_path, race(("Write", write, 47), ("Write", write, 47))).json["faults"]
    assert (own["races_with"], own["count"]) == ([write], 1200)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("+0xa0", "+0xb0", "IMAD.WIDE.U32"),
        ("+0xa0", "+0xa4", "no instruction at that offset"),
        ("+0xa0", "+0x9000", "no instruction at that offset"),
        ("read of", "write of", "not the log's global write of 4 bytes"),
        ("size 4 bytes", "size 8 bytes", "of 8 bytes"),
        ("__global__", "__shared__", "shared read"),
        ("Invalid __global__ read of size 4 bytes", "Barrier error detected.", "not the log's barrier"),
        ("logged.cu:40", "logged.cu:7", "the log says logged.cu:7"),
        ("+0xa0 in logged.cu:40", " in logged.cu:7", "no global read of 4 bytes from logged.cu:7"),
        ("nested(float *", "nested(double *", "others, such as nested"),
        ("Frame: nested", "Frame: absent", "is not in the code"),
    ],
)
def test_a_report_that_does_not_fit_the_code_is_said_not_to(old, new, said, tmp_path):
    found = logs.crash(tmp_path, logs.text("nested.log").replace(old, new)).json
    assert [each["text"] for each in found["faults"]] == [None]
    assert said in " ".join(found["notes"])


def test_another_instance_of_a_template_is_not_taken(tmp_path):
    text = recorded.crash("memcheck.log").read_text().replace("(int)3", "(int)4")
    assert logs.places(tmp_path, text, recorded.crash("crashes.cubin"))[0][2] is None


def test_a_name_that_fits_two_functions_is_given_to_neither(tmp_path):
    found = logs.crash(
        tmp_path,
        logs.text("twin.log").replace("twin(unsigned int *, long long)+0x90 in logged.cu:38", "twin+0x90"),
    ).json
    assert found["faults"][0]["text"] is None
    assert "fits 2 functions" in " ".join(found["notes"])


def test_a_log_with_lines_fits_the_same_code_built_without(tmp_path):
    assert logs.places(tmp_path, logs.text("calling.log"), logs.cubin("plain")) == [
        ("calling", 0x110, "LDG.E")
    ]


def test_with_no_offset_the_rows_of_the_line_that_suit_the_report(tmp_path):
    assert logs.places(tmp_path, HEADING + "nested in logged.cu:43") == [("nested", 0xA0, "LDG.E")]
    rows = run("sass", logs.cubin(), "-f", "recursive", "--json").json["instructions"]
    saves = [each["address"] for each in rows if each["text"].startswith("STL [R1")]
    text = "========= Invalid __local__ write of size 4 bytes\n=========     at recursive in logged.cu:56"
    [fault] = logs.crash(tmp_path, text).json["faults"]
    assert (fault["function"], fault["address"], fault["source"][1]) == ("recursive", None, 56)
    assert fault["possible"] == saves


def test_a_fault_in_the_drivers_own_function_is_shown_at_its_call(tmp_path):
    text = logs.text("freeing.log").replace(
        "at freeing", "at free+0x79d0\n=========     Device Frame: freeing"
    )
    assert logs.places(tmp_path, text) == [("freeing", 0x120, "CALL.ABS.NOINC")]


def test_an_offset_from_a_subroutines_start(tmp_path):
    text = (
        HEADING
        + "apart(const float *, long long)+0x70\n=========     Device Frame:calling(float *, long long)+0x30"
    )
    assert logs.places(tmp_path, text, logs.cubin("plain")) == [
        ("calling", 0x110, "LDG.E")
    ]  # cuda-gdb's +112


def test_of_several_architectures_the_one_that_suits_the_log(tmp_path):
    targets = [f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in (80, 120)]
    code = build.nvcc("crashes.cu", "-fatbin", "-lineinfo", *targets)
    rows = run("sass", code, "-f", "unset", "--arch", "sm_80", "--json").json["instructions"]
    [load] = (each for each in rows if each["text"].startswith("LDG"))
    [fault] = logs.crash(tmp_path, f"{HEADING}unset(const float *, float *)+{load['address']:#x}", code).json[
        "faults"
    ]
    assert fault["text"] == load["text"]
