"""Atomics that many threads aim at one place."""

from collections.abc import Collection

import numpy as np

from sassview.analysis.flow.purposes import Purpose
from sassview.analysis.launch.code import Code
from sassview.analysis.launch.trace import Trace, Way
from sassview.analysis.launch.work import Contention
from sassview.analysis.memory.counting import SECTOR
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP

CHUNK, _FEW_CHUNKS, _SEVERAL = 512, 128, 8


def retried(code: Code) -> dict[int, list[int]]:
    """Each compare-and-swap that is repeated until it succeeds, with the rows of its loop."""
    loops = (each for each in code.loops.values() if each.purpose is Purpose.RETRY)
    return {row: code.flow.rows_of(each.loop) for each in loops for row in each.polls}


def _busiest(counts: Array, draws: Array, blocks: int) -> float:
    """A place that few lanes of the sample have hit may be the busiest by chance."""
    return float(max((counts * (draws >= min(_SEVERAL, blocks))).max(), np.median(counts[counts > 0])))


def _queue(addresses: Array, requests: Array, times: Array, blocks: int) -> float:
    """Lanes of one request at different addresses of a sector share a slot."""
    places, place = np.unique(addresses, return_inverse=True)
    sector = np.unique(places // SECTOR, return_inverse=True)[1]
    keys, own = np.unique(requests * len(places) + place, return_inverse=True)
    groups = keys // len(places) * len(places) + sector[keys % len(places)]
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    slots = np.maximum.reduceat(np.bincount(own, times), starts)
    return _busiest(np.bincount(groups[starts] % len(places), slots), np.bincount(sector[place]), blocks)


def of(trace: Trace, weights: Array, slots: Array, swaps: Collection[int]) -> Contention:
    """`weights` tells for how many blocks each sampled one stands.

    Only a place that several of those aim at is taken to be the aim of the blocks that they stand for.
    """
    touches = [each for each in trace.touches if each.way is Way.ATOMIC]
    if not touches:
        return Contention()
    addresses, threads = (
        np.concatenate([getattr(each, name) for each in touches]) for name in ("addresses", "threads")
    )
    number = np.arange(len(touches)).repeat([len(each.threads) for each in touches])
    visits, rows = (np.array([getattr(each, name) for each in touches])[number] for name in ("visit", "row"))
    blocks, times = threads // trace.block_threads, trace.weights[visits, threads // WARP]
    chunk = np.unique(addresses // CHUNK, return_inverse=True)[1]
    aiming = np.bincount(np.unique(chunk * trace.blocks + blocks) // trace.blocks)
    is_common = aiming[chunk] >= max(min(2, trace.blocks), min(_SEVERAL, trace.blocks // 2))
    reach, own = np.ptp(addresses) // CHUNK + 1, tuple(np.unique(rows).tolist())
    everywhere, times = times * weights[blocks], times * weights[blocks] * is_common
    # A few chunks of a large array are hit by several blocks of the sample by chance.
    is_spread = np.bincount(chunk, times).max() <= max(times.sum(), everywhere.sum() / 4) / _FEW_CHUNKS
    if is_spread and own[0] in swaps:  # rivals meet by chance, however large the array
        places = np.ptp(addresses) / max(1, np.gcd.reduce(addresses - addresses[0])) + 1
        return Contention(float(slots.sum()), reach, float(everywhere.sum() / places), own)
    if is_spread:  # all blocks together may still keep to a small array
        return Contention(float(slots.sum()), reach, 0, own) if reach < _FEW_CHUNKS else Contention()
    by_row = np.bincount(rows, times)
    lanes = np.bincount(rows, trace.weights[visits, threads // WARP] * weights[blocks])
    ranked = [int(each) for each in np.argsort(-by_row) if by_row[each]]
    place = np.unique(addresses, return_inverse=True)[1]
    requests = number * (int(threads.max()) // WARP + 1) + threads // WARP
    return Contention(
        float(slots[ranked] @ (by_row[ranked] / lanes[ranked])),
        float(times.sum() ** 2 / (np.bincount(chunk, times) ** 2).sum()),
        _busiest(np.bincount(place, times), np.bincount(place), trace.blocks),
        tuple(ranked),
        _queue(addresses, requests, times, trace.blocks),
    )
