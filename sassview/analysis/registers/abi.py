"""The calling convention that we assume where the other side of a call cannot be seen."""

from typing import NamedTuple

from sassview.sass import control, registers
from sassview.sass.instruction import Instruction
from sassview.sass.registers import GPR, UGPR

VALUES = GPR.span(4, 12)  # arguments and results; what does not fit goes on the stack
SCRATCH = (
    GPR.span(0, 1)
    | GPR.span(3, 13)
    | sum(GPR.span(first, 4) for first in range(32, GPR.size, 8))
    | UGPR.span(4, 32)
    | registers.PREDICATES
)
_RETURN_ADDRESS = GPR.span(20, 2)
_LONG_DIVISIONS = [f"__cuda_sm20_{verb}_{kind}64" for verb in ("div", "rem") for kind in "su"]


class Signature(NamedTuple):
    """The registers of each argument, and of the result. A pair starts at an even one."""

    arguments: tuple[tuple[int, ...], ...]
    result: tuple[int, ...] = ()


# Of the driver's and the compiler's own functions.
_SIGNATURES = {
    "vprintf": Signature(((4, 5), (6, 7)), (4,)),
    "__assertfail": Signature(((4, 5), (6, 7), (8,), (10, 11), (12, 13))),
    "malloc": Signature(((4, 5),), (4, 5)),
    "free": Signature(((4, 5),)),
    **dict.fromkeys(_LONG_DIVISIONS, Signature(((4, 5), (6, 7)), (4, 5))),
}


def signature_of(symbol: str) -> Signature | None:
    return _SIGNATURES.get(symbol)


def signature(call: Instruction) -> Signature | None:
    return signature_of(call.targets[0]) if call.targets else None


def call_reads(call: Instruction, sm: int) -> int:
    known = signature(call)
    arguments = sum(1 << bit for each in known.arguments for bit in each) if known else VALUES
    return GPR.span(0, 2) | arguments | (_RETURN_ADDRESS if sm >= control.FIRST_WIDE_SM else 0)


def call_writes(mentioned: int) -> int:
    """The scratch registers that a call may overwrite, given those that the function names.

    Registers that it never names are left out, since they hold none of its values. So is a last,
    incomplete group of eight, in which the compiler keeps values across a call.
    """
    incomplete = GPR.span(max(32, GPR.extent(mentioned) & ~7), 8)
    return SCRATCH & (mentioned | VALUES) & ~incomplete


def live_at_return(mentioned: int) -> int:
    """The result, and the caller's values in every register that a callee must preserve."""
    preserved = GPR.span(0, GPR.extent(mentioned)) | (mentioned & UGPR.span(36, UGPR.size))
    return preserved & ~SCRATCH | VALUES & mentioned
