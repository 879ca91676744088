"""Works back from a faulting access to what its address was made of.

A register's value is taken from the stopped thread only if nothing can have written it since. Otherwise it is
computed again from its one writer's operands, or else it stays unknown.
"""

import re
from typing import NamedTuple

from sassview.analysis.crash import between
from sassview.analysis.crash.snapshot import Snapshot
from sassview.analysis.flow import writers
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.memory import operands, values
from sassview.analysis.memory.operands import Execution
from sassview.analysis.memory.operations import OPERATIONS
from sassview.analysis.memory.values import TRUE, WORD, Cause, Origin, Truth, Value
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass import registers, widths
from sassview.sass.instruction import ALWAYS, Instruction
from sassview.sass.listing import Listing

_MOST_STEPS, _DEEPEST = 16, 60
_SPACES = {
    "LDS": "shared",
    "STS": "shared",
    "ATOMS": "shared",
    "LDSM": "shared",
    "STSM": "shared",
    "LDL": "local",
    "STL": "local",
}
GENERIC = ("LD", "ST", "ATOM")
_SPECIAL = {"SR_TID": "thread", "SR_CTAID": "block"}


def space_of(access: Instruction) -> str:
    """A generic access counts as global until its address is known."""
    return _SPACES.get(access.opcode, "global")


def _is_copy(instruction: Instruction) -> bool:
    """A debug build is full of them, and they explain nothing."""
    return bool(re.fullmatch(r"(MOV R\d+,|IMAD\.MOV\.U32 R\d+, RZ, RZ,) R\d+", instruction.text))


def _results_shown(instruction: Instruction) -> int:
    """A carry is left out, but not the predicate of a comparison."""
    return instruction.writes & ~registers.PREDICATES or instruction.writes


class Step(NamedTuple):
    """An instruction that contributed to the address, with those of its results that are known."""

    row: int
    results: dict[int, int]


