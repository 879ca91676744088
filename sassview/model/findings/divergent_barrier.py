"""A barrier of the whole block that, by their indices, only some of its threads reach."""

import functools
import math
from collections.abc import Callable

from sassview.analysis.flow.conditions import reached
from sassview.analysis.flow.joins import Joins
from sassview.analysis.occupancy import warps
from sassview.analysis.synchronisation.possible_values import WARP
from sassview.analysis.synchronisation.reach import Reach
from sassview.model.findings.finding import Finding, on_rows
from sassview.model.launch import timed
from sassview.model.references import synchronisation
from sassview.model.study import Study
from sassview.sass.instruction import ALWAYS, Instruction
from sassview.sass.semantics.effects import Barrier, Space, Sync

_OF_A_BOUND = {"S2R", "S2UR", "LDC", "LDCU", "ULDC", "MOV", "UMOV"}
_OF_A_BOUND |= {"IMAD", "LEA", "IADD", "IADD3", "VIADD", "ISETP"}
_NEAREST = 8  # blocks before a barrier
_LONGEST_TEST = 16  # rows that a guard comes from


def _is_whole(instruction: Instruction) -> bool:
    return instruction.opcode == "BAR" and any(
        isinstance(each, Barrier) and each.kind is Sync.BLOCK and each.inputs["threads"].number == 0
        for each in instruction.meaning.effects
    )


def _from_index(study: Study, row: int, most: float = math.inf) -> set[int]:
    """The rows that its guard comes from, if threadIdx.x is read among them. A search may end past `most`."""
    code = study.listing.instructions
    if code[row].guard == ALWAYS:
        return set()
    guard = 1 << (code[row].guard >> 1)
    rows = set(study.analysis.slicer.backward(row, guard, source=True, most=most)) - {row}
    return rows if any("SR_TID.X" in code[each].operands for each in rows) else set()


def _is_bound(study: Study, rows: set[int]) -> bool:
    """The index, or one that adds it, against a bound: the usual check, and no test of a warp's role."""
    return bool(rows) and all(study.listing.instructions[each].opcode in _OF_A_BOUND for each in rows)


def _parts_threads(study: Study, reach: Reach, row: int) -> bool:
    """Whether the guard is true for some threads and false for others, by threadIdx.x."""
    code, flow = study.listing.instructions, study.flow
    rows = _from_index(study, row, _LONGEST_TEST + 1)
    if not 0 < len(rows) <= _LONGEST_TEST:
        return False
    # The values of a loop's variables take seconds to find.
    if all(code[each].opcode == "ISETP" or flow.block_at(each) not in flow.innermost_loop for each in rows):
        everyone = (1 << warps(study.launch.block.value[0])) - 1
        cases = [each for each in reach.values.of(row, code[row].meaning.guard) if each.warps(everyone)]
        if all(not each.amount.terms and set(each.choices) <= {WARP} for each in cases):
            return len({lane for each in cases for lane in each.amount.lanes}) > 1
    return _is_bound(study, rows)


def _is_passed_by(
    study: Study, joins: Joins, parts_threads: Callable[[int], bool], block: int, barriers: set[int]
) -> bool:
    """Threads that exit are not waited for, so the others must go on to shared memory or to a barrier."""
    flow, code, earlier = study.flow, study.listing.instructions, [block]
    for each in earlier:
        earlier += [own for own in flow.predecessors[each] if own not in earlier and len(earlier) <= _NEAREST]
    for fork in (
        each for each in earlier[1:] if flow.innermost_loop.get(each) is flow.innermost_loop.get(block)
    ):
        stays = flow.innermost_loop.get(block) is None or flow.innermost_loop[block].blocks.issuperset(
            flow.successors[fork]
        )
        test = flow.blocks[fork][-1]
        if (
            len(flow.successors[fork]) == 2
            and stays
            and not joins.all_reach(test, block)
            and parts_threads(test)
        ):
            ours, theirs = sorted(
                (reached(flow, each, fork) for each in flow.successors[fork]),
                key=lambda each: block not in each,
            )
            goes_on = theirs & barriers or any(
                Space.SHARED in code[row].spaces for each in theirs for row in flow.blocks[each]
            )
            if block in ours - theirs and barriers.isdisjoint(theirs - ours) and goes_on:
                return True
    return False


def _is_left_early(study: Study, block: int, barriers: set[int]) -> bool:
    """Whether threads leave its loop by their index, and go on to another barrier."""
    flow = study.flow
    if (loop := flow.innermost_loop.get(block)) is None:
        return False
    return any(
        reached(flow, outside, block) & barriers
        and _is_bound(study, _from_index(study, flow.blocks[own][-1]))
        for own in loop.blocks
        for outside in set(flow.successors[own]) - loop.blocks
    )


def find(study: Study) -> list[Finding]:
    code, flow = study.listing.instructions, study.flow
    whole = {each for each in set(code) if _is_whole(each)} if not study.is_provisional else ()
    rows = [row for row, each in enumerate(code) if each in whole]
    if not rows:
        return []
    blocks, guards = set(map(flow.block_at, rows)), {code[row].guard for row in rows}
    own = found.sampled if (found := timed.if_known(study)) else None
    parts_threads = functools.cache(
        functools.partial(_parts_threads, study, synchronisation.reach(study.analysis))
    )
    is_run, joins = False, Joins(study.listing, flow)
    if own and not (own.numbers or own.arrays or study.launch.block.origin.is_guess):
        rows, is_run = [row for row in rows if row in own.counted.parted], True
    return on_rows(
        flow,
        "divergent-barrier",
        20,
        (
            row
            for row in rows
            if (code[row].guard ^ 1 not in guards and parts_threads(row))
            or _is_passed_by(study, joins, parts_threads, flow.block_at(row), blocks)
            or (is_run and _is_left_early(study, flow.block_at(row), blocks))
        ),
        "{} barrier[|s] of the whole block [depends|depend] on the thread, so that only some may get there.",
        (
            "That is undefined, and may hang. Move __syncthreads() out of the branch, or "
            "use a named barrier with a count."
        ),
    )
