"""A slice as users ask for it: by a row, and maybe one of its registers."""

from typing import NamedTuple

from sassview.errors import SelectionError
from sassview.model.analysis import Analysis
from sassview.sass import registers
from sassview.sass.semantics import effects
from sassview.sass.semantics.tree import Op


class Start(NamedTuple):
    """A row, or the value of one register there."""

    row: int
    bit: int | None = None
    source: bool = False  # the value from before the row


def _bit_of(analysis: Analysis, row: int, register: str) -> int:
    """`register` is spelled as in the listing. It must be live in the row."""
    name = register.strip().upper().lstrip("@!-~|").rstrip("|").partition(".")[0]
    life, bit = analysis.life_ranges, registers.BIT_OF.get(name)
    if bit is None or not life.live(row) >> bit & 1:
        touched = registers.summary(life.reads[row] | life.writes[row])
        raise SelectionError(
            f"{register[:40]!r} holds no value at {analysis.listing.address_text(row)}. "
            + (f"Give one of that row's registers: {touched}." if touched else "Leave the register out.")
        )
    return bit


def _operand(analysis: Analysis, row: int, bit: int, source: bool) -> int:
    """The register, with the others of its pair or vector if it is the first of them."""
    found = analysis.listing.instructions[row].meaning.effects
    trees = (tree for each in found for tree in (effects.inputs(each) if source else effects.targets(each)))
    named = (node for tree in trees for node in tree.nodes() if node.op is Op.REGISTER)
    return max((node.registers for node in named if node.detail == bit), default=1 << bit)


def start(analysis: Analysis, row: int, register: str | None) -> Start:
    """Where a row both reads and writes a register, the value that it writes is the one that is meant."""
    if register is None:
        return Start(row)
    bit = _bit_of(analysis, row, register)
    return Start(row, bit, not analysis.life_ranges.writes[row] >> bit & 1)


def rows(
    analysis: Analysis, row: int, bit: int | None = None, *, source: bool = False, forward: bool = False
) -> frozenset[int]:
    """With the row itself. `source` means the value that the register holds before the row."""
    slicer, held = analysis.slicer, None if bit is None else _operand(analysis, row, bit, source)
    return (slicer.forward if forward else slicer.backward)(row, held, source=source)
