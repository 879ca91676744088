"""Whole launches give what benchmarks/gpu/record_runs.py recorded on an H200, with no hazard."""

import numpy as np
import pytest

from benchmarks.gpu.launches import LAUNCHES
from benchmarks.gpu.record_runs import digest
from support import runs

RECORDED = runs.recorded("outputs")
PORTABLE = [name for name, each in LAUNCHES.items() if each.source in ("everyday", "collectives")]
# Tensor cores before sm_90 add in smaller groups.
ROUNDED_OTHERWISE = {"fragment_gemm"}


def check(name, *build):
    result, arrays = runs.emulate(name, *build)
    assert (result.finished, result.stopped, result.hazards) == (True, None, [])
    assert result.output == RECORDED[name]["output"]
    skipped = bool(error := LAUNCHES[name].error)
    assert list(map(digest, arrays))[skipped:] == RECORDED[name]["arrays"][skipped:]
    if error:
        np.testing.assert_allclose(arrays[0], np.load(runs.RECORDED / "inexact.npz")[name], error, error)


def test_every_launch_is_recorded():
    assert RECORDED.keys() == LAUNCHES.keys()


@pytest.mark.parametrize("name", LAUNCHES)
def test_outputs_equal_the_gpus(name):
    check(name)


@pytest.mark.parametrize("arch", ["75", "80", "120"])
def test_builds_for_other_architectures_give_the_same(arch):
    for name in PORTABLE:
        if name not in ROUNDED_OTHERWISE or arch == "120":
            check(name, arch)


@pytest.mark.parametrize("flag", ["-G", "-rdc=true"])
def test_debug_and_relocatable_builds_give_the_same(flag):
    for name in (
        "recursion",
        "dispatch",
        "heap",
        "printing",
        "bitonic",
        "tree_sum",
        "producers",
        "two_stages",
    ):
        check(name, "90a", flag)


@pytest.mark.parametrize("name", ["matmul80", "attention80"])
def test_tritons_builds_for_sm_80_are_near_numpy(name):
    result, (out, *inputs) = runs.emulate(name)
    a, b, *values = (each.astype(float) for each in inputs)
    shares = np.exp2(0.18 * a @ b.T)
    expected = shares / shares.sum(1)[:, None] @ values[0] if values else a @ b
    assert (result.finished, result.hazards) == (True, [])
    np.testing.assert_allclose(out, expected, 2e-3, 2e-3)
