"""The scheduler on made-up steps: sums by hand, and a second scheduler that ticks through every cycle."""

import random
from collections import Counter

import pytest

from sassview.analysis.timing import simulator
from sassview.analysis.timing.steps import Step

PLAIN = Step(0, 1, (), (), 0, (), (0, 0), (0, 0), None, 0, 0)
step = PLAIN._replace


def run(steps, warps=1, block=1):
    return simulator.run(steps, warps, block, 3)


def test_a_wait_is_booked_to_the_waiter_and_its_producer():
    found = run([step(stall=2, uses=(("a", 3),), sets=((6, 20),)), step(stall=3, waits=((6, 0),)), PLAIN])
    assert found.cycles == 24
    assert (found.stalled, found.waited, found.delayed) == ([2, 3, 1], [0, 18, 0], [0, 0, 0])
    assert (found.causes, found.banked) == ({(1, 0): 18}, [0, 0, 0])
    assert found.trace == [(0, 0, 0, 0, 0, 20, None), (1, 2, 20, 20, 20, 20, 0), (2, *[23] * 5, None)]


@pytest.mark.parametrize(("latency", "causes"), [(3, {}), (4, {}), (5, {(1, 0): 1})])
def test_a_result_that_comes_within_the_stall_count_is_not_waited_for(latency, causes):
    assert run([step(stall=4, sets=((0, latency),)), step(waits=((0, 0),))]).causes == pytest.approx(causes)


@pytest.mark.parametrize("allowed", [0, 1, 3, 4, 7])
def test_a_pipeline_hides_its_latency_behind_its_stages(allowed):
    assert run([step(sets=((0, 79),)), step(waits=((0, allowed),))]).cycles == 80 / (allowed + 1)


def test_a_long_loop_is_measured_only_once_its_pipeline_is_full():
    steps = [step(sets=((0, 7999),)), step(waits=((0, 2),)), *[PLAIN] * 1998]
    assert run(steps).cycles == pytest.approx((7999 + 1999) / 3)


def test_the_slowest_producer_is_blamed():
    steps = [step(sets=((0, 30),)), step(sets=((0, 5),)), step(sets=((1, 9),)), step(waits=((0, 0), (1, 0)))]
    assert run(steps).causes == {(3, 0): 27}


@pytest.mark.parametrize(
    ("backlog", "head_start", "issued", "started"),
    [(0, 0, 12, 12), (4, 0, 8, 12), (20, 0, 4, 12), (20, 2, 4, 10), (20, 16, 4, 6)],
)
def test_a_queue_lets_a_warp_go_on_before_its_pipe_is_free(backlog, head_start, issued, started):
    first = step(stall=4, uses=(("a", 12),))
    second = step(stall=50, uses=(("a", 5), ("b", 2)), backlog=backlog, head_start=head_start)
    found = run([first, second])
    assert found.trace[1] == (1, 4, 4, issued, started, started + 5, None)
    assert (found.cycles, found.delayed) == (issued + 50, [0, issued - 4])


@pytest.mark.parametrize(
    ("banks", "cycles"), [((3, 0), 3), ((0, 3), 3), ((2, 1), 2), ((1, 2), 2), ((1, 1), 1)]
)
def test_a_bank_delivers_one_register_a_cycle(banks, cycles):
    found = run([step(banks=(3, 3), reused_banks=banks)])
    assert (found.cycles, found.banked, found.delayed) == (cycles, [cycles - 1], [cycles - 1])


@pytest.mark.parametrize(
    ("warps", "block", "cycles"), [(1, 1, 42), (2, 2, 44), (3, 3, 46), (4, 2, 44), (6, 3, 46)]
)
def test_a_barrier_opens_after_the_last_warp_of_its_block(warps, block, cycles):
    # Each arrival takes the unit for two cycles, and the release comes 30 later.
    found = run([step(stall=10), step(uses=(("adu", 2),), barrier=30)], warps, block)
    assert found.cycles == pytest.approx(cycles, abs=0.3)
    assert set(found.causes) == {(0, 1)}
    assert found.waited == pytest.approx([found.causes[0, 1], 0])
    assert sum(found.stalled + found.waited + found.delayed) == pytest.approx(found.cycles)


def test_a_scoreboard_is_still_awaited_behind_a_barrier():
    found = run([step(sets=((0, 50),)), step(uses=(("adu", 2),), barrier=5), step(waits=((0, 0),))])
    assert (found.cycles, found.causes) == (51, {(2, 0): 48})


def test_a_warp_that_ran_is_traced_where_others_starve():
    assert [each.issued for each in run([PLAIN] * 3, 3).trace] == [0, 1, 2]


def ticking(steps, count, total):
    """The cycle of each issue. The warp that issued last is the last of the queue."""
    queue = [{"at": 0, "ready": 0, "clear": Counter()} for _ in range(count)]
    free, banks, times, now = Counter(), [0, 0], [], 0

    def can(warp):
        each = steps[warp["at"]]
        waits = [warp["clear"][number] for number, _ in each.waits]
        return max(0, warp["ready"], *waits, *(free[pipe] - each.backlog for pipe, _ in each.uses)) <= now

    while len(times) < total:
        at = next((at for at in (-1, *range(count)) if can(queue[at])), None)
        if at is not None:
            queue.append(warp := queue.pop(at))
            each = steps[warp["at"]]
            reads = each.reused_banks if at == -1 else each.banks
            while any(more and busy + more > now + 3 for busy, more in zip(banks, reads, strict=True)):
                now += 1
            banks = [max(busy, now) + more for busy, more in zip(banks, reads, strict=True)]
            start = max([now, *(free[pipe] for pipe, _ in each.uses)])
            for pipe, cycles in each.uses:
                free[pipe] = max(free[pipe], now) + cycles
            for number, latency in each.sets:
                warp["clear"][number] = max(warp["clear"][number], start + latency)
            warp.update(at=(warp["at"] + 1) % len(steps), ready=now + each.stall)
            times.append(now)
        now += 1
    return times


@pytest.mark.parametrize("seed", range(24))
def test_it_equals_a_scheduler_that_ticks(seed):
    dice, warps = random.Random(seed), 1 + seed % 4
    steps = [
        step(
            stall=dice.choice([1, 1, 2, 5]),
            waits=((dice.randrange(2), 0),) * (dice.random() < 0.3),
            uses=tuple((pipe, dice.randint(1, 4)) for pipe in dice.sample("abc", dice.randrange(3))),
            backlog=dice.choice([0, 1, 5]),
            sets=((dice.randrange(2), dice.randint(1, 15)),) * (dice.random() < 0.4),
            banks=(dice.randrange(4), dice.randrange(4)),
            reused_banks=(dice.randrange(4), dice.randrange(3)),
        )
        for _ in range(dice.randint(2, 5))
    ]
    # Twenty iterations warm up, and forty count.
    times, found = ticking(steps, warps, 60 * warps * len(steps)), run(steps, warps)
    assert found.cycles == (times[-1] - times[len(times) // 3 - 1]) / 40
    assert sum(found.stalled + found.waited + found.delayed) == pytest.approx(found.cycles)
    assert sum(found.causes.values()) == pytest.approx(sum(found.waited))
    assert [each.step for each in found.trace] == list(range(len(steps)))
    assert found.trace[0].ready == 0
