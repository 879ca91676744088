"""How a launch is cut into waves, and how it ends."""

import pytest

from sassview.analysis.emulation import run
from support.emulated import START, mbarrier, phase, ran, setup_of

WAIT_FOR_LAST = (
    "ISETP.EQ.AND P0, PT, R7, 0x2, PT; @P0 STG.E [R2.64], R7; .L_x_0:; LDG.E.STRONG.GPU R5, [R2.64];"
    "ISETP.EQ.AND P1, PT, R5, RZ, PT; @P1 BRA `(.L_x_0)"
)


@pytest.mark.parametrize(
    ("source", "launch", "wave"),
    [
        ("", {}, 170),
        ("", {"grid": (7, 1, 1)}, 7),
        ("", {"cluster": (4, 1, 1)}, 168),
        ("", {"shared": 0, "stack": 0}, 170),
        ("EXIT; HMMA.16816.F32 R0, R4, R8, R0", {}, 21),
        ("", {"shared": 200_000, "stack": 1024}, 112),
        ("", {"shared": 0, "stack": 2**17, "cluster": (4, 1, 1)}, 4),
        ("", {"shared": 2**19, "stack": 0}, 64),
    ],
)
def test_a_wave_has_16384_threads_or_fewer_for_products_and_fits_32_mib(source, launch, wave):
    setup = setup_of(source, **{"grid": (1000, 1, 1), "block": (90, 1, 1)} | launch)
    assert run.run(setup, last_block=0).machine.state.blocks == range(wave)


@pytest.mark.parametrize(
    ("last", "shares", "blocks"),
    [
        (None, [0, 0.375, 0.75], range(6, 8)),
        (2, [0], range(3)),
        (3, [0, 0.375], range(3, 6)),
        (5, [0, 0.375], range(3, 6)),
    ],
)
def test_a_run_ends_with_the_wave_of_the_last_block(last, shares, blocks):
    told = []
    found = run.run(setup_of(grid=(8, 1, 1)), progress=told.append, last_block=last, wave=3)
    assert (found.finished, told, found.machine.state.blocks, found.machine.executed) == (
        True,
        shares,
        blocks,
        2 * blocks.stop,
    )


@pytest.mark.parametrize(("most", "finished", "executed"), [(3, False, 4), (4, False, 4), (5, True, 6)])
def test_a_given_limit_counts_instructions_of_warps(most, finished, executed):
    found = ran("NOP; NOP", most=most)
    assert (found.finished, found.machine.executed) == (finished, executed)


def test_the_limit_names_the_first_thread_that_runs():
    found = ran(START + "ISETP.LT.AND P0, PT, R0, 0x5, PT; @P0 EXIT; .L_x_0:; BRA `(.L_x_0)", most=100)
    assert "after 100 instructions of warps. Thread 5 of block 0 is at 0070." in found.problem


@pytest.mark.parametrize(
    ("rows", "most", "finished", "moment"),
    [(100, None, True, 505), (250, None, False, 192), (250, 9999, True, 1255)],
)
def test_without_a_limit_each_wave_has_one_that_is_looked_at_every_64_steps(
    monkeypatch, rows, most, finished, moment
):
    monkeypatch.setattr(run, "STEPS_PER_WAVE", 128)
    found = ran("NOP;" * rows, most=most, grid=(5, 1, 1), wave=1)
    assert (found.finished, found.machine.state.moment) == (finished, moment)


@pytest.mark.parametrize(
    ("source", "blocks", "resident", "finished", "wave"),
    [
        (WAIT_FOR_LAST, 3, 192, True, 3),
        (WAIT_FOR_LAST, 3, 193, True, 3),
        (WAIT_FOR_LAST, 3, 191, False, 1),
        (WAIT_FOR_LAST, 2, 999, False, 2),
        (mbarrier(1) + phase(), 3, 999, False, 1),
        ("BAR.SYNC 0x1, 0x60", 3, 999, False, 1),
    ],
)
def test_blocks_that_poll_for_later_ones_run_again_with_all_if_a_gpu_could_hold_them(
    monkeypatch, source, blocks, resident, finished, wave
):
    monkeypatch.setattr(run, "_MOST_RESIDENT", resident)
    found = ran(START + source, grid=(blocks, 1, 1), wave=1)
    assert (found.finished, found.machine.state.wave) == (finished, wave)
