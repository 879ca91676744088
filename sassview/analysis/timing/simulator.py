"""One warp scheduler, whose warps all run the same loop. The other three are taken to do the same.

It issues one instruction a cycle: from the warp that issued last if that can, and else from the one that has
waited longest. A warp can issue once its stall count has run out, its scoreboards are clear, and its pipe or
that pipe's queue has room. Then the register banks must deliver its operands.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from sassview.analysis.timing.steps import Step
from sassview.toolchain.cancel import checkpoint, paced

_ISSUES = 6000  # that are measured, if that is at least the fewest iterations
_FEWEST_ITERATIONS, _MOST_ITERATIONS = 2, 40
_REMEMBERED = 64  # producers on one scoreboard


class Event(NamedTuple):
    """One instruction in the traced iteration. Times count from that iteration's start."""

    step: int
    ready: float  # when its stall count had run out
    cleared: float  # when its scoreboards were clear too, or its barrier had opened
    issued: float
    started: float  # in its pipe
    done: float
    producer: int | None  # the step whose scoreboard it waited for


@dataclass(frozen=True)
class Run:
    """Means for one iteration of one warp, by step. `stalled`, `waited` and `delayed` add up to `cycles`."""

    cycles: float
    stalled: list[float]  # the issue and the stall count
    waited: list[float]  # for a scoreboard or a barrier
    delayed: list[float]  # by a pipe, the banks or other warps
    banked: list[float]  # the cycles that the scheduler lost to the register banks
    causes: dict[tuple[int, int], float]  # `waited`, by the step and its producer
    trace: list[Event]


class _Warp:
    __slots__ = ("cleared", "iterations", "outstanding", "producer", "ready", "step")

    def __init__(self) -> None:
        self.step = self.iterations = 0
        self.ready = self.cleared = 0.0
        self.producer: int | None = None
        self.outstanding: list[list[tuple[float, int]]] = [[] for _ in range(7)]


def run(
    steps: Sequence[Step],
    count: int,
    block_warps: int,
    window: float,
    traced_warp: int = 0,
    issues: int = _ISSUES,
) -> Run:
    """`block_warps` of the `count` warps meet at a barrier. Operands must be read within `window` cycles."""
    length, warps = len(steps), [_Warp() for _ in range(count)]
    iterations = max(_FEWEST_ITERATIONS, min(_MOST_ITERATIONS, issues // (length * count)))
    # A pipeline of copies fills only after as many iterations as it has stages.
    depth = max((allowed for step in steps for _, allowed in step.waits), default=0)
    warm = length * count * max(1 + min(depth, 6), iterations // 2)
    stalled, waited, delayed, banked = ([0.0] * length for _ in range(4))
    causes, free = defaultdict[tuple[int, int], float](float), defaultdict[str, float](float)
    blocks = {warp: warps[at - at % block_warps :][:block_warps] for at, warp in enumerate(warps)}
    order, traced, events = list(warps), warps[traced_warp], list[Event]()
    now = start = even = odd = 0.0
    last = order[-1]
    for issue in range(warm + length * count * iterations):
        if issue == warm:
            start = now
        if not issue & 0x1FF:
            checkpoint()
        best, when = last, inf
        for warp in (last, *order) if count > 1 else order:
            time = warp.cleared if warp.cleared > now else now
            if time < when:
                step = steps[warp.step]
                for pipe, _ in step.uses:
                    if free[pipe] - step.backlog > time:
                        time = free[pipe] - step.backlog
                if time < when:
                    best, when = warp, time
                    if time == now:
                        break
        at, step = best.step, steps[best.step]
        evens, odds = step.reused_banks if best is last else step.banks
        unbanked = when  # the scheduler does not foresee a conflict, and all warps wait for it
        if evens and even + evens - window > when:
            when = even + evens - window
        if odds and odd + odds - window > when:
            when = odd + odds - window
        even, odd = (even if even > when else when) + evens, (odd if odd > when else when) + odds
        began = when
        for pipe, cycles in step.uses:
            taken = free[pipe] if free[pipe] > when else when
            free[pipe] = taken + cycles
            if taken > began:
                began = taken
        if step.head_start:
            began -= min(step.head_start, 0.75 * (began - when))
        done = began + (step.uses[0][1] if step.uses else 0)
        for number, latency in step.sets:
            done = max(done, began + latency)
            best.outstanding[number].append((began + latency, at))
            del best.outstanding[number][:-_REMEMBERED]
        if issue >= warm:
            stalled[at] += step.stall
            delayed[at] += when - best.cleared
            banked[at] += when - unbanked
            if best.producer is not None:
                waited[at] += best.cleared - best.ready
                causes[at, best.producer] += best.cleared - best.ready
        if best is traced:
            events.append(Event(at, best.ready, best.cleared, when, began, done, best.producer))
        best.step = at + 1 if at + 1 < length else 0
        best.iterations += not best.step
        best.ready = best.cleared = when + step.stall
        best.producer = None
        if step.barrier is not None:
            best.cleared = inf
            if all(other.cleared == inf for other in blocks[best]):
                for other in blocks[best]:
                    other.cleared, other.producer = max(other.ready, free[step.uses[0][0]] + step.barrier), at
                    _await(other, steps[other.step])
        elif steps[best.step].waits:
            _await(best, steps[best.step])
        if best is not last:
            order.remove(best)
            order.append(best)
        now, last = when + step.issue, best
    if not traced.iterations:  # where a pipe is saturated, the scheduler may stay with other warps throughout
        return run(
            steps, count, block_warps, window, max(range(count), key=lambda at: warps[at].iterations), issues
        )
    cycles = (now - start) / iterations
    # The warps' clocks are cut at the window's edges in different places, so the parts are scaled to the
    # whole.
    scale = cycles / (sum(stalled) + sum(waited) + sum(delayed))
    return Run(
        cycles,
        stalled=[scale * each for each in stalled],
        waited=[scale * each for each in waited],
        delayed=[scale * each for each in delayed],
        banked=[each / iterations for each in banked],
        causes={key: scale * each for key, each in causes.items()},
        trace=_last_iteration(events, length),
    )


def _await(warp: _Warp, step: Step) -> None:
    for number, allowed in step.waits:
        outstanding = warp.outstanding[number]
        if len(outstanding) > allowed:
            time, producer = max(outstanding[: len(outstanding) - allowed])
            del outstanding[: len(outstanding) - allowed]
            if time > warp.cleared:
                warp.cleared, warp.producer = time, producer


def _last_iteration(events: list[Event], length: int) -> list[Event]:
    whole = events[: len(events) - len(events) % length][-length:]
    origin = whole[0].ready if whole else 0
    return [
        Event(
            step, ready - origin, cleared - origin, issued - origin, started - origin, done - origin, producer
        )
        for step, ready, cleared, issued, started, done, producer in paced(whole)
    ]
