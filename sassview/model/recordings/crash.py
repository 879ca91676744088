"""The faults of a run, whether a core dump or a sanitizer's log tells of them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sassview.analysis.crash.snapshot import Snapshot
from sassview.analysis.given import Given
from sassview.binary.triple import Triple
from sassview.errors import SelectionError
from sassview.graph import captions
from sassview.model.function import Function
from sassview.sass import registers
from sassview.sass.listing import Location

# By the driver's number: cuda-gdb's name, and what it means.
EXCEPTIONS = {
    1: ("Lane Illegal Address", "A thread used an address that is not mapped."),
    2: ("Lane User Stack Overflow", "A thread ran out of stack. Recurse less, or raise cudaLimitStackSize."),
    3: ("Device Hardware Stack Overflow", "Calls or divergence were nested too deeply."),
    4: ("Warp Illegal Instruction", "The instruction is not valid, or not with these operands."),
    5: ("Warp Out-of-range Address", "A thread went outside its shared or local memory."),
    6: ("Warp Misaligned Address", "The address is no multiple of the size of the access."),
    7: ("Warp Invalid Address Space", "The address lies in a memory that this instruction cannot use."),
    8: ("Warp Invalid PC", "A thread jumped to an address with no code, as through a bad function pointer."),
    9: ("Warp Hardware Stack Overflow", "Calls or divergence were nested too deeply."),
    10: ("Device Illegal Address", "A thread used a global address that is not mapped."),
    11: ("Lane Misaligned Address", "The address is no multiple of the size of the access."),
    12: ("Warp Assert", "An assert failed."),
    13: ("Lane Syscall Error", "A call such as free or printf was given a bad argument."),
    14: (
        "Warp Illegal Address",
        "A thread used an address that is not mapped, or that is outside its memory.",
    ),
    15: ("Invalid Managed Memory Access", "A system-wide atomic used memory that cannot migrate."),
    16: ("Lane Invalid System Atomic", "A system-wide atomic used memory that does not support it."),
    17: ("Cluster Out-of-range Address", "A thread went outside another block's shared memory."),
    18: (
        "Cluster Block Not Present",
        "A thread used the shared memory of a block that had not started, or had exited.",
    ),
    19: ("Warp Stack Canary", "Something overwrote the stack."),
    20: ("Warp Tensor Memory Access", "A warp used tensor memory that it had not allocated."),
    21: ("Warp Tensor Memory Leak", "A block exited without freeing its tensor memory."),
    22: ("Call Requires Newer Driver", "The code calls a function that this driver lacks."),
}


def parse_triple(text: str, what: str) -> Triple:
    parts = text.strip("() ").replace(",", " ").split()
    if not 1 <= len(parts) <= 3 or not all(each.isdecimal() and len(each) < 11 for each in parts):
        raise SelectionError(f"{text[:40]!r} is no {what}. Write one as 7 or 7,1,0.")
    x, y, z = [*map(int, parts), 0, 0][:3]
    return x, y, z


def triple_text(triple: Triple) -> str:
    return ",".join(map(str, triple))


@dataclass(frozen=True, eq=False, kw_only=True)
class Fault:
    """All threads or reports of one kind at one instruction."""

    name: str  # of its function
    function: Function | None  # None where the code is not at hand
    address: int | None
    kind: str
    meaning: str = ""
    count: int
    block: Triple | None  # of the thread to look at first
    thread: Triple | None
    precise: bool = True  # or else the address is only where the thread stopped
    details: Sequence[str] = ()
    recorded_source: Location | None = None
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

    @property
    def row(self) -> int | None:
        return (
            self.function.listing.row_at(self.address) if self.function and self.address is not None else None
        )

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

    def to_dict(self, snapshot: Snapshot | None) -> dict[str, Any]:
        """Its row in `sassview crash --json`."""
        own = snapshot and self.function and snapshot.row is not None
        held = sum(1 << bit for bit in snapshot.registers) if snapshot else 0
        return {
            "function": self.function.name if self.function else self.name,
            "demangled": self.function.demangled if self.function else self.name,
            "address": self.address,
            "text": self.text,
            "kind": self.kind,
            "source": self.source,
            "count": self.count,
            "precise": self.precise,
            "races_with": list(self.races_with),
            "block": snapshot.block if snapshot else self.block,
            "thread": snapshot.thread if snapshot else self.thread,
            "stopped_at": self.function.listing.addresses[snapshot.row or 0]
            if own and self.function and snapshot
            else None,
            "registers": snapshot
            and {registers.NAMES[bit]: number for bit, number in snapshot.registers.items()},
            "overwritten": snapshot and registers.names(snapshot.overwritten & held),
            "stack": snapshot and [each._asdict() for each in snapshot.frames],
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Waiting:
    """The threads that stand at one instruction, in a run that hung or was interrupted."""

    name: str  # of its function
    function: Function | None  # None where the code is not at hand
    address: int | None
    threads: int | None  # None where a log does not count them
    block: Triple | None = None  # of the thread to look at first
    thread: Triple | None = None
    recorded_source: Location | None = None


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
    def notes(self) -> list[str]:
        """What else the reader should know."""
        return []

    @property
    def mapped(self) -> list[range]:
        """The global memory that is known to exist."""
        return []

    def snapshot(
        self, fault: Fault, block: Triple | None = None, thread: Triple | None = None
    ) -> Snapshot | None:
        """One thread, with the rows of the fault's function. By default it is the one at fault."""
        return None

    def standing(self, function: Function) -> Counter[int] | None:
        """The threads that were to run each row next."""
        return None

    def given(self, function: Function) -> Given:
        faults, standing = Counter[int](), self.standing(function)
        for fault in self.faults:
            if fault.function is function and fault.row is not None:
                faults[fault.row] += fault.count
        return replace(
            function.analyse().given,
            faults=tuple(faults.items()),
            standing=None if standing is None else tuple(standing.items()),
        )
