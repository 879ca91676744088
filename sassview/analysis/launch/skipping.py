"""Skips the middle of a long loop.

Over a window of iterations, the two sides of a comparison either move by constant steps or do not. Those
that do tell for how long every outcome stays. Registers that move by constant steps are then put that far
ahead, and the iterations just before and just after the gap stand for those in it. That is exact where the
work of an iteration is constant, periodic within the window, or grows linearly.

In a hurry, each thread goes straight to its last iteration, and all that has run of the loop stands for the
rest.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sassview.analysis.emulation.state import State, Threads
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP

_NEVER = 1 << 60
_WINDOWS = (40, 12), (1200, 4), (_NEVER, 2)  # up to so many steps in an iteration, so many iterations
_OUTER_WINDOWS = (40, 64), *_WINDOWS[1:]  # a walk by bytes must cross one of DRAM's units in it
_SHORTEST_WINDOW, _SMALL_STEP = 2, 1 << 26


class Comparison(NamedTuple):
    """Both sides as numbers, and the threads that made it."""

    left: Array
    right: Array
    active: Array

    @property
    def gap(self) -> Array:
        return self.left.astype(np.int64) - self.right.astype(np.int64)


class _Mark(NamedTuple):
    """The start of an iteration, with the comparisons of the one before."""

    visit: int
    registers: list[Array]
    comparisons: dict[int, Comparison]


@dataclass(eq=False)
class Stay:
    """The visits from when threads enter a loop until they have left it."""

    depth: int
    first: int
    end: int


@dataclass
class Gap:
    """Iterations that were skipped. Each window is a range of visits, and of `length` iterations."""

    skipped: Array  # by warp
    length: Array | int
    windows: list[slice]
    stay: Stay


def _unwrapped(steps: Array) -> Array:
    """A small step across the end of 32 bits looks like a huge one the other way."""
    own = (steps + (1 << 31) & (1 << 32) - 1) - (1 << 31)
    return np.where(np.abs(own) < _SMALL_STEP, own, steps)


def _until_change(last: Comparison, step: Array) -> Array:
    """After how many iterations its outcome may first differ. A side that wraps round counts too."""
    gap, pace = last.gap, np.maximum(1, np.abs(step))
    closing = np.where(gap * np.sign(step) < 0, -(-np.abs(gap) // pace), ((1 << 32) - np.abs(gap)) // pace)
    return np.where(step == 0, _NEVER, np.where(gap == 0, 1, np.where(closing > 0, closing, _NEVER)))


def _until_wrap(before: Array, last: Array) -> Array:
    """The iterations that one side has left in its type. A 64-bit counter then carries."""
    if last.dtype.kind not in "iu" or last.itemsize != 4:
        return np.full(1, _NEVER)
    limits, value = np.iinfo(last.dtype), last.astype(np.int64)
    step = _unwrapped(value - before)
    room = np.where(step > 0, limits.max - value, value - limits.min)
    return np.where(step == 0, _NEVER, room // np.maximum(1, np.abs(step)) + 1)


class Skipper:
    """Watches one loop. The walker fills `comparisons`, by row."""

    def __init__(
        self, state: State, registers: Sequence[int], deciding: Collection[int], depth: int, gaps: list[Gap]
    ) -> None:
        self._depth = depth
        self._state, self._registers, self._deciding, self._gaps = state, registers, deciding, gaps
        self.comparisons: dict[int, Comparison] = {}
        self._irregular: set[int] = set()
        self._trusted = True
        self.enter(0, 0)

    def enter(self, visit: int, steps: int) -> None:
        self._stay, self._last_visit = Stay(self._depth, visit, visit), visit
        self._first_step, self._trips = steps, 0
        self._skipped: Array | int = 0
        self._marks: list[_Mark] = []
        self._rest = self._window = 0
        self._open: tuple[Gap, int, Array] | None = None  # a gap, with a row and the value foretold for it
        self.comparisons.clear()

    def repeat(self, group: Threads, visit: int, steps: int, hurries: bool) -> None:
        self._trips += 1
        self._stay.end, self._last_visit = 2 * visit - self._last_visit, visit
        windows = _WINDOWS if self._depth > 1 else _OUTER_WINDOWS
        self._window = self._window or next(
            size for most, size in windows if steps - self._first_step <= most
        )
        window, comparisons = _SHORTEST_WINDOW if hurries else self._window, self.comparisons.copy()
        self.comparisons.clear()
        if self._rest or not self._trusted:
            self._rest = max(0, min(self._rest, 8 if hurries else _NEVER) - 1)
            return
        self._marks.append(_Mark(visit, [self._state.held[each] for each in self._registers], comparisons))
        if self._open and len(self._marks) == 1:
            self._confirm(comparisons)
        if len(self._marks) > (self._window if self._open else window):
            marks, self._marks = self._marks[-window - 1 :] if not self._open else self._marks, []
            if self._open:
                self._open[0].windows.append(slice(marks[0].visit, visit))
                self._open = None
            else:
                self._try(marks, group, hurries)

    def _confirm(self, comparisons: dict[int, Comparison]) -> None:
        """A counter that lives in memory has not moved, so nothing was skipped after all."""
        assert self._open
        gap, row, foretold = self._open
        if (found := comparisons.get(row)) and ((_unwrapped(found.gap - foretold) != 0) & found.active)[
            self._moved
        ].any():
            gap.skipped[:], self._open, self._trusted = 0, None, False

    def _steps(self, marks: list[_Mark], group: Threads) -> dict[int, tuple[Array, Array]]:
        """For each comparison that moves evenly: its step, and the iterations until it changes."""
        found = {}
        for row, last in marks[-1].comparisons.items():
            if row in self._irregular or any(row not in each.comparisons for each in marks):
                continue
            own = [each.comparisons[row] for each in marks]
            if all(each.left is last.left and each.right is last.right for each in own):
                found[row] = np.zeros(1, np.int64), np.full(1, _NEVER)
                continue
            active = group.mask & last.active & own[0].active
            steps = _unwrapped(np.diff(np.stack(np.broadcast_arrays(*(each.gap for each in own))), axis=0))
            if last.left.dtype.kind == "f" or ((steps != steps[-1]).any(0) & active).any():
                self._irregular.add(row)
            else:
                wraps = np.minimum(*map(_until_wrap, own[-2][:2], last[:2]))
                until = np.minimum(_until_change(last, steps[-1]), wraps)
                found[row] = steps[-1], np.where(active, until, _NEVER)
        return found

    def _try(self, marks: list[_Mark], group: Threads, hurries: bool) -> None:
        even, window = self._steps(marks, group), len(marks) - 1
        ending = {row: each for row, each in even.items() if row in self._deciding and each[1].min() < _NEVER}
        bounds = ending if hurries and ending else even
        if not bounds or (not hurries and not self._irregular.isdisjoint(self._deciding)):
            self._rest = self._trips // 2
            return
        until = np.full(len(group.mask), _NEVER)
        for _, own in bounds.values():
            until = np.minimum(until, own)
        if hurries:
            by_thread = np.where(group.mask & (until < _NEVER), until - 1, 0)
            skipped = by_thread.reshape(-1, WARP).max(1)
        else:
            until = np.where(group.mask, until, _NEVER).reshape(-1, WARP).min(1)
            skipped = np.where(until < _NEVER, np.maximum(0, until - window - 2), 0)
            by_thread = skipped.repeat(WARP) * group.mask
        if skipped.max() < window:
            self._rest = self._trips // 8
            return
        self._advance(marks, by_thread, group)
        if hurries:
            gap = Gap(
                skipped, self._trips + self._skipped, [slice(self._stay.first, marks[-1].visit)], self._stay
            )
        else:
            gap = Gap(skipped, window, [slice(marks[0].visit, marks[-1].visit)], self._stay)
        row = min(bounds, key=lambda each: bounds[each][1].min())
        self._moved = by_thread > 0
        self._open = gap, row, marks[-1].comparisons[row].gap + bounds[row][0] * (by_thread + 1)
        self._gaps.append(gap)
        self._skipped = self._skipped + skipped
        if hurries:  # no window follows
            self._open = replace(gap, windows=[]), *self._open[1:]

    def _advance(self, marks: list[_Mark], by_thread: Array, group: Threads) -> None:
        state, times = self._state, by_thread.astype(np.uint32)
        own = times[group.numbers]
        if group.count == state.alive.count and (own == own[0]).all():
            times = own[:1]
        values = (marks[at].registers for at in (0, 1, -2, -1))
        for key, first, second, before, last in zip(self._registers, *values, strict=True):
            if last is not first:
                step = last - before
                uneven = (step != second - first) | (step * np.uint32(len(marks) - 1) != last - first)
                if not (uneven & group.mask).any():
                    state.held[key] = last + step * times
