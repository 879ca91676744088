"""What a log says of a run, whichever tool printed it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from sassview.binary.triple import Triple

ASSERT, TRAP = "Warp Assert", "Trace/breakpoint trap"  # as cuda-gdb names them


class Action(Enum):
    """What a report says that its instruction does."""

    READ = "read"
    WRITE = "write"
    ATOMIC = "atomic"
    ACCESS = "access"  # of memory, in any way
    BARRIER = "barrier"
    CALL = "call"
    ANY = "instruction"


class Operation(NamedTuple):
    """What the instruction of a report must be like."""

    action: Action = Action.ANY
    space: str = ""  # global, shared or local
    size: int = 0  # in bytes
    text: str = ""  # as a debugger disassembled it


class Frame(NamedTuple):
    """A place in device code. A log may leave out any part of it."""

    name: str = ""  # of its function, which may be inlined
    host: str = ""  # the kernel that holds that function as a subroutine
    offset: int | None = None
    file: str = ""
    line: int = 0
    from_symbol: bool = False  # whether the offset counts from a subroutine's start, and not from its host's
    pc: int | None = None  # the address as loaded


class Unit(Enum):
    """What a report counts."""

    REPORT = auto()
    HAZARD = auto()
    THREAD = auto()


class Report(NamedTuple):
    """One report about one instruction. A race has one for each of its accesses."""

    kind: str
    frames: tuple[Frame, ...]  # its own place, and then the callers
    operation: Operation = Operation()
    thread: Triple | None = None
    block: Triple | None = None
    times: int = 1  # 0 where a debugger does not count the threads
    unit: Unit = Unit.REPORT
    details: tuple[str, ...] = ()
    rivals: tuple[tuple[Frame, Operation], ...] = ()  # the accesses that it races with
    stop: Frame | None = None  # where the warp stood, if it ran on after the fault
    precise: bool = True
    exception: int | None = None  # the driver's number, where the log has no name for it


@dataclass(frozen=True, kw_only=True)
class Log:
    """The reports of compute-sanitizer, of cuda-gdb, and of the driver."""

    reports: Sequence[Report] = ()
    stops: Sequence[Report] = ()  # where a debugger found the threads of a run that has no fault
    others: Sequence[str] = ()  # the headings of reports that name no instruction, such as a leak's
    modules: Sequence[str] = ()  # the programs and libraries that it names, the likeliest first
    summaries: Sequence[str] = ()
    cut: bool = False  # whether a run of the sanitizer lacks its summary
    disassembled: bool = False  # whether a debugger listed code in it
