"""A whole GPU: its published sizes, with costs from microbenchmarks on an H100 or an H200."""

import functools
import tomllib
from dataclasses import dataclass
from importlib import resources
from typing import NamedTuple

import numpy as np

from sassview.analysis.launch.shape import Shape
from sassview.analysis.timing.machine import CALIBRATED, Machine
from sassview.sass.numbers.formats import Array

_CARVE_OUTS = 0, 8, 16, 32, 64, 100, 132, 164, 196, 228  # KiB of L1 that may become shared memory
_LEAST_L1, _HOPELESS = 16 << 10, 8  # bytes; times a cache's size, at which nothing is found in it
Curve = list[list[float]]  # points


class Costs(NamedTuple):
    """A table of resources/launch.toml. Times are cycles; one of L2 is as each multiprocessor sees it."""

    start: float  # of an empty kernel
    first_access: float  # beyond its latency
    cold_code: float  # for each instruction that has not been fetched yet
    block_start: float  # the least between two blocks of one multiprocessor
    next_block: float  # from the end of a block to the start of the one that takes its place
    dram_latency: float
    dram_spread: float  # the last of n lines comes n to this power times as late as one
    bulk_latency: float  # of a copy that hits in L2
    dram_reading: float  # the share of the peak that is reached
    dram_writing: float
    dram_turning: float  # bytes that are lost for each that is both read and written
    read_burst: float  # the bytes that could have moved in the time of a lone burst
    write_burst: float
    left_in_l2: float  # the share of L2 that is not yet written back when a launch ends
    reading_norm: float  # the p-norm that joins latency and bandwidth, as queues grow near the limit
    copying_norm: float
    l2_sector: float
    l2_line: float
    l2_missed_sector: float
    l2_missed_line: float
    l2_written_sector: float
    l2_written_line: float
    l2_partial: float  # the factor for sectors that are only partly written
    port_sector: float  # between one multiprocessor and L2
    port_line: float
    port_written_sector: float
    l1_misses: Curve  # by the bytes between two uses, as a share of the cache
    l2_misses: Curve  # of data that all multiprocessors read, which both of its halves then hold
    own_misses: Curve  # in L2, of data that only one reads
    merged: Curve  # the share of reads that L2 is spared, by the multiprocessors that make them at once
    atomic_slot: float  # in one slice of L2
    atomic_slices: float  # for each multiprocessor
    integer_turn: float  # of atomics on one address
    float_turn: float
    swap_round: float  # until one of a few compare-and-swaps has succeeded
    swap_rival: float  # what each further thread adds to that
    tensor_clocks: Curve  # the share of the boost clock, by how busy the tensor cores are


@functools.cache
def measured() -> dict[str, Costs]:
    """By the card's name. The first stands in for all others."""
    text = resources.files("sassview.resources").joinpath("launch.toml").read_text(encoding="utf-8")
    return {name: Costs(**each) for name, each in tomllib.loads(text).items()}


def _misses(fill: Array, curve: Curve) -> Array:
    fills, misses = zip(*curve, strict=True)
    return np.interp(fill, [*fills, _HOPELESS], [0, *misses[1:], 1])


@dataclass(frozen=True)
class Hardware:
    """One card."""

    machine: Machine
    name: str
    sms: int
    hertz: float
    dram_rate: float  # bytes in a second, at the peak
    l2_size: int
    l1_size: int  # with the shared memory
    clock_is_known: bool = False  # else it is the boost clock, which the tensor cores lower

    @property
    def calibrated(self) -> bool:
        return self.name in measured()

    @functools.cached_property
    def costs(self) -> Costs:
        own = measured().get(self.name) or next(iter(measured().values()))
        if self.clock_is_known or self.machine.sm != CALIBRATED:
            own = own._replace(tensor_clocks=[[0, 1], [1, 1]])
        if self.machine.sm == CALIBRATED:
            return own
        return own._replace(merged=[], dram_latency=self.machine.latencies[2])

    @property
    def l2_latency(self) -> float:
        return self.machine.latencies[1]

    def l1_bytes(self, shape: Shape) -> int:
        taken = next(
            (each << 10 for each in _CARVE_OUTS if each << 10 >= shape.shared * shape.room), self.l1_size
        )
        return max(_LEAST_L1, self.l1_size - taken)

    def l1_misses(self, fill: Array) -> Array:
        return _misses(fill, self.costs.l1_misses)

    def l2_misses(self, size: Array) -> Array:
        return _misses(size / self.l2_size, self.costs.l2_misses)

    def own_misses(self, size: Array) -> Array:
        return _misses(size / self.l2_size, self.costs.own_misses)

    def merged(self, sharing: float) -> float:
        counts, shares = zip([1, 0], *self.costs.merged, strict=True)
        return float(np.interp(np.log(sharing), np.log(counts), shares))

    def wait(self, l2: float, dram: float, lines: float = 1) -> float:
        """Beyond a hit in L1, for the shares of requests that get as far as L2, and as DRAM."""
        slowest = self.costs.dram_latency * max(1, lines) ** self.costs.dram_spread
        return float(l2 * (self.l2_latency - self.machine.latencies[0]) + dram * (slowest - self.l2_latency))
