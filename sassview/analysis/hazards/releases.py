"""Happens-before through memory: a fence and then a strong write, which another thread's strong read sees."""

from dataclasses import dataclass

import numpy as np

from sassview.analysis.emulation.observer import Access
from sassview.analysis.hazards import records
from sassview.analysis.hazards.clocks import BLOCK_FENCED, GPU_FENCED, Clocks
from sassview.sass.numbers.formats import Array

_FLAG = -8  # a flag of 64 bits may be tested by either word


@dataclass(eq=False)
class _Release:
    cluster: int
    fenced: Array  # for the cluster itself, and for others
    earlier: "frozenset[_Release]"


def pairs(access: Access) -> list[tuple[int, int]]:
    """Each warp with each of its places, in the order of the warps."""
    return list(dict.fromkeys(zip((access.threads >> 5).tolist(), access.at.tolist(), strict=True)))


class Releases:
    """The releases form a graph, which is only searched for accesses that no barrier has ordered."""

    def __init__(self, clocks: Clocks) -> None:
        self._clocks, self.by_place = clocks, dict[int, _Release]()
        self.fences = False
        self._seen: dict[object, frozenset[_Release]] = {}  # by warp, or by a barrier that passes them on

    def begin(self, global_start: int) -> None:
        self._seen.clear()
        self.by_place = {at: each for at, each in self.by_place.items() if at >= global_start}

    def acquire(self, access: Access) -> None:
        for warp, at in pairs(access) if self.by_place else ():
            if release := self.by_place.get(at & _FLAG):
                self._seen[warp] = self._seen.get(warp, frozenset()) | {release}

    def release(self, access: Access, continues: bool) -> None:
        """An atomic `continues` what was released there before."""
        clocks = self._clocks
        for warp, at in pairs(access) if self.fences else ():
            fenced, earlier = (
                clocks.of_warps[warp, BLOCK_FENCED : GPU_FENCED + 1],
                self._seen.get(warp, frozenset()),
            )
            if continues and (last := self.by_place.get(at & _FLAG)):
                earlier |= {last}
            if earlier or fenced.any():
                self.by_place[at & _FLAG] = made = _Release(
                    int(clocks.cluster_of(warp)), fenced.copy(), earlier
                )
                if continues or warp in self._seen:
                    self._seen[warp] = frozenset({made})

    def pass_on(self, sources: list[object], targets: list[object]) -> None:
        for source, target in zip(sources, targets, strict=True):
            if source in self._seen:
                self._seen[target] = self._seen.get(target, frozenset()) | self._seen[source]

    @property
    def are_seen(self) -> bool:
        return bool(self._seen)

    def cover(self, found: Array, threads: Array) -> Array:
        covered, (clusters, columns) = np.zeros(len(found), bool), self._clocks.places(found)
        events, warps, groups = (
            found >> records.EVENT_SHIFT,
            threads >> 5,
            dict[tuple[frozenset[_Release], int], list[int]](),
        )
        for warp in np.unique(warps).tolist():
            if warp in self._seen:
                groups.setdefault((self._seen[warp], int(self._clocks.cluster_of(warp))), []).append(warp)
        for (start, own), members in groups.items():
            left: dict[int, list[int]] = {}
            for at in np.flatnonzero(np.isin(warps, members)).tolist():
                left.setdefault(int(clusters[at]), []).append(at)
            pending, visited = list(start), set(start)
            for release in pending:
                times = release.fenced[int(release.cluster != own)]
                if waiting := left.pop(release.cluster, None):
                    covered[waiting] |= times[columns[waiting].clip(max=len(times) - 1)] > events[waiting]
                    if rest := [at for at in waiting if not covered[at]]:
                        left[release.cluster] = rest
                if not left:
                    break
                pending += release.earlier - visited
                visited |= release.earlier
        return covered & (found & records.WAY != records.PENDING)
