"""The steps on live sets, against plain liveness under each value of two predicates."""

import itertools
import random

import pytest

from sassview.analysis.registers import guarded_liveness as live
from sassview.sass.instruction import ALWAYS, NEVER

P0, P1 = 1 << 256, 1 << 257
IF_P0, UNLESS_P0, IF_P1, UNLESS_P1 = GUARDS = range(512, 516)
WORLDS = list(itertools.product((IF_P0, UNLESS_P0), (IF_P1, UNLESS_P1)))


def needed(demand, world):
    return demand[0] | demand[1].get(world[0], 0) | demand[1].get(world[1], 0)


def drawn(dice):
    guards = dice.sample(GUARDS, dice.randrange(4))
    return dice.getrandbits(8), {each: dice.randrange(1, 256) for each in guards}


def test_union_total_and_assuming_hold_in_every_world():
    dice = random.Random(0)
    for _ in range(200):
        first, second, guard, tracked = drawn(dice), drawn(dice), dice.choice(GUARDS), dice.getrandbits(8)
        anywhere = 0
        for world in WORLDS:
            anywhere |= needed(first, world)
            assert needed(live.union(first, second), world) == needed(first, world) | needed(second, world)
            kept = first if guard in world else (first[0] & ~tracked, first[1])
            assert needed(live.assuming(first, guard, tracked), world) == needed(kept, world)
        assert live.total(first) == anywhere
    assert (live.total(live.NOTHING), live.assuming((1, {}), IF_P0, 2)) == (0, (1, {}))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (4, (3, {IF_P0: 6, UNLESS_P1: 8})),
        (P0, (7, {UNLESS_P1: 8})),
        (P1, (11, {IF_P0: 6})),
        (P0 | P1, (15, {})),
    ],
)
def test_a_written_predicate_no_longer_guards(written, expected):
    assert live.forgetting((3, {IF_P0: 6, UNLESS_P1: 8}), written) == expected


@pytest.mark.parametrize(
    ("after", "guard", "reads", "writes", "before"),
    [
        ((3, {IF_P0: 4}), NEVER, 10, 5, (11, {IF_P0: 4})),
        ((7, {IF_P0: 9, IF_P1: 2}), ALWAYS, 6, 3, (6, {IF_P0: 8})),
        ((3, {}), IF_P0, P0, 1, (2 | P0, {UNLESS_P0: 1})),
        ((3, {}), UNLESS_P1, P1, 1, (2 | P1, {IF_P1: 1})),
        ((0, {IF_P0: 3}), IF_P0, P0, 1, (P0, {IF_P0: 2})),
        ((0, {IF_P1: 3}), IF_P0, P0, 5, (P0, {IF_P1: 2, UNLESS_P0: 1})),
        ((1, {IF_P0: 1}), IF_P1, P1, 1, (P1, {UNLESS_P1: 1})),
        ((16, {}), IF_P0, P0 | P1 | 17, 0, (P0 | 16, {IF_P0: P1 | 1})),  # bit 4 is not tracked
        ((0, {IF_P0: 2}), ALWAYS, 0, P0, (2, {})),
    ],
)
def test_the_live_set_before_an_instruction(after, guard, reads, writes, before):
    assert live.before(after, guard, reads, writes, 15 | P0 | P1) == before
