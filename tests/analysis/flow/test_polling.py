"""tests/kernels/waits.cu names each kernel for what its loops do."""

import pytest

import sassview
from sassview.analysis.flow.purposes import Purpose
from sassview.model.findings import ranking
from sassview.model.study import Study
from support import build
from support.cli import run

BUILDS = {
    "sm_75": lambda: build.nvcc("waits.cu", "-cubin", "-arch=sm_75"),
    "sm_90": lambda: build.nvcc("waits.cu", "-cubin", "-arch=sm_90"),
    "sm_120": lambda: build.nvcc("waits.cu", "-cubin", "-arch=sm_120"),
}


@pytest.fixture(scope="module", params=BUILDS)
def kernels(request):
    with sassview.open(BUILDS[request.param]()) as binary:
        yield {function.name: function.analyse() for function in binary.functions()}


def named(kernels, word):
    found = {name: analysis for name, analysis in kernels.items() if name.startswith(word)}
    assert found
    assert all(analysis.loops for analysis in found.values())
    return found


def purposes(analysis):
    return {each.purpose for each in analysis.loops.values() if each.loop.depth == 1}


def test_a_wait_is_never_the_main_loop(kernels):
    assert [name for name, each in named(kernels, "wait").items() if Study.of(each).main_loop] == []


def test_work_is_not_taken_for_a_wait(kernels):
    waiting = {Purpose.SPIN, Purpose.RETRY}
    assert [name for name, each in named(kernels, "work").items() if purposes(each) & waiting] == []


def test_a_swap_that_is_computed_anew_is_a_retry(kernels):
    assert all(purposes(each) == {Purpose.RETRY} for each in named(kernels, "retry").values())


def test_the_loop_around_a_wait_is_the_main_one(kernels):
    analysis = kernels["both_with_abort"]
    assert Study.of(analysis).main_loop.loop.depth == 1
    assert {each.purpose for each in analysis.loops.values() if each.loop.depth == 2} == {Purpose.SPIN}


def test_no_loop_that_waits_or_retries_is_to_be_unrolled(kernels):
    advice = {
        name: " ".join(finding.advice for finding in ranking.ranked(Study.of(analysis))).lower()
        for name, analysis in kernels.items()
        if not name.startswith("work")
    }
    assert [name for name, text in advice.items() if "unroll" in text or "in flight" in text] == []


def test_spin_delays_the_poll_of_a_flag():
    def cycles(*flags):
        found = run("timing", BUILDS["sm_90"](), "-f", "both_with_abort", "--json", "--warps", 1, *flags)
        return next(each["cycles"] for each in found.json["loops"] if each["depth"] == 1)

    assert cycles("--spin", 5000) >= cycles() + 5000
