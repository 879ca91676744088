"""Tells loops that wait from loops that work.

A wait reads the same place, or a clock, until what it reads lets it leave. Nothing that it carries from
one trip to the next moves an address, and little is computed from that: a count of tries, or a time to sleep.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.flow.loops import Loop
from sassview.sass import shape
from sassview.sass.instruction import ALWAYS, Flow, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics import memory, moves
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.entry import Action, Category, Depends

_MOST_ROWS = 400
_ROWS, _ROWS_PER_POLL = 64, 24
_COUNTING, _COUNTING_PER_POLL = 8, 6  # instructions that may depend on the trip before
_STORES, _STORES_UNDER_LOCK = 2, 6  # such as to a flag of abort
_FLOATING = 4
_ROWS_AROUND_WAIT = 32
_SWAPS = {"CAS", "CAST", "EXCH"}
_VOLATILE = {*memory.ORDERING, "CV"}
_MEMORY = (Category.GLOBAL, Category.SHARED, Category.TEXTURE)
_FLOAT_OPCODES = re.compile(r"[FDH](ADD|MUL|FMA)|MUFU")


class Polling(NamedTuple):
    """The rows that a loop repeats until it may leave."""

    rows: frozenset[int]
    retries: bool  # it computes a new value for each compare-and-swap, and so does work


@lru_cache(maxsize=1 << 14)
def is_floating(instruction: Instruction) -> bool:
    """Not the HFMA2 of zeros with which the compiler loads a constant."""
    return bool(_FLOAT_OPCODES.match(instruction.opcode)) and "-RZ" not in instruction.operands[1:2]


@lru_cache(maxsize=1 << 14)
def _is_plain_load(instruction: Instruction) -> bool:
    plain = instruction.entry.size is memory.size and instruction.entry.depends is Depends.MEMORY
    return plain and instruction.does(Action.LOAD) and Space.LOCAL not in instruction.spaces


def _returns_old_value(instruction: Instruction) -> bool:
    return instruction.opcode.startswith("ATOM")


def is_volatile(instruction: Instruction) -> bool:
    return _is_plain_load(instruction) and not _VOLATILE.isdisjoint(instruction.modifiers)


def _is_swap(instruction: Instruction) -> bool:
    return _returns_old_value(instruction) and not _SWAPS.isdisjoint(instruction.modifiers)


def _takes_ticket(instruction: Instruction) -> bool:
    """An atomic that gives another value each time, unlike an addition of zero."""
    return (
        _returns_old_value(instruction)
        and not _is_swap(instruction)
        and "RZ" not in instruction.operands[-1:]
    )


@lru_cache(maxsize=1 << 14)
def _sees_others(instruction: Instruction) -> bool:
    """Whether its result is meant to change by what other threads do, or with the time."""
    if instruction.opcode == "SYNCS":
        return "PHASECHK" in instruction.modifiers
    return (
        is_volatile(instruction)
        or _returns_old_value(instruction)
        or any(map(moves.is_counter, instruction.operands))
    )


@lru_cache(maxsize=1 << 14)
def _is_store(instruction: Instruction) -> bool:
    return instruction.category in _MEMORY and not instruction.writes


@lru_cache(maxsize=1 << 14)
def _address_registers(instruction: Instruction) -> int:
    if instruction.category is Category.TEXTURE or instruction.opcode == "SYNCS":
        return _unguarded_reads(instruction)
    if instruction.category not in _MEMORY:
        return 0
    return shape.address_registers(instruction)


def _unguarded_reads(instruction: Instruction) -> int:
    guard = instruction.guard >> 1
    return instruction.reads & ~(1 << guard) if guard else instruction.reads


class _Body:
    """Follows values through the trips of one loop."""

    def __init__(self, listing: Listing, flow: ControlFlow, loop: Loop) -> None:
        self.flow, self.loop = flow, loop
        self.code = {row: listing.instructions[row] for row in flow.rows_of(loop)}

    def _trip(self, start: int, source: Callable[[int], bool], guards: bool) -> tuple[dict[int, int], int]:
        """What derives from `start` or a source: among what each row reads, and at the trip's end."""
        entering, pending, end = {self.loop.header: start}, [self.loop.header], 0
        derived_reads = {}
        while pending:
            block = pending.pop()
            derived, clean = entering[block], dict[int, int]()  # what a guarded row has overwritten, by guard
            for row in self.flow.blocks[block]:
                each = self.code[row]
                reads = each.reads if guards else _unguarded_reads(each)
                derived_reads[row] = reads & derived & ~clean.get(each.guard, 0)
                if derived_reads[row] or source(row):
                    derived |= each.writes
                    clean = {guard: mask & ~each.writes for guard, mask in clean.items()}
                elif each.guard == ALWAYS:
                    derived &= ~each.writes
                else:
                    clean[each.guard] = clean.get(each.guard, 0) | each.writes
            for after in self.loop.blocks.intersection(self.flow.successors[block]):
                if after == self.loop.header:
                    end |= derived
                elif after not in entering or derived & ~entering[after]:
                    entering[after] = entering.get(after, 0) | derived
                    pending.append(after)
        return derived_reads, end

    def carried(self) -> dict[int, int]:
        """By row, the registers that it reads and that depend on the trips so far."""
        start = 0
        for each in self.code.values():
            start |= each.writes
        while True:
            reads, end = self._trip(start, lambda row: _takes_ticket(self.code[row]), guards=False)
            if end & start == start:
                return reads
            start &= end

    def derived(self, sources: set[int], *, guards: bool) -> dict[int, int]:
        """By row, the registers that it reads and that come from the results of these rows."""
        start = 0
        while True:
            reads, end = self._trip(start, sources.__contains__, guards)
            if not end & ~start:
                return reads
            start |= end

    def leaves_at(self, row: int) -> bool:
        after = self.flow.successors[self.flow.block_at(row)]
        return self.code[row].flow is Flow.EXIT or not self.loop.blocks.issuperset(after)


