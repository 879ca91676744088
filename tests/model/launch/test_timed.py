"""Launches whose work is worked out here, and those that must get no confident figure."""

import numpy as np
import pytest

from sassview.errors import SassviewError
from support.launches import estimate, kernel

M = 1 << 20
PEAKS = {"H100": 3.35e12, "A100": 2.039e12, "T4": 0.32e12}  # bytes a second, from the data sheets


@pytest.mark.parametrize(("gpu", "peak"), PEAKS.items())
def test_a_large_copy_is_at_the_roof_of_dram(gpu, peak):
    found = estimate("copy", M, gpu=gpu, **{"2": 256 * M})
    assert found.counts["sectors"] == 2 * 256 * M * 4 // 32
    assert found.dram_bytes == pytest.approx(2 * 256 * M * 4, rel=0.03)
    assert 1 < found.microseconds / (2 * 256 * M * 4 / peak * 1e6) < 1.5
    assert found.limited_by == "dram"
    assert (
        found.calibrated == (gpu == "H100") == all("not calibrated" not in each for each in found.assumptions)
    )


def test_blocks_past_the_bound_make_no_access():
    assert estimate("copy", 4096, **{"2": 700_001}).counts["sectors"] == pytest.approx(2 * 87_501, rel=0.01)


@pytest.mark.parametrize(("stride", "sectors"), [(0, 1), (1, 4), (2, 8), (8, 32), (33, 32)])
def test_a_stride_sets_the_sectors_of_a_warp(stride, sectors):
    found = estimate("strided", 8192, **{"2": stride})
    assert found.counts["sectors"] == 8192 * 8 * (sectors + 4)
    assert ("uncoalesced" in [each.id for each in found.findings]) == (stride > 1)


@pytest.mark.parametrize("n", [1000, 12_345_678, 5 * 10**9, 2**34 + 5])
def test_a_loop_over_the_grid_is_skipped_to_its_end(n):
    assert estimate("striding", 1056, **{"2": n}).counts["sectors"] == pytest.approx(
        2 * -(-n // 8), rel=0.001
    )


def test_instructions_and_time_grow_with_the_trips():
    few, many = (estimate("chain", 1056, **{"1": trips}) for trips in (10**6, 10**9))
    (loop,) = kernel("chain").timing()
    each_trip = loop.to_dict()["instructions"] * 1056 * 8
    assert many.counts["instructions"] - few.counts["instructions"] == each_trip * (10**9 - 10**6)
    assert many.microseconds / few.microseconds == pytest.approx(1000, rel=0.01)
    assert many.limited_by == "compute"


def test_a_walk_by_bytes_reads_them_all():
    assert estimate("scan", 4, 32, n=M).dram_bytes == pytest.approx(128 * M, rel=0.03)


def test_blocks_of_growing_length_are_summed():
    reads = 3000 * 3001 // 2
    assert estimate("triangle", 3000).counts["sectors"] == pytest.approx((reads + 3000) * 32, rel=0.01)


def test_a_small_grid_is_named_and_a_full_one_is_not():
    small, full = (estimate("striding", grid, **{"2": 64 * M}) for grid in (8, 4224))
    assert (small.limited_by, small.findings[0].id) == ("grid", "small-grid")
    assert "124 stay idle" in small.findings[0].message
    assert "small-grid" not in [each.id for each in full.findings]
    assert small.microseconds > 10 * full.microseconds


def test_a_tiny_launch_costs_its_start():
    assert estimate("copy", 1, **{"2": 256}).limited_by == "overhead"


def test_a_length_that_was_not_given_leaves_no_figure():
    found = estimate("chain", 1056)
    assert (found.microseconds, found.range, found.limited_by, found.counts) == (None,) * 4
    assert found.reason.startswith("trips decides how often a loop runs")


def test_lengths_in_an_array_are_asked_for(tmp_path):
    assert estimate("sparse", 64).reason.startswith("The values in starts decide")
    np.save(tmp_path / "starts.npy", np.arange(64 * 256 + 1, dtype=np.int32))
    assert estimate("sparse", 64, starts=tmp_path / "starts.npy").counts["sectors"] == 64 * 8 * (
        4 + 5 + 4 + 4
    )


def test_an_array_that_is_too_short_leaves_no_figure():
    assert "outside the 16 elements of starts" in estimate("sparse", 64, starts="int32[16]").reason


def test_a_flag_that_was_not_given_leaves_no_figure():
    assert estimate("unless", 4096).reason.startswith("off decides which code runs")
    assert estimate("unless", 4096, off=0).counts["sectors"] == 2 * M // 8
    assert "no thread accesses memory" in estimate("unless", 4096, off=1).assumptions[0]


def test_a_bound_that_was_not_given_makes_an_upper_figure():
    assert estimate("copy", 4096).headline.startswith("Up to")


def test_the_range_covers_the_data_that_may_be_given(tmp_path):
    np.save(tmp_path / "index.npy", np.arange(4 * M, dtype=np.int32))
    unknown = estimate("gather", 16384)
    ordered = estimate("gather", 16384, **{"2": tmp_path / "index.npy"})
    assert ordered.counts["sectors"] == 3 * 4 * M // 8
    assert unknown.range[0] <= ordered.microseconds < unknown.microseconds
    assert "depends on the values" in unknown.assumptions[0]


def test_an_unseen_call_makes_a_lower_bound():
    found = estimate("prints", 64, **{"0": 1})
    assert found.lower_bound
    assert found.headline.startswith("At least")


@pytest.mark.parametrize(
    ("launch", "limit"),
    [
        ({"block": 2048}, "1,?024"),
        ({"grid": (1, 70_000)}, "below 65,536"),
        ({"shared": 240_000}, "shared memory"),
    ],
)
def test_a_launch_that_cannot_run_names_its_limit(launch, limit):
    with pytest.raises(SassviewError, match=limit):
        kernel("copy").estimate(**{"grid": 8, "block": 256, "gpu": "H100"} | launch)
