"""Which memories a generic address may lie in.

A generic address of shared or local memory is an offset in a window. So it can only come from a read of that
window's base, from memory, or from a caller.
"""

from functools import lru_cache
from typing import NamedTuple

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.registers.liveness import LifeRanges
from sassview.binary.cubin import launch_bank
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, Flow, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.tree import Op
from sassview.toolchain.cancel import paced

_CHOOSING = (Op.SELECT, Op.SHUFFLE, Op.LOGIC)  # a debug build swaps registers by XOR
_LOADED = False, False, True  # as a step's own sources
_EVERY_REGISTER = (1 << registers.BITS) - 1 & ~registers.PREDICATES


class Reach(NamedTuple):
    """Where a generic address may lie."""

    spaces: frozenset[Space]
    from_window: bool  # whether this function may have made it from a window's base

    def narrowed(self, from_parameter: bool) -> frozenset[Space]:
        """The host can only pass pointers to global memory."""
        return frozenset({Space.GLOBAL}) if from_parameter and not self.from_window else self.spaces


class _Sources(NamedTuple):
    """The registers that may hold part of an address from each source. Any other holds a mere number."""

    shared: int = 0
    local: int = 0
    other: int = 0


def _own_sources(instruction: Instruction, sm: int) -> tuple[bool, bool, bool]:
    """What it brings in from outside the registers."""
    words = 2 if {"64", "WIDE"}.intersection(instruction.modifiers) else 1
    known = launch_bank.words(sm)
    read = {
        known.get(each.address.offset + 4 * word)
        for each in instruction.constants
        if each.bank == 0 and not each.address.terms
        for word in range(words)
    }
    shared = launch_bank.SHARED_WINDOW[1] in read or "SR_SWINHI" in instruction.operands
    local = launch_bank.LOCAL_WINDOW[1] in read or "SR_LWINHI" in instruction.operands
    loads = bool(instruction.addresses or instruction.constants) and not (read and None not in read)
    return shared, local, loads and not shared and not local


@lru_cache(maxsize=1 << 12)
def _adds(instruction: Instruction) -> bool:
    subtracts = any(
        each.op in (Op.NEGATE, Op.NOT) and each.type.bits > 1 for each in instruction.meaning.nodes()
    )
    return instruction.meaning.operation not in _CHOOSING and not subtracts


class _Step(NamedTuple):
    """What an instruction does to `_Sources`."""

    written: int
    read: int
    kept: int
    own: tuple[bool, bool, bool]

    @classmethod
    def of(cls, instruction: Instruction, sm: int) -> "_Step":
        written, is_plain = (
            instruction.writes & _EVERY_REGISTER,
            "[" not in instruction.text and "SR_" not in instruction.text,
        )
        return cls(
            written,
            instruction.reads if is_plain or not instruction.addresses else 0,
            ~written if instruction.guard == ALWAYS else -1,
            (False, False, False) if is_plain else _own_sources(instruction, sm),
        )


def _after(
    sources: _Sources, steps: list[tuple[int, Instruction, _Step]], seen: dict[int, _Sources]
) -> _Sources:
    """Of one block. It notes what reaches the rows that `seen` has."""
    shared, local, other = sources
    for row, instruction, (written, read, kept, own) in steps:
        if row in seen:
            seen[row] = _Sources(shared, local, other)
        is_other = own[2] or other & read
        if is_other and (own[0] or own[1] or (shared | local) & ~other & read) and _adds(instruction):
            is_other = False  # what is added to an address in a window is an offset
        shared = shared & kept | written if own[0] or shared & read else shared & kept
        local = local & kept | written if own[1] or local & read else local & kept
        other = other & kept | written if is_other else other & kept
    return _Sources(shared, local, other)


def of(listing: Listing, flow: ControlFlow, life: LifeRanges) -> dict[int, Reach]:
    """For each generic access, by row."""
    code = listing.instructions
    generic = {each for each in paced(set(code)) if each.moves_data and Space.GENERIC in each.spaces}
    rows = [row for row, each in enumerate(code) if each in generic]
    if not rows:
        return {}
    steps = {each: _Step.of(each, listing.sm) for each in paced(set(code))}
    own = {each.own for each in steps.values()}
    # Another function may have made such an address, unless this is a kernel and calls none.
    alone = listing.kernel and not flow.abi_calls and launch_bank.has_windows(listing.sm)
    possible = {Space.GLOBAL} | {
        space
        for at, space in enumerate((Space.SHARED, Space.LOCAL))
        if not alone or any(each[at] for each in own)
    }
    found = dict.fromkeys(rows, Reach(frozenset(possible), False))
    if not any(each[0] or each[1] for each in own):
        return found

    by_block = [
        [
            (row, each, _Step(life.writes[row], 0, -1, _LOADED) if each.flow is Flow.CALL else steps[each])
            for row, each in zip(own, code[own.start : own.stop], strict=True)
            if each.writes or each in generic or each.flow is Flow.CALL
        ]
        for own in paced(flow.blocks)
    ]
    entering = {routine.entry: _Sources(other=_EVERY_REGISTER) for routine in flow.routines}
    pending, reaching = set(entering), dict.fromkeys(rows, _Sources(other=-1))
    while pending:
        for block in paced(range(min(pending), len(flow.blocks))):  # in sweeps, each of them linear
            if block in pending:
                pending.remove(block)
                shared, local, other = leaving = _after(entering[block], by_block[block], reaching)
                for successor in flow.successors[block]:
                    old = entering.get(successor)
                    new = _Sources(old[0] | shared, old[1] | local, old[2] | other) if old else leaving
                    if new != old:
                        entering[successor] = new
                        pending.add(successor)
    return {row: _reach(code[row], each, possible) for row, each in reaching.items()}


def _reach(instruction: Instruction, sources: _Sources, possible: set[Space]) -> Reach:
    upper = sum({1 << term.bit + 1 for each in instruction.addresses for term in each.terms[:1]})
    shared, local, other = (bool(mask & upper) for mask in sources)
    windows = {space for space, may in ((Space.SHARED, shared), (Space.LOCAL, local)) if may}
    return Reach(frozenset(possible if other or not windows else windows), bool(windows))
