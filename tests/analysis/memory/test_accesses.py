"""The costs of accesses against those that Nsight Compute counted. benchmarks/gpu recorded them."""

import pytest

import sassview
from benchmarks.gpu import count, counted
from support import store


@pytest.fixture(scope="module")
def cases():
    return list(counted.cases({}))


def test_every_figure_equals_the_measured_one_and_every_range_holds_it(cases):
    assert len({each.name for each in cases}) >= 40
    for name, cost, measured, ideal in cases:
        bounds = cost.access.bounds
        assert bounds is None or bounds.low <= measured <= bounds.high, (name, cost.address)
        # Nsight Compute's ideal packs the lanes of a wide access across phases or lines of a copy, as
        # no layout can.
        if cost.ideal is not None and ideal not in (None, cost.ideal):
            assert cost.access.width > 4
            assert cost.access.samples[0].source or not cost.access.samples[0].lanes.all()
            assert ideal < cost.ideal <= measured


def test_only_parameters_data_and_half_sectors_of_a_copy_leave_a_cost_unknown(cases):
    for name, cost, _, _ in cases:
        if cost.transactions is None and "no rule" in cost.reason:
            assert "BYPASS" in cost.study.listing.instructions[cost.access.row].modifiers
        elif cost.transactions is None:
            assert name.startswith(("given_", "loaded_")), (name, cost.reason)


def test_given_parameters_make_the_costs_known():
    given = [each for each in counted.cases({"2": 8, "3": 3}) if each.name.startswith("given_")]
    assert len(given) == 8
    assert [each.cost.transactions for each in given] == [each.measured for each in given]


@pytest.mark.parametrize("arch", ["sm_75", "sm_80", "sm_100", "sm_120"])
def test_other_architectures_compute_the_same_addresses_in_other_ways(cases, arch, tmp_path):
    """The whole kernels, whose instructions are the same accesses on every GPU."""
    text = (store.ROOT / "benchmarks/gpu/patterns.cu").read_text()
    (source := tmp_path / "whole.cu").write_text(
        text.partition("// Every kind")[0] + text.partition("// Whole kernels")[2]
    )
    with sassview.open(source, arch=arch) as binary:
        for name in (
            "transposed_swizzled__32x8",
            "signed_parts__128",
            "wide_index",
            "grid_stride",
            "sliding",
            "two_ways",
            "double_buffer",
        ):
            ours = {
                (each.space, each.transactions)
                for each in binary.function(name).memory(block=count.block_of(name))
                if each.access.samples
            }
            assert ours == {(each.cost.space, each.measured) for each in cases if each.name == name}, name


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("by_3", "12 × tid.x + 1024"),
        ("modulo_7", "32 × (tid.x % 7) + 1024"),
        ("pairs", "4 × (tid.x / 2) + 1024"),
        ("hashed", None),
    ],
)
def test_the_formula(cases, name, formula):
    assert (
        next(
            each.cost
            for each in cases
            if each.name == name and each.cost.space == "shared" and each.cost.access.width == 4
        ).formula
        == formula
    )


def test_the_formula_of_a_swizzle(cases):
    costs = [each.cost for each in cases if each.name == "xor_rows" and each.cost.space == "shared"]
    assert "^" in costs[0].formula


@pytest.fixture(scope="module")
def spaces():
    return list(counted.cases({}, "spaces"))


def test_generic_addresses_packed_reductions_and_converted_indices_cost_what_was_measured(spaces):
    assert len({each.name for each in spaces}) == 25
    assert [each.name for each in spaces if each.cost.transactions != each.measured] == ["every_third"]
    reductions = [each for each in spaces if "halves" in each.name or "floats" in each.name]
    assert {each.cost.ideal == each.ideal == each.measured for each in reductions} == {True}


def test_a_cost_that_no_layout_changes_is_no_conflict(spaces):
    def loads(name):
        return [each for each in spaces if each.name == name and each.cost.space == "shared"]

    assert [each.measured for each in loads("two_lanes")] == [
        each.measured for each in loads("two_lanes_padded")
    ]
    assert {each.cost.pattern for each in loads("two_lanes")} <= {"conflict-free", "broadcast"}
    assert loads("four_lanes_one_bank")[1].measured == 2 * loads("four_lanes")[1].measured
    assert loads("four_lanes_one_bank")[1].cost.pattern == "2-way conflict"
