"""The cycles that the memory system needs for some of a launch's work, if nothing else holds it up."""

import math
from typing import NamedTuple

import numpy as np

from sassview.analysis.launch import contention
from sassview.analysis.launch.hardware import Hardware
from sassview.analysis.launch.shape import Shape
from sassview.analysis.launch.work import Work
from sassview.analysis.memory.counting import LINE, SECTOR
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.effects import Atomic


class Traffic(NamedTuple):
    """Sums over rows. Those of L2 and of its port are cycles, for the whole GPU as one multiprocessor."""

    read: float  # bytes of DRAM
    written: float
    bursts: float  # the bytes that could have moved in their time
    l2_reading: float
    l2_fetching: float  # what it misses crosses between its halves, as writes do
    l2_writing: float
    port_reading: float
    port_writing: float

    def __add__(self, other: "Traffic") -> "Traffic":  # type: ignore[override]
        return Traffic(*(a + b for a, b in zip(self, other, strict=True)))


NONE = Traffic(*[0.0] * len(Traffic._fields))


def norm(p: float, *values: float) -> float:
    most = max(values)
    return most and most * float(sum((each / most) ** p for each in values) ** (1 / p))


def kept_in_l2(work: Work, gpu: Hardware) -> float:
    """The share of what is written that is still in L2 when the launch ends."""
    lines = sum(float(each["dram_bursts"] @ each.writes) for each in work.functions)
    return min(1, gpu.costs.left_in_l2 * gpu.l2_size / max(1, work.total("dram_written"), lines * LINE))


def of(work: Work, shares: Array, gpu: Hardware, kept: float) -> Traffic:
    """`shares` has a part of each row."""
    costs, reads, writes = gpu.costs, shares * ~work.writes, shares * work.writes
    sectors, lines = work["l2_sectors"], work["l2_lines"]
    missed = np.minimum(1, work["dram_read"] / SECTOR / np.maximum(1, sectors))
    served = 1 - work["l2_merged"] / np.maximum(1, sectors)
    fetching = max(
        reads @ (missed * sectors) * costs.l2_missed_sector, reads @ (missed * lines) * costs.l2_missed_line
    )
    partial = np.where(work["bytes"] < 0.9 * SECTOR * work["sectors"], costs.l2_partial, 1)
    storing = (sectors * costs.l2_written_sector + lines * costs.l2_written_line) * partial
    adding = work["slots"] * costs.atomic_slot / costs.atomic_slices
    filled = writes * (work["dram_read"] > 0)
    return Traffic(
        shares @ work["dram_read"],
        shares @ work["dram_written"] * (1 - kept),
        work["dram_bursts"] @ (reads * costs.read_burst + (filled + writes * (1 - kept)) * costs.write_burst),
        max(reads @ (served * sectors) * costs.l2_sector, reads @ (served * lines) * costs.l2_line),
        fetching,
        writes @ np.where(work["slots"] > 0, adding, storing),
        max(reads @ sectors * costs.port_sector, shares @ lines * costs.port_line),
        writes @ np.maximum(sectors, work["slots"]) * costs.port_written_sector,
    )


def in_dram(own: Traffic, gpu: Hardware) -> float:
    costs = gpu.costs
    moved = own.read / costs.dram_reading + own.written / costs.dram_writing
    return (
        max(moved + costs.dram_turning * min(own.read, own.written), own.bursts) * gpu.hertz / gpu.dram_rate
    )


def in_l2(own: Traffic, gpu: Hardware) -> float:
    return (
        max(norm(gpu.costs.reading_norm, own.l2_reading, own.l2_writing), own.l2_fetching + own.l2_writing)
        / gpu.sms
    )


def queueing(own: Traffic, gpu: Hardware) -> float:
    """The norm for this mix of reads and writes."""
    mixed = 2 * min(own.read, own.written) / max(1, own.read + own.written)
    return gpu.costs.reading_norm + mixed * (gpu.costs.copying_norm - gpu.costs.reading_norm)


def in_contention(work: Work, gpu: Hardware, shape: Shape) -> float:
    """Atomics on one sector take turns, and those on one chunk share a slice of L2."""
    (slots, chunks, turns, rows, queue), costs = work.contention, gpu.costs
    if not (own := [row for row in rows if row < len(work.code.listing)]):
        return 0
    slices = costs.atomic_slices * gpu.sms
    per_slot = costs.atomic_slot / (slices * -math.expm1(-chunks / slices))
    if own[0] in contention.retried(work.code) and own[0] not in work.mnemonics:
        rivals = turns * shape.at_once / shape.blocks * (2 - min(1, 1 / shape.waves))
        rivals = min(rivals, shape.at_once * shape.threads)
        # One of the rivals wins each round, so on average a thread tries for half as many rounds.
        contended = min(1, slots / max(1, work["slots"][own].sum()))
        tries = work["sectors"][own].sum() * contended * (1 + rivals / 2)
        reading = of(work, np.ones(len(work.writes)), gpu, 0).l2_reading / gpu.sms  # the first guesses too
        return float(max(turns * (costs.swap_round + costs.swap_rival * rivals), tries * per_slot + reading))
    atomics = (
        each for each in work.code.listing.instructions[own[0]].meaning.effects if isinstance(each, Atomic)
    )
    kinds = [each.reduction.type for each in atomics if each.reduction and each.reduction.type]
    is_float = own[0] in work.mnemonics or any(each.is_float for each in kinds)
    return max(slots * per_slot, queue * (costs.float_turn if is_float else costs.integer_turn))
