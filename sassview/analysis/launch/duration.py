"""A launch's time, from its work.

The blocks of the busiest multiprocessor are simulated, a full wave and then the tail. That time is joined
with the bounds of DRAM, of L2, of atomics and of starting blocks. Within the first wave all blocks are in
the same phase, so each phase meets those bounds by itself. Later they drift apart, and only the sums count.
"""

import heapq
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from sassview.analysis.launch import traffic
from sassview.analysis.launch.cycles import SCHEDULERS, Cycles
from sassview.analysis.launch.hardware import Hardware
from sassview.analysis.launch.shape import Shape
from sassview.analysis.launch.traffic import Traffic
from sassview.analysis.launch.work import Work
from sassview.analysis.timing.steps import DISPATCH

BUSY = 0.6  # the share of its peak from which Nsight Compute calls a unit the limit
_TAIL_MATTERS, _LEAST_EXPOSED = 6, 0.2  # waves; of the time, that is taken to be open to longer latencies


class Limit(StrEnum):
    """What keeps a launch from being quicker."""

    DRAM = auto()
    L2 = auto()
    L1 = auto()  # shared memory too
    COMPUTE = auto()
    ATOMICS = auto()
    LATENCY = auto()
    GRID = auto()  # too few blocks or warps
    OVERHEAD = auto()


UNITS = Limit.DRAM, Limit.L2, Limit.L1, Limit.COMPUTE


@dataclass(frozen=True)
class Duration:
    """`busy` has shares of a peak over the whole launch: of UNITS, each pipe, and the multiprocessors."""

    seconds: float
    warm_seconds: float  # if the caches held what they can from an equal launch just before
    fixed_seconds: float  # of starting it, or of starting its blocks where that takes longer than they do
    hertz: float
    busy: dict[str, float]
    contended: float  # the share of the time that atomics need for their turns
    dram_bytes: float
    dram_used: float  # the share of the time that DRAM needs for this traffic, as scattered as it is
    lacking: frozenset[str]  # opcodes whose time is not known


class _Wave(NamedTuple):
    cycles: float
    warm: float


def limit(busy: Mapping[str, float], shape: Shape | None, fixed: float, contended: float = 0) -> Limit:
    """By Nsight Compute's rule where a unit is busy, and else by what holds the launch up.

    `fixed` and `contended` are the shares of the time that any launch takes, and that atomics take.
    """
    busiest = max(UNITS, key=lambda each: round(busy.get(each, 0), 2))
    if contended >= BUSY:
        return Limit.ATOMICS
    if fixed >= BUSY:
        return Limit.OVERHEAD
    if busy.get(busiest, 0) >= BUSY:
        return busiest
    return Limit.GRID if shape and is_small(shape) else Limit.LATENCY


def is_small(shape: Shape) -> bool:
    """Whether the grid leaves multiprocessors idle, or fills less than half of their room."""
    return shape.blocks < shape.sms or shape.waves < 0.5


