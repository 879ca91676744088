"""Findings that would be untrue, or whose advice could not help."""

import pytest

import sassview
from sassview.model.estimates import occupancy
from sassview.model.findings import ranking
from sassview.model.scenario import typed
from support import build, sass


@pytest.fixture(scope="module", params=["sm_90", "sm_100"])
def kernels(request):
    with sassview.open(build.nvcc("unjudged.cu", "-cubin", f"-arch={request.param}")) as binary:
        yield {each.name: each.study() for each in binary.functions()}


def findings(study):
    return {each.id: each for each in ranking.ranked(study)}


@pytest.mark.parametrize("name", ["doubles_tanh", "doubles_cbrt", "doubles_from_floats", "double_sines"])
def test_a_kernel_of_doubles_widens_no_floats(kernels, name):
    assert "stray-fp64" not in findings(kernels[name])


@pytest.mark.parametrize("name", ["stray_in_a_loop", "stray_after_floats", "stray_in_a_test"])
def test_a_float_that_goes_through_a_double_is_found(kernels, name):
    assert "stray-fp64" in findings(kernels[name])


def test_the_reduction_of_large_angles_gets_no_advice(kernels):
    assert kernels["one_sine"].analysis.loops
    assert kernels["one_sine"].main_loop is None
    for name in ("one_sine", "double_sines"):
        assert not findings(kernels[name]).keys() & {"local-array-in-loop", "early-wait"}


def test_a_loop_with_barriers_is_not_told_to_unroll(kernels):
    advice = " ".join(each.advice for each in findings(kernels["behind_a_barrier"]).values())
    assert "next iteration's values" in advice
    assert "nroll" not in advice


def test_what_runs_once_before_the_loop_is_left_alone(kernels):
    assert not findings(kernels["set_up_once"]).keys() & {"scalar-loads", "slow-division"}


def test_a_step_of_occupancy_follows_the_launch():
    with sassview.open(build.nvcc("advice.cu", "-cubin", "-arch=sm_90a", "-lineinfo")) as binary:
        kernel = binary.function("step")
        usual = findings(kernel.study())["occupancy-step"]
        assert (usual.cycles, usual.outside) == (None, False)
        for launch in ({"block": (32, 1, 1)}, {"dynamic_shared": 112 * 1024}):
            assert "occupancy-step" not in findings(kernel.study(typed.launch(**launch)))


def test_saturated_tensor_cores_need_no_more_warps():
    with sassview.open(build.nvcc("rates.cu", "-cubin", "-arch=sm_89")) as binary:
        kernel = binary.function("floats_16816")
        assert kernel.registers - occupancy.of(kernel.section).registers_for_next <= 4
        assert "occupancy-step" not in findings(kernel.study())


@pytest.mark.parametrize(
    ("use", "advised"), [("CALL.REL.NOINC R4 `(f)", False), ("BRX R4 -0x40", False), ("STS [R0], R4", True)]
)
def test_the_compilers_own_tables_of_code_get_no_advice(use, advised):
    source = f"S2R R0, SR_TID.X\nIMAD.SHL.U32 R0, R0, 0x8, RZ\nLDC.64 R4, c[0x2][R0]\n{use}\nEXIT"
    assert ("divergent-constant" in findings(sass.study(source))) == advised
