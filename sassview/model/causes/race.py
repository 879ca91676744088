"""Says where the barrier or the wait belongs that two racing accesses lack."""

from collections.abc import Sequence

from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.crash.terms import Role
from sassview.analysis.synchronisation import unordered
from sassview.model.causes import barriers, spelling
from sassview.model.causes.evidence import Evidence
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Location
from sassview.sass.semantics.effects import Async, Space, Sync, Work
from sassview.sass.semantics.entry import Action

_WAITS = {
    Work.COPY: (Sync.SCOREBOARD, "cp.async.wait_group (__pipeline_wait_prior) and then __syncthreads()"),
    Work.BULK_COPY: (Sync.MBARRIER_TEST, "a wait for the copy's mbarrier, or for its bulk group,"),
    Work.TENSOR_LOAD: (Sync.MBARRIER_TEST, "a wait for the copy's mbarrier"),
}


def _work(instruction: Instruction) -> Work | None:
    return next((each.kind for each in instruction.meaning.effects if isinstance(each, Async)), None)


def _is_read(evidence: Evidence, row: int) -> bool:
    each = evidence.analysis.listing.instructions[row]
    return each.does(Action.LOAD, Space.SHARED) or each.does(Action.LOAD, Space.GENERIC)


def _noun(evidence: Evidence, row: int) -> str:
    verb = "read" if _is_read(evidence, row) else "write"
    return (
        f"the {'copy' if _work(evidence.analysis.listing.instructions[row]) else verb} "
        f"at {evidence.place(row)}"
    )


def _lines(evidence: Evidence, first: int, then: int) -> tuple[Location | None, Location | None]:
    """In the outermost function in which they differ, since both may lie in inlined helpers."""
    listing = evidence.analysis.listing
    pairs = zip(reversed(listing.sources[first]), reversed(listing.sources[then]), strict=False)
    own = listing.own_line(first), listing.own_line(then)
    return (
        own
        if own[0] == own[1] and listing.sources[first][1:] == listing.sources[then][1:]
        else next((each for each in pairs if each[0] != each[1]), own)
    )


def _between_lines(evidence: Evidence, first: int, then: int) -> str:
    a, b = _lines(evidence, first, then)
    if not (a and b):
        return "between them"
    return f"between the two on {a.short}" if a == b else f"after {a.short} and before {b.short}"


def _is_update(evidence: Evidence, a: int, b: int) -> bool:
    """Threads that change one word in the same way meet there whatever barrier stands between."""
    one, other = evidence.terms.address(a), evidence.terms.address(b)
    if (
        one is None
        or other is None
        or (one.of_role(Role.ADVANCE, Role.CHOICE, Role.UNKNOWN) and not one.of_role(Role.LOADED))
    ):
        return False
    read, write = (a, b) if _is_read(evidence, a) else (b, a)
    is_same = a == b or spelling.text(one, 300) == spelling.text(other, 300)
    return is_same and (
        a == b
        or write in evidence.analysis.slicer.forward(read)
        or (_lines(evidence, a, b)[0] is not None and len(set(_lines(evidence, a, b))) == 1)
    )


def _are_apart(evidence: Evidence, a: int, b: int) -> bool:
    """Whether they lie on the two sides of a branch, which different threads take."""
    code, needs = (
        evidence.analysis.listing.instructions,
        [{test for test, _ in barriers.parting(evidence, each)} for each in (a, b)],
    )
    is_guarded = code[a].guard == code[b].guard ^ 1 and all(needs)
    return is_guarded or any(test._replace(holds=not test.holds) in needs[1] for test in needs[0])


def _in_two_arms(evidence: Evidence, a: int, b: int) -> Cause:
    write, read = (b, a) if _is_read(evidence, a) else (a, b)
    message = (
        f"No barrier can stand between {_noun(evidence, write)} and {_noun(evidence, read)}, "
        "which lie on two sides of a branch."
    )
    fix = "Split the branch in two, with __syncthreads() for all threads between them."
    return evidence.cause(Kind.MISSING_BARRIER, message, fix, (write, read))


def _unwaited(evidence: Evidence, copy: int, other: int) -> Cause | None:
    listing, flow = evidence.analysis.listing, evidence.analysis.flow
    kind, what = _WAITS[_work(listing.instructions[copy]) or Work.COPY]
    if (
        unordered.way(
            listing, flow, copy, other, lambda each: unordered.is_kind(each, kind, Sync.MBARRIER_TEST)
        )
        is None
    ):
        return None
    message = f"Nothing waits for {_noun(evidence, copy)} before {_noun(evidence, other)} uses its bytes."
    fix = f"Put {what} {_between_lines(evidence, copy, other)}."
    return evidence.cause(Kind.MISSING_BARRIER, message, fix, (copy, other))


def _waits_too_little(evidence: Evidence, copy: int, read: int) -> Cause | None:
    """Barriers order the rest, so the copy must still be in flight when its thread passes the last one."""
    listing = evidence.analysis.listing
    way = unordered.way(listing, evidence.analysis.flow, copy, read, lambda _: False) or []
    waits = [row for row in way if unordered.is_kind(listing.instructions[row], Sync.SCOREBOARD)]
    if not waits:
        return None
    rows, lead = (waits[-1], copy, read), f"The wait at {evidence.place(waits[-1])}"
    if not any(unordered.orders_warps(listing.instructions[row]) for row in way[way.index(waits[-1]) :]):
        message = (
            f"{lead} is only for a thread's own copies, "
            f"and no barrier follows it before {_noun(evidence, read)}."
        )
        fix = f"Put __syncthreads() {_between_lines(evidence, waits[-1], read)}."
        return evidence.cause(Kind.MISSING_BARRIER, message, fix, rows)
    message = f"{lead} leaves {_noun(evidence, copy)} in flight, and {_noun(evidence, read)} uses its bytes."
    fix = "Wait for one more group there, or commit a group in every trip, also in those that copy nothing."
    return evidence.cause(Kind.MISSING_BARRIER, message, fix, rows)


