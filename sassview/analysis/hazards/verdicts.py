"""Says what is wrong with two accesses that nothing orders."""

import numpy as np

from sassview.analysis.emulation import hazards, spaces
from sassview.analysis.emulation.hazards import THREAD_BITS, Kind, Words, sentence
from sassview.analysis.emulation.program import Site
from sassview.analysis.emulation.state import State
from sassview.analysis.hazards import records
from sassview.analysis.hazards.records import Events
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.effects import Async, Atomic, Barrier, Branch, Flow, Space, Store, Sync, Work

_LONGEST_UPDATE = 128  # rows between the first load of a compare-and-swap loop and its swap
_WAITS = {
    Work.COPY: (
        "Commit the copies and wait for their group (cp.async.wait_group), and then synchronise the block."
    ),
    Work.PRODUCT: "Wait for the product (wgmma.wait_group) before its memory is released or written.",
}
_BULK_WAIT = (
    "Commit the bulk group and wait for it (cp.async.bulk.wait_group), and then synchronise the block."
)
_PHASE_WAIT = "Wait for the phase of the copy's mbarrier first, with the right parity and number of bytes."


def work_of(site: Site) -> Work | None:
    return next((each.kind for each in site.instruction.meaning.effects if isinstance(each, Async)), None)


def _swaps(site: Site) -> bool:
    return any(
        isinstance(each, Atomic) and each.reduction and each.reduction.name.startswith("CAS")
        for each in site.instruction.meaning.effects
    )


def _starts_an_update(load: Site, swap: Site) -> bool:
    """A loop of compare-and-swap starts from a plain load, whose value may be stale without harm."""
    for row in range(load.row, min(load.row + _LONGEST_UPDATE, len(load.listing))) if _swaps(swap) else ():
        if _swaps(site := load._replace(row=row)):
            return True
        for each in site.instruction.meaning.effects:
            if isinstance(each, Branch) and each.flow is Flow.CALL:
                return True
            stores = isinstance(each, Store) and each.place.space in (Space.GLOBAL, Space.SHARED)
            if stores or (isinstance(each, Barrier) and each.kind is Sync.BLOCK):
                return False
    return False


def _is_of_next_trip(later: Site, earlier: Site) -> bool:
    """Whether the later access comes first in the code, before a barrier that parts the two within a trip."""
    listing, a, b = later.listing, later.listing.own_line(later.row), earlier.listing.own_line(earlier.row)
    if earlier.listing is not listing:
        return False
    barriers = [
        row
        for row, each in enumerate(listing.instructions)
        if each.opcode == "BAR" and not each.conditional and "SYNC" in each.modifiers
    ]
    if a and b and a.file == b.file and a != b:  # the compiler may have unrolled the loop
        lines = filter(None, map(listing.own_line, barriers))
        return any(each.file == a.file and a.line < each.line < b.line for each in lines)
    return any(later.row < row < earlier.row for row in barriers)


def _race_fix(state: State, difference: int, shared: bool, sites: tuple[Site, Site], both_write: bool) -> str:
    if all(isinstance(each.instruction.meaning.effects[0], Atomic) for each in sites):
        return "An atomic with the scope of a block is not atomic for other blocks. Use one for the device."
    if work_of(sites[1]) is Work.COPY:
        return "That copy is only complete after its wait, so synchronise after the wait, and not before it."
    if both_write and sites[0] == sites[1]:
        return "Give each thread an element of its own, or use an atomic."
    if work_of(sites[0]) not in (None, Work.COPY):
        return "Let that thread finish first: wait at a barrier, or at an mbarrier at which it arrives."
    if difference > records.IN_BLOCK and shared:
        return "Put cluster.sync() between the two."
    if difference > records.IN_BLOCK:
        return (
            "Blocks have no order: use an atomic, put __threadfence() before the "
            "flag that announces the data, "
            "or split the kernel."
        )
    barrier = "__syncwarp() or __syncthreads()" if difference < WARP else "__syncthreads()"
    if _is_of_next_trip(*sites):
        return (
            "The barrier between them does not hold back the loop's next trip. "
            f"Put {barrier} after {state.program.place(sites[1].row)} too, at the end of the loop's body."
        )
    return f"Put {barrier} between the two, or use an atomic if both update one value."


