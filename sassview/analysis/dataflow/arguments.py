"""The registers that carry the arguments and results of a call whose callee cannot be seen."""

from itertools import takewhile

from sassview.analysis.dataflow.variables import Variables
from sassview.analysis.registers import abi
from sassview.sass import registers
from sassview.sass.instruction import Flow

Argument = tuple[int, ...]  # its registers
_FIRST = 4


def _signature(variables: Variables, row: int) -> abi.Signature | None:
    return abi.signature(variables.listing.instructions[row])


def _is_call(variables: Variables, row: int) -> bool:
    return variables.listing.instructions[row].flow is Flow.CALL


def _is_prepared(variables: Variables, row: int, bit: int) -> bool:
    """Whether the function has put a value there that only calls read."""
    variable, rows = variables.before(row, bit), variables.touches(variables.flow.block_at(row), bit)
    if len(rows) > 1:  # the last is the call
        return bool(variables.life.writes[rows[-2]] >> bit & 1)
    is_set = not all(_is_call(variables, at) for at in variable.writes)
    return is_set and all(_is_call(variables, at) for at in variable.uses)


def may_have_more(variables: Variables, row: int) -> bool:
    """Whether the function's own arguments may go on to the callee, after those of `of_call`."""
    given = of_call(variables, row)
    following = given[-1][-1] + 1 if given else _FIRST
    if _signature(variables, row) or not (abi.VALUES & variables.life.before[row]) >> following & 1:
        return False
    return variables.before(row, following).enters and not variables.listing.kernel


def of_call(variables: Variables, row: int) -> list[Argument]:
    """Without a signature, each register is one, while they look prepared. A pair may leave a gap."""
    if signature := _signature(variables, row):
        return list(signature.arguments)
    instruction = variables.listing.instructions[row]
    live = list(registers.bits(abi.VALUES & variables.life.before[row] & ~instruction.reads))
    last = _FIRST
    for bit in live:
        if bit <= last + 2 - last % 2 and _is_prepared(variables, row, bit):
            last = bit
    return [(bit,) for bit in live if bit <= last]


def results(variables: Variables, row: int) -> list[int]:
    """It may overwrite other registers too, but nothing relies on those."""
    live = variables.life.after[row]
    if signature := _signature(variables, row):
        return [bit for bit in signature.result if live >> bit & 1]

    def is_read(bit: int) -> bool:
        later = [at for at in variables.after(row, bit).uses if at > row]
        return bit == _FIRST or (bool(later) and not _is_call(variables, later[0]))

    return list(takewhile(is_read, registers.bits(abi.VALUES & live)))
