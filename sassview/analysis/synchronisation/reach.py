"""What the searches for barriers and roles share about one function, each part made when first needed."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import TYPE_CHECKING

from sassview.analysis.dataflow.variables import Variables
from sassview.analysis.synchronisation import links
from sassview.analysis.synchronisation.definitions import Definitions
from sassview.sass.semantics.effects import Barrier, Sync, Work
from sassview.sass.semantics.tree import Expr

if TYPE_CHECKING:
    from sassview.analysis.synchronisation.amounts import Amount
    from sassview.analysis.synchronisation.possible_values import PossibleValues

_OF_PIPELINES = (
    Sync.REGISTERS,
    Sync.MBARRIER_TEST,
    Sync.MBARRIER_ARRIVE,
    Sync.MBARRIER_AFTER_COPIES,
    Work.TENSOR_READ,
)
_MOST_ROWS = 30_000  # of a function whose only sign of roles is its numbered barriers


class Reach:
    """Which warps get to each row, and with which values. It is for one thread."""

    def __init__(
        self, variables: Variables, warps: int, literal: Callable[[int, int, int], int | None]
    ) -> None:
        """`warps` is the most that a block can have. `literal` reads a bank, an offset and a size."""
        self.listing, self.flow, self.everyone = variables.listing, variables.flow, (1 << warps) - 1
        self._variables, self._warps, self._literal = variables, warps, literal

    @cached_property
    def events(self) -> list[links.Event]:
        return list(links.events(self.listing))

    def of_kind(self, *kinds: Sync | Work) -> list[links.Event]:
        return [each for each in self.events if each[1].kind in kinds]

    @cached_property
    def may_have_roles(self) -> bool:
        if self.of_kind(*_OF_PIPELINES):
            return True
        return len(self.listing) <= _MOST_ROWS and any(is_named_barrier(each) for _, each in self.events)

    def _possible_values(self, *, by_thread: bool) -> "PossibleValues":
        from sassview.analysis.synchronisation.possible_values import PossibleValues  # with NumPy

        return PossibleValues(Definitions(self._variables, by_thread=by_thread), self._warps, self._literal)

    @cached_property
    def values(self) -> "PossibleValues":
        return self._possible_values(by_thread=False)

    @cached_property
    def masks(self) -> Sequence[int]:
        """By block, the warps that may run it."""
        if not self.may_have_roles:
            return [self.everyone] * len(self.flow.blocks)
        from sassview.analysis.synchronisation import warps

        return warps.by_block(self._possible_values(by_thread=True), self._warps)

    def warps_at(self, row: int) -> int:
        """All of them in code that only a pointer leads to."""
        return self.masks[self.flow.block_at(row)] or self.everyone

    def amounts(self, row: int, tree: Expr) -> "list[Amount]":
        """Empty if that would take too long."""
        return self.values.where_it_runs(row, tree, self.warps_at(row)) if self.may_have_roles else []

    def copies(self, starts: Collection[int]) -> Callable[[int, int], bool]:
        """Whether two rows can run in one launch.

        A kernel may hold a copy of itself for each shape of cluster, and each initialises its own barriers
        at the rows in `starts`.
        """
        flow, blocks = self.flow, sorted({self.flow.block_at(row) for row in starts})
        after = [0] * len(flow.blocks)
        for number, first in enumerate(blocks):
            pending = [first]
            for block in pending:
                if not after[block] >> number & 1:
                    after[block] |= 1 << number
                    pending += flow.successors[block]
        initialising = {
            mask: reduce(or_, (self.masks[each] for at, each in enumerate(blocks) if mask >> at & 1), 0)
            for mask in set(after)
        }

        def together(one: int, other: int) -> bool:
            a, b = after[flow.block_at(one)], after[flow.block_at(other)]
            return bool(a & b) or not initialising[a] & initialising[b]

        return together


def is_named_barrier(effect: object) -> bool:
    """One that is not simply __syncthreads()."""
    if not isinstance(effect, Barrier) or effect.kind not in (Sync.BLOCK, Sync.BLOCK_ARRIVE):
        return False
    return (effect.inputs["barrier"].number, effect.inputs["threads"].number) != (0, 0)
