"""What limits a loop, read from a run of the simulator."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sassview.analysis.timing.simulator import Run
from sassview.analysis.timing.steps import Step
from sassview.toolchain.cancel import paced

SATURATED = 0.85
ISSUE, CHAIN, WAIT, BANKS = "issue", "dependencies", "wait", "register banks"


class Wait(NamedTuple):
    """A row that waits for a scoreboard or a barrier, and the cycles of an iteration that a warp spends
    so.
    """

    row: int
    cycles: float
    producers: list[int]  # rows; the one that costs most first


@dataclass(frozen=True, eq=False)
class Estimate:
    """One loop's iteration, for some number of warps on a scheduler."""

    steps: list[Step]
    run: Run
    warps: int

    @property
    def cycles(self) -> float:
        """The time in which each of the warps completes one iteration."""
        return self.run.cycles

    @cached_property
    def pipes(self) -> dict[str, float]:
        """The share of the time that each is busy, the busiest first. `issue` is the scheduler itself."""
        busy = self._busy(self.steps)
        shares = {pipe: min(1, cycles * self.warps / self.cycles) for pipe, cycles in busy.items() if cycles}
        return dict(sorted(shares.items(), key=lambda pair: -pair[1]))

    @property
    def tensor_peak(self) -> float | None:
        """The share of the tensor cores' peak rate. None if the loop does not use them."""
        return min(1, sum(step.peak for step in self.steps) * self.warps / self.cycles) or None

    @property
    def bank_cycles(self) -> float:
        return sum(self.run.banked)

    @cached_property
    def waits(self) -> list[Wait]:
        """The costliest first."""
        causes = defaultdict[int, list[int]](list)
        for (step, producer), _ in sorted(self.run.causes.items(), key=lambda pair: -pair[1]):
            causes[step].append(self.steps[producer].row)
        found = [Wait(self.steps[step].row, self.run.waited[step], rows) for step, rows in causes.items()]
        return sorted((each for each in found if each.cycles >= 0.5), key=lambda each: -each.cycles)

    @cached_property
    def limited_by(self) -> str:
        """A pipe's name, or one of ISSUE, BANKS, WAIT and CHAIN."""
        busiest, share = next(iter(self.pipes.items()))
        if share >= SATURATED:
            return busiest
        if self.pipes[ISSUE] + self.bank_cycles / self.cycles >= SATURATED:
            return BANKS
        waited, stalled, delayed = map(sum, (self.run.waited, self.run.stalled, self.run.delayed))
        if delayed > waited + stalled:
            return busiest
        return WAIT if waited > stalled - len(self.steps) else CHAIN

    @cached_property
    def by_row(self) -> dict[int, float]:
        """Where a warp spends its iteration. These add up to `cycles`."""
        parts = zip(self.steps, self.run.stalled, self.run.waited, self.run.delayed, strict=True)
        return {step.row: sum(cycles) for step, *cycles in paced(parts, 2048)}

    def cost_of(self, rows: set[int]) -> float:
        """The cycles that these rows take, and that others wait for them, as far as the busiest pipe
        leaves room.
        """
        own = sum(cycles for row, cycles in self.by_row.items() if row in rows)
        awaited = sum(
            cycles
            for (step, producer), cycles in self.run.causes.items()
            if self.steps[producer].row in rows and self.steps[step].row not in rows
        )
        least = self._least_without(rows)
        return max(
            min(own + awaited, self.cycles - least), self._least_without(set()) - least - self.idle_cycles
        )

    @property
    def idle_cycles(self) -> float:
        """What could be won if no warp ever waited."""
        return self.cycles - self._least_without(set())

    def _least_without(self, rows: set[int]) -> float:
        busy = self._busy([step for step in self.steps if step.row not in rows])
        return min(self.cycles, self.warps * max(busy.values()))

    @staticmethod
    def _busy(steps: list[Step]) -> dict[str, float]:
        busy = defaultdict[str, float](float, {ISSUE: len(steps)})
        for step in paced(steps, 2048):
            for pipe, cycles in step.uses:
                busy[pipe] += cycles
        return busy

    @cached_property
    def critical(self) -> set[int]:
        """The steps of the traced iteration that decide its length: from its end, through each wait's
        producer.
        """
        trace, found = self.run.trace, set()
        at = len(trace) - 1
        while at >= 0:
            found.add(at)
            producer = trace[at].producer
            at = producer if producer is not None and producer < at else at - 1
        return found
