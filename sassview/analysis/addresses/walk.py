"""Runs a function's integer code for all threads of a block at once, and notes each access's addresses.

A loop whose exits are decided runs trip by trip. Any other runs until its first block's state covers all
trips.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple

from sassview.analysis.addresses import evaluation, spaces, values
from sassview.analysis.addresses import slice as slicing
from sassview.analysis.addresses.evaluation import Evaluation, Registers, words
from sassview.analysis.addresses.initial_state import InitialState
from sassview.analysis.addresses.states import Pending, Sides, State, merge
from sassview.analysis.addresses.values import FALSE, TRUE, Cause, Lanes, Origin, Truth, Value
from sassview.analysis.addresses.widening import Changes, Widening, lasts_all_trips
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.flow.joins import Joins
from sassview.analysis.flow.loops import Loop
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass import registers
from sassview.sass.instruction import NEVER, Flow, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics import build
from sassview.sass.semantics.effects import Async, Branch, Load, Space, Store
from sassview.sass.semantics.entry import Depends
from sassview.toolchain.cancel import checkpoint, paced

MOST_TRIPS = 300
_TRIP_STEPS = 10_000  # instructions that may be spent on running loops trip by trip
_DEEPEST_CALL = 8


class Visit(NamedTuple):
    """One execution of an access by the block."""

    row: int
    addresses: list[Value]  # a copy has two: the shared one first
    warps: Lanes  # which of them execute it
    lanes: Lanes  # which of them take part; in a copy that can fill with zeros, which of them write
    reading: Lanes
    doubt: Cause | None  # why fewer lanes may take part
    spaces: frozenset[Space] = frozenset()  # that a generic address may lie in


class _Noted(NamedTuple):
    """An access whose result does not matter. Most are dropped with their pass, so it is worked out last."""

    row: int
    plan: "_Plan"
    inputs: tuple[Value | Truth | None, ...]
    state: State


class _Called(NamedTuple):
    """A call that is followed last, for the same reason. Nothing comes back from it but its accesses."""

    callee: int
    state: State
    callers: tuple[int, ...]


class _Route(NamedTuple):
    """What the walk asks of a block, worked out once for all its visits."""

    rows: list[tuple[int, "_Plan"]]
    steps: int
    spent: list[int] | None  # the registers that may come in and are not needed; None if any may
    exits: list[tuple[int, bool]] | None  # after a test: each successor, and whether a jump leads there


class _Plan:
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


def _among(active: Lanes, lanes: Lanes) -> Lanes:
    return active if lanes is True else active & lanes


def _loaded(plan: _Plan, visit: Visit) -> Value:
    effect, cause = plan.effects[0], Cause(Origin.DATA, visit.row)
    plain = isinstance(effect, Load) and effect.place.space is not Space.LOCAL and not effect.matrices
    alike = plain and all(each.uniform for each in visit.addresses)
    return values.fresh(cause) if alike and Space.LOCAL not in visit.spaces else Value(None, cause)


class _Walk:
    def __init__(self, listing: Listing, flow: ControlFlow, life: LifeRanges, launch: InitialState) -> None:
        self._code, self._flow, self._life, self._launch = listing.instructions, flow, life, launch
        self._slice = slicing.of(listing, flow, life)
        self._orders: dict[object, list[int | Loop]] = {}
        self._plans: dict[Instruction, _Plan] = {}
        self._open: set[Loop] = set()  # the loops that cannot be run trip by trip
        self._widened_before = defaultdict[Loop, Changes](Changes)
        self._joins = Joins(listing, flow)
        self._depth = self._put_off = 0  # the loops that are being widened; the passes left to an outer one
        self._parting: set[int] = set()  # the rows whose test was seen to part the lanes of a warp
        self._routes: dict[int, _Route] = {}
        self._results: dict[int, tuple[list[object], Registers]] = {}  # by row, after their inputs
        self._steps, self._calls = 0, tuple[int, ...]()
        self._routines = {each.entry: each.blocks for each in flow.routines}
        self._reaches = spaces.of(listing, flow, life)
        self._skipped: dict[int, int] = {}  # the subroutines with a call that was not followed, and its row
        self.visits: list[Visit | _Noted | _Called] = []  # of the routine that is being walked
        self.found: list[Visit | _Noted] = []

    def run(self) -> None:
        """Then each subroutine that a pointer or a recursion reaches, with unknown arguments and lanes."""
        held = {1: values.fresh(Cause(Origin.PARAMETER, 0, "stack top"), 4)}
        self._with_callees(_Called(0, State(held, self._launch.active), ()))
        done = set[int]()
        while waiting := self._skipped.keys() - done:
            done.add(entry := min(waiting))
            row = self._skipped[entry]
            doubts = frozenset({(row, True, Cause(Origin.UNFOLLOWED, row))})
            self._with_callees(_Called(entry, State(held, self._launch.active, doubts), ()))

    def _with_callees(self, call: _Called) -> None:
        self.visits = []
        self._routine(call)
        for each in self.visits:
            if not isinstance(each, _Called):
                self.found.append(each)
            elif each.callee not in self._skipped:  # else its walk with unknown arguments covers this call
                self._with_callees(each)

    def _routine(self, call: _Called) -> None:
        outer, self._calls = self._calls, (*call.callers, call.callee)
        self._region(self._routines[call.callee], None, {call.callee: call.state})
        self._calls = outer

    def _order(self, blocks: frozenset[int], around: Loop | None) -> list[int | Loop]:
        """The blocks and the outermost loops inside, each after all that lead to it."""

        def item(block: int) -> int | Loop:
            loop = self._flow.innermost_loop.get(block)
            while loop and loop is not around and loop.parent is not around:
                loop = loop.parent
            return block if loop is None or loop is around else loop

        if (blocks, around) not in self._orders:
            items, order = {block: item(block) for block in sorted(blocks)}, TopologicalSorter[int | Loop]()
            for block, own in items.items():
                earlier = () if around and block == around.header else self._flow.predecessors[block]
                order.add(own, *(items[each] for each in earlier if items.get(each, own) != own))
            self._orders[blocks, around] = list(order.static_order())
        return self._orders[blocks, around]

    def _region(
        self, blocks: frozenset[int], around: Loop | None, pending: Pending, is_attempt: bool = False
    ) -> None:
        """An attempt at one exact trip ends as soon as it is known to fail."""
        for item in self._order(blocks, around):
            if is_attempt and (around in self._open or self._steps > 2 * _TRIP_STEPS):
                self._open.update(filter(None, [around]))
                return
            if isinstance(item, Loop):
                self._loop(item, pending)
            elif item in pending:
                self._block(item, pending.pop(item), pending)

    def _send(self, pending: Pending, block: int, state: State) -> None:
        if other := pending.get(block):
            cause = (
                state.split_by or other.split_by or Cause(Origin.UNFOLLOWED, self._flow.blocks[block].start)
            )
            state = merge(other, state, self._slice.needed[block], cause)
            if joined := [each for each in state.doubts if self._joins.all_reach(each[0], block)]:
                state.doubts -= {each for each in joined if not lasts_all_trips(each[0], each[2])}
        pending[block] = state

    def _loop(self, loop: Loop, pending: Pending) -> None:
        if not (entries := {block: pending.pop(block) for block in loop.blocks.intersection(pending)}):
            return
        mark = len(self.visits)
        if (exits := self._trip_by_trip(loop, dict(entries))) is None:
            self._open.add(loop)
            exits = self._widened(loop, entries, mark)
        before = next(iter(entries.values())).held
        for block, state in exits.items():
            self._send(pending, block, self._after_loop(loop, before, state, is_only_exit=len(exits) == 1))

    def _after_loop(self, loop: Loop, before: Registers, state: State, *, is_only_exit: bool) -> State:
        """Lanes that left in different trips meet again, and hold the values of their own last trip."""

        def inside(sides: Sides) -> Sides:
            return Sides(each for each in sides if self._flow.block_at(each[0]) in loop.blocks)

        own = (each for each in state.held.items() if each[1] is not before.get(each[0]))
        changed = {bit: each for bit, each in own if isinstance(each, Value)}
        if doubts := inside(state.doubts | state.met_doubts):
            held = state.held | dict.fromkeys(changed, Value(None, max(doubts)[2]))
            return replace(state, held=held, doubts=state.doubts - doubts if is_only_exit else state.doubts)
        if checks := inside(state.checks | state.met_checks):
            why = max(each[2] for each in checks).in_comparison
            mixed = {bit: values.marked(each, by=why) for bit, each in changed.items() if each.cause}
            return replace(state, held=state.held | mixed)
        return state

    def _trip_by_trip(self, loop: Loop, pending: Pending) -> Pending | None:
        for _ in range(MOST_TRIPS):
            if loop in self._open or self._steps > _TRIP_STEPS:
                break
            self._region(loop.blocks, loop, pending, is_attempt=True)
            if loop.header not in pending and loop not in self._open:
                return pending
        return None

    def _widened(self, loop: Loop, entries: Pending, mark: int) -> Pending:
        """In a long walk, an inner loop leaves its second pass to the outermost, so that all share one."""
        cause = Cause(Origin.LOOP, self._flow.blocks[loop.header].start)
        before, is_long = self._widened_before[loop], self._steps > _TRIP_STEPS
        widening = Widening(before, self._slice.needed[loop.header], cause)
        widening.start(entries.get(loop.header), resumes=is_long)
        while True:
            del self.visits[mark:]
            pending = entries | ({loop.header: widening.head} if widening.head else {})
            put_off = self._put_off
            self._depth += 1
            self._region(loop.blocks, loop, pending)
            self._depth -= 1
            if (back := pending.pop(loop.header, None)) is None or not widening.take(back):
                if self._depth or put_off == self._put_off:
                    return pending
            elif self._depth and is_long and not before.was_put_off:
                before.was_put_off = True
                self._put_off += 1
                return pending

    def _route(self, block: int) -> _Route:
        flow, code, rows = self._flow, self._code, self._slice.rows[block]
        run = [row for row in rows if code[row].flow in (Flow.NEXT, Flow.CALL) and row not in flow.jumps]
        self._plans |= {each: _Plan(each) for each in {code[row] for row in run} if each not in self._plans}
        last, coming = flow.blocks[block][-1], 0
        for each in flow.predecessors[block]:
            coming |= self._slice.needed[each] | self._slice.written[each]
        is_test = code[last].conditional and (
            last in flow.jumps or code[last].flow not in (Flow.NEXT, Flow.CALL)
        )
        return _Route(
            [(row, self._plans[code[row]]) for row in run],
            len(rows) + 1,
            None if block in self._routines else list(registers.bits(coming & ~self._slice.needed[block])),
            [(each, flow.blocks[each].start in flow.jumps.get(last, ())) for each in flow.successors[block]]
            if is_test
            else None,
        )

    def _block(self, block: int, state: State, pending: Pending) -> None:
        checkpoint()
        if block not in self._routes:
            self._routes[block] = self._route(block)
        (rows, steps, spent, exits), held = self._routes[block], state.held.copy()
        if spent is None:
            spent = [each for each in held if not self._slice.needed[block] >> each & 1]
        for bit in spent:
            held.pop(bit, None)
        state = State(held, state.active, state.doubts, state.split_by, state.checks)
        self._steps += steps
        lanes = state.active.tobytes() if rows and self._steps > _TRIP_STEPS else b""
        for row, plan in rows:
            self._execute(row, plan, state, lanes)
        last, successors = self._flow.blocks[block][-1], self._flow.successors[block]
        if exits is None:
            if successors[1:]:  # a table of jumps
                state.split_by = Cause(Origin.UNFOLLOWED, last)
                self._leave_open(block, successors)
            for successor in successors:
                self._send(pending, successor, state)
            return
        taken, split_by = self._taken(last, state), state.split_by
        if taken.cause and values.some(_among(_among(state.active, taken.yes), taken.no)):
            split_by = taken.cause
            self._leave_open(block, successors)
        for successor, jumps in exits:
            way = True if jumps and successor == block + 1 else taken.yes if jumps else taken.no
            if not values.some(active := _among(state.active, way)):
                continue
            doubts, checks = state.doubts, state.checks
            if taken.cause and taken.varying and taken.may_diverge:
                doubts = doubts | {(last, jumps, taken.cause)}
            elif taken.cause and taken.varying:
                checks = checks | {(last, jumps, taken.cause)}
            self._send(pending, successor, State(held, active, doubts, split_by, checks))

    def _leave_open(self, block: int, successors: Sequence[int]) -> None:
        loop = self._flow.innermost_loop.get(block)
        while loop and (loop.header in successors or not loop.blocks.issuperset(successors)):
            self._open.add(loop)
            loop = loop.parent

    def _guard(self, row: int, held: Registers) -> Truth:
        guard = self._code[row].guard
        if guard <= NEVER:
            return FALSE if guard else TRUE
        found: Truth = held.get(guard >> 1) or values.undecided(Value(None, Cause(Origin.UNFOLLOWED, row)))
        return ~found if guard & 1 else found

    def _taken(self, row: int, state: State) -> Truth:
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

    def _execute(self, row: int, plan: _Plan, state: State, lanes: bytes) -> None:
        """Given the active `lanes`, it keeps a result for a further pass with the same inputs."""
        held, inputs = state.held, None
        if plan.is_access and (plan.is_move or row not in self._slice.results):
            self.visits.append(_Noted(row, plan, tuple(map(held.get, plan.reads)), state))
            if row not in self._slice.results:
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
            self._call(row, replace(state, held=held.copy(), active=state.active & guard.yes))
        elif plan.is_move:
            written = self._spilled(run, plan)
        elif plan.moves_data:
            written = self._spilled(run, plan) if plan.slots else {}
            self.visits.append(visit := self._visit(run, plan, state, guard))
            rest = _loaded(plan, visit)
        else:
            written = run.results(plan.sets)
            if plan.is_access:
                self.visits.append(self._visit(run, plan, state, guard))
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

    def _call(self, row: int, state: State) -> None:
        callee = self._flow.calls.get(self._flow.block_at(row))
        if callee is None:
            if not self._code[row].targets:
                self._skipped = dict.fromkeys(self._reached_by_pointer, row) | self._skipped
        elif callee in self._calls or len(self._calls) >= _DEEPEST_CALL:
            self._skipped.setdefault(callee, row)
        elif values.some(state.active) and self._has_access(callee):
            follow = self.visits.append if self._steps > _TRIP_STEPS else self._routine
            follow(_Called(callee, state, self._calls))

    @cached_property
    def _reached_by_pointer(self) -> set[int]:
        """The compiler's own helpers are only called by name."""
        return {each.entry for each in self._flow.routines[1:] if "__internal" not in each.name}

    def _has_access(self, entry: int) -> bool:
        rows = (row for block in self._routines[entry] for row in self._slice.rows[block])
        return any(slicing.is_access(self._code[row]) or self._code[row].flow is Flow.CALL for row in rows)

    def _spilled(self, run: Evaluation, plan: _Plan) -> Registers:
        """A spill's slots on the stack hold values as registers do."""
        slots, effect = plan.slots, plan.effects[0]
        if plan.is_move and isinstance(effect, Store):
            return dict(zip(slots, words(run.of(effect.values[0])), strict=True))
        if plan.is_move and isinstance(effect, Load) and (target := effect.targets[0]):
            return dict(enumerate(map(run.register, slots), target.detail))
        return dict.fromkeys(
            slots if isinstance(effect, Store) else (), Value(None, Cause(Origin.DATA, run.row))
        )

    def worked_out(self, noted: Visit | _Noted) -> Visit:
        if isinstance(noted, Visit):
            return noted
        row, plan, inputs, state = noted
        held = dict(zip(plan.reads, inputs, strict=True))
        guard = self._guard(row, held)
        run = Evaluation(row, held, guard, self._launch, state.active)
        return self._visit(run, plan, state, guard)

    def _visit(self, run: Evaluation, plan: _Plan, state: State, guard: Truth) -> Visit:
        effect, addresses = plan.effects[0], list(map(run.address, plan.addresses))
        when = (
            effect.when
            if isinstance(effect, Load)
            else effect.inputs.get("when")
            if isinstance(effect, Async)
            else None
        )
        reading = guard & run.of(when) if when and when != build.TRUE else guard
        doubt = max(state.doubts)[2] if state.doubts else reading.cause if reading.may_diverge else None
        writing = guard if isinstance(effect, Async) else reading
        reach = self._reaches.get(run.row)
        possible = reach.narrowed(all(each.pointers == 1 for each in addresses)) if reach else frozenset()
        lanes = state.lanes_if(reading)
        written = lanes if writing is reading else state.lanes_if(writing)
        return Visit(run.row, addresses, state.warps, written, lanes, doubt, possible)


def visits(listing: Listing, flow: ControlFlow, life: LifeRanges, launch: InitialState) -> list[Visit]:
    walk = _Walk(listing, flow, life, launch)
    walk.run()
    return list(map(walk.worked_out, paced(walk.found, 64)))
