"""A hang in a loop that polls memory. The host or another kernel may be meant to end it."""

import math

from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.crash.reading import Reading
from sassview.analysis.crash.terms import Role, Term
from sassview.analysis.flow.conditions import Test
from sassview.analysis.synchronisation import unordered
from sassview.model.causes import spelling, stuck_barriers
from sassview.model.causes.evidence import Scene
from sassview.model.causes.stalled import Group, Stalled, threads_text
from sassview.sass.semantics.effects import Store
from sassview.sass.semantics.entry import Action

_MOST_WRITES = 64


def stays(scene: Scene, row: int) -> Term | None:
    """The condition under which the innermost loop around a row goes on, if it has only one."""
    flow = scene.analysis.flow
    loop = flow.innermost_loop.get(flow.block_at(row))
    rows = (
        [flow.blocks[each][-1] for each in loop.blocks if not loop.blocks.issuperset(flow.successors[each])]
        if loop
        else []
    )
    if loop is None or len(rows) != 1:
        return None
    return scene.terms.condition(
        Test(rows[0], any(flow.block_at(each) in loop.blocks for each in flow.jumps.get(rows[0], ())))
    )


def _writes(scene: Scene, group: Group, address: Term) -> list[int]:
    """The rows that may change the word: at this thread's address, or another from the same pointer."""
    code, own = scene.analysis.listing.instructions, group.reading.number(address)
    spaces, bases = (
        code[group.row].spaces,
        {each.name for each in address.of_role(Role.PARAMETER, Role.VARIABLE) if each.bits == 64},
    )
    rows = [
        row
        for row, each in enumerate(code)
        if (each.does(Action.STORE) or each.does(Action.ATOMIC)) and row != group.row
    ]
    found = []
    for row in [each for each in rows if set(code[each].spaces) & {*spaces, "generic"}][:_MOST_WRITES]:
        if (other := scene.terms.address(row)) is None:
            continue
        number = Reading(group.reading.snapshot).number(other)
        is_indexed = bool(other.of_role(Role.INDEX, Role.LOADED) and address.of_role(Role.INDEX, Role.LOADED))
        is_alike = bases & {each.name for each in other.of_role(Role.PARAMETER, Role.VARIABLE)}
        if (
            (own is not None and number == own)
            or spelling.text(other) == spelling.text(address)
            or (is_indexed and is_alike)
        ):
            found.append(row)
    return found


def _would_end(scene: Scene, group: Group, test: Term | None, row: int) -> bool:
    """Whether the row stores a number that lets the loop end. It may just reset the host's flag."""
    stores = [
        each for each in scene.analysis.listing.instructions[row].meaning.effects if isinstance(each, Store)
    ]
    loads = test.of_role(Role.LOADED) if test else []
    if not (stores and len(loads) == 1 and stores[0].values[0].op == "register"):
        return False
    reading = Reading(group.reading.snapshot)
    if (value := reading.number(scene.terms.register(row, stores[0].values[0].detail))) is None:
        return False
    reading.assume(loads[0], value)
    return reading.number(test) == 0


def find(block: Stalled, group: Group) -> Cause | None:
    """For a block in which no thread runs. None if the loop is about to end."""
    scene, listing, flow = block.scene, block.scene.analysis.listing, block.scene.analysis.flow
    test, address = stays(scene, group.row), scene.terms.address(group.row)
    now = Reading(group.reading.snapshot)  # by memory, which is newer than the registers
    if now.number(test) == 0 or address is None:
        return None
    lead = (
        f"{threads_text(group.threads)} of {block.name} poll{'s' * (len(group.threads) == 1)} "
        f"at {scene.place(group.row)}"
    )
    lead += f" while {spelling.text(test, 60)}" if test else ""
    details = [
        block.rest(group),
        *(stuck_barriers.told(block, each) for each in stuck_barriers.meetings(block)),
    ]
    lines = spelling.lines(test, now if now.number(test) else group.reading) if test else ()
    writes, total = _writes(scene, group, address), math.prod(scene.grid or (0,))
    earlier = [row for row in writes if unordered.way(listing, flow, row, group.row, lambda _: False)]
    absent, is_shared = total - (scene.resident or total), "shared" in listing.instructions[group.row].spaces

    def cause(kind: Kind | None, rest: str, fix: str, *rows: int) -> Cause:
        return scene.cause(
            kind, f"{lead[0].upper()}{lead[1:]}, {rest}.", fix, (*rows, group.row), details, lines
        )

    if not (block.do_all_blocks_wait or is_shared):
        return cause(
            None, "and other blocks still run", "Take a second dump, and see whether they have moved."
        )
    is_counted = [row for row in earlier if listing.instructions[row].does(Action.ATOMIC)]
    is_lock = any(
        "CAS" in each.modifiers or "EXCH" in each.modifiers
        for each in map(listing.instructions.__getitem__, (group.row, *writes))
    )
    if absent and not (is_shared or is_lock) and scene.is_crowded and writes:
        fix = (
            "Launch no more blocks than fit at once, as cudaLaunchCooperativeKernel checks, "
            "or split the kernel."
        )
        return cause(
            Kind.MISSING_ARRIVAL,
            (
                f"but only {scene.resident:,} of {total:,} blocks are on the GPU, "
                "and the others cannot start until those end"
            ),
            fix,
            *writes[:1],
        )
    if is_counted and not is_lock and (absent or now.number(test)):
        gone = (
            f"{absent:,} of {total:,} blocks have exited"
            if absent and not is_shared
            else "every thread that could add to it waits"
        )
        return cause(
            Kind.MISSING_ARRIVAL,
            f"but {gone}",
            "Let all that it counts arrive, or wait for fewer.",
            is_counted[0],
        )
    if ending := [row for row in writes if _would_end(scene, group, test, row)]:
        fix = "Let that write come before the wait that holds its threads."
        return cause(
            Kind.MISSING_ARRIVAL,
            f"but no thread can come to the write at {scene.place(ending[0])} that would end that",
            fix,
            ending[0],
        )
    rest = "and no thread of this launch can change that" if writes else "which this kernel does not write"
    return cause(
        None,
        rest,
        "Check whoever is meant to write it: the host, another kernel or GPU, or the holder of a lock.",
    )
