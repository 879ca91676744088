"""A multiprocessor of sm_90 has 4 schedulers, 64 warps, 32 blocks and 228 KiB of shared memory."""

import pytest

import sassview
from sassview.errors import SelectionError
from sassview.model.estimates import simulation, timing, timing_text
from sassview.model.estimates.simulation import WarpsFrom
from sassview.model.scenario import typed
from sassview.model.scenario.scenario import Assumptions
from support import build
from support.sass import study


@pytest.fixture(scope="module")
def plain():
    with sassview.open(build.nvcc("unjudged.cu", "-cubin", "-arch=sm_90")) as binary:
        yield binary.function("plain")


@pytest.mark.parametrize(
    ("launch", "warps", "source"),
    [
        ({}, 64 // 4, WarpsFrom.OCCUPANCY),
        ({"block": 32}, 32 // 4, WarpsFrom.OCCUPANCY),
        ({"block": 128, "dynamic_shared": 64 << 10}, 228 // 65, WarpsFrom.OCCUPANCY),
        ({"block": 128, "grid": 132}, 1, WarpsFrom.GRID),
        ({"block": 128, "grid": 133}, 2, WarpsFrom.GRID),
        ({"block": 128, "grid": 132, "gpu": "H100-PCIe"}, 2, WarpsFrom.GRID),  # it has 114
        ({"block": 128, "grid": "1000,1000"}, 16, WarpsFrom.OCCUPANCY),
        ({"gpu": "sm_86"}, 48 // 4, WarpsFrom.OCCUPANCY),
        ({"dynamic_shared": 228 << 10}, 1, WarpsFrom.NO_FIT),
    ],
)
def test_the_warps_of_a_scheduler_follow_from_the_launch(plain, launch, warps, source):
    assert simulation.resident(plain.study(typed.launch(**launch))) == (warps, source)


@pytest.mark.parametrize("given", [{"warps": "4"}, {"warps": 1.5}, {"latency": "slow"}])
def test_an_assumption_that_is_no_number_is_refused(plain, given):
    with pytest.raises(SelectionError, match="Give"):
        plain.timing(**given)


def test_typed_warps_win_over_the_launch(plain):
    found = plain.study(typed.launch(grid=1), Assumptions(warps=7))
    assert simulation.resident(found) == (7, WarpsFrom.TYPED)


def test_a_cards_size_is_called_assumed_unless_the_card_is_known(plain):
    for gpu, words in (("sm_90", "132 multiprocessors, assumed"), ("H200", "132 multiprocessors, as given")):
        found = timing.of_main_loop(plain.study(typed.launch(grid=1, block=128, gpu=gpu)))
        assert words in timing_text.assumptions(found)[0]


def loop(body, controls):
    return study(f".L_x_0:\n{body}\n@P0 BRA `(.L_x_0)\nEXIT", controls=controls)


def cycles(code, **assumptions):
    return timing.of_main_loop(code.assuming(**assumptions)).cycles


def test_a_lone_warp_pays_each_stall_count():
    short, long = (
        loop("FADD R0, R0, R1\nFADD R0, R0, R1", {0: {"stall": n}, 1: {"stall": n}}) for n in (5, 12)
    )
    assert cycles(long, warps=1) - cycles(short, warps=1) == pytest.approx(2 * (12 - 5), abs=0.5)


def test_a_load_that_is_awaited_costs_its_latency():
    code = loop("LDG.E R2, [R2.64]\nIADD3 R2, R2, 0x4, RZ\nSTS [RZ], R2", {0: {"write": 0}, 1: {"wait": [0]}})
    assert cycles(code, warps=1, latency=900) - cycles(code, warps=1, latency=400) == pytest.approx(
        500, abs=1
    )


def test_four_schedulers_share_one_wavefront_a_cycle():
    code = study(
        "S2R R0, SR_TID.X\nIMAD R0, R0, 0x80, RZ\nMOV R2, RZ\n.L_x_0:\nSTS [R0], R2\n"
        "IADD3 R2, R2, 0x1, RZ\nISETP.LT.AND P0, PT, R2, 0x8, PT\n@P0 BRA `(.L_x_0)\nEXIT",
        controls={},
    )
    found = timing.of_main_loop(code.assuming(warps=4))
    assert (found.cycles, found.limited_by) == (pytest.approx(4 * 4 * 32, rel=0.03), "lsu")
