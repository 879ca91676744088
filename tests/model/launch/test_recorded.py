"""Launches that Nsight Compute measured on an H100."""

import statistics

import pytest

from benchmarks.launches import __main__ as judge
from benchmarks.launches import calibrate, cases, recorded


@pytest.fixture(scope="module")
def results():
    return [
        judge.judged(each, "H100")
        for each in recorded.every("H100", lambda name: not cases.is_held_out(name))
    ]


def test_times_and_limits(results):
    errors = [abs(each.error) for each in results]
    assert len(errors) > 60
    assert statistics.mean(errors) <= 0.1
    assert statistics.mean(each <= 0.3 for each in errors) >= 0.95
    assert statistics.mean(each.is_in_range for each in results) >= 0.9
    assert statistics.mean(each.has_limit for each in results) >= 0.85


@pytest.mark.parametrize("name", ["instructions", "sectors", "wavefronts"])
def test_counts_that_no_data_decides(results, name):
    errors = [each.miscount(name) for each in results if not each.launch.by_data]
    assert statistics.mean(each <= 0.01 for each in errors) >= 0.9


def test_a_fault_is_found_with_its_gain_and_its_twin_is_free_of_it(results):
    pairs = judge.gains(results)
    assert len(pairs) > 10
    assert [name for name, _, own, _, is_mended in pairs if not (own and is_mended)] == []
    assert statistics.mean(1 / 1.5 <= own / true <= 1.5 for _, _, own, true, _ in pairs) >= 0.8


def _pair(name, kernel):
    both = (each for each in recorded.of_pairs("H100", name) if each.name.removesuffix("_mended") == kernel)
    return [judge.judged(each, "H100") for each in both]


@pytest.mark.parametrize(
    ("name", "kernel"),
    [
        ("unseen", "line_fit"),  # five sums in one sector take turns
        ("unseen", "deposit_charge"),  # swaps that collide by chance
        ("later", "bucket_sums"),
        ("later", "own_chunk"),  # lines leave L2 partly written
        ("later", "top_eight"),  # an array that moves to registers
        ("fresh", "orientation_bins"),  # and one that moves to shared memory
        ("fresh", "sensor_readings"),
    ],
)
def test_a_pair_has_its_times_and_its_gain(name, kernel):
    both = _pair(name, kernel)
    [(_, _, own, true, _)] = judge.gains(both)
    assert [each.error for each in both] == pytest.approx([0, 0], abs=0.3)
    assert 1 / 1.5 <= own / true <= 1.5


def test_swaps_scattered_over_a_large_array_make_no_hot_spot():
    swapping, _ = _pair("fresh", "depth_splat")
    assert abs(swapping.error) < 0.5
    assert "cas-loop" in [each.id for each in swapping.estimate.findings]


def test_findings_rank_by_their_gain(results):
    for each in results:
        gains = [own.speedup for own in each.estimate.findings if own.speedup and own.id != "dram-bound"]
        assert gains == sorted(gains, reverse=True), each.launch.title


def test_triton_is_not_advised_in_terms_of_cuda(results):
    found = [
        own for each in results if each.launch.name.startswith("triton") for own in each.estimate.findings
    ]
    assert any("num_warps" in each.advice for each in found)
    assert [each.advice for each in found if "__" in each.advice or "#pragma" in each.advice] == []


def test_the_table_of_costs_is_what_the_probes_give():
    assert calibrate.TABLE.read_text() == calibrate.table()
