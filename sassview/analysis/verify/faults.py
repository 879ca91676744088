"""The known faults of `nvdisasm -plr` and `-bbcfg`, each recognised as narrowly as we can."""

from enum import StrEnum

from sassview.analysis.registers import abi
from sassview.sass import operands, registers
from sassview.sass.instruction import Instruction
from sassview.sass.operands import Register
from sassview.sass.registers import GPR, UGPR


class Fault(StrEnum):
    """A known way in which nvdisasm's marks or edges differ from ours."""

    LOCAL_CALL = "local-call"
    ABI_CALL = "abi-call"
    CALL_EDGE = "call-edge"
    GUARDED_WRITE = "guarded-write"
    UNWRITTEN = "unwritten"
    PREDICATE_MASK = "predicate-mask"
    LOAD_PREDICATE = "load-predicate"
    KEPT_PREDICATE = "kept-predicate"
    COPY_OFFSET = "copy-offset"
    TEXTURE_MASK = "texture-mask"
    TEXTURE_PARAMETERS = "texture-parameters"
    MASKED_MOVE = "masked-move"
    DISGUISED_JUMP = "call-as-jump"
    HIGH_UNIFORM = "high-uniform"
    RESERVED_UNIFORM = "reserved-uniform"
    TRAP = "trap"
    UNLISTED = "unlisted"
    UNREACHABLE = "unreachable"


# Registers for which nvdisasm draws no marks at all.
UNSHOWN = {Fault.HIGH_UNIFORM: UGPR.span(63, UGPR.size), Fault.RESERVED_UNIFORM: UGPR.span(2, 1)}
# nvdisasm has no columns for these. They are left out, so that they make no row count as explained.
UNCOMPARED = registers.CONTROL_STATE
_FIRST_NARROW_TEXTURE_SM = 100
_FIRST_SHORT_HANDLE_SM = 120  # from here, nvdisasm marks only the first register of a TLD's handle


def _register_operands(instruction: Instruction) -> list[int]:
    """The numbers of the general registers that are operands, in order. RZ is one past the last."""
    named = (each for each in map(operands.parse, instruction.operands) if isinstance(each, Register))
    return [GPR.size if each.bit is None else each.bit for each in named if not each.uniform]


def _of_texture(
    instruction: Instruction, sm: int, ours: tuple[int, int], theirs: tuple[int, int]
) -> Fault | None:
    """From sm_100, the second destination and the second source are always drawn one register wide."""
    named = _register_operands(instruction)
    if len(named) < 3 or theirs[0] & ~ours[0] or theirs[1] & ~ours[1]:
        return None
    unread, unwritten = ours[0] ^ theirs[0], ours[1] ^ theirs[1]
    if unwritten and (ours[1] & GPR.mask).bit_count() != 4:
        return None
    if unwritten not in (0, GPR.span(named[0] + 1, 1)):
        return None
    if not unread:
        return Fault.TEXTURE_MASK
    words = sum(modifier in ("LL", "AOFFI", "MS", "DC") for modifier in instruction.modifiers)
    hidden = GPR.span(named[3] + 1, words - 1) if len(named) > 3 else 0
    if instruction.opcode == "TLD" and sm >= _FIRST_SHORT_HANDLE_SM:
        handle = ours[0] & UGPR.mask
        hidden |= handle & (handle - 1)
    return None if unread & ~hidden else Fault.TEXTURE_PARAMETERS


def _of_load(
    instruction: Instruction, sm: int, ours: tuple[int, int], theirs: tuple[int, int]
) -> Fault | None:
    reads, writes = ours
    flag = 1 << registers.BIT_OF.get(instruction.operands[-1].lstrip("!"), registers.BITS)
    if theirs[1] != writes | flag & reads & registers.PRED.mask:
        return None
    if theirs[0] == reads:
        return Fault.LOAD_PREDICATE
    offset = sum(3 << each.bit for each in operands.parse(instruction.operands[0]).mentions) & UGPR.mask
    if sm == 80 and offset and theirs[0] == reads | offset:
        return Fault.COPY_OFFSET
    return None


def of_operands(
    instruction: Instruction, sm: int, ours: tuple[int, int], theirs: tuple[int, int]
) -> Fault | None:
    """The fault that turns our reads and writes into exactly nvdisasm's."""
    (reads, writes), opcode = ours, instruction.opcode
    guard = 1 << (instruction.guard >> 1) if instruction.guard >> 1 else 0
    if opcode in ("P2R", "UP2UR", "R2P", "UR2UP"):
        if theirs == (reads & ~registers.PREDICATES | guard, writes & ~registers.PREDICATES):
            return Fault.PREDICATE_MASK
    elif opcode in ("LDG", "LDGSTS") and instruction.operands:
        return _of_load(instruction, sm, ours, theirs)
    elif opcode == "R2UR" and "OR" in instruction.modifiers:
        if theirs == (reads & ~(writes & registers.PREDICATES) | guard, writes):
            return Fault.KEPT_PREDICATE
    elif opcode in ("MOV", "MOV32I") and len(instruction.operands) == 3:
        if theirs == (reads & ~writes, writes):
            return Fault.MASKED_MOVE
    elif opcode in ("TEX", "TLD", "TLD4", "TXD") and sm >= _FIRST_NARROW_TEXTURE_SM:
        return _of_texture(instruction, sm, ours, theirs)
    return None


def is_abi_call(instruction: Instruction, sm: int, ours: tuple[int, int], theirs: tuple[int, int]) -> bool:
    """We add the arguments, and leave out scratch registers that the function never names."""
    optional = abi.call_reads(instruction, sm) & ~instruction.reads & ~GPR.span(1, 1)
    return not (ours[0] ^ theirs[0]) & ~optional and not ours[1] & ~theirs[1] and not theirs[1] & ~abi.SCRATCH
