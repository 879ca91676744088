"""Barriers that only some threads come to, and mbarriers that are used before they are set up."""

import numpy as np

from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.crash.reading import Reading
from sassview.analysis.crash.terms import Role, Term
from sassview.analysis.flow.conditions import Test
from sassview.analysis.synchronisation import unordered
from sassview.analysis.synchronisation.links import Kind as Awaited
from sassview.analysis.synchronisation.links import Link
from sassview.model.causes import in_common, spelling
from sassview.model.causes.evidence import Evidence, Scene, without_registers
from sassview.model.references import synchronisation
from sassview.sass.instruction import Flow
from sassview.sass.semantics.effects import Sync
from sassview.sass.semantics.entry import Category

_MOVE = "Move the barrier out of that branch, so that every thread that it counts comes to it."
_BEFORE_INIT = "Put __syncthreads() after the mbarrier's initialisation, and before its first use."


def is_by_thread(term: Term) -> bool:
    own = (each for each in term.within(lambda _: False) if each.role is Role.INDEX)
    return any(each.node.detail.startswith(("SR_TID", "SR_LANEID")) for each in own)


def parting(scene: Scene, row: int) -> list[tuple[Test, Term]]:
    """The tests before a row that depend on the thread. One that exits is not waited for, and comes last."""
    code, flow = scene.analysis.listing.instructions, scene.analysis.flow
    found = [each for each in scene.terms.needs(row) if is_by_thread(each[1])]
    loop = flow.innermost_loop.get(flow.block_at(row))
    for block in sorted(loop.blocks) if loop else ():
        if (
            loop
            and code[last := flow.blocks[block][-1]].conditional
            and not loop.blocks.issuperset(flow.successors[block])
        ):
            test = Test(last, any(flow.block_at(each) in loop.blocks for each in flow.jumps.get(last, ())))
            found += [(test, term)] if is_by_thread(term := scene.terms.condition(test)) else []
    return sorted(found, key=lambda each: code[each[0].row].flow is Flow.EXIT)


def who(scene: Scene, term: Term, reading: Reading) -> str:
    """`, which holds in threads 0 to 47 of 128`, if that can be worked out."""
    own = reading.of_others(in_common.threads_of(scene.block)).bits(term) if scene.block else None
    if own is None or own.all() or not own.any():
        return ""
    return (
        f", which holds in thread{'s' * bool(own.sum() > 1)} "
        f"{spelling.runs(np.flatnonzero(own))} of {len(own):,}"
    )


def _only_some(scene: Scene, row: int, reading: Reading, test: Test, term: Term, *details: str) -> Cause:
    noun = (
        "barrier"
        if unordered.is_kind(scene.analysis.listing.instructions[row], Sync.BLOCK)
        else "warp's barrier"
    )
    message = (
        f"Threads come to the {noun} at {scene.place(row)} only if "
        f"{spelling.text(term)}{who(scene, term, reading)}."
    )
    return scene.cause(
        Kind.DIVERGENT_BARRIER, message, _MOVE, (row, test.row), details, spelling.lines(term, reading)
    )


def meant(scene: Scene, row: int) -> int:
    """The block's barrier for which a warp's barrier only gathers the lanes, or else that row."""
    code, flow = scene.analysis.listing.instructions, scene.analysis.flow
    later = (
        range(row + 1, flow.blocks[flow.block_at(row)].stop)
        if unordered.is_kind(code[row], Sync.WARP)
        else ()
    )
    first = next((at for at in later if code[at].category in (Category.BARRIER, Category.EXCHANGE)), row)
    return first if unordered.is_kind(code[first], Sync.BLOCK) else row


def _varies(term: Term) -> bool:
    """From launch to launch, or from block to block."""
    own = term.of_role(Role.PARAMETER, Role.LOADED, Role.INDEX)
    return any(each.role is not Role.INDEX or each.name.startswith("blockIdx") for each in own)


