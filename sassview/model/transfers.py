"""Which way an instruction moves data, for the advice that depends on it."""

from enum import Enum, auto

from sassview.sass.instruction import Instruction
from sassview.sass.semantics.entry import Action, Category


class Transfer(Enum):
    """What an instruction does with memory."""

    LOAD = auto()
    STORE = auto()
    ATOMIC = auto()
    COPY = auto()  # from one memory to another, past the registers


_SPACES = (Category.GLOBAL, Category.SHARED, Category.LOCAL, Category.CONSTANT)
_BY_ACTION = {Action.LOAD: Transfer.LOAD, Action.STORE: Transfer.STORE, Action.ATOMIC: Transfer.ATOMIC}


def of(instruction: Instruction) -> Transfer | None:
    accesses = instruction.entry.accesses
    if instruction.category not in _SPACES:
        return None
    return _BY_ACTION[accesses[0].action] if len(accesses) == 1 else Transfer.COPY
