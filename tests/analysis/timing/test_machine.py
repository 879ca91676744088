"""How a card changes its family's figures."""

import pytest

from sassview.analysis.timing import machine
from sassview.analysis.timing.machine import Figures, Machine
from sassview.binary import products
from sassview.binary.architecture import Architecture
from sassview.binary.products import Product
from sassview.errors import SelectionError

FIGURES = {name: Figures("", 7, peak=5) for name in ("mma", "fp64", "dmma", "fp32")}
FIGURES["wgmma"] = Figures("", 64)
HMMA, HGMMA = "HMMA.16816.F32", "HGMMA.64x64x16.F32"


def card(sm=90, **traits):
    return Product("X", Architecture(sm), **traits)


@pytest.mark.parametrize(
    ("mnemonic", "traits", "expected"),
    [
        (HMMA, {}, (7, 5)),
        (HMMA, {"tensor_slowdown": 3}, (15, 15)),
        (HMMA, {"half_rate_fp32_sums": True}, (10, 10)),
        (HMMA, {"half_rate_fp32_sums": True, "tensor_slowdown": 3}, (30, 30)),
        ("HMMA.16816.F16", {"half_rate_fp32_sums": True}, (7, 5)),
        (HMMA, {"tensor_cores": False}, None),
        (HGMMA, {"tensor_slowdown": 3}, (192, 192)),
        ("DADD", {}, (7, 5)),
        ("DADD", {"fp64_cycles": 11}, (11, 5)),
        ("DMMA.884", {"fp64_cycles": 11}, (88, 5)),
        ("FADD", {"fp64_cycles": 11, "tensor_cores": False, "tensor_slowdown": 3}, (7, 5)),
        ("LDS", {}, None),
        ("FROB", {}, None),
    ],
)
def test_cycles_and_peak_on_a_card(mnemonic, traits, expected):
    found = Machine(90, FIGURES, card(**traits)).figures_of(mnemonic)
    assert (found and (found.cycles, found.peak)) == expected


def test_without_a_card_the_figures_are_the_familys():
    gpu = Machine(90, FIGURES, None)
    assert (gpu.name, gpu.figures_of(HGMMA), gpu.calibrated) == ("sm_90", ("", 64, 0, 0, 0, ()), True)


def test_only_a_full_h100_is_calibrated():
    assert [machine.of(sm).calibrated for sm in (89, 90, 100)] == [False, True, False]
    assert not machine.of(90, card(fp64_cycles=64)).calibrated


def test_a_card_of_another_architecture_gives_way_to_the_default():
    assert machine.of(89, card(89)).name == "sm_89 (X)"
    assert machine.of(89, card(86)).product == machine.of(89, card(90)).product == products.default(89)


def test_a_family_has_its_own_figures_and_else_those_of_its_like():
    gpu = machine.of(80)
    assert gpu.latencies == (38, 262, 466)  # Luo et al.
    assert (gpu.figures["imad"].pipes, gpu.figures["alu"].pipes) == (("fma",), ("alu",))
    assert gpu.figures["exp2"] == machine.of(90).figures["mufu"]
    assert machine.of(103).figures["exp2"] != machine.of(103).figures["mufu"]


def test_an_old_gpu_has_no_model():
    with pytest.raises(SelectionError, match="sm_61"):
        machine.of(61)


def test_another_card_is_named_only_if_it_has_another_rate():
    gpu = machine.of(89)
    assert machine.of(89, machine.other_card(gpu, ["FADD", HMMA])).figures_of(HMMA) != gpu.figures_of(HMMA)
    assert machine.other_card(gpu, ["FADD", "DADD"]) is None
    assert machine.other_card(machine.of(75), [HMMA]).tensor_cores
