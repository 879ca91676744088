"""Which clusters of a grid to run, and for how many each stands.

Each axis is cut into stretches: its two ends, where bounds are checked, and equal parts between. A cell of
their product is represented by its middle.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sassview.analysis.emulation.setup import number_of
from sassview.sass.numbers.formats import Array

_NEGLIGIBLE = 0.002  # of the launch's work
_PARTS = 8


def _stretches(whole: range, count: int) -> list[range]:
    cuts = sorted({whole.start + len(whole) * each // count for each in range(count + 1)})
    return list(itertools.starmap(range, itertools.pairwise(cuts)))


def _middle(number: int, stretch: range) -> int:
    """A little off it, so that no period of the code goes unseen."""
    return stretch[(len(stretch) - number % 2) // 2 + (number * 5 % 7 - 3) * (len(stretch) >= 128)]


@dataclass(frozen=True)
class Sample:
    """The stretches of each axis. Cells are in the order of the launch, so x changes first."""

    axes: Sequence[Sequence[range]]

    @classmethod
    def of(cls, grid: Sequence[int], most: int) -> "Sample":
        counts = [1, 1, 1]
        for left, axis in enumerate(sorted(range(3), key=grid.__getitem__)):
            room = (most / math.prod(counts)) ** (1 / (3 - left)) + 1e-9
            counts[axis] = min(grid[axis], max(1, int(room)))
        return cls(
            [
                [range(1), *_stretches(range(1, size - 1), count - 2), range(size - 1, size)]
                if count > 2
                else _stretches(range(size), count)
                for size, count in zip(grid, counts, strict=True)
            ]
        )

    @cached_property
    def numbers(self) -> list[int]:
        grid = [each[-1].stop for each in self.axes]
        middles = (list(itertools.starmap(_middle, enumerate(each))) for each in self.axes[::-1])
        return [number_of(each[::-1], grid) for each in itertools.product(*middles)]

    @cached_property
    def weights(self) -> Array:
        """By z, y and x."""
        return math.prod(np.ix_(*([float(len(each)) for each in axis] for axis in self.axes[::-1])))

    def doubts(self, work: Array) -> list[Array]:
        """By axis and stretch: the share of all work that may be miscounted, as neighbours differ."""
        total, found = work.reshape(self.weights.shape) * self.weights, []
        for number, axis in enumerate(self.axes):
            sizes = np.array(list(map(len, axis)))
            own = np.moveaxis(total, 2 - number, 0).reshape(len(axis), -1) / sizes[:, None]
            bends = np.zeros(len(axis))
            if len(axis) > 2:
                places = np.array([_middle(*each) for each in enumerate(axis)], float)[:, None]
                along = (places[1:-1] - places[:-2]) / (places[2:] - places[:-2])
                # An end that differs is counted by itself, and says little of its neighbour.
                straight = np.abs(own[:-2] + (own[2:] - own[:-2]) * along - own[1:-1])
                bends[1:-1] = straight.sum(1)
            found.append(bends * (sizes - 1) / max(total.sum(), 1))
        return found

    def doubt(self, work: Array) -> float:
        return math.sqrt(sum((each**2).sum() for each in self.doubts(work)))

    def refined(self, work: Array, most: int) -> "Sample | None":
        """With the doubtful stretches cut finer. None if there are none, or no room."""
        doubts, axes = self.doubts(work), [[[each] for each in axis] for axis in self.axes]
        worst = sorted(
            ((each, axis, at) for axis, own in enumerate(doubts) for at, each in enumerate(own)), reverse=True
        )
        counts = list(map(len, self.axes))
        for doubt, axis, at in worst:
            room = most // (math.prod(counts) // counts[axis]) - counts[axis]
            if doubt > _NEGLIGIBLE and room > 0:
                axes[axis][at] = _stretches(self.axes[axis][at], min(_PARTS, room + 1))
                counts[axis] += len(axes[axis][at]) - 1
        if math.prod(counts) == self.weights.size:
            return None
        return Sample([list(itertools.chain(*each)) for each in axes])

    def by_cluster(self, values: Array) -> Array:
        """Each cell's value for every cluster, in the order of the launch."""
        own = values.reshape(self.weights.shape)
        for number, axis in enumerate(self.axes):
            own = own.repeat(list(map(len, axis)), 2 - number)
        return own.ravel()
