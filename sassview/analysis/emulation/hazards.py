"""What a run has found wrong with a kernel."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sassview.analysis.emulation.setup import Setup, coordinates
from sassview.binary.triple import Triple

THREAD_BITS = 10  # a thread's id has its number in the block, and above that the block's number
MOST = 100


class Kind(StrEnum):
    """The `id` of a hazard."""

    OUT_OF_BOUNDS = "out-of-bounds"
    MISALIGNED = "misaligned"
    UNINITIALISED = "uninitialised"
    RACE = "race"
    MISSING_WAIT = "missing-wait"
    MISSING_FENCE = "missing-fence"
    DEADLOCK = "deadlock"
    DIVERGENT_BARRIER = "divergent-barrier"
    STACK_OVERFLOW = "stack-overflow"
    TRAP = "trap"


class Words(NamedTuple):
    """What happened, and what to do about it."""

    message: str
    fix: str


@dataclass
class Found:
    """The first time that a hazard happened, and how often it did. The thread stood at the first row."""

    kind: Kind
    rows: tuple[int, ...]
    thread: int  # its id
    moment: int
    words: Words
    count: int = 0


class Log:
    """Keeps one entry for each key, up to `MOST`."""

    def __init__(self) -> None:
        self.found: dict[Hashable, Found] = {}
        self.is_full = False

    def add(self, key: Hashable, count: int, first: Callable[[], Found]) -> None:
        if key not in self.found and len(self.found) >= MOST:
            self.is_full = True
            return
        if key not in self.found:
            self.found[key] = first()
        self.found[key].count += count


def indices(setup: Setup, thread: int) -> tuple[Triple, Triple]:
    """The block and the thread with this id."""
    (a, b, c), (x, y, z) = (
        setup.block_index(thread >> THREAD_BITS),
        coordinates(thread & (1 << THREAD_BITS) - 1, setup.block),
    )
    return (a, b, c), (x, y, z)


def _short(index: Triple, shape: Triple) -> str:
    axes = 3 if shape[2] > 1 else 2 if shape[1] > 1 else 1
    return f"({', '.join(map(str, index[:axes]))})" if axes > 1 else str(index[0])


def block_text(setup: Setup, thread: int) -> str:
    return f"block {_short(indices(setup, thread)[0], setup.grid)}"


def thread_text(setup: Setup, thread: int) -> str:
    return f"thread {_short(indices(setup, thread)[1], setup.block)} of {block_text(setup, thread)}"


def sentence(text: str) -> str:
    return text[0].upper() + text[1:]
