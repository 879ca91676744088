"""A hang at the numbered barriers of a block, or at those of a warp."""

import math
from collections import defaultdict
from typing import NamedTuple

from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.synchronisation.unordered import is_kind
from sassview.model.causes import barriers, spelling
from sassview.model.causes.stalled import Group, Stalled, threads_text
from sassview.model.causes.waits import Held
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.effects import Sync


class Meeting(NamedTuple):
    """One numbered barrier. Counts are of threads, in whole warps."""

    number: int | None
    counted: int | None  # as the code gives it; 0 for all that live
    expected: int | None
    come: int
    groups: list[Group]


def _warps(groups: list[Group]) -> set[int]:
    return {thread // WARP for each in groups for thread in each.threads}


def meetings(block: Stalled) -> list[Meeting]:
    found = defaultdict[tuple[int | None, int | None], list[Group]](list)
    for each in block.held(Held.BLOCK):
        inputs = block.scene.terms.inputs(each.row)
        found[each.reading.number(inputs.get("barrier")), each.reading.number(inputs.get("threads"))].append(
            each
        )
    alive = WARP * len(_warps(block.groups))
    return [
        Meeting(number, counted, alive if counted == 0 else counted, WARP * len(_warps(groups)), groups)
        for (number, counted), groups in found.items()
    ]


def told(block: Stalled, meeting: Meeting) -> str:
    name = "The barrier" if meeting.number is None else f"Barrier {meeting.number}"
    expected = "an unknown number of" if meeting.expected is None else f"{meeting.expected:,}"
    come = [thread for each in meeting.groups for thread in each.threads]
    place = block.scene.place(meeting.groups[0].row)
    return (
        f"{name}, at {place}, expects {expected} threads, "
        f"and {threads_text(come)} wait{'s' * (len(come) == 1)} there."
    )


def _split_warp(block: Stalled, details: list[str]) -> Cause | None:
    """The lanes of one warp wait for each other at different rows."""
    code, scene = block.scene.analysis.listing.instructions, block.scene
    for warp in sorted(_warps(block.held(Held.WARP, Held.JOIN))):
        own = [each for each in block.groups if any(thread // WARP == warp for thread in each.threads)]
        if len(own) < 2 or not any(each.wait and each.wait.held is not Held.JOIN for each in own):
            continue
        parts = [
            (
                f"{threads_text(thread for thread in each.threads if thread // WARP == warp)} "
                f"at {scene.place(each.row)}"
            )
            for each in own
        ]
        details = [f"The lanes of warp {warp} wait for each other: {spelling.listed(parts)}.", *details]
        rows = [
            (barriers.meant(scene, each.row), each)
            for each in own
            if each.wait and each.wait.held is not Held.JOIN
        ]
        rows.sort(
            key=lambda each: (not is_kind(code[each[0]], Sync.BLOCK), -len(barriers.parting(scene, each[0])))
        )
        for row, each in rows:
            if found := barriers.skipped(scene, row, each.reading, *details):
                return found
        message = f"The lanes of one warp have come to different barriers: {spelling.listed(parts)}."
        fix = "Let all lanes that a barrier or a shuffle names come to the same one."
        return scene.cause(Kind.DIVERGENT_BARRIER, message, fix, (row for row, _ in rows), details[1:])
    return None


def _short(block: Stalled, meeting: Meeting, details: list[str]) -> Cause:
    scene, code = block.scene, block.scene.analysis.listing.instructions
    arrives = [
        row
        for row, each in enumerate(code)
        if each.opcode == "BAR"
        and is_kind(each, Sync.BLOCK_ARRIVE)
        and scene.terms.inputs(row)["barrier"].number == meeting.number
    ]
    size, rest = math.prod(scene.block or (0,)), spelling.listed(list(block.others(*meeting.groups))[:3])
    why = (
        f"the block has only {size:,}" if 0 < size < (meeting.expected or 0) else rest or "no other can come"
    )
    come = f"{meeting.come:,} {'wait there' if arrives else 'have come'}"
    message = (
        f"Barrier {meeting.number} at {scene.place(meeting.groups[0].row)} expects "
        f"{meeting.expected:,} threads and {come}, but {why}."
    )
    details = [
        *details,
        *(f"Others are meant to arrive at {scene.place(row)}, without waiting." for row in arrives[:2]),
    ]
    fix = "Make its count that of the threads which come to it in each round, or let the others arrive too."
    return scene.cause(Kind.MISSING_ARRIVAL, message, fix, (meeting.groups[0].row, *arrives[:2]), details)


def find(block: Stalled) -> Cause | None:
    """For a block in which no thread runs or polls. None if some barrier is complete."""
    found = meetings(block)
    details, size = [told(block, each) for each in found], math.prod(block.scene.block or (0,))
    if split := _split_warp(block, details):
        return split
    if (
        not found
        or block.held(Held.WARP, Held.JOIN)
        or any(each.come >= (each.expected or 0) for each in found)
    ):
        return None
    if counted := [each for each in found if each.counted not in (0, size)]:
        first = counted[0].groups[0]
        is_fixed = block.scene.terms.inputs(first.row)["threads"].number and (counted[0].counted or 0) < size
        own = is_fixed and barriers.skipped(block.scene, first.row, first.reading, *details, is_counted=True)
        return own or _short(
            block,
            counted[0],
            [text for each, text in zip(found, details, strict=True) if each is not counted[0]],
        )
    groups = [group for each in found for group in each.groups]
    for each in (
        sorted(groups, key=lambda each: -len(barriers.parting(block.scene, each.row))) if found[1:] else ()
    ):
        if own := barriers.skipped(block.scene, each.row, each.reading, *details):
            return own
    return _short(block, max(found, key=lambda each: each.counted or 0), details[1:])
