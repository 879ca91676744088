"""The instructions that addresses and branches depend on, so that the rest need not be evaluated."""

from functools import reduce
from operator import or_
from typing import NamedTuple

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.registers import stack
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, NEVER, Flow, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics.entry import Action, Category
from sassview.toolchain.cancel import checkpoint, paced


class Slice(NamedTuple):
    """By block: the rows to evaluate, and the registers that matter on entry."""

    rows: list[list[int]]
    needed: list[int]
    written: list[int]  # by any of its rows
    results: set[int]  # the rows whose results matter; any other is only an access or a branch


def slots(instruction: Instruction) -> range:
    """A spill's words on the stack count as registers, with bits after the real ones."""
    offset = stack.offset_of(instruction) if instruction.spill else None
    if offset is None or not 0 <= offset < 1 << 14:
        return range(0)
    first = registers.BITS + offset // 4
    return range(first, first + max(1, instruction.access_bytes // 4))


def is_indexed_constant(instruction: Instruction) -> bool:
    """A load of constant memory whose address may differ between lanes."""
    if instruction.category is not Category.CONSTANT or instruction.guard == NEVER:
        return False
    return any(
        registers.GPR.mask >> term.bit & 1 for each in instruction.constants for term in each.address.terms
    )


def is_access(instruction: Instruction) -> bool:
    return instruction.moves_data or is_indexed_constant(instruction)


def _effect(instruction: Instruction) -> tuple[int, int, int]:
    """What it always needs, what it needs if its result does, and what it writes."""
    reads, writes, always = instruction.reads, instruction.writes, 0
    if instruction.moves_data:
        low_words = {1 << term.bit for each in instruction.addresses for term in each.terms}
        always = reads & registers.PREDICATES | sum(low_words)
        spilled = sum(1 << bit for bit in slots(instruction))
        reads, writes = (reads, spilled) if instruction.does(Action.STORE) else (spilled, writes)
    elif is_indexed_constant(instruction):
        always = reads
    elif instruction.flow is not Flow.NEXT:
        always = reads & registers.PREDICATES
    return always, reads, writes


def of(listing: Listing, flow: ControlFlow, life: LifeRanges) -> Slice:
    code = listing.instructions
    effects = {each: (*_effect(each), each.guard == ALWAYS, each.moves_data) for each in paced(set(code))}
    steps = [(row, *effects[each]) for row, each in paced(enumerate(code), 4096)]
    calls = {row for row, each in enumerate(code) if each.flow is Flow.CALL}
    pending, leaving = set(range(len(flow.blocks))), dict[int, int]()
    written = [reduce(or_, (each[3] for each in steps[own.start : own.stop])) for own in paced(flow.blocks)]
    for row in calls:
        written[flow.block_at(row)] |= life.writes[row]
    found = Slice([[] for _ in flow.blocks], [0] * len(flow.blocks), written, set())
    calling = set(map(flow.block_at, calls))
    while pending:
        for block in sorted(pending, reverse=True):
            pending.discard(block)
            checkpoint()
            needed, rows = 0, []
            for successor in flow.successors[block]:
                needed |= found.needed[successor]
            own, known = flow.blocks[block], leaving.get(block)
            leaving[block] = needed
            if known is not None and block not in calling and not (needed ^ known) & written[block]:
                needed = found.needed[block] | needed ^ known  # what is new passes through
                own, rows = range(0), found.rows[block][::-1]
            for row, always, reads, writes, is_sure, stays in reversed(steps[own.start : own.stop]):
                if calls and row in calls:
                    reads, writes, stays = 0, life.writes[row], True
                    always |= found.needed[flow.calls[block]] if block in flow.calls else 0
                if writes & needed:
                    needed = (needed & ~writes if is_sure else needed) | reads | always
                    found.results.add(row)
                    rows.append(row)
                elif always or stays:
                    needed |= always
                    rows.append(row)
            found.rows[block] = rows[::-1]
            if needed != found.needed[block]:
                found.needed[block] = needed
                pending.update(flow.predecessors[block], flow.callers.get(block, ()))
    return found