def _is_unrolled(evidence: Evidence, first: int, then: int) -> bool:
    """Whether a copy of the later row's source line, from an earlier trip, stands before the first row."""
    listing = evidence.analysis.listing
    line, opcode = listing.own_line(then), listing.instructions[then].opcode
    earlier = (row for row in range(first) if listing.instructions[row].opcode == opcode)
    return line is not None and any(listing.own_line(row) == line for row in earlier)


def _is_of_next_trip(evidence: Evidence, way: Sequence[int]) -> bool:
    """Whether the later access belongs to a later trip of a loop, which the compiler may have unrolled."""
    listing, flow, first, then = evidence.analysis.listing, evidence.analysis.flow, way[0], way[-1]
    a, b = _lines(evidence, first, then)
    turns = flow.block_at(first) in flow.innermost_loop and any(map(int.__ge__, way, way[1:]))
    if a != b:
        return _is_backwards(a, b) and (turns or _is_unrolled(evidence, first, then))
    if turns or not _is_read(evidence, first):
        return turns or _is_unrolled(evidence, first, then)
    # One statement reads and then writes. Another copy of it between the two, or a loop, parts their trips.
    copies = (
        row for row in way[1:-1] if listing.instructions[row].opcode == listing.instructions[then].opcode
    )
    loops = filter(
        None, (flow.innermost_loop.get(block) for block in range(flow.block_at(first), flow.block_at(then)))
    )
    return b is not None and (
        any(listing.own_line(row) == listing.own_line(then) for row in copies)
        or any(flow.block_at(then) not in each.blocks for each in loops)
    )


def _is_backwards(a: Location | None, b: Location | None) -> bool:
    return a is not None and b is not None and a.file == b.file and b.line < a.line


def _missing(evidence: Evidence, way: Sequence[int]) -> Cause:
    listing, first, then = evidence.analysis.listing, way[0], way[-1]
    for row in (each for each in way[1:-1] if unordered.is_kind(listing.instructions[each], Sync.BLOCK)):
        if found := barriers.skipped(evidence, row):
            return found
    (line, later), trip = _lines(evidence, first, then), " of the next trip" * _is_of_next_trip(evidence, way)
    if not trip and _is_backwards(line, later):  # the compiler has changed their order
        first, then = then, first
    where = (
        f"at the end of the loop's body{f', after {line.short}' if line else ''}"
        if trip
        else _between_lines(evidence, first, then)
    )
    if barriers.parting(evidence, first) or barriers.parting(evidence, then):
        where += ", outside any branch that only some threads take"
    message = f"No barrier stands between {_noun(evidence, first)} and {_noun(evidence, then)}{trip}."
    call = "tl.debug_barrier()" if evidence.analysis.section.triton else "__syncthreads()"
    details = ["If only lanes of one warp share those bytes, __syncwarp() will do."]
    return evidence.cause(Kind.MISSING_BARRIER, message, f"Put {call} {where}.", (first, then), details)


def find(evidence: Evidence) -> Cause:
    listing, flow, row = evidence.analysis.listing, evidence.analysis.flow, evidence.row
    rivals = [each for each in evidence.rivals if each != row] or list(evidence.rivals)
    rivals.sort(key=lambda each: own.line if (own := listing.own_line(each)) else 0)
    pairs = [(a, b) for each in rivals[:8] for a, b in ((row, each), (each, row))]
    for copy, other in (pair for pair in pairs if _work(listing.instructions[pair[0]]) in _WAITS):
        if found := _unwaited(evidence, copy, other):
            return found
    apart = [pair for pair in pairs if not _is_update(evidence, *pair)]
    if pairs and not apart:
        message = "Several threads change the same word in the same way, so no barrier can order them."
        return evidence.cause(
            None, message, "Use an atomic, or let only one thread write.", (row, *rivals[:1])
        )
    if apart and _are_apart(evidence, *apart[0]) and flow.block_at(row) not in flow.innermost_loop:
        return _in_two_arms(evidence, *apart[0])
    if ways := [way for pair in apart if (way := unordered.way(listing, flow, *pair))]:
        # Where both orders are open, the read most often wants what the write has stored.
        return _missing(evidence, min(ways, key=lambda each: _is_read(evidence, each[0])))
    for a, b in apart[::2]:
        if not any(unordered.way(listing, flow, *pair, lambda _: False) for pair in ((a, b), (b, a))):
            return _in_two_arms(evidence, a, b)
    for copy, other in (pair for pair in pairs if _work(listing.instructions[pair[0]]) is Work.COPY):
        if _is_read(evidence, other) and (found := _waits_too_little(evidence, copy, other)):
            return found
    message = (
        "A barrier or a wait stands on every way between the two accesses, and yet it does not order them."
    )
    fix = "Check that it is the right barrier, phase or group, and that both threads take part in it."
    return evidence.cause(
        None, message if pairs else "The log does not name the other access.", fix, (row, *rivals[:1])
    )
