"""The counters of a barrier in shared memory."""

import random

import numpy as np
import pytest

from sassview.analysis.emulation import mbarriers
from sassview.sass.semantics.types import U64
from support.emulated import START, mbarrier, ran, state_of
from support.machine import held


def word(sm, expected, due, pending, parity):
    if sm < 90:
        return -expected % 2**30 + -pending % 2**31 * 2**32 + parity * 2**63
    return -expected % 2**20 * 2 + -due % 2**21 * 2**21 + -pending % 2**20 * 2**43 + parity * 2**63


@pytest.mark.parametrize("sm", [80, 89, 90, 100])
@pytest.mark.parametrize("drops", [False, True])
def test_a_phase_ends_when_neither_arrivals_nor_bytes_are_due(sm, drops):
    state, pick, ended = state_of(sm=sm), random.Random(sm), []
    state.observer.end_phase = ended.append
    counters = {at: [2**20 - 1, 0, 3, at // 8 % 2] for at in (0x500, 0x508, 0x528)}
    for at, each in counters.items():
        state.memory.write(np.array([at]), np.array([word(sm, *each)], np.uint64), U64)
    for _ in range(30):
        arrivals, found, ends = [], [], []
        for at in pick.choices(list(counters), k=4):
            expected, due, pending, parity = counters[at]
            count = pick.choice([0, min(1, pending), pending if not drops or pending < 9 else pending // 999])
            size = (
                pick.choice([0, 16, 2**20 - 1, 1 - 2**20, -1]) * pick.randint(0, 1) - due if sm >= 90 else 0
            )
            arrivals.append((at, count, size))
            found.append(word(sm, *counters[at]))
            counters[at] = [
                expected := expected - count if drops else expected,
                due + size,
                pending - count,
                parity,
            ]
            if counters[at][1:3] == [0, 0]:
                counters[at] = [expected, 0, expected, 1 - parity]
                ends.append(at)
        ended.clear()
        assert mbarriers.arrive(state, *np.array(arrivals).T, *[True] * drops).tolist() == found
        assert [list(mbarriers.counters(state, at)) for at in counters] == [
            each[:3] for each in counters.values()
        ]
        assert ended == ends


@pytest.mark.parametrize(
    ("arrive", "counters", "passes"),
    [
        ("NOP", (3, 0, 3), False),
        ("SYNCS.ARRIVE.TRANS64.A1T0 R8, [0x7f8], RZ", (3, 0, 3), True),
        ("@P6 SYNCS.ARRIVE.TRANS64 R8, [0x7f8], R5", (3, 5, 2), False),
        ("SYNCS.ARRIVE.TRANS64.A1TX R8, [0x7f8], R5", (3, -15, 0), False),
        ("@P6 SYNCS.ARRIVE.TRANS64.OPTOUT.A1T0 R8, [0x7f8], RZ", (2, 0, 2), False),
        ("ARRIVES.LDGSTSBAR.64 [0x7f8]", (3, 0, 3), True),
    ],
)
def test_a_test_passes_for_the_parity_of_a_phase_that_is_over(arrive, counters, passes):
    tests = (
        "SYNCS.PHASECHK.TRANS64 P0, [0x7f8], RZ; MOV R6, 0x80000000; SYNCS.PHASECHK.TRANS64 P1, [0x7f8], R6;"
    )
    found = ran(
        f"{START}{mbarrier(3)} MOV R5, 0x5; {arrive}; {tests} SEL R10, R5, RZ, P0; SEL R11, R5, RZ, P1",
        block=(3, 1, 1),
    )
    state = found.machine.state
    assert mbarriers.counters(state, 0x8F8) == counters
    assert (held(found, 10)[0], held(found, 11)[0]) == ((5, 0) if passes else (0, 5))
    assert (state.failed_at[0], state.polled, state.stalled) == (0x8F8 * passes, True, True)


def test_an_arrival_gives_the_word_that_it_found():
    found = ran(f"{START}{mbarrier(2)} SYNCS.ARRIVE.TRANS64.A1T0 R8, [0x7f8], RZ", block=(3, 1, 1))
    words = [low + 2**32 * high for low, high in zip(held(found, 8), held(found, 9), strict=True)]
    assert words[:3] == [word(90, 2, 0, 2, 0), word(90, 2, 0, 1, 0), word(90, 2, 0, 2, 1)]
