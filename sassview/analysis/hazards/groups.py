"""Background work that a warp closes into groups, and later waits for."""

from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from sassview.sass.numbers.formats import Array

T = TypeVar("T")


class Started(NamedTuple, Generic[T]):
    """Some work, with a warp and the number of its group for each of its elements."""

    warps: Array
    groups: Array
    left: Array  # which elements have not been waited for
    work: T


class Groups(Generic[T]):
    """Those of one kind of work."""

    def __init__(self, warps: int) -> None:
        self._closed = np.zeros(warps, np.int64)
        self.open: list[Started[T]] = []
        self.scoreboards = 0  # a mask of those that count them

    def start(self, warps: Array, work: T) -> None:
        self.open.append(Started(warps, self._closed[warps], np.ones(len(warps), bool), work))

    def close(self, warps: Array) -> None:
        self._closed[warps] += 1

    def wait(self, warps: Array, remaining: int) -> Iterator[tuple[T, Array]]:
        """The work that ends, with a mask of its elements. -1 also ends what is in no closed group."""
        limit = np.zeros_like(self._closed)
        limit[warps] = self._closed[warps] - remaining
        for each in self.open:
            if np.count_nonzero(done := each.left & (each.groups < limit[each.warps])):
                each.left[done] = False
                yield each.work, done
        self.open = [each for each in self.open if np.count_nonzero(each.left)]
