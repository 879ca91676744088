"""Tells when a wave can never finish, and says who waits for what."""

from collections.abc import Mapping

import numpy as np

from sassview.analysis.emulation import hazards, mbarriers, spaces
from sassview.analysis.emulation.hazards import Kind, Words, sentence
from sassview.analysis.emulation.meetings import NOWHERE, WARP_SYNC, Meetings
from sassview.analysis.emulation.observer import CLUSTER_BARRIER
from sassview.analysis.emulation.state import State, Threads
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP

_FIRST_LOOK, _MOST_STALLS, _MOST_PLACES = 4, 256, 4


class Spinning:
    """Looks at a wave after each round, in which every thread that can run has had a turn."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.restart()

    def restart(self) -> None:
        self._rounds, self._next_look, self._stalls = 0, _FIRST_LOOK, 0
        self._held: dict[int | str, Array] = {}
        self._queue: dict[int, Threads] = {}
        self._state.memory.still = False

    def worked(self) -> None:
        """Some loop has run long without asking for another thread's signal."""
        self._stalls = 0

    def is_stuck(self, queue: Mapping[int, Threads]) -> bool:
        """Memory stays the same, and so do the registers. If they count the tries, many must have failed."""
        state, self._rounds = self._state, self._rounds + 1
        self._stalls, state.stalled = self._stalls + state.stalled if state.memory.still else 0, False
        repeats = (
            state.memory.still
            and queue.keys() == self._queue.keys()
            and all(np.array_equal(each.mask, self._queue[row].mask) for row, each in queue.items())
            and all(
                now is (then := self._held.get(key)) or (then is not None and (now == then).all())
                for key, now in state.held.items()
            )
        )
        if self._rounds == self._next_look:
            self._next_look += min(self._next_look, 2 * _MOST_STALLS)
            self._held, self._queue, state.memory.still = dict(state.held), dict(queue), True
        return repeats or self._stalls >= _MOST_STALLS


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _at_mbarrier(state: State, at: int) -> Words:
    expected, due, pending = mbarriers.counters(state, at)
    name = f"for the mbarrier at {spaces.place_text(state, at)}"
    if not expected:
        return Words(f"{name}, which was never initialised", "Initialise it, and then synchronise the block.")
    lacks = [f"{pending:,} of its {_count(expected, 'arrival')}"] * bool(pending) + [_count(due, "byte")] * (
        due > 0
    )
    extra = [f"has had {_count(-due, 'byte')} more than it expects"] * (due < 0)
    state_text = " and ".join([f"lacks {' and '.join(lacks)}"] * bool(lacks) + extra)
    if due:
        return Words(f"{name}, which {state_text}", "Make expect_tx equal the bytes that the copies bring.")
    return Words(
        f"{name}, which {state_text}",
        "Make its count equal the arrivals of one phase, and check the parity that is waited for.",
    )


def _reason(state: State, meetings: Meetings, thread: int) -> Words:
    at, block = int(meetings.waits_at[thread]), state.block_of[thread]
    if at in meetings.counts:
        come, expected = int(meetings.counts[at].warps[block]), int(meetings.expected(at)[block])
        return Words(
            (
                f"at barrier {at}, which {come} of its {_count(expected, 'warp')} "
                f"{'has' if come == 1 else 'have'} reached"
            ),
            "Let every thread that the barrier counts reach it, or correct its count.",
        )
    if at == CLUSTER_BARRIER:
        missing = _count(len(meetings.behind_in_cluster(thread)), "thread")
        return Words(
            f"at the cluster's barrier, which lacks {missing}", "Let every thread of the cluster arrive."
        )
    if at == WARP_SYNC:
        here = Threads(meetings.waits_at == at).ballots[thread // WARP]
        missing = f"{int(meetings.masks[thread] & state.alive.ballots[thread // WARP] & ~here):#010x}"
        return Words(
            f"for the lanes {missing} of the warp", "Name in the mask only the lanes that come here."
        )
    if state.failed_at[thread]:
        return _at_mbarrier(state, int(state.failed_at[thread]))
    return Words(
        "in a loop, for a value in memory that no thread that can still run will change",
        "Make sure that the write comes first, from a thread that does not wait for this one.",
    )


def report(state: State, meetings: Meetings, loops: Mapping[int, Threads]) -> None:
    """Of the first block that is stuck. `loops` has the threads that spin, by the row at which they look."""
    rows, stuck = np.where(meetings.waits_at == NOWHERE, -1, meetings.rows), state.alive.numbers
    for row, threads in loops.items():
        rows[threads.mask] = row
    own = stuck[state.block_of[stuck] == state.block_of[stuck[0]]]
    places = rows[own] << 32 | state.failed_at[own] * (meetings.waits_at[own] == NOWHERE)
    groups = [own[places == each] for each in np.unique(places)]
    # Those at a block's barrier most often only wait for the others.
    groups.sort(key=lambda each: meetings.waits_at[each[0]] != NOWHERE)
    reasons = [_reason(state, meetings, int(each[0])) for each in groups[:_MOST_PLACES]]
    parts = [
        f"{_count(len(each), 'thread')} at {state.program.place(int(rows[each[0]]))} "
        f"wait{'s' * (len(each) == 1)} {reason.message}."
        for each, reason in zip(groups, reasons, strict=False)
    ]
    parts += [f"Others wait at {_count(len(groups) - len(parts), 'more place')}."] * (
        len(groups) > len(parts)
    )
    block = sentence(hazards.block_text(state.setup, int(state.ids[own[0]])))
    words = Words(f"{block} can never finish. {' '.join(parts)}", reasons[0].fix)
    first = np.append(groups[0][0], stuck[stuck != groups[0][0]])
    state.report(Kind.DEADLOCK, first, words, *(int(rows[each[0]]) for each in groups))
