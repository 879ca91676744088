"""Which memories a generic address may lie in.

A generic address of shared or local memory is an offset in a window. So it can only come from a read of that
window's base, from memory, or from a caller.
"""

from typing import NamedTuple

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.registers.liveness import LifeRanges
from sassview.binary.cubin import launch_bank
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, Flow, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.tree import Op
from sassview.toolchain.cancel import checkpoint, paced

_CHOOSING = (Op.SELECT, Op.SHUFFLE, Op.LOGIC)  # a debug build swaps registers by XOR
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


def _after(sources: _Sources, instruction: Instruction, step: _Step) -> _Sources:
    (shared, local, other), (written, read, kept, own) = sources, step
    is_other = own[2] or other & read
    if is_other and (own[0] or own[1] or (shared | local) & ~other & read) and _adds(instruction):
        is_other = False  # what is added to an address in a window is an offset
    return _Sources(
        shared & kept | (written if own[0] or shared & read else 0),
        local & kept | (written if own[1] or local & read else 0),
        other & kept | (written if is_other else 0),
    )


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

    entering = {routine.entry: _Sources(other=_EVERY_REGISTER) for routine in flow.routines}
    pending, reaching = set(entering), dict[int, _Sources]()
    while pending:
        pending.remove(block := min(pending))
        checkpoint()
        sources = entering[block]
        for row in flow.blocks[block]:
            if row in found:
                reaching[row] = sources
            if code[row].flow is Flow.CALL:
                sources = sources._replace(other=sources.other | life.writes[row])
            elif (step := steps[code[row]]).written:
                sources = _after(sources, code[row], step)
        for successor in flow.successors[block]:
            before = entering.get(successor)
            joined = _Sources(*(a | b for a, b in zip(before or _Sources(), sources, strict=True)))
            if joined != before:
                entering[successor] = joined
                pending.add(successor)
    return found | {row: _reach(code[row], each, possible) for row, each in reaching.items()}


def _reach(instruction: Instruction, sources: _Sources, possible: set[Space]) -> Reach:
    upper = sum({1 << term.bit + 1 for each in instruction.addresses for term in each.terms[:1]})
    shared, local, other = (bool(mask & upper) for mask in sources)
    windows = {space for space, may in ((Space.SHARED, shared), (Space.LOCAL, local)) if may}
    return Reach(frozenset(possible if other or not windows else windows), bool(windows))
