import os

import numpy as np
import pytest

from support import build, runs
from support.cli import run

SMALL = ("--grid", "2", "--block", "128")


def emulate(name, *flags, source="everyday"):
    return run("emulate", runs.cubin(source), "-f", name, *flags)


def test_with_no_set_up_it_runs_and_says_what_it_assumed():
    found = emulate("tiled_gemm", "--json")
    assert (found.status, found.json["finished"], found.json["hazards"]) == (0, True, [])
    assert found.json["scenario"]["block"] == {"value": [16, 16, 1], "origin": "assumed"}
    assert all(
        each in " ".join(found.json["assumptions"]) for each in ("grid of 2 × 2", "n=32", "c, a, b point")
    )


def test_unnamed_pointers_are_found_from_the_code():
    found = run("emulate", runs.RECORDED / "triton/layer_norm90/layer_norm.cubin", "--json").json
    assert (found["finished"], found["hazards"]) == (True, [])
    assert "param0, param1, param2 point" in " ".join(found["assumptions"])


@pytest.mark.parametrize("form", [lambda x: x, np.asfortranarray, lambda x: x.astype(">f4")])
def test_files_are_read_as_numpy_shows_them_and_stay_as_they_are(tmp_path, form):
    np.save(given := tmp_path / "x.npy", form(x := np.arange(12, dtype=np.float32).reshape(3, 4)))
    before, out = given.read_bytes(), tmp_path / "y.npy"
    flags = ("--param", f"y={given}", "--param", "x=float32[12]:2", "--param", "a=1.5", "--param", "n=5")
    assert emulate("saxpy", *flags, "--save", f"y={out}").status == 0
    x.ravel()[:5] += 3
    assert np.array_equal(np.load(out), x)
    assert given.read_bytes() == before
    os.link(given, link := tmp_path / "link.npy")
    refused = emulate("saxpy", *flags, "--save", f"y={link}")
    assert (refused.status, "is an input" in refused.err, given.read_bytes()) == (2, True, before)


def test_fields_tensor_maps_and_variables(tmp_path):
    flags = (
        "--param",
        "out=float32[4]",
        "--param",
        "settings.in=float32[9]:3",
        "--param",
        "settings.scale=2",
    )
    emulate(
        "by_value",
        "--grid",
        "1",
        "--block",
        "4",
        *flags,
        "--param",
        "settings.shift=5",
        "--save",
        f"0={tmp_path}/o.npy",
    )
    assert np.load(tmp_path / "o.npy").tolist() == [7] * 4  # the table is assumed to hold ones
    maps = [
        "a=tensormap(float16[4096]:2, shape=64x64, box=64x64, swizzle=128)",
        "b=tensormap(float16[1024]:3, shape=16x64, box=16x64, swizzle=128)",
        "c=tensormap(float32[1024], shape=64x16, box=64x16)",
    ]
    launch = ("--grid", "1", "--block", "160", "--param", "tiles=1", "--save", f"c={tmp_path}/c.npy")
    assert (
        emulate("specialised_gemm", *launch, *(f"--param={each}" for each in maps), source="hopper").status
        == 0
    )
    assert (np.load(tmp_path / "c.npy") == 2 * 3 * 64).all()
    assert "There is no tensor map" in emulate("specialised_gemm", "--block", "160", source="hopper").err
    emulate("dispatch", "--save", f"primes={tmp_path}/p.npy")
    assert np.load(tmp_path / "p.npy").view(np.int32).tolist() == [2, 3, 5, 7]


def test_a_hazard_exits_with_one_and_has_the_fixed_keys():
    found = emulate("read_too_early", *SMALL, "--json", source="faults")
    [hazard] = found.json["hazards"]
    assert (found.status, hazard["id"], len(hazard["addresses"]), hazard["thread"]) == (
        1,
        "race",
        2,
        [0, 0, 0],
    )
    assert {"message", "source", "block", "count"} <= hazard.keys()
    assert "Fix: Put __syncthreads()" in emulate("read_too_early", *SMALL, source="faults").out
    unchecked = emulate("read_too_early", *SMALL, "--no-checks", source="faults")
    assert (unchecked.status, "unchecked" in unchecked.out) == (0, True)


