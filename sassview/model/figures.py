"""The one table of a function's figures, for the list, the diff, the budgets and the report."""

from collections.abc import Callable
from dataclasses import dataclass

from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.model.units.code_unit import CodeSection


@dataclass(frozen=True)
class Recorded:
    """A figure that the cubin's tables hold. None is unknown."""

    name: str
    title: str
    unit: str
    read: Callable[[CodeSection], int | None]

    def of(self, subject: Function | Analysis) -> int | None:
        return self.read(subject.section)


@dataclass(frozen=True)
class Counted:
    """A figure that needs the function's instructions. None is unknown."""

    name: str
    title: str
    unit: str
    count: Callable[[Analysis], int | None]

    def of(self, subject: Function | Analysis) -> int | None:
        return self.count(subject.analyse() if isinstance(subject, Function) else subject)


Figure = Recorded | Counted


def _frame(section: CodeSection) -> int | None:
    return section.resources.frame if section.resources else None


def spills_are_known(analysis: Analysis) -> bool:
    """Without the compiler's marks, a spill looks like any other use of local memory."""
    code = set(analysis.listing.instructions)
    # A cubin's marks are read from its records. Text has only those that nvdisasm printed.
    marked = analysis.listing.spills_marked or (
        not analysis.section.unit.is_cubin and any(each.spill for each in code)
    )
    return marked or not any(instruction.opcode in ("STL", "LDL") for instruction in code)


def _spill_bytes(analysis: Analysis, *opcode_starts: str) -> int | None:
    if not spills_are_known(analysis):
        return None
    code = analysis.listing.instructions
    return sum(each.access_bytes for each in code if each.spill and each.opcode.startswith(opcode_starts))


def _spill_instructions(analysis: Analysis) -> int | None:
    return sum(each.spill for each in analysis.listing.instructions) if spills_are_known(analysis) else None


REGISTERS = Recorded("registers", "Registers", "", lambda section: section.registers)
SHARED = Recorded("shared", "Shared memory", "bytes", lambda section: section.shared)
STACK = Recorded("stack", "Whole stack", "bytes", lambda section: section.stack)
FRAME = Recorded("stack_frame", "Stack frame", "bytes", _frame)
CODE_BYTES = Recorded("code_bytes", "Code", "bytes", lambda section: section.code_bytes)
PEAK = Counted("peak", "Peak", "live registers", lambda analysis: max(analysis.life_ranges.pressure))
SPILLS = Recorded("spills", "Spills", "bytes", lambda section: section.spills)
SPILL_STORES = Counted(
    "spill_store_bytes", "Spill stores", "bytes", lambda analysis: _spill_bytes(analysis, "ST")
)
SPILL_LOADS = Counted(
    "spill_load_bytes", "Spill loads", "bytes", lambda analysis: _spill_bytes(analysis, "LD")
)
SPILL_INSTRUCTIONS = Counted("spill_instructions", "Spills", "instructions", _spill_instructions)
