"""The work of a whole launch, row by row. It comes from a sample of blocks, or from a profile."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sassview.analysis.launch.code import Code
from sassview.sass.instruction import Instruction
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics import effects
from sassview.sass.semantics.effects import Async, Atomic, Space, Store

COUNTS = (
    "executed",  # by warps
    "threads",  # that were at the row, whatever their guard
    "longest",  # by the busiest warp of each block
    "requests",  # executions in which some lane accesses memory
    "turns",  # that the lanes of those must take: at one address of an atomic, or at distinct constants
    "bank_turns",  # the wavefronts that a read of constants would take, if they were in shared memory
    "wavefronts",  # of shared memory
    "ideal_wavefronts",
    "sectors",  # of global and local memory, as are all that follow
    "ideal_sectors",
    "lines",
    "bytes",  # without those of lanes that share an address
    "passes",  # through L1
    "slots",  # of atomics in L2: a sector, for each turn
    "bulk",  # bytes that the copy engine moves
    "l2_sectors",
    "l2_lines",
    "l2_merged",  # sectors that share a request with those of another multiprocessor
    "dram_read",  # in bytes
    "dram_written",
    "dram_once",  # of those, what it would move if no byte were moved twice
    "dram_bursts",  # runs of 256 bytes that those lie in
    "l2_waits",  # requests that wait for L2 or for DRAM
    "dram_waits",
)


class Contention(NamedTuple):
    """The atomics on those places of global memory that many blocks aim at."""

    slots: float = 0
    chunks: float = 1  # over how many runs of 512 bytes they are spread; one slice of L2 serves each
    turns: float = 0  # at the busiest address
    rows: tuple[int, ...] = ()  # the busiest first
    queue: float = 0  # the slots of the busiest sector, which follow each other


@dataclass(frozen=True, eq=False)
class Work:
    """One function's counts, by a name of COUNTS and by row. The kernel's has those of its callees."""

    code: Code
    counts: Mapping[str, Array]
    callees: tuple["Work", ...] = ()
    contention: Contention = field(default_factory=Contention)
    lengths: Array | None = None  # of the clusters in the order of the launch, where they differ
    # What a remedy would change in the code:
    mnemonics: Mapping[int, str] = field(default_factory=dict)  # by row; empty for one that goes
    in_flight: Mapping[int, float] = field(default_factory=dict)  # by row, loads for each that it has now
    without_banks: bool = False

    def __getitem__(self, name: str) -> Array:
        return self.counts[name]

    @property
    def functions(self) -> tuple["Work", ...]:
        return self, *self.callees

    def total(self, name: str) -> float:
        return sum(float(each[name].sum()) for each in self.functions)

    def changed(self, rows: Iterable[int], **values: Array | float) -> "Work":
        """With these counts in these rows. An array has a value for every row."""
        own, counts = list(rows), dict(self.counts)
        for name, value in values.items():
            counts[name] = counts[name].copy()
            counts[name][own] = value[own] if isinstance(value, np.ndarray) else value
        return replace(self, counts=counts)

    @cached_property
    def writes(self) -> Array:
        """By row, whether it changes global or local memory."""
        code = self.code.listing.instructions
        own = {
            each: _writes(each) for each in {code[row] for row in np.flatnonzero(self["sectors"]).tolist()}
        }
        return np.array([own.get(each, False) for each in code])


def _writes(instruction: Instruction) -> bool:
    places = [(effect, effects.places(effect)) for effect in instruction.meaning.effects]
    return any(
        isinstance(effect, Store | Atomic) or (isinstance(effect, Async) and own[0].space is not Space.SHARED)
        for effect, own in places
        if own
    )


def empty(rows: int) -> dict[str, Array]:
    return {name: np.zeros(rows) for name in COUNTS}
