import pytest

import sassview
from sassview.model.estimates import cycle_bounds, timing
from sassview.model.scenario.scenario import Assumptions
from support import build
from support.cli import run

ROOMY = 10**6
FOUR = Assumptions(warps=4)


@pytest.fixture(scope="module")
def cubin():
    return build.nvcc("unjudged.cu", "-cubin", "-arch=sm_90")


@pytest.fixture(scope="module")
def kernels(cubin):
    with sassview.open(cubin) as binary:
        yield {each.name: each.study(assumptions=FOUR) for each in binary.functions()}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("nested", "has a loop in it"),
        ("sometimes_calls", "makes a call"),
        ("calls_a_pointer", "cannot be seen"),
        ("sometimes_fences", "MEMBAR"),
        ("waits", "has a wait in it"),
    ],
)
def test_a_lower_bound_never_passes(cubin, kernels, name, words):
    cycles, reason = cycle_bounds.longest_iteration(kernels[name], ROOMY)
    assert cycles is None
    assert words in reason
    assert run("check", cubin, "-f", name, "--max-loop-cycles", ROOMY).status != 0


@pytest.mark.parametrize("name", ["plain", "divides", "sines", "double_sines", "gathers", "prints"])
def test_a_loop_that_has_a_bound_passes_a_roomy_limit(kernels, name):
    assert cycle_bounds.longest_iteration(kernels[name], ROOMY).cycles > 0


def test_a_pointer_is_told_from_printf_in_relocatable_code_too():
    with sassview.open(build.nvcc("unjudged.cu", "-cubin", "-rdc=true", "-arch=sm_90")) as binary:
        pointer, prints = (
            cycle_bounds.longest_iteration(binary.function(name).study(assumptions=FOUR), ROOMY)
            for name in ("calls_a_pointer", "prints")
        )
    assert pointer.cycles is None
    assert prints.cycles > 0


def test_a_lower_bound_that_is_over_the_limit_is_a_figure(kernels):
    assert cycle_bounds.longest_iteration(kernels["nested"], 1).cycles > 1


def test_an_unknown_address_may_cost_a_conflict_of_32_ways(kernels):
    worst = 4 * 4 * 32  # schedulers, warps and wavefronts, of which the unit serves one in a cycle
    cycles, reason = cycle_bounds.longest_iteration(kernels["gathers"], worst - 20)
    assert cycles is None
    assert "by the addresses at" in reason
    assert cycle_bounds.longest_iteration(kernels["gathers"], worst + 20).cycles


def test_the_path_of_a_sine_is_that_of_a_small_angle(kernels):
    found = timing.of_main_loop(kernels["sines"])
    code = kernels["sines"].listing.instructions
    assert not any("WIDE" in code[step.row].modifiers for step in found.estimate.steps)
    assert any(code[step.row].opcode == "FFMA" for step in found.estimate.steps)