def report(
    state: State, events: Events, found: Array, threads: Array, at: Array, writes: bool, wrote: bool
) -> None:
    """The row that runs reads or `writes`. The records are of accesses that read or `wrote`."""
    here, kinds = (
        state.program.site(state.row),
        found >> records.EVENT_SHIFT << 1 | (found & records.PENDING != 0),
    )
    for first in np.sort(np.unique(kinds, return_index=True)[1]).tolist():
        row = events.row(found[first])
        there, own = state.program.site(row), np.flatnonzero(kinds == kinds[first])
        if (not writes and _starts_an_update(here, there)) or (not wrote and _starts_an_update(there, here)):
            continue
        # Most often lanes of one warp race too. The farthest pair tells which barrier is needed.
        far = own[((found[own] ^ state.ids[threads[own]]) & records.THREAD >= WARP).argmax()]
        record, thread = int(found[far]), int(threads[far])

        def words(
            record: int = record, thread: int = thread, row: int = row, at: int = int(at[far])
        ) -> Words:
            return _words(state, record, thread, row, at, writes, wrote)

        kind = Kind.MISSING_WAIT if record & records.PENDING else Kind.RACE
        # One entry for each pair of source lines, or without those for each write.
        key = (
            frozenset((here.source, there.source))
            if here.source and there.source
            else row
            if wrote
            else state.row
        )
        others = np.unique(threads[own])
        state.report(kind, np.append(thread, others[others != thread]), words, state.row, row, key=key)


def _words(state: State, record: int, thread: int, row: int, at: int, writes: bool, wrote: bool) -> Words:
    program, verb, other_verb = state.program, *("writes" if each else "reads" for each in (writes, wrote))
    own = f"{sentence(state.who(thread))} {verb} {spaces.place_text(state, at)} at {program.place(state.row)}"
    if record & records.PENDING:
        work = work_of(program.site(row)) or Work.COPY
        by_slot = record & records.WAY == records.BY_SLOT and work is not Work.PRODUCT
        return Words(
            f"{own}, but the {'product' if work is Work.PRODUCT else 'copy'} at {program.place(row)} "
            f"that {other_verb} it has not been waited for.",
            _PHASE_WAIT if by_slot else _WAITS.get(work, _BULK_WAIT),
        )
    other, difference = record & records.THREAD, (record ^ int(state.ids[thread])) & records.THREAD
    where = "there too" if row == state.row else f"at {program.place(row)}"
    sites, shared = (program.site(state.row), program.site(row)), at < state.memory.local_start
    return Words(
        (
            f"{own}, and {hazards.thread_text(state.setup, other)} {other_verb} it "
            f"{where}. Nothing orders the two."
        ),
        _race_fix(state, difference, shared, sites, writes and wrote),
    )


def report_unfenced(state: State, events: Events, found: Array, threads: Array, at: Array) -> None:
    """What cp.async has written needs no such fence."""
    for first in np.unique(found >> records.EVENT_SHIFT, return_index=True)[1].tolist():
        if work_of(state.program.site(row := events.row(found[first]))):
            continue
        writer, place = (
            hazards.thread_text(state.setup, int(found[first]) & records.THREAD),
            state.program.place,
        )
        words = Words(
            f"At {place(state.row)}, background work of {state.who(threads[first])} reads "
            f"{spaces.place_text(state, int(at[first]))}, which {writer} wrote at {place(row)}. "
            "No proxy fence lies between, so it may read the old value.",
            "Let each writer run fence.proxy.async after its stores, and before the barrier.",
        )
        key = state.program.site(row).source or row
        state.report(Kind.MISSING_FENCE, threads[first : first + 1], words, state.row, row, key=key)


def report_early_exit(state: State, events: Events, record: int, block: int) -> None:
    """`block` may have exited before another accesses its shared memory."""
    thread, row = record & records.THREAD, events.row(record)
    words = Words(
        f"{sentence(hazards.thread_text(state.setup, thread))} accesses the shared memory of "
        f"{hazards.block_text(state.setup, state.blocks[block] << THREAD_BITS)} "
        f"at {state.program.place(row)}, "
        "and that block may have exited by then.",
        "Put cluster.sync() before the end of the kernel.",
    )
    state.report(Kind.RACE, np.flatnonzero(state.ids == thread), words, row)
