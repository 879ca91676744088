"""The clocks against sets of what each warp has learnt."""

import random

import numpy as np
import pytest

from sassview.analysis.hazards import clocks, records
from sassview.analysis.hazards.clocks import Clocks
from sassview.analysis.hazards.records import Events
from support.emulated import state_of


def second_wave(blocks):
    """Three clusters, of blocks with three warps."""
    state = state_of(grid=(9 * blocks, 1, 1), block=(96, 1, 1), cluster=(blocks, 1, 1), wave=3 * blocks)
    state.begin(range(3 * blocks, 6 * blocks))
    own = Clocks(state, events := Events())
    own.begin()
    return state, events, own


@pytest.mark.parametrize("blocks", [1, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_an_access_is_covered_if_a_chain_of_barriers_and_a_fence_leads_from_it(blocks, seed):
    (state, events, own), pick, count, size = second_wave(blocks), random.Random(seed), 9 * blocks, 3 * blocks
    made, known, held, found = [set() for _ in range(count)], [set() for _ in range(count)], {}, []

    def stamped(warp):
        return known[warp] | {(clocks.KNOWN, each) for each in made[warp]}

    for step in range(150):
        warps = np.array(sorted(pick.sample(range(count), pick.choice([1, 2, 3, count]))))
        cluster, barrier = int(warps[0]) // size, pick.choice([0, 1, 16])
        near, at, span = (
            warps[warps // size == cluster],
            8 * pick.randrange(2) + 16 * cluster,
            size if barrier == 16 else 3,
        )
        match pick.choice(
            ["access", "access", "arrive", "depart", "fence", "signal", "deliver", "phase", "pass"]
        ):
            case "access":
                found.append(
                    events.new(0)
                    + int(state.ids[32 * warps[0] + pick.randrange(32)])
                    + pick.choice([0, records.STRONG])
                )
                made[warps[0]].add(found[-1])
            case "arrive":
                own.arrive(warps, barrier)
                for warp in warps:
                    held.setdefault((barrier, warp // span), set()).update(stamped(warp))
            case "depart":
                own.depart(warps, barrier)
                for warp in warps:
                    known[warp] |= held.get((barrier, warp // span), set())
            case "fence":
                own.fence(warps, *(planes := pick.sample([1, 2, 3], 2)))
                for warp in warps:
                    known[warp] |= {
                        (plane, each) for old, each in stamped(warp) if not old for plane in planes
                    }
            case "signal":
                own.arrive_at_mbarrier(near, at)
                held.setdefault(at, set()).update(*map(stamped, near))
            case "deliver":
                slot = own.slot(step)
                found.append(
                    events.new(0) + records.BY_SLOT + int(state.ids[32 * warps[0]]) // 1024 * 1024 + slot
                )
                own.deliver(slot, at)
                held.setdefault(at, set()).add((clocks.KNOWN, found[-1]))
            case "phase":
                own.end_phase(at)
                held["over", at] = set(held.get(at, ()))
            case "pass":
                own.pass_mbarrier(near, at)
                for warp in near:
                    known[warp] |= held.get(("over", at), set())
        for warp, plane in (
            [(warp, plane) for warp in range(count) for plane in range(4)] if step % 25 == 24 else ()
        ):
            threads, some = np.full(len(found), 32 * warp + step % 32), np.array(found, np.int64)
            assert own.cover(some, threads, plane).tolist() == [
                (plane, each) in known[warp] for each in found
            ]
            assert not own.cover(some & ~records.WAY | records.PENDING, threads, plane).any()


def test_slots_are_reused_after_512():
    _, _, own = second_wave(1)
    assert [own.slot(key) for key in [*range(514), 7]] == [*range(512), 0, 1, 7]
    assert own.of_warps.shape == (9, 4, 3 + 512)


@pytest.mark.parametrize(
    ("other", "way", "times", "met"),
    [
        (101, 0, (6, 6), True),
        (127, records.STRONG, (9, 7), True),
        (122, 0, (6, 6), True),
        (96, 0, (5, 6), False),
        (96, 0, (6, 5), False),
        (96, 0, (4, 6), False),
        (96, 0, (6, 4), False),
        (101, records.PENDING, (6, 6), False),
        (101, records.BY_SLOT, (6, 6), False),
        (132, 0, (6, 6), False),
        (133, 0, (6, 6), False),
        (4, 0, (6, 6), False),
    ],
)
def test_two_lanes_of_a_warp_have_met_if_both_have_synchronised_since(other, way, times, met):
    state, _, own = second_wave(1)
    own.met[[100, other]] = times
    assert own.have_met(np.array([5 * 2**36 + way + state.ids[other]]), np.array([100])).tolist() == [met]
