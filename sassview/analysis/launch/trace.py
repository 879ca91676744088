"""What the sampled warps have done: the runs that they visited, and what each access cost them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sassview.analysis.emulation.memory import RANGE_SHIFT
from sassview.analysis.emulation.setup import Buffer
from sassview.analysis.emulation.state import Threads
from sassview.analysis.launch.skipping import Gap
from sassview.analysis.memory.counting import LINE
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP

Costs = dict[str, Array]  # by the name of a count, a number for each warp
FAR = np.iinfo(np.int64).max
_MOST_KEPT = 3 << 20  # addresses


class Way(Enum):
    """How an access meets the caches."""

    READ = auto()
    BYPASS = auto()  # a read that L1 does not keep
    WRITE = auto()
    ATOMIC = auto()


class Touch(NamedTuple):
    """The addresses of one access to global or local memory, in the order of their threads."""

    row: int
    visit: int
    way: Way
    threads: Array
    addresses: Array


class Trace:
    """Rows are numbered through all functions. `keeps` tells of which accesses the addresses are wanted."""

    def __init__(
        self, blocks: int, block_threads: int, keeps: Callable[[Way], bool], counts: bool = True
    ) -> None:
        self._counts = counts
        self.blocks, self.block_threads, self._keeps = blocks, block_threads, keeps
        self.visits: list[tuple[range, Threads]] = []
        self.gaps: list[Gap] = []
        self.touches: list[Touch] = []
        self.kept = 0
        self.spans: dict[tuple[int, int], tuple[Array, Array]] = {}  # by row and array: each block's ends
        self.ways: dict[int, Way] = {}  # by row
        self.sizes: dict[int, int] = {}  # of the arrays whose addresses are made up
        self.read: defaultdict[int, set[Buffer]] = defaultdict(set)  # by row, whose values were used
        self._patterns: dict[Hashable, Costs] = {}
        self._costs: dict[tuple[int, int], tuple[Costs, list[int]]] = {}

    def add(self, row: int, costs: Costs) -> None:
        self._costs.setdefault((row, id(costs)), (costs, []))[1].append(len(self.visits) - 1)

    def count(
        self, row: int, kind: Hashable, active: Array, costs: Callable[..., Costs], *addresses: Array
    ) -> None:
        """Most accesses repeat a pattern, whole lines further on."""
        if not self._counts:
            return
        first = active.argmax()
        own = [np.where(active, each - each[first % len(each)] // LINE * LINE, -1) for each in addresses]
        key = kind, *(hash(each.tobytes()) for each in own)
        if key not in self._patterns:
            self._patterns[key] = costs(*(each.reshape(-1, WARP) for each in (*own, active)))
        self.add(row, self._patterns[key])

    def touch(self, row: int, way: Way, threads: Array, addresses: Array) -> None:
        array, self.ways[row] = int(addresses[0]) >> RANGE_SHIFT, way
        if (inside := addresses >> RANGE_SHIFT == array).all():
            own, places = threads, addresses
        else:
            own, places = threads[inside], addresses[inside]
        starts = own.searchsorted(np.arange(self.blocks + 1) * self.block_threads)
        present = np.flatnonzero(starts[1:] > starts[:-1])
        if (row, array) not in self.spans:
            self.spans[row, array] = np.full(self.blocks, FAR), np.full(self.blocks, -FAR)
        for ends, extreme in zip(self.spans[row, array], (np.minimum, np.maximum), strict=True):
            ends[present] = extreme(ends[present], extreme.reduceat(places, starts[present]))
        if self._keeps(way) and self.kept < _MOST_KEPT:
            self.touches.append(Touch(row, len(self.visits) - 1, way, threads, addresses))
            self.kept += len(addresses)

    @cached_property
    def weights(self) -> Array:
        """By visit and warp, for how many visits it stands."""
        return self.weights_within(0)

    def weights_within(self, depth: int) -> Array:
        """The same, within one iteration of a loop of that depth."""
        found = np.ones((len(self.visits), self.blocks * self.block_threads // WARP))
        for gap in self.gaps:
            for window in gap.windows if gap.stay.depth > depth else ():
                found[window] *= 1 + gap.skipped / gap.length / len(gap.windows)
        return found

    @cached_property
    def runs(self) -> list[tuple[range, Array, Array]]:
        """Each run with the times that each warp passes it, and those of its lanes together."""
        visits = defaultdict[tuple[range, Threads], list[int]](list)
        for number, each in enumerate(self.visits):
            visits[each].append(number)
        found = []
        for (rows, threads), own in visits.items():
            times, lanes = self.weights[own].sum(0), np.bitwise_count(threads.ballots)
            found.append((rows, times * (lanes > 0), times * lanes))
        return found

    def costs(self) -> Iterator[tuple[int, str, Array]]:
        """Each row's counts by warp, in parts."""
        for (row, _), (costs, visits) in self._costs.items():
            times = self.weights[visits].sum(0)
            yield from ((row, name, times * each) for name, each in costs.items())
