"""What the code cannot tell, and the user or a recording can."""

from dataclasses import dataclass

from sassview.analysis.profile.measured import Measured
from sassview.binary.architecture import Architecture
from sassview.binary.products import Product


@dataclass(frozen=True)
class Given:
    """None stands for the default, which each estimate names among its assumptions."""

    warps: int | None = None  # on one scheduler
    latency: int | None = None  # of global memory, in cycles
    spin: int = 0  # the cycles for which a barrier that is polled stays shut
    shortest_path: bool = False
    gpu: Architecture | None = None
    product: Product | None = None  # the card, where more is known than its architecture
    loops: frozenset[int] = frozenset()  # the headers of the loops that the reader has visited
    block: tuple[int, int, int] | None = None
    dynamic_shared: int = 0
    blocks: int | None = None  # that the grid has for each multiprocessor
    measured: Measured | None = None  # a profile's counts
    faults: tuple[tuple[int, int], ...] | None = None  # by row, the threads or reports of a crash
    standing: tuple[tuple[int, int], ...] | None = None  # and the threads that were to run it next
    parameters: tuple[tuple[str, int], ...] = ()
