import random

import pytest

from sassview.analysis.flow import paths
from support.sass import analyse

CALLEE = "f:; @P0 RET.REL.NODEC R20 0x0; @P1 EXIT; RET.REL.NODEC R20 0x0"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"CALL.REL.NOINC `(f); EXIT; {CALLEE}", [[2], [], [3, 1], [4], [1]]),
        (f"NOP; @P0 CALL.REL.NOINC `(f); EXIT; {CALLEE}", [[2, 1], [], [3, 1], [4], [1]]),
        ("NOP; CALL.REL.NOINC `(f); EXIT; f:; NOP; NOP; RET.REL.NODEC R20 0x0", [[2], [], [1]]),
        ("@P0 EXIT; BRX R2 -0x20; EXIT; BRA 0x30", [[1], [1, 2], [], []]),
        ("BRX R2 -0x10; EXIT", [[1], []]),
    ],
)
def test_control_goes_into_a_callee_and_back_and_an_unknown_jump_anywhere(source, expected):
    found = analyse(source.replace("; ", "\n"))
    before = [[a for a, after in enumerate(expected) if b in after] for b in range(len(expected))]
    assert paths.through_calls(found.listing, found.flow) == (expected, before)


def test_bits_spread_as_by_repeating_every_edge():
    rng = random.Random(1)
    for _ in range(200):
        made, passed = ([rng.getrandbits(8) & rng.getrandbits(n) for _ in range(6)] for n in (6, 8))
        onward, expected = [rng.sample(range(6), rng.randint(0, 2)) for _ in range(6)], [0] * 6
        for block in [*range(6)] * 6:
            for other in onward[block]:
                expected[other] |= made[block] | expected[block] & passed[block]
        assert paths.spread(made, passed, onward, range(6)) == expected