def test_the_limit_exits_with_two_says_where_and_saves_nothing(tmp_path):
    found = emulate(
        "mandelbrot",
        "--max-steps",
        "300",
        "--param",
        "0=uint16[512]",
        "--save",
        f"0={tmp_path}/o.npy",
        "--json",
    )
    assert (found.status, found.json["finished"], list(tmp_path.iterdir())) == (2, False, [])
    assert "everyday.cu:" in found.err


def test_a_trace_has_the_values_of_its_thread():
    flags = (
        "--param",
        "x=float32[256]:3",
        "--param",
        "y=float32[256]:1",
        "--param",
        "a=2",
        "--trace",
        "--thread",
        "5",
        "--in-block",
        "1",
    )
    lines = emulate("saxpy", *SMALL, *flags).out.splitlines()
    assert [each.split(" = ")[-1] for each in lines if "IMAD R" in each or "FFMA" in each] == ["133", "7.0"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--param", "y=float32[300000000]"), "at most 1 GiB"),
        (("--param", "n=float32[4]"), "no pointer"),
        (("--param", "y=tensormap(float32[64])"), "no tensor map"),
        (("--param", "y=tensormap(float32[64], shape=4x4, box=4x4)"), "that shape has not"),
        (("--save", "y=out.npy"), "y is no array with a size"),
        (("--save", "y"), "out=result.npy"),
        (("--thread", "3"), "--trace"),
        (("--trace", "--thread", "999"), "no thread 999"),
        (("--max-steps", "0"), "at least 1"),
        (("--grid", "3", "--cluster", "2"), "clusters"),
    ],
)
def test_what_is_refused(flags, words):
    found = emulate("saxpy", *flags)
    assert (found.status, found.out) == (2, "")
    assert words in found.err


def test_a_pickle_is_not_loaded(tmp_path):
    np.save(path := tmp_path / "x.npy", np.array([print], object))
    assert "no whole array of numbers" in emulate("saxpy", "--param", f"x={path}").err


def test_a_texture_stops_the_run_and_is_named():
    found = run("emulate", build.nvcc("runs/texture.cu", "-cubin", "-arch=sm_90"))
    assert (found.status, "does not model" in found.err, "TLD" in found.err) == (2, True, True)


def test_the_gate_fails_on_a_hazard_and_on_what_cannot_be_run(tmp_path):
    def gate(cubin, *flags):
        found = run("check", cubin, "--json", *flags)
        return found.status, [(each["rule"], each["value"]) for each in found.json["violations"]]

    faults = runs.cubin("faults")
    assert gate(faults, "--no-hazards", "-f", "read_too_early", *SMALL) == (1, [("no_hazards", 1)])
    assert gate(faults, "--no-hazards", "-f", "read_too_early_mended", *SMALL) == (0, [])
    assert gate(build.nvcc("runs/texture.cu", "-cubin", "-arch=sm_90"), "--no-hazards") == (
        1,
        [("no_hazards", None)],
    )
    np.save(tmp_path / "short.npy", np.zeros(255, np.int32))
    (budgets := tmp_path / "budgets.toml").write_text(
        'version = 1\n[[budget]]\nfunction = "read_too_early_mended"\nno_hazards = true\n'
        'grid = 2\nblock = 128\nparameters = ["1=short.npy"]\n'
    )
    assert gate(faults, "--budgets", budgets) == (1, [("no_hazards", 1)])


@pytest.mark.parametrize(("name", "block"), [("warp_tail", [64, 1, 1]), ("transpose", [32, 8, 1])])
def test_an_assumed_block_is_fitted_to_the_shared_arrays(name, block):
    found = emulate(name, "--json").json
    assert (found["scenario"]["block"], found["hazards"]) == ({"value": block, "origin": "assumed"}, [])


def test_assumed_integers_are_their_index_and_floats_are_random_and_rows_lie_apart(tmp_path):
    flags = ("--block", "64", "--param", "out=int32[128]", "--save", f"out={tmp_path}/o.npy")
    assert emulate("assumed", *flags, source="corners").status == 0
    out = np.load(tmp_path / "o.npy")
    values = out[64:].view(np.float32)
    assert out[:64].tolist() == list(range(0, 64000, 1000))
    assert (len(set(values)), 0 <= values.min() < 0.2, 0.8 < values.max() <= 1) == (64, True, True)
