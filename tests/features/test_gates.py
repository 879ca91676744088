"""What `check` and `diff` cannot judge never passes."""

import json
import shutil

import pytest

from support import build, tools
from support.cli import run

BUILDS = {"plain": (), "debug": ("-G",), "separate": ("-rdc=true", "-DELSEWHERE")}


def cubin(kind="plain", arch="sm_90"):
    return build.nvcc("gates.cu", "-cubin", f"-arch={arch}", *BUILDS[kind])


def values(path, function, *flags):
    result = run("check", path, "-f", function, "--json", *flags)
    found = result.json["violations"]
    assert result.status == bool(found)
    assert all(each["reason"] for each in found if each["value"] is None)
    return [each["value"] for each in found]


@pytest.mark.parametrize("kind", ["plain", "debug"])
@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("plain", []),
        ("column", [31]),
        ("either_space", [None]),
        ("either_space_in_order", []),
        ("upper_half", [31]),
        ("one_warp", [1]),
        ("by_block_size", [1]),
        ("calls_column", [31]),
        ("through_pointer", [31]),
        ("recursive", [None]),
        ("ring", [None]),
        ("halo", [None]),
        ("by_branch", [None]),
    ],
)
def test_bank_conflicts_wherever_they_hide(kind, function, expected):
    assert values(cubin(kind), function, "--max-bank-conflicts", 0) == expected


@pytest.mark.parametrize("arch", ["sm_75", "sm_86", "sm_120"])
def test_each_architecture_makes_generic_addresses_in_its_own_way(arch):
    assert values(cubin("debug", arch), "column", "--max-bank-conflicts", 0) == [31]


@pytest.mark.parametrize(
    ("function", "flags"),
    [
        ("upper_half", ["--block", 256]),
        ("by_block_size", ["--block", 128]),
        ("guarded_wide", []),
        ("loaded_pointer", []),
        ("bounded", []),
        ("ring", ["--block", 64, "--param", "param2=32"]),
    ],
)
def test_what_cannot_conflict_passes(function, flags):
    assert not values(cubin(), function, "--max-bank-conflicts", 0, *flags)


@pytest.mark.parametrize("arch", ["sm_80", "sm_90"])
@pytest.mark.parametrize(
    ("function", "expected"), [("both_kinds", [None]), ("both_by_data", [None]), ("ring", [])]
)
def test_dynamic_shared_memory_is_seen_beside_static(arch, function, expected):
    assert values(cubin(arch=arch), function, "--min-occupancy", 0.5, "--block", 256) == expected


def test_the_drivers_functions_are_left_out_of_the_loops():
    assert not values(cubin(), "prints", "--max-loop-cycles", 1000)


@pytest.mark.parametrize("kind", BUILDS)
def test_the_opcodes_of_a_callee_count_in_any_section(kind):
    assert values(cubin(kind), "calls_doubles", "--forbid", "DMUL") == [1]
    assert not values(cubin(kind), "calls_doubles", "--require", "DMUL")
    assert not values(cubin(kind), "calls_column", "--forbid", "DMUL")


@pytest.mark.parametrize("rule", [["--forbid", "DFMA"], ["--no-spills"], ["--max-bank-conflicts", 0]])
def test_a_callee_in_another_file_is_unknown(rule):
    assert values(cubin("separate"), "calls_elsewhere", *rule) == [None]


def test_occupancy_needs_the_dynamic_shared_memory_of_a_kernel_that_uses_it():
    rule = "--min-occupancy", 0.5, "--block", 256
    assert values(cubin(), "only_dynamic", *rule) == [None]
    assert not values(cubin(), "only_dynamic", *rule, "--dynamic-shared", 1024)
    assert values(cubin(), "only_dynamic", *rule, "--dynamic-shared", 100_000) == [0.25]
    assert not values(cubin(), "loaded_pointer", *rule)


def test_text_that_is_cut_short_is_not_judged(tmp_path):
    whole = tools.output("cuobjdump", "-sass", "-fun", "column", cubin())
    (text := tmp_path / "cut.sass").write_text(whole[: whole.rindex("\n", 0, whole.index("BAR."))])
    for rule in ("--forbid", "LDS"), ("--max-bank-conflicts", 0), ("--max-size", 9999), ("--no-spills",):
        assert values(text, "column", *rule) == [None]
    assert run("diff", text, text).status == 2


def test_text_does_not_show_that_constant_data_is_the_same(tmp_path):
    (text := tmp_path / "k.sass").write_text(tools.output("cuobjdump", "-sass", cubin()))
    result = run("diff", cubin(), text, "-f", "constant_by_lane")
    assert (result.status, "Compare the binaries" in result.err) == (2, True)
    assert run("diff", cubin(), text, "-f", "plain").status == 0


def test_kernels_that_are_only_ptx_are_not_judged(tmp_path):
    for name, source in ("old", "tiles.cu"), ("new", "tables.cu"):
        (tmp_path / name).mkdir()
        shutil.copy(cubin(), tmp_path / name)
        shutil.copy(build.nvcc(source, "-fatbin", "-arch=compute_90"), tmp_path / name / "late.fatbin")
    old, new = tmp_path / "old", tmp_path / "new"
    result = run("check", new, "--max-registers", 255)
    assert (result.status, "only PTX" in result.err) == (2, True)
    assert run("check", new, "--max-registers", 255, "-f", "plain").status == 0
    assert (run("diff", old, new).status, run("diff", new, new).status) == (2, 0)


def test_tritons_launch_is_part_of_the_build(tmp_path):
    for name, shared in ("old", 1024), ("new", 100_000):
        (tmp_path / name).mkdir()
        shutil.copy(cubin(), tmp_path / name / "k.cubin")
        (tmp_path / name / "k.json").write_text(json.dumps({"num_warps": 8, "shared": shared}))
    old, new = tmp_path / "old", tmp_path / "new"
    assert run("diff", old, new, "-f", "only_dynamic").status == 1
    assert values(new, "only_dynamic", "--baseline", old) == [101_024]
    assert values(new, "only_dynamic", "--min-occupancy", 0.5, "--block", 256) == [0.25]
