"""The faults of a run, whether a core dump or a sanitizer's log tells of them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sassview.analysis.crash.cause import Cause
from sassview.analysis.crash.snapshot import Snapshot
from sassview.binary import names, products
from sassview.binary.architecture import Architecture
from sassview.binary.triple import Triple, sizes_text
from sassview.errors import SelectionError
from sassview.graph import captions
from sassview.model.function import Function
from sassview.model.scenario.launch import Device, Launch, Origin
from sassview.model.scenario.scenario import Recording
from sassview.sass import registers
from sassview.sass.listing import Location

if TYPE_CHECKING:
    from sassview.model.causes.evidence import Evidence, Standstill
    from sassview.model.causes.replay import Replay


_MOST_TRIED = 6  # places


@dataclass(frozen=True, kw_only=True)
class RecordedLaunch:
    """How a kernel was launched, as a dump tells it."""

    grid: Triple
    block: Triple
    cluster: Triple | None
    dynamic_shared: int | None  # in bytes; a light dump has it only to the nearest 128
    gpu: str  # the product's name
    sms: int | None
    compute_capability: tuple[int, int] | None = None  # the GPU's, which may be newer than its code's

    @property
    def launch(self) -> Launch:
        major, minor = self.compute_capability or (0, 0)
        recorded = Architecture(10 * major + minor) if major else None
        product = products.of_device(self.gpu, recorded)
        architecture = recorded or (product.architecture if product else None)
        return Launch.of(
            Origin.DUMP,
            gpu=architecture and Device(architecture, product, self.sms),
            grid=self.grid,
            block=self.block,
            cluster=self.cluster,
            dynamic_shared=self.dynamic_shared,
        )

    @property
    def text(self) -> str:
        parts = (
            f"grid {sizes_text(self.grid)}",
            f"block {sizes_text(self.block)}",
            self.cluster and f"cluster {sizes_text(self.cluster)}",
            self.dynamic_shared and f"{self.dynamic_shared:,} bytes of dynamic shared memory",
            self.gpu and f"on {self.gpu}",
        )
        return ", ".join(map(str, filter(None, parts)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Site:
    """An instruction that a recording points to."""

    name: str  # of its function
    function: Function | None  # None where the code is not at hand
    address: int | None
    possible: Sequence[int] = ()  # where the address is unknown, those that it may be
    block: Triple | None = None  # of the thread to look at first
    thread: Triple | None = None
    recorded_source: Location | None = None
    launch: RecordedLaunch | None = None
    crash: "Crash | None" = field(default=None, repr=False)

    @property
    def cause(self) -> Cause | None:
        """None where the recording does not show it."""
        found = self.crash.cause(self) if self.crash else None
        return found if found and found.id else None

    @property
    def demangled(self) -> str:
        return self.function.demangled if self.function else names.demangle(self.name)

    @property
    def row(self) -> int | None:
        return (
            self.function.listing.row_at(self.address) if self.function and self.address is not None else None
        )

    @property
    def first_row(self) -> int | None:
        """Its row, or else the first that it may be."""
        if self.function and self.address is None and self.possible:
            return self.function.listing.row_at(self.possible[0])
        return self.row

    @property
    def text(self) -> str | None:
        return (
            None
            if self.function is None or self.row is None
            else self.function.listing.instructions[self.row].text
        )

    @property
    def source(self) -> Location | None:
        chain = () if self.function is None or self.row is None else self.function.listing.sources[self.row]
        return chain[0] if chain else self.recorded_source

    def to_dict(self, snapshot: Snapshot | None = None) -> dict[str, Any]:
        """Its row in `sassview crash --json`."""
        held = sum(1 << bit for bit in snapshot.registers) if snapshot else 0
        return {
            "function": self.function.name if self.function else self.name,
            "demangled": self.demangled,
            "address": self.address,
            "possible": list(self.possible),
            "text": self.text,
            "source": self.source,
            "launch": self.launch and asdict(self.launch),
            "block": snapshot.block if snapshot else self.block,
            "thread": snapshot.thread if snapshot else self.thread,
            "stopped_at": self.function.listing.addresses[snapshot.row]
            if self.function and snapshot and snapshot.row is not None
            else None,
            "registers": snapshot
            and {registers.NAMES[bit]: number for bit, number in snapshot.registers.items()},
            "overwritten": snapshot and registers.names(snapshot.overwritten & held),
            "stack": snapshot and [each._asdict() for each in snapshot.frames],
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Fault(Site):
    """All threads or reports of one kind at one instruction."""

    kind: str
    meaning: str = ""
    count: int
    precise: bool = True  # or else the address is only where the thread stopped
    details: Sequence[str] = ()
    unit: str = "thread"  # of `count`
    races_with: Sequence[int] = ()  # the addresses of the accesses that this one races with

    @property
    def extent(self) -> str:
        whole_warps = (
            " in the warps that have it"
            if self.unit == "thread" and self.count > 1 and self.kind.startswith("Warp")
            else ""
        )
        return captions.count(self.count, self.unit) + whole_warps

    def to_dict(self, snapshot: Snapshot | None = None) -> dict[str, Any]:
        return super().to_dict(snapshot) | {
            "kind": self.kind,
            "count": self.count,
            "unit": self.unit,
            "precise": self.precise,
            "races_with": list(self.races_with),
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Waiting(Site):
    """The threads that stand at one instruction, in a run that hung or was interrupted."""

    threads: int | None  # None where a log does not count them

    def to_dict(self, snapshot: Snapshot | None = None) -> dict[str, Any]:
        return super().to_dict(snapshot) | {"threads": self.threads}


class Crash(ABC):
    """`faults` may disassemble, so the GUI thread does not ask for it first."""

    @property
    @abstractmethod
    def faults(self) -> list[Fault]: ...

    @property
    def waiting(self) -> list[Waiting]:
        """Where the threads stand if none has a fault, the most threads first."""
        return []

    @property
    def places(self) -> list[Site]:
        """The faults, and then where threads wait. The first is the one to show."""
        return [*self.faults, *self.waiting]

    def launch_of(self, function: Function) -> RecordedLaunch | None:
        """The launch that ran this function."""
        return next((each.launch for each in self.places if each.function is function and each.launch), None)

    @property
    def notes(self) -> list[str]:
        """What else the reader should know."""
        return []

    @property
    def mapped(self) -> list[range]:
        """The global memory that is known to exist."""
        return []

    def snapshot(
        self, site: Site, block: Triple | None = None, thread: Triple | None = None
    ) -> Snapshot | None:
        """One thread, with the rows of the site's function. By default it is the site's own."""
        return None

    @cached_property
    def _causes(self) -> dict[object, Cause | None]:
        return {}

    def cause(self, site: Site, block: Triple | None = None, thread: Triple | None = None) -> Cause | None:
        """Why it has failed or waits, or else what is known. In a hang, one block's places share it."""
        block, thread = block or site.block, thread or (site.thread if block in (None, site.block) else None)
        key = (site.function, site.launch, block) if isinstance(site, Waiting) else (site, block, thread)
        if key not in self._causes:
            self._causes[key] = self._cause(site, block, thread)
        found = self._causes[key]
        if (
            isinstance(site, Fault)
            and not (found and found.id)
            and (block, thread) != (site.block, site.thread)
        ):
            return self.cause(site)  # that thread is not the one at fault
        return found

    def _cause(self, site: Site, block: Triple | None, thread: Triple | None) -> Cause | None:
        from sassview.model.causes import fault, hang

        if isinstance(site, Fault):
            evidence = self.evidence(site, block, thread)
            return fault.cause(evidence) if evidence else None
        found = self.standstill(site, block) if block and not self.faults else None
        return hang.cause(found) if found else None

    def leading(self, function: Function | None = None) -> tuple[Site, Cause] | None:
        """The first place whose cause is shown, or else the first of which anything is known."""
        places = [each for each in self.places if function in (None, each.function)][:_MOST_TRIED]
        found = ((each, cause) for each in places if (cause := self.cause(each)))
        first = next(found, None)
        return first if first is None or first[1].id else next((each for each in found if each[1].id), first)

    def evidence(self, site: Fault, block: Triple | None, thread: Triple | None) -> "Evidence | None":
        return None

    def standstill(self, site: Site, block: Triple) -> "Standstill | None":
        return None

    def replay(self, site: Site, block: Triple | None = None, thread: Triple | None = None) -> "Replay":
        """Of the block that has failed, or of another."""
        from sassview.model.causes import waits
        from sassview.model.causes.replay import Replay

        if site.function is None or (row := site.first_row) is None:
            raise SelectionError("The instruction is not known, so it cannot be replayed. Open its program.")
        evidence = self.evidence(site, block, thread) if isinstance(site, Fault) else None
        wait = None if isinstance(site, Fault) else waits.at(site.function.analyse(), row)
        row = evidence.row if evidence else wait.row if wait else row
        return Replay(
            kernel=site.function,
            launch=self.recorded_launch(site.function),
            function=site.function.name,
            address=site.function.listing.addresses[row],
            block=evidence.thread.block if evidence else block or site.block,
            thread=evidence.thread.thread if evidence else thread or site.thread,
            evidence=evidence,
            cause=self.cause(site, block, thread) if evidence else None,
        )

    def locate(
        self, block: Triple | None = None, thread: Triple | None = None, first: Waiting | None = None
    ) -> tuple[Waiting, Snapshot | None]:
        """A thread of a hang, from the first launch that has it, and the place at which it waits."""
        refusals = []
        for site in filter(None, (first, *self.waiting)):
            try:
                found = self.snapshot(site, block, thread)
            except SelectionError as error:
                refusals.append(error)
                continue
            same = (
                each for each in self.waiting if (each.function, each.launch) == (site.function, site.launch)
            )
            return next((each for each in same if found and each.row == found.row), site), found
        raise refusals[0]

    def threads_stopped_at(self, function: Function) -> Counter[int] | None:
        """The threads that were to run each row next."""
        rows = Counter[int]()
        for each in self.waiting:
            if each.function is function and each.row is not None and each.threads:
                rows[each.row] += each.threads
        return rows or None

    def recorded_launch(self, function: Function) -> Launch:
        recorded = self.launch_of(function)
        return recorded.launch if recorded else Launch()

    def recording(self, function: Function) -> Recording:
        faults, stopped = Counter[int](), self.threads_stopped_at(function)
        for fault in self.faults:
            if fault.function is function and fault.row is not None:
                faults[fault.row] += fault.count
        return Recording(
            self.recorded_launch(function),
            faults=tuple(faults.items()),
            threads_stopped_at=None if stopped is None else tuple(stopped.items()),
            cause=found[1] if (found := self.leading(function)) else None,
        )

    def register_values(self, site: Site, block: Triple | None, thread: Triple | None) -> dict[str, int]:
        """One thread's, by name, without those that may have changed since."""
        if (found := self.snapshot(site, block, thread)) is None:
            return {}
        sure = (pair for pair in found.registers.items() if not found.overwritten >> pair[0] & 1)
        return {registers.NAMES[bit]: number for bit, number in sure}
