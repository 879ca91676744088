"""Every command, and Python, takes the launch from the same places, and names each one."""

import pytest
import typer

import sassview
from sassview.cli import application
from sassview.errors import InputError, ToolError
from sassview.model.recordings.profile_report import Report
from support import build, recorded, triton
from support.cli import run

FLAGS = {"--gpu", "--grid", "--block", "--cluster", "--dynamic-shared", "--param"}


def origins(found):
    return {name: each["origin"] for name, each in found["scenario"].items() if name != "parameters"}


@pytest.fixture
def several():
    return recorded.profile("several.ncu-rep")


@pytest.fixture
def advice():
    return build.nvcc("advice.cu", "-cubin", "-arch=sm_90a", "-lineinfo")


@pytest.mark.parametrize("name", ["open", "report", "timing", "memory", "occupancy", "sweep", "check"])
def test_a_command_has_the_flags_that_apply(name):
    command = typer.main.get_command(application._application(name)).commands[name]
    lacking = FLAGS - {flag for each in command.params for flag in each.opts}
    assert lacking == ({"--param"} if name == "occupancy" else set())


@pytest.mark.parametrize("name", ["report", "timing", "memory", "occupancy"])
def test_what_is_typed_wins_over_a_profile(several, name):
    flags = "--block", "64", "--cluster", "2", "--dynamic-shared", "0", "--gpu", "h100 pcie"
    found = run(name, several, *flags, "--json").json
    assert {name: each for name, each in found["scenario"].items() if name != "parameters"} == {
        "gpu": {"value": "H100-PCIe", "origin": "typed"},
        "grid": {"value": [264, 1, 1], "origin": "profile"},
        "block": {"value": [64, 1, 1], "origin": "typed"},
        "cluster": {"value": [2, 1, 1], "origin": "typed"},
        "dynamic_shared": {"value": 0, "origin": "typed"},
    }


def test_a_typed_block_is_not_said_to_be_the_profiles(several):
    assert (
        run("memory", several, "--json").json["assumptions"][0] == "Blocks of 128 threads, as in the profile."
    )
    assert (
        run("memory", several, "--block", 64, "--json").json["assumptions"][0]
        == "Blocks of 64 threads, as given."
    )


def test_the_commands_and_python_give_one_answer(several):
    chosen = several, "-f", "spilling", "--json"
    timed, reported = run("timing", *chosen).json, run("report", *chosen).json
    assert timed["warps"] == 264 // 132 * 256 // 32 // 4  # blocks, their warps, and schedulers
    [cycles] = [each["cycles"] for each in timed["loops"] if each["address"] == timed["main_loop"]]
    assert (reported["main_loop"], reported["main_loop_cycles"]) == (timed["main_loop"], cycles)
    assert run("check", *chosen, "--max-loop-cycles", 1).json["violations"][0]["value"] == round(cycles)
    with sassview.open(several) as binary:
        kernel = binary.function("spilling")
        assert kernel.timing(grid=10**6)[0].cycles > 2 * cycles
        assert [each.to_dict() for each in kernel.timing()] == timed["loops"]


def test_a_function_that_was_not_launched_gets_nothing_from_the_profile():
    found = run("timing", recorded.profile("unsampled.ncu-rep"), "-f", "spilling", "--json").json
    assert set(origins(found).values()) == {"assumed", "bounds"}


@pytest.mark.parametrize("error", [ToolError, InputError])
def test_counts_that_cannot_be_read_leave_the_launch(several, monkeypatch, error):
    def refuse(*_):
        raise error("No counts today.")

    monkeypatch.setattr(Report, "counts", refuse)
    done = run("timing", several, "-f", "spilling", "--json")
    assert (done.status, done.json["warps"]) == (0, 4)
    assert "No counts today." in done.err


def test_a_launch_without_code_does_not_hide_the_functions(several, monkeypatch):
    def refuse(*_):
        raise InputError("The report holds no code.")

    monkeypatch.setattr(Report, "code", refuse)
    done = run("timing", several, "-f", "spilling", "--json")
    assert (done.status, origins(done.json)["grid"]) == (0, "assumed")
    assert done.err.count("holds no code") == 1