class Chain:
    """The values at each instruction's last execution before the fault."""

    def __init__(
        self,
        listing: Listing,
        flow: ControlFlow,
        life: LifeRanges,
        snapshot: Snapshot,
        known: dict[int, tuple[set[int], int]] | None = None,
    ) -> None:
        """The lanes of one warp can share `known`, which holds what depends on the code alone."""
        assert snapshot.fault_row is not None
        self._listing, self._flow, self._life, self._snapshot, self.fault = (
            listing,
            flow,
            life,
            snapshot,
            snapshot.fault_row,
        )
        self._since = {} if known is None else known
        self._results: dict[int, dict[int, int]] = {}
        self._depth = 0

    def _ran_since(self, row: int) -> tuple[set[int], int]:
        """The rows that can have run between this one and the fault, and what they write."""
        if row not in self._since:
            ran = (
                set()
                if row == self.fault
                else between.rows(self._flow, row, self.fault, lambda at: at != row)
            )
            self._since[row] = ran or set(), between.writes(self._listing, self._life, ran, self.fault)
        return self._since[row]

    def _writers(self, row: int, wanted: int) -> list[int]:
        return list(writers.of(self._listing, self._flow, row, wanted))

    def _sole_writer(self, row: int, bit: int) -> int | None:
        found = self._writers(row, 1 << bit)
        if (
            len(found) != 1
            or found[0] in self._ran_since(row)[0]
            or self._listing.instructions[found[0]].guard != ALWAYS
        ):
            return None
        ran = self._ran_since(found[0])[0]
        calls = (at for at in ran if (at + 1 in ran or at + 1 == self.fault) and at != found[0])
        return (
            None
            if any(
                (self._life.writes[at] & ~self._listing.instructions[at].writes) >> bit & 1 for at in calls
            )
            else found[0]
        )

    def before(self, row: int, bit: int) -> int | None:
        if (
            not (self._snapshot.overwritten | self._ran_since(row)[1]) >> bit & 1
            and bit in self._snapshot.registers
        ):
            return self._snapshot.registers[bit]
        writer = self._sole_writer(row, bit)
        return None if writer is None else self._computed(writer).get(bit)

    def _constant(self, offset: int, row: int) -> Value:
        word = self._snapshot.constants.get(offset)
        return Value(None, Cause(Origin.PARAMETER, row)) if word is None else Value(word)

    def _computed(self, row: int) -> dict[int, int]:
        if row not in self._results and self._depth < _DEEPEST:
            self._results[row], self._depth = {}, self._depth + 1
            self._results[row] = self._compute(row)
            self._depth -= 1
        return self._results.get(row, {})

    def _compute(self, row: int) -> dict[int, int]:
        instruction = self._listing.instructions[row]
        written = list(registers.bits(instruction.writes))
        if instruction.opcode in ("S2R", "S2UR"):
            name, _, axis = instruction.operands[1].partition(".")
            if name in _SPECIAL:
                return dict.fromkeys(written, getattr(self._snapshot, _SPECIAL[name])["XYZ".index(axis)])
            known = {"SR_LANEID": self._snapshot.lane, **self._snapshot.specials}
            return dict.fromkeys(written, known[name]) if name in known else {}
        if (
            instruction.opcode in ("LDG", "LDS", "LDL")
            and widths.access_bytes(instruction) >= 4
            and (place := self.address(row))
        ):
            words = {
                bit: self._snapshot.read(place[0], place[1] + 4 * at, 4) for at, bit in enumerate(written)
            }
            return {bit: word for bit, word in words.items() if word is not None}
        if instruction.opcode not in OPERATIONS or instruction.opcode == "SHFL" or instruction.doubt:
            return {}
        held: dict[int, Value | Truth] = {}
        for bit in registers.bits(instruction.reads):
            if (number := self.before(row, bit)) is not None:
                held[bit] = Truth.of(bool(number)) if registers.PREDICATES >> bit & 1 else Value(number)
        run = Execution(row, instruction, held, TRUE, self._constant)
        OPERATIONS[instruction.opcode](run)
        exact = {bit: each for bit, each in run.written.items() if each.cause is None}
        return {
            bit: int(values.some(each.yes) if isinstance(each, Truth) else each.lanes)
            for bit, each in exact.items()
        }

    def _operand(self, row: int) -> tuple[str, operands.Address, list[int]] | None:
        """An access's space, its address operand, and the registers that are the upper halves of pairs."""
        instruction = self._listing.instructions[row]
        text = next((each for each in reversed(instruction.operands) if each.endswith("]")), None)
        if (
            text is None
            or not widths.moves_data(instruction)
            or (address := operands.parse(text).address) is None
        ):
            return None
        space, inside = space_of(instruction), text.rpartition("[")[2]
        wide = space == "global" and "E" in instruction.modifiers
        return (
            space,
            address,
            [bit + 1 for bit, _ in address.terms if wide and f"{registers.NAMES[bit]}.U32" not in inside],
        )

    def address(self, row: int) -> tuple[str, int] | None:
        """The space and the address of an access. None if it is none, or if that is not known."""
        if (found := self._operand(row)) is None:
            return None
        space, address, uppers = found
        terms = [
            (self.before(row, bit), factor)
            for bit, factor in (*address.terms, *((bit, 1 << 32) for bit in uppers))
        ]
        if any(number is None for number, _ in terms):
            return None
        total = address.offset + sum((number or 0) * factor for number, factor in terms)
        total = total % (1 << 64) if uppers else total & WORD
        if self._listing.instructions[row].opcode in GENERIC:
            for name, window in self._snapshot.windows.items():
                if total in window:
                    return name, total - window.start
        return space, total

    def skipped(self) -> bool:
        """Whether this thread's guard is known to have kept it from the faulting instruction."""
        bit, negated = divmod(self._listing.instructions[self.fault].guard, 2)
        return bool(bit) and self.before(self.fault, bit) == negated

    def _certainly_ran(self, row: int) -> bool:
        unguarded = self._listing.instructions[row].guard == ALWAYS
        return unguarded and between.rows(self._flow, 0, self.fault, lambda at: at != row) is None

    def steps(self) -> list[Step]:
        """In the order of the listing. A load from memory ends its branch of the chain."""
        if (found := self._operand(self.fault)) is None:
            return []
        code, steps = self._listing.instructions, dict[int, dict[int, int]]()
        pending = [(self.fault, bit) for bit in (*(bit for bit, _ in found[1].terms), *found[2])]
        while pending:
            row, bit = pending.pop(0)
            for writer in self._writers(row, 1 << bit):
                if (
                    writer not in steps
                    and sum(not _is_copy(code[each]) for each in steps) < _MOST_STEPS
                    and writer != self.fault
                ):
                    steps[writer] = {}
                    pending += (
                        []
                        if widths.moves_data(code[writer])
                        else [(writer, each) for each in registers.bits(code[writer].reads)]
                    )
                if (
                    writer in steps
                    and writer == self._sole_writer(row, bit)
                    and (number := self.before(row, bit)) is not None
                ):
                    steps[writer][bit] = number
        # Where several writers can reach a row, each one that certainly ran still has its own result.
        for row in filter(self._certainly_ran, steps):
            steps[row] = self._computed(row) | steps[row]
        return [
            Step(row, {bit: n for bit, n in results.items() if _results_shown(code[row]) >> bit & 1})
            for row, results in sorted(steps.items())
            if not _is_copy(code[row])
        ]