def _deciding(body: _Body, polls: set[int]) -> list[int]:
    """The branches that depend on what is polled. B2R brings the result of a barrier's vote."""
    votes = {row for row, each in body.code.items() if each.opcode == "B2R"} if polls else set()
    reads = body.derived(polls | votes, guards=True)
    return [row for row, mask in reads.items() if mask and body.code[row].flow is not Flow.NEXT]


def _does_little(code: Mapping[int, Instruction], polls: set[int], carried: Mapping[int, int]) -> bool:
    locks = any(_is_swap(code[row]) for row in polls)
    stores = sum(map(_is_store, code.values()))
    floating = [row for row, each in code.items() if is_floating(each)]
    return (
        len(code) <= _ROWS + _ROWS_PER_POLL * len(polls)
        and sum(map(bool, carried.values())) <= _COUNTING + _COUNTING_PER_POLL * len(polls)
        and stores <= (_STORES_UNDER_LOCK if locks else _STORES)
        # Stores between barriers are the rounds of an algorithm that runs until nothing changes.
        and not (stores and any(each.opcode == "BAR" for each in code.values()))
        and len(floating) <= _FLOATING
        and not any(carried.get(row) for row in floating)
    )


def only_reconverges(code: Sequence[Instruction]) -> bool:
    """Whether it is the loop of votes with which sm_75's code waits for the rest of its warp."""
    opcodes = {each.opcode for each in code}
    return {"VOTE", "VOTEU"} <= opcodes <= {"VOTE", "VOTEU", "LOP3", "YIELD", "NOP", "BRA"}


def only_steps(code: Sequence[Instruction]) -> bool:
    """Whether the rows around a wait only go on to the next barrier or flag to wait for."""
    idle = (Category.OTHER, Category.CONTROL, Category.CONSTANT, Category.LOCAL)
    return len(code) <= _ROWS_AROUND_WAIT and all(
        is_volatile(each)
        or "PHASECHK" in each.modifiers
        or (each.category in idle and each.flow is not Flow.CALL and not is_floating(each))
        for each in code
    )


def find(listing: Listing, flow: ControlFlow, loop: Loop) -> Polling | None:
    """None for a loop that moves on through its data, or computes."""
    if sum(len(flow.blocks[block]) for block in loop.blocks) > _MOST_ROWS:
        return None
    body = _Body(listing, flow, loop)
    code = body.code
    polls = {row for row, each in code.items() if _sees_others(each)}
    sleeps = {row for row, each in code.items() if each.opcode == "NANOSLEEP"}
    # Volatile shared loads have no mark. But with no store in the loop, any other would be hoisted.
    unmarked = not polls and not any(_is_store(each) or each.opcode == "BAR" for each in code.values())
    if unmarked:
        polls = {row for row, each in code.items() if _is_plain_load(each)}
    if not (polls or sleeps) or any(each.category is Category.TENSOR for each in code.values()):
        return None
    swaps = [row for row in polls if _is_swap(code[row]) and "EXCH" not in code[row].modifiers]
    if not (swaps or _does_little(code, polls, {})):  # which spares most loops the search below
        return None
    carried, polled = body.carried(), body.derived(set() if unmarked else polls, guards=False)
    if any((mask | polled[row]) & _address_registers(code[row]) for row, mask in carried.items()):
        return None
    deciding = _deciding(body, polls)
    if not (sleeps or any(map(body.leaves_at, deciding)) if unmarked else sleeps or deciding):
        return None
    loads = {row for row in code if _is_plain_load(code[row])} | polls
    loaded = body.derived(loads, guards=False) if swaps else {}
    if any(loaded.get(row, 0) & ~_address_registers(code[row]) for row in swaps):
        return Polling(frozenset(swaps), retries=True)
    return Polling(frozenset(polls or sleeps), retries=False) if _does_little(code, polls, carried) else None


def at_header(listing: Listing, flow: ControlFlow, loop: Loop) -> frozenset[int]:
    """The polls of a wait at the very start of a working loop. With one header, the two are one loop."""
    latches, found = loop.blocks.intersection(flow.predecessors[loop.header]), frozenset[int]()
    for latch in latches if len(latches) > 1 else ():
        blocks, pending = {loop.header, latch}, [latch] * (latch != loop.header)
        while pending and len(blocks) <= _MOST_ROWS:
            fresh = loop.blocks.intersection(flow.predecessors[pending.pop()]) - blocks
            blocks |= fresh
            pending += fresh
        if not pending and (wait := find(listing, flow, replace(loop, blocks=frozenset(blocks)))):
            found |= wait.rows
    return found
