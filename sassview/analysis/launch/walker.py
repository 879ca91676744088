"""Takes some blocks through the code together, computing only the slice, and writes down what they do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sassview.analysis.addresses.slice import is_indexed_constant, slots
from sassview.analysis.emulation.leaves import Compiler
from sassview.analysis.emulation.observer import Step
from sassview.analysis.emulation.program import Program
from sassview.analysis.emulation.setup import Setup, StoppedError
from sassview.analysis.emulation.spaces import FatalError
from sassview.analysis.emulation.state import State, Threads
from sassview.analysis.flow.loops import Loop
from sassview.analysis.launch.accesses import TICKETS, Accesses
from sassview.analysis.launch.data import Data
from sassview.analysis.launch.plan import Plan, Run
from sassview.analysis.launch.skipping import Comparison, Skipper
from sassview.analysis.launch.slice import is_made_up
from sassview.analysis.launch.trace import Trace, Way
from sassview.sass import registers
from sassview.sass.instruction import Instruction
from sassview.sass.numbers import formats
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics import build
from sassview.sass.semantics.effects import (
    Async,
    Atomic,
    Barrier,
    Branch,
    Load,
    Set,
    Space,
    Store,
    Sync,
    Work,
)
from sassview.sass.semantics.tree import Op
from sassview.sass.semantics.types import PRED, S32, U32
from sassview.toolchain.cancel import checkpoint

PLAUSIBLE = 0x3F003800  # about a half, as a float and as a pair of narrow ones
_THREADS_PER_STEP = 2000  # so many more cost as much as the step itself
_ACCESS_STEPS = 5
_BEFORE_HURRY = 0.4  # of the budget


@dataclass(frozen=True)
class Subject:
    """A launch to be counted. `plan` is None for a function that the driver provides."""

    setup: Setup
    plan: Callable[[str], Plan | None]
    data: Data
    resident: int  # blocks on one multiprocessor


class EndlessError(StoppedError):
    """The budget is spent."""

    def __init__(self, row: int) -> None:
        super().__init__("It does not end soon enough.")
        self.row = row


def threads_within(cost: float) -> int:
    """How many take a step at that cost, where a few take it at 1."""
    return int((cost - 1) * _THREADS_PER_STEP)


@dataclass(eq=False)
class _Stop:
    """A run, ready to be passed. Its rows are numbered through all functions."""

    plan: Plan
    run: Run
    rows: range
    rank: tuple[int, float]
    loop: Loop | None  # that it heads
    steps: list[Step] | None = None
    cost: int = 1


class Walker:
    """`blocks` are whole clusters. Barriers hold nobody, since no thread gets ahead of another."""

    def __init__(
        self, subject: Subject, blocks: Sequence[int], keeps: Callable[[Way], bool], counts: bool = True
    ) -> None:
        setup, self._subject = subject.setup, subject
        self.program, kernel = Program(setup.module, setup.kernel), subject.plan(setup.kernel)
        assert kernel
        self._kept = {Space.SHARED, Space.LOCAL} if kernel.code.flow.abi_calls else set(kernel.slice.kept)
        held = replace(
            setup,
            shared=setup.shared * (Space.SHARED in self._kept),
            stack=setup.stack * (Space.LOCAL in self._kept),
        )
        self._state = state = State(held, self.program, len(blocks))
        state.place(np.array(blocks))
        state.memory.bytes[: state.memory.local_start].view(np.uint32)[:] = PLAUSIBLE
        self._compiler, self.trace = Compiler(state), Trace(len(blocks), setup.block_threads, keeps, counts)
        share = min(1, len(blocks) / min(setup.blocks, subject.resident * setup.sms))
        self._accesses = Accesses(self._compiler, self.trace, subject.data, setup.stack, share)
        self._stops: dict[int, _Stop] = {}
        self._skippers: dict[Loop, Skipper] = {}
        self._ready: dict[tuple[tuple[int, float], int], Threads] = {}
        self._going: Threads | None = None
        self.steps = 0
        self.hurried = False
        self.parted: set[int] = set()  # the block's barriers that only some of its live threads came to
        self.unseen: set[str] = set()  # the functions that were called, and whose work is not counted

    def cost_of(self, steps: int) -> float:
        return steps * (1 + len(self._state.numbers) / _THREADS_PER_STEP)

    @property
    def spent(self) -> float:
        return self.cost_of(self.steps)

    def walk(self, budget: float, enough: Callable[[], bool] = lambda: False) -> Trace:
        """`budget` is in steps of a few threads."""
        state, ready, visits = self._state, self._ready, self.trace.visits
        looping = 0
        self._send(None, 0, state.alive)
        with np.errstate(all="ignore"):
            while ready and not enough():
                rank, row = key = min(ready)
                stop, state.group = self._stops[row], ready.pop(key)
                if not len(visits) & 63:
                    checkpoint()
                if self.spent > budget:
                    raise EndlessError(looping)
                if stop.loop and rank == stop.rank:
                    self._skipper(stop, stop.loop).enter(len(visits), self.steps)
                elif stop.loop:
                    looping, self.hurried = row, self.spent > _BEFORE_HURRY * budget
                    self._skipper(stop, stop.loop).repeat(state.group, len(visits), self.steps, self.hurried)
                visits.append((stop.rows, state.group))
                self._pass(stop)
        return self.trace

    def _pass(self, stop: _Stop) -> None:
        state = self._state
        if stop.steps is None:
            stop.steps = [step for row in stop.rows if (step := self._compile(stop, row))]
        self._going, self._at = state.group, stop
        self.steps += stop.cost
        state.moment += len(stop.rows)
        try:
            for step in stop.steps:
                step()
        except FatalError:
            raise StoppedError("Its stack overflows.") from None
        if self._going and stop.run.rows.stop in stop.plan.runs:
            self._send(stop, stop.rows.stop, self._going)

    def _stop(self, row: int) -> _Stop:
        name, _, own = self.program.site(row)
        plan = self._subject.plan(name)
        if plan is None or (run := plan.runs.get(own)) is None:
            raise StoppedError("A thread jumps to where no path of the code leads.")
        loop = plan.code.loop_at.get(run.block) if own == plan.code.flow.blocks[run.block].start else None
        self._stops[row] = _Stop(plan, run, range(row, row + len(run.rows)), (own - row, run.rank), loop)
        return self._stops[row]

    def _send(self, source: _Stop | None, row: int, threads: Threads) -> None:
        stop = self._stops.get(row) or self._stop(row)
        again = source and stop.loop and source.plan is stop.plan and source.run.block in stop.loop.blocks
        key = (stop.rank[0], stop.plan.again[stop.loop]) if again and stop.loop else stop.rank, row
        self._ready[key] = Threads(self._ready[key].mask | threads.mask) if key in self._ready else threads

    def _skipper(self, stop: _Stop, loop: Loop) -> Skipper:
        if loop not in self._skippers:
            plan, first = stop.plan, stop.rows.start - stop.run.rows.start
            code = plan.code.listing.instructions
            atomics = [
                row for row in plan.code.flow.rows_of(loop) if row in plan.slice.rows and code[row].moves_data
            ]
            keys = plan.written_in(loop) + [TICKETS + first + row for row in atomics]
            self._hold(keys)
            self._skippers[loop] = Skipper(
                self._state, keys, plan.deciding(loop), loop.depth, self.trace.gaps
            )
        return self._skippers[loop]

    def _hold(self, keys: Sequence[int]) -> None:
        for key in keys:
            self._state.held.setdefault(key, formats.constant(0, U32))

    def _compile(self, stop: _Stop, row: int) -> Step | None:
        state, own = self._state, row - stop.rows.start + stop.run.rows.start
        instruction, state.row = stop.plan.code.listing.instructions[own], row
        guard = instruction.meaning.guard
        if guard == build.invert(build.TRUE) or not (parts := self._parts(stop, instruction, row, own)):
            return None
        test = None if guard == build.TRUE or own in stop.plan.code.settled else self._compiler(guard, row)
        stop.cost += _ACCESS_STEPS if instruction.moves_data else 1

        def step() -> None:
            chosen = state.group
            if test:
                if len(true := test(state)) > 1:
                    if (own := Threads(chosen.mask & true)).count < chosen.count:
                        chosen = own
                    if not own.count:
                        return
                elif not true[0]:
                    return
            state.row = row
            state.choose(chosen)
            for each in parts:
                each()

        return step

    def _parts(self, stop: _Stop, instruction: Instruction, row: int, own: int) -> list[Step]:
        meaning, wanted, parts = instruction.meaning, stop.plan.slice.rows.get(own, 0), list[Step]()
        if wanted and instruction.moves_data:
            self._hold([TICKETS + row, *slots(instruction)])
        if is_indexed_constant(instruction) and meaning.places:
            parts.append(self._accesses.constant(meaning.places[0].address, row))
        if wanted and is_made_up(instruction):
            parts.append(self._make_up(wanted))
        elif wanted and (sets := [each for each in meaning.effects if isinstance(each, Set)]):
            parts.append(self._assign(stop, sets, row, own))
        for effect in meaning.effects:
            if isinstance(effect, Load | Store | Atomic):
                space, writes = effect.place.space, not isinstance(effect, Load)
                kept = writes and (space in self._kept or (space is Space.GENERIC and bool(self._kept)))
                parts += self._accesses.plain(instruction, effect, row, bool(wanted), kept)
            elif isinstance(effect, Async):
                parts += self._accesses.background(effect, row)
            elif isinstance(effect, Barrier):
                parts += self._barrier(stop, effect, row, own, wanted)
            elif isinstance(effect, Branch):
                parts.append(self._branch(effect, row, stop.plan.code.settled.get(own)))
        return parts

    def _make_up(self, wanted: int) -> Step:
        """Every test succeeds, so that no wait repeats."""
        state, true, number = self._state, formats.constant(1, PRED), formats.constant(PLAUSIBLE, U32)
        values = [
            (PRED, true) if registers.PREDICATES >> bit & 1 else (U32, number)
            for bit in registers.bits(wanted)
        ]
        setters = [
            (state.setter(build.register(bit, kind)), value)
            for bit, (kind, value) in zip(registers.bits(wanted), values, strict=True)
        ]

        def step() -> None:
            for setter, value in setters:
                setter(value)

        return step

    def _assign(self, stop: _Stop, sets: list[Set], row: int, own: int) -> Step:
        state, loop = self._state, stop.plan.code.flow.innermost_loop.get(stop.run.block)
        compiled = [(state.setter(each.target), self._compiler(each.value, row)) for each in sets]
        tests = (node for each in sets if each.target.type == PRED for node in each.value.nodes())
        if loop and (test := next((each for each in tests if each.op is Op.COMPARE), None)):
            seen, kind = self._skipper(stop, loop).comparisons, test.args[0].type
            left, right = (self._compiler(each, row) for each in test.args[:2])
        elif len(compiled) == 1:
            [(setter, value)] = compiled
            return lambda: setter(value(state))
        else:
            seen = None

        def side(bits: Array) -> Array:
            return (
                bits.view(f"f{bits.itemsize}")
                if kind.is_float and bits.flags.c_contiguous
                else formats.signed(bits, kind)
            )

        def step() -> None:
            if seen is not None:
                seen[own] = Comparison(side(left(state)), side(right(state)), state.active)
            for setter, value in [(setter, each(state)) for setter, each in compiled]:
                setter(value)

        return step

    def _barrier(self, stop: _Stop, barrier: Barrier, row: int, own: int, wanted: int) -> list[Step]:
        state, parts = self._state, [self._make_up(wanted)] * bool(wanted)
        if barrier.kind is Sync.MBARRIER_ARRIVE and barrier.inputs["bytes"].number != 0:
            size, tiles = self._compiler(barrier.inputs["bytes"], row), _tiles_after(stop.plan, own)

            def expect() -> None:
                if (total := int(formats.signed(state.of(state.chosen.leaders, size(state)), S32)[0])) > 0:
                    self._accesses.tile = total // tiles

            parts.append(expect)
        if barrier.kind is Sync.BLOCK:

            def arrive() -> None:
                if state.chosen.count < state.alive.count and row not in self.parted:
                    there, alive = (
                        each.mask.reshape(len(state.blocks), -1) for each in (state.chosen, state.alive)
                    )
                    self.parted.update([row] * bool((there.any(1) & (there != alive).any(1)).any()))

            parts.append(arrive)
        if "test" in barrier.inputs:
            test = self._compiler(barrier.inputs["test"], row)

            def reduce() -> None:
                true, there = (
                    each.reshape(len(state.blocks), -1).sum(1, np.uint32).repeat(state.block_threads)
                    for each in (state.active & test(state), state.active)
                )
                state.held[f"{Op.BARRIER_RESULT} {U32}"] = true
                state.held[f"{Op.BARRIER_RESULT} {PRED}"] = (
                    true == there if "and" in barrier.options else true > 0
                )

            parts.append(reduce)
        return parts

    def _branch(self, branch: Branch, row: int, settled: bool | None) -> Step:
        state = self._state
        when: Any = self._compiler(branch.when, row) if settled is None else lambda _: np.array([settled])
        target = branch.target and self._compiler(branch.target, row)

        def step() -> None:
            test, group, taken = when(state), state.group, state.chosen
            if len(test) > 1:
                taken = Threads(taken.mask & test)
            if not (taken.count if len(test) > 1 else test[0]):
                return
            taken = group if taken.count == group.count else taken
            self._going = None if taken is group else Threads(group.mask & ~taken.mask)
            if not target:
                state.alive = Threads(state.alive.mask & ~taken.mask)
                return
            addresses = target(state)
            distinct = (addresses if len(addresses) == 1 else np.unique(addresses[taken.mask])).tolist()
            for address in distinct:
                self._jump(address, Threads(taken.mask & (addresses == address)) if distinct[1:] else taken)

        return step

    def _jump(self, address: int, threads: Threads) -> None:
        name = self.program.function_at(address)
        if name and self._subject.plan(name) is None:
            self.unseen.add(name)
            row: int | None = self._state.row + 1
        elif (row := self.program.row_at(address)) is None:
            raise StoppedError("A thread jumps through a pointer whose value is not known.")
        assert row is not None
        self._send(self._at, row, threads)


def _tiles_after(plan: Plan, row: int) -> int:
    """The loads of tiles up to the next barrier that is told to expect bytes."""
    count = 0
    for instruction in plan.code.listing.instructions[row + 1 :]:
        for effect in instruction.meaning.effects:
            if (
                isinstance(effect, Barrier)
                and "bytes" in effect.inputs
                and effect.inputs["bytes"].number != 0
            ):
                return max(1, count)
            count += isinstance(effect, Async) and effect.kind is Work.TENSOR_LOAD
    return max(1, count)
