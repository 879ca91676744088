"""The rows whose values decide addresses and branches. No other has to be computed to count the work."""

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from sassview.analysis.addresses.slice import is_indexed_constant, slots
from sassview.analysis.flow import paths
from sassview.analysis.launch.code import Code
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, Flow, Instruction
from sassview.sass.semantics import effects
from sassview.sass.semantics.effects import (
    Async,
    Atomic,
    Barrier,
    Branch,
    Load,
    Set,
    Space,
    Store,
    Sync,
    Work,
)
from sassview.sass.semantics.tree import Expr, Op
from sassview.toolchain.cancel import checkpoint

_EVERY_REGISTER = (1 << registers.BITS) - 1
_ARGUMENTS = registers.STACK_POINTER | registers.GPR.span(4, 24)
_WRITTEN_FOR = {
    Space.GENERIC: {Space.SHARED, Space.LOCAL},
    Space.SHARED: {Space.SHARED},
    Space.LOCAL: {Space.LOCAL},
}


class Goal(Enum):
    """What a value may decide."""

    ADDRESS = auto()
    TRIPS = auto()
    PATH = auto()  # any other branch, or a guard


class Slice(NamedTuple):
    """`rows` has the registers that are wanted of each. Stores to a space that is `kept` must happen."""

    rows: Mapping[int, int]
    kept: frozenset[Space]


class _Uses(NamedTuple):
    address: int
    control: int  # whether it happens, and where it leads
    value: int  # what its results are made from
    stored: int
    writes: int
    space: Space | None  # that its results come from, or that it changes


def _of(trees: Iterable[Expr | None]) -> int:
    return reduce(or_, (each.registers for each in trees if each), 0)


def is_made_up(instruction: Instruction) -> bool:
    """Whether its results get plausible values, since the true ones are unknown or take long."""
    meaning = instruction.meaning
    return bool(meaning.unknown) or any(
        each.value.op is Op.MMA if isinstance(each, Set) else isinstance(each, Async)
        for each in meaning.effects
    )


@lru_cache(maxsize=1 << 15)
def _uses(instruction: Instruction, as_registers: bool) -> _Uses:
    """With `as_registers`, the slots of spills count as such."""
    meaning, address, control, value, stored, space = instruction.meaning, 0, 0, 0, 0, None
    guard, writes = meaning.guard.registers, instruction.writes
    for effect in meaning.effects:
        own = _of(each.address for each in effects.places(effect))
        if isinstance(effect, Load | Store | Atomic):
            address, space = address | own, effect.place.space
            control |= guard | _of([getattr(effect, "when", None)])
            stored |= 0 if isinstance(effect, Load) else _of(effects.inputs(effect))
        elif isinstance(effect, Async) and effect.kind is not Work.PRODUCT:
            address |= own | _of(
                each for name, each in effect.inputs.items() if name not in ("when", "value")
            )
            control |= guard | _of([effect.inputs.get("when")])
        elif isinstance(effect, Barrier):
            address |= _of([effect.inputs.get("bytes")])
            counts = "test" in effect.inputs or effect.kind is Sync.MBARRIER_ARRIVE
            control |= guard | _of([effect.inputs.get("test")]) if counts else 0
        elif isinstance(effect, Branch):
            control |= guard | _of(effects.inputs(effect))
        elif isinstance(effect, Set) and not is_made_up(instruction):
            value |= effect.value.registers
    if is_indexed_constant(instruction):
        address, control = address | value, control | guard
    if spilled := sum(1 << bit for bit in slots(instruction)) if as_registers else 0:
        return _Uses(address, control, guard | (spilled if writes else stored), 0, writes or spilled, None)
    return _Uses(address, control, value | guard | stored, stored, writes, space)


def _seeds(code: Code, uses: list[_Uses], goals: set[Goal]) -> list[int]:
    exits = {row for loop, named in code.loops.items() if named.works for row in code.exits(loop)}
    seeds = [each.address * (Goal.ADDRESS in goals) for each in uses]
    for row, each in enumerate(uses):
        if row not in code.settled and (Goal.TRIPS if row in exits else Goal.PATH) in goals:
            seeds[row] |= each.control
    if Goal.PATH in goals:  # what other functions do with a value is not followed
        for row in code.flow.abi_calls:
            seeds[row] |= _ARGUMENTS
        for block in () if code.listing.kernel else code.flow.blocks:
            if code.listing.instructions[block[-1]].flow is Flow.RETURN:
                seeds[block[-1]] |= _EVERY_REGISTER
    return seeds


def _closure(code: Code, uses: list[_Uses], seeds: list[int], kept: set[Space]) -> dict[int, int]:
    blocks, instructions, rows = code.flow.blocks, code.listing.instructions, dict[int, int]()
    successors, predecessors = paths.through_calls(code.listing, code.flow)
    needed, pending = [0] * len(blocks), set(range(len(blocks))).difference(code.slow)
    while pending:
        checkpoint()
        for block in sorted(pending, reverse=True):
            pending.discard(block)
            wanted = reduce(or_, (needed[each] for each in successors[block]), 0)
            for row in reversed(blocks[block]):
                _, _, value, stored, writes, space = uses[row]
                if writes & wanted:
                    rows[row] = rows.get(row, 0) | writes & wanted
                    wanted = (wanted & ~writes if instructions[row].guard == ALWAYS else wanted) | value
                if stored and space and not kept.isdisjoint(_WRITTEN_FOR.get(space, ())):
                    wanted |= stored
                wanted |= seeds[row]
            if wanted != needed[block]:
                needed[block] = wanted
                pending.update(each for each in predecessors[block] if each not in code.slow)
    return rows


def of(code: Code, goals: Iterable[Goal] = Goal) -> Slice:
    uses = [_uses(each, code.listing.kernel) for each in code.listing.instructions]
    seeds, kept = _seeds(code, uses, set(goals)), set[Space]()
    while True:
        rows = _closure(code, uses, seeds, kept)
        read = {each for row in rows if (space := uses[row].space) for each in _WRITTEN_FOR.get(space, ())}
        if read <= kept:
            return Slice(rows, frozenset(kept))
        kept |= read


def constants(code: Code, found: Slice) -> dict[int, set[int]]:
    """By row, the words of bank 0 that it reads for the slice."""
    words: dict[int, set[int]] = {}
    for row, wanted in found.rows.items():
        meaning = code.listing.instructions[row].meaning
        for node in meaning.nodes():
            if node.op is Op.CONSTANT and node.detail == 0 and (offset := node.args[0].number) is not None:
                first = (
                    effects.targets(meaning.effects[0])[0].detail
                    if meaning.operation is Op.CONSTANT
                    else None
                )
                own = (word for word in range(node.type.words) if first is None or wanted >> first + word & 1)
                words.setdefault(row, set()).update(offset + 4 * word for word in own)
    return words
