"""Findings that need no grid, each beside a twin that must not get it."""

import pytest

from benchmarks.launches import cases, recorded
from sassview.model.findings import divergent_barrier, ranking
from support.launches import estimate, kernel
from support.sass import study

WITHOUT_A_GRID = {"parameter-copy", "cas-loop", "serialised-wgmma", "generic-access", "divergent-constant"}


def ids(function):
    return [each.id for each in ranking.ranked(function.study())]


@pytest.mark.parametrize("arch", ["sm_80", "sm_90", "sm_120"])
@pytest.mark.parametrize(
    ("name", "finding"), [("half_waits", "divergent-barrier"), ("recursive", "recursion")]
)
def test_a_hazard_leads(name, finding, arch):
    assert ids(kernel(name, arch))[0] == finding
    assert finding not in ids(kernel(f"{name}_mended", arch))


@pytest.mark.parametrize(("block", "parts"), [(32, False), (48, False), (64, True)])
def test_a_launch_settles_whether_a_barrier_divides_its_threads(block, parts):
    assert ("divergent-barrier" in [each.id for each in estimate("half_waits", 9, block).findings]) == parts


@pytest.mark.parametrize(("n", "parts"), [(4096, False), (4000, True)])
def test_a_barrier_in_a_loop_that_some_threads_leave_sooner(n, parts):
    assert ("divergent-barrier" in [each.id for each in estimate("uneven", 9, n=n).findings]) == parts


def test_a_ticket_for_the_whole_block_needs_no_sum():
    found = estimate("queue", 1056, n=1_000_000)
    assert found.microseconds
    assert "atomic-contention" not in [each.id for each in found.findings]


def test_threads_that_exit_are_not_waited_for():
    assert "divergent-barrier" not in ids(kernel("leaves_early"))


@pytest.mark.parametrize(
    ("finding", "before", "after"),
    [each for each in cases.pairs() if each[0] in WITHOUT_A_GRID or each[1].kernel == "atomic_sum"],
    ids=lambda each: getattr(each, "kernel", each),
)
def test_a_fault_in_the_code_alone(finding, before, after):
    assert finding in ids(recorded.of_case("faults", before, {}).function)
    assert finding not in ids(recorded.of_case("faults", after, {}).function)


def test_a_branch_that_has_rejoined_before_a_barrier_needs_no_search(monkeypatch):
    """An unrolled factorisation has hundreds of them."""
    monkeypatch.delattr(divergent_barrier, "reached")
    step = "ISETP.GE.AND P0, PT, R0, 0x5, PT\n@P0 BRA `(.L_x_{0})\nSTS [R0], R0\n.L_x_{0}:\nBAR.SYNC 0x0"
    code = study("\n".join(["S2R R0, SR_TID.X", *map(step.format, range(4)), "LDS R2, [R0]", "EXIT"]))
    assert divergent_barrier.find(code) == []
