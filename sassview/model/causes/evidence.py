"""What a recording shows of one fault or one hang, in the same form for dumps, logs and a debugger."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sassview.analysis.crash import between
from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.crash.chain import Chain
from sassview.analysis.crash.reading import Reading
from sassview.analysis.crash.snapshot import Frame, Snapshot
from sassview.binary import names
from sassview.binary.triple import Triple
from sassview.model.analysis import Analysis
from sassview.model.causes import derivation
from sassview.model.causes.derivation import Derivation

NOBODY = (-1, -1, -1)
Who = tuple[Triple, Triple]  # a block and a thread


def without_registers(
    row: int | None, block: Triple | None, thread: Triple | None, **more: object
) -> Snapshot:
    """A thread of which only the place is known, or not even that."""
    known = {"constants": {}, "frames": (), "lane": -1} | more
    return Snapshot(
        block=block or NOBODY,
        thread=thread or NOBODY,
        row=None,
        registers={},
        across=lambda bit: {},
        active=0,
        present=0,
        fault_row=row,
        overwritten=between.EVERYTHING,
        **known,  # type: ignore[arg-type]
    )


@dataclass(frozen=True, kw_only=True)
class Scene:
    """A function and its launch."""

    analysis: Analysis
    grid: Triple | None = None
    block: Triple | None = None
    dynamic_shared: int | None = None
    _chains: dict[int, dict[int, tuple[set[int], int]]] = field(default_factory=dict)

    @cached_property
    def terms(self) -> Derivation:
        return derivation.of(self.analysis)

    def reading(self, thread: Snapshot) -> Reading:
        """Of a thread at its `fault_row`."""
        own = self.analysis
        if thread.fault_row is None or not thread.registers:
            return Reading(thread)
        known = self._chains.setdefault(thread.fault_row, {})
        return Reading(thread, Chain(own.listing, own.flow, own.life_ranges, thread, known))

    def place(self, row: int) -> str:
        """A wait is often an inlined helper, so the kernel's own line is given too."""
        listing = self.analysis.listing
        text, outer = listing.place(row), listing.sources[row][-1:]
        is_inlined = outer and outer[0] != listing.own_line(row) and text.endswith(")")
        return names.printable(f"{text[:-1]}, from {outer[0].short})" if is_inlined else text)

    def cause(
        self,
        kind: Kind | None,
        message: str,
        fix: str,
        rows: Iterable[int | None] = (),
        details: Iterable[str] = (),
        expression: Sequence[str] = (),
    ) -> Cause:
        addresses = self.analysis.listing.addresses
        return Cause(
            kind,
            names.printable(message),
            fix,
            tuple(dict.fromkeys(addresses[each] for each in rows if each is not None)),
            tuple(names.printable(each) for each in details if each),
            tuple(map(names.printable, expression)),
        )


@dataclass(frozen=True, kw_only=True)
class Evidence(Scene):
    """Of one fault."""

    kind: str  # as the GPU or the sanitizer names it
    row: int
    thread: Snapshot
    warp: Callable[[], Iterable[Snapshot]] = tuple  # the threads that ran the row together with it
    failing: Sequence[Who] = ()  # a log's threads, or one of each warp that has the exception
    spared: Sequence[Who] = ()  # some that have not failed, though they would have come here by then
    is_log: bool = False
    address: int | None = None  # as a log gives it
    addresses: Sequence[int] = ()  # of all in `failing`
    allocation: range | None = None  # the nearest, as a log gives it
    mapped: Sequence[range] = ()
    variables: Sequence[range] = ()  # those of the module, which the driver keeps in pages of their own
    said: Sequence[str] = ()  # the lines of the report, and an assertion's message
    frames: Sequence[Frame] = ()
    rivals: Sequence[int] = ()  # the rows that it races with


class Deadlock(NamedTuple):
    """How a replay of a block has hung."""

    message: str
    fix: str
    addresses: Sequence[int]  # at which its threads wait
    registers: Callable[[int, int], int]  # of a thread and a bit
    mbarriers: Mapping[
        int, tuple[int, int]
    ]  # by thread, the address of the one that it waits for, and its word


class Stand(NamedTuple):
    """The threads of one block that stand at one row."""

    row: int
    threads: Sequence[int]  # their numbers in the block, as far as they are known
    first: Snapshot


@dataclass(frozen=True, kw_only=True)
class Standstill(Scene):
    """Of one block of a run that was interrupted."""

    stands: Sequence[Stand]
    elsewhere: Sequence[int | None] = ()  # the rows at which the launch's other blocks stand
    resident: int | None = None  # blocks
    is_crowded: bool = False  # whether later blocks wait for room
    deadlocks: Callable[[], Iterable[Deadlock]] = tuple  # of replays of the block, with several data
