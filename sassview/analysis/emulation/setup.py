"""A launch, with all that the driver would load for it."""

import math
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

from sassview.binary.triple import Triple
from sassview.errors import SassviewError
from sassview.sass.listing import Listing
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.types import Type

Read = Callable[[int, int], bytes | None]  # some bytes at an address; None where it has no memory


class StoppedError(SassviewError):
    """The emulator cannot go on. That is no fault of the kernel."""


@dataclass(eq=False)
class Buffer:
    """An allocation before the launch. A run works on a copy."""

    name: str
    size: int | None  # None for assumed data, which has no bounds
    data: Array = b""  # its first bytes; the others are zeros
    pointers: "dict[int, Pointer]" = field(default_factory=dict)  # what the loader fills in, by offset
    unset: bool = False  # reading it before it is written is a hazard
    holds: "Type | Buffer | None" = None  # the elements of assumed data: numbers, or pointers into that


class Pointer(NamedTuple):
    """An address that is only known once the run has placed its target."""

    target: Buffer | str  # or a function's name
    offset: int = 0


class Module(Protocol):
    """The functions and variables of a cubin. `user` is the function that asks."""

    def listing(self, name: str) -> Listing | None: ...

    def symbol(self, user: str, name: str, generic: bool) -> Pointer | int | None:
        """Unless a `generic` address is wanted, a shared or constant variable is an offset."""

    def bank(self, user: str, number: int) -> Buffer | None: ...

    def warp_syncs(self, user: str) -> Mapping[int, int | None]:
        """By address, with the register of the mask, if there is one."""

    def spins(self, user: str) -> Container[int]:
        """The rows of the loops that wait."""


@dataclass(frozen=True)
class Setup:
    """`shared` counts from address 0, so from sm_90 on it has the bytes that the system reserves."""

    module: Module
    kernel: str
    grid: Triple
    block: Triple
    parameters: Buffer
    parameter_base: int  # where they lie in constant bank 0
    shared: int = 0
    dynamic_shared: int = 0  # of those
    stack: int = 0
    cluster: Triple | None = None
    sms: int = 1
    only: int | None = None  # the number of the one block to run, with its cluster
    recorded: Read | None = None  # global memory beside the buffers, at the addresses of a real run
    bad: int | None = None  # an address in that which lies in no array
    ends_at: tuple[str, int] | None = None  # a function and an address, where a bad access ends the run

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    @cached_property
    def cluster_blocks(self) -> int:
        return math.prod(self.cluster or ())

    @property
    def grid_of_clusters(self) -> list[int]:
        return list(map(int.__floordiv__, self.grid, self.cluster or (1, 1, 1)))

    @property
    def block_threads(self) -> int:
        """A block takes whole warps, whose last lanes may not exist."""
        return -(-math.prod(self.block) // WARP) * WARP

    def _shapes(self) -> tuple[Triple, list[int]]:
        cluster = self.cluster or (1, 1, 1)
        return cluster, [size // part for size, part in zip(self.grid, cluster, strict=True)]

    def block_index(self, number: Array) -> list[Array]:
        """Blocks are numbered so that those of a cluster follow each other."""
        (cluster, clusters), (which, rank) = self._shapes(), divmod(number, self.cluster_blocks)
        places = zip(coordinates(which, clusters), cluster, coordinates(rank, cluster), strict=True)
        return [outer * size + inner for outer, size, inner in places]

    def block_number(self, index: Triple) -> int:
        cluster, clusters = self._shapes()
        outer, inner = zip(*map(divmod, index, cluster), strict=True)
        return number_of(outer, clusters) * self.cluster_blocks + number_of(inner, cluster)


def coordinates(number: Array, shape: Triple | list[int]) -> list[Array]:
    return [number % shape[0], number // shape[0] % shape[1], number // (shape[0] * shape[1])]


def number_of(index: tuple[int, ...], shape: Triple | list[int]) -> int:
    return index[0] + shape[0] * (index[1] + shape[1] * index[2])
