"""What the accesses of a launch send on to L2 and to DRAM.

Reuse within a multiprocessor is followed address by address. Between blocks, each array is fetched once, as
far as the sampled blocks span it. What blocks ask for beyond that is fetched again unless they ask for it
together, or L2 can hold all that is still to be used.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from sassview.analysis.launch import reuse
from sassview.analysis.launch.accesses import STACK
from sassview.analysis.launch.hardware import Hardware
from sassview.analysis.launch.reuse import Uses
from sassview.analysis.launch.shape import Shape
from sassview.analysis.launch.trace import FAR, Trace, Way
from sassview.analysis.memory.counting import LINE, SECTOR
from sassview.sass.numbers.formats import Array

_SHARED_ENOUGH = 1.15  # times an array's size; blocks that ask for less hardly share it
_ONE_UNIT_IN, _NOTABLE = 8, 25  # what is less than one part in so many is not looked into
_DRAM_UNIT, BURST = 64, 256  # bytes: the least that is read, and what comes about as quickly
_SMALL = 1 << 20  # an array that stays in L2 whatever else passes through


@dataclass(eq=False)
class _Stream:
    """The reads of one array, or its writes."""

    rows: list[int]
    size: float  # of the part that is used
    live: float  # the most that has been used and will be again
    asked: float  # the bytes that are new to each block, summed
    sharing: float = 1  # blocks for each byte, among those that run at once


def _covered(spans: list[tuple[int, int]]) -> float:
    total = end = 0
    for low, high in sorted(spans):
        total, end = total + max(0, high - max(low, end)), max(end, high)
    return total


def _extent(trace: Trace, rows: list[int], array: int) -> tuple[float, float]:
    """The bytes that some rows span, and the most that lie in reach of both earlier and later blocks."""
    if array in trace.sizes:
        return trace.sizes[array], trace.sizes[array]
    lows, highs = (np.array([trace.spans[row, array][side] for row in rows]) for side in (0, 1))
    size = _covered(
        [(int(low.min()), int(high.max()) + SECTOR) for low, high in zip(lows, highs, strict=True)]
    )
    low, high = lows.min(0), highs.max(0)
    low, high = low[low < FAR], high[low < FAR]
    start = np.maximum(np.minimum.accumulate(low), np.minimum.accumulate(low[::-1])[::-1])
    end = np.minimum(np.maximum.accumulate(high), np.maximum.accumulate(high[::-1])[::-1])
    return size, min(size, float((end - start).max()))


def _sharing(wave: Trace, rows: Collection[int], unit: int) -> float:
    """How many of these blocks ask for each unit that those rows use."""
    own = [each for each in wave.touches if each.row in rows]
    if not own:
        return 1
    units = np.concatenate([each.addresses // unit for each in own])
    blocks = np.concatenate([each.threads // wave.block_threads for each in own])
    fresh = (np.diff(units, prepend=-1) != 0) | (np.diff(blocks, prepend=-1) != 0)
    if fresh.sum() > 1 << 16:
        fresh &= units * 0x9E3779B1 % (1 << 32) < (1 << 32) // _ONE_UNIT_IN
    pairs = np.unique(units[fresh] % (1 << 44) * wave.blocks + blocks[fresh])
    return len(pairs) / len(np.unique(pairs // wave.blocks)) if len(pairs) else 1


def _streams(whole: Trace, asked: Array) -> dict[tuple[int, bool], _Stream]:
    """By array, and by whether they write."""
    rows = defaultdict[tuple[int, bool], list[int]](list)
    for row, array in dict(reversed(whole.spans)).items():
        rows[array, whole.ways[row] in (Way.WRITE, Way.ATOMIC)].append(row)
    found = {}
    for key, own in rows.items():
        size, live = _extent(whole, own, key[0])
        total = float(asked[own].sum())
        found[key] = _Stream(own, min(size, total), min(live, total), total)
    return found


def add_traffic(
    counts: Mapping[str, Array],
    whole: Trace,
    neighbours: Trace,
    wave: Callable[[set[int]], Trace],
    gpu: Hardware,
    shape: Shape,
) -> None:
    """Fills the counts of L2 and DRAM. `neighbours` share a multiprocessor; `wave` runs up to some rows."""
    sectors, rows = counts["sectors"], len(counts["sectors"])
    if not whole.spans:
        return
    l1, ones = gpu.l1_bytes(shape), np.ones(rows)
    near = reuse.InL1(ones, 0 * ones, counts["lines"] / np.maximum(1, sectors), ones)
    if neighbours.touches:
        near = reuse.in_l1(Uses(neighbours, neighbours.touches, rows), lambda each: gpu.l1_misses(each / l1))
    block = _OneBlock(neighbours, sectors)
    streams = _streams(whole, block.new)
    counts["l2_sectors"][:] = near.sectors * sectors
    for (array, _), each in streams.items():  # what earlier blocks have left in L1
        if (
            array != STACK
            and (fresh := (near.new * sectors)[each.rows]).sum() * SECTOR > each.size * shape.sms
        ):
            kept = min(1, l1 / max(1, each.size)) * (1 - each.size * shape.sms / fresh.sum() / SECTOR)
            counts["l2_sectors"][each.rows] -= kept * fresh
    left = counts["l2_sectors"] / np.maximum(1e-9, near.sectors * sectors)
    counts["l2_lines"][:] = np.minimum(counts["lines"], near.lines * sectors * left)
    through = np.array([row for row, way in whole.ways.items() if way is not Way.READ], int)
    counts["l2_lines"][through] = counts["lines"][through]
    counts["l2_waits"][:] = near.waits * counts["requests"] * left * (sectors > 0)
    _add_dram(counts, streams, block, wave, gpu, shape)


class _OneBlock:
    """What the blocks would ask of DRAM if each were alone, by row, judged by the first of a trace."""

    def __init__(self, trace: Trace, sectors: Array) -> None:
        touches, rows, self._sectors = [], len(sectors), sectors
        for each in trace.touches:
            if count := int(each.threads.searchsorted(trace.block_threads)):
                touches.append(each._replace(threads=each.threads[:count], addresses=each.addresses[:count]))
        self._parts = []
        self.new, self.bursts = sectors * SECTOR, sectors / 2  # of rows that it does not run
        if not touches:
            return
        both = Uses(trace, touches, rows, singly=True)
        for unit, ways in ((_DRAM_UNIT, (Way.READ, Way.BYPASS)), (SECTOR, (Way.WRITE, Way.ATOMIC))):
            if own := [each for each in touches if each.way in ways]:
                uses = Uses(trace, own, rows)
                leads, ran, new = uses.is_first(unit) * unit, uses.by_row(1.0) > 0, uses.is_new(unit)
                # Reads and writes share L2, which keeps room for a whole line however little is used.
                distances = both.distances(unit, LINE)[both.writes == (Way.WRITE in ways)]
                self.new[ran] = (uses.share(new * leads) * sectors)[ran]
                self.bursts[ran] = (uses.share(uses.is_new(BURST)) * sectors)[ran]
                distances = np.where(new | np.isinf(distances), 0, distances)
                self._parts.append((uses, distances, leads, ran, Way.WRITE in ways))

    def again(self, misses: Callable[[Array, bool], Array]) -> Array:
        """The bytes that it has had before, and that L2 has dropped since."""
        shares = (
            uses.share(misses(distances, writes) * leads) * ran
            for uses, distances, leads, ran, writes in self._parts
        )
        return sum(shares) * self._sectors


def _add_dram(
    counts: Mapping[str, Array],
    streams: dict[tuple[int, bool], _Stream],
    block: _OneBlock,
    wave: Callable[[set[int]], Trace],
    gpu: Hardware,
    shape: Shape,
) -> None:
    stack = {writes: streams.pop((STACK, writes)) for writes in (False, True) if (STACK, writes) in streams}
    frames = max((each.asked for each in stack.values()), default=0) * shape.at_once / shape.blocks
    shared = [each for each in streams.values() if each.asked > _SHARED_ENOUGH * each.size]
    misses = float(gpu.l2_misses(sum(each.live for each in shared) + frames))
    asked = sum(each.asked for each in streams.values())
    sparse = [each for each in streams.values() if block.bursts[each.rows].sum() * BURST > 2.5 * each.asked]
    much = counts["l2_sectors"].sum() / _NOTABLE
    doubtful = [
        each
        for each in dict.fromkeys((*sparse, *shared))
        if each.asked > asked / _NOTABLE
        and (each.size > _SMALL or counts["l2_sectors"][each.rows].sum() > much)
    ]
    together = wave({max(each.rows, key=block.new.__getitem__) for each in doubtful}) if doubtful else None
    for each in shared:
        most = min(shape.at_once, each.asked / max(1, each.size))
        each.sharing = _sharing(together, each.rows, _DRAM_UNIT) if together and each in doubtful else most
    fetched = sum(each.asked / each.sharing for each in streams.values())
    others, sizes = shape.at_once * (fetched + 1) / (asked + 1), sum(each.size for each in streams.values())
    dropped = block.again(
        # What is written is held by both halves of L2.
        lambda each, writes: (gpu.l2_misses if writes else gpu.own_misses)(np.minimum(each * others, sizes))
    )
    dropped = np.minimum(dropped, np.maximum(0, counts["l2_sectors"] * _DRAM_UNIT - block.new))
    for (array, writes), each in streams.items():
        rows, again = each.rows, misses * (each.size > _SMALL) * max(0, each.asked / each.sharing - each.size)
        total = block.new[rows] * (each.size + again) / max(1, each.asked) + dropped[rows] / each.sharing
        bursts = total.sum() / BURST
        if writes and dropped[rows].any():  # lines then leave L2 one by one, each with what it has so far
            bursts = total.sum() / SECTOR * counts["lines"][rows].sum() / counts["sectors"][rows].sum()
            bursts = max(total.sum() / BURST, bursts * min(1, 2 * dropped[rows].sum() / total.sum()))
        if together and each in sparse:
            bursts = max(
                bursts, min(total.sum() / SECTOR, block.bursts[rows].sum() / _sharing(together, rows, BURST))
            )
        counts["dram_written" if writes else "dram_read"][rows] = total
        counts["dram_once"][rows] = block.new[rows] * each.size / max(1, each.asked)
        counts["dram_bursts"][rows] = bursts * total / max(1, total.sum())
        # A sector is read if it leaves L2 before all of it is written, or if an atomic adds to it.
        useful, written = counts["bytes"][rows].sum(), counts["sectors"][rows].sum() * SECTOR
        if (
            writes
            and (array, False) not in streams
            and (counts["slots"][rows].any() or useful < 0.9 * min(written, total.sum()))
        ):
            counts["dram_read"][rows] = total
        # Blocks that ask for a sector together all wait for it, and neighbours among them share a request.
        far = total * each.sharing
        counts["l2_merged"][rows] = counts["l2_sectors"][rows] * gpu.merged(each.sharing) * (not writes)
        counts["dram_waits"][rows] = counts["l2_waits"][rows] * np.minimum(
            1, far / np.maximum(1, counts["l2_sectors"][rows] * SECTOR)
        )
    for writes, each in stack.items():  # the next block gets the same addresses
        rows, moved = each.rows, counts["l2_sectors"][each.rows] * SECTOR
        again = block.again(lambda each, _: gpu.l2_misses(each * shape.at_once))
        total = np.minimum(moved, block.new[rows] * gpu.l2_misses(frames) + again[rows])
        counts["dram_written" if writes else "dram_read"][rows] = counts["dram_once"][rows] = total
        counts["dram_waits"][rows] = counts["l2_waits"][rows] * total / np.maximum(1, moved)
