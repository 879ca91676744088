"""The kernels of tests/kernels/runs/corners.cu."""

import numpy as np
import pytest

import sassview
from support import runs


def emulate(name, *build, grid=1, dtype=np.int32, **options):
    out = np.zeros(128, dtype)
    with sassview.open(runs.cubin("corners", *build)) as binary:
        return binary.function(name).emulate(grid, 64, (out,), **options), out


@pytest.mark.parametrize("name", ["padding", "set_up_and_arrive", "block_scope"])
def test_no_hazard(name):
    result, out = emulate(name)
    assert (result.finished, result.hazards, out.any()) == (True, [], True)


def test_a_debug_builds_callees_use_the_kernels_constants_and_reserved_shared_memory():
    result, out = emulate("sine", "80", "-G", dtype=float)
    np.testing.assert_allclose(out[:64], np.sin(np.arange(64) / 4), 1e-15)
    assert "-G build" in result.assumptions[-1]
    result, out = emulate("scratch", "80", "-G")
    assert (result.hazards, out[:64].tolist()) == ([], [40] * 64)


@pytest.mark.parametrize(
    ("name", "grid", "words"),
    [
        ("block_scope", 2, "scope of a block"),
        ("barrier_before_wait", 1, "synchronise after the wait"),
        ("arrival_after_exit", 2, "may have exited"),
    ],
)
def test_a_race_gets_its_own_fix(name, grid, words):
    [found] = emulate(name, grid=grid)[0].hazards
    assert (found.id, words in found.message) == ("race", True)


def test_an_endless_loop_that_waits_for_nothing_is_no_deadlock():
    result, _ = emulate("chatter", max_steps=8000)
    assert (result.hazards, "has not finished" in result.stopped) == ([], True)


def test_a_multicast_reaches_only_the_blocks_of_its_mask():
    result, out = emulate("some_blocks", grid=4)
    assert (result.finished, result.hazards, out[:4].tolist()) == (True, [], [0, -1, 0, -1])


def test_printf_formats_as_c_does():
    assert emulate("formats")[0].output == "-1 65535    7|8  |0.2 0x1a 010 +3 ab (nil) 0x1.8p+1 1E-09"


@pytest.mark.parametrize("flags", ["", "-DUNROLL=4"])
def test_a_race_with_the_next_trip_asks_for_a_barrier_at_the_end_of_the_body(tmp_path, flags):
    (source := tmp_path / "trips.cu").write_text(
        """#ifndef UNROLL
        #define UNROLL 1
        #endif
        __global__ void k(int* out) {
          __shared__ int part[64]; constexpr int unroll = UNROLL;
          #pragma unroll unroll
          for (int trip = 0; trip < 4; ++trip) {
            part[threadIdx.x] = trip;
            __syncthreads();
            out[threadIdx.x] += part[63 - threadIdx.x];
          }
        }"""
    )
    with sassview.open(source, arch="sm_90", flags=flags) as binary:
        [found] = binary.function().emulate(1, 64, (np.zeros(64, np.int32),)).hazards
    assert "at the end of the loop's body" in found.message
    assert "trips.cu:10) too" in found.message
