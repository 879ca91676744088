"""Works back from a faulting access to what its address was made of.

A register's value is taken from the stopped thread only if nothing can have written it since. Otherwise it is
computed again from its one writer's operands, or else it stays unknown.
"""

from typing import NamedTuple

from sassview.analysis.addresses import values
from sassview.analysis.addresses.evaluation import Evaluation, Registers, results, words
from sassview.analysis.addresses.values import TRUE, Cause, Origin, Truth, Value
from sassview.analysis.crash import between
from sassview.analysis.crash.snapshot import Snapshot
from sassview.analysis.flow import writers
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics.effects import Load, Place, Space
from sassview.sass.semantics.tree import WARP_OPS, Op

_MOST_STEPS, _DEEPEST = 16, 60
_SPECIAL = {"SR_TID": "thread", "SR_CTAID": "block"}


def is_generic(access: Instruction) -> bool:
    return Space.GENERIC in access.spaces


def space_of(access: Instruction) -> Space:
    """A generic access counts as global until its address is known, and a copy as its source."""
    return access.spaces[-1] if access.spaces and not is_generic(access) else Space.GLOBAL


def _is_copy(instruction: Instruction) -> bool:
    """A debug build is full of them, and they explain nothing."""
    copied = instruction.meaning.copied
    return instruction.guard == ALWAYS and copied is not None and bool(copied.registers & registers.GPR.mask)


def place_of(instruction: Instruction) -> Place | None:
    """Of the address at which an access can fault."""
    return (
        next(iter(instruction.meaning.places[len(instruction.spaces) - 1 :]), None)
        if instruction.moves_data
        else None
    )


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

    def after(self, row: int, bit: int) -> int | None:
        """What the row wrote when it last ran, if the register still holds that."""
        if row == self.fault or self._snapshot.overwritten >> bit & 1 or not self._ran_since(row)[0]:
            return None
        if ~row not in self._since:
            later = self._ran_since(row)[0] - {row}
            self._since[~row] = later, between.writes(self._listing, self._life, later, self.fault)
        return None if self._since[~row][1] >> bit & 1 else self._snapshot.registers.get(bit)

    def constant(self, offset: int, row: int) -> Value:
        word = self._snapshot.constants.get(offset)
        return Value(None, Cause(Origin.PARAMETER, row)) if word is None else Value(word)

    def special(self, name: str, row: int) -> Value:
        index, _, axis = name.partition(".")
        if index in _SPECIAL and axis:
            return Value(getattr(self._snapshot, _SPECIAL[index])["XYZ".index(axis)])
        known = {"SR_LANEID": self._snapshot.lane, **self._snapshot.specials}
        return Value(known[name]) if name in known else Value(None, Cause(Origin.UNFOLLOWED, row))

    def _evaluation(self, row: int, wanted: int) -> Evaluation:
        held: Registers = {}
        for bit in registers.bits(wanted):
            if (number := self.before(row, bit)) is not None:
                held[bit] = Truth.of(bool(number)) if registers.PREDICATES >> bit & 1 else Value(number)
        return Evaluation(row, held, TRUE, self)

    def _computed(self, row: int) -> dict[int, int]:
        if row not in self._results and self._depth < _DEEPEST:
            self._results[row], self._depth = {}, self._depth + 1
            self._results[row] = self._compute(row)
            self._depth -= 1
        return self._results.get(row, {})

    def _compute(self, row: int) -> dict[int, int]:
        instruction = self._listing.instructions[row]
        meaning = instruction.meaning
        if isinstance(load := next(iter(meaning.effects), None), Load):
            return self._loaded(row, load)
        # The other lanes are not at hand, but the first one's value is this one's where the code is right.
        if any(each.op in WARP_OPS and each.op is not Op.FIRST for each in meaning.nodes()):
            return {}
        found = results(self._evaluation(row, instruction.reads), meaning)
        return {
            bit: int(values.some(each.yes) if isinstance(each, Truth) else each.lanes)
            for bit, each in found.items()
            if each.cause is None
        }

    def _loaded(self, row: int, load: Load) -> dict[int, int]:
        plain = load.type.bits >= 32 and not (load.matrices or load.reduction or load.when)
        if not plain or None in load.targets or not (place := self.address(row)):
            return {}
        written = (bit for each in load.targets if each for bit in registers.bits(each.registers))
        read = {bit: self._snapshot.read(place[0], place[1] + 4 * at, 4) for at, bit in enumerate(written)}
        return {bit: word for bit, word in read.items() if word is not None}

    def address(self, row: int) -> tuple[str, int] | None:
        """The space and the address of an access. None if it is none, or if that is not known."""
        instruction = self._listing.instructions[row]
        if (place := place_of(instruction)) is None:
            return None
        found = words(self._evaluation(row, place.address.registers).of(place.address))
        if any(each.cause for each in found):
            return None
        total = sum(each.lanes << 32 * at for at, each in enumerate(found))
        for name, window in self._snapshot.windows.items() if is_generic(instruction) else ():
            if total in window:
                return name, total - window.start
        return space_of(instruction), total

    def skipped(self) -> bool:
        """Whether this thread's guard is known to have kept it from the faulting instruction."""
        bit, negated = divmod(self._listing.instructions[self.fault].guard, 2)
        return bool(bit) and self.before(self.fault, bit) == negated

    def _certainly_ran(self, row: int) -> bool:
        unguarded = self._listing.instructions[row].guard == ALWAYS
        return unguarded and (
            not row or between.rows(self._flow, 0, self.fault, lambda at: at != row) is None
        )

    def steps(self) -> list[Step]:
        """In the order of the listing. A load from memory ends its branch of the chain."""
        if (place := place_of(self._listing.instructions[self.fault])) is None:
            return []
        code, steps = self._listing.instructions, dict[int, dict[int, int]]()
        pending = [(self.fault, bit) for bit in registers.bits(place.address.registers)]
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
                        if code[writer].moves_data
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
