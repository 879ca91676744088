"""The counts of one launch in one function."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

COUNTS = (
    "samples",
    "executed",
    "threads",
    "sectors",
    "sectors_ideal",
    "wavefronts",
    "wavefronts_ideal",
    "local_sectors",
)


class Totals(NamedTuple):
    """Of a whole launch. None is what was not recorded."""

    nanoseconds: float | None = None
    hertz: float | None = None
    busy: Mapping[str, float] = {}  # shares of the peak: `dram`, `l2`, `l1` and `compute`
    dram_bytes: float | None = None


@dataclass(frozen=True, eq=False)
class Measured:
    """Each sequence has a number for every row. A count that was not recorded is left out."""

    title: str
    counts: Mapping[
        str, Sequence[int]
    ]  # by a name of COUNTS; `threads` sums the active ones over all executions
    stalls: Sequence[Mapping[str, int]]  # by reason, without zeros
    total: int  # the samples of the whole launch, with those in other functions
    elsewhere: Mapping[str, int]  # those, by the function's name
    sources: Mapping[str, str] = field(default_factory=dict)  # the text of each file that the report holds
    totals: Totals = field(default_factory=Totals)

    def count(self, name: str, row: int) -> int | None:
        return self.counts[name][row] if name in self.counts else None

    def share(self, samples: float) -> float:
        return samples / (self.total or 1)
