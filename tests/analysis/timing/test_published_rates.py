"""The table's rates against those that NVIDIA publishes."""

import functools

import pytest

import sassview
from sassview.analysis.timing import machine
from sassview.binary import products
from support import build
from support.cli import run

WARPS, COPIES, SCHEDULERS = 8, 8, 4


def cubin(sm):
    return build.nvcc("rates.cu", "-cubin", f"-arch=sm_{sm}")


@functools.cache
def per_clock(sm, kernel, gpu=None):
    """The instructions of warps that a multiprocessor completes in a cycle."""
    with sassview.open(cubin(sm)) as binary:
        [loop] = binary.function(kernel).timing(warps=WARPS, gpu=gpu)
    return WARPS * COPIES * SCHEDULERS / loop.cycles


@pytest.mark.parametrize(
    ("sm", "kernel", "gpu", "results"),
    [
        (75, "doubles", None, 2),
        (89, "doubles", "sm_80", 32),
        (89, "doubles", None, 2),
        (103, "doubles", "sm_100", 64),
        (103, "doubles", None, 2),
        (103, "doubles", "sm_107", 32),
        (103, "doubles", "sm_110", 2),
        (75, "shuffles", None, 16),
        (89, "shuffles", None, 32),
        (89, "exponentials", None, 16),
        (103, "exponentials", None, 32),
    ],
)
def test_results_for_each_clock_are_those_of_the_guides(sm, kernel, gpu, results):
    assert 32 * per_clock(sm, kernel, gpu) == pytest.approx(results, rel=0.08)


@pytest.mark.parametrize(
    ("sm", "kernel", "shape", "gpu", "teraflops"),
    [
        (89, "floats_16816", 16 * 8 * 16, None, 165.2),
        (89, "halves_16816", 16 * 8 * 16, None, 330.3),
        (89, "tf32_1688", 16 * 8 * 8, "RTX4090", 82.6),
        (89, "fp8_16832", 16 * 8 * 32, "rtx 4090", 330.3),
        (89, "bytes_16832", 16 * 8 * 32, None, 660.6),
        (89, "bytes_8816", 8 * 8 * 16, None, 660.6),
        (89, "floats_16816", 16 * 8 * 16, "L4", 121),
        (89, "floats_16816", 16 * 8 * 16, "L40", 181),
        (89, "floats_16816", 16 * 8 * 16, "L40S", 362),
        (89, "floats_16816", 16 * 8 * 16, "A100", 312),
        (89, "floats_16816", 16 * 8 * 16, "RTX A6000", 154.8),
        (89, "floats_16816", 16 * 8 * 16, "RTX 3090", 71),
        (89, "floats_16816", 16 * 8 * 16, "RTX 5090", 209.5),
        (89, "floats_16816", 16 * 8 * 16, "RTX PRO 6000", 503.8),
        (89, "bytes_16832", 16 * 8 * 32, "Jetson AGX Orin", 85),
        (75, "floats_1688", 16 * 8 * 8, "T4", 65),
        (75, "floats_1688", 16 * 8 * 8, None, 53.8),
        (75, "bytes_8816", 8 * 8 * 16, "T4", 130),
    ],
)
def test_products_reach_the_peak_of_the_datasheet(sm, kernel, shape, gpu, teraflops):
    card = products.choose(gpu)[1] if gpu else products.default(sm)
    reached = 2 * shape * per_clock(sm, kernel, gpu) * card.sms * card.boost_mhz / 1e6
    assert reached == pytest.approx(teraflops, rel=0.07)


@pytest.mark.parametrize(
    ("mnemonic", "cycles"),
    [
        ("HMMA.SP.16832.F32", 32),
        ("HMMA.SP.16816.F32", 16),
        ("HMMA.SP.16816.F32.TF32", 32),
        ("HMMA.SP.1688.F32.TF32", 16),
        ("IMMA.16832.S4.S4", 8),
        ("IMMA.SP.16864.S8.S8", 16),
        ("BMMA.88128.XOR.POPC", 4),
        ("QMMA.16816.F16.E4M3.E4M3", 8),
        ("QMMA.SF.16832.F32.E4M3.E4M3.E8", 16),
        ("OMMA.SF.16864.F32.E2M1.E2M1.E8", 16),
    ],
)
def test_a_product_on_a_geforce_takes_time_by_its_bits(mnemonic, cycles):
    assert machine.of(120).figures_of(mnemonic).cycles == cycles


def test_the_card_is_named_only_where_it_matters():
    def timed(kernel, *flags):
        found = run("timing", cubin(89), "-f", kernel, "--json", *flags).json
        return found["product"], " ".join(found["loops"][0]["assumptions"])

    product, assumed = timed("floats_16816")
    assert product == "GeForce RTX 4090"
    assert "those of the GeForce RTX 4090. Other sm_89 cards" in assumed
    assert "rates are" not in timed("shuffles")[1]
    assert timed("floats_16816", "--gpu", "l4")[0] == "L4"


def test_a_card_without_tensor_cores_gives_only_a_lower_bound():
    found = run("timing", cubin(75), "-f", "floats_1688", "--gpu", "GTX 1660", "--json").json
    assert found["loops"][0]["lower_bound"]


def test_a_saturated_pipe_still_has_a_timeline():
    [loop] = run("timing", cubin(89), "-f", "floats_16816", "--timeline", "--json").json["loops"]
    assert len(loop["timeline"]) == loop["instructions"]
