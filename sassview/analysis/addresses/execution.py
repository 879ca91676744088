"""Runs one row for all threads of a block, and tells the addresses of an access."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from sassview.analysis.addresses import evaluation, spaces, values
from sassview.analysis.addresses import slice as slicing
from sassview.analysis.addresses.evaluation import Evaluation, Registers, words
from sassview.analysis.addresses.initial_state import InitialState
from sassview.analysis.addresses.states import State
from sassview.analysis.addresses.values import FALSE, TRUE, Cause, Lanes, Origin, Truth, Value
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass import registers
from sassview.sass.instruction import NEVER, Flow, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics import build
from sassview.sass.semantics.effects import Async, Branch, Load, Space, Store
from sassview.sass.semantics.entry import Depends


class Visit(NamedTuple):
    """One execution of an access by the block."""

    row: int
    addresses: list[Value]  # a copy has two: the shared one first
    warps: Lanes  # which of them execute it
    lanes: Lanes  # which of them take part; in a copy that can fill with zeros, which of them write
    reading: Lanes
    doubt: Cause | None  # why fewer lanes may take part
    spaces: frozenset[Space] = frozenset()  # that a generic address may lie in


class Noted(NamedTuple):
    """An access whose result does not matter. Most are dropped with their pass, so it is worked out last."""

    row: int
    plan: "Plan"
    inputs: tuple[Value | Truth | None, ...]
    state: State


class Plan:
    """What the walk asks of an instruction, worked out once for all its visits."""

    def __init__(self, instruction: Instruction) -> None:
        meaning, self.moves_data = instruction.meaning, instruction.moves_data
        self.effects, self.sets = meaning.effects, evaluation.sets(meaning)
        self.writes = list(registers.bits(instruction.writes))
        self.tests = list(registers.bits(instruction.writes & registers.PREDICATES))
        self.reads = list(registers.bits(instruction.reads))
        self.is_access = slicing.is_access(instruction)
        self.slots = slicing.slots(instruction)
        # What a reload gives is in its slots, whatever its address.
        self.is_move = (
            bool(self.slots) and isinstance(first := self.effects[0], Load | Store) and first.place.size >= 4
        )
        self.is_call = instruction.flow is Flow.CALL
        self.is_plain = not (self.is_access or instruction.guard or self.is_call)
        self.addresses = (
            [evaluation.low_word(each.address) for each in meaning.places] if self.is_access else []
        )


def _likeness(held: Value | Truth | None) -> object:
    """Values of which nothing is known are alike if their causes are."""
    is_lost = type(held) is Value and held.lanes is None and not held.guarded
    return (held.cause, held.mixed_by) if is_lost else held  # type: ignore[union-attr]


def _loaded(plan: Plan, visit: Visit) -> Value:
    effect, cause = plan.effects[0], Cause(Origin.DATA, visit.row)
    plain = isinstance(effect, Load) and effect.place.space is not Space.LOCAL and not effect.matrices
    alike = plain and all(each.uniform for each in visit.addresses)
    return values.fresh(cause) if alike and Space.LOCAL not in visit.spaces else Value(None, cause)


class Executor:
    """For one walk, which needs the results of the rows in `mattering`."""

    def __init__(
        self,
        listing: Listing,
        flow: ControlFlow,
        life: LifeRanges,
        launch: InitialState,
        mattering: set[int],
    ) -> None:
        self._code, self._life, self._launch = listing.instructions, life, launch
        self._mattering = mattering
        self._reaches = spaces.of(listing, flow, life)
        self._parting: set[int] = set()  # the rows whose test was seen to part the lanes of a warp
        self._results: dict[int, tuple[list[object], Registers]] = {}  # by row, after their inputs

    def _guard(self, row: int, held: Registers) -> Truth:
        guard = self._code[row].guard
        if guard <= NEVER:
            return FALSE if guard else TRUE
        found: Truth = held.get(guard >> 1) or values.undecided(Value(None, Cause(Origin.UNFOLLOWED, row)))
        return ~found if guard & 1 else found

    def taken(self, row: int, state: State) -> Truth:
        """In which lanes a branch, a return or an exit happens."""
        ending, guard = self._code[row], self._guard(row, state.held)
        if not ending.other_condition:
            return guard
        run, (branch, *_) = (
            Evaluation(row, state.held, guard, self._launch, state.active),
            ending.meaning.effects,
        )
        if isinstance(branch, Branch):
            return run.of(ending.meaning.guard) & run.of(branch.when)  # type: ignore[no-any-return]
        return guard & values.undecided(self._unfollowed(run))

    def calling(self, row: int, state: State) -> State:
        """What a call hands to its callee."""
        return replace(state, held=state.held.copy(), active=state.active & self._guard(row, state.held).yes)

    def _unfollowed(self, run: Evaluation) -> Value:
        """The result of an instruction whose value is not modelled."""
        instruction = self._code[run.row]
        if instruction.entry.depends is not Depends.OPERANDS:
            return Value(None, Cause(Origin.DATA, run.row))
        read = instruction.reads & ~(1 << (instruction.guard >> 1) if instruction.guard > NEVER else 0)
        inputs = [
            run.predicate(bit) if registers.PREDICATES >> bit & 1 else run.register(bit)
            for bit in registers.bits(read)
        ]
        return values.opaque(inputs, run.row)

    def execute(
        self, row: int, plan: Plan, state: State, lanes: bytes, note: Callable[[Visit | Noted], None]
    ) -> None:
        """Given the active `lanes`, it keeps a result for a further pass with the same inputs."""
        held, inputs = state.held, None
        if plan.is_access and (plan.is_move or row not in self._mattering):
            note(Noted(row, plan, tuple(map(held.get, plan.reads)), state))
            if row not in self._mattering:
                return
        if lanes and plan.is_plain:
            inputs = [lanes, *map(_likeness, map(held.get, plan.reads))]
            if (last := self._results.get(row)) and last[0] == inputs:
                held |= last[1]
                return
        guard = self._guard(row, held)
        run = Evaluation(row, held, guard, self._launch, state.active)
        writes, rest = plan.writes, None
        if plan.is_call:
            written, rest = {}, Value(None, Cause(Origin.UNFOLLOWED, row))
            writes = list(registers.bits(self._life.writes[row]))
        elif plan.is_move:
            written = self._spilled(run, plan)
        elif plan.moves_data:
            written = self._spilled(run, plan) if plan.slots else {}
            note(visit := self._visit(run, plan, state, guard))
            rest = _loaded(plan, visit)
        else:
            written = run.results(plan.sets)
            if plan.is_access:
                note(self._visit(run, plan, state, guard))
        for bit in writes:
            if bit not in written:
                rest = rest or self._unfollowed(run)
                if written and rest.cause and rest.lanes is not None:
                    rest = values.fresh(rest.cause)
                written[bit] = values.undecided(rest) if registers.PREDICATES >> bit & 1 else rest
        for bit in plan.tests:
            written[bit] = self._in_any_trip(row, written[bit], state.active)
        if inputs:
            self._results[row] = inputs, written
        if guard is TRUE:
            held |= written
            return
        for bit, new in written.items():
            old = held.get(bit)
            if old is None:
                held[bit] = new
            elif isinstance(new, Truth):
                held[bit] = guard & new | ~guard & old
            else:
                held[bit] = values.select(guard, new, old).under((guard, new.under(None)))

    def _in_any_trip(self, row: int, test: Truth, active: Lanes) -> Truth:
        """A test of a loop's counter is no check of bounds if it has parted a warp in a known trip."""
        if test.cause is None:
            if not values.is_uniform(test.yes) and values.some(
                (active & test.yes).any(1) & (active & test.no).any(1)
            ):
                self._parting.add(row)
        elif test.varying and test.cause.origin is Origin.LOOP and row in self._parting:
            return Truth(test.yes, test.no, test.cause, varying=True, may_diverge=True)
        return test

    def _spilled(self, run: Evaluation, plan: Plan) -> Registers:
        """A spill's slots on the stack hold values as registers do."""
        slots, effect = plan.slots, plan.effects[0]
        if plan.is_move and isinstance(effect, Store):
            return dict(zip(slots, words(run.of(effect.values[0])), strict=True))
        if plan.is_move and isinstance(effect, Load) and (target := effect.targets[0]):
            return dict(enumerate(map(run.register, slots), target.detail))
        return dict.fromkeys(
            slots if isinstance(effect, Store) else (), Value(None, Cause(Origin.DATA, run.row))
        )

    def worked_out(self, noted: Visit | Noted) -> Visit:
        if isinstance(noted, Visit):
            return noted
        row, plan, inputs, state = noted
        held = dict(zip(plan.reads, inputs, strict=True))
        guard = self._guard(row, held)
        run = Evaluation(row, held, guard, self._launch, state.active)
        return self._visit(run, plan, state, guard)

    def _visit(self, run: Evaluation, plan: Plan, state: State, guard: Truth) -> Visit:
        effect, addresses = plan.effects[0], list(map(run.address, plan.addresses))
        when = effect.when if isinstance(effect, Load) else None
        if isinstance(effect, Async):
            when = effect.inputs.get("when")
        reading = guard & run.of(when) if when and when != build.TRUE else guard
        doubt = max(state.doubts)[2] if state.doubts else reading.cause if reading.may_diverge else None
        writing = guard if isinstance(effect, Async) else reading
        reach = self._reaches.get(run.row)
        possible = reach.narrowed(all(each.pointers == 1 for each in addresses)) if reach else frozenset()
        lanes = state.lanes_if(reading)
        written = lanes if writing is reading else state.lanes_if(writing)
        return Visit(run.row, addresses, state.warps, written, lanes, doubt, possible)