def _stretch(lengths: np.ndarray | None, shape: Shape) -> float:
    """By how much blocks of unequal length prolong the launch. Each takes the first free place."""
    if lengths is None:
        return 1
    places = lengths[: shape.at_once].tolist()
    heapq.heapify(places)
    for each in lengths[shape.at_once :].tolist():
        heapq.heapreplace(places, places[0] + each)
    return float(max(places) / (lengths.mean() * -(-shape.blocks // shape.at_once)))


class _Estimate:
    def __init__(self, work: Work, gpu: Hardware, shape: Shape) -> None:
        self._work, self._gpu, self._shape = work, gpu, shape
        self._functions = [Cycles(each, gpu, shape) for each in work.functions]
        self._kept = traffic.kept_in_l2(work, gpu)
        self._traffic = sum(
            (self._of(each, np.ones(len(each.code.listing))) for each in work.functions), traffic.NONE
        )
        # The cycles of each pipe, if one multiprocessor had to do it all.
        self._pipes = Counter[str]()
        for function in self._functions:
            self._pipes.update({pipe: cycles / SCHEDULERS for pipe, cycles in function.pipes.items()})
        tensor = sum(each.tensor_peak for each in self._functions) / SCHEDULERS
        self._peaks = {**self._pipes, **({"tensor": tensor} if tensor else {})}
        self._clock = 1.0  # of the boost clock

    def _of(self, work: Work, shares: np.ndarray) -> Traffic:
        return traffic.of(work, shares, self._gpu, self._kept)

    def _joined(self, cycles: float, exposed: float, own: Traffic, part: float, warm: bool) -> float:
        """With the bounds that all multiprocessors share, for that part of the launch."""
        dram = 0 if warm else traffic.in_dram(own, self._gpu) * self._clock
        bound = part * max(dram, traffic.in_l2(own, self._gpu) * self._clock)
        least = max(cycles, bound)
        return least + exposed * (traffic.norm(traffic.queueing(own, self._gpu), cycles, bound) - least)

    def _wave(self, resident: int, blocks: int, scale: float = 1) -> _Wave:
        """The busiest multiprocessor has `resident` of the blocks. `scale` shortens a simulated wave."""
        shape, phases = self._shape, list[tuple[float, Traffic]]()
        own, part = resident * scale / shape.blocks, blocks / shape.blocks
        for function in self._functions:
            for phase, cycles in function.of(resident):
                moved = self._of(function.work, phase.shares)
                phases.append(
                    (max(cycles * scale, own * moved.port_reading, own * moved.port_writing), moved)
                )
        busy = own * max(self._pipes.values())
        together = 1 / max(1, shape.waves)
        apart = max(
            sum(cycles for function in self._functions for _, cycles in function.of(resident)) * scale,
            own * self._traffic.port_reading,
            own * self._traffic.port_writing,
        )
        in_step = together if shape.resident > 1 else 1
        local = max(busy, in_step * sum(cycles for cycles, _ in phases) + (1 - in_step) * apart)
        exposed = max(_LEAST_EXPOSED, 1 - busy / local)
        found = []
        for warm in (False, True):
            whole = self._joined(local, exposed, self._traffic, part, warm)
            phased = sum(self._joined(cycles, exposed, moved, part, warm) for cycles, moved in phases)
            found.append(whole + together * max(0, phased - whole))
        return _Wave(*found)

    def _waves(self) -> _Wave:
        shape = self._shape
        full, rest = divmod(shape.blocks, shape.room * shape.sms)
        tail, waves = -(-rest // shape.sms), list[tuple[float, _Wave]]()
        if full:
            waves.append((full, self._wave(shape.room, shape.room * shape.sms)))
        if rest:
            scale = tail / shape.room
            waves.append(
                (1, self._wave(tail, rest) if full < _TAIL_MATTERS else self._wave(shape.room, rest, scale))
            )
        return _Wave(*(sum(count * each[at] for count, each in waves) for at in (0, 1)))

    def duration(self) -> Duration:
        work, gpu, shape, costs = self._work, self._gpu, self._shape, self._gpu.costs
        waves = self._waves()
        if tensor := self._peaks.get("tensor", 0):
            loads, clocks = zip(*costs.tensor_clocks, strict=True)
            self._clock = float(np.interp(tensor / shape.sms / waves.cycles, loads, clocks))
            waves = self._waves()
        stretch, starting = _stretch(work.lengths, shape), costs.block_start * (shape.blocks - 1) / shape.sms
        contended = traffic.in_contention(work, gpu, shape) * self._clock
        code = sum(np.count_nonzero(each["executed"]) for each in work.functions) * costs.cold_code
        fixed = costs.start + costs.first_access * bool(work.total("sectors"))
        least = max(traffic.in_dram(self._traffic, gpu), traffic.in_l2(self._traffic, gpu)) * self._clock
        # Uneven blocks leave the others more of whatever they share.
        shared = max(least, max(self._pipes.values()) / min(shape.sms, shape.blocks))
        uneven = max(shared, waves.cycles * stretch - shared * max(0, stretch - 1) * (1 - 1 / shape.resident))
        cycles = max(uneven, contended, starting) + fixed + code
        fits = self._traffic.read + work.total("dram_written") < gpu.l2_size
        warm = max(waves.warm * uneven / waves.cycles, contended, starting) + fixed if fits else cycles
        hertz = gpu.hertz * self._clock
        return Duration(
            float(cycles / hertz),
            float(warm / hertz),
            float((fixed + starting * (starting > uneven)) / hertz),
            hertz,
            self._busy(cycles, uneven),
            float(contended / cycles),
            float(self._traffic.read + self._traffic.written),
            float(traffic.in_dram(self._traffic, gpu) * self._clock / cycles),
            frozenset().union(*(each.lacking for each in self._functions)),
        )

    def _busy(self, cycles: float, working: float) -> dict[str, float]:
        gpu, shape, own, room = self._gpu, self._shape, self._traffic, cycles * self._shape.sms
        pipes = {pipe: each / room for pipe, each in self._peaks.items() if each and pipe != DISPATCH}
        products = sum(float(each["wavefronts"] @ (each["requests"] == 0)) for each in self._work.functions)
        units = {
            Limit.DRAM: (own.read + own.written) / gpu.dram_rate * gpu.hertz * self._clock / cycles,
            Limit.L2: max(own.l2_reading, own.l2_fetching + own.l2_writing) * self._clock / room,
            Limit.L1: max(
                pipes.pop("lsu", 0), products / room, own.port_writing / room, own.port_reading / room / 2
            ),
            Limit.COMPUTE: max(pipes.values()),
        }
        # Of the multiprocessors that have a block: in the last wave, some may have none.
        used = shape.blocks / shape.sms / -(-shape.blocks // shape.sms) if shape.resident == 1 else 1
        shares: dict[str, float] = {
            **{str(name): share for name, share in units.items()},
            **dict(sorted(pipes.items(), key=lambda pair: -pair[1])),
            "sms": used * working / cycles,
        }
        return {name: min(1.0, float(share)) for name, share in shares.items()}


def of(work: Work, gpu: Hardware, shape: Shape) -> Duration:
    return _Estimate(work, gpu, shape).duration()
