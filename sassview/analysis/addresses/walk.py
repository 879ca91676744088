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

from sassview.analysis.addresses import slice as slicing
from sassview.analysis.addresses import values
from sassview.analysis.addresses.evaluation import Registers
from sassview.analysis.addresses.execution import Executor, Noted, Plan, Visit
from sassview.analysis.addresses.initial_state import InitialState
from sassview.analysis.addresses.states import Pending, Sides, State, merge
from sassview.analysis.addresses.values import Cause, Lanes, Origin, Value
from sassview.analysis.addresses.widening import Changes, Widening, lasts_all_trips
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.flow.joins import Joins
from sassview.analysis.flow.loops import Loop
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass import registers
from sassview.sass.instruction import Flow, Instruction
from sassview.sass.listing import Listing
from sassview.toolchain.cancel import checkpoint, paced

MOST_TRIPS = 300
_TRIP_STEPS = 10_000  # instructions that may be spent on running loops trip by trip
_DEEPEST_CALL = 8


class _Called(NamedTuple):
    """A call that is followed last, for the same reason. Nothing comes back from it but its accesses."""

    callee: int
    state: State
    callers: tuple[int, ...]


class _Route(NamedTuple):
    """What the walk asks of a block, worked out once for all its visits."""

    rows: list[tuple[int, Plan]]
    steps: int
    spent: list[int] | None  # the registers that may come in and are not needed; None if any may
    exits: list[tuple[int, bool]] | None  # after a test: each successor, and whether a jump leads there


def _among(active: Lanes, lanes: Lanes) -> Lanes:
    return active if lanes is True else active & lanes


class _Walk:
    def __init__(self, listing: Listing, flow: ControlFlow, life: LifeRanges, launch: InitialState) -> None:
        self._code, self._flow, self._launch = listing.instructions, flow, launch
        self._slice = slicing.of(listing, flow, life)
        self._orders: dict[object, list[int | Loop]] = {}
        self._plans: dict[Instruction, Plan] = {}
        self._open: set[Loop] = set()  # the loops that cannot be run trip by trip
        self._widened_before = defaultdict[Loop, Changes](Changes)
        self._joins = Joins(listing, flow)
        self._depth = self._put_off = 0  # the loops that are being widened; the passes left to an outer one
        self._routes: dict[int, _Route] = {}
        self._steps, self._calls = 0, tuple[int, ...]()
        self._routines = {each.entry: each.blocks for each in flow.routines}
        self._skipped: dict[int, int] = {}  # the subroutines with a call that was not followed, and its row
        self.visits: list[Visit | Noted | _Called] = []  # of the routine that is being walked
        self.found: list[Visit | Noted] = []
        self.executor = Executor(listing, flow, life, launch, self._slice.results)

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
        self._plans |= {each: Plan(each) for each in {code[row] for row in run} if each not in self._plans}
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
            if plan.is_call:
                self._call(row, self.executor.calling(row, state))
            self.executor.execute(row, plan, state, lanes, self.visits.append)
        last, successors = self._flow.blocks[block][-1], self._flow.successors[block]
        if exits is None:
            if successors[1:]:  # a table of jumps
                state.split_by = Cause(Origin.UNFOLLOWED, last)
                self._leave_open(block, successors)
            for successor in successors:
                self._send(pending, successor, state)
            return
        taken, split_by = self.executor.taken(last, state), state.split_by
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


def visits(listing: Listing, flow: ControlFlow, life: LifeRanges, launch: InitialState) -> list[Visit]:
    walk = _Walk(listing, flow, life, launch)
    walk.run()
    return list(map(walk.executor.worked_out, paced(walk.found, 64)))
