"""Where all threads stand in a program that cuda-gdb has interrupted."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from sassview.analysis.emulation.setup import coordinates, number_of
from sassview.binary.triple import Triple
from sassview.model.emulation import bank
from sassview.model.function import Function
from sassview.model.recordings.crash import Crash, Fault, Site, Waiting
from sassview.model.scenario.launch import Launch, Origin

if TYPE_CHECKING:
    from sassview.model.causes.evidence import Standstill
    from sassview.model.causes.replay import Replay


_FEW_SMS = 16  # a launch on no more is taken to leave some free


class Run(NamedTuple):
    """Threads that follow each other and stand at one row. Each end is a block and a thread."""

    place: tuple[Function, int] | None
    first: tuple[Triple, Triple]
    last: tuple[Triple, Triple]
    threads: int


class Listed(NamedTuple):
    """One launch, as cuda-gdb lists it."""

    grid: Triple
    block: Triple
    sms: int  # that it runs on
    parameters: bytes  # empty if they could not be read
    runs: Sequence[Run]

    def threads(self, run: Run, block: Triple) -> range | None:
        """The numbers of those in one block. None if its blocks have lost different threads."""
        (first, low), (last, high) = (
            (number_of(a, self.grid), number_of(b, self.block)) for a, b in (run.first, run.last)
        )
        own, size = number_of(block, self.grid), math.prod(self.block)
        if not first <= own <= last:
            return range(0)
        if run.threads == (last - first) * size + high + 1 - low:
            return range(low if own == first else 0, high + 1 if own == last else size)
        return range(low, high + 1) if run.threads == (last + 1 - first) * (high + 1 - low) else None


class Interruption(Crash):
    """`waiting` has the number of each place's launch."""

    def __init__(self, waiting: Mapping[Waiting, str], launches: Mapping[str, Listed]) -> None:
        self._launches = {each: launches.get(number) for each, number in waiting.items()}

    @property
    def faults(self) -> list[Fault]:
        return []

    @property
    def waiting(self) -> list[Waiting]:
        return list(self._launches)

    def _listed(self, site: Site) -> Listed | None:
        return self._launches.get(site) if isinstance(site, Waiting) else None

    def standstill(self, site: Site, block: Triple) -> "Standstill | None":
        from sassview.model.causes.evidence import Stand, Standstill, without_registers

        if (launch := self._listed(site)) is None or (function := site.function) is None:
            return None
        threads = defaultdict[int, list[int]](list)
        for run in launch.runs:
            numbers = launch.threads(run, block)
            if numbers is None or (numbers and (run.place is None or run.place[0] is not function)):
                return None
            if numbers and run.place:
                threads[run.place[1]] += numbers
        constants = bank.constants(function.analyse(), launch.block, launch.grid, launch.parameters)
        stands = []
        for row, own in threads.items():
            x, y, z = coordinates(own[0], launch.block)
            stands.append(Stand(row, own, without_registers(row, block, (x, y, z), constants=constants)))
        ends = [[number_of(own, launch.grid) for own, _ in (run.first, run.last)] for run in launch.runs]
        blocks = {each for first, last in ends for each in range(first, last + 1)}
        return Standstill(
            analysis=function.analyse(),
            grid=launch.grid,
            block=launch.block,
            stands=stands,
            elsewhere=[
                each.place[1] if each.place and each.place[0] is function else None for each in launch.runs
            ],
            resident=len(blocks),
            is_crowded=len(blocks) >= launch.sms > _FEW_SMS and math.prod(launch.grid) - 1 not in blocks,
            deadlocks=lambda: self.replay(site, block).deadlocks() if launch.parameters else (),
        )

    def replay(self, site: Site, block: Triple | None = None, thread: Triple | None = None) -> "Replay":
        found = super().replay(site, block, thread)
        if (launch := self._listed(site)) is None:
            return found
        return replace(
            found,
            launch=Launch.of(Origin.DUMP, grid=launch.grid, block=launch.block),
            constants=bank.constants(found.kernel.analyse(), launch.block, launch.grid, launch.parameters),
        )
