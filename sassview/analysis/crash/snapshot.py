"""One stopped thread, from a core dump or from a debugger."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sassview.binary.triple import Triple


class Frame(NamedTuple):
    """One call on the stack.

    The address is an offset in the function, or None where the code is not at hand.
    """

    function: str
    address: int | None
    source: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """Rows are those of one function. Registers are by their bit, and a predicate is 0 or 1."""

    block: Triple
    thread: Triple
    lane: int
    row: int | None  # the instruction that it would run next; None if it stands in another function
    registers: Mapping[int, int]
    across: Callable[[int], Mapping[int, int]]  # one register in each lane of the warp; it may take a while
    active: int  # the lanes that run
    present: int  # and those that have not exited
    frames: Sequence[Frame]
    constants: Mapping[int, int]  # the words of constant bank 0 that are known, by offset
    read: Callable[[str, int, int], int | None] = lambda space, address, size: None
    exists: Callable[[str, int], bool | None] = lambda space, address: None  # None where that is unknown
    lacks: frozenset[str] = frozenset()  # the spaces of memory that a dump was made without
    windows: Mapping[str, range] = field(default_factory=dict)  # generic addresses that are not global
    specials: Mapping[str, int] = field(default_factory=dict)  # special registers, by name
    bystander: bool = False  # other threads have an exception, and this one has none
    fault_row: int | None = None
    overwritten: int = 0  # the registers that may have changed since the fault
    changed: int = 0  # and those that did since a debugger's last stop
    variables: Sequence[tuple[str, str]] = ()
