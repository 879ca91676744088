"""The memories that an access can go to, and which of them a generic address may lie in.

A generic address of shared or local memory is an offset in a window. So it can only come from a read of that
window's base, from memory, or from a caller.
"""

from enum import StrEnum
from typing import NamedTuple

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.memory import operands
from sassview.analysis.registers.liveness import LifeRanges
from sassview.binary.cubin import launch_bank
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, Flow, Instruction
from sassview.sass.listing import Listing

GENERIC_OPCODES = ("LD", "ST", "ATOM")
_CHOOSING = ("SEL", "USEL", "FSEL", "SHFL", "LOP3")  # a debug build swaps registers by XOR
_EVERY_REGISTER = (1 << registers.BITS) - 1 & ~registers.PREDICATES


class Space(StrEnum):
    """The memory that an access goes to."""

    GLOBAL = "global"
    SHARED = "shared"
    LOCAL = "local"
    CONSTANT = "constant"
    GENERIC = "generic"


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
    parsed = list(map(operands.parse, instruction.operands))
    words = 2 if {"64", "WIDE"}.intersection(instruction.modifiers) else 1
    known = launch_bank.words(sm)
    read = {
        known.get(each.address.offset + 4 * word)
        for each in parsed
        if each.bank == 0 and each.address and not each.address.terms
        for word in range(words)
    }
    shared = launch_bank.SHARED_WINDOW[1] in read or "SR_SWINHI" in instruction.operands
    local = launch_bank.LOCAL_WINDOW[1] in read or "SR_LWINHI" in instruction.operands
    loads = any(each.address for each in parsed) and not (read and None not in read)
    return shared, local, loads and not shared and not local


def _after(sources: _Sources, instruction: Instruction, own: tuple[bool, bool, bool]) -> _Sources:
    if not (written := instruction.writes & _EVERY_REGISTER):
        return sources
    loads = any(each.address and each.bank is None for each in map(operands.parse, instruction.operands))
    read = 0 if loads else instruction.reads
    shared, local, other = (bool(mask & read) or brings for mask, brings in zip(sources, own, strict=True))
    in_window = own[0] or own[1] or (sources.shared | sources.local) & ~sources.other & read
    subtracts = any(text.startswith(("-R", "~R", "-U", "~U")) for text in instruction.operands)
    if in_window and instruction.opcode not in _CHOOSING and not subtracts:
        other = False  # what is added to an address in a window is an offset
    kept = ~written if instruction.guard == ALWAYS else -1
    return _Sources(
        *(mask & kept | written * found for mask, found in zip(sources, (shared, local, other), strict=True))
    )


def of(listing: Listing, flow: ControlFlow, life: LifeRanges) -> dict[int, Reach]:
    """For each generic access, by row."""
    code = listing.instructions
    rows = [row for row, each in enumerate(code) if each.opcode in GENERIC_OPCODES]
    if not rows:
        return {}
    own = {each: _own_sources(each, listing.sm) for each in set(code)}
    # Another function may have made such an address, unless this is a kernel and calls none.
    alone = listing.kernel and not flow.abi_calls and launch_bank.has_windows(listing.sm)
    possible = {Space.GLOBAL} | {
        space
        for at, space in enumerate((Space.SHARED, Space.LOCAL))
        if not alone or any(each[at] for each in own.values())
    }
    found = dict.fromkeys(rows, Reach(frozenset(possible), False))
    if not any(each[0] or each[1] for each in own.values()):
        return found

    entering = {routine.entry: _Sources(other=_EVERY_REGISTER) for routine in flow.routines}
    pending = set(entering)
    while pending:
        pending.remove(block := min(pending))
        sources = entering[block]
        for row in flow.blocks[block]:
            if row in found:
                found[row] = _reach(code[row], sources, possible)
            if code[row].flow is Flow.CALL:
                sources = sources._replace(other=sources.other | life.writes[row])
            else:
                sources = _after(sources, code[row], own[code[row]])
        for successor in flow.successors[block]:
            before = entering.get(successor)
            joined = _Sources(*(a | b for a, b in zip(before or _Sources(), sources, strict=True)))
            if joined != before:
                entering[successor] = joined
                pending.add(successor)
    return found


def _reach(instruction: Instruction, sources: _Sources, possible: set[Space]) -> Reach:
    addresses = [each.address for each in map(operands.parse, instruction.operands) if each.address]
    upper = sum({1 << bit + 1 for each in addresses for bit, _ in each.terms[:1]})
    shared, local, other = (bool(mask & upper) for mask in sources)
    windows = {space for space, may in ((Space.SHARED, shared), (Space.LOCAL, local)) if may}
    return Reach(frozenset(possible if other or not windows else windows), bool(windows))
