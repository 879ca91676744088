"""How much data a load or a store moves."""

from sassview.sass.instruction import NEVER, Instruction

_BYTES_BY_MODIFIER = {"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "128": 16, "256": 32}
_BYTES_BY_MODIFIER |= {"F64": 8, "U64": 8, "S64": 8, "F32x2": 8, "F32x4": 16}
_BYTES_BY_MODIFIER |= {f"{half}x{count}": 2 * count for half in ("F16", "BF16") for count in (2, 4, 8)}
_MOVING = {"LD", "ST", "LDG", "STG", "LDS", "STS", "LDL", "STL", "LDSM", "STSM", "LDGSTS", "STAS"}
_MOVING |= {"ATOM", "ATOMG", "ATOMS", "RED", "REDG"}


def moves_data(instruction: Instruction) -> bool:
    """Whether each thread reads or writes `access_bytes` of global, shared or local memory."""
    return instruction.opcode in _MOVING and instruction.guard != NEVER


def access_bytes(instruction: Instruction) -> int:
    """The bytes for one thread: 4 unless a modifier gives another size."""
    if instruction.opcode in ("LDSM", "STSM"):  # one, two or four matrices
        matrix = 8 if "MT1616" in instruction.modifiers else 4
        return matrix * next((int(name) for name in instruction.modifiers if name in ("2", "4")), 1)
    return next((_BYTES_BY_MODIFIER[name] for name in instruction.modifiers if name in _BYTES_BY_MODIFIER), 4)
