import pytest

import sassview
from support import build
from support.cli import run


@pytest.fixture(scope="module")
def cubin():
    return build.nvcc("advice.cu", "-cubin", "-arch=sm_90a", "-lineinfo")


def loop(cubin, name, *flags):
    [found] = run("timing", cubin, "-f", name, "--json", *flags).json["loops"]
    return found


def test_a_loop_that_waits_names_the_load_and_follows_the_latency(cubin):
    near, far = (loop(cubin, "pair", "--warps", 1, "--latency", cycles) for cycles in (100, 600))
    assert far["cycles"] - near["cycles"] == pytest.approx(500, abs=2)
    assert far["limited_by"] == "wait"
    assert far["gain_of_twice_the_warps"] > 0.9
    texts = {
        each["address"]: each["text"]
        for each in run("sass", cubin, "-f", "pair", "--json").json["instructions"]
    }
    assert texts[far["waits"][0]["producers"][0]].startswith("LDG")
    assert "600 cycles, as given" in " ".join(far["assumptions"])
    assert far["range"] is None
    low, high = loop(cubin, "pair", "--warps", 1)["range"]
    assert low < 100 < 400 < high


def test_a_saturated_pipe_sets_the_cycles(cubin):
    found = loop(cubin, "scaled", "--warps", 4)
    assert (found["limited_by"], found["gain_of_twice_the_warps"]) == ("xu", 0)
    assert found["cycles"] == pytest.approx(4 * 8 * 8, rel=0.02)  # warps, sines, and cycles for each


def test_another_gpu_has_other_figures_and_is_not_called_calibrated(cubin):
    ours, other = (
        run("timing", cubin, "-f", "wide_sums", "--json", "--warps", 4, "--gpu", sm).json for sm in (90, 89)
    )
    assert (ours["calibrated"], other["calibrated"], other["gpu"]) == (True, False, "sm_89")
    assert other["loops"][0]["cycles"] > 20 * ours["loops"][0]["cycles"]
    assert "not calibrated" in other["loops"][0]["assumptions"][-1]


def test_the_column_and_python_agree_with_the_command(cubin):
    cycles = loop(cubin, "turns")["cycles"]
    rows = run("sass", cubin, "-f", "turns", "--json", "--columns", "cycles").json["instructions"]
    assert sum(each["columns"].get("cycles", 0) for each in rows) == pytest.approx(cycles, rel=0.01)
    with sassview.open(cubin) as binary:
        assert round(binary.function("turns").timing()[0].cycles, 1) == cycles


def test_the_text_has_a_timeline_with_a_line_for_each_instruction(cubin):
    text = run("timing", cubin, "-f", "turns", "--timeline").out
    assert "estimates" in text
    assert "of their peak" in " ".join(text.split())
    assert (
        sum("#" in line for line in text.splitlines() if "|" in line) == loop(cubin, "turns")["instructions"]
    )


def test_text_without_control_bits_is_told_why(cubin, tmp_path):
    (text := tmp_path / "pair.sass").write_text(run("sass", cubin, "-f", "pair").out)
    refused = run("timing", text)
    assert refused.status == 2
    assert "no control bits" in refused.err
    assert run("check", text, "--max-loop-cycles", 9999, "--json").json["violations"][0]["value"] is None


@pytest.mark.parametrize(
    "flags", [("--warps", 0), ("--warps", 17), ("--latency", -1), ("--loop", "0x0"), ("--gpu", 60)]
)
def test_values_that_make_no_sense_are_refused(cubin, flags):
    refused = run("timing", cubin, "-f", "pair", *flags)
    assert (refused.status, refused.out) == (2, "")
    assert "unexpected" not in refused.err


def test_check_bounds_the_cycles(cubin):
    cycles = round(loop(cubin, "scaled", "--warps", 2)["cycles"])
    verdicts = [
        run("check", cubin, "-f", "scaled", "--warps", 2, "--max-loop-cycles", most).status
        for most in (cycles, cycles - 1)
    ]
    assert verdicts == [0, 1]


def test_diff_shows_the_cycles_before_and_after(cubin):
    before, after = (round(loop(cubin, name)["cycles"]) for name in ("scaled", "scaled__shared"))
    assert (
        f"≈{before:,} → {after:,} cycles"
        in run("diff", cubin, cubin, "-f", "scaled", "--new-function", "scaled__shared").out
    )


def test_dynamic_shared_memory_lowers_the_warps(cubin):
    found = run("timing", cubin, "-f", "pair", "--block", 256, "--dynamic-shared", 112 * 1024, "--json").json
    assert found["warps"] == 2 * 8 // 4  # blocks that fit in 228 KiB, their warps, and the schedulers
