"""The known faults of `nvdisasm -plr` and `-bbcfg`, each recognised as narrowly as we can."""

from enum import StrEnum

from sassview.analysis import abi
from sassview.sass import registers
from sassview.sass.instruction import Instruction
from sassview.sass.registers import GPR, UGPR


class Fault(StrEnum):
    LOCAL_CALL = "local-call"
    ABI_CALL = "abi-call"
    GUARDED_WRITE = "guarded-write"
    UNWRITTEN = "unwritten"
    PREDICATE_MASK = "predicate-mask"
    COPY_PREDICATE = "ldgsts-predicate"
    TEXTURE_MASK = "texture-mask"
    DISGUISED_JUMP = "call-as-jump"
    HIGH_UNIFORM = "high-uniform"
    TRAP = "trap"
    UNREACHABLE = "unreachable"


UNSHOWN_UNIFORMS = UGPR.span(63, UGPR.size)


def of_operands(
    instruction: Instruction, sm: int, ours: tuple[int, int], theirs: tuple[int, int]
) -> Fault | None:
    """The fault that turns our reads and writes into exactly nvdisasm's."""
    (reads, writes), opcode = ours, instruction.opcode
    guard = 1 << (instruction.guard >> 1) if instruction.guard >> 1 else 0
    if opcode in ("P2R", "UP2UR", "R2P", "UR2UP"):
        if theirs == (reads & ~registers.PREDICATES | guard, writes & ~registers.PREDICATES):
            return Fault.PREDICATE_MASK
    elif opcode == "LDGSTS":
        flag = 1 << registers.BIT_OF.get(instruction.operands[-1].lstrip("!"), registers.BITS)
        if flag & reads and theirs == (reads & ~flag | guard, flag):
            return Fault.COPY_PREDICATE
    elif opcode == "TEX" and sm >= 120 and theirs[0] == reads:
        counts = writes.bit_count(), theirs[1].bit_count()
        if counts == (4, 3) and not theirs[1] & ~writes:
            return Fault.TEXTURE_MASK
    return None


def is_abi_call(instruction: Instruction, sm: int, ours: tuple[int, int], theirs: tuple[int, int]) -> bool:
    """We add the arguments, and leave out scratch registers that the function never names."""
    optional = abi.call_reads(instruction, sm) & ~instruction.reads & ~GPR.span(1, 1)
    return not (ours[0] ^ theirs[0]) & ~optional and not (ours[1] ^ theirs[1]) & ~abi.SCRATCH
