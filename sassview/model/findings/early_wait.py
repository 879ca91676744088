"""Global loads in a loop that are waited for at once."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from sassview.analysis.flow import polling
from sassview.analysis.flow.loops import Loop
from sassview.model.analysis import Analysis
from sassview.model.findings import relevance
from sassview.model.findings.finding import Finding, on_rows
from sassview.model.study import Study
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, Flow, Instruction
from sassview.sass.semantics.entry import Action, Category

_AT_ONCE = 6  # instructions between a load and its wait
_READ_ONLY = {"CONSTANT", "CI"}  # the compiler knows that no store changes what such a load reads
_STORES = ("STG", "ST")
_WORK = ("LDG", "LDS", "ST", "F", "D", "H", "MUFU")  # what unrolling copies, unlike counters and addresses

_FENCES = ("BAR", "MEMBAR", "SYNCS", "CALL")  # no load is moved across these

CHAIN = "Each address comes from the load before it, so follow two chains at once in a thread."
_SEARCH = "The loaded value decides whether the loop goes on, so load several before testing the first."
_BATCH = "Load several values into variables before using or storing the first."
PREFETCH = "Load the next iteration's values before using these."
_UNROLL = "Unroll the loop, so that several loads are in flight."
_ALIASED = (
    "A load cannot pass a store that may change its value. "
    "If they are to different arrays, unroll the loop, and add __restrict__ to either pointer that lacks it."
)


def _is_plain_load(instruction: Instruction) -> bool:
    return instruction.opcode in ("LDG", "LD") and not polling.is_volatile(instruction)


def _follows_another(analysis: Analysis, load: int) -> bool:
    """Whether a load of an earlier block may still be in flight."""
    boards, code = analysis.scoreboards, analysis.listing.instructions
    assert boards is not None
    numbers = registers.bits(boards.before[load] & ~boards.clears[load])
    earlier = (row for number in numbers for row, _ in boards.holders(load, number))
    return any(row != load and _is_plain_load(code[row]) for row in earlier)


def _flights(analysis: Analysis, block: range) -> Iterator[tuple[list[int], int]]:
    """Each group of loads that are in flight together, with the row by which all have been waited for."""
    code, controls = analysis.listing.instructions, analysis.listing.controls or ()
    flying: list[int] = []
    awaited = 0
    for row in block if controls else ():
        if awaited and not (awaited := awaited & ~controls[row].wait_mask):
            yield flying, row
            flying = []
        if _is_plain_load(code[row]):
            flying.append(row)
            barrier = controls[row].write_barrier
            awaited |= 0 if barrier is None else 1 << barrier


def _is_remainder(analysis: Analysis, loop: Loop, unrolled: list[Loop]) -> bool:
    """Whether it only does the last few rounds of a loop beside it, which was unrolled."""
    listing = analysis.listing

    def work(of: Loop) -> set[object]:
        rows = (
            row for row in analysis.flow.rows_of(of) if listing.instructions[row].opcode.startswith(_WORK)
        )
        return {(listing.instructions[row].opcode, listing.sources[row][:1]) for row in rows}

    siblings = sorted(each.header for each in analysis.flow.loops if each.parent is loop.parent)
    at = siblings.index(loop.header)
    beside = [other for other in unrolled if other.header in siblings[max(0, at - 1) : at + 2]]
    return loop not in beside and any(work(other) == work(loop) for other in beside)


def _dependents(code: list[Instruction], load: int) -> Iterator[Instruction]:
    """What uses a load's value, directly or not, in one round of its loop."""
    derived = code[load].writes
    for each in code[load + 1 :] + code[: load + 1]:
        if each.reads & derived:
            derived |= each.writes
            yield each
        elif each.guard in (ALWAYS, code[load].guard):
            derived &= ~each.writes


def _stored_back(load: Instruction, following: list[Instruction]) -> bool:
    """Whether a store goes through the load's own pointer, where __restrict__ cannot help."""
    unchanged = takewhile(lambda each: not each.writes & load.reads, [load, *following])
    base = [each.terms for each in load.addresses]
    stores = (each for each in unchanged if each.does(Action.STORE) and each.category is Category.GLOBAL)
    return any([address.terms for address in each.addresses] == base for each in stores)


def is_chained(analysis: Analysis, loop: Loop, load: int) -> bool:
    """Whether its address comes from what it loaded in the iteration before."""
    rows = analysis.flow.rows_of(loop)
    code = [analysis.listing.instructions[row] for row in rows]
    return analysis.listing.instructions[load] in _dependents(code, rows.index(load))


def is_fenced(analysis: Analysis, loop: Loop) -> bool:
    """Whether a barrier or a call keeps the loads of two iterations apart, unrolled or not."""
    rows = relevance.usual(analysis, analysis.flow.rows_of(loop))
    return any(analysis.listing.instructions[row].opcode in _FENCES for row in rows)


def _advice(analysis: Analysis, loop: Loop, loads: list[int]) -> str:
    rows = analysis.flow.rows_of(loop)
    code = [analysis.listing.instructions[row] for row in rows]
    load = analysis.listing.instructions[loads[0]]
    dependents = list(_dependents(code, rows.index(loads[0])))
    if load in dependents:
        return CHAIN
    ends = (analysis.flow.blocks[block] for block in loop.blocks if _leaves(analysis, loop, block))
    if any(analysis.listing.instructions[block[-1]] in dependents for block in ends):
        return _SEARCH
    if is_fenced(analysis, loop):
        return _BATCH if loads[1:] else PREFETCH
    if any(each.opcode in _STORES for each in code) and not _READ_ONLY.intersection(load.modifiers):
        return _BATCH if _stored_back(load, code[rows.index(loads[0]) + 1 :]) else _ALIASED
    return _BATCH if loads[1:] else _UNROLL


def _leaves(analysis: Analysis, loop: Loop, block: int) -> bool:
    last = analysis.listing.instructions[analysis.flow.blocks[block][-1]]
    return last.flow is Flow.EXIT or not loop.blocks.issuperset(analysis.flow.successors[block])


def find(study: Study) -> list[Finding]:
    analysis = study.analysis
    flow = analysis.flow
    loops = {loop.header: loop for loop in flow.innermost_loop.values()}
    alone: dict[int, list[int]] = defaultdict(list)
    together = set()
    # What an outer loop loads for its inner one is little beside that, and a wait is no place for more loads.
    holders = {each.loop.parent for each in analysis.loops.values() if each.works or each.polls}
    innermost = {
        each.loop
        for each in analysis.loops.values()
        if each.works and not each.polls and each.loop not in holders
    }
    for number, loop in sorted(flow.innermost_loop.items()):
        if loop not in innermost or number in analysis.slow_blocks:
            continue
        for loads, wait in _flights(analysis, flow.blocks[number]):
            if loads[1:]:
                together.add(loop.header)
            elif wait - loads[0] <= _AT_ONCE and not _follows_another(analysis, loads[0]):
                alone[loop.header] += loads
    several = together.union(header for header, rows in alone.items() if rows[1:])
    unrolled = [loops[header] for header in several]
    found = {at: rows for at, rows in alone.items() if not _is_remainder(analysis, loops[at], unrolled)}
    advice = dict.fromkeys(_advice(analysis, loops[at], rows) for at, rows in found.items())
    return on_rows(
        flow,
        "early-wait",
        2.5,
        (row for rows in found.values() for row in rows),
        f"{{}} global load[|s] in a loop [is|are] waited for within {_AT_ONCE} instructions, "
        "with no other global load in flight.",
        " ".join(advice),
    )
