"""Which way an instruction moves data, for the advice that depends on it."""

from enum import Enum, auto

from sassview.sass.categories import Category, category
from sassview.sass.instruction import Instruction


class Transfer(Enum):
    """What an instruction does with memory."""

    LOAD = auto()
    STORE = auto()
    ATOMIC = auto()
    COPY = auto()  # from one memory to another, past the registers


_SPACES = (Category.GLOBAL, Category.SHARED, Category.LOCAL, Category.CONSTANT)
_PREFIXES = {
    ("LDGSTS", "LDGDEPBAR"): Transfer.COPY,
    ("LD", "ULD"): Transfer.LOAD,
    ("ST",): Transfer.STORE,
    ("ATOM", "RED"): Transfer.ATOMIC,
}


def of(instruction: Instruction) -> Transfer | None:
    opcode = instruction.opcode
    if category(opcode) not in _SPACES:
        return None
    return next((each for prefixes, each in _PREFIXES.items() if opcode.startswith(prefixes)), Transfer.COPY)