def test_occupancy_is_for_the_profiles_gpu_and_grid(several, tmp_path):
    """Metrics 207 and 208 are the compute capability. An sm_86 has 48 warps and 100 KiB."""
    (path := tmp_path / "edited.ncu-rep").write_bytes(
        several.read_bytes()
        .replace(b"NVIDIA H200", b"GeForce GPU")
        .replace(b"\x08\xcf\x01\x12\x02(\t", b"\x08\xcf\x01\x12\x02(\x08")
        .replace(b"\x08\xd0\x01\x12\x02(\x00", b"\x08\xd0\x01\x12\x02(\x06")
        .replace(b"launch__sm_count", b"launch__unneeded")
    )
    found = run("occupancy", path, "--json").json
    assert (found["gpu"], found["block"], found["blocks_per_sm"]) == ("sm_86", 128, 100 // (8 + 1))
    assert found["occupancy_with_grid"] == 264 // 132 * 4 / 48
    assert "but 17% with this grid" in run("occupancy", path).out
    assert run("occupancy", path, "--launch", 1, "--json").json["block"] == 256
    assert run("timing", path, "--json").json["gpu"] == "sm_86"


@pytest.mark.parametrize(
    ("name", "kernel", "threads"), [("gather", "gather", 256), ("deadlock", "deadlock", 128)]
)
def test_a_dump_chooses_its_kernel_and_gives_its_launch(name, kernel, threads):
    path = recorded.crash(f"{name}.core")
    found = run("timing", path, "--json").json
    assert found["function"]["demangled"].startswith(kernel)
    assert found["warps"] == threads // 32 // 4  # no multiprocessor has a second block
    assert [origins(found)[each] for each in ("gpu", "grid", "block")] == ["dump"] * 3
    assert run("timing", path, "--block", 1024, "--json").json["warps"] == 8
    with sassview.open(path) as binary:
        assert binary.function(found["function"]["name"]).memory()[0].scenario == found["scenario"]


def test_tritons_block_and_shared_memory_count_everywhere(advice, tmp_path):
    def findings(*flags):
        return {each["id"] for each in run("report", *chosen, *flags).json["findings"]}

    triton.cached(tmp_path, advice, num_warps=8, shared=64 << 10)
    chosen, blocks = (tmp_path, "-f", "step", "--json"), 228 // (64 + 1)
    found = run("occupancy", *chosen).json
    assert (found["blocks_per_sm"], found["occupancy"]) == (blocks, blocks * 8 / 64)
    assert origins(found)["block"] == origins(found)["dynamic_shared"] == "triton"
    assert run("timing", *chosen).json["warps"] == blocks * 8 // 4
    assert run("check", *chosen, "--min-occupancy", 0.5).json["violations"][0]["value"] == blocks * 8 / 64
    assert "occupancy-step" not in findings()
    assert "occupancy-step" in findings("--dynamic-shared", 0)
    with sassview.open(tmp_path) as binary:
        assert binary.function("step").timing()[0].assumptions[0].startswith("6 warps on each scheduler")


def test_a_sweep_of_tritons_ptx_takes_its_launch(tmp_path):
    path = triton.cached(
        tmp_path, build.nvcc("tiles.cu", "-ptx", "-arch=sm_90"), ".ptx", num_warps=4, shared=64 << 10
    )
    for flags, blocks in (((), 228 // (64 + 1)), (("--dynamic-shared", 100 << 10), 228 // (100 + 1))):
        [found] = run("sweep", path, "-f", "hungry", "--registers", 64, *flags, "--json").json["builds"]
        assert (found["blocks_per_sm"], found["warps"]) == (blocks, blocks)


def test_a_gpu_takes_the_build_that_it_would_run():
    program = build.nvcc(
        "basic.cu", "-lineinfo", *(f"-gencode=arch=compute_{n},code=sm_{n}" for n in (80, 90))
    )
    found = run("timing", program, "-f", "nested", "--gpu", "RTX 3080", "--json").json
    assert (found["function"]["arch"], found["gpu"], found["product"]) == (
        "sm_80",
        "sm_86",
        "GeForce RTX 3080",
    )


def test_arrays_and_numbers_reach_the_addresses():
    chosen = (
        build.nvcc("tiles.cu", "-cubin", "-arch=sm_90", "-lineinfo"),
        "-f",
        "transpose",
        "--block",
        "32,8",
    )
    found = run("memory", *chosen, "--param", "in=float32[4096]", "--param", "width=64", "--json").json
    sectors = {each["transactions"] for each in found["accesses"] if each["pattern"] == "coalesced"}
    assert sectors == {32 * 4 // 32}
    assert [each["value"] for each in found["scenario"]["parameters"]] == ["float32[4096]", 64]
    for command in (["memory"], ["report"], ["check", "--max-bank-conflicts", 99]):
        done = run(*command, *chosen, "--param", "widht=1")
        assert (done.status, "Did you mean width?" in done.err) == (2, True)
