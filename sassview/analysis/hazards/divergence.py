"""Finds a block's barrier that not all of its threads reach alike."""

from functools import cache, cached_property

import numpy as np

from sassview.analysis.emulation.hazards import Kind, Words, sentence
from sassview.analysis.emulation.state import State
from sassview.analysis.flow import control_flow
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.effects import Barrier, Sync

_FIX = "Move the barrier out of the branch or loop, to where every thread of the block passes it."


class Divergence:
    """A thread that simply exits need not come, unlike one that goes round the barrier and stores."""

    def __init__(self, state: State) -> None:
        self._state, self._flow, self._goes_round = state, cache(control_flow.build), cache(self._follows)

    def begin(self) -> None:
        self.stored_at = np.zeros(len(self._state.numbers), np.int64)  # since the thread's last barrier

    @cached_property
    def _is_specialised(self) -> bool:
        """Warps with roles of their own meet from different rows on purpose."""
        kinds = (Sync.BLOCK_ARRIVE, Sync.REGISTERS, Sync.MBARRIER_TEST)
        return any(
            isinstance(each, Barrier)
            and (each.kind in kinds or (each.kind is Sync.BLOCK and each.inputs["threads"].number != 0))
            for instruction in set(self._state.program.listing.instructions)
            for each in instruction.meaning.effects
        )

    def _follows(self, barrier: int, store: int) -> bool:
        """Whether the store comes after the barrier, and never before it."""
        first, second = map(self._state.program.site, (barrier, store))
        if first.listing is not second.listing:
            return False
        flow = self._flow(first.listing)

        def reaches(start: int, end: int) -> bool:
            pending, seen = list(flow.successors[flow.block_at(start)]), set[int]()
            for block in pending:
                pending += [] if block in seen else flow.successors[block]
                seen.add(block)
            return flow.block_at(end) in seen or (flow.block_at(start) == flow.block_at(end) and start < end)

        return reaches(first.row, second.row) and not reaches(second.row, first.row)

    def _at_two_rows(self, free: Array, rows: Array, span: int) -> None:
        state = self._state
        first = (np.arange(0, len(free), span) + free.reshape(-1, span).argmax(1)).repeat(span)
        if len(odd := np.flatnonzero(free & (rows != rows[first]))):
            own, other = int(rows[odd[0]]), int(rows[first[odd[0]]])
            message = (
                f"{sentence(state.who(odd[0]))} waits at the barrier at {state.program.place(own)}, "
                f"while {state.who(first[odd[0]])} waits at the one at {state.program.place(other)}."
            )
            state.report(Kind.DIVERGENT_BARRIER, odd, Words(message, _FIX), own, other)

    def depart(self, free: Array, barrier: int, rows: Array, whole: bool) -> None:
        state, own = self._state, rows[free]
        if np.count_nonzero(own != own[:1]):
            by_block = whole and not barrier and not self._is_specialised
            self._at_two_rows(free, rows, state.block_threads if by_block else WARP)
        self.stored_at[free] = 0
        if not whole or len(own) == len(free):
            return
        by_blocks = free.reshape(-1, state.block_threads)
        gone = np.flatnonzero(
            by_blocks.any(1).repeat(state.block_threads) & ~state.alive.mask & (self.stored_at > 0)
        )
        for store in np.unique(self.stored_at[gone]).tolist():
            threads = gone[self.stored_at[gone] == store]
            block = int(state.block_of[threads[0]])
            waiter = block * state.block_threads + int(by_blocks[block].argmax())
            if self._goes_round(row := int(rows[waiter]), store):
                words = Words(
                    f"{sentence(state.who(waiter))} waits at the barrier at "
                    f"{state.program.place(row)}, while "
                    f"{state.who(threads[0])} goes round it, and stores at {state.program.place(store)}.",
                    _FIX,
                )
                state.report(Kind.DIVERGENT_BARRIER, np.append(waiter, threads[1:]), words, row, store)
        self.stored_at[gone] = 0