def skipped(
    scene: Scene, row: int, reading: Reading | None = None, *details: str, is_counted: bool = False
) -> Cause | None:
    """None unless a test of the thread's index stands before it, which may fail in some of the block.

    A barrier with a count is meant for a fixed part of the block, so only a test that varies is to blame.
    """
    reading = reading or Reading(without_registers(row, None, None))
    block = reading.of_others(in_common.threads_of(scene.block)) if scene.block else None
    found = [
        each
        for each in parting(scene, row)
        if (not block or (own := block.bits(each[1])) is None or not own.all())
        and (not is_counted or _varies(each[1]))
    ]
    return _only_some(scene, row, reading, *found[0], *details) if found else None


def divergent(evidence: Evidence) -> Cause | None:
    """For a fault at a barrier."""
    code, row, reading = (
        evidence.analysis.listing.instructions,
        evidence.row,
        evidence.reading(evidence.thread),
    )
    is_said = "Divergent" in evidence.kind
    if "Invalid arguments" in evidence.kind and not unordered.is_kind(
        code[row], Sync.BLOCK, Sync.BLOCK_ARRIVE
    ):
        mask = reading.number(evidence.terms.inputs(row).get("lanes"))
        tests = "".join(f", where {spelling.text(term)}" for _, term in parting(evidence, row)[:1])
        named = "The mask" if mask is None else f"The mask {mask:#010x}"
        message = f"{named} does not name exactly the lanes that come to {evidence.place(row)}{tests}."
        fix = "Name in the mask exactly the lanes that come here, as from __ballot_sync before the branch."
        return evidence.cause(
            Kind.DIVERGENT_BARRIER, message, fix, (row,), [in_common.of(evidence, reading, None)]
        )
    if not (is_said or "Illegal" in evidence.kind.title()):
        return None
    row = meant(evidence, row)
    if (is_said or unordered.is_kind(code[row], Sync.BLOCK)) and (found := skipped(evidence, row, reading)):
        return found
    if not is_said:
        return None
    tests = "".join(f", where {spelling.text(term)}" for _, term in evidence.terms.needs(row)[:1])
    message = f"Only some threads come to the barrier at {evidence.place(row)}{tests}."
    if not tests:  # these have passed an earlier one by
        earlier = (at for at in range(row - 1, -1, -1) if unordered.is_kind(code[at], Sync.BLOCK))
        if found := next(filter(None, (skipped(evidence, at, reading) for at in earlier)), None):
            return found
    return evidence.cause(Kind.DIVERGENT_BARRIER, message, _MOVE, (row,))


def link(scene: Scene, row: int) -> Link | None:
    """Of the mbarrier that a row waits for, or arrives at."""
    found = (each for each in synchronisation.of(scene.analysis).links if each.kind is Awaited.MBARRIER)
    return next((each for each in found if row in (*each.waits, *each.arrivals)), None)


def before_init(scene: Scene, row: int, *, is_said: bool = False) -> Cause | None:
    """For a row that uses an mbarrier. With `is_said`, the sanitizer has found that it was not set up."""
    listing, flow, found = scene.analysis.listing, scene.analysis.flow, link(scene, row)
    inits = [
        at for at, each in enumerate(listing.instructions) if unordered.is_kind(each, Sync.MBARRIER_INIT)
    ]

    def synchronises(each: object) -> bool:
        return unordered.is_kind(each, Sync.BLOCK, Sync.CLUSTER_WAIT)  # type: ignore[arg-type]

    for init in found.setup if found and found.setup else inits * is_said:
        own = {test for test, _ in scene.terms.needs(row)}
        tests = [term for test, term in parting(scene, init) if test not in own]
        is_for_some = tests or listing.instructions[init].conditional
        if is_for_some and unordered.way(listing, flow, init, row, synchronises):
            some = f", where {spelling.text(tests[0])}" if tests else ""
            message = (
                f"Threads use the mbarrier at {scene.place(row)} before it is "
                f"initialised at {scene.place(init)}{some}, "
                "so their arrivals are lost."
            )
            return scene.cause(Kind.MISSING_ARRIVAL, message, _BEFORE_INIT, (init, row))
    if not is_said:
        return None
    message = f"Threads use the mbarrier at {scene.place(row)}, which has not been initialised."
    fix = "Initialise it in one thread, and synchronise the block before its first use."
    return scene.cause(Kind.MISSING_ARRIVAL, message, fix, (row,))
